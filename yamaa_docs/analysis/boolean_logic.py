"""Three-valued logic: the result of a condition is unknown if an operand is missing."""

from collections.abc import Callable
from operator import eq, ge, gt, le, lt, ne
from typing import Any, NamedTuple

from ..model.formulas import (
    MISSING,
    AllOf,
    AnyOf,
    Arithmetic,
    BooleanLiteral,
    Call,
    Comparison,
    Condition,
    Formula,
    InRange,
    IsMissing,
    Like,
    Negative,
    Not,
    OneOf,
    Reference,
)

COMPARISON_FUNCTIONS: frozendict[str, Callable[[Any, Any], bool]] = frozendict(
    {"=": eq, "<>": ne, "<": lt, "<=": le, ">": gt, ">=": ge}
)
MIRRORED_OPERATORS = frozendict({"<": ">", "<=": ">=", ">": "<", ">=": "<=", "=": "=", "<>": "<>"})
_NEGATED_OPERATORS = {"=": "<>", "<>": "=", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}


def normalize_condition(condition: Condition, negate: bool = False) -> Condition:
    """Return `condition`, negated if `negate`, in negation normal form with flattened groups.

    De Morgan's laws hold in three-valued logic, so an unknown result stays unknown.
    """
    match condition:
        case Not(negated):
            return normalize_condition(negated, not negate)
        case AllOf(operands) | AnyOf(operands):
            group_class = AllOf if isinstance(condition, AllOf) != negate else AnyOf
            flattened: list[Condition] = []
            for operand in operands:
                normalized = normalize_condition(operand, negate)
                if isinstance(normalized, group_class):
                    flattened += normalized.conditions
                else:
                    flattened.append(normalized)
            return group_class(tuple(flattened))
        case Comparison(operator, left, right) if negate:
            return Comparison(_NEGATED_OPERATORS[operator], left, right)
        case BooleanLiteral(value):
            return BooleanLiteral(value != negate)
    return Not(condition) if negate else condition


def split_conjuncts(condition: Condition) -> tuple[Condition, ...]:
    """Return the conjuncts of the normalized `condition`."""
    normalized = normalize_condition(condition)
    return normalized.conditions if isinstance(normalized, AllOf) else (normalized,)


def is_two_valued(condition: Condition) -> bool:
    """Return whether `condition` is always true or false, and never unknown."""
    match condition:
        case Not(negated):
            return is_two_valued(negated)
        case AllOf(operands) | AnyOf(operands):
            return all(map(is_two_valued, operands))
    return isinstance(condition, (IsMissing, BooleanLiteral))


def implies_not_missing(condition: Condition | None, reference: Reference) -> bool:
    """Return whether `condition` can be true only if `reference` is not missing."""
    return condition is not None and _implies_not_missing(normalize_condition(condition), reference)


def _implies_not_missing(condition: Condition, reference: Reference) -> bool:
    match condition:
        case AllOf(operands):
            return any(_implies_not_missing(operand, reference) for operand in operands)
        case AnyOf(operands):
            return all(_implies_not_missing(operand, reference) for operand in operands)
        case BooleanLiteral() | IsMissing():
            return False
        case Not(IsMissing(operand)):
            return _propagates_missing(operand, reference)
        case Not(InRange(operand)) | OneOf(operand):
            return _propagates_missing(operand, reference)
        case Not(negated):
            return _implies_not_missing(negated, reference)
        case Comparison(_, left, right) | Like(left, right):
            return _propagates_missing(left, reference) or _propagates_missing(right, reference)
        case InRange(operand, low, high):
            return any(_propagates_missing(bound, reference) for bound in (operand, low, high))
    return _propagates_missing(condition.operand, reference)


def _propagates_missing(formula: Formula, reference: Reference) -> bool:
    """Return whether `formula` is missing whenever `reference` is."""
    match formula:
        case Negative(operand) | Call("NULLIF", (operand, _)):
            return _propagates_missing(operand, reference)
        case Arithmetic(operands) | Call(_, operands):
            return any(_propagates_missing(operand, reference) for operand in operands)
    return formula in (reference, MISSING)


class BranchAssumptions(NamedTuple):
    """The conditions that are known to be true, or not true, within a branch of a `case`."""

    true_conditions: tuple[Condition, ...] = ()
    non_true_conditions: tuple[Condition, ...] = ()
    """The conditions that are false or unknown."""

    def is_present(self, reference: Reference) -> bool:
        """Return whether the assumptions imply that `reference` is not missing."""
        if not (self.true_conditions or self.non_true_conditions):
            return False
        if Not(IsMissing(reference)) in self.get_non_false_conjuncts():
            return True
        return implies_not_missing(AllOf(self.true_conditions), reference)

    def implies_order(self, lower: Formula, upper: Formula) -> bool:
        """Return whether `lower` is at most `upper`, unless one of them is missing."""
        comparisons = (
            *(Comparison(operator, lower, upper) for operator in ("<", "<=")),
            *(Comparison(operator, upper, lower) for operator in (">", ">=")),
        )
        return any(conjunct in comparisons for conjunct in self.get_non_false_conjuncts())

    def get_non_false_conjuncts(self) -> tuple[Condition, ...]:
        """Return the conjuncts that are true or unknown."""
        return split_conjuncts(AllOf((*self.true_conditions, *map(Not, self.non_true_conditions))))
