"""The writer of the mapping workbook: a cover, the tabs, and the hidden manifest sheet."""

from ...model.study import MODELS
from ...publication import Publication, StudyDocument
from ...review.identity import identify_study
from ...review.parsers.object_counts import PICTURES
from ...review.parsers.template_baseline import TemplateBaseline
from ...review.parsers.workbook_manifest import (
    MANIFEST_SHEET_NAME,
    ManifestTab,
    WorkbookManifest,
    serialize_manifest,
)
from .. import RenderedFiles, paths
from .book import WorkbookWriter
from .columns import build_columns
from .cover import CoverWriter
from .tab_writer import TabWriter
from .tabs import build_tabs
lazy from .template.filler import TemplateFiller


def render_workbook(publication: Publication) -> RenderedFiles:
    return {
        document.output_prefix + path: _StudyWorkbook(document, model).render_file()
        for document in publication.studies
        for path, model in _plan_workbooks(document).items()
    }


def build_manifest_tabs(document: StudyDocument) -> list[ManifestTab]:
    """Return the text of each cell that a build of `document` would write."""
    models = _plan_workbooks(document).values()
    return [*_StudyWorkbook(document, model).manifest_tabs for model in models]


def _plan_workbooks(document: StudyDocument) -> dict[str, str | None]:
    """Return the section of each workbook by path; None stands for the whole study."""
    if not document.settings.workbook.split_by_model:
        return {paths.WORKBOOK: None}
    models = filter(document.study.get_model_datasets, MODELS)
    return {paths.get_model_workbook_path(model): model for model in models}


class _StudyWorkbook:
    """Writes the visible sheets on construction."""

    def __init__(self, document: StudyDocument, model: str | None) -> None:
        self._document = document
        settings = document.settings.workbook
        cover = document.build_cover(model)
        workbook = WorkbookWriter(document.build_info.time, cover.document_title, cover.footer)
        self._workbook = workbook
        self._filler = None
        if settings.template:
            self._filler = TemplateFiller(settings.template, workbook, document, cover)
        cover_writer = CoverWriter(workbook)
        tabs = build_tabs(document, model)
        if self._filler:
            tab_writers = self._filler.create_tab_writers(tabs)
        else:
            tab_writers = [TabWriter(workbook, tab, build_columns(tab, document)) for tab in tabs]
        written_tabs = [
            writer.write_tab(document.review_state, cover.footer) for writer in tab_writers
        ]
        cover_tab = cover_writer.write_cover(cover, document, model, tab_writers)
        self.manifest_tabs = [cover_tab, *written_tabs]

    def render_file(self) -> bytes:
        has_logo = self._document.settings.workbook.logo is not None
        baseline = TemplateBaseline(object_counts={PICTURES: 1} if has_logo else {})
        if self._filler:
            baseline = self._filler.copy_template_content(baseline)
        self._write_manifest_sheet(baseline)
        content = self._workbook.to_bytes()
        return self._filler.merge_workbook(content) if self._filler else content

    def _write_manifest_sheet(self, baseline: TemplateBaseline) -> None:
        document = self._document
        manifest = WorkbookManifest(
            document.study.name,
            document.output_prefix,
            document.build_info.version,
            identify_study(document.study, document.settings.title),
            self.manifest_tabs,
            state_digest=document.review_state.digest,
            baseline=baseline,
        )
        self._workbook.add_hidden_sheet(MANIFEST_SHEET_NAME, serialize_manifest(manifest))
