"""The writer of one tab, as a table with filters, print settings and review cells."""

from math import ceil

from ...review.entries import DECISION_KEY, INPUT_KEYS, ISSUE_STATE_KEY, STATUS_KEY
from ...review.parsers.workbook_manifest import ManifestRow, ManifestTab
from ...review.status import ReviewState
from ...review.subjects import IDENTIFYING_KEYS
from ...sheets.help_text import INVALID_DECISION_MESSAGE
from ...sheets.review_statuses import APPROVED, CHANGE_REQUESTED, CLOSE, LAPSED, REOPEN
from ...sheets.tab_titles import DATASET_HEADING
from .book import WorkbookCell, WorkbookWriter
from .columns import WorkbookColumn
from .styles import AMBER, ENTRY_HEADER, GREEN, HEADER, NAVY, RED, YELLOW
from .tabs import WorkbookTab, get_anchor

_MAX_PORTRAIT_WIDTH = 135
_MAX_PAGE_WIDTH = 400
_MAX_FROZEN_WIDTH = 45
_STATUS_COLOURS = {APPROVED: GREEN, CHANGE_REQUESTED: RED, LAPSED: AMBER}
_ISSUE_STATE_COLOURS = {"Closed": GREEN, "Open": RED, "Answered": AMBER}


class TabWriter:
    def __init__(
        self, workbook: WorkbookWriter, tab: WorkbookTab, columns: list[WorkbookColumn]
    ) -> None:
        self.tab = tab
        self._workbook = workbook
        self._columns = columns
        self._first_body_row = 1
        self._widths = [column.width for column in self._columns]
        self.worksheet = workbook.add_sheet(tab.titles.name, self._widths)

    def write_tab(self, review_state: ReviewState, footer: str) -> ManifestTab:
        keys = [column.heading.key for column in self._columns]
        identifying_columns = [
            keys.index(key) for key in (DATASET_HEADING.key, *IDENTIFYING_KEYS) if key in keys
        ]
        label_column = next((keys.index(key) for key in IDENTIFYING_KEYS if key in keys), None)
        frozen_count = self._count_frozen_columns(label_column)
        titles = self._write_header(frozen_count)
        rows = self._write_rows(review_state, label_column)
        if DECISION_KEY in keys:
            self._configure_review_columns(keys)
        has_entry_column = any(key in INPUT_KEYS for key in keys)
        self.worksheet.sheet.hide_gridlines(2)
        self.worksheet.sheet.set_tab_color(YELLOW if has_entry_column else NAVY)
        self._configure_printing(footer, frozen_count)
        return ManifestTab(self.worksheet.name, keys, titles, identifying_columns, rows)

    def _count_frozen_columns(self, label_column: int | None) -> int:
        if label_column is None or sum(self._widths[: label_column + 1]) > _MAX_FROZEN_WIDTH:
            return 0
        return label_column + 1

    def _write_header(self, frozen_count: int) -> list[str]:
        self.worksheet.add_anchor(self.tab)
        cells = [
            WorkbookCell(heading.title, ENTRY_HEADER if heading.key in INPUT_KEYS else HEADER)
            for heading, _, _ in self._columns
        ]
        return self.worksheet.write_header(cells, frozen_count)

    def _write_rows(self, review_state: ReviewState, label_column: int | None) -> list[ManifestRow]:
        manifest_rows = []
        cells_by_row = zip(*(column.cells for column in self._columns), strict=True)
        for row, cells in zip(self.tab.rows, cells_by_row, strict=True):
            fingerprint = "" if row.is_superseded else review_state.get_fingerprint(row.subject)
            target = row.sheet_row.target
            anchor = get_anchor(target) if target else None
            for texts in self.worksheet.append_row(cells, anchor, label_column):
                manifest_rows.append(ManifestRow(row.subject, fingerprint, texts))
        return manifest_rows

    def _configure_review_columns(self, keys: list[str]) -> None:
        """Add the drop-down list of decisions, and a colour for each status or issue state."""
        decisions = {APPROVED: GREEN, CHANGE_REQUESTED: RED}
        state_key, state_colours = STATUS_KEY, _STATUS_COLOURS
        if ISSUE_STATE_KEY in keys:
            decisions = {CLOSE: GREEN, REOPEN: RED}
            state_key, state_colours = ISSUE_STATE_KEY, _ISSUE_STATE_COLOURS
        validation = {
            "validate": "list",
            "source": list(decisions),
            "error_message": INVALID_DECISION_MESSAGE,
        }
        decision_index = keys.index(DECISION_KEY)
        self.worksheet.sheet.data_validation(*self._get_column_range(decision_index), validation)
        self._highlight_values(decision_index, decisions)
        self._highlight_values(keys.index(state_key), state_colours)

    def _highlight_values(self, column_index: int, colours: dict[str, tuple[str, str]]) -> None:
        for value, value_colours in colours.items():
            highlight = self._workbook.get_highlight_format(*value_colours)
            rule = {"type": "cell", "criteria": "==", "value": f'"{value}"', "format": highlight}
            self.worksheet.sheet.conditional_format(*self._get_column_range(column_index), rule)

    def _get_column_range(self, column_index: int) -> tuple[int, int, int, int]:
        return self._first_body_row, column_index, self.worksheet.next_row - 1, column_index

    def _configure_printing(self, footer: str, frozen_count: int) -> None:
        width = sum(self._widths)
        self.worksheet.configure_printing(
            self.tab.titles.page_title, footer, landscape=width > _MAX_PORTRAIT_WIDTH
        )
        if width > _MAX_PAGE_WIDTH:  # scaled to one page, the text would be illegible
            page_count = ceil(width / (_MAX_PAGE_WIDTH - _MAX_FROZEN_WIDTH))
            self.worksheet.sheet.fit_to_pages(page_count, 0)
            self.worksheet.sheet.repeat_columns(0, max(frozen_count - 1, 0))
