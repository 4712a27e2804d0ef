"""These tests fail if openpyxl removes or changes a private attribute that the import reads."""

from openpyxl import Workbook
from openpyxl.styles import Font, PatternFill

from yamaa_docs.review.parsers import openpyxl_internals as internals


def test_private_attributes_agree_with_public_api():
    workbook = Workbook()
    cell = workbook.active["C2"]
    assert (internals.get_font_index(cell), internals.get_fill_index(cell)) == (None, None)
    cell.font = font = Font(strike=True)
    cell.fill = fill = PatternFill("solid", fgColor="FF0000")

    assert internals.get_stored_cells(workbook.active) == {(2, 3): cell}
    assert internals.list_fonts(workbook)[internals.get_font_index(cell)] == font
    assert internals.list_fills(workbook)[internals.get_fill_index(cell)] == fill
