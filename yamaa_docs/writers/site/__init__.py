"""The static site: one page per dataset and per study, and their shared assets."""

from collections.abc import Sequence
from functools import partial

from ...publication import DatasetDocument, Publication
from .. import RenderedFiles, paths
from ..output_format import FilePlan, OutputFormat
from .dataset_page import DatasetPage
from .overview_pages import (
    render_codelists_page,
    render_sources_page,
    render_studies_page,
    render_study_page,
)
from .review_index import REVIEW_INDEX_PATH, render_review_index
from .search_index import SearchIndex
from .study_site import MENU_PATH, StudySite
from .templating import TemplateRenderer


def render_site(publication: Publication, formats: Sequence[OutputFormat]) -> RenderedFiles:
    """Render the site, with download links to the files of `formats`."""
    plan = plan_site_files(publication, formats)
    return {path: render_file() for path, render_file in plan.items()}


def plan_site_files(publication: Publication, formats: Sequence[OutputFormat]) -> FilePlan:
    """Return a render function per output path, so that a preview renders only what it serves."""
    template_renderer = TemplateRenderer(publication.settings)
    studies_path = ""
    if publication.has_multiple_studies:
        studies_path = paths.get_studies_path(publication.has_root_study)
    sites = [
        StudySite(document, template_renderer, formats, studies_path)
        for document in publication.studies
    ]
    files = template_renderer.plan_assets()
    search_index = SearchIndex(sites)
    for site in sites:
        directory = site.document.output_prefix
        for name, document in site.document.datasets.items():
            render_page = partial(_render_dataset_page, site, document, search_index)
            files[directory + paths.get_page_path(name)] = render_page
        files[f"{directory}index.html"] = partial(render_study_page, site)
        files[directory + MENU_PATH] = site.render_menu_script
        files[directory + REVIEW_INDEX_PATH] = partial(render_review_index, site)
        files[f"{directory}sources.html"] = partial(render_sources_page, site)
        if site.study.project.codelists:
            files[f"{directory}codelists.html"] = partial(render_codelists_page, site)
    if studies_path:
        files[studies_path] = partial(render_studies_page, sites, template_renderer, studies_path)
    files["assets/catalogue.js"] = search_index.render_script
    return files


def _render_dataset_page(
    site: StudySite, document: DatasetDocument, search_index: SearchIndex
) -> bytes:
    page = DatasetPage(site, document)
    html = page.render_html()
    search_index.add_page(page)
    return html
