"""Each format of a terminology or a guide gives the same content, or a located error."""

import json
from datetime import date

import pytest

from tests.support.standard_files import (
    ANALYSIS_VARIABLES,
    TABULATION_DATASETS,
    TABULATION_VARIABLES,
    TERMS,
    write_csv,
    write_nci_text,
    write_workbook,
)
from yamaa_docs.common import limits
from yamaa_docs.common.problems import InputError, Location
from yamaa_docs.settings import StandardFile
from yamaa_docs.standards.loader import load_standard_files
from yamaa_docs.standards.model import GuideVariable

EXPECTED_CODELISTS = {
    "C66731": ("SEX", False, {"F": "C16576", "M": "C20197"}),
    "C900": ("TESTCD", True, {"ALT": "C901", "NA": "C902", "Pa": "C903", "10": "C904"}),
}
EXPECTED_SEX = GuideVariable(
    "SEX", "Sex", "Char", "Req", "Record Qualifier", 3, ("C700", "C66731"), ()
)
TABLE_WRITERS = {
    "csv": write_csv,
    "byte-order mark": lambda path, rows: write_csv(path, rows, "utf-8-sig"),
    "excel csv": lambda path, rows: write_csv(path, rows, "cp1252", delimiter=";"),
    "excel text": lambda path, rows: write_csv(path, rows, "cp1252", delimiter="\t"),
    "title and empty rows": lambda path, rows: write_csv(path, [["Title"], [], *rows, [""] * 9]),
    "reordered columns": lambda path, rows: write_csv(path, [row[::-1] for row in rows]),
    "workbook": lambda path, rows: write_workbook(path, Table=rows),
}


def load_file(path, cache=None):
    settings_location = Location(path.parent / "yamaa-docs.yaml", 3)
    return load_standard_files([StandardFile(path, settings_location)], cache or {})[0]


def summarize_codelists(content):
    return {
        codelist.code: (codelist.short_name, codelist.is_extensible, codelist.term_codes)
        for codelist in content.codelists
    }


def get_load_error(path):
    with pytest.raises(InputError) as raised:
        load_file(path)
    (problem,) = raised.value.problems
    return problem


def format_odm(doctype=""):
    codelists = "".join(
        f'<CodeList n:ExtCodeID="{code}" n:CodeListExtensible="{"Yes" if extensible else "No"}">'
        + "".join(f'<EnumeratedItem CodedValue="{v}" n:ExtCodeID="{c}"/>' for v, c in terms.items())
        + f"<n:CDISCSubmissionValue>{name}</n:CDISCSubmissionValue></CodeList>"
        for code, (name, extensible, terms) in EXPECTED_CODELISTS.items()
    )
    return (
        f'{doctype}<ODM xmlns="http://www.cdisc.org/ns/odm/v1.3" FileOID="CDISC_CT.SDTM.2023-12-15"'
        ' xmlns:n="http://ncicb.nci.nih.gov/xml/odm/EVS/CDISC">'
        f"<Study><MetaDataVersion>{codelists}</MetaDataVersion></Study></ODM>"
    )


@pytest.mark.parametrize("write_table", [write_nci_text, *TABLE_WRITERS.values()])
def test_terminology_table_is_read(write_table, tmp_path):
    content = load_file(write_table(tmp_path / "ct", TERMS))

    assert summarize_codelists(content) == EXPECTED_CODELISTS


def test_sorted_terminology_keeps_terms_that_precede_their_codelist(tmp_path):
    content = load_file(write_csv(tmp_path / "ct", [TERMS[0], *TERMS[:0:-1]]))

    assert summarize_codelists(content) == EXPECTED_CODELISTS


@pytest.mark.parametrize("separator", ["\t", "\n"])
def test_quoted_separator_stays_in_its_cell(separator, tmp_path):
    rows = [TERMS[0], *([*row[:3], f"two{separator}parts", *row[4:]] for row in TERMS[1:])]

    content = load_file(write_csv(tmp_path / "ct", rows, delimiter="\t"))

    assert summarize_codelists(content) == EXPECTED_CODELISTS


def test_terminology_odm_is_read_with_its_release(tmp_path):
    (tmp_path / "ct").write_text(format_odm())

    content = load_file(tmp_path / "ct")

    assert summarize_codelists(content) == EXPECTED_CODELISTS
    assert content.codelists[0][4:6] == ("SDTM", "2023-12-15")


def test_terminology_json_is_read(tmp_path):
    codelists = [
        {"conceptId": code, "submissionValue": name, "extensible": str(extensible).lower()}
        | {"terms": [{"conceptId": c, "submissionValue": v} for v, c in terms.items()]}
        for code, (name, extensible, terms) in EXPECTED_CODELISTS.items()
    ]
    (tmp_path / "ct").write_text(json.dumps({"codelists": codelists}))

    assert summarize_codelists(load_file(tmp_path / "ct")) == EXPECTED_CODELISTS


@pytest.mark.parametrize("name", TABLE_WRITERS)
def test_guide_table_is_read(name, tmp_path):
    write_table = TABLE_WRITERS[name]

    tabulation = load_file(write_table(tmp_path / "sdtm", TABULATION_VARIABLES)).datasets
    analysis = load_file(write_table(tmp_path / "adam", ANALYSIS_VARIABLES)).datasets

    assert [dataset.name for dataset in tabulation] == ["DM", "LB", "SUPPQUAL"]
    assert tabulation[0].variables[2] == EXPECTED_SEX
    assert tabulation[0].variables[4].values == ("Y", "N")
    expected_flag = GuideVariable("PICKzzFL", "Pick zz", "Char", "Cond", "", None, (), ("Y",))
    assert analysis[1].variables[2] == expected_flag


def test_guide_workbook_gives_both_tables(tmp_path):
    path = write_workbook(tmp_path / "ig", A=TABULATION_VARIABLES, B=TABULATION_DATASETS)

    assert [dataset.label for dataset in load_file(path).datasets] == ["", "", "", "Demographics"]


def test_guide_json_is_read(tmp_path):
    field = {"name": "SEX", "label": "Sex", "simpleDatatype": "Char", "core": "Req", "ordinal": "3"}
    links = {"codelist": [{"href": "/ct/C700"}, {"href": "/ct/C66731"}]}
    variables = [field | {"role": "Record Qualifier", "_links": links}]
    datasets = [{"name": "DM", "label": "Demographics", "datasetVariables": variables}]
    classes = [{"name": "General Observations"}, {"name": "Special-Purpose", "datasets": datasets}]
    structure = {"name": "BDS", "analysisVariableSets": [{"analysisVariables": variables}]}
    (tmp_path / "sdtm").write_text(json.dumps({"name": "SDTMIG v3.4", "classes": classes}))
    (tmp_path / "adam").write_text(json.dumps({"dataStructures": [structure]}))

    (tabulation,), (analysis,) = (load_file(tmp_path / name).datasets for name in ("sdtm", "adam"))

    assert tabulation[:5] == ("SDTMIG v3.4", False, "DM", "Demographics", "Special-Purpose")
    assert (analysis.is_analysis, analysis.name) == (True, "BDS")
    assert tabulation.variables == analysis.variables == (EXPECTED_SEX,)


@pytest.mark.parametrize(
    ("content", "reason", "line"),
    [
        (b"", "has no header row", 1),
        (b"a,b\n1,2\n", "has no header row", 1),
        ("Code\tCodelist Code".encode("utf-16"), "has no header row", 1),
        (",".join(TERMS[0]).encode(), "has no NCI codelist", 1),
        (b"<ODM>\n<Study>\n</ODM>", "XML is malformed", 3),
        (b"<ODM/>", "has no NCI codelist", 1),
        (format_odm('<!DOCTYPE ODM [<!ENTITY e "x">]>').encode(), "has a DOCTYPE", 1),
        (b'{\n"classes": ]', "JSON is malformed", 2),
        (b'{"classes": [1]}', "unknown structure", 1),
        (b'{"codelists": [{}]}', "lacks the key 'conceptId'", 1),
        (b"PK\x03\x04", "not a valid .xlsx", 1),
        (b"\xd0\xcf\x11\xe0", "is an .xls", 1),
    ],
)
def test_unrecognized_file_names_the_accepted_formats(content, reason, line, tmp_path):
    (tmp_path / "file").write_bytes(content)

    problem = get_load_error(tmp_path / "file")

    assert reason in problem.message
    assert "accepts NCI terminology" in problem.message
    assert problem.at == Location(tmp_path / "file", line)


def test_damaged_cell_is_a_located_error(tmp_path):
    def replace_value(value):
        return [*TERMS[:2], [*TERMS[2][:4], value]]

    dated = get_load_error(write_workbook(tmp_path / "a", T=replace_value(date(2024, 1, 2))))
    encoded = get_load_error(write_csv(tmp_path / "b", replace_value("µg"), "cp1252"))

    assert dated.message.startswith("the cell under `CDISC Submission Value` is a date")
    assert encoded.message.startswith("the cell under `CDISC Submission Value` is not UTF-8")
    assert (dated.at.line, encoded.at.line) == (3, 3)


def test_absent_file_is_reported_at_its_setting(tmp_path):
    assert get_load_error(tmp_path / "absent.txt").at == Location(tmp_path / "yamaa-docs.yaml", 3)


@pytest.mark.parametrize("limit", ["STANDARD_FILE_BYTES", "STANDARD_ROWS"])
def test_limits_are_enforced(limit, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, limit, 5)

    assert "exceeds the maximum" in get_load_error(write_csv(tmp_path / "ct", TERMS)).message


def test_cache_is_refreshed_when_the_file_changes(tmp_path):
    path, cache = write_csv(tmp_path / "ct", TERMS), {None: None}
    assert load_file(path, cache) is load_file(path, cache)

    write_csv(path, TERMS[:4])

    assert list(summarize_codelists(load_file(path, cache))) == ["C66731"]
