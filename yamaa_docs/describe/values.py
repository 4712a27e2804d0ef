"""Wording of constants and types."""

from ..analysis.result_types import convert_result, format_number
from ..model.formulas import TEMPORAL, Constant, Formula, Reference, ValueType
from ..model.operations import Handler
from ..prose.tree import InlineContent, ValueSpan
from .terms import THE_RUN_STOPS

TYPE_NAMES = frozendict(
    str="text", int="integer", float="number", date="date", datetime="datetime", time="time"
)


def describe_type(value_type: str) -> str:
    """Return the name of `value_type` with its indefinite article, if it takes one."""
    type_name = TYPE_NAMES.get(value_type, value_type)
    if value_type == "str":
        return type_name
    if value_type == "int":
        return f"an {type_name}"
    return f"a {type_name}"


def describe_constant(node: Constant) -> InlineContent:
    match node.value:
        case None:
            return "missing"
        case bool() as boolean:
            return ValueSpan("true" if boolean else "false")
        case str() as text:
            if node.type in TEMPORAL:
                return ValueSpan(text)
            return quote_text(text)
        case number:
            return describe_number(number)


def describe_converted(
    constant: Constant, target_type: ValueType, unconvertible: Handler
) -> InlineContent:
    """Describe the value that a derivation of `target_type` stores for `constant`."""
    if result := convert_result(constant, target_type, unconvertible):
        return describe_constant(result)
    type_name = describe_type(target_type or "")
    return t"{describe_constant(constant)} (not {type_name}, so {THE_RUN_STOPS})"


def describe_number(number: float) -> ValueSpan:
    return ValueSpan(format_number(number))


def quote_text(text: str) -> InlineContent:
    """Quote `text`, with a remark if it has spaces that are hard to count."""
    if not text:
        return ValueSpan('""')
    if not text.strip(" "):
        if len(text) == 1:
            return "a space"
        return f"{len(text)} spaces"
    # Text that contains a double quote would appear to end there.
    needs_single_quotes = '"' in text and "'" not in text
    span = ValueSpan(f"'{text}'" if needs_single_quotes else f'"{text}"')
    if "  " in text:
        return t"{span} ({len(text)} characters)"
    return span


def is_temporal(formula: Formula) -> bool:
    """Return whether `formula` has a declared date or time type. Its name proves nothing."""
    return isinstance(formula, Reference | Constant) and formula.type in TEMPORAL


def is_text(formula: Formula) -> bool:
    return isinstance(formula, Reference | Constant) and formula.type == "str"


def describe_text_order(*formulas: Formula) -> str | None:
    """Return the remark that values are compared as text, if any of `formulas` is text."""
    if any(map(is_text, formulas)):
        return " (as text)"
    return None
