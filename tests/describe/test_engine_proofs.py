"""Run the proof of every claim in `wording/*.md` on the engine."""

import json
import math
import os
import subprocess
from pathlib import Path

import pytest

from tests.support.common import import_engine
from tests.support.wording_fixtures import OLDER_ENGINE, load_fixtures
lazy from tests.support import engine_runner

pytestmark = [pytest.mark.engine, pytest.mark.slow]

RUNNABLE_FIXTURES = [fixture for fixture in load_fixtures() if not fixture.since]
PROOFS = [
    pytest.param(fixture, proof, id=f"{fixture.id}/{number}")
    for fixture in RUNNABLE_FIXTURES
    for number, proof in enumerate(fixture.proofs, 1)
]


def run_on_engine(fixture, entry):
    if fixture.engine != OLDER_ENGINE:
        import_engine()
        return engine_runner.run_spec(entry, fixture.domain)
    python = os.environ.get("YAMAA_050_PYTHON")
    if not python:
        pytest.skip("YAMAA_050_PYTHON does not name a Python that has yamaa 0.5.0")
    script = Path(__file__).parents[1] / "support/engine_runner.py"
    process = subprocess.run(
        [python, script, entry, fixture.domain], capture_output=True, text=True, check=False
    )
    assert process.returncode == 0, process.stderr
    return json.loads(process.stdout)


def format_cell(value, expected):
    """Format `value` as a table cell. Return `expected` for a float within tolerance of it."""
    if isinstance(value, float) and expected:
        try:
            if math.isclose(value, float(expected), rel_tol=1e-9):
                return expected
        except ValueError:
            pass
    return None if value is None else str(value)


def format_rows(records, table):
    empty_row = [None] * len(table.columns)
    expected = table.rows + [empty_row] * len(records)
    return [
        [format_cell(record[name], cell) for name, cell in zip(table.columns, row, strict=True)]
        for record, row in zip(records, expected, strict=False)
    ]


@pytest.mark.parametrize(("fixture", "proof"), PROOFS)
def test_engine_confirms_claim(fixture, proof, tmp_path):
    location = f"{fixture.path.name}:{proof.line}: {'; '.join(proof.claims)}"
    assert proof.has_outcome, f"{location}: the claim has no expected outcome"
    entry = fixture.write(tmp_path, proof)
    for producer in fixture.producer_files:
        assert run_on_engine(fixture, tmp_path / producer)["issues"] == [], location
    result = run_on_engine(fixture, entry)
    issues = [(issue["condition"], issue.get("message", issue)) for issue in result["issues"]]
    if proof.expected_error:
        assert result["rows"] is None, f"{location}: the run returned {result['rows']}"
        conditions = {issue["condition"] for issue in result["issues"]}
        assert conditions == {proof.expected_error}, f"{location}: {issues}"
        return
    assert result["rows"] is not None, f"{location}: {issues}"
    if proof.expected_output:
        assert format_rows(result["rows"], proof.expected_output) == proof.expected_output.rows, (
            location
        )
    if proof.expected_file:
        saved_records = [
            {name: text or None for name, text in row.items()} for row in result["written"]
        ]
        assert format_rows(saved_records, proof.expected_file) == proof.expected_file.rows, location
        assert [name for name in saved_records[0] if name != "ID"] == proof.expected_file.columns, (
            location
        )
    assert result["warnings"] == ([proof.expected_warning] if proof.expected_warning else []), (
        location
    )
