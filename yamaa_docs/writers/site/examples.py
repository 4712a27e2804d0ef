"""The worked examples of a rule as HTML, styled by `css/examples.css`.

The tables are `div` elements with ARIA roles, because they are nested in a sheet, whose scripts
and styles select all descendant rows and cells.
"""

from collections.abc import Iterable

from ...sheets.examples import CaseTable, RuleTables
from ...sheets.help_text import EXAMPLES_TITLE
from ...sheets.tables import render_cell_text
from .markup import escape_html

_MAX_UNWRAPPED_LINE_LENGTH = 21
"""Fits a quoted datetime, which would otherwise wrap at its hyphens."""


def render_examples_html(rule: RuleTables) -> str:
    """Return the examples of `rule`, collapsed."""
    summary = EXAMPLES_TITLE if rule.tables else "No examples"
    tables = "".join(map(_render_case_table, rule.tables))
    note = f"<p>{escape_html(rule.note)}</p>" if rule.note else ""
    return f'<details class="rule-examples"><summary>{summary}</summary>{tables}{note}</details>'


def _render_case_table(case_table: CaseTable) -> str:
    table = case_table.build_table()
    header = _render_row("columnheader", (heading.title for heading in table.headings))
    rows = "".join(_render_row("cell", map(render_cell_text, row.cells)) for row in table.rows)
    caption = f"<p>{escape_html(case_table.caption)}</p>" if case_table.caption else ""
    return f'{caption}<div role="table" aria-label="{EXAMPLES_TITLE}">{header}{rows}</div>'


def _render_row(cell_role: str, texts: Iterable[str]) -> str:
    cells = "".join(_render_cell(cell_role, text) for text in texts)
    return f'<div role="row">{cells}</div>'


def _render_cell(role: str, text: str) -> str:
    is_short = max(map(len, text.split("\n"))) <= _MAX_UNWRAPPED_LINE_LENGTH
    class_attribute = ' class="unwrapped"' if is_short else ""
    return f'<div role="{role}"{class_attribute}>{escape_html(text)}</div>'
