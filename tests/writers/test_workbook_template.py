"""Filling a sponsor's template, and importing the filled workbook."""

import re
from zipfile import ZipFile

import openpyxl
import pytest

from tests.support.common import SHARED, needs_shared, run_cli
from tests.support.review_scenarios import (
    COMMENT,
    DECISION,
    STUDY,
    ReviewScenario,
    edit_zip_member,
    needs_libreoffice,
    resave_with_libreoffice,
)
from tests.support.sponsor_template import (
    HEADER_ROW,
    HEADERS,
    SETTINGS,
    create_png,
    write_sponsor_template,
)
from yamaa_docs.services.import_review import read_review_file
from yamaa_docs.writers.workbook.template.references import RowShift, offset_formula

pytestmark = pytest.mark.slow

FLAT_SETTINGS = SETTINGS + "  sheet_name: All variables\n"


def create_scenario(directory, settings=SETTINGS, customize=lambda book, sheet: None):
    scenario = ReviewScenario(directory, STUDY | {"yamaa-docs.yaml": settings})
    write_sponsor_template(scenario.specs / "sponsor.xlsx", customize)
    return scenario


def find_cells(sheet, name, header_row=HEADER_ROW):
    """Return the cells of the first row that holds `name`, by header."""
    rows = sheet.iter_rows(min_row=header_row + 1)
    row = next(row for row in rows if name in [cell.value for cell in row])
    return dict(zip((cell.value for cell in sheet[header_row]), row, strict=True))


def read_parts(file, pattern):
    with ZipFile(file) as archive:
        return [archive.read(name) for name in archive.namelist() if re.search(pattern, name)]


def read_build_error(scenario):
    result = run_cli("build", scenario.specs, "-o", scenario.site)
    assert result.exit_code == 1
    assert not scenario.workbook.exists()
    return result.output


@pytest.fixture(scope="module")
def scenario(tmp_path_factory):
    return create_scenario(tmp_path_factory.mktemp("template"))


@pytest.fixture(scope="module")
def book(scenario):
    return scenario.build()


def test_generated_sheets_replace_the_prototype(book):
    assert book.sheetnames[:6] == ["Front", "Cover", "Dataset", "DM", "ADSL", "ADVS"]
    assert book.sheetnames[-2:] == ["Lists", "yamaa-docs"]
    assert {"Lookups", "Working variables", "Revision history"} <= set(book.sheetnames)


def test_variables_fill_the_mapped_columns(book):
    headers = [cell.value for cell in book["ADSL"][HEADER_ROW]]
    assert headers[:9] == [*HEADERS, "QC initials", "Chars"]
    assert headers[-4:] == ["See also", "Review status", DECISION, COMMENT]
    row = find_cells(book["ADSL"], "AGE")
    assert [row[header].value for header in HEADERS] == [
        *("AGE", "Age", "numeric", "Predecessor", "DM", "AGE", "Copy value from DM.AGE."),
    ]
    assert row["Origin"].font.italic
    assert (row["Rule"].font.name, row["Rule"].border.left.style) == ("Calibri", "thin")
    assert row["Rule"].alignment.wrap_text
    assert not row[DECISION].protection.locked


def test_unfilled_columns_keep_their_style_and_formula(book):
    row = find_cells(book["ADSL"], "TRTSDT")
    assert (row["QC initials"].value, row["QC initials"].fill.fgColor.rgb) == (None, "FFF3E4E4")
    assert row["Chars"].value == "=LEN(A11)"


def test_placeholders_are_filled(book, scenario):
    sheet = book["DM"]
    assert (sheet["B2"].value, sheet["B4"].value, sheet["C4"].value) == ("S1", "Draft", "{literal}")
    assert re.fullmatch(r"Version [0-9a-f]{8} of \d{4}-\d\d-\d\d", sheet["A3"].value)
    assert (sheet.oddHeader.left.text, sheet.oddHeader.right.text) == ("S1", "Draft")
    assert book["Front"]["A1"].value == "Specification of S1, Draft"
    drawings = read_parts(scenario.workbook, r"drawings/drawing\d+\.xml$")
    assert [b"Draft copy" in part and b"<xdr:pic>" in part for part in drawings] == [True] * 3
    assert read_parts(scenario.workbook, "media/") == [create_png()]


def test_footer_and_ranges_follow_the_table(book):
    sheet = book["ADSL"]  # five variables replace three rows
    assert (sheet["A13"].value, sheet["B13"].value) == ("Variables", "=COUNTA(A7:A11)")
    assert sheet["A13"].comment.text == "Counted by a formula"
    assert set(map(str, sheet.merged_cells.ranges)) == {"A1:F1", "A14:F14"}
    validations = {str(item.sqref): item.formula1 for item in sheet.data_validations.dataValidation}
    assert validations["D7:D11"] == "Lists!$A$1:$A$3"
    assert "C7:C11" in [str(item.sqref) for item in sheet.conditional_formatting]
    assert sheet.auto_filter.ref == f"A6:{sheet.cell(11, sheet.max_column).coordinate}"
    assert re.fullmatch(r"'ADSL'!\$A\$1:\$[IJ]\$14", sheet.print_area)
    assert (sheet.print_title_rows, sheet.freeze_panes) == ("$6:$6", "B7")
    assert sheet.page_setup.paperSize == book["Cover"].page_setup.paperSize == 9


def test_same_input_gives_same_bytes(book, scenario, tmp_path):
    run_cli("build", scenario.specs, "-o", tmp_path, "--format", "xlsx")
    assert (tmp_path / "mapping-spec.xlsx").read_bytes() == scenario.workbook.read_bytes()


def test_unchanged_workbook_has_no_entries(book, scenario):
    parsed, _ = read_review_file(scenario.workbook)
    assert (parsed.entries, parsed.unsupported_content) == ([], [])


def test_flat_sheet_holds_all_datasets(tmp_path):
    def add_total(book, sheet):
        book.get_worksheet_by_name("Front").write("A6", "=COUNTA(TEMPLATE!A7:A9)")

    scenario = create_scenario(tmp_path, FLAT_SETTINGS, add_total)
    with scenario.review_workbook() as book:
        sheet = book["All variables"]
        assert book["Front"]["A6"].value == "=COUNTA('All variables'!A7:A18)"
        assert find_cells(sheet, "OLDFL")["Dataset"].value == "ADSL"
        assert sheet["A12"].value == "AGE"
        sheet.cell(12, find_cells(sheet, "AGE")[DECISION].column, "Approved")
    assert scenario.read_entries() == [{"dataset": "ADSL", "variable": "AGE", "action": "approved"}]


@needs_libreoffice
def test_comments_survive_libreoffice(tmp_path):
    scenario = create_scenario(tmp_path)
    scenario.build()
    book = openpyxl.load_workbook(scenario.workbook)
    find_cells(book["DM"], "AGE")[COMMENT].value = "At consent?"
    find_cells(book["ADSL"], "AGE")[DECISION].value = "Approved"
    book.save(tmp_path / "returned.xlsx")
    scenario.import_file(resave_with_libreoffice(tmp_path / "returned.xlsx"))
    assert scenario.read_entries() == [
        {"dataset": "DM", "variable": "AGE", "action": "comment", "text": "At consent?"},
        {"dataset": "ADSL", "variable": "AGE", "action": "approved"},
    ]
    # openpyxl dropped the logo and the text box, so the built file is saved again too.
    parsed, _ = read_review_file(resave_with_libreoffice(scenario.workbook))
    assert (parsed.entries, parsed.unsupported_content) == ([], [])


def test_only_changes_to_the_table_are_requests(tmp_path):
    scenario = create_scenario(tmp_path)
    with scenario.review_workbook() as book:
        sheet = book["DM"]
        sheet["A13"] = "Approved by: Reviewer A"
        sheet["B2"] = "S2"
        sheet["A11"] = "RACE"
        book["Lists"]["A4"] = "Protocol"
        find_cells(sheet, "AGE")["QC initials"].value = "RA"
        find_cells(sheet, "SEX")["Label"].value = "Gender"
    assert {(issue["kind"], issue["text"]) for issue in scenario.read_issues()} == {
        ("comment", "Approved by: Reviewer A"),
        ("comment", "Study | S2"),
        ("comment", "Protocol"),
        ("comment", "RA"),
        ("request", "Gender"),
        ("request", "Variable: RACE"),
    }


def test_added_colour_and_picture_block_overwriting(tmp_path):
    scenario = create_scenario(tmp_path)
    scenario.build()
    with ZipFile(scenario.workbook, "a") as archive:
        archive.writestr("xl/media/image9.png", create_png(width=5))
    edit_zip_member(scenario.workbook, "xl/styles.xml", b"FFF3E4E4", b"FF00FF00")
    result = run_cli("build", scenario.specs, "-o", scenario.site)
    assert "holds cell colours, pictures" in result.output


def test_merged_header_tiers_and_sample_rows(tmp_path):
    scenario = create_scenario(tmp_path)
    template = openpyxl.Workbook()
    sheet = template.active
    sheet.title = "TEMPLATE"
    sheet.append(["Variable", "Label", "Type", "Origin", "Source", None, "Rule"])
    sheet.append([None, None, None, None, "Source Dataset", "Source Variable"])
    sheet.append(["OLDVAR", "Label of an earlier study"])
    for area in ("A1:A2", "B1:B2", "C1:C2", "D1:D2", "E1:F1", "G1:H2", "G3:H3"):
        sheet.merge_cells(area)
    template.save(scenario.specs / "sponsor.xlsx")
    with scenario.review_workbook() as book:
        assert [cell.value for cell in book["DM"]["A"]][2:] == ["USUBJID", "AGE", "SEX", "COUNTRY"]
        assert {"G1:H2", "G3:H3", "G6:H6"} <= set(map(str, book["DM"].merged_cells.ranges))
        find_cells(book["DM"], "AGE", header_row=2)[DECISION].value = "Approved"
    assert scenario.read_entries() == [{"dataset": "DM", "variable": "AGE", "action": "approved"}]
    assert b"earlier study" not in b"".join(read_parts(scenario.workbook, ""))


def test_text_stays_text(tmp_path):
    scenario = create_scenario(tmp_path)
    scenario.edit_spec("project.yaml", "name: S1", 'name: "=1+1 & {status}"')
    scenario.edit_spec("dm.yaml", "label: Country", 'label: "=A1 {study}"')
    sheet = scenario.build()["DM"]
    cells = (sheet["B2"], find_cells(sheet, "COUNTRY")["Label"])
    assert [(cell.value, cell.data_type) for cell in cells] == [
        ("=1+1 & {status}", "s"),
        ("=A1 {study}", "s"),
    ]
    assert b"&amp;L=1+1 &amp;&amp; {status}" in b"".join(read_parts(scenario.workbook, "sheet"))
    assert read_review_file(scenario.workbook)[0].entries == []


def test_long_value_is_shortened_in_a_page_header(tmp_path):
    scenario = create_scenario(tmp_path)
    scenario.edit_spec("project.yaml", "name: S1", f"name: {'S' * 300}")
    header = scenario.build()["DM"].oddHeader
    assert header.left.text.endswith("S…")
    assert len(str(header)) <= 255


def test_long_rule_continues_in_rows_that_fit(tmp_path):
    def narrow_rule(book, sheet):
        sheet.set_column(6, 6, 20)
        sheet.write_blank("G7", None, book.add_format({"font_size": 14}))

    scenario = create_scenario(tmp_path, customize=narrow_rule)
    scenario.edit_spec("dm.yaml", "'USA'", f"'{'long word ' * 60}'")
    sheet = scenario.build()["DM"]
    rows = [row for row in sheet.iter_rows(min_row=7) if str(row[0].value).startswith("COUNTRY")]
    assert len(rows) > 1
    assert sum(row[6].value.count("long") for row in rows) == 60
    assert all(sheet.row_dimensions[row[0].row].height < 409 for row in rows)
    assert sheet.cell(rows[-1][0].row + 2, 1).value == "Variables"


def add_chart(book, sheet):
    chart = book.add_chart({"type": "bar"})
    chart.add_series({"values": "=Lists!$A$1:$A$3"})
    sheet.insert_chart("K1", chart)


@pytest.mark.parametrize(
    ("customize", "expected_message"),
    [
        (add_chart, "TEMPLATE has a chart, which would be lost"),
        (lambda _, sheet: sheet.add_table("K1:L3"), "has an Excel table"),
        (
            lambda _, sheet: sheet.write("D2", "{studdy}"),
            "TEMPLATE!D2 of the template has the unknown placeholder `{studdy}`; did you mean",
        ),
        (lambda _, sheet: sheet.write("D2", "{study.name}"), "placeholder `{study.name}`"),
        (lambda _, sheet: sheet.set_footer("{page}"), "the page header or footer of"),
        (
            lambda _, sheet: sheet.write("G6", "Rules"),
            "row 6 of the sheet TEMPLATE has no header `Rule`; did you mean Rules?",
        ),
        (lambda _, sheet: sheet.write("H6", "Rule"), "has the header `Rule` 2 times"),
        (
            lambda _, sheet: sheet.set_column(6, 6, 9, None, {"hidden": 1}),
            "hides the column",
        ),
        (lambda book, _: book.add_worksheet("dm"), "already has a sheet named DM"),
        (
            lambda book, _: book.add_worksheet("Total").write("A1", "=TEMPLATE!B11"),
            "a formula on the sheet Total refers to the prototype sheet",
        ),
    ],
)
def test_template_fault_is_named(tmp_path, customize, expected_message):
    output = read_build_error(create_scenario(tmp_path, customize=customize))
    assert expected_message in output
    assert "yamaa-docs.yaml:" in output


@pytest.mark.parametrize(
    ("old", "new", "expected_message"),
    [
        ("sponsor.xlsx", "absent.xlsx", "the template absent.xlsx cannot be read"),
        ("sponsor.xlsx", "dm.yaml", "the template dm.yaml is not a valid .xlsx file"),
        ("TEMPLATE", "TEMPLAT", "has no sheet `TEMPLAT`; did you mean TEMPLATE?"),
        ("Rule: rule", "Rule: rul", "`rul` is not a column key; did you mean rule?"),
        ("Rule: rule", "Rule: label", "`label` already fills the column Label"),
        ("Variable: name", "Variable: order", "must map a header to `name`"),
        ("  template: sponsor.xlsx\n", "", "`prototype_sheet` requires `template`"),
    ],
)
def test_setting_fault_is_named_by_build_and_check(tmp_path, old, new, expected_message):
    scenario = create_scenario(tmp_path, SETTINGS.replace(old, new))
    assert expected_message in read_build_error(scenario)
    assert expected_message in run_cli("check", scenario.specs).output


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ('SUM($A$7:A8)&"A12"&LOG10(B12)', 'SUM($A$7:A20)&"A12"&LOG10(B23)'),
        ("Lists!A12+'My T'!A12+A2", "Lists!A12+'DM'!A23+A2"),
        ("COUNTA(A:A,7:9,A7:A1048576)", "COUNTA(A:A,7:20,A7:A1048576)"),
        ("[1]Lists!A12", "[1]Lists!A12"),
    ],
)
def test_shift_formula(formula, expected):
    assert RowShift("My T", "DM", 7, 9, 20).shift_formula(formula) == expected


def test_offset_formula_keeps_absolute_rows():
    assert offset_formula("A7+$B7+C$10+Lists!$A$1", 3) == "A10+$B10+C$10+Lists!$A$1"


@needs_shared
@pytest.mark.parametrize(
    ("file_name", "sheet_name", "name_header", "rule_header", "first_row"),
    [
        ("synthetic-sponsor-template", "TEMPLATE", "Variable", "Rule", 6),
        ("flat-sponsor-style", "Variables", "Variable Name", "Definition / Comments", 2),
        ("tab-per-domain", "DM", "VARIABLE", "PROG_NOTES", 2),
        ("title-row-per-domain", "DM", "Variable", "Comment", 3),
        ("two-header-rows", "VARIABLES", "VARIABLE", "COMMENT", 3),
    ],
)
def test_public_layout(tmp_path, file_name, sheet_name, name_header, rule_header, first_row):
    template = SHARED / "reference" / "workbooks" / f"{file_name}.xlsx"
    settings = (
        f"workbook:\n  template: {template}\n  prototype_sheet: {sheet_name}\n"
        f"  columns: {{{name_header}: name, {rule_header}: rule}}\n"
    )
    scenario = create_scenario(tmp_path, settings)
    assert "AGE" in [cell.value for cell in scenario.build()["DM"][first_row + 1]]
    parsed, _ = read_review_file(scenario.workbook)
    assert (parsed.entries, parsed.unsupported_content) == ([], [])
