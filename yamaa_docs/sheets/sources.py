"""The Sources sheet of a study: each raw field and ODM item, and the variables that it reaches."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from ..analysis.field_reads import ROLES, Role
from ..analysis.impact import Impact, ImpactGraph, RawField
from ..common.text import format_count
from ..describe.impact import (
    INCOMPLETE_NOTE,
    ROLE_TITLES,
    format_field_name,
    format_field_note,
    has_undescribed_rules,
    list_row_effects,
)
from ..model.study import Study
from ..prose.tree import LineBlock, LinkSpan, LinkTarget, Span, join_truncated
from .tables import Heading, Sheet, SheetCell, SheetRow, Table, build_sheet

_ROLE_KEYS = frozendict({role: f"{role.name.lower()}_targets" for role in Role})
_HEADINGS = (
    Heading("input", "Input", "code"),
    Heading("subject", "File", "code"),
    Heading("name", "Field or item", "name"),
    *(Heading(_ROLE_KEYS[role], title, "rule") for role, title in ROLE_TITLES.items()),
    Heading("note", "Note"),
)
_MAX_LISTED_VARIABLES = frozendict(
    {Role.VALUE: 120, Role.CONDITION: 60, Role.KEY: 12, Role.ROWS: 12}
)
"""A cell with more variables counts them by dataset, which keeps the sheet's size linear."""
_MAX_LISTED_DATASETS = 60
_ROLES_NOTE = (
    "The Sources sheet follows each raw field through lookups, working variables and other "
    "datasets. A condition includes a range or a sort order within a rule; a key joins or groups "
    "records; row selection decides which records exist, or their order. A variable is listed "
    'only in the first column that applies. "Rows of" and "Row order of" a dataset can affect any '
    "of its variables, so these are not listed again."
)
_COUNTS_NOTE = (
    "Where the Sources sheet counts variables or datasets, the command yamaa-docs explain "
    "INPUT.FIELD names them all."
)


def build_sources_sheet(study: Study) -> Sheet:
    graph = ImpactGraph(study)
    raw_fields = graph.list_raw_fields()
    file_labels = _assign_file_labels(raw_fields)
    cell_builder = _CellBuilder()
    rows = []
    for raw_field in raw_fields:
        impact = graph.get_impact(raw_field)
        cells = (
            "\n".join(sorted(raw_field.input_names)),
            file_labels[raw_field.source.file.path],
            format_field_name(raw_field),
            *[cell_builder.build_cell(impact, role) for role in ROLES],
            format_field_note(raw_field, impact),
        )
        rows.append(SheetRow(cells, at=raw_field.at))
    footnotes = [_ROLES_NOTE]
    if cell_builder.has_counted:
        footnotes.append(_COUNTS_NOTE)
    if has_undescribed_rules(study):
        footnotes.append(INCOMPLETE_NOTE)
    table = Table(_HEADINGS, rows).drop_empty_columns(_ROLE_KEYS[Role.KEY], "note")
    return build_sheet("sources", "Sources", table)._replace(footnotes=tuple(footnotes))


class _CellBuilder:
    def __init__(self) -> None:
        self.has_counted = False
        """Whether any cell has a count in place of names."""
        self._get_link = cache(_build_variable_link)

    def build_cell(self, impact: Impact, role: Role) -> SheetCell:
        """Return the effects on rows, and then a line of variables for each dataset."""
        lines = []
        if role is Role.ROWS:
            for label, names in list_row_effects(impact):
                lines.append(LineBlock((f"{label} {self._join_names(names)}",)))
        variable_sets = impact.variables[role]
        if sum(map(len, variable_sets)) > _MAX_LISTED_VARIABLES[role]:
            self.has_counted = True
            counts = [
                f"{format_count(len(variables), 'variable')} of {variables.dataset_name}"
                for variables in variable_sets[:_MAX_LISTED_DATASETS]
            ]
            if omitted_count := sum(map(len, variable_sets[_MAX_LISTED_DATASETS:])):
                counts.append(f"{omitted_count} of other datasets")
            return (*lines, LineBlock((", ".join(counts),)))
        for variables in variable_sets:
            spans: list[Span] = [
                *(", ", self._get_link(variables.dataset_name, name)) for name in variables
            ]
            lines.append(LineBlock(tuple(spans[1:])))
        return tuple(lines) or ""

    def _join_names(self, dataset_names: Sequence[str]) -> str:
        self.has_counted |= len(dataset_names) > _MAX_LISTED_DATASETS
        return join_truncated(dataset_names, _MAX_LISTED_DATASETS)


def _build_variable_link(dataset_name: str, name: str) -> LinkSpan:
    return LinkSpan(f"{dataset_name}.{name}", LinkTarget(dataset_name, "variable", name))


def _assign_file_labels(raw_fields: Sequence[RawField]) -> dict[Path, str]:
    """Label each file with its name or, if several share it, with its path as a spec gives it."""
    sources = {raw_field.source.file.path: raw_field.source for raw_field in raw_fields}
    name_counts = Counter(path.name for path in sources)
    label_counts = Counter[str]()
    labels = {}
    for path, source in sources.items():
        label = source.file.display_path if name_counts[path.name] > 1 else path.name
        label_counts[label] += 1
        labels[path] = label if label_counts[label] == 1 else f"{label} ({label_counts[label]})"
    return labels
