"""The site and `review status` count the same subjects."""

import json

import pytest

from tests.support.common import DM
from tests.support.review_scenarios import ReviewScenario, approve_all, fill_row

pytestmark = pytest.mark.slow

SPEC = DM.replace("RAW: raw.csv", "RAW: raw.csv\n  VS: vs.csv").replace("RAW.AGE", "FIRST.AGE") + (
    "  - {name: DAY, type: int, derivation: FIRST.DAY}\n"
    "base: RAW\n"
    "intermediates: [{id: FIRST, dataset: VS, key: [USUBJID]}]\n"
)


@pytest.mark.parametrize(
    ("decision", "expected_counts"),
    [("Approved", {"Approved": 5}), ("Change requested", {"Approved": 4, "Change requested": 1})],
)
def test_index_counts_a_reviewed_lookup(decision, expected_counts, tmp_path):
    scenario = ReviewScenario(tmp_path, {"dm.yaml": SPEC.replace("AGE]", "AGE, DAY]")})
    with scenario.review_workbook() as book:
        approve_all(book)
        fill_row(book["Lookups"], "FIRST", decision)

    scenario.build("html")

    (dataset,) = json.loads(scenario.run_review("status", "--json").stdout)["datasets"]
    assert dataset["statuses"] == expected_counts
    index_page = (scenario.site / "index.html").read_text("utf-8")
    assert f"{expected_counts['Approved']} of 5 approved" in index_page
