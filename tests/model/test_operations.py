"""Every operation class is registered in each layer, and generic traversal reaches its operands."""

from dataclasses import fields
from typing import NamedTuple

import pytest

from tests.support.wording_fixtures import load_fixtures
from yamaa_docs import load
from yamaa_docs.analysis.dependencies import get_variable_dependencies
from yamaa_docs.analysis.result_types import infer_result_type
from yamaa_docs.describe.operations import DESCRIBERS
from yamaa_docs.model import operations as op
from yamaa_docs.model.base import transform_nodes, walk_nodes
from yamaa_docs.model.dataset import Dataset
from yamaa_docs.model.formulas import NUMERIC, TEMPORAL, Column, Constant, Negative
from yamaa_docs.review.fingerprint.schema_v1 import SCHEMA_V1

VALUE_TYPES = ("str", *NUMERIC, *TEMPORAL)
UNTYPED_OPERATIONS = {op.UnsupportedExpression, op.FunctionCall}
CATEGORIES = (op.ScalarOperation, op.RecordOperation, op.WindowOperation)
UNSUPPORTED_SPEC = """\
schema_version: "1.0"
domain: DM
keys: [USUBJID]
input: {RAW: raw.csv}
output: {path: dm.csv, columns: [USUBJID]}
columns:
  - {name: USUBJID, type: str, derivation: {future_operation: {source: RAW.ID}}}
"""


class Example(NamedTuple):
    operation: op.Operation
    dataset: Dataset
    owner_name: str


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    """Return the operations that the reader produces from the wording fixtures, by class."""
    examples_by_class = {operation_class: [] for operation_class in op.OPERATION_CLASSES}
    spec_paths = [fixture.write(tmp_path_factory.mktemp("fixture")) for fixture in load_fixtures()]
    unsupported_path = tmp_path_factory.mktemp("unsupported") / "spec.yaml"
    unsupported_path.write_text(UNSUPPORTED_SPEC, encoding="utf-8")
    for spec_path in (*spec_paths, unsupported_path):
        (study,) = load(spec_path)
        for dataset in study.datasets.values():
            for name, nodes in dataset.nodes_by_owner.items():
                for node in nodes:
                    if isinstance(node, op.Operation):
                        examples_by_class[type(node)].append(Example(node, dataset, name))
    return examples_by_class


def test_registry_lists_every_subclass_of_a_category():
    subclasses = {
        subclass
        for category in CATEGORIES
        for subclass in category.__subclasses__()
        if subclass.__module__.startswith("yamaa_docs.")
    }
    assert set(op.Operation.__subclasses__()) == set(CATEGORIES)
    assert subclasses == set(op.OPERATION_CLASSES)


@pytest.mark.slow
@pytest.mark.parametrize("operation_class", op.OPERATION_CLASSES)
class TestOperationClass:
    def test_has_reader(self, operation_class, examples):
        assert examples[operation_class], "no fixture in tests/wording is read as this operation"

    def test_has_describer(self, operation_class):
        assert operation_class in DESCRIBERS

    def test_has_fingerprint_schema(self, operation_class):
        schema = SCHEMA_V1[operation_class]
        compared_names = {field.name for field in fields(operation_class) if field.compare}
        assert {*schema.keys, *schema.excluded} == compared_names

    def test_has_result_type(self, operation_class, examples):
        inferred_types = {
            infer_result_type(example.operation) for example in examples[operation_class]
        }
        if operation_class in UNTYPED_OPERATIONS:
            assert inferred_types == {None}
        else:
            assert inferred_types - {None}
            assert inferred_types <= {None, "bool", *VALUE_TYPES}

    def test_declares_window_traits(self, operation_class):
        has_window = any(field.type is op.Window for field in fields(operation_class))
        assert issubclass(operation_class, op.WindowOperation) == has_window
        assert operation_class.reads_other_rows or not has_window

    def test_declares_record_traits(self, operation_class):
        selects_records = any(
            field.name == "filter" or field.type is op.Selection
            for field in fields(operation_class)
        )
        is_record_operation = issubclass(operation_class, op.RecordOperation)
        assert is_record_operation or not selects_records
        assert not (is_record_operation and operation_class.allows_inlining)

    def test_declares_handler_fields(self, operation_class):
        handler_names = {
            field.name
            for field in fields(operation_class)
            if field.type == op.Handler or field.name == "missing"
        }
        assert set(operation_class.handler_fields) == handler_names


@pytest.mark.slow
@pytest.mark.parametrize(
    "operation_class",
    [
        operation_class
        for operation_class in op.OPERATION_CLASSES
        if any(field.name == "source" and field.type is str for field in fields(operation_class))
    ],
)
def test_named_source_is_a_dependency(operation_class, examples):
    """Traversal cannot find a source that is a string, so it needs a case in the collector."""
    variable_examples = [
        example
        for example in examples[operation_class]
        if example.owner_name in example.dataset.variables
    ]
    assert variable_examples
    for operation, dataset, name in variable_examples:
        dependencies = get_variable_dependencies(dataset, dataset.variables[name])
        assert operation.source in {source for source, _ in dependencies.fields}


@pytest.mark.parametrize("container_class", [list, set, frozenset, iter])
def test_traversal_rejects_unknown_container(container_class):
    root = op.Extreme(container_class([Column("AGE", "int")]), greatest=True)
    with pytest.raises(TypeError, match="cannot traverse a value of type"):
        list(walk_nodes(root))
    with pytest.raises(TypeError, match="cannot traverse a value of type"):
        transform_nodes(root, lambda node: node)


def test_traversal_follows_forward_references_and_mappings():
    column, constant = Column("AGE", "int"), Constant.from_value(1)
    negative = Negative(column)
    root = frozendict(first=negative, second={"value": (constant, "text", None)})
    assert list(walk_nodes(root)) == [negative, column, constant]
    transformed = transform_nodes(root, lambda node: constant if node == column else node)
    assert transformed == {**root, "first": Negative(constant)}


def test_transform_shares_unchanged_subtrees():
    age, weight = Negative(Column("AGE", "int")), Negative(Column("WEIGHT", "int"))
    root = (age, frozendict(value=weight))
    assert transform_nodes(root, lambda node: node) is root
    constant = Constant.from_value(1)
    transformed = transform_nodes(root, lambda node: constant if node is weight.operand else node)
    assert transformed[0] is age
    assert transformed[1] == frozendict(value=Negative(constant))
