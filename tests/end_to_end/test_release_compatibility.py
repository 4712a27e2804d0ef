"""Files that users stored with release 0.1.0 still open. See release_0_1/README.md."""

import json
import shutil
from pathlib import Path

import openpyxl
import pytest

import yamaa_docs
from tests.support.common import run_cli
from yamaa_docs.review.store import read_reviews

FIXTURE_DIRECTORY = Path(__file__).parents[1] / "release_0_1"
MANIFEST_NAME = ".yamaa-docs.json"
PLACEHOLDER = b"output of release 0.1.0"


@pytest.fixture
def release_directory(tmp_path):
    return shutil.copytree(FIXTURE_DIRECTORY, tmp_path / "release")


def run_successfully(*arguments):
    result = run_cli(*arguments)
    assert result.exit_code == 0, result.output
    return result.stdout


def read_manifest_paths(output_directory):
    manifest = json.loads((output_directory / MANIFEST_NAME).read_bytes())
    return {output_directory / name for names in manifest["files"].values() for name in names}


@pytest.mark.parametrize(("study_name", "approval_count"), [("study", 118), ("unsupported", 8)])
@pytest.mark.filterwarnings("ignore:.*yamaa refuses this rule")
def test_stored_approvals_and_sign_offs_remain_valid(release_directory, study_name, approval_count):
    (study,) = yamaa_docs.load(release_directory / study_name)
    output = run_successfully("review", "status", release_directory / study_name)
    rows = {line.split()[0]: line.split()[1:] for line in output.splitlines() if line}
    # The counts are: approved, change requested, changed since approval, not reviewed.
    assert rows["All"] == [str(approval_count), "0", "0", "0"], output
    sign_offs = {name: " ".join(rows[name][4:]) for name in study.datasets}
    reviews = read_reviews(release_directory / study_name / "reviews.yaml")
    expected = f"Reviewer A: Signed ({reviews[0].date}, specs version {reviews[0].specs_version})"
    assert sign_offs == dict.fromkeys(study.datasets, expected)


@pytest.mark.parametrize("file_name", ["workbook.xlsx", "site-review.json"])
def test_returned_file_imports_as_in_release(release_directory, file_name):
    returned_path = release_directory / "returned" / file_name
    reviews_path = release_directory / "study" / "reviews.yaml"
    stored_reviews = read_reviews(reviews_path)
    expected_reviews = read_reviews(returned_path.with_suffix(".expected.yaml"))
    run_successfully("review", "import", returned_path, reviews_path.parent)
    reviews = [review._replace(id="", copy_id="") for review in read_reviews(reviews_path)]
    assert reviews == stored_reviews + expected_reviews


def test_stored_comments_and_requests_become_issues(release_directory):
    reviews_path = release_directory / "study" / "reviews.yaml"
    shutil.copy(release_directory / "returned" / "workbook.expected.yaml", reviews_path)
    content = reviews_path.read_bytes()
    output = run_successfully("review", "status", reviews_path.parent, "--json")
    issues = json.loads(output)["issues"]
    assert [(issue["about"], issue["kind"], issue["state"]) for issue in issues] == [
        ("Cover: Names", "request", "open"),
        ("SEX", "comment", "open"),
        ("RACE", "comment", "open"),
        ("AGE", "request", "open"),
        ("EXDOSE", "request", "open"),
        ("GRADEN", "comment", "open"),
        ("Sponsor lookups: FIRST", "request", "open"),
    ]
    assert issues[3]["text"] == "Use the age at consent.\nSee section 4 (≥ 18)."
    assert reviews_path.read_bytes() == content


@pytest.mark.slow
def test_manifest_lets_build_replace_and_remove_files(release_directory):
    study_directory, output_directory = release_directory / "study", release_directory / "documents"
    previous_paths = read_manifest_paths(output_directory)
    unlisted_path = output_directory / "markdown" / "notes.md"
    for path in (*previous_paths, unlisted_path):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(PLACEHOLDER)
    # A build reads a modified workbook, and replaces it only if its entries have been imported.
    workbook_path = output_directory / "mapping-spec.xlsx"
    shutil.copy(release_directory / "returned" / "workbook.xlsx", workbook_path)
    run_successfully("review", "import", workbook_path, study_directory)
    (study_directory / "addose.yaml").unlink()
    project_path = study_directory / "project.yaml"
    project_path.write_bytes(project_path.read_bytes().replace(b", addose.yaml", b""))

    result = yamaa_docs.build(study_directory, strict=False)

    removed_paths = previous_paths - set(result.files)
    assert {"addose.html", "addose.md"} <= {path.name for path in removed_paths}
    assert [path for path in removed_paths if path.exists()] == []
    assert [path for path in result.files if path.read_bytes() == PLACEHOLDER] == []
    assert "ADDOSE" not in openpyxl.load_workbook(workbook_path).sheetnames
    assert unlisted_path.read_bytes() == PLACEHOLDER


def test_settings_take_effect(release_directory):
    with pytest.raises(yamaa_docs.InputError, match="warning"):  # the settings have `strict`
        yamaa_docs.build(release_directory / "study")
    result = yamaa_docs.build(release_directory / "study", strict=False)

    assert result.folder == release_directory / "documents"
    # Release 0.1.0 did not report the rules and metadata of this study that the engine refuses.
    assert [(problem.at.file.name, problem.at.line) for problem in result.problems] == [
        *(("adsl.yaml", line) for line in (25, 63, 66, 70)),
        *(("dm.yaml", line) for line in (4, 33, 56, 56, 88)),
        ("ex.yaml", 20),
    ]
    assert all(problem.message.startswith("yamaa refuses") for problem in result.problems)
    assert {"sdtm.xlsx", "define.html", "logo.svg"} <= {path.name for path in result.files}
    assert "#00463c" in (result.folder / "assets" / "site.css").read_text("utf-8")
    page = (result.folder / "ex.html").read_text("utf-8")
    expected_texts = [
        "R01 mapping specifications",
        "Tabulation variables",
        "Sponsor footer.",
        "https://example.org/sponsor/r01/edit/review/specs/r01/ex.yaml",
        "sponsor-reviews",
        "DIC_1",
        "Quality control",
        "proc compare",
        "LOT-FIRST",
    ]
    assert [text for text in expected_texts if text not in page] == []
    assert "LOT-SECOND" not in page  # preview_rows: 1
    assert "reviewed" in (result.folder / "dm.html").read_text("utf-8")
    workbook = openpyxl.load_workbook(result.folder / "mapping-spec.xlsx")
    assert {"Sponsor dataset", "Sponsor lookups", "Sponsor history"} <= set(workbook.sheetnames)
    headings, first_row, *_ = workbook["DM"].values
    assert headings[:3] == ("Variable Name", "Sponsor role", "Sponsor derivation")
    cells = dict(zip(headings, first_row, strict=True))
    added_headings = ("Sponsor role", "CRF page", "Owner", "Sponsor notes")
    assert [cells[name] for name in added_headings] == ["Identifier", "1", "Sponsor team", None]
