"""Which working variables are inlined, and how the outputs present them."""

import json

import pytest

import yamaa_docs
from tests.support.spec_generator import build_spec
from yamaa_docs.analysis.impact import ImpactGraph
from yamaa_docs.analysis.simplification.datasets import simplify_dataset
from yamaa_docs.analysis.simplification.operands import MAX_RULE_SIZE, estimate_size
from yamaa_docs.describe.dataset_describer import DatasetDescriber
from yamaa_docs.describe.explanation import format_explanation
from yamaa_docs.prose.plain_text import render_plain_text

NUMBER = {"name": "N", "type": "int", "derivation": "R.N"}
DOUBLED = {"name": "W", "type": "int", "derivation": "2 * N"}
USER = {"name": "X", "type": "int", "derivation": "W + 1"}


def load_describer(directory, columns, output_names=("N", "X"), **options):
    entry = directory / "spec.yaml"
    entry.write_text(json.dumps(build_spec(columns, [], output_names)), encoding="utf-8")
    (study,) = yamaa_docs.load(entry)
    return DatasetDescriber(study, study.datasets["OUT"], **options)


def render_rule(describer, name):
    return render_plain_text(describer.describe_working_variable(describer.dataset.variables[name]))


def test_inlined_variable_points_to_its_user_but_explains_its_own_rule(tmp_path):
    describer = load_describer(tmp_path, [NUMBER, DOUBLED, USER])
    assert render_rule(describer, "X") == "2 * N + 1."
    assert render_rule(describer, "W") == "Written out in X."
    dataset = describer.dataset
    graph = ImpactGraph(describer.study)
    assert "2 * N." in format_explanation(describer.study, dataset, dataset.variables["W"], graph)


def test_describer_without_simplification_names_the_variable(tmp_path):
    describer = load_describer(tmp_path, [NUMBER, DOUBLED, USER], simplify=False)
    assert render_rule(describer, "X") == "W + 1."


@pytest.mark.parametrize(
    "columns",
    [
        [DOUBLED | {"verifications": ["not_missing"]}, USER],
        [DOUBLED | {"derivation": "N / 2"}, USER],
        [DOUBLED, USER | {"derivation": {"row_number": {"window": {"order_by": ["W"]}}}}],
        [DOUBLED, USER | {"derivation": "W + W + W + W + W + W"}],
    ],
    ids=["check", "conversion", "sort", "many-uses"],
)
def test_variable_keeps_its_definition(columns, tmp_path):
    dataset = load_describer(tmp_path, [NUMBER, *columns]).dataset
    simplified, elisions, _ = simplify_dataset(dataset)
    assert elisions == {}
    assert simplified.variables["X"] == dataset.variables["X"]


def test_note_on_an_inlined_operand_names_its_subject(tmp_path):
    ratio = {"name": "RATIO", "type": "float", "derivation": "1 / NULLIF(N, 0)"}
    first = {"first_available": {"sources": ["RATIO", "N"]}}
    columns = [NUMBER, ratio, {"name": "X", "type": "float", "derivation": first}]
    assert "For 1 / N: missing if N is 0." in render_rule(load_describer(tmp_path, columns), "X")


def test_rules_stay_short_along_a_long_chain(tmp_path):
    chain = [
        {"name": f"W{index + 1}", "type": "int", "derivation": f"W{index} + 1"}
        for index in range(2000)
    ]
    dataset = load_describer(tmp_path, [NUMBER | {"name": "W0"}, *chain], ["W2000"]).dataset
    simplified, elisions, _ = simplify_dataset(dataset)
    assert len(elisions) > 1000
    sizes = [estimate_size(variable.derivation) for variable in simplified.variables.values()]
    assert max(sizes) <= MAX_RULE_SIZE
