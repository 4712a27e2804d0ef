"""The element ids that links refer to.

Only the id of a variable has no hyphen, so no other id can collide with it.
"""

import re
from collections.abc import Iterable

from ...prose.tree import LinkTarget
from ...sheets.tables import Sheet, SheetRow
from .. import paths

_UNSAFE_CHARACTER = re.compile(r"[^A-Za-z0-9_.]")


class PageAnchors:
    """The ids of the rows on the page of one dataset, and the URLs of links from that page."""

    def __init__(self, dataset_name: str, sheets: Iterable[Sheet]) -> None:
        self._dataset_name = dataset_name
        rows = [*sheet.iterate_rows() for sheet in sheets]
        self._defining_rows = {row.target: row for row in reversed(rows) if row.target}
        """The first row that has each target."""

    def get_row_id(self, row: SheetRow) -> str:
        """Return "" unless `row` is the first that has its target."""
        if row.target and self._defining_rows[row.target] is row:
            return get_anchor(row.target)
        return ""

    def resolve_url(self, target: LinkTarget) -> str | None:
        if target.dataset != self._dataset_name:
            return get_target_url(target)
        if target in self._defining_rows:
            return f"#{get_anchor(target)}"
        return None

    def resolve_issue_url(self, issue_id: str) -> str | None:
        targets = (LinkTarget(name, "issue", issue_id) for name in (self._dataset_name, ""))
        return next((f"#{get_anchor(t)}" for t in targets if t in self._defining_rows), None)


def get_anchor(target: LinkTarget) -> str:
    if target.kind == "variable":
        return _escape_name(target.name)
    return format_anchor(target.kind, target.name)


def get_target_url(target: LinkTarget) -> str:
    """Return the URL of the row that defines `target`, relative to the study's directory."""
    return f"{paths.get_page_path(target.dataset)}#{get_anchor(target)}"


def get_panel_id(sheet: Sheet) -> str:
    return f"sheet-{sheet.kind.replace('_', '-')}"


def format_anchor(kind: str, name: str) -> str:
    return f"{kind}-{_escape_name(name)}"


def _escape_name(name: str) -> str:
    return _UNSAFE_CHARACTER.sub(_format_escape, name)


def _format_escape(match: re.Match[str]) -> str:
    return f"~{ord(match[0]):x}~"
