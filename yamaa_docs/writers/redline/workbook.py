"""The writer of a redline as an Excel workbook: a summary sheet, then one row per change."""

from ...diff.report import HEADINGS, LEGEND, TITLE, Redline, RedlineEntry
from ...diff.word_diff import DiffSegment
from ...sheets.examples import CASE_HEADING, COMPARISON_HEADINGS, INPUTS_HEADING
from ...sheets.help_text import EXAMPLES_HELP, EXAMPLES_TITLE
from ..workbook import styles
from ..workbook.book import TextRun, WorkbookCell, WorkbookWriter

_DELETION_STYLE = styles.Style(strike=True, colour="#B3261E")
_INSERTION_STYLE = styles.Style(underline=True, colour="#17693F")
_CHANGE_COLUMN_WIDTHS = (14, 22, 20, 52, 52, 30)
_EXAMPLE_COLUMN_WIDTHS = (14, 22, 40, 52, 30, 30)


def render_redline_workbook(redline: Redline) -> bytes:
    workbook = WorkbookWriter(redline.time, TITLE, f"{redline.old} to {redline.new}")
    summary_sheet = workbook.add_sheet("Summary", widths=[26, 80])
    summary_sheet.configure_printing(TITLE, f"New: {redline.new}")
    summary_sheet.sheet.hide_gridlines(2)
    summary_sheet.append_row([WorkbookCell(TITLE, styles.TITLE)])
    summary_sheet.append_row([])
    for label, text in (*redline.sides, ("Result", _format_result(redline))):
        summary_sheet.append_row([WorkbookCell(label, styles.NAME), text])
    if not redline.sections:
        return workbook.to_bytes()
    summary_sheet.append_row([])
    summary_sheet.append_row(
        [WorkbookCell("Part", styles.HEADER), WorkbookCell("Differences", styles.HEADER)]
    )
    changes_sheet = workbook.add_sheet("Changes", _CHANGE_COLUMN_WIDTHS)
    changes_sheet.configure_printing(TITLE, f"New: {redline.new}")
    changes_sheet.write_header(["Part", *HEADINGS], frozen_columns=2)
    for section_index, (title, entries) in enumerate(redline.sections):
        summary_sheet.append_row(
            [WorkbookCell(title, styles.LINK, link=section_index), len(entries)]
        )
        for entry in entries:
            changes_sheet.append_row(
                [title, *_build_entry_cells(entry)], anchor=section_index, label_column=1
            )
    if redline.has_examples:
        _write_examples_sheet(workbook, redline)
    return workbook.to_bytes()


def _write_examples_sheet(workbook: WorkbookWriter, redline: Redline) -> None:
    sheet = workbook.add_sheet(EXAMPLES_TITLE, _EXAMPLE_COLUMN_WIDTHS)
    sheet.configure_printing(TITLE, f"New: {redline.new}")
    headings = (CASE_HEADING, INPUTS_HEADING, *COMPARISON_HEADINGS)
    sheet.write_header(["Part", "Item", *(heading.title for heading in headings)], frozen_columns=2)
    for title, entries in redline.sections:
        for entry in entries:
            for cells in entry.examples.iter_flat_rows(result_count=2) if entry.examples else ():
                item_cell = WorkbookCell(entry.item, styles.NAME)
                sheet.append_row([title, item_cell, *cells], label_column=1)


def _format_result(redline: Redline) -> str:
    lines = [redline.summary, *redline.warnings]
    if redline.sections:
        lines.append(LEGEND)
    if redline.has_examples:
        lines.append(EXAMPLES_HELP)
    return "\n".join(lines)


def _build_entry_cells(entry: RedlineEntry) -> list[WorkbookCell | str]:
    old_segments, new_segments = entry.segments
    return [
        WorkbookCell(entry.item, styles.NAME),
        entry.event,
        _build_diff_cell(old_segments, _DELETION_STYLE),
        _build_diff_cell(new_segments, _INSERTION_STYLE),
        entry.impact,
    ]


def _build_diff_cell(segments: list[DiffSegment], change_style: styles.Style) -> WorkbookCell:
    runs = (
        TextRun(text, change_style if is_changed else styles.BODY) for text, is_changed in segments
    )
    return WorkbookCell(tuple(runs))
