"""The defined names of the filled workbook, which include print areas and print titles."""

import re
from collections.abc import Iterator, Sequence
from copy import deepcopy

from .package import MAIN, Element, create_element
from .reader import Template
from .references import list_references, quote_sheet_name
from .sheet_copy import SheetCopy

_PRINT_AREA, _PRINT_TITLES, _FILTER = (
    "_xlnm.Print_Area",
    "_xlnm.Print_Titles",
    "_xlnm._FilterDatabase",
)
_CELL = re.compile(r"([A-Z]+)(\d+)")

type ScopedName = tuple[str | None, Element]
"""A defined name with the sheet that it is local to, or None if it is global."""


def list_scoped_names(workbook: Element) -> list[ScopedName]:
    sheet_names = {
        str(index): entry.get("name") for index, entry in enumerate(workbook.find(f"{MAIN}sheets"))
    }
    return [
        (sheet_names.get(item.get("localSheetId")), item)
        for item in workbook.iter(f"{MAIN}definedName")
    ]


def convert_template_names(
    template: Template, names: Sequence[ScopedName], copies: Sequence[SheetCopy], has_reviews: bool
) -> Iterator[ScopedName]:
    """Yield the template's `names`, with a local one for each copy if it concerns the prototype."""
    prototype_name = template.prototype_sheet.name
    local_names, global_names = {}, {}
    for scope, item in names:
        if scope == prototype_name:
            local_names[item.get("name")] = item
            continue
        references = list_references(item.text or "")
        if scope is None and any(name == prototype_name for name, _ in references):
            global_names[item.get("name")] = item
        yield scope, _shift_name(item, copies[0])
    for copy in copies:
        originals = local_names if len(copies) == 1 else global_names | local_names
        items = {name: _shift_name(item, copy) for name, item in originals.items()}
        _set_table_names(items, template, copy, has_reviews)
        yield from ((copy.name, item) for item in items.values())


def _shift_name(item: Element, copy: SheetCopy) -> Element:
    shifted = deepcopy(item)
    shifted.text = copy.shift.shift_formula(item.text or "", is_on_sheet=False)
    return shifted


def _set_table_names(
    items: dict[str, Element], template: Template, copy: SheetCopy, has_reviews: bool
) -> None:
    """Extend the filter and the print area in `items` to the table, and repeat its header."""

    def define_name(name: str, area: str) -> None:
        items.setdefault(name, create_element("definedName", name=name))
        items[name].text = f"{quote_sheet_name(copy.name)}!{_CELL.sub(r'$\1$\2', area)}"

    items.pop(_FILTER, None)
    for auto_filter in copy.root.iterfind(f"{MAIN}autoFilter"):
        define_name(_FILTER, auto_filter.get("ref"))
        items[_FILTER].set("hidden", "1")
    if _PRINT_TITLES not in items:
        header_rows = template.prototype.header_rows
        define_name(_PRINT_TITLES, f"${header_rows[0]}:${header_rows[-1]}")
    references = list_references(items[_PRINT_AREA].text) if _PRINT_AREA in items else []
    area = copy.get_print_range([area for _, area in references], has_reviews)
    define_name(_PRINT_AREA, str(area))
