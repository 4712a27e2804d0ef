"""Sort orders, and the choice of a first or last record.

A `precondition` holds for all sorted rows, and can therefore rule out missing sort values.
"""

from ..analysis.boolean_logic import implies_not_missing
from ..analysis.nullability import is_never_missing, is_required_by_template
from ..analysis.simplification.nodes import InlinedVariable
from ..model.formulas import NUMERIC, TEMPORAL, Condition, Field
from ..model.operations import Order, OrderTerm
from ..prose.tree import InlineContent, join_with_conjunction, join_with_separator
from .context import RenderContext
from .values import is_temporal, is_text


def describe_order(
    order: Order, context: RenderContext, precondition: Condition | None = None
) -> InlineContent:
    """Return `ADT and AVAL (descending)`."""
    return join_with_conjunction([_describe_term(term, precondition, context) for term in order])


def describe_choice(
    order: Order, keep: str, precondition: Condition | None, context: RenderContext
) -> InlineContent:
    """Return `the one with the earliest ADT`, or `the first by DSSTDTC` for text or no type."""
    if all(term.variable.type in (*NUMERIC, *TEMPORAL) for term in order):
        return t"the one with {describe_preference(order, keep, precondition, context)}"
    return t"the {keep} by {describe_order(order, context, precondition)}"


def describe_preference(
    order: Order, keep: str, precondition: Condition | None, context: RenderContext
) -> InlineContent:
    """Return `the earliest ADT, then the highest AVAL`. `keep` is "first" or "last"."""
    terms = []
    for term in order:
        is_lowest = _prefers_lowest(term, keep)
        remarks = []
        if is_text(term.variable) and not isinstance(term.variable, InlinedVariable):
            remarks.append("as text")
        if is_lowest and _can_be_missing_and_highest(term, precondition, context):
            remarks.append("missing last")
        name = _append_remarks(context.reference(term.variable), remarks)
        terms.append(t"the {_get_rank_adjective(term, is_lowest)} {name}")
    return join_with_separator(terms, ", then ")


def describe_missing_ranks(
    order: Order,
    keep: str,
    precondition: Condition | None,
    context: RenderContext,
    noun: str | None = None,
) -> list[InlineContent]:
    """Return a note for each term of `order` whose missing value is preferred as the highest."""
    notes: list[InlineContent] = []
    for term in order:
        if _prefers_lowest(term, keep) or not _can_be_missing_and_highest(
            term, precondition, context
        ):
            continue
        adjective = _get_rank_adjective(term, is_lowest=False)
        name = context.reference(term.variable)
        rank = t"a {noun or context.row_noun} with no {name} counts as {adjective}"
        notes.append(t"{rank}, and so is the one taken" if term is order[0] else rank)
    return notes


def _describe_term(
    term: OrderTerm, precondition: Condition | None, context: RenderContext
) -> InlineContent:
    remarks = []
    if term.descending:
        remarks.append("descending")
    # The sheet shows a variable's type, but nothing else shows that a field sorts as text.
    if isinstance(term.variable, Field) and is_text(term.variable):
        remarks.append("as text")
    if _can_be_missing_and_highest(term, precondition, context):
        remarks.append(f"missing {_get_missing_position(term)}")
    return _append_remarks(context.reference(term.variable), remarks)


def _append_remarks(name: InlineContent, remarks: list[str]) -> InlineContent:
    if remarks:
        return t"{name} ({', '.join(remarks)})"
    return name


def _prefers_lowest(term: OrderTerm, keep: str) -> bool:
    return (keep == "first") != term.descending


def _can_be_missing_and_highest(
    term: OrderTerm, precondition: Condition | None, context: RenderContext
) -> bool:
    """Return whether `term` deviates from the convention that a missing value is the lowest."""
    is_missing_highest = term.missing_first == term.descending
    return is_missing_highest and not _is_never_missing(term, precondition, context)


def _get_missing_position(term: OrderTerm) -> str:
    if term.missing_first:
        return "first"
    return "last"


def _is_never_missing(
    term: OrderTerm, precondition: Condition | None, context: RenderContext
) -> bool:
    if implies_not_missing(precondition, term.variable):
        return True
    template = context.template
    if template and context.in_row_phase and context.analysis.is_filtered_after_windows(template):
        # A row that the template's filter drops afterwards can lack even its keys.
        return not context.record_sources and is_required_by_template(
            template, term.variable, context.dataset
        )
    return is_never_missing(term.variable, context.dataset)


def _get_rank_adjective(term: OrderTerm, is_lowest: bool) -> str:
    if is_temporal(term.variable):
        if is_lowest:
            return "earliest"
        return "latest"
    if is_lowest:
        return "lowest"
    return "highest"
