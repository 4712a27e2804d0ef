"""Issues: their IDs and states, who can close them, and sign-offs over open requests."""

import json

import pytest

from tests.support.common import EXAMPLE, run_cli
from tests.support.review_scenarios import (
    COMMENT,
    DECISION,
    STATUS,
    ReviewScenario,
    fill_row,
    find_row,
    get_headings,
    sign_off_all,
)
from yamaa_docs.review.store import read_reviews

pytestmark = pytest.mark.slow

NEW_RULE = ("dm.yaml", "FLOOR(MONTHS / 12)", "FLOOR(MONTHS / 13)")
REQUEST = "Use the age at consent"


@pytest.fixture
def scenario(tmp_path):
    return ReviewScenario(tmp_path)


@pytest.fixture
def issue_id(scenario):
    """The ID of a request by Reviewer A on DM.AGE."""
    with scenario.review_workbook() as book:
        fill_row(book["DM"], "AGE", "Change requested", REQUEST)
    return scenario.find_issue_id(REQUEST)


def test_import_counts_a_request_and_its_explanation_once(scenario):
    book = scenario.build()
    fill_row(book["DM"], "AGE", "Change requested", REQUEST)
    fill_row(book["DM"], "SEX", comment="Is U possible?")
    assert ": 1 change request, 1 comment.\n" in scenario.import_workbook(book)
    assert len(scenario.read_issues()) == 2


def test_reply_names_the_recipient_of_the_next_build(scenario, issue_id):
    result = scenario.run_review("reply", "--author", "Author A", issue_id, "At consent")
    assert result.stdout.endswith("Build again, and send the documents to Reviewer A.\n")


def set_approvers(scenario, *names):
    (scenario.specs / "yamaa-docs.yaml").write_text(f"review: {{approvers: {list(names)}}}\n")


def get_state(scenario):
    return scenario.read_issue_states()[REQUEST]


def test_status_lists_every_issue_whatever_the_status_of_its_row(scenario):
    with scenario.review_workbook() as book:
        fill_row(book["DM"], "AGE", "Approved", "beside an approval")
        fill_row(book["DM"], "SEX", "Change requested", "a request")
        find_row(book["DM"], "COUNTRY")["Variable Label"].value = "an edit"
    with scenario.review_workbook("Reviewer B") as book:
        fill_row(book["DM"], "AGE", comment="on an approved row")
    issues = scenario.read_issues()
    assert [(issue["dataset"], issue["variable"], issue["text"]) for issue in issues] == [
        ("DM", "AGE", "beside an approval"),
        ("DM", "SEX", "a request"),
        ("DM", "COUNTRY", "an edit"),
        ("DM", "AGE", "on an approved row"),
    ]
    output = scenario.run_review("status").output
    assert all(issue["id"] in output and issue["text"] in output for issue in issues)


def test_issue_id_of_a_stored_entry_never_changes(scenario):
    scenario.reviews.write_text(
        "format: yamaa-docs-reviews\nversion: 1\nreviews:\n"
        "- {reviewer: A, date: '2030-01-02', file_digest: abc, entries: [\n"
        "    {dataset: DM, variable: AGE, action: comment, text: Fine}]}\n"
    )
    assert scenario.find_issue_id("Fine") == "fjdq33"


def test_issue_id_survives_a_corrected_name_and_a_reimport(scenario):
    book = scenario.build()
    fill_row(book["DM"], "AGE", "Change requested", REQUEST)
    scenario.import_workbook(book, reviewer="")
    expected = scenario.find_issue_id(REQUEST)
    scenario.import_file(scenario.directory / "returned.xlsx", "Reviewer A")
    assert scenario.find_issue_id(REQUEST) == expected
    scenario.reviews.unlink()
    scenario.import_file(scenario.directory / "returned.xlsx", "Reviewer B")
    assert scenario.find_issue_id(REQUEST) == expected


def test_identical_files_of_two_reviewers_raise_two_issues(scenario, issue_id):
    scenario.import_file(scenario.directory / "returned.xlsx", "Reviewer B")
    scenario.run_review("close", issue_id, "--reviewer", "Reviewer A")
    states = [(issue["by"], issue["state"]) for issue in scenario.read_issues()]
    assert states == [("Reviewer A", "closed"), ("Reviewer B", "open")]


@pytest.mark.parametrize(
    ("options", "expected"),
    [(["--fixed"], "fixed in specs version {}"), (["--rejected"], "rejected in"), ([], "answered")],
)
def test_reply_answers_an_issue_in_every_format(scenario, issue_id, options, expected):
    scenario.edit_spec(*NEW_RULE)
    scenario.run_review("reply", issue_id, "See section 4", "--author", "Author", *options)
    assert get_state(scenario) == "answered"
    book = scenario.build("xlsx,md,html")
    row = find_row(book["Issues"], issue_id)
    assert expected.format(read_reviews(scenario.reviews)[-1].specs_version) in row["Answer"].value
    assert (row["State"].value, row[DECISION].value) == ("Answered", None)
    assert find_row(book["DM"], "AGE")[STATUS].value == "Change requested"
    for name in ("dm.html", "markdown/dm.md"):
        page = (scenario.site / name).read_text("utf-8")
        assert all(text in page for text in (issue_id, row["Answer"].value, "Answered"))


def test_author_can_neither_close_nor_approve_away_a_request(scenario, issue_id):
    scenario.edit_spec(*NEW_RULE)
    content = scenario.reviews.read_bytes()
    result = scenario.run_review("close", issue_id, "--reviewer", "Author")
    assert (result.exit_code, scenario.reviews.read_bytes()) == (1, content)
    assert "only Reviewer A, who raised it" in result.stderr
    book = scenario.build()
    fill_row(book["DM"], "AGE", "Approved")
    fill_row(book["Issues"], issue_id, "Close")
    assert f"Issue {issue_id} is not closed" in scenario.import_workbook(book, "Author")
    assert get_state(scenario) == "open"


@pytest.mark.parametrize("name", ["Reviewer A", "reviewer a", "Approver"])
def test_reviewer_or_approver_closes_an_issue(scenario, issue_id, name):
    set_approvers(scenario, "Approver")
    assert scenario.run_review("close", issue_id.upper(), "--reviewer", name).exit_code == 0
    assert get_state(scenario) == "closed"
    assert REQUEST not in scenario.run_review("status").output
    book = scenario.build()
    assert find_row(book["DM"], "AGE")[COMMENT].value is None
    assert REQUEST in find_row(book["Issues"], issue_id)["Comment or request"].value


def test_issues_sheet_closes_and_reopens(scenario, issue_id):
    steps = [
        ("Close", "Thanks", "closed"),
        ("Reopen", "Not in ADSL", "open"),
        ("Close", None, "closed"),
        (None, "One more question", "open"),
    ]
    for decision, comment, expected in steps:
        with scenario.review_workbook() as book:
            fill_row(book["Issues"], issue_id, decision, comment)
        assert get_state(scenario) == expected
    (issue,) = scenario.read_issues()
    assert [message["text"] for message in issue["messages"]] == [
        text or "" for _, text, _ in steps
    ]


@pytest.mark.parametrize(
    ("arguments", "exit_code", "message"),
    [
        (["reply", "nope", "text", "--author", "A"], 1, "there is no issue `nope`"),
        (["reply", "{}", " ", "--author", "A"], 2, "TEXT must not be empty"),
        (["reply", "{}", "text", "--author", "A", "--fixed", "--rejected"], 2, "exclude"),
        (["close", "{}", "--reviewer", " "], 2, "must not be empty"),
    ],
)
def test_invalid_command_changes_nothing(scenario, issue_id, arguments, exit_code, message):
    content = scenario.reviews.read_bytes()
    result = scenario.run_review(*(argument.format(issue_id) for argument in arguments))
    assert (result.exit_code, scenario.reviews.read_bytes()) == (exit_code, content)
    assert message in result.stderr


def test_sign_off_does_not_read_as_clean_over_an_open_request(scenario, issue_id):
    with scenario.review_workbook("Reviewer B") as book:
        sign_off_all(book)
    review = read_reviews(scenario.reviews)[-1]
    origin = f"({review.date}, specs version {review.specs_version})"
    history = scenario.build()["Revision history"]
    assert find_row(history, "DM")["Sign-off"].value == f"Signed, but with 1 open request {origin}"
    assert find_row(history, "ADSL")["Sign-off"].value == f"Signed {origin}"
    scenario.run_review("reply", issue_id, "No", "--author", "Author", "--rejected")
    result = scenario.run_review("status", "--require-signoff", "--json")
    assert (result.exit_code, result.stderr) == (1, "Not signed off:\n  DM: 1 open request\n")
    assert json.loads(result.stdout)["signed_off"] is False
    scenario.run_review("close", issue_id, "--reviewer", "Reviewer A")
    assert scenario.run_review("status", "--require-signoff").exit_code == 0


def test_require_signoff_needs_a_current_sign_off_of_each_approver(scenario):
    def read_gaps():
        result = scenario.run_review("status", "--require-signoff")
        assert result.exit_code == bool(result.stderr)
        return result.stderr

    assert "ADVS: no current sign-off\n" in read_gaps()
    set_approvers(scenario, "Reviewer A", "Reviewer B")
    with scenario.review_workbook() as book:
        sign_off_all(book)
    assert "DM: no current sign-off by Reviewer B\n" in read_gaps()
    with scenario.review_workbook("Reviewer B") as book:
        sign_off_all(book, "Not signed")
    assert "DM: sign-off refused by Reviewer B" in read_gaps()
    with scenario.review_workbook("Reviewer B") as book:
        sign_off_all(book, "Signed, no concerns")
    assert read_gaps() == ""
    scenario.edit_spec("advs.yaml", "> 0", "> 1")
    assert read_gaps().count("\n  ") == read_gaps().count("ADVS: ") == 1


def test_unknown_review_setting_is_a_located_error(scenario):
    (scenario.specs / "yamaa-docs.yaml").write_text("review:\n  approver: [A]\n")
    assert "yamaa-docs.yaml:2:" in run_cli("check", scenario.specs).stderr


def test_comment_on_a_term_names_the_term_and_applies_to_its_codelist(scenario):
    with scenario.review_workbook() as book:
        fill_row(book["Codelists"], "F", "Approved")
        fill_row(book["Codelists"], "M", "Change requested", "Use Man")
    scenario.import_workbook(book)
    row = find_row(scenario.build()["Codelists"], "F")
    assert row[STATUS].value == "Change requested"
    assert row[COMMENT].value.endswith('requested a change to "M": Use Man')
    gaps = scenario.run_review("status", "--require-signoff").stderr
    assert "DM: no current sign-off, 1 open request\n" in gaps
    assert "ADVS: no current sign-off\n" in gaps


def test_each_kind_of_definition_can_be_approved(tmp_path):
    files = {
        path.relative_to(EXAMPLE): path.read_bytes()
        for path in EXAMPLE.rglob("*.yaml")
        if path.name != "yamaa-docs.yaml"
    }
    scenario = ReviewScenario(tmp_path, files)
    titles = ["Lookups", "Value level", "Codelists", "Recodes"]
    with scenario.review_workbook() as book:
        for title in titles:
            book[title].cell(2, get_headings(book[title]).index(DECISION) + 1, "Approved")
    kinds = [entry.subject.kind for entry in read_reviews(scenario.reviews)[0].entries]
    assert kinds == ["lookup", "value_level", "codelist", "recode"]
    book = scenario.build()
    for title in titles:
        assert book[title].cell(2, get_headings(book[title]).index(STATUS) + 1).value == "Approved"


def write_site_file(scenario, **content):
    header = {"format": "yamaa-docs-review", "version": 2, "study": "S1", "specs_version": "1"}
    origin = {"identity": {"project_id": "S1"}, "rules": []}
    review = {"reviewer": "Reviewer A", "date": "2099-01-02", "draft_id": "d1", "origin": origin}
    file = scenario.directory / "review.json"
    file.write_text(json.dumps(header | review | content))
    return file


def test_later_site_file_of_a_draft_replaces_the_earlier_one(scenario, issue_id):
    subject = {"dataset": "ADSL", "kind": "lookup", "name": "FIRST", "fingerprint": "0"}
    subjects = [subject | {"decision": "change requested", "comment": "Last dose"}]
    issues = [{"id": issue_id, "decision": "closed"}]
    scenario.import_file(write_site_file(scenario, subjects=subjects, issues=issues))
    assert scenario.read_issue_states() == {REQUEST: "closed", "Last dose": "open"}
    scenario.import_file(write_site_file(scenario, subjects=subjects, draft_id="d2"))
    assert [issue["state"] for issue in scenario.read_issues()] == ["closed", "open"]
    scenario.import_file(write_site_file(scenario))
    assert scenario.read_issue_states() == {REQUEST: "open", "Last dose": "closed"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"subjects": [{"kind": "row"}]}, "`kind` of the review file must be one of variable, "),
        ({"issues": [{"id": "a", "decision": "fixed"}]}, "one of closed, reopened, got 'fixed'"),
        ({"issues": [1]}, "`id` of the review file must be text"),
        ({"sign_offs": {}}, "`sign_offs` of the review file must be a list"),
        ({"origin": None}, "`origin` of the review file is damaged"),
    ],
)
def test_invalid_site_file_is_rejected(tmp_path, content, message):
    scenario = ReviewScenario(tmp_path)
    result = scenario.run_review("import", write_site_file(scenario, **content))
    assert (result.exit_code, scenario.reviews.exists()) == (1, False)
    assert message in result.stderr
