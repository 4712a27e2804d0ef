"""`diff` with a define.xml or a Pinnacle 21 workbook on either side."""

import re
import shutil
import subprocess
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import openpyxl
import pytest

from tests.support.common import (
    DM,
    EXAMPLE,
    SHARED,
    needs_program,
    needs_shared,
    run_cli,
    write_files,
)
from tests.support.repositories import ScratchRepository, needs_git
from yamaa_docs import build
from yamaa_docs.common import limits
from yamaa_docs.received.where_clauses import parse_where_clause
from yamaa_docs.services.diff import compare_versions

pytestmark = pytest.mark.slow

REFERENCE = SHARED / "reference"
ACCEPTED_FORMATS = "a define.xml (Define-XML 1.0, 2.0 or 2.1), a Pinnacle 21 workbook (.xlsx)"
DEFINE = """\
<ODM xmlns="http://www.cdisc.org/ns/odm/v1.3" xmlns:def="http://www.cdisc.org/ns/def/v2.1">
<Study><MetaDataVersion>
<def:ValueListDef OID="VL"><ItemRef ItemOID="I3" Mandatory="No" MethodOID="M1">
  <def:WhereClauseRef WhereClauseOID="W1"/></ItemRef></def:ValueListDef>
<def:WhereClauseDef OID="W1"><RangeCheck Comparator="IN" def:ItemOID="I1">
  <CheckValue>HR</CheckValue><CheckValue>BMI</CheckValue></RangeCheck></def:WhereClauseDef>
<ItemGroupDef OID="G1" Name="VS" def:Structure="One record per test">
  <Description><TranslatedText>Vital Signs</TranslatedText></Description>
  <ItemRef ItemOID="I1" OrderNumber="1" KeySequence="1" Mandatory="Yes"/>
  <ItemRef ItemOID="I2" OrderNumber="2" Mandatory="No"/>
  <def:Class Name="FINDINGS"/></ItemGroupDef>
<ItemDef OID="I1" Name="VSTESTCD" DataType="text" Length="8">
  <Description><TranslatedText>Test Code</TranslatedText></Description>
  <CodeListRef CodeListOID="C1"/><def:Origin Type="Collected" Source="Investigator"/></ItemDef>
<ItemDef OID="I2" Name="VSORRES" DataType="text" Length="20">
  <Description><TranslatedText>Result</TranslatedText></Description>
  <def:ValueListRef ValueListOID="VL"/></ItemDef>
<ItemDef OID="I3" Name="RESULT" DataType="float" Length="5">
  <def:Origin Type="Derived" Source="Sponsor"/></ItemDef>
<CodeList OID="C1" Name="Tests" DataType="text">
  <CodeListItem CodedValue="HR"><Decode><TranslatedText>Pulse</TranslatedText></Decode>
  </CodeListItem><CodeListItem CodedValue="BMI"/></CodeList>
<MethodDef OID="M1"><Description><TranslatedText>Mean of
  two</TranslatedText></Description></MethodDef>
</MetaDataVersion></Study></ODM>
"""
DEFINE_1_0 = """\
<ODM xmlns="http://www.cdisc.org/ns/odm/v1.2" xmlns:def="http://www.cdisc.org/ns/def/v1.0">
<Study><MetaDataVersion>
<def:ValueListDef OID="VL"><ItemRef ItemOID="C" Mandatory="No"/></def:ValueListDef>
<ItemGroupDef OID="VS" Name="VS" def:Label="Vital Signs" def:Class="Findings"
  def:Structure="One record per test" def:DomainKeys="VSTESTCD">
  <ItemRef ItemOID="A" Mandatory="Yes"/><ItemRef ItemOID="B" Mandatory="No"/></ItemGroupDef>
<ItemDef OID="A" Name="VSTESTCD" DataType="text" Length="8" Origin="CRF Pages 7, 9"
  def:Label="Test Code"><CodeListRef CodeListOID="T"/><def:ValueListRef ValueListOID="VL"/>
</ItemDef>
<ItemDef OID="B" Name="VSORRES" DataType="text" Length="20" def:Label="Result"/>
<ItemDef OID="C" Name="HR" DataType="float" Origin="Derived" Comment="Mean of two"/>
<CodeList OID="T" Name="VSTESTCD" DataType="text">
  <CodeListItem CodedValue="HR"><Decode><TranslatedText>Pulse</TranslatedText></Decode>
  </CodeListItem>
  <CodeListItem CodedValue="BMI"><Decode><TranslatedText>BMI</TranslatedText></Decode>
  </CodeListItem></CodeList>
</MetaDataVersion></Study></ODM>
"""
LEGACY_SHEETS = {
    "Datasets": [
        "Dataset|Description|Class|Structure|Key Variables",
        "VS|Vital Signs|FINDINGS|One record per test|VSTESTCD",
    ],
    "Variables": [
        "Order|Dataset|Variable|Label|Data Type|Length|Mandatory|Codelist|Origin|Method",
        "2|VS|VSORRES|Result|Char|20|No|||",
        "1|VS|VSTESTCD|Test Code|text|8|Yes|TESTCD|CRF|",
    ],
    "ValueLevel": [
        "Dataset|Variable|Where Clause|Data Type|Length|Mandatory|Origin|Method",
        "VS|VSORRES|W|float|5|No|Derived|MEAN",
    ],
    "WhereClauses": ["ID|Dataset|Variable|Comparator|Value", "W|VS|VSTESTCD|IN|BMI, HR"],
    "Codelists": ["ID|Term|Decoded Value", "TESTCD|HR|Pulse", "TESTCD|BMI|"],
    "Methods": ["ID|Description", "MEAN|Mean of two"],
}
ENTRY = 'VSTESTCD IN ("BMI", "HR")'


def create_workbook(sheets):
    workbook = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append([cell or None for cell in row.split("|")])
    workbook.save(stream := BytesIO())
    return stream.getvalue()


def compare_contents(directory, old, new):
    write_files(directory, {"old": old, "new": new})
    return compare_paths(directory / "old", directory / "new")


def compare_paths(old, new):
    return compare_versions(str(old), str(new)).redline


def list_changes(redline):
    changes = [entry.change for _, entries in redline.sections for entry in entries]
    return [(change.headline, change.old, change.new) for change in changes]


def run_failing_diff(path):
    result = run_cli("diff", path, EXAMPLE)
    assert result.exit_code == 1
    assert ACCEPTED_FORMATS in result.stderr
    return result.stderr


@pytest.fixture(scope="module")
def example_outputs(tmp_path_factory):
    """The example's define.xml files and Pinnacle 21 workbooks."""
    files = build(EXAMPLE, tmp_path_factory.mktemp("output"), ["define", "p21"]).files
    return sorted(file for file in files if file.suffix in (".xml", ".xlsx"))


@pytest.mark.parametrize(
    ("old_text", "new_text", "expected"),
    [
        ("Vital Signs", "Vitals", ("Dataset VS: label changed", "Vital Signs", "Vitals")),
        (' KeySequence="1"', "", ("Dataset VS: keys removed", "VSTESTCD", None)),
        (
            'OrderNumber="1"',
            'OrderNumber="3"',
            ("Dataset VS: variable order changed", "VSTESTCD, VSORRES", "VSORRES, VSTESTCD"),
        ),
        (">Result<", ">Value<", ("Variable VSORRES: label changed", "Result", "Value")),
        ('"text" Length="20"', '"date"', ("Variable VSORRES: type changed", "text", "date")),
        ('"20"', '"21"', ("Variable VSORRES: length changed", "20", "21")),
        (
            "Investigator",
            "Vendor",
            ("Variable VSTESTCD: origin changed", "Collected (Investigator)", "Collected (Vendor)"),
        ),
        (
            '<CodeListRef CodeListOID="C1"/>',
            "",
            ("Variable VSTESTCD: codelist removed", "Tests", None),
        ),
        ('<CodeListItem CodedValue="BMI"/>', "", ("Codelist Tests: term removed", '"BMI"', None)),
        ("Pulse", "Rate", ("Codelist Tests: term decode changed", '"HR": Pulse', '"HR": Rate')),
        (
            '<def:ValueListRef ValueListOID="VL"/>',
            "",
            ("Variable VSORRES: value-level entry removed", ENTRY, None),
        ),
        (
            "Mean of",
            "Sum of",
            (
                "Variable VSORRES: value-level method changed",
                f"{ENTRY}: Mean of\ntwo",
                f"{ENTRY}: Sum of\ntwo",
            ),
        ),
    ],
)
def test_each_edit_is_one_change(tmp_path, old_text, new_text, expected):
    redline = compare_contents(tmp_path, DEFINE, DEFINE.replace(old_text, new_text))
    assert list_changes(redline) == [expected]


def test_variables_with_the_same_change_share_an_entry(tmp_path):
    old = DEFINE.replace('"20"', '"8"')
    redline = compare_contents(tmp_path, old, old.replace('Length="8"', 'Length="9"'))
    assert list_changes(redline) == [("Variables VSTESTCD, VSORRES: length changed", "8", "9")]


def test_predecessor_and_method_are_shown_with_a_changed_origin(tmp_path):
    description = "<Description><TranslatedText>RAW.HR</TranslatedText></Description>"
    new = DEFINE.replace(' MethodOID="M1"', "").replace(
        '"Derived" Source="Sponsor"/>', f'"Predecessor">{description}</def:Origin>'
    )
    assert list_changes(compare_contents(tmp_path, DEFINE, new)) == [
        (
            "Variable VSORRES: value-level origin changed",
            f"{ENTRY}: Derived (Sponsor)\nMethod: Mean of\ntwo",
            f"{ENTRY}: Predecessor RAW.HR",
        )
    ]


def test_oids_whitespace_and_encoding_are_no_change(tmp_path):
    text = re.sub(r'OID="', 'OID="X.', DEFINE).replace("Test Code", " Test\t Code\n")
    assert list_changes(compare_contents(tmp_path, DEFINE, text.encode("utf-16"))) == []


@pytest.mark.parametrize(("origin", "change_count"), [("CRF", 0), ("eDT", 1), ("Assigned", 1)])
def test_origins_are_compared_across_versions(tmp_path, origin, change_count):
    old = DEFINE.replace("v2.1", "v2.0").replace('Collected" Source="Investigator', origin)
    assert len(list_changes(compare_contents(tmp_path, old, DEFINE))) == change_count


def test_version_1_0_equals_2_1_and_names_what_is_skipped(tmp_path):
    redline = compare_contents(tmp_path, DEFINE_1_0, DEFINE)
    assert list_changes(redline) == []
    assert redline.warnings[1:] == [
        "Not compared where Old cannot state it: value-level entries by where clause."
    ]


def test_version_1_0_entries_are_compared_with_version_1_0(tmp_path):
    redline = compare_contents(tmp_path, DEFINE_1_0, DEFINE_1_0.replace("Mean", "Sum"))
    assert [new for *_, new in list_changes(redline)] == ['VSTESTCD EQ "HR": Sum of two']


def test_legacy_workbook_equals_define(tmp_path):
    assert list_changes(compare_contents(tmp_path, create_workbook(LEGACY_SHEETS), DEFINE)) == []


def test_column_order_case_and_blank_rows_are_ignored(tmp_path):
    sheets = {}
    for name, (header, *rows) in LEGACY_SHEETS.items():
        lines = [f"{header.upper()}|Reviewer", *(f"{row}|checked" for row in rows)]
        sheets[name.lower()] = [*("", "|".join(line.split("|")[::-1])) for line in lines]
    assert list_changes(compare_contents(tmp_path, create_workbook(sheets), DEFINE)) == []


def test_absent_column_is_named_and_not_compared(tmp_path):
    header, *rows = LEGACY_SHEETS["Variables"]
    sheets = LEGACY_SHEETS | {"Variables": [header.replace("Length", "Width"), *rows]}
    redline = compare_contents(tmp_path, DEFINE, create_workbook(sheets))
    assert list_changes(redline) == []
    assert redline.warnings[1:] == ["Not compared where New cannot state it: length."]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("B in (Y, X) AND VS.A NE 1", 'A NE "1" and B IN ("X", "Y")'),
        ("A IN (X)", 'A EQ "X"'),
        ("A EQ Nausea and vomiting, mild", 'A EQ "Nausea and vomiting, mild"'),
        ('A NOTIN ("x, y", "p and B EQ ""q""")', 'A NOTIN ("p and B EQ "q"", "x, y")'),
        ("A EQ 2 or A EQ 1", 'A EQ "1" or A EQ "2"'),
        ("see the SAP", "see the SAP"),
    ],
)
def test_inline_where_clause_is_canonicalized(text, expected):
    assert parse_where_clause(text) == expected


def test_example_equals_its_files_and_other_section_is_named(example_outputs):
    assert len(example_outputs) == 4
    for file in example_outputs:
        redline = compare_paths(file, EXAMPLE)
        assert list_changes(redline) == []
        assert redline.warnings[-1].endswith("not compared, since the other side has none of them.")


@needs_program("soffice")
def test_workbook_saved_by_libreoffice_is_unchanged(example_outputs, tmp_path):
    file = next(file for file in example_outputs if file.suffix == ".xlsx")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", tmp_path, file]
    subprocess.run(command, check=True, capture_output=True)
    assert list_changes(compare_paths(tmp_path / file.name, EXAMPLE)) == []


@needs_git
def test_revision_is_compared_without_lengths_of_current_data(
    example_outputs, tmp_path, monkeypatch
):
    repository = ScratchRepository(tmp_path / "study")
    shutil.copytree(EXAMPLE, repository.directory / "specs")
    repository.commit({"README.md": "Study"})
    (repository.directory / "specs/project.yaml").write_text("invalid: [")
    monkeypatch.chdir(repository.directory)
    redline = compare_paths("HEAD", example_outputs[0])
    assert list_changes(redline) == []
    assert "Not compared where Old cannot state it: length." in redline.warnings


def test_specs_without_the_model_are_an_error(tmp_path):
    write_files(tmp_path, {"dm.yaml": DM, "define.xml": DEFINE.replace('"VS"', '"ADVS"')})
    result = run_cli("diff", tmp_path / "define.xml", tmp_path / "dm.yaml")
    assert result.exit_code == 1
    assert "the specs have no ADaM dataset" in result.stderr


def test_spec_with_another_extension_is_read_as_a_spec(tmp_path):
    write_files(tmp_path, {"dm.yaml": DM, "dm.yaml.bak": DM.replace("label: Age", "label: Years")})
    redline = compare_paths(tmp_path / "dm.yaml.bak", tmp_path / "dm.yaml")
    assert list_changes(redline) == [("Variable AGE: label changed", "Years", "Age")]


@pytest.mark.parametrize("extension", ["txt", "md", "html", "xlsx"])
def test_every_redline_format_has_the_change_and_the_note(tmp_path, extension):
    write_files(tmp_path, {"a.xml": DEFINE, "b.xml": DEFINE.replace("Pulse", "Heartbeat")})
    output = tmp_path / f"redline.{extension}"
    assert run_cli("diff", tmp_path / "a.xml", tmp_path / "b.xml", "-o", output).exit_code == 0
    if extension == "xlsx":
        text = str([list(sheet.values) for sheet in openpyxl.load_workbook(output)])
    else:
        text = output.read_text("utf-8")
    assert "Heartbeat" in text
    assert "Not compared: comments" in text


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("", ":1:1: the file is in an unsupported format"),
        ("a,b\n1,2\n", ":1:1: the file is in an unsupported format"),
        ("<html/>", ":1:1: the XML has no MetaDataVersion of Define-XML"),
        (DEFINE[: DEFINE.index("<ItemDef")], "the XML is malformed"),
        (DEFINE.replace('ItemOID="I2"', 'ItemOID="I9"'), ':10:1: no ItemDef has the OID "I9"'),
        ('<!DOCTYPE ODM [<!ENTITY name "x">]>' + DEFINE, "the file has a DOCTYPE"),
        (
            DEFINE_1_0.replace('two"/>', '"><def:ValueListRef ValueListOID="VL"/></ItemDef>'),
            "nested",
        ),
        (b"\xd0\xcf\x11\xe0", "password-protected"),
        (create_workbook(LEGACY_SHEETS)[:900], "not a valid .xlsx workbook"),
        (create_workbook({"DM": ["Variable"]}), "the workbook has no sheet Datasets"),
        (
            create_workbook(LEGACY_SHEETS | {"Codelists": ["ID|Term", "", "|HR"]}),
            ":3:1: row 3 of the sheet Codelists has no ID",
        ),
    ],
    ids=range(11),
)
def test_invalid_file_gets_a_located_error(tmp_path, content, expected):
    assert expected in run_failing_diff(write_files(tmp_path, {"file": content}) / "file")


def test_workbook_with_a_doctype_is_refused(tmp_path):
    path = write_files(tmp_path, {"a.xlsx": create_workbook(LEGACY_SHEETS)}) / "a.xlsx"
    with ZipFile(path, "a", ZIP_DEFLATED) as archive:
        archive.writestr("xl/extra.xml", '<!DOCTYPE a [<!ENTITY name "x">]><a>&name;</a>')
    assert "the part xl/extra.xml has a DOCTYPE" in run_failing_diff(path)


@pytest.mark.parametrize(
    ("limit", "name", "expected"),
    [
        ("METADATA_FILE_BYTES", "a.xml", "the file is over the limit"),
        ("METADATA_ITEMS", "a.xml", "over 1 variables"),
        ("METADATA_ITEMS", "a.xlsx", "over 1 rows"),
        ("WORKBOOK_UNPACKED_BYTES", "a.xlsx", "unpacks to over the limit"),
    ],
)
def test_file_over_a_limit_is_refused(tmp_path, monkeypatch, limit, name, expected):
    write_files(tmp_path, {"a.xml": DEFINE, "a.xlsx": create_workbook(LEGACY_SHEETS)})
    monkeypatch.setattr(limits, limit, 1)
    assert expected in run_failing_diff(tmp_path / name)


@needs_shared
def test_pilot_define_has_two_variables_that_the_workbook_lacks():
    redline = compare_paths(
        REFERENCE / "define/v2.0-adam-p21-enterprise.xml",
        REFERENCE / "workbooks/p21-new-adam-pilot3.xlsx",
    )
    assert [
        (title, entry.change.headline)
        for title, entries in redline.sections
        for entry in entries
        if not entry.change.aspect
    ] == [("ADSL", "Variable AGEGR2 removed"), ("ADSL", "Variable AGEGR2N removed")]


@needs_shared
def test_pilot_define_equals_the_workbook_it_was_generated_from():
    redline = compare_paths(REFERENCE / "adam-pilot-3-define.xml", REFERENCE / "adam-pilot-3.xlsx")
    assert list_changes(redline) == []
