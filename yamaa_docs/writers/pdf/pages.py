"""Pages as lists of positioned items, and the cursor that fills them.

Lengths are in points, and `top` is measured from the top edge of a US Letter page in landscape.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from .text import LINE_SPACING, Line, TextStyle, Typesetter, break_paragraphs

PAGE_WIDTH, PAGE_HEIGHT = 792, 612
LEFT = 36
CONTENT_WIDTH = PAGE_WIDTH - 2 * LEFT
HEADER_TOP, CONTENT_TOP, CONTENT_BOTTOM, FOOTER_TOP = 54, 78, 566, 573
NAVY = "#15273f"
HEADING_STYLES = (TextStyle("bold", 16, NAVY), TextStyle("bold", 11.5, NAVY))
"""By level."""
_SPACE_BEFORE_HEADING = 12
_SPACE_AFTER_TEXT = 4


class TextBox(NamedTuple):
    left: float
    top: float
    lines: Sequence[Line]
    size: float


class Rectangle(NamedTuple):
    left: float
    top: float
    width: float
    height: float
    colour: str


class Grid(NamedTuple):
    """The lines of the part of a table that is on one page."""

    column_edges: list[float]
    row_edges: list[float]


@dataclass(eq=False)
class Bookmark:
    """A heading, as an entry of the contents and of the outline. It is its own anchor."""

    level: int
    title: str


@dataclass
class Page:
    running_title: str
    rectangles: list[Rectangle] = field(default_factory=list)
    grids: list[Grid] = field(default_factory=list)
    text_boxes: list[TextBox] = field(default_factory=list)
    anchors: dict[Hashable, float] = field(default_factory=dict)
    """The `top` of each."""


class PageFlow:
    """Appends content from top to bottom, and starts pages as needed."""

    def __init__(self, typesetter: Typesetter) -> None:
        self.typesetter = typesetter
        self.pages: list[Page] = []
        self.top: float = CONTENT_TOP
        self._open_titles: list[str] = []
        """The current heading of each level."""
        self._pending_texts: list[tuple[list[Line], TextStyle, Bookmark | None]] = []

    @property
    def page(self) -> Page:
        return self.pages[-1]

    def start_page(self) -> None:
        self.pages.append(Page("  |  ".join(self._open_titles)))
        self.top = CONTENT_TOP

    def start_chapter(self, title: str) -> None:
        self.add_heading(title, level=0)
        self.start_page()

    def add_heading(self, title: str, level: int = 1) -> None:
        """Add a heading, which stays on the page of the content that follows."""
        self._open_titles[level:] = [title]
        style = HEADING_STYLES[level]
        self._pending_texts.append((self.break_text(title, style), style, Bookmark(level, title)))

    def add_caption(self, text: str, style: TextStyle) -> None:
        """Add text that stays on the page of the content that follows."""
        self._pending_texts.append((self.break_text(text, style), style, None))

    def add_text(self, text: str, style: TextStyle) -> None:
        self.reserve_space(style.size * LINE_SPACING)
        self._write_lines(self.break_text(text, style), style.size)

    def break_text(self, text: str, style: TextStyle, width: float = CONTENT_WIDTH) -> list[Line]:
        return break_paragraphs(self.typesetter.build_paragraphs(text, style), width)

    def reserve_space(self, height: float) -> None:
        """Write the pending headings and captions, on a page that also has room for `height`."""
        pending_texts, self._pending_texts = self._pending_texts, []
        for lines, style, _ in pending_texts:
            height += len(lines) * style.size * LINE_SPACING
            height += _SPACE_BEFORE_HEADING + _SPACE_AFTER_TEXT
        if self.top + height > CONTENT_BOTTOM and self.top > CONTENT_TOP:
            self.start_page()
        for index, (lines, style, heading) in enumerate(pending_texts):
            if index == 0 and self.top > CONTENT_TOP:
                self.top += _SPACE_BEFORE_HEADING if heading else _SPACE_AFTER_TEXT
            if heading:
                self.page.anchors[heading] = self.top
            self._write_lines(lines, style.size)

    def _write_lines(self, lines: Sequence[Line], size: float) -> None:
        for line in lines:
            if self.top + size * LINE_SPACING > CONTENT_BOTTOM:
                self.start_page()
            self.page.text_boxes.append(TextBox(LEFT, self.top, [line], size))
            self.top += size * LINE_SPACING
        self.top += _SPACE_AFTER_TEXT
