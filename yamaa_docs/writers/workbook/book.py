"""A deterministic XlsxWriter wrapper that stores text as text and never truncates it.

workbook = WorkbookWriter(time, "Title")
worksheet = workbook.add_sheet("Terms", widths=[20, 60])
worksheet.write_header(["Term", "Decode"])
worksheet.append_row(["Y", WorkbookCell((TextRun("Yes", Style(strike=True)), TextRun("YES")))])
content = workbook.to_bytes()
"""

import re
from collections.abc import Hashable, Iterable, Sequence
from datetime import datetime
from itertools import pairwise, zip_longest
from typing import Any, NamedTuple

from ...common.control_characters import escape_control_characters
from ...sheets.help_text import CONTINUED_BELOW, format_continuation_label
from .styles import BODY, FONT, HEADER, NOTE, Style
from .wrapping import find_line_starts, find_segment_starts
from .xlsxwriter_internals import CellXml, MemoryWorkbook, RowWorksheet, serialize_inline_text

_MAX_CELL_CHARACTERS = 32767
_MAX_ROW_POINTS = 409
_MAX_ROW_LINES = 28
_MIN_ROW_LINES = 6
_LINE_SPACING = 1.29
_ROW_PADDING = 4
_MAX_DEFAULT_PAPER_WIDTH = 220
_PAPER_A3 = 8
_MAX_LINKS = 65530
_MAX_NAME_LENGTH = 31
_MAX_MARGIN_TEXT_LENGTH = 100
_INVALID_NAME_CHARACTER = re.compile(r"[\\/?*\[\]:'\n\U00010000-\U0010ffff]")


class TextRun(NamedTuple):
    """A span of rich text. Only the font attributes of `style` apply."""

    text: str
    style: Style = BODY


CellValue = str | int | float | tuple[TextRun, ...]


class WorkbookCell(NamedTuple):
    value: CellValue
    style: Style = BODY
    link: Hashable = None
    """The anchor of a row in the same workbook. A link to an undefined anchor is omitted."""


CellContent = WorkbookCell | str | int | float


class _PreparedCell:
    """A cell laid out for one column width. It is cached, since most cells occur many times."""

    __slots__ = ("cell", "content", "line_count", "line_starts", "link", "text", "xml")

    def __init__(self, content: CellContent, width: float, keep_tabs: bool) -> None:
        self.content = content
        """Retained so that its `id()`, the cache key, is not reused."""
        self.cell = _normalize_cell(content, keep_tabs)
        value, style, self.link = self.cell
        self.text = get_cell_text(value)
        self.line_starts = (
            find_line_starts(self.text, width, style.bold, style.size) if style.wrap else (0,)
        )
        self.line_count = len(self.line_starts)
        self.xml: CellXml = ""
        """Set when the cell is first written, since that adds its text to the shared strings."""


class WorkbookWriter:
    def __init__(
        self, time: datetime, title: str = "", subject: str = "", keep_tabs: bool = False
    ) -> None:
        """Without `keep_tabs`, a tab in a cell is replaced with a visible symbol."""
        self.keep_tabs = keep_tabs
        self._workbook = MemoryWorkbook(FONT)
        self._workbook.set_properties(
            {
                "title": escape_control_characters(title),
                "subject": escape_control_characters(subject),
                "created": time,
            }
        )
        self._workbook.set_size(1920, 1080)
        self._formats: dict[tuple[Style, bool], Any] = {}
        self._highlight_formats: dict[tuple[str, str], Any] = {}
        self._used_names = {"history"}  # reserved by Excel
        self._worksheets: list[WorksheetWriter] = []
        self.anchors: dict[Hashable, str] = {}
        self.prepared_cells: dict[float, dict[int, _PreparedCell]] = {}
        """By column width and `id()` of the content, which is faster than hashing a cell."""

    def reserve_names(self, sheet_names: Iterable[str]) -> None:
        self._used_names.update(name.lower() for name in sheet_names)

    def is_name_used(self, sheet_name: str) -> bool:
        return sheet_name.lower() in self._used_names

    def add_sheet(self, name: str, widths: Sequence[float]) -> WorksheetWriter:
        """Add a sheet, adjusting `name` so that it is unique and valid in Excel."""
        stem = _INVALID_NAME_CHARACTER.sub("_", escape_control_characters(name)).strip() or "Sheet"
        name, count = stem[:_MAX_NAME_LENGTH].rstrip(), 1
        while name.lower() in self._used_names:
            count += 1
            name = stem[: _MAX_NAME_LENGTH - len(f" ({count})")] + f" ({count})"
        self._used_names.add(name.lower())
        self._worksheets.append(WorksheetWriter(self, self._workbook.add_worksheet(name), widths))
        return self._worksheets[-1]

    def add_hidden_sheet(self, name: str, rows: Iterable[Sequence[str]]) -> None:
        """Add a sheet of machine-read ASCII text."""
        sheet = self.add_sheet(name, widths=()).sheet
        for row_index, row in enumerate(rows):
            sheet.add_row(row_index, list(map(serialize_inline_text, row)))
        sheet.hide()

    def get_format(self, style: Style, is_text: bool = True) -> Any:
        """Return the cached XlsxWriter format for `style`."""
        if (style, is_text) not in self._formats:
            self._formats[style, is_text] = self._workbook.add_format(
                style.to_format_properties(is_text)
            )
        return self._formats[style, is_text]

    def get_highlight_format(self, colour: str, fill: str) -> Any:
        """Return the cached XlsxWriter format for a conditional formatting rule."""
        if (colour, fill) not in self._highlight_formats:
            properties = {"font_color": colour, "bg_color": fill}
            self._highlight_formats[colour, fill] = self._workbook.add_format(properties)
        return self._highlight_formats[colour, fill]

    def to_bytes(self) -> bytes:
        for worksheet in self._worksheets:
            worksheet.write_filter_and_links()
        # Each worksheet refers to this object, and the garbage collector may be disabled.
        self._worksheets.clear()
        self.anchors.clear()
        self.prepared_cells.clear()
        return self._workbook.to_bytes()


class WorksheetWriter:
    """Appends rows to a sheet. The attribute `sheet` is the underlying XlsxWriter worksheet."""

    def __init__(
        self, workbook: WorkbookWriter, sheet: RowWorksheet, widths: Sequence[float]
    ) -> None:
        self.sheet = sheet
        self.name: str = sheet.name
        self.next_row = 0
        self._max_row_lines = _MAX_ROW_LINES
        self._workbook = workbook
        self._widths = widths
        self._caches = [workbook.prepared_cells.setdefault(width, {}) for width in widths]
        self._links: list[tuple[int, int, _PreparedCell]] = []
        self._filtered_column_count = 0
        for column_index, width in enumerate(widths):
            sheet.set_column(column_index, column_index, width)
        sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})

    def write_header(
        self, titles: Sequence[WorkbookCell | str], frozen_columns: int = 0
    ) -> list[str]:
        """Write a frozen, filtered first row that repeats on each page, and return its texts."""
        cells = [
            WorkbookCell(title, HEADER) if isinstance(title, str) else title for title in titles
        ]
        texts = self.append_row(cells, keep_together=True)[0]
        self._filtered_column_count = len(titles)
        self.sheet.freeze_panes(1, frozen_columns)
        self.sheet.repeat_rows(0)
        return texts

    def limit_row_lines(self, font_size: float) -> None:
        """Split rows early enough that text of `font_size` fits the maximum row height."""
        line_count = int((_MAX_ROW_POINTS - _ROW_PADDING) / (font_size * _LINE_SPACING))
        self._max_row_lines = min(max(line_count, _MIN_ROW_LINES), _MAX_ROW_LINES)

    def add_anchor(self, anchor: Hashable) -> None:
        """Bind `anchor` to the next row, unless it is already bound."""
        self._workbook.anchors.setdefault(anchor, f"internal:'{self.name}'!A{self.next_row + 1}")

    def configure_printing(self, title: str, footer: str, landscape: bool = True) -> None:
        """Print one page wide, with `title` above, and `footer` and the page number below."""
        if landscape:
            self.sheet.set_landscape()
        if sum(self._widths) > _MAX_DEFAULT_PAPER_WIDTH:
            self.sheet.set_paper(_PAPER_A3)
        self.sheet.fit_to_pages(1, 0)
        self.sheet.set_margins(0.4, 0.4, 0.7, 0.6)
        options = {"scale_with_doc": False}
        self.sheet.set_header(f'&L&9&"Arial,Bold"{_escape_margin_text(title)}', options)
        self.sheet.set_footer(f'&L&8&"Arial"{_escape_margin_text(footer)}&R&8&"Arial"Page &P of &N')

    def append_row(
        self,
        values: Sequence[CellContent],
        anchor: Hashable = None,
        label_column: int | None = None,
        keep_together: bool = False,
    ) -> list[list[str]]:
        """Append a row that is high enough for its text, and return the texts of each written row.

        Text that exceeds the maximum row height continues in further rows, which repeat the text
        of `label_column` with "(continued)". `keep_together`, for a machine-read sheet, splits
        the row only if a text exceeds the maximum cell length.
        """
        if anchor is not None:
            self.add_anchor(anchor)
        row = self._prepare_row(values)
        texts = [prepared.text for prepared in row]
        line_count = max([prepared.line_count for prepared in row], default=1)
        if line_count <= self._max_row_lines or (keep_together and all(map(fits_in_cell, texts))):
            self._write_row(row, line_count)
            return [texts]
        return self._write_split_row(row, label_column)

    def _write_split_row(
        self, row: list[_PreparedCell], label_column: int | None
    ) -> list[list[str]]:
        max_lines = self._max_row_lines
        if label_column is not None and row[label_column].line_count >= max_lines // 2:
            label_column = None
        written_rows = []
        segment_rows = list(zip_longest(*(_split_cell(cell, max_lines) for cell in row)))
        for index, segments in enumerate(segment_rows):
            cells = [
                segment or WorkbookCell("", original.cell.style)
                for segment, original in zip(segments, row, strict=True)
            ]
            if index > 0 and label_column is not None:
                label = format_continuation_label(
                    row[label_column].text, index, len(segment_rows) - 1
                )
                cells[label_column] = WorkbookCell(label, cells[label_column].style)
            prepared_row = self._prepare_row(cells)
            written_rows.append([prepared.text for prepared in prepared_row])
            line_count = max(prepared.line_count for prepared in prepared_row)
            self._write_row(prepared_row, line_count)
        return written_rows

    def write_filter_and_links(self) -> None:
        if self._filtered_column_count:
            self.sheet.autofilter(0, 0, self.next_row - 1, self._filtered_column_count - 1)
        for row, column_index, prepared in self._links[:_MAX_LINKS]:
            if url := self._workbook.anchors.get(prepared.link):
                self.sheet.write_url(row, column_index, url, string=prepared.text)

    def _prepare_row(self, values: Sequence[CellContent]) -> list[_PreparedCell]:
        caches = self._caches
        return [
            caches[index].get(id(content)) or self._prepare_cell(content, index)
            for index, content in enumerate(values)
        ]

    def _prepare_cell(self, content: CellContent, column_index: int) -> _PreparedCell:
        prepared = _PreparedCell(content, self._widths[column_index], self._workbook.keep_tabs)
        self._caches[column_index][id(content)] = prepared
        return prepared

    def _serialize_cell(self, prepared: _PreparedCell) -> CellXml:
        value, style, _ = prepared.cell
        get_format = self._workbook.get_format
        if isinstance(value, tuple):
            runs = [argument for run in value for argument in (get_format(run.style), run.text)]
            # The first run can inherit the font of the cell.
            runs = runs[1:] if value[0].style == style else runs
            prepared.xml = self.sheet.serialize_rich_text(runs, get_format(style))
        else:
            cell_format = get_format(style, is_text=isinstance(value, str))
            prepared.xml = self.sheet.serialize_cell(value, cell_format)
        return prepared.xml

    def _write_row(self, row: list[_PreparedCell], line_count: int) -> None:
        row_index, sheet = self.next_row, self.sheet
        self.next_row += 1
        # A single-line row keeps its automatic height, so that it grows as a reviewer types.
        if line_count > 1 or (row and row[0].cell.style.size > BODY.size):
            size = max([prepared.cell.style.size for prepared in row])
            sheet.set_row(
                row_index, min(line_count * size * _LINE_SPACING + _ROW_PADDING, _MAX_ROW_POINTS)
            )
        sheet.add_row(
            row_index, [prepared.xml or self._serialize_cell(prepared) for prepared in row]
        )
        for column_index, prepared in enumerate(row):
            if prepared.link is not None:
                self._links.append((row_index, column_index, prepared))


def get_cell_text(value: CellValue) -> str:
    return "".join([run.text for run in value]) if isinstance(value, tuple) else str(value)


def fits_in_cell(text: str) -> bool:
    """Return whether `text` is within Excel's cell limit, which counts UTF-16 code units."""
    return len(text.encode("utf-16-le")) // 2 <= _MAX_CELL_CHARACTERS


def _normalize_cell(content: CellContent, keep_tabs: bool) -> WorkbookCell:
    """Escape the control characters of `content`, and reduce a single text run to a string."""
    cell = content if isinstance(content, WorkbookCell) else WorkbookCell(content)
    if isinstance(cell.value, str) and not cell.value.isprintable():
        return cell._replace(value=escape_control_characters(cell.value, keep_tabs))
    if not isinstance(cell.value, tuple):
        return cell
    runs = [
        TextRun(escape_control_characters(text, keep_tabs), style)
        for text, style in cell.value
        if text
    ]
    if not runs:
        return cell._replace(value="")
    if len(runs) == 1:
        return WorkbookCell(runs[0].text, cell.style.apply_font(runs[0].style), cell.link)
    return cell._replace(value=tuple(runs))


def _split_cell(prepared: _PreparedCell, max_lines: int) -> list[WorkbookCell]:
    """Split a cell into one segment per row. All but the last end with a continuation note."""
    cell, text = prepared.cell, prepared.text
    if prepared.line_count <= max_lines:
        return [cell]
    runs = cell.value if isinstance(cell.value, tuple) else (TextRun(text, cell.style),)
    starts = find_segment_starts(text, prepared.line_starts, max_lines - 1)
    segments = []
    for start, end in pairwise([*starts, len(text)]):
        segment_runs = []
        offset = 0
        for run in runs:
            run_text = run.text[max(start - offset, 0) : max(end - offset, 0)]
            segment_runs.append(TextRun(run_text, run.style))
            offset += len(run.text)
        if start != starts[-1]:
            line_break = "" if text[end - 1] == "\n" else "\n"
            segment_runs.append(TextRun(line_break + CONTINUED_BELOW, NOTE))
        segments.append(cell._replace(value=tuple(segment_runs)))
    return segments


def _escape_margin_text(text: str) -> str:
    """Truncate `text` for Excel's 255-character header limit, and escape the control code `&`."""
    text = " ".join(escape_control_characters(text).split())
    if len(text) > _MAX_MARGIN_TEXT_LENGTH:
        text = text[: _MAX_MARGIN_TEXT_LENGTH - 1] + "…"
    return text.replace("&", "&&")
