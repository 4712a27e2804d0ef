"""The styles of the template, extended by those of the generated workbook."""

from copy import deepcopy
from functools import cache
from typing import NamedTuple

from .package import MAIN, Element, ensure_child, insert_child, remove_element

_SECTION_ORDER = (
    *("numFmts", "fonts", "fills", "borders", "cellStyleXfs", "cellXfs", "cellStyles", "dxfs"),
)
_FONT_ORDER = (
    *("b", "i", "strike", "condense", "extend", "outline", "shadow", "u", "vertAlign", "sz"),
    "color",
)
_FORMAT_ORDER = ("alignment", "protection")
_SECTIONS_BY_ATTRIBUTE = {"fontId": "fonts", "fillId": "fills", "borderId": "borders"}
_WIDE_FONT_PREFIXES = ("Verdana", "Courier", "Consolas", "Lucida", "DejaVu", "Century", "Bookman")
_WIDE_FONT_FACTOR = 1.25
_ARIAL_DIGIT_WIDTH, _NARROW_DIGIT_WIDTH = 0.556, 0.507
"""In ems. The second is Calibri's, and a lower estimate for most other fonts."""
_REFERENCE_DIGIT_POINTS = 10 * _ARIAL_DIGIT_WIDTH


class FontMetrics(NamedTuple):
    size: float
    is_bold: bool
    width_factor: float
    """An upper estimate of the width of its text, relative to Arial."""


class StyleSheet:
    def __init__(self, root: Element) -> None:
        self.root = root
        self.derive_body_format = cache(self._derive_body_format)
        self.derive_header_format = cache(self._derive_header_format)

    @property
    def column_unit(self) -> float:
        """A unit of column width, which the default font sets, relative to ours; at most 1."""
        name = self._get_font_value(0, "name") or ""
        digit_width = _ARIAL_DIGIT_WIDTH if name == "Arial" else _NARROW_DIGIT_WIDTH
        return min(self.get_font_metrics(0).size * digit_width / _REFERENCE_DIGIT_POINTS, 1)

    def get_font_metrics(self, format_index: int) -> FontMetrics:
        is_wide = (self._get_font_value(format_index, "name") or "").startswith(_WIDE_FONT_PREFIXES)
        return FontMetrics(
            size=float(self._get_font_value(format_index, "sz") or 11),
            is_bold=self._get_font_value(format_index, "b") in ("1", "true"),
            width_factor=_WIDE_FONT_FACTOR if is_wide else 1,
        )

    def append_styles(self, other_root: Element) -> tuple[int, int]:
        """Append the styles of `other_root`. Return the offsets of its `s` and `dxfId` indexes."""
        names = (*_SECTIONS_BY_ATTRIBUTE.values(), "cellXfs", "dxfs")
        offsets = {name: len(self._get_section(name)) for name in names}
        for cell_format in other_root.find(f"{MAIN}cellXfs"):
            for attribute, name in _SECTIONS_BY_ATTRIBUTE.items():
                index = int(cell_format.get(attribute))
                # Index 0 means no fill and no border in every workbook.
                if index or name == "fonts":
                    cell_format.set(attribute, str(index + offsets[name]))
            cell_format.attrib.update({"xfId": "0", "applyFont": "1"})
        for name in names:
            for item in list(other_root.find(MAIN + name)):
                self._append_item(name, item)
        return offsets["cellXfs"], offsets["dxfs"]

    def _derive_body_format(self, template_index: int, own_index: int) -> int:
        """Return the format `template_index`, wrapped, with the emphasis of `own_index`.

        Italics mark an inferred value, an underline a link, and a fill an input cell.
        """
        formats = self._get_section("cellXfs")
        cell_format, own_format = self._copy_wrapped_format(template_index), formats[own_index]
        font, own_font = deepcopy(self._get_font(template_index)), self._get_font(own_index)
        emphasis_names = [name for name in ("i", "u") if own_font.find(MAIN + name) is not None]
        if emphasis_names:
            for name in (*emphasis_names, "color"):
                for item in font.findall(MAIN + name):
                    remove_element(item)
                insert_child(font, deepcopy(own_font.find(MAIN + name)), _FONT_ORDER)
            cell_format.attrib.update(
                {"fontId": str(self._append_item("fonts", font)), "applyFont": "1"}
            )
        if own_format.get("fillId") != "0":
            cell_format.attrib.update(
                {name: own_format.get(name) for name in ("fillId", "numFmtId")}
                | dict.fromkeys(("applyFill", "applyNumberFormat", "applyProtection"), "1")
            )
            ensure_child(cell_format, "protection", _FORMAT_ORDER).set("locked", "0")
        if template_index == 0:  # without a border, rows of several lines run together
            cell_format.attrib.update({"borderId": own_format.get("borderId"), "applyBorder": "1"})
        alignment = cell_format.find(f"{MAIN}alignment")
        if alignment.get("vertical", "bottom") == "bottom":
            alignment.set("vertical", "top")
        return self._append_item("cellXfs", cell_format)

    def _derive_header_format(self, template_index: int) -> int:
        return self._append_item("cellXfs", self._copy_wrapped_format(template_index))

    def _copy_wrapped_format(self, format_index: int) -> Element:
        cell_format = deepcopy(self._get_section("cellXfs")[format_index])
        alignment = ensure_child(cell_format, "alignment", _FORMAT_ORDER)
        alignment.attrib.pop("shrinkToFit", None)
        alignment.set("wrapText", "1")
        cell_format.set("applyAlignment", "1")
        return cell_format

    def _get_section(self, name: str) -> Element:
        return ensure_child(self.root, name, _SECTION_ORDER)

    def _append_item(self, section_name: str, item: Element) -> int:
        section = self._get_section(section_name)
        section.append(item)
        section.set("count", str(len(section)))
        return len(section) - 1

    def _get_font(self, format_index: int) -> Element:
        font_index = int(self._get_section("cellXfs")[format_index].get("fontId", 0))
        return self._get_section("fonts")[font_index]

    def _get_font_value(self, format_index: int, name: str) -> str | None:
        item = self._get_font(format_index).find(MAIN + name)
        return None if item is None else item.get("val", "1")
