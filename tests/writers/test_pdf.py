"""The PDF, read back as text, links and bookmarks."""

import json
import re
import sys
from io import BytesIO

import pytest
from PIL import Image
from pypdf import PdfReader

import yamaa_docs
from tests.support.common import (
    DM,
    EXAMPLE,
    PILOT3,
    ROOT,
    SHARED,
    needs_shared,
    run_cli,
    write_files,
)
from tests.support.review_scenarios import ReviewScenario, fill_row, sign_off_all
from yamaa_docs.services.build import load_publication
from yamaa_docs.sheets.tables import render_cell_text
from yamaa_docs.writers.pdf import pages, painting
from yamaa_docs.writers.pdf.text import LINE_SPACING

DRAFT_MARK = "DRAFT: not signed off"
CART_T = SHARED / "corpus-extra/studies/cart-t-sdtm"


def build_pdf(specs, tmp_path, **options):
    result = yamaa_docs.build(specs, tmp_path / "site", ["pdf"], **options)
    return PdfReader(BytesIO((result.folder / "mapping-spec.pdf").read_bytes())), result.problems


def build_spec_pdf(tmp_path, spec, **other_files):
    return build_pdf(write_files(tmp_path / "specs", {"dm.yaml": spec, **other_files}), tmp_path)


def extract_texts(reader):
    return [page.extract_text() for page in reader.pages]


def normalize_text(text):
    """Remove white space, since lines can break anywhere, and unify the list markers."""
    return "".join(text.split()).replace("•", "-")


def set_age_label(label):
    return DM.replace("label: Age", f"label: {json.dumps(label, ensure_ascii=False)}")


def set_age_text(text):
    return DM.replace("type: int", "type: str").replace("RAW.AGE", f"\"'{text}'\"")


@pytest.fixture
def painted_pages(monkeypatch):
    """Return a list that receives the laid-out pages of each PDF."""
    recorded_pages = []
    paint_page = painting._PagePainter.paint_page

    def record_page(painter, page):
        recorded_pages.append(page)
        paint_page(painter, page)

    monkeypatch.setattr(painting._PagePainter, "paint_page", record_page)
    return recorded_pages


def assert_text_is_inside_its_cell(painted_pages):
    assert painted_pages
    for page in painted_pages:
        for box in page.text_boxes:
            right_edges = [
                edge
                for grid in page.grids
                if grid.row_edges[0] <= box.top < grid.row_edges[-1]
                for edge in grid.column_edges
                if edge > box.left
            ]
            right_edge = min(right_edges, default=pages.LEFT + pages.CONTENT_WIDTH)
            for line in box.lines:
                width = sum(run.measure_width() for run in line.runs)
                assert box.left + line.indent + width <= right_edge + 0.1
            bottom = box.top + len(box.lines) * box.size * LINE_SPACING
            assert bottom <= pages.CONTENT_BOTTOM + 0.1 or box.top == pages.FOOTER_TOP


@pytest.mark.slow
@pytest.mark.parametrize(
    "specs",
    [
        EXAMPLE,
        pytest.param(PILOT3 / "submission/project.yaml", marks=needs_shared),
        pytest.param(CART_T, marks=needs_shared),
    ],
    ids=["example", "pilot3", "cart-t"],
)
def test_every_cell_is_whole_and_inside_its_column(specs, tmp_path, painted_pages):
    reader, _ = build_pdf(specs, tmp_path, examples=False)
    text = normalize_text("".join(extract_texts(reader)))
    (study,) = load_publication(specs)[0].studies
    sheets = [study.sources_sheet, *(*document.sheets for document in study.datasets.values())]
    cells = {
        render_cell_text(cell)
        for sheet in sheets
        for row in sheet.iterate_rows()
        for cell in row.cells
    }
    assert len(cells) > 300
    assert [cell for cell in cells if normalize_text(cell) not in text] == []
    assert "<U+" not in text
    assert_text_is_inside_its_cell(painted_pages)


def test_row_taller_than_page_continues_under_repeated_header(tmp_path, painted_pages):
    words = [f"word{number}" for number in range(2000)]
    reader, _ = build_spec_pdf(tmp_path, set_age_text(" ".join(words)))
    texts = [text for text in extract_texts(reader) if re.search(r"word\d", text)]
    assert len(texts) > 2
    assert re.findall(r"word\d+", "\n".join(texts)) == words
    assert all("ConversionDefinition" in normalize_text(text) for text in texts)
    assert all("AGE(continued)" in normalize_text(text) for text in texts[1:])
    assert_text_is_inside_its_cell(painted_pages)


def test_word_wider_than_page_is_broken(tmp_path, painted_pages):
    reader, _ = build_spec_pdf(tmp_path, set_age_text("W" * 600))
    assert "W" * 600 in normalize_text("".join(extract_texts(reader)))
    assert_text_is_inside_its_cell(painted_pages)


def test_columns_that_do_not_fit_move_below_the_rule(tmp_path, painted_pages):
    columns = [{"title": f"Sponsorcolumn{index}", "text": f"v{index}"} for index in range(20)]
    settings = json.dumps({"layout": {"mapping": {"add": columns}}})
    reader, _ = build_spec_pdf(tmp_path, DM, **{"yamaa-docs.yaml": settings})
    text = "".join(extract_texts(reader))
    assert "Sponsorcolumn19: v19" in text
    assert all(f"v{index}" in text for index in range(20))
    assert_text_is_inside_its_cell(painted_pages)


@pytest.mark.parametrize(
    "label", ["→ “é” ő μg/m² ≥ β Ж ℃", "年齢 年龄 あ 한글", "<b>(a\\) &amp; {x}"]
)
def test_covered_characters_are_printed(label, tmp_path):
    reader, problems = build_spec_pdf(tmp_path, set_age_label(label))
    assert normalize_text(label) in normalize_text("".join(extract_texts(reader)))
    assert problems == []


@pytest.mark.parametrize("character", ["\u05d0", "\U0001f600", "\u200b", "\ue000"])
def test_uncovered_character_is_printed_as_code_point_with_warning(character, tmp_path):
    reader, (problem,) = build_spec_pdf(tmp_path, set_age_label(f"Age{character}"))
    code_point = f"<U+{ord(character):04X}>"
    assert f"Age{code_point}" in normalize_text("".join(extract_texts(reader)))
    assert problem.severity == "warning" and problem.message.endswith(code_point)
    assert (problem.at.file.name, problem.at.line) == ("dm.yaml", 15)
    with pytest.raises(yamaa_docs.InputError, match="cannot typeset"):
        build_pdf(tmp_path / "specs", tmp_path, strict=True)


@pytest.mark.slow
def test_contents_bookmarks_and_page_numbers_agree(tmp_path):
    reader, _ = build_pdf(EXAMPLE, tmp_path, examples=False)
    texts = extract_texts(reader)
    for number, text in enumerate(texts, 1):
        assert f"Page {number} of {len(texts)}" in text and DRAFT_MARK in text
    bookmarks = [*(item if isinstance(item, list) else [item]) for item in reader.outline]
    entries = [(item.title, reader.get_destination_page_number(item)) for item in bookmarks]
    assert [title for title, _ in entries].count("Mapping") == 10
    assert all(title in texts[page_index] for title, page_index in entries)
    entries.remove(("Contents", 2))
    contents = "".join(f"{title}{page_index + 1}" for title, page_index in entries)
    assert normalize_text(contents) in normalize_text(texts[2])
    destinations = [link.get_object()["/Dest"][0] for link in reader.pages[2]["/Annots"]]
    linked_indexes = {reader.get_page_number(page.get_object()) for page in destinations}
    assert linked_indexes == {page_index for _, page_index in entries}


def test_draft_mark_is_shown_unless_the_sign_off_is_current(tmp_path):
    project = ReviewScenario(tmp_path, {"dm.yaml": DM})
    with project.review_workbook("Reviewer A") as book:
        sign_off_all(book)
    texts = extract_texts(build_pdf(project.specs, tmp_path)[0])
    assert "Status Approved" in texts[0] and "Reviewer A DM Signed" in texts[1]
    assert not any(DRAFT_MARK in text for text in texts)
    project.edit_spec("dm.yaml", "RAW.AGE", "RAW.YEARS")
    assert all(DRAFT_MARK in text for text in extract_texts(build_pdf(project.specs, tmp_path)[0]))


def test_study_review_chapters_state_their_scope(tmp_path):
    project = ReviewScenario(tmp_path)
    with project.review_workbook("Reviewer A") as book:
        fill_row(book["Codelists"], "Sex", "Approved", "Add U")
    *_, issues_page, log_page = extract_texts(build_pdf(project.specs, tmp_path)[0])
    assert "Issues\nThis covers only codelists" in issues_page and "Add U" in issues_page
    assert "Review log\nThis covers only codelists" in log_page


def test_every_font_is_embedded(tmp_path):
    reader, _ = build_spec_pdf(tmp_path, set_age_label("年齢"))
    fonts = [font.get_object() for font in reader.pages[0]["/Resources"]["/Font"].values()]
    assert fonts and all("/FontFile2" in font["/FontDescriptor"] for font in fonts)


def test_examples_are_printed_only_on_request(tmp_path, engine):
    spec = DM.replace("RAW.AGE", "1 + 2 * N") + ("  - {name: N, type: int, derivation: RAW.N}\n")
    specs = write_files(tmp_path / "specs", {"dm.yaml": spec})
    for has_examples in (False, True):
        text = "".join(extract_texts(build_pdf(specs, tmp_path, examples=has_examples)[0]))
        assert ("N missing" in text) == has_examples


def test_logo_is_on_the_cover(tmp_path):
    logo = BytesIO()
    Image.new("RGB", (40, 20), "red").save(logo, "PNG")
    files = {"logo.png": logo.getvalue(), "yamaa-docs.yaml": "site: {logo: logo.png}"}
    reader, _ = build_spec_pdf(tmp_path, DM, **files)
    assert [image.image.size for image in reader.pages[0].images] == [(40, 20)]


def test_missing_extra_gives_install_command(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "reportlab", None)
    specs = write_files(tmp_path / "specs", {"dm.yaml": DM})
    result = run_cli("build", specs, "-o", tmp_path / "site", "--format", "pdf")
    assert result.exit_code == 1 and f'pip install "{ROOT}[pdf]"' in result.stderr
