"""Arrangement of the sheets of all datasets as tabs of one table each.

A sheet whose columns depend on the dataset gets a separate tab. The other sheets are combined
across datasets, which limits the number of tabs and lets a reader filter the whole study.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ...prose.tree import LinkTarget
from ...publication import DatasetDocument, StudyDocument
from ...review.entries import ReviewSubject
from ...review.issue_sheets import build_issue_sheets
from ...review.subjects import list_row_subjects
from ...sheets.tab_titles import (
    COMBINED_TAB_SUMMARIES,
    DATASET_HEADING,
    TabTitles,
    build_combined_tab_titles,
    build_dataset_tab_titles,
)
from ...sheets.tables import Heading, Sheet, SheetCell, SheetRow, Table


class TabRow(NamedTuple):
    dataset_name: str
    sheet_row: SheetRow
    subject: ReviewSubject
    is_superseded: bool
    """True for a revision other than the latest."""


class WorkbookTab:
    def __init__(self, kind: str, titles: TabTitles) -> None:
        self.kind = kind
        self.titles = titles
        self.headings: list[Heading] = []
        self.rows: list[TabRow] = []
        self.columns: dict[str, list[SheetCell]] = {DATASET_HEADING.key: []}
        """The cell of each row by column key. It is "" if the row's table lacks the column."""

    def add_table(self, dataset_name: str, sheet: Sheet, table: Table) -> None:
        self._merge_headings(table.headings)
        if not table.rows:
            return
        keys = [heading.key for heading in table.headings]
        cells_by_column = zip(*[row.cells for row in table.rows], strict=True)
        columns = dict(zip(keys, cells_by_column, strict=True))
        columns[DATASET_HEADING.key] = (dataset_name,) * len(table.rows)
        subjects = list_row_subjects(dataset_name, sheet, table)
        superseded_count = len(subjects) - 1 if sheet.kind == "history" else 0
        rows = [
            TabRow(dataset_name, row, subject, index < superseded_count)
            for index, (row, subject) in enumerate(zip(table.rows, subjects, strict=True))
        ]
        self.add_rows(rows, columns)

    def add_rows(self, rows: Sequence[TabRow], columns: Mapping[str, Sequence[SheetCell]]) -> None:
        for key in columns:
            self.columns.setdefault(key, [""] * len(self.rows))
        for key, cells in self.columns.items():
            cells += columns.get(key) or [""] * len(rows)
        self.rows += rows

    def get_column(self, key: str) -> list[SheetCell]:
        return self.columns.get(key) or [""] * len(self.rows)

    def _merge_headings(self, headings: tuple[Heading, ...]) -> None:
        """Insert each of `headings` that the tab lacks, after its predecessor in `headings`."""
        keys = [heading.key for heading in self.headings]
        index = 0
        for heading in headings:
            if heading.key not in keys:
                keys.insert(index, heading.key)
                self.headings.insert(index, heading)
            index = keys.index(heading.key) + 1


def build_tabs(document: StudyDocument, model: str | None = None) -> list[WorkbookTab]:
    """Return the Dataset tab, the tabs of single datasets, and then the other combined tabs.

    `model` restricts them to the datasets of that section.
    """
    datasets = document.select_datasets(model)
    has_multiple_datasets = len(datasets) > 1
    dataset_tabs: list[WorkbookTab] = []
    combined_tabs: dict[str, WorkbookTab] = {}
    codelist_owners: dict[str, str] = {}
    for dataset_name, sheet in _iterate_sheets(document, datasets):
        for table in sheet.tables:
            if _needs_separate_tab(sheet, table):
                dataset = document.datasets[dataset_name]
                titles = build_dataset_tab_titles(
                    dataset.dataset, dataset.title, sheet, has_multiple_datasets
                )
                tab = WorkbookTab(sheet.kind, titles)
                dataset_tabs.append(tab)
            else:
                tab = _get_or_add_combined_tab(combined_tabs, sheet, table)
            if tab.kind == "codelists":
                table = _drop_listed_codelists(table, dataset_name, codelist_owners)
            tab.add_table(dataset_name, sheet, table)
    for tab in combined_tabs.values():
        needs_dataset_column = (
            has_multiple_datasets
            or tab.kind == "examples"
            or any(row.dataset_name not in document.datasets for row in tab.rows)
        )
        if needs_dataset_column and tab.kind not in ("codelists", "sources"):
            tab.headings.insert(0, DATASET_HEADING)
    leading_tabs = [tab for tab in combined_tabs.values() if tab.kind == "dataset"]
    trailing_tabs = [tab for tab in combined_tabs.values() if tab.kind != "dataset"]
    ranks = {kind: rank for rank, kind in enumerate(COMBINED_TAB_SUMMARIES)}
    trailing_tabs.sort(key=lambda tab: ranks.get(tab.kind, len(ranks)))
    return [*leading_tabs, *dataset_tabs, *trailing_tabs]


def get_anchor(target: LinkTarget) -> LinkTarget:
    """Return the anchor of the row that defines `target`. A codelist is listed once per study."""
    return target._replace(dataset="") if target.kind == "codelist" else target


def _needs_separate_tab(sheet: Sheet, table: Table) -> bool:
    lists_templates = sheet.kind == "rows" and table.find_column_index("name") is not None
    return sheet.kind == "mapping" or lists_templates


def _get_or_add_combined_tab(
    tabs: dict[str, WorkbookTab], sheet: Sheet, table: Table
) -> WorkbookTab:
    kind: str = sheet.kind
    title = sheet.title
    values_index = table.find_column_index("values")
    if kind == "codelists" and values_index is not None:
        kind, title = "permitted", table.headings[values_index].title
    return tabs.setdefault(kind, WorkbookTab(kind, build_combined_tab_titles(kind, title)))


def _iterate_sheets(
    document: StudyDocument, datasets: dict[str, DatasetDocument]
) -> Iterator[tuple[str, Sheet]]:
    """Yield each sheet with its dataset's name, which is empty for the study's own sheets."""
    for dataset_name, dataset in datasets.items():
        for sheet in dataset.sheets_for_review:
            yield dataset_name, sheet
    yield "", document.sources_sheet
    if state := document.review_state:
        for dataset_name in (*datasets, *state.absent_datasets, ""):
            for sheet in build_issue_sheets(
                state, document.revisions, (dataset_name,), with_inputs=True
            ):
                yield dataset_name, sheet


def _drop_listed_codelists(table: Table, dataset_name: str, owners: dict[str, str]) -> Table:
    """Return `table` without the codelists that an earlier dataset lists.

    `owners` maps each codelist to the first dataset that uses it, and is updated.
    """
    rows = [
        row
        for row in table.rows
        if not row.target or owners.setdefault(row.target.name, dataset_name) == dataset_name
    ]
    return table._replace(rows=rows)
