"""The `diff` command: its arguments, its errors and its four formats."""

from io import BytesIO

import lxml.html
import openpyxl
import pytest
from markdown_it import MarkdownIt

from tests.support.common import DM, run_cli, write_files
from tests.support.repositories import ScratchRepository, needs_git

YEARS = DM.replace("label: Age", "label: Years")
REPORT = """
DM
  Variable AGE: label changed
    Old: Age
    New: Years

1 difference: 1 changed.
"""
SPECIAL_CHARACTERS = "=1+1 <script>x</script> | *a* ]]> {{ x }} [a](javascript:b) &amp; \x1b[31m"


@pytest.fixture
def repo(tmp_path, monkeypatch):
    repository = ScratchRepository(tmp_path / "étude 1")
    repository.commit({"dm.yaml": DM})
    repository.git("tag", "v1")
    repository.commit({"dm.yaml": YEARS})
    monkeypatch.chdir(repository.directory)
    return repository


@pytest.fixture
def directories(tmp_path):
    label = SPECIAL_CHARACTERS.replace("\x1b", "\\e")
    old = write_files(tmp_path / "old", {"dm.yaml": DM.replace("Age", "Age in years")})
    return old, write_files(tmp_path / "new", {"dm.yaml": DM.replace("Age", f'"Age in {label}"')})


def run_failing_diff(*arguments, expected_status=1):
    result = run_cli("diff", *arguments)
    assert result.exit_code == expected_status, result.output
    return result.stderr


@needs_git
@pytest.mark.parametrize(
    "arguments",
    [
        ("v1", "HEAD"),
        ("HEAD~", "specs"),
        ("v1", "."),
        ("v1", ".", "--path", "specs"),
        ("v1", "main", "--path", "specs/dm.yaml"),
        ("v1", "specs/dm.yaml"),
    ],
)
def test_revisions_and_paths(repo, arguments):
    result = run_cli("diff", *arguments)
    assert result.exit_code == 0 and result.stdout.endswith(REPORT), result.output


@needs_git
def test_each_side_is_named(repo):
    old, new, *_ = run_cli("diff", "v1", "specs").stdout.splitlines()
    assert old.startswith(
        f"Old: v1 (commit {repo.git('rev-parse', 'v1')[:8]} of 2025-01-01), specs"
    )
    assert new.startswith("New: specs, specs version ")
    assert run_cli("diff", "HEAD", "specs").stdout.endswith("\nNo change in meaning.\n")


@needs_git
def test_renamed_directory_is_followed(repo):
    repo.git("mv", "specs", "meta data")
    repo.run_commit_command("commit", "--message=Move")
    assert run_cli("diff", "v1", "HEAD", "--path", "meta data").stdout.endswith(REPORT)
    assert run_cli("diff", "v1", "HEAD").stdout.endswith(REPORT)


@needs_git
def test_invalid_arguments_are_reported(repo, monkeypatch):
    assert "v9 is neither a path nor a git revision" in run_failing_diff("v9", "HEAD")
    assert "git cannot look up HEAD@{99}" in run_failing_diff("HEAD@{99}", "HEAD")
    assert "is neither a path nor a git revision" in run_failing_diff("", "HEAD")
    assert "set --path to the specs" in run_failing_diff("v1", "HEAD", "--path", "absent")
    assert "the file extension must be one of .md" in run_failing_diff(
        "v1", "HEAD", "-o", "out.docx", expected_status=2
    )
    assert "cannot be written" in run_failing_diff("v1", "HEAD", "-o", "specs/dm.yaml/out.md")
    repo.edit("dm.yaml", "RAW.AGE", "AGEE")
    assert "dm.yaml:18:17: in HEAD (commit " in run_failing_diff("v1", "HEAD")
    monkeypatch.setenv("PATH", str(repo.specs))
    assert "git is not installed" in run_failing_diff("v1", "HEAD")


@needs_git
def test_revision_with_leading_dash_is_not_an_option(repo):
    assert "--output=x is neither a path" in run_failing_diff("--", "--output=x", "HEAD")
    repo.git("update-ref", "refs/tags/-old", "v1")
    assert run_cli("diff", "--", "-old", "HEAD").stdout.endswith(REPORT)


@needs_git
def test_submodule_specs_are_read_at_a_revision(repo, tmp_path):
    library = ScratchRepository(tmp_path / "library")
    library.commit({"ex.yaml": DM.replace("DM", "EX")})
    repo.git("submodule", "add", library.directory, "specs/library")
    repo.commit()
    assert run_cli("diff", "HEAD", "specs").stdout.endswith("No change in meaning.\n")


def test_revision_requires_a_repository(directories):
    assert "not in a git repository" in run_failing_diff("HEAD", directories[1])


@pytest.mark.parametrize("suffix", ["txt", "md", "html", "xlsx"])
def test_redline_is_reproducible_and_has_no_absolute_path(directories, tmp_path, suffix):
    files = [tmp_path / name / f"redline.{suffix}" for name in ("one", "two")]
    for file in files:
        assert run_cli("diff", *directories, "-o", file).stdout.startswith(
            "1 difference: 1 changed. Wrote"
        )
    content = files[0].read_bytes()
    assert content == files[1].read_bytes()
    if suffix == "xlsx":
        workbook = openpyxl.load_workbook(BytesIO(content))
        content = str([list(sheet.values) for sheet in workbook]).encode()
    assert b"old, specs version" in content and tmp_path.name.encode() not in content


def test_terminal_output_escapes_control_characters(directories):
    assert SPECIAL_CHARACTERS.replace("\x1b", "␛") in run_cli("diff", *directories).stdout


@pytest.mark.parametrize("suffix", ["md", "html"])
def test_changed_words_are_marked_and_escaped(directories, tmp_path, suffix):
    run_cli("diff", *directories, "-o", file := tmp_path / f"redline.{suffix}")
    text = file.read_text(encoding="utf-8")
    page = lxml.html.fromstring(
        MarkdownIt().enable("table").render(text) if suffix == "md" else text
    )
    assert [mark.text_content() for mark in page.iter("del")] == ["years"]
    assert [mark.text_content() for mark in page.iter("ins")] == [
        SPECIAL_CHARACTERS.replace("\x1b", "␛")
    ]
    assert not page.xpath("//script | //td//a | //td//em")


def test_workbook_strikes_deletions_and_underlines_insertions(directories, tmp_path):
    run_cli("diff", *directories, "-o", file := tmp_path / "redline.xlsx")
    _, row = openpyxl.load_workbook(file, rich_text=True)["Changes"].values
    assert row[:3] == ("DM", "Variable AGE", "Label changed")
    (old_prefix, deleted), (new_prefix, added) = row[3:5]
    assert old_prefix == new_prefix == "Age in "  # in the font of the cell
    assert (deleted.text, deleted.font.strike) == ("years", True)
    assert (added.text, added.font.u) == (SPECIAL_CHARACTERS.replace("\x1b", "␛"), "single")
