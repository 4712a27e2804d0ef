"""Two rounds of review, by two reviewers and an author, from the first build to the sign-off."""

import json
from functools import partial

import openpyxl
import pytest

from tests.support.common import run_cli
from tests.support.repositories import ScratchRepository, needs_git
from tests.support.review_scenarios import (
    STUDY,
    ReviewScenario,
    fill_row,
    find_row,
    get_statuses,
    needs_libreoffice,
    read_all_text,
    resave_with_libreoffice,
    sign_off_all,
)
from tests.support.site_pages import launch_chromium, needs_browser
from tests.support.site_reviewer import SiteReviewer

SETTINGS = "review: {approvers: [Reviewer A, Reviewer B]}\n"


class WorkbookReviewer:
    """One reviewer's session on the latest build. A site session has the same methods."""

    def __init__(self, scenario, name):
        self._file = scenario.directory / f"{name}.xlsx"
        self._book = openpyxl.load_workbook(scenario.workbook, rich_text=True)
        next(row for row in self._book["Cover"] if row[0].value == "Your name")[1].value = name

    def decide(self, dataset_name, variable_name, decision=None, comment=None):
        """`decision` is "Approved", "Change requested" or None."""
        row = find_row(self._book[dataset_name], variable_name)
        if comment and (earlier_issues := row["Reviewer comment"].value):
            comment = f"{earlier_issues}\n{comment}"
        fill_row(self._book[dataset_name], variable_name, decision, comment)

    def decide_issue(self, dataset_name, issue_id, decision, comment=None):
        """`decision` is "Close" or "Reopen"."""
        assert find_row(self._book["Issues"], issue_id)["Dataset"].value == dataset_name
        fill_row(self._book["Issues"], issue_id, decision, comment)

    def sign_off(self):
        """Sign off every dataset."""
        sign_off_all(self._book)

    def save(self):
        """Return the path of the file for `review import`."""
        self._book.save(self._file)
        return resave_with_libreoffice(self._file)


@pytest.fixture(params=["workbook", pytest.param("site", marks=needs_browser)])
def second_reviewer(request):
    """A function that starts a session, given the scenario and the reviewer's name."""
    if request.param == "workbook":
        yield WorkbookReviewer
        return
    with launch_chromium() as browser:
        # One page for both rounds, so that the draft of the first is still in the browser.
        yield partial(SiteReviewer, browser.new_page())


@needs_libreoffice
@needs_git
@pytest.mark.slow
def test_two_rounds_end_in_a_sign_off_with_no_comment_lost(tmp_path, second_reviewer):
    scenario = ReviewScenario(tmp_path, STUDY | {"yamaa-docs.yaml": SETTINGS})
    repository = ScratchRepository(tmp_path)
    (tmp_path / ".gitignore").write_text("/*\n!/specs\n")

    def start_round():
        repository.commit()
        scenario.build("xlsx,md,html")
        return WorkbookReviewer(scenario, "Reviewer A"), second_reviewer(scenario, "Reviewer B")

    def import_session(session):
        scenario.import_file(session.save(), reviewer="")

    def get_exit_code():
        return scenario.run_review("status", "--require-signoff").exit_code

    first, second = start_round()
    first.decide("DM", "AGE", "Change requested", "Use years of 13 months.")
    first.decide("DM", "SEX", "Approved", "Is U possible?\nSee the CRF.")
    second.decide("DM", "AGE", "Approved", "Matches the protocol.")
    second.decide("DM", "SEX", "Approved")
    second.decide("ADSL", "OLDFL", "Change requested", "The limit is ≥ 70.")
    second.decide("DM", "COUNTRY", "Change requested", "Add Canada.")
    import_session(first)
    import_session(second)
    comments = [issue["text"] for issue in scenario.read_issues()]
    assert sorted(comments) == [
        "Add Canada.",
        "Is U possible?\nSee the CRF.",
        "Matches the protocol.",
        "The limit is ≥ 70.",
        "Use years of 13 months.",
    ]
    country_id, sex_id, protocol_id, limit_id, age_id = map(
        scenario.find_issue_id, sorted(comments)
    )
    repository.commit()

    scenario.edit_spec("dm.yaml", "/ 12", "/ 13")
    scenario.edit_spec("adsl.yaml", ">= 65", ">= 70")
    replies = [
        (age_id, "The divisor is now 13.", "--fixed"),
        (limit_id, "Raised to 70.", "--fixed"),
        (country_id, "All sites are in the USA.", "--rejected"),
        (sex_id, "The CRF has only F and M."),
    ]
    for reply in replies:
        assert scenario.run_review("reply", *reply, "--author", "Author").exit_code == 0
    assert scenario.run_review("close", age_id, "--reviewer", "Author").exit_code == 1
    assert get_exit_code() == 1

    first, second = start_round()
    redline = run_cli("diff", "HEAD~1", "HEAD", "--path", scenario.specs).stdout
    character_note = '(one character: "2" replaced by "3")'
    assert f"AGE: rule changed {character_note} (answers issue {age_id})" in redline
    assert f"OLDFL: rule changed (answers issue {limit_id})" in redline
    first.decide("DM", "AGE", "Approved")
    first.decide("DM", "COUNTRY", comment="I have no objection.")
    first.decide_issue("DM", sex_id, "Close", "Understood.")
    first.sign_off()
    import_session(first)
    assert get_exit_code() == 1
    second.decide("ADSL", "OLDFL", "Approved")
    second.decide_issue("DM", country_id, "Close", "Accepted.")
    second.decide_issue("DM", protocol_id, "Close")
    second.sign_off()
    import_session(second)

    result = scenario.run_review("status", "--require-signoff", "--json")
    assert (result.exit_code, json.loads(result.stdout)["signed_off"]) == (0, True)
    expected_states = dict.fromkeys(comments, "closed") | {"I have no objection.": "open"}
    assert scenario.read_issue_states() == expected_states
    book = scenario.build("xlsx,md,html")
    assert {name for name, status in get_statuses(book).items() if status == "Approved"} == {
        "DM.AGE",
        "DM.SEX",
        "ADSL.OLDFL",
    }
    texts = [*expected_states, *(reply[1] for reply in replies), "Understood.", "Accepted."]
    documents = [
        "".join(file.read_text("utf-8") for file in scenario.site.glob(pattern))
        for pattern in ("*.html", "markdown/*.md")
    ]
    for document in (read_all_text(book), *documents):
        assert [line for line in "\n".join(texts).split("\n") if line not in document] == []
