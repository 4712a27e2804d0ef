"""What `diff` reports: a table of before, after and expected."""

import json

import pytest
import yaml
from hypothesis import given, settings, strategies

from tests.support.common import BENCHMARKS, DM, needs_shared, write_files
from yamaa_docs.diff.differences import format_value
from yamaa_docs.diff.word_diff import diff_words
from yamaa_docs.model.metadata import WhereCondition
from yamaa_docs.services.diff import compare_versions

HEADER = 'yamaa: "1.0"\ntype: spec\n'
VS = """\
yamaa: "1.0"
type: spec
domain: VS
keys: [USUBJID, TEST]
input:
  RAW: {path: raw.csv, types: {HT: float, WT: float}}
  DM: {path: dm.csv, schema: dm.yaml, key: [USUBJID]}
  EX: ex.csv
intermediates:
  - {id: DOSE, dataset: EX, key: [USUBJID], order_by: [EX.DATE], keep: first}
output:
  path: vs.csv
  columns: [USUBJID, TEST, VALUE, TWICE, AGE, START, NAME]
rows:
  - {id: height, dataset: RAW, derivations: {TEST: "'HT'", VALUE: RAW.HT}}
  - {id: weight, dataset: RAW, filter: RAW.WT > 0, derivations: {TEST: "'WT'", VALUE: RAW.WT}}
columns:
  - {name: USUBJID, type: str, derivation: RAW.SUBJECT}
  - {name: TEST, type: str}
  - {name: VALUE, type: float, verifications: [{range: {min: 0}}, not_missing]}
  - {name: TWICE, type: float, derivation: 2 * VALUE}
  - {name: AGE, type: int, derivation: DM.AGE}
  - {name: START, type: str, derivation: DOSE.DATE}
  - {name: NAME, type: str, derivation: {decode: {source: TEST, codelist: TESTS}}}
"""
PROJECT = """\
yamaa: "1.0"
type: project
study: {id: S1}
sdtm: {specs: [dm.yaml, vs.yaml]}
codelists:
  - codelists:
      - {id: TESTS, name: Tests, items: [{value: HT, decode: Height}, {value: WT, decode: Weight}]}
"""
STUDY = {"project.yaml": PROJECT, "dm.yaml": DM, "vs.yaml": VS}
ROWS = "VS: which rows it has, and so any variable"


def diff_studies(tmp_path, old, new):
    sides = (str(write_files(tmp_path / n, files)) for n, files in (("old", old), ("new", new)))
    return [
        entry for section in compare_versions(*sides).redline.sections for entry in section.entries
    ]


def replace_in_files(*pairs, files=STUDY):
    for old, new in zip(pairs[::2], pairs[1::2], strict=True):
        assert any(old in text for text in files.values()), old
        files = {name: text.replace(old, new) for name, text in files.items()}
    return files


def get_headlines(entries):
    return [entry.change.headline for entry in entries]


# Each case: the edit, the expected headline, fragments of the old and new text, and the impact.
CHANGES = [
    (("RAW.AGE", "RAW.YEARS"), "Variable AGE: rule changed", "RAW.AGE", "RAW.YEARS", "VS: AGE"),
    (("label: Age", "label: Years"), "Variable AGE: label changed", "Age", "Years", ""),
    (("label: Age", 'label: "Age "'), "Variable AGE: label changed", "Age", '"Age "', ""),
    (("    label: Age\n", ""), "Variable AGE: label removed", "Age", None, ""),
    (
        ("label: Age", "label: Age\n    submission: {origins: [{type: Derived}]}"),
        *("Variable AGE: origin added", None, "Derived", ""),
    ),
    (
        ("VALUE, type: float", "VALUE, type: int"),
        *("Variable VALUE: type changed", "number", "integer", "VS: TWICE"),
    ),
    (
        ("VALUE: RAW.HT", "VALUE: RAW.HT / 100"),
        *("Variable VALUE: rule in template height changed", "RAW.HT", "/ 100", "VS: TWICE"),
    ),
    (("2 * VALUE", "3 * VALUE"), "Variable TWICE: rule changed", "2 * VALUE", "3 * VALUE", ""),
    (("2 * VALUE", "2.0 * VALUE"), "Variable TWICE: rule changed", "(integer)", "(number)", ""),
    (("TWICE, AGE", "AGE"), "Variable TWICE removed", "2 * VALUE", None, ""),
    (
        ("TEST, VALUE, TWICE", "TEST, TWICE"),
        *("Variable VALUE: delivery changed", "Delivered", "not delivered", ""),
    ),
    (
        ("TWICE, AGE", "AGE, TWICE"),
        *("Dataset VS: variable order changed", "TWICE, AGE", "AGE, TWICE", ""),
    ),
    (("WT > 0", "WT > 1"), "Row template weight: condition changed", "0", "1", ROWS),
    (
        (
            "rows:\n",
            "rows:\n  - {id: none, dataset: RAW, derivations: {TEST: \"'X'\", VALUE: 7}}\n",
        ),
        *("Row template none added", None, "VALUE: Set constant value 7", ROWS),
    ),
    (("keep: first", "keep: last"), "Lookup DOSE: rule changed", "EX.DATE", "EX.DATE", "VS: START"),
    (("ex.csv", "ec.csv"), "Input EX: file changed", "ex.csv", "ec.csv", "VS: START"),
    (
        ("HT: float", "HT: int"),
        *("Input RAW: type of HT changed", "number", "integer", "VS: VALUE, TWICE"),
    ),
    (
        ("dm.yaml, key: [USUBJID]", "dm.yaml, key: {USUBJID: TEST}"),
        *("Input DM: match changed", "USUBJID", "TEST", "VS: AGE"),
    ),
    (("min: 0", "min: 5"), "Variable VALUE: check changed", "at least 0", "at least 5", ""),
    (
        ("min: 0", "min: 0, severity: warning"),
        *("Variable VALUE: check changed", "stops the run", "only reported", ""),
    ),
    ((", not_missing", ""), "Variable VALUE: check removed", "present", None, ""),
    (
        ("decode: Height", "decode: Stature"),
        *('Codelist TESTS: term "HT" decode changed', "Height", "Stature", "VS: NAME"),
    ),
    (
        ("items: [", "items: [{value: BMI}, "),
        *('Codelist TESTS: term "BMI" added', None, "BMI", "VS: NAME"),
    ),
    (
        ("path: dm.csv\n", "path: dm.csv\n  decimals: 1\n"),
        *("Dataset DM: decimal places in the file added", None, "1", "VS: AGE"),
    ),
    (
        ("path: vs.csv", "path: vs.csv\n  order_by: [TEST]"),
        *("Dataset VS: sort order changed", "Not sorted", "TEST", ""),
    ),
    (("{id: S1}", "{id: S1, description: X}"), "Study S1: description added", None, "X", ""),
]


@pytest.mark.parametrize("case", CHANGES, ids=lambda case: case[1])
def test_one_edit_is_one_change(tmp_path, case):
    edit, headline, old, new, expected_impact = case
    entries = diff_studies(tmp_path, STUDY, replace_in_files(*edit))
    assert get_headlines(entries) == [headline]
    change = entries[0].change
    assert change.old != change.new
    for fragment, text in ((old, change.old), (new, change.new)):
        assert text is None if fragment is None else fragment in text
    assert entries[0].impact == expected_impact


EQUIVALENT_STUDIES = {
    "comments": replace_in_files("columns:\n", "columns:  # all of them\n"),
    "layout": {name: json.dumps(yaml.safe_load(text)) for name, text in STUDY.items()},
    "long form": replace_in_files(
        "EX: ex.csv", "EX: {path: ex.csv}", "RAW.AGE", "{value: RAW.AGE}"
    ),
    "brackets": replace_in_files("2 * VALUE", "(2*VALUE)"),
    "a default": replace_in_files("min: 0", "min: 0, severity: error"),
    "order of checks": replace_in_files(
        "{range: {min: 0}}, not_missing", "not_missing, {range: {min: 0}}"
    ),
    "a parent": STUDY | {"base.yaml": VS, "vs.yaml": HEADER + "parent: base.yaml\n"},
    "an unused column": replace_in_files(
        "  - {name: TWICE", "  - {name: X, type: int, derivation: 1}\n  - {name: TWICE"
    ),
    "a rule moved into the templates": replace_in_files(
        *("derivation: RAW.SUBJECT}", "}", "derivations: {", "derivations: {USUBJID: RAW.SUBJECT, ")
    ),
    "a moved spec": {
        "project.yaml": PROJECT.replace("dm.yaml", "sdtm/demo.yml"),
        "sdtm/demo.yml": DM.replace("raw.csv", "../raw.csv"),
        "vs.yaml": VS.replace("dm.csv", "sdtm/dm.csv").replace("dm.yaml", "sdtm/demo.yml"),
    },
}


@pytest.mark.parametrize("name", EQUIVALENT_STUDIES)
def test_equivalent_specs_have_no_change(tmp_path, name):
    assert get_headlines(diff_studies(tmp_path, STUDY, EQUIVALENT_STUDIES[name])) == []


def test_window_moved_into_templates_is_a_change(tmp_path):
    window = "{row_number: {window: {order_by: [USUBJID]}}}"
    old = replace_in_files("2 * VALUE", window)
    new = replace_in_files(
        ", derivation: 2 * VALUE", "", "derivations: {", f"derivations: {{TWICE: {window}, "
    )
    entries = diff_studies(tmp_path, old, new)
    assert entries and {entry.item for entry in entries} == {"Variable TWICE"}


def test_long_recode_is_compared_by_pair(tmp_path):
    old = replace_in_files("RAW.AGE", "{mapping: {source: RAW.AGE, dict: ages.yaml}}")
    pairs = "".join(f"a{number}: {number}\n" for number in range(50))
    changed = pairs.replace("a7: 7\n", "a7: 8\nb: 0\n")
    entries = diff_studies(tmp_path, old | {"ages.yaml": pairs}, old | {"ages.yaml": changed})
    assert [(entry.event, entry.change.old, entry.change.new) for entry in entries] == [
        ('Rule for RAW.AGE "a7" changed', "7", "8"),
        ('Rule for RAW.AGE "b" added', None, "0"),
    ]


def test_unsupported_operation_change_shows_source(tmp_path):
    old, new = (replace_in_files("RAW.AGE", f"{{novel: {{size: {size}}}}}") for size in (17, 18))
    (entry,) = diff_studies(tmp_path, old, new)
    assert "17" in entry.change.old and "18" in entry.change.new
    redline = compare_versions(str(tmp_path / "old"), str(tmp_path / "new")).redline
    assert "may be missing" in redline.warnings[0]


def test_filter_dependency_affects_rows(tmp_path):
    old = replace_in_files("RAW.WT > 0", "AGE > 17")
    (entry,) = diff_studies(tmp_path, old, replace_in_files("RAW.AGE", "RAW.YEARS", files=old))
    assert entry.impact == "VS: AGE; also which rows it has, and so any variable"


def test_absolute_directory_change_is_reported_without_path(tmp_path):
    old, new = (replace_in_files("ex.csv", f"/data/{cut}/ex.csv") for cut in ("may", "june"))
    (entry,) = diff_studies(tmp_path, old, new)
    assert (entry.change.old, entry.change.new) == ("ex.csv", "ex.csv (in another folder)")


def test_datasets_are_added_removed_and_renamed(tmp_path):
    def make_spec(name, variable):
        return DM.replace("DM", name).replace("dm.csv", "out.csv").replace("AGE", variable)

    old = {"a.yaml": make_spec("AA", "A"), "b.yaml": make_spec("BB", "B")}
    new = {"c.yaml": make_spec("CC", "C"), "x.yaml": make_spec("XX", "B")}
    assert get_headlines(diff_studies(tmp_path, old, new)) == [
        "Dataset CC added",
        "Dataset XX: name changed",
        "Dataset AA removed",
    ]


def test_multiple_studies_are_matched(tmp_path):
    years = DM.replace("label: Age", "label: Years")
    old = {"a/dm.yaml": DM, "b/dm.yaml": DM, "c/dm.yaml": years}
    diff_studies(tmp_path, old, {"a/dm.yaml": DM, "b/dm.yaml": years, "moved/dm.yaml": years})
    (section,) = compare_versions(str(tmp_path / "old"), str(tmp_path / "new")).redline.sections
    assert (section.title, get_headlines(section.entries)) == (
        "b: DM",
        ["Variable AGE: label changed"],
    )


@needs_shared
def test_v0_5_benchmark_has_same_variables_and_templates():
    old, new = (str(BENCHMARKS / f"sdtm-lb-compartments{end}") for end in ("-v1", ""))
    (section,) = compare_versions(old, new).redline.sections
    assert get_headlines(section.entries) == ["Dataset LB: check added"]


@settings(derandomize=True, database=None, deadline=None)
@given(*[strategies.text('ab .,"\n\r\u2028é')] * 2)
def test_word_diff_preserves_text_and_marks_all_differences(old, new):
    before, after = diff_words(old, new)
    assert ["".join(segment.text for segment in side) for side in (before, after)] == [old, new]
    unchanged_texts = [
        "".join(text for text, is_changed in side if not is_changed) for side in (before, after)
    ]
    assert unchanged_texts[0] == unchanged_texts[1]


@pytest.mark.parametrize(
    ("comparator", "values", "expected"),
    [
        ("EQ", ("A",), 'X is "A"'),
        ("IN", ("A", "B"), 'X is one of "A", "B"'),
        ("NE", ("A",), 'X is not "A"'),
        ("NOTIN", ("A", "B"), 'X is none of "A", "B"'),
        ("LE", ("1",), 'X is at most "1"'),
    ],
)
def test_where_condition_wording(comparator, values, expected):
    assert format_value(WhereCondition("X", comparator, values, None)) == expected


def test_added_template_uses_sheet_labels(tmp_path):
    old = STUDY | {
        "vs.yaml": VS.replace(VS[VS.index("  - {id: weight") : VS.rindex("columns:")], "")
    }
    (entry,) = diff_studies(tmp_path, old, STUDY)
    assert entry.change.new.startswith("Made from: ") and "Include when: " in entry.change.new
