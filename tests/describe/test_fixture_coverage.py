"""The fixtures use all of the spec language, as the engine's own schema defines it.

A field path consists of a schema definition and the fields below it, such as
`operation.cut.missing`, so that using `missing` in one operation does not cover another.
"""

import json
from collections import Counter

import pytest
import yaml

from tests.support.wording_fixtures import load_fixtures

# Enums that describe a dataset but cannot change a value or a row.
DESCRIPTIVE_ENUMS = {
    "column_role",
    "core_designation",
    "dataset_class.encoding",
    "dataset_class_name",
    "dataset_subclass_name",
    "define_data_type",
    "layer.model",
    "method_type",
    "origin_source",
    "origin_type",
    "page_reference_class.type",
    "where_comparison_class.comparator",
}
CURRENT_FIXTURES = [
    fixture for fixture in load_fixtures() if not fixture.engine and not fixture.since
]


@pytest.fixture(scope="module")
def schema(engine):
    return Schema(json.loads(engine.schema("spec")))


class Schema:
    def __init__(self, root):
        self.root = root

    def resolve_reference(self, node):
        """Return the definition that `node` refers to, and its name without `fragment.`."""
        name = node["$ref"].removeprefix("#/$defs/")
        return self.root["$defs"][name], name.removeprefix("fragment.")

    def list_field_paths(self):
        """Return the path of every field, and `path=value` for every enum value."""
        field_paths, visited_references, queue = set(), set(), [(self.root, "")]
        while queue:
            node, field_path = queue.pop()
            if "$ref" in node and node["$ref"] not in visited_references:
                visited_references.add(node["$ref"])
                queue.append(self.resolve_reference(node))
            if field_path not in DESCRIPTIVE_ENUMS:
                field_paths |= {f"{field_path}={value}" for value in node.get("enum", [])}
            for name, field in node.get("properties", {}).items():
                field_paths.add(f"{field_path}.{name}")
                queue.append((field, f"{field_path}.{name}"))
            children = [*node.get("anyOf", []), node.get("items"), node.get("additionalProperties")]
            queue += [(child, field_path) for child in children if isinstance(child, dict)]
        return field_paths

    def find_used_paths(self, value, node, field_path=""):
        """Yield the field paths that the YAML `value` uses."""
        if "$ref" in node:
            yield from self.find_used_paths(value, *self.resolve_reference(node))
        for choice in node.get("anyOf", []):
            yield from self.find_used_paths(value, choice, field_path)
        if isinstance(value, str):
            if value in node.get("enum", []):
                yield f"{field_path}={value}"
        elif isinstance(value, list):
            for item in value:
                yield from self.find_used_paths(item, node.get("items", {}), field_path)
        elif isinstance(node.get("additionalProperties"), dict):
            for item in value.values():
                yield from self.find_used_paths(item, node["additionalProperties"], field_path)
        elif value.keys() <= node.get("properties", {}).keys():
            for name, item in value.items():
                yield f"{field_path}.{name}"
                yield from self.find_used_paths(
                    item, node["properties"][name], f"{field_path}.{name}"
                )


def find_fixture_paths(fixtures, schema, parent_directory):
    """Return the field paths that the specs of `fixtures` use."""
    used = set()
    for number, fixture in enumerate(fixtures):
        directory = fixture.write(parent_directory / str(number)).parent
        for path in directory.rglob("*.yaml"):
            document = yaml.load(path.read_text(encoding="utf-8"), Loader=yaml.BaseLoader)
            if document.get("type") == "spec":
                used.update(schema.find_used_paths(document, schema.root))
    return used


def get_operation_keywords(field_paths):
    return {path.split(".")[1] for path in field_paths if path.startswith("operation.")}


@pytest.mark.slow
def test_fixtures_cover_every_schema_field_and_enum_value(schema, tmp_path):
    used = find_fixture_paths(CURRENT_FIXTURES, schema, tmp_path)
    assert sorted(schema.list_field_paths() - used) == []


@pytest.mark.slow
def test_every_engine_operation_has_proof(schema, tmp_path):
    proved_fixtures = [fixture for fixture in CURRENT_FIXTURES if fixture.proofs]
    proved_keywords = get_operation_keywords(find_fixture_paths(proved_fixtures, schema, tmp_path))
    assert "row_number" in proved_keywords
    assert get_operation_keywords(schema.list_field_paths()) - proved_keywords == set()


def test_field_coverage_is_per_operation(schema):
    spec = {"columns": [{"name": "AGEGR1", "derivation": {"cut": {"missing": "U"}}}]}
    used = set(schema.find_used_paths(spec, schema.root))
    assert "operation.cut.missing" in used
    assert "operation.mapping.missing" in schema.list_field_paths() - used


@pytest.mark.parametrize(
    "fixture",
    [fixture for fixture in CURRENT_FIXTURES if not fixture.proofs],
    ids=lambda fixture: fixture.id,
)
def test_unproved_fixture_has_prose_and_valid_spec(engine, fixture, tmp_path):
    assert fixture.prose
    entry = fixture.write(tmp_path)
    load_entry = engine.project if entry.name == "project.yaml" else engine.spec
    assert load_entry(entry).check().issues.to_pylist() == []


def test_fixture_ids_are_unique():
    counts = Counter(fixture.id for fixture in load_fixtures())
    assert [name for name, count in counts.items() if count > 1] == []
