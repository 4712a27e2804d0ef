"""Constants, names, arithmetic and rounding, and the expressions that are not supported."""

from ...common.text import format_count
from ...model import operations as op
from ...model.formulas import Constant, Formula, Reference
from ..context import RenderContext
from ..formulas import FormulaRenderer
from ..phrases import Phrase
from ..unsupported import describe_unsupported

_MAX_ZEROS = 400


def describe_literal(literal: Constant, context: RenderContext) -> Phrase:
    return Phrase(context.describe_result(literal))


def describe_reference(reference: Reference, context: RenderContext) -> Phrase:
    return Phrase(context.reference(reference))


def describe_formula(formula: Formula, context: RenderContext) -> Phrase:
    renderer = FormulaRenderer(context)
    content = renderer.render_top_level(formula)
    notes = renderer.get_notes()
    return Phrase(content, [renderer.get_missing_note(), *notes], notes_allow_guard=not notes)


def describe_round(operation: op.Round, context: RenderContext) -> Phrase:
    if operation.digits > 0:
        precision = format_count(operation.digits, "decimal place")
    elif operation.digits == 0:
        precision = "a whole number"
    else:
        precision = "the nearest 1" + "0" * min(-operation.digits, _MAX_ZEROS)
    return Phrase(t"{context.reference(operation.source)}, rounded to {precision}")


def describe_unsupported_expression(
    expression: op.UnsupportedExpression, context: RenderContext
) -> Phrase:
    return Phrase(describe_unsupported(expression))
