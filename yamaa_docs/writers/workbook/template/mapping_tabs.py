"""The layout of a mapping in the columns of the prototype sheet."""

from collections.abc import Sequence
from functools import cache
from itertools import islice
from math import ceil

from ....analysis.source_fields import get_variable_sources
from ....common.control_characters import escape_control_characters
from ....model.dataset import Dataset, Variable
from ....model.formulas import RECORDS
from ....publication import StudyDocument
from ....settings.layout import ADDED_PREFIX, HIDEABLE_COLUMNS
from ....settings.workbook import SOURCE_DATASET_KEY, SOURCE_VARIABLE_KEY
from ....sheets.layout import FIELD_GETTERS
from ....sheets.tab_titles import DATASET_HEADING, TabTitles
from ....sheets.tables import Heading, SheetCell
from ..book import WorkbookCell, WorkbookWriter, get_cell_text
from ..columns import WorkbookColumn, build_columns
from ..styles import Style
from ..tab_writer import TabWriter
from ..tabs import WorkbookTab
from ..wrapping import measure_column_width
from .prototype import Prototype
from .reader import Template
from .stylesheet import FontMetrics

_MAX_SOURCE_FIELDS = 20
_FILTER_BUTTON_WIDTH = 2


def get_base_format(prototype: Prototype, column_index: int) -> int:
    """Return the body format of a column. An appended column takes that of the rule or name."""
    if column_index < len(prototype.columns):
        return prototype.columns[column_index].body_format
    formats = {column.key: column.body_format for column in prototype.columns}
    return formats.get("rule", formats["name"])


def get_header_format(prototype: Prototype) -> int:
    """Return the format of the headers of the appended columns."""
    return [column.header_format for column in prototype.columns if column.header][-1]


class FilledTabWriter(TabWriter):
    """Writes the variables of `tabs` at the rows and columns that they have in the template."""

    def __init__(
        self,
        workbook: WorkbookWriter,
        tabs: Sequence[WorkbookTab],
        titles: TabTitles,
        template: Template,
        document: StudyDocument,
    ) -> None:
        self._prototype = template.prototype
        tab = _combine_tabs(tabs, titles, template.prototype, document)
        self.columns = _arrange_columns(tab, template, document)
        super().__init__(workbook, tab, self.columns)
        self._first_body_row = self._prototype.body_rows.start - 1
        self.worksheet.limit_row_lines(max(item.cells[0].style.size for item in self.columns))

    def _write_header(self, frozen_count: int) -> list[str]:
        """Return the titles without writing them, since the header is the template's."""
        self.worksheet.add_anchor(self.tab)
        self.worksheet.next_row = self._first_body_row
        return [escape_control_characters(column.heading.title) for column in self.columns]

    def _configure_printing(self, footer: str, frozen_count: int) -> None:
        """Do nothing, since the print settings are the template's."""


def _combine_tabs(
    tabs: Sequence[WorkbookTab], titles: TabTitles, prototype: Prototype, document: StudyDocument
) -> WorkbookTab:
    """Return one tab of all rows: the template's columns, then those that a reviewer needs."""
    combined = WorkbookTab("mapping", titles)
    for index, column in enumerate(prototype.columns):
        key = DATASET_HEADING.key if column.key == "dataset" else column.key
        combined.headings.append(Heading(key or f"{ADDED_PREFIX}{index}\n", column.header))
    keys = [column.key for column in prototype.columns if column.key]
    for tab in tabs:
        missing_keys = (key for key in keys if key not in tab.columns)
        added_columns = {key: _compute_column(key, tab, document) for key in missing_keys}
        combined.add_rows(tab.rows, tab.columns | added_columns)
    extra_headings = [DATASET_HEADING] if len(tabs) > 1 and "dataset" not in keys else []
    extra_headings += {
        heading.key: heading for tab in reversed(tabs) for heading in tab.headings
    }.values()
    for heading in extra_headings:
        is_required = heading.key not in (*keys, *HIDEABLE_COLUMNS)
        is_empty_details = heading.key == "details" and not any(combined.get_column("details"))
        if is_required and not is_empty_details:
            combined.headings.append(heading)
    return combined


def _compute_column(key: str, tab: WorkbookTab, document: StudyDocument) -> list[SheetCell]:
    """Return the column `key`, which the mapping sheet of `tab` lacks."""
    dataset = document.study.datasets[tab.rows[0].dataset_name]
    return [_compute_cell(key, dataset, dataset.variables[row.subject.name]) for row in tab.rows]


def _compute_cell(key: str, dataset: Dataset, variable: Variable) -> SheetCell:
    if key == "kind":
        return dataset.model
    if key in (SOURCE_DATASET_KEY, SOURCE_VARIABLE_KEY):
        return _format_sources(key, dataset, variable)
    get_value = FIELD_GETTERS.get(key)
    value = get_value(variable, dataset) if get_value else None
    return "" if value is None else value


def _format_sources(key: str, dataset: Dataset, variable: Variable) -> str:
    """List the sources of the value or, if it is one of several constants, of its conditions."""
    values, conditions = get_variable_sources(dataset, variable.name)
    fields = values or conditions
    input_names = fields.list_input_names()
    if key == SOURCE_DATASET_KEY:
        return "\n".join(input_names)
    lines = []
    for field in islice(fields, _MAX_SOURCE_FIELDS):
        if field.name == RECORDS:
            lines.append(f"{field.input_name} records")
        else:
            lines.append(f"{field.input_name}.{field.name}" if len(input_names) > 1 else field.name)
    if omitted_count := len(fields) - len(lines):
        lines.append(f"and {omitted_count} more")
    return "\n".join(lines)


def _arrange_columns(
    tab: WorkbookTab, template: Template, document: StudyDocument
) -> list[WorkbookColumn]:
    """Return the columns of `tab` with the widths and font sizes that they have in the template."""
    prototype, styles = template.prototype, template.styles
    columns_by_key = {column.heading.key: column for column in build_columns(tab, document)}
    template_keys = [heading.key for heading in tab.headings[: len(prototype.columns)]]
    header_font = styles.get_font_metrics(get_header_format(prototype))
    columns = []
    for index, key in enumerate(dict.fromkeys((*template_keys, *columns_by_key))):
        heading, cells, width = columns_by_key[key]
        font = styles.get_font_metrics(get_base_format(prototype, index))
        if index < len(prototype.columns):
            width = prototype.columns[index].width * styles.column_unit
        else:
            width = _compute_appended_width(heading, width, font, header_font)
        columns.append(
            WorkbookColumn(heading, _convert_cells(cells, font, width), width / font.width_factor)
        )
    return columns


def _compute_appended_width(
    heading: Heading, width: float, font: FontMetrics, header_font: FontMetrics
) -> float:
    """Scale `width` to `font`, and fit the heading on one line: the header's height is fixed."""
    title_width = measure_column_width(heading.title, bold=True) + _FILTER_BUTTON_WIDTH
    return ceil(
        max(
            width * font.size / Style().size * font.width_factor,
            title_width * header_font.size / Style().size * header_font.width_factor,
        )
    )


def _convert_cells(
    cells: Sequence[WorkbookCell], font: FontMetrics, width: float
) -> list[WorkbookCell]:
    """Return `cells` as plain text of the size of `font`, for the estimate of row heights.

    A link that needs several lines becomes text, since LibreOffice does not wrap a link.
    """

    @cache
    def convert_cell(cell: WorkbookCell) -> WorkbookCell:
        value, style, link = cell
        style = style._replace(size=font.size, bold=font.is_bold)
        if isinstance(value, tuple):
            value = get_cell_text(value)
        text_width = measure_column_width(str(value), font.is_bold) if link else 0
        if text_width * font.size / Style().size * font.width_factor > width:
            return WorkbookCell(value, style._replace(underline=False))
        return WorkbookCell(value, style, link)

    return list(map(convert_cell, cells))
