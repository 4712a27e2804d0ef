"""Presentation of reviews on a dataset's sheets: the review columns and the sign-offs."""

from collections.abc import Sequence

from ..common.email_addresses import mask_email_addresses, strip_email_address
from ..sheets.review_statuses import COMMENT_TITLE, DECISION_TITLE, LAPSED, STATUS_TITLE
from ..sheets.tables import Heading, Sheet, SheetRow, Table
from .entries import (
    COMMENT_KEY,
    DECISION_KEY,
    SIGN_OFF_KEY,
    SIGNER_KEY,
    STATUS_KEY,
    AttributedEntry,
    ReviewSubject,
)
from .issue_sheets import RevisionsByDataset, build_issue_sheets
from .messages import format_issue
from .sign_offs import find_signed_revision, format_sign_off
from .status import ReviewState
from .subjects import find_row_subject, list_revision_subjects


def add_review_columns(
    sheets: Sequence[Sheet],
    dataset_name: str,
    state: ReviewState,
    revisions: RevisionsByDataset,
    with_inputs: bool,
) -> list[Sheet]:
    """Return `sheets` with the state of each row that can be approved, and with the sign-offs.

    `with_inputs` adds the blank decision column, for a workbook. Otherwise the result is a whole
    document, so it ends with the issues of the dataset and those that belong to no other.
    """
    reviewed_sheets = []
    for sheet in sheets:
        if sheet.kind == "history":
            tables = [_fill_sign_offs(table, dataset_name, state) for table in sheet.tables]
        else:
            tables = [
                _append_review_cells(sheet, table, state, with_inputs) for table in sheet.tables
            ]
        reviewed_sheets.append(sheet._replace(tables=tables))
    if not with_inputs:
        dataset_names = (dataset_name, *state.absent_datasets, "")
        reviewed_sheets += build_issue_sheets(state, revisions, dataset_names, with_inputs=False)
    return reviewed_sheets


def _append_review_cells(
    sheet: Sheet, table: Table, state: ReviewState, with_inputs: bool
) -> Table:
    """Append the status and the open issues of each subject to the first of its rows."""
    if find_row_subject(sheet, table.rows[0]) is None:
        return table
    decision_headings = (Heading(DECISION_KEY, DECISION_TITLE),) if with_inputs else ()
    decision_cells = ("",) * len(decision_headings)
    blank_cells = ("", *decision_cells, "")
    rows = []
    previous_subject = None
    for row in table.rows:
        review_cells = blank_cells
        if state and (subject := find_row_subject(sheet, row)) and subject != previous_subject:
            previous_subject = subject
            status = state.get_status(subject)
            lines = [format_issue(issue, state) for issue in state.list_open_issues(subject)]
            if status == LAPSED and (cause := state.describe_lapse(subject)):
                lines.insert(0, f"Since approval, {cause}.")
            review_cells = (status, *decision_cells, "\n".join(lines))
        rows.append(SheetRow(row.cells + review_cells, *row[1:]))
    headings = (
        Heading(STATUS_KEY, STATUS_TITLE),
        *decision_headings,
        Heading(COMMENT_KEY, COMMENT_TITLE),
    )
    return Table(table.headings + headings, rows)


def _fill_sign_offs(table: Table, dataset_name: str, state: ReviewState) -> Table:
    """Write the sign-offs that are not withdrawn into the revision history `table`."""
    row_subjects = list_revision_subjects(dataset_name, table)
    sign_offs_by_row: dict[ReviewSubject | None, list[AttributedEntry]] = {}
    for item in state.list_sign_offs(dataset_name):
        row_subject = find_signed_revision(item.entry, row_subjects, state)
        sign_offs_by_row.setdefault(row_subject, []).append(item)
    rows = []
    for subject, row in zip(row_subjects, table.rows, strict=True):
        sign_offs = sign_offs_by_row.get(subject, [])
        signers = dict.fromkeys(item.signer for item in sign_offs)
        lines = dict.fromkeys(
            (f"{item.signer}: " if len(signers) > 1 else "") + format_sign_off(item, state)
            for item in sign_offs
            if item.entry.text
        )
        texts = {
            SIGNER_KEY: "\n".join(map(strip_email_address, signers)),
            SIGN_OFF_KEY: mask_email_addresses("\n".join(lines)),
        }
        cells = tuple(
            texts.get(heading.key) or cell
            for heading, cell in zip(table.headings, row.cells, strict=True)
        )
        rows.append(row._replace(cells=cells))
    return table._replace(rows=rows)
