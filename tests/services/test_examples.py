"""Worked examples in the output formats and in each command."""

import json
import os
import subprocess
import sys
from importlib.metadata import version

import openpyxl
import pytest
from openpyxl.comments import Comment

import yamaa_docs
from tests.support.common import run_cli
from tests.support.review_scenarios import (
    STUDY,
    ReviewScenario,
    approve_all,
    find_row,
    get_headings,
    get_statuses,
    read_all_text,
)
from tests.support.site_pages import (
    find_broken_links,
    find_texts,
    launch_chromium,
    needs_browser,
    open_browser_session,
    parse_page,
)
from yamaa_docs import publication
from yamaa_docs.preview.documents import PreviewDocuments

pytestmark = [pytest.mark.engine, pytest.mark.slow]

EXAMPLES_ON = {"yamaa-docs.yaml": "examples: true\n"}
FLAG = "{flag: {condition: AGE >= 65}}"
UNSUPPORTED_OPERATION = "{operation_of_a_later_release: {source: AGE}}"


@pytest.fixture
def scenario(tmp_path):
    return ReviewScenario(tmp_path, STUDY | EXAMPLES_ON)


def read_output(directory):
    files = (file for file in directory.rglob("*") if file.is_file())
    return {file.relative_to(directory): file.read_bytes() for file in files}


def run_python(code, directory):
    command = [sys.executable, "-c", code]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    return subprocess.check_output(command, cwd=directory, env=environment, text=True)


def test_site_shows_collapsed_examples_after_the_rule(scenario):
    scenario.build("html")
    page = parse_page(scenario.site / "adsl.html")
    (examples,) = page.xpath("//tr[@id='OLDFL']/td[@class='rule main']/*[last()]")
    assert (examples.tag, dict(examples.attrib)) == ("details", {"class": "rule-examples"})
    rows = [find_texts(row, "*") for row in examples.xpath(".//*[@role='row']")]
    assert rows[0] == ["Case", "AGE", "Result"]
    assert {("65", '"Y"'), ("64", "missing")} <= {tuple(row[1:]) for row in rows}
    assert page.xpath("//tr[@id='lookup-FIRST']//details[@class='rule-examples']")
    assert not page.xpath("//tr[@id='USUBJID']//details[@class='rule-examples']")
    assert parse_page(scenario.site / "advs.html").xpath("//tr[@id='template-height']//*[@role]")
    assert find_broken_links(scenario.site) == []


def test_workbook_links_each_rule_to_its_examples(scenario):
    book = scenario.build()
    sheet = book["Examples"]
    assert get_headings(sheet) == ["Dataset", "Variable Name", "Case", "Inputs", "Result"]
    assert find_row(sheet, "ADSL", "OLDFL", "AGE = 65")["Result"].value == '"Y"'
    for title, name, expected_cells in [
        ("ADSL", "OLDFL", ["ADSL", "OLDFL"]),
        ("Lookups", "FIRST", ["ADSL", "Lookup FIRST"]),
        ("ADVS Row construction", "height", ["ADVS", "Template height"]),
    ]:
        cell = find_row(book[title], name)["Examples"]
        row_number = int(cell.hyperlink.location.removeprefix("'Examples'!A"))
        assert [cell.value for cell in sheet[row_number][:2]] == expected_cells


def test_examples_sheet_of_a_single_dataset_has_the_dataset_column(tmp_path):
    book = ReviewScenario(tmp_path, {"dm.yaml": STUDY["dm.yaml"], **EXAMPLES_ON}).build()
    assert get_headings(book["Examples"])[0] == "Dataset"


def test_markdown_has_a_table_for_each_rule(scenario):
    scenario.build("md")
    text = (scenario.site / "markdown" / "adsl.md").read_text("utf-8")
    assert "### OLDFL\n\n| Case | AGE | Result |\n" in text
    assert '| 65 | "Y" |' in text


def test_rule_without_a_table_says_why_in_every_format(scenario):
    scenario.edit_spec("adsl.yaml", FLAG, UNSUPPORTED_OPERATION)
    book = scenario.build("xlsx,html,md")
    note = find_row(book["Examples"], "OLDFL")["Case"].value
    assert note.startswith("No examples: ")
    assert note in find_texts(parse_page(scenario.site / "adsl.html"), "//tr[@id='OLDFL']//p")
    assert note in (scenario.site / "markdown" / "adsl.md").read_text("utf-8")
    assert note in run_cli("explain", "ADSL.OLDFL", scenario.specs).stdout


def test_constants_stay_text(scenario):
    constant = "<b>=1 | *a*</b>"
    scenario.edit_spec("adsl.yaml", "AGE >= 65", f"\"DM.COUNTRY = '{constant}'\"")
    scenario.build("html,md")
    page = parse_page(scenario.site / "adsl.html")
    assert f'"{constant}"' in find_texts(page, "//tr[@id='OLDFL']//*[@role='cell']")
    assert "<b>" not in (scenario.site / "markdown/adsl.md").read_text().replace("\\<", "")


def test_summary_gives_the_coverage_and_the_engine_version(scenario):
    scenario.edit_spec("adsl.yaml", FLAG, UNSUPPORTED_OPERATION)
    scenario.edit_spec("adsl.yaml", "{decode: {source: DM.SEX, codelist: SEX}}", "DM.SEX")
    output = run_cli("build", scenario.specs, "-o", scenario.site, "--format=md").stdout
    assert "Examples for 5 of 6 rules" in output
    assert f"computed by yamaa {version('yamaa')}." in output


def test_option_overrides_the_setting(scenario):
    arguments = ("build", scenario.specs, "-o", scenario.site, "--format=xlsx")
    assert "Examples" not in run_cli(*arguments, "--no-examples").stdout
    assert "Examples" not in read_all_text(openpyxl.load_workbook(scenario.workbook))
    (scenario.specs / "yamaa-docs.yaml").unlink()
    assert "Examples" not in scenario.build().sheetnames
    run_cli(*arguments, "--examples")
    assert "Examples" in openpyxl.load_workbook(scenario.workbook).sheetnames


@pytest.mark.parametrize(
    ("arguments", "is_imported"),
    [("examples=False", False), ("formats=['define']", False), ("examples=True", True)],
)
def test_engine_is_imported_only_for_examples(scenario, arguments, is_imported):
    code = f"import sys, yamaa_docs; yamaa_docs.build({arguments}); print('yamaa' in sys.modules)"
    assert run_python(code, scenario.directory).strip() == str(is_imported)


def test_parallel_build_computes_each_dataset_once_in_two_processes(scenario, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1700000000")
    code = """if True:
        import os, sys, yamaa_docs
        from yamaa_docs import publication

        generate_examples = publication.generate_examples

        def record_call(dataset, project):
            os.write(1, f"{dataset.name} {os.getpid()}\\n".encode())
            return generate_examples(dataset, project)

        publication.generate_examples = record_call
        yamaa_docs.build(parallel=True)
        assert "yamaa" not in sys.modules  # its threads would prevent the fork for the workbook
        """
    calls = [line.split() for line in run_python(code, scenario.directory).splitlines()]
    assert sorted(name for name, _ in calls) == ["ADSL", "ADVS", "DM"]
    assert len({process_id for _, process_id in calls}) == 2
    serial_directory = yamaa_docs.build(scenario.specs, scenario.directory / "serial").folder
    assert read_output(scenario.site) == read_output(serial_directory)


def test_serve_computes_only_the_examples_of_the_open_page(scenario, monkeypatch):
    dataset_names = []
    generate_examples = publication.generate_examples

    def record_call(dataset, project):
        dataset_names.append(dataset.name)
        return generate_examples(dataset, project)

    monkeypatch.setattr(publication, "generate_examples", record_call)
    documents = PreviewDocuments(scenario.specs)
    for name in ("index.html", "codelists.html", "assets/catalogue.js"):
        assert documents.render_file(name)
    assert dataset_names == []
    for _ in range(2):
        assert b"rule-examples" in documents.render_file("adsl.html")
    assert dataset_names == ["ADSL"]
    page = PreviewDocuments(scenario.specs, examples=False).render_file("adsl.html")
    assert b"rule-examples" not in page


def test_examples_change_no_approval_history_or_define_xml(scenario):
    with scenario.review_workbook() as book:
        approve_all(book)
    book = scenario.build("xlsx,define")
    define_files = read_output(scenario.site / "define")
    (scenario.specs / "yamaa-docs.yaml").write_text("examples: false\n")
    plain_book = scenario.build("xlsx,define")
    assert set(get_statuses(plain_book).values()) == {"Approved"}
    assert get_statuses(plain_book) == get_statuses(book)
    assert list(plain_book["Revision history"].values) == list(book["Revision history"].values)
    assert read_output(scenario.site / "define") == define_files


def test_deleted_or_sorted_examples_raise_no_request(scenario):
    with scenario.review_workbook() as book:
        sheet = book["Examples"]
        rows = [row for row in list(sheet.values)[1:] if row[1] != "OLDFL"]
        sheet.delete_rows(2, sheet.max_row)
        for row in reversed(rows):
            sheet.append(row)
    assert scenario.read_entries() == []


def test_text_typed_on_the_examples_sheet_is_a_comment(scenario):
    with scenario.review_workbook() as book:
        sheet = book["Examples"]
        row = find_row(sheet, "OLDFL", "AGE = 65")
        sheet.cell(row["Case"].row, 6, "Is 65 included?")
        row["Inputs"].comment = Comment("Try 65.5", "Reviewer A")
        find_row(sheet, "OLDFL", "AGE = 64")["Result"].value = "Should be N"
        sheet.append(["Add a tie"])
    entries = {entry["text"]: entry for entry in scenario.read_entries()}
    assert entries.keys() == {"Is 65 included?", "Try 65.5", "Should be N", "Dataset: Add a tie"}
    assert {entry["action"] for entry in entries.values()} == {"comment"}
    comment = entries["Is 65 included?"]
    assert (comment["dataset"], comment["about"]) == ("ADSL", "Examples: OLDFL")
    assert comment["row"] == row["Case"].value
    assert "Is 65 included?" in read_all_text(scenario.build())


def test_explain_follows_the_setting_and_the_option(scenario):
    lines = run_cli("explain", "ADSL.OLDFL", scenario.specs).stdout.splitlines()
    assert lines[lines.index("Examples:") + 1].split() == ["Case", "AGE", "Result"]
    assert ["65", '"Y"'] in [line.split()[-2:] for line in lines]
    output = run_cli("explain", "ADSL.OLDFL", scenario.specs, "--no-examples").stdout
    assert "Examples" not in output
    (scenario.specs / "yamaa-docs.yaml").unlink()
    output = run_cli("explain", "DM.COUNTRY", scenario.specs, "--examples").stdout
    assert "No examples: the rule is a plain copy or a constant." in output


@pytest.fixture
def diff_arguments(scenario, tmp_path):
    old = ReviewScenario(tmp_path / "old")
    scenario.edit_spec("adsl.yaml", "AGE >= 65", "AGE > 65")
    scenario.edit_spec("adsl.yaml", "label: First Dose", "label: First Dose Date")
    return "diff", old.specs, scenario.specs


def test_diff_shows_both_results_of_a_changed_rule(diff_arguments):
    output = run_cli(*diff_arguments, "--examples").stdout
    assert output.count("Inputs on which the results differ") == 1
    assert ["65", '"Y"', "missing"] in [line.split()[-3:] for line in output.splitlines()]
    assert "Old result" not in run_cli(*diff_arguments).stdout


def test_every_redline_format_shows_both_results(diff_arguments, tmp_path):
    for extension in ("md", "html", "xlsx") * 2:  # the second run replaces the first redline
        result = run_cli(*diff_arguments, "--examples", "-o", tmp_path / f"redline.{extension}")
        assert result.exit_code == 0, result.output
    assert '| 65 | "Y" | missing |' in (tmp_path / "redline.md").read_text("utf-8")
    cells = find_texts(parse_page(tmp_path / "redline.html"), "//tr[@class='examples']//tr[2]/td")
    assert cells[1:] == ["65", '"Y"', "missing"]
    row = find_row(openpyxl.load_workbook(tmp_path / "redline.xlsx")["Examples"], "AGE = 65")
    assert (row["Old result"].value, row["New result"].value) == ('"Y"', "missing")


def test_diff_compares_lookups_and_templates_but_not_added_rules(scenario, tmp_path):
    old = ReviewScenario(tmp_path / "old")
    scenario.edit_spec("adsl.yaml", "keep: first", "keep: last")
    scenario.edit_spec("advs.yaml", "HEIGHT > 0", "HEIGHT >= 0")
    scenario.edit_spec("advs.yaml", "id: weight", "id: mass")
    redline = tmp_path / "redline.xlsx"
    run_cli("diff", old.specs, scenario.specs, "--examples", "-o", redline)
    rows = list(openpyxl.load_workbook(redline)["Examples"].values)[1:]
    assert {row[1] for row in rows if row[4] != row[5]} == {"Lookup FIRST", "Row template height"}
    assert not any("mass" in row[1] or "weight" in row[1] for row in rows)


def test_diff_says_when_no_input_differs(scenario, tmp_path):
    old = ReviewScenario(tmp_path / "old")
    scenario.edit_spec("adsl.yaml", "AGE >= 65", "AGE > 64")
    assert "No input was found" in run_cli("diff", old.specs, scenario.specs, "--examples").stdout


def test_diff_refuses_examples_against_define_xml(scenario):
    scenario.build("define")
    result = run_cli("diff", scenario.site / "define/adam/define.xml", scenario.specs, "--examples")
    assert result.exit_code == 1
    assert "define.xml" in result.stderr and "holds no executable rules" in result.stderr


def test_check_hints_at_an_unreachable_branch_and_a_missing_input(scenario):
    branches = [
        {"when": "AGE <= 80", "then": "'<=80'"},
        {"when": "AGE < 65", "then": "'<65'"},
        {"otherwise": "'>80'"},
    ]
    scenario.edit_spec("adsl.yaml", FLAG, json.dumps({"case": branches}))
    result = run_cli("check", scenario.specs, "--examples")
    assert result.exit_code == 0
    assert "hint: in ADSL.OLDFL, no input reaches branch 2\n" in result.stderr
    assert 'hint: in ADSL.OLDFL, a missing AGE gives ">80"' in result.stderr
    assert "in ADSL.OLDFL" not in run_cli("check", scenario.specs).stderr


@needs_browser
def test_examples_open_without_javascript_and_do_not_match_the_row_filter(scenario):
    scenario.build("html")
    with launch_chromium() as browser, open_browser_session(browser) as session:
        page = session.open(scenario.site / "adsl.html", java_script_enabled=False)
        table = page.locator("#OLDFL [role=table]")
        assert not table.is_visible()
        page.click("#OLDFL .rule-examples > summary")
        assert table.is_visible()
        page = session.open(scenario.site / "adsl.html")
        page.fill("#sheet-mapping input[type=search]", "64")
        assert page.inner_text("#sheet-mapping .tools [role=status]") == "0 of 5 rows"
