"""The registry of redline formats. Lambdas defer the import of each writer until it runs."""

from collections.abc import Callable

lazy from ...diff.report import Redline
lazy from .html import render_redline_html
lazy from .markdown import render_redline_markdown
lazy from .text import render_redline_text
lazy from .workbook import render_redline_workbook

REDLINE_WRITERS: frozendict[str, Callable[[Redline], bytes]] = frozendict(
    {
        ".md": lambda redline: render_redline_markdown(redline),
        ".html": lambda redline: render_redline_html(redline),
        ".htm": lambda redline: render_redline_html(redline),
        ".xlsx": lambda redline: render_redline_workbook(redline),
        ".txt": lambda redline: render_redline_text(redline),
    }
)
"""By lowercase file extension. `signatures.is_redline` must recognize each writer's output."""
