"""A README as HTML with no external resource, no script and no broken link."""

from base64 import b64encode
from functools import cache
from itertools import pairwise
from pathlib import Path
from urllib.parse import unquote

from markupsafe import Markup
lazy from markdown_it import MarkdownIt
lazy from markdown_it.token import Token

from ...attachments.files import AttachmentLoader, TextAttachment
from ...common.control_characters import escape_control_characters
from ...common.file_access import FileUnavailableError
from ...common.problems import normalize_path
from ...settings.site import IMAGE_TYPES
from .views import ReadmeView

_WEB_SCHEMES = ("https://", "http://")
_TOP_HEADING_LEVEL = 3


def render_readme(readme: TextAttachment, loader: AttachmentLoader) -> ReadmeView:
    if readme.path is None:
        return ReadmeView(readme, Markup(), "", "")
    parser = _get_parser()
    # A tab is indentation in Markdown, so it must not be escaped as a control character.
    tokens = parser.parse(escape_control_characters(readme.text.expandtabs(4)))
    # Both are extracted before the loop changes heading levels and replaces images with text.
    title, lead = _extract_title(tokens), _extract_lead(tokens)
    for token in tokens:
        if token.type in ("heading_open", "heading_close"):
            token.tag = f"h{min(6, int(token.tag[1]) + _TOP_HEADING_LEVEL - 1)}"
        elif token.children:
            _rewrite_urls(token.children, readme.path.parent, loader)
    html = escape_control_characters(parser.renderer.render(tokens, parser.options, {}))
    return ReadmeView(readme, Markup(html), title, lead)


@cache
def _get_parser() -> MarkdownIt:
    return MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])


def _extract_title(tokens: list[Token]) -> str:
    if tokens and tokens[0].tag == "h1":
        return _extract_text(tokens[1])
    return ""


def _extract_lead(tokens: list[Token]) -> str:
    """Return the text of the first top-level paragraph that contains text."""
    for previous, token in pairwise(tokens):
        is_top_level_paragraph = previous.type == "paragraph_open" and previous.level == 0
        if is_top_level_paragraph and (text := _extract_text(token).strip()):
            return text
    return ""


def _extract_text(inline_token: Token) -> str:
    tokens = (token for token in inline_token.children or [] if token.type != "image")
    return escape_control_characters(
        "".join(" " if "break" in token.type else token.content for token in tokens)
    )


def _rewrite_urls(tokens: list[Token], directory: Path, loader: AttachmentLoader) -> None:
    """Resolve links and embed local images. Convert every other link and image to text."""
    is_link_hidden = False
    for token in tokens:
        if token.type == "link_open":
            url = _resolve_link(str(token.attrs["href"]), directory, loader)
            token.attrs["href"] = url or ""
            token.hidden = is_link_hidden = url is None
        elif token.type == "link_close":
            token.hidden = is_link_hidden
        elif token.type == "image":
            if data_url := _encode_image(str(token.attrs["src"]), directory, loader):
                token.attrs["src"] = data_url
            else:
                token.type, token.content = "text", token.content or "(picture)"


def _resolve_link(url: str, directory: Path, loader: AttachmentLoader) -> str | None:
    if url.lower().startswith(_WEB_SCHEMES):
        return url
    path = _resolve_local_path(url, directory)
    if path is None or not path.exists():
        return None
    return loader.get_blob_url(path)


def _resolve_local_path(url: str, directory: Path) -> Path | None:
    """Return the path that `url` refers to from `directory`, or None if it is not relative."""
    name = unquote(url.partition("#")[0])
    is_relative = name and name.isprintable() and ":" not in name and name[0] not in "/\\"
    return normalize_path(directory / name) if is_relative else None


def _encode_image(url: str, directory: Path, loader: AttachmentLoader) -> str | None:
    """Return the image at `url` as a data URL, or None if it is not a readable local image."""
    path = _resolve_local_path(url, directory)
    if path is None or path.suffix.lower() not in IMAGE_TYPES:
        return None
    try:
        content = loader.access_policy.read_bytes(path)
    except FileUnavailableError:
        return None
    suffix = path.suffix.lower()
    if suffix == ".svg":  # git can check out a text file with either line ending
        content = content.replace(b"\r\n", b"\n")
    return f"data:{IMAGE_TYPES[suffix]};base64,{b64encode(content).decode()}"
