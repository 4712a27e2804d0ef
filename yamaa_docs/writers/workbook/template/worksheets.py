"""Access to the XML of a worksheet."""

from collections.abc import Iterator
from copy import deepcopy

from ....review.parsers.cell_digests import normalize_cell_text
from .package import MAIN, Element, create_element, ensure_child
from .placeholders import join_runs, list_text_runs
from .references import CellRange, format_cell, parse_cell, parse_range

WORKSHEET_ORDER = (
    *("sheetPr", "dimension", "sheetViews", "sheetFormatPr", "cols", "sheetData", "sheetCalcPr"),
    *("sheetProtection", "protectedRanges", "scenarios", "autoFilter", "sortState"),
    *("dataConsolidate", "customSheetViews", "mergeCells", "phoneticPr", "conditionalFormatting"),
    *("dataValidations", "hyperlinks", "printOptions", "pageMargins", "pageSetup", "headerFooter"),
    *("rowBreaks", "colBreaks", "customProperties", "cellWatches", "ignoredErrors"),
)
"""The leading children of a worksheet, in the order that Excel requires."""
_BOOLEAN_TEXTS = {"0": "False", "1": "True"}


def ensure_section(sheet: Element, name: str) -> Element:
    return ensure_child(sheet, name, WORKSHEET_ORDER)


def is_true(value: str | None) -> bool:
    return value in ("1", "true")


def list_rows(sheet: Element) -> list[Element]:
    return list(sheet.iterfind(f"{MAIN}sheetData/{MAIN}row"))


def get_row_number(row: Element) -> int:
    return int(row.get("r"))


def get_cells_by_column(row: Element) -> dict[int, Element]:
    return {parse_cell(cell.get("r"))[1]: cell for cell in row.iterfind(f"{MAIN}c")}


def list_merged_ranges(sheet: Element) -> list[CellRange]:
    return [parse_range(item.get("ref")) for item in sheet.iter(f"{MAIN}mergeCell")]


def get_constant_text(cell: Element) -> str:
    """Return the stored value of `cell`, or "" if it is a formula."""
    if cell.find(f"{MAIN}f") is not None:
        return ""
    value: str = cell.findtext(f"{MAIN}v") or join_runs(list_text_runs(cell))
    return _BOOLEAN_TEXTS.get(value, value) if cell.get("t") == "b" else normalize_cell_text(value)


def iterate_row_texts(sheet: Element) -> Iterator[tuple[int, dict[int, str]]]:
    """Yield each row number with its visible, non-empty constants by column."""
    merged_ranges: dict[int, list[CellRange]] = {}
    rows = {get_row_number(row): row for row in list_rows(sheet)}
    for merged in list_merged_ranges(sheet):
        for number in range(merged.first_row, min(merged.last_row, max(rows, default=0)) + 1):
            merged_ranges.setdefault(number, []).append(merged)
    for number, row in rows.items():
        cells = (cell for cell in row.iterfind(f"{MAIN}c") if len(cell))
        texts = {parse_cell(cell.get("r"))[1]: get_constant_text(cell) for cell in cells}
        covered_columns = {
            column
            for merged in merged_ranges.get(number, ())
            for column in texts
            if merged.first_column <= column <= merged.last_column
            and (number, column) != merged[:2]
        }
        yield number, {n: text for n, text in texts.items() if text and n not in covered_columns}


def normalize_cells(sheet: Element, shared_strings: list[Element]) -> None:
    """Give each row and cell an explicit reference, and each cell its own copy of its text.

    The template's string table can then be dropped, and with it the text of replaced sample rows.
    """
    row_number = 0
    for row in list_rows(sheet):
        row_number = int(row.get("r") or row_number + 1)
        row.set("r", str(row_number))
        row.attrib.pop("spans", None)
        previous_reference = None
        for cell in row.iterfind(f"{MAIN}c"):
            if cell.get("r") is None:
                column = parse_cell(previous_reference)[1] + 1 if previous_reference else 1
                cell.set("r", format_cell(row_number, column))
            previous_reference = cell.get("r")
            if cell.get("t") == "s" and (index := cell.findtext(f"{MAIN}v")):
                string = deepcopy(shared_strings[int(index)])
                string.tag = f"{MAIN}is"
                cell[:] = [string]
                cell.set("t", "inlineStr")


def clear_formula_results(sheet: Element) -> None:
    """Remove the stored results, which makes every spreadsheet program calculate them."""
    for formula in list(sheet.iterfind(f"{MAIN}sheetData/{MAIN}row/{MAIN}c/{MAIN}f")):
        cell = formula.getparent()
        cell[:] = [formula]
        cell.attrib.pop("t", None)


def create_text_cell(reference: str, style_index: int, text: str) -> Element:
    cell = create_element("c", r=reference, s=str(style_index))
    if text:
        cell.set("t", "inlineStr")
        cell.append(create_element("is"))
        cell[0].append(create_element("t"))
        cell[0][0].text = text
    return cell
