"""A whole derivation: its first sentence, and the conversion to the declared type."""

import copy
from itertools import groupby

from ..analysis.result_types import list_outcomes
from ..analysis.simplification.nodes import InlinedVariable
from ..model.formulas import MISSING, Column, Constant, Field, Reference, ValueType
from ..model.operations import Derivation, Impute, Read, RecordStep, UnsupportedExpression
from ..prose.tree import (
    InlineContent,
    LinkSpan,
    ListBlock,
    Prose,
    build_sentence,
    join_with_conjunction,
    prefix_label,
)
from .context import RenderContext
from .handlers import is_missing_result_fatal
from .join_notes import flush_explanations
from .record_reads import describe_operation_rule, describe_record_copy
from .terms import STOPS_THE_RUN
from .type_conversions import apply_conversion, find_converted_types
from .values import TYPE_NAMES, describe_type

_TERSE_CLASSES = Constant | Reference


def describe_derivation(
    derivation: Derivation, target_type: ValueType, terse: bool, context: RenderContext
) -> Prose:
    """Describe `derivation`. With `terse`, a constant or a copy is only its value or its name."""
    expression = derivation.expression
    context = context._replace(result_type=target_type, unconvertible=derivation.unconvertible)
    if isinstance(expression, UnsupportedExpression):
        return context.describe_expression(expression).build_prose()
    is_reference = isinstance(expression, Reference)
    record_copy = None
    if isinstance(expression, (Field, Read)):
        record_copy = describe_record_copy(expression, context, terse)
    is_bare_name = is_reference and record_copy is None
    phrase = record_copy or describe_operation_rule(expression, context)
    content = phrase.content
    if is_bare_name and target_type and find_converted_types(expression, target_type):
        # An inlined variable that is a whole rule is a field with a conversion of its own.
        separator = ", then" if isinstance(expression, InlinedVariable) else None
        content = t"{content}{separator} as {describe_type(target_type)}"
    elif is_bare_name and not terse:
        content = t"copy value from {content}"
    elif isinstance(expression, Constant) and not terse:
        verb = "set to" if expression.value is None else "set constant value"
        content = t"{verb} {content}"
    phrase = phrase.replace_content(content)
    if target_type:
        phrase = apply_conversion(phrase, expression, target_type, context)
    if is_missing_result_fatal(context) and MISSING in list_outcomes(expression):
        phrase = phrase.append_notes(t"a missing {context.target.name} {STOPS_THE_RUN}")
    return phrase.build_prose()


def has_terse_form(derivation: Derivation) -> bool:
    """Return whether the `terse` argument can change the description of `derivation`."""
    return isinstance(derivation.expression, _TERSE_CLASSES)


def describe_steps(steps: tuple[RecordStep, ...], context: RenderContext) -> ListBlock:
    """Describe per-record `steps` as a numbered list."""
    items: list[Prose] = []
    numbers_by_operation: dict[object, int] = {}
    for operation, group in groupby(steps, _get_shared_operation):
        remaining_steps = list(group)
        if operation is None or operation not in numbers_by_operation:
            own_count = len(remaining_steps) if operation is None else 1
            items += [_describe_step(step, context) for step in remaining_steps[:own_count]]
            del remaining_steps[:own_count]
            numbers_by_operation[operation] = len(items)
        if remaining_steps:
            number = numbers_by_operation[operation]
            items.append(_describe_repeated_steps(remaining_steps, number, context))
    return ListBlock(tuple(items), numbered=True)


def _get_shared_operation(step: RecordStep) -> object:
    """Return what `step` does, apart from its source field. None if it is never abbreviated."""
    match step.derivation.expression:
        case Impute(source=Field() as source) as operation:
            without_source = copy.replace(operation, source=Column("", source.type))
            return without_source, step.type, step.derivation.unconvertible
    return None


def _describe_step(step: RecordStep, context: RenderContext) -> Prose:
    prose = describe_derivation(step.derivation, step.type, terse=True, context=context)
    label: InlineContent = LinkSpan(step.name, context.target)
    if step.type:
        label = t"{label} ({TYPE_NAMES[step.type]})"
    return prefix_label(label, prose + _flush_step_explanations(context))


def _describe_repeated_steps(steps: list[RecordStep], number: int, context: RenderContext) -> Prose:
    """Describe `steps`, which apply the operation of step `number` to other fields."""
    names = join_with_conjunction([LinkSpan(step.name, context.target) for step in steps])
    operations = [step.derivation.expression for step in steps]
    sources = context.reference_all(item.source for item in operations if isinstance(item, Impute))
    suffix = " respectively" if len(steps) > 1 else None
    prose = build_sentence(t"as in step {number}, from {sources}{suffix}")
    return prefix_label(names, prose + _flush_step_explanations(context))


def _flush_step_explanations(context: RenderContext) -> Prose:
    return () if context.in_lookup_step else flush_explanations(context)
