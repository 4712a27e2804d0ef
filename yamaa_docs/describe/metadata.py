"""Wording of submission metadata."""

from ..model.dataset import Variable
from ..model.metadata import WhereCondition
from ..model.terminology import Codelist, Dictionary
from ..prose.tree import (
    InlineContent,
    Prose,
    ValueSpan,
    build_fragment,
    build_sentence,
    join_with_conjunction,
    join_with_separator,
)
from .comparators import NEGATED_COMPARATORS, describe_comparator
from .conditions import join_conjuncts
from .dataset_describer import DatasetDescriber
from .phrases import RenderedCondition
from .values import quote_text

_VALUE_LEVEL_CHECK = (
    "on the rows that a Value level entry selects, the values fit that entry's own metadata; "
    "its codelist, if it has one, replaces the variable's"
)


def describe_where_conditions(
    conditions: tuple[WhereCondition, ...], describer: DatasetDescriber
) -> Prose:
    """Describe the `conditions` of a value-level entry."""
    conjuncts = [_render_where_condition(condition, describer) for condition in conditions]
    return build_fragment(join_conjuncts(conjuncts))


def describe_metadata_checks(describer: DatasetDescriber) -> list[Prose]:
    """Describe what yamaa checks because of the submission metadata, without a verification."""
    dataset = describer.dataset
    if dataset.metadata.reproduced:
        return []
    mandatory, coded, dataset_names, length_limited, typed = (
        list[InlineContent]() for _ in range(5)
    )
    for variable in dataset.delivered:
        name, metadata = describer.get_variable_link(variable.name), variable.metadata
        is_declared = metadata.mandatory or metadata.core == "Req"
        is_key = variable.name in dataset.keys
        if is_declared and not is_key and dataset.is_mandatory(variable, metadata):
            mandatory.append(name)
        codelist = _get_codelist(variable, describer)
        if codelist and codelist.terms:
            coded.append(name)
        if metadata.inventory_vocabulary:
            dataset_names.append(name)
        if variable.type == "str" and metadata.data_type not in (None, "text", "URI"):
            typed.append(t"{name} ({metadata.data_type})")
        elif variable.type == "str" and metadata.length:
            length_limited.append(t"{name} ({metadata.length})")
    names_by_statement = {
        "these are present on every row: ": mandatory,
        "these hold only terms of their codelist, or are missing: ": coded,
        "these hold only the name of a dataset of the project, or are missing: ": dataset_names,
        "these have at most the stated number of characters: ": length_limited,
        "these hold text of the stated Define-XML data type, or are missing: ": typed,
    }
    checks = [
        build_sentence(statement, join_with_separator(names, ", "))
        for statement, names in names_by_statement.items()
        if names
    ]
    if any(variable.value_level for variable in dataset.delivered):
        checks.append(build_sentence(_VALUE_LEVEL_CHECK))
    return checks


def describe_dictionary(external_dictionary: Dictionary | None) -> Prose:
    """Describe the content of a codelist that lists no terms."""
    if external_dictionary is None:
        return build_fragment("no term is listed")
    name, version = ValueSpan(external_dictionary.name), ValueSpan(external_dictionary.version)
    return build_fragment(t"any term of {name}, version {version}")


def _render_where_condition(
    condition: WhereCondition, describer: DatasetDescriber
) -> RenderedCondition:
    variable = describer.dataset.variables.get(condition.variable)
    name = describer.get_variable_link(variable.name) if variable else ValueSpan(condition.variable)
    values = [_describe_coded_value(value, variable, describer) for value in condition.values]
    verb = describe_comparator(
        condition.comparator, len(values), variable.type if variable else None
    )
    if condition.comparator in NEGATED_COMPARATORS:
        excluded = join_with_separator(values, ", ")
        return RenderedCondition(t"{name} {verb} {excluded}")
    alternatives = join_with_conjunction(values, "or")
    return RenderedCondition(t"{name} {verb} {alternatives}", has_or=len(values) > 1)


def _describe_coded_value(
    value: str, variable: Variable | None, describer: DatasetDescriber
) -> InlineContent:
    """Describe `value`, with its decode if the codelist of `variable` has a different one."""
    if variable is None:
        return quote_text(value)
    content = quote_text(value) if variable.type == "str" else ValueSpan(value)
    codelist = _get_codelist(variable, describer)
    decode = codelist and codelist.decodes.get(value)
    if decode and decode != value:
        return t"{content} ({decode})"
    return content


def _get_codelist(variable: Variable, describer: DatasetDescriber) -> Codelist | None:
    return describer.study.project.codelists.get(variable.metadata.codelist or "")
