"""Builds and imports preserve manual edits to workbooks and reviews.yaml."""

from textwrap import dedent
from zipfile import ZipFile

import pytest
import xlsxwriter
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.chart import BarChart
from openpyxl.comments import Comment
from openpyxl.styles import Color, Font, PatternFill

from tests.support.common import DM, run_cli
from tests.support.review_scenarios import (
    ReviewScenario,
    fill_row,
    needs_libreoffice,
    resave_with_libreoffice,
)
from yamaa_docs.review.parsers.template_baseline import TemplateBaseline
from yamaa_docs.review.parsers.xlsx_cells import parse_workbook
from yamaa_docs.review.store import read_reviews


@pytest.fixture
def scenario(tmp_path):
    return ReviewScenario(tmp_path, {"dm.yaml": DM})


def assert_never_overwritten(scenario, content_kind):
    expected = scenario.workbook.read_bytes()
    assert f"its {content_kind} cannot be imported" in scenario.import_file(scenario.workbook)
    scenario.edit_spec("dm.yaml", "RAW.AGE", "RAW.YEARS")
    result = run_cli("build", scenario.specs, "-o", scenario.site, "--format", "xlsx")
    assert (result.exit_code, scenario.workbook.read_bytes()) == (1, expected)
    assert f"holds {content_kind}, which cannot be imported" in result.stderr


@pytest.mark.parametrize(
    ("part_name", "content_kind"),
    [
        ("xl/media/image1.png", "pictures"),
        ("xl/embeddings/oleObject1.bin", "embedded objects"),
        ("xl/ink/ink1.xml", "drawings"),
        ("xl/futureFeature/part1.xml", "other objects"),
    ],
)
def test_unsupported_part_blocks_overwrite(scenario, part_name, content_kind):
    scenario.build()
    with ZipFile(scenario.workbook, "a") as archive:
        archive.writestr(part_name, "content")
    assert_never_overwritten(scenario, content_kind)


@pytest.mark.parametrize(
    ("attribute", "value", "content_kind"),
    [
        ("fill", PatternFill("solid", "FFFF00"), "cell colours"),
        ("fill", PatternFill("solid", Color(theme=5)), "cell colours"),
        ("font", Font(color="FF0000"), "text colours"),
        ("value", CellRichText("A", TextBlock(InlineFont(color="FF0000"), "ge")), "text colours"),
        ("hyperlink", "https://example.org/protocol", "links"),
    ],
)
def test_marked_cell_blocks_overwrite(scenario, attribute, value, content_kind):
    book = scenario.build()
    setattr(book["DM"]["B3"], attribute, value)
    book.save(scenario.workbook)
    assert_never_overwritten(scenario, content_kind)


def test_chart_blocks_overwrite(scenario):
    book = scenario.build()
    book["DM"].add_chart(BarChart(), "A9")
    book.save(scenario.workbook)
    assert_never_overwritten(scenario, "charts")


def test_shape_is_unsupported_content(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "shape.xlsx") as book:
        book.add_worksheet().insert_textbox("B2", "")
    returned = parse_workbook((tmp_path / "shape.xlsx").read_bytes(), tmp_path)
    assert returned.inventory.find_unsupported_content(TemplateBaseline()) == ["drawings"]


@needs_libreoffice
def test_imported_note_allows_overwrite(scenario):
    book = scenario.build()
    book["DM"]["B3"].comment = Comment("Why?", "A")
    book.save(scenario.directory / "note.xlsx")
    resave_with_libreoffice(scenario.directory / "note.xlsx").replace(scenario.workbook)
    scenario.import_file(scenario.workbook)
    assert scenario.build()["DM"]["B3"].comment is None


REVIEWS_LAYOUTS = {
    "block": """\
        # note 1
        format: yamaa-docs-reviews  # note 2 é
        version: 1
        reviews:
        # note 3
        - reviewer: B  # note 4
          date: '2020-01-02'
          entries:
          - about: X
            action: comment
            text: |-  # note 5
              # not a note
          # note 6""",
    "indented, not last": """\
        format: yamaa-docs-reviews
        reviews:
            - {reviewer: B, date: '2020-01-02', entries: []}  # note 1
        # note 2
        version: 1
        ...
        # note 3
        """,
    "empty": "format: yamaa-docs-reviews\nversion: 1\nreviews: []  # note 1\n# note 2\n",
    "null": "format: yamaa-docs-reviews\nreviews:  # note 1\nversion: 1\n",
    "absent": "format: yamaa-docs-reviews\nversion: 1  # note 1",
    "flow": "{format: yamaa-docs-reviews, version: 1, reviews: [  # note 1\n]}  # note 2\n",
    "only notes": "# note 1",
}


@pytest.mark.slow
@pytest.mark.parametrize("layout", REVIEWS_LAYOUTS)
def test_import_and_reviewer_rename_preserve_yaml_comments(scenario, layout):
    text = dedent(REVIEWS_LAYOUTS[layout])
    scenario.reviews.write_text(text, encoding="utf-8-sig", newline="\r\n")
    earlier_reviews = read_reviews(scenario.reviews)
    book = scenario.build()
    fill_row(book["DM"], "AGE", comment="Two\nlines")
    scenario.import_workbook(book, reviewer="")
    scenario.import_file(scenario.directory / "returned.xlsx", "Reviewer: #1")
    *reviews, added = read_reviews(scenario.reviews)
    assert reviews == earlier_reviews
    assert (added.reviewer, added.name_assumed) == ("Reviewer: #1", False)
    assert added.entries[0].text == "Two\nlines"
    content = scenario.reviews.read_bytes()
    assert content.count(b"# note") == text.count("# note")
    assert content.startswith(b"\xef\xbb\xbf")
    assert content.count(b"\r\n") == (content.count(b"\n") if "\n" in text else 0)


def test_inferred_reviewer_rename_preserves_yaml_comments(scenario):
    book = scenario.build()
    fill_row(book["DM"], "AGE", "Approved")
    scenario.import_workbook(book, reviewer="")
    scenario.edit_spec("reviews.yaml", "entries: [", "entries: [  # who?")
    expected = (
        scenario.reviews.read_text().replace("Unnamed reviewer", "A").replace("true", "false")
    )
    scenario.import_file(scenario.directory / "returned.xlsx", "A")
    assert scenario.reviews.read_text() == expected


def test_edit_modifying_existing_entry_is_rejected(scenario):
    text = dedent(REVIEWS_LAYOUTS["block"]).replace("|-", "|").removesuffix("\n  # note 6")
    scenario.reviews.write_text(text)
    book = scenario.build()
    fill_row(book["DM"], "AGE", "Approved")
    with pytest.raises(AssertionError, match="end the file with a line break"):
        scenario.import_workbook(book)
    assert scenario.reviews.read_text() == text
