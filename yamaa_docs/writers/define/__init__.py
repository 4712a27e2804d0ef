"""The Define-XML 2.1 and 2.0 writer, which renders one document per section."""

from ...publication import Publication
from .. import RenderedFiles, paths
from .document import serialize_define


def render_define_xml(publication: Publication) -> RenderedFiles:
    return {
        study.output_prefix + paths.get_define_path(define.model): serialize_define(define, study)
        for study in publication.studies
        for define in study.defines
    }
