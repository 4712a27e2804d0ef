"""The cover, the approvals page, the contents, and the header and footer of each page."""

from collections.abc import Sequence

from ...sheets.cover import (
    CONTENTS_TITLE,
    DRAFT_MARK,
    HANDWRITTEN_SIGNATURE_HEADING,
    SIGNATURE_HEADINGS,
    SIGNATURES_NOTE,
    SIGNATURES_TITLE,
    CoverText,
)
from ...sheets.tables import Heading, SheetRow, Table
from .chapters import NOTE_STYLE, add_definition_list
from .pages import (
    CONTENT_BOTTOM,
    CONTENT_WIDTH,
    FOOTER_TOP,
    HEADER_TOP,
    LEFT,
    NAVY,
    Bookmark,
    Page,
    PageFlow,
    Rectangle,
    TextBox,
)
from .tables import add_table
from .text import BLUE, GREY, LINE_SPACING, Line, TextStyle

_RED = "#b3261e"
_TITLE = TextStyle("bold", 28, NAVY)
_SUBTITLE = TextStyle(size=18, colour=NAVY)
_COVER_DRAFT_MARK = TextStyle("bold", 14, _RED)
_DRAFT_MARK = TextStyle("bold", 9, _RED)
_MARGIN_TEXT = TextStyle(size=8, colour=GREY)
_MARGIN_TEXT_WIDTH = CONTENT_WIDTH - 130
_TITLE_TOP = 170
_SIGNATURE_LINE_COUNT = 3
_BLANK_SIGNATURE_COUNT = 2
_CONTENTS_STYLES = (TextStyle("bold", 9.5, BLUE), TextStyle(colour=BLUE))
_CONTENTS_COLUMN_COUNT = 3
_CONTENTS_GAP = 26
_CONTENTS_INDENT = 10
_PAGE_NUMBER_WIDTH = 28
_SPACE_BEFORE_CHAPTER = 5


def add_cover(flow: PageFlow, cover: CoverText) -> None:
    flow.start_page()
    flow.top = _TITLE_TOP
    flow.add_text(cover.title, _TITLE)
    flow.add_text(cover.subtitle, _SUBTITLE)
    if cover.is_draft:
        flow.add_text(DRAFT_MARK, _COVER_DRAFT_MARK)
    flow.top += _SUBTITLE.size
    add_definition_list(flow, cover.attributes)


def add_approvals(flow: PageFlow, cover: CoverText) -> None:
    flow.start_chapter(SIGNATURES_TITLE)
    flow.add_caption(SIGNATURES_NOTE, NOTE_STYLE)
    titles = (*SIGNATURE_HEADINGS, HANDWRITTEN_SIGNATURE_HEADING)
    headings = tuple(Heading(title, title) for title in titles)
    rows = [SheetRow((*signature, "")) for signature in cover.signatures]
    if cover.is_draft:
        rows += [SheetRow(("",) * len(titles))] * _BLANK_SIGNATURE_COUNT
    add_table(flow, Table(headings, rows), _SIGNATURE_LINE_COUNT, has_equal_widths=True)


def add_contents(flow: PageFlow, page_numbers: dict[Bookmark, int]) -> None:
    """Add the contents in columns. Their length does not depend on the page numbers."""
    flow.start_chapter(CONTENTS_TITLE)
    flow.reserve_space(0)
    column_step = (CONTENT_WIDTH + _CONTENTS_GAP) / _CONTENTS_COLUMN_COUNT
    column_width = column_step - _CONTENTS_GAP
    column_top, column_index = flow.top, 0
    for bookmark, page_number in page_numbers.items():
        style = _CONTENTS_STYLES[bookmark.level]._replace(link=bookmark)
        indent = bookmark.level * _CONTENTS_INDENT
        lines = flow.break_text(bookmark.title, style, column_width - indent - _PAGE_NUMBER_WIDTH)
        line_height = style.size * LINE_SPACING
        required_height = len(lines) * line_height
        if bookmark.level == 0:
            flow.top += _SPACE_BEFORE_CHAPTER
            required_height += 2 * line_height  # keeps a chapter with its first entries
        if flow.top + required_height > CONTENT_BOTTOM:
            column_index = (column_index + 1) % _CONTENTS_COLUMN_COUNT
            if column_index == 0:
                flow.start_page()
                column_top = flow.top
            flow.top = column_top + _SPACE_BEFORE_CHAPTER
        left = LEFT + column_index * column_step
        flow.page.text_boxes.append(TextBox(left + indent, flow.top, lines, style.size))
        flow.top += len(lines) * line_height
        number = flow.break_text(str(page_number), style._replace(colour=GREY, link=None))
        _add_right_aligned(flow.page, number[0], left + column_width, flow.top - line_height)


def add_margin_texts(flow: PageFlow, pages: Sequence[Page], cover: CoverText) -> None:
    """Add the running title, the draft mark, the version and the page number to `pages`."""
    footer = _abbreviate_text(flow, cover.footer)
    draft_mark = flow.break_text(DRAFT_MARK, _DRAFT_MARK)[0]
    right = LEFT + CONTENT_WIDTH
    for number, page in enumerate(pages, 1):
        if page.running_title:
            header = _abbreviate_text(flow, f"{cover.document_title}  |  {page.running_title}")
            page.text_boxes.append(TextBox(LEFT, HEADER_TOP, header, _MARGIN_TEXT.size))
            page.rectangles.append(Rectangle(LEFT, HEADER_TOP + 13, CONTENT_WIDTH, 0.6, NAVY))
            if cover.is_draft:
                _add_right_aligned(page, draft_mark, right, HEADER_TOP - 1)
        page.text_boxes.append(TextBox(LEFT, FOOTER_TOP, footer, _MARGIN_TEXT.size))
        page_label = flow.break_text(f"Page {number} of {len(pages)}", _MARGIN_TEXT)[0]
        _add_right_aligned(page, page_label, right, FOOTER_TOP)


def _abbreviate_text(flow: PageFlow, text: str) -> list[Line]:
    """Return the first line of a margin text. The cover and the headings have the whole text."""
    first_line, *other_lines = flow.break_text(text, _MARGIN_TEXT, _MARGIN_TEXT_WIDTH)
    if other_lines:
        return [Line(first_line.runs + flow.break_text("…", _MARGIN_TEXT)[0].runs)]
    return [first_line]


def _add_right_aligned(page: Page, line: Line, right: float, top: float) -> None:
    width = sum(run.measure_width() for run in line.runs)
    page.text_boxes.append(TextBox(right - width, top, [line], line.runs[0].style.size))
