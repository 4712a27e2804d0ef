"""A word-level diff of two texts."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

_TOKEN = re.compile(r"\w+(?:\.\w+)*|\s+|.")
_FIRST_WORD = re.compile(r" *\S+")
_MAX_TOKEN_PAIRS = 4_000_000
_MAX_SEPARATOR_LENGTH = 3

type _AlignedText = tuple[str, str, bool]
"""The old text, the new text, and whether to mark them as changed."""


class DiffSegment(NamedTuple):
    text: str
    is_changed: bool


def diff_words(old: str, new: str) -> tuple[list[DiffSegment], list[DiffSegment]]:
    """Split `old` and `new` into alternating changed and unchanged segments."""
    return _build_segments(_align_texts(old, new))


def diff_words_for_display(old: str, new: str) -> tuple[list[DiffSegment], list[DiffSegment]]:
    """Like `diff_words`, but a change of punctuation or spaces includes the adjacent words.

    A struck-through hyphen or an underlined space is illegible alone.
    """
    chunks = [list(chunk[:2]) for chunk in _merge_chunks(_align_texts(old, new))]
    for index in range(1, len(chunks), 2):
        changed_text = "".join(chunks[index])
        if "\n" in changed_text or any(map(str.isalnum, changed_text)):
            continue
        previous_text, next_text = chunks[index - 1][0], chunks[index + 1][0]
        prefix = _match_first_word(previous_text[::-1])[::-1]
        suffix = _match_first_word(next_text)
        chunks[index - 1] = [previous_text.removesuffix(prefix)] * 2
        chunks[index] = [prefix + text + suffix for text in chunks[index]]
        chunks[index + 1] = [next_text.removeprefix(suffix)] * 2
    return _build_segments(
        (old_text, new_text, index % 2 == 1) for index, (old_text, new_text) in enumerate(chunks)
    )


def describe_character_change(old: str, new: str) -> str:
    """Return the difference of `old` and `new` in words if it is one character, or else ""."""
    if not (old and new) or old == new:
        return ""
    prefix_length = count_common_prefix(old, new)
    old, new = old[prefix_length:], new[prefix_length:]
    suffix_length = count_common_prefix(old[::-1], new[::-1])
    old, new = old[: len(old) - suffix_length], new[: len(new) - suffix_length]
    if len(old) > 1 or len(new) > 1:
        return ""
    if old and new:
        return f"{_name_character(old)} replaced by {_name_character(new)}"
    return f"{_name_character(old)} removed" if old else f"{_name_character(new)} added"


def _name_character(character: str) -> str:
    """Quote an ASCII letter or digit. Name any other, which may be invisible or a homoglyph."""
    if character.isascii() and character.isalnum():
        return f'"{character}"'
    if character == "\n":
        return "line break"
    return unicodedata.name(character, "").lower() or f"U+{ord(character):04X}"


def _match_first_word(text: str) -> str:
    match = _FIRST_WORD.match(text)
    return match[0] if match else ""


def _merge_chunks(chunks: Iterable[_AlignedText]) -> list[_AlignedText]:
    """Return alternating unchanged and changed chunks; the first and the last are unchanged."""
    merged_chunks = [("", "", False)]
    for old_text, new_text, is_changed in chunks:
        if is_changed == merged_chunks[-1][2]:
            previous_old, previous_new, _ = merged_chunks.pop()
            old_text, new_text = previous_old + old_text, previous_new + new_text
        elif not (old_text or new_text):
            continue
        merged_chunks.append((old_text, new_text, is_changed))
    return [*merged_chunks, ("", "", False)] if merged_chunks[-1][2] else merged_chunks


def _build_segments(chunks: Iterable[_AlignedText]) -> tuple[list[DiffSegment], list[DiffSegment]]:
    old_segments: list[DiffSegment] = []
    new_segments: list[DiffSegment] = []
    for old_text, new_text, is_changed in chunks:
        _append_segment(old_segments, old_text, is_changed)
        _append_segment(new_segments, new_text, is_changed)
    return old_segments, new_segments


def count_common_prefix(first: Sequence[str], second: Sequence[str]) -> int:
    for index, (first_item, second_item) in enumerate(zip(first, second, strict=False)):
        if first_item != second_item:
            return index
    return min(len(first), len(second))


def _align_texts(old: str, new: str) -> Iterator[_AlignedText]:
    """Align the lines, then the tokens of the lines that differ."""
    old_lines, new_lines = old.splitlines(keepends=True), new.splitlines(keepends=True)
    for old_text, new_text, is_changed in _align_tokens(old_lines, new_lines):
        if is_changed:
            yield from _align_tokens(_TOKEN.findall(old_text), _TOKEN.findall(new_text))
        else:
            yield old_text, new_text, False


def _align_tokens(old: list[str], new: list[str]) -> Iterator[_AlignedText]:
    # Matching is quadratic, so the common prefix and suffix are excluded from it.
    prefix_length = count_common_prefix(old, new)
    suffix_length = count_common_prefix(old[prefix_length:][::-1], new[prefix_length:][::-1])
    old_end, new_end = len(old) - suffix_length, len(new) - suffix_length
    prefix, suffix = "".join(old[:prefix_length]), "".join(old[old_end:])
    old, new = old[prefix_length:old_end], new[prefix_length:new_end]
    yield prefix, prefix, False
    if len(old) * len(new) > _MAX_TOKEN_PAIRS:
        yield "".join(old), "".join(new), True
    else:
        yield from _match_tokens(old, new)
    yield suffix, suffix, False


def _match_tokens(old: list[str], new: list[str]) -> Iterator[_AlignedText]:
    opcodes = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    for index, (tag, old_start, old_end, new_start, new_end) in enumerate(opcodes):
        old_text, new_text = "".join(old[old_start:old_end]), "".join(new[new_start:new_end])
        # An unmarked space or quote between two changes would fragment them.
        joins_changes = 0 < index < len(opcodes) - 1 and _is_separator(old_text)
        yield old_text, new_text, tag != "equal" or joins_changes


def _is_separator(text: str) -> bool:
    is_short = len(text) <= _MAX_SEPARATOR_LENGTH
    return is_short and "\n" not in text and not any(map(str.isalnum, text))


def _append_segment(segments: list[DiffSegment], text: str, is_changed: bool) -> None:
    if segments and segments[-1].is_changed == is_changed:
        text = segments.pop().text + text
    if text:
        segments.append(DiffSegment(text, is_changed))
