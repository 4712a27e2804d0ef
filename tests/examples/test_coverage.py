"""Examples of whole studies and of every wording fixture."""

import json

import pytest

from tests.support.common import BENCHMARKS, EXAMPLE, PILOT3, SHARED, needs_shared
from tests.support.wording_fixtures import load_fixtures
from yamaa_docs.examples.comparison import compare_rule
from yamaa_docs.examples.engine import run_jobs
from yamaa_docs.examples.generation import generate_examples, plan_job
from yamaa_docs.examples.rules import build_slice, list_rules
from yamaa_docs.examples.selection import select_scenarios
from yamaa_docs.examples.slices import NoExamplesError, iter_branches
from yamaa_docs.examples.spec_writer import SliceWriter, write_spec
from yamaa_docs.model.base import transform_nodes
from yamaa_docs.model.formulas import BooleanLiteral, Column, Reference
from yamaa_docs.reader import read_studies

pytestmark = [pytest.mark.engine, pytest.mark.slow]

EXTRA = SHARED / "corpus-extra"
STUDY_PATHS = [
    pytest.param(EXAMPLE, id="example"),
    pytest.param(PILOT3, id="pilot3", marks=needs_shared),
    pytest.param(EXTRA / "studies", id="extra", marks=needs_shared),
]


def list_datasets(path):
    studies = read_studies(path).studies
    return [(dataset, study.project) for study in studies for dataset in study.datasets.values()]


def iter_variable_jobs(dataset, project):
    for rule in list_rules(dataset):
        if rule.kind == "variable" and not rule.is_trivial:
            try:
                yield rule, *plan_job(build_slice(dataset, rule), dataset, project)
            except NoExamplesError:
                continue


@pytest.mark.parametrize("path", STUDY_PATHS)
def test_nine_in_ten_derived_variables_have_two_distinct_results(path):
    rules = [*generate_examples(*item).variables.values() for item in list_datasets(path)]
    informative_rules = [
        rule
        for rule in rules
        if any(len({row.outcome.lines for row in table.rows}) > 1 for table in rule.tables)
    ]
    assert len(informative_rules) >= 0.9 * len(rules) > 0


@pytest.mark.parametrize("path", [*STUDY_PATHS, pytest.param(BENCHMARKS, marks=needs_shared)])
def test_every_reachable_branch_has_a_row(path):
    omitted_branches, branch_count = [], 0
    for dataset, project in list_datasets(path):
        plans = list(iter_variable_jobs(dataset, project))
        run_jobs(job for _, job, _ in plans)
        for rule, job, builder in plans:
            expression = job.slice.columns[rule.name][1].expression
            paths = {
                path
                for path, goals in iter_branches(expression)
                if path and (BooleanLiteral(True), False) not in goals
            }
            if job.reason or not paths:
                continue
            branch_count += len(paths)
            shown = {*job.evaluations[index].branches for index in select_scenarios(job, builder)}
            omitted_branches += [
                (dataset.name, rule.name, path) for path in paths if (rule.name, path) not in shown
            ]
    assert branch_count > 0
    assert omitted_branches == []


@needs_shared
@pytest.mark.parametrize("path", [BENCHMARKS, EXTRA / "benchmarks", SHARED / "cases"], ids=str)
def test_every_rule_has_a_table_or_a_reason(path):
    rules = [*generate_examples(*item).iter_rules() for item in list_datasets(path)]
    assert rules
    assert all(rule.tables or rule.reason for rule in rules)


def test_a_rule_does_not_differ_from_itself():
    for dataset, project in list_datasets(EXAMPLE):
        for rule in list_rules(dataset):
            assert compare_rule(dataset, dataset, project, rule.kind, rule.name) == ((), None)


def test_engine_accepts_the_slices_of_every_fixture_that_it_proves(tmp_path):
    rejections, table_count = [], 0
    for index, fixture in enumerate(load_fixtures()):
        for item in list_datasets(fixture.write(tmp_path / str(index))):
            for rule in generate_examples(*item).iter_rules():
                table_count += len(rule.tables)
                is_proved = not fixture.since and any(
                    proof.expected_output for proof in fixture.proofs
                )
                if is_proved and (rule.reason or "").startswith("yamaa"):
                    rejections.append((fixture.id, rule.reason))
    assert table_count > 0
    assert rejections == []


def erase_names(derivation):
    def erase_name(node):
        return Column("", None) if isinstance(node, Reference) else node

    return transform_nodes(derivation, erase_name)


def test_written_scalar_derivations_read_back_unchanged(tmp_path):
    compared_count = 0
    for index, fixture in enumerate(load_fixtures()):
        for dataset, project in list_datasets(fixture.write(tmp_path / str(index))):
            for _, job, _ in iter_variable_jobs(dataset, project):
                if job.slice.record_sets:
                    continue
                writer = SliceWriter(job.slice, "X0_", job.types)
                path = tmp_path / "slice.yaml"
                path.write_text(json.dumps(write_spec([writer])))
                ((written, _),) = list_datasets(path)
                for name, (_, derivation) in job.slice.columns.items():
                    variable = written.variables[writer.get_column_name(name)]
                    (actual,) = written.get_distinct_derivations(variable)
                    assert erase_names(actual) == erase_names(derivation), fixture.id
                    compared_count += 1
    assert compared_count > 0


@needs_shared
@pytest.mark.parametrize("name", ["pivot-selection", "repeat-rows"])
def test_pivot_and_repeat_are_written_for_the_engine(tmp_path, name):
    ((dataset, project),) = list_datasets(EXTRA / "benchmarks" / f"schema-lookup-{name}")
    rules = [rule for rule in list_rules(dataset) if rule.kind == "lookup"]
    rule = next(r for r in rules if dataset.lookups[r.name].pivot or dataset.lookups[r.name].repeat)
    job, _ = plan_job(build_slice(dataset, rule), dataset, project)
    path = tmp_path / "slice.yaml"
    path.write_text(json.dumps(write_spec([SliceWriter(job.slice, "X0_", job.types)])))
    ((written, _),) = list_datasets(path)
    (actual,), expected = written.lookups.values(), dataset.lookups[rule.name]
    assert erase_names((actual.pivot, actual.repeat)) == erase_names(
        (expected.pivot, expected.repeat)
    )
