"""Parsing of the cells, notes and text boxes of an .xlsx file into plain text."""

import re
import warnings
from datetime import UTC, date, datetime, time
from io import BytesIO
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import BadZipFile, ZipFile

from lxml import etree
from openpyxl.reader.excel import ExcelReader
from openpyxl.workbook.defined_name import DefinedNameList

from ...common import limits
from ...common.problems import InputError, Location, make_input_error
from .cell_digests import normalize_cell_text
from .openpyxl_internals import get_font_index, get_stored_cells, list_fonts
from .unsupported_content import ContentInventory, build_content_inventory

_COMPOUND_FILE_SIGNATURE = b"\xd0\xcf\x11\xe0"
_DRAWING = re.compile(r"xl/drawings/[^/]+\.xml")
_THREAD_PREAMBLE = re.compile(r"\A\[[^\n]*\]\n\n[^\n]*linkid=870924[^\n]*\n\n(Comment:\n\s*)?")
_BUILT_MEMBER_YEAR = 1980
"""XlsxWriter gives each ZIP member this year. So does Excel, but it updates `modified`."""
_STRICT_NAMESPACE = b"purl.oclc.org/ooxml/"


class ParsedRow(NamedTuple):
    """The non-empty texts of a row, by 0-based column index."""

    cells: dict[int, str]
    notes: dict[int, str]
    struck_cells: dict[int, str]
    """The text of each cell that has struck-out runs, with those runs marked."""


class ParsedSheet(NamedTuple):
    name: str
    rows: list[ParsedRow]
    """Excludes empty rows."""


class ParsedWorkbook(NamedTuple):
    sheets: list[ParsedSheet]
    text_boxes: list[str]
    saved_by: str
    saved_on: date
    inventory: ContentInventory
    is_as_built: bool
    """True if no program has saved the file since it was built."""


class _WorkbookReader(ExcelReader):
    """Skips the defined names, since openpyxl fails on print titles such as #N/A."""

    def read_workbook(self) -> None:
        super().read_workbook()
        self.parser.defined_names = DefinedNameList()  # type: ignore[attr-defined]


def parse_workbook(content: bytes, path: Path) -> ParsedWorkbook:
    """Parse `content`, which was read from `path`. Raise InputError if it is invalid."""
    archive = _open_archive(content, path)
    try:
        if _STRICT_NAMESPACE in archive.read("_rels/.rels"):
            raise _make_format_error("is a Strict Open XML Spreadsheet", path)
        # openpyxl warns about features that it could not save again.
        with warnings.catch_warnings(action="ignore"):
            reader = _WorkbookReader(BytesIO(content), rich_text=True, keep_links=False)
            reader.read()
        workbook = reader.wb
        drawings = [archive.read(name) for name in archive.namelist() if _DRAWING.fullmatch(name)]
        return ParsedWorkbook(
            sheets=[ParsedSheet(sheet.title, _parse_rows(sheet)) for sheet in workbook.worksheets],
            text_boxes=[text for drawing in drawings for text in extract_text_boxes(drawing)],
            saved_by=workbook.properties.lastModifiedBy or "",
            saved_on=_get_local_date(workbook.properties.modified),
            inventory=build_content_inventory(archive, workbook),
            is_as_built=workbook.properties.created == workbook.properties.modified
            and archive.infolist()[0].date_time[0] == _BUILT_MEMBER_YEAR,
        )
    except InputError:
        raise
    except Exception:  # openpyxl raises arbitrary exception types for invalid files
        raise _make_format_error("is not a valid .xlsx file", path) from None


def _get_local_date(utc_time: datetime | None) -> date:
    if utc_time is None:
        return date.today()
    try:
        return utc_time.replace(tzinfo=UTC).astimezone().date()
    except OSError, OverflowError, ValueError:  # Windows cannot convert a time before 1970
        return utc_time.date()


def _open_archive(content: bytes, path: Path) -> ZipFile:
    if content.startswith(_COMPOUND_FILE_SIGNATURE):
        raise _make_format_error(
            "is protected by a password or a label, or is an old .xls file", path
        )
    try:
        archive = ZipFile(BytesIO(content))
    except BadZipFile, ValueError, NotImplementedError:
        raise _make_format_error(
            "is not an Excel workbook or a review file, or is truncated", path
        ) from None
    # ZipFile reads no more of a member than its stated size, so the stated sizes can be trusted.
    if sum(member.file_size for member in archive.infolist()) > limits.WORKBOOK_UNPACKED_BYTES:
        megabytes = limits.WORKBOOK_UNPACKED_BYTES // 1024**2
        message = f"the workbook unpacks to over the limit of {megabytes} MB"
        raise make_input_error(f"{message}; remove what was pasted into it", Location(path))
    return archive


def _make_format_error(reason: str, path: Path) -> InputError:
    fix = "open it and save it as an unprotected Excel Workbook (.xlsx)"
    return make_input_error(f"the file {reason}; {fix}", Location(path))


def _parse_rows(worksheet: Any) -> list[ParsedRow]:
    fonts = list_fonts(worksheet.parent)
    struck_font_indexes = {index for index, font in enumerate(fonts) if font.strike}
    rows: dict[int, ParsedRow] = {}
    for (row_number, column_number), cell in sorted(get_stored_cells(worksheet).items()):
        value, note = cell.value, cell.comment
        if cell.hyperlink and value == cell.hyperlink.location:
            value = None  # openpyxl fills an emptied cell with its link target
        if value is None and note is None:
            continue
        row = rows.get(row_number) or rows.setdefault(row_number, ParsedRow({}, {}, {}))
        column_index = column_number - 1
        if text := _format_value(value):
            row.cells[column_index] = text
            is_struck = bool(struck_font_indexes) and get_font_index(cell) in struck_font_indexes
            may_have_struck_text = is_struck or isinstance(value, list)
            if may_have_struck_text and (marked_text := _mark_struck_text(value, is_struck)):
                row.struck_cells[column_index] = marked_text
        if note and (text := _THREAD_PREAMBLE.sub("", _format_value(note.text))):
            row.notes[column_index] = text
    return [row for row in rows.values() if row.cells or row.notes]


def _format_value(value: Any) -> str:
    if type(value) is str:
        return normalize_cell_text(value)
    if value is None:
        return ""
    if isinstance(value, datetime) and value.time() == time():
        value = value.date()
    # An array formula stores its source in the attribute `text`.
    return normalize_cell_text(str(getattr(value, "text", value)))


def _mark_struck_text(value: Any, is_cell_struck: bool) -> str:
    """Return `value` with its struck-out runs in brackets, or "" if it has none."""
    rich_text = value if isinstance(value, list) else [value]
    runs = [
        (bool(run.font.strike) if hasattr(run, "font") else is_cell_struck, str(run))
        for run in rich_text
    ]
    if not any(is_struck and text.strip() for is_struck, text in runs):
        return ""
    segments = []
    for is_struck, group in groupby(runs, key=lambda run: run[0]):
        text = "".join(run_text for _, run_text in group)
        segments.append(f"[struck out: {text}]" if is_struck else text)
    return normalize_cell_text("".join(segments))


def extract_text_boxes(drawing: bytes) -> list[str]:
    root = etree.fromstring(drawing, etree.XMLParser(resolve_entities=False))
    texts = (
        "\n".join("".join(run.text or "" for run in line.iter("{*}t")) for line in box.iter("{*}p"))
        for box in root.iter("{*}txBody")
    )
    return [text.strip() for text in texts if text.strip()]
