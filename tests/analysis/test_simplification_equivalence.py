"""The engine gives equal values and equal failures for a spec and for its simplified model."""

import json
import shutil
from random import Random

import pytest

import yamaa_docs
from tests.support.common import EXAMPLE
from tests.support.spec_generator import FAULTY_VALUES, build_spec, generate_spec, write_records
from tests.support.spec_writer import write_simplified_spec
from tests.support.wording_fixtures import PROJECT, load_fixtures
from yamaa_docs.analysis.simplification import working_variables
from yamaa_docs.analysis.simplification.datasets import simplify_dataset

yamaa = pytest.importorskip("yamaa", reason="the yamaa engine is not installed")
pytestmark = [pytest.mark.engine, pytest.mark.slow]

SEEDS = range(15, 75)
DATA_FAILURES = {"conversion_failed", "division_by_zero", "invalid_date_text", "unmapped_value"}
"""Any other failure means that the generator wrote an invalid spec."""
FIXTURES = [
    fixture
    for fixture in load_fixtures()
    if not (fixture.since or fixture.engine or fixture.producer_files or PROJECT in fixture.files)
]


def run_spec(entry):
    """Return the output rows, or else the conditions with which the run fails."""
    result = yamaa.spec(entry).run()
    if result.output is None:
        return {issue["condition"] for issue in result.issues.to_pylist()}
    return result.output.to_pylist()


def write_simplified_entry(entry):
    """Write the simplified spec beside `entry`. Return None if it has no working variable."""
    (study,) = yamaa_docs.load(entry)
    dataset = next(dataset for dataset in study.datasets.values() if dataset.file == entry)
    if not dataset.working_variables:
        return None
    resolved_spec = yamaa.spec(entry).resolve()["entries"][0]["specification"]
    spec = write_simplified_spec(resolved_spec, dataset, simplify_dataset(dataset))
    return write_spec(entry.with_name("simplified.yaml"), spec)


def write_spec(path, spec):
    path.write_text(json.dumps(spec, indent=1), encoding="utf-8")
    return path


def find_differing_seeds(directory, seeds):
    """Yield each seed for which the generated spec and its simplified model differ."""
    for seed in seeds:
        random = Random(seed)
        entry = write_spec(directory / "spec.yaml", generate_spec(random))
        write_records(random, directory, None)
        simplified_entry = write_simplified_entry(entry)
        if simplified_entry is None:
            continue
        for faulty_field in (None, *FAULTY_VALUES):
            write_records(random, directory, faulty_field)
            expected = run_spec(entry)
            assert isinstance(expected, list) or expected <= DATA_FAILURES, f"seed {seed}"
            if run_spec(simplified_entry) != expected:
                yield seed
                break


def test_generated_specs_are_equivalent(tmp_path):
    assert list(find_differing_seeds(tmp_path, SEEDS)) == []


def test_wording_fixtures_are_equivalent(tmp_path):
    compared_count = 0
    for fixture in FIXTURES:
        for index, proof in enumerate(fixture.proofs):
            entry = fixture.write(tmp_path / fixture.id / str(index), proof)
            simplified_entry = write_simplified_entry(entry)
            if simplified_entry is None:
                break
            assert run_spec(simplified_entry) == run_spec(entry), fixture.id
            compared_count += 1
    assert compared_count > 10


def test_example_study_is_equivalent(tmp_path):
    directory = shutil.copytree(EXAMPLE, tmp_path / "specs")
    (study,) = yamaa_docs.load(directory)
    project = yamaa.project(directory / PROJECT)
    resolved_specs = {
        name: project.spec(name).resolve()["entries"][0]["specification"] for name in study.datasets
    }
    for name, dataset in study.datasets.items():
        spec = write_simplified_spec(resolved_specs[name], dataset, simplify_dataset(dataset))
        write_spec(dataset.file, spec)
    for dataset in study.datasets.values():
        result = yamaa.spec(dataset.file).run()
        assert result.issues.to_pylist() == [], dataset.name
        output_path = dataset.output.file.path
        expected_text = output_path.read_text(encoding="utf-8")
        output_path.unlink()
        result.save()
        assert output_path.read_text(encoding="utf-8") == expected_text, dataset.name


EARLY_JOIN_SPEC = build_spec(
    [
        {"name": "MATCH", "type": "str"},
        {"name": "FL", "type": "str", "derivation": {"flag": "MATCH IS NOT NULL"}},
    ],
    [
        {
            "id": "a",
            "dataset": "R",
            "derivations": {
                "MATCH": {"str_extract": {"source": "DM.TEXT", "pattern": "a", "no_match": None}}
            },
        }
    ],
    ["FL"],
)
CONDITIONAL_USE_SPEC = build_spec(
    [
        {"name": "KIND", "type": "str"},
        {"name": "DT", "type": "date", "derivation": {"to_date": {"source": "R.DAY"}}},
        {
            "name": "X",
            "type": "date",
            "derivation": {"case": [{"when": "KIND = 'a'", "then": "DT"}]},
        },
    ],
    [
        {"id": "a", "dataset": "R", "filter": "R.T = 'A'", "derivations": {"KIND": "'a'"}},
        {"id": "b", "dataset": "R", "filter": "R.T = 'B'", "derivations": {"KIND": "'b'"}},
    ],
    ["X"],
)


@pytest.mark.parametrize(
    ("spec", "guard_name", "unsafe_result", "seed"),
    [
        (EARLY_JOIN_SPEC, "is_phase_independent", True, 21),
        (CONDITIONAL_USE_SPEC, "can_stop", False, 72),
    ],
    ids=["join-in-row-phase", "stop-outside-branch"],
)
def test_unsafe_pass_is_detected(spec, guard_name, unsafe_result, seed, tmp_path, monkeypatch):
    (tmp_path / "r.csv").write_text("ID,T,DAY,N\n1,A,2024-03-01,1\n2,B,soon,1\n", encoding="utf-8")
    (tmp_path / "dm.csv").write_text("ID,TEXT\n1,a\nS1,b\n", encoding="utf-8")
    entry = write_spec(tmp_path / "spec.yaml", spec)
    assert run_spec(write_simplified_entry(entry)) == run_spec(entry)

    monkeypatch.setattr(working_variables, guard_name, lambda *_: unsafe_result)
    unsafe_rows = run_spec(write_simplified_entry(entry))
    assert isinstance(unsafe_rows, list)
    assert unsafe_rows != run_spec(entry)
    assert seed in SEEDS
    assert list(find_differing_seeds(tmp_path, [seed])) == [seed]
