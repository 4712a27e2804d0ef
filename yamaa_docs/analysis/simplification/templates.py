"""Specialisation of a rule for one row template.

A spec distinguishes the rows of its templates by a discriminator: a working variable that each
template sets to a constant. On the rows of one template, a branch on it is already decided.
"""

from copy import replace

from ...model import operations as op
from ...model.base import transform_nodes
from ...model.dataset import Dataset, RowTemplate, Variable
from ...model.formulas import (
    MISSING,
    Column,
    Comparison,
    Condition,
    Constant,
    Field,
    Scalar,
    ValueType,
)
from ..result_types import convert_constant
from .effects import can_stop, is_driver_field, is_phase_independent, needs_conversion
from .nodes import InlinedVariable

_MAX_SELECTED_TEMPLATES = 3
_NON_INLINING_CLASSES: frozenset[type] = frozenset(
    operation_class
    for operation_class in op.OPERATION_CLASSES
    if not operation_class.allows_inlining
)


def find_selected_templates(condition: Condition, dataset: Dataset) -> list[RowTemplate]:
    """Return the row templates that `condition` selects by comparing a discriminator.

    Return an empty list for any other condition, or if it selects all templates or too many.
    """
    match condition:
        case Comparison("=", Column(name), Constant() as expected) if (
            name in dataset.working_variables
        ):
            return _find_templates_with_value(name, expected, dataset)
    return []


def _find_templates_with_value(
    name: str, expected: Constant, dataset: Dataset
) -> list[RowTemplate]:
    templates_by_value = dataset.get_cached(find_discriminators).get(name, {})
    templates = templates_by_value.get(expected.value, [])
    is_selective = len(templates) < len(dataset.templates)
    if expected != MISSING and is_selective and len(templates) <= _MAX_SELECTED_TEMPLATES:
        return templates
    return []


def find_discriminators(dataset: Dataset) -> dict[str, dict[Scalar, list[RowTemplate]]]:
    """Return, by discriminator and by its value, the templates that set it to that value."""
    discriminators = {}
    for name, variable in dataset.working_variables.items():
        templates_by_value: dict[Scalar, list[RowTemplate]] = {}
        for template, derivation in dataset.get_derivations(variable):
            expression = derivation.expression
            constant = isinstance(expression, Constant) and convert_constant(
                expression, variable.type
            )
            if template is None or not constant:
                break
            templates_by_value.setdefault(constant.value, []).append(template)
        else:
            discriminators[name] = templates_by_value
    return discriminators


def specialize_expression(
    variable: Variable, template: RowTemplate, dataset: Dataset
) -> op.Expression | None:
    """Return the expression of `variable`, reduced to what applies on the rows of `template`."""
    derivation = template.get_derivation(variable)
    if derivation is None:
        return None
    expression = resolve_template_branches(derivation.expression, template, dataset)
    if expression == derivation.expression:
        return derivation.expression
    if isinstance(expression, Column) and expression.type == variable.type:
        # The result undergoes the same conversion as the working variable did.
        field = _find_copied_field(expression, template, dataset)
        if field and not derivation.unconvertible:
            return field
    if isinstance(expression, Column):
        return expand_date_chain(expression, variable.type, template, dataset) or expression
    return expression


def resolve_template_branches[T](root: T, template: RowTemplate, dataset: Dataset) -> T:
    """Return `root` with each `case` branch on a discriminator resolved for `template`."""

    def resolve_case(node: object) -> object:
        if not isinstance(node, op.Case):
            return node
        unresolved_branches = []
        otherwise = node.otherwise
        for branch in node.branches:
            selected_templates = find_selected_templates(branch.when, dataset)
            if template in selected_templates:
                otherwise = branch.then
                break
            if not selected_templates:
                unresolved_branches.append(branch)
        if not unresolved_branches:
            return otherwise
        return op.Case(tuple(unresolved_branches), otherwise)

    return transform_nodes(root, resolve_case, _NON_INLINING_CLASSES)


def _find_copied_field(column: Column, template: RowTemplate, dataset: Dataset) -> Field | None:
    """Return the driver's field that `template` copies into the working variable `column`."""
    variable = dataset.working_variables.get(column.name)
    if variable is None or variable.checks:
        return None
    match template.derivations.get(column.name):
        case op.Derivation(Field() as field, None) if is_driver_field(field, template):
            return field
    return None


def expand_date_chain(
    column: Column, result_type: ValueType, template: RowTemplate, dataset: Dataset
) -> op.Expression | None:
    """Return the date part, time part or study day that `column` is on the rows of `template`.

    The working variable keeps its definition, since other rules can still name it.
    """
    if column.type != result_type and (column.type, result_type) != ("float", "int"):
        return None
    variable = dataset.working_variables.get(column.name)
    derivation = template.get_derivation(variable) if variable and not variable.checks else None
    if derivation is None or needs_conversion(derivation, column.type):
        return None
    if column.name not in template.derivations and can_stop(derivation, column.type, template):
        return None  # It also stops the run on the rows of other templates.
    expression = derivation.expression
    if not is_phase_independent(expression, template):
        return None
    if isinstance(expression, op.DatePart | op.TimePart):
        return expression
    if not isinstance(expression, op.StudyDay):
        return None
    source = expression.source
    if type(source) is Column and (
        date := expand_date_chain(source, source.type, template, dataset)
    ):
        operand = InlinedVariable(source.name, source.type, date, propagates_missing=True)
        return replace(expression, source=operand)
    return expression


def is_always_missing(expression: op.Expression, template: RowTemplate) -> bool:
    if isinstance(expression, op.StudyDay) and isinstance(expression.source, Column):
        derivation = template.derivations.get(expression.source.name)
        return derivation is not None and derivation.expression == MISSING
    return expression == MISSING
