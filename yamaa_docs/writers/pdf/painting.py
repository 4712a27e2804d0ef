"""Serialization of laid-out pages with ReportLab's canvas.

ReportLab's own table layout is several times slower, so this package does the layout.
"""

from collections.abc import Hashable, Sequence
from datetime import datetime
from functools import cache
from io import BytesIO
from typing import Any

from reportlab.lib.colors import HexColor
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from ...common.control_characters import escape_control_characters
from ...common.version import VERSION
from ...sheets.cover import CoverText
from .pages import CONTENT_TOP, LEFT, PAGE_HEIGHT, PAGE_WIDTH, Bookmark, Page, TextBox
from .text import LINE_SPACING

_ASCENT = 0.92
"""The distance from the top of a line to its baseline, at a font size of 1."""
_LOGO_WIDTH, _LOGO_HEIGHT = 220, 64
_GRID_WIDTH, _GRID_COLOUR = 0.4, HexColor("#aab2bd")
_parse_colour = cache(HexColor)


def paint_pages(
    pages: Sequence[Page], cover: CoverText, time: datetime, logo: ImageReader | None
) -> bytes:
    file = BytesIO()
    # The default initial font, Helvetica, would not be embedded.
    first_font = pages[0].text_boxes[-1].lines[0].runs[0].font
    canvas = Canvas(
        file,
        (PAGE_WIDTH, PAGE_HEIGHT),
        invariant=True,
        pageCompression=True,
        initialFontName=first_font.name,  # type: ignore[arg-type]
        lang="en",
    )
    canvas.setTitle(escape_control_characters(cover.document_title))
    canvas.setSubject(escape_control_characters(cover.footer))
    canvas.setAuthor("")
    canvas.setCreator(f"yamaa-docs {VERSION}")
    canvas.setDateFormatter(lambda *_: f"D:{time:%Y%m%d%H%M%S}Z")
    canvas.showOutline()
    if logo:
        bottom = PAGE_HEIGHT - CONTENT_TOP - _LOGO_HEIGHT
        canvas.drawImage(logo, LEFT, bottom, _LOGO_WIDTH, _LOGO_HEIGHT, "auto", True, anchor="nw")
    painter = _PagePainter(canvas, pages)
    for page in pages:
        painter.paint_page(page)
    canvas.save()
    return file.getvalue()


class _PagePainter:
    def __init__(self, canvas: Canvas, pages: Sequence[Page]) -> None:
        self._canvas = canvas
        anchors = dict.fromkeys(anchor for page in pages for anchor in page.anchors)
        self._destinations = {anchor: f"d{index}" for index, anchor in enumerate(anchors)}
        self._defined_anchors: set[Hashable] = set()
        self._font: tuple[str, float, float] | None = None
        self._colour = ""

    def paint_page(self, page: Page) -> None:
        canvas = self._canvas
        self._font, self._colour = None, ""
        for left, top, width, height, colour in page.rectangles:
            self._set_colour(canvas, colour)
            canvas.rect(left, PAGE_HEIGHT - top - height, width, height, stroke=0, fill=1)
        canvas.setLineWidth(_GRID_WIDTH)
        canvas.setStrokeColor(_GRID_COLOUR)
        for column_edges, row_edges in page.grids:
            canvas.grid(column_edges, [PAGE_HEIGHT - top for top in row_edges])
        text = canvas.beginText()
        for box in page.text_boxes:
            self._paint_text_box(text, box)
        canvas.drawText(text)
        for anchor, top in page.anchors.items():
            if anchor not in self._defined_anchors:
                self._defined_anchors.add(anchor)
                self._add_destination(anchor, top)
        canvas.showPage()

    def _add_destination(self, anchor: Hashable, top: float) -> None:
        name = self._destinations[anchor]
        # Without a zoom factor, a link keeps the reader's zoom.
        self._canvas.bookmarkPage(name, fit="XYZ", left=0, top=PAGE_HEIGHT - top + 4, zoom=None)
        if isinstance(anchor, Bookmark):
            title = escape_control_characters(anchor.title)
            self._canvas.addOutlineEntry(title, name, anchor.level, closed=True)

    def _paint_text_box(self, text: Any, box: TextBox) -> None:
        leading = box.size * LINE_SPACING
        baseline = PAGE_HEIGHT - box.top - box.size * _ASCENT
        previous_indent = None
        for runs, indent in box.lines:
            if not runs:
                previous_indent = None
            elif indent != previous_indent:
                text.setTextOrigin(box.left + indent, baseline)
                previous_indent = indent
            left = box.left + indent
            for index, run in enumerate(runs, 1):
                if (font := (run.font.name, run.style.size, leading)) != self._font:
                    self._font = font
                    text.setFont(*font)
                self._set_colour(text, run.style.colour)
                if index == len(runs):
                    text.textLine(run.text)
                else:
                    text.textOut(run.text)
                if index < len(runs) or run.style.link:
                    left, run_left = left + run.measure_width(), left
                    self._add_link(
                        run.style.link, (run_left, baseline - 2, left, baseline + box.size - 1)
                    )
            baseline -= leading

    def _add_link(self, anchor: Hashable, bounds: tuple[float, float, float, float]) -> None:
        if name := self._destinations.get(anchor):
            self._canvas.linkAbsolute("", name, bounds)

    def _set_colour(self, target: Any, colour: str) -> None:
        if colour != self._colour:
            self._colour = colour
            target.setFillColor(_parse_colour(colour))
