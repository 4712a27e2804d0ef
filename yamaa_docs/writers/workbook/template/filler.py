"""The steps of filling a template: lay out the tabs, copy the prototype, and merge the files."""

from collections.abc import Sequence
from io import BytesIO
from zipfile import ZipFile

from ....common.problems import make_input_error
from ....publication import StudyDocument
from ....review.parsers.template_baseline import TemplateBaseline
from ....settings.workbook import TemplateSettings
from ....sheets.cover import CoverText
from ....sheets.tab_titles import FLAT_MAPPING_SUMMARY
from ..book import WorkbookWriter
from ..columns import build_columns
from ..tab_writer import TabWriter
from ..tabs import WorkbookTab
from .baseline import build_baseline
from .drawings import update_drawings
from .mapping_tabs import FilledTabWriter
from .merging import merge_workbooks
from .package import MAIN, Package
from .placeholders import PlaceholderValues, fill_placeholders, fill_text
from .reader import FORMULA_TAGS, TemplateSheet, has_sheet_per_dataset, load_template
from .sheet_copy import SheetCopy
from .worksheets import clear_formula_results


class TemplateFiller:
    """Fills one workbook. The public methods must be called in the order of their definition."""

    def __init__(
        self,
        settings: TemplateSettings,
        workbook: WorkbookWriter,
        document: StudyDocument,
        cover: CoverText,
    ) -> None:
        self._settings = settings
        self._workbook = workbook
        self._document = document
        self._cover = cover
        self._template = load_template(settings)
        self._filled_writers: list[FilledTabWriter] = []
        self._copies: list[SheetCopy] = []
        workbook.reserve_names(sheet.name for sheet in self._template.other_sheets)

    def create_tab_writers(self, tabs: Sequence[WorkbookTab]) -> list[TabWriter]:
        """Return the writers of `tabs`, with each mapping laid out for the prototype sheet."""
        mapping_tabs = [tab for tab in tabs if tab.kind == "mapping"]
        writers: list[TabWriter] = []
        for tab in tabs:
            if tab.kind != "mapping":
                writers.append(TabWriter(self._workbook, tab, build_columns(tab, self._document)))
            elif has_sheet_per_dataset(self._settings):
                writers.append(self._create_filled_writer([tab]))
            elif tab is mapping_tabs[0]:
                writers.append(self._create_filled_writer(mapping_tabs))
        return writers

    def copy_template_content(self, own_baseline: TemplateBaseline) -> TemplateBaseline:
        """Copy the prototype for each written tab, and return the baseline of the workbook."""
        template = self._template
        package = template.package
        self._copies = [
            SheetCopy(template, writer, self._get_values([writer.tab]))
            for writer in self._filled_writers
        ]
        values = self._get_values([writer.tab for writer in self._filled_writers])
        for sheet in template.other_sheets:
            self._update_other_sheet(sheet, values)
        package.relationships[template.workbook_part] = [
            item
            for item in package.relationships[template.workbook_part]
            if item.target != template.prototype_sheet.part
        ]
        return build_baseline(template, self._copies, own_baseline)

    def merge_workbook(self, content: bytes) -> bytes:
        """Return the template with the sheets of the generated workbook `content`."""
        with ZipFile(BytesIO(content)) as archive:
            generated = Package(archive)
        has_reviews = bool(self._document.review_state)
        return merge_workbooks(self._template, generated, self._copies, has_reviews)

    def _create_filled_writer(self, tabs: Sequence[WorkbookTab]) -> FilledTabWriter:
        name = fill_text(self._settings.sheet_name, self._get_values(tabs))
        if name.lower() in (sheet.name.lower() for sheet in self._template.other_sheets):
            message = (
                f"the template already has a sheet named {name}, which would be mistaken for "
                "the mapping; delete that sheet, or change `sheet_name`"
            )
            raise make_input_error(message, self._settings.at)
        titles = tabs[0].titles._replace(name=name)
        if len(tabs) > 1:
            titles = titles._replace(summary=FLAT_MAPPING_SUMMARY)
        writer = FilledTabWriter(self._workbook, tabs, titles, self._template, self._document)
        self._filled_writers.append(writer)
        return writer

    def _get_values(self, tabs: Sequence[WorkbookTab]) -> PlaceholderValues:
        """Return the placeholder values for a sheet about the datasets of `tabs`."""
        study = self._document.study
        names = dict.fromkeys(row.dataset_name for tab in tabs for row in tab.rows)
        labels = (study.datasets[name].metadata.label for name in names)
        return {
            "study": study.name,
            "version": self._cover.version,
            "date": self._document.build_info.date_text,
            "status": self._cover.status,
            "dataset": ", ".join(names),
            "dataset_label": ", ".join(filter(None, labels)),
        }

    def _update_other_sheet(self, sheet: TemplateSheet, values: PlaceholderValues) -> None:
        """Fill the placeholders, and point the references to the prototype at its first copy."""
        shift = self._copies[0].shift
        has_stale_results = fill_placeholders(sheet.root, values)
        for formula in sheet.root.iter(*FORMULA_TAGS):
            text = formula.text and shift.shift_formula(formula.text, is_on_sheet=False)
            has_stale_results |= text != formula.text
            formula.text = text
        if has_stale_results:
            clear_formula_results(sheet.root)
        for link in sheet.root.iterfind(f"{MAIN}hyperlinks/*[@location]"):
            link.set("location", shift.shift_formula(link.get("location"), is_on_sheet=False))
        update_drawings(self._template.package, sheet.part, values)
