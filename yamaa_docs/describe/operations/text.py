"""Operations on text."""

from itertools import permutations

from ...analysis.result_types import DIGIT_SEQUENCE_REGEXES, extracts_convertible_digits
from ...common.text import format_count
from ...model import operations as op
from ...prose.tree import THE, InlineContent, join_with_conjunction
from ..context import RenderContext
from ..handlers import apply_handler, apply_missing_handler, is_source_present
from ..patterns import describe_regex, find_optional_groups, parse_alternatives, parse_suffix_length
from ..phrases import Phrase
from ..terms import THE_RUN_STOPS
from ..values import quote_text

_CHARACTER_NAMES = frozendict({"\t": "a tab"})
_LETTER_CASES = frozendict(
    upper="in upper case",
    lower="in lower case",
    sentence="with its first character in upper case and the rest in lower case",
    title="with a capital for each letter that follows no letter, the rest in lower case",
)


def describe_text_template(operation: op.TextTemplate, context: RenderContext) -> Phrase:
    segments = [
        quote_text(segment) if isinstance(segment, str) else context.reference(segment)
        for segment in operation.parts or ("",)
    ]
    if len(segments) == 1:
        content = segments[0]
    elif len(segments) == 2:
        content = t"{segments[0]} followed by {segments[1]}"
    else:
        content = [join_with_conjunction(segments), ", concatenated"]
    nullable_operands = [
        segment
        for segment in dict.fromkeys(operation.parts)
        if not isinstance(segment, str) and not is_source_present(segment, context)
    ]
    if not nullable_operands or operation.missing is None:
        return Phrase(content)
    names = context.reference_all(nullable_operands, "or")
    return apply_handler(Phrase(content), t"{names} is missing", operation.missing, context)


def describe_extract(extract: op.Extract, context: RenderContext) -> Phrase:
    source, regex = context.reference(extract.source), extract.regex
    content, no_match_predicate = _describe_extracted_text(extract, source, context)
    phrase = apply_handler(
        Phrase(content), t"{source} {no_match_predicate}", extract.no_match, context
    )
    if extract.no_match is None and not extract.group and parse_suffix_length(regex):
        # This wording shows no search, so the convention on patterns does not evidently apply.
        phrase = phrase.append_notes(t"{THE_RUN_STOPS} if {source} {no_match_predicate}")
    if extract.group in find_optional_groups(regex):
        phrase = phrase.append_notes(t"missing if the match does not use group {extract.group}")
    return apply_missing_handler(phrase, extract.source, source, extract.missing, context)


def _describe_extracted_text(
    extract: op.Extract, source: InlineContent, context: RenderContext
) -> tuple[InlineContent, str]:
    """Describe the result of `extract`, and the predicate of a `source` without a match."""
    first_match = t"{THE} first match in {source} of {describe_regex(extract.regex)}"
    if extract.group:
        return t"capture group {extract.group} of {first_match}", "has no match"
    if literals := parse_alternatives(extract.regex):
        values = join_with_conjunction([quote_text(literal) for literal in literals])
        if len(literals) == 1:
            return t"{values}, as found in {source}", "does not contain it"
        has_prefix = any(second.startswith(first) for first, second in permutations(literals, 2))
        tie_clause = " (at the same position, the first listed)" if has_prefix else None
        content = t"whichever of {values} comes first in {source}{tie_clause}"
        return content, "contains none of them"
    if length := parse_suffix_length(extract.regex):
        return t"{THE} last {length} characters of {source}", "is shorter"
    if extract.regex in DIGIT_SEQUENCE_REGEXES:
        type_remark = (
            ", as a number" if extracts_convertible_digits(extract, context.result_type) else None
        )
        return t"{THE} first run of digits in {source}{type_remark}", "has no digit"
    return first_match, "has no match"


def describe_replace(operation: op.Replace, context: RenderContext) -> Phrase:
    source = context.reference(operation.source)
    literals = [quote_text(literal) for literal in parse_alternatives(operation.regex)]
    if len(literals) == 1:
        matches = t"every {literals}"
    else:
        matches = t"every match of {describe_regex(operation.regex)}"
    notes: list[InlineContent] = []
    if operation.replacement:
        replacement = quote_text(operation.replacement)
        content = t"{source} with {matches} replaced by {replacement}"
        if "$" in operation.replacement or "\\" in operation.replacement:
            notes.append("the replacement is plain text")
    else:
        content = t"{source} with {matches} removed"
        notes.append("if nothing is left, the result is empty text, not missing")
    phrase = Phrase(content, notes)
    return apply_missing_handler(phrase, operation.source, source, operation.missing, context)


def describe_letter_case(operation: op.LetterCase, context: RenderContext) -> Phrase:
    source = context.reference(operation.source)
    letter_case = _LETTER_CASES.get(operation.to) or _describe_proper_case(operation.delimiters)
    phrase = Phrase(t"{source} {letter_case}")
    return apply_missing_handler(phrase, operation.source, "it", operation.missing, context)


def _describe_proper_case(delimiters: str | None) -> InlineContent:
    if delimiters is None:
        return "in proper case"
    names = [_CHARACTER_NAMES.get(character) or quote_text(character) for character in delimiters]
    alternatives = join_with_conjunction(names, "or")
    delimiter_clause = alternatives and t" and after {alternatives}"
    return t"with a capital at the start{delimiter_clause}, the rest in lower case"


def describe_pad(pad: op.Pad, context: RenderContext) -> Phrase:
    return Phrase(t"{context.reference(pad.source)}, {_describe_padding(pad.width)}")


def _describe_padding(width: int) -> InlineContent:
    return t"left-padded with spaces to {format_count(width, 'character')}"


def describe_substring(substring: op.Substring, context: RenderContext) -> Phrase:
    source, start, length = context.reference(substring.source), substring.start, substring.length
    if start is None:
        width = format_count(length or 0, "character")
        content = t"piece {substring.piece} of {source}, broken into pieces of up to {width}"
    elif length is None:
        content = t"{source} from character {start} on"
    elif start == 1 and length == 1:
        content = t"{THE} first character of {source}"
    elif start == 1:
        content = t"{THE} first {length} characters of {source}"
    elif length == 1:
        content = t"character {start} of {source}"
    else:
        content = t"characters {start} to {start + length - 1} of {source}"
    phrase = Phrase(content)
    return apply_missing_handler(phrase, substring.source, source, substring.missing, context)


def describe_text_length(operation: op.TextLength, context: RenderContext) -> Phrase:
    source = context.reference(operation.source)
    phrase = Phrase(t"{THE} number of characters in {source}, spaces included")
    return apply_missing_handler(phrase, operation.source, "it", operation.missing, context)


def describe_decimal_text(operation: op.DecimalText, context: RenderContext) -> Phrase:
    source = context.reference(operation.source)
    precision = "no decimals"
    if operation.decimals:
        precision = f"exactly {format_count(operation.decimals, 'decimal place')}"
    content = t"{source} as text with {precision}"
    if operation.width:
        content = t"{content}, {_describe_padding(operation.width)}"
    phrase = Phrase(content)
    return apply_missing_handler(phrase, operation.source, source, operation.missing, context)
