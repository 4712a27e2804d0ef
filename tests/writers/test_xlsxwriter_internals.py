"""`RowWorksheet` must write what XlsxWriter's public interface writes."""

import re
from io import BytesIO
from zipfile import ZipFile

from xlsxwriter import Workbook

from yamaa_docs.writers.workbook.xlsxwriter_internals import MemoryWorkbook

FONT = {"font_name": "Arial", "font_size": 10}
VALUES = ["text", "", 12, 0.1, " <r>&%s #</r> ", "=1+1", "_x000D_", "é😀", *["wide"] * 30]


def read_members(content):
    """Return the parts without the attributes that are only hints, or that hold the time."""
    with ZipFile(BytesIO(content)) as archive:
        return {
            name: re.sub(rb' spans="[\d:]+"|(<sst [^>]*) count="\d+"', rb"\1", archive.read(name))
            for name in archive.namelist()
            if name != "docProps/core.xml"
        }


def write_with_public_interface():
    file = BytesIO()
    with Workbook(file, {"in_memory": True, "default_format_properties": FONT}) as workbook:
        sheet, bold = workbook.add_worksheet(), workbook.add_format({"bold": True})
        for column_index, value in enumerate(VALUES):
            write = sheet.write_string if value and isinstance(value, str) else sheet.write
            write(0, column_index, value, bold)
        sheet.set_row(2, 42.7)
        sheet.write_rich_string(2, 0, "plain ", bold, "bold", bold)
    return file.getvalue()


def test_rows_equal_those_of_the_public_interface():
    workbook = MemoryWorkbook(FONT)
    sheet, bold = workbook.add_worksheet(), workbook.add_format({"bold": True})
    sheet.add_row(0, [sheet.serialize_cell(value, bold) for value in VALUES])
    sheet.set_row(2, 42.7)
    sheet.add_row(2, [sheet.serialize_rich_text(["plain ", bold, "bold"], bold)])

    assert read_members(workbook.to_bytes()) == read_members(write_with_public_interface())
