"""Result types that can never be converted to the declared type."""

from collections.abc import Iterator

from ...model import operations as op
from ...model.formulas import MISSING, NUMERIC, Column, Constant, Field, ValueType
from ..result_types import infer_result_type, list_outcomes
from .operand_types import format_type
from .rules import Violation

_CONVERSION_FIXES = {
    ("datetime", "date"): "use `to_date`",
    ("date", "datetime"): "use `impute` with `type: datetime`",
    ("date", "int"): "use `to_epoch_day`",
}


def check_conversion(derivation: op.Derivation, name: str, target: str) -> Iterator[Violation]:
    """Report `derivation` of `name` if none of its results converts to the type `target`."""
    expression = derivation.expression
    if isinstance(expression, (Column, Field, Constant)) and _is_convertible(
        expression.type, target
    ):
        return
    if derivation.unconvertible:
        return
    result_types = []
    for result in _iter_results(expression):
        if result != MISSING:
            result_type = infer_result_type(result)
            if _is_convertible(result_type, target):
                return
            result_types.append(result_type)
    if not (result_types and (actual := result_types[0])):
        return
    cause = f"the result is {format_type(actual)}, which does not convert to {target}"
    if actual == "bool":
        yield Violation(cause, "put true or false in quotes")
    else:
        fix = _CONVERSION_FIXES.get((actual, target), "change the derivation")
        yield Violation(cause, f"{fix}, or change the `type` of {name}")


def _iter_results(expression: op.Expression) -> Iterator[op.Expression]:
    """Yield the outcomes of `expression`, including those of unreachable branches."""
    if isinstance(expression, op.Case):
        for result in (*(branch.then for branch in expression.branches), expression.otherwise):
            yield from _iter_results(result)
    else:
        yield from list_outcomes(expression)


def _is_convertible(actual: ValueType, target: str) -> bool:
    if actual in (None, "str", target):
        return True
    if actual == "bool":
        return False
    return target == "str" or (actual in NUMERIC and target in NUMERIC)
