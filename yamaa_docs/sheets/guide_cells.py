"""The Core and Role cells of the Mapping sheet that a supplied implementation guide fills."""

from ..model.dataset import Dataset
from ..standards.catalog import GuideMatch
from .tables import Heading, Sheet, Table

GUIDE_NOTE = (
    'A Core or Role marked "(inferred)" is from the implementation guide; '
    "the spec does not declare it."
)
_ROLE_HEADING = Heading("role", "Role")


def add_guide_cells(sheet: Sheet, dataset: Dataset, guide: GuideMatch) -> Sheet:
    """Return the mapping `sheet` with the values of `guide` where `dataset` declares none.

    A Role column is inserted before the review columns if the guide gives roles.
    """
    definitions = {
        name: match.variable for name, match in guide.variables.items() if not match.is_suffix_match
    }
    has_roles = any(definition.role for definition in definitions.values())
    (table,) = sheet.tables
    core_index, rows, has_inferred_cell = table.find_column_index("core"), [], False
    assert core_index is not None
    role_index = sum(not heading.key.startswith("review_") for heading in table.headings)
    for row, variable in zip(table.rows, dataset.delivered, strict=True):
        core, role = variable.metadata.core or "", variable.metadata.role or ""
        if definition := definitions.get(variable.name):
            declared_values = (core, role)
            core = core or _mark_inferred(definition.core)
            role = role or _mark_inferred(definition.role)
            has_inferred_cell |= (core, role) != declared_values
        cells = list(row.cells)
        cells[core_index] = core
        if has_roles:
            cells.insert(role_index, role)
        rows.append(row._replace(cells=tuple(cells)))
    headings = list(table.headings)
    if has_roles:
        headings.insert(role_index, _ROLE_HEADING)
    footnotes = (*sheet.footnotes, GUIDE_NOTE) if has_inferred_cell else sheet.footnotes
    return sheet._replace(tables=[Table(tuple(headings), rows)], footnotes=footnotes)


def _mark_inferred(value: str) -> str:
    return f"{value} (inferred)" if value else ""
