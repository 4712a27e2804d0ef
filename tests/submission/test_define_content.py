"""Inferred and declared content of Define-XML."""

import pytest

from tests.support.define_xml import (
    ABSENT,
    find_one,
    get_method,
    get_origins,
    list_gaps,
    render_document,
    write_submission,
)

INFERRED = "The origin is inferred from the derivation."
RESULT = "project.adam.analysis_results.0.displays.0.results.0"


def render_adam_document(tmp_path, changes):
    submitted_input = {"RAW": {"path": "sdtm/lb.csv", "types": {"MONTHS": "int"}}}
    changes = {"adlb.input": submitted_input, **changes}
    return render_document(write_submission(tmp_path, changes), "adam")


def build_template(name, code, value, **fields):
    return {"id": name, "derivations": {"PARAMCD": code, "AVAL": value}, **fields}


ALT = build_template("alt", "'ALT'", "RAW.ALT")
AST = build_template("ast", "'AST'", "RAW.MONTHS * 2")


def render_with_templates(tmp_path, *templates, **metadata):
    declared = {f"adlb.columns.AVAL.submission.{key}": value for key, value in metadata.items()}
    changes = {"adlb.rows": list(templates), "adlb.columns.AVAL.derivation": ABSENT, **declared}
    return render_adam_document(tmp_path, changes)


def get_where_clauses(root):
    return {
        clause.get("OID"): [
            (range_check.get("Comparator"), *range_check.xpath("*/text()"))
            for range_check in clause
        ]
        for clause in root.xpath("//WhereClauseDef[starts-with(@OID, 'WC.')]")
    }


def test_origin_and_method_are_inferred(tmp_path):
    root = render_adam_document(tmp_path, {"adlb.columns.UNIT": {"derivation": "'U/L'"}})

    assert get_origins(root, "ADLB.SEX") == [("Predecessor", None, "LB.SEX")]
    assert get_origins(root, "ADLB.AVAL") == [("Derived", "Sponsor", INFERRED)]
    assert get_origins(root, "ADLB.UNIT") == [("Assigned", "Sponsor", INFERRED)]
    assert get_method(root, "ADLB.SEX") is None
    assert "RAW.MONTHS * 2" in get_method(root, "ADLB.AVAL")
    assert '"U/L"' in get_method(root, "ADLB.UNIT")


def test_converting_copy_has_method(tmp_path):
    changes = {
        "adlb.output": {"decimals": 2},
        "adlb.columns.AVAL.derivation": "RAW.VALUE",
        "adlb.columns.ADT": {"type": "date", "derivation": "RAW.DTC"},
    }

    root = render_adam_document(tmp_path, changes)

    assert "2 decimal" in get_method(root, "ADLB.AVAL")
    assert "date" in get_method(root, "ADLB.ADT")


def test_predecessor_uses_dataset_name_not_alias(tmp_path):
    changes = {
        "adlb.input": {"SOURCE": {"path": "dm.csv", "schema": "dm.yaml"}},
        "adlb.keys": ["USUBJID"],
        "adlb.columns": {"USUBJID": {"derivation": "SOURCE.USUBJID"}},
    }

    assert (
        get_origins(render_adam_document(tmp_path, changes), "ADLB.USUBJID")[0][2] == "DM.USUBJID"
    )


def test_method_expands_working_variables_and_recodes(tmp_path):
    pairs = {f"C{number}": number for number in range(30)}
    recode = {"mapping": {"source": "RAW.CODE", "dict": pairs}}
    changes = {
        "adlb.columns._DOSE": {"type": "int", "derivation": recode},
        "adlb.columns.AVAL.derivation": "_DOSE * 2",
    }

    method = get_method(render_adam_document(tmp_path, changes), "ADLB.AVAL")

    assert all(text in method for text in ("_DOSE * 2", "RAW.CODE", '"C29"'))
    assert "sheet" not in method


def test_authored_origin_and_method_take_precedence(tmp_path):
    method = {"description": "Twice.", "expression": {"context": "R", "code": "x * 2"}}
    authored = {"origins": [{"type": "Assigned"}], "method": method}

    root = render_with_templates(tmp_path, ALT, AST, **authored)

    assert get_origins(root, "ADLB.AVAL") == [("Assigned", "Sponsor", None)]
    assert get_method(root, "ADLB.AVAL") == "Twice."
    assert find_one(root, "//FormalExpression[@Context='R']").text == "x * 2"
    assert get_where_clauses(root) == {}


@pytest.mark.parametrize("origins", [[], [{"type": "Assigned"}]])
def test_unsupported_rule_has_notice_and_no_inferred_origin(origins, tmp_path):
    changes = {
        "adlb.columns.AVAL.derivation": {"guess": {}},
        "adlb.columns.AVAL.submission.origins": origins,
    }

    root = render_adam_document(tmp_path, changes)

    assert len(get_origins(root, "ADLB.AVAL")) == len(origins)
    assert get_method(root, "ADLB.AVAL").startswith("Not described")
    assert root.get("Context") == "Other"


def test_templates_yield_entry_per_parameter(tmp_path):
    root = render_with_templates(tmp_path, ALT, AST)

    assert get_where_clauses(root) == {
        "WC.ADLB.AVAL.ALT": [("EQ", "ALT")],
        "WC.ADLB.AVAL.AST": [("EQ", "AST")],
    }
    assert get_origins(root, "ADLB.AVAL") == []
    assert get_origins(root, "ADLB.AVAL.ALT") == [("Predecessor", None, "LB.ALT")]
    assert "RAW.MONTHS * 2" in get_method(root, "ADLB.AVAL.AST")
    assert "ALT" not in get_method(root, "ADLB.AVAL.AST")
    assert list_gaps(tmp_path) == []


def test_identical_templates_yield_no_entries(tmp_path):
    assert (
        get_where_clauses(
            render_with_templates(tmp_path, ALT, build_template("ast", "'AST'", "RAW.ALT"))
        )
        == {}
    )


def test_differing_predecessors_appear_only_on_entries(tmp_path):
    root = render_with_templates(tmp_path, ALT, build_template("ast", "'AST'", "RAW.AST"))

    assert get_origins(root, "ADLB.AVAL") == []
    assert get_origins(root, "ADLB.AVAL.AST") == [("Predecessor", None, "LB.AST")]


def test_entry_covers_every_template_with_its_code(tmp_path):
    root = render_with_templates(
        tmp_path, ALT, AST, build_template("again", "'AST'", "RAW.MONTHS * 3")
    )

    method = get_method(root, "ADLB.AVAL.AST")

    assert ("* 2" in method, "* 3" in method, "RAW.ALT" in method) == (True, True, False)


@pytest.mark.parametrize(
    ("row_filter", "may_be_ast"),
    [
        ("RAW.MONTHS > 1", True),
        ("RAW.TEST = 'AST' OR RAW.MONTHS > 1", True),
        ("RAW.TEST IN ('ALT', 'AST')", True),
        ("RAW.TEST IN ('ALT', 'GGT')", False),
        ("RAW.TEST NOT IN ('AST', 'GGT') AND RAW.MONTHS > 1", False),
        ("RAW.TEST = 'ALT'", False),
        ("RAW.TEST <> 'AST'", False),
    ],
)
def test_data_driven_code_may_equal_constant_code(row_filter, may_be_ast, tmp_path):
    measured = build_template("measured", "RAW.TEST", "RAW.VALUE", filter=row_filter)

    root = render_with_templates(tmp_path, measured, AST)

    assert ("RAW.VALUE" in get_method(root, "ADLB.AVAL.AST")) == may_be_ast
    assert get_where_clauses(root)["WC.ADLB.AVAL.OTHER"] == [("NE", "AST")]
    assert get_origins(root, "ADLB.AVAL.OTHER") == [("Predecessor", None, "LB.VALUE")]


@pytest.mark.parametrize(
    ("value", "needs_other_rows"),
    [("_DOSE * 2", False), ({"rank": {"window": {"order_by": ["_DOSE"]}}}, True)],
)
def test_entry_defines_working_variable_for_rows_it_reads(value, needs_other_rows, tmp_path):
    low = {"id": "low", "derivations": {"PARAMCD": "'ALT'", "_DOSE": "RAW.LOW"}}
    high = {"id": "high", "derivations": {"PARAMCD": "'AST'", "_DOSE": "RAW.HIGH"}}
    changes = {
        "adlb.rows": [low, high],
        "adlb.columns._DOSE": {"type": "int"},
        "adlb.columns.AVAL.derivation": value,
        "adlb.columns.AVAL.submission.value_level": [{"id": "A", "where": {"PARAMCD": ["ALT"]}}],
    }

    method = get_method(render_adam_document(tmp_path, changes), "ADLB.AVAL.A")

    assert ("RAW.LOW" in method, "RAW.HIGH" in method) == (True, needs_other_rows)


def test_declared_entry_describes_only_matching_rows(tmp_path):
    entries = [{"id": "LIVER", "where": {"PARAMCD": ["AST"]}, "significant_digits": 3}]

    root = render_with_templates(tmp_path, ALT, AST, value_level=entries)

    assert list(get_where_clauses(root)) == ["WC.ADLB.AVAL.LIVER"]
    assert "RAW.ALT" not in get_method(root, "ADLB.AVAL.LIVER")
    assert find_one(root, "//ItemDef[@OID='IT.ADLB.AVAL.LIVER']").get("SignificantDigits") == "3"


@pytest.mark.parametrize(
    ("column_type", "value", "number", "display_format"),
    [
        ("date", "2026-03-01", "24166", "DATE9."),
        ("datetime", "1960-01-02T00:01", "86460", "DATETIME20."),
        ("time", "08:30", "30600", "TIME8."),
    ],
)
def test_analysis_date_is_sas_number(column_type, value, number, display_format, tmp_path):
    where = {"ADT": {"comparator": "GE", "values": [value]}}
    changes = {"adlb.columns.ADT": {"type": column_type}, f"{RESULT}.datasets.ADLB.where": where}

    root = render_adam_document(tmp_path, changes)

    item = find_one(root, "//ItemDef[@Name='ADT']")
    assert [*map(item.get, ("DataType", "Length", "DisplayFormat"))] == [
        "integer",
        "8",
        display_format,
    ]
    assert root.xpath("//CheckValue/text()") == [number]


@pytest.mark.parametrize(
    ("transport", "link"),
    [("xpt", "dm.xpt"), ("dataset_json", "dm.json"), ("dataset_ndjson", "dm.ndjson")],
)
def test_dataset_link_matches_transport(transport, link, tmp_path):
    root = render_document(write_submission(tmp_path, {"project.sdtm.transport": transport}))

    assert find_one(root, "//leaf[@ID='LF.DM']/@href") == link


def test_non_standard_domain_has_no_standard_oid(tmp_path):
    root = render_document(write_submission(tmp_path, {"lb.submission.non_standard": True}))

    group = find_one(root, "//ItemGroupDef[@Name='LB']")
    assert (group.get("IsNonStandard"), group.get("StandardOID")) == ("Yes", None)


def test_version_2_0_uses_legacy_origin_types(tmp_path):
    root = render_document(write_submission(tmp_path, {"project.sdtm.define_version": "2.0.0"}))

    assert get_origins(root, "DM.SEX") == [("CRF", None, None)]
    assert get_origins(root, "LB.LBORRES") == [("eDT", None, None)]


@pytest.mark.parametrize(
    ("version", "origin_type"), [("2.1.0", "Collected"), ("2.0.0", "COLLECTED")]
)
def test_send_has_separate_document(version, origin_type, tmp_path):
    guides = [{"name": "SENDIG", "version": "3.1", "status": "Final"}]
    section = {"specs": ["lb.yaml"], "standards": guides, "define_version": version}
    changes = {
        "project.sdtm.specs": ["dm.yaml"],
        "project.send": section,
        "lb.columns.LBORRES.submission.origins": ABSENT,
    }

    root = render_document(write_submission(tmp_path, changes), "send")

    assert get_origins(root, "LB.LBORRES") == [(origin_type, None, INFERRED)]


def test_reproduced_metadata_is_written_verbatim(tmp_path):
    shared = {"description": "As received.", "oid": "MT.SHARED"}
    entry = {"id": "A", "where": {"AVAL": ["1"]}, "oid": "IT.7", "name": "A7", "where_oid": "WC.7"}
    changes = {
        "project.adam.define_version": "2.0.0",
        "adlb.submission.mode": "reproduced",
        "adlb.submission.artifact": "data/adlb.xpt",
        "adlb.columns.SEX.submission": {"omitted": True},
        "adlb.columns.USUBJID.submission": {"order": 30, "method": shared},
        "adlb.columns.PARAMCD.submission": {"order": 10, "key_sequence": 1, "method": shared},
        "adlb.columns.AVAL.submission": {"order": 20, "length": 8, "value_level": [entry]},
    }

    root = render_adam_document(tmp_path, changes)

    references = [
        (*map(reference.get, ("ItemOID", "OrderNumber", "KeySequence")),)
        for reference in root.xpath("//ItemGroupDef/ItemRef")
    ]
    assert references == [
        ("IT.ADLB.PARAMCD", "10", "1"),
        ("IT.ADLB.AVAL", "20", None),
        ("IT.ADLB.USUBJID", "30", None),
    ]
    assert root.xpath("//MethodDef/@OID") == ["MT.SHARED"]
    assert root.xpath("//Origin | //ItemDef[@OID='IT.7']/* | //ItemDef[@OID='IT.7']/@Length") == []
    assert find_one(root, "//ItemDef[@OID='IT.7']/@Name") == "A7"
    assert list(get_where_clauses(root)) == ["WC.7"]
    assert find_one(root, "//ItemGroupDef/leaf/@href") == "data/adlb.xpt"


@pytest.mark.parametrize(
    ("scope", "expected"),
    [("all", (True, True)), ("outside_analysis_results", (True, False)), ("none", (False, False))],
)
def test_xml_lang_follows_configured_scope(scope, expected, tmp_path):
    root = render_adam_document(tmp_path, {"project.adam.xml_lang_scope": scope})

    has_language = [bool(root.xpath(f"//{name}//@lang")) for name in ("ItemDef", "ResultDisplay")]
    assert tuple(has_language) == expected
