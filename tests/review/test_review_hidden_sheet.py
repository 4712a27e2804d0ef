"""The hidden sheet stores digests in place of text, and earlier versions still import."""

import base64
import re
import zlib
from contextlib import suppress

import openpyxl
import pytest

from tests.support.review_scenarios import (
    COMMENT,
    RULE,
    STATUS,
    TITLED_STUDY,
    VERSION_1_WORKBOOK,
    VERSION_2_WORKBOOK,
    ReviewScenario,
    find_row,
    get_headings,
    read_all_text,
)
from yamaa_docs.review.parsers.cell_digests import DIGEST_BYTES

LAYOUT = "layout: {mapping: {add: [{title: Internal owner, text: Vendor team}, Sponsor note]}}\n"


@pytest.fixture
def scenario(tmp_path):
    return ReviewScenario(tmp_path, TITLED_STUDY)


def read_payload(book):
    chunks = (row[0] for row in book["yamaa-docs"].iter_rows(min_row=3, values_only=True))
    payload = base64.b64decode("".join(chunks))
    with suppress(zlib.error):
        return zlib.decompress(payload)
    return payload


def list_digests(book):
    digests = read_payload(book).partition(b"]}]}\n")[2]
    return [digests[n : n + DIGEST_BYTES] for n in range(0, len(digests), DIGEST_BYTES)]


def list_new_entries(scenario):
    return [
        (entry["action"], entry.get("column"), entry.get("was"), entry.get("text"))
        for entry in scenario.read_entries()[1:]
    ]


def test_no_cell_text_or_column_title_is_stored(scenario):
    scenario.edit_spec("yamaa-docs.yaml", "title:", LAYOUT + "title:")
    book = scenario.build()
    for text in ("Age in Years", "RAW.AGE", "Internal owner", "Vendor team", "As collected", RULE):
        assert text in read_all_text(book)
        assert text.encode() not in read_payload(book)


def test_digests_are_unique_within_and_across_workbooks(scenario):
    digests = list_digests(scenario.build())
    scenario.edit_spec("dm.yaml", "label: Race", "label: Ethnic Origin")
    digests += list_digests(scenario.build())
    assert len(set(digests)) == len(digests) > 200


def test_hidden_sheet_does_not_depend_on_zlib(scenario, monkeypatch):
    expected = list(scenario.build()["yamaa-docs"].values)
    scenario.workbook.unlink()
    compress = zlib.compress
    monkeypatch.setattr(zlib, "compress", lambda data, level=-1: compress(data, 0))
    assert list(scenario.build()["yamaa-docs"].values) == expected


def test_replacement_inside_the_hidden_sheet_is_detected(scenario):
    book = scenario.build()
    cell = book["yamaa-docs"]["A3"]
    cell.value = cell.value[:-40] + cell.value[-40:].swapcase()
    with pytest.raises(AssertionError, match="damaged hidden sheet"):
        scenario.import_workbook(book)


def test_added_columns_are_read_after_column_deletion(scenario):
    scenario.edit_spec("yamaa-docs.yaml", "title:", LAYOUT + "title:")
    with scenario.review_workbook() as book:
        book["DM"].delete_cols(get_headings(book["DM"]).index(RULE) + 1)
        row = find_row(book["DM"], "AGE")
        row["Internal owner"].value, row["Sponsor note"].value = "Sponsor", "Check"
    assert list_new_entries(scenario) == [
        ("edited", "Internal owner", "Vendor team", "Sponsor"),
        ("comment", "Sponsor note", None, "Check"),
    ]


def test_old_text_is_omitted_after_spec_change(scenario):
    book = scenario.build()
    find_row(book["DM"], "AGE")["Variable Label"].value = None
    find_row(book["DM"], "RACE")["Variable Label"].value = "Origin of Subject"
    book["DM"]["B1"] = "Caption"
    scenario.edit_spec("dm.yaml", "Age in Years", "Age at Consent")
    scenario.edit_spec(
        "yamaa-docs.yaml", "title:", "layout: {mapping: {rename: {label: Text}}}\ntitle:"
    )
    scenario.import_workbook(book)
    assert list_new_entries(scenario) == [
        ("edited", "a heading", None, "Caption"),
        ("edited", "Caption", None, None),
        ("edited", "Caption", "Race", "Origin of Subject"),
    ]
    displayed = read_all_text(scenario.build())
    assert re.search(r"asks to clear Caption\.$", displayed, re.MULTILINE)
    assert "Asks for a heading to read: Caption" in displayed


def test_edit_import_is_idempotent_after_spec_change(scenario):
    book = scenario.build()
    find_row(book["DM"], "AGE")["Variable Label"].value = "Age at Consent"
    scenario.import_workbook(book)
    scenario.edit_spec("dm.yaml", "Age in Years", "Age at Consent")
    book["DM"].column_dimensions["A"].width = 50
    assert "No new entries" in scenario.import_workbook(book)
    book.save(scenario.workbook)
    scenario.build()
    assert list_new_entries(scenario) == [
        ("edited", "Variable Label", "Age in Years", "Age at Consent")
    ]


def test_copied_sheet_messages_match_without_reviews_file(scenario):
    book = scenario.build()
    sheet = book.copy_worksheet(book["DM"])
    find_row(sheet, "SEX")[COMMENT].value += " Agreed"
    scenario.edit_spec("reviews.yaml", "As collected", "Corrected by hand")
    scenario.import_workbook(book)
    assert list_new_entries(scenario) == [("comment", None, None, "Agreed")]


def test_version_1_manifest_provides_old_text(scenario):
    book = openpyxl.load_workbook(VERSION_1_WORKBOOK)
    assert book["yamaa-docs"]["B1"].value == "1"
    find_row(book["DM"], "AGE")["Variable Label"].value = "Age"
    find_row(book["DM"], "SEX")[COMMENT].value += "\nAgreed"
    find_row(book["DM"], "RACE")[STATUS].value = "Approved"
    scenario.edit_spec("dm.yaml", "Age in Years", "Age at Consent")
    scenario.import_workbook(book)
    assert list_new_entries(scenario) == [
        ("edited", "Variable Label", "Age in Years", "Age"),
        ("comment", None, None, "Agreed"),
        ("approved", None, None, None),
    ]


def test_version_2_is_read(scenario):
    book = openpyxl.load_workbook(VERSION_2_WORKBOOK)
    assert book["yamaa-docs"]["B1"].value == "2"
    find_row(book["DM"], "AGE")[STATUS].value = "Change requested"
    find_row(book["DM"], "SEX")[COMMENT].value += "\nAgreed"
    find_row(book["DM"], "RACE")["Variable Label"].value = "Origin"
    scenario.import_workbook(book)
    assert [(issue["variable"], issue["text"]) for issue in scenario.read_issues()] == [
        ("SEX", "As collected"),
        ("AGE", "Requested a change."),
        ("SEX", "Agreed"),
        ("RACE", "Origin"),
    ]
