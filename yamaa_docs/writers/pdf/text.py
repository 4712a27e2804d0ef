"""Conversion of text and prose to styled paragraphs, and their breaking into lines."""

import re
from bisect import bisect_right
from collections.abc import Container, Hashable, Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from ...common.control_characters import escape_control_characters
from ...common.problems import Location
from ...prose.plain_text import split_paragraphs
from ...prose.tree import LinkSpan, LinkTarget, PatternSpan, Span
from ...sheets.tables import SheetCell
from .fonts import Face, Font, split_by_font

BLACK, GREY, BLUE = "#000000", "#444444", "#0b4fb3"
LINE_SPACING = 1.22
_INDENT_PER_LEVEL = 9
_BULLET = "•"
"""A hyphen before a number would read as a minus sign."""
_PREFIX_BEFORE_BREAK = re.compile(r".*(?: |[\u2e80-\ud7ff\uff00-\uffef](?! ))")
"""A line ends after a space, or after an East Asian character."""
_PREFIX_BEFORE_FORCED_BREAK = re.compile(r".+[-_./,;|]")
_WIDTH_TOLERANCE = 0.01


class TextStyle(NamedTuple):
    face: Face = "regular"
    size: float = 9
    colour: str = BLACK
    link: Hashable = None
    """The anchor that the text links to."""


class Run(NamedTuple):
    text: str
    font: Font
    style: TextStyle

    def measure_width(self) -> float:
        return sum(map(self.font.widths.__getitem__, self.text)) * self.style.size


class Line(NamedTuple):
    runs: tuple[Run, ...]
    indent: float = 0


class TextParagraph:
    """Runs without a line feed. `hanging_indent` applies to the lines after the first."""

    def __init__(self, runs: Sequence[Run], indent: float = 0, hanging_indent: float = 0) -> None:
        self._runs = tuple(runs)
        self._indent = indent
        self._hanging_indent = hanging_indent
        self.width = indent + sum(run.measure_width() for run in runs)

    def measure_longest_word(self) -> float:
        words = (run._replace(text=word) for run in self._runs for word in run.text.split(" "))
        return self._indent + max(map(Run.measure_width, words), default=0)

    def break_lines(self, max_width: float) -> list[Line]:
        """Return lines that hold every character. Only a trailing space may exceed `max_width`."""
        if self.width <= max_width + _WIDTH_TOLERANCE:
            return [Line(self._runs, self._indent)]
        text = "".join([run.text for run in self._runs])
        advances = [
            run.font.widths[character] * run.style.size
            for run in self._runs
            for character in run.text
        ]
        positions = [0, *accumulate(advances)]
        run_offsets = [0, *accumulate(len(run.text) for run in self._runs)]
        run_bounds = list(zip(self._runs, pairwise(run_offsets), strict=True))
        lines, start, indent, run_index = [], 0, self._indent, 0
        while start < len(text):
            indent = min(indent, max_width / 2)
            limit = positions[start] + max_width - indent + _WIDTH_TOLERANCE
            end = _find_line_end(text, start, max(bisect_right(positions, limit) - 1, start + 1))
            runs = []
            while run_index < len(run_bounds):
                run, (run_start, run_end) = run_bounds[run_index]
                if part := text[max(start, run_start) : min(end, run_end)]:
                    runs.append(Run(part, run.font, run.style))
                if run_end > end:
                    break
                run_index += 1
            lines.append(Line(tuple(runs), indent))
            start, indent = end, self._indent + self._hanging_indent
        return lines


def _find_line_end(text: str, start: int, limit: int) -> int:
    """Return the last break in `text` after `start`, given that `text[start:limit]` fits."""
    if limit >= len(text):
        return len(text)
    if text[limit] == " ":
        return limit + 1
    match = _PREFIX_BEFORE_BREAK.match(text, start, limit)
    match = match or _PREFIX_BEFORE_FORCED_BREAK.match(text, start, limit)
    return match.end() if match else limit


class Typesetter:
    """Builds the paragraphs of one document, and records the characters that no font has."""

    def __init__(self, linked_targets: Container[LinkTarget], location: Location) -> None:
        self.location = location
        """The source of the text that is being set."""
        self.uncovered_characters: dict[Location, dict[str, None]] = {}
        self._linked_targets = linked_targets
        self._text_cache: dict[tuple[str, TextStyle], list[TextParagraph]] = {}

    def build_paragraphs(
        self, cell: SheetCell, style: TextStyle, label: str = ""
    ) -> list[TextParagraph]:
        """Return the paragraphs of `cell`, the first of which starts with `label` in bold."""
        parts = [(f"{label}: ", style._replace(face="bold"))] if label else []
        if not isinstance(cell, tuple):
            text = str(cell)
            if label or not text.isascii():
                return list(self._split_lines([*parts, (text, style)]))
            if (text, style) not in self._text_cache:
                self._text_cache[text, style] = list(self._split_lines([(text, style)]))
            return self._text_cache[text, style]
        paragraphs: list[TextParagraph] = []
        for depth, marker, lines in split_paragraphs(cell):
            if parts and depth:
                paragraphs += self._split_lines(parts)
                parts = []
            parts.append((marker.replace("-", _BULLET), style))
            for index, line in enumerate(lines):
                line_style = style._replace(face="italic") if line.is_note else style
                if index:
                    parts.append((" ", line_style))
                parts += [self._style_span(span, line_style) for span in line.spans]
            hanging_indent = _INDENT_PER_LEVEL if marker else 0
            indent = depth * _INDENT_PER_LEVEL - hanging_indent
            paragraphs += self._split_lines(parts, indent, hanging_indent)
            parts = []
        return paragraphs

    def _style_span(self, span: Span, style: TextStyle) -> tuple[str, TextStyle]:
        if isinstance(span, str):
            return span, style
        if type(span) is PatternSpan:
            return f"/{span.text}/", style._replace(face="code")
        if type(span) is LinkSpan and span.target in self._linked_targets:
            return span.text, style._replace(colour=BLUE, link=get_anchor(span.target))
        return span.text, style

    def _split_lines(
        self, parts: Iterable[tuple[str, TextStyle]], indent: float = 0, hanging_indent: float = 0
    ) -> Iterator[TextParagraph]:
        """Yield a paragraph for each line of the text of `parts`."""
        merged_parts: list[tuple[list[str], TextStyle]] = []
        for text, style in parts:
            if merged_parts and merged_parts[-1][1] == style:
                merged_parts[-1][0].append(text)
            else:
                merged_parts.append(([text], style))
        runs: list[Run] = []
        uncovered: dict[str, None] = {}
        for texts, style in merged_parts:
            for index, line in enumerate(escape_control_characters("".join(texts)).split("\n")):
                if index:
                    yield TextParagraph(runs, indent, hanging_indent)
                    runs = []
                fonts = split_by_font(line, style.face, uncovered)
                runs += [Run(text, font, style) for text, font in fonts if text]
        if uncovered:
            self.uncovered_characters.setdefault(self.location, {}).update(uncovered)
        yield TextParagraph(runs, indent, hanging_indent)


def get_anchor(target: LinkTarget | None) -> LinkTarget | None:
    """Return the anchor of the row that defines `target`. A codelist is listed once per study."""
    return target._replace(dataset="") if target and target.kind == "codelist" else target


def break_paragraphs(paragraphs: Iterable[TextParagraph], max_width: float) -> list[Line]:
    return [*paragraph.break_lines(max_width) for paragraph in paragraphs]
