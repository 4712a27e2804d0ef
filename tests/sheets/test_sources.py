"""The Sources sheet, and the same facts in `explain`."""

import csv
import shutil

import openpyxl
import pytest
from lxml import html

import yamaa_docs
from tests.support.common import DM, EXAMPLE, run_cli, write_files
from yamaa_docs.analysis.impact import ImpactGraph
from yamaa_docs.sheets.sources import build_sources_sheet
from yamaa_docs.sheets.tables import render_cell_text

AE = """\
yamaa: "1.0"
type: spec
domain: AE
keys: [USUBJID, AESEQ]
input: {RAW: raw_ae.csv}
filter: RAW.DELETED IS NULL
output: {path: ae.csv, columns: [USUBJID, AESEQ, AETERM, AESER], order_by: [AETERM]}
columns:
  - {name: USUBJID, type: str, label: Subject, derivation: RAW.SUBJECT}
  - {name: AESEQ, type: int, label: Sequence, derivation: RAW.LINE}
  - {name: AETERM, type: str, label: Term, derivation: RAW.TERM}
  - {name: SERIOUS, type: str, derivation: RAW.SERIOUS}
  - {name: AESER, type: str, label: Serious, derivation: SERIOUS}
"""
ADSL = """\
yamaa: "1.0"
type: spec
domain: ADSL
keys: [USUBJID]
base: SUBJECTS
input:
  SUBJECTS: dm.csv
  AE: ae.csv
  SC: {path: sc.csv, key: {PATIENT: USUBJID}}
intermediates:
  - id: SAE
    dataset: AE
    key: [USUBJID]
    filter: AE.AESER = 'Y'
    order_by: [AE.AESEQ]
    keep: first
output: {path: adsl.csv, columns: [USUBJID, AGE, SAETERM, EDU]}
columns:
  - {name: USUBJID, type: str, label: Subject, derivation: SUBJECTS.USUBJID}
  - {name: AGE, type: int, label: Age, derivation: SUBJECTS.AGE}
  - {name: SAETERM, type: str, label: Term, derivation: SAE.AETERM}
  - {name: EDU, type: str, label: Education, derivation: SC.YEARS}
"""
ODM_SPEC = """\
yamaa: "1.0"
type: spec
domain: VS
keys: [USUBJID]
input: {ODM: odm.csv}
output: {path: vs.csv, columns: [USUBJID, VSORRES, VSPOS]}
rows:
  - id: pulse
    dataset: ODM
    filter: ODM.ItemOID = 'IT.VS.PULSE'
    derivations: {VSORRES: ODM.Value}
columns:
  - {name: USUBJID, type: str, label: Subject, derivation: ODM.SubjectKey}
  - {name: VSORRES, type: str, label: Result}
  - {name: VSPOS, type: str, label: Position, derivation: {odm: ODM.I_POS}}
"""


@pytest.fixture
def specs(tmp_path):
    return write_files(tmp_path / "specs", {"dm.yaml": DM, "ae.yaml": AE, "adsl.yaml": ADSL})


def read_sheet(specs):
    """Return the non-empty cells after the name, by file and field name."""
    (table,) = build_sources_sheet(yamaa_docs.load(specs)[0]).tables
    return {
        row.cells[1:3]: {
            heading.title: render_cell_text(cell)
            for heading, cell in zip(table.headings[3:], row.cells[3:], strict=True)
            if cell
        }
        for row in table.rows
    }


def test_each_role_is_followed_across_datasets(specs):
    rows = read_sheet(specs)
    assert rows["raw.csv", "AGE"] == {"As a value": "DM.AGE\nADSL.AGE"}
    assert rows["raw_ae.csv", "SERIOUS"] == {
        "As a value": "AE.AESER",
        "As a condition": "ADSL.SAETERM",
    }
    assert rows["sc.csv", "PATIENT"] == {"Through a key": "ADSL.EDU"}
    assert rows["raw_ae.csv", "DELETED"] == {"Through row selection": "Rows of AE\nADSL.SAETERM"}
    assert rows["raw_ae.csv", "TERM"]["Through row selection"] == "Row order of AE"


def test_inputs_with_one_name_stay_apart_and_produced_files_are_omitted(specs):
    rows = read_sheet(specs)
    assert rows["raw.csv", "SUBJECT"]["Through row selection"] == "Rows of DM and ADSL"
    assert rows["raw_ae.csv", "SUBJECT"]["As a value"] == "AE.USUBJID"
    assert {file for file, _ in rows} == {"raw.csv", "raw_ae.csv", "sc.csv"}


def test_odm_items_are_listed_whether_read_or_filtered(tmp_path):
    rows = read_sheet(write_files(tmp_path, {"vs.yaml": ODM_SPEC}))
    assert rows["odm.csv", "I_POS"] == {"As a value": "VS.VSPOS", "Note": "ODM item"}
    assert rows["odm.csv", "IT.VS.PULSE"] == {
        "As a value": "VS.VSORRES",
        "Through row selection": "Rows of VS",
        "Note": "ODM item",
    }
    assert rows["odm.csv", "FormRepeatKey"] == {"Through a key": "VS.VSPOS"}
    for name, variable in (("I_POS", "VSPOS"), ("IT.VS.PULSE", "VSORRES"), ("ODM.I_POS", "VSPOS")):
        assert (
            f"Reaches as a value:\n  VS.{variable}\n" in run_cli("explain", name, tmp_path).stdout
        )


def test_long_list_is_counted_and_explain_names_it_all(tmp_path):
    names = [f"V{index}" for index in range(130)]
    spec = DM.replace("[USUBJID, AGE]", f"[USUBJID, AGE, {', '.join(names)}]") + "".join(
        f"  - {{name: {name}, type: int, label: Copy, derivation: AGE}}\n" for name in names
    )
    write_files(tmp_path, {"dm.yaml": spec})
    assert read_sheet(tmp_path)["raw.csv", "AGE"] == {"As a value": "131 variables of DM"}
    assert "explain" in build_sources_sheet(yamaa_docs.load(tmp_path)[0]).footnotes[1]
    assert run_cli("explain", "RAW.AGE", tmp_path).stdout.count("DM.V") == 130


def test_sheet_is_in_workbook_markdown_and_site(specs, tmp_path):
    output_directory = yamaa_docs.build(specs, tmp_path / "site").folder
    rows = list(openpyxl.load_workbook(output_directory / "mapping-spec.xlsx")["Sources"].values)
    assert ("RAW", "raw_ae.csv", "SERIOUS", "AE.AESER", "ADSL.SAETERM") in [row[:5] for row in rows]
    markdown = (output_directory / "markdown/sources.md").read_text()
    assert "| SERIOUS | AE.AESER | ADSL.SAETERM |" in markdown
    page = html.parse(output_directory / "sources.html")
    assert page.xpath("//tr[th='SERIOUS']//a/@href") == ["ae.html#AESER", "adsl.html#SAETERM"]


def test_explain_field_prints_whole_impact(specs):
    assert run_cli("explain", "raw.serious", specs).stdout.split("\n\n")[1:] == [
        "Reaches as a value:\n  AE.AESER, AE.SERIOUS (working)",
        "Reaches as a condition:\n  ADSL.SAETERM\n",
    ]


def test_explain_variable_follows_conditions(specs):
    output = run_cli("explain", "ADSL.SAETERM", specs).stdout
    assert "As a value: RAW.TERM\n  As a condition: RAW.LINE, RAW.SERIOUS\n" in output
    assert "RAW.DELETED" in output.partition("Through row selection: ")[2]
    assert (
        "Reaches as a condition:\n  ADSL.SAETERM" in run_cli("explain", "AE.SERIOUS", specs).stdout
    )


def test_explain_suggests_similar_field(specs):
    result = run_cli("explain", "SC.YEAR", specs)
    assert result.exit_code == 1 and "did you mean SC.YEARS?" in result.stderr


def read_csv_columns(path):
    with path.open(newline="", encoding="utf-8") as stream:
        return {name: values for name, *values in zip(*csv.reader(stream), strict=True)}


@pytest.mark.slow
def test_engine_changes_only_the_listed_variables(engine, tmp_path):
    """Rotate the values of each field of two raw files, and compare the outputs."""
    specs = shutil.copytree(EXAMPLE, tmp_path / "specs")
    (study,) = yamaa_docs.load(specs)

    def run_engine():
        engine.project(str(specs / "project.yaml")).run().save()
        return {
            name: read_csv_columns(item.output.file.path) for name, item in study.datasets.items()
        }

    baseline, graph = run_engine(), ImpactGraph(study)
    raw_fields = {(field.source.file.path, field.name): field for field in graph.list_raw_fields()}
    effective_count = 0
    for path in (specs / "raw/infusions.csv", specs / "raw/kits.csv"):
        content, columns = path.read_bytes(), read_csv_columns(path)
        for field_name, values in columns.items():
            rotated = columns | {field_name: values[1:] + values[:1]}
            with path.open("w", newline="", encoding="utf-8") as stream:
                csv.writer(stream).writerows([rotated, *zip(*rotated.values(), strict=True)])
            try:
                outputs = run_engine()
            except engine.Error:
                continue
            changed = {
                (dataset, name)
                for dataset, output in outputs.items()
                for name in output
                if output[name] != baseline[dataset][name]
            }
            if not changed:
                continue
            effective_count += 1
            impact = graph.get_impact(raw_fields[path, field_name])
            listed = {
                (variables.dataset_name, name)
                for variable_sets in impact.variables.values()
                for variables in variable_sets
                for name in variables
            }
            row_datasets = impact.row_datasets + impact.order_datasets
            assert {key for key in changed - listed if key[0] not in row_datasets} == set()
        path.write_bytes(content)
    assert effective_count >= 5
