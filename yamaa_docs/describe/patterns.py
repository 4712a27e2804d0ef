"""Regular expressions and LIKE patterns: literal ones are paraphrased, others shown verbatim."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ..model.formulas import Constant, Like
from ..prose.tree import InlineContent, PatternSpan, join_with_conjunction, join_with_separator
from .values import quote_text

_LITERAL = r"(?:[^\\.^$*+?()\[\]{}|]|\\[^A-Za-z0-9])+"
_ANCHORED_LITERALS = re.compile(
    rf"(\^?)(?:({_LITERAL})|\((?:\?:)?({_LITERAL}(?:\|{_LITERAL})*)\))(\$?)"
)
_ALTERNATIVES = re.compile(rf"{_LITERAL}(?:\|{_LITERAL})*")
# An escape, a character class, a group's start, its end with a zero-minimum quantifier, or `|`.
_STRUCTURE_TOKEN = re.compile(
    r"\\.|\[(?:\\.|[^\]\\])*\]|\((?:\?:)?|\)(?:[?*]|\{0*[,}])?|\|", re.DOTALL
)


class Anchors(NamedTuple):
    """Whether a pattern must match at the start and at the end of the text."""

    at_start: bool
    at_end: bool


UNANCHORED = Anchors(at_start=False, at_end=False)

# The verb and its negation.
_VERBS = frozendict(
    {
        UNANCHORED: ("contains", "does not contain"),
        Anchors(at_start=True, at_end=False): ("starts with", "does not start with"),
        Anchors(at_start=False, at_end=True): ("ends with", "does not end with"),
        Anchors(at_start=True, at_end=True): ("is", "is not"),
    }
)


class LiteralPattern(NamedTuple):
    """A LIKE pattern whose only wildcards are a leading or trailing `%`."""

    anchors: Anchors
    text: str


def parse_alternatives(regex: str) -> list[str]:
    """Return the literals of a `regex` of the form `A|B|C`, or an empty list for any other."""
    if _ALTERNATIVES.fullmatch(regex):
        return _extract_literals(regex)
    return []


def parse_suffix_length(regex: str) -> int | None:
    """Return N for a `regex` of the form `.{N}$`, or None for any other."""
    match = re.fullmatch(r"\.\{([2-9]|[1-9][0-9]{1,3})\}\$", regex)
    if not match:
        return None
    return int(match[1])


def find_optional_groups(regex: str) -> set[int]:
    """Return the numbers of the capture groups that a match of `regex` may leave unused."""
    optional_groups: set[int] = set()
    group_count = 0
    # For each open group: `group_count` before and after its start, and whether it contains `|`.
    stack = [(0, 0, False)]
    for token in [*_STRUCTURE_TOKEN.findall(regex), ")"]:
        if not stack:
            break
        if token.startswith("("):
            previous_count = group_count
            group_count += token == "("
            stack.append((previous_count, group_count, False))
        elif token == "|":
            stack[-1] = (*stack[-1][:2], True)
        elif token.startswith(")"):
            count_before, count_after, has_alternation = stack.pop()
            if token != ")":
                optional_groups.update(range(count_before + 1, group_count + 1))
            elif has_alternation:
                optional_groups.update(range(count_after + 1, group_count + 1))
    return optional_groups


def parse_literal_like(like: Like) -> LiteralPattern | None:
    """Return None if the pattern of `like` is not constant, or has an inner wildcard."""
    if not (isinstance(like.pattern, Constant) and isinstance(like.pattern.value, str)):
        return None
    escape_sequence = f"{re.escape(like.escape)}." if like.escape else "(?!)"
    tokens = re.findall(f"{escape_sequence}|.", like.pattern.value, re.DOTALL)
    anchors = Anchors(at_start=tokens[:1] != ["%"], at_end=tokens[-1:] != ["%"])
    if not anchors.at_start:
        tokens = tokens[1:]
    if not anchors.at_end:
        tokens = tokens[:-1]
    if not tokens or "%" in tokens or "_" in tokens:
        return None
    return LiteralPattern(anchors, "".join(token[-1] for token in tokens))


def describe_regex(regex: str) -> InlineContent:
    return ["the regular expression ", PatternSpan(regex)]


def describe_regex_predicate(regex: str, negated: bool = False) -> InlineContent:
    """Return the predicate of a sentence, such as `starts with "AB"`."""
    if match := _ANCHORED_LITERALS.fullmatch(regex):
        anchors = Anchors(at_start=bool(match[1]), at_end=bool(match[4]))
        return describe_literal_predicate(anchors, _extract_literals(match[2] or match[3]), negated)
    if literals := parse_alternatives(regex):
        return describe_literal_predicate(UNANCHORED, literals, negated)
    if negated:
        return t"has no match for {describe_regex(regex)}"
    return t"has a match for {describe_regex(regex)}"


def describe_literal_predicate(
    anchors: Anchors, literals: Sequence[str], negated: bool
) -> InlineContent:
    """Return a predicate such as `contains "A" or "B"`."""
    verb, negated_verb = _VERBS[anchors]
    values = [quote_text(literal) for literal in literals]
    if not negated:
        alternatives = join_with_conjunction(values, "or")
        return t"{verb} {alternatives}"
    if len(values) == 1:
        return t"{negated_verb} {values}"
    excluded = join_with_separator(values, ", ")
    return t"{verb} none of {excluded}"


def describe_like_alternatives(likes: Sequence[Like]) -> InlineContent:
    """Return one predicate for all `likes`, or None unless they are literal with equal anchors."""
    patterns = [pattern for like in likes if (pattern := parse_literal_like(like))]
    if len(patterns) < len(likes) or len({pattern.anchors for pattern in patterns}) > 1:
        return None
    literals = [pattern.text for pattern in patterns]
    return describe_literal_predicate(patterns[0].anchors, literals, negated=False)


def describe_wildcard_predicate(
    pattern: InlineContent, escape: str | None, negated: bool
) -> InlineContent:
    """Return a predicate that shows `pattern` and explains its wildcards."""
    verb = "does not fit" if negated else "fits"
    legend: InlineContent = "% stands for any text, _ for any one character"
    if escape:
        escape_character = quote_text(escape)
        legend = t"{legend}, and the character after {escape_character} for itself"
    return t"{verb} the pattern {pattern} ({legend})"


def _extract_literals(regex: str) -> list[str]:
    literals = re.findall(_LITERAL, regex)
    return [re.sub(r"\\(.)", r"\1", literal, flags=re.DOTALL) for literal in literals]
