"""The overview pages: the list of studies, one study, its codelists and its sources."""

from markupsafe import Markup

from ...model.terminology import Codelist
from ...prose.tree import LinkTarget
from ...sheets.terminology import build_terms_table
from .anchors import format_anchor, get_panel_id, get_target_url
from .codelist_usages import format_usage_name
from .dependency_graph import build_dependency_diagram, get_input_nodes
from .markup import HtmlRenderer
from .study_site import StudySite
from .templating import TemplateRenderer
from .views import CodelistView, LinkView, SheetView

_CODELIST_HEADER_KEYS = ("name", "codelist_code")
"""The columns whose values are displayed above the table of terms."""


def render_studies_page(
    sites: list[StudySite], template_renderer: TemplateRenderer, studies_path: str
) -> bytes:
    return template_renderer.render_page(
        "studies.html",
        root="",
        study=None,
        studies_path=studies_path,
        studies=[site.study_view for site in sites],
        readme_titles={site.study_view.directory: _get_readme_titles(site) for site in sites},
    )


def render_study_page(site: StudySite) -> bytes:
    study = site.study
    return site.render_page(
        "study.html",
        readme=site.get_readme(study.directory),
        inputs={name: get_input_nodes(study, dataset) for name, dataset in study.datasets.items()},
        review_summaries=site.review_summaries,
        diagram=build_dependency_diagram(study),
    )


def render_codelists_page(site: StudySite) -> bytes:
    usages = site.codelist_usages
    html_renderer = HtmlRenderer()
    views = [
        _render_codelist(codelist, usages.get(codelist_id, []), html_renderer)
        for codelist_id, codelist in site.study.project.codelists.items()
    ]
    views.sort(key=lambda view: view.name.casefold())
    return site.render_page("codelists.html", codelists=views)


def render_sources_page(site: StudySite) -> bytes:
    sheet = site.document.sources_sheet
    html = "".join(map(HtmlRenderer(get_target_url).render_table, sheet.tables))
    view = SheetView(get_panel_id(sheet), sheet.kind, sheet.title, Markup(html), sheet.footnotes)
    return site.render_page("sources.html", sheet=view)


def _get_readme_titles(site: StudySite) -> dict[str, str]:
    """Return the README title by dataset name, for each dataset that has a dedicated README."""
    return {
        name: readme.title
        for name, dataset in site.study.datasets.items()
        if (readme := site.get_dataset_readme(dataset))
    }


def _render_codelist(
    codelist: Codelist, usages: list[LinkTarget], html_renderer: HtmlRenderer
) -> CodelistView:
    release = ""
    if terminology := codelist.terminology:
        release = f"{terminology.name} {terminology.publishing_set} {terminology.version}"
    table = build_terms_table([codelist]).drop_columns(*_CODELIST_HEADER_KEYS)
    return CodelistView(
        anchor=format_anchor("codelist", codelist.id),
        id=codelist.id,
        name=codelist.name,
        code=codelist.code or "",
        release=release,
        term_count=len(codelist.terms),
        usages=[LinkView(format_usage_name(usage), get_target_url(usage)) for usage in usages],
        terms_html=Markup(html_renderer.render_table(table)),
    )
