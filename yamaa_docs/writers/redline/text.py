"""The writer of a redline as plain text, or as terminal output with the changes in colour."""

from collections.abc import Iterator
from textwrap import indent

import click

from ...common.control_characters import escape_control_characters
from ...diff.report import EXAMPLES_LABEL, HEADINGS, Redline, RedlineEntry
from ...diff.word_diff import DiffSegment
from ..example_text import render_examples_text


def render_redline_text(redline: Redline) -> bytes:
    return click.unstyle(render_redline_ansi(redline)).encode() + b"\n"


def render_redline_ansi(redline: Redline) -> str:
    """Return `redline` with ANSI styles. Control characters from a spec are escaped."""
    return "\n".join(_render_lines(redline))


def _render_lines(redline: Redline) -> Iterator[str]:
    yield from (f"{label}: {escape_control_characters(name)}" for label, name in redline.sides)
    for title, entries in redline.sections:
        yield from ("", click.style(escape_control_characters(title), bold=True))
        for entry in entries:
            yield from _render_entry(entry)
    yield from ("", redline.summary, *redline.warnings)


def _render_entry(entry: RedlineEntry) -> Iterator[str]:
    headline = escape_control_characters(entry.change.headline)
    yield f"  {headline}{entry.character_note}{entry.issue_note}"
    old_segments, new_segments = entry.segments
    texts = (
        _render_segments(old_segments, "red"),
        _render_segments(new_segments, "green"),
        escape_control_characters(entry.impact),
    )
    for label, text in zip(HEADINGS[2:], texts, strict=True):
        if text:
            prefix = f"    {label}: "
            yield prefix + text.replace("\n", "\n" + " " * len(prefix))
    if entry.examples:
        yield f"    {EXAMPLES_LABEL}:"
        yield indent(render_examples_text(entry.examples), " " * 6)


def _render_segments(segments: list[DiffSegment], colour: str) -> str:
    return "".join(
        click.style(escape_control_characters(text), fg=colour)
        if is_changed
        else escape_control_characters(text)
        for text, is_changed in segments
    )
