"""Inference of the result type of an expression, and type conversion of constants."""

import re
from datetime import datetime, time
lazy from decimal import Decimal

from ..model import operations as op
from ..model.formulas import (
    NUMERIC,
    Arithmetic,
    Call,
    Column,
    Constant,
    Field,
    Formula,
    Negative,
    Reduction,
    StepValue,
    ValueType,
)

DIGIT_SEQUENCE_REGEXES = ("[0-9]+", r"\d+")
_NUMBER_PATTERN = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]{1,2})?")
_DATE_REGEX = "[0-9]{4}-[0-9]{2}-[0-9]{2}"
_TIME_REGEX = "[0-9]{2}:[0-9]{2}(:[0-9]{2})?"
_TEMPORAL_PATTERNS = {
    "date": re.compile(_DATE_REGEX),
    "time": re.compile(_TIME_REGEX),
    "datetime": re.compile(f"{_DATE_REGEX}T{_TIME_REGEX}"),
}


def list_outcomes(expression: op.Expression) -> list[op.Expression]:
    """Return the innermost expressions, excluding handlers, one of which is the result."""
    if (
        isinstance(expression, op.Operation)
        and expression.result_type is op.ResultType.FROM_OUTCOMES
    ):
        return [*list_outcomes(outcome) for outcome in expression.get_outcomes()]
    return [expression]


def infer_result_type(expression: op.Expression) -> ValueType:
    """Return the type of `expression`, or None if the spec does not determine a single one."""
    if not isinstance(expression, op.Operation):
        return _infer_formula_type(expression)
    types = set()
    for outcome in list_outcomes(expression):
        if isinstance(outcome, op.Operation):
            types.add(_infer_operation_type(outcome))
        elif not (isinstance(outcome, Constant) and outcome.value is None):
            types.add(_infer_formula_type(outcome))
    if types == {"int", "float"}:
        return "float"
    return types.pop() if len(types) == 1 else None


def _infer_operation_type(operation: op.Operation) -> ValueType:
    if isinstance(operation.result_type, str):
        return operation.result_type
    if operation.result_type is op.ResultType.UNSPECIFIED:
        return None
    match operation:
        case op.Impute() | op.Shift():
            return operation.type
        case op.TemporalDifference():
            is_integer = operation.type == "date" or operation.unit == "second"
            return "int" if is_integer else "float"
        case op.Round():
            return "int" if operation.digits <= 0 else "float"
        case op.Aggregate():
            return _infer_formula_type(operation.formula)
    raise NotImplementedError(
        f"{type(operation).__name__} declares {operation.result_type}, "
        "but `_infer_operation_type` has no case for it"
    )


def _infer_formula_type(formula: Formula) -> ValueType:
    match formula:
        case Constant() | Column() | Field() | StepValue():
            return formula.type
        case Arithmetic(operands, operators) if "/" not in operators:
            return _infer_numeric_type(operands)
        case Reduction("COUNT") | Call("CEIL" | "FLOOR" | "TRUNC"):
            return "int"
        case Reduction("STR_JOIN"):
            return "str"
        case (
            Negative(operand)
            | Reduction("MIN" | "MAX" | "ONLY" | "SUM", operand)
            | Call("NULLIF", (operand, _))
        ):
            return _infer_formula_type(operand)
        case Call("ABS" | "MOD", operands):
            return _infer_numeric_type(operands)
    return "float"


def _infer_numeric_type(operands: tuple[Formula, ...]) -> str:
    return "int" if set(map(_infer_formula_type, operands)) == {"int"} else "float"


def extracts_convertible_digits(expression: op.Expression, target_type: ValueType) -> bool:
    """Return whether `expression` extracts digits that always convert to numeric `target_type`."""
    if not isinstance(expression, op.Extract) or target_type not in NUMERIC:
        return False
    if expression.group or expression.regex not in DIGIT_SEQUENCE_REGEXES:
        return False
    return all(
        convert_constant(handler, target_type) for handler in expression.get_handlers() if handler
    )


def format_number(number: float) -> str:
    """Return the shortest positional notation of `number`, as yamaa converts it to text."""
    if isinstance(number, int):
        return str(number)
    text = repr(number)
    if "e" in text:
        text = format(Decimal(text), "f")
    return text.removesuffix(".0")


def convert_constant(constant: Constant, target_type: ValueType) -> Constant | None:
    """Return `constant` converted to `target_type`, or None if the conversion fails."""
    value = constant.value
    if value is None or target_type is None or constant.type == target_type:
        return constant
    if isinstance(value, bool):
        return None
    if target_type == "str":
        return Constant(value if isinstance(value, str) else format_number(value), target_type)
    if target_type in NUMERIC:
        return _convert_to_number(value, target_type)
    if constant.type == "str" and _is_valid_temporal_text(str(value), target_type):
        return Constant(value, target_type)
    return None


def convert_result(
    constant: Constant, target_type: ValueType, unconvertible: op.Handler
) -> Constant | None:
    """Return the value that a derivation stores for `constant`, or None if the run fails."""
    converted = convert_constant(constant, target_type)
    return converted or (unconvertible and convert_constant(unconvertible, target_type))


def _convert_to_number(value: str | float, target_type: str) -> Constant | None:
    if isinstance(value, str) and not _NUMBER_PATTERN.fullmatch(value):
        return None
    number = value if isinstance(value, int) else float(value)
    if target_type == "int" and number % 1:
        return None
    return Constant(number, target_type)


def _is_valid_temporal_text(text: str, temporal_type: str) -> bool:
    if not _TEMPORAL_PATTERNS[temporal_type].fullmatch(text):
        return False
    parser = time if temporal_type == "time" else datetime
    try:
        parser.fromisoformat(text)
    except ValueError:
        return False
    return True
