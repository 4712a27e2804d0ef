"""The writer that transforms define.xml to HTML with CDISC's stylesheet.

The transformation runs at build time because browsers are removing XSLT support.
"""

import re
from importlib.util import find_spec
from pathlib import Path

from lxml import etree

from ...common.problems import Location, make_input_error
from ...publication import Publication, StudyDocument
from ...submission.model import Define
from ...submission.status import format_define_status
from .. import RenderedFiles, paths
from .document import serialize_define
lazy from ...common.extras import format_install_command

_SAFE_LINK = re.compile(r"https?://|[^:]*([/?#]|$)", re.IGNORECASE)
_LINE_BREAK_OR_TAB = re.compile(r"[\n\t]")
_DENY_ALL_ACCESS = etree.XSLTAccessControl.DENY_ALL  # type: ignore[attr-defined]
_COMMENT_XPATH = b"$g_seqCommentDefs[@OID=$CommentOID]/odm:Description/odm:TranslatedText"
"""The stylesheet normalizes the white space of this text, which would remove its line breaks."""
_STATUS_STYLE = "margin: 1em 3em 1em 0; font-size: 1em"
_DRAFT_STYLE = f"{_STATUS_STYLE}; padding: 0.7em; font-weight: bold; background: #fff3cd"


def render_define_html(publication: Publication) -> RenderedFiles:
    stylesheet = _load_stylesheet(publication)
    return {
        study.output_prefix + paths.get_define_view_path(define.model): _render_page(
            define, study, stylesheet
        )
        for study in publication.studies
        for define in study.defines
    }


def _load_stylesheet(publication: Publication) -> etree.XSLT:
    # Importing the package would also load a schema validator, so only its path is looked up.
    package = find_spec("defineutils")
    if package and package.origin:
        path = Path(package.origin).parent / "definehtml/define2-1.xsl"
        if path.is_file():
            source = path.read_bytes().replace(
                b"normalize-space(%b)" % _COMMENT_XPATH, _COMMENT_XPATH
            )
            return etree.XSLT(etree.fromstring(source), access_control=_DENY_ALL_ACCESS)
    message = "the format define-html needs CDISC's stylesheet"
    fix = f"run {format_install_command('define-html')}"
    raise make_input_error(f"{message}; {fix}", Location(publication.settings.directory))


def _render_page(define: Define, study: StudyDocument, stylesheet: etree.XSLT) -> bytes:
    parser = etree.XMLParser(huge_tree=True)
    page = stylesheet(etree.fromstring(serialize_define(define, study), parser))
    # The stylesheet copies any link from a spec, including a `javascript:` URL.
    for anchor in page.getroot().iter("a"):
        if not _SAFE_LINK.match(anchor.get("href", "")):
            del anchor.attrib["href"]
    for paragraph in page.getroot().iterfind(".//*[@class='linebreakcell']"):
        texts = (paragraph.text, *(child.tail for child in paragraph))
        if any(_LINE_BREAK_OR_TAB.search(text.strip()) for text in texts if text):
            paragraph.set("style", "white-space: pre-wrap")
    for main_element in page.getroot().iterfind("body/div[@id='main']"):
        notice = etree.Element("p", style=_DRAFT_STYLE if define.is_draft else _STATUS_STYLE)
        notice.text = format_define_status(define, study.build_info.version)
        main_element.insert(0, notice)
    return bytes(page)
