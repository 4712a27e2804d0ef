"""Differential test: the problems that we report for mutated specs, against the engine's check."""

import json
import os
import random
import re
import shutil
from collections import Counter

import pytest

from tests.support.common import EXAMPLE, import_engine
from tests.support.mutations import apply_mutation, list_mutations
from tests.support.wording_fixtures import load_fixtures
from yamaa_docs.reader import read_studies
from yamaa_docs.reader.yaml_nodes import parse_yaml

pytestmark = [pytest.mark.slow, pytest.mark.engine]

MUTANTS_PER_SPEC = int(os.environ.get("MUTANTS_PER_SPEC", "2"))
MIN_DETECTED_SHARE = 0.96
COLUMN_TYPES = ("str", "int", "float", "date", "datetime")

ACCEPTED_BY_LATER_ENGINES = {
    "redundant_long_form",  # yamaa 0.9 accepts it
}
"""The engine's conditions that must not be reported, and are excluded from the share."""

UNDETECTED_CONDITIONS = {
    "source_profile_unknown": "the supported file extensions depend on the engine release",
    "redundant_declaration": "a verification that repeats `keys` is described correctly",
    "rename_only_intermediate": "an intermediate that repeats a join is described correctly",
    "dependency_cycle": "0.8 accepts `row_value` cycles; join keys of layered specs are not traced",
    "phase_boundary": "the phases of SELF lookups and of a template's windows are not modelled",
    "unknown_field": "the fixed fields of ODM and the scope of key expressions are not modelled",
    "invalid_field_type": "a repeated `group_by` entry or an unquoted label changes no rule",
    "value_not_permitted": "later releases permit more values, such as the type `time`",
    "submission_length_missing": "submission metadata is for `check --submission`",
    "submission_length_not_applicable": "submission metadata is for `check --submission`",
    "value_level_where_invalid": "submission metadata is for `check --submission`",
    "origin_contradicts_derivation": "submission metadata is for `check --submission`",
}
"""The engine's conditions of which some cases are not reported, with the reason."""


def iter_scalars(value, path=()):
    children = value.items() if isinstance(value, dict) else enumerate(value)
    for key, child in children:
        if isinstance(child, dict | list):
            yield from iter_scalars(child, (*path, key))
        else:
            yield (*path, key), child


def list_mistakes(spec, generator):
    """Return mutations that change a type, a referenced name or the order of the columns."""
    columns = spec.get("columns", [])
    mistakes = [(("columns",), generator.sample(columns, len(columns)))]
    names = [column["name"] for column in columns if "name" in column]
    qualified_names = re.findall(r"\b[A-Z]+\.[A-Z]+\b", json.dumps(spec))
    candidates = sorted({*names, *qualified_names})
    for path, value in iter_scalars(spec):
        if not isinstance(value, str) or path[-1] in ("name", "id", "label", "path", "domain"):
            continue
        if value in COLUMN_TYPES:
            mistakes += [(path, other) for other in COLUMN_TYPES if other != value]
        elif path[0] not in ("output", "keys") and "submission" not in path:
            for token in re.finditer(r"[\w.]+", value):
                if token[0] in candidates:
                    for name in (generator.choice(candidates), token[0].rpartition(".")[2]):
                        mistakes.append(
                            (path, value[: token.start()] + name + value[token.end() :])
                        )
    return mistakes


def list_engine_issues(entry):
    return import_engine().spec(entry).check().issues.to_pylist()


def is_refused_at_run_time(entry):
    """Return whether the run fails. `check` defers some validation, such as a filter's types.

    Any failure counts, since a failed conversion of the data can precede that validation.
    """
    return import_engine().spec(entry).run().output is None


def write_example_logic(directory):
    """Copy the example without its submission metadata, which needs the project to be checked."""

    def remove_metadata(value):
        if isinstance(value, dict):
            return {
                key: remove_metadata(item) for key, item in value.items() if key != "submission"
            }
        return list(map(remove_metadata, value)) if isinstance(value, list) else value

    for file in shutil.copytree(EXAMPLE, directory).glob("*/*/*.yaml"):
        spec = parse_yaml(file.read_text(encoding="utf-8"), file).to_python()
        file.write_text(json.dumps(remove_metadata(spec)), encoding="utf-8")
    return sorted(directory.glob("*/*/spec.yaml"))


def write_specs(directory):
    """Write the fixtures and the example, and return the specs that the engine accepts."""
    entries = [
        fixture.write(directory / fixture.id)
        for fixture in load_fixtures()
        if fixture.proofs and not fixture.engine and "project.yaml" not in fixture.files
    ]
    entries += write_example_logic(directory / "example")
    return [entry for entry in entries if not list_engine_issues(entry)]


def iter_mutants(entry, seed):
    """Overwrite `entry` with each mutant in turn, yielding the mutation, and then restore it."""
    original = entry.read_text(encoding="utf-8")
    spec = parse_yaml(original, entry).to_python()
    generator = random.Random(seed)
    mutations = list_mistakes(spec, generator)
    if "columns" in spec:
        mutations += list_mutations(spec)
    for path, value in generator.sample(mutations, min(MUTANTS_PER_SPEC, len(mutations))):
        entry.write_text(json.dumps(apply_mutation(spec, path, value)), encoding="utf-8")
        yield path, value
    entry.write_text(original, encoding="utf-8")


def test_reported_problems_agree_with_the_engine(tmp_path):
    false_positives, false_negatives, counts = [], [], Counter()
    for entry in write_specs(tmp_path):
        name = entry.parent.relative_to(tmp_path).as_posix()
        for mutation in iter_mutants(entry, name):
            conditions = {issue["condition"] for issue in list_engine_issues(entry)}
            result = read_studies(entry)
            datasets = [*study.datasets.values() for study in result.studies]
            rejections = [*dataset.rejections for dataset in datasets]
            if not conditions and rejections and is_refused_at_run_time(entry):
                counts["refused only by run"] += 1
            elif not conditions:
                counts["accepted"] += 1
                false_positives += [(name, mutation, rejection.cause) for rejection in rejections]
            elif conditions - ACCEPTED_BY_LATER_ENGINES:
                counts["refused"] += 1
                if not result.problems:
                    false_negatives.append((conditions - ACCEPTED_BY_LATER_ENGINES, name, mutation))
    detected_share = 1 - len(false_negatives) / counts["refused"]
    print(f"{dict(counts)}; detected share {detected_share:.3f}")
    assert false_positives == []
    assert [miss for miss in false_negatives if miss[0] - UNDETECTED_CONDITIONS.keys()] == []
    assert detected_share >= MIN_DETECTED_SHARE
    assert min(counts["accepted"], counts["refused"]) > 150
