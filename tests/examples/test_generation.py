"""The tables, reasons and findings of small specs, with results worked out by hand."""

import os
import pickle
import subprocess
import sys
import tempfile

import pytest
import yamaa

from tests.support.common import EXAMPLE, ROOT, write_files
from yamaa_docs.examples.comparison import compare_rule
from yamaa_docs.examples.generation import generate_examples
from yamaa_docs.examples.results import Value, measure_coverage
from yamaa_docs.reader import read_studies

pytestmark = pytest.mark.engine

AGE_GROUP = """{case: [{when: AGE < 65, then: "'<65'"}, {when: AGE <= 80, then: "'65-80'"},
    {otherwise: "'>80'"}]}"""
LAST_DOSE = """\
intermediates:
  - {id: LAST, dataset: EX, key: [USUBJID], filter: EX.DOSE > 0, order_by: [EX.DAY], keep: last}
"""


def read_study(directory, columns, extra="", path="raw.csv"):
    """Read a spec with `columns`, a mapping of name to type and derivation. `W...` is working."""
    columns = {"USUBJID": ("str", "RAW.USUBJID"), "AGE": ("int", "RAW.AGE"), **columns}
    lines = "".join(
        f"  - {{name: {name}, type: {value_type}, label: {name}, derivation: {derivation}}}\n"
        for name, (value_type, derivation) in columns.items()
    )
    output_names = ", ".join(name for name in columns if not name.startswith("W"))
    spec = (
        f'yamaa: "1.0"\ntype: spec\ndomain: ADX\nkeys: [USUBJID]\nbase: RAW\n'
        f"input:\n  RAW: {path}\n"
        "  EX: {path: ex.csv, key: [USUBJID], types: {DOSE: int, DAY: int}}\n"
        f"output: {{path: out.csv, columns: [{output_names}]}}\n{extra}columns:\n{lines}"
    )
    result = read_studies(write_files(directory, {"spec.yaml": spec}) / "spec.yaml")
    assert result.studies, result.problems
    return result.studies[0]


def generate_from_columns(directory, columns, **options):
    study = read_study(directory, columns, **options)
    return generate_examples(study.datasets["ADX"], study.project)


def list_rows(rule):
    (table,) = rule.tables
    return [
        (row.case, "; ".join(row.input_lines), "; ".join(row.outcome.lines)) for row in table.rows
    ]


def test_case_shows_both_sides_of_each_boundary(tmp_path):
    examples = generate_from_columns(tmp_path, {"GROUP": ("str", AGE_GROUP)})
    assert list_rows(examples.variables["GROUP"]) == [
        ("AGE just below 65", "AGE = 64", '"<65"'),
        ("AGE is 65", "AGE = 65", '"65-80"'),
        ("AGE is 80", "AGE = 80", '"65-80"'),
        ("AGE just above 80", "AGE = 81", '">80"'),
        ("AGE missing", "AGE missing", '">80"'),
    ]
    assert examples.missing_input_categories == (("GROUP", (), "AGE", Value(">80", "str")),)
    assert examples.unreachable_branches == ()


def test_copies_and_constants_have_no_entry(tmp_path):
    assert generate_from_columns(tmp_path, {"ONE": ("int", "1")}).variables == {}


def test_stop_is_attributed_to_its_own_rule_in_a_shared_run(tmp_path):
    mapping = "{mapping: {source: RAW.SEX, dict: {Other: O, Male: M}, case_sensitive: false%s}}"
    columns = {"STRICT": ("str", mapping % ""), "LENIENT": ("str", mapping % ", unmapped: U")}
    variables = generate_from_columns(tmp_path, columns).variables
    unlisted = ("RAW.SEX not listed", 'RAW.SEX = "UNLISTED"')
    assert (*unlisted, "stops the run") in list_rows(variables["STRICT"])
    assert (*unlisted, '"U"') in list_rows(variables["LENIENT"])
    assert not any(row.outcome.stop_condition for row in variables["LENIENT"].tables[0].rows)


def test_scalar_rules_share_runs(tmp_path, monkeypatch):
    paths, open_spec = [], yamaa.spec
    monkeypatch.setattr(yamaa, "spec", lambda path: paths.append(path) or open_spec(path))
    columns = {f"RATIO{number}": ("float", f"{number} / AGE") for number in range(1, 17)}
    variables = generate_from_columns(tmp_path, columns).variables
    assert len(paths) == 1
    assert all(("AGE is 0", "AGE = 0", "stops the run") in list_rows(r) for r in variables.values())


def test_inputs_of_an_inlined_variable_replace_it(tmp_path):
    columns = {"WUPPER": ("str", "{str_case: {source: RAW.SER, to: upper}}")}
    columns["SERFL"] = ("str", "{flag: WUPPER = 'YES'}")
    rows = list_rows(generate_from_columns(tmp_path, columns).variables["SERFL"])
    assert ('RAW.SER is "YES"', 'RAW.SER = "YES"', '"Y"') in rows


def test_imputation_flag_runs_with_its_imputation(tmp_path):
    columns = {
        "ADT": ("date", "{impute: {type: date, source: RAW.DTC, month: 1, day: 1}}"),
        "ADTF": ("str", "{imputation_flag: {source: ADT, part: date}}"),
    }
    rows = list_rows(generate_from_columns(tmp_path, columns).variables["ADTF"])
    assert ("RAW.DTC without day", 'RAW.DTC = "2025-03"; ADT = 2025-03-01', '"D"') in rows
    assert ("RAW.DTC with year only", 'RAW.DTC = "2025"; ADT = 2025-01-01', '"M"') in rows


def test_type_of_a_parquet_field_follows_from_its_use(tmp_path):
    columns = {"HIGH": ("str", "{flag: RAW.SCORE > 2.5}")}
    examples = generate_from_columns(tmp_path, columns, path="raw.parquet")
    assert list_rows(examples.variables["HIGH"])[:2] == [
        ("RAW.SCORE is 2.5", "RAW.SCORE = 2.5", "missing"),
        ("RAW.SCORE just above 2.5", "RAW.SCORE = 2.6", '"Y"'),
    ]


def test_lookup_shows_order_tie_filter_and_no_match(tmp_path):
    examples = generate_from_columns(tmp_path, {"DOSE": ("int", "LAST.DOSE")}, extra=LAST_DOSE)
    rows = {row.case: row for row in examples.lookups["LAST"].tables[0].rows}

    def list_field(case, name):
        return [dict(record.values)[name].content for record in rows[case].records]

    assert list_field("Three records", "DAY") == [22, 8, 15]
    assert list_field("Three records", "DOSE") == [57, 43, 50]
    assert rows["Three records"].outcome.lines == ("DOSE = 57",)
    assert list_field("Tie in DAY", "DAY") == [15, 15]
    assert list_field("Tie in DAY", "DOSE") == [50, 57]
    assert rows["Tie in DAY"].outcome.lines == ("DOSE = 57",)
    assert list_field("One record fails the filter", "DOSE") == [0, 50]
    assert rows["No EX record"].outcome.lines == ("DOSE missing",)


def test_window_has_a_result_for_each_row(tmp_path):
    columns = {"RANK": ("int", "{rank: {window: {order_by: [AGE]}}}")}
    rows = list_rows(generate_from_columns(tmp_path, columns).variables["RANK"])
    inputs = "Row 1: AGE = 54; Row 2: AGE = 54; Row 3: AGE = 61"
    assert ("Tie in AGE", inputs, "Row 1: 1; Row 2: 1; Row 3: 3") in rows


def test_template_shows_records_in_and_rows_out(tmp_path):
    template = "rows: [{id: adult, dataset: RAW, filter: AGE >= 18, derivations: {AGE: RAW.AGE}}]\n"
    rows = list_rows(generate_from_columns(tmp_path, {}, extra=template).templates["adult"])
    assert ("RAW.AGE just below 18", 'RAW record: AGE = "17"', "no row") in rows
    assert ('RAW.AGE is "18"', 'RAW record: AGE = "18"', "AGE = 18") in rows


def test_rule_that_cannot_run_has_a_reason_and_spares_the_others(tmp_path):
    columns = {
        "SCORE": ("float", "{function: {name: score, args: {age: AGE}}}"),
        "INVALID": ("float", "USUBJID + 1"),
        "GROUP": ("str", AGE_GROUP),
    }
    examples = generate_from_columns(tmp_path, columns)
    function_reason = "it calls the project function score, which is never run"
    engine_reason = f"yamaa {yamaa.__version__} cannot run it (incompatible input type)"
    assert examples.variables["SCORE"] == ((), function_reason)
    assert examples.variables["INVALID"] == ((), engine_reason)
    assert measure_coverage([examples]) == (1, 3)


@pytest.mark.parametrize(
    ("first", "second", "expected_paths"),
    [
        ("AGE > 60", "AGE > 80", [(2,)]),
        ("AGE <= 60", "AGE < 61", [(2,)]),
        ("AGE <= 60", "AGE < 62", []),
        ("AGE IS NULL", "AGE IS NOT NULL", [(0,)]),
        ("AGE < 60", "AGE >= 60", []),
        ("AGE < 60", "AGE * AGE = 4761", []),
    ],
)
def test_only_provably_unreachable_branches_are_reported(tmp_path, first, second, expected_paths):
    case = f"{{case: [{{when: {first}, then: 1}}, {{when: {second}, then: 2}}, {{otherwise: 3}}]}}"
    examples = generate_from_columns(tmp_path, {"CODE": ("int", case)})
    assert [branch.path for branch in examples.unreachable_branches] == expected_paths


def test_each_of_many_branches_has_a_row(tmp_path):
    branches = ", ".join(f"{{when: AGE = {number}, then: {number}}}" for number in range(120))
    examples = generate_from_columns(tmp_path, {"CODE": ("int", f"{{case: [{branches}]}}")})
    results = {result for _, _, result in list_rows(examples.variables["CODE"])}
    assert results == {*map(str, range(120)), "missing"}


def test_constants_survive_the_spec_and_the_input_file(tmp_path):
    mapping = r'{mapping: {source: RAW.X, dict: {"a,\"b\" \u00e9": "\U0001F600 it' + "'s\"}}}"
    rows = list_rows(generate_from_columns(tmp_path, {"Y": ("str", mapping)}).variables["Y"])
    assert rows[0][1:] == ('RAW.X = "a,"b" \u00e9"', '"\U0001f600 it\'s"')


def test_data_is_not_read_and_no_file_remains(tmp_path, monkeypatch):
    temporary_directory = tmp_path / "temporary"
    temporary_directory.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(temporary_directory))
    columns = {"GROUP": ("str", AGE_GROUP)}
    without_data = generate_from_columns(tmp_path, columns)
    write_files(tmp_path, {"raw.csv": "USUBJID,AGE\nSECRET,33\n"})
    assert pickle.loads(pickle.dumps(generate_from_columns(tmp_path, columns))) == without_data
    assert {path.name for path in tmp_path.rglob("*")} == {"temporary", "spec.yaml", "raw.csv"}


@pytest.mark.slow
def test_output_repeats_across_hash_seeds_and_engine_loads_on_first_use():
    program = (
        "import sys, pathlib\n"
        "from yamaa_docs.examples.generation import generate_examples\n"
        "from yamaa_docs.reader import read_studies\n"
        "(study,) = read_studies(pathlib.Path(sys.argv[1])).studies\n"
        "assert 'yamaa' not in sys.modules\n"
        "print([generate_examples(item, study.project) for item in study.datasets.values()])"
    )
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", program, EXAMPLE],
            cwd=ROOT,
            env=os.environ | {"PYTHONHASHSEED": seed},
        )
        for seed in ("1", "2")
    )
    assert b"ExampleRow" in first
    assert first == second


def test_case_names_state_the_anniversary(tmp_path):
    columns = {name: ("date", f"RAW.{name}") for name in ("BRTHDT", "ADT")}
    columns["YEARS"] = ("int", "{diff: {type: date, start: BRTHDT, end: ADT, unit: year}}")
    rows = list_rows(generate_from_columns(tmp_path, columns).variables["YEARS"])
    results = {case: result for case, _, result in rows}
    assert results["ADT 1 day short of 54 years after BRTHDT"] == "53"
    assert results["ADT exactly 54 years after BRTHDT"] == "54"


def test_limit_that_is_a_shifted_date_has_both_sides(tmp_path):
    columns = {name: ("date", f"RAW.{name}") for name in ("ADT", "TRTEDT")}
    columns["WLIMIT"] = ("date", "{shift: {type: date, source: TRTEDT, days: 28}}")
    columns["ONTRTFL"] = ("str", "{flag: ADT <= WLIMIT}")
    rows = list_rows(generate_from_columns(tmp_path, columns).variables["ONTRTFL"])
    results = {case: result for case, _, result in rows}
    assert results["ADT 28 days after TRTEDT"] == '"Y"'
    assert results["ADT 29 days after TRTEDT"] == "missing"


def test_discriminator_takes_only_the_values_of_the_templates(tmp_path):
    templates = (
        "rows:\n  - {id: observed, dataset: RAW, derivations: {WKIND: 0}}\n"
        "  - {id: planned, dataset: RAW, derivations: {WKIND: 1}}\n"
    )
    columns = {"WKIND": ("int", "0"), "PLANFL": ("str", "{flag: WKIND = 1}")}
    examples = generate_from_columns(tmp_path, columns, extra=templates)
    assert list_rows(examples.variables["PLANFL"]) == [
        ("On observed rows", 'Template = "observed"; WKIND = 0', "missing"),
        ("On planned rows", 'Template = "planned"; WKIND = 1', '"Y"'),
    ]


def test_window_rows_pass_a_filter_on_extracted_text(tmp_path):
    columns = {
        "WEXTRA": ("str", "{str_extract: {source: RAW.VISIT, pattern: EXTRA, no_match: null}}"),
        "SEQ": ("int", "{row_number: {window: {order_by: [AGE], filter: WEXTRA IS NULL}}}"),
    }
    case, _, result = list_rows(generate_from_columns(tmp_path, columns).variables["SEQ"])[0]
    assert (case, result) == ("Three rows", "Row 1: 1; Row 2: 2; Row 3: 3")


def test_field_takes_its_values_from_the_variable_that_copies_it(tmp_path):
    examples = generate_from_columns(tmp_path, {"HEIGHT": ("float", "LAST.X")}, extra=LAST_DOSE)
    assert list_rows(examples.variables["HEIGHT"])[0][2] == "172"


def test_first_available_shows_the_result_when_all_are_missing(tmp_path):
    columns = {"SEX": ("str", "{first_available: {sources: [RAW.SEX1, RAW.SEX2], missing: U}}")}
    rows = list_rows(generate_from_columns(tmp_path, columns).variables["SEX"])
    assert ("RAW.SEX1 missing; RAW.SEX2 missing", '"U"') in [row[1:] for row in rows]


def test_field_of_a_pivot_is_an_input(tmp_path):
    lookup = (
        "intermediates:\n  - {id: WIDE, dataset: EX, key: [USUBJID],\n"
        "     pivot: {name: NAME, value: DOSE, fields: [FIRST, LAST]}}\n"
    )
    columns = {"DOSE": ("int", "WIDE.FIRST")}
    examples = generate_from_columns(tmp_path, columns, extra=lookup)
    assert ("WIDE.FIRST missing", "WIDE.FIRST missing", "missing") in list_rows(
        examples.variables["DOSE"]
    )


def compare_derivations(directory, old_columns, new_columns):
    old = read_study(directory / "old", old_columns)
    new = read_study(directory / "new", new_columns)
    rule = compare_rule(old.datasets["ADX"], new.datasets["ADX"], new.project, "variable", "X")
    assert rule.reason is None
    return [
        ("; ".join(row.input_lines), *row.old_outcome.lines, *row.outcome.lines)
        for table in rule.tables
        for row in table.rows
    ]


def test_comparison_finds_a_moved_boundary(tmp_path):
    old, new = ({"X": ("str", case)} for case in (AGE_GROUP, AGE_GROUP.replace("<= 80", "< 80")))
    assert compare_derivations(tmp_path, old, new) == [("AGE = 80", '"65-80"', '">80"')]


def test_comparison_of_equivalent_rules_is_empty(tmp_path):
    old, new = ({"X": ("str", f"{{flag: {test}}}")} for test in ("AGE > 64", "AGE >= 65"))
    assert compare_derivations(tmp_path, old, new) == []


def test_comparison_covers_an_added_input(tmp_path):
    tests = ("AGE > 50", "AGE > 50 AND RAW.SEX = 'F'")
    old, new = ({"X": ("str", f"{{flag: {test}}}")} for test in tests)
    assert compare_derivations(tmp_path, old, new) == [
        ('AGE = 54; RAW.SEX = "M"', '"Y"', "missing")
    ]


@pytest.mark.parametrize(
    ("options", "expected_dates"),
    [
        ("day: first, not_before: LOW", {"2025-03-10"}),
        ("day: 15, not_before: LOW", {"2025-03-20"}),
        ("day: 5, not_after: HIGH", {"2025-03-04"}),
        ("day: last, not_after: HIGH", {"2025-03-10"}),
        ("day: 15, not_before: LOW, not_after: HIGH", {"2025-01-20", "2025-03-10"}),
    ],
)
def test_each_imputation_limit_replaces_an_imputed_day(options, expected_dates, tmp_path):
    columns = {
        "LOW": ("date", "RAW.LOW"),
        "HIGH": ("date", "RAW.HIGH"),
        "ADT": ("date", f"{{impute: {{type: date, source: RAW.DTC, {options}}}}}"),
    }
    rows = list_rows(generate_from_columns(tmp_path, columns).variables["ADT"])
    limited_dates = {
        result for case, inputs, result in rows if "without day" in case and result in inputs
    }
    assert limited_dates == expected_dates
