"""Records stay in the output directory only while they are requested."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

import yamaa_docs
from tests.support.common import DM, EXAMPLE, ROOT, needs_program, run_cli, write_files
from tests.support.site_pages import read_all_output
from yamaa_docs.common.records_marker import RECORDS_MARKER

SUBJECT = "PATIENT-7731"
STUDY = {"dm.yaml": DM, "raw.csv": f"SUBJECT,AGE\n{SUBJECT},34\n"}
SITE = Path("site")


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def build_with_data(*studies):
    for directory in studies or ["specs"]:
        write_files(directory, STUDY)
    assert run_cli("build", "--with-data").exit_code == 0
    assert SUBJECT in read_all_output(SITE)


def assert_check_fails_then_build_removes(stale_file, *options):
    check = run_cli("build", "--check", *options)
    assert check.exit_code == 1 and f"stale: {SITE / stale_file}" in check.stdout
    assert SUBJECT in read_all_output(SITE)
    result = run_cli("build", *options)
    assert SUBJECT not in read_all_output(SITE)
    assert "stale" not in run_cli("build", "--check", *options).stdout
    return result


def test_build_of_another_format_removes_pages_with_records():
    build_with_data()
    result = assert_check_fails_then_build_removes("dm.html", "--format", "md")
    assert "Removed 1 page of an earlier build with data." in result.stdout
    assert "dm.html" not in json.loads((SITE / ".yamaa-docs.json").read_bytes())["files"]["html"]
    assert run_cli("build").exit_code == 0 and (SITE / "dm.html").is_file()


def test_page_without_the_marker_of_this_release_is_recognised():
    build_with_data()
    page = SITE / "dm.html"
    page.write_bytes(page.read_bytes().replace(RECORDS_MARKER, b""))
    assert_check_fails_then_build_removes("dm.html", "--format", "md")


def test_page_of_a_custom_template_is_recognised():
    template = "{{ data_tab.inputs[0].html|striptags if data_tab else '' }}"
    write_files("specs", {"yamaa-docs.yaml": "site: {templates: t}", "t/dataset.html": template})
    build_with_data()
    assert_check_fails_then_build_removes("dm.html", "--format", "md")


def test_keep_going_removes_only_record_pages_of_skipped_study():
    build_with_data("specs/a", "specs/b")
    write_files("specs/b", {"dm.yaml": DM + "x: ["})
    assert_check_fails_then_build_removes("b/dm.html", "--keep-going")
    assert (SITE / "b/markdown/dm.md").is_file()


@pytest.mark.slow
@pytest.mark.parametrize("name", ["dm.html", "removed-study/dm.html"])
def test_staging_files_of_a_killed_build_are_removed(name):
    write_files("specs", STUDY)
    assert run_cli("build").exit_code == 0
    write_files(SITE, {f"{name}.yamaa-docs-new": f"<td>{SUBJECT}"})
    assert_check_fails_then_build_removes(f"{name}.yamaa-docs-new")


def test_copy_of_a_page_with_records_stops_the_build_and_is_kept():
    build_with_data()
    shutil.copy(SITE / "dm.html", SITE / "dm-copy.html")
    result = run_cli("build")
    assert result.exit_code == 1 and "dm-copy.html:1:1: this page holds records" in result.stderr
    assert (SITE / "dm-copy.html").is_file()


def test_nested_output_directory_is_not_modified():
    write_files("specs", STUDY)
    assert run_cli("build", "--with-data", "-o", SITE / "internal").exit_code == 0
    assert run_cli("build").exit_code == 0
    assert SUBJECT in read_all_output(SITE / "internal")


def test_summary_reports_with_data_setting():
    write_files("specs", STUDY | {"yamaa-docs.yaml": "with_data: true"})
    assert "may be patient data" in run_cli("build").stdout
    assert "patient data" not in run_cli("build", "--without-data").stdout


@needs_program("bash")
def test_example_shows_data_only_through_the_flag_of_its_workflow():
    yamaa_docs.build(EXAMPLE, SITE, ["html"], examples=False)
    assert "KVX417-101-1001" not in read_all_output(SITE)
    workflow = (ROOT / ".github/workflows/pages.yml").read_text("utf-8")
    steps = yaml.safe_load(workflow)["jobs"]["build"]["steps"]
    (script,) = (step["run"] for step in steps if "yamaa-docs build" in step.get("run", ""))

    def get_data_flag(directory):
        command = ["bash", "-c", script.replace("yamaa-docs build", "echo")]
        return subprocess.check_output(command, cwd=directory, text=True).split()[-1]

    shutil.copytree(EXAMPLE, "copy/specs")
    assert (get_data_flag(ROOT), get_data_flag("copy")) == ("--with-data", "--without-data")
