"""The layout of a table: its column widths, and its rows over as many pages as they need."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from ...review.entries import COMMENT_KEY
from ...sheets.help_text import format_continuation_label
from ...sheets.tables import Heading, SheetRow, Table, render_cell_text
from .pages import (
    CONTENT_BOTTOM,
    CONTENT_TOP,
    CONTENT_WIDTH,
    LEFT,
    Grid,
    PageFlow,
    Rectangle,
    TextBox,
)
from .text import (
    GREY,
    LINE_SPACING,
    Line,
    TextParagraph,
    TextStyle,
    break_paragraphs,
    get_anchor,
)

BODY = TextStyle()
BOLD = TextStyle("bold")
_ITALIC = TextStyle("italic")
_FOLDED = TextStyle(colour=GREY)
_HEADER = TextStyle("bold", 8)
_LINE_HEIGHT = BODY.size * LINE_SPACING
_PADDING = 3
_HEADER_COLOUR = "#e4e9f0"
_FOLDED_KEYS = ("details", "sources", "method", "comment", "annotations", COMMENT_KEY)
"""These columns are printed below the rule, where they leave it most of the page's width."""
_MAX_WORD_WIDTHS = frozendict(name=175, code=100, number=60, text=85, rule=110)
"""A column grows to fit its longest word up to this width."""
_MIN_MAIN_WIDTH = 230
_MIN_NAME_WIDTH = 40
"""Fits "(continued)"."""
_MAX_PREFERRED_WIDTHS = frozendict(name=130, code=100, number=60, text=220, rule=520)
_MAX_TEXT_WIDTH_BESIDE_RULE = 105
_MIN_SPLIT_LINE_COUNT = 4
_MAX_UNSPLIT_HEIGHT = (CONTENT_BOTTOM - CONTENT_TOP) * 0.8

type _Cell = list[TextParagraph]


class _Column(NamedTuple):
    heading: Heading
    title: _Cell
    cells: list[_Cell]
    min_width: float
    natural_width: float


def add_table(
    flow: PageFlow, table: Table, min_line_count: int = 1, has_equal_widths: bool = False
) -> None:
    """Add `table`, repeating its header on each page. A header of empty titles is omitted."""
    columns = _build_columns(flow, table)
    equal_widths = [CONTENT_WIDTH / len(columns)] * len(columns)
    writer = _RowWriter(
        flow, columns, equal_widths if has_equal_widths else _compute_widths(columns)
    )
    label_index = next(
        (index for index, column in enumerate(columns) if column.heading.content_kind == "name"),
        None,
    )
    label_key = None if label_index is None else columns[label_index].heading.key
    source_index = table.find_column_index(label_key or "")
    for row, *cells in zip(table.rows, *(column.cells for column in columns), strict=True):
        label = "" if source_index is None else render_cell_text(row.cells[source_index])
        writer.write_row(row, cells, min_line_count, label_index, label)
    flow.top += 2 * _PADDING


def _build_columns(flow: PageFlow, table: Table) -> list[_Column]:
    """Return the printed columns. The others are folded into the cells of the main column."""
    keys = [heading.key for heading in table.headings]
    main_index = keys.index("rule") if "rule" in keys else None
    folded_indexes = [
        keys.index(key) for key in _FOLDED_KEYS if key in keys and main_index is not None
    ]
    columns = {
        index: _build_column(flow, table, index)
        for index in range(len(keys))
        if index not in folded_indexes
    }
    if main_index is None:
        main_index = max(columns, key=lambda index: columns[index].natural_width)
    while sum(column.min_width for column in columns.values()) > CONTENT_WIDTH:
        index = max(columns.keys() - {main_index})
        del columns[index]
        folded_indexes.append(index)
    main_column = columns[main_index]
    for row_index, row in enumerate(table.rows):
        flow.typesetter.location = row.at or flow.typesetter.location
        folded_paragraphs = [
            *flow.typesetter.build_paragraphs(
                row.cells[index], _FOLDED, table.headings[index].title
            )
            for index in folded_indexes
            if row.cells[index] != ""
        ]
        main_column.cells[row_index] = main_column.cells[row_index] + folded_paragraphs
    return list(columns.values())


def _build_column(flow: PageFlow, table: Table, index: int) -> _Column:
    heading, typesetter = table.headings[index], flow.typesetter
    title = typesetter.build_paragraphs(heading.title, _HEADER)
    style = BOLD if heading.content_kind == "name" or heading.key == "attribute" else BODY
    cells = []
    for row in table.rows:
        typesetter.location = row.at or typesetter.location
        is_inferred = row.is_origin_inferred and heading.key == "origin"
        cells.append(
            typesetter.build_paragraphs(row.cells[index], _ITALIC if is_inferred else style)
        )
    paragraphs = sorted([*cell for cell in cells], key=lambda paragraph: -paragraph.width)
    max_width = _MAX_WORD_WIDTHS[heading.content_kind]
    word_width = max(paragraph.measure_longest_word() for paragraph in title)
    for paragraph in paragraphs:
        if word_width >= min(paragraph.width, max_width):
            break
        word_width = max(word_width, paragraph.measure_longest_word())
    min_width = _MIN_MAIN_WIDTH if heading.key == "rule" else min(word_width, max_width)
    if heading.content_kind == "name":
        min_width = max(min_width, _MIN_NAME_WIDTH)
    text_width = paragraphs[0].width if paragraphs else 0
    natural_width = max(min_width, text_width)
    return _Column(heading, title, cells, min_width + 2 * _PADDING, natural_width + 2 * _PADDING)


def _compute_widths(columns: Sequence[_Column]) -> list[float]:
    """Share the width beyond the minimums among the columns whose text would wrap."""
    has_main_column = any(column.heading.key == "rule" for column in columns)
    demands = []
    for heading, _, _, min_width, natural_width in columns:
        limit = _MAX_PREFERRED_WIDTHS[heading.content_kind]
        if heading.key == "rule":
            natural_width = limit
        elif has_main_column and heading.content_kind == "text":
            limit = _MAX_TEXT_WIDTH_BESIDE_RULE
        demands.append(max(min(natural_width, limit) - min_width, 0))
    spare_width = CONTENT_WIDTH - sum(column.min_width for column in columns)
    # The smallest demands are met first, so that a short column does not wrap for a few points.
    widths = [column.min_width for column in columns]
    indexes = sorted(range(len(columns)), key=demands.__getitem__)
    for rank, index in enumerate(indexes):
        share = min(demands[index], spare_width / (len(indexes) - rank))
        widths[index] += share
        spare_width -= share
    if rule_indexes := [i for i in indexes if columns[i].heading.content_kind == "rule"]:
        widths[rule_indexes[-1]] += spare_width
        return widths
    return [width + spare_width / len(widths) for width in widths]


class _RowWriter:
    def __init__(self, flow: PageFlow, columns: Sequence[_Column], widths: Sequence[float]) -> None:
        self._flow = flow
        self._widths = widths
        self._header = self._break_cells([column.title for column in columns])
        self._header_height: float = 0
        if any(column.heading.title for column in columns):
            line_count = max(map(len, self._header))
            self._header_height = line_count * _HEADER.size * LINE_SPACING + 2 * _PADDING
        self._header_page_count = 0
        """The number of pages when the header was last written."""

    def write_row(
        self,
        row: SheetRow,
        cells: Sequence[_Cell],
        min_line_count: int,
        label_index: int | None,
        label: str,
    ) -> None:
        """Write a row on one page or, if it is too tall, continue it under a repeated `label`."""
        flow = self._flow
        cell_lines = self._break_cells(cells)
        line_count = max(min_line_count, *map(len, cell_lines))
        height = _get_row_height(line_count)
        if height > _MAX_UNSPLIT_HEIGHT - self._header_height:
            height = _get_row_height(_MIN_SPLIT_LINE_COUNT)
        self._reserve_space(height)
        if anchor := get_anchor(row.target):
            flow.page.anchors.setdefault(anchor, flow.top)
        start = 0
        while True:
            fitting_count = int((CONTENT_BOTTOM - flow.top - 2 * _PADDING) / _LINE_HEIGHT + 1e-6)
            end = min(start + max(fitting_count, 1), line_count)
            segments = [lines[start:end] for lines in cell_lines]
            if start and label_index is not None and not segments[label_index]:
                segments[label_index] = self._break_label(label, label_index)[: end - start]
            self._write_cells(segments, _get_row_height(end - start), BODY.size)
            if end == line_count:
                return
            start = end
            flow.start_page()
            self._reserve_space(0)

    def _break_label(self, label: str, column_index: int) -> list[Line]:
        text = format_continuation_label(label, 1, 1)
        width = self._widths[column_index] - 2 * _PADDING
        return self._flow.break_text(text, BOLD._replace(colour=GREY, size=7), width)

    def _break_cells(self, cells: Sequence[_Cell]) -> list[list[Line]]:
        return [
            break_paragraphs(cell, width - 2 * _PADDING)
            for cell, width in zip(cells, self._widths, strict=True)
        ]

    def _reserve_space(self, height: float) -> None:
        """Make room for `height`, below the header if this page lacks it."""
        flow = self._flow
        has_header = self._header_page_count == len(flow.pages)
        flow.reserve_space(height if has_header else height + self._header_height)
        if self._header_page_count == len(flow.pages):
            return
        self._header_page_count = len(flow.pages)
        flow.page.grids.append(Grid(list(accumulate(self._widths, initial=LEFT)), [flow.top]))
        if self._header_height:
            band = Rectangle(LEFT, flow.top, CONTENT_WIDTH, self._header_height, _HEADER_COLOUR)
            flow.page.rectangles.append(band)
            self._write_cells(self._header, self._header_height, _HEADER.size)

    def _write_cells(self, cell_lines: Sequence[list[Line]], height: float, size: float) -> None:
        flow = self._flow
        left: float = LEFT
        for lines, width in zip(cell_lines, self._widths, strict=True):
            if any(line.runs for line in lines):
                box = TextBox(left + _PADDING, flow.top + _PADDING, lines, size)
                flow.page.text_boxes.append(box)
            left += width
        flow.top += height
        flow.page.grids[-1].row_edges.append(flow.top)


def _get_row_height(line_count: int) -> float:
    return line_count * _LINE_HEIGHT + 2 * _PADDING
