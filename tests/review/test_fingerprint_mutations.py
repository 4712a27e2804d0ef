"""No approval stands after a mutation that changes the values that the engine computes."""

import csv
import random
from collections import Counter

import pytest
import yaml

from tests.support.common import import_engine, write_files
from tests.support.linked_study import LINKED_STUDY, SPEC_FILES, load_calculators
from tests.support.mutations import apply_mutation, list_mutations
from yamaa_docs import load
from yamaa_docs.reader.producers import ProducerFinder
from yamaa_docs.reader.yaml_loader import YamlLoader
from yamaa_docs.review.fingerprint.calculator_v1 import FingerprintCalculatorV1

pytestmark = [pytest.mark.slow, pytest.mark.engine]

SEED = 15
RANDOM_MUTATION_COUNT = 120


def list_structural_mutations(spec):
    """Yield mutations of input paths, row order and whole rules: `list_mutations` has none."""
    for name, source in spec["input"].items():
        if isinstance(source, dict) and source["path"].startswith("blinded/"):
            yield ("input", name, "path"), f"un{source['path']}"
    if "rows" in spec:
        yield ("rows",), spec["rows"][::-1]
        # The engine evaluates a window that a template reads on that template's rows only.
        *_, derived_name = spec["rows"][0]["derivations"]
        yield ("rows", 0, "derivations", derived_name), spec["columns"][-1]["name"]
    for name in spec["output"]["columns"][-4:]:
        yield ("output", "order_by"), [{"variable": name, "direction": "desc"}]
    for index, column in enumerate(spec["columns"]):
        if "derivation" in column and column["name"] not in spec["keys"]:
            yield ("columns", index, "derivation"), "'X'" if column["type"] == "str" else "7"


def sample_mutations():
    """Return pairs of a file name and its mutated text."""
    structural, others = [], []
    for name in SPEC_FILES:
        spec = yaml.safe_load(LINKED_STUDY[name])
        structural += [(name, spec, *mutation) for mutation in list_structural_mutations(spec)]
        others += [(name, spec, *mutation) for mutation in list_mutations(spec)]
    sample = structural + random.Random(SEED).sample(others, RANDOM_MUTATION_COUNT)
    # Downstream first, so that the upstream output files are always the original ones.
    sample.sort(key=lambda mutation: SPEC_FILES.index(mutation[0]), reverse=True)
    return [
        (name, yaml.safe_dump(apply_mutation(*arguments), sort_keys=False))
        for name, *arguments in sample
    ]


def run_study(directory, first_name=SPEC_FILES[0]):
    """Run the specs from `first_name` on. Return the rows by dataset, or None on a refusal."""
    yamaa = import_engine()
    rows_by_dataset = {}
    for name in SPEC_FILES[SPEC_FILES.index(first_name) :]:
        file = directory / name
        project_file = file.with_name("project.yaml")
        try:
            spec = (
                yamaa.project(project_file).spec(file.stem.upper())
                if project_file.exists()
                else yamaa.spec(file)
            )
            result = spec.run()
        except yamaa.Error:
            return None
        if result.output is None:
            return None
        result.save()
        with file.with_suffix(".csv").open(encoding="utf-8", newline="") as stream:
            rows_by_dataset[file.stem.upper()] = list(csv.DictReader(stream))
    return rows_by_dataset


def find_changed_variables(rows_before, rows_after, keys):
    """Compare the values by `keys` if the same keys exist, or else as multisets."""

    def count_values(rows, names):
        return Counter(tuple(row[name] for name in names) for row in rows)

    names = rows_before[0].keys() & (rows_after or rows_before)[0].keys()
    if not names >= {*keys} or count_values(rows_before, keys) != count_values(rows_after, keys):
        keys = ()
    return {
        name
        for name in names
        if count_values(rows_before, (*keys, name)) != count_values(rows_after, (*keys, name))
    }


def load_version_1_calculators(directory):
    studies = load(directory)
    finder = ProducerFinder(YamlLoader(), directory, studies)
    return {
        name: (dataset, FingerprintCalculatorV1(study, finder))
        for study in studies
        for name, dataset in study.datasets.items()
    }


def compute_fingerprints(calculators):
    return {
        (name, "variable", variable): calculator.get_fingerprint((name, "variable", variable))
        for name, (dataset, calculator) in calculators.items()
        for variable in dataset.variables
    }


def test_no_approval_stands_after_its_values_change(tmp_path):
    write_files(tmp_path, LINKED_STUDY)
    original_rows = run_study(tmp_path)
    assert original_rows
    original_calculators = load_calculators(tmp_path)
    keys = {name: dataset.keys for name, (dataset, _) in original_calculators.items()}
    stored = compute_fingerprints(original_calculators)
    stored_v1 = compute_fingerprints(load_version_1_calculators(tmp_path))
    standing, effective_count, missed_by_version_1 = [], 0, Counter()
    for file_name, text in sample_mutations():
        write_files(tmp_path, {file_name: text})
        rows = run_study(tmp_path, file_name) or {}
        changed_subjects = [
            (name, "variable", variable)
            for name in rows
            for variable in find_changed_variables(original_rows[name], rows[name], keys[name])
        ]
        if changed_subjects:
            effective_count += 1
            calculators = load_calculators(tmp_path)
            current_v1 = compute_fingerprints(load_version_1_calculators(tmp_path))
            for subject in changed_subjects:
                _, calculator = calculators[subject[0]]
                if calculator.compare_fingerprint(subject, stored[subject]) != "changed":
                    standing.append((subject, text))
            missed_by_version_1[file_name] += any(
                current_v1[subject] == stored_v1[subject] for subject in changed_subjects
            )
        write_files(tmp_path, {file_name: LINKED_STUDY[file_name]})
    assert standing == []
    assert effective_count >= 40
    # The sample is sensitive enough to expose version 1.
    assert missed_by_version_1.total() >= 10
