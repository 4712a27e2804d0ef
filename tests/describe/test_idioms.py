"""Idioms are optional: without them, the generic wording still describes every rule."""

import ast
from graphlib import TopologicalSorter
from importlib.util import resolve_name

import pytest

import yamaa_docs
from tests.support.common import EXAMPLE, ROOT, write_files
from tests.support.wording_fixtures import load_fixtures
from yamaa_docs.describe.dataset_describer import DatasetDescriber
from yamaa_docs.describe.definitions import DefinitionExpander
from yamaa_docs.prose.plain_text import render_plain_text
from yamaa_docs.prose.tree import UnsupportedMarker, collect_spans
from yamaa_docs.sheets import build_dataset_sheets

FIRST_ROW_SPEC = """\
    yamaa: "1.0"
    type: spec
    domain: OUT
    keys: [ID]
    input:
      RAW: raw.csv
    output:
      path: out.csv
      columns: [ID, FIRSTFL]
    columns:
      - name: ID
        type: int
        derivation: RAW.ID
      - name: SEQ
        type: int
        derivation:
          row_number:
            window:
              order_by: [ID]
      - name: FIRSTFL
        type: str
        derivation:
          case:
            - when: SEQ = 1
              then: "'Y'"
            - otherwise: "'N'"
"""


def contains_unsupported(prose):
    return UnsupportedMarker in map(type, collect_spans(prose))


def assert_generic_wording_is_complete(study):
    for dataset in study.datasets.values():
        describer = DatasetDescriber(study, dataset)
        generic_describer = DatasetDescriber(study, dataset, idioms=())
        sheets = build_dataset_sheets(describer, [])
        generic_sheets = build_dataset_sheets(generic_describer, [])
        assert [sheet.kind for sheet in generic_sheets] == [sheet.kind for sheet in sheets]
        for variable in dataset.variables.values():
            rule = DefinitionExpander(describer).describe_standalone(variable)
            generic_rule = DefinitionExpander(generic_describer).describe_standalone(variable)
            assert render_plain_text(generic_rule), variable.name
            assert contains_unsupported(generic_rule) == contains_unsupported(rule), variable.name


def build_import_graph():
    """Return the imports between the modules of `describe`, including deferred ones."""
    paths = {
        ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
        for path in (ROOT / "yamaa_docs" / "describe").rglob("*.py")
    }
    graph = {module: set() for module in paths}
    for module, path in paths.items():
        package = ".".join(path.parent.relative_to(ROOT).parts)
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if not isinstance(node, ast.ImportFrom):
                continue
            source = resolve_name("." * node.level + (node.module or ""), package)
            for alias in node.names:
                submodule = f"{source}.{alias.name}"
                graph[module] |= {submodule if submodule in paths else source} & paths.keys()
    return graph


@pytest.mark.slow
@pytest.mark.parametrize("fixture", load_fixtures(), ids=lambda fixture: fixture.id)
def test_fixture_is_described_without_idioms(fixture, tmp_path):
    (study,) = yamaa_docs.load(fixture.write(tmp_path))
    assert_generic_wording_is_complete(study)


def test_example_study_is_described_without_idioms():
    (study,) = yamaa_docs.load(EXAMPLE)
    assert_generic_wording_is_complete(study)


def test_empty_idiom_table_restores_generic_wording(tmp_path):
    (study,) = yamaa_docs.load(write_files(tmp_path, {"spec.yaml": FIRST_ROW_SPEC}) / "spec.yaml")
    dataset = study.datasets["OUT"]
    variable = dataset.variables["FIRSTFL"]
    idiomatic_rule = render_plain_text(DatasetDescriber(study, dataset).describe_variable(variable))
    generic_rule = render_plain_text(
        DatasetDescriber(study, dataset, idioms=()).describe_variable(variable)
    )
    assert idiomatic_rule == '"Y" on the row with the lowest ID, among all rows; otherwise "N".'
    assert generic_rule == '"Y" if (the sequence number, ordered by ID) is 1; otherwise "N".'


def test_only_the_describer_imports_idioms():
    idioms_package = "yamaa_docs.describe.idioms"
    importers = [
        module
        for module, imports in build_import_graph().items()
        if not module.startswith(idioms_package)
        and any(name.startswith(idioms_package) for name in imports)
    ]
    assert importers == [DatasetDescriber.__module__]


def test_describe_modules_have_no_import_cycle():
    graph = build_import_graph()
    assert set(TopologicalSorter(graph).static_order()) == graph.keys()
