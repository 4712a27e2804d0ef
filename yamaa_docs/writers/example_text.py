"""Worked examples as plain text with aligned columns, for the terminal."""

from collections.abc import Iterator
from itertools import zip_longest

from ..common.control_characters import escape_control_characters
from ..sheets.examples import RuleTables
from ..sheets.tables import Table, render_cell_text


def render_examples_text(rule: RuleTables) -> str:
    blocks = []
    for table in rule.tables:
        caption_lines = [f"{table.caption}:"] if table.caption else []
        blocks.append("\n".join([*caption_lines, *_render_table_lines(table.build_table())]))
    return escape_control_characters("\n\n".join(filter(None, [*blocks, rule.note])))


def _render_table_lines(table: Table) -> Iterator[str]:
    rows = [[heading.title for heading in table.headings], *(row.cells for row in table.rows)]
    lines: list[tuple[str, ...]] = []
    for cells in rows:
        texts = (escape_control_characters(render_cell_text(cell)) for cell in cells)
        lines += zip_longest(*(text.split("\n") for text in texts), fillvalue="")
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, tuple("-" * width for width in widths))
    for line in lines:
        yield "  ".join(map(str.ljust, line, widths, strict=True)).rstrip()
