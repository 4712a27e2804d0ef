"""A repository that git refuses, or that lacks an object, is reported and never misread."""

import os
import shutil

import openpyxl
import pytest

from tests.support.common import DM, run_cli, write_files
from tests.support.repositories import ScratchRepository, needs_git
from yamaa_docs.preview.documents import PreviewDocuments
from yamaa_docs.services.build import build, load_publication
from yamaa_docs.sheets.tables import render_cell_text

pytestmark = needs_git

WARNING = "dm.yaml:1:1: warning: the revision history cannot be read: "


@pytest.fixture
def repo(tmp_path, monkeypatch):
    monkeypatch.delenv("SOURCE_DATE_EPOCH", raising=False)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    repository = ScratchRepository(tmp_path / "repo")
    for label in ("Age", "Years", "Age in Years"):
        repository.commit({"dm.yaml": DM.replace("label: Age", f"label: {label}")})
    return repository


def damage_object(repo, revision, damage="delete"):
    object_id = repo.git("rev-parse", revision)
    file = repo.directory / ".git" / "objects" / object_id[:2] / object_id[2:]
    content = file.read_bytes()
    file.chmod(0o644)
    file.unlink()
    if damage != "delete":
        file.write_bytes(content[:-20] if damage == "truncate" else b"not zlib data")


def assert_git_error_is_reported(specs, expected_text):
    site = specs.parent.parent / "site"
    for arguments in (("build", specs, "-o", site, "--strict"), ("check", specs, "--strict")):
        result = run_cli(*arguments)
        assert result.exit_code == 1
        assert WARNING in result.output and expected_text in result.output
    assert not site.exists()
    result = run_cli("build", specs, "-o", site)
    assert result.exit_code == 0 and WARNING in result.output
    document = load_publication(specs)[0].studies[0]
    (row,) = document.revisions["DM"]
    assert row[:3] == (document.study.digest, "", "")
    assert render_cell_text(row.description).endswith("git could not read them.")


@pytest.mark.parametrize("damage", ["delete", "truncate", "overwrite"])
@pytest.mark.parametrize(
    "revision", ["HEAD~:specs/dm.yaml", "HEAD:specs/dm.yaml", "HEAD~:specs", "HEAD~", "HEAD"]
)
@pytest.mark.slow
def test_an_unreadable_object_is_reported(repo, revision, damage):
    damage_object(repo, revision, damage)
    assert_git_error_is_reported(repo.specs, "git fsck")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("variable", "value", "expected_text"),
    [
        ("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1", "git config --global --add safe.directory"),
        ("PATH", "", "git is not installed"),
    ],
)
def test_unusable_git_is_reported(repo, monkeypatch, variable, value, expected_text):
    monkeypatch.setenv(variable, value)
    assert_git_error_is_reported(repo.specs, expected_text)
    assert run_cli("check", repo.specs).output.count(WARNING) == 1
    (problem,) = PreviewDocuments(repo.specs).state.problems
    assert expected_text in problem.message
    write_files(repo.specs, {"yamaa-docs.yaml": "history: off"})
    assert build(repo.specs, repo.directory / "site", strict=True).problems == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "reason"), [("config", "bad config"), ("refs/heads/main", "bad object")]
)
def test_a_corrupt_git_file_is_reported(repo, name, reason):
    (repo.directory / ".git" / name).write_text("[")
    assert_git_error_is_reported(repo.specs, reason)


def test_no_date_is_shown_when_git_fails(repo, monkeypatch):
    os.utime(repo.specs / "dm.yaml", (0, 1_600_000_000))
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    site = build(repo.specs, repo.directory / "site").folder
    texts = [(site / name).read_text("utf-8") for name in ("markdown/dm.md", "index.html")]
    workbook = openpyxl.load_workbook(site / "mapping-spec.xlsx")
    texts.append(str([(list(sheet.values), sheet.oddFooter.left.text) for sheet in workbook]))
    for text in texts:
        assert "date unknown" in text and "2020-09-13" not in text


def test_a_partial_clone_that_cannot_fetch_is_reported(repo, tmp_path):
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", "--filter=blob:none", repo.directory.as_uri(), tmp_path / "clone")
    shutil.move(repo.directory, tmp_path / "moved")
    assert_git_error_is_reported(tmp_path / "clone" / "specs", "complete clone")


@pytest.mark.parametrize("index", [0, 1])
def test_a_warning_is_returned_by_either_process(repo, index):
    specs = {f"d{n}.yaml": DM.replace("DM", f"D{n}").replace("dm.", f"d{n}.") for n in range(8)}
    repo.commit(specs)
    repo.edit(f"d{index}.yaml", "label: Age", "label: Years")
    damage_object(repo, f"HEAD~:specs/d{index}.yaml")
    (warning,) = build(repo.specs, repo.directory / "site").problems
    assert warning.at.file.name == f"d{index}.yaml"


@pytest.mark.parametrize("revision", ["HEAD~:specs/vs.yaml", "HEAD~:specs/sub", "HEAD~^{tree}"])
def test_diff_fails_on_a_missing_object(repo, revision):
    repo.commit({"vs.yaml": DM.replace("DM", "VS"), "sub/lb.yaml": DM.replace("DM", "LB")})
    repo.commit({"vs.yaml": None, "sub/lb.yaml": None})
    damage_object(repo, revision)
    result = run_cli("diff", "HEAD~", repo.specs)
    assert result.exit_code == 1
    assert "is missing or corrupt" in result.output and "difference" not in result.output
