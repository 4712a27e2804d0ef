"""The signs of a formula within a branch, which decide the notes on what stops the run."""

import pytest

from tests.support.common import DM, write_files
from yamaa_docs import load
from yamaa_docs.analysis.boolean_logic import BranchAssumptions
from yamaa_docs.analysis.signs import find_signs


@pytest.mark.parametrize(
    ("guard", "formula", "expected"),
    [
        ("X > 1", "X", {1}),
        ("0.0 < X", "X", {1}),
        ("X > -1", "X", {-1, 0, 1}),
        ("X >= 0", "X", {0, 1}),
        ("X >= 0 AND X <> 0", "X", {1}),
        ("X > 1 OR Y > 1", "X", {-1, 0, 1}),
        ("X > 1 OR X < -1 OR X IS NULL", "X", {-1, 1}),
        ("X BETWEEN 1 AND 5", "X", {1}),
        ("X NOT BETWEEN -1 AND 5", "X", {-1, 1}),
        ("X IN (0, 2)", "X", {0, 1}),
        ("X NOT IN (0, Y)", "X", {-1, 1}),
        ("X > Y", "X", {-1, 0, 1}),
        ("X > Y", "X - Y", {1}),
        ("X >= Y", "Y - X", {-1, 0}),
        ("X >= 1", "X - 1", {0, 1}),
        ("X > -1", "1 + X", {1}),
        ("X > 0 AND Y >= 0", "X + Y + 2", {1}),
        ("X > 0 AND Y > 0", "X - Y", {-1, 0, 1}),
        ("X > 0 AND Y < 0", "X * Y / 3600", {-1}),
        ("X > 0", "X * Y", {-1, 0, 1}),
        ("X < 0", "POWER(X, 2)", {1}),
        ("Y > 0", "NULLIF(ABS(X), 0)", {1}),
    ],
)
def test_guard_restricts_signs(guard, formula, expected, tmp_path):
    spec = DM.replace("AGE]", "AGE, RESULT]") + (
        "  - {name: X, type: float, derivation: RAW.X}\n"
        "  - {name: Y, type: float, derivation: RAW.Y}\n"
        "  - name: RESULT\n    type: float\n"
        f'    derivation: {{case: [{{when: "{guard}", then: "{formula}"}}]}}\n'
    )
    (study,) = load(write_files(tmp_path, {"dm.yaml": spec}))
    (branch,) = study.datasets["DM"].variables["RESULT"].derivation.expression.branches
    assert find_signs(branch.then, BranchAssumptions((branch.when,))) == expected
