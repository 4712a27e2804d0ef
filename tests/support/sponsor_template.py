"""A sponsor's workbook template with every feature that filling must keep."""

import struct
import zlib
from datetime import date
from io import BytesIO

from xlsxwriter import Workbook

HEADERS = ("Variable", "Label", "Type", "Origin", "Source Dataset", "Source Variable", "Rule")
HEADER_ROW = 6
SETTINGS = """\
workbook:
  template: sponsor.xlsx
  prototype_sheet: TEMPLATE
  columns:
    Variable: name
    Label: label
    Type: type
    Origin: origin
    Source Dataset: source_dataset
    Source Variable: source_variable
    Rule: rule
"""


def create_png(width=120, height=40, colour=b"\xe0\x70\x20"):
    def create_chunk(content):
        return (
            struct.pack(">I", len(content) - 4) + content + struct.pack(">I", zlib.crc32(content))
        )

    chunks = (
        b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0),
        b"IDAT" + zlib.compress((b"\0" + colour * width) * height),
        b"IEND",
    )
    return b"\x89PNG\r\n\x1a\n" + b"".join(map(create_chunk, chunks))


def write_sponsor_template(path, customize=lambda book, sheet: None):
    """Write the template. Rows 7 to 9 are its body, and rows 11 and 12 its footer."""
    with Workbook(path) as book:
        title = book.add_format({"bold": True, "font_size": 14, "font_color": "#7A1F1F"})
        header = book.add_format(
            {"bold": True, "bg_color": "#7A1F1F", "font_color": "#FFFFFF", "border": 1}
        )
        body = book.add_format({"border": 1, "font_name": "Calibri", "font_size": 11})
        unfilled = book.add_format({"border": 1, "bg_color": "#F3E4E4"})
        front = book.add_worksheet("Front")
        front.write("A1", "Specification of {study}, {status}", title)
        front.write("A2", "Form issued")
        front.write_datetime("B2", date(2024, 3, 5), book.add_format({"num_format": "yyyy-mm-dd"}))
        front.write_row("A3", ["Revision", 2.5, True])
        front.write_url("A4", "https://example.org/procedure", string="Procedure")
        front.set_column("A:B", 20)
        sheet = book.add_worksheet("TEMPLATE")
        book.add_worksheet("Lists").write_column("A1", ["Collected", "Derived", "Assigned"])
        for index, width in enumerate((13, 26, 10, 12, 15, 18, 60, 14, 9)):
            sheet.set_column(index, index, width)
        sheet.merge_range("A1:F1", "{dataset}: {dataset_label}", title)
        sheet.write_row("A2", ["Study", "{study}"])
        sheet.write_rich_string("A3", "Version {ver", title, "sion}", " of {date}")
        sheet.write_row("A4", ["Status", "{status}", "{{literal}}"])
        sheet.insert_image("H1", "logo.png", {"image_data": BytesIO(create_png())})
        sheet.insert_textbox("G2", "{status} copy", {"width": 120, "height": 30})
        sheet.write_row("A6", [*HEADERS, "QC initials", "Chars"], header)
        sheet.write_comment("G6", "Write the rule in plain language")
        for row in (7, 8, 9):
            sheet.write_row(f"A{row}", [None] * 7, body)
            sheet.write_blank(f"H{row}", None, unfilled)
            sheet.write_formula(f"I{row}", f"=LEN(A{row})", body)
        sheet.write_row("A11", ["Variables", "=COUNTA(A7:A9)"])
        sheet.write_comment("A11", "Counted by a formula")
        sheet.merge_range("A12:F12", "Approved by: ____", header)
        sheet.data_validation("D7:D9", {"validate": "list", "source": "=Lists!$A$1:$A$3"})
        highlight = book.add_format({"bg_color": "#FFF0C0"})
        sheet.conditional_format(
            "C7:C9", {"type": "formula", "criteria": '=$C7="Num"', "format": highlight}
        )
        sheet.autofilter("A6:I9")
        sheet.freeze_panes(6, 1)
        sheet.set_landscape()
        sheet.set_paper(9)
        sheet.fit_to_pages(1, 0)
        sheet.print_area("A1:I12")
        sheet.repeat_rows(5)
        sheet.set_header("&L{study}&R{status}")
        sheet.set_footer("&CPage &P of &N")
        customize(book, sheet)
