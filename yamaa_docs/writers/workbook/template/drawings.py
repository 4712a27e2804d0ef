"""The pictures, text boxes and notes of a sheet, which are stored in parts of their own."""

from .package import MAIN, Package, parse_xml, remove_element, serialize_xml
from .placeholders import PlaceholderValues, fill_placeholders
from .references import RowShift, parse_cell

_ANCHOR_ROW_FIELDS = (2, 6)
"""The indexes of the first and the last row among the numbers of a note's anchor."""


def update_drawings(
    package: Package, sheet_part: str, values: PlaceholderValues, shift: RowShift | None = None
) -> None:
    """Fill the placeholders of the text boxes, and move the objects below the table."""
    for part in package.find_targets(sheet_part, "drawing"):
        root = parse_xml(package.parts[part])
        fill_placeholders(root, values)
        for first_row in root.iterfind(".//{*}from/{*}row"):
            offset = _get_row_offset(int(first_row.text), shift)
            for row in first_row.getparent().getparent().iterfind("*/{*}row"):
                row.text = str(int(row.text) + offset)
        package.parts[part] = serialize_xml(root)


def move_notes(package: Package, sheet_part: str, shift: RowShift) -> None:
    """Move the notes below the table, and remove those of the replaced rows."""
    for part in package.find_targets(sheet_part, "comments"):
        root = parse_xml(package.parts[part])
        for note in list(root.iter(f"{MAIN}comment")):
            if shift.is_body_row(parse_cell(note.get("ref"))[0]):
                remove_element(note)
            else:
                note.set("ref", shift.shift_area(note.get("ref")))
        package.parts[part] = serialize_xml(root)
    for part in package.find_targets(sheet_part, "vmlDrawing"):
        root = parse_xml(package.parts[part], recover=True)  # VML may hold an unclosed <br>
        for row in root.findall("{*}shape/{*}ClientData/{*}Row"):
            row_index, client_data = int(row.text), row.getparent()
            if shift.is_body_row(row_index + 1):
                remove_element(client_data.getparent())
                continue
            offset = _get_row_offset(row_index, shift)
            row.text = str(row_index + offset)
            for anchor in client_data.iterfind("{*}Anchor"):
                anchor.text = ", ".join(
                    str(int(number) + offset * (index in _ANCHOR_ROW_FIELDS))
                    for index, number in enumerate(anchor.text.split(","))
                )
        package.parts[part] = serialize_xml(root)


def _get_row_offset(row_index: int, shift: RowShift | None) -> int:
    """Return the number of rows by which an object at the 0-based `row_index` moves down."""
    if shift is None or row_index < shift.old_last_row:
        return 0
    return shift.new_last_row - shift.old_last_row
