"""A test of an inlined `precision`, described as how much of the date was collected."""

from typing import NamedTuple

from ...analysis.simplification.nodes import InlinedVariable
from ...model import operations as op
from ...model.formulas import TEMPORAL, Comparison, Condition, Constant, Formula, Not, OneOf
from ...prose.tree import join_with_conjunction
from ..context import RenderContext
from ..phrases import RenderedCondition

_DATE_LEVELS = ("none", "year", "month", "day")
_DATETIME_LEVELS = (*_DATE_LEVELS, "hour", "minute", "second")


class PrecisionTest(NamedTuple):
    precision: op.Precision
    levels: list[str]
    """The results of `precision` that meet the test, coarsest first."""


def match_precision_test(condition: Condition, _context: RenderContext) -> PrecisionTest | None:
    values: tuple[Formula, ...]
    match condition:
        case Comparison("=" | "<>" as operator, operand, value):
            values, is_negated = (value,), operator == "<>"
        case OneOf(operand, values) | Not(OneOf(operand, values)):
            is_negated = isinstance(condition, Not)
        case _:
            return None
    if not (isinstance(operand, InlinedVariable) and isinstance(operand.expression, op.Precision)):
        return None
    all_levels = _get_levels(operand.expression)
    listed_levels = [value.value if isinstance(value, Constant) else None for value in values]
    if not all(level in all_levels for level in listed_levels):
        return None
    levels = [level for level in all_levels if (level in listed_levels) != is_negated]
    return PrecisionTest(operand.expression, levels) if levels else None


def describe_precision_test(test: PrecisionTest, context: RenderContext) -> RenderedCondition:
    precision, levels = test
    source = context.reference(precision.source)
    if precision.invalid:
        context.log.deferred_notes.append(
            t"{source} counts as missing if it is not an ISO 8601 date"
        )
    alternatives = _describe_levels(levels, _get_levels(precision))
    predicate = t"was collected {join_with_conjunction(alternatives, 'or')}"
    # A partial date that was not imputed is missing, and so has no precision.
    states_presence = precision.source.type in TEMPORAL or "none" in levels
    if states_presence:
        predicate = t"is present and {predicate}"
    return RenderedCondition(t"{source} {predicate}", states_presence, len(alternatives) > 1)


def _get_levels(precision: op.Precision) -> tuple[str, ...]:
    return _DATE_LEVELS if precision.type == "date" else _DATETIME_LEVELS


def _describe_levels(levels: list[str], all_levels: tuple[str, ...]) -> list[str]:
    """Return one phrase for each of `levels`, but only one for a run that ends at the finest."""
    phrases = []
    for level in levels:
        if level == "none":
            phrases.append("with no year")
        elif set(all_levels[all_levels.index(level) :]) <= set(levels):
            return [*phrases, f"at least to the {level}"]
        else:
            phrases.append(f"to the {level} only")
    return phrases
