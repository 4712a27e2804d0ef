"""Text that matches a regular expression or a LIKE pattern."""

import re
from contextlib import suppress
from re import _parser  # type: ignore[attr-defined]
from typing import Any

_CHARACTERS = "A1a 2B-_.:/+#"
_MAX_REPEAT_COUNT = 200
_CATEGORY_REGEXES = {"DIGIT": r"\d", "SPACE": r"\s", "WORD": r"\w"}


def convert_like_pattern(pattern: str, escape: str | None) -> str:
    escaped_character = f"{re.escape(escape)}.|" if escape else ""
    tokens = re.findall(f"{escaped_character}.", pattern, re.DOTALL)
    wildcards = {"%": ".*", "_": "."}
    return f"^{''.join(wildcards.get(token) or re.escape(token[-1]) for token in tokens)}$"


def search_text(regex: str, text: str) -> bool | None:
    """Return whether `regex` occurs in `text`, or None if Python does not accept `regex`."""
    with suppress(re.PatternError):
        return re.search(regex, text) is not None
    return None


def extract_text(regex: str, text: str, group: int) -> str | None:
    """Return `group` of the first match in `text`. `regex` must be valid in Python."""
    match = re.search(regex, text)
    return match[group] if match and group <= match.re.groups else None


def generate_matches(regex: str) -> list[str]:
    """Return up to two texts that match `regex`, with different alternatives and repeats."""
    if search_text(regex, "") is None:
        return []
    texts = dict.fromkeys(_generate_text(_parser.parse(regex), variant) for variant in (0, 1))
    return [text for text in texts if text and search_text(regex, text)]


def _generate_text(tokens: Any, variant: int) -> str:
    return "".join(_generate_token(str(code), argument, variant) for code, argument in tokens)


def _generate_token(code: str, argument: Any, variant: int) -> str:
    match code:
        case "LITERAL":
            return chr(argument)
        case "ANY" | "NOT_LITERAL":
            return "X" if argument != ord("X") else "A"
        case "IN":
            return _choose_character(argument, variant)
        case "SUBPATTERN":
            return _generate_text(argument[-1], variant)
        case "BRANCH":
            return _generate_text(argument[1][-variant], variant)
        case "MAX_REPEAT" | "MIN_REPEAT":
            minimum, maximum, tokens = argument
            count = min(maximum, max(minimum, variant + minimum % 2), _MAX_REPEAT_COUNT)
            return (_generate_text(tokens, variant) * count)[:_MAX_REPEAT_COUNT]
    return ""


def _choose_character(members: Any, variant: int) -> str:
    def is_member(character: str, code: str, argument: Any) -> bool:
        if code == "CATEGORY":
            regex = _CATEGORY_REGEXES[str(argument).rpartition("_")[2]]
            return bool(re.match(regex, character)) != ("NOT" in str(argument))
        if code == "RANGE":
            return bool(argument[0] <= ord(character) <= argument[1])
        return code == "LITERAL" and ord(character) == argument

    named_members = [(str(code), argument) for code, argument in members]
    is_negated = named_members[0][0] == "NEGATE"
    listed_characters = [
        chr(argument[0] if code == "RANGE" else argument)
        for code, argument in named_members
        if code in ("LITERAL", "RANGE")
    ]
    characters = [
        character
        for character in (*_CHARACTERS, *listed_characters)
        if any(is_member(character, *member) for member in named_members) != is_negated
    ]
    return characters[variant % len(characters)] if characters else ""
