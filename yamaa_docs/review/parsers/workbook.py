"""Extraction of review entries from a returned workbook, by comparison with its manifest."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

from ...common.problems import Location, make_input_error
from ...sheets.review_statuses import APPROVED, CHANGE_REQUESTED
from ...sheets.tables import EXAMPLE_CASE_KEY
from ..entries import ReviewEntry, ReviewSubject
from ..identity import RULE_KEY, RuleSignature, digest_rule_text
from ..issues import group_entries
from ..subjects import (
    REVIEWER_NAME_SUBJECT,
    WORKBOOK_SUBJECT,
    build_added_sheet_subject,
    build_tab_subject,
)
from .cell_digests import is_placeholder, normalize_cell_text
from .example_entries import ExampleEntryExtractor
from .object_counts import PICTURES
from .parsed_review import ParsedReview
from .sheet_matching import MIN_HEADING_COUNT, match_tab
from .tab_entries import TabEntryExtractor
from .template_baseline import TemplateBaseline
from .template_rows import iterate_changed_rows, split_filled_sheet
from .workbook_manifest import (
    FORMAT_MARKER,
    ManifestTab,
    StoredTab,
    TextsByColumn,
    UnreadableManifestError,
    WorkbookManifest,
    parse_manifest,
)
from .xlsx_cells import ParsedRow, ParsedSheet, ParsedWorkbook, parse_workbook


def extract_review_entries(content: bytes, path: Path) -> ParsedReview:
    """Parse `content`, which was read from `path`. Raise InputError if it is invalid."""
    workbook = parse_workbook(content, path)
    manifest = _read_manifest(workbook, path)
    tabs = _recover_tabs(workbook, manifest, current_tabs=())
    entries, columns_by_subject = _read_entries(workbook, manifest, tabs, path)
    entered_names = [
        entry.text
        for entry in entries
        if entry.subject == REVIEWER_NAME_SUBJECT and entry.action == "edited"
    ]
    signers = {entry.signer for entry in entries if entry.signer}
    entries = _remove_name_entries(entries)
    lacks_old_text = manifest.version > 1 and any(entry.action == "edited" for entry in entries)
    return ParsedReview(
        study=manifest.study,
        output_prefix=manifest.output_prefix,
        datasets={row.subject.dataset for tab in tabs for row in tab.rows} - {""},
        specs_version=manifest.specs_version,
        date=workbook.saved_on.isoformat(),
        reviewer=entered_names[0] if entered_names else "",
        inferred_reviewer=signers.pop() if len(signers) == 1 else workbook.saved_by,
        saved_by=workbook.saved_by,
        entries=entries,
        copy_id=manifest.build_id,
        # Importing the blank original by mistake must not withdraw a reviewer's entries.
        columns_by_subject={} if workbook.is_as_built else columns_by_subject,
        identity=manifest.identity,
        rules=_list_rule_signatures(tabs),
        is_version_1=manifest.version == 1,
        unsupported_content=workbook.inventory.find_unsupported_content(manifest.baseline),
        reread_entries=partial(_reread_entries, workbook, manifest, path)
        if lacks_old_text
        else None,
    )


def _recover_tabs(
    workbook: ParsedWorkbook,
    manifest: WorkbookManifest[StoredTab],
    current_tabs: Sequence[ManifestTab],
) -> list[ManifestTab]:
    """Recover the built text from the sheets that may show each tab, and from `current_tabs`."""
    column_texts = {
        sheet.name: _group_texts_by_column(sheet)
        for sheet in workbook.sheets
        if not _is_manifest_sheet(sheet)
    }
    sheet_texts = {
        name: {*texts for texts in columns.values()} for name, columns in column_texts.items()
    }
    renamed_sheets = sheet_texts.keys() - {tab.name for tab in manifest.tabs}
    tabs = []
    for stored_tab in manifest.tabs:
        candidates = {"", APPROVED, CHANGE_REQUESTED, *sheet_texts.get(stored_tab.name, ())}
        for texts in (sheet_texts[name] for name in renamed_sheets):
            titles = stored_tab.recover_titles(texts)
            recovered_count = len(titles) - sum(map(is_placeholder, titles))
            if recovered_count >= min(MIN_HEADING_COUNT, len(titles) / 2):
                candidates |= texts
        for current in (tab for tab in current_tabs if tab.name == stored_tab.name):
            candidates.update(map(normalize_cell_text, current.titles))
            candidates.update(
                normalize_cell_text(text) for row in current.rows for text in row.cells
            )
        tabs.append(stored_tab.recover_tab(candidates, column_texts.get(stored_tab.name, {})))
    return tabs


def _group_texts_by_column(sheet: ParsedSheet) -> TextsByColumn:
    """Return the distinct texts in each column of `sheet`, and the empty text."""
    texts: defaultdict[int, set[str]] = defaultdict(lambda: {""})
    for row in sheet.rows:
        for index, text in row.cells.items():
            texts[index].add(text)
    return texts


def _read_entries(
    workbook: ParsedWorkbook,
    manifest: WorkbookManifest[StoredTab],
    tabs: Sequence[ManifestTab],
    path: Path,
) -> tuple[list[ReviewEntry], dict[ReviewSubject, frozenset[str]]]:
    """Return the entries and `ParsedReview.columns_by_subject`."""
    columns_by_subject: dict[ReviewSubject, frozenset[str]] = {}
    fragments = {tab.name: tab.fragments for tab in manifest.tabs}
    baseline = manifest.baseline
    entries: list[ReviewEntry] = []
    for sheet in workbook.sheets:
        if _is_manifest_sheet(sheet):
            continue
        if sheet.name in baseline.other_sheets:
            entries += _extract_template_entries(sheet.name, sheet.rows, baseline)
        elif tab := match_tab(sheet, tabs):
            if tab.name in baseline.filled_sheets:
                sheet, template_rows = split_filled_sheet(sheet, tab, baseline)
                entries += _extract_template_entries(tab.name, template_rows, baseline)
            extractor_class = (
                ExampleEntryExtractor if EXAMPLE_CASE_KEY in tab.keys else TabEntryExtractor
            )
            extractor = extractor_class(sheet, tab, fragments[tab.name])
            entries += extractor.extract_entries()
            columns_by_subject |= extractor.get_columns_by_subject()
        else:
            entries += _extract_added_sheet_entry(sheet, baseline)
    entries += [
        ReviewEntry(WORKBOOK_SUBJECT, "comment", text, "a text box")
        for text in workbook.text_boxes
        if not baseline.contains_texts(text)
    ]
    if picture_count := workbook.inventory.count_added_objects(baseline)[PICTURES]:
        message = f"Pictures cannot be imported; see {path.name}, which holds {picture_count}."
        entries.append(ReviewEntry(WORKBOOK_SUBJECT, "comment", message, "pictures"))
    # A decision and its comment must stay adjacent, so duplicates are removed as a pair.
    return [*group for group in dict.fromkeys(group_entries(entries))], columns_by_subject


def _reread_entries(
    workbook: ParsedWorkbook,
    manifest: WorkbookManifest[StoredTab],
    path: Path,
    current_tabs: Sequence[ManifestTab],
) -> list[ReviewEntry]:
    tabs = _recover_tabs(workbook, manifest, current_tabs)
    entries, _ = _read_entries(workbook, manifest, tabs, path)
    return _remove_name_entries(entries)


def _remove_name_entries(entries: list[ReviewEntry]) -> list[ReviewEntry]:
    return [
        entry
        for entry in entries
        if entry.subject != REVIEWER_NAME_SUBJECT or entry.action == "comment"
    ]


def _list_rule_signatures(tabs: Sequence[ManifestTab]) -> list[RuleSignature]:
    signatures = {
        row.subject: RuleSignature(
            row.subject,
            row.fingerprint,
            digest_rule_text(row.subject, row.cells[tab.keys.index(RULE_KEY)]),
        )
        for tab in tabs
        if RULE_KEY in tab.keys
        for row in tab.rows
        if row.subject.kind == "variable"
    }
    return list(signatures.values())


def _is_manifest_sheet(sheet: ParsedSheet) -> bool:
    return bool(sheet.rows) and sheet.rows[0].cells.get(0) == FORMAT_MARKER


def _read_manifest(workbook: ParsedWorkbook, path: Path) -> WorkbookManifest[StoredTab]:
    try:
        if sheet := next(filter(_is_manifest_sheet, workbook.sheets), None):
            return parse_manifest([list(row.cells.values()) for row in sheet.rows])
        raise UnreadableManifestError(
            "lacks the hidden sheet that ties its rows to the specs; import the mapping workbook "
            "as a whole, or move these sheets into a copy of it as it was sent"
        )
    except UnreadableManifestError as error:
        raise make_input_error(f"the workbook {error}", Location(path)) from None


def _extract_template_entries(
    sheet_name: str, rows: Iterable[ParsedRow], baseline: TemplateBaseline
) -> Iterator[ReviewEntry]:
    """Yield a comment for each changed row of `rows`, which are no part of the specs."""
    for row in iterate_changed_rows(rows, baseline):
        subject = build_tab_subject("", sheet_name)
        yield ReviewEntry(subject, "comment", _format_row(row), "a row of the template")


def _extract_added_sheet_entry(
    sheet: ParsedSheet, baseline: TemplateBaseline
) -> Iterator[ReviewEntry]:
    # A renamed sheet of the template has only rows of the baseline.
    rows = (row for row in sheet.rows if not baseline.contains_texts(*row.cells.values()))
    if text := "\n".join(map(_format_row, rows)):
        yield ReviewEntry(build_added_sheet_subject(sheet.name), "comment", text)


def _format_row(row: ParsedRow) -> str:
    return " | ".join([*(row.cells | row.struck_cells).values(), *row.notes.values()])
