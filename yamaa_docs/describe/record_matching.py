"""Which records of another dataset match a row, and which one of them is selected."""

import copy
from itertools import permutations

from ..analysis.boolean_logic import split_conjuncts
from ..analysis.simplification.conditions import match_null_safe_equality, simplify_condition
from ..analysis.simplification.nodes import InlinedVariable
from ..model.dataset import SELF
from ..model.formulas import (
    AllOf,
    Column,
    Condition,
    Constant,
    Field,
    IsMissing,
    Not,
    Reference,
    StepValue,
    find_references,
)
from ..model.operations import Expression, KeyPair, Match, Nearest, Range, Selection
from ..prose.tree import (
    InlineContent,
    LinkSpan,
    contains_list,
    join_with_conjunction,
    join_with_separator,
)
from .comparators import describe_order_operator, describe_range
from .conditions import build_where_clause, render_conjuncts
from .context import RenderContext
from .ordering import describe_choice, describe_missing_ranks
from .phrases import RenderedCondition
from .terms import THE_RUN_STOPS

MATCH_REQUIRED_NOTE = t"{THE_RUN_STOPS} if there is none"


def describe_record(source: str, context: RenderContext) -> InlineContent:
    """Return the singular noun for a record of `source`, such as `AE record`."""
    if source == SELF:
        return "row of this dataset"
    return t"{context.links.get_source_link(source)} record"


def describe_records(source: str, context: RenderContext) -> InlineContent:
    """Return the plural noun for the records of `source`, such as `AE records`."""
    if source == SELF:
        return "rows of this dataset"
    return t"{context.links.get_source_link(source)} records"


def describe_matching_records(
    noun: InlineContent,
    source: str,
    match: Match,
    value_range: Range | None,
    condition: Condition | None,
    context: RenderContext,
) -> InlineContent:
    """Return `matching NOUN where ...`, or the keys if `match` is not the join of `source`."""
    if not context.is_joined_input(source) or match != get_join_match(source, context):
        return t"{noun}{describe_match_criteria(source, match, value_range, condition, context)}"
    criteria = describe_match_criteria(source, Match(()), value_range, condition, context)
    return t"matching {noun}{criteria}"


def describe_record_filter(
    source: str, condition: Condition | None, context: RenderContext
) -> InlineContent:
    """Return ` where CONDITION` for the records of `source`, or None if `condition` is None."""
    return describe_match_criteria(source, None, None, condition, context)


def describe_match_criteria(
    source: str,
    match: Match | None,
    value_range: Range | None,
    condition: Condition | None,
    context: RenderContext,
) -> InlineContent:
    """Return the clauses that follow the noun: ` with the same USUBJID where AESER is "Y"`."""
    null_safe_keys: list[KeyPair] = []
    if condition and match and not match.only_shared:
        null_safe_keys, condition = _extract_null_safe_keys(source, condition, context)
    key_fields = [Field(source, pair.field, None) for pair in match.pairs] if match else []
    record_context = _enter_filter(source, (*key_fields, value_range, condition), context)
    key_clause: InlineContent = None
    conjuncts: list[RenderedCondition] = []
    names_row_record = False
    if match:
        match = copy.replace(match, pairs=(*match.pairs, *null_safe_keys))
        key_clause, conjuncts = _describe_keys(source, match, context, record_context)
        names_row_record = _has_row_field_key(match, context)
        key_clause = t"{key_clause}{_describe_null_safety(source, match, null_safe_keys, context)}"
    if value_range:
        conjuncts += _render_range(value_range, context, record_context)
    conjuncts += render_conjuncts(condition, record_context)
    # Directly after "this row's AE record", "where" would seem to select that record.
    separator = ", and" if names_row_record and conjuncts else None
    return t"{key_clause}{separator}{build_where_clause(conjuncts)}"


def _has_row_field_key(match: Match, context: RenderContext) -> bool:
    """Return whether a key of `match` is a same-named field of the row's own record."""
    return any(
        isinstance(value, Field) and _is_same_name_key(pair.field, value, context)
        for pair, value in zip(match.pairs, _resolve_key_values(match, context), strict=True)
    )


def _enter_filter(source: str, criteria: object, context: RenderContext) -> RenderContext:
    """Return the context for `criteria`, in which unambiguous fields of `source` are bare names."""
    references = find_references(criteria)
    step_names = {node.name for node in references if isinstance(node, StepValue)}
    fields = frozenset(
        node
        for node in references
        if isinstance(node, Field)
        and node.source == source
        and node.name not in context.dataset.variables
        and node.name not in step_names
    )
    return context.enter_records(source)._replace(unqualified_fields=fields)


def _extract_null_safe_keys(
    source: str, condition: Condition, context: RenderContext
) -> tuple[list[KeyPair], Condition | None]:
    """Split `condition` into the null-safe equalities of same-named fields, and the rest."""
    keys, other_conjuncts = [], []
    for conjunct in split_conjuncts(simplify_condition(condition)):
        equality = match_null_safe_equality(conjunct) or ()
        pairs = [
            KeyPair(field.name, value)
            for field, value in permutations(equality, 2)
            if isinstance(field, Field)
            and field.source == source
            and not (isinstance(value, Field) and value.source == source)
            and _is_same_name_key(field.name, value, context)
        ]
        keys += pairs
        if not pairs:
            other_conjuncts.append(conjunct)
    return keys, AllOf(tuple(other_conjuncts)) if other_conjuncts else None


def get_join_match(source: str, context: RenderContext) -> Match | None:
    """Return the key of the input `source`. In the row phase, it matches the driver's fields."""
    return context.analysis.get_join(source, context.driver if context.in_row_phase else None)


def describe_selection(
    source: str, selection: Selection, context: RenderContext
) -> list[InlineContent]:
    """Return notes on which of several records is selected, or none if several stop the run."""
    if selection.nearest:
        return _describe_nearest(selection.nearest, context, context.enter_records(source))
    if not selection.keep:
        return []
    order, keep, record_context = selection.order, selection.keep, context.enter_records(source)
    container = "the dataset" if source == SELF else "the input"
    precondition = _build_precondition(selection)
    return [
        t"of several, take {describe_choice(order, keep, precondition, record_context)}",
        *([t"on a tie, take the last in {container}"] if keep == "last" else []),
        *describe_missing_ranks(order, keep, precondition, record_context),
    ]


def describe_row_value(value: Expression, context: RenderContext) -> InlineContent:
    """Describe a `value` of the current row, in a clause about another dataset's record."""
    if isinstance(value, Reference) and not isinstance(value, InlinedVariable):
        if not _is_row_value(value, context):
            return context.reference(value)
        if outer_owner := _find_outer_owner(value, context):
            return t"{context.get_link(value)} of {outer_owner}"
        is_record_value = context.in_lookup_step and not isinstance(value, Column)
        owner = "record" if is_record_value else "row"
        return t"this {owner}'s {context.get_link(value)}"
    phrase = context.enter_operand().describe_expression(value)
    context.log.deferred_notes += [
        t"in the value to match, {note}" for note in phrase.notes if note
    ]
    if isinstance(value, Constant) or contains_list(phrase.content):
        return phrase.content
    # The parentheses separate the words of the expression from those of the condition.
    if outer_owner := _find_outer_owner(value, context):
        return t"({phrase.content}) of {outer_owner}"
    return t"this row's ({phrase.content})"


def _find_outer_owner(value: Expression, context: RenderContext) -> str | None:
    """Return the noun phrase for the outer record, if a nested lookup matches on its `value`."""
    if context.target.kind != "lookup" or context.in_lookup_step:
        return None
    return next(filter(None, map(context.find_outer_owner, find_references(value))), None)


def _describe_null_safety(
    source: str, match: Match, null_safe_keys: list[KeyPair], context: RenderContext
) -> InlineContent:
    if not null_safe_keys:
        return None
    if len(null_safe_keys) == len(match.pairs):
        return " (missing matches missing)"
    names = [context.links.get_key_link(source, pair.field) for pair in null_safe_keys]
    return t" (missing matches missing for {join_with_conjunction(names)})"


def _is_same_name_key(field_name: str, value: Expression, context: RenderContext) -> bool:
    if not isinstance(value, Reference) or isinstance(value, InlinedVariable):
        return False
    return value.name == field_name and _is_row_value(value, context)


def _describe_keys(
    source: str, match: Match, context: RenderContext, record_context: RenderContext
) -> tuple[InlineContent, list[RenderedCondition]]:
    """Return ` with the same ...` for the same-named keys, and a condition for each other key."""
    # The owner is the source of the row's field, or None for the row's own variables.
    names_by_owner: dict[str | None, list[InlineContent]] = {}
    conjuncts = []
    for pair, value in zip(match.pairs, _resolve_key_values(match, context), strict=True):
        if not isinstance(value, Reference) or not _is_same_name_key(pair.field, value, context):
            key_link = record_context.get_link(Field(source, pair.field, None))
            conjuncts.append(_render_key_equality(pair.field, key_link, value, context))
        elif isinstance(value, Field):
            key_link = context.links.get_key_link(source, value.name)
            names_by_owner.setdefault(value.source, []).append(key_link)
        else:
            names_by_owner.setdefault(None, []).append(context.get_link(value))
    clauses = []
    for owner, names in names_by_owner.items():
        keys = join_with_conjunction(names)
        if match.only_shared and len(match.pairs) > 1:
            source_link = context.links.get_source_link(source)
            keys = t"values of whichever of {keys} are fields of {source_link}"
        clauses.append(t"the same {keys}{_describe_key_owner(owner, context)}")
    key_clause = join_with_separator(clauses, ", and ")
    return key_clause and t" with {key_clause}", conjuncts


def _describe_key_owner(owner: str | None, context: RenderContext) -> InlineContent:
    if owner and context.is_outer_source(owner) and not context.in_lookup_step:
        return t" as the {describe_record(owner, context)} that it is looked up for"
    if owner:
        return t" as this row's {context.links.get_source_link(owner)} record"
    # Among the records of an aggregate, "the same" alone would seem to refer to their values.
    if context.record_sources and not context.in_lookup_step:
        return " as this row"
    return None


def _render_key_equality(
    field_name: str, key_link: LinkSpan, value: Expression, context: RenderContext
) -> RenderedCondition:
    if context.target.kind == "lookup":
        # The key of a lookup's records can be one of the lookup's own steps.
        lookup = context.dataset.lookups[context.target.name]
        if any(step.name == field_name for step in lookup.steps):
            key_link = LinkSpan(field_name, context.target)
    verb = "is" if isinstance(value, Constant) else "equals"
    return RenderedCondition(t"{key_link} {verb} {describe_row_value(value, context)}")


def _is_row_value(value: Reference, context: RenderContext) -> bool:
    """Return whether `value` is on the row or on its own record, rather than looked up."""
    return not (isinstance(value, Field) and context.is_matched_source(value.source))


def _resolve_key_values(match: Match, context: RenderContext) -> list[Expression]:
    """Return the key values, with a driver's field replaced by the variable that copies it."""
    original_values = [pair.value for pair in match.pairs]
    if context.record_sources:
        return original_values
    values = []
    for pair in match.pairs:
        value = pair.value
        if isinstance(value, Field) and value.name == pair.field:
            value = context.analysis.driver_field_copies.get((value.source, value.name), value)
        values.append(value)
    # Keys that apply only if the other dataset has them must stay in one list.
    if match.only_shared and len(set(map(type, values))) > 1:
        return original_values
    return values


def _build_precondition(selection: Selection) -> Condition:
    """Return what holds for every candidate: the filter, and that its range bounds are present."""
    conditions = [selection.filter]
    if selection.range:
        bounds = (selection.range.lower, selection.range.upper)
        conditions += [Not(IsMissing(bound)) for bound in bounds if bound]
    return AllOf(tuple(filter(None, conditions)))


def _render_range(
    value_range: Range, context: RenderContext, record_context: RenderContext
) -> list[RenderedCondition]:
    lower, upper = value_range.lower, value_range.upper
    value = describe_row_value(value_range.value, context)
    if lower and upper and value_range.includes_lower and value_range.includes_upper:
        low, high = record_context.reference(lower), record_context.reference(upper)
        limits = describe_range(low, high, lower, upper, value_range.value)
        return [RenderedCondition(t"{value} is {limits}")]
    bounds = (
        (lower, "<=" if value_range.includes_lower else "<"),
        (upper, ">=" if value_range.includes_upper else ">"),
    )
    conjuncts = []
    for bound, operator in bounds:
        if bound:
            verb = describe_order_operator(operator, bound, value_range.value)
            conjuncts.append(RenderedCondition(t"{record_context.reference(bound)} {verb} {value}"))
    return conjuncts


def _describe_nearest(
    nearest: Nearest, context: RenderContext, record_context: RenderContext
) -> list[InlineContent]:
    name, noun = record_context.reference(nearest.source), record_context.row_noun
    value = describe_row_value(nearest.to, context)
    if nearest.source.type == "datetime" or nearest.unit in ("second", "minute", "hour"):
        unit = f"{nearest.unit}s with their fractions"
    elif nearest.unit == "day":
        unit = "days"
    else:
        unit = f"completed {nearest.unit}s"
    return [
        t"take the one whose {name} is nearest to {value}, in {unit}, before or after",
        t"on a tie, take the earlier {name}",
        t"a {noun} with no {name} is never taken; if {value} is missing, none is",
    ]
