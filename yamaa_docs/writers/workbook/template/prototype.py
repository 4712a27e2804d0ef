"""The structure of the prototype sheet: its header row, its columns and its body rows."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ....common.problems import InputError, Problem, format_suggestion, make_input_error
from ....settings.layout import HIDEABLE_COLUMNS, VARIABLE_FIELDS
from ....settings.workbook import TemplateColumn, TemplateSettings
from .package import MAIN, Element
from .references import CellRange, list_references, list_row_numbers
from .worksheets import (
    get_cells_by_column,
    get_row_number,
    is_true,
    iterate_row_texts,
    list_merged_ranges,
    list_rows,
)

_VARIABLE_NAME = re.compile(r"[A-Z_-][A-Z0-9_.-]*")
_DEFAULT_COLUMN_WIDTH = 9.14
_COLUMN_PADDING = 0.71
"""The part of a stored column width that holds no text."""

type _RowTexts = dict[int, dict[int, str]]
"""By row number and column number."""


class PrototypeColumn(NamedTuple):
    header: str
    key: str | None
    """None for a column that is not filled."""
    width: float
    """Includes the columns that the body merges with this one."""
    header_format: int
    body_format: int
    body_formula: str | None


class Prototype(NamedTuple):
    header_rows: range
    """More than one if the header has merged tiers or a second row of headings."""
    title_row: int
    """The row that holds the headers of `columns`."""
    body_rows: range
    """The blank and the sample rows, which the variables replace."""
    body_row_height: float | None
    columns: list[PrototypeColumn]
    """From column A to the last column with a header."""
    body_merges: list[CellRange]
    """The ranges that are merged within the first body row."""


def analyze_prototype(sheet: Element, sheet_name: str, settings: TemplateSettings) -> Prototype:
    """Raise InputError if `sheet` lacks a header of `settings.columns`."""
    texts = dict(iterate_row_texts(sheet))
    merged_ranges = list_merged_ranges(sheet)
    title_row, headers = _find_header_row(texts, merged_ranges, settings.columns)
    keys = _match_headers(headers, settings.columns, f"row {title_row} of the sheet {sheet_name}")
    header_merges = [item for item in merged_ranges if item.first_row <= title_row <= item.last_row]
    first_header_row = min([title_row, *(item.first_row for item in header_merges)])
    last_header_row = max([title_row, *(item.last_row for item in header_merges)])
    name_column = next(column for column, key in keys.items() if key == "name")
    rows = {get_row_number(row): row for row in list_rows(sheet)}
    if _is_heading_row(texts.get(last_header_row + 1, {}), keys, name_column):
        last_header_row += 1
    body_rows = _find_body_rows(rows, texts, last_header_row + 1, name_column)
    body_merges = [
        item for item in merged_ranges if item.first_row == item.last_row == body_rows.start
    ]
    column_count = max([*headers, *(item.last_column for item in (*header_merges, *body_merges))])
    body_row = rows.get(body_rows.start)
    header_cells = get_cells_by_column(rows[title_row])
    body_cells = {} if body_row is None else get_cells_by_column(body_row)
    columns = []
    for column in range(1, column_count + 1):
        merged_ends = (item.last_column for item in body_merges if item.first_column == column)
        spanned_columns = range(column, max(merged_ends, default=column) + 1)
        header_cell, body_cell = header_cells.get(column), body_cells.get(column)
        columns.append(
            PrototypeColumn(
                header=headers.get(column, ""),
                key=keys.get(column),
                width=sum(_get_width(sheet, n) for n in spanned_columns) - _COLUMN_PADDING,
                header_format=_get_format(sheet, rows[title_row], header_cell, column),
                body_format=_get_format(sheet, body_row, body_cell, column),
                body_formula=None if body_cell is None else body_cell.findtext(f"{MAIN}f"),
            )
        )
    _reject_hidden_columns(sheet, keys, settings.columns)
    is_blank_row = body_row is not None and not texts[body_rows.start]
    has_height = is_blank_row and is_true(rows[body_rows.start].get("customHeight"))
    return Prototype(
        header_rows=range(first_header_row, last_header_row + 1),
        title_row=title_row,
        body_rows=body_rows,
        body_row_height=float(rows[body_rows.start].get("ht", 0)) if has_height else None,
        columns=columns,
        body_merges=body_merges,
    )


def find_column_settings(sheet: Element, column: int) -> Element | None:
    """Return the `col` element whose range includes `column`."""
    items = sheet.iterfind(f"{MAIN}cols/{MAIN}col")
    return next((i for i in items if int(i.get("min")) <= column <= int(i.get("max"))), None)


def _normalize_header(text: str) -> str:
    return " ".join(text.split()).casefold()


def _find_header_row(
    texts: _RowTexts, merged_ranges: list[CellRange], columns: Iterable[TemplateColumn]
) -> tuple[int, dict[int, str]]:
    """Return the first row with the most headers of `columns`, and its texts by column.

    A vertically merged cell belongs to each of its rows.
    """
    candidates = {number: dict(cells) for number, cells in texts.items()} or {1: {}}
    for merged in merged_ranges:
        if text := texts.get(merged.first_row, {}).get(merged.first_column):
            for number in candidates.keys() & range(merged.first_row + 1, merged.last_row + 1):
                candidates[number][merged.first_column] = text
    expected_headers = {_normalize_header(column.header) for column in columns}

    def count_headers(number: int) -> int:
        return len(expected_headers & set(map(_normalize_header, candidates[number].values())))

    title_row = max(candidates, key=count_headers)
    return title_row, dict(sorted(candidates[title_row].items()))


def _match_headers(
    headers: dict[int, str], columns: Iterable[TemplateColumn], row_description: str
) -> dict[int, str]:
    """Return the key of each filled column, by column number."""
    keys, problems = {}, []
    titles = [" ".join(text.split()) for text in headers.values()]
    for column in columns:
        expected = _normalize_header(column.header)
        numbers = [n for n, text in headers.items() if _normalize_header(text) == expected]
        if len(numbers) == 1:
            keys[numbers[0]] = column.key
            continue
        if numbers:
            message = f"{row_description} has the header `{column.header}` {len(numbers)} times"
        else:
            hint = format_suggestion(column.header, titles) or f"; it has {', '.join(titles)}"
            message = f"{row_description} has no header `{column.header}`{hint if titles else ''}"
        problems.append(Problem("error", message, column.at))
    if problems:
        raise InputError(problems)
    return keys


def _is_sample_row(cells: dict[int, str], name_column: int) -> bool:
    return bool(_VARIABLE_NAME.fullmatch(cells.get(name_column, "")))


def _is_heading_row(cells: dict[int, str], keys: dict[int, str], name_column: int) -> bool:
    """Return whether `cells` are a second row of headings, with text in every filled column."""
    return len(keys) > 1 and keys.keys() <= cells.keys() and not _is_sample_row(cells, name_column)


def _find_body_rows(
    rows: dict[int, Element], texts: _RowTexts, first_row: int, name_column: int
) -> range:
    """Return the rows from `first_row` to the footer: the first content after the sample rows."""
    sample_rows = [
        number
        for number, cells in texts.items()
        if number >= first_row and len(cells) > 1 and _is_sample_row(cells, name_column)
    ]
    last_sample_row = max(sample_rows, default=first_row - 1)
    footer_rows = (
        number
        for number, row in rows.items()
        if number > last_sample_row and (texts[number] or any(_iterate_total_formulas(row)))
    )
    footer_row = min(footer_rows, default=None)
    if footer_row is None:
        return range(first_row, max(first_row, *rows) + 1)
    has_spacer = footer_row - 1 > max(first_row, last_sample_row) and (
        footer_row - 1 not in rows or not len(rows[footer_row - 1])
    )
    return range(first_row, footer_row - 1 if has_spacer else footer_row)


def _iterate_total_formulas(row: Element) -> Iterator[str]:
    """Yield the formulas of `row` that do not read the row itself, as a body formula does."""
    for formula in row.iter(f"{MAIN}f"):
        areas = (area for _, area in list_references(formula.text or ""))
        if formula.text and get_row_number(row) not in {*list_row_numbers(a) for a in areas}:
            yield formula.text


def _get_width(sheet: Element, column: int) -> float:
    item = find_column_settings(sheet, column)
    if item is not None and float(item.get("width", 0)) > 1:
        return float(item.get("width"))
    defaults = sheet.find(f"{MAIN}sheetFormatPr")
    default_width = None if defaults is None else defaults.get("defaultColWidth")
    return float(default_width or _DEFAULT_COLUMN_WIDTH)


def _get_format(sheet: Element, row: Element | None, cell: Element | None, column: int) -> int:
    """Return the format index of `cell`, which an absent cell inherits from its row or column."""
    if cell is not None:
        return int(cell.get("s", 0))
    if row is not None and is_true(row.get("customFormat")):
        return int(row.get("s", 0))
    item = find_column_settings(sheet, column)
    return 0 if item is None else int(item.get("style", 0))


def _reject_hidden_columns(
    sheet: Element, keys: dict[int, str], columns: Iterable[TemplateColumn]
) -> None:
    """Raise InputError if a reviewer could approve a rule in a hidden column, unseen."""
    columns_by_key = {column.key: column for column in columns}
    for number, key in keys.items():
        item = find_column_settings(sheet, number)
        is_hidden = item is not None and is_true(item.get("hidden"))
        if is_hidden and key not in (*HIDEABLE_COLUMNS, *VARIABLE_FIELDS):
            column = columns_by_key[key]
            message = f"the template hides the column `{column.header}`; unhide it"
            raise make_input_error(message, column.at)
