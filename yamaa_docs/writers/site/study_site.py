"""The state and the template context that all pages of one study share."""

import json
from collections import Counter
from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path

from ...attachments.data import DataTableLoader
from ...attachments.files import AttachmentLoader
from ...model.dataset import Dataset
from ...model.study import MODELS
from ...prose.tree import LinkTarget
from ...publication import DatasetDocument, StudyDocument
from .. import paths
from ..output_format import FileScope, OutputFormat
from .codelist_usages import index_codelist_usages
from .readme import render_readme
from .review_summary import build_review_summary
from .templating import TemplateRenderer
from .views import DatasetView, DownloadView, ReadmeView, ReviewSummaryView, StudyView

MENU_PATH = "assets/menu.js"


class StudySite:
    def __init__(
        self,
        document: StudyDocument,
        template_renderer: TemplateRenderer,
        formats: Sequence[OutputFormat],
        studies_path: str,
    ) -> None:
        """`studies_path` is the page that lists the studies, or "" if there is only one."""
        self._studies_path = studies_path
        self.document = document
        self.study = document.study
        self.settings = document.settings
        self.attachment_loader = AttachmentLoader(self.study, self.settings)
        self.get_readme = cache(self._load_readme)
        self._template_renderer = template_renderer
        self._formats = sorted(formats, key=lambda output_format: output_format.scope)

    def render_page(self, template_name: str, **context: object) -> bytes:
        return self._render_template(template_name, menu_path=MENU_PATH, **context)

    def render_menu_script(self) -> bytes:
        """Render the dataset menu as a script, because a `file:` page cannot fetch a file."""
        menu_html = self._render_template("menu.html").decode()
        return f"receiveDatasetMenu({json.dumps(menu_html)});\n".encode()

    @cached_property
    def codelist_usages(self) -> dict[str, list[LinkTarget]]:
        return index_codelist_usages(self.study)

    @cached_property
    def study_view(self) -> StudyView:
        project = self.study.project
        return StudyView(
            name=self.study.name,
            protocol_name=project.study.protocol_name or "",
            description=project.study.description or "",
            directory=self.document.output_prefix,
            version=self.document.build_info.version,
            date=self.document.build_info.date_text,
            datasets=list(self.dataset_views.values()),
            datasets_by_model={
                model: [
                    self.dataset_views[dataset.name]
                    for dataset in self.study.get_model_datasets(model)
                ]
                for model in self._models
            },
            codelist_count=len(project.codelists),
            downloads=self._get_downloads(),
        )

    @cached_property
    def dataset_views(self) -> dict[str, DatasetView]:
        documents = self.document.datasets
        return {name: self._build_dataset_view(document) for name, document in documents.items()}

    @cached_property
    def data_loader(self) -> DataTableLoader | None:
        """None unless `with_data` is set."""
        if not self.settings.with_data:
            return None
        access_policy = self.attachment_loader.access_policy
        return DataTableLoader(self.study, access_policy, self.settings.site.preview_rows)

    @cached_property
    def review_summaries(self) -> dict[str, ReviewSummaryView]:
        """By dataset name; empty if the study has no reviews."""
        state = self.document.review_state
        return {name: build_review_summary(state, name) for name in self.study.datasets if state}

    def get_dataset_readme(self, dataset: Dataset) -> ReadmeView | None:
        """Return the README next to the spec of `dataset`, unless other specs share it."""
        directory = dataset.file.parent
        if self._spec_counts[directory] > 1:
            return None
        return self.get_readme(directory)

    def _render_template(self, template_name: str, **context: object) -> bytes:
        root = "../" if self.document.output_prefix else ""
        return self._template_renderer.render_page(
            template_name,
            root=root,
            study=self.study_view,
            studies_path=self._studies_path,
            **context,
        )

    @cached_property
    def _models(self) -> list[str]:
        return [model for model in MODELS if self.study.get_model_datasets(model)]

    @cached_property
    def _spec_counts(self) -> Counter[Path]:
        return Counter(dataset.file.parent for dataset in self.study.datasets.values())

    def _build_dataset_view(self, document: DatasetDocument) -> DatasetView:
        dataset = document.dataset
        return DatasetView(
            name=dataset.name,
            label=dataset.metadata.label or "",
            title=document.title,
            model=dataset.model,
            observation_class=dataset.metadata.observation_class or "",
            structure=dataset.metadata.structure or "",
            lifecycle=self.attachment_loader.get_lifecycle(dataset) or "",
            variable_count=len(dataset.delivered),
            working_variable_count=len(dataset.working_variables),
            url=paths.get_page_path(dataset.name),
            markdown_link=self._build_download("Markdown", paths.get_markdown_path(dataset.name))
            if "md" in self.settings.formats
            else None,
            downloads=self._get_downloads(dataset),
        )

    def _get_downloads(self, dataset: Dataset | None = None) -> list[DownloadView]:
        """Return links to the documents that contain `dataset`, or to those of the study."""
        links = []
        for output_format in self._formats:
            title, get_path = output_format.download_title, output_format.get_path
            if title is None:
                continue
            if dataset:
                links.append(self._build_download(title, output_format.get_dataset_path(dataset)))
            elif output_format.scope is FileScope.STUDY:
                links.append(self._build_download(title, get_path(self.study.name)))
            elif output_format.scope is FileScope.MODEL:
                links += [
                    self._build_download(f"{model} {title}", get_path(model))
                    for model in self._models
                ]
        return links

    def _build_download(self, text: str, path: str) -> DownloadView:
        if path.endswith(".html"):
            return DownloadView(text, path, "")
        file_name = paths.get_download_name(path, self.study.name, self.document.output_prefix)
        return DownloadView(text, path, file_name)

    def _load_readme(self, directory: Path) -> ReadmeView | None:
        readme = self.attachment_loader.load_readme(directory)
        if readme is None:
            return None
        return render_readme(readme, self.attachment_loader)
