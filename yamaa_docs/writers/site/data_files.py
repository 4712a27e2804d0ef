"""Data previews as HTML."""

from markupsafe import Markup

from ...attachments.data import DataTable
from ...attachments.previews import DataFileIndex
from ...attachments.subjects import RecordSelection
from ...common.text import format_count
from .. import paths
from .markup import escape_html
from .views import DataFileView, DataTabView

_MISSING_VALUE = '<span class="missing" title="Missing">–</span>'  # noqa: RUF001


def render_data_tab(inputs: list[DataTable], output: DataTable) -> DataTabView:
    subject_ids: dict[str, int] = {}  # shared, so that a subject has one number in all tables
    return DataTabView(
        inputs=[_render_data_file(table, subject_ids) for table in inputs],
        output=_render_data_file(output, subject_ids),
    )


def _render_data_file(table: DataTable, subject_ids: dict[str, int]) -> DataFileView:
    producer_url = paths.get_page_path(table.producer_name) if table.producer_name else ""
    view = DataFileView(
        table.name, table.file_name, producer_url, table.is_expected, table.unavailable_reason
    )
    if (file := table.file) is None:
        return view
    return view._replace(
        html=Markup(_render_records(table, file, subject_ids)),
        count_text=_format_row_count(file, table.selection),
        subject_note=_format_subject_note(file, table.selection),
    )


def _format_row_count(file: DataFileIndex, selection: RecordSelection) -> str:
    row_count = len(selection.indexes)
    start = "The first " if selection.indexes == list(range(row_count)) else ""
    if not file.is_complete:
        return f"{start}{format_count(row_count, 'row')}; the file is too large to count them all"
    if row_count < file.record_count:
        return f"{start}{row_count} of {file.record_count:,} rows"
    return format_count(row_count, "row")


def _format_subject_note(file: DataFileIndex, selection: RecordSelection) -> str:
    """Return which subjects the table shows, or why a click elsewhere marks none of its rows."""
    if file.subject_field is None:
        return "No row can be marked: there is no subject column, such as USUBJID or SUBJID."
    subjects = format_count(len(set(selection.subjects) - {""}), "subject")
    sentences = []
    if selection.is_unmatched:
        sentences.append(f"No {file.subject_field} shown here matches a subject in another table.")
    if not file.is_complete:
        sentences.append("Only the start of the file is read, so a subject may have more rows.")
    elif selection.is_subject_truncated:
        sentences.append(f"The first rows of {subjects}.")
    elif len(selection.indexes) < file.record_count:
        sentences.append(f"All rows of {subjects}.")
    return " ".join(sentences)


def _render_records(table: DataTable, file: DataFileIndex, subject_ids: dict[str, int]) -> str:
    header_cells = []
    start_tags = []
    for field in file.fields:
        attributes = ""
        label = escape_html(field) or _MISSING_VALUE
        if field in table.derived_fields:
            attributes = ' class="derived"'
            label += '<span class="unseen"> (derived)</span>'
        start_tags.append(f"<td{attributes}>")
        if field == file.subject_field:
            attributes += " data-subject"
        header_cells.append(f'<th scope="col"{attributes}>{label}</th>')
    rows = (
        "".join(
            f"{tag}{_MISSING_VALUE if value in table.missing_values else escape_html(value)}</td>"
            for tag, value in zip(start_tags, record, strict=True)
        )
        for record in map(file.read_record, table.selection.indexes)
    )
    header = f"<thead><tr>{''.join(header_cells)}</tr></thead>"
    body = "".join(
        f'<tr data-subject-id="{subject_ids.setdefault(subject, len(subject_ids))}">{row}</tr>\n'
        if subject
        else f"<tr>{row}</tr>\n"
        for subject, row in zip(table.selection.subjects, rows, strict=True)
    )
    return f'<table class="sheet records">{header}<tbody>{body}</tbody></table>'
