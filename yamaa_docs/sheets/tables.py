"""Format-independent tables, which a writer only has to lay out."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from ..common.problems import Location
from ..prose.plain_text import render_plain_text
from ..prose.tree import LinkTarget, Prose

SheetCell = str | int | Prose
"""An empty cell is ""."""

ContentKind = Literal["name", "code", "number", "text", "rule"]
"""The kind of values in a column, from which a writer selects a width and a font."""

SheetKind = Literal[
    "dataset",
    "mapping",
    "working",
    "rows",
    "lookups",
    "value_level",
    "codelists",
    "recodes",
    "checks",
    "examples",
    "sources",
    "history",
    "issues",
    "review_log",
]

EXAMPLE_CASE_KEY = "example_case"
"""Identifies the Examples sheet in a returned workbook."""


class Heading(NamedTuple):
    key: str
    """An ID that is stable across models and layouts, such as `name`, `origin` or `rule`."""
    title: str
    content_kind: ContentKind = "text"


class SheetRow(NamedTuple):
    cells: tuple[SheetCell, ...]
    target: LinkTarget | None = None
    """The entity that the row defines, and that links in prose refer to."""
    at: Location | None = None
    is_origin_inferred: bool = False
    """True if the `origin` cell is inferred from the derivation."""


class Table(NamedTuple):
    headings: tuple[Heading, ...]
    rows: list[SheetRow]

    def find_column_index(self, key: str) -> int | None:
        """Return the index of the column `key`, or None if the table has no such column."""
        for index, heading in enumerate(self.headings):
            if heading.key == key:
                return index
        return None

    def drop_empty_columns(self, *keys: str) -> Table:
        """Return the table without those of the columns `keys` that are empty in every row."""
        empty_keys = [
            heading.key
            for index, heading in enumerate(self.headings)
            if heading.key in keys and all(row.cells[index] == "" for row in self.rows)
        ]
        return self.drop_columns(*empty_keys) if empty_keys else self

    def drop_columns(self, *keys: str) -> Table:
        """Return the table without the columns `keys`."""
        indexes = [index for index, heading in enumerate(self.headings) if heading.key not in keys]
        return self.select_columns(indexes) if len(indexes) < len(self.headings) else self

    def select_columns(self, indexes: Sequence[int]) -> Table:
        """Return a table of the columns at `indexes`, in that order."""
        rows = [
            SheetRow(tuple([cells[index] for index in indexes]), target, at, is_origin_inferred)
            for cells, target, at, is_origin_inferred in self.rows
        ]
        return Table(tuple(self.headings[index] for index in indexes), rows)


class Sheet(NamedTuple):
    kind: SheetKind
    title: str
    tables: list[Table]
    """Each has at least one row. A sheet without tables is not published."""
    footnotes: tuple[str, ...] = ()

    def iterate_rows(self) -> Iterator[SheetRow]:
        return (*table.rows for table in self.tables)


def build_sheet(kind: SheetKind, title: str, *tables: Table) -> Sheet:
    """Return a sheet of those `tables` that have rows."""
    return Sheet(kind, title, [table for table in tables if table.rows])


def render_cell_text(cell: SheetCell) -> str:
    return render_plain_text(cell) if isinstance(cell, tuple) else str(cell)
