"""Lineage, the `explain` command, and the hints that use lineage."""

import pytest

from tests.support.common import DM, EXAMPLE, PILOT3, needs_shared, run_cli, write_files
from yamaa_docs import load
from yamaa_docs.analysis.hints import find_hints
from yamaa_docs.analysis.lineage import Lineage, LineageNode
from yamaa_docs.common.graph import find_reachable

ADSL = """\
yamaa: "1.0"
type: spec
domain: ADSL
keys: [USUBJID]
base: SUBJECTS
input:
  SUBJECTS: dm.csv
  EX: ex.csv
  SC: {path: sc.csv, key: [USUBJID]}
filter: SUBJECTS.AGE > 0
output: {path: adsl.csv, columns: [USUBJID, AGE, DOSE, HIGHFL, NSC, EDU]}
intermediates:
  - id: FIRST
    dataset: EX
    key: {SUBJECT: USUBJID}
    derivations: {MG: EX.GRAMS * 1000, UNUSED: EX.LOT}
    filter: EX.GIVEN = 'Y'
    order_by: [EX.DAY]
    keep: first
columns:
  - {name: USUBJID, type: str, derivation: SUBJECTS.USUBJID}
  - {name: AGE, type: int, derivation: SUBJECTS.AGE}
  - {name: RAWDOSE, type: float, derivation: FIRST.MG}
  - {name: DOSE, type: float, derivation: RAWDOSE / 2}
  - {name: HIGHFL, type: str, derivation: {flag: DOSE > 5}}
  - {name: NSC, type: int, derivation: {aggregate: COUNT(SC.*)}}
  - {name: EDU, type: str, derivation: SC.EDU}
"""


@pytest.fixture
def specs(tmp_path):
    return write_files(tmp_path, {"dm.yaml": DM, "adsl.yaml": ADSL})


def key_by_name(edges):
    return {str(node): is_value_dependency for node, is_value_dependency in edges.items()}


def test_sources_include_lookups_joins_and_conditions(specs):
    lineage = Lineage(load(specs)[0])
    sources = {
        name: key_by_name(lineage.get_sources(LineageNode("ADSL", name)))
        for name in ("RAWDOSE", "HIGHFL", "NSC", "EDU")
    }
    assert sources == {
        "RAWDOSE": {
            "EX.GRAMS": True,
            **dict.fromkeys(("ADSL.USUBJID", "EX.SUBJECT", "EX.GIVEN", "EX.DAY"), False),
        },
        "HIGHFL": {"ADSL.DOSE": False},
        "NSC": {"SC records": True, "SC.USUBJID": False, "ADSL.USUBJID": False},
        "EDU": {"SC.EDU": True, "SC.USUBJID": False, "ADSL.USUBJID": False},
    }


def test_datasets_are_linked_by_matching_path(specs):
    lineage = Lineage(load(specs)[0])
    assert lineage.find_upstream([LineageNode("ADSL", "AGE")]) == [
        LineageNode("DM", "AGE"),
        LineageNode("RAW", "AGE", True),
    ]
    assert key_by_name(lineage.get_dependents(LineageNode("DM", "AGE"))) == {"ADSL.AGE": True}
    assert key_by_name(lineage.get_row_sources("ADSL")) == {"DM.AGE": False}
    assert [
        node.name
        for node in find_reachable([LineageNode("ADSL", "RAWDOSE")], lineage.get_dependents)
    ] == [
        "DOSE",
        "HIGHFL",
    ]


@needs_shared
def test_schema_link_resolves_to_parent_spec():
    lineage = Lineage(load(PILOT3 / "submission" / "project.yaml")[0])
    assert key_by_name(lineage.get_sources(LineageNode("ADTTE", "STARTDT"))) == {
        "ADSL.TRTSDT": True
    }
    assert LineageNode("ADTTE", "STARTDT") in lineage.get_dependents(LineageNode("ADSL", "TRTSDT"))


def test_explain_prints_rule_sources_and_dependents():
    output = run_cli("explain", "adsl.trtsdt", EXAMPLE).stdout
    rule, rest = output.split("Comes from:")
    sources, dependents = rest.split("Used by:")
    assert "Date part of DM.RFXSTDTC." in rule
    assert "\n  DM.RFXSTDTC" in sources and "\n    INFUSION.STDAT (input)" in sources
    assert "\n  ADAE.TRTSDT" in dependents and "ADSL.SAFFL" in dependents


def test_explain_suggests_similar_name():
    result = run_cli("explain", "ADSL.TRTSTD", EXAMPLE)
    assert result.exit_code == 1 and "did you mean ADSL.TRTSDT?" in result.stderr
    assert run_cli("explain", "TRTSDT", EXAMPLE).exit_code == 2


def test_explain_lists_the_qualified_names_of_a_bare_name():
    result = run_cli("explain", "agegr1", EXAMPLE)
    assert result.exit_code == 2
    assert result.stderr.endswith(
        "agegr1 lacks its dataset or input; "
        "it matches ADSL.AGEGR1, ADAE.AGEGR1, ADEX.AGEGR1 and ADVS.AGEGR1\n"
    )


def list_hint_messages(path):
    (study,) = load(path)
    return [hint.message for hint in find_hints(study)]


@needs_shared
def test_hints_report_outdated_pilot_3_methods():
    messages = list_hint_messages(PILOT3 / "submission/project.yaml")
    hints_by_variable = {
        text.split()[3]: text for text in messages if text.startswith("the method")
    }
    # The engine stops on empty text that a codelist lacks.
    assert 'ADSL.DCSREAS can be "", which its codelist DISCREAS lacks' in messages
    assert hints_by_variable.keys() == {
        *("ADSL.TRTSDT", "ADSL.VISNUMEN", "ADSL.MMSETOT", "ADADAS.BASE"),
        *("ADLBC.ADY", "ADLBC.BASE", "ADTTE.TRTDUR", "ADTTE.STARTDT"),
        *("ADSL.CUMDOSE", "ADSL.COMP8FL", "ADSL.COMP16FL", "ADSL.COMP24FL", "ADSL.DISCONFL"),
        *("ADSL.DSRAEFL", "ADAE.TRTEMFL", "ADLBC.AVISIT", "ADLBC.ANRIND"),
    }
    assert "names LB.LBSTNRHI," in hints_by_variable["ADLBC.BASE"]
    assert "names SV.SVSTDTC, SV.VISITNUM," in hints_by_variable["ADSL.TRTSDT"]


PROJECT = """\
yamaa: "1.0"
type: project
codelists: [{codelists: [{id: AGES, name: Ages, data_type: integer, items: [{value: 1}]}]}]
sdtm: {specs: [dm.yaml]}
"""


@pytest.mark.parametrize(
    ("derivation", "metadata", "expected"),
    [
        ("null", "{}", ["DM.AGE is always missing"]),
        ("{mapping: {source: RAW.AGE, dict: {a: null}, missing: 1}}", "{}", []),
        ("1.0", "{codelist: AGES}", []),
        ("2", "{codelist: AGES}", ['DM.AGE can be "2", which its codelist AGES lacks']),
        (
            "{mapping: {source: RAW.AGE, dict: {a: 1, b: 2}, unmapped: 9}}",
            "{codelist: AGES}",
            ['DM.AGE can be "9", "2", which its codelist AGES lacks'],
        ),
        ("RAW.AGE", "{method: RAW.AGE as in SAP.PDF}", []),
        (
            "RAW.AGE",
            "{method: RAW.YEARS}",
            ["the method of DM.AGE names RAW.YEARS, which its derivation never reads"],
        ),
        (
            "1",
            "{method: Taken from the RAW dataset}",
            ["the method of DM.AGE names RAW, which its derivation never reads"],
        ),
    ],
)
def test_hints_do_not_fail_strict_check(derivation, metadata, expected, tmp_path):
    submission = metadata.replace("{", "{origins: [{type: Assigned, source: Sponsor}], ")
    spec = DM.replace("RAW.AGE", f"{derivation}\n    submission: {submission}") + "model: SDTM\n"
    write_files(tmp_path, {"dm.yaml": spec, "project.yaml": PROJECT})
    assert list_hint_messages(tmp_path) == expected
    result = run_cli("check", tmp_path, "--strict")
    assert result.exit_code == 0 and all(f"hint: {hint}" in result.stderr for hint in expected)
