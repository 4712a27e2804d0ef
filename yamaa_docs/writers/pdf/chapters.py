"""The body of the PDF: the conventions, each dataset's sheets, and the sheets of the study."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...common.problems import Location
from ...prose.tree import LinkTarget
from ...publication import DatasetDocument, StudyDocument
from ...review.issue_sheets import build_issue_sheets
from ...sheets import sort_in_computation_order
from ...sheets.examples import format_rule_label
from ...sheets.help_text import (
    EXAMPLES_HELP,
    EXAMPLES_TITLE,
    READING_HELP_TITLE,
    build_reading_help,
)
from ...sheets.tables import Heading, Sheet, SheetRow, Table
from .pages import PageFlow
from .tables import BODY, BOLD, add_table
from .text import GREY, TextStyle

NOTE_STYLE = TextStyle(colour=GREY)
_ISSUE_KINDS = ("issues", "review_log")
_STUDY_REVIEW_NOTE = (
    "This covers only codelists, the study as a whole, and datasets that were removed. "
    "The review of each dataset is in its chapter."
)
_LINKED_KINDS = ("lookup", "codelist", "recode", "template")


class Body(NamedTuple):
    dataset_sheets: dict[str, list[Sheet]]
    study_sheets: list[Sheet]

    def iter_sheets(self) -> Iterator[Sheet]:
        return (*sheets for sheets in (*self.dataset_sheets.values(), self.study_sheets))

    def find_linked_targets(self, document: StudyDocument) -> set[LinkTarget]:
        """Return the definitions that a rule cannot be read without. Other names are no links."""
        targets = {
            row.target
            for sheet in self.iter_sheets()
            for row in sheet.iterate_rows()
            if row.target and (row.target.kind in _LINKED_KINDS or sheet.kind == "working")
        }
        codelist_names = {target.name for target in targets if target.kind == "codelist"}
        return targets | {
            LinkTarget(dataset.name, "codelist", name)
            for dataset in document.study.datasets.values()
            for name in dataset.codelist_uses
            if name in codelist_names
        }


def arrange_sheets(document: StudyDocument) -> Body:
    """Return the sheets in reading order, with each codelist and each issue listed once."""
    state = document.review_state
    dataset_sheets = {}
    codelist_sheets = []
    for name, dataset in document.datasets.items():
        sheets = []
        for sheet in sort_in_computation_order(dataset.sheets):
            if sheet.kind == "codelists":
                term_tables = [table for table in sheet.tables if table.rows[0].target]
                codelist_sheets += [sheet._replace(tables=[table]) for table in term_tables]
                other_tables = [table for table in sheet.tables if not table.rows[0].target]
                sheet = sheet._replace(tables=other_tables)
            if sheet.tables and sheet.kind not in _ISSUE_KINDS:
                sheets.append(sheet)
        if state:
            sheets += build_issue_sheets(state, document.revisions, (name,), with_inputs=False)
        dataset_sheets[name] = sheets
    study_sheets = [_merge_codelist_sheets(codelist_sheets)] if codelist_sheets else []
    study_sheets.append(document.sources_sheet)
    if state:
        issue_sheets = build_issue_sheets(
            state, document.revisions, (*state.absent_datasets, ""), with_inputs=False
        )
        study_sheets += [sheet._replace(footnotes=(_STUDY_REVIEW_NOTE,)) for sheet in issue_sheets]
    return Body(dataset_sheets, [sheet for sheet in study_sheets if sheet.tables])


def add_body(flow: PageFlow, document: StudyDocument, body: Body) -> None:
    flow.start_chapter(READING_HELP_TITLE)
    add_definition_list(flow, build_reading_help(document.study.datasets.values(), ()))
    for name, dataset in document.datasets.items():
        flow.typesetter.location = dataset.dataset.at
        flow.start_chapter(dataset.title)
        for sheet in body.dataset_sheets[name]:
            flow.typesetter.location = dataset.dataset.at
            flow.add_heading(sheet.title)
            _add_sheet_content(flow, sheet)
        _add_examples(flow, dataset)
    for sheet in body.study_sheets:
        flow.typesetter.location = Location(document.study.files[0])
        flow.start_chapter(sheet.title)
        _add_sheet_content(flow, sheet)


def add_definition_list(flow: PageFlow, entries: Sequence[tuple[str, str]]) -> None:
    headings = (Heading("attribute", ""), Heading("value", "", "rule"))
    add_table(flow, Table(headings, [SheetRow(entry) for entry in entries]))


def _add_sheet_content(flow: PageFlow, sheet: Sheet) -> None:
    for footnote in sheet.footnotes:
        flow.add_caption(footnote, NOTE_STYLE)
    for table in sheet.tables:
        if (table := table.drop_empty_columns(*(item.key for item in table.headings))).headings:
            add_table(flow, table)


def _add_examples(flow: PageFlow, document: DatasetDocument) -> None:
    if not document.example_tables:
        return
    flow.typesetter.location = document.dataset.at
    flow.add_heading(EXAMPLES_TITLE)
    flow.add_caption(EXAMPLES_HELP, NOTE_STYLE)
    for target, rule in document.example_tables.items():
        flow.add_caption(format_rule_label(target), BOLD)
        for table in rule.tables:
            if table.caption:
                flow.add_caption(table.caption, BODY)
            add_table(flow, table.build_table())
        if rule.note:
            flow.add_text(rule.note, BODY)


def _merge_codelist_sheets(sheets: Sequence[Sheet]) -> Sheet:
    """Return one table with every column of `sheets`, and each of their codelists once."""
    tables = [sheet.tables[0] for sheet in sheets]
    widest_first = sorted(tables, key=lambda table: -len(table.headings))
    headings = {heading.key: heading for table in widest_first for heading in table.headings}
    owners: dict[str, Table] = {}
    rows = []
    for table in tables:
        keys = [heading.key for heading in table.headings]
        for row in table.rows:
            if row.target and owners.setdefault(row.target.name, table) is table:
                cells = dict(zip(keys, row.cells, strict=True))
                rows.append(row._replace(cells=tuple(cells.get(key, "") for key in headings)))
    return sheets[0]._replace(tables=[Table(tuple(headings.values()), rows)])
