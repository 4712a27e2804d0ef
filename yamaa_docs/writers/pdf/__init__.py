"""The writer of the PDF: one document for each study, from the same sheets as other formats."""

from importlib.util import find_spec

from ...common.extras import format_install_command
from ...common.problems import Location, make_input_error
from ...publication import Publication
from .. import RenderedFiles, paths
lazy from .document import build_study_pdf

_REQUIRED_PACKAGES = ("reportlab", "weblate_fonts")


def render_pdf(publication: Publication) -> RenderedFiles:
    if not all(map(find_spec, _REQUIRED_PACKAGES)):
        message = f"the format pdf needs the extra `pdf`; run {format_install_command('pdf')}"
        raise make_input_error(message, Location(publication.settings.directory))
    return {
        study.output_prefix + paths.PDF: build_study_pdf(study) for study in publication.studies
    }
