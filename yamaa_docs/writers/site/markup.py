"""Prose and tables as HTML, styled by `css/theme.css` and `css/tables.css`.

This is Python rather than a Jinja macro for speed: a study has tens of thousands of cells.
"""

import html
import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from operator import add

from ...common.control_characters import escape_control_characters
from ...prose.tree import LineBlock, LinkSpan, LinkTarget, ListBlock, Prose, ValueSpan
from ...review.entries import COMMENT_KEY, ISSUE_STATE_KEY, STATUS_KEY
from ...sheets.review_statuses import APPROVED, CHANGE_REQUESTED
from ...sheets.tables import Heading, SheetCell, SheetRow, Table, render_cell_text

_STYLED_ORIGINS = ("Assigned", "Collected", "Derived", "Predecessor", "Protocol")
_FOLDED_KEYS = ("comment", "method")
"""These columns are never `short`, so that `js/tables.js` can move them below the rule."""
_MERGED_KEYS = ("details", STATUS_KEY, COMMENT_KEY)
"""The cells of these columns are appended to the cells of other columns."""
_STATUS_TONES = frozendict(
    {APPROVED: "good", "Closed": "good", CHANGE_REQUESTED: "bad", "Open": "bad"}
)
_ISSUE_ID = re.compile(r"^\[(\w+)\]", re.MULTILINE)
_MAX_SHORT_TEXT_LENGTH = 24
"""A column with no longer text is narrower than the default for its content type."""
_MAX_DEFAULT_HTML_LENGTH = 400
"""A column with longer HTML in any cell is wider than the default."""
_MAX_SMALL_ROW_COUNT = 200
"""A table with more rows is `large`: the browser lays out only its rows that are on screen."""


def escape_html(text: str) -> str:
    """Escape `text` for element content or a quoted attribute. CSS preserves its whitespace."""
    return html.escape(escape_control_characters(text))


_escape_cached = lru_cache(maxsize=8192)(escape_html)


class _Column:
    def __init__(self, heading: Heading, cells: list[SheetCell], html_cells: list[str]) -> None:
        self.heading = heading
        self.cells = cells
        self.html_cells = html_cells
        self.css_class = _get_css_class(heading, cells, html_cells)

    def append_fragments(self, fragments: Iterable[str]) -> None:
        """Append one of `fragments` to the HTML of each cell."""
        self.html_cells = list(map(add, self.html_cells, fragments, strict=True))


class HtmlRenderer:
    """Renders the cells of one page.

    `resolve_url` returns the URL of a link target, or None to render the link as plain text.
    `resolve_issue_url` does the same for an issue ID.
    """

    def __init__(
        self,
        resolve_url: Callable[[LinkTarget], str | None] = lambda target: None,
        resolve_issue_url: Callable[[str], str | None] = lambda issue_id: None,
    ) -> None:
        self._resolve_url = resolve_url
        self._resolve_issue_url = resolve_issue_url
        self._link_tags: dict[LinkTarget | None, str] = {}
        # Keyed by identity, because spans of different types with the same text can compare
        # equal. Each entry references its cell, so that the id is not reused.
        self._cell_cache: dict[int, tuple[Prose, str]] = {}

    def render_cell(self, cell: SheetCell) -> str:
        if not isinstance(cell, tuple):
            return _escape_cached(str(cell))
        entry = self._cell_cache.get(id(cell))
        if entry is None:
            entry = self._cell_cache[id(cell)] = cell, self._render_prose(cell)
        return entry[1]

    def render_table(
        self,
        table: Table,
        get_row_id: Callable[[SheetRow], str] = lambda row: "",
        render_name_suffix: Callable[[SheetRow], str] = lambda row: "",
        render_rule_suffix: Callable[[SheetRow], str] = lambda row: "",
    ) -> str:
        """Render `table`, appending `render_name_suffix(row)` to the header cell of each row."""
        rows = table.rows
        columns = [
            self._render_column(table, index)
            for index, heading in enumerate(table.headings)
            if heading.key not in _MERGED_KEYS
        ]
        columns_by_key = {column.heading.key: column for column in columns}
        name_column = _find_column(columns, "name") or columns[0]
        rule_column = columns_by_key.get("rule")
        suffix_column = rule_column or _find_column(columns, "rule") or columns[-1]
        if state_column := columns_by_key.get(ISSUE_STATE_KEY):
            state_column.html_cells = list(map(_render_status, state_column.cells))
        if rule_column:
            self._merge_details(table, rule_column)
        _merge_column(table, STATUS_KEY, name_column, _render_status)
        suffix_column.append_fragments(map(render_rule_suffix, rows))
        _merge_column(table, COMMENT_KEY, suffix_column, self._render_open_issues)
        if origin_column := columns_by_key.get("origin"):
            origins = map(_render_origin, origin_column.html_cells, rows, strict=True)
            origin_column.html_cells = list(origins)
        name_column.append_fragments(map(render_name_suffix, rows))
        return _format_table(columns, name_column, list(map(get_row_id, rows)))

    def _render_column(self, table: Table, index: int) -> _Column:
        cells = [row.cells[index] for row in table.rows]
        return _Column(table.headings[index], cells, [self.render_cell(cell) for cell in cells])

    def _merge_details(self, table: Table, rule_column: _Column) -> None:
        index = table.find_column_index("details")
        if index is None:
            return
        title = _escape_cached(table.headings[index].title)
        start_tags = f'<details class="rule-details" open><summary>{title}</summary>'
        _merge_column(
            table,
            "details",
            rule_column,
            lambda cell: f"{start_tags}{self.render_cell(cell)}</details>",
        )

    def _render_open_issues(self, cell: SheetCell) -> str:
        def render_issue_link(match: re.Match[str]) -> str:
            url = self._resolve_issue_url(match[1])
            return f'[<a href="{url}">{match[1]}</a>]' if url else match[0]

        issues_html = _ISSUE_ID.sub(render_issue_link, self.render_cell(cell))
        return f'<div class="open-issues">{issues_html}</div>'

    def _render_prose(self, prose: Prose) -> str:
        """Render `prose`, appending each note to the paragraph that precedes it."""
        fragments: list[str] = []
        for block in prose:
            if isinstance(block, ListBlock):
                tag = "ol" if block.numbered else "ul"
                items = "".join([f"<li>{self._render_prose(item)}</li>" for item in block.items])
                fragments.append(f"<{tag}>{items}</{tag}>")
            elif not block.is_note:
                fragments += ("<p>", self._render_line(block), "</p>")
            elif fragments and fragments[-1] == "</p>":
                fragments[-1:] = (" <em>", self._render_line(block), "</em>", "</p>")
            else:
                fragments += ("<p><em>", self._render_line(block), "</em>", "</p>")
        return "".join(fragments)

    def _render_line(self, line: LineBlock) -> str:
        fragments = []
        for span in line.spans:
            if isinstance(span, str):
                fragments.append(_escape_cached(span))
            elif isinstance(span, LinkSpan):
                fragments.append(self._render_link(span))
            elif isinstance(span, ValueSpan):
                fragments.append(f'<span class="value">{_escape_cached(span.text)}</span>')
            else:
                fragments.append(f"<code>{_escape_cached(span.text)}</code>")
        return "".join(fragments)

    def _render_link(self, span: LinkSpan) -> str:
        start_tag = self._link_tags.get(span.target)
        if start_tag is None:
            url = span.target and self._resolve_url(span.target)
            start_tag = f'<a href="{_escape_cached(url)}">' if url else ""
            self._link_tags[span.target] = start_tag
        text_html = _escape_cached(span.text)
        return f"{start_tag}{text_html}</a>" if start_tag else text_html


def _find_column(columns: list[_Column], content_kind: str) -> _Column | None:
    return next((column for column in columns if column.heading.content_kind == content_kind), None)


def _merge_column(
    table: Table, key: str, target: _Column, render_cell: Callable[[SheetCell], str]
) -> None:
    """Append the non-empty cells of the column `key`, if `table` has it, to those of `target`."""
    index = table.find_column_index(key)
    if index is not None:
        cells = [row.cells[index] for row in table.rows]
        target.append_fragments([render_cell(cell) if cell else "" for cell in cells])


def _format_table(columns: list[_Column], name_column: _Column, row_ids: list[str]) -> str:
    cell_formats = [
        f'<th scope="row" class="{column.css_class}">%s</th>'
        if column is name_column
        else f'<td class="{column.css_class}">%s</td>'
        for column in columns
    ]
    row_format = f"<tr%s>{''.join(cell_formats)}</tr>\n"
    id_attributes = [f' id="{row_id}"' if row_id else "" for row_id in row_ids]
    html_rows = zip(id_attributes, *[column.html_cells for column in columns], strict=True)
    table_class = "sheet large" if len(row_ids) > _MAX_SMALL_ROW_COUNT else "sheet"
    fragments = [
        f'<div class="scroll"><table class="{table_class}"><thead><tr>',
        *map(_render_heading, columns),
        "</tr></thead><tbody>\n",
        *[row_format % html_row for html_row in html_rows],
        "</tbody></table></div>",
    ]
    return "".join(fragments)


def _render_status(cell: SheetCell) -> str:
    status = render_cell_text(cell)
    tone = _STATUS_TONES.get(status, "pending")
    return f'<span class="state {tone}">{_escape_cached(status)}</span>'


def _render_heading(column: _Column) -> str:
    key, title = _escape_cached(column.heading.key), _escape_cached(column.heading.title)
    return f'<th scope="col" class="{column.css_class}" data-key="{key}">{title}</th>'


def _get_css_class(heading: Heading, cells: list[SheetCell], html_cells: list[str]) -> str:
    """Return the `class` attribute of a column, which determines its width."""
    if heading.key == "rule":
        return "rule main"
    if heading.key == "sources":
        return "sources"
    if heading.content_kind not in ("text", "rule"):
        return heading.content_kind
    if max(map(len, html_cells), default=0) > _MAX_DEFAULT_HTML_LENGTH:
        return f"{heading.content_kind} long"
    if heading.key in _FOLDED_KEYS:
        return heading.content_kind
    for cell, cell_html in zip(cells, html_cells, strict=True):
        has_long_html = len(cell_html) > _MAX_SHORT_TEXT_LENGTH
        if has_long_html and len(render_cell_text(cell)) > _MAX_SHORT_TEXT_LENGTH:
            return heading.content_kind
    return "short"


def _render_origin(origin_html: str, row: SheetRow) -> str:
    if not origin_html:
        return ""
    tag = "em" if row.is_origin_inferred else "span"
    css_class = f"origin {origin_html.lower()}" if origin_html in _STYLED_ORIGINS else "origin"
    return f'<{tag} class="{css_class}">{origin_html}</{tag}>'
