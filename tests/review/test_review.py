"""Review statuses in later builds, lapsed approvals, and the workbook overwrite check."""

import os
import re
import subprocess

import openpyxl
import pytest

from tests.support.common import needs_program, run_cli
from tests.support.review_scenarios import (
    COMMENT,
    DECISION,
    STATUS,
    ReviewScenario,
    approve_all,
    fill_row,
    find_row,
    get_statuses,
    needs_libreoffice,
    read_all_text,
    resave_with_libreoffice,
)
from yamaa_docs.review.store import read_reviews

pytestmark = pytest.mark.slow  # Most tests build and import a workbook.

LAPSED = "Changed since approval"
NEW_RULE = ("dm.yaml", "FLOOR(MONTHS / 12)", "FLOOR(MONTHS / 13)")


@pytest.fixture
def scenario(tmp_path):
    return ReviewScenario(tmp_path)


def get_age_status(scenario):
    return get_statuses(scenario.build())["DM.AGE"]


def read_sign_off(book, dataset_name):
    """Return the sign-off cell, without the date and version of each line."""
    text = find_row(book["Revision history"], dataset_name)["Sign-off"].value
    if text is None:
        return None
    text, count = re.subn(r" \([\d-]{10}, specs version \w{8}\)", "", text)
    assert count == len(text.splitlines())
    return text


def import_status(scenario, status, reviewer="Reviewer A"):
    with scenario.review_workbook(reviewer) as book:
        find_row(book["DM"], "AGE")[DECISION if status else STATUS].value = status


@needs_libreoffice
@needs_program("git")
def test_review_round_trip(scenario):
    def commit_specs(day):
        identity = {"NAME": "Programmer A", "EMAIL": "a@example.org", "DATE": f"{day}T12:00:00Z"}
        git_environment = {
            f"GIT_{role}_{key}": value
            for role in ("AUTHOR", "COMMITTER")
            for key, value in identity.items()
        }
        git_environment |= {"GIT_CONFIG_GLOBAL": os.devnull}
        for command in (["init"], ["add", "specs"], ["commit", "-m", "Work"]):
            options = {
                "cwd": scenario.directory,
                "env": os.environ | git_environment,
                "capture_output": True,
            }
            subprocess.run(["git", *command], check=True, **options)

    def read_history(book):
        return {row[:2]: row[2:] for row in list(book["Revision history"].values)[1:]}

    commit_specs("2030-01-01")
    book = scenario.build("xlsx,md,html")
    before = read_history(book)
    approve_all(book)
    comments = {"AGE": "Matches the protocol.", "SEX": "Is U possible?\nPlease say."}
    for name, comment in comments.items():
        fill_row(book["DM"], name, comment=comment)
    fill_row(book["ADSL"], "TRTSDT", "Change requested", "Use the randomisation date.")
    for dataset in ("DM", "ADVS"):
        row = find_row(book["Revision history"], dataset)
        row["Reviewer"].value, row["Sign-off"].value = "Reviewer A", "Signed 2030-01-05"
    book.save(scenario.workbook)
    scenario.import_file(resave_with_libreoffice(scenario.workbook))
    (review,) = read_reviews(scenario.reviews)
    origin = f"{review.date}, specs version {review.specs_version}"
    scenario.edit_spec(*NEW_RULE)
    commit_specs("2030-02-01")
    book = scenario.build("xlsx,md,html")

    after = read_history(book)
    assert after.keys() - before.keys() == {("DM", "1.1")}
    date, author, description, *signed = after["DM", "1.1"]
    assert (date, author, signed) == ("2030-02-01", "Programmer A", [None, None])
    assert all(part in description for part in ("AGE", "MONTHS / 13"))
    assert "MONTHS / 12" not in description  # the history quotes only current text
    assert after["DM", "1.0"][3:] == ("Reviewer A", f"{LAPSED} (was: Signed 2030-01-05, {origin})")
    assert after["ADVS", "1.0"][3:] == ("Reviewer A", f"Signed 2030-01-05 ({origin})")

    redline = scenario.directory / "redline.xlsx"
    run_cli("diff", "HEAD~1", "HEAD", "--path", scenario.specs, "-o", redline)
    sheets = openpyxl.load_workbook(redline, rich_text=True)
    cells = [value for sheet in sheets for row in sheet.values for value in row]
    runs = [run for cell in cells if isinstance(cell, list) for run in cell if hasattr(run, "font")]
    assert [run.text.strip() for run in runs if run.font.strike] == ["12"]
    assert "13" in [run.text.strip() for run in runs if not run.font.strike]

    assert {
        name: status for name, status in get_statuses(book).items() if status != "Approved"
    } == {
        "DM.AGE": LAPSED,
        "ADSL.AGE": LAPSED,
        "ADSL.OLDFL": LAPSED,
        "ADSL.TRTSDT": "Change requested",
    }
    pages = [(scenario.site / name).read_text("utf-8") for name in ("markdown/dm.md", "dm.html")]
    for document in (read_all_text(book), *pages):
        for text in (*"\n".join(comments.values()).split("\n"), LAPSED, "Signed 2030-01-05"):
            assert text in document
    assert "Use the randomisation date." in find_row(book["ADSL"], "TRTSDT")[COMMENT].value


def test_markdown_and_html_review_columns_require_reviews(scenario):
    def has_review_columns():
        scenario.build("md,html")
        return [
            marker in (scenario.site / name).read_text("utf-8")
            for name, marker in [("markdown/dm.md", STATUS), ("dm.html", ">Approved</span>")]
        ]

    assert has_review_columns() == [False, False]
    import_status(scenario, "Approved")
    assert has_review_columns() == [True, True]


def test_approval_lapses_on_change_and_is_restored_on_revert(scenario):
    import_status(scenario, "Approved")
    scenario.edit_spec(*NEW_RULE)
    assert get_age_status(scenario) == LAPSED
    import_status(scenario, "Approved", "Reviewer B")
    row = find_row(scenario.build()["DM"], "AGE")
    assert row[STATUS].value == "Approved"
    assert (row[DECISION].value, row[COMMENT].value) == (None, None)
    scenario.edit_spec("dm.yaml", "/ 13", "/ 12")
    assert get_age_status(scenario) == "Approved"


def test_old_workbook_approves_only_unchanged_rules(scenario):
    old = scenario.build()
    approve_all(old)
    scenario.edit_spec(*NEW_RULE)
    assert "outdated, since their rules have changed: 3" in scenario.import_workbook(old)
    actual = get_statuses(scenario.build())
    assert (actual["DM.AGE"], actual["DM.SEX"]) == (LAPSED, "Approved")


def test_old_workbook_does_not_resolve_request_on_new_rule(scenario):
    old = scenario.build()
    fill_row(old["DM"], "AGE", "Approved")
    scenario.edit_spec(*NEW_RULE)
    import_status(scenario, "Change requested")
    scenario.import_workbook(old)
    assert get_age_status(scenario) == "Change requested"


def test_request_is_resolved_only_by_its_reviewer(scenario):
    import_status(scenario, "Change requested")
    import_status(scenario, "Approved", "Reviewer B")
    assert get_age_status(scenario) == "Change requested"
    scenario.edit_spec(*NEW_RULE)
    assert get_age_status(scenario) == "Change requested"
    import_status(scenario, "Approved", "Reviewer B")
    assert get_age_status(scenario) == "Change requested"
    import_status(scenario, "Approved")
    assert get_age_status(scenario) == "Approved"


def test_clearing_status_withdraws_only_same_reviewer(scenario):
    import_status(scenario, "Approved")
    import_status(scenario, None, "Reviewer B")
    assert get_age_status(scenario) == "Approved"
    import_status(scenario, None)
    assert get_age_status(scenario) is None


def test_dataset_built_alone_is_compared_with_its_sources(scenario):
    with scenario.review_workbook() as book:
        approve_all(book)
    run_cli(
        "build",
        scenario.specs / "adsl.yaml",
        "-o",
        scenario.directory / "alone",
        "--format",
        "xlsx",
    )
    alone = openpyxl.load_workbook(scenario.directory / "alone/mapping-spec.xlsx")
    assert get_statuses(alone)["ADSL.AGE"] == "Approved"


def test_comments_remain_after_variable_or_dataset_removal(scenario):
    with scenario.review_workbook() as book:
        fill_row(book["DM"], "COUNTRY", comment="Drop this")
        fill_row(book["ADVS"], "AVAL", comment="And this")
    scenario.edit_spec("dm.yaml", "COUNTRY", "LAND")
    scenario.edit_spec("project.yaml", ", advs.yaml", "")
    (scenario.specs / "advs.yaml").unlink()
    rows = list(scenario.build("xlsx,md")["Issues"].values)[1:]
    assert [(row[0], row[2], row[4]) for row in rows] == [
        ("DM", "COUNTRY, which is no longer in the specs", "Drop this"),
        ("ADVS", "AVAL, which is no longer in the specs", "And this"),
    ]
    assert "| ADVS: AVAL, which" in (scenario.site / "markdown/dm.md").read_text("utf-8")


def test_two_sign_offs_of_one_revision(scenario):
    for reviewer in ("Reviewer A", "Reviewer B"):
        with scenario.review_workbook(reviewer) as book:
            cell = find_row(book["Revision history"], "DM")["Sign-off"]
            cell.value = f"{cell.value or ''}\nSigned"
    row = find_row(scenario.build()["Revision history"], "DM")
    assert row["Reviewer"].value == "Reviewer A\nReviewer B"
    assert read_sign_off(scenario.build(), "DM") == "Reviewer A: Signed\nReviewer B: Signed"


def test_status_command_output(scenario):
    assert run_cli("review", "status", scenario.specs).output.startswith(
        "No review has been imported"
    )
    with scenario.review_workbook() as book:
        approve_all(book)
        fill_row(book["DM"], "SEX", "Change requested", "Add U")
        find_row(book["Revision history"], "ADVS")["Sign-off"].value = "OK"
    scenario.edit_spec(*NEW_RULE)
    day = book.properties.modified.date()
    version = read_reviews(scenario.reviews)[0].specs_version
    assert run_cli("review", "status", scenario.specs).output.split("\n") == [
        "Study S1",
        "",
        "Dataset  Approved  Change requested  Changed since approval  Not reviewed  Sign-off",
        "DM              4                 1                       1             0",
        "ADSL            4                 0                       2             0",
        "ADVS            5                 0                       0             0  "
        f"Reviewer A: OK ({day}, specs version {version})",
        "All            13                 1                       3             0",
        "",
        "DM, changed since approval: AGE",
        "  AGE: its rule changed",
        "",
        "DM SEX (open request)",
        f"  [{scenario.find_issue_id('Add U')}] Reviewer A, {day}, requested a change: Add U",
        "",
        "ADSL, changed since approval: AGE, OLDFL",
        "  AGE: DM.AGE changed",
        "  OLDFL: ADSL.AGE changed",
        "",
        "Issues: 1 open, 0 answered, 0 closed.",
        "",
    ]


VERSION_1 = """\
format: yamaa-docs-reviews
version: 1
reviews:
- reviewer: Reviewer A
  date: '2030-01-02'
  entries:
  - {dataset: DM, variable: AGE, action: comment, text: Fine}
"""


def test_version_1_reviews_file_saved_on_windows_is_read(scenario):
    scenario.reviews.write_text(VERSION_1, encoding="utf-8-sig", newline="\r\n")
    expected = f"[{scenario.find_issue_id('Fine')}] Reviewer A, 2030-01-02: Fine"
    assert find_row(scenario.build()["DM"], "AGE")[COMMENT].value == expected


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("version: 1", "version: 3", "reviews.yaml:2:10: version 3 of this file needs a newer"),
        ("action: comment", "action: aproved", "7:42: `aproved` is not an action; did you mean"),
        ("text: Fine", "txt: Fine", "the field `txt` of an entry"),
        ("variable: AGE, ", "", "needs exactly one of"),
        ("  entries:", "<<<<<<< HEAD\n  entries:", "invalid YAML"),
        ("format: yamaa-docs-reviews\n", "", "lacks `format: yamaa-docs-reviews`"),
    ],
)
def test_invalid_reviews_file_fails_build(scenario, old, new, message):
    scenario.reviews.write_text(VERSION_1.replace(old, new))
    result = run_cli("build", scenario.specs, "-o", scenario.site, "--format", "md")
    assert (result.exit_code, scenario.site.exists()) == (1, False)
    assert message in result.stderr


def assert_build_refused(scenario):
    before = scenario.workbook.read_bytes()
    result = run_cli("build", scenario.specs, "-o", scenario.site, "--format", "xlsx")
    assert (result.exit_code, scenario.workbook.read_bytes()) == (1, before)
    return result.stderr


def test_unimported_entries_block_overwrite(scenario):
    book = scenario.build()
    fill_row(book["DM"], "AGE", comment="One")
    book.save(scenario.workbook)
    assert "holds 1 review mark not yet imported" in assert_build_refused(scenario)
    scenario.import_file(scenario.workbook)
    find_row(book["DM"], "SEX")["Core"].value = "Req"
    book.save(scenario.workbook)
    assert "holds 1 review mark not yet imported" in assert_build_refused(scenario)
    scenario.import_file(scenario.workbook)
    assert "One" in read_all_text(scenario.build())


def test_build_refuses_overwrite_with_unimported_reviewer(scenario):
    book = scenario.build()
    fill_row(book["DM"], "AGE", "Approved")
    scenario.import_workbook(book)
    book.properties.lastModifiedBy = "Reviewer B"
    book.save(scenario.workbook)
    assert_build_refused(scenario)
    scenario.import_file(scenario.workbook, "Reviewer A")
    scenario.build()


def test_resaved_workbook_allows_overwrite(scenario):
    scenario.build().save(scenario.workbook)
    scenario.edit_spec(*NEW_RULE)
    assert "MONTHS / 13" in read_all_text(scenario.build())


def test_unreadable_workbook_blocks_overwrite(scenario):
    scenario.build()
    scenario.workbook.write_bytes(b"\xd0\xcf\x11\xe0")
    assert "may hold comments, but the file is protected by a password" in assert_build_refused(
        scenario
    )


def test_rebuild_skips_parsing_unmodified_workbook(scenario, monkeypatch):
    scenario.build()
    scenario.build("md")
    scenario.edit_spec(*NEW_RULE)
    monkeypatch.setattr("yamaa_docs.services.overwrite_check.read_review_file", pytest.fail)
    assert "MONTHS / 13" in read_all_text(scenario.build())


def test_sign_off_can_be_changed_cleared_and_repeated(scenario):
    for typed, displayed in [("OK", "OK"), ("Not OK", "OK\nNot OK"), (None, None), ("OK", "OK")]:
        with scenario.review_workbook() as book:
            find_row(book["Revision history"], "DM")["Sign-off"].value = typed
        assert read_sign_off(scenario.build(), "DM") == displayed
