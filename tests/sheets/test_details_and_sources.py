"""The Details and Source columns, and the same facts in `explain`."""

import pytest

import yamaa_docs
from tests.support.common import DM, run_cli, write_files
from tests.support.detailed_study import DETAIL_TEXT, DETAILED_SPEC
from yamaa_docs.analysis.source_fields import get_variable_sources
from yamaa_docs.services.build import load_publication
from yamaa_docs.sheets.tables import render_cell_text


def read_mapping(directory, spec):
    """Return the cell texts of the Mapping sheet, by variable name and column key."""
    publication, load_result = load_publication(write_files(directory, {"dm.yaml": spec}))
    assert load_result.problems == []
    (study,) = publication.studies
    (table,) = next(s.tables for s in study.datasets["DM"].sheets if s.kind == "mapping")
    keys = [heading.key for heading in table.headings]
    return {
        row.target.name: dict(zip(keys, map(render_cell_text, row.cells), strict=True))
        for row in table.rows
    }


def create_chain_spec(length):
    """Return a spec in which each variable adds one input field to the previous variable."""
    columns = [
        f"  - {{name: F{i}, type: int, derivation: RAW.F{i}}}\n"
        f"  - {{name: V{i}, type: int, derivation: V{i - 1} + F{i}}}\n"
        for i in range(1, length + 1)
    ]
    first_column = "  - {name: V0, type: int, derivation: RAW.F0}\n"
    return DM.replace("AGE]", f"AGE, V{length}]") + first_column + "".join(columns)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("DOMAIN", ""),
        ("USUBJID", "RAW.SUBJECT"),
        ("SITE", "SITES.NAME"),
        ("DOSE", "EX.DOSE\nDecided by EX.GIVEN, EX.DAY"),
        ("DOUBLED", "EX.DOSE\nDecided by EX.GIVEN, EX.DAY"),
        ("ADULT", "Decided by RAW.AGE"),
        ("RANK", "Decided by RAW.AGE"),
        ("SEX", "ODM item I_SEX"),
    ],
)
def test_source_lists_values_then_conditions_and_no_keys(name, expected, tmp_path):
    assert read_mapping(tmp_path, DETAILED_SPEC)[name]["sources"] == expected


def test_grouping_key_is_no_source_and_a_baseline_flag_has_only_conditions(tmp_path):
    spec = DM.replace("AGE]", "AGE, ABLFL, BASE]") + (
        "  - {name: ADT, type: date, derivation: RAW.DATE}\n"
        "  - {name: TRTSDT, type: date, derivation: RAW.START}\n"
        "  - name: ABLFL\n    type: str\n    derivation:\n      baseline_flag:\n"
        "        {source: AGE, date: ADT, reference: TRTSDT, window: {group_by: [USUBJID]}}\n"
        "  - name: BASE\n    type: int\n    derivation:\n"
        "      aggregate: {expr: MAX(AGE), filter: ABLFL = 'Y', group_by: [USUBJID]}\n"
    )
    mapping = read_mapping(tmp_path, spec)
    assert mapping["ABLFL"]["sources"] == "Decided by RAW.AGE, RAW.DATE, RAW.START"
    assert mapping["BASE"]["sources"] == "RAW.AGE\nDecided by RAW.DATE, RAW.START"
    explanation = run_cli("explain", "DM.BASE", tmp_path).stdout
    assert "As a value: RAW.AGE\n" in explanation
    assert "Through a key: RAW.SUBJECT\n" in explanation


def test_details_are_separate_from_the_rule(tmp_path):
    mapping = read_mapping(tmp_path, DETAILED_SPEC)
    assert DETAIL_TEXT in mapping["CODE"]["details"]
    assert DETAIL_TEXT not in mapping["CODE"]["rule"]
    assert mapping["USUBJID"]["details"] == ""


def test_long_chain_has_every_source(tmp_path):
    (study,) = yamaa_docs.load(write_files(tmp_path, {"dm.yaml": create_chain_spec(2000)}))
    values, conditions = get_variable_sources(study.datasets["DM"], "V2000")
    assert [field.name for field in values] == [f"F{index}" for index in range(2001)]
    assert not conditions


def test_long_source_cell_counts_the_omitted_fields(tmp_path):
    cell = read_mapping(tmp_path, create_chain_spec(44))["V44"]["sources"]
    assert cell.endswith("RAW.F38, RAW.F39 and 5 more")


@pytest.mark.parametrize(("key", "is_valid"), [("sources", True), ("details", False)])
def test_layout_hides_sources_but_not_details(key, is_valid, tmp_path):
    files = {"dm.yaml": DM, "yamaa-docs.yaml": f"layout: {{mapping: {{hide: [{key}]}}}}"}
    result = run_cli("check", write_files(tmp_path, files))
    assert (result.exit_code == 0) is is_valid
    assert is_valid or key in result.output


def test_explain_prints_details_source_definitions_and_conventions(tmp_path):
    write_files(tmp_path, {"dm.yaml": DETAILED_SPEC})
    blocks = run_cli("explain", "DM.CODE", tmp_path).stdout.split("\n\n")[1:]
    sections = dict(block.split(":\n", 1) for block in blocks)
    assert list(sections)[:5] == ["Rule", "Details", "Source", "Definitions", "Conventions"]
    assert DETAIL_TEXT in sections["Details"]
    assert sections["Source"] == "  SITES.CODE"
    assert sections["Definitions"].startswith("  - SITES: ")
    assert "- Patterns: " in sections["Conventions"]
