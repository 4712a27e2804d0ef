"""Simplification of conditions. Filters and branches treat an unknown result as false."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ...model.base import walk_nodes
from ...model.formulas import (
    MISSING,
    NUMERIC,
    AllOf,
    AnyOf,
    Comparison,
    Condition,
    Constant,
    Formula,
    InRange,
    IsMissing,
    Not,
    OneOf,
    Reference,
)
from ..boolean_logic import (
    COMPARISON_FUNCTIONS,
    MIRRORED_OPERATORS,
    implies_not_missing,
    normalize_condition,
)

type _Merger = Callable[[Condition, Condition], Condition | None]


class NullSafeEquality(NamedTuple):
    """`left = right OR (left IS NULL AND right IS NULL)`."""

    left: Formula
    right: Formula


def simplify_condition(condition: Condition) -> Condition:
    """Return a condition that is true exactly when `condition` is true.

    False and unknown may be exchanged, so never negate the result: simplify `Not(condition)`.
    Every formula of `condition` remains in the result, so both fail on the same records.
    """
    return _simplify_normalized(normalize_condition(condition))


def match_null_safe_equality(condition: Condition) -> NullSafeEquality | None:
    """Return the operands if the simplified `condition` is a null-safe equality."""
    match condition:
        case AnyOf((Comparison("=", left, right), AllOf(tests))) | AnyOf(
            (AllOf(tests), Comparison("=", left, right))
        ) if set(tests) == {IsMissing(left), IsMissing(right)}:
            return NullSafeEquality(left, right)
    return None


def _simplify_normalized(condition: Condition) -> Condition:
    match condition:
        case AllOf(operands):
            return _simplify_group(AllOf, operands, _merge_conjuncts)
        case AnyOf(operands):
            return _simplify_group(AnyOf, operands, _merge_disjuncts)
        case Comparison(comparator, Constant() as left, right) if not isinstance(right, Constant):
            return Comparison(MIRRORED_OPERATORS[comparator], right, left)
        case OneOf(operand, (value,)):
            return Comparison("=", operand, value)
        case Not(OneOf(operand, (value,))):
            return Comparison("<>", operand, value)
    return condition


def _simplify_group(
    group_class: type[AllOf | AnyOf], operands: Sequence[Condition], merge: _Merger
) -> Condition:
    merged: list[Condition] = []
    for simplified in map(_simplify_normalized, operands):
        nested = simplified.conditions if isinstance(simplified, group_class) else (simplified,)
        for operand in nested:
            _insert_operand(merged, operand, merge)
    if len(merged) == 1:
        return merged[0]
    return group_class(tuple(merged))


def _insert_operand(operands: list[Condition], operand: Condition, merge: _Merger) -> None:
    """Add `operand` to `operands`, in place of all those with which it merges."""
    insert_index = len(operands)
    for index in reversed(range(len(operands))):
        if merged := merge(operands[index], operand):
            del operands[index]
            operand, insert_index = merged, index
    operands.insert(insert_index, operand)


def _merge_conjuncts(first: Condition, second: Condition) -> Condition | None:
    if _implies(first, second):
        return first
    if _implies(second, first):
        return second
    if union := _unite_memberships(*(_get_exclusion(item) for item in (first, second))):
        return Not(union)
    return _merge_bounds(first, second) or _merge_bounds(second, first)


def _merge_disjuncts(first: Condition, second: Condition) -> Condition | None:
    if first == second or _implies_by_constants(second, first):
        return first
    if _implies_by_constants(first, second):
        return second
    return _unite_memberships(_get_membership(first), _get_membership(second))


def _implies(premise: Condition, conclusion: Condition) -> bool:
    match conclusion:
        case Not(IsMissing(operand)) if isinstance(operand, Reference):
            return implies_not_missing(premise, operand) and operand in walk_nodes(premise)
    return premise == conclusion or _implies_by_constants(premise, conclusion)


def _implies_by_constants(premise: Condition, conclusion: Condition) -> bool:
    """Return whether the constants that both compare with one operand prove the implication."""
    if not isinstance(conclusion, Comparison) or not isinstance(conclusion.right, Constant):
        return False
    bound, is_met = conclusion.right, COMPARISON_FUNCTIONS[conclusion.operator]
    membership = _get_membership(premise)
    if membership and membership.operand == conclusion.left:
        return all(
            isinstance(value, Constant)
            and _are_comparable(value, bound)
            and is_met(value.value, bound.value)
            for value in membership.values
        )
    match premise:
        case Comparison("<" | "<=" | ">" | ">=" as comparator, operand, Constant() as limit):
            has_same_direction = comparator[0] == conclusion.operator.rstrip("=")
            if operand == conclusion.left and has_same_direction and _are_comparable(limit, bound):
                is_strict = comparator in ("<", ">")
                return is_met(limit.value, bound.value) or (is_strict and limit == bound)
    return False


def _are_comparable(first: Constant, second: Constant) -> bool:
    """Return whether Python compares the values of both constants as yamaa does."""
    types = {first.type, second.type}
    return types == {"str"} or types <= {*NUMERIC}


def _get_membership(condition: Condition) -> OneOf | None:
    """Return `condition` as a `OneOf` of non-missing constants, if it is `=` or `IN`."""
    if isinstance(condition, Comparison) and condition.operator == "=":
        condition = OneOf(condition.left, (condition.right,))
    if not isinstance(condition, OneOf):
        return None
    if all(isinstance(value, Constant) and value != MISSING for value in condition.values):
        return condition
    return None


def _get_exclusion(condition: Condition) -> OneOf | None:
    """Return the constants that `condition` excludes, if it is `<>` or `NOT IN`."""
    if not isinstance(condition, Comparison | Not):
        return None
    return _get_membership(normalize_condition(condition, negate=True))


def _unite_memberships(first: OneOf | None, second: OneOf | None) -> OneOf | None:
    if first and second and first.operand == second.operand:
        return OneOf(first.operand, tuple(dict.fromkeys(first.values + second.values)))
    return None


def _merge_bounds(lower: Condition, upper: Condition) -> InRange | None:
    """Return the range if `lower` is `low <= X` and `upper` is `X <= high`, in either notation."""
    match _get_ordered_operands(lower), _get_ordered_operands(upper):
        case (low, operand), (other, high) if operand == other and not isinstance(other, Constant):
            return InRange(operand, low, high)
    return None


def _get_ordered_operands(condition: Condition) -> tuple[Formula, Formula] | None:
    """Return the lesser and the greater operand of a `<=` or `>=` comparison."""
    match condition:
        case Comparison("<=", lesser, greater) | Comparison(">=", greater, lesser):
            return lesser, greater
    return None
