"""Merges of reviews.yaml, and the issues that a redline names."""

import re
import subprocess

import pytest

from tests.support.common import run_cli
from tests.support.repositories import ScratchRepository, needs_git
from tests.support.review_scenarios import ReviewScenario, fill_row, sign_off_all
from yamaa_docs.common.problems import InputError
from yamaa_docs.review.store import read_reviews

pytestmark = [needs_git, pytest.mark.slow]

VERSION_1 = """\
format: yamaa-docs-reviews
version: 1
reviews:
- reviewer: Reviewer C  # a note
  date: '2020-01-02'
  entries:
  - {dataset: DM, variable: AGE, action: comment, text: First round}
"""


@pytest.fixture
def scenario(tmp_path):
    return ReviewScenario(tmp_path)


@pytest.fixture
def repository(scenario):
    repository = ScratchRepository(scenario.directory)
    (scenario.directory / ".gitignore").write_text("site\n*.xlsx\n")
    repository.commit()
    return repository


def import_on_two_branches(scenario, repository):
    """Import similar reviews on `other` and on `main`, and return the issues of both."""
    book = scenario.build()
    fill_row(book["DM"], "USUBJID", "Approved")
    fill_row(book["DM"], "AGE", "Approved")
    repository.git("branch", "other")
    issues = {}
    for branch, reviewer in [("other", "Reviewer A"), ("main", "Reviewer B")]:
        repository.git("switch", branch)
        fill_row(book["DM"], "SEX", "Change requested", f"From {reviewer}\nsecond line")
        scenario.import_workbook(book, reviewer)
        issues |= {issue["id"]: issue for issue in scenario.read_issues()}
        repository.commit()
    return issues


@pytest.mark.parametrize("base", ["no file", "version 1", "version 2"])
def test_branches_that_each_import_a_review_merge_cleanly(scenario, repository, base):
    if base == "version 1":
        scenario.reviews.write_text(VERSION_1)
    elif base == "version 2":
        with scenario.review_workbook("Reviewer C") as book:
            fill_row(book["DM"], "AGE", comment="First round")
    repository.commit()
    expected = import_on_two_branches(scenario, repository)
    repository.merge("other")
    assert {issue["id"]: issue for issue in scenario.read_issues()} == expected
    assert [len(review.entries) for review in read_reviews(scenario.reviews)[-2:]] == [4, 4]
    assert ("# a note" in scenario.reviews.read_text()) == (base == "version 1")


def test_replies_and_closures_of_two_branches_merge_cleanly(scenario, repository):
    with scenario.review_workbook() as book:
        fill_row(book["DM"], "AGE", comment="One")
        fill_row(book["DM"], "SEX", comment="Two")
    repository.commit()
    repository.git("branch", "other")
    for branch, text in [("other", "One"), ("main", "Two")]:
        repository.git("switch", branch)
        scenario.run_review("reply", scenario.find_issue_id(text), "Done", "--author", "Author")
        scenario.run_review("close", scenario.find_issue_id("One"), "--reviewer", "Reviewer A")
        repository.commit()
    repository.merge("other")
    assert scenario.read_issue_states() == {"One": "closed", "Two": "answered"}


def test_same_file_imported_on_two_branches_raises_each_issue_once(scenario, repository):
    book = scenario.build()
    fill_row(book["DM"], "AGE", comment="Once")
    book.save(file := scenario.directory / "same.xlsx")
    import_on_two_branches(scenario, repository)
    for branch in ("other", "main"):
        repository.git("switch", branch)
        scenario.import_file(file, "Reviewer C")
        repository.commit()
    repository.merge("other")
    assert [issue["by"] for issue in scenario.read_issues()].count("Reviewer C") == 1


def test_keeping_both_sides_of_a_conflict_attributes_correctly(scenario, repository):
    expected = import_on_two_branches(scenario, repository)
    repository.commit({".gitattributes": None})
    with pytest.raises(subprocess.CalledProcessError):
        repository.merge("other")
    result = run_cli("check", scenario.specs)
    assert result.exit_code == 1
    assert re.search(r"reviews\.yaml:\d+", result.stderr)
    lines = scenario.reviews.read_text().splitlines(keepends=True)
    scenario.reviews.write_text("".join(line for line in lines if line[0] not in "<=>"))
    assert {issue["id"]: issue for issue in scenario.read_issues()} == expected


def test_no_moved_or_lost_line_misattributes_an_entry(scenario, repository):
    import_on_two_branches(scenario, repository)
    repository.merge("other")

    def read_attributions():
        reviews = read_reviews(scenario.reviews)
        return {(review.reviewer, entry) for review in reviews for entry in review.entries}

    expected = read_attributions()
    lines = scenario.reviews.read_text().splitlines(keepends=True)
    indexes = range(lines.index("reviews:\n") + 1, len(lines) + 1)
    error_count = 0
    for start, end in ((start, end) for start in indexes for end in indexes if start < end):
        remainder = lines[:start] + lines[end:]
        for damaged in (remainder, remainder[:-1] + lines[start:end] + remainder[-1:]):
            scenario.reviews.write_text("".join(damaged))
            try:
                assert read_attributions() <= expected
            except InputError as error:
                assert error.problems[0].at.line
                error_count += 1
    assert error_count > len(lines)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "- reviewer:",
            "- reviewer: B\n  date: '2020-01-02'\n- reviewer:",
            ":4:3: this review has",
        ),
        ("First round", "First round, review: abc", ":7:78: `review` is abc, but the `id`"),
    ],
)
def test_check_reports_a_file_damaged_by_a_merge(scenario, old, new, message):
    scenario.reviews.write_text(VERSION_1.replace(old, new))
    result = run_cli("check", scenario.specs)
    assert result.exit_code == 1
    assert f"reviews.yaml{message}" in result.stderr


def test_existing_git_attributes_are_kept(scenario):
    (path := scenario.specs / ".gitattributes").write_bytes(b"*.csv text")
    for comment in ("One", "Two"):
        with scenario.review_workbook() as book:
            fill_row(book["DM"], "AGE", comment=comment)
    assert path.read_bytes() == b"*.csv text\n/reviews.yaml merge=union\n"


def test_redline_names_the_issue_that_a_change_answers(scenario, repository):
    def read_headlines(old, new):
        output = run_cli("diff", old, new, "--path", scenario.specs).stdout
        return re.findall(r"^  (\w.*)", output, re.MULTILINE)

    with scenario.review_workbook() as book:
        fill_row(book["DM"], "AGE", "Change requested", "Direct")
        fill_row(book["ADSL"], "SEXL", "Change requested", "Upstream")
        fill_row(book["DM"], "COUNTRY", "Change requested", "Rejected")
    direct, upstream, rejected = map(scenario.find_issue_id, ("Direct", "Upstream", "Rejected"))
    repository.commit()
    for old, new in [("/ 12", "/ 13"), ("RAW.SEX", "RAW.GENDER"), ("'USA'", "'CAN'")]:
        scenario.edit_spec("dm.yaml", old, new)
    repository.commit()
    scenario.run_review("reply", direct, "Done", "--author", "Author", "--fixed")
    scenario.run_review("reply", upstream, "Changed DM.SEX.", "--author", "Author", "--fixed")
    scenario.run_review("reply", rejected, "No", "--author", "Author", "--rejected")
    age_headline = 'Variable AGE: rule changed (one character: "{}" replaced by "{}")'
    expected = [
        f"{age_headline.format(2, 3)} (answers issue {direct})",
        f"Variable SEX: rule changed (answers issue {upstream})",
        "Variable COUNTRY: rule changed",
    ]
    assert read_headlines("HEAD~1", "HEAD") == expected
    repository.commit()
    assert read_headlines("HEAD~2", "HEAD") == expected
    for extension in ("md", "html"):
        file = scenario.site / f"redline.{extension}"
        run_cli("diff", "HEAD~2", "HEAD", "--path", scenario.specs, "-o", file)
        assert f"(answers issue {direct})" in file.read_text("utf-8")
    repository.edit("dm.yaml", "/ 13", "/ 14")
    assert read_headlines("HEAD~1", "HEAD") == [age_headline.format(3, 4)]


def test_review_log_names_a_signed_revision_as_the_history_does(scenario, repository):
    def read_log():
        return "\n".join(row[-1] for row in scenario.build()["Review log"].values)

    repository.commit({"yamaa-docs.yaml": "version_tags: v*\n"})
    with scenario.review_workbook() as book:
        sign_off_all(book)
    stored_reviews = scenario.reviews.read_bytes()
    assert read_log().count("Sign-off of revision Unreleased of 2025-01-01:") == 3

    repository.git("tag", "v1.0")
    assert read_log().count("Sign-off of revision v1.0 of 2025-01-01:") == 3

    repository.edit("dm.yaml", "/ 12", "/ 13")
    assert "of the revision then named Unreleased of 2025-01-01: Changed since" in read_log()
    assert scenario.reviews.read_bytes() == stored_reviews
