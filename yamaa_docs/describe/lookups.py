"""A named lookup in full: its records, the match, the selection, and the result with no match."""

from typing import NamedTuple

from ..analysis.boolean_logic import split_conjuncts
from ..model.dataset import SELF, Lookup, Pivot, Repeat
from ..model.formulas import (
    MISSING,
    AllOf,
    Comparison,
    Condition,
    Constant,
    Field,
    OneOf,
    erase_reference_types,
)
from ..model.operations import Match
from ..prose.tree import (
    InlineContent,
    LinkSpan,
    Prose,
    build_note,
    build_notes,
    build_sentence,
    join_with_conjunction,
)
from .conditions import build_where_clause, describe_filter, render_conjuncts
from .context import RenderContext
from .derivations import describe_steps
from .join_notes import flush_explanations
from .phrases import RenderedCondition
from .qualifiers import is_qualifier_pivot
from .record_matching import (
    MATCH_REQUIRED_NOTE,
    describe_match_criteria,
    describe_record,
    describe_records,
    describe_selection,
)
from .terms import STOPS_THE_RUN
from .unsupported import describe_unsupported
from .values import describe_constant


class LookupProse(NamedTuple):
    """The cells of one row of the Lookups sheet, in column order."""

    records: Prose
    match: Prose = ()
    selection: Prose = ()
    no_match: Prose = ()

    def join_cells(self) -> Prose:
        return self.records + self.match + self.selection + self.no_match


def render_lookup(lookup: Lookup, context: RenderContext) -> LookupProse:
    """Describe `lookup`. The explanations for all its cells follow the first one."""
    if lookup.unknown:
        cells = LookupProse(build_sentence(describe_unsupported(lookup.unknown)))
    elif lookup.paired_with and lookup.match:
        cells = _describe_inner_join(lookup, lookup.paired_with, lookup.match, context)
    elif lookup.repeat:
        cells = _describe_repeat(lookup, lookup.repeat, context.enter_records(lookup.source))
    else:
        cells = _describe_record_lookup(lookup, context)
    return cells._replace(records=cells.records + flush_explanations(context))


def _describe_record_lookup(lookup: Lookup, context: RenderContext) -> LookupProse:
    source, selection = lookup.source, lookup.selection
    record_context = context.enter_records(source)
    content = describe_records(source, context)
    if lookup.steps:
        steps = describe_steps(lookup.steps, record_context)
        content = t"{content}, each with these further fields:{steps}"
    records = build_sentence(content)
    if source == SELF:
        records += build_note("all rows count, this one too, unless the rule says otherwise")

    condition, has_only_pivot_names = _remove_pivot_name_filter(lookup)
    match: Prose = ()
    if selection.range or condition or (lookup.match and lookup.match.pairs):
        criteria = describe_match_criteria(
            source, lookup.match, selection.range, condition, context
        )
        noun = "rows" if source == SELF else "records"
        match = build_sentence(t"matches the {noun}{criteria}")
    if lookup.match is None:
        return LookupProse(records, match, build_sentence("all are kept"))

    statements = describe_selection(source, selection, context)
    if lookup.pivot and statements:
        name = context.links.get_key_link(source, lookup.pivot.name.name)
        statements[0] = t"for each {name} separately: {statements[0]}"
    choice = build_sentence(statements[:1]) + build_notes(statements[1:])
    if lookup.pivot:
        choice = _describe_pivot(lookup, lookup.pivot, has_only_pivot_names, context) + choice
    no_match = _describe_no_match(lookup)
    return LookupProse(records, match or build_sentence("matches any record"), choice, no_match)


def _describe_no_match(lookup: Lookup) -> Prose:
    """Describe the result with no record, unless it is the conventional missing value."""
    selection = lookup.selection
    if selection.require_match:
        return build_sentence(MATCH_REQUIRED_NOTE)
    if selection.absent is None or selection.absent == MISSING:
        return ()
    default = describe_constant(selection.absent)
    if lookup.pivot:
        return build_sentence(t"each field that has no record is {default}")
    return build_sentence(t"if there is none, its fields are {default}")


def _remove_pivot_name_filter(lookup: Lookup) -> tuple[Condition | None, bool]:
    """Return the filter without a conjunct that lists the pivot's fields, and if it had one."""
    condition, pivot = lookup.selection.filter, lookup.pivot
    if condition is None or pivot is None:
        return condition, False
    conjuncts = split_conjuncts(condition)
    others = tuple(conjunct for conjunct in conjuncts if not _lists_pivot_fields(conjunct, pivot))
    return AllOf(others) if others else None, len(others) < len(conjuncts)


def _lists_pivot_fields(condition: Condition, pivot: Pivot) -> bool:
    match condition:
        case Comparison("=", Field() as field, Constant() as value):
            values: tuple[object, ...] = (value,)
        case OneOf(Field() as field, values):
            pass
        case _:
            return False
    is_name_field = erase_reference_types(field) == erase_reference_types(pivot.name)
    return is_name_field and set(values) == set(map(Constant.from_value, pivot.fields))


def _describe_inner_join(
    lookup: Lookup, right_source: str, match: Match, context: RenderContext
) -> LookupProse:
    sources = (lookup.source, right_source)
    pair_context = context.enter_records(*sources)
    conjuncts = []
    for pair in match.pairs:
        key = context.links.get_field_link(right_source, pair.field)
        value = pair_context.describe_expression(pair.value)
        remarks = [t" ({remark})" for remark in value.notes if remark]
        conjuncts.append(RenderedCondition(t"{key} equals {value.content}{remarks}"))
    conjuncts += render_conjuncts(lookup.selection.filter, pair_context)
    left_record, right_record = (describe_record(source, context) for source in sources)
    left_link, right_link = map(context.links.get_source_link, sources)
    subject = t"each pair taken, in the order of {left_link}, then of {right_link},"
    return LookupProse(
        build_sentence(t"pairs of one {left_record} and one {right_record}"),
        build_sentence(t"take the pairs{build_where_clause(conjuncts)}"),
        _describe_derived_fields(subject, lookup, pair_context),
        build_sentence("a record with no partner is in no pair"),
    )


def _describe_repeat(lookup: Lookup, repeat: Repeat, context: RenderContext) -> LookupProse:
    count = context.describe_expression(repeat.count)
    index = LinkSpan(repeat.index, context.target)
    records = build_sentence(
        t"the {describe_records(lookup.source, context)}, each repeated {count.content} times, "
        t"with {index} counting its copies from 1"
    )
    where_clause = describe_filter(lookup.selection.filter, context)
    return LookupProse(
        records + build_notes([*count.notes, t"a missing or negative count {STOPS_THE_RUN}"]),
        build_sentence(t"take the copies{where_clause}" if where_clause else "take all copies"),
        _describe_derived_fields("each copy taken, in order,", lookup, context),
        build_sentence("a count of 0 makes no copy"),
    )


def _describe_derived_fields(
    subject: InlineContent, lookup: Lookup, context: RenderContext
) -> Prose:
    """Describe the steps of an inner join or a repeat, which alone run after the filter."""
    steps = describe_steps(lookup.steps, context)
    return build_sentence(t"{subject} makes a record with only these fields:{steps}")


def _describe_pivot(
    lookup: Lookup, pivot: Pivot, ignores_other_names: bool, context: RenderContext
) -> Prose:
    name, value = (
        context.links.get_key_link(lookup.source, reference.name)
        for reference in (pivot.name, pivot.value)
    )
    fields = join_with_conjunction(
        [LinkSpan(field_name, context.target) for field_name in pivot.fields]
    )
    noun = "qualifier" if is_qualifier_pivot(lookup) else "field"
    plural_suffix = "s" if len(pivot.fields) > 1 else None
    prose = build_sentence(
        t"{noun}{plural_suffix} {fields}: {value} of the record with that {name}"
    )
    if ignores_other_names:
        return prose + build_note(t"records with another {name} are left out")
    return prose + build_note(
        t"a matching record whose {name} is missing or not listed here {STOPS_THE_RUN}"
    )
