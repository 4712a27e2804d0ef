"""A build loses no data, writes only in the output directory, and is reproducible."""

import json
import os
import shutil
import subprocess
import sys
import threading
import zipfile
from pathlib import Path

import openpyxl
import pytest

import yamaa_docs
from tests.support.common import DM, EXAMPLE, run_cli, write_files
from yamaa_docs.common import locking
from yamaa_docs.services.output_directory import lock_output_directory

AE = DM.replace("domain: DM", "domain: AE").replace("dm.csv", "ae.csv")


def read_files(directory):
    files = (path for path in Path(directory).rglob("*") if path.is_file())
    return {path.relative_to(directory).as_posix(): path.read_bytes() for path in files}


@pytest.fixture
def initial_output(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1700000000")
    write_files("specs", {"dm.yaml": DM, "ae.yaml": AE})
    assert run_cli("build").exit_code == 0
    return read_files("site")


def change_label():
    write_files("specs", {"dm.yaml": DM.replace("label: Age", "label: Age in Years")})


@pytest.mark.slow
def test_output_is_reproducible(tmp_path):
    outputs = []
    for seed, (name, locale) in enumerate((("plain", "C"), ("étude à 试验", "C.UTF-8"))):
        shutil.copytree(EXAMPLE, tmp_path / name / "specs")
        environment = {"SOURCE_DATE_EPOCH": "1700000000", "LC_ALL": locale, "TZ": f"UTC+{seed * 9}"}
        subprocess.run(
            [sys.executable, "-m", "yamaa_docs", "build", "--format", "html,md,xlsx,define,p21"],
            cwd=tmp_path / name,
            env=os.environ | environment | {"PYTHONHASHSEED": str(seed)},
            check=True,
        )
        outputs.append(read_files(tmp_path / name / "site"))
    assert outputs[0] == outputs[1]
    assert not any(str(tmp_path).encode() in content for content in outputs[0].values())


def test_absolute_input_path_is_reduced_to_file_name(tmp_path):
    for input_path in (tmp_path / "secret" / "raw.csv", r"C:\secret\raw.csv"):
        write_files(tmp_path / "specs", {"dm.yaml": DM.replace("raw.csv", f"'{input_path}'")})
        yamaa_docs.build(tmp_path / "specs", tmp_path / "site")
        output = read_files(tmp_path / "site")
        assert b"| Input RAW | raw.csv. |" in output["markdown/dm.md"]
        # The YAML tab shows the spec as typed.
        assert [name for name, content in output.items() if b"secret" in content] == ["dm.html"]
        assert output["dm.html"].count(b"secret") == 1


@pytest.mark.parametrize(
    "make_files",
    [
        lambda text: {"dm.yaml": b"\xef\xbb\xbf" + text.encode()},
        lambda text: {"dm.yaml": text.replace("\n", "\r\n").encode()},
        lambda text: {"dm.yml": text},
        lambda text: {"DM.YAML": text, ".dm.yaml.swp": "{", "~$dm.yaml": "{"},
        lambda text: {
            "dm.yaml": f"---\n# A comment\n{text}...\n",
            "notes.yaml": "a: [",
            "b.yml": "",
        },
    ],
    ids=["byte-order mark", "CRLF", ".yml", "upper case and editor files", "other YAML"],
)
def test_file_encoding_and_name_do_not_affect_output(make_files, tmp_path, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1700000000")
    text = DM.replace("label: Age", "label: Âge 年齢")
    for name, files in (("clean", {"dm.yaml": text}), ("saved", make_files(text))):
        specs = write_files(tmp_path / name / "specs", files)
        yamaa_docs.build(specs, tmp_path / name / "site", ["md", "xlsx", "define"])
    assert read_files(tmp_path / "saved/site") == read_files(tmp_path / "clean/site")
    assert "Âge 年齢".encode() in read_files(tmp_path / "saved/site")["markdown/dm.md"]


def test_build_removes_only_managed_files(initial_output):
    write_files("site", {"markdown/notes.md": "mine"})
    Path("specs/ae.yaml").unlink()
    assert run_cli("build").exit_code == 0
    assert {"ae.html", "markdown/ae.md"}.isdisjoint(read_files("site"))
    assert read_files("site")["markdown/notes.md"] == b"mine"


def test_single_format_build_keeps_other_formats(initial_output):
    assert run_cli("build", "--format", "p21").exit_code == 0
    assert read_files("site").keys() - initial_output.keys() == {"pinnacle21/sdtm.xlsx"}
    assert initial_output.keys() <= read_files("site").keys()


def test_unmanaged_file_is_not_overwritten(tmp_path):
    write_files(tmp_path, {"specs/dm.yaml": DM, "site/index.html": "mine"})
    result = run_cli("build", tmp_path / "specs", "-o", tmp_path / "site")
    assert result.exit_code == 1 and "index.html:1:1: no earlier build wrote this" in result.stderr
    assert read_files(tmp_path / "site") == {"index.html": b"mine"}


def test_input_file_is_not_overwritten(initial_output):
    write_files("specs", {"dm.yaml": DM.replace("raw.csv", "../site/define/sdtm/define.xml")})
    result = run_cli("build")
    assert result.exit_code == 1 and "the specs read this file" in result.stderr
    assert read_files("site") == initial_output


def test_manifest_cannot_remove_file_outside_output_directory(initial_output):
    manifest = {
        "format": 1,
        "files": {"md": ["../specs/ae.yaml", "markdown/dm.md", "markdown/ae.md"]},
    }
    write_files("site", {".yamaa-docs.json": json.dumps(manifest)})
    assert run_cli("build", "--format", "md").exit_code == 0
    assert Path("specs/ae.yaml").exists()


def test_symlink_cannot_redirect_write_outside_output_directory(initial_output, tmp_path):
    shutil.move("site/markdown", "elsewhere")
    Path("site/markdown").symlink_to(tmp_path / "elsewhere")
    change_label()
    result = run_cli("build")
    assert result.exit_code == 1 and "outside the output directory" in result.stderr
    assert read_files("elsewhere")["dm.md"] == initial_output["markdown/dm.md"]


def test_open_workbook_fails_build_before_any_write(initial_output):
    write_files("site", {"~$mapping-spec.xlsx": ""})
    change_label()
    result = run_cli("build")
    assert result.exit_code == 1 and "the workbook is open; close it" in result.stderr
    assert read_files("site") == initial_output | {"~$mapping-spec.xlsx": b""}


def test_unwritable_output_directory_is_reported(tmp_path):
    write_files(tmp_path, {"specs/dm.yaml": DM, "site": "a file"})
    result = run_cli("build", tmp_path / "specs", "-o", tmp_path / "site")
    assert result.exit_code == 1 and "cannot be written" in result.stderr


@pytest.mark.parametrize("error", [KeyboardInterrupt(), OSError(28, "No space left on device")])
def test_write_failure_leaves_output_unchanged(initial_output, error, monkeypatch):
    change_label()
    byte_counts = []

    def write_two_then_fail(path, content, write=Path.write_bytes):
        byte_counts.append(write(path, content[:10] if len(byte_counts) > 1 else content))
        if len(byte_counts) > 2:
            raise error

    monkeypatch.setattr(Path, "write_bytes", write_two_then_fail)
    assert run_cli("build").exit_code == 1
    assert read_files("site") == initial_output


def test_check_lists_stale_files_without_writing(initial_output):
    assert run_cli("build", "--check").exit_code == 0
    change_label()
    result = run_cli("build", "--check")
    assert result.exit_code == 1
    assert f"stale: {Path('site/markdown/dm.md')}" in result.stdout
    assert read_files("site") == initial_output


def test_dataset_page_avoids_reserved_file_name(tmp_path):
    write_files(tmp_path, {"specs/dm.yaml": DM.replace("domain: DM", "domain: INDEX")})
    yamaa_docs.build(tmp_path / "specs", tmp_path / "site", ["html"])
    assert {"index.html", "index-dataset.html"} <= read_files(tmp_path / "site").keys()


@pytest.mark.slow
def test_dependency_chain_of_2000_variables_builds(tmp_path):
    steps = "".join(
        f"  - {{name: V{n + 1}, type: int, derivation: V{n} + 1}}\n" for n in range(2000)
    )
    text = DM.replace("name: AGE", "name: V0").replace("USUBJID, AGE]", "USUBJID, V2000]") + steps
    specs = write_files(tmp_path / "specs", {"dm.yaml": text})
    yamaa_docs.build(specs, tmp_path / "site")
    markdown = read_files(tmp_path / "site")["markdown/dm.md"].decode()
    assert all(f"\n| V{number} |" in markdown for number in range(2001))
    assert "| V6 |  | integer | V0 + 1 + 1 + 1 + 1 + 1 + 1. |" in markdown
    assert run_cli("explain", "DM.V2000", specs).exit_code == 0


@pytest.mark.slow
def test_check_passes_on_a_checkout_with_crlf_line_endings(initial_output):
    image = '<svg xmlns="http://www.w3.org/2000/svg">\n</svg>\n'
    files = {"README.md": "![flow](a.svg)\n", "a.svg": image, "run.R": "a\nb\n"}
    write_files("specs", files | {"yamaa-docs.yaml": "site:\n  logo: a.svg\n"})
    assert run_cli("build").exit_code == 0
    for path in Path().rglob("*"):
        if path.is_file() and path.suffix != ".xlsx":
            path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    checkout = read_files("site")
    assert run_cli("build", "--check").exit_code == 0
    assert run_cli("build").exit_code == 0 and read_files("site") == checkout
    change_label()
    assert run_cli("build", "--check").exit_code == 1


def test_check_passes_on_a_workbook_from_another_compressor(initial_output):
    with zipfile.ZipFile("site/mapping-spec.xlsx") as workbook:
        members = {name: workbook.read(name) for name in workbook.namelist()}
    with zipfile.ZipFile("site/mapping-spec.xlsx", "w", zipfile.ZIP_STORED) as workbook:
        for name, content in members.items():
            workbook.writestr(name, content)
    assert run_cli("build", "--check").exit_code == 0


def test_build_reports_another_build_that_holds_the_lock(initial_output, monkeypatch):
    monkeypatch.setattr(locking, "LOCK_TIMEOUT_SECONDS", 0.01)
    change_label()
    results = []
    with lock_output_directory(Path("site").absolute()):
        thread = threading.Thread(target=lambda: results.append(run_cli("build")))
        thread.start()
        thread.join()
    assert results[0].exit_code == 1 and "another build is writing here" in results[0].stderr
    assert read_files("site") == initial_output


def test_lock_file_of_a_killed_build_does_not_block(initial_output):
    write_files("site", {".yamaa-docs.lock": ""})
    assert run_cli("build").exit_code == 0
    assert read_files("site") == initial_output


@pytest.mark.slow
def test_concurrent_builds_all_succeed(initial_output):
    command = [sys.executable, "-m", "yamaa_docs", "build", "-o", "other"]
    processes = [subprocess.Popen(command) for _ in range(3)]
    assert [process.wait() for process in processes] == [0, 0, 0]
    assert read_files("other") == initial_output


@pytest.mark.parametrize("name", ["r.md", "r.html", "r.txt", "r.xlsx"])
def test_diff_replaces_an_earlier_redline(initial_output, name):
    shutil.copytree("specs", "old")
    assert run_cli("diff", "old", "specs", "-o", name).exit_code == 0
    first = Path(name).read_bytes()
    change_label()
    assert run_cli("diff", "old", "specs", "-o", name).exit_code == 0
    assert Path(name).read_bytes() != first


@pytest.mark.parametrize("name", ["mapping-spec.xlsx", "dm.html", "markdown/dm.md", "notes.txt"])
def test_diff_does_not_replace_any_other_file(initial_output, name):
    write_files("site", {"notes.txt": "Old: notes"})
    result = run_cli("diff", "specs", "specs", "-o", f"site/{name}")
    assert result.exit_code == 1 and "is not a redline" in result.stderr
    assert read_files("site") == initial_output | {"notes.txt": b"Old: notes"}


def test_diff_does_not_replace_a_redline_workbook_that_was_edited(initial_output):
    assert run_cli("diff", "specs", "specs", "-o", "r.xlsx").exit_code == 0
    workbook = openpyxl.load_workbook("r.xlsx")
    workbook.active["D1"] = "My comment"
    workbook.save("r.xlsx")
    assert run_cli("diff", "specs", "specs", "-o", "r.xlsx").exit_code == 1
    assert openpyxl.load_workbook("r.xlsx").active["D1"].value == "My comment"
