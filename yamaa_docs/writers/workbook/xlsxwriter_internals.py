"""The subclasses of XlsxWriter that rely on its private interface, for speed.

XlsxWriter validates, stores and serializes each cell separately, which takes half of the time of
a workbook. Most cells here are repetitions, so `RowWorksheet` serializes each distinct cell once.
"""

from collections.abc import Sequence
from functools import cache
from html import escape
from io import BytesIO
from typing import Any

from xlsxwriter import Workbook
from xlsxwriter.packager import Packager
from xlsxwriter.utility import xl_col_to_name
from xlsxwriter.worksheet import Worksheet

from .archive import ArchiveWriter

_POINTS_PER_PIXEL = 0.75
_ROW_NUMBER = "#"

type CellXml = str
"""A `c` element, without its start up to and including the attribute `r`."""


class RowWorksheet(Worksheet):  # type: ignore[misc]
    """A worksheet whose only cells are those of `add_row`. A `CellXml` suits any sheet."""

    def __init__(self) -> None:
        super().__init__()
        self._rows: list[tuple[int, Sequence[CellXml]]] = []

    def serialize_cell(self, value: str | float, cell_format: Any) -> CellXml:
        if not isinstance(value, str):
            return f' s="{cell_format._get_xf_index()}"><v>{value:.16G}</v></c>'
        if not value:
            return f' s="{cell_format._get_xf_index()}"/>'
        return _format_string_cell(self.str_table._get_shared_string_index(value), cell_format)

    def serialize_rich_text(self, runs: Sequence[object], cell_format: Any) -> CellXml:
        """`runs` alternates formats and texts, as for `write_rich_string`."""
        self.write_rich_string(0, 0, *runs, cell_format)
        return _format_string_cell(self.table[0].pop(0).string, cell_format)

    def add_row(self, row_index: int, cells: Sequence[CellXml]) -> None:
        """Add `cells` from the first column on. `row_index` must increase with each call."""
        if cells:
            self._rows.append((row_index, cells))

    def _assemble_xml_file(self) -> None:
        if self._rows:
            self._check_dimensions(self._rows[0][0], 0)
            self._check_dimensions(
                self._rows[-1][0], max(len(cells) for _, cells in self._rows) - 1
            )
        super()._assemble_xml_file()

    def _write_rows(self) -> None:
        for row_index, cells in self._rows:
            height = ""
            if row := self.row_info.get(row_index):
                height = f' ht="{row.height * _POINTS_PER_PIXEL:g}" customHeight="1"'
            template = _get_row_template(len(cells)).replace(_ROW_NUMBER, str(row_index + 1))
            self.fh.write(template % (height, *cells))
        self._rows.clear()


class MemoryWorkbook(Workbook):  # type: ignore[misc]
    """A workbook of `RowWorksheet` sheets, which an `ArchiveWriter` compresses."""

    worksheet_class = RowWorksheet

    def __init__(self, default_font: dict[str, object]) -> None:
        super().__init__(BytesIO(), {"in_memory": True, "default_format_properties": default_font})

    def to_bytes(self) -> bytes:
        self._archive = ArchiveWriter()
        self.close()
        return self._archive.to_bytes()

    def _get_packager(self) -> Any:
        return _StreamingPackager(self._archive)


class _StreamingPackager(Packager):  # type: ignore[misc]
    """Moves each part to `archive` when it is complete, which leaves XlsxWriter's own one empty."""

    def __init__(self, archive: ArchiveWriter) -> None:
        super().__init__()
        self._archive = archive

    def _create_package(self) -> list[object]:
        super()._create_package()
        self._flush_parts()
        return []

    def _filename(self, xml_filename: str) -> Any:
        self._flush_parts()
        return super()._filename(xml_filename)

    def _flush_parts(self) -> None:
        for file, name, is_binary in self.filenames:
            content = file.getvalue()
            self._archive.add_member(name, content if is_binary else content.encode())
            file.close()
        self.filenames.clear()


def serialize_inline_text(text: str) -> CellXml:
    """Return an unformatted cell that bypasses the slow escaping of the shared strings."""
    return f' t="inlineStr"><is><t>{escape(text, quote=False)}</t></is></c>'


def _format_string_cell(string_index: int, cell_format: Any) -> CellXml:
    return f' s="{cell_format._get_xf_index()}" t="s"><v>{string_index}</v></c>'


@cache
def _get_row_template(cell_count: int) -> str:
    cells = (f'<c r="{xl_col_to_name(index)}{_ROW_NUMBER}"%s' for index in range(cell_count))
    return f'<row r="{_ROW_NUMBER}"%s>{"".join(cells)}</row>'
