"""Aggregates over the records of another dataset, of a group, or over this dataset's own rows."""

import copy
from functools import partial

from ...analysis.boolean_logic import BranchAssumptions
from ...analysis.nullability import is_present_on_records
from ...analysis.signs import find_signs
from ...model import formulas as tree
from ...model import operations as op
from ...model.base import walk_nodes
from ...model.formulas import RECORDS, Field, Reduction, StepValue
from ...prose.tree import THE, InlineContent, Prose, build_notes, build_sentence, flatten_content
from ..comparators import get_superlative
from ..context import RenderContext
from ..derivations import describe_steps
from ..formulas import FormulaRenderer
from ..join_notes import flush_explanations
from ..ordering import describe_order
from ..phrases import Phrase
from ..record_matching import (
    describe_matching_records,
    describe_record,
    describe_record_filter,
    describe_records,
)
from ..terms import STOPS_THE_RUN
from ..values import describe_number, describe_text_order, quote_text
from ..window_scopes import describe_partition, describe_window_scope

_STATISTIC_NAMES = frozendict(
    SUM="sum",
    MEAN="mean",
    MEDIAN="median",
    Q1="first quartile",
    Q3="third quartile",
    STDDEV="standard deviation",
    VARIANCE="variance",
    GEOMEAN="geometric mean",
)
_PREPOSITIONS = frozendict(MIN=" among", MAX=" among", COUNT=" among", STR_JOIN=", from")
_INTERPOLATION_NOTE = "it is interpolated as R does by default (type 7), unlike SAS"
_SAMPLE_NOTE = "the divisor is n - 1, so a single value gives missing"
_METHOD_NOTES: frozendict[str, InlineContent] = frozendict(
    Q1=_INTERPOLATION_NOTE,
    Q3=_INTERPOLATION_NOTE,
    QUANTILE=_INTERPOLATION_NOTE,
    STDDEV=_SAMPLE_NOTE,
    VARIANCE=_SAMPLE_NOTE,
    GEOMEAN=t"a value of 0 or less {STOPS_THE_RUN}",
)


def describe_aggregate(aggregate: op.Aggregate, context: RenderContext) -> Phrase:
    aggregate = _inline_last_step(aggregate)
    if aggregate.source:
        record_context = context.enter_records(aggregate.source)
    else:
        record_context = context.enter_other_rows()
    if aggregate.filter and not _has_steps_before_filter(aggregate):
        record_context = record_context.enter_branch(BranchAssumptions((aggregate.filter,)))
    renderer = FormulaRenderer(
        record_context, partial(_describe_reduction, aggregate, record_context)
    )
    content = _describe_value(aggregate, renderer, context)
    notes = [
        renderer.get_missing_note(),
        *renderer.get_notes(),
        *_describe_methods(aggregate, record_context),
    ]
    if not aggregate.steps:
        return Phrase(content, notes)
    # After the steps, the notes would seem to apply to the last step.
    steps = flush_explanations(context) + _describe_step_list(aggregate, record_context)
    return Phrase(content, details=build_notes(notes) + steps)


def _inline_last_step(aggregate: op.Aggregate) -> op.Aggregate:
    """Inline an arithmetic last step: `the sum of (DOSE * DAYS)` is clearer than its name."""
    match aggregate.formula, aggregate.steps:
        case Reduction(function, StepValue(name)), (*other_steps, step) if step.name == name:
            formula = step.derivation.expression
            has_conversion = step.type not in (None, "float") or step.derivation.unconvertible
            may_be_named = aggregate.order or _has_steps_before_filter(aggregate)
            if isinstance(formula, tree.Arithmetic) and not has_conversion and not may_be_named:
                reduction = Reduction(function, formula)
                return copy.replace(aggregate, formula=reduction, steps=tuple(other_steps))
    return aggregate


def _has_steps_before_filter(aggregate: op.Aggregate) -> bool:
    """Return whether the filter reads a step, so that the steps also run on dropped records."""
    return any(
        isinstance(node, StepValue) for node in walk_nodes((aggregate.filter, aggregate.range))
    )


def _describe_value(
    aggregate: op.Aggregate, renderer: FormulaRenderer, context: RenderContext
) -> InlineContent:
    formula = aggregate.formula
    if not isinstance(formula, Reduction):
        preposition = ", over"
    elif _is_record_count(formula) or _counts_every_record(aggregate, formula):
        return _omit_article(t"{THE} number of {_describe_scope(aggregate, context)}", context)
    elif formula.function == "ONLY":
        operand = renderer.render_top_level(formula)
        return t"{operand} of the {_describe_scope(aggregate, context, is_plural=False)}"
    else:
        preposition = _PREPOSITIONS.get(formula.function, " over")
    value = renderer.render_top_level(formula)
    return _omit_article(t"{value}{preposition} the {_describe_scope(aggregate, context)}", context)


def _omit_article(content: InlineContent, context: RenderContext) -> InlineContent:
    """Return `content` without its leading article, if it is a whole rule and not an operand."""
    first, second, *others = flatten_content([content])
    is_number = isinstance(second, str) and not second.strip()  # As in "the 0.9 quantile".
    if context.result_type and first is THE and isinstance(second, str) and not is_number:
        return [second.lstrip(), *others]
    return content


def _counts_every_record(aggregate: op.Aggregate, reduction: Reduction) -> bool:
    """Return whether `reduction` counts a value that each selected record has."""
    if reduction.function != "COUNT" or aggregate.distinct:
        return False
    return is_present_on_records(reduction.operand, aggregate)


def _describe_scope(
    aggregate: op.Aggregate, context: RenderContext, is_plural: bool = True
) -> InlineContent:
    """Describe the rows or records that `aggregate` reduces, without an article."""
    source, condition = aggregate.source, aggregate.filter
    if source is None:
        rows = ["rows" if is_plural else "row", describe_window_scope(context)]
        return describe_partition(rows, aggregate.group_by, condition, context)
    noun = describe_records(source, context) if is_plural else describe_record(source, context)
    if aggregate.match is None:
        return t"{noun} of this row's group{describe_record_filter(source, condition, context)}"
    return describe_matching_records(
        noun, source, aggregate.match, aggregate.range, condition, context
    )


def _describe_reduction(
    aggregate: op.Aggregate, context: RenderContext, reduction: Reduction, operand: InlineContent
) -> InlineContent:
    if _is_record_count(reduction):
        return t"{THE} number of records"
    values = "different values" if aggregate.distinct else "non-missing values"
    match reduction.function:
        case "COUNT":
            return t"{THE} number of {values} of {operand}"
        case "ONLY" if reduction is aggregate.formula:
            return operand
        case "ONLY":
            return t"{THE} one value of {operand}"
        case "QUANTILE":
            return t"{THE} {describe_number(aggregate.quantile or 0)} quantile of {operand}"
        case "STR_JOIN":
            separator = quote_text(aggregate.separator) if aggregate.separator else "nothing"
            content = t"{THE} {values} of {operand} joined with {separator} between them"
            if aggregate.order:
                return t"{content}, in order of {describe_order(aggregate.order, context)}"
            return content
        case "MIN" | "MAX":
            adjective = get_superlative(reduction.operand, is_greatest=reduction.function == "MAX")
            return t"{THE} {adjective} {operand}{describe_text_order(reduction.operand)}"
    return t"{THE} {_STATISTIC_NAMES[reduction.function]} of {operand}"


def _describe_methods(aggregate: op.Aggregate, context: RenderContext) -> list[InlineContent]:
    """Return the notes on how the reducers compute their results."""
    nodes = walk_nodes(aggregate.formula)
    functions = [
        node.function
        for node in nodes
        if isinstance(node, Reduction) and not _is_guarded_geometric_mean(node, context)
    ]
    notes: list[InlineContent] = [*dict.fromkeys(map(_METHOD_NOTES.get, functions))]
    if "STR_JOIN" in functions and aggregate.order and aggregate.distinct:
        notes.append("a repeated value keeps its first place")
    return notes


def _is_guarded_geometric_mean(reduction: Reduction, context: RenderContext) -> bool:
    """Return whether `reduction` is a GEOMEAN whose filter selects only positive operands."""
    is_geometric_mean = reduction.function == "GEOMEAN"
    return is_geometric_mean and find_signs(reduction.operand, context.assumptions) <= {1}


def _describe_step_list(aggregate: op.Aggregate, context: RenderContext) -> Prose:
    scope: InlineContent = "each record, before that condition is tested"
    if not _has_steps_before_filter(aggregate):
        scope = f"each such {context.row_noun}"
    return build_sentence(t"for {scope}:{describe_steps(aggregate.steps, context)}")


def _is_record_count(reduction: Reduction) -> bool:
    return isinstance(reduction.operand, Field) and reduction.operand.name == RECORDS
