"""Which specs are documented, and at which output path."""

import shutil

import openpyxl
import pytest

import yamaa_docs
from tests.support.common import DM, EXAMPLE, SHARED, needs_shared, run_cli, write_files
from tests.support.site_pages import find_broken_links, parse_page
from yamaa_docs.services.build import load_publication
from yamaa_docs.services.import_review import read_review_file
from yamaa_docs.services.study_selection import select_study

PROJECT = 'yamaa: "1.0"\ntype: project\nsdtm: {specs: [dm/spec.yaml]}\n'
STUDY = {"project.yaml": PROJECT, "dm/spec.yaml": DM}
CHILD = 'yamaa: "1.0"\ntype: spec\nparent: {}\n'
LATER_CUT = CHILD + "output: {{path: later.csv, columns: [USUBJID]}}\n"


def list_dataset_pages(tmp_path, files):
    result = yamaa_docs.build(write_files(tmp_path / "specs", files), tmp_path / "site", ["html"])
    return {
        file.relative_to(result.folder).as_posix() for file in result.files if file.stem == "dm"
    }


@pytest.mark.parametrize(
    ("old_files", "new_files", "expected_paths"),
    [
        (STUDY, {"dm/spec_old.yaml": DM}, {"dm.html", "dm/dm.html"}),
        (STUDY, {"old.yaml": DM}, {"dm.html", "specs-2/dm.html"}),
        (STUDY, {"b.yaml": PROJECT}, {"dm.html", "specs-b/dm.html"}),
        ({"dm.yaml": DM}, {"old/dm.yaml": DM}, {"dm.html", "old/dm.html"}),
        (
            {"a/project.yaml": PROJECT, "a/dm/spec.yaml": DM},
            {"x.yaml": DM},
            {"dm.html", "specs/dm.html"},
        ),
    ],
)
def test_added_study_moves_no_page(tmp_path, old_files, new_files, expected_paths):
    assert list_dataset_pages(tmp_path, old_files) == {"dm.html"}
    assert list_dataset_pages(tmp_path, new_files) == expected_paths
    assert find_broken_links(tmp_path / "site") == []
    assert parse_page(tmp_path / "site/dm.html").xpath("//nav/a[@href='all-studies.html']")


def test_project_wins_subdirectory_name_over_unlisted_spec(tmp_path):
    files = {f"{prefix}/{name}": text for prefix in ("a-b", "c") for name, text in STUDY.items()}
    list_dataset_pages(tmp_path, files | {"a/b/dm.yaml": DM.replace("Age", "Unlisted")})
    assert "Unlisted" not in (tmp_path / "site/a-b/dm.html").read_text("utf-8")
    assert "Unlisted" in (tmp_path / "site/a-b-2/dm.html").read_text("utf-8")


def test_summary_names_unlisted_spec(tmp_path, monkeypatch):
    monkeypatch.chdir(write_files(tmp_path, STUDY | {"dm/spec_old.yaml": DM}))
    output = run_cli("build", ".", "--format", "html").stdout.replace("\\", "/")
    assert "No project lists dm/spec_old.yaml; it is documented in dm/dm.html." in output


@pytest.mark.parametrize("invalid_name", ["dm/spec.yaml", "old/dm.yaml"])
def test_keep_going_retains_pages_of_invalid_study(tmp_path, invalid_name):
    list_dataset_pages(tmp_path, STUDY | {"old/dm.yaml": DM})
    specs = write_files(tmp_path / "specs", {invalid_name: DM.replace("RAW.AGE", "AEG")})
    site = yamaa_docs.build(specs, tmp_path / "site", ["html"], keep_going=True).folder
    assert (site / "dm.html").is_file() and (site / "old/dm.html").is_file()


@pytest.mark.slow
def test_unlisted_copy_changes_no_fingerprint(tmp_path):
    def list_fingerprints():
        document = load_publication(specs)[0].studies[0]
        names = document.study.datasets
        return [document.fingerprints.get_fingerprint((name, "dataset", "")) for name in names]

    specs = shutil.copytree(EXAMPLE, tmp_path / "specs")
    expected_fingerprints = list_fingerprints()
    shutil.copy(specs / "sdtm/dm/spec.yaml", specs / "sdtm/dm/spec_old.yaml")
    assert list_fingerprints() == expected_fingerprints


@pytest.mark.parametrize("old_prefix", ["", "specs/"])
def test_returned_workbook_finds_project_next_to_unlisted_copy(tmp_path, old_prefix):
    specs = write_files(tmp_path / "specs", STUDY)
    (workbook_path,) = yamaa_docs.build(specs, tmp_path / "site", ["xlsx"]).files
    openpyxl.load_workbook(workbook_path).save(workbook_path)
    parsed = read_review_file(workbook_path)[0]._replace(output_prefix=old_prefix)
    write_files(specs, {"old.yaml": DM})
    document = select_study(parsed, load_publication(specs)[0].studies, "", workbook_path)
    assert document.study.project.file == specs / "project.yaml"


@pytest.mark.parametrize(
    ("parent", "child", "expected_paths"),
    [
        (DM, LATER_CUT, {"a/dm.html", "b/dm.html"}),
        (DM, CHILD, {"dm.html"}),
        (DM.replace("keys: [USUBJID]\n", ""), LATER_CUT + "keys: [USUBJID]\n", {"dm.html"}),
    ],
    ids=["earlier cut", "same output", "incomplete base"],
)
def test_parent_is_dataset_only_if_it_is_an_earlier_cut(tmp_path, parent, child, expected_paths):
    files = {"a/dm.yaml": parent, "b/dm.yaml": child.format("../a/dm.yaml")}
    assert list_dataset_pages(tmp_path, files) == expected_paths


def test_every_cut_of_a_chain_is_documented(tmp_path):
    files = {"b/dm.yaml": LATER_CUT.format("../a/dm.yaml"), "a/dm.yaml": DM}
    files["c/dm.yaml"] = LATER_CUT.format("../b/dm.yaml")
    assert list_dataset_pages(tmp_path, files) == {"a/dm.html", "b/dm.html", "c/dm.html"}


def test_summary_names_earlier_cut_in_same_directory(tmp_path):
    specs = write_files(tmp_path, {"cut1.yaml": DM, "cut2.yaml": LATER_CUT.format("cut1.yaml")})
    note = yamaa_docs.build(specs, tmp_path / "site", ["md"]).notes[0]
    assert note.startswith("Not documented: ") and "cut1.yaml" in note


@needs_shared
@pytest.mark.slow
def test_moderna_has_addv_of_both_cuts():
    studies = yamaa_docs.load(SHARED / "corpus-extra/studies/moderna")
    assert {study.directory.parts[-3]: set(study.datasets) for study in studies} == {
        "s3-add1": {"ADDV"},
        "s3-d57": {"ADDV", "ADMH", "ADSLSF"},
        "s3": {"ADSLSF", "ADTTRE"},
    }


def test_download_names_are_distinct(tmp_path):
    files = {"a/dm.yaml": DM, "a/adsl.yaml": DM.replace("domain: DM", "domain: ADSL")}
    specs = write_files(tmp_path / "specs", files | {"b/a/dm.yaml": DM})
    site = yamaa_docs.build(specs, tmp_path / "site", ["html", "md", "xlsx", "define"]).folder
    names_by_file = {
        page.parent / link.get("href"): link.get("download")
        for page in site.rglob("*.html")
        for link in parse_page(page).xpath("//main//a[@href]")
        if link.get("href").endswith((".md", ".xml", ".xlsx"))
    }
    assert names_by_file[site / "a/define/adam/define.xml"] == "a-adam-define.xml"
    assert len(set(filter(None, names_by_file.values()))) == len(names_by_file) == 8
