"""The composed and pruned spec agrees with the engine's `resolve()`."""

from pathlib import Path

import pytest

from tests.support.common import CORPUS, EXAMPLE, import_engine, needs_shared
from tests.support.wording_fixtures import load_fixtures
from yamaa_docs import load
from yamaa_docs.reader.layers import SpecComposer
from yamaa_docs.reader.yaml_loader import YamlLoader

pytestmark = pytest.mark.engine

# Defaults that the engine writes out and that the composer leaves to the typed model.
DEFAULTS = {
    "relative_to": "declaring",
    "empty_string": "missing",
    "direction": "asc",
    "severity": "error",
    "case_sensitive": True,
    "include_current": True,
    "inclusive": True,
    "seconds_collected": True,
    "true_value": "Y",
    "method": "competition",
    "type": "Computation",
    "group": 0,
    "args": {},
    "has_no_data": False,
    "reference_data": False,
}
SHORT_FORMS = ("variable", "columns", "document", "description", "text", "values")
IDENTITY_FIELDS = {"columns": "name", "intermediates": "id"}


def normalize_value(value, windows, parent_key=None):
    if parent_key == "window" and isinstance(value, str):
        value = windows[value]
    if isinstance(value, list):
        return [normalize_value(item, windows, parent_key) for item in value]
    if not isinstance(value, dict):
        return value
    defaults = DEFAULTS | {"closed": "left" if parent_key == "cut" else "right"}
    normalized = {
        key: normalize_value(item, windows, key)
        for key, item in value.items()
        if parent_key == "dict" or key not in defaults or defaults[key] != item
    }
    if normalized == {"not_missing": {}}:
        return "not_missing"
    if len(normalized) == 1:
        ((key, item),) = normalized.items()
        if key in SHORT_FORMS:
            return item
    return normalized


def resolve_with_engine(dataset, project):
    engine = import_engine()
    spec = engine.project(project).spec(dataset.name) if project else engine.spec(dataset.file)
    return spec.resolve()["entries"][0]["specification"]


def compose_spec(dataset):
    spec = SpecComposer(YamlLoader()).compose_spec(dataset.file).spec.to_python()
    spec["input"] = {name: spec["input"][name] for name in dataset.inputs}
    for field in dataset.output.inherited_since_0_7:  # this engine is 0.6.2
        del spec["output"][field]
    for field, used_names in (("columns", dataset.variables), ("intermediates", dataset.lookups)):
        spec[field] = [
            member for member in spec.get(field, ()) if member[IDENTITY_FIELDS[field]] in used_names
        ]
    return spec


def normalize_spec(spec):
    """Reduce paths to file names, because the engine makes them relative to the entry file."""
    spec = {field: value for field, value in spec.items() if value != []}
    for owner in (spec["output"], *spec["input"].values()):
        for field in {"path", "schema", "report"} & owner.keys():
            owner[field] = Path(owner[field]).name
    for field, key in IDENTITY_FIELDS.items():
        spec[field] = {member[key]: member for member in spec.get(field, ())}
    windows = spec.pop("windows", {})
    return normalize_value(spec, windows)


def compare_with_engine(path):
    compared_count = 0
    for study in load(path):
        for dataset in study.datasets.values():
            try:
                expected = resolve_with_engine(dataset, study.project.file)
            except import_engine().Error:
                continue  # 0.5.0 syntax, or a feature after this engine's release
            assert normalize_spec(compose_spec(dataset)) == normalize_spec(expected), dataset.file
            compared_count += 1
    return compared_count


@pytest.mark.slow
@needs_shared
def test_corpus_composition_matches_engine():
    assert compare_with_engine(CORPUS) >= 48


@pytest.mark.slow
def test_example_composition_matches_engine():
    assert compare_with_engine(EXAMPLE) == 10


@pytest.mark.parametrize(
    "fixture",
    [fixture for fixture in load_fixtures() if fixture.path.stem == "layers"],
    ids=lambda fixture: fixture.id,
)
def test_layer_fixture_composition_matches_engine(fixture, tmp_path):
    assert compare_with_engine(fixture.write(tmp_path)) == 1
