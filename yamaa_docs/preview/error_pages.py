"""The pages that the preview serves in place of a document."""

from collections.abc import Sequence
from html import escape
from urllib.parse import quote

from ..common.control_characters import escape_control_characters
from ..common.problems import Problem, format_path
from .pages import PageIndex


def render_problems_page(problems: Sequence[Problem]) -> bytes:
    lines = _escape_text("\n".join(map(str, problems)))
    return _render_page("This page cannot be rendered.", f"<pre>{lines}</pre>")


def render_missing_page(path: str, pages: PageIndex) -> bytes:
    key = pages.get_key(path)
    if key is None or key.spec_file is None:
        return _render_page("There is no such page.", "")
    name = _escape_text(key.dataset_name)
    body = (
        f"<p>Its spec was <code>{_escape_text(format_path(key.spec_file))}</code>. "
        "If you restore the spec, this page shows the dataset again.</p>"
    )
    for other_path in pages.list_dataset_paths(key.dataset_name):
        link = f'<a href="/{quote(other_path)}">{_escape_text(other_path)}</a>'
        body += f"<p>Another study has {name}: {link}</p>"
    return _render_page(f"The dataset {name} is no longer in the specs.", body)


def _escape_text(text: str) -> str:
    return escape(escape_control_characters(text))


def _render_page(heading_html: str, body_html: str) -> bytes:
    return (
        '<!doctype html><html lang="en"><title>yamaa-docs</title><link rel="icon" href="data:,">'
        '<meta name="viewport" content="width=device-width"><style>:root {color-scheme: light dark;'
        " font: 1rem/1.5 system-ui; padding: 2rem} h1 {font-size: 1.3rem} pre {text-wrap: wrap}"
        f'</style><h1>{heading_html}</h1>{body_html}<p><a href="/">Go to the first page.</a></p>'
    ).encode()
