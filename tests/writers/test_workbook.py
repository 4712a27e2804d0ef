"""The mapping workbook, and the `WorkbookWriter` that every Excel output uses."""

import json
import re
import subprocess
import sys
from datetime import datetime
from io import BytesIO
from os import environ
from zipfile import ZipFile

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.common import DM, EXAMPLE, PILOT3, needs_shared
from tests.support.review_scenarios import (
    COMMENT,
    DECISION,
    RULE,
    STATUS,
    ReviewScenario,
    find_row,
    get_headings,
    needs_libreoffice,
    read_all_text,
    resave_with_libreoffice,
)
from yamaa_docs import build
from yamaa_docs.common.control_characters import escape_control_characters
from yamaa_docs.describe.conventions import INFERRED_ORIGIN_NOTE, list_conventions
from yamaa_docs.review.parsers.xlsx_cells import parse_workbook
from yamaa_docs.services.build import load_publication
from yamaa_docs.services.import_review import read_review_file
from yamaa_docs.sheets.tables import render_cell_text
from yamaa_docs.writers.workbook.book import TextRun, WorkbookCell, WorkbookWriter
from yamaa_docs.writers.workbook.styles import NOTE

pytestmark = pytest.mark.slow

TIME = datetime(2030, 1, 2)


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    return ReviewScenario(tmp_path_factory.mktemp("study")).build()


@pytest.fixture(scope="module")
def example_file(tmp_path_factory):
    directory = tmp_path_factory.mktemp("example")
    build(EXAMPLE, directory, ["xlsx"])
    return directory / "mapping-spec.xlsx"


def get_linked_row(book, cell):
    name, number = re.fullmatch(r"'(.+)'!A(\d+)", cell.hyperlink.location).groups()
    return name, [actual.value for actual in book[name][number]]


def test_sheet_names_and_order(book):
    assert [sheet.title for sheet in book if sheet.sheet_state == "visible"] == [
        *("Cover", "Dataset", "DM", "ADSL", "ADVS", "ADVS Row construction", "Working variables"),
        *("Row construction", "Lookups", "Codelists", "Checks", "Sources", "Revision history"),
    ]


def test_mapping_sheet_headings(book):
    assert get_headings(book["DM"]) == [
        *("Variable Name", "Variable Label", "Type", "Length", "Controlled Terms or Format"),
        *("Origin", "Core", RULE, "Variable Type", "Variable Order", "Comments for Define"),
        *("Details", "Source", "See also", STATUS, DECISION, COMMENT),
    ]
    assert get_headings(book["ADSL"]) == [
        *("Dataset Name", "Variable Name", "Variable Label", "Type", "Codelist/Controlled Terms"),
        *("Core", "Computational Method", "Origin", "Details", "Source", "See also"),
        *(STATUS, DECISION, COMMENT),
    ]
    assert [row[0] for row in book["DM"].values][1:] == ["USUBJID", "AGE", "SEX", "COUNTRY"]


def test_mapping_sheet_is_frozen_filtered_wrapped_and_set_up_to_print(book):
    sheet = book["DM"]
    assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("B2", "A1:Q5")
    assert all(cell.alignment.wrap_text for row in sheet for cell in row)
    assert (sheet.print_title_rows, sheet.page_setup.orientation) == ("$1:$1", "landscape")
    assert sheet.sheet_properties.pageSetUpPr.fitToPage
    (choice,) = sheet.data_validations.dataValidation
    assert (str(choice.sqref), choice.formula1) == ("P2:P5", '"Approved,Change requested"')
    assert find_row(sheet, "AGE")["Origin"].font.italic


def test_cover_content(book):
    text = "\n".join(str(value) for row in book["Cover"].values for value in row)
    assert all(
        part in text
        for part in (INFERRED_ORIGIN_NOTE, list_conventions([])[0].text, "Specs version")
    )
    links = [row[0] for row in book["Cover"] if row[0].hyperlink]
    assert [get_linked_row(book, cell)[0] for cell in links] == book.sheetnames[1:-1]


def test_codelists_and_working_variables_link_to_their_definitions(book):
    terms = find_row(book["DM"], "SEX")["Controlled Terms or Format"]
    assert get_linked_row(book, terms) == ("Codelists", ["Sex", "F", "Female", None, None, None])
    name, row = get_linked_row(book, find_row(book["DM"], "AGE")["See also"])
    assert (name, row[:2]) == ("Working variables", ["DM", "MONTHS"])


def test_lookups_joins_and_sources_link_to_their_definitions(example_file):
    book = openpyxl.load_workbook(example_file)
    name, row = get_linked_row(book, find_row(book["LB"], "LBORRES")["See also"])
    assert (name, row[:2]) == ("Lookups", ["LB", "FINAL_RUN"])
    age_row = find_row(book["ADAE"], "AGE")
    name, row = get_linked_row(book, age_row["See also"])
    assert (name, row[:2]) == ("Dataset", ["ADAE", "Input ADSL"])
    name, row = get_linked_row(book, age_row["Source"])
    assert (name, row[:2]) == ("ADSL", ["ADSL", "AGE"])


def test_every_cell_of_every_sheet_is_in_the_workbook(example_file):
    (study,) = load_publication(EXAMPLE)[0].studies
    text = read_all_text(openpyxl.load_workbook(example_file))
    rows = (
        row for built in study.datasets.values() for s in built.sheets for row in s.iterate_rows()
    )
    cells = {render_cell_text(cell) for row in rows for cell in row.cells}
    assert len(cells) > 500
    assert [cell for cell in cells if cell.count("\n") < 5 and cell not in text] == []


def test_workbook_is_reproducible_across_processes(example_file, tmp_path):
    command = [sys.executable, "-m", "yamaa_docs", "build", EXAMPLE, "--format", "xlsx"]
    reviewer_entries = environ | {"PYTHONHASHSEED": "7", "TZ": "Asia/Tokyo"}
    subprocess.run(
        [*command, "-o", tmp_path], check=True, env=reviewer_entries, capture_output=True
    )
    assert (tmp_path / "mapping-spec.xlsx").read_bytes() == example_file.read_bytes()


def test_workbook_bytes_do_not_depend_on_the_operating_system(monkeypatch):
    def write_workbook(platform, line_separator):
        book = WorkbookWriter(TIME)
        book.add_sheet("Terms", [20]).append_row(["two\nlines"])
        with monkeypatch.context() as patch:
            patch.setattr("sys.platform", platform)
            patch.setattr("os.linesep", line_separator)
            return book.to_bytes()

    content = write_workbook("win32", "\r\n")
    assert content == write_workbook("linux", "\n")
    with ZipFile(BytesIO(content)) as archive:
        assert not any(b"\r" in archive.read(name) for name in archive.namelist())


SPECIAL_TEXTS = [
    "=1+1",
    "{=A1}",
    "#N/A",
    "https://example.org",
    "007",
    "<r>]]>&",
    "_x000D_",
    "a\x0b\ufffe",
]


@pytest.mark.parametrize("label", SPECIAL_TEXTS)
def test_label_is_stored_as_text_and_not_imported_as_edit(tmp_path, label):
    scenario = ReviewScenario(
        tmp_path, {"dm.yaml": DM.replace("label: Age", f"label: {json.dumps(label)}")}
    )
    cell = find_row(scenario.build()["DM"], "AGE")["Variable Label"]
    assert (cell.value, cell.data_type, cell.hyperlink) == (
        escape_control_characters(label),
        "s",
        None,
    )
    assert read_review_file(scenario.workbook)[0].entries == []


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.text(), st.text())
def test_arbitrary_text_round_trips_through_workbook(first, second):
    built = WorkbookWriter(TIME, first, second)
    page = built.add_sheet(first, [40, 40])
    page.configure_printing(first, second)
    page.append_row(
        [f"<{first}>", WorkbookCell((TextRun(f"<{first}"), TextRun(f"{second}>", NOTE)))],
        keep_together=True,
    )
    (sheet,) = parse_workbook(built.to_bytes(), None).sheets
    assert sheet.rows[0].cells == {
        0: escape_control_characters(f"<{first}>"),
        1: escape_control_characters(f"<{first}{second}>"),
    }


@pytest.mark.parametrize("text", ["word " * 9000, "x" * 40000, "a\n" * 300, "😀" * 17000], ids=len)
def test_long_text_continues_in_further_rows(text):
    built = WorkbookWriter(TIME)
    built.add_sheet("Long", [20, 60]).append_row(
        ["AGE", WorkbookCell((TextRun(text), TextRun("end", NOTE)))], label_column=0
    )
    sheet = openpyxl.load_workbook(BytesIO(built.to_bytes())).active
    *cut, last = [row[1] for row in sheet.values]
    assert all(part.endswith("\n(continued below)") for part in cut)
    marker = "(continued below)" if "\n" in text else "\n(continued below)"
    assert "".join(part.removesuffix(marker) for part in cut) + last == text + "end"
    assert [row[0] for row in sheet.values][:2] == ["AGE", "AGE (continued 1)"]
    assert max(row.height for row in sheet.row_dimensions.values()) < 409
    assert max(row[1].count("\n") for row in sheet.values) < 253


def test_long_rule_is_split_between_list_items():
    item = "- A template makes a row where:\n" + "   - a condition, of " + "many words " * 9 + "\n"
    item += "   - another\n" * 7
    built = WorkbookWriter(TIME)
    built.add_sheet("Long", [20, 60]).append_row(["AVISIT", (item * 3).strip()], label_column=0)
    assert list(openpyxl.load_workbook(BytesIO(built.to_bytes())).active.values) == [
        ("AVISIT", item * 2 + "(continued below)"),
        ("AVISIT (continued)", item.strip()),
    ]


def test_sheet_names_are_valid_in_excel():
    built = WorkbookWriter(TIME)
    names = ["DM", "dm", "History", "a/b:'", "x" * 40, "X" * 31, ""]
    assert [built.add_sheet(name, []).name for name in names] == [
        *("DM", "dm (2)", "History (2)", "a_b__", "x" * 31, "X" * 27 + " (2)", "Sheet"),
    ]


def find_clipped_rows(file, directory):
    """Return the rows whose automatic height in LibreOffice exceeds the written height."""
    built_workbook, autofit_workbook = (
        openpyxl.load_workbook(file, rich_text=True) for _ in range(2)
    )
    for sheet in autofit_workbook:
        for row in sheet.row_dimensions.values():
            row.height = None
    autofit_workbook.save(directory / "free.xlsx")
    # It fits the rows when it opens a file of its own format.
    fitted = openpyxl.load_workbook(
        resave_with_libreoffice(resave_with_libreoffice(directory / "free.xlsx", "ods"))
    )
    heights = [
        (sheet.title, number, sheet.row_dimensions[number].height or 15, row.height)
        for sheet in built_workbook.worksheets[:-1]
        for number, row in fitted[sheet.title].row_dimensions.items()
        if number <= sheet.max_row
    ]
    assert max(needed for *_, needed in heights) > 100, "LibreOffice did not fit the rows"
    return [row for row in heights if row[3] > row[2]]


@needs_libreoffice
@needs_shared
def test_no_row_of_pilot_3_is_clipped(tmp_path):
    build(PILOT3 / "submission", tmp_path, ["xlsx"])
    assert find_clipped_rows(tmp_path / "mapping-spec.xlsx", tmp_path) == []
