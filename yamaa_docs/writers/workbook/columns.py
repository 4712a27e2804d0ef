"""The cells, links and widths of a tab's columns."""

from functools import lru_cache
from itertools import pairwise
from math import ceil
from typing import NamedTuple

from ...prose.tree import LinkTarget
from ...publication import StudyDocument
from ...review.entries import (
    COMMENT_KEY,
    DECISION_KEY,
    ENTRY_KEYS,
    INPUT_KEYS,
    SIGN_OFF_KEY,
    SIGNER_KEY,
    STATUS_KEY,
)
from ...sheets.definition_links import find_definition_targets
from ...sheets.examples import INPUTS_HEADING, get_examples_target
from ...sheets.help_text import EXAMPLES_TITLE, SEE_ALSO_TITLE
from ...sheets.tables import Heading, SheetCell, render_cell_text
from .book import WorkbookCell, get_cell_text
from .cells import find_link_targets, render_prose_value
from .styles import BAND, BODY, ENTRY, LINK, NAME, NOTE, SECONDARY, SECONDARY_LINK, Style
from .tabs import TabRow, WorkbookTab, get_anchor
from .wrapping import measure_column_width

_SEE_ALSO_HEADING = Heading("see_also", SEE_ALSO_TITLE, "name")
_SEE_ALSO_TAB_KINDS = ("mapping", "working", "rows")
_EXAMPLES_HEADING = Heading("examples", EXAMPLES_TITLE, "name")
_EXAMPLES_TAB_KINDS = ("mapping", "working", "rows", "lookups")
_MAX_SEE_ALSO_LENGTH = 24
_ENTRY_WIDTHS = {
    STATUS_KEY: 20,
    DECISION_KEY: 18,
    COMMENT_KEY: 42,
    SIGNER_KEY: 24,
    SIGN_OFF_KEY: 34,
}
_MAX_WIDTHS = {"name": 34, "code": 22, "number": 10, "text": 28, "rule": 58}
_SMALL_TAB_COLUMN_COUNT = 4
_SMALL_TAB_MAX_WIDTHS = _MAX_WIDTHS | {"text": 50, "rule": 90}
_PRIMARY_RULE_KEYS = ("rule", "value", "description", "said")
_MAX_SECONDARY_RULE_WIDTH = 38
_MAX_WIDTHS_BY_KEY = {"details": 30, "sources": 26, "method": 32}
"""These columns are narrow, so that a mapping usually prints one page wide."""
_MAX_EXAMPLE_INPUTS_WIDTH = 84
_MAX_LINK_WIDTH = 44
_FILTER_BUTTON_WIDTH = 2
_CELL_PADDING = 0.5
_MEASURED_TEXT_COUNT = 8
_EMPTY_CELL = WorkbookCell("")
_intern_cell = lru_cache(maxsize=1 << 14)(WorkbookCell)
"""Returns one object for equal cells, so that `WorksheetWriter` prepares it only once."""


class WorkbookColumn(NamedTuple):
    heading: Heading
    cells: list[WorkbookCell]
    width: float


def build_columns(tab: WorkbookTab, document: StudyDocument) -> list[WorkbookColumn]:
    columns = [(heading, _build_cells(heading.key, tab, document)) for heading in tab.headings]
    last_keys = [heading.key for heading in tab.headings[-3:]]
    review_column_count = 3 if last_keys == [STATUS_KEY, DECISION_KEY, COMMENT_KEY] else 0
    if tab.kind in _SEE_ALSO_TAB_KINDS:
        targets_by_row = _find_see_also_targets(tab, document)
        if any(targets_by_row):
            cells = [_build_see_also_cell(targets) for targets in targets_by_row]
            columns.insert(len(columns) - review_column_count, (_SEE_ALSO_HEADING, cells))
    if tab.kind in _EXAMPLES_TAB_KINDS and document.settings.examples:
        cells = [_build_examples_cell(row, document) for row in tab.rows]
        if any(cell.link for cell in cells):
            columns.insert(len(columns) - review_column_count, (_EXAMPLES_HEADING, cells))
    return [
        WorkbookColumn(heading, cells, _compute_width(heading, cells, tab))
        for heading, cells in columns
    ]


def _select_style(key: str) -> Style:
    if key in INPUT_KEYS:
        return ENTRY
    if key in ("name", "attribute"):
        return NAME
    if key in ("details", "sources"):
        return SECONDARY
    return BODY


def _build_cells(key: str, tab: WorkbookTab, document: StudyDocument) -> list[WorkbookCell]:
    style = _select_style(key)
    contents = tab.get_column(key)
    values = [render_prose_value(item) if type(item) is tuple else item for item in contents]
    cells_by_value = {value: _intern_cell(value, style) for value in set(values)}
    cells = [cells_by_value[value] for value in values]
    if tab.kind == "dataset":
        for index, row in enumerate(tab.rows):
            if index == 0 or tab.rows[index - 1].dataset_name != row.dataset_name:
                cells[index] = WorkbookCell(cells[index].value, BAND)
    elif tab.kind == "examples" and key == "name":
        for index, (previous_row, row) in enumerate(pairwise(tab.rows), 1):
            if previous_row.sheet_row.target == row.sheet_row.target:
                cells[index] = _intern_cell(cells[index].value, SECONDARY)
    elif key == "origin":
        for index, row in enumerate(tab.rows):
            if row.sheet_row.is_origin_inferred:
                cells[index] = _intern_cell(cells[index].value, NOTE)
    elif key == "terms":
        for index, content in enumerate(contents):
            if codelist := _find_cell_link(content, "codelist"):
                cells[index] = WorkbookCell(cells[index].value, LINK, get_anchor(codelist))
    elif key == "sources":
        for index, row in enumerate(tab.rows):
            variable = _find_cell_link(contents[index], "variable")
            if variable and _is_in_same_workbook(variable.dataset, row.dataset_name, document):
                cells[index] = WorkbookCell(cells[index].value, SECONDARY_LINK, variable)
    return cells


def _is_in_same_workbook(dataset_name: str, other_name: str, document: StudyDocument) -> bool:
    if not document.settings.workbook.split_by_model:
        return True
    datasets = document.study.datasets
    return datasets[dataset_name].model == datasets[other_name].model


def _find_cell_link(cell: SheetCell, kind: str) -> LinkTarget | None:
    """Return the only target of `kind` in `cell`, or None if the text needs several lines.

    LibreOffice does not wrap a link.
    """
    targets = find_link_targets(cell, (kind,))
    if len(targets) != 1:
        return None
    text = render_cell_text(cell)
    if "\n" in text or measure_column_width(text) >= _MAX_LINK_WIDTH:
        return None
    return targets[0]


def _find_see_also_targets(tab: WorkbookTab, document: StudyDocument) -> list[list[LinkTarget]]:
    """Return for each row the rows that define its names, except for a codelist that it links.

    They get a separate column, because selecting a linked rule cell would follow the link.
    """
    keys = [heading.key for heading in tab.headings if heading.key != "sources"]
    contents_by_row = zip(*map(tab.get_column, keys), strict=True)
    targets_by_row = []
    for row, contents, terms in zip(
        tab.rows, contents_by_row, tab.get_column("terms"), strict=True
    ):
        describer = document.datasets[row.dataset_name].describer
        targets = [
            *find_definition_targets(describer, item) for item in contents if type(item) is tuple
        ]
        if targets:
            excluded_targets = (row.sheet_row.target, _find_cell_link(terms, "codelist"))
            targets = [
                target for target in dict.fromkeys(targets) if target not in excluded_targets
            ]
            targets.sort(key=lambda target: target.kind == "input")
        targets_by_row.append(targets)
    return targets_by_row


def _build_see_also_cell(targets: list[LinkTarget]) -> WorkbookCell:
    """Link to the first of `targets` and count the others: a cell holds only one link."""
    if not targets:
        return _EMPTY_CELL
    text = targets[0].name
    if len(text) > _MAX_SEE_ALSO_LENGTH:
        text = text[: _MAX_SEE_ALSO_LENGTH - 1] + "…"
    if len(targets) > 1:
        text += f" +{len(targets) - 1}"
    return WorkbookCell(text, LINK, get_anchor(targets[0]))


def _build_examples_cell(row: TabRow, document: StudyDocument) -> WorkbookCell:
    """Link to the examples of the rule in `row`, or to the reason why it has none."""
    target = row.sheet_row.target
    if target is None:
        return _EMPTY_CELL
    rule = document.datasets[row.dataset_name].example_tables.get(target)
    if rule is None:
        return _EMPTY_CELL
    text = EXAMPLES_TITLE if rule.tables else "None"
    return WorkbookCell(text, LINK, get_examples_target(target))


def _get_max_width(heading: Heading, tab: WorkbookTab) -> int:
    if tab.kind == "mapping" and heading.key in _MAX_WIDTHS_BY_KEY:
        return _MAX_WIDTHS_BY_KEY[heading.key]
    if tab.kind == "examples" and heading == INPUTS_HEADING:
        return _MAX_EXAMPLE_INPUTS_WIDTH
    if heading.content_kind == "rule" and heading.key not in _PRIMARY_RULE_KEYS:
        return _MAX_SECONDARY_RULE_WIDTH
    if (
        sum(not column.key.startswith("review_") for column in tab.headings)
        <= _SMALL_TAB_COLUMN_COUNT
    ):
        return _SMALL_TAB_MAX_WIDTHS[heading.content_kind]
    return _MAX_WIDTHS[heading.content_kind]


def _compute_width(heading: Heading, cells: list[WorkbookCell], tab: WorkbookTab) -> float:
    """Return the bounded width of the longest line in `cells`.

    The width also fits `heading` on about two lines, and each link on one.
    """
    word_widths = [measure_column_width(word, bold=True) for word in heading.title.split()]
    heading_width = max(*word_widths, sum(word_widths) * 0.6, 0) + _FILTER_BUTTON_WIDTH
    min_width = min(heading_width, _MAX_WIDTHS["rule"])
    if heading.key in ENTRY_KEYS:
        return ceil(max(min_width, _ENTRY_WIDTHS[heading.key]))
    max_width = _get_max_width(heading, tab)
    distinct_cells = {id(cell): cell for cell in cells}.values()
    texts = sorted(dict.fromkeys([get_cell_text(cell.value) for cell in distinct_cells]), key=len)
    is_bold = bool(cells) and cells[0].style.bold
    line_widths = (
        measure_column_width(line[: 2 * max_width], is_bold)
        for text in texts[-_MEASURED_TEXT_COUNT:]
        for line in text.split("\n")
    )
    content_width = min(max(line_widths, default=0) + _CELL_PADDING, max_width)
    link_texts = {get_cell_text(cell.value) for cell in distinct_cells if cell.link}
    link_widths = (measure_column_width(text) + _CELL_PADDING for text in link_texts)
    return ceil(max(min_width, content_width, *link_widths))
