"""What the evaluation of a derivation depends on and can cause, apart from its operands' values."""

from typing import get_args

from ...model import operations as op
from ...model.dataset import RowTemplate
from ...model.formulas import (
    Arithmetic,
    Call,
    Column,
    Condition,
    Constant,
    Field,
    Formula,
    Negative,
    ValueType,
)
from ..result_types import convert_constant, infer_result_type, list_outcomes
from .nodes import walk_inlined_nodes

_TOTAL_FUNCTIONS = ("ABS", "CEIL", "FLOOR", "TRUNC", "NULLIF")
_TOTAL_CLASSES = (
    Constant,
    Column,
    Negative,
    *get_args(Condition),
    op.Branch,
    op.Case,
    op.Flag,
    op.FirstAvailable,
    op.Extreme,
    op.Round,
    op.LetterCase,
    op.Replace,
    op.Substring,
    op.TextLength,
    op.TemporalDifference,
    op.StudyDay,
    op.Shift,
    op.EpochDay,
    op.Window,
    op.OrderTerm,
    op.RowNumber,
    op.Rank,
    op.RowValue,
    op.CarryForward,
)
"""The nodes that give a result for all operands, short of an overflow of their type."""


def needs_conversion(derivation: op.Derivation, target_type: ValueType) -> bool:
    """Return whether the conversion to `target_type` may change a result, or fail."""
    if derivation.unconvertible:
        return True
    handlers = []
    if isinstance(derivation.expression, op.Operation):
        handlers = [*filter(None, derivation.expression.get_handlers())]
    return not all(
        _has_type(outcome, target_type)
        for outcome in (*list_outcomes(derivation.expression), *handlers)
    )


def can_stop(
    derivation: op.Derivation, target_type: ValueType, template: RowTemplate | None
) -> bool:
    """Return False only if `derivation` provably has a result on each row of `template`."""
    expression = derivation.expression
    if isinstance(expression, Constant):
        return convert_constant(expression, target_type) is None
    return needs_conversion(derivation, target_type) or not all(
        _is_total(node, template) for node in walk_inlined_nodes(expression)
    )


def can_stop_only_on_reads(derivation: op.Derivation, target_type: ValueType) -> bool:
    """Return whether `derivation` has a result whenever each of its fields can be read."""
    return not needs_conversion(derivation, target_type) and all(
        isinstance(node, Field) or _is_total(node, None)
        for node in walk_inlined_nodes(derivation.expression)
    )


def is_untyped_copy(derivation: op.Derivation) -> bool:
    """Return whether `derivation` only converts a field whose type the spec does not declare."""
    field = derivation.expression
    return isinstance(field, Field) and field.type is None and derivation.unconvertible is None


def is_phase_independent(expression: op.Expression, template: RowTemplate | None) -> bool:
    """Return whether `expression` has the same value during and after row construction.

    A join and a lookup match on other keys in the two phases, and a window spans other rows.
    """
    for node in walk_inlined_nodes(expression):
        if isinstance(node, op.OdmItem):
            if template is None or node.source != template.driver or node.filter:
                return False
        elif isinstance(node, op.RecordOperation | op.WindowOperation) or (
            isinstance(node, Field) and not is_driver_field(node, template)
        ):
            return False
    return True


def is_driver_field(field: Field, template: RowTemplate | None) -> bool:
    """Return whether each row of `template` has exactly one value of `field`, without a join."""
    if template is None or field.source != template.driver:
        return False
    return not template.group_by or any(key.name == field.name for key in template.group_by)


def _has_type(expression: op.Expression, target_type: ValueType) -> bool:
    if isinstance(expression, Constant) and expression.value is None:
        return True
    if isinstance(expression, Arithmetic) and target_type == "float":
        return True
    result_type = infer_result_type(expression)
    return result_type == target_type or (result_type, target_type) == ("int", "float")


def _is_total(node: object, template: RowTemplate | None) -> bool:
    match node:
        case Field():
            return is_driver_field(node, template)
        case Arithmetic(operands, operators):
            pairs = zip(operators, operands[1:], strict=True)
            return all(_is_nonzero(operand) for operator, operand in pairs if operator == "/")
        case Call("POWER", (_, Constant(int() as exponent))):
            return exponent > 0
        case Call(function):
            return function in _TOTAL_FUNCTIONS
        case op.Extract():
            return node.no_match is not None
        case op.DatePart(source):
            return source.type in ("date", "datetime")
    return isinstance(node, _TOTAL_CLASSES)


def _is_nonzero(divisor: Formula) -> bool:
    match divisor:
        case Constant(value):
            return value != 0
        case Call("NULLIF", (_, Constant(0))):
            return True
    return False
