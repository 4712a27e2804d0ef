"""A returned file is imported only into the study that it was built from."""

import json

import openpyxl
import pytest

from tests.support.common import run_cli, write_files
from tests.support.review_scenarios import (
    STUDY,
    TITLED_STUDY,
    VERSION_1_WORKBOOK,
    ReviewScenario,
    fill_row,
)

pytestmark = pytest.mark.slow

NO_TITLE = {"title: Study ABC": "strict: false"}
NO_STUDYID = {"\"'ABC-101'\"": "RAW.STUDY"}
NO_PREFIX = {'{str_template: "ABC/{RAW.ID}"}': "RAW.ID"}
NO_IDENTIFIERS = NO_TITLE | NO_STUDYID | NO_PREFIX
EDITED_RULE = {"RAW.AGE": "RAW.YEARS"}
OTHER_RULES = EDITED_RULE | {"RAW.SEX": "RAW.GENDER", "RAW.RACE": "RAW.ORIGIN"}


def replace_text(files, replacements):
    for old, new in replacements.items():
        assert any(old in text for text in files.values())
        files = {name: text.replace(old, new) for name, text in files.items()}
    return files


def save_review(directory, files, kind):
    """Build `files` in directory/specs, and return a file with one entry."""
    if kind == "site":
        scenario = ReviewScenario(directory, files)
        scenario.build("html")
        script = (scenario.site / "assets/review-index.js").read_text("utf-8")
        index = json.loads(script.removeprefix("receiveReviewIndex(").removesuffix(");\n"))
        dataset = index["datasets"][0]
        review = {
            **{"format": "yamaa-docs-review", "version": 1, "date": "2030-01-02", "reviewer": "A"},
            **{"study": index["study"], "specs_version": index["specsVersion"]},
            **{"dataset": dataset["name"], "fingerprint": dataset["fingerprint"]},
            "origin": {"identity": index["identity"], "rules": dataset["rules"]},
            "answers": [{"question": "Is it right?", "agree": True}],
        }
        (directory / "review.json").write_text(json.dumps(review))
        return directory / "review.json"
    is_version_1 = kind == "version 1"
    book = (
        openpyxl.load_workbook(VERSION_1_WORKBOOK)
        if is_version_1
        else ReviewScenario(directory, files).build()
    )
    fill_row(book["DM"], "SEX", "Approved")
    book.save(directory / "returned.xlsx")
    return directory / "returned.xlsx"


def import_review(file, directory, files, *options):
    return run_cli("review", "import", file, write_files(directory, files), *options)


@pytest.mark.parametrize("kind", ["workbook", "site", "version 1"])
@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"ABC": "XYZ"}, 'its STUDYID is "ABC-101", but the specs have "XYZ-101"'),
        ({"ABC-101": "ABC-102"}, 'its STUDYID is "ABC-101", but the specs have "ABC-102"'),
        (NO_STUDYID | {"Study ABC": "Study XYZ"}, 'its title is "Study ABC", but the specs have'),
        (NO_STUDYID | NO_TITLE | {"ABC/": "XYZ/"}, 'its USUBJID prefix is "ABC/", but the specs'),
        (NO_IDENTIFIERS | OTHER_RULES, "only 0 of its 5 rules are in the specs"),
    ],
)
def test_clone_with_same_directory_name_is_rejected(tmp_path, kind, changes, cause):
    file = save_review(tmp_path, TITLED_STUDY, kind)
    clone, directory = replace_text(TITLED_STUDY, changes), tmp_path / "clone/specs"
    result = import_review(file, directory, clone)
    assert result.exit_code == 1
    assert cause in result.stderr
    assert 'if this is the same study, add --study "specs"' in result.stderr
    assert "Imported" in import_review(file, directory, clone, "--study", "specs").output


@pytest.mark.parametrize("kind", ["workbook", "site", "version 1"])
def test_edited_retitled_and_moved_study_is_accepted(tmp_path, kind):
    file = save_review(tmp_path, TITLED_STUDY, kind)
    files = replace_text(TITLED_STUDY, OTHER_RULES | {"Study ABC": "Asthma in adults"})
    assert "Imported" in import_review(file, tmp_path / "renamed", files).output


@pytest.mark.parametrize(
    ("old_title", "new_title", "expected_exit_code"),
    [
        ("Study ABC", "ABC mapping specification, final", 0),
        ("ABC-101 draft 1", "Trial ABC 101 (v2.0, 2030)", 0),
        ("Mapping of the asthma study", "Asthma trial specs", 0),
        ("Mapping specs", "Specifications for review", 0),
        ("ABC-101 SDTM", "ABC-102 SDTM", 1),
        ("Study A", "Study B", 1),
        ("Pilot 3", "Pilot 5", 1),
        ("Phase 3 study Alpha", "Phase 3 study Beta", 1),
    ],
)
def test_reworded_title_differs_from_another_title(
    tmp_path, old_title, new_title, expected_exit_code
):
    files = replace_text(TITLED_STUDY, NO_STUDYID | NO_PREFIX | {"Study ABC": old_title})
    file = save_review(tmp_path, files, "workbook")
    files = replace_text(files, EDITED_RULE | {old_title: new_title})
    assert import_review(file, tmp_path / "new/specs", files).exit_code == expected_exit_code


@pytest.mark.parametrize("kind", ["workbook", "site"])
@pytest.mark.parametrize("changes", [EDITED_RULE, {"keys:": "filter: RAW.AGE > 17\n        keys:"}])
def test_unidentified_study_matches_by_rules(tmp_path, kind, changes):
    files = replace_text(TITLED_STUDY, NO_IDENTIFIERS)
    file = save_review(tmp_path, files, kind)
    result = import_review(file, tmp_path / "renamed", replace_text(files, changes))
    assert "Imported" in result.output


@pytest.mark.parametrize(
    ("identity", "expected_exit_code"),
    [("id: S1, name: Asthma", 0), ("id: S2, name: S1", 1), ("id: S1, name: S2", 1)],
)
def test_project_identifies_a_study(tmp_path, identity, expected_exit_code):
    file = save_review(tmp_path, STUDY, "workbook")
    files = replace_text(STUDY, {"id: S1, name: S1": identity})
    assert import_review(file, tmp_path / "new/specs", files).exit_code == expected_exit_code


def test_unidentified_version_1_file_requires_equal_dataset(tmp_path):
    files = replace_text(TITLED_STUDY, NO_IDENTIFIERS)
    file = save_review(tmp_path, files, "site")
    file.write_text(json.dumps(json.loads(file.read_text()) | {"origin": None}))
    other = replace_text(files, OTHER_RULES)
    assert "its dataset differs" in import_review(file, tmp_path / "new/specs", other).stderr
    assert "Imported" in import_review(file, tmp_path / "renamed", files).output
