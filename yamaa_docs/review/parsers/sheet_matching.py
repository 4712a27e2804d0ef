"""Matching of the sheets, columns and rows of a returned workbook to those that were built.

Matching uses content and never position, so a reviewer can sort and move them.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..entries import ENTRY_KEYS
from .cell_digests import normalize_cell_text
from .workbook_manifest import ManifestTab
from .xlsx_cells import ParsedRow, ParsedSheet

type _RowTexts = tuple[str, ...]

MIN_HEADING_COUNT = 2
"""A row with this many of a tab's titles is its header, however many columns were deleted."""
_MAX_ROWS_PER_TOKEN = 20
"""A text that occurs in more rows does not discriminate between them."""


class ColumnMatch(NamedTuple):
    header_index: int | None
    """The index of the returned row that holds the headings."""
    returned_columns: dict[int, int]
    """Maps the index of each built column that still exists to its returned index."""


def match_tab(sheet: ParsedSheet, tabs: Sequence[ManifestTab]) -> ManifestTab | None:
    """Return the tab with the name of `sheet` or, if it was renamed or copied, the most similar."""
    for tab in tabs:
        if tab.name == sheet.name:
            return tab
    texts = {*row.cells.values() for row in sheet.rows}
    best_tab = max(tabs, key=lambda tab: _compute_similarity(texts, tab), default=None)
    return best_tab if best_tab and _compute_similarity(texts, best_tab) else None


def _compute_similarity(texts: set[str], tab: ManifestTab) -> float:
    """Return the Jaccard index of `texts` and the texts of `tab`, or 0 if they share too few."""
    cell_texts = (normalize_cell_text(text) for row in tab.rows for text in row.cells)
    built_texts = {*tab.titles, *cell_texts} - {""}
    heading_count = len(texts.intersection(tab.titles))
    has_headings = heading_count >= min(MIN_HEADING_COUNT, len(tab.titles) / 2)
    shared_count = len(texts & built_texts)
    shares_majority = 2 * shared_count > min(len(texts), len(built_texts))
    if has_headings and shared_count > heading_count and shares_majority:
        return shared_count / len(texts | built_texts)
    return 0


def match_columns(sheet: ParsedSheet, tab: ManifestTab) -> ColumnMatch:
    """Match columns by heading, then by content. Without a header row, match them by index."""
    titles = [normalize_cell_text(title) for title in tab.titles]
    expected_titles = set(titles)
    title_counts = [len(expected_titles.intersection(row.cells.values())) for row in sheet.rows]
    min_count = min(MIN_HEADING_COUNT, len(expected_titles) / 2)
    if not titles or max(title_counts, default=0) < min_count:
        return ColumnMatch(None, {index: index for index in range(len(tab.keys))})
    header_index = title_counts.index(max(title_counts))
    unmatched_headings = dict(sheet.rows[header_index].cells)
    returned_columns: dict[int, int] = {}
    for built_index, title in enumerate(titles):
        for returned_index, text in unmatched_headings.items():
            if text == title:
                returned_columns[built_index] = returned_index
                del unmatched_headings[returned_index]
                break
    for built_index in sorted(set(range(len(titles))) - returned_columns.keys()):
        candidates = {*row.cells for row in sheet.rows}.difference(returned_columns.values())
        for returned_index in sorted(candidates):
            if _has_same_content(sheet, returned_index, tab, built_index):
                returned_columns[built_index] = returned_index
                break
    return ColumnMatch(header_index, dict(sorted(returned_columns.items())))


def _has_same_content(
    sheet: ParsedSheet, returned_index: int, tab: ManifestTab, built_index: int
) -> bool:
    """Return whether a returned column holds most of the distinct texts of a built column."""
    built_texts = {normalize_cell_text(row.cells[built_index]) for row in tab.rows} - {""}
    returned_texts = {row.cells.get(returned_index) for row in sheet.rows}
    return 2 * len(built_texts & returned_texts) > len(built_texts)


def match_rows(
    rows: Sequence[ParsedRow], tab: ManifestTab, returned_columns: dict[int, int]
) -> list[int | None]:
    """Return the index of the built row for each of `rows`, or None for an inserted row."""
    generated_columns = [index for index in returned_columns if tab.keys[index] not in ENTRY_KEYS]
    built_rows = [
        tuple([normalize_cell_text(row.cells[index]) for index in generated_columns])
        for row in tab.rows
    ]
    returned_rows = [
        tuple([row.cells.get(returned_columns[index], "") for index in generated_columns])
        for row in rows
    ]
    indexes_by_texts: dict[_RowTexts, list[int]] = {}
    for built_index, texts in enumerate(built_rows):
        indexes_by_texts.setdefault(texts, []).append(built_index)
    matches: list[int | None] = [None] * len(rows)
    for returned_index, texts in enumerate(returned_rows):
        if any(texts) and (indexes := indexes_by_texts.get(texts)):
            matches[returned_index] = indexes[0]
            if len(indexes) > 1:  # the last index remains, to match any further copy of the row
                del indexes[0]
    name_columns = [
        generated_columns.index(index)
        for index in tab.identifying_columns
        if index in generated_columns
    ]
    edited_rows = _match_edited_rows(returned_rows, built_rows, matches, name_columns)
    for returned_index, built_index in edited_rows:
        matches[returned_index] = built_index
    return matches


def _list_tokens(texts: _RowTexts, name_columns: list[int]) -> list[tuple[object, ...]]:
    """Return the index keys of a row: its name, and each non-empty cell with its column."""
    name_token = ("name", *(texts[index] for index in name_columns))
    return [name_token, *((index, text) for index, text in enumerate(texts) if text)]


def _match_edited_rows(
    returned_rows: list[_RowTexts],
    built_rows: list[_RowTexts],
    matches: list[int | None],
    name_columns: list[int],
) -> Iterator[tuple[int, int]]:
    """Yield (returned index, built index) for the rows that `matches` leaves unmatched.

    Rows with the same name are paired first, then rows with at least half of their cells equal.
    """
    unmatched = set(range(len(built_rows))).difference(matches)
    rows_by_token: dict[tuple[object, ...], list[int]] = {}
    for built_index in sorted(unmatched):
        for token in _list_tokens(built_rows[built_index], name_columns):
            rows_by_token.setdefault(token, []).append(built_index)
    candidates = []
    for returned_index, texts in enumerate(returned_rows):
        if matches[returned_index] is not None:
            continue
        groups = (rows_by_token.get(token, []) for token in _list_tokens(texts, name_columns))
        for built_index in {*group for group in groups if len(group) <= _MAX_ROWS_PER_TOKEN}:
            built_texts = built_rows[built_index]
            has_same_name = bool(name_columns) and all(
                texts[index] == built_texts[index] for index in name_columns
            )
            is_equal = [
                new == old for new, old in zip(texts, built_texts, strict=True) if new or old
            ]
            if has_same_name or 2 * sum(is_equal) >= len(is_equal):
                candidates.append((not has_same_name, -sum(is_equal), returned_index, built_index))
    if len(built_rows) == len(returned_rows) == 1 and any(returned_rows[0]) and unmatched:
        candidates.append((True, 0, 0, 0))
    paired: set[int] = set()
    for _, _, returned_index, built_index in sorted(candidates):
        if returned_index not in paired and built_index in unmatched:
            paired.add(returned_index)
            unmatched.remove(built_index)
            yield returned_index, built_index
