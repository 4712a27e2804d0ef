"""The writer of the first sheet: the study's attributes, the help text and the contents."""

import struct
from collections.abc import Sequence
from io import BytesIO
from pathlib import Path

from xlsxwriter.exceptions import XlsxWriterException
from xlsxwriter.image import Image

from ...common.problems import Location, make_input_error
from ...publication import StudyDocument
from ...review.entries import ISSUE_STATE_KEY, STATUS_KEY, ReviewSubject
from ...review.parsers.workbook_manifest import ManifestRow, ManifestTab
from ...review.subjects import COVER_TITLE_SUBJECT, REVIEWER_NAME_SUBJECT, build_cover_subject
from ...sheets import help_text
from ...sheets.cover import (
    CONTENTS_TITLE,
    COVER_TITLE,
    SIGNATURES_TITLE,
    CoverText,
    format_contents_entry,
    format_signature,
)
from .book import WorkbookCell, WorkbookWriter, get_cell_text
from .styles import BAND, ENTRY, LINK, NAVY, PLAIN, SECTION, TITLE
from .tab_writer import TabWriter
from .tabs import WorkbookTab

_COLUMN_WIDTHS = (32, 100)
_SCREEN_DPI = 96
_LOGO_MAX_WIDTH, _LOGO_MAX_HEIGHT, _LOGO_MARGIN = 190, 72, 14
"""In pixels."""
_TITLE_STYLE = TITLE._replace(colour="#FFFFFF", fill=NAVY, wrap=True)
_SUBTITLE_STYLE = _TITLE_STYLE._replace(bold=False, size=13)
_SECTION_STYLE = SECTION._replace(fill=BAND.fill)
_LABEL_STYLE = PLAIN._replace(bold=True)
_LINK_STYLE = LINK._replace(border=False)


class CoverWriter:
    """Adds the cover sheet on construction, so that it precedes the tabs that it lists."""

    def __init__(self, workbook: WorkbookWriter) -> None:
        name = CONTENTS_TITLE if workbook.is_name_used(COVER_TITLE) else COVER_TITLE
        self._worksheet = workbook.add_sheet(name, _COLUMN_WIDTHS)
        self._manifest_rows: list[ManifestRow] = []

    def write_cover(
        self,
        cover: CoverText,
        document: StudyDocument,
        model: str | None,
        tab_writers: Sequence[TabWriter],
    ) -> ManifestTab:
        self._write_banner(cover, document.settings.workbook.logo)
        self._write_labelled_rows(cover.attributes)

        self._start_section(SIGNATURES_TITLE)
        self._write_labelled_rows(list(map(format_signature, cover.signatures)))

        self._start_section(help_text.REVIEW_HELP_TITLE)
        name_label = WorkbookCell(help_text.REVIEWER_NAME_LABEL, _LABEL_STYLE)
        self._write_row(name_label, WorkbookCell("", ENTRY), REVIEWER_NAME_SUBJECT)
        self._write_labelled_rows(help_text.REVIEW_HELP)

        self._start_section(CONTENTS_TITLE)
        for writer in tab_writers:
            statuses = _list_statuses(writer.tab)
            self._write_row(
                WorkbookCell(writer.worksheet.name, _LINK_STYLE, writer.tab),
                WorkbookCell(format_contents_entry(writer.tab.titles.summary, statuses), PLAIN),
            )

        self._start_section(help_text.READING_HELP_TITLE)
        datasets = document.select_datasets(model).values()
        sheets = [*dataset.sheets_for_review for dataset in datasets]
        sheets.append(document.sources_sheet)
        self._write_labelled_rows(
            help_text.build_reading_help([item.dataset for item in datasets], sheets)
        )

        self._worksheet.sheet.hide_gridlines(2)
        self._worksheet.configure_printing("", cover.footer, landscape=False)
        return ManifestTab(self._worksheet.name, ["term", "text"], [], [0], self._manifest_rows)

    def _write_banner(self, cover: CoverText, logo: Path | None) -> None:
        if logo:
            self._insert_logo(logo)
        padding = ("", _SUBTITLE_STYLE)
        lines = (padding, (cover.title, _TITLE_STYLE), (cover.subtitle, _SUBTITLE_STYLE), padding)
        for text, style in lines:
            self._write_row(WorkbookCell("", style), WorkbookCell(text, style), COVER_TITLE_SUBJECT)
        self._worksheet.next_row += 1

    def _insert_logo(self, path: Path) -> None:
        """Fit the image at `path` into the left column of the banner."""
        try:
            image = Image(BytesIO(path.read_bytes()))
        except OSError, XlsxWriterException, struct.error:
            message = "the logo is not a readable PNG, JPEG or GIF image"
            raise make_input_error(message, Location(path)) from None
        scale = min(
            _LOGO_MAX_WIDTH / (image.width * _SCREEN_DPI / image.x_dpi),
            _LOGO_MAX_HEIGHT / (image.height * _SCREEN_DPI / image.y_dpi),
        )
        options = {
            "x_scale": scale,
            "y_scale": scale,
            "x_offset": _LOGO_MARGIN,
            "y_offset": _LOGO_MARGIN,
            "description": "Logo",
        }
        self._worksheet.sheet.insert_image(0, 0, image, options)

    def _start_section(self, title: str) -> None:
        self._worksheet.next_row += 1
        self._write_row(WorkbookCell(title, _SECTION_STYLE), WorkbookCell("", _SECTION_STYLE))

    def _write_labelled_rows(self, rows: Sequence[tuple[str, str]]) -> None:
        for label, text in rows:
            self._write_row(WorkbookCell(label, _LABEL_STYLE), WorkbookCell(text, PLAIN))

    def _write_row(
        self, label: WorkbookCell, content: WorkbookCell, subject: ReviewSubject | None = None
    ) -> None:
        subject = subject or build_cover_subject(get_cell_text(label.value))
        for texts in self._worksheet.append_row([label, content]):
            if any(texts):
                self._manifest_rows.append(ManifestRow(subject, "", texts))


def _list_statuses(tab: WorkbookTab) -> list[object]:
    """Return the status or issue state of each subject of `tab`, which its first row shows."""
    key = ISSUE_STATE_KEY if tab.kind == "issues" else STATUS_KEY
    statuses: dict[ReviewSubject, object] = {}
    for row, status in zip(tab.rows, tab.get_column(key), strict=True):
        statuses.setdefault(row.subject, status)
    return list(statuses.values())
