"""Each reviewer's input is their own, and survives what they do to the workbook."""

import pytest

from tests.support.review_scenarios import (
    COMMENT,
    DECISION,
    RULE,
    STATUS,
    ReviewScenario,
    approve_all,
    fill_row,
    find_row,
    get_headings,
    get_statuses,
    sign_off_all,
)

pytestmark = pytest.mark.slow

SHARED_ACCOUNT = "Microsoft Office User"


@pytest.fixture
def scenario(tmp_path):
    return ReviewScenario(tmp_path)


def get_dm_statuses(scenario):
    statuses = get_statuses(scenario.build()).items()
    return {name[3:]: status for name, status in statuses if name.startswith("DM.") and status}


def keep_columns(sheet, titles):
    for index, title in reversed(list(enumerate(get_headings(sheet), 1))):
        if title not in titles:
            sheet.delete_cols(index)


def test_second_reviewer_repeats_a_request_that_the_first_then_drops(scenario):
    for reviewer in ("Reviewer A", "Reviewer B"):
        with scenario.review_workbook(reviewer) as book:
            assert find_row(book["DM"], "AGE")[DECISION].value is None
            fill_row(book["DM"], "AGE", "Change requested")
    with scenario.review_workbook("Reviewer A") as book:
        fill_row(book["DM"], "AGE", "Approved")
    states = [(issue["by"], issue["state"]) for issue in scenario.read_issues()]
    assert states == [("Reviewer A", "closed"), ("Reviewer B", "open")]
    assert get_dm_statuses(scenario) == {"AGE": "Change requested"}


def test_second_approval_outlasts_the_withdrawal_of_the_first(scenario):
    for reviewer in ("Reviewer A", "Reviewer B"):
        with scenario.review_workbook(reviewer) as book:
            fill_row(book["DM"], "AGE", "Approved")
    with scenario.review_workbook("Reviewer A") as book:
        find_row(book["DM"], "AGE")[STATUS].value = None
    assert get_dm_statuses(scenario) == {"AGE": "Approved"}


@pytest.mark.parametrize("column", [DECISION, STATUS])
def test_clearing_and_resending_withdraws_and_retyping_restores(scenario, column):
    book = scenario.build()
    cells = {
        "Approved": find_row(book["DM"], "AGE")[column],
        "Change requested": find_row(book["DM"], "SEX")[column],
        "Why?": find_row(book["DM"], "COUNTRY")[COMMENT],
        "Signed": find_row(book["Revision history"], "DM")["Sign-off"],
    }
    fill_row(book["DM"], "USUBJID", "Approved")
    for round_index, is_filled in enumerate([True, False, True]):
        for text, cell in cells.items():
            cell.value = text if is_filled else None
        book["DM"].column_dimensions["A"].width = 20 + round_index
        scenario.import_workbook(book)
        expected = {"AGE": "Approved", "SEX": "Change requested"} if is_filled else {}
        assert get_dm_statuses(scenario) == {"USUBJID": "Approved"} | expected
        output = scenario.run_review("status").output
        assert ("Signed" in output, "Why?" in output) == (is_filled, is_filled)


def test_clearing_the_only_entry_withdraws_it(scenario):
    with scenario.review_workbook() as book:
        fill_row(book["DM"], "AGE", "Approved")
    find_row(book["DM"], "AGE")[DECISION].value = None
    assert "1 cleared input" in scenario.import_workbook(book)
    assert get_dm_statuses(scenario) == {}


def test_blank_original_of_a_build_withdraws_nothing(scenario):
    with scenario.review_workbook() as book:
        fill_row(book["DM"], "AGE", "Change requested")
    assert "Nothing to import" in scenario.import_file(scenario.workbook)


def test_clearing_a_refused_closure_leaves_the_issue_answered(scenario):
    with scenario.review_workbook() as book:
        fill_row(book["DM"], "AGE", comment="Why?")
    issue_id = scenario.find_issue_id("Why?")
    scenario.run_review("reply", issue_id, "See the CRF", "--author", "Author")
    with scenario.review_workbook("Reviewer B") as book:
        fill_row(book["Issues"], issue_id, "Close")
    find_row(book["Issues"], issue_id)[DECISION].value = None
    scenario.import_workbook(book, "Reviewer B")
    assert scenario.read_issue_states() == {"Why?": "answered"}


def test_clearing_an_approval_reopens_the_request_that_it_closed(scenario):
    with scenario.review_workbook() as book:
        fill_row(book["DM"], "AGE", "Change requested")
    with scenario.review_workbook() as book:
        fill_row(book["DM"], "AGE", "Approved")
    find_row(book["DM"], "AGE")[DECISION].value = None
    scenario.import_workbook(book)
    assert get_dm_statuses(scenario) == {"AGE": "Change requested"}


def test_blank_cell_of_a_later_build_withdraws_nothing(scenario):
    for reviewer in ("Reviewer A", "Reviewer B"):
        with scenario.review_workbook(reviewer) as book:
            fill_row(book["DM"], "AGE", "Approved")
    assert "Nothing to import" in scenario.import_workbook(scenario.build(), "Reviewer B")


def test_second_blank_copy_of_a_build_withdraws_nothing_of_another_dataset(scenario):
    first_copy, second_copy = scenario.build(), scenario.build()
    fill_row(first_copy["DM"], "AGE", "Approved")
    fill_row(first_copy["DM"], "SEX", "Change requested")
    fill_row(second_copy["ADSL"], "AGE", "Approved")
    scenario.import_workbook(first_copy)
    scenario.import_workbook(second_copy)
    assert get_dm_statuses(scenario) == {"AGE": "Approved", "SEX": "Change requested"}


def test_assumed_names_do_not_act_for_each_other(scenario):
    first_copy, second_copy = scenario.build(), scenario.build()
    fill_row(first_copy["DM"], "AGE", "Change requested", "At consent")
    first_copy.properties.lastModifiedBy = SHARED_ACCOUNT
    scenario.import_workbook(first_copy, reviewer="")
    later_build = scenario.build()
    fill_row(later_build["Issues"], scenario.find_issue_id("At consent"), "Close")
    for book in (second_copy, later_build):
        approve_all(book)
        book.properties.lastModifiedBy = SHARED_ACCOUNT
        scenario.import_workbook(book, reviewer="")
        assert scenario.read_issue_states() == {"At consent": "open"}
    scenario.import_file(scenario.directory / "returned.xlsx", "Reviewer B")
    assert get_dm_statuses(scenario)["AGE"] == "Change requested"


def test_assumed_name_is_not_an_approver_until_it_is_confirmed(scenario):
    (scenario.specs / "yamaa-docs.yaml").write_text("review: {approvers: [Approver]}\n")
    book = scenario.build()
    sign_off_all(book)
    book.properties.lastModifiedBy = "Approver"
    scenario.import_workbook(book, reviewer="")
    assert scenario.run_review("status", "--require-signoff").exit_code == 1
    scenario.import_file(scenario.directory / "returned.xlsx", "Approver")
    assert scenario.run_review("status", "--require-signoff").exit_code == 0


def test_resaved_file_with_an_assumed_name_repeats_no_issue(scenario):
    book = scenario.build()
    for name in ("AGE", "SEX"):
        fill_row(book["DM"], name, comment=f"About {name}")
        scenario.import_workbook(book, reviewer="")
    assert [issue["text"] for issue in scenario.read_issues()] == ["About AGE", "About SEX"]


@pytest.mark.parametrize("sheet_title", ["DM", "Demographics"])
@pytest.mark.parametrize(
    "titles",
    [
        ("Variable Name", "Variable Label", RULE, DECISION, COMMENT),
        ("Variable Name", DECISION),
        (RULE, DECISION),
    ],
)
def test_deleting_most_columns_loses_nothing(scenario, titles, sheet_title):
    with scenario.review_workbook() as book:
        sheet = book["DM"]
        fill_row(sheet, "AGE", "Change requested")
        fill_row(sheet, "SEX", "Approved")
        keep_columns(sheet, titles)
        sheet.title = sheet_title
    entries = [(entry.get("variable"), entry["action"]) for entry in scenario.read_entries()]
    assert entries == [("AGE", "change requested"), ("SEX", "approved")]


def test_deleted_column_or_sheet_withdraws_nothing(scenario):
    with scenario.review_workbook() as book:
        fill_row(book["DM"], "AGE", "Approved", "Why?")
        fill_row(book["ADSL"], "AGE", "Change requested")
    keep_columns(book["DM"], ("Variable Name", STATUS))
    book.remove(book["ADSL"])
    assert "Nothing to import" in scenario.import_workbook(book)


def test_title_row_is_a_comment_and_not_a_request(scenario):
    with scenario.review_workbook() as book:
        sign_off_all(book)
        book["DM"].insert_rows(1)
        book["DM"]["A1"] = "Sponsor review, round 1"
    (issue,) = scenario.read_issues()
    assert (issue["kind"], issue["text"]) == ("comment", "Sponsor review, round 1")
    assert scenario.run_review("status", "--require-signoff").exit_code == 0


@pytest.mark.parametrize("is_name_confirmed_later", [False, True])
def test_second_blank_copy_that_shares_a_row_withdraws_nothing(scenario, is_name_confirmed_later):
    first_copy, second_copy = scenario.build(), scenario.build()
    fill_row(first_copy["DM"], "AGE", "Approved")
    fill_row(first_copy["DM"], "USUBJID", "Approved")
    fill_row(first_copy["DM"], "SEX", comment="First")
    fill_row(second_copy["DM"], "AGE", "Approved")
    fill_row(second_copy["DM"], "SEX", comment="Second")
    scenario.import_workbook(first_copy)
    if is_name_confirmed_later:
        scenario.import_workbook(second_copy, reviewer="")
        scenario.import_file(scenario.directory / "returned.xlsx")
    else:
        assert "read as a separate copy" in scenario.import_workbook(second_copy)
    assert scenario.read_issue_states() == {"First": "open", "Second": "open"}
    for book, text, first_state in [
        (second_copy, "Second", "open"),
        (first_copy, "First", "closed"),
    ]:
        find_row(book["DM"], "SEX")[COMMENT].value = None
        expected = f"Withdrew issue {scenario.find_issue_id(text)} on DM SEX: {text}\n"
        assert expected in scenario.import_workbook(book)
        assert scenario.read_issue_states() == {"First": first_state, "Second": "closed"}
    assert get_dm_statuses(scenario) == {"USUBJID": "Approved", "AGE": "Approved"}


@pytest.mark.parametrize(
    "retained_rows", [[("AGE", None, "Retained")], [("AGE", "Approved"), ("USUBJID", "Approved")]]
)
def test_resent_copy_that_also_adds_an_entry_withdraws_the_cleared_one(scenario, retained_rows):
    with scenario.review_workbook() as book:
        for row in [*retained_rows, ("SEX", None, "Cleared")]:
            fill_row(book["DM"], *row)
    find_row(book["DM"], "SEX")[COMMENT].value = None
    fill_row(book["DM"], "COUNTRY", "Approved")
    scenario.import_workbook(book)
    assert scenario.read_issue_states()["Cleared"] == "closed"


def test_import_names_the_request_that_an_approval_closes(scenario):
    with scenario.review_workbook() as book:
        fill_row(book["DM"], "AGE", "Change requested")
    fill_row(book["DM"], "AGE", "Approved")
    assert "The approval closed issue " in scenario.import_workbook(book)
    assert get_dm_statuses(scenario) == {"AGE": "Approved"}
