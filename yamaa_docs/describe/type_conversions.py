"""The conversion of a result to the declared type, where it differs from the convention."""

from ..analysis.result_types import extracts_convertible_digits, infer_result_type, list_outcomes
from ..model.formulas import NUMERIC, Constant
from ..model.operations import Expression
from .context import RenderContext
from .handlers import describe_handler_note, get_handler_result
from .phrases import Phrase
from .terms import STOPS_THE_RUN
from .values import TYPE_NAMES, describe_type


def find_converted_types(expression: Expression, target_type: str) -> list[str]:
    """Return the known result types of `expression` that need conversion to `target_type`.

    Constants and digit runs are excluded, because they are shown already converted. So are
    conversions between numeric types.
    """
    source_types: dict[str, None] = {}
    for outcome in list_outcomes(expression):
        if isinstance(outcome, Constant) or extracts_convertible_digits(outcome, target_type):
            continue
        source_type = infer_result_type(outcome)
        is_numeric = source_type in NUMERIC and target_type in NUMERIC
        if source_type and source_type != target_type and not is_numeric:
            source_types[source_type] = None
    return list(source_types)


def apply_conversion(
    phrase: Phrase, expression: Expression, target_type: str, context: RenderContext
) -> Phrase:
    """Add the `unconvertible` handler to `phrase`, and the types that can never be converted."""
    type_name = describe_type(target_type)
    for source_type in find_converted_types(expression, target_type):
        if source_type == "bool" or "str" not in (source_type, target_type):
            source_name = TYPE_NAMES.get(source_type, "true or false")
            outcome = None if context.unconvertible else t", so it {STOPS_THE_RUN}"
            phrase = phrase.extend_rule(t"no {source_name} value converts to {type_name}{outcome}")
    handler = context.unconvertible
    if handler is None or all(isinstance(node, Constant) for node in list_outcomes(expression)):
        return phrase
    # The handler's own value has no further handler.
    context = context._replace(unconvertible=None)
    if result := get_handler_result(handler, context):
        return phrase.extend_rule(t"a value that is not {type_name} gives {result}")
    condition = t"the value is not {type_name}"
    return phrase.append_notes(describe_handler_note(condition, handler, context))
