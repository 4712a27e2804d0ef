"""The engine finds each condition true on the same records as its `simplify_condition` result."""

import csv
import json
from itertools import product
from random import Random

import pytest

import yamaa_docs
from tests.support.common import EXAMPLE
from tests.support.spec_writer import write_condition
from tests.support.wording_fixtures import load_fixtures
from yamaa_docs.analysis.simplification import conditions
from yamaa_docs.analysis.simplification.datasets import simplify_dataset
from yamaa_docs.model import formulas as tree
from yamaa_docs.model.base import transform_nodes, walk_nodes

yamaa = pytest.importorskip("yamaa", reason="the yamaa engine is not installed")
pytestmark = [pytest.mark.engine, pytest.mark.slow]

MAX_RECORD_COUNT = 200
DATE_VALUES = ("2024-03-01", "2024-03-02", "2024-03-03")
NUMBER_COLUMNS = (tree.Column("A", "float"), tree.Column("B", "float"))


def list_conditions(entry):
    return [
        node
        for study in yamaa_docs.load(entry)
        for dataset in study.datasets.values()
        for node in walk_nodes((dataset, simplify_dataset(dataset).dataset))
        if isinstance(node, tree.Condition)
    ]


def generate_condition(random, depth):
    if depth and random.random() < 0.8:
        group_class = random.choice([tree.AllOf, tree.AnyOf])
        condition = group_class(tuple(generate_condition(random, depth - 1) for _ in range(2)))
    else:
        column = random.choice(NUMBER_COLUMNS)
        low, high = (tree.Constant(random.randint(1, 3), "int") for _ in range(2))
        operator = random.choice(["=", "<>", "<", "<=", ">", ">="])
        condition = random.choice(
            [
                tree.Comparison(operator, column, low),
                tree.Comparison(operator, high, column),
                tree.Comparison(operator, *NUMBER_COLUMNS),
                tree.OneOf(column, (low, high)),
                tree.InRange(column, low, high),
                tree.IsMissing(column),
            ]
        )
    return tree.Not(condition) if random.random() < 0.25 else condition


def infer_operand_type(reference, condition):
    """Return the type of `reference`, or else that of an operand with which it is compared."""
    tests = (tree.Comparison, tree.OneOf, tree.InRange)
    peer_types = [
        operand.type
        for node in walk_nodes(condition)
        if isinstance(node, tests) and reference in walk_nodes(node)
        for operand in walk_nodes(node)
        if isinstance(operand, tree.Reference | tree.Constant) and operand.type
    ]
    value_type = reference.type or next(iter(peer_types), "str")
    return "float" if value_type == "int" else value_type


def list_values(value_type, condition):
    """Return missing, and values on and around each constant of `condition`."""
    constants = [node for node in walk_nodes(condition) if isinstance(node, tree.Constant)]
    if value_type == "float":
        numbers = {1, *(node.value for node in constants if node.type in tree.NUMERIC)}
        values = {number + offset for number in numbers for offset in (-0.5, 0, 0.5)}
        if any(isinstance(node, tree.Arithmetic) for node in walk_nodes(condition)):
            values.discard(0)  # A division by 0 would stop the run for all records.
        return ["", *sorted(values)]
    texts = [node.value.strip("%") for node in constants if node.type == value_type]
    other_values = {
        "str": ("!", "~"),
        "date": DATE_VALUES,
        "datetime": [f"{date}T08:00:00" for date in DATE_VALUES],
    }
    return ["", *texts, *other_values[value_type]]


def is_equivalent(pairs, directory):
    """Return whether both conditions of each of `pairs` are true on the same records."""
    all_conditions = tree.AllOf(tuple(condition for condition, _ in pairs))
    columns = {
        reference: tree.Column(f"V{index}", infer_operand_type(reference, all_conditions))
        for index, reference in enumerate(tree.find_references(all_conditions))
    }
    records = list(product(*(list_values(item.type, all_conditions) for item in columns.values())))
    records = Random(0).sample(records, min(len(records), MAX_RECORD_COUNT))
    with (directory / "r.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["ID", *(column.name for column in columns.values())])
        writer.writerows((index, *record) for index, record in enumerate(records))

    def write_flag(condition):
        renamed = transform_nodes(
            condition, lambda node: columns[node] if isinstance(node, tree.Reference) else node
        )
        return {"flag": write_condition(renamed)}

    definitions = [("ID", "str", "R.ID")]
    definitions += [(column.name, column.type, f"R.{column.name}") for column in columns.values()]
    for index, (original, simplified) in enumerate(pairs):
        definitions.append((f"O{index}", "str", write_flag(original)))
        definitions.append((f"S{index}", "str", write_flag(simplified)))
    spec = {
        "yamaa": "1.0",
        "type": "spec",
        "model": "ADaM",
        "domain": "OUT",
        "keys": ["ID"],
        "input": {"R": "r.csv"},
        "output": {"path": "out.csv", "columns": [name for name, _, _ in definitions]},
        "columns": [
            {"name": name, "label": name, "type": value_type, "derivation": derivation}
            for name, value_type, derivation in definitions
        ],
    }
    (directory / "spec.yaml").write_text(json.dumps(spec), encoding="utf-8")
    result = yamaa.spec(directory / "spec.yaml").run()
    assert result.output is not None, result.issues.to_pylist()
    return all(
        row[f"O{index}"] == row[f"S{index}"]
        for row in result.output.to_pylist()
        for index in range(len(pairs))
    )


def list_rewritten_pairs(originals):
    pairs = ((item, conditions.simplify_condition(item)) for item in dict.fromkeys(originals))
    return [(original, simplified) for original, simplified in pairs if original != simplified]


def generate_pairs():
    random = Random(0)
    return list_rewritten_pairs([generate_condition(random, 2) for _ in range(300)])


@pytest.mark.filterwarnings("ignore:.*yamaa refuses this rule")
def test_conditions_of_fixtures_and_example_are_equivalent(tmp_path):
    originals = list_conditions(EXAMPLE)
    for fixture in load_fixtures():
        if not fixture.since:  # The engine lacks the types of newer releases.
            originals += list_conditions(fixture.write(tmp_path / fixture.id))
    # The wording of a branch for a false condition simplifies its negation.
    pairs = list_rewritten_pairs([*originals, *map(tree.Not, originals)])
    assert len(pairs) > 20
    assert [pair for pair in pairs if not is_equivalent([pair], tmp_path)] == []


def test_generated_conditions_are_equivalent(tmp_path):
    assert is_equivalent(generate_pairs(), tmp_path)


def test_unsound_implication_is_detected(tmp_path, monkeypatch):
    monkeypatch.setattr(conditions, "_implies_by_constants", lambda *_: True)
    assert not is_equivalent(generate_pairs(), tmp_path)
