"""The registry of output formats, from which the settings, CLI, build, preview and site read.

Each writer is called through a lambda, so that its libraries are imported only when it runs.
"""

from . import RenderedFiles, paths
from .output_format import FileScope, OutputFormat
lazy from ..publication import Publication
lazy from .define import render_define_xml
lazy from .define.view import render_define_html
lazy from .markdown import render_markdown
lazy from .pdf import render_pdf
lazy from .pinnacle21 import render_pinnacle21
lazy from .site import plan_site_files, render_site
lazy from .workbook import render_workbook

_OUTPUT_FORMATS = (
    OutputFormat(
        name="define",
        render=lambda publication: render_define_xml(publication),
        scope=FileScope.MODEL,
        get_path=paths.get_define_path,
        download_title="define.xml",
        directory="define",
        is_default=True,
    ),
    OutputFormat(
        name="html",
        render=lambda publication: render_site(publication, get_enabled_formats(publication)),
        scope=FileScope.DATASET,
        get_path=paths.get_page_path,
        download_title=None,
        directory="assets",
        is_default=True,
        shows_fingerprints=True,
        shows_examples=True,
        plan_files=lambda publication: plan_site_files(
            publication, get_enabled_formats(publication)
        ),
    ),
    OutputFormat(
        name="md",
        render=lambda publication: render_markdown(publication),
        scope=FileScope.DATASET,
        get_path=paths.get_markdown_path,
        download_title="Markdown",
        directory="markdown",
        study_paths=(paths.MARKDOWN_INDEX, paths.MARKDOWN_SOURCES),
        is_default=True,
        shows_examples=True,
    ),
    OutputFormat(
        name="xlsx",
        render=lambda publication: render_workbook(publication),
        scope=FileScope.STUDY,
        get_path=lambda _: paths.WORKBOOK,
        download_title="Workbook",
        is_default=True,
        shows_fingerprints=True,
        shows_examples=True,
        is_slow=True,  # takes as long as the other default formats together
    ),
    OutputFormat(
        name="pdf",
        render=lambda publication: render_pdf(publication),
        scope=FileScope.STUDY,
        get_path=lambda _: paths.PDF,
        download_title="PDF",
        shows_examples=True,
    ),
    OutputFormat(
        name="define-html",
        render=lambda publication: render_define_html(publication),
        scope=FileScope.MODEL,
        get_path=paths.get_define_view_path,
        download_title="define.html",
        directory="define",
    ),
    OutputFormat(
        name="p21",
        render=lambda publication: render_pinnacle21(publication),
        scope=FileScope.MODEL,
        get_path=paths.get_pinnacle21_path,
        download_title="Pinnacle 21 workbook",
        directory="pinnacle21",
    ),
)

FORMATS: frozendict[str, OutputFormat] = frozendict(
    {entry.name: entry for entry in _OUTPUT_FORMATS}
)
DEFAULT_FORMATS = tuple(entry.name for entry in _OUTPUT_FORMATS if entry.is_default)
RESERVED_DIRECTORIES = frozenset(entry.directory for entry in _OUTPUT_FORMATS if entry.directory)


def get_enabled_formats(publication: Publication) -> list[OutputFormat]:
    """Return the formats that the settings of `publication` select, in registry order."""
    settings = publication.settings
    formats = dict(FORMATS)
    if settings.workbook.split_by_model:
        formats["xlsx"] = formats["xlsx"]._replace(
            scope=FileScope.MODEL, get_path=paths.get_model_workbook_path
        )
    return [entry for name, entry in formats.items() if name in settings.formats]


def render_format(publication: Publication, format_name: str) -> RenderedFiles:
    return FORMATS[format_name].render(publication)
