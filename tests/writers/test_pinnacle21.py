"""The layout of the Pinnacle 21 workbook, and its agreement with Define-XML."""

from io import BytesIO

import pytest
from openpyxl import load_workbook

from tests.support.common import EXAMPLE, SHARED, needs_shared
from tests.support.define_xml import (
    ABSENT,
    load_test_publication,
    render_documents,
    write_submission,
)
from yamaa_docs.writers.registry import render_format

AGE = "dm.columns.AGE.submission"
ENTRY = "lb.columns.LBORRES.submission.value_level.0"


def render_workbook(path, section="sdtm"):
    return load_workbook(
        BytesIO(render_format(load_test_publication(path), "p21")[f"pinnacle21/{section}.xlsx"])
    )


def find_rows(workbook, sheet, **matching):
    headers, *body = workbook[sheet].values
    records = [
        {header: value for header, value in zip(headers, row, strict=True) if value is not None}
        for row in body
    ]
    return [row for row in records if matching.items() <= row.items()]


@pytest.mark.slow
@needs_shared
def test_layout_matches_reference_workbook():
    def get_layout(workbook):
        return [
            (sheet.title, [title for title in next(sheet.values) if title]) for sheet in workbook
        ]

    reference = load_workbook(SHARED / "reference" / "adams-specs.xlsx", read_only=True)

    assert get_layout(render_workbook(EXAMPLE)) == get_layout(reference)
    reference.close()


@pytest.mark.slow
@pytest.mark.parametrize("section", ["sdtm", "adam"])
def test_workbook_matches_xml_and_ids_resolve(section):
    workbook = render_workbook(EXAMPLE, section)
    root = render_documents(EXAMPLE)[f"define/{section}/define.xml"]
    items = find_rows(workbook, "Variables") + find_rows(workbook, "ValueLevel")

    def summarize_row(row):
        return row["Variable"], row["Data Type"], str(row.get("Length", "")), row.get("Origin", "")

    xpaths = ("@Name", "@DataType", "@Length", "Origin/@Type")
    assert sorted(map(summarize_row, items)) == sorted(
        tuple(item.xpath(f"string({xpath})") for xpath in xpaths) for item in root.iter("ItemDef")
    )
    assert {f"MT.{row['ID']}": row["Description"] for row in find_rows(workbook, "Methods")} == {
        method.get("OID"): method.findtext(".//TranslatedText") for method in root.iter("MethodDef")
    }
    for header, sheets in {
        "Method": ["Methods"],
        "Comment": ["Comments"],
        "Codelist": ["Codelists", "Dictionaries"],
    }.items():
        referenced_ids = {
            row[header] for row in items + find_rows(workbook, "Datasets") if header in row
        }
        assert referenced_ids == {
            row["ID"] for sheet in sheets for row in find_rows(workbook, sheet)
        }


def test_cell_formats(tmp_path):
    workbook = render_workbook(write_submission(tmp_path))

    (dataset,) = find_rows(workbook, "Datasets", Dataset="DM")
    (sex,) = find_rows(workbook, "Variables", Variable="SEX")
    assert (dataset["Key Variables"], dataset["Standard"]) == ("STUDYID, USUBJID", "SDTM-IG 3.4")
    assert (sex["Origin"], sex["Source"], sex["Pages"]) == ("Collected", "Subject", "2")
    assert find_rows(workbook, "Codelists", Term="F")[0]["Terminology"] == "SDTM 2023-12-15"
    assert not [name for name in workbook.sheetnames if "DM" in name or "ADSL" in name]


@pytest.mark.parametrize(
    ("where", "text"),
    [
        ({"LBTESTCD": ["ALT"]}, "LBTESTCD EQ ALT"),
        ({"LBTESTCD": ["A", "B, C"], "USUBJID": ["1"]}, 'LBTESTCD IN (A, "B, C") and USUBJID EQ 1'),
    ],
)
def test_where_clause_is_inline(where, text, tmp_path):
    workbook = render_workbook(write_submission(tmp_path, {f"{ENTRY}.where": where}))

    assert find_rows(workbook, "ValueLevel")[0]["Where Clause"] == text


def test_analysis_results_are_written(tmp_path):
    workbook = render_workbook(write_submission(tmp_path), "adam")

    assert find_rows(workbook, "Analysis Displays") == [{"ID": "Table 1", "Title": "Mean ALT"}]
    assert find_rows(workbook, "Analysis Results") == [
        {
            "Display": "Table 1",
            "ID": "T1.R1",
            "Description": "Mean by sex",
            "Variables": "ADLB.AVAL",
            "Reason": "SPECIFIED IN SAP",
            "Purpose": "PRIMARY OUTCOME MEASURE",
            "Selection Criteria": "ADLB[PARAMCD EQ ALT]",
            "Documentation": "See the plan.",
            "Documentation Refs": "sap(9)",
            "Programming Context": "R",
            "Programming Code": "mean(AVAL)",
        }
    ]


def test_extra_metadata_is_in_developer_notes(tmp_path):
    changes = {
        "dm.columns.STUDYID.submission.origins": ABSENT,
        f"{AGE}.origins.1": {"type": "Collected", "source": "Vendor"},
        f"{AGE}.length": ABSENT,
    }

    workbook = render_workbook(write_submission(tmp_path, changes))

    (study,), (age,) = (
        find_rows(workbook, "Variables", Variable=name) for name in ("STUDYID", "AGE")
    )
    assert (study["Assigned Value"], "inferred" in study["Developer Notes"]) == ("S1", True)
    assert age["Developer Notes"] == "Further origin: Collected, Vendor."
    assert find_rows(workbook, "Define", Attribute="Legend")[0]["Value"].startswith("Draft")


def test_formula_text_is_stored_as_string(tmp_path):
    workbook = render_workbook(write_submission(tmp_path, {f"{AGE}.method": "=1+1\n\x07"}))

    assert (workbook["Methods"]["D2"].value, workbook["Methods"]["D2"].data_type) == (
        "=1+1\n␇",
        "s",
    )


@pytest.mark.parametrize(("line_count", "row_count"), [(100, 1), (4000, 3)])
def test_long_method_is_split_without_loss(line_count, row_count, tmp_path):
    text = "".join(f"Step {number:04}\n" for number in range(line_count)) + "End"

    methods = find_rows(
        render_workbook(write_submission(tmp_path, {f"{AGE}.method": text})), "Methods"
    )

    joined_text = "".join(row["Description"] for row in methods)
    for row in methods[1:]:
        joined_text = joined_text.replace(f" [continued in {row['ID']}]", "")
    assert (joined_text, len(methods)) == (text, row_count)


def test_zero_based_term_order_is_preserved(tmp_path):
    terms = "project.codelists.0.codelists.0.items"
    workbook = render_workbook(
        write_submission(tmp_path, {f"{terms}.0.order": 0, f"{terms}.1.order": 1})
    )

    assert [row["Order"] for row in find_rows(workbook, "Codelists", ID="SEX")] == [0, 1]
