"""The only module that reads private attributes of openpyxl.

The public API is too slow for a returned workbook: `iter_rows` creates every cell up to the last
formatted one, and `cell.font` and `cell.fill` create a proxy object on each access.
"""

from collections.abc import Mapping, Sequence
from typing import Any


def get_stored_cells(worksheet: Any) -> Mapping[tuple[int, int], Any]:
    """Return the cells that the file stores, by 1-based row and column number."""
    cells: Mapping[tuple[int, int], Any] = worksheet._cells
    return cells


def list_fonts(workbook: Any) -> Sequence[Any]:
    return list(workbook._fonts)


def list_fills(workbook: Any) -> Sequence[Any]:
    return list(workbook._fills)


def get_font_index(item: Any) -> int | None:
    """Return the index in `list_fonts` for a cell, row or column, or None if it has no style."""
    return item._style.fontId if item.has_style else None


def get_fill_index(item: Any) -> int | None:
    """Return the index in `list_fills` for a cell, row or column, or None if it has no style."""
    return item._style.fillId if item.has_style else None
