"""The writer of a redline as Markdown."""

import re
from collections.abc import Iterator

from ...diff.report import EXAMPLES_LABEL, HEADINGS, LEGEND, TITLE, Redline, RedlineEntry
from ...diff.word_diff import DiffSegment
from ...sheets.help_text import EXAMPLES_HELP
from ..markdown import (
    escape_heading,
    escape_markdown,
    format_pipe_table,
    join_blocks,
    render_example_blocks,
)

_INDENTATION = re.compile(r"(?<=<br>)(?:   )+")


def render_redline_markdown(redline: Redline) -> bytes:
    return join_blocks(_render_blocks(redline))


def _render_blocks(redline: Redline) -> Iterator[str]:
    yield f"# {TITLE}"
    yield "\n".join(f"- **{label}:** {escape_markdown(name)}" for label, name in redline.sides)
    yield from map(escape_markdown, (redline.summary, *redline.warnings))
    for title, entries in redline.sections:
        yield f"## {escape_heading(title)}"
        yield format_pipe_table(HEADINGS, map(_render_entry, entries))
        for entry in entries:
            if entry.examples:
                yield from render_example_blocks(f"{entry.item}: {EXAMPLES_LABEL}", entry.examples)
    if redline.sections:
        yield escape_markdown(LEGEND)
    if redline.has_examples:
        yield escape_markdown(EXAMPLES_HELP)


def _render_entry(entry: RedlineEntry) -> list[str]:
    old_segments, new_segments = entry.segments
    return [
        escape_markdown(entry.item),
        escape_markdown(entry.event),
        _render_segments(old_segments, "del"),
        _render_segments(new_segments, "ins"),
        escape_markdown(entry.impact),
    ]


def _render_segments(segments: list[DiffSegment], tag: str) -> str:
    """Join `segments`, wrapping the changed ones in the HTML element `tag`.

    The delimiters ~~ and ** are not used, because they fail next to a space or a quotation mark.
    """
    markdown = "".join(
        f"<{tag}>{escape_markdown(text)}</{tag}>" if is_changed else escape_markdown(text)
        for text, is_changed in segments
    )
    return _INDENTATION.sub(lambda match: match[0].replace("   ", "&emsp;"), markdown)
