"""Tests of a count that only ask whether a record exists."""

import copy
from typing import NamedTuple

from ...analysis.nullability import is_present_on_records
from ...analysis.simplification.nodes import InlinedVariable
from ...model import operations as op
from ...model.formulas import (
    RECORDS,
    AllOf,
    Comparison,
    Condition,
    Constant,
    IsMissing,
    Not,
    Reduction,
    Reference,
)
from ..context import RenderContext
from ..phrases import RenderedCondition
from ..record_matching import (
    describe_matching_records,
    describe_record_filter,
)
from ..window_scopes import describe_partition, describe_window_scope


class CountTest(NamedTuple):
    """A test that is met exactly if `aggregate` selects a record, or exactly if it selects none."""

    aggregate: op.Aggregate
    exists: bool


def match_count_test(condition: Condition, context: RenderContext) -> CountTest | None:
    match condition:
        case (
            Comparison(">" | "<>", InlinedVariable() as count, Constant(0))
            | Comparison(">=", InlinedVariable() as count, Constant(1))
            | Not(IsMissing(InlinedVariable() as count))
            | IsMissing(InlinedVariable() as count)
        ):
            aggregate = count.expression
        case _:
            return None
    if not isinstance(aggregate, op.Aggregate) or aggregate.steps or context.record_sources:
        return None
    match aggregate.formula:
        case Reduction("COUNT", operand) if isinstance(operand, Reference):
            counts_records = operand.name == RECORDS or is_present_on_records(operand, aggregate)
        case _:
            return None
    # A count is missing without a record, but 0 if all its records lack the operand.
    if isinstance(condition, Comparison) and not counts_records:
        conjuncts = filter(None, (aggregate.filter, Not(IsMissing(operand))))
        aggregate = copy.replace(aggregate, filter=AllOf(tuple(conjuncts)))
    return CountTest(aggregate, exists=not isinstance(condition, IsMissing))


def describe_count_test(test: CountTest, context: RenderContext) -> RenderedCondition:
    aggregate, context = test.aggregate, context.enter_operand()
    source, condition = aggregate.source, aggregate.filter
    determiner = "a" if test.exists else "no"
    if source is None:
        noun = ["row", describe_window_scope(context)]
        row = describe_partition(noun, aggregate.group_by, condition, context)
        content = t"there is {determiner} {row}"
    elif aggregate.match is None:
        where_clause = describe_record_filter(source, condition, context)
        content = t"this row's group has {determiner} record{where_clause}"
    else:
        record = describe_matching_records(
            "record", source, aggregate.match, aggregate.range, condition, context
        )
        content = t"{context.links.get_source_link(source)} has {determiner} {record}"
    # Without parentheses, a following test would seem to be one of the record's criteria.
    return RenderedCondition(content, has_and=True, has_or=True)
