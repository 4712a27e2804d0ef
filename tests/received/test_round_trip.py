"""Specs show no change against their own define.xml or workbook, in either Define-XML version."""

from contextlib import closing
from copy import replace
from pathlib import Path

import pytest

from tests.support.common import DM, EXAMPLE, SHARED, needs_shared, write_files
from yamaa_docs.model.project import ProjectSection
from yamaa_docs.model.study import MODELS
from yamaa_docs.publication import Publication, PublicationCache
from yamaa_docs.reader.yaml_loader import YamlLoader
from yamaa_docs.received.compare import MetadataComparison
from yamaa_docs.received.define_xml import parse_define
from yamaa_docs.received.pinnacle21 import parse_pinnacle21
from yamaa_docs.services.build import load_publication
from yamaa_docs.services.submitted_metadata import build_submitted_metadata
from yamaa_docs.writers.define import render_define_xml
from yamaa_docs.writers.pinnacle21 import render_pinnacle21


def create_publication(study, settings, define_version):
    sections = {
        model: replace(
            study.project.sections.get(model) or ProjectSection(model),
            define_version=define_version,
        )
        for model in MODELS
    }
    return Publication(
        [replace(study, project=replace(study.project, sections=sections))],
        settings,
        locations=[study.location],
        reserved_directories=(),
        cache=PublicationCache(),
        loader=YamlLoader(),
    )


def list_round_trip_changes(study, settings):
    """Compare the specs of each version with the define.xml and workbook of each version."""
    publications = [create_publication(study, settings, version) for version in ("2.0.0", "2.1.0")]
    with closing(publications[0].repository_cache), closing(publications[1].repository_cache):
        files = [
            (name, parse(content, Path(name)))
            for publication in publications
            for render, parse in (
                (render_define_xml, parse_define),
                (render_pinnacle21, parse_pinnacle21),
            )
            for name, content in render(publication).items()
        ]
        assert len(files) >= 4
        changes = []
        for name, received in files:
            for publication in publications:
                submitted = build_submitted_metadata(publication, received, study.directory, False)
                for _, entries in MetadataComparison(received, submitted.metadata).sections:
                    changes += [(str(study.directory), name, entry.change) for entry in entries]
    return changes


@pytest.mark.slow
@pytest.mark.parametrize(
    "path",
    [
        EXAMPLE,
        pytest.param(SHARED / "corpus", marks=needs_shared),
        pytest.param(SHARED / "corpus-extra", marks=needs_shared),
    ],
    ids=lambda path: path.name,
)
def test_specs_equal_their_own_output(path):
    publication, result = load_publication(path)
    studies = [study for study in result.studies if study.datasets]
    assert studies
    assert [*list_round_trip_changes(study, publication.settings) for study in studies] == []


def test_method_that_spans_several_workbook_rows_is_unchanged(tmp_path):
    submission = f"    submission: {{origin: {{type: Derived}}, method: {'a b ' * 12_000}c}}\n"
    publication, result = load_publication(write_files(tmp_path, {"dm.yaml": DM + submission}))
    (study,) = result.studies
    (define,) = publication.studies[0].defines
    assert len(define.groups[0].items["AGE"].method.description) == 48_001
    assert list_round_trip_changes(study, publication.settings) == []
