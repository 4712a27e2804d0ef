"""The signs that a numeric formula can have within a branch, unless the formula is missing."""

from collections.abc import Callable
from functools import reduce
from itertools import pairwise
from math import inf

from ..model import formulas as tree
from ..model.base import walk_nodes
from ..model.formulas import Condition, Constant, Formula
from .boolean_logic import (
    COMPARISON_FUNCTIONS,
    MIRRORED_OPERATORS,
    BranchAssumptions,
    normalize_condition,
)

type Signs = frozenset[int]
"""A subset of -1, 0 and 1. It may hold a sign that cannot occur, but omits none that can."""

_ALL_SIGNS: Signs = frozenset({-1, 0, 1})
_ZERO = Constant.from_value(0)


def find_signs(formula: Formula, assumptions: BranchAssumptions) -> Signs:
    """Return the possible signs of `formula` under `assumptions`."""
    return _infer_signs(formula, assumptions) & _find_guarded_signs(formula, _ZERO, assumptions)


def find_difference_signs(left: Formula, right: Formula, assumptions: BranchAssumptions) -> Signs:
    """Return the possible signs of `left - right` under `assumptions`."""
    signs = _add_signs(find_signs(left, assumptions), _negate_signs(find_signs(right, assumptions)))
    signs &= _find_guarded_signs(left, right, assumptions)
    return signs & _negate_signs(_find_guarded_signs(right, left, assumptions))


def _infer_signs(formula: Formula, assumptions: BranchAssumptions) -> Signs:
    """Return the signs that the outermost operator of `formula` can give for its operands."""
    match formula:
        case Constant(int() | float() as number):
            return frozenset({_get_sign(number)})
        case tree.Negative(operand):
            return _negate_signs(find_signs(operand, assumptions))
        case tree.Call("EXP"):
            return frozenset({1})
        case tree.Call("ABS", (operand,)):
            return frozenset(map(abs, find_signs(operand, assumptions)))
        case tree.Call("SQRT", (operand,)):
            return find_signs(operand, assumptions) - {-1}
        case tree.Call("NULLIF", (operand, null_value)):
            signs = find_signs(operand, assumptions)
            return signs - {0} if _get_number(null_value) == 0 else signs
        case tree.Call("POWER", (base, exponent)):
            signs, power = find_signs(base, assumptions), _get_number(exponent)
            is_even = power is not None and power % 2 == 0
            return frozenset({1, *(map(abs, signs) if is_even else signs)})
        case tree.Arithmetic(operands, ("*" | "/", *_)):
            return reduce(_multiply_signs, (find_signs(each, assumptions) for each in operands))
        case tree.Arithmetic((left, right), ("-",)):
            return find_difference_signs(left, right, assumptions)
        case tree.Arithmetic((left, right), ("+",)):
            if _get_number(left) is not None:
                left, right = right, left
            return find_difference_signs(left, tree.Negative(right), assumptions)
        case tree.Arithmetic(operands, operators):
            terms = (
                term if operator == "+" else tree.Negative(term)
                for operator, term in zip(("+", *operators), operands, strict=True)
            )
            return reduce(_add_signs, (find_signs(term, assumptions) for term in terms))
    return _ALL_SIGNS


def _find_guarded_signs(left: Formula, right: Formula, assumptions: BranchAssumptions) -> Signs:
    """Return the signs of `left - right` that the tests of `left` in `assumptions` allow."""
    if not any(assumptions):
        return _ALL_SIGNS
    guard = tree.AllOf(assumptions.get_non_false_conjuncts())
    limit = _get_number(right)
    if limit is None:
        # Only the order of `left` and `right` is known, so `right` is taken as the origin.
        return frozenset(
            sign
            for sign in _ALL_SIGNS
            if _can_hold(guard, left, sign, lambda operand: 0 if operand == right else None)
        )
    # A test has one result between two adjacent constants, so one sample stands for that interval.
    numbers = (number for number in map(_get_number, walk_nodes(guard)) if number is not None)
    limits = sorted({limit, *numbers})
    samples = (-inf, *limits, *((low + high) / 2 for low, high in pairwise(limits)), inf)
    return frozenset(
        _get_sign(sample - limit)
        for sample in samples
        if _can_hold(guard, left, sample, _get_number)
    )


def _can_hold(
    condition: Condition,
    formula: Formula,
    value: float,
    get_limit: Callable[[Formula], float | None],
) -> bool:
    """Return False only if the normalized `condition` is false where `formula` equals `value`.

    `get_limit` returns the value of an operand that `formula` is compared with, or None if unknown.
    """

    def can_hold(operand: Condition) -> bool:
        return _can_hold(operand, formula, value, get_limit)

    match condition:
        case tree.AllOf(operands):
            return all(map(can_hold, operands))
        case tree.AnyOf(operands):
            return any(map(can_hold, operands))
        case tree.IsMissing(operand):
            return operand != formula
        case tree.Comparison(operator, left, right) if formula in (left, right):
            if left != formula:
                operator, right = MIRRORED_OPERATORS[operator], left
            limit = get_limit(right)
            return limit is None or COMPARISON_FUNCTIONS[operator](value, limit)
        case tree.InRange() | tree.OneOf():
            return can_hold(_expand_to_comparisons(condition))
        case tree.Not(tree.InRange() | tree.OneOf() as negated):
            return can_hold(normalize_condition(_expand_to_comparisons(negated), negate=True))
    return True


def _expand_to_comparisons(condition: tree.InRange | tree.OneOf) -> Condition:
    operand = condition.operand
    if isinstance(condition, tree.OneOf):
        return tree.AnyOf(tuple(tree.Comparison("=", operand, each) for each in condition.values))
    low, high = condition.low, condition.high
    return tree.AllOf((tree.Comparison(">=", operand, low), tree.Comparison("<=", operand, high)))


def _get_number(node: object) -> float | None:
    match node:
        case Constant(int() | float() as number):
            return number
        case tree.Negative(operand) if (magnitude := _get_number(operand)) is not None:
            return -magnitude
    return None


def _get_sign(number: float) -> int:
    return (number > 0) - (number < 0)


def _negate_signs(signs: Signs) -> Signs:
    return frozenset(-sign for sign in signs)


def _multiply_signs(first: Signs, second: Signs) -> Signs:
    return frozenset(left * right for left in first for right in second)


def _add_signs(first: Signs, second: Signs) -> Signs:
    if -1 in _multiply_signs(first, second):
        return _ALL_SIGNS
    return frozenset(left or right for left in first for right in second)
