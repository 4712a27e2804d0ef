"""The selection of preview rows by subject."""

import pytest
from playwright.sync_api import expect

import yamaa_docs
from tests.support.common import EXAMPLE
from tests.support.site_pages import (
    build_site,
    find_texts,
    launch_chromium,
    needs_browser,
    open_browser_session,
    parse_page,
)
from yamaa_docs.attachments import previews


def build_preview_page(tmp_path, input_ids, output_ids, input_field="SUBJECT"):
    files = {
        "raw.csv": f"{input_field},AGE\n" + "".join(f"{value},1\n" for value in input_ids),
        "dm.csv": "USUBJID,AGE\n" + "".join(f"{value},1\n" for value in output_ids),
        "yamaa-docs.yaml": "site: {preview_rows: 4}",
    }
    return build_site(tmp_path, files, with_data=True) / "dm.html"


def read_tables(path):
    """Return the first column and the note of the input and of the output."""
    return [
        (find_texts(file, ".//td[1]"), *find_texts(file, "p[@class='subject-note']"))
        for file in parse_page(path).xpath("//*[@id='tab-data']/*[@class='file']")
    ]


def test_tables_show_all_rows_of_same_subjects(tmp_path):
    path = build_preview_page(tmp_path, "43214321", ["A-1", "A-2", "A-3", "A-4", "A-1"])
    assert read_tables(path) == [
        (["2", "1", "2", "1"], "All rows of 2 subjects."),
        (["A-1", "A-2", "A-1"], "All rows of 2 subjects."),
    ]


def test_subject_over_row_limit_is_truncated(tmp_path):
    assert read_tables(build_preview_page(tmp_path, "2111111", ["A-1", "A-2"])) == [
        (["1"] * 4, "The first rows of 1 subject."),
        (["A-1"], "All rows of 1 subject."),
    ]


def test_table_without_subject_column_says_so(tmp_path):
    (values, note), _ = read_tables(build_preview_page(tmp_path, "123456", ["A-1"], "CODE"))
    assert values == list("1234") and "there is no subject column" in note


def test_suffix_shared_with_unshown_subject_is_ambiguous(tmp_path):
    path = build_preview_page(tmp_path, "7", ["A-7", "A-1", "A-2", "A-3", "B-7"])
    assert read_tables(path)[0] == (
        ["7"],
        "No SUBJECT shown here matches a subject in another table.",
    )


def test_subjects_come_from_prefix_of_large_file(tmp_path, monkeypatch):
    monkeypatch.setattr(previews, "_MAX_COUNTED_BYTES", 100)
    monkeypatch.setattr(previews, "_PREFIX_BYTES", 30)
    path = build_preview_page(tmp_path, "9876" + "1" * 50, [f"A-{n}" for n in range(1, 10)])
    (input_ids, note), (output_ids, _) = read_tables(path)
    assert (input_ids, output_ids) == (list("9876"), ["A-6", "A-7", "A-8", "A-9"])
    assert note.startswith("Only the start of the file is read")


@pytest.mark.slow
def test_example_shows_output_rows_for_each_vital_signs_subject(tmp_path):
    site = yamaa_docs.build(EXAMPLE, tmp_path, ["html"], with_data=True).folder
    tables = parse_page(site / "vs.html").xpath("//table[contains(@class, 'records')]")
    input_ids, *_, output_ids = (set(table.xpath(".//@data-subject-id")) for table in tables)
    assert len(input_ids) > 1 and input_ids == output_ids


@needs_browser
def test_table_without_rows_of_marked_subject_says_so(tmp_path):
    path = build_preview_page(tmp_path, "12", ["A-1"])
    with launch_chromium() as browser, open_browser_session(browser) as session:
        page = session.open(path, "#tab-data")
        page.get_by_role("button", name="2", exact=True).click()
        expect(page.locator(".subject-note")).to_have_text(["", "No row of subject 2."])
        page.get_by_role("button", name="1", exact=True).click()
        expect(page.locator(".marked .subject")).to_have_text(["1", "A-1"])
        expect(page.locator(".subject-note")).to_have_text(["", ""])
