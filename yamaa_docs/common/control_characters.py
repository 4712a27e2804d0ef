"""Escaping of characters that no output format can display."""

import re

_CONTROL_CHARACTER = re.compile(
    "[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
_CONTROL_PICTURES_OFFSET = 0x2400


def escape_control_characters(text: str, keep_tabs: bool = False) -> str:
    """Replace each control character in `text`, except line feed, with a printable escape.

    A C0 character becomes its Unicode control picture; any other has the form `<U+0085>`.
    With `keep_tabs`, a tab is not replaced.
    """
    if text.isprintable() or text.replace("\n", " ").isprintable():
        return text
    if keep_tabs:
        return "\t".join(map(escape_control_characters, text.split("\t")))
    return _CONTROL_CHARACTER.sub(_format_escape, text)


def _format_escape(match: re.Match[str]) -> str:
    code_point = ord(match[0])
    if code_point < 0x20:
        return chr(_CONTROL_PICTURES_OFFSET + code_point)
    return f"<U+{code_point:04X}>"
