"""Operations that read the other rows of a partition."""

from ...model import operations as op
from ...model.formulas import AllOf, Comparison, Condition, IsMissing, Not
from ...prose.tree import THE
from ..conditions import describe_filter
from ..context import RenderContext
from ..ordering import describe_missing_ranks, describe_preference
from ..phrases import Phrase
from ..values import quote_text
from ..window_scopes import (
    describe_group_clause,
    describe_window_operation,
)


def describe_row_number(operation: op.RowNumber, context: RenderContext) -> Phrase:
    return describe_window_operation(t"{THE} sequence number", operation.window, context)


def describe_rank(rank: op.Rank, context: RenderContext) -> Phrase:
    tie_example = "1, 1, 2" if rank.dense else "1, 1, 3"
    return describe_window_operation(t"{THE} rank (ties as {tie_example})", rank.window, context)


def describe_offset_value(operation: op.RowValue, context: RenderContext) -> Phrase:
    offset, noun = operation.offset, context.row_noun
    if offset == -1:
        row = t"the previous {noun}"
    elif offset == 1:
        row = t"the next {noun}"
    elif offset < 0:
        row = t"the {noun} {-offset} places earlier"
    else:
        row = t"the {noun} {offset} places later"
    value = t"{context.reference(operation.source)} from {row}"
    return describe_window_operation(value, operation.window, context)


def describe_carry_forward(operation: op.CarryForward, context: RenderContext) -> Phrase:
    source = context.reference(operation.source)
    relation = "up to and including" if operation.include_current else "before"
    value = t"last non-missing {source} {relation} this {context.row_noun}"
    is_forward = not any(term.descending for term in operation.window.order)
    if operation.include_current and is_forward:
        value = t"last observation carried forward: the {value}"
    return describe_window_operation(t"{THE} {value}", operation.window, context)


def describe_baseline_flag(flag: op.BaselineFlag, context: RenderContext) -> Phrase:
    window, noun = flag.window, context.row_noun
    conditions: list[Condition] = [
        Not(IsMissing(flag.source)),
        Comparison("<=" if flag.inclusive else "<", flag.date, flag.reference),
    ]
    if window.filter:
        conditions.append(window.filter)
    eligibility = AllOf(tuple(conditions))
    order = window.order or (op.OrderTerm(flag.date, descending=False, missing_first=True),)
    preference = describe_preference(order, "last", eligibility, context)
    where_clause = describe_filter(eligibility, context.enter_other_rows())
    row = t"one {noun}{describe_group_clause(window, context)}"
    content = t"{quote_text('Y')} on {row}: that with {preference}, among {noun}s{where_clause}"
    return Phrase(content, describe_missing_ranks(order, "last", eligibility, context))
