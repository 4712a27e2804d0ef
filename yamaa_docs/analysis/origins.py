"""Inference of the origin of a variable that declares none, from its derivations."""

from collections.abc import Iterable

from ..model import operations as op
from ..model.dataset import SELF, Dataset, Input, Variable
from ..model.formulas import Column, Constant, Field, Reference
from ..model.study import Study
from .cdisc_conventions import get_models_of_dataset_name


def infer_variable_origin(study: Study, dataset: Dataset, variable: Variable) -> str | None:
    """Return the origin type of `variable` across all row templates, or None if unsupported."""
    expressions = (derivation.expression for _, derivation in dataset.get_derivations(variable))
    return infer_common_origin(study, dataset, expressions)


def infer_common_origin(
    study: Study, dataset: Dataset, expressions: Iterable[op.Expression]
) -> str | None:
    """Return the origin type that all `expressions` share, or "Derived" if they differ.

    Return None if `expressions` is empty or includes an unsupported expression.
    """
    origins = {infer_expression_origin(study, dataset, expression) for expression in expressions}
    if not origins or None in origins:
        return None
    return origins.pop() if len(origins) == 1 else "Derived"


def infer_expression_origin(
    study: Study, dataset: Dataset, expression: op.Expression
) -> str | None:
    """Return the origin type that `expression` implies, or None if it is unsupported."""
    if isinstance(expression, op.UnsupportedExpression):
        return None
    if isinstance(expression, Constant):
        return "Assigned"
    if dataset.model == "ADaM":
        return "Predecessor" if find_predecessor(study, dataset, expression) else "Derived"
    if isinstance(expression, (op.Recode, op.Decode)):
        expression = expression.source
    if isinstance(expression, op.OdmItem) or find_copied_field(
        dataset, expression, allow_filter=True
    ):
        return "Collected"
    return "Derived"


def find_predecessor(study: Study, dataset: Dataset, expression: op.Expression) -> str | None:
    """Return the submitted variable that `expression` copies, as DATASET.VARIABLE, or None."""
    field = find_copied_field(dataset, expression)
    if field is None or field.source not in dataset.inputs:
        return None
    dataset_name = find_submitted_name(study, dataset.inputs[field.source])
    return dataset_name and f"{dataset_name}.{field.name}"


def find_submitted_name(study: Study, source: Input) -> str | None:
    """Return the name under which the input `source` is submitted, or None if it is not.

    A section of the project lists all submitted datasets of its model. Without such a section,
    an input counts as submitted if it or its file has the name of a standard dataset.
    """
    if producer := study.find_producer(source):
        return producer.name
    for name in (source.file.path.stem.upper(), source.name):
        models = get_models_of_dataset_name(name)
        if name in study.datasets or (models and study.project.sections.keys().isdisjoint(models)):
            return name
    return None


def find_copied_field(
    dataset: Dataset, expression: op.Expression, allow_filter: bool = False
) -> Field | None:
    """Return the input field that `expression` copies, with no choice of record and no default.

    `allow_filter` accepts a filter: in raw data with one item per record, it only names the item.
    """
    selection = expression.selection if isinstance(expression, op.Read) else op.NO_SELECTION
    field = op.get_source_field(expression)
    if field and not _is_plain_join(dataset, field.source):
        return None
    while field and _is_plain_selection(selection, allow_filter):
        lookup = dataset.lookups.get(field.source)
        if lookup is None:
            return field if _is_stored_field(dataset, field) else None
        if lookup.derives_field(field.name) or lookup.unknown:
            return None
        if lookup.repeat and lookup.repeat.index == field.name:
            return None
        if not lookup.is_record_set and not _is_plain_match(dataset, lookup.source, lookup.match):
            return None
        # The filter of a record set only determines which rows exist.
        selection = op.NO_SELECTION if lookup.is_record_set else lookup.selection
        field = Field(lookup.source, field.name, field.type)
    return None


def _is_stored_field(dataset: Dataset, field: Field) -> bool:
    """Return whether `field` is in the file of an input, and is not generated on reading."""
    source = dataset.inputs.get(field.source)
    return field.source != SELF and not (source and source.ordinal == field.name)


def _is_plain_join(dataset: Dataset, source_name: str) -> bool:
    source = dataset.inputs.get(source_name)
    if source is None or _get_drivers(dataset) == {source_name}:
        return True
    return _is_plain_match(dataset, source_name, source.match)


def _is_plain_match(dataset: Dataset, source_name: str, match: op.Match | None) -> bool:
    """Return whether `match` only identifies the row's counterpart in `source_name`."""
    for pair in match.pairs if match else ():
        names = _find_key_names(dataset, pair.value)
        if pair.field in names:
            continue
        # Raw data names its identifiers freely, so there a different name alone selects nothing.
        is_other_entity = pair.field in dataset.keys or source_name in _get_drivers(dataset)
        if not names or is_other_entity or dataset.model == "ADaM":
            return False
    return True


def _find_key_names(dataset: Dataset, value: op.Expression) -> set[str]:
    """Return the names of the key `value` and of what it copies, or none if it is computed."""
    if not isinstance(value, Reference):
        return set()
    if not isinstance(value, Column):
        return {value.name}
    derivations = dataset.get_distinct_derivations(dataset.variables[value.name])
    expressions = [derivation.expression for derivation in derivations]
    copied_names = {each.name for each in expressions if isinstance(each, Reference)}
    if all(isinstance(expression, Reference) for expression in expressions):
        return {value.name, *copied_names}
    return set() if value.name in dataset.working_variables else {value.name}


def _get_drivers(dataset: Dataset) -> set[str | None]:
    return {template.driver for template in dataset.templates} or {dataset.base}


def _is_plain_selection(selection: op.Selection, allow_filter: bool) -> bool:
    """Return whether `selection` neither chooses among records nor supplies a default value."""
    chooses_record = selection.chooses_record or selection.range
    defaults = (selection.absent, selection.if_no_such_field)
    has_default = any(default and default.value is not None for default in defaults)
    has_disallowed_filter = selection.filter and not allow_filter
    return not (chooses_record or has_default or has_disallowed_filter)
