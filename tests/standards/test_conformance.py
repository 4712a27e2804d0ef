"""`check --submission` and the sheets, with invented guides and terminology."""

# One case a line.
# ruff: noqa: E501

from copy import deepcopy

import openpyxl
import pytest

from tests.support.common import run_cli
from tests.support.define_xml import ABSENT, find_gaps, load_test_publication, write_submission
from tests.support.standard_files import (
    ANALYSIS_VARIABLES,
    TABULATION_DATASETS,
    TABULATION_VARIABLES,
    TERMS,
    write_csv,
    write_nci_text,
)
from yamaa_docs.services.submission_report import build_readiness_report
from yamaa_docs.sheets.guide_cells import GUIDE_NOTE
from yamaa_docs.standards.name_patterns import match_name

SEX = "dm.columns.SEX.submission"
SEXES = "project.codelists.0.codelists.0"


def write_study(directory, changes=None, settings="", variables=TABULATION_VARIABLES):
    write_nci_text(directory / "ct.txt", TERMS)
    write_csv(directory / "variables.csv", variables)
    write_csv(directory / "datasets.csv", TABULATION_DATASETS)
    write_csv(directory / "adam.csv", ANALYSIS_VARIABLES)
    files = "standards: [ct.txt, variables.csv, datasets.csv, adam.csv]\n"
    (directory / "yamaa-docs.yaml").write_text(files + settings)
    return write_submission(directory, deepcopy(changes, {id(ABSENT): ABSENT}))


def list_conformance_gaps(directory, changes):
    """Return the gaps that are reported only with the standards."""
    project = write_study(directory, changes)
    gaps = find_gaps(load_test_publication(project))
    (directory / "yamaa-docs.yaml").unlink()
    other_gaps = find_gaps(load_test_publication(project))
    return [gap.message for gap in gaps if gap not in other_gaps]


def add_column(dataset, name, label, value_type="str", **metadata):
    column = {"label": label, "type": value_type, "submission": {"length": 8, **metadata}}
    return {f"{dataset}.columns.{name}": column}


def bind_tests(*items):
    codelist = {
        "id": "CODES",
        "name": "Codes",
        "alias": "C900",
        "extensible": True,
        "items": list(items),
    }
    return {"project.codelists.0.codelists.1": codelist, **add_column("lb", "CODE", "Code", codelist="CODES")}  # fmt: skip


CASES = [
    ({}, []),
    ({"dm.columns.SEX": ABSENT}, ["[MD0024] DM lacks the required variable SEX"]),
    ({"dm.columns.AGE": ABSENT}, ["[MD0024] DM lacks the expected variable AGE"]),
    ({"dm.columns.SEX.label": "Gender"}, ['[DD0137] the label of DM.SEX is "Gender"; the guide has "Sex"']),
    ({"dm.submission.label": "People"}, ['[DD0136] the label of DM is "People"; the guide has "Demographics"']),
    ({"dm.submission.class": "FINDINGS"}, ["[MD0021] the class of DM is FINDINGS; the guide has SPECIAL PURPOSE"]),
    ({"dm.columns.AGE.type": "str"}, ["[MD0056] DM.AGE is Char; the guide has Num"]),
    ({f"{SEX}.core": "Perm"}, ["[MD0058] the `core` of DM.SEX is Perm; the guide has Req"]),
    ({f"{SEX}.role": "Topic"}, ["[MD0063] the `role` of DM.SEX is Topic; the guide has Record Qualifier"]),
    ({"dm.output": {"columns": ["AGE", "STUDYID", "USUBJID", "SEX"]}}, ["[MD0026] DM.AGE is not in the guide's order; put it after SEX"]),
    ({f"{SEX}.codelist": ABSENT}, ["[DD0124] DM.SEX has no codelist; bind it to a `codelist` with the `alias` C700 or C66731 (SEX)"]),
    ({f"{SEX}.codelist": "TESTS"}, ["[DD0118] the codelist TESTS of DM.SEX has no NCI code"]),
    (add_column("dm", "OWN", "A sponsor variable"), []),
    ({"dm.submission.non_standard": True, "dm.columns.SEX.label": "Gender"}, []),
    ({"lb.domain": "LBCH", "lb.submission.domain": "LB", "lb.columns.USUBJID.label": "x"}, ["[DD0137] the label of LBCH.USUBJID"]),
    ({"lb.domain": "SUPPDM", "lb.submission.class": "RELATIONSHIP"}, ["[MD0024] SUPPDM lacks the required variable QNAM"]),
    ({f"{SEXES}.items.1": ABSENT}, []),
    ({f"{SEXES}.items.0.value": "Female"}, ['[DD0024] "Female" in the codelist SEX is not a term of C66731 (SEX), which is not extensible; ct.txt has "F" for C16576']),
    ({f"{SEXES}.items.0.alias": "C1"}, ['[DD0028] "F" in the codelist SEX has the NCI code C1; ct.txt has C16576']),
    ({f"{SEXES}.extensible": True, f"{SEXES}.items.2": {"value": "X", "decode": "x", "extended": True}}, ["[CT-6] the codelist SEX is `extensible`", '[DD0024] "X"']),
    (bind_tests({"value": "NA", "alias": "C902"}, {"value": "OWN", "extended": True}), []),
    (bind_tests({"value": "PA", "alias": "C1"}), ['[DD0024] "PA" in the codelist CODES is not a term of C900 (TESTCD); did you mean "Pa"?']),
    (bind_tests({"value": "ALT", "extended": True}), ['[DD0132] "ALT" in the codelist CODES is marked as an extension, but is a term']),
    (add_column("adlb", "PICK01FL", "Pick 01 - First of Day"), []),
    (add_column("adlb", "PICK01FL", "Pick 02"), ['[DD0137] the label of ADLB.PICK01FL is "Pick 02"; the guide has "Pick 01"']),
    (add_column("adlb", "PICK01FL", "Pick 1", codelist="TESTS"), ['[DD0024] the codelist TESTS of ADLB.PICK01FL has "ALT"; the guide allows Y', "[DD0024]"]),
    (add_column("adlb", "S02G10W3", "Stage 02 Group 10 Week 3"), ["[MD0056] ADLB.S02G10W3 is Char"]),
    (add_column("adlb", "S02G1W3", "Stage 02 Group 1 Week 31", "int"), ["[DD0137]"]),
    (add_column("adlb", "BODY", "Body"), []),
    (add_column("adlb", "LASTDY", "Last Day"), ["[MD0056] ADLB.LASTDY is Char"]),
    ({"adlb.domain": "ADSL", "adlb.submission.class": "SUBJECT LEVEL ANALYSIS DATASET"}, ["[MD0024] ADSL lacks the required variable ARM01P"]),
]  # fmt: skip


@pytest.mark.slow
@pytest.mark.parametrize(
    ("changes", "expected"), CASES, ids=[str(c[1] or c[0])[:50] for c in CASES]
)
def test_departure_from_standards_is_reported(changes, expected, tmp_path):
    messages = list_conformance_gaps(tmp_path, changes)

    assert len(messages) == len(expected), messages
    assert [text[: len(start)] for text, start in zip(messages, expected, strict=True)] == expected


@pytest.mark.parametrize(
    ("pattern", "matching_names", "other_names"),
    [
        ("AxxP", ["A01P", "A99P"], ["A00P", "A1P", "A100P"]),
        ("AzzP", ["A10P"], ["A1P"]),
        ("AGRy", ["AGR1", "AGR99"], ["AGR01", "AGR0", "AGR"]),
        ("AwDT", ["A9DT"], ["A10DT", "A0DT"]),
        ("--SEQ", ["AESEQ"], ["ASEQ"]),
    ],
)
def test_name_pattern_matches_its_index_range(pattern, matching_names, other_names):
    names = matching_names + other_names

    assert [name for name in names if match_name(name, pattern)] == matching_names


def test_notes_state_what_was_not_checked(tmp_path):
    changes = {"lb.domain": "XB", f"{SEXES}.alias": "C5", "project.sdtm.standards.0.version": "3.3"}

    notes = build_readiness_report(load_test_publication(write_study(tmp_path, changes))).notes

    assert notes == (
        "The project cites SDTMIG 3.3, not SDTMIG v3.4.",
        "Not checked, because no supplied guide defines them: XB.",
        "Not checked, because no supplied terminology has their NCI code: SEX (C5).",
    )


def test_send_guide_does_not_apply_to_sdtm(tmp_path):
    rows = [[cell.replace("SDTMIG", "SENDIG") for cell in row] for row in TABULATION_VARIABLES]

    result = run_cli("check", write_study(tmp_path, variables=rows), "--submission")

    assert "Conformance to the SDTM guide was not checked" in result.stdout


def test_cited_guide_version_is_preferred(tmp_path):
    header, *rows = TABULATION_VARIABLES
    old_rows = [["SDTMIG v3.2", *row[1:5], "Old label", *row[6:]] for row in rows]

    project = write_study(tmp_path, variables=[header, *old_rows, *rows])

    assert [
        gap for gap in find_gaps(load_test_publication(project)) if "label" in gap.message
    ] == []


def get_mapping_cells(project, *keys):
    sheets = load_test_publication(project).studies[0].datasets["DM"].sheets
    mapping = next(sheet for sheet in sheets if sheet.kind == "mapping")
    indexes = [mapping.tables[0].find_column_index(key) for key in keys]
    return mapping, [tuple(row.cells[index] for index in indexes) for row in mapping.iterate_rows()]


def test_guide_fills_core_and_role_where_the_spec_is_silent(tmp_path):
    changes = {f"{SEX}.core": "Perm", "dm.columns.AGE.submission.role": "Timing"}

    mapping, cells = get_mapping_cells(
        write_study(tmp_path, changes | add_column("dm", "OWN", "Own")), "core", "role"
    )

    assert cells[1:] == [
        ("Req (inferred)", "Identifier (inferred)"),
        ("Perm", "Record Qualifier (inferred)"),
        ("Exp (inferred)", "Timing"),
        ("", ""),
    ]
    assert GUIDE_NOTE in mapping.footnotes


def test_role_column_of_a_layout_is_filled_once(tmp_path):
    settings = "layout:\n  mapping:\n    add: [{title: Purpose, field: role}]\n"

    mapping, cells = get_mapping_cells(write_study(tmp_path, settings=settings), "added:Purpose")

    assert cells[0] == ("Identifier (inferred)",)
    assert mapping.tables[0].find_column_index("role") is None


@pytest.mark.slow
def test_inferred_cells_are_built_in_each_format(tmp_path):
    project, output_directory = write_study(tmp_path), tmp_path / "out"

    result = run_cli("build", project, "-o", output_directory)

    assert result.exit_code == 0
    for path in ("dm.html", "markdown/dm.md"):
        assert "Record Qualifier (inferred)" in (output_directory / path).read_text("utf-8")
    sheet = openpyxl.load_workbook(output_directory / "mapping-spec.xlsx")["DM"]
    assert {"Req (inferred)", "Identifier (inferred)"} <= {*row for row in sheet.values}


def test_send_guide_applies_to_send(tmp_path):
    rows = [[cell.replace("SDTMIG", "SENDIG") for cell in row] for row in TABULATION_VARIABLES]
    section = {"specs": ["dm.yaml", "lb.yaml"]}
    changes = {"project.sdtm": ABSENT, "project.send": section, "dm.columns.SEX.label": "Gender"}

    result = run_cli("check", write_study(tmp_path, changes, variables=rows), "--submission")

    assert 'the label of DM.SEX is "Gender"; the guide has "Sex"' in result.stderr


def test_subclass_adds_to_the_variables_of_its_class(tmp_path):
    changes = {"adlb.submission.subclass": "TIME-TO-EVENT", "adlb.columns.AVAL.label": "Value"}
    project = write_study(tmp_path, changes)
    row = ["ADaMIG v1.3", "TTE", "A", "ENDED", "Ended", "Num", "", "", "", "", "Req", ""]
    write_csv(tmp_path / "adam.csv", [*ANALYSIS_VARIABLES, row])

    result = run_cli("check", project, "--submission")

    assert "ADLB lacks the required variable ENDED" in result.stderr
    assert 'the label of ADLB.AVAL is "Value"' in result.stderr


@pytest.mark.parametrize(
    ("cited_release", "is_term"), [("2023-12-15", True), ("2024-03-29", False)]
)
def test_cited_terminology_release_is_preferred(cited_release, is_term, tmp_path):
    project = write_study(tmp_path, {"project.codelists.0.standard.version": cited_release})
    for name, release, rows in (("a", "2024-03-29", TERMS[1:3]), ("b", "2023-12-15", TERMS[1:4])):
        dated_rows = [[*row, f"SDTM CT {release}"] for row in rows]
        write_csv(tmp_path / f"{name}.csv", [[*TERMS[0], "Standard and Date"], *dated_rows])
    (tmp_path / "yamaa-docs.yaml").write_text("standards: [a.csv, b.csv]\n")

    result = run_cli("check", project, "--submission")

    assert ('"M" in the codelist SEX is not a term' not in result.stderr) == is_term
