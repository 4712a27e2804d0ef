"""Regular expressions. The engine accepts ECMAScript's Unicode syntax, less some constructs."""

import re
from collections.abc import Iterator
from functools import cache

from ...model import operations as op
from ...model.checks import MatchesPattern
from ...model.formulas import Matches
from .rules import NodeCheck, Rule, Violation

_CHARACTER_ESCAPE = (
    r"\\(?:[fnrtv^$\\.*+?()\[\]{}|/]|0(?![0-9])|c[A-Za-z]"
    r"|x[0-9A-Fa-f]{2}|u[0-9A-Fa-f]{4}|u\{[0-9A-Fa-f]+\})"
)
_TOKEN_REGEX = (
    r"(?P<lookaround>\(\?<?[=!])"
    r"|(?P<named_group>\(\?<(?![0-9])[\w$]+>)"
    r"|(?P<plain_group>\(\?:)"
    r"|(?P<extension>\(\?.?)"
    r"|(?P<group>\()"
    r"|(?P<group_end>\))"
    r"|(?P<set>\[\^?(?P<members>(?:\\.|[^\]\\])*)\])"
    r"|(?P<quantifier>(?:[*+?]|\{(?P<low>[0-9]+)(?:,(?P<high>[0-9]*))?\})\??)"
    r"|(?P<assertion>[\^$|]|\\[bB])"
    rf"|(?P<atom>{_CHARACTER_ESCAPE}|\\[dDsSwW]|[^\\\[\]{{}}])"
    r"|(?P<backreference>\\[1-9k])"
    r"|(?P<escape>\\.?)"
    r"|(?P<bracket>.)"
)
_MEMBER_REGEX = rf"{_CHARACTER_ESCAPE}|\\[-bdDsSwW]|[^\\]"
_TOKEN_ERRORS = {
    "lookaround": ("the lookaround {}", "match the context, and extract a group instead"),
    "extension": ("the group option {}", "remove it; to ignore case, write classes such as [Aa]"),
    "backreference": ("the backreference {}", "write the alternatives out"),
    "escape": ("the escape {}", "remove the backslash, or use a class such as [A-Za-z]"),
    "bracket": ("an unmatched {}", "close it, or put a backslash before it"),
}


class _PatternError(Exception):
    """The arguments are the invalid construct and the fix."""


def _create_token_error(kind: str, text: str) -> _PatternError:
    construct, fix = _TOKEN_ERRORS[kind]
    return _PatternError(construct.format(f"`{text}`"), fix)


@cache
def _count_groups(regex: str) -> int:
    """Return the number of capturing groups in `regex`. Raise _PatternError if it is invalid."""
    groups: list[str] = []
    depth = 0
    is_repeatable = False
    for token in re.finditer(_TOKEN_REGEX, regex, re.DOTALL):
        kind, text = token.lastgroup or "", token[0]
        if kind in _TOKEN_ERRORS:
            raise _create_token_error(kind, text)
        if kind == "quantifier" and not is_repeatable:
            raise _PatternError(f"`{text}` with nothing to repeat", "remove it, or escape it")
        if token["high"] and int(token["high"]) < int(token["low"]):
            raise _PatternError(f"the reversed bounds `{text}`", "put the lower bound first")
        if kind == "named_group" and text in groups:
            raise _PatternError(f"two groups `{text}`", "rename one")
        if kind == "set":
            _validate_set_members(token["members"])
        if kind in ("group", "named_group"):
            groups.append(text)
        depth += kind.endswith("group") - (kind == "group_end")
        if depth < 0:
            raise _create_token_error("bracket", ")")
        is_repeatable = kind in ("atom", "set", "group_end")
    if depth:
        raise _create_token_error("bracket", "(")
    return len(groups)


def _validate_set_members(members: str) -> None:
    for member in re.finditer(rf"({_MEMBER_REGEX})(?:-({_MEMBER_REGEX}))?|\\.", members, re.DOTALL):
        start, end = member.groups()
        if start is None:
            raise _create_token_error("escape", member[0])
        if end is None:
            continue
        has_class_bound = any(re.fullmatch(r"\\[dDsSwW]", bound) for bound in (start, end))
        if has_class_bound or (len(start) == len(end) == 1 and start > end):
            fix = "put the lower bound first, or move a literal - to the end of the class"
            raise _PatternError(f"the invalid range `{member[0]}`", fix)


def _check_regex(
    node: op.Extract | op.Replace | Matches | MatchesPattern, _rule: Rule
) -> Iterator[Violation]:
    try:
        group_count = _count_groups(node.regex)
    except _PatternError as error:
        construct, fix = error.args
        yield Violation(f"the regular expression has {construct}, which is not supported", fix)
        return
    if isinstance(node, op.Extract) and not 0 <= node.group <= group_count:
        cause = f"the regular expression has no group {node.group}"
        yield Violation(cause, "put the part to extract in parentheses, or change `group`")


NODE_CHECKS: dict[type, NodeCheck] = dict.fromkeys(
    (op.Extract, op.Replace, Matches, MatchesPattern), _check_regex
)
