"""An author cannot approve their own fix, and the Review log marks what no longer stands."""

import pytest

from tests.support.common import run_cli
from tests.support.review_scenarios import (
    DECISION,
    STATUS,
    ReviewScenario,
    fill_row,
    find_row,
    sign_off_all,
)

pytestmark = pytest.mark.slow

REQUEST = "Use the age at consent"


@pytest.fixture
def scenario(tmp_path):
    return ReviewScenario(tmp_path)


@pytest.fixture
def issue_id(scenario):
    """The ID of a request by Reviewer A on DM.AGE, which Author has fixed."""
    with scenario.review_workbook() as book:
        fill_row(book["DM"], "AGE", "Change requested", REQUEST)
    issue_id = scenario.find_issue_id(REQUEST)
    scenario.edit_spec("dm.yaml", "/ 12", "/ 13")
    scenario.run_review("reply", issue_id, "Done", "--author", "Author", "--fixed")
    return issue_id


def read_review_log(scenario):
    return "\n".join(row[-1] for row in scenario.build()["Review log"].values)


def test_approver_cannot_close_an_issue_that_they_answered(scenario, issue_id):
    (scenario.specs / "yamaa-docs.yaml").write_text("review: {approvers: [Author, Approver]}\n")
    result = scenario.run_review("close", issue_id, "--reviewer", "author")
    assert result.exit_code == 1
    assert "never the author of a reply" in result.stderr
    book = scenario.build()
    fill_row(book["Issues"], issue_id, "Close")
    assert f"Issue {issue_id} is not closed" in scenario.import_workbook(book, "Author")
    assert scenario.read_issue_states() == {REQUEST: "answered"}
    scenario.run_review("close", issue_id, "--reviewer", "Approver")
    assert scenario.read_issue_states() == {REQUEST: "closed"}


def test_reviewer_who_replies_to_their_own_issue_is_not_an_author(scenario, issue_id):
    scenario.run_review("reply", issue_id, "See the SAP", "--author", "Reviewer A")
    with scenario.review_workbook() as book:
        fill_row(book["DM"], "AGE", "Approved")
    assert find_row(scenario.build()["DM"], "AGE")[STATUS].value == "Approved"


def test_approval_by_the_author_of_a_reply_does_not_count(scenario, issue_id):
    scenario.run_review("close", issue_id, "--reviewer", "Reviewer A")
    book = scenario.build()
    fill_row(book["DM"], "AGE", "Approved")
    assert "approval of DM AGE does not count" in scenario.import_workbook(book, "Author")
    assert find_row(scenario.build()["DM"], "AGE")[STATUS].value is None
    assert "Approved 1 row (1 as an author, which does not count)." in read_review_log(scenario)


@pytest.mark.parametrize("approvers", ["[]", "[Author]"])
def test_sign_off_by_an_author_needs_a_second_signer(scenario, issue_id, approvers):
    (scenario.specs / "yamaa-docs.yaml").write_text(f"review: {{approvers: {approvers}}}\n")
    scenario.run_review("close", issue_id, "--reviewer", "Reviewer A")
    with scenario.review_workbook("Author") as book:
        sign_off_all(book)
    result = scenario.run_review("status", "--require-signoff")
    expected = "Not signed off:\n  DM: signed only by an author who answered its issues\n"
    assert (result.exit_code, result.stderr) == (1, expected)
    assert "Signed, as an author" in result.stdout
    with scenario.review_workbook() as book:
        sign_off_all(book)
    assert scenario.run_review("status", "--require-signoff").exit_code == 0


def test_review_log_marks_lapsed_and_withdrawn_decisions(scenario):
    with scenario.review_workbook() as book:
        for name in ("AGE", "SEX", "COUNTRY"):
            fill_row(book["DM"], name, "Approved")
        sign_off_all(book)
    find_row(book["DM"], "SEX")[DECISION].value = None
    find_row(book["Revision history"], "ADVS")["Sign-off"].value = None
    output = scenario.import_workbook(book)
    assert "Withdrew the decision of Reviewer A on: " in output
    assert "DM SEX" in output
    assert "ADVS sign-off" in output
    scenario.edit_spec("dm.yaml", "/ 12", "/ 13")
    log = read_review_log(scenario)
    assert "Approved 3 rows (1 changed since approval, 1 since withdrawn)." in log
    assert log.count("Changed since approval (was: Signed") == 2
    assert log.count("since withdrawn: Signed") == 1


def test_lapsed_approval_that_closed_an_issue_is_marked(scenario, issue_id):
    with scenario.review_workbook() as book:
        fill_row(book["DM"], "AGE", "Approved")
    scenario.edit_spec("dm.yaml", "/ 13", "/ 14")
    answer = find_row(scenario.build()["Issues"], issue_id)["Answer"].value
    assert answer.endswith(", on an earlier version, approved.")


def test_check_locates_a_reply_whose_issue_was_edited(scenario, issue_id):
    assert "there is no issue" not in run_cli("check", scenario.specs).output
    scenario.edit_spec("reviews.yaml", REQUEST, "Use the age at screening")
    lines = scenario.reviews.read_text("utf-8").splitlines()
    line_number = next(number for number, line in enumerate(lines, 1) if issue_id in line)
    output = run_cli("check", scenario.specs).output
    assert f"reviews.yaml:{line_number}:" in output
    assert f"there is no issue `{issue_id}`" in output
    assert scenario.build()["Issues"].max_row == 2
