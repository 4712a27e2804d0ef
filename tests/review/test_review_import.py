"""Import of returned workbooks and review files."""

import datetime
import json
import os
import subprocess
import sys
import zipfile

import openpyxl
import pytest
import xlsxwriter
from filelock import FileLock
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.comments import Comment
from openpyxl.styles import Font

from tests.support.common import DM, EXAMPLE, run_cli, write_files
from tests.support.review_scenarios import (
    COMMENT,
    DECISION,
    RULE,
    STATUS,
    STUDY,
    ReviewScenario,
    edit_zip_member,
    fill_row,
    find_row,
    get_headings,
    needs_libreoffice,
    read_all_text,
    resave_with_libreoffice,
)
from yamaa_docs import build
from yamaa_docs.common import limits
from yamaa_docs.review.entries import Review, ReviewEntry, ReviewSubject
from yamaa_docs.review.parsers.xlsx_cells import parse_workbook
from yamaa_docs.review.store import read_reviews, write_reviews
from yamaa_docs.services.import_review import read_review_file

pytestmark = pytest.mark.slow  # Most tests build and import a workbook.


@pytest.fixture
def scenario(tmp_path):
    return ReviewScenario(tmp_path)


def make_entry(variable, action, dataset="DM", **extra_fields):
    return {"dataset": dataset, "variable": variable, "action": action, **extra_fields}


def assert_import_refused(scenario, file):
    result = run_cli("review", "import", file, scenario.specs)
    assert result.exit_code == 1
    assert not scenario.reviews.exists()
    return result.stderr


def test_statuses_and_comments_of_each_kind_of_row(scenario):
    before = {file: file.read_bytes() for file in scenario.specs.iterdir()}
    with scenario.review_workbook() as book:
        fill_row(book["DM"], "AGE", "Change requested", "Round,\r\ndo not truncate. ")
        fill_row(book["Working variables"], "MONTHS", " approved")
        fill_row(book["ADVS Row construction"], "weight", "Approved")
        fill_row(book["Row construction"], "ADSL", comment="Screen failures too?")
    assert scenario.read_entries() == [
        make_entry("AGE", "change requested"),
        make_entry("AGE", "comment", text="Round,\ndo not truncate."),
        {"dataset": "ADVS", "template": "weight", "action": "approved"},
        make_entry("MONTHS", "approved"),
        {"dataset": "ADSL", "template": "", "action": "comment", "text": "Screen failures too?"},
    ]
    assert {file: file.read_bytes() for file in before} == before


def test_unmodified_workbook_has_no_entries(scenario):
    assert "Nothing to import" in scenario.import_workbook(scenario.build())
    assert not scenario.reviews.exists()


@needs_libreoffice
def test_libreoffice_resave_produces_no_entries(tmp_path):
    build(EXAMPLE, tmp_path, ["xlsx"])
    parsed, _ = read_review_file(resave_with_libreoffice(tmp_path / "mapping-spec.xlsx"))
    assert (parsed.entries, parsed.unsupported_content) == ([], [])


def test_unknown_status_is_imported_as_comment(scenario):
    with scenario.review_workbook() as book:
        fill_row(book["DM"], "AGE", "Not approved")
    assert scenario.read_entries() == [
        make_entry("AGE", "comment", column=DECISION, text="Not approved")
    ]


@pytest.mark.parametrize(
    ("typed", "text"),
    [(12, "12"), (datetime.datetime(2030, 1, 2), "2030-01-02"), ("=1+1", "=1+1"), ("#N/A", "#N/A")],
)
def test_non_string_comment_is_imported_as_text(scenario, typed, text):
    with scenario.review_workbook() as book:
        cell = find_row(book["DM"], "AGE")[COMMENT]
        cell.number_format = "General"
        cell.value = typed
    assert scenario.read_entries() == [make_entry("AGE", "comment", text=text)]


def test_cell_edit_is_request_despite_approval(scenario):
    with scenario.review_workbook() as book:
        row = find_row(book["DM"], "COUNTRY")
        row["Variable Label"].value, row["Core"].value, row[STATUS].value = (
            "Land",
            "Req",
            "Approved",
        )
    assert scenario.read_entries() == [
        make_entry("COUNTRY", "approved"),
        make_entry("COUNTRY", "edited", column="Variable Label", was="Country", text="Land"),
        make_entry("COUNTRY", "edited", column="Core", text="Req"),
    ]
    row = find_row(scenario.build()["DM"], "COUNTRY")
    assert row[STATUS].value == "Change requested"
    assert "asks for Variable Label to read: Land" in row[COMMENT].value


def test_edited_name_cell_matches_its_row(scenario):
    with scenario.review_workbook() as book:
        find_row(book["DM"], "COUNTRY")["Variable Name"].value = "LAND"
    edit = make_entry("COUNTRY", "edited", column="Variable Name", was="COUNTRY", text="LAND")
    assert scenario.read_entries() == [edit]


def test_struck_out_text(scenario):
    with scenario.review_workbook() as book:
        find_row(book["DM"], "SEX")["Variable Label"].font = Font(strike=True)
        struck = TextBlock(InlineFont(strike=True), "try")
        find_row(book["DM"], "COUNTRY")["Variable Label"].value = CellRichText("Coun", struck)
    texts = [entry["text"] for entry in scenario.read_entries()]
    assert texts == ["[struck out: Sex]", "Coun[struck out: try]"]


def test_notes_and_threaded_comments(scenario):
    threaded = (
        "[Threaded comment]\n\nYour version of Excel allows you to read this threaded comment. "
        "Learn more: https://go.microsoft.com/fwlink/?linkid=870924\n\n"
        "Comment:\n    Why?\nReply:\n    See the protocol."
    )
    with scenario.review_workbook() as book:
        find_row(book["DM"], "AGE")[RULE].comment = Comment("At consent?", "A")
        find_row(book["DM"], "SEX")["Core"].comment = Comment(threaded, "tc={1}")
    assert scenario.read_entries() == [
        make_entry("AGE", "comment", column=RULE, text="At consent?"),
        make_entry("SEX", "comment", column="Core", text="Why?\nReply:\n    See the protocol."),
    ]


def test_text_outside_review_columns_is_imported(scenario):
    with scenario.review_workbook() as book:
        book["DM"]["A1"].comment = Comment("on a heading", "A")
        book["DM"]["Y1"] = "beside the headings"
        book["DM"]["Z3"] = "beside the table"
        book["DM"]["XFD1048576"] = "in the far corner"
        book["Cover"]["B90"] = "on the cover"
        find_row(book["Lookups"], "FIRST")["Choice"].value = "over a lookup"
        find_row(book["Codelists"], "F")["Decode"].value = "over a term"
        find_row(book["Revision history"], "DM")["Description"].comment = Comment(
            "on a revision", "A"
        )
        book.create_sheet("Mine")["C4"] = "on a new sheet"
    texts = [entry["text"] for entry in scenario.read_entries()]
    assert len(texts) == 9
    displayed = read_all_text([scenario.build("xlsx,md,html")["Issues"]])
    markdown = "".join(file.read_text("utf-8") for file in scenario.site.glob("markdown/*.md"))
    html = "".join(file.read_text("utf-8") for file in scenario.site.glob("*.html"))
    for text in texts:
        assert (displayed.count(text), text in markdown, text in html) == (1, True, True)


def test_text_boxes_are_read(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "boxes.xlsx") as book:
        book.add_worksheet().insert_textbox("B2", "Please\nexplain")
    content = (tmp_path / "boxes.xlsx").read_bytes()
    assert parse_workbook(content, tmp_path).text_boxes == ["Please\nexplain"]


def test_sorted_filtered_inserted_and_deleted_rows(scenario):
    with scenario.review_workbook() as book:
        sheet = book["DM"]
        fill_row(sheet, "AGE", "Approved")
        fill_row(sheet, "SEX", comment="hidden by a filter")
        rows = sorted(row for row in list(sheet.values)[1:] if row[0] != "COUNTRY")
        sheet.delete_rows(2, 10)
        for row in (rows[0], ["RACE", "Race", "Char"], [], *rows[1:]):
            sheet.append(row)
        sheet.row_dimensions[5].hidden = True
    added = "Variable Name: RACE; Variable Label: Race; Type: Char"
    assert scenario.read_entries() == [
        make_entry("AGE", "approved"),
        {"dataset": "DM", "about": "Sheet DM", "action": "inserted", "text": added},
        make_entry("SEX", "comment", text="hidden by a filter"),
        make_entry("COUNTRY", "deleted"),
    ]


def test_moved_inserted_deleted_and_renamed_columns_and_sheets(scenario):
    with scenario.review_workbook() as book:
        sheet = book["DM"]
        fill_row(sheet, "AGE", "Approved")
        sheet.delete_cols(get_headings(sheet).index("Length") + 1)
        sheet.insert_cols(2)
        sheet["B1"], sheet["B3"], sheet["C1"] = "My view", "fine", "Label"
        sheet.insert_rows(1, 2)
        sheet.title = "DM (done)"
        book.remove(book["ADSL"])
    assert [
        (entry["action"], entry.get("column"), entry.get("text"))
        for entry in scenario.read_entries()
    ] == [
        ("edited", "the heading Variable Label", "Label"),
        ("approved", None, None),
        ("comment", "My view", "fine"),
    ]


def test_continuation_rows_can_be_reviewed(scenario):
    scenario.edit_spec("dm.yaml", "'USA'", "'" + "word " * 900 + "'")
    with scenario.review_workbook() as book:
        fill_row(book["DM"], "COUNTRY (continued 2)", "Approved")
    assert scenario.read_entries() == [make_entry("COUNTRY", "approved")]


def test_reimport_adds_only_new_entries(scenario):
    book = scenario.build()
    fill_row(book["DM"], "AGE", "Approved")
    fill_row(book["DM"], "SEX", comment="Fine")
    scenario.import_workbook(book)
    first = scenario.reviews.read_bytes()
    assert "No new entries" in scenario.import_file(scenario.directory / "returned.xlsx")
    book["DM"].column_dimensions["A"].width = 50
    assert "No new entries" in scenario.import_workbook(book)
    assert scenario.reviews.read_bytes() == first
    for width, status in enumerate(("Change requested", "Approved"), 1):
        fill_row(book["DM"], "AGE", status)
        book["DM"].column_dimensions["A"].width = width
        scenario.import_workbook(book)
    actions = [entry["action"] for entry in scenario.read_entries()]
    assert actions == ["approved", "comment", "change requested", "cleared", "approved"]


@pytest.mark.parametrize("typed", ["{displayed}\nok", "ok {displayed}", "{displayed} ok", "ok"])
def test_second_round_imports_only_added_text(scenario, typed):
    with scenario.review_workbook() as book:
        fill_row(book["DM"], "AGE", "Approved", "First\nok")
        find_row(book["Revision history"], "DM")["Sign-off"].value = "Signed"
    with scenario.review_workbook("Reviewer B") as book:
        cell = find_row(book["DM"], "AGE")[COMMENT]
        cell.value = typed.format(displayed=cell.value)
    assert scenario.read_entries()[3:] == [make_entry("AGE", "comment", text="ok")]


def test_reviewer_name_precedence(scenario):
    def import_comment(comment, *options):
        fill_row(book["DM"], "AGE", comment=comment)
        book.save(file) if comment else None
        assert run_cli("review", "import", file, scenario.specs, *options).exit_code == 0
        return [review.reviewer for review in read_reviews(scenario.reviews)]

    book, file = scenario.build(), scenario.directory / "returned.xlsx"
    assert import_comment("one") == ["Unnamed reviewer"]
    assert import_comment(None, "--reviewer", "Reviewer A") == ["Reviewer A"]
    assert import_comment(None) == ["Reviewer A"]
    book.properties.lastModifiedBy = "reviewer.b@example.org"
    assert import_comment("two")[-1] == "reviewer.b"
    find_row(book["Revision history"], "DM")["Reviewer"].value = "Reviewer C"
    assert import_comment("three")[-1] == "Reviewer C"
    next(row for row in book["Cover"] if row[0].value == "Your name")[1].value = "Reviewer D"
    assert import_comment("four")[-1] == "Reviewer D"


def test_email_addresses_are_absent_from_output(scenario):
    with scenario.review_workbook("Reviewer A <a@example.org>") as book:
        fill_row(book["DM"], "AGE", comment="Ask b@example.org first")
        find_row(book["Revision history"], "DM")["Reviewer"].value = "c@example.org"
    displayed = read_all_text(scenario.build("xlsx,md,html"))
    assert "Ask (e-mail address removed) first" in displayed
    files = [file for file in scenario.site.rglob("*") if file.is_file()]
    assert not any(b"example.org" in file.read_bytes() for file in files)
    assert "example.org" not in displayed
    assert "Ask b@example.org first" in scenario.reviews.read_text("utf-8")


def write_review_file(scenario, **changes):
    answers = [
        {"topic": "task", "question": "Is it right?", "agree": False, "comment": "No <b>"},
        {"topic": "data", "question": "Is it real?", "agree": True, "comment": ""},
    ]
    content = {
        **{"format": "yamaa-docs-review", "version": 1, "study": "S1", "dataset": "DM"},
        **{"specs_version": "1", "fingerprint": "0", "reviewer": "Reviewer B"},
        **{"date": "2030-01-02", "answers": answers, **changes},
    }
    file = scenario.directory / "review.json"
    file.write_text(json.dumps(content), encoding="utf-8-sig")
    return file


def test_site_review_file_is_imported(scenario):
    for _ in range(2):
        scenario.import_file(write_review_file(scenario), reviewer="")
    book = scenario.build()
    (issue_row,) = list(book["Issues"].values)[1:]
    raised_by = "Reviewer B, 2030-01-02, on an earlier version"
    assert issue_row[2:5] == ("Is it right?", raised_by, "Disagreed: No <b>")
    assert list(book["Review log"].values)[1:] == [
        ("DM", "Reviewer B, 2030-01-02", "1", "Agreed, on an earlier version: Is it real?")
    ]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"version": 3}, "needs a newer yamaa-docs"),
        ({"format": "other"}, "not a review file"),
        ({"answers": [3]}, "`question` of the review file must be text"),
        ({"date": "2 Jan"}, "YYYY-MM-DD"),
        ({"study": "S2"}, "review of DM in the study S2, which is not here"),
    ],
)
def test_invalid_review_file_is_rejected(scenario, changes, message):
    assert message in assert_import_refused(scenario, write_review_file(scenario, **changes))


def test_renamed_study_is_named_on_import(scenario):
    file = write_review_file(scenario, study="S0")
    assert run_cli("review", "import", file, scenario.specs, "--study", "S1").exit_code == 0
    assert len(scenario.read_entries()) == 2


def test_reviews_are_stored_per_study(tmp_path):
    write_files(tmp_path / "all", {"a/specs/dm.yaml": DM, "b/specs/dm.yaml": DM})
    build(tmp_path / "all", tmp_path / "site", ["xlsx"])
    book = openpyxl.load_workbook(tmp_path / "site/b-specs/mapping-spec.xlsx")
    fill_row(book["DM"], "AGE", "Approved")
    book.save(tmp_path / "back.xlsx")
    assert run_cli("review", "import", tmp_path / "back.xlsx", tmp_path / "all").exit_code == 0
    assert list(tmp_path.rglob("reviews.yaml")) == [tmp_path / "all/b/specs/reviews.yaml"]


def test_unnamed_study_in_renamed_directory_matches_by_rules(tmp_path):
    scenario = ReviewScenario(tmp_path, {"dm.yaml": DM})
    book = scenario.build()
    fill_row(book["DM"], "AGE", "Approved")
    book.save(tmp_path / "back.xlsx")
    write_files(tmp_path, {"clone/dm.yaml": DM, "other/dm.yaml": DM.replace("RAW.AGE", "RAW.X")})
    results = [
        run_cli("review", "import", tmp_path / "back.xlsx", tmp_path / n)
        for n in ("clone", "other")
    ]
    assert [result.exit_code for result in results] == [0, 1]


def test_projects_in_one_directory_have_separate_reviews(tmp_path):
    other = STUDY["project.yaml"].replace("S1", "S2")
    scenario = ReviewScenario(tmp_path, STUDY | {"other.yaml": other})
    scenario.import_file(write_review_file(scenario))
    assert "Is it right?" in run_cli("review", "status", scenario.specs / "project.yaml").output
    assert "No review" in run_cli("review", "status", scenario.specs / "other.yaml").output


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is not an Excel workbook"),
        (b"Variable Name,Review status\n", "save it as an unprotected Excel Workbook"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "protected by a password"),
        (b'{"format": ', "back.xlsx:1:12: the review file is damaged"),
    ],
)
def test_unsupported_file_type_is_rejected(scenario, content, message):
    (scenario.directory / "back.xlsx").write_bytes(content)
    assert message in assert_import_refused(scenario, scenario.directory / "back.xlsx")


def test_missing_file_and_non_xlsx_zip_are_rejected(scenario):
    assert "cannot be read" in assert_import_refused(scenario, scenario.directory / "back.xlsx")
    with zipfile.ZipFile(scenario.directory / "back.xlsx", "w") as archive:
        archive.writestr("content.xml", "<x/>")
    assert "is not a valid .xlsx file" in assert_import_refused(
        scenario, scenario.directory / "back.xlsx"
    )


def test_oversized_workbook_is_rejected(scenario, monkeypatch):
    scenario.build()
    monkeypatch.setattr(limits, "WORKBOOK_UNPACKED_BYTES", scenario.workbook.stat().st_size)
    assert "unpacks to over the limit" in assert_import_refused(scenario, scenario.workbook)


@pytest.mark.parametrize(
    ("cell", "value", "message"),
    [("A1", None, "lacks the hidden"), ("A3", "AAAA", "damaged hidden"), ("B1", "4", "newer")],
)
def test_unreadable_hidden_sheet_is_rejected(scenario, cell, value, message):
    book = scenario.build()
    book["yamaa-docs"][cell] = value
    book.save(scenario.directory / "back.xlsx")
    assert message in assert_import_refused(scenario, scenario.directory / "back.xlsx")


def test_version_1_of_the_hidden_sheet_is_read(scenario):
    book = openpyxl.Workbook()
    book.active.title = "DM"
    book.active.append(["Variable Name", STATUS])
    book.active.append(["AGE", "Approved"])
    hidden = book.create_sheet("yamaa-docs")
    packed = (
        "eJyLVgo2VNJRUALhMiARHa3k4guilfISc1NBokWpZZmp5fHFJYklpcVKsSCpsMSizMSknFQFP6iaILAa"
        "BSQ1BiACZphSGVQDiO3o7gpSoZQGtgXEA1kfCwYAKMsn1g=="
    )
    for row in (["yamaa-docs-workbook", "1"], ["remark"], [packed]):
        hidden.append(row)
    scenario.import_workbook(book)
    assert read_reviews(scenario.reviews)[0].entries == (
        ReviewEntry(ReviewSubject("DM", "variable", "AGE"), "approved", fingerprint="f"),
    )


def test_interrupted_import_leaves_reviews_intact(scenario, monkeypatch):
    with scenario.review_workbook() as book:
        fill_row(book["DM"], "AGE", "Approved")
    before = {file: file.read_bytes() for file in scenario.specs.iterdir()}

    def raise_disk_full(path, content):
        path.write_text("half")
        raise OSError(28, "No space left on device")

    file = write_review_file(scenario)
    monkeypatch.setattr("pathlib.Path.write_bytes", raise_disk_full)
    assert "cannot be written: No space" in run_cli("review", "import", file, scenario.specs).stderr
    assert {file: file.read_bytes() for file in scenario.specs.iterdir()} == before


def test_concurrent_imports_are_serialized(scenario, monkeypatch):
    monkeypatch.setattr("yamaa_docs.common.locking.LOCK_TIMEOUT_SECONDS", 0)
    with FileLock(scenario.specs / ".reviews.yaml.lock"):
        assert "another import is writing here" in assert_import_refused(
            scenario, write_review_file(scenario)
        )


def test_stale_lock_file_does_not_block_import(scenario):
    (scenario.specs / ".reviews.yaml.lock").touch()
    scenario.import_file(write_review_file(scenario))
    assert len(scenario.read_entries()) == 2
    assert not (scenario.specs / ".reviews.yaml.lock").exists()


def test_strict_open_xml_is_rejected_with_hint(scenario):
    scenario.build()
    transitional = b"schemas.openxmlformats.org/officeDocument/2006/relationships"
    strict = b"purl.oclc.org/ooxml/officeDocument/relationships"
    edit_zip_member(scenario.workbook, "_rels/.rels", transitional, strict)
    message = assert_import_refused(scenario, scenario.workbook)
    assert "is a Strict Open XML Spreadsheet; open it and save it as an unprotected" in message


@pytest.mark.parametrize("print_titles", [b"#N/A", b"DM!#REF!"])
def test_invalid_print_titles_do_not_stop_an_import(scenario, print_titles):
    book = scenario.build()
    fill_row(book["DM"], "AGE", "Approved")
    book.save(scenario.workbook)
    edit_zip_member(scenario.workbook, "xl/workbook.xml", rb"'DM'!\$1:\$1", print_titles)
    scenario.import_file(scenario.workbook)
    assert scenario.read_entries() == [make_entry("AGE", "approved")]


@pytest.mark.skipif(sys.platform == "win32", reason="TZ does not set the time zone on Windows")
@pytest.mark.parametrize(("time_zone", "expected"), [("PST8", "01"), ("JST-9", "02")])
def test_review_date_uses_local_time_zone(scenario, time_zone, expected):
    book = scenario.build()
    fill_row(book["DM"], "AGE", "Approved")
    book.save(scenario.workbook)
    edit_zip_member(
        scenario.workbook, "docProps/core.xml", rb"[\d-]{10}T[\d:]+Z", b"2030-01-02T03:00:00Z"
    )
    command = [sys.executable, "-m", "yamaa_docs", "review", "import", scenario.workbook]
    subprocess.run([*command, scenario.specs], check=True, env=os.environ | {"TZ": time_zone})
    assert read_reviews(scenario.reviews)[0].date == f"2030-01-{expected}"


def test_comment_is_shown_as_typed_in_every_format(scenario):
    comment = "The unit must be mg /kg/day, not ~120/80"
    with scenario.review_workbook() as book:
        fill_row(book["DM"], "AGE", comment=comment)
    assert comment in read_all_text(scenario.build("xlsx,md,html"))
    assert comment in (scenario.site / "dm.html").read_text("utf-8")
    markdown = (scenario.site / "markdown/dm.md").read_text("utf-8")
    assert comment in MarkdownIt("gfm-like", {"linkify": False}).render(markdown)
    assert comment in run_cli("review", "status", scenario.specs).output


@settings(derandomize=True, max_examples=150, suppress_health_check=list(HealthCheck))
@given(st.text(min_size=1))
@example("1e99999999999999")
@example("0o17")
@example(" a\n\n b \n")
@example("null")
@example("a\n\n")
def test_arbitrary_text_round_trips_through_reviews_file(tmp_path, text):
    entry = ReviewEntry(
        ReviewSubject("DM", "about", text), "edited", text, text, text, text, text, text
    )
    reviews = [Review(text, "2030-01-02", text, (entry,), id=text)]
    file = tmp_path / "reviews.yaml"
    file.unlink(missing_ok=True)
    for count in (1, 2, 3):  # the first creates the file; the others edit it
        write_reviews(file, reviews * count)
        assert read_reviews(file) == reviews * count
