"""The cover's facts, the study's name, the optional columns, and `split_by_model`."""

from zipfile import ZipFile

import openpyxl
import pytest

from tests.support.common import DM, run_cli, write_files
from tests.support.repositories import ScratchRepository, needs_git
from tests.support.review_scenarios import (
    STUDY,
    TITLED_STUDY,
    VERSION_2_WORKBOOK,
    ReviewScenario,
    fill_row,
    find_row,
    get_headings,
    sign_off_all,
)
from tests.support.sponsor_template import create_png
from yamaa_docs.preview.documents import PreviewDocuments
from yamaa_docs.services.build import load_publication
from yamaa_docs.services.import_review import read_review_file

pytestmark = pytest.mark.slow

SPLIT_STUDY = STUDY | {"yamaa-docs.yaml": "workbook: {split_by_model: true}\n"}


def read_cover(book):
    return dict(book["Cover"].iter_rows(max_col=2, values_only=True))


def load_document(path):
    publication, _ = load_publication(path)
    return publication.studies[0]


def test_status_and_signatures_follow_the_sign_offs(tmp_path):
    scenario = ReviewScenario(tmp_path)
    with scenario.review_workbook() as book:
        assert read_cover(book)["Status"] == "Draft"
        assert read_cover(book)["Not signed"] == "DM, ADSL, ADVS"
        sign_off_all(book)
    cover = read_cover(scenario.build())
    assert (cover["Status"], "Not signed" in cover) == ("Approved", False)
    assert cover["Reviewer A"].endswith(f"specs version {cover['Specs version']}): DM, ADSL, ADVS")
    scenario.edit_spec("advs.yaml", "VS.HEIGHT > 0", "VS.HEIGHT > 1")
    cover = read_cover(scenario.build())
    assert (cover["Status"], cover["Not signed"]) == ("Draft", "ADVS")


def test_open_request_and_missing_approver_keep_the_draft_status(tmp_path):
    settings = "review: {approvers: [Reviewer A, Reviewer B]}\n"
    scenario = ReviewScenario(tmp_path, STUDY | {"yamaa-docs.yaml": settings})
    with scenario.review_workbook() as book:
        sign_off_all(book)
        fill_row(book["DM"], "AGE", "Change requested")
    cover = load_document(scenario.specs).build_cover()
    assert cover.status == "Draft"
    assert [row[:3] for row in cover.signatures] == [
        ("Reviewer A", "DM", "Signed, but with 1 open request"),
        ("Reviewer A", "ADSL, ADVS", "Signed"),
        ("Reviewer B", "DM, ADSL, ADVS", "Not signed"),
    ]


@needs_git
def test_version_is_the_tag_that_holds_the_current_specs(tmp_path):
    def read_version():
        return dict(load_document(repository.specs).build_cover().attributes)["Version"]

    repository = ScratchRepository(tmp_path)
    other_spec = DM.replace("domain: DM", "domain: XX").replace("dm.csv", "xx.csv")
    repository.commit({"dm.yaml": DM, "xx.yaml": other_spec, "yamaa-docs.yaml": "version_tags: v*"})
    assert read_version() == "Unreleased"
    repository.git("tag", "v1")
    repository.commit({"README.md": "Notes"})
    repository.git("tag", "v2")
    assert read_version() == "v1"
    (repository.specs / "xx.yaml").unlink()
    assert read_version() == "Unreleased"
    repository.commit()
    repository.git("tag", "v3")
    assert read_version() == "v3"
    write_files(repository.specs, {"dm.yaml": DM.replace("dm.csv", "dm2.csv")})
    assert read_version() == "Unreleased"


@pytest.mark.parametrize("section", ["site", "workbook"])
def test_logo_is_not_a_reviewers_picture(tmp_path, section):
    scenario = ReviewScenario(tmp_path, STUDY | {"yamaa-docs.yaml": f"{section}: {{logo: a.png}}"})
    (scenario.specs / "a.png").write_bytes(create_png())
    scenario.build()
    with ZipFile(scenario.workbook) as archive:
        assert archive.read("xl/media/image1.png") == create_png()
    parsed, _ = read_review_file(scenario.workbook)
    assert (parsed.entries, parsed.unsupported_content) == ([], [])
    (scenario.specs / "a.png").write_bytes(b"not an image")
    result = run_cli("build", scenario.specs, "-o", scenario.site)
    assert "a.png:1:1: the logo is not a readable" in result.output


def test_study_without_a_project_is_named_by_title_or_studyid(tmp_path):
    scenario = ReviewScenario(tmp_path, TITLED_STUDY)
    assert load_document(scenario.specs).study.name == "Study ABC"
    (scenario.specs / "yamaa-docs.yaml").unlink()
    assert load_document(scenario.specs).study.name == "ABC-101"
    for options in ((), ("--study", "specs"), ("--study", "ABC-101")):
        assert scenario.run_review("import", *options, VERSION_2_WORKBOOK).exit_code == 0
    scenario.edit_spec("dm.yaml", "\"'ABC-101'\"", "RAW.STUDY")
    assert load_document(scenario.specs).study.name == "specs"


def test_declared_pages_and_adam_lengths_get_columns(tmp_path):
    scenario = ReviewScenario(tmp_path)
    origin = (
        "{type: Collected, documents: [{document: acrf, pages: {type: PhysicalRef, refs: '3 4'}}]}"
    )
    scenario.edit_spec("dm.yaml", "{codelist: SEX}", f"{{origins: [{origin}]}}")
    scenario.edit_spec("adsl.yaml", "label: Elderly,", "label: Elderly, submission: {length: 1},")
    book = scenario.build()
    assert get_headings(book["DM"]).index("CRF Page") > 10
    assert find_row(book["DM"], "SEX")["CRF Page"].value == "3 4"
    assert get_headings(book["ADSL"]).index("Length") > 7
    assert find_row(book["ADSL"], "OLDFL")["Length"].value == 1
    assert {"Length", "CRF Page"}.isdisjoint(get_headings(book["ADVS"]))


def test_split_workbooks_are_linked_and_served(tmp_path):
    scenario = ReviewScenario(tmp_path, SPLIT_STUDY)
    scenario.build("html")
    assert run_cli("build", scenario.specs, "-o", scenario.site).exit_code == 0
    names = ["mapping-spec-adam.xlsx", "mapping-spec-sdtm.xlsx"]
    assert sorted(path.name for path in scenario.site.glob("*.xlsx")) == names
    assert all(f'href="{name}"' in (scenario.site / "index.html").read_text() for name in names)
    assert f'href="{names[0]}"' in (scenario.site / "adsl.html").read_text()
    preview = PreviewDocuments(scenario.specs)
    assert preview.render_file(names[1]) == (scenario.site / names[1]).read_bytes()
    assert preview.render_file("mapping-spec.xlsx") is None


def test_split_workbook_is_protected_imported_and_approved_on_its_own(tmp_path):
    scenario = ReviewScenario(tmp_path, SPLIT_STUDY)
    scenario.workbook = scenario.site / "mapping-spec-adam.xlsx"
    book = scenario.build()
    assert {"DM", "ADSL", "ADVS"}.intersection(book.sheetnames) == {"ADSL", "ADVS"}
    sign_off_all(book)
    book.save(scenario.workbook)
    for settings in ("title: S1", SPLIT_STUDY["yamaa-docs.yaml"]):
        write_files(scenario.specs, {"yamaa-docs.yaml": settings})
        assert "not yet imported" in run_cli("build", scenario.specs, "-o", scenario.site).output
    scenario.import_file(scenario.workbook)
    assert read_cover(scenario.build())["Status"] == "Approved"
    sdtm_book = openpyxl.load_workbook(scenario.site / "mapping-spec-sdtm.xlsx")
    assert read_cover(sdtm_book)["Status"] == "Draft"
