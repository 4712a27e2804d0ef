"""Cell references, and their adjustment when the body of the prototype sheet changes height."""

import re
from collections.abc import Callable
from typing import NamedTuple

from xlsxwriter.utility import xl_cell_to_rowcol, xl_col_to_name

_MAX_ROW = 1_048_576
_SHEET = r"(?P<sheet>'(?:[^']|'')+'|[\w.]+)!"
_COLUMN = r"\$?[A-Z]{1,3}"
_ROW = r"\$?\d+"
_AREA = rf"{_COLUMN}{_ROW}(?::{_COLUMN}{_ROW})?|{_ROW}:{_ROW}|{_COLUMN}:{_COLUMN}"
_TOKEN = re.compile(
    rf'"(?:[^"]|"")*"|(?<![\w.$\]!])(?:{_SHEET})?(?P<area>{_AREA})(?![\w.(!\[])'
    r"|\[\d+\][\w.]+![\w$:]+"
)
"""Text constants and references to other workbooks match too, so that they are skipped."""
_ROW_NUMBER = re.compile(r"\d+")
_RELATIVE_ROW_NUMBER = re.compile(r"(?<![$\d])\d+")


class CellRange(NamedTuple):
    """Rows and columns start at 1."""

    first_row: int
    first_column: int
    last_row: int
    last_column: int

    def __str__(self) -> str:
        first = format_cell(self.first_row, self.first_column)
        return f"{first}:{format_cell(self.last_row, self.last_column)}"


def format_cell(row: int, column: int) -> str:
    return f"{xl_col_to_name(column - 1)}{row}"


def parse_cell(reference: str) -> tuple[int, int]:
    """Return the row and the column of `reference`."""
    row_index, column_index = xl_cell_to_rowcol(reference)
    return row_index + 1, column_index + 1


def parse_range(reference: str) -> CellRange:
    corners = reference.split(":")
    return CellRange(*parse_cell(corners[0]), *parse_cell(corners[-1]))


def list_row_numbers(area: str) -> list[int]:
    return list(map(int, _ROW_NUMBER.findall(area)))


def quote_sheet_name(name: str) -> str:
    return "'{}'".format(name.replace("'", "''"))


def list_references(formula: str) -> list[tuple[str | None, str]]:
    """Return the sheet name, if there is one, and the area of each reference in `formula`."""
    matches = (match for match in _TOKEN.finditer(formula) if match["area"])
    return [(_get_sheet_name(match), match["area"]) for match in matches]


def offset_formula(formula: str, row_count: int) -> str:
    """Return `formula` as it reads when it is copied `row_count` rows down."""

    def offset_reference(match: re.Match[str]) -> str:
        area = _RELATIVE_ROW_NUMBER.sub(lambda row: str(int(row[0]) + row_count), match["area"])
        return match[0].removesuffix(match["area"]) + area

    return _replace_references(formula, offset_reference)


class RowShift(NamedTuple):
    """The replacement of the body rows of the prototype by the rows up to `new_last_row`."""

    prototype_name: str
    sheet_name: str
    first_row: int
    old_last_row: int
    new_last_row: int

    def is_body_row(self, row: int) -> bool:
        return self.first_row <= row <= self.old_last_row

    def shift_row(self, row: int) -> int:
        if row > self.old_last_row:
            return min(row + self.new_last_row - self.old_last_row, _MAX_ROW)
        return min(row, self.new_last_row)

    def shift_area(self, area: str) -> str:
        """Shift `area`. A range that starts or ends in the body covers all of the new body."""
        rows = list_row_numbers(area)
        new_rows = [row if row == _MAX_ROW else self.shift_row(row) for row in rows]
        if len(rows) == 2 and self.is_body_row(rows[0]):
            new_rows[0] = self.first_row
        if len(rows) == 2 and self.is_body_row(rows[1]):
            new_rows[1] = self.new_last_row
        return _ROW_NUMBER.sub(lambda _: str(new_rows.pop(0)), area)

    def shift_applied_ranges(self, areas: str) -> str:
        """Shift the ranges that a validation or a conditional format applies to.

        A range that lies in the body but omits its first row belongs to sample rows: it is dropped.
        """
        shifted_areas = []
        for area in areas.split():
            rows = list_row_numbers(area)
            if rows and rows[0] > self.first_row and self.is_body_row(rows[-1]):
                continue
            if rows == [self.first_row]:
                area = f"{area}:{area}"
            shifted_areas.append(self.shift_area(area))
        return " ".join(shifted_areas)

    def shift_formula(self, formula: str, is_on_sheet: bool = True) -> str:
        """Shift the references to the prototype; if `is_on_sheet`, also the unqualified ones."""

        def shift_reference(match: re.Match[str]) -> str:
            sheet_name = _get_sheet_name(match)
            if sheet_name is None and is_on_sheet:
                return self.shift_area(match["area"])
            if sheet_name == self.prototype_name:
                return f"{quote_sheet_name(self.sheet_name)}!{self.shift_area(match['area'])}"
            return match[0]

        return _replace_references(formula, shift_reference)


def _replace_references(formula: str, replace: Callable[[re.Match[str]], str]) -> str:
    return _TOKEN.sub(lambda match: replace(match) if match["area"] else match[0], formula)


def _get_sheet_name(match: re.Match[str]) -> str | None:
    name = match["sheet"]
    return name[1:-1].replace("''", "'") if name and name.startswith("'") else name
