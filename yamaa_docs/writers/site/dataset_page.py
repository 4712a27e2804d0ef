"""The page of one dataset: its sheets, its attachments and its review form."""

from markupsafe import Markup

from ...common.problems import Location
from ...common.records_marker import RECORDS_MARKER
from ...describe.conventions import list_conventions
from ...publication import DatasetDocument
from ...sheets.help_text import EXAMPLES_HELP, EXAMPLES_TITLE
from ...sheets.review_questions import build_review_questions
from ...sheets.tables import Sheet, SheetRow
from .anchors import PageAnchors, get_panel_id
from .codelist_usages import render_usages_html
from .data_files import render_data_tab
from .examples import render_examples_html
from .markup import HtmlRenderer
from .source_files import YamlLinker, render_source_file
from .study_site import StudySite
from .views import DataTabView, FileTabView, ReviewFormView, SheetView


class DatasetPage:
    def __init__(self, site: StudySite, document: DatasetDocument) -> None:
        self.site = site
        self.document = document
        self.dataset = document.dataset
        self._anchors = anchors = PageAnchors(self.dataset.name, document.sheets)
        self.html_renderer = HtmlRenderer(anchors.resolve_url, anchors.resolve_issue_url)

    def render_html(self) -> bytes:
        site, dataset = self.site, self.dataset
        yaml_files = site.attachment_loader.load_yaml_files(dataset)
        linker = YamlLinker(yaml_files)
        # The sheets register their links, so they must be rendered before the YAML files.
        sheet_views = self._render_sheets(linker)
        yaml_tab = FileTabView("tab-yaml", "YAML", linker.render_files())
        data_tab = self._render_data_tab()
        review_form = self._build_review_form(data_tab)
        html = site.render_page(
            "dataset.html",
            dataset=site.dataset_views[dataset.name],
            edit_url=yaml_files[0].edit_url,
            sheets=sheet_views,
            readme=site.get_readme(dataset.file.parent),
            dataset_readme=site.get_dataset_readme(dataset),
            data_tab=data_tab,
            file_tabs=[yaml_tab, *self._render_attachment_tabs()],
            review_form=review_form,
            conventions=self._list_conventions(),
        )
        if site.settings.with_data:
            return html + RECORDS_MARKER
        return html

    def _render_sheets(self, linker: YamlLinker) -> list[SheetView]:
        """Render every sheet, with the mapping sheet first."""
        sheets = sorted(self.document.sheets, key=lambda sheet: sheet.kind != "mapping")
        return [self._render_sheet(sheet, linker) for sheet in sheets]

    def _render_sheet(self, sheet: Sheet, linker: YamlLinker) -> SheetView:
        def render_name_suffix(row: SheetRow) -> str:
            name = row.target.name if row.target else ""
            source_link = linker.register_link(self._get_source_location(row, linker), name)
            return source_link + self._render_codelist_usages(row)

        html = "".join(
            self.html_renderer.render_table(
                table, self._anchors.get_row_id, render_name_suffix, self._render_examples
            )
            for table in sheet.tables
        )
        return SheetView(
            get_panel_id(sheet), sheet.kind, sheet.title, Markup(html), sheet.footnotes
        )

    def _render_codelist_usages(self, row: SheetRow) -> str:
        if not (row.target and row.target.kind == "codelist" and self._anchors.get_row_id(row)):
            return ""
        usages = self.site.codelist_usages[row.target.name]
        return render_usages_html(row.target.name, usages, self.dataset.name)

    def _render_examples(self, row: SheetRow) -> str:
        rule = self.document.example_tables.get(row.target) if row.target else None
        return render_examples_html(rule) if rule and self._anchors.get_row_id(row) else ""

    def _list_conventions(self) -> list[tuple[str, str]]:
        examples_help = [(EXAMPLES_TITLE, EXAMPLES_HELP)] if self.document.example_tables else []
        return [*list_conventions([self.dataset]), *examples_help]

    def _get_source_location(self, row: SheetRow, linker: YamlLinker) -> Location | None:
        """Return the location of `row`, preferring a derivation to a metadata-only layer."""
        if row.at and row.target and row.target.kind == "variable":
            derivation = self.dataset.variables[row.target.name].derivation
            if derivation and derivation.at.file != row.at.file and linker.can_link(derivation.at):
                return derivation.at
        return row.at

    def _render_data_tab(self) -> DataTabView | None:
        loader = self.site.data_loader
        if loader is None:
            return None
        return render_data_tab(*loader.load_tables(self.dataset))

    def _render_attachment_tabs(self) -> list[FileTabView]:
        views = []
        tabs = self.site.attachment_loader.load_tabs(self.dataset)
        for tab_number, (title, attachments) in enumerate(tabs, 1):
            files = [
                render_source_file(f"file-{tab_number}-{file_number}", attachment)
                for file_number, attachment in enumerate(attachments, 1)
            ]
            views.append(FileTabView(f"tab-{tab_number}", title, files))
        return views

    def _build_review_form(self, data_tab: DataTabView | None) -> ReviewFormView:
        site_settings = self.site.settings.site
        concerns, error_message = self.site.attachment_loader.load_concerns(self.dataset)
        shows_data = data_tab is not None and all(
            file.html for file in (*data_tab.inputs, data_tab.output)
        )
        return ReviewFormView(
            questions=build_review_questions(concerns, shows_data),
            concerns_error=error_message,
            summary=self.site.review_summaries.get(self.dataset.name),
            fingerprint=self.site.document.fingerprints.get_fingerprint(
                (self.dataset.name, "dataset", "")
            ),
            repository_url=site_settings.repository.url if site_settings.repository else "",
            discussion_category=site_settings.discussion_category,
            giscus=site_settings.giscus,
            giscus_term=f"{self.site.study.stable_name} {self.dataset.name}",
        )
