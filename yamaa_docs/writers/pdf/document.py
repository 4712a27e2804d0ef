"""The assembly of one study's PDF."""

from PIL import Image
from reportlab.lib.utils import ImageReader

from ...common.problems import Location, Problem
from ...publication import StudyDocument
from ...sheets.cover import CoverText
from .chapters import add_body, arrange_sheets
from .fonts import format_code_point
from .front_matter import add_approvals, add_contents, add_cover, add_margin_texts
from .pages import Bookmark, Page, PageFlow
from .painting import paint_pages
from .text import Typesetter

_MAX_REPORTED_CHARACTERS = 5


def build_study_pdf(document: StudyDocument) -> bytes:
    """Return the PDF of `document`, and add any warnings to `document.render_warnings`."""
    cover, body = document.build_cover(), arrange_sheets(document)
    study_location = Location(document.study.files[0])
    typesetter = Typesetter(body.find_linked_targets(document), study_location)
    body_flow = PageFlow(typesetter)
    add_body(body_flow, document, body)
    typesetter.location = study_location
    pages = _lay_out_front_matter(typesetter, cover, body_flow.pages) + body_flow.pages
    document.render_warnings += [
        Problem("warning", _format_uncovered_message(list(characters)), location)
        for location, characters in typesetter.uncovered_characters.items()
    ]
    add_margin_texts(body_flow, pages, cover)
    return paint_pages(pages, cover, document.build_info.time, _load_logo(document))


def _lay_out_front_matter(
    typesetter: Typesetter, cover: CoverText, body_pages: list[Page]
) -> list[Page]:
    flow = PageFlow(typesetter)
    add_cover(flow, cover)
    add_approvals(flow, cover)
    # The page numbers depend on the length of the contents, which a trial layout gives.
    trial_flow = PageFlow(typesetter)
    add_contents(trial_flow, _number_bookmarks([*flow.pages, *body_pages]))
    blank_pages = [Page("") for _ in trial_flow.pages]
    add_contents(flow, _number_bookmarks([*flow.pages, *blank_pages, *body_pages]))
    return flow.pages


def _number_bookmarks(pages: list[Page]) -> dict[Bookmark, int]:
    return {
        anchor: number
        for number, page in enumerate(pages, 1)
        for anchor in page.anchors
        if isinstance(anchor, Bookmark)
    }


def _format_uncovered_message(characters: list[str]) -> str:
    codes = ", ".join(map(format_code_point, characters[:_MAX_REPORTED_CHARACTERS]))
    if omitted_count := len(characters[_MAX_REPORTED_CHARACTERS:]):
        codes += f" and {omitted_count} more"
    return f"the PDF cannot typeset some characters here, and prints their code points: {codes}"


def _load_logo(document: StudyDocument) -> ImageReader | None:
    path = document.settings.workbook.logo or document.settings.site.logo
    if path is None:
        return None
    try:
        with Image.open(path) as image:
            return ImageReader(image.convert("RGBA"))
    except OSError, Image.DecompressionBombError:
        message = "the PDF omits the logo, which is no PNG, JPEG, GIF or WebP image"
        document.render_warnings.append(Problem("warning", message, Location(path)))
        return None
