"""Every change to the model is reported, including a change to a field that is added later."""

import json
import random
from dataclasses import fields, is_dataclass, replace
from datetime import UTC, datetime
from functools import cache

import pytest

from tests.support.common import EXAMPLE
from tests.support.mutations import apply_mutation, list_mutations
from tests.support.wording_fixtures import load_fixtures
from yamaa_docs import InputError, load
from yamaa_docs.describe.operations import DESCRIBERS
from yamaa_docs.diff.compare import is_never_moved
from yamaa_docs.diff.matching import DiffSide
from yamaa_docs.diff.report import build_redline
from yamaa_docs.history.quoting import allow_any_text
from yamaa_docs.history.summary import summarize_changes
from yamaa_docs.model.base import model_node, walk_nodes
from yamaa_docs.model.study import Study
from yamaa_docs.reader.yaml_nodes import parse_yaml


def find_changes(old, new):
    sides = (DiffSide("", study.directory, [study]) for study in (old, new))
    redline = build_redline(*sides, datetime.now(UTC), is_never_moved)
    return [entry.change for section in redline.sections for entry in section.entries]


def replace_node(root, old, new):
    """Return `root` with the node `old` replaced by `new`."""
    if root is old:
        return new
    if type(root) is tuple:
        return tuple(replace_node(item, old, new) for item in root)
    if type(root) in (dict, frozendict):
        return type(root)({key: replace_node(item, old, new) for key, item in root.items()})
    if is_dataclass(root) and any(node is old for node in walk_nodes(root)):
        names = [field.name for field in fields(root) if field.compare]
        return replace(
            root, **{name: replace_node(getattr(root, name), old, new) for name in names}
        )
    return root


@cache
def load_nodes_by_class():
    (study,) = load(EXAMPLE)
    return study, {
        type(node).__name__: node for node in walk_nodes(study) if type(node) is not Study
    }


@pytest.mark.parametrize("name", load_nodes_by_class()[1])
def test_new_field_of_any_class_is_reported(name, monkeypatch):
    study, nodes = load_nodes_by_class()
    node = nodes[name]
    extended_class = model_node(
        type(name, (type(node),), {"__annotations__": {"novelty": str}, "novelty": ""})
    )
    monkeypatch.setitem(DESCRIBERS, extended_class, DESCRIBERS.get(type(node)))
    values = {field.name: getattr(node, field.name) for field in fields(node)}
    old, new = (
        replace_node(study, node, extended_class(**values, novelty=v))
        for v in ("ancient", "modern")
    )
    assert any("ancient" in str(c.old) and "modern" in str(c.new) for c in find_changes(old, new))


def test_study_has_no_other_compared_field():
    assert [field.name for field in fields(Study) if field.compare] == ["datasets", "project"]


def list_single_spec_fixtures():
    return [fixture for fixture in load_fixtures() if list(fixture.files) == ["spec.yaml"]]


@pytest.mark.parametrize("fixture", list_single_spec_fixtures(), ids=lambda fixture: fixture.id)
@pytest.mark.slow
def test_model_mutation_changes_the_reported_text(fixture, tmp_path):
    entry = fixture.write(tmp_path)
    (old,) = load(entry)
    spec = parse_yaml(entry.read_text(encoding="utf-8"), entry).to_python()
    edits = list(list_mutations(spec))
    for path, value in random.Random(fixture.id).sample(edits, min(len(edits), 8)):
        entry.write_text(json.dumps(apply_mutation(spec, path, value)), encoding="utf-8")
        try:
            (new,) = load(entry)
        except InputError:
            continue
        for changes in (find_changes(old, new), find_changes(new, old)):
            assert bool(changes) == (old != new), path
            assert all(change.old != change.new for change in changes), path
            assert bool(summarize_changes(changes, allow_any_text)) == bool(changes)
