"""A copy of the prototype sheet: its own content moved around the table, and then the table."""

import re
from collections.abc import Sequence
from copy import deepcopy

from ....common.control_characters import escape_control_characters
from ....review.entries import ENTRY_KEYS
from .drawings import move_notes, update_drawings
from .mapping_tabs import FilledTabWriter, get_base_format, get_header_format
from .package import (
    MAIN,
    Element,
    create_element,
    ensure_child,
    get_local_name,
    insert_child,
    parse_xml,
    remove_element,
)
from .placeholders import PlaceholderValues, fill_placeholders
from .reader import FORMULA_TAGS, Template
from .references import (
    CellRange,
    RowShift,
    format_cell,
    offset_formula,
    parse_cell,
    parse_range,
)
from .worksheets import (
    WORKSHEET_ORDER,
    clear_formula_results,
    create_text_cell,
    ensure_section,
    get_cells_by_column,
    get_row_number,
    is_true,
    list_merged_ranges,
    list_rows,
)

_COUNTED_SECTIONS = ("mergeCells", "dataValidations", "rowBreaks")
_LIST_SECTIONS = (*_COUNTED_SECTIONS, "hyperlinks", "conditionalFormattings", "protectedRanges")
_BOUNDED_AREA = re.compile(r"\$?[A-Z]+\$?\d+:\$?[A-Z]+\$?\d+")
_NAVIGATION_KEYS = ("see_also", "examples")


class SheetCopy:
    """Construction moves the template's content; `insert_table` adds the generated rows."""

    def __init__(
        self, template: Template, writer: FilledTabWriter, values: PlaceholderValues
    ) -> None:
        self._template = template
        self._prototype = prototype = template.prototype
        self._columns = writer.columns
        self.name = writer.worksheet.name
        package = template.package
        self.part = package.copy_part(package, template.prototype_sheet.part)
        self.relationship_id = package.add_relationship(
            template.workbook_part, "worksheet", self.part
        )
        self.root = deepcopy(template.prototype_sheet.root)
        self.shift = RowShift(
            prototype_name=template.prototype_sheet.name,
            sheet_name=self.name,
            first_row=prototype.body_rows.start,
            old_last_row=prototype.body_rows.stop - 1,
            new_last_row=writer.worksheet.next_row,
        )
        self._appended_columns = range(len(prototype.columns) + 1, len(writer.columns) + 1)
        self._move_rows()
        self._move_ranges()
        fill_placeholders(self.root, values)
        update_drawings(package, self.part, values, self.shift)
        move_notes(package, self.part, self.shift)
        self._move_merged_ranges()
        self._content_ranges = self._list_content_ranges()
        self._append_headers()
        self._configure_printing()

    @property
    def table_range(self) -> CellRange:
        """The last header row and the body, with the appended columns."""
        return CellRange(self.shift.first_row - 1, 1, self.shift.new_last_row, len(self._columns))

    def get_print_range(self, template_areas: Sequence[str], has_reviews: bool) -> CellRange:
        """Return the bounds of `template_areas`, or else of the sheet, extended over the table.

        Trailing columns of links, and of reviews while there are none, are not printed.
        """
        unprinted_keys = _NAVIGATION_KEYS if has_reviews else (*_NAVIGATION_KEYS, *ENTRY_KEYS)
        last_column = max(
            number
            for number, column in enumerate(self._columns, 1)
            if number not in self._appended_columns or column.heading.key not in unprinted_keys
        )
        ranges = [parse_range(area) for area in template_areas if _BOUNDED_AREA.fullmatch(area)]
        if not ranges:
            ranges = [CellRange(1, 1, 1, 1), *self._content_ranges]
        first_column = min(item.first_column for item in ranges)
        ranges.append(self.table_range._replace(first_column=first_column, last_column=last_column))
        first_rows, first_columns, last_rows, last_columns = zip(*ranges, strict=True)
        return CellRange(min(first_rows), min(first_columns), max(last_rows), max(last_columns))

    def _list_content_ranges(self) -> list[CellRange]:
        """Return the ranges of the template's values, merged cells and drawings."""
        cells = self.root.iterfind(f"{MAIN}sheetData/*/{MAIN}c")
        ranges = [parse_range(cell.get("r")) for cell in cells if len(cell)]
        package = self._template.package
        for part in package.find_targets(self.part, "drawing"):
            for corner in parse_xml(package.parts[part]).iter("{*}from", "{*}to"):
                row, column = (int(corner.findtext(f"{{*}}{name}")) + 1 for name in ("row", "col"))
                ranges.append(CellRange(row, column, row, column))
        return ranges + list_merged_ranges(self.root)

    def insert_table(self, generated_sheet: Element) -> None:
        """Take the rows, links and rules of `generated_sheet`, whose indexes are already offset."""
        rows = list_rows(generated_sheet)
        self._restyle_rows(rows)
        sheet_data = self.root.find(f"{MAIN}sheetData")
        position = sum(get_row_number(row) < self.shift.first_row for row in sheet_data)
        sheet_data[position:position] = rows
        priorities = (int(rule.get("priority", 0)) for rule in self.root.iter("{*}cfRule"))
        last_priority = max(priorities, default=0)
        for formatting in generated_sheet.findall(f"{MAIN}conditionalFormatting"):
            for rule in formatting:
                rule.set("priority", str(int(rule.get("priority")) + last_priority))
            insert_child(self.root, formatting, WORKSHEET_ORDER)
        for name in ("dataValidations", "hyperlinks"):
            ensure_section(self.root, name).extend(generated_sheet.findall(f"{MAIN}{name}/*"))
        if self.root.find(f"{MAIN}ignoredErrors") is None:
            insert_child(self.root, generated_sheet.find(f"{MAIN}ignoredErrors"), WORKSHEET_ORDER)
        self._size_appended_columns()
        self._update_sections()

    def _move_rows(self) -> None:
        for row in list_rows(self.root):
            number = get_row_number(row)
            if self.shift.is_body_row(number):
                remove_element(row)
            elif number > self.shift.old_last_row:
                row.set("r", str(self.shift.shift_row(number)))
                for column, cell in get_cells_by_column(row).items():
                    cell.set("r", format_cell(self.shift.shift_row(number), column))
        clear_formula_results(self.root)

    def _move_ranges(self) -> None:
        root, shift = self.root, self.shift
        for formula in root.iter(*FORMULA_TAGS):
            formula.text = formula.text and shift.shift_formula(formula.text)
            if reference := formula.get("ref"):
                formula.set("ref", shift.shift_area(reference))
        for item in list(root.iter("{*}sqref")):
            item.text = shift.shift_applied_ranges(item.text)
            if not item.text:
                remove_element(item.getparent())
        for item in root.xpath("*[@sqref] | */*[@sqref]"):
            item.set("sqref", shift.shift_applied_ranges(item.get("sqref")))
            if not item.get("sqref"):
                remove_element(item)
        for link in list(root.iter(f"{MAIN}hyperlink")):
            if shift.is_body_row(parse_cell(link.get("ref").partition(":")[0])[0]):
                remove_element(link)
                continue
            link.set("ref", shift.shift_area(link.get("ref")))
            if location := link.get("location"):
                link.set("location", shift.shift_formula(location))
        for page_break in root.findall(f"{MAIN}rowBreaks/*"):
            row = int(page_break.get("id", 0))
            if shift.first_row <= row < shift.old_last_row:
                remove_element(page_break)
            elif row >= shift.old_last_row:
                page_break.set("id", str(row + shift.new_last_row - shift.old_last_row))
        # A filter that omitted the appended columns would sort decisions away from their rows.
        for item in root.findall(f"{MAIN}autoFilter"):
            first_column = parse_cell(item.get("ref", "A1").partition(":")[0])[1]
            item.clear()
            item.set("ref", str(self.table_range._replace(first_column=first_column)))
        for name in ("dimension", "sortState", "customSheetViews"):
            for item in root.findall(MAIN + name):
                remove_element(item)
        for pane in root.iterfind(f"{MAIN}sheetViews/*/{MAIN}pane[@state='frozen']"):
            row, column = (int(float(pane.get(name, 0))) + 1 for name in ("ySplit", "xSplit"))
            pane.set("topLeftCell", format_cell(row, column))
        for view in root.iterfind(f"{MAIN}sheetViews/*"):
            view.attrib.pop("topLeftCell", None)

    def _move_merged_ranges(self) -> None:
        shift = self.shift
        ranges = [
            item._replace(
                first_row=shift.shift_row(item.first_row), last_row=shift.shift_row(item.last_row)
            )
            for item in list_merged_ranges(self.root)
            if item.last_row < shift.first_row or item.first_row > shift.old_last_row
        ]
        ranges += [
            item._replace(first_row=row, last_row=row)
            for item in self._prototype.body_merges
            for row in range(shift.first_row, shift.new_last_row + 1)
        ]
        section = ensure_section(self.root, "mergeCells")
        section[:] = [create_element("mergeCell", ref=str(item)) for item in ranges]

    def _append_headers(self) -> None:
        prototype = self._prototype
        style_index = self._template.styles.derive_header_format(get_header_format(prototype))
        for row in list_rows(self.root):
            number = get_row_number(row)
            if number not in prototype.header_rows:
                continue
            cells = get_cells_by_column(row)
            for column in self._appended_columns:
                title = self._columns[column - 1].heading.title
                text = escape_control_characters(title) if number == prototype.title_row else ""
                if text or not len(cells.get(column, ())):
                    cells[column] = create_text_cell(format_cell(number, column), style_index, text)
            row[:] = [cells[column] for column in sorted(cells)]

    def _restyle_rows(self, rows: Sequence[Element]) -> None:
        prototype, styles = self._prototype, self._template.styles
        base_formats = [get_base_format(prototype, index) for index in range(len(self._columns))]
        formulas = {
            index: self.shift.shift_formula(column.body_formula)
            for index, column in enumerate(prototype.columns)
            if column.body_formula and not column.key
        }
        min_height = prototype.body_row_height
        for offset, row in enumerate(rows):
            row.attrib.pop("spans", None)
            if min_height and min_height > float(row.get("ht", 0)):
                row.attrib.update({"ht": str(min_height), "customHeight": "1"})
            for cell, base_format in zip(row, base_formats, strict=True):
                cell.set("s", str(styles.derive_body_format(base_format, int(cell.get("s")))))
            for index, formula in formulas.items():
                row[index].append(create_element("f"))
                row[index][0].text = offset_formula(formula, offset)

    def _size_appended_columns(self) -> None:
        first, last = self._appended_columns.start, self._appended_columns.stop - 1
        styles = self._template.styles
        items = []
        for item in self.root.iterfind(f"{MAIN}cols/*"):
            start, end = int(item.get("min")), int(item.get("max"))
            for low, high in ((start, min(end, first - 1)), (max(start, last + 1), end)):
                if low <= high:
                    items.append(deepcopy(item))
                    items[-1].attrib.update({"min": str(low), "max": str(high)})
        font = styles.get_font_metrics(get_base_format(self._prototype, first - 1))
        for number in self._appended_columns:
            width = self._columns[number - 1].width * font.width_factor / styles.column_unit + 1
            bounds = {"min": str(number), "max": str(number)}
            items.append(create_element("col", **bounds, width=f"{width:.2f}", customWidth="1"))
        ensure_section(self.root, "cols")[:] = sorted(items, key=lambda item: int(item.get("min")))

    def _configure_printing(self) -> None:
        """Print one page wide, unless the template sets a scale, and any number of pages high."""
        properties = ensure_section(self.root, "sheetPr")
        properties.attrib.pop("codeName", None)
        properties.attrib.pop("filterMode", None)
        setup = ensure_section(self.root, "pageSetup")
        fit = ensure_child(properties, "pageSetUpPr", ("tabColor", "outlinePr", "pageSetUpPr"))
        if not is_true(fit.get("fitToPage")) and setup.get("scale", "100") == "100":
            fit.set("fitToPage", "1")
            setup.set("fitToWidth", "1")
        if is_true(fit.get("fitToPage")):
            setup.set("fitToHeight", "0")
        if setup.get("orientation", "default") == "default":
            setup.set("orientation", "landscape")

    def _update_sections(self) -> None:
        """Update each count, and remove each empty list, which Excel rejects."""
        for section in list(
            self.root.iter(*(f"{{*}}{name}" for name in (*_LIST_SECTIONS, "cols")))
        ):
            parent = section.getparent()
            if not len(section):
                remove_element(section if parent is self.root else parent)
            elif get_local_name(section) in _COUNTED_SECTIONS:
                section.set("count", str(len(section)))
                if section.get("manualBreakCount"):
                    section.set("manualBreakCount", str(len(section)))
