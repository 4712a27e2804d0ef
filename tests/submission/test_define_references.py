"""Generated entries, domains, pages, predecessors and listed codelists in Define-XML."""

from io import BytesIO

import openpyxl
import pytest
from lxml import html

from tests.support.define_xml import (
    ABSENT,
    find_one,
    get_method,
    get_origins,
    list_gaps,
    load_test_publication,
    render_document,
    write_submission,
)
from yamaa_docs.writers.registry import render_format

SEX_PAGES = "dm.columns.SEX.submission.origins.0.documents.0.pages.refs"
ASSIGNED = {"length": 40, "origins": [{"type": "Assigned", "source": "Sponsor"}]}


def get_label(root, item):
    return find_one(root, f"//ItemDef[@OID='IT.{item}']/Description/TranslatedText").text


def read_workbook_rows(file, sheet_name, section="sdtm"):
    content = render_format(load_test_publication(file), "p21")[f"pinnacle21/{section}.xlsx"]
    headers, *rows = openpyxl.load_workbook(BytesIO(content))[sheet_name].values
    return [dict(zip(headers, row, strict=True)) for row in rows]


@pytest.mark.parametrize("is_recoded", [False, True])
def test_generated_entry_has_its_records_and_label(is_recoded, tmp_path):
    labels = {"ALT": "Alanine", "AST": "Aspartate"}
    rows = [
        {
            "id": code.lower(),
            "filter": f"RAW.TEST = 'X{code}'",
            "derivations": {"PARAMCD": f"'{code}'", "AVAL": f"RAW.{code}"}
            | ({} if is_recoded else {"PARAM": f"'{label}'"}),
        }
        for code, label in labels.items()
    ]
    recode = {"derivation": {"mapping": {"source": "PARAMCD", "dict": labels}}}
    changes = {
        "adlb.input": {"RAW": "sdtm/lb.csv"},
        "adlb.rows": rows,
        "adlb.columns.AVAL.derivation": ABSENT,
        "adlb.columns.PARAM": recode if is_recoded else {},
    }
    file = write_submission(tmp_path, changes)

    root = render_document(file, "adam")

    method = get_method(root, "ADLB.AVAL.ALT")
    assert get_origins(root, "ADLB.AVAL.ALT") == [("Predecessor", None, "LB.ALT")]
    assert 'RAW.TEST is "XALT"' in method and "XAST" not in method
    assert "Row set alt" in method and "left out" not in method
    assert get_label(root, "ADLB.AVAL.AST") == "Aspartate"
    entry_rows = read_workbook_rows(file, "ValueLevel", "adam")
    assert [row["Label"] for row in entry_rows] == ["Alanine", "Aspartate"]


@pytest.mark.parametrize("has_template", [False, True])
def test_single_qualifier_has_entry_and_parent_domain(has_template, tmp_path):
    derivations = {"RDOMAIN": "'DM'", "QNAM": "'SMOKER'", "QLABEL": "'Smoker'", "QVAL": "RAW.A"}
    columns = {
        name: {"submission": ASSIGNED} | ({} if has_template else {"derivation": derivation})
        for name, derivation in derivations.items()
    }
    changes = {
        "lb.domain": "SUPPDM",
        "lb.keys": ["USUBJID", "QNAM"],
        "lb.columns": {"USUBJID": {"submission": ASSIGNED}, **columns},
        **({"lb.rows": [{"id": "smoker", "derivations": derivations}]} if has_template else {}),
    }
    file = write_submission(tmp_path, changes)

    root = render_document(file)

    assert root.xpath("//CheckValue/text()") == ["SMOKER"]
    assert get_label(root, "SUPPDM.QVAL.SMOKER") == "Smoker"
    assert find_one(root, "//ItemGroupDef[@Name='SUPPDM'][@Domain='DM']/Alias/@Name") == (
        "Demographics"
    )
    assert list_gaps(file) == []


def test_split_dataset_takes_domain_from_constant_and_alias_from_decode(tmp_path):
    domains = {"id": "DOMAIN", "name": "Domain", "items": [{"value": "LB", "decode": "Lab Tests"}]}
    changes = {
        "project.codelists.1.codelists.2": domains,
        "lb.domain": "LBCH",
        "lb.columns.DOMAIN": {
            "derivation": "'LB'",
            "submission": {**ASSIGNED, "codelist": "DOMAIN"},
        },
    }
    file = write_submission(tmp_path, changes)

    alias = find_one(render_document(file), "//ItemGroupDef[@Name='LBCH'][@Domain='LB']/Alias")

    assert dict(alias.attrib) == {"Context": "DomainDescription", "Name": "Lab Tests"}
    assert read_workbook_rows(file, "Datasets")[1]["Developer Notes"] == "Domain: LB (Lab Tests)."


def test_split_datasets_take_alias_from_shared_label(tmp_path):
    changes = {
        **{"dm.domain": "QSSL", "dm.submission.label": "Questionnaires, Sleep"},
        **{"lb.domain": "QSPN", "lb.submission.label": "Questionnaires - Pain"},
        **{"dm.submission.domain": "QS", "lb.submission.domain": "QS"},
    }

    root = render_document(write_submission(tmp_path, changes))

    assert root.xpath("//ItemGroupDef/Alias/@Name") == ["Questionnaires"] * 2


@pytest.mark.parametrize(
    ("refs", "expected", "cell"),
    [
        ("5-7", [(None, "5", "7")], "5-7"),
        ("5, 9", [("5 9", None, None)], "5 9"),
        ("2;3, 5 - 7", [("2 3", None, None), (None, "5", "7")], "2 3 5-7"),
    ],
)
def test_pages_become_lists_and_ranges(refs, expected, cell, tmp_path):
    file = write_submission(tmp_path, {SEX_PAGES: refs})

    references = render_document(file).xpath("//PDFPageRef")

    assert [(*map(each.get, ("PageRefs", "FirstPage", "LastPage")),) for each in references] == (
        expected
    )
    assert read_workbook_rows(file, "Variables")[2]["Pages"] == cell


@pytest.mark.parametrize("refs", ["see diary", "7-5", "0", "5-", ","])
def test_invalid_pages_are_omitted_and_reported(refs, tmp_path):
    file = write_submission(tmp_path, {SEX_PAGES: refs})

    assert render_document(file).xpath("//PDFPageRef") == []
    assert any(f'DM.SEX cites cannot be "{refs}"' in message for message in list_gaps(file))


def test_tabs_and_line_breaks_survive(tmp_path):
    pytest.importorskip("defineutils", reason="CDISC's stylesheet comes with defineutils")
    text = "First line.\n\tSecond line."
    file = write_submission(tmp_path, {"dm.columns.AGE.submission.comment": text})

    rendered = render_format(load_test_publication(file), "define-html")

    page = html.fromstring(rendered["define/sdtm/define.html"])
    (paragraph,) = page.xpath("//p[contains(., 'First line.')]")
    assert text in paragraph.text_content() and "pre-wrap" in paragraph.get("style")
    assert render_document(file).findtext(".//CommentDef//TranslatedText") == text
    assert read_workbook_rows(file, "Comments")[0]["Description"] == text


def test_long_recode_has_one_pair_per_line(tmp_path):
    recode = {"mapping": {"source": "RAW.CODE", "dict": {f"C{n}": n for n in range(30)}}}
    root = render_document(
        write_submission(tmp_path, {"adlb.columns.AVAL.derivation": recode}), "adam"
    )

    assert [line.count("→") for line in get_method(root, "ADLB.AVAL").splitlines()].count(1) == 30


@pytest.mark.parametrize(
    ("path", "has_sdtm_section", "expected"),
    [
        ("list.csv", True, "Derived"),
        ("list.csv", False, "Derived"),
        ("vs.csv", True, "Derived"),
        ("vs.csv", False, "Predecessor"),
        ("elsewhere/dm.csv", True, "Predecessor"),
    ],
)
def test_only_submitted_dataset_is_predecessor(path, has_sdtm_section, expected, tmp_path):
    changes = {"adlb.input": {"RAW": {"path": path, "types": {"MONTHS": "int"}}}}
    if not has_sdtm_section:
        changes["project.sdtm"] = ABSENT
    file = write_submission(tmp_path, changes)

    sheets = load_test_publication(file).studies[0].datasets["ADLB"].sheets

    (table,) = next(sheet.tables for sheet in sheets if sheet.kind == "mapping")
    assert table.rows[1].cells[table.find_column_index("origin")] == expected
    assert get_origins(render_document(file, "adam"), "ADLB.SEX")[0][0] == expected


def test_declared_predecessor_must_be_submitted(tmp_path):
    origins = [{"type": "Predecessor", "description": "RAW.SEX"}]

    messages = list_gaps(
        write_submission(tmp_path, {"adlb.columns.SEX.submission.origins": origins})
    )

    assert any("ADLB.SEX is in RAW, which is not submitted" in message for message in messages)


def test_generated_tabulation_method_that_cites_raw_data_is_reported(tmp_path):
    (message,) = list_gaps(write_submission(tmp_path, {"dm.columns.AGE.submission.method": ABSENT}))

    assert message.startswith("the generated method of DM.AGE cites RAW.MONTHS, which a reviewer")


def test_trial_design_is_reference_data(tmp_path):
    root = render_document(write_submission(tmp_path, {"dm.submission.class": "TRIAL DESIGN"}))

    assert root.xpath("//ItemGroupDef/@IsReferenceData") == ["Yes", "No"]


@pytest.mark.parametrize("mode", ["reproduced", "validated"])
def test_listed_codelist_and_version_oid_are_written(mode, tmp_path):
    changes = {
        "adlb.submission.mode": mode,
        "adlb.submission.codelists": ["MEDDRA"],
        "project.adam.metadata_version": {"id": "V1", "oid": "MDV.S1,ADaM"},
    }
    file = write_submission(tmp_path, changes)

    root = render_document(file, "adam")

    assert "CL.MEDDRA" in root.xpath("//CodeList/@OID")
    assert find_one(root, "//MetaDataVersion/@OID") == "MDV.S1,ADaM"
    assert any("lists `codelists`" in each for each in list_gaps(file)) == (mode == "validated")
