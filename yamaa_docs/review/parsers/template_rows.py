"""Separation of a filled template's own rows from the table that the build wrote into it."""

from collections.abc import Iterable, Iterator

from ...settings.layout import ADDED_PREFIX
from .cell_digests import normalize_cell_text
from .sheet_matching import match_columns
from .template_baseline import TemplateBaseline, digest_first_word, is_formula
from .workbook_manifest import ManifestTab
from .xlsx_cells import ParsedRow, ParsedSheet

_MAX_HEADER_TIER_DISTANCE = 2


def split_filled_sheet(
    sheet: ParsedSheet, tab: ManifestTab, baseline: TemplateBaseline
) -> tuple[ParsedSheet, list[ParsedRow]]:
    """Return `sheet` with only the table of `tab`, and the rows of its header block and footer."""
    header_index = match_columns(sheet, tab).header_index
    table_rows, template_rows = [], []
    formula_columns: set[int] = set()
    if header_index is not None:
        header = _merge_header_tiers(sheet.rows, header_index, tab)
        table_rows.append(_remove_template_notes(header, baseline))
        template_rows += sheet.rows[:header_index]
        formula_columns = _find_unfilled_columns(sheet, header, tab)
    name_index = tab.keys.index("name")
    variable_names = {normalize_cell_text(row.cells[name_index]) for row in tab.rows}
    is_in_footer = False
    for row in sheet.rows[0 if header_index is None else header_index + 1 :]:
        texts = row.cells.values()
        is_variable_row = not variable_names.isdisjoint(texts)
        is_in_footer = not is_variable_row and (
            is_in_footer or digest_first_word(texts) in baseline.footer_digests
        )
        if is_in_footer or baseline.contains_texts(*texts):
            template_rows.append(row)
        else:
            table_rows.append(_remove_formulas(row, formula_columns))
    return sheet._replace(rows=table_rows), template_rows


def iterate_changed_rows(
    rows: Iterable[ParsedRow], baseline: TemplateBaseline
) -> Iterator[ParsedRow]:
    """Yield those of `rows` that differ from the template, without its formulas and notes."""
    for row in rows:
        changed_row = _remove_template_notes(_remove_formulas(row, set(row.cells)), baseline)
        texts = changed_row.cells.values()
        if changed_row.notes or (texts and not baseline.contains_texts(*texts)):
            yield changed_row


def _merge_header_tiers(rows: list[ParsedRow], header_index: int, tab: ManifestTab) -> ParsedRow:
    """Return the header row with the headings that a vertical merge stores in a nearby row."""
    header = rows[header_index]
    absent_titles = set(map(normalize_cell_text, tab.titles)).difference(header.cells.values())
    first_index = max(header_index - _MAX_HEADER_TIER_DISTANCE, 0)
    cells = {
        column_index: text
        for row in rows[first_index : header_index + _MAX_HEADER_TIER_DISTANCE + 1]
        for column_index, text in row.cells.items()
        if text in absent_titles
    }
    return header._replace(cells=dict(sorted((header.cells | cells).items())))


def _find_unfilled_columns(sheet: ParsedSheet, header: ParsedRow, tab: ManifestTab) -> set[int]:
    """Return the indexes of the returned columns in which the build wrote no text."""
    filled_titles = {
        normalize_cell_text(title)
        for index, (key, title) in enumerate(zip(tab.keys, tab.titles, strict=True))
        if not key.startswith(ADDED_PREFIX) or any(row.cells[index] for row in tab.rows)
    }
    column_indexes = {*row.cells for row in sheet.rows}
    return {index for index in column_indexes if header.cells.get(index) not in filled_titles}


def _remove_formulas(row: ParsedRow, column_indexes: set[int]) -> ParsedRow:
    cells = {
        index: text
        for index, text in row.cells.items()
        if not (index in column_indexes and is_formula(text))
    }
    return row._replace(cells=cells)


def _remove_template_notes(row: ParsedRow, baseline: TemplateBaseline) -> ParsedRow:
    notes = {index: text for index, text in row.notes.items() if not baseline.contains_texts(text)}
    return row._replace(notes=notes)
