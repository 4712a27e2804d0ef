"""Prose as plain text, and as paragraphs for formats without nested lists."""

from typing import NamedTuple

from .tree import LineBlock, LinkSpan, ListBlock, PatternSpan, Prose, ValueSpan


class Paragraph(NamedTuple):
    """One output line of flattened prose: a sentence with its notes."""

    depth: int
    marker: str
    """The bullet or number, if the paragraph starts a list item."""
    lines: list[LineBlock]


def split_paragraphs(prose: Prose, depth: int = 0, marker: str = "") -> list[Paragraph]:
    """Split `prose` for formats without nested lists. A note joins the preceding paragraph."""
    result: list[Paragraph] = []
    current_lines: list[LineBlock] | None = None
    for block in prose:
        if isinstance(block, ListBlock):
            current_lines = None
            for number, item in enumerate(block.items, 1):
                result += split_paragraphs(
                    item, depth + 1, f"{number}. " if block.numbered else "- "
                )
        elif block.is_note and current_lines is not None:
            current_lines.append(block)
        else:
            current_lines = [block]
            result.append(Paragraph(depth, "" if result else marker, current_lines))
    return result


def get_indentation(paragraph: Paragraph) -> str:
    """Return the spaces that precede `paragraph`. Its marker replaces one level."""
    if paragraph.marker:
        return "   " * (paragraph.depth - 1)
    return "   " * paragraph.depth


def render_plain_text(prose: Prose) -> str:
    return "\n".join(
        get_indentation(paragraph) + paragraph.marker + " ".join(map(render_line, paragraph.lines))
        for paragraph in split_paragraphs(prose)
    )


def render_line(line: LineBlock) -> str:
    return "".join([span if isinstance(span, str) else _render_span(span) for span in line.spans])


def _render_span(span: LinkSpan | ValueSpan | PatternSpan) -> str:
    # Plain text has no monospace font, so a pattern needs delimiters.
    if type(span) is PatternSpan:
        return f"/{span.text}/"
    return span.text
