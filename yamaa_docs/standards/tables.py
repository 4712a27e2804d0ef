"""Recognition of the tables in delimited text and in .xlsx workbooks by their headers."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, time
from io import StringIO
from itertools import islice
from operator import itemgetter
from pathlib import Path
from typing import Literal, NamedTuple

from ..common import limits
from ..common.problems import InputError, Location, make_input_error
from .errors import make_unrecognized_error
lazy from ..common.xlsx_archive import find_archive_error, open_cell_values

type TableKind = Literal["terms", "variables", "analysis_variables", "datasets", "structures"]
type _NumberedRow = tuple[int, Sequence[str]]

_VARIABLE_HEADERS = ("Variable Name", "Variable Label", "Type", "Core")
_REQUIRED_HEADERS: frozendict[TableKind, tuple[str, ...]] = frozendict(
    terms=("Code", "Codelist Code", "Codelist Extensible (Yes/No)", "CDISC Submission Value"),
    variables=("Dataset Name", *_VARIABLE_HEADERS),
    analysis_variables=("Data Structure Name", *_VARIABLE_HEADERS),
    datasets=("Dataset Name", "Dataset Label", "Class", "Structure"),
    structures=("Data Structure Name", "Data Structure Description", "Class"),
)  # type: ignore[assignment]
_HEADER_SEARCH_ROWS = 20
_NON_ALPHANUMERIC = re.compile(r"[\W_]+")
_QUOTED_CELL = re.compile(r'"((?:[^"]|"")*)"')
_UNREADABLE = "\N{REPLACEMENT CHARACTER}"
"""Marks bytes that are not UTF-8, and workbook cells that Excel converted to a date."""


class StandardTable(NamedTuple):
    kind: TableKind
    path: Path
    title: str
    """The name of the sheet, or "" for a text file."""
    headers: list[str]
    rows: list[_NumberedRow]

    def iterate_columns(self, *headers: str) -> Iterator[tuple[Location, list[str]]]:
        """Yield the location and the stripped cells under `headers` of each non-empty row.

        A column that the table lacks gives "". Raise InputError for an unreadable cell.
        """
        width = len(self.headers)
        indexes = {header: index for index, header in reversed(list(enumerate(self.headers)))}
        select_cells = itemgetter(*(indexes.get(_normalize_header(name), -1) for name in headers))
        padding = [""] * (width + 1)
        for number, row in self.rows:
            cells = [cell.strip() for cell in select_cells([*row, *padding])]
            text = "".join(cells)
            if not text:
                continue
            location = Location(self.path, number)
            if _UNREADABLE in text:
                header = headers[[_UNREADABLE in cell for cell in cells].index(True)]
                cause = "a date, not text" if self.title else "not UTF-8"
                message = f"the cell under `{header}` is {cause}; use the file as it was published"
                raise make_input_error(message, location)
            yield location, cells


def parse_text_table(text: str, path: Path) -> StandardTable:
    """Return the table in `text`, whose delimiter is the one that gives a known header row."""
    for delimiter in "\t,;":
        try:
            if table := _find_text_table(text, delimiter, path):
                return table
        except csv.Error as error:
            raise make_unrecognized_error(f"the file is not valid CSV ({error})", path) from None
    raise make_unrecognized_error("the file has no header row of a terminology or a guide", path)


def parse_workbook_tables(content: bytes, path: Path) -> list[StandardTable]:
    """Return the table of each sheet that has a known header row."""
    tables = []
    try:
        if error_message := find_archive_error(content):
            raise make_unrecognized_error(error_message, path)
        with open_cell_values(content) as workbook:
            for sheet in workbook.worksheets:
                sheet.reset_dimensions()
                rows = enumerate((list(map(_format_cell, row)) for row in sheet.values), 1)
                if header := _find_header(rows):
                    kind, headers = header
                    tables.append(
                        StandardTable(kind, path, sheet.title, headers, _collect_rows(rows, path))
                    )
    except InputError:
        raise
    except Exception:  # openpyxl raises arbitrary exception types for invalid files
        raise make_unrecognized_error("the file is not a valid .xlsx workbook", path) from None
    if not tables:
        raise make_unrecognized_error("no sheet has the header row of a terminology or guide", path)
    return tables


def _find_text_table(text: str, delimiter: str, path: Path) -> StandardTable | None:
    rows = _read_csv_rows(text, delimiter)
    if not (header := _find_header(rows)):
        return None
    kind, headers = header
    if (kind, delimiter) == ("terms", "\t") and not _has_quoted_separator(text, len(headers)):
        rows = _read_nci_rows(text)
        _find_header(rows)
    return StandardTable(kind, path, "", headers, _collect_rows(rows, path))


def _find_header(rows: Iterator[_NumberedRow]) -> tuple[TableKind, list[str]] | None:
    """Consume `rows` up to the header row, and return its kind and its normalized cells."""
    for _, row in islice(rows, _HEADER_SEARCH_ROWS):
        headers = list(map(_normalize_header, row))
        for kind, required_headers in _REQUIRED_HEADERS.items():
            if all(_normalize_header(header) in headers for header in required_headers):
                return kind, headers
    return None


def _read_csv_rows(text: str, delimiter: str) -> Iterator[_NumberedRow]:
    reader, line_number = csv.reader(StringIO(text, newline=""), delimiter=delimiter), 1
    for row in reader:
        yield line_number, row
        line_number = reader.line_num + 1


def _has_quoted_separator(text: str, column_count: int) -> bool:
    """Return whether a quoted cell holds a tab or a line break, which NCI never writes."""
    return any('"' in line and line.count("\t") != column_count - 1 for line in text.split("\n"))


def _read_nci_rows(text: str) -> Iterator[_NumberedRow]:
    """NCI writes bare quotation marks in unquoted cells; Excel quotes those cells on saving."""
    for number, line in enumerate(StringIO(text, newline=None), 1):
        cells = line.removesuffix("\n").split("\t")
        yield number, list(map(_unquote_cell, cells)) if '"' in line else cells


def _unquote_cell(cell: str) -> str:
    match = _QUOTED_CELL.fullmatch(cell)
    return match[1].replace('""', '"') if match else cell


def _collect_rows(rows: Iterable[_NumberedRow], path: Path) -> list[_NumberedRow]:
    collected_rows = list(islice(rows, limits.STANDARD_ROWS + 1))
    if len(collected_rows) > limits.STANDARD_ROWS:
        message = f"the table exceeds the maximum of {limits.STANDARD_ROWS:,} rows"
        raise make_input_error(message, Location(path, collected_rows[-1][0]))
    return collected_rows


def _normalize_header(text: str) -> str:
    """Return `cdiscctcodelistcodes` for "CDISC CT Codelist Code(s)"."""
    return _NON_ALPHANUMERIC.sub("", text).lower()


def _format_cell(value: object) -> str:
    match value:
        case None:
            return ""
        case bool():
            return str(value).upper()
        case float():
            return f"{value:.15g}"
        case date() | time():
            return _UNREADABLE
    return str(value)
