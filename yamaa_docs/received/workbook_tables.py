"""Parsing of the sheets of an .xlsx file into rows that are addressed by header."""

import re
from collections.abc import Iterable, Mapping
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from ..common import limits
from ..common.problems import InputError
from ..common.xlsx_archive import find_archive_error, open_cell_values
from ..review.parsers.cell_digests import normalize_cell_text
from .errors import make_format_error
from .normalization import normalize_text

_EXCEL_ROW_LIMIT = 1_048_576
_NON_ALPHANUMERIC = re.compile(r"[\W_]+")


class TableRow(NamedTuple):
    number: int
    cells: dict[str, str]
    """By normalized header. Every column of the sheet has an entry."""

    def get_text(self, header: str) -> str:
        return self.cells.get(header, "")


def normalize_header(text: str) -> str:
    """Return `keyvariables` for "Key Variables"."""
    return _NON_ALPHANUMERIC.sub("", text).lower()


def parse_tables(
    content: bytes, path: Path, required_headers: Mapping[str, tuple[str, ...]]
) -> dict[str, list[TableRow]]:
    """Return the non-empty rows of each sheet that `required_headers` names and `content` has.

    Raise InputError if the file is invalid, or a sheet has content but not its required headers.
    """
    try:
        if error_message := find_archive_error(content):
            raise make_format_error(error_message, path)
        with open_cell_values(content) as workbook:
            sheets = {normalize_header(sheet.title): sheet for sheet in workbook.worksheets}
            return {
                name: _parse_sheet(sheets[normalize_header(name)], headers, path)
                for name, headers in required_headers.items()
                if normalize_header(name) in sheets
            }
    except InputError:
        raise
    except Exception:  # openpyxl raises arbitrary exception types for invalid files
        raise make_format_error("the file is not a valid .xlsx workbook", path) from None


def _parse_sheet(sheet: Any, required_headers: tuple[str, ...], path: Path) -> list[TableRow]:
    sheet.reset_dimensions()  # The stated dimensions are often wrong.
    required_keys = set(map(normalize_header, required_headers))
    column_indexes: dict[str, int] = {}
    rows: list[TableRow] = []
    first_row_number = None
    for number, values in enumerate(islice(sheet.values, _EXCEL_ROW_LIMIT), 1):
        if values.count(None) == len(values):
            continue
        first_row_number = first_row_number or number
        if not column_indexes:
            headers = _index_headers(values)
            column_indexes = headers if required_keys <= headers.keys() else {}
            continue
        cells = {
            header: _format_cell(values[index]) if index < len(values) else ""
            for header, index in column_indexes.items()
        }
        rows.append(TableRow(number, cells))
        if len(rows) > limits.METADATA_ITEMS:
            reason = f"the sheet {sheet.title} has over {limits.METADATA_ITEMS:,} rows"
            raise make_format_error(reason, path, number)
    if first_row_number and not column_indexes:
        reason = f"the sheet {sheet.title} has no header row with {', '.join(required_headers)}"
        raise make_format_error(reason, path, first_row_number)
    return rows


def _index_headers(values: Iterable[object]) -> dict[str, int]:
    indexes: dict[str, int] = {}
    for index, value in enumerate(values):
        if value is not None:
            indexes.setdefault(normalize_header(str(value)), index)
    return indexes


def _format_cell(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, datetime):
        return value.isoformat().removesuffix("T00:00:00")
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return normalize_text(normalize_cell_text(str(value)))
