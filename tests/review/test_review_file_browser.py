"""The review file, as a browser saves it."""

import json
from datetime import UTC, datetime

from tests.support.common import run_cli
from tests.support.review_scenarios import TITLED_STUDY, ReviewScenario
from tests.support.site_pages import launch_chromium, needs_browser, open_browser_session


@needs_browser
def test_review_file_has_the_local_day_and_the_study_identity(tmp_path):
    scenario = ReviewScenario(
        tmp_path, TITLED_STUDY | {"yamaa-docs.yaml": "title: ABC's <study>\n"}
    )
    scenario.build("html")
    with launch_chromium() as browser, open_browser_session(browser) as browser_session:
        page = browser_session.open(
            scenario.site / "dm.html", "#tab-review", timezone_id="Etc/GMT+8"
        )
        page.clock.set_fixed_time(datetime(2030, 1, 2, 3, tzinfo=UTC))
        page.get_by_label("Agree", exact=True).check()
        page.get_by_label("Your name").fill("Reviewer A")
        with page.expect_download() as download:
            page.get_by_role("button", name="Save").click()
        download.value.save_as(file := tmp_path / "review.json")
    review = json.loads(file.read_text("utf-8"))
    assert (review["date"], review["origin"]["identity"]["title"]) == (
        "2030-01-01",
        "ABC's <study>",
    )
    scenario.edit_spec("dm.yaml", "ABC-101", "ABC-102")
    assert 'its STUDYID is "ABC-101"' in run_cli("review", "import", file, scenario.specs).stderr
