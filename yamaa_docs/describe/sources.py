"""The Source cell: the input fields and ODM items that a variable finally comes from."""

from itertools import islice

from ..analysis.source_fields import (
    SourceField,
    SourceFields,
    VariableSources,
    get_variable_sources,
)
from ..model.dataset import Variable
from ..model.formulas import RECORDS
from ..prose.tree import InlineContent, LinkSpan, Prose, build_fragment, join_with_separator
from .dataset_describer import DatasetDescriber

_MAX_VALUE_FIELDS = 40
_MAX_CONDITIONS_ALONE = 8
_MAX_CONDITIONS_AFTER_VALUES = 4
"""More condition sources are counted, not listed."""


class SourceDescriber:
    def __init__(self, describer: DatasetDescriber) -> None:
        self._describer = describer
        self._prose_by_sources: dict[VariableSources, Prose] = {}

    def describe_variable(self, variable: Variable) -> Prose:
        """List the value sources, then the condition sources. Return () for a constant."""
        sources = get_variable_sources(self._describer.dataset, variable.name)
        if sources not in self._prose_by_sources:
            self._prose_by_sources[sources] = _describe_sources(self._describer, sources)
        return self._prose_by_sources[sources]


def _describe_sources(describer: DatasetDescriber, sources: VariableSources) -> Prose:
    values, conditions = sources
    prose: Prose = ()
    if values:
        prose += build_fragment(_list_fields(describer, values))
    max_condition_count = _MAX_CONDITIONS_AFTER_VALUES if values else _MAX_CONDITIONS_ALONE
    if len(conditions) > max_condition_count:
        inputs = map(describer.get_source_link, conditions.list_input_names())
        prose += build_fragment(
            t"decided by {len(conditions)} fields of {join_with_separator(inputs, ', ')}"
        )
    elif conditions:
        prose += build_fragment(t"decided by {_list_fields(describer, conditions)}")
    return prose


def _list_fields(describer: DatasetDescriber, fields: SourceFields) -> InlineContent:
    names = [_name_field(describer, field) for field in islice(fields, _MAX_VALUE_FIELDS)]
    if omitted_count := len(fields) - len(names):
        return t"{join_with_separator(names, ', ')} and {omitted_count} more"
    return join_with_separator(names, ", ")


def _name_field(describer: DatasetDescriber, field: SourceField) -> LinkSpan:
    if field.is_odm_item:
        return LinkSpan(f"ODM item {field.name}", describer.get_target("input", field.input_name))
    if field.name == RECORDS:
        return LinkSpan(
            f"{field.input_name} records", describer.get_target("input", field.input_name)
        )
    return describer.get_field_link(field.input_name, field.name)
