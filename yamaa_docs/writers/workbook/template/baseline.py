"""The description of the template's own content, which `review import` subtracts."""

from collections import Counter
from collections.abc import Iterator, Sequence

lazy from openpyxl.styles.colors import COLOR_INDEX

from ....review.parsers.object_counts import count_objects
from ....review.parsers.template_baseline import TemplateBaseline, digest_first_word, digest_texts
from .package import MAIN, Element, Package, parse_xml
from .placeholders import join_runs, list_text_runs
from .reader import Template
from .sheet_copy import SheetCopy
from .worksheets import iterate_row_texts


def build_baseline(
    template: Template, copies: Sequence[SheetCopy], own_baseline: TemplateBaseline
) -> TemplateBaseline:
    """Add the template's content to `own_baseline`. The `copies` must not have their tables yet."""
    package = template.package
    sheets = [(copy.part, copy.root) for copy in copies]
    sheets += [(sheet.part, sheet.root) for sheet in template.other_sheets]
    text_digests: set[str] = set()
    for part, root in sheets:
        # The parser reads a link whose text is its target as an empty cell.
        locations = {link.get("location") for link in root.iter(f"{MAIN}hyperlink")}
        for _, texts in iterate_row_texts(root):
            text_digests.add(digest_texts(texts.values()))
            text_digests.add(digest_texts(text for text in texts.values() if text not in locations))
        text_digests.update(digest_texts([text]) for text in _iterate_attached_texts(package, part))
    footer_digests = {
        digest_first_word(texts.values())
        for copy in copies
        for number, texts in iterate_row_texts(copy.root)
        if texts and number > copy.shift.new_last_row
    }
    object_counts = count_objects(package.list_reachable_parts(), package.parts.__getitem__)
    roots = (template.styles.root, *(root for _, root in sheets))
    return TemplateBaseline(
        filled_sheets=frozenset(copy.name for copy in copies),
        other_sheets=frozenset(sheet.name for sheet in template.other_sheets),
        text_digests=frozenset(text_digests),
        footer_digests=frozenset(footer_digests),
        colours=frozenset({*_iterate_colours(root) for root in roots}),
        object_counts=object_counts + Counter(own_baseline.object_counts),
    )


def _iterate_attached_texts(package: Package, sheet_part: str) -> Iterator[str]:
    """Yield the text of each note and text box, and each link target."""
    for part in package.find_targets(sheet_part, "comments"):
        for note in parse_xml(package.parts[part]).iter(f"{MAIN}comment"):
            yield join_runs(list_text_runs(note))
    for part in package.find_targets(sheet_part, "drawing"):
        for box in parse_xml(package.parts[part]).iter("{*}txBody"):
            yield "\n".join(join_runs(list(line.iter("{*}t"))) for line in box.iter("{*}p"))
    for target in package.find_targets(sheet_part, "hyperlink"):
        yield target.rstrip("/")


def _iterate_colours(root: Element) -> Iterator[str]:
    """Yield the colours and patterns under `root`, as in `TemplateBaseline.colours`."""
    for colour in root.iter(f"{MAIN}color", f"{MAIN}fgColor"):
        yield from (
            f"{name} {colour.get(name)}" for name in ("theme", "indexed") if colour.get(name)
        )
        rgb = colour.get("rgb")
        if index := colour.get("indexed"):  # LibreOffice saves it as RGB
            rgb = dict(enumerate(COLOR_INDEX)).get(int(index))
        if rgb:
            yield rgb[-6:].upper()
    yield from (fill.get("patternType", "none") for fill in root.iter(f"{MAIN}patternFill"))
    yield from ("gradient" for _ in root.iter(f"{MAIN}gradientFill"))
