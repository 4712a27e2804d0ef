"""A search for inputs that are likely to satisfy conditions.

The estimates here only choose inputs. No result, and no branch taken, comes from them.
"""

import operator
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from enum import Enum
from typing import Any

from ..analysis.boolean_logic import COMPARISON_FUNCTIONS
from ..model import formulas as tree
from ..model import operations as op
from .regex_samples import convert_like_pattern, extract_text, search_text
from .slices import Assignment, Content, Slice

type Goal = tuple[tree.Condition, bool]
"""A condition, and whether it should be true, or else false or unknown."""


class Estimate(Enum):
    OPAQUE = "only the engine can evaluate it"


OPAQUE = Estimate.OPAQUE
_MAX_STEP_COUNT = 3000
_ARITHMETIC_FUNCTIONS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
}


def estimate_value(rule_slice: Slice, node: object, values: Assignment) -> Content | Estimate:
    def estimate(operand: object) -> Any:
        return estimate_value(rule_slice, operand, values)

    if definition := rule_slice.get_definition(node):
        value = estimate(definition[1].expression)
        if isinstance(value, str) and definition[0] in tree.NUMERIC:
            with suppress(ValueError):
                return float(value)
            return OPAQUE
        return value  # type: ignore[no-any-return]
    match node:
        case tree.Constant(value):
            return value
        case tree.Column(name):
            return values.get(name, OPAQUE)
        case op.LetterCase(source, "upper", missing=tree.MISSING):
            value = estimate(source)
            return value.upper() if isinstance(value, str) else value
        case op.Extract(source, regex, group, missing, no_match):
            value = estimate(source)
            if value is None:
                return missing.value
            is_found = search_text(regex, value) if isinstance(value, str) else None
            if is_found:
                return extract_text(regex, value, group)
            return no_match.value if no_match and is_found is False else OPAQUE
        case tree.Negative(operand) | tree.Call("ABS", (operand,)):
            value = estimate(operand)
            if not isinstance(value, int | float):
                return None if value is None else OPAQUE
            return -value if isinstance(node, tree.Negative) else abs(value)
        case tree.Arithmetic(operands, operators):
            numbers = list(map(estimate, operands))
            if not all(isinstance(number, int | float) for number in numbers):
                return None if None in numbers else OPAQUE
            with suppress(ArithmeticError):
                total: float = numbers[0]
                for symbol, number in zip(operators, numbers[1:], strict=True):
                    total = _ARITHMETIC_FUNCTIONS[symbol](total, number)
                return total
    return OPAQUE


def estimate_truth(
    rule_slice: Slice, condition: tree.Condition, values: Assignment
) -> bool | Estimate | None:
    """Return the three-valued truth of `condition`, where None is unknown."""

    def compare(symbol: str, left: object, right: object) -> bool | Estimate | None:
        first, second = (estimate_value(rule_slice, node, values) for node in (left, right))
        if first is None or second is None:
            return None
        if OPAQUE in (first, second) or isinstance(first, str) != isinstance(second, str):
            return OPAQUE
        return COMPARISON_FUNCTIONS[symbol](first, second)

    match condition:
        case tree.BooleanLiteral(value):
            return value
        case tree.Comparison(symbol, left, right):
            return compare(symbol, left, right)
        case tree.IsMissing(operand):
            content = estimate_value(rule_slice, operand, values)
            return OPAQUE if content is OPAQUE else content is None
        case tree.OneOf(operand, members):
            return _combine_truths([compare("=", operand, member) for member in members], True)
        case tree.InRange(operand, low, high):
            truths = [compare(">=", operand, low), compare("<=", operand, high)]
            return _combine_truths(truths, False)
        case tree.Not(inner):
            truth = estimate_truth(rule_slice, inner, values)
            return not truth if isinstance(truth, bool) else truth
        case tree.AllOf(conditions) | tree.AnyOf(conditions):
            truths = [estimate_truth(rule_slice, inner, values) for inner in conditions]
            return _combine_truths(truths, isinstance(condition, tree.AnyOf))
    text = estimate_value(rule_slice, condition.operand, values)
    regex = get_regex(condition)
    if not isinstance(text, str) or regex is None:
        return None if text is None else OPAQUE
    is_found = search_text(regex, text)
    return OPAQUE if is_found is None else is_found


def get_regex(condition: tree.Like | tree.Matches) -> str | None:
    if isinstance(condition, tree.Matches):
        return condition.regex
    if isinstance(condition.pattern, tree.Constant) and isinstance(condition.pattern.value, str):
        return convert_like_pattern(condition.pattern.value, condition.escape)
    return None


def _combine_truths(truths: list[bool | Estimate | None], dominant: bool) -> bool | Estimate | None:
    return next((truth for truth in (dominant, OPAQUE, None) if truth in truths), not dominant)


class Solver:
    """A backtracking search over the candidate values of each input, in their order."""

    def __init__(self, rule_slice: Slice, list_values: Callable[[str, Assignment], list[Content]]):
        self._slice = rule_slice
        self._list_values = list_values
        self._step_count = 0

    @property
    def is_exhaustive(self) -> bool:
        """Whether the last search ended before its step limit."""
        return self._step_count <= _MAX_STEP_COUNT

    def solve_goals(self, goals: Sequence[Goal]) -> Assignment | None:
        """Return values for the inputs of `goals` that contradict none of them."""
        self._step_count = 0
        conditions = tuple(condition for condition, _ in goals)
        names = [value.name for value in self._slice.find_inputs(conditions)]
        return next(self._extend_assignment(goals, names, {}), None)

    def _extend_assignment(
        self, goals: Sequence[Goal], names: list[str], values: Assignment
    ) -> Iterator[Assignment]:
        self._step_count += 1
        open_goals = []
        for condition, expected in goals:
            truth = estimate_truth(self._slice, condition, values)
            if truth is OPAQUE:
                open_goals.append((condition, expected))
            elif bool(truth) != expected:
                return
        if not names or not open_goals:
            yield values
            return
        for value in self._list_values(names[0], values):
            if self.is_exhaustive:
                yield from self._extend_assignment(
                    open_goals, names[1:], values | {names[0]: value}
                )
