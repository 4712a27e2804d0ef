"""Application of the `layout` settings to the sheets, before they are passed to a writer."""

from collections.abc import Callable, Sequence

from ..describe.conventions import INFERRED_ORIGIN_NOTE
from ..model.dataset import Dataset, Variable
from ..settings.layout import AddedColumn, Layout, SheetLayout
from .tables import Heading, Sheet, SheetCell, SheetRow, Table
from .variables import get_declared_length


def apply_layout(sheets: Sequence[Sheet], dataset: Dataset, layout: Layout) -> list[Sheet]:
    """Return `sheets` with the titles and the columns that `layout` specifies."""
    model_key = "adam_mapping" if dataset.model == "ADaM" else "sdtm_mapping"
    if model_key in layout:
        layout = layout | {"mapping": layout[model_key]}
    return [_apply_sheet_layout(sheet, dataset, layout.get(sheet.kind)) for sheet in sheets]


def _apply_sheet_layout(sheet: Sheet, dataset: Dataset, layout: SheetLayout | None) -> Sheet:
    if layout is None:
        return sheet
    if sheet.kind == "mapping" and "origin" in layout.hide:
        footnotes = tuple(note for note in sheet.footnotes if note != INFERRED_ORIGIN_NOTE)
        sheet = sheet._replace(footnotes=footnotes)
    tables = [_apply_table_layout(table, dataset, layout) for table in sheet.tables]
    return sheet._replace(title=layout.title or sheet.title, tables=tables)


def _apply_table_layout(table: Table, dataset: Dataset, layout: SheetLayout) -> Table:
    headings = [
        heading._replace(title=layout.rename.get(heading.key, heading.title))
        for heading in table.headings
    ]
    headings += [Heading(column.key, column.title) for column in layout.add]
    ranks = {key: rank for rank, key in enumerate(layout.order)}

    def get_sort_key(column_index: int) -> tuple[int, bool]:
        key = headings[column_index].key
        return ranks.get(key, len(ranks)), key.startswith("review_")

    hidden_keys = set(layout.hide)
    if any(column.variable_field == "role" for column in layout.add):
        hidden_keys.add("role")  # The added column replaces the one that a guide fills.
    indexes = [index for index, heading in enumerate(headings) if heading.key not in hidden_keys]
    rows = []
    for row in table.rows:
        added_cells = [_get_added_cell(column, table, row, dataset) for column in layout.add]
        rows.append(row._replace(cells=(*row.cells, *added_cells)))
    return Table(tuple(headings), rows).select_columns(sorted(indexes, key=get_sort_key))


def _get_added_cell(
    column: AddedColumn, table: Table, row: SheetRow, dataset: Dataset
) -> SheetCell:
    if column.variable_field == "role" and (index := table.find_column_index("role")) is not None:
        return row.cells[index]
    if row.target and column.annotation:
        return dataset.variables[row.target.name].annotations.get(column.annotation, "")
    if row.target and column.variable_field:
        get_value = FIELD_GETTERS[column.variable_field]
        value = get_value(dataset.variables[row.target.name], dataset)
        return "" if value is None else value
    return column.text


def _find_position(name: str, names: Sequence[str]) -> int | None:
    """Return the 1-based position of `name` in `names`, or None if it is absent."""
    return names.index(name) + 1 if name in names else None


def _format_mandatory(variable: Variable, dataset: Dataset) -> str:
    return "Yes" if dataset.is_mandatory(variable, variable.metadata) else "No"


def _format_origin_sources(variable: Variable) -> str:
    return ", ".join(origin.source for origin in variable.metadata.origins if origin.source)


def _format_origin_pages(variable: Variable) -> str:
    references = (*origin.documents for origin in variable.metadata.origins)
    return ", ".join(reference.pages.refs for reference in references if reference.pages)


FIELD_GETTERS: frozendict[str, Callable[[Variable, Dataset], SheetCell | None]] = frozendict(
    dataset=lambda _, dataset: dataset.name,
    order=lambda variable, dataset: _find_position(variable.name, dataset.output.columns),
    key=lambda variable, dataset: _find_position(variable.name, dataset.keys),
    length=lambda variable, _: get_declared_length(variable),
    significant_digits=lambda variable, _: variable.metadata.significant_digits,
    data_type=lambda variable, _: variable.metadata.data_type,
    display_format=lambda variable, _: variable.metadata.display_format,
    codelist=lambda variable, _: variable.metadata.codelist,
    role=lambda variable, _: variable.metadata.role,
    mandatory=_format_mandatory,
    source=lambda variable, _: _format_origin_sources(variable),
    pages=lambda variable, _: _format_origin_pages(variable),
)
"""The getter for each value of the setting `layout.add.field`. The keys are a public interface."""
