"""Wording of the handlers for missing and invalid values.

A non-missing result belongs in the rule. Any other outcome is a note, unless it is the convention.
"""

from ..analysis.boolean_logic import implies_not_missing
from ..analysis.nullability import is_known_present
from ..analysis.result_types import convert_result
from ..model.formulas import MISSING, Column, Constant, Reference
from ..model.operations import Handler, ValueSource
from ..prose.tree import InlineContent, contains_list
from .context import RenderContext
from .phrases import Phrase
from .terms import TEMPLATE, THE_RUN_STOPS
from .values import describe_constant, describe_type


def apply_missing_handler(
    phrase: Phrase,
    source: ValueSource,
    name: InlineContent,
    handler: Constant,
    context: RenderContext,
) -> Phrase:
    """Add the result for a missing `source`, which `name` denotes, to `phrase`."""
    if handler == MISSING or is_source_present(source, context):
        return phrase
    return apply_handler(phrase, t"{name} is missing", handler, context)


def apply_handler(
    phrase: Phrase, condition: InlineContent, handler: Handler, context: RenderContext
) -> Phrase:
    """Add the outcome of `condition` to `phrase`. Without `handler`, the convention applies."""
    if handler is None:
        return phrase
    result = get_handler_result(handler, context)
    if result is None:
        return phrase.append_notes(describe_handler_note(condition, handler, context))
    if contains_list(phrase.content):
        return phrase.extend_rule(t"if {condition}, the result is {result}")
    return phrase.replace_content(t"{phrase.content}, or {result} if {condition}")


def get_handler_result(handler: Handler, context: RenderContext) -> InlineContent:
    """Return the value that `handler` gives, or None if it gives missing or stops the run."""
    result = handler and convert_result(handler, context.result_type, context.unconvertible)
    if result is None or result == MISSING:
        return None
    return describe_constant(result)


def describe_handler_note(
    condition: InlineContent, handler: Constant, context: RenderContext
) -> InlineContent:
    """Return the note for a `handler` that gives missing or stops the run."""
    if convert_result(handler, context.result_type, context.unconvertible) is None:
        reason = t"{describe_constant(handler)} is not {describe_type(context.result_type or '')}"
        return t"{THE_RUN_STOPS} if {condition}, because {reason}"
    if not is_missing_result_fatal(context):
        return t"missing if {condition}"
    if context.in_row_phase and context.template and context.template.filter:
        return t"{THE_RUN_STOPS} if {condition}, but only on a row that this {TEMPLATE} keeps"
    return t"{THE_RUN_STOPS} if {condition}"


def is_source_present(source: ValueSource, context: RenderContext) -> bool:
    """Return whether a guard, a filter, a key or a constant rules out a missing `source`."""
    if not isinstance(source, Reference):
        return False
    if context.record_sources:
        return context.assumptions.is_present(source)
    return is_known_present(
        source, context.dataset, context.assumptions, context.template, context.in_row_phase
    )


def is_missing_result_fatal(context: RenderContext) -> bool:
    """Return whether the result is a key, on rows that the template's filter keeps without it."""
    name = context.target.name
    is_key = context.target.kind == "variable" and name in context.dataset.keys
    if not is_key or not context.result_type or context.record_sources:
        return False
    key = Column(name, context.result_type)
    return not (context.template and implies_not_missing(context.template.filter, key))
