"""The wording of what a raw field or a variable affects, for the Sources sheet and `explain`."""

from textwrap import indent, wrap

from ..analysis.field_reads import Role
from ..analysis.impact import Impact, ImpactGraph, ImpactNode, RawField, VariableKey
from ..model.formulas import RECORDS
from ..model.operations import UnsupportedExpression
from ..model.study import Study

ROLE_TITLES = frozendict(
    {
        Role.VALUE: "As a value",
        Role.CONDITION: "As a condition",
        Role.KEY: "Through a key",
        Role.ROWS: "Through row selection",
    }
)
INCOMPLETE_NOTE = 'A rule marked "Not described" may read further fields, which are not listed.'
_LINE_WIDTH = 96


def has_undescribed_rules(study: Study) -> bool:
    return any(
        dataset.unknown
        or any(owner.unknown for owner in dataset.inputs.values())
        or any(owner.unknown for owner in dataset.templates)
        or any(
            UnsupportedExpression in map(type, nodes) for nodes in dataset.nodes_by_owner.values()
        )
        for dataset in study.datasets.values()
    )


def format_field_name(raw_field: RawField) -> str:
    return "(the records)" if raw_field.name == RECORDS else raw_field.name


def format_field_note(raw_field: RawField, impact: Impact) -> str:
    """Return what kind of field `raw_field` is, or "" for an ordinary one."""
    has_impact = impact.row_datasets or impact.order_datasets or any(impact.variables.values())
    notes = {
        "ODM item": raw_field.is_odm_item,
        "Record number, not in the file": raw_field.is_ordinal,
        "Read only if the file has it": raw_field.is_optional,
        "Used only in checks": not has_impact,
    }
    return ". ".join(note for note, applies in notes.items() if applies)


def list_row_effects(impact: Impact) -> list[tuple[str, list[str]]]:
    """Return each effect on rows that `impact` has, with the names of its datasets."""
    effects = [("Rows of", impact.row_datasets), ("Row order of", impact.order_datasets)]
    return [(label, names) for label, names in effects if names]


def format_field_explanation(study: Study, graph: ImpactGraph, raw_field: RawField) -> str:
    heading = f"{_format_qualified_name(raw_field)} in {raw_field.source.file.display_path}"
    if note := format_field_note(raw_field, graph.get_impact(raw_field)):
        heading += f" ({note})"
    sections = format_impact_sections(study, graph, raw_field)
    blocks = [f"{title}:\n{indent(text, '  ')}" for title, text in sections.items()]
    return "\n\n".join([f"{heading}\n{raw_field.at}", *blocks])


def format_impact_sections(study: Study, graph: ImpactGraph, node: ImpactNode) -> dict[str, str]:
    """Return, by title, complete lists of the variables and rows that `node` affects."""
    impact = graph.get_impact(node, with_working_variables=True)
    sections = {}
    for role, title in ROLE_TITLES.items():
        lines = []
        for variables in impact.variables[role]:
            working_variables = study.datasets[variables.dataset_name].working_variables
            suffixes = dict.fromkeys(working_variables, " (working)")
            names = (
                f"{variables.dataset_name}.{name}{suffixes.get(name, '')}" for name in variables
            )
            lines += _wrap_line(", ".join(names))
        if lines:
            sections[f"Reaches {title.lower()}"] = "\n".join(lines)
    for label, dataset_names in list_row_effects(impact):
        text = f"{', '.join(dataset_names)} (this can affect any variable there)"
        sections[f"Decides the {label.lower()}"] = "\n".join(_wrap_line(text))
    if has_undescribed_rules(study):
        sections["Note"] = INCOMPLETE_NOTE
    return sections


def format_raw_sources(graph: ImpactGraph, variable: VariableKey) -> str:
    """Return the raw fields that affect `variable` by any path, or "" if none does."""
    lines = []
    for role, raw_fields in graph.find_raw_sources(variable).items():
        if names := dict.fromkeys(map(_format_qualified_name, raw_fields)):
            lines += _wrap_line(f"{ROLE_TITLES[role]}: {', '.join(names)}")
    return "\n".join(lines)


def _format_qualified_name(raw_field: RawField) -> str:
    input_name = next(iter(raw_field.input_names))
    if raw_field.name == RECORDS:
        return f"{input_name} records"
    return raw_field.name if raw_field.is_odm_item else f"{input_name}.{raw_field.name}"


def _wrap_line(text: str) -> list[str]:
    return wrap(
        text, _LINE_WIDTH, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
    )
