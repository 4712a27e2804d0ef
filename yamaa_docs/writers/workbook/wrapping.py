"""Estimation of the line breaks in a cell. It overestimates the line count when in doubt."""

import re
from functools import lru_cache

# Arial's widths in thousandths of an em, from the space to the tilde.
_ASCII_WIDTHS = dict(
    zip(
        map(chr, range(32, 127)),
        (
            *(278, 278, 355, 556, 556, 889, 667, 191, 333, 333, 389, 584, 278, 333, 278, 278),
            *(556, 556, 556, 556, 556, 556, 556, 556, 556, 556, 278, 278, 584, 584, 584, 556),
            *(1015, 667, 667, 722, 722, 667, 611, 778, 722, 278, 500, 667, 556, 833, 722, 778),
            *(667, 778, 722, 667, 611, 722, 667, 944, 667, 667, 611, 278, 278, 278, 469, 556),
            *(333, 556, 556, 500, 556, 556, 278, 556, 556, 222, 222, 500, 222, 833, 556, 556),
            *(556, 556, 333, 500, 278, 556, 500, 722, 500, 500, 500, 334, 260, 334, 584),
        ),
        strict=True,
    )
)
_MAX_CHARACTER_WIDTH = 1050
_ALPHABETS_END = "\u0530"
_LETTER_WIDTH = 700
# A unit of column width is 7 pixels, and an em at 10 points is 13.3. Screens round each letter
# to whole pixels, so 10% is reserved.
_TEXT_WIDTH_PER_UNIT = 7 / 13.33 * 1000 * 0.9
_INDENT_WIDTH = 1.3
_BOLD_FACTOR = 1.08
_WORD = re.compile(r"[^ \n]+ ?| |\n")


def find_line_starts(
    text: str, width: float, bold: bool = False, size: float = 10
) -> tuple[int, ...]:
    """Return the offset of each line of `text` in a column of `width`."""
    max_width = (
        (width - _INDENT_WIDTH) * _TEXT_WIDTH_PER_UNIT * 10 / size / (_BOLD_FACTOR if bold else 1)
    )
    if len(text) * _MAX_CHARACTER_WIDTH <= max_width and "\n" not in text:
        return (0,)
    return _wrap_text(text, max_width)


def find_segment_starts(text: str, line_starts: tuple[int, ...], max_lines: int) -> list[int]:
    """Split `text` into segments of at most `max_lines` lines, and return their offsets.

    A segment starts at the least indented paragraph in range, to keep sentences and lists intact.
    """
    bounds = (*line_starts, len(text))

    def compute_break_penalty(line_index: int) -> tuple[bool, int, int]:
        start = line_starts[line_index]
        is_paragraph = text[start - 1] == "\n"
        line_text = text[start : bounds[line_index + 1]]
        indent = len(line_text) - len(line_text.lstrip(" "))
        return not is_paragraph, indent if is_paragraph else 0, -line_index

    first_lines = [0]
    while len(line_starts) - first_lines[-1] > max_lines:
        # A segment is at least a third full, so that an early paragraph does not waste a row.
        candidates = range(first_lines[-1] + max_lines // 3, first_lines[-1] + max_lines + 1)
        first_lines.append(min(candidates, key=compute_break_penalty))
    return [line_starts[line_index] for line_index in first_lines]


def measure_column_width(text: str, bold: bool = False) -> float:
    """Return the column width that fits `text` on one line."""
    return (
        _measure_text(text) * (_BOLD_FACTOR if bold else 1) / _TEXT_WIDTH_PER_UNIT + _INDENT_WIDTH
    )


@lru_cache(maxsize=1 << 14)
def _wrap_text(text: str, max_width: float) -> tuple[int, ...]:
    starts, line_width, offset = [0], 0, 0
    for word in _WORD.findall(text):
        text_width = _measure_text(word)
        if word == "\n":
            starts.append(offset + 1)
            line_width = 0
        elif line_width + text_width <= max_width:
            line_width += text_width
        else:
            if line_width:
                starts.append(offset)
            line_width = (
                text_width
                if text_width <= max_width
                else _break_word(word, offset, max_width, starts)
            )
        offset += len(word)
    return tuple(starts)


def _break_word(word: str, offset: int, max_width: float, starts: list[int]) -> int:
    """Append the line breaks inside `word` to `starts`, and return the width of its last line."""
    line_width = 0
    for position, character in enumerate(word, offset):
        text_width = _measure_text(character)
        if line_width and line_width + text_width > max_width:
            starts.append(position)
            line_width = 0
        line_width += text_width
    return line_width


@lru_cache(maxsize=1 << 16)
def _measure_text(text: str) -> int:
    return sum(
        [
            _ASCII_WIDTHS.get(character)
            or (_LETTER_WIDTH if character < _ALPHABETS_END else _MAX_CHARACTER_WIDTH)
            for character in text
        ]
    )
