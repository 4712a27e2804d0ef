"""Reads of a field: from the row's own records, through a join, or through a named lookup.

A read states only its own selection. The join and the lookup are defined on their sheets.
"""

import copy

from ..analysis.simplification.nodes import walk_inlined_nodes
from ..model import operations as op
from ..model.dataset import Lookup
from ..model.formulas import MISSING, Arithmetic, Call, Field, Negative, Reference
from ..model.operations import Read, Selection, ValueSource
from ..prose.tree import THE, InlineContent, LinkSpan, contains_list, flatten_content
from .conditions import describe_condition, describe_filter
from .context import RenderContext
from .ordering import describe_order
from .phrases import Phrase
from .qualifiers import find_qualifier_name
from .record_matching import (
    MATCH_REQUIRED_NOTE,
    describe_match_criteria,
    describe_records,
    describe_selection,
)
from .terms import THE_RUN_GOES_ON, THE_RUN_STOPS
from .values import quote_text

_SHORT_NAME_CLASSES = (
    Arithmetic,
    Call,
    Negative,
    op.FirstAvailable,
    op.Extreme,
    op.RecordOperation,
    op.WindowOperation,
)
"""The nodes among whose operands a name of several words would obscure the grouping."""


def describe_record_copy(source: ValueSource, context: RenderContext, terse: bool) -> Phrase | None:
    """Describe a read that is a whole rule. Return None if the name of `source` suffices."""
    if isinstance(source, Read):
        return describe_read(source, context)
    if not isinstance(source, Field) or context.record_sources:
        return None
    lookup = context.dataset.lookups.get(source.source)
    if not lookup or lookup.is_record_set:
        return None
    if _is_inlined_lookup(lookup, context):
        return _describe_inlined_lookup(source, lookup, context)
    context.reference(source)  # Logs the lookup, whose scope can depend on this reader.
    if terse and not find_qualifier_name(source, lookup):
        return None
    return Phrase(_describe_lookup_field(source, lookup, context))


def describe_operation_rule(expression: op.Expression, context: RenderContext) -> Phrase:
    """Describe `expression`, with the dataset of the lookup field that it reads, if only one."""
    field = _find_sole_lookup_field(expression, context)
    if field is None:
        return context.describe_expression(expression)
    lookup = context.dataset.lookups[field.source]
    if not _is_inlined_lookup(lookup, context):
        name = _describe_lookup_field(field, lookup, context)
        return _rename_field(field, name, context).describe_expression(expression)
    # The lookup's default is an operand, so it is not converted to the type of the result.
    read = _describe_inlined_lookup(field, lookup, context.enter_operand())
    name = context.links.get_field_link(lookup.source, field.name)
    result = _rename_field(field, name, context).describe_expression(expression)
    content = t"take {read.content}. The result is {result.content}"
    return copy.replace(result, content=content, notes=(*read.notes, *result.notes))


def _rename_field(field: Field, name: InlineContent, context: RenderContext) -> RenderContext:
    return context._replace(field_names=frozendict({field: name}))


def _find_sole_lookup_field(expression: op.Expression, context: RenderContext) -> Field | None:
    """Return the only field of a lookup in `expression`, if it can have a longer name there."""
    lookups = context.dataset.lookups
    if not lookups or context.record_sources or isinstance(expression, Reference):
        return None
    fields = []
    for node in walk_inlined_nodes(expression):
        if isinstance(node, _SHORT_NAME_CLASSES):
            return None
        if isinstance(node, Field) and node.source in lookups:
            fields.append(node)
    if len(fields) != 1:
        return None
    lookup = lookups[fields[0].source]
    if _is_inlined_lookup(lookup, context):
        return fields[0]
    is_input_field = lookup.source in context.dataset.inputs and (
        lookup.pivot or not lookup.derives_field(fields[0].name)
    )
    return fields[0] if is_input_field and not lookup.is_record_set else None


def _is_inlined_lookup(lookup: Lookup, context: RenderContext) -> bool:
    reader = context.analysis.inlined_lookup_readers.get(lookup.id)
    return context.target.kind == "variable" and reader == context.target.name


def _describe_lookup_field(field: Field, lookup: Lookup, context: RenderContext) -> InlineContent:
    lookup_link = context.links.get_source_link(lookup.id)
    if qualifier := find_qualifier_name(field, lookup):
        return t"qualifier {qualifier} of {lookup_link}"
    if lookup.pivot and field.name in lookup.pivot.fields:
        value = _get_source_field_link(lookup.pivot.value.name, lookup, context)
        return t"{value} of the {quote_text(field.name)} record of {lookup_link}"
    name = _get_source_field_link(field.name, lookup, context)
    return t"{name} of the {lookup_link} record"


def _get_source_field_link(name: str, lookup: Lookup, context: RenderContext) -> LinkSpan:
    if lookup.derives_field(name):
        return LinkSpan(name, context.links.get_target("lookup", lookup.id))
    if lookup.source in context.dataset.inputs:
        return context.links.get_field_link(lookup.source, name)
    return context.links.get_key_link(lookup.source, name)


def describe_read(read: Read, context: RenderContext) -> Phrase:
    name, clauses, notes = _describe_read_parts(read, context)
    return Phrase(t"{name}{clauses}", notes)


def describe_operand(source: ValueSource, context: RenderContext) -> Phrase:
    """Return the name that an operation reads, with the selection of the read in parentheses."""
    if not isinstance(source, Read):
        return Phrase(context.reference(source))
    name, clauses, notes = _describe_read_parts(source, context.enter_operand())
    leaves = flatten_content([clauses])
    if not leaves or contains_list(leaves):
        return Phrase(t"{name}{clauses}", notes)
    if isinstance(leaves[0], str):
        leaves[0] = leaves[0].lstrip(",; ")
    return Phrase(t"{name} ({leaves})", notes)


type _ReadParts = tuple[InlineContent, InlineContent, list[InlineContent]]
"""The name that is read, the clauses that follow it, and the notes."""


def _describe_read_parts(read: Read, context: RenderContext) -> _ReadParts:
    variable, selection = read.variable, read.selection
    clauses: InlineContent
    notes: list[InlineContent]
    if isinstance(variable, Field) and context.is_joined_input(variable.source):
        name: InlineContent = context.reference(variable)
        clauses, notes = _describe_joined_selection(variable.source, selection, context)
    elif (
        isinstance(variable, Field)
        and (selection.filter or selection.keep)
        # A lookup has already selected its record, so a selection on the read has no effect.
        and not context.is_matched_source(variable.source)
    ):
        name, clauses, notes = _describe_driver_read(variable, selection, context)
    else:
        name, clauses, notes = context.reference(variable), None, []
    if selection.if_no_such_field:
        default = context.describe_result(selection.if_no_such_field)
        if selection.if_no_such_field == MISSING:
            notes.append(t"{context.get_link(variable)} is missing if there is no such field")
        else:
            clauses = t"{clauses}; {default} if there is no such field"
    return name, clauses, notes


def _describe_inlined_lookup(field: Field, lookup: Lookup, context: RenderContext) -> Phrase:
    source, selection = lookup.source, lookup.selection
    criteria = describe_match_criteria(
        source, lookup.match, selection.range, selection.filter, context
    )
    choice, notes = _describe_choice(source, selection, context)
    if selection.require_match:
        notes.append(MATCH_REQUIRED_NOTE)
    name = context.links.get_field_link(source, field.name)
    return Phrase(t"{name} of the record{criteria}{choice}", notes)


def _describe_joined_selection(
    source: str, selection: Selection, context: RenderContext
) -> tuple[InlineContent, list[InlineContent]]:
    criteria = describe_match_criteria(source, None, selection.range, selection.filter, context)
    choice, notes = _describe_choice(source, selection, context)
    is_join_required = context.dataset.inputs[source].require_match
    name = context.links.get_source_link(source)
    if selection.absent == MISSING and is_join_required:
        notes.append(t"with no {name} record, this value is missing and {THE_RUN_GOES_ON}")
    elif selection.absent is None and (
        selection.require_match or (is_join_required and selection.filter)
    ):
        notes.append(t"{THE_RUN_STOPS} if there is no such {name} record")
    return t"{criteria}{choice}", notes


def _describe_choice(
    source: str, selection: Selection, context: RenderContext
) -> tuple[InlineContent, list[InlineContent]]:
    """Return the clauses on the choice among records and on the default, and the notes on them."""
    statements = describe_selection(source, selection, context)
    clauses: list[InlineContent] = [t"; {statement}" for statement in statements[:1]]
    if selection.absent and selection.absent != MISSING:
        clauses.append(t"; {context.describe_result(selection.absent)} if there is no record")
    return clauses, statements[1:]


def _describe_driver_read(field: Field, selection: Selection, context: RenderContext) -> _ReadParts:
    """Describe a selection among the records from which the row is constructed."""
    name, record_context = context.get_link(field), context.enter_records(field.source)
    if _has_single_record(context):
        if selection.filter is None:
            return name, None, []
        condition = describe_condition(selection.filter, record_context)
        return name, t" if {condition}; otherwise missing", []
    where_clause = describe_filter(selection.filter, record_context)
    records = t"this row's {describe_records(field.source, context)}{where_clause}"
    if not selection.keep:
        return name, t" from {records}", []
    order = describe_order(selection.order, record_context, selection.filter)
    return (
        t"{THE} {selection.keep} non-missing {name}",
        t", in order of {order}, among {records}",
        [],
    )


def _has_single_record(context: RenderContext) -> bool:
    """Return whether the expression is evaluated on one record, not on all records of a row."""
    # A key is evaluated for each record, in order to construct the rows.
    is_key = context.target.name in context.dataset.keys
    if is_key or context.template or context.record_sources:
        return True
    return context.analysis.has_one_row_per_record
