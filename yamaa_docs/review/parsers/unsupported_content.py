"""Detection of the content of a returned workbook that reviews.yaml cannot store."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple
from zipfile import ZipFile

from .object_counts import count_objects
from .openpyxl_internals import (
    get_fill_index,
    get_font_index,
    get_stored_cells,
    list_fills,
    list_fonts,
)
from .template_baseline import TemplateBaseline

_LINKS = "links"
_BUILT_COLOURS = frozenset(
    ("1A1F26", "1F3A5F", "555F6B", "0B5CAD", "FFFFFF", "000000", "FFFBE6", "F5D76E", "E8EDF4")
)
"""The cell and font colours of every release's workbook, and black and white."""
_NEUTRAL_THEME_COLOURS = (0, 1)
_NEUTRAL_INDEXED_COLOURS = (0, 1, 8, 9, 64, 65, 32767)


class ContentInventory(NamedTuple):
    object_counts: Counter[str]
    cell_content: set[tuple[str, str]]
    """Pairs of a plural noun and a colour or a link target."""

    def count_added_objects(self, baseline: TemplateBaseline) -> Counter[str]:
        return self.object_counts - Counter(baseline.object_counts)

    def find_unsupported_content(self, baseline: TemplateBaseline) -> list[str]:
        """Return a plural noun for each kind of content that was added to `baseline`."""
        nouns = {
            noun
            for noun, value in self.cell_content
            if not (baseline.contains_texts(value) if noun == _LINKS else value in baseline.colours)
        }
        return sorted({*nouns, *self.count_added_objects(baseline)})


def build_content_inventory(archive: ZipFile, workbook: Any) -> ContentInventory:
    """`workbook` is the openpyxl workbook that was read from `archive`."""
    return ContentInventory(
        count_objects(archive.namelist(), archive.read), set(_scan_cells(workbook))
    )


def _scan_cells(workbook: Any) -> Iterator[tuple[str, str]]:
    fill_colours: dict[int | None, str] = dict(
        enumerate(map(_find_custom_fill, list_fills(workbook)))
    )
    font_colours: dict[int | None, str] = dict(
        enumerate(_find_custom_colour(font.color) for font in list_fonts(workbook))
    )
    for sheet in workbook.worksheets:
        cells = get_stored_cells(sheet).values()
        for item in (*cells, *sheet.row_dimensions.values(), *sheet.column_dimensions.values()):
            if colour := fill_colours.get(get_fill_index(item)):
                yield "cell colours", colour
        for cell in cells:
            if cell.hyperlink:  # Excel colours a link itself
                target = (cell.hyperlink.target or "").rstrip("/")
                if target.removeprefix("mailto:").removeprefix("http://") not in str(cell.value):
                    yield _LINKS, target
            elif cell.value is not None:
                for colour in _list_text_colours(cell, font_colours):
                    yield "text colours", colour


def _list_text_colours(cell: Any, font_colours: dict[int | None, str]) -> Iterator[str]:
    runs = cell.value if isinstance(cell.value, list) else ()
    colours = [_find_custom_colour(run.font.color) for run in runs if hasattr(run, "font")]
    return filter(None, (*colours, font_colours.get(get_font_index(cell))))


def _find_custom_fill(fill: Any) -> str:
    """Return the colour or the pattern of `fill`, or "" if it is neutral or used by a build."""
    if fill.tagname == "gradientFill":
        return "gradient"
    if fill.patternType == "solid":
        return _find_custom_colour(fill.fgColor)
    return fill.patternType or ""


def _find_custom_colour(colour: Any) -> str:
    """Return `colour` as in `TemplateBaseline.colours`, or "" if it is neutral or built."""
    if colour is None or colour.type == "auto":
        return ""
    if colour.type == "theme":
        is_neutral = colour.theme in _NEUTRAL_THEME_COLOURS and not colour.tint
        return "" if is_neutral else f"theme {colour.theme}"
    if colour.type == "indexed":
        return "" if colour.indexed in _NEUTRAL_INDEXED_COLOURS else f"indexed {colour.indexed}"
    rgb: str = colour.rgb[-6:].upper()
    return "" if rgb in _BUILT_COLOURS else rgb
