"""Extraction of review entries from the differences between a returned sheet and its built tab."""

from collections.abc import Iterator
from typing import NamedTuple

from ...settings.layout import ADDED_PREFIX
from ...sheets.review_statuses import APPROVED, CHANGE_REQUESTED, CLOSE, REOPEN
from ..entries import (
    COMMENT_KEY,
    DECISION_KEY,
    ENTRY_KEYS,
    ISSUE_STATE_KEY,
    SIGN_OFF_KEY,
    SIGNER_KEY,
    STATUS_KEY,
    ReviewAction,
    ReviewEntry,
    ReviewSubject,
)
from ..subjects import ROW_LABEL_KEYS, build_tab_subject
from .cell_digests import Fragment, Fragments, is_placeholder, normalize_cell_text
from .sheet_matching import match_columns, match_rows
from .workbook_manifest import ManifestTab
from .xlsx_cells import ParsedRow, ParsedSheet

_ACTIONS_BY_STATUS: dict[str, ReviewAction] = {
    APPROVED.lower(): "approved",
    CHANGE_REQUESTED.lower(): "change requested",
}
_ACTIONS_BY_ISSUE_DECISION: dict[str, ReviewAction] = {
    CLOSE.lower(): "closed",
    "closed": "closed",
    APPROVED.lower(): "closed",
    REOPEN.lower(): "reopened",
    "reopened": "reopened",
    "open": "reopened",
    CHANGE_REQUESTED.lower(): "reopened",
}


class _ChangedCell(NamedTuple):
    title: str
    built_text: str
    """A placeholder if the text could not be recovered."""
    returned_text: str
    fragments: list[Fragment]


class TabEntryExtractor:
    def __init__(self, sheet: ParsedSheet, tab: ManifestTab, fragments: Fragments) -> None:
        self._fragments = fragments
        self._sheet = sheet
        self._tab = tab
        self._header_index, self._returned_columns = match_columns(sheet, tab)
        self._titles: dict[int, str] = {}
        """By returned column index."""
        if self._header_index is not None:
            self._titles.update(sheet.rows[self._header_index].cells)
        for built_index, returned_index in self._returned_columns.items():
            if tab.titles and not is_placeholder(tab.titles[built_index]):
                self._titles[returned_index] = tab.titles[built_index]
        # An entry about the whole tab belongs to a dataset only if the tab has exactly one.
        dataset_names = {row.subject.dataset for row in tab.rows}
        dataset_name = dataset_names.pop() if len(dataset_names) == 1 else ""
        self._tab_subject = build_tab_subject(dataset_name, tab.name)
        self._body_rows = [
            row for index, row in enumerate(sheet.rows) if index != self._header_index
        ]
        self._built_indexes = match_rows(self._body_rows, tab, self._returned_columns)

    def get_columns_by_subject(self) -> dict[ReviewSubject, frozenset[str]]:
        """Return the keys and titles of the returned columns, for each subject that has a row."""
        tab = self._tab
        keys = {tab.keys[index] for index in self._returned_columns}
        if DECISION_KEY in tab.keys and DECISION_KEY not in keys:
            keys.discard(STATUS_KEY)  # its presence says nothing about the deleted decisions
        columns = frozenset({*keys, *self._titles.values()})
        subjects = (tab.rows[index].subject for index in self._built_indexes if index is not None)
        return dict.fromkeys((self._tab_subject, *subjects), columns)

    def extract_entries(self) -> Iterator[ReviewEntry]:
        tab = self._tab
        if self._header_index is not None:
            yield from self._extract_header_entries(self._sheet.rows[self._header_index])
        for index, built_index in enumerate(self._built_indexes):
            row = self._body_rows[index]
            if built_index is not None:
                for entry in self._extract_row_entries(row, built_index):
                    yield self._add_row_context(entry, built_index)
            elif index < (self._header_index or 0):
                text = "; ".join([*(row.cells | row.struck_cells).values(), *row.notes.values()])
                yield ReviewEntry(self._tab_subject, "comment", text, "a title row")
            else:
                yield ReviewEntry(self._tab_subject, "inserted", self._format_inserted_row(row))
        # A copy of a sheet often holds a subset of the rows, so only the original has deletions.
        if self._sheet.name == tab.name:
            yield from self._extract_deletions()

    def _extract_deletions(self) -> Iterator[ReviewEntry]:
        rows = self._tab.rows
        present_indexes = set(self._built_indexes)
        present_subjects = {rows[index].subject for index in present_indexes if index is not None}
        for index, row in enumerate(rows):
            if index in present_indexes or row.subject.kind == "issue":
                continue
            # A row that is empty in every remaining column cannot be detected.
            is_detectable = any(row.cells[column] for column in self._returned_columns)
            has_own_label = any(key in self._tab.keys for key in ROW_LABEL_KEYS)
            if is_detectable and (has_own_label or row.subject not in present_subjects):
                yield self._add_row_context(ReviewEntry(row.subject, "deleted"), index)

    def _add_row_context(self, entry: ReviewEntry, row_index: int) -> ReviewEntry:
        """Add the fingerprint of the built row and, if its subject has several rows, its label."""
        keys, row = self._tab.keys, self._tab.rows[row_index]
        label = ""
        if entry.subject.kind in ("codelist", "recode") and entry.action != "approved":
            labels = (row.cells[keys.index(key)] for key in ROW_LABEL_KEYS if key in keys)
            label = next((text.strip('"') for text in labels if not is_placeholder(text)), "")
        return entry._replace(fingerprint=row.fingerprint, row=label)

    def _extract_header_entries(self, header: ParsedRow) -> Iterator[ReviewEntry]:
        subject = self._tab_subject
        for built_index, returned_index in self._returned_columns.items():
            title, text = self._tab.titles[built_index], header.cells.get(returned_index, "")
            if is_placeholder(title):
                yield ReviewEntry(subject, "edited", text, "a heading")
            elif normalize_cell_text(text) != normalize_cell_text(title):
                yield ReviewEntry(subject, "edited", text, f"the heading {title}", old_text=title)
        for index in sorted(header.cells.keys() - self._returned_columns.values()):
            if not any(index in row.cells for row in self._sheet.rows if row is not header):
                yield ReviewEntry(subject, "comment", header.cells[index], "an added heading")
        for index, text in (*header.struck_cells.items(), *header.notes.items()):
            yield ReviewEntry(subject, "comment", text, self._titles.get(index, ""))

    def _extract_row_entries(self, row: ParsedRow, row_index: int) -> Iterator[ReviewEntry]:
        subject = self._tab.rows[row_index].subject
        texts = row.cells | row.struck_cells
        changed_cells = self._find_changed_cells(texts, row_index)
        if changed_cells:
            yield from _extract_input_entries(changed_cells, subject)
        for key, (title, built_text, text, _) in changed_cells.items():
            if key.startswith(ADDED_PREFIX) and not built_text:
                yield ReviewEntry(subject, "comment", text, title)
            elif key not in (*ENTRY_KEYS, ISSUE_STATE_KEY):
                old_text = "" if is_placeholder(built_text) else built_text
                yield ReviewEntry(subject, "edited", text, title or "the text", old_text=old_text)
        matched_indexes = self._returned_columns.values()
        added_cells = [(n, text) for n, text in texts.items() if n not in matched_indexes]
        for index, text in (*added_cells, *row.notes.items()):
            yield ReviewEntry(subject, "comment", text, self._titles.get(index, ""))

    def _find_changed_cells(self, texts: dict[int, str], row_index: int) -> dict[str, _ChangedCell]:
        """Return the cells of `texts` that differ from the built row `row_index`, by column key."""
        built_texts = self._tab.rows[row_index].cells
        changed_cells = {}
        for built_index, returned_index in self._returned_columns.items():
            built_text, text = built_texts[built_index], texts.get(returned_index, "")
            if text != built_text and normalize_cell_text(text) != normalize_cell_text(built_text):
                changed_cells[self._tab.keys[built_index]] = _ChangedCell(
                    self._titles.get(returned_index, ""),
                    built_text,
                    text,
                    self._fragments.get((row_index, built_index), []),
                )
        return changed_cells

    def _format_inserted_row(self, row: ParsedRow) -> str:
        cells = (*(row.cells | row.struck_cells).items(), *row.notes.items())
        return "; ".join(
            ": ".join(filter(None, (self._titles.get(index), text))) for index, text in cells
        )


def _extract_input_entries(
    changed_cells: dict[str, _ChangedCell], subject: ReviewSubject
) -> Iterator[ReviewEntry]:
    """Yield the entries of the status, decision, comment, signer and sign-off cells."""
    actions = _ACTIONS_BY_ISSUE_DECISION if subject.kind == "issue" else _ACTIONS_BY_STATUS
    yield from dict.fromkeys(
        entry
        for key in (STATUS_KEY, ISSUE_STATE_KEY, DECISION_KEY)
        if key in changed_cells
        for entry in _extract_decision(changed_cells[key], subject, actions)
    )
    if comment := _extract_added_text(changed_cells.get(COMMENT_KEY)):
        yield ReviewEntry(subject, "comment", comment)
    sign_off_cell = changed_cells.get(SIGN_OFF_KEY)
    sign_off = _extract_added_lines(sign_off_cell)
    signer = _extract_added_lines(changed_cells.get(SIGNER_KEY))
    if sign_off_cell and not sign_off_cell.returned_text:
        yield ReviewEntry(subject, "withdrawn")
    elif signer or sign_off:
        yield ReviewEntry(subject, "signed", sign_off, signer=signer)


def _extract_decision(
    cell: _ChangedCell, subject: ReviewSubject, actions: dict[str, ReviewAction]
) -> Iterator[ReviewEntry]:
    action = actions.get(" ".join(cell.returned_text.lower().split()).rstrip("."))
    built_action = _ACTIONS_BY_STATUS.get(cell.built_text.lower())
    if action and action != built_action:
        yield ReviewEntry(subject, action)
    elif cell.returned_text and not action:
        yield ReviewEntry(subject, "comment", cell.returned_text, cell.title)
    elif not cell.returned_text and built_action:
        yield ReviewEntry(subject, "withdrawn")


def _extract_added_text(cell: _ChangedCell | None) -> str:
    """Return the text of `cell` without the earlier messages that the build wrote into it."""
    if cell is None:
        return ""
    text = cell.returned_text
    for fragment in cell.fragments:
        text = fragment.remove_from(text)
    return text.strip()


def _extract_added_lines(cell: _ChangedCell | None) -> str:
    """Return the lines of `cell` that the build did not write.

    Whole lines are compared, so that "Signed" edited to "Not Signed" is not imported as "Not".
    """
    if cell is None:
        return ""
    lines = cell.returned_text.split("\n")
    for fragment in cell.fragments:
        if (line := next(filter(fragment.matches_text, lines), None)) is not None:
            lines.remove(line)
    return "\n".join(lines).strip()
