"""Every mutation of a spec's logic that the engine accepts must change the sheets."""

import json
import os
import random
import shutil
from importlib.util import find_spec

import pytest

from tests.support.common import BENCHMARKS, CORPUS, import_engine, needs_shared
from tests.support.mutations import apply_mutation, list_mutations
from tests.support.wording_fixtures import load_fixtures
from yamaa_docs import InputError, load
from yamaa_docs.describe.dataset_describer import DatasetDescriber
from yamaa_docs.reader.yaml_nodes import parse_yaml
from yamaa_docs.sheets import build_dataset_sheets
from yamaa_docs.sheets.tables import render_cell_text

pytestmark = [pytest.mark.engine, pytest.mark.slow]

MUTATIONS_PER_SPEC = int(os.environ.get("MUTATIONS_PER_SPEC", "12"))


# Fields that a fixture has in order to prove that they change nothing.
INERT_FIELDS = {
    "aggregates/grouping-does-not-change-which-records-match": "group_by",
    "conditions/missing-and-present": 3,
    "lookups/a-choice-on-a-read-of-a-lookup": "source",
    "lookups/a-named-lookup": "columns",
    "lookups/an-answer-for-no-record-overrides-the-need-for-one": "require_match",
    "rows/a-choice-among-records-in-a-key": "source",
    "rows/a-template-s-rule-for-a-variable-that-nothing-reads": "derivations",
    "rows/choosing-among-the-records-behind-a-key": "absent",
}
# Single mutations that cannot change a value, as the end of the key path and the replacement.
INERT_MUTATIONS = {
    # Nothing reads LASTFL on the rows of the first template.
    "rows/a-constant-that-depends-on-which-template-makes-the-row": [
        ((0, "derivations", "LASTFL"), 1)
    ],
    # Every template sets both variables to a constant, so neither is ever missing.
    "sdtm-lb-compartments-v1": [
        (("order_by", 0), {"variable": "LBLOC", "nulls": "last"}),
        (("order_by", 1), {"variable": "LBTESTCD", "nulls": "last"}),
    ],
    # "UNKX" is no integer either, so `unconvertible` replaces it as it does "UNK".
    "values-and-conversion/a-long-recode-with-a-value-that-does-not-fit-the-type": [
        (("dict", "G"), "UNKX")
    ],
    "values-and-conversion/a-recode-handler-that-the-conversion-handler-replaces": [
        (("unmapped",), "UNKX")
    ],
}


def is_inert_mutation(case_id, path, replacement):
    return any(
        path[-len(path_suffix) :] == path_suffix and replacement == inert_replacement
        for path_suffix, inert_replacement in INERT_MUTATIONS.get(case_id, ())
    )


def is_key_null_order(spec, replacement):
    """Return whether `replacement` only positions missing values of a key, which has none."""
    is_null_order = isinstance(replacement, dict) and "nulls" in replacement
    return is_null_order and replacement["variable"] in spec["keys"]


def render_sheet_cells(entry):
    (study,) = load(entry)
    (dataset,) = study.datasets.values()
    sheets = build_dataset_sheets(DatasetDescriber(study, dataset), [])
    return [
        render_cell_text(cell)
        for sheet in sheets
        for row in sheet.iterate_rows()
        for cell in row.cells
    ]


def resolve_with_engine(entry):
    """Return the spec as the engine resolves it, or None if the engine rejects it."""
    spec = import_engine().spec(entry)
    if spec.check().issues.num_rows:
        return None
    return spec.resolve()["entries"][0]["specification"]


def find_undetected_mutations(entry, case_id):
    original_spec, original_cells = resolve_with_engine(entry), render_sheet_cells(entry)
    spec = parse_yaml(entry.read_text(encoding="utf-8"), entry).to_python()
    candidates = [
        mutation
        for mutation in list_mutations(spec)
        if INERT_FIELDS.get(case_id) not in mutation[0][1:]
    ]
    random.Random(case_id).shuffle(candidates)
    tested_count, undetected = 0, []
    for path, replacement in candidates:
        if is_key_null_order(spec, replacement) or is_inert_mutation(case_id, path, replacement):
            continue
        entry.write_text(json.dumps(apply_mutation(spec, path, replacement)), encoding="utf-8")
        if resolve_with_engine(entry) in (None, original_spec):
            continue
        try:
            if render_sheet_cells(entry) == original_cells:
                undetected.append(path)
        except InputError as error:
            undetected.append((path, str(error)))
        tested_count += 1
        if tested_count == MUTATIONS_PER_SPEC:
            break
    assert tested_count, "the engine accepted no mutation, so nothing was tested"
    return undetected


def list_single_spec_fixtures():
    return [
        fixture
        for fixture in load_fixtures()
        if fixture.proofs and not fixture.engine and list(fixture.files) == ["spec.yaml"]
    ]


@pytest.mark.parametrize("fixture", list_single_spec_fixtures(), ids=lambda fixture: fixture.id)
def test_fixture_mutation_changes_sheets(fixture, tmp_path):
    assert find_undetected_mutations(fixture.write(tmp_path), fixture.id) == []


def list_public_specs():
    """Return the corpus specs that the engine accepts without a project file."""
    if not (CORPUS.is_dir() and find_spec("yamaa")):
        return [None]
    return [
        file for file in sorted(BENCHMARKS.glob("[as]d*/spec.yaml")) if resolve_with_engine(file)
    ]


@needs_shared
@pytest.mark.parametrize("file", list_public_specs(), ids=lambda file: file and file.parent.name)
def test_public_spec_mutation_changes_sheets(file, tmp_path):
    import_engine()
    entry = tmp_path / "spec.yaml"
    shutil.copyfile(file, entry)
    assert find_undetected_mutations(entry, file.parent.name) == []
