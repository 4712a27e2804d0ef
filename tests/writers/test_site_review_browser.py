"""Review on the site in Chromium: the row controls, the draft and the review file."""

import json
import shutil
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from playwright.sync_api import expect

from tests.support.common import DM
from tests.support.review_scenarios import STUDY, ReviewScenario
from tests.support.site_pages import (
    HOSTILE,
    find_broken_links,
    find_serious_violations,
    needs_browser,
)
from tests.support.site_reviewer import SiteReviewer
from yamaa_docs.sheets.review_questions import build_review_questions

pytestmark = needs_browser
expect.set_options(timeout=15_000)

NAME = "Reviewer B"
PRESSED = ".decision [aria-pressed=true]"


@pytest.fixture
def scenario(tmp_path):
    return build_scenario(tmp_path)


@pytest.fixture
def reviewer(session, scenario):
    return SiteReviewer(session.open(scenario.site / "dm.html"), scenario, NAME)


def build_scenario(directory, files=STUDY):
    scenario = ReviewScenario(directory, files)
    scenario.build("html")
    return scenario


def import_and_rebuild(scenario, reviewer):
    scenario.import_file(reviewer.save(), reviewer="")
    scenario.build("html")


def list_decisions(review):
    return [(item["name"], item["decision"], item["comment"]) for item in review["subjects"]]


def test_controls_and_index_load_only_in_review_mode_and_do_not_print(reviewer):
    page = reviewer.page
    controls = page.locator(".decision, .review-note, #review-progress")
    assert controls.count() == page.locator("script[src*=review-index]").count() == 0
    reviewer.decide("DM", "AGE", "Change requested", "Use years.")
    visible_controls = controls.filter(visible=True)
    expect(page.locator("#AGE textarea")).to_be_visible()
    page.emulate_media(media="print")
    expect(visible_controls).to_have_count(0)
    page.emulate_media(media="screen")
    page.get_by_role("switch", name="Review").uncheck()
    expect(visible_controls).to_have_count(0)


def test_one_file_covers_every_kind_of_subject_in_the_study(session, tmp_path):
    pairs = ", ".join(f"C{number}: Country {number}" for number in range(20))
    recode = f"{{mapping: {{source: RAW.COUNTRY, dict: {{{pairs}}}}}}}"
    value_level = "submission: {value_level: [{id: height, where: {PARAMCD: [HEIGHT]}}]}"
    files = STUDY | {
        "dm.yaml": STUDY["dm.yaml"].replace("\"'USA'\"", recode),
        "advs.yaml": STUDY["advs.yaml"].replace("label: Analysis Value", value_level),
    }
    scenario = build_scenario(tmp_path, files)
    reviewer = SiteReviewer(session.open(scenario.site / "dm.html"), scenario, NAME)
    page = reviewer.page
    for dataset_name in ("DM", "ADSL", "ADVS"):
        reviewer.open_page(dataset_name)
        for tab in page.locator(".tabs a[href^='#sheet-']").all():
            tab.click()
            buttons = page.locator(".open [value=approved][aria-pressed=false]")
            for button in buttons.element_handles():
                button.click()
    expect(page.locator("#review-progress")).to_contain_text("ADVS 5 of 5Study 17 of 17")
    assert {item["kind"] for item in reviewer.read_saved_review()["subjects"]} == {
        *("variable", "template", "lookup", "recode", "value_level", "codelist")
    }
    reviewer.sign_off()
    import_and_rebuild(scenario, reviewer)
    assert scenario.run_review("status", "--require-signoff").exit_code == 0
    page.goto((scenario.site / "index.html").as_uri())
    expect(page.locator("td.review-summary .state")).to_have_text(["Signed off"] * 3)
    assert find_serious_violations(page) == []


def test_rows_and_index_show_the_imported_state(reviewer, scenario):
    page = reviewer.page
    reviewer.decide("DM", "SEX", "Approved")
    reviewer.decide("DM", "AGE", "Change requested", HOSTILE)
    import_and_rebuild(scenario, reviewer)
    assert find_broken_links(scenario.site) == []
    reviewer.open_page("DM")
    expect(page.locator("#sheet-mapping .state")).to_have_text(["Change requested", "Approved"])
    expect(page.locator("#AGE .open-issues")).to_contain_text(HOSTILE)
    page.locator("#AGE .open-issues a").click()
    expect(page.get_by_role("tabpanel")).to_have_id("sheet-issues")
    page.goto((scenario.site / "index.html").as_uri())
    expect(page.locator("td.review-summary").first).to_have_text("1 open request 1 of 6 approved")


def test_imported_entries_leave_the_draft_and_still_count_as_progress(reviewer, scenario):
    reviewer.decide("DM", "SEX", "Approved")
    reviewer.decide("DM", "AGE", "Change requested", " Use ≥ 18.\nSee the protocol. ")
    reviewer.sign_off(["ADSL"])
    reviewer.page.get_by_label("Agree", exact=True).check()
    scenario.import_file(reviewer.save(), reviewer="")
    reviewer.decide("DM", "COUNTRY", comment="Saved, but not imported.")
    first_review = reviewer.read_saved_review()
    scenario.build("html")
    reviewer.open_page("DM")
    expect(reviewer.page.locator("#review-progress")).to_contain_text("DM 2 of 6")
    review = reviewer.read_saved_review()
    assert list_decisions(review) == [("COUNTRY", None, "Saved, but not imported.")]
    assert review["sign_offs"] == review["answers"] == []
    assert review["draft_id"] != first_review["draft_id"]
    reviewer.decide("DM", "SEX", "Approved")  # pressed again
    import_and_rebuild(scenario, reviewer)
    reviewer.open_page("DM")
    expect(reviewer.page.locator("#sheet-mapping .state")).to_have_text(["Change requested"])


def test_issue_is_closed_and_reopened(reviewer, scenario):
    reviewer.decide("DM", "AGE", "Change requested", "Use years.")
    import_and_rebuild(scenario, reviewer)
    issue_id = scenario.find_issue_id("Use years.")
    for decision, expected_state in (("Close", "closed"), ("Reopen", "open"), ("Close", "closed")):
        reviewer.decide_issue("DM", issue_id, decision, "Checked.")
        import_and_rebuild(scenario, reviewer)
        assert scenario.read_issue_states() == {"Use years.": expected_state}


def test_close_by_another_reviewer_shows_a_warning(reviewer, scenario):
    reviewer.decide("DM", "AGE", comment="Why?")
    import_and_rebuild(scenario, reviewer)
    reviewer.page.get_by_label("Your name").fill("Reviewer C")
    reviewer.decide_issue("DM", scenario.find_issue_id("Why?"), "Close")
    expect(reviewer.page.locator(".review-note")).to_contain_text(f"only if you are {NAME}")


def test_changed_rule_keeps_the_comment_and_asks_for_the_decision_again(reviewer, scenario):
    reviewer.decide("DM", "AGE", "Approved", "Fine.")
    reviewer.decide("DM", "SEX", "Approved")
    reviewer.sign_off(["DM"])
    scenario.edit_spec("dm.yaml", "/ 12", "/ 13")
    scenario.build("html")
    reviewer.open_page("DM")
    expect(reviewer.page.locator("#AGE")).to_contain_text("Please decide again")
    expect(reviewer.page.locator("#AGE textarea")).to_have_value("Fine.")
    reviewer.page.locator("#AGE textarea").fill("Fine?")
    review = reviewer.read_saved_review()
    assert list_decisions(review) == [("AGE", None, "Fine?"), ("SEX", "approved", "")]
    assert review["sign_offs"] == []


def test_comment_on_a_removed_variable_is_saved(reviewer, scenario):
    reviewer.decide("DM", "COUNTRY", "Approved", "Is it needed?")
    scenario.edit_spec("dm.yaml", "COUNTRY", "REGION")
    scenario.build("html")
    reviewer.open_page("DM")
    scenario.import_file(reviewer.save(), reviewer="")
    assert scenario.read_issue_states() == {"Is it needed?": "open"}
    reviewer.page.get_by_role("button", name="Remove: DM · COUNTRY").click()
    assert reviewer.read_saved_review()["subjects"] == []


def test_page_of_an_earlier_build_cannot_be_reviewed(reviewer, scenario):
    scenario.edit_spec("dm.yaml", "/ 12", "/ 13")
    scenario.build("html")
    reviewer.page.get_by_role("switch", name="Review").check()
    expect(reviewer.page.get_by_role("alert")).to_contain_text("Reload this page")
    expect(reviewer.page.locator(".decision")).to_have_count(0)


@pytest.fixture(params=["disk", "server"])
def site_url(request, scenario):
    if request.param == "disk":
        yield scenario.site.as_uri()
        return
    handler = partial(SimpleHTTPRequestHandler, directory=scenario.site)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_tabs_share_the_draft_and_a_reload_keeps_it(browser, site_url):
    with browser.new_context() as context:
        first, second, third = pages = [context.new_page() for _ in range(3)]
        for page, name in zip(pages, ("dm", "dm", "adsl"), strict=True):
            page.goto(f"{site_url}/{name}.html")
            page.get_by_role("switch", name="Review").check()
        first.get_by_label("Approve: AGE").click()
        second.get_by_label("Request a change: SEX").click()
        second.keyboard.type("Add U.")
        third.get_by_label("Approve: OLDFL").click()
        expect(first.locator("#SEX textarea")).to_have_value("Add U.")
        second.reload()
        for page in pages:
            expect(page.locator("#review-progress")).to_contain_text("Study 3 of 17")
        expect(second.locator(PRESSED)).to_have_count(2)
        expect(second.locator("#SEX textarea")).to_have_value("Add U.")


@pytest.mark.parametrize(("study_id", "expected_count"), [("S1", 1), ("S2", 0)])
def test_draft_belongs_to_the_study_in_any_directory(reviewer, tmp_path, study_id, expected_count):
    reviewer.decide("DM", "AGE", "Approved")
    files = STUDY | {"project.yaml": STUDY["project.yaml"].replace("id: S1", f"id: {study_id}")}
    SiteReviewer(reviewer.page, build_scenario(tmp_path / "other", files), NAME).open_page("DM")
    expect(reviewer.page.locator(PRESSED)).to_have_count(expected_count)


def test_unidentified_studies_of_one_name_have_separate_drafts(session, tmp_path):
    scenario = build_scenario(tmp_path, {"dm.yaml": DM})
    reviewer = SiteReviewer(session.open(scenario.site / "dm.html"), scenario, NAME)
    reviewer.decide("DM", "AGE", "Approved")
    scenario.site = shutil.copytree(scenario.site, tmp_path / "other")
    reviewer.open_page("DM")
    expect(reviewer.page.locator(PRESSED)).to_have_count(0)


@pytest.mark.parametrize(("is_same_version", "expected_answer"), [(True, False), (False, None)])
def test_draft_of_the_first_release_is_kept(reviewer, is_same_version, expected_answer):
    page = reviewer.page
    version = page.locator("html").get_attribute("data-version")
    answers = [
        {"topic": topic, "question": text, "agree": False, "comment": f"Wrong {topic}."}
        for topic, text in build_review_questions([], shows_data=True)
    ]
    draft = {
        **{"format": "yamaa-docs-review", "version": 1, "study": "S1", "dataset": "ADSL"},
        "specs_version": version if is_same_version else "0a1b2c3d",
        **{"fingerprint": "40c96c4c4184787f", "reviewer": NAME, "answers": answers},
    }
    key = 'yamaa-docs:review:["","S1","ADSL"]'
    page.evaluate("(item) => localStorage.setItem(...item)", [key, json.dumps(draft)])
    saved_answers = reviewer.read_saved_review()["answers"]
    assert [(a["dataset"], a["fingerprint"], a["agree"], a["comment"]) for a in saved_answers] == [
        ("ADSL", "40c96c4c4184787f", expected_answer, "Wrong task."),
        ("ADSL", "40c96c4c4184787f", expected_answer, "Wrong data."),
    ]


def test_review_is_saved_when_storage_is_full(reviewer):
    page = reviewer.page
    page.evaluate("() => { Storage.prototype.setItem = () => { throw new Error('quota') } }")
    page.get_by_role("switch", name="Review").check()
    page.get_by_label("Approve: AGE").click()
    expect(page.locator("#review-progress")).to_contain_text("does not keep drafts")
    assert list_decisions(reviewer.read_saved_review()) == [("AGE", "approved", "")]


def test_rows_are_reviewed_by_keyboard(reviewer):
    page = reviewer.page
    page.get_by_role("switch", name="Review").press("Space")
    page.get_by_label("Approve: USUBJID").focus()
    for key in ("Space", "ArrowDown", "Tab", "Enter", "N", "o", "Escape", "ArrowUp"):
        page.keyboard.press(key)
    expect(page.get_by_label("Comment: USUBJID")).to_be_focused()
    page.get_by_role("button", name="Next undecided").press("Enter")
    expect(page.get_by_label("Approve: SEX")).to_be_focused()
    assert list_decisions(reviewer.read_saved_review()) == [
        ("USUBJID", "approved", ""),
        ("AGE", "change requested", "No"),
    ]


@pytest.mark.parametrize(("scheme", "width"), [("light", 1440), ("dark", 360)])
def test_review_mode_is_accessible_and_fits_the_viewport(session, scenario, scheme, width):
    page = session.open(scenario.site / "dm.html", width=width, color_scheme=scheme)
    reviewer = SiteReviewer(page, scenario, NAME)
    reviewer.decide("DM", "AGE", "Change requested", "Use years.")
    import_and_rebuild(scenario, reviewer)
    reviewer.decide("DM", "SEX", "Approved", "Is U possible?")
    for panel_id in ("sheet-mapping", "sheet-codelists", "sheet-issues", "tab-review"):
        page.click(f"#{panel_id}-tab")
        assert find_serious_violations(page) == [], panel_id
        assert page.evaluate("document.documentElement.scrollWidth") == width
