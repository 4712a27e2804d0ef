"""Conversion of sheet cells to workbook cell values, with notes in italics."""

from ...prose.plain_text import get_indentation, render_line, split_paragraphs
from ...prose.tree import LineBlock, LinkSpan, LinkTarget, Prose, collect_spans
from ...sheets.tables import SheetCell
from .book import CellValue, TextRun
from .styles import BODY, NOTE


def render_prose_value(prose: Prose) -> CellValue:
    """Return the text of `render_plain_text(prose)`, as rich text if it contains a note."""
    if len(prose) == 1 and type(prose[0]) is LineBlock and not prose[0].is_note:
        return render_line(prose[0])
    texts = [""]  # alternates between body text and notes
    is_note = False
    line_break = ""
    for paragraph in split_paragraphs(prose):
        separator = line_break + get_indentation(paragraph) + paragraph.marker
        for line in paragraph.lines:
            if line.is_note == is_note:
                texts[-1] += separator + render_line(line)
            else:
                is_note = line.is_note
                texts.append(separator + render_line(line))
            separator = " "
        line_break = "\n"
    if len(texts) == 1:
        return texts[0]
    return tuple([TextRun(text, NOTE if index % 2 else BODY) for index, text in enumerate(texts)])


def find_link_targets(cell: SheetCell, kinds: tuple[str, ...]) -> list[LinkTarget]:
    """Return the targets of the links in `cell` whose kind is one of `kinds`."""
    if not isinstance(cell, tuple):
        return []
    return [
        span.target
        for span in collect_spans(cell)
        if type(span) is LinkSpan and span.target and span.target.kind in kinds
    ]
