"""Specs that the engine refuses get a located warning, and their cells say so."""

import pytest

import yamaa_docs
from tests.support.common import EXAMPLE, SHARED, import_engine, needs_shared, run_cli, write_files
from yamaa_docs.describe.dataset_describer import DatasetDescriber
from yamaa_docs.prose.plain_text import render_plain_text
from yamaa_docs.reader import read_studies
from yamaa_docs.submission.builder import build_define

SPEC = """\
yamaa: "1.0"
type: spec
model: ADaM
domain: ADX
keys: [ID]
base: DM
input:
  DM: {{path: dm.csv, types: {{AGE: int, DT: date}}}}
  EX: {{path: ex.csv, types: {{DOSE: float}}, key: [ID]}}
  PQ: {{path: pq.parquet, key: [ID]}}
output: {{path: out.csv, columns: [ID, X]}}
columns:
  - {{name: ID, type: str, label: Identifier, derivation: DM.ID}}
  - {{name: AGE, type: int, derivation: DM.AGE}}
  - {{name: DT, type: date, derivation: DM.DT}}
  - name: X
    type: str
    label: Result
    derivation: {derivation}
  - {{name: LATE, type: int, derivation: AGE}}
{extra}
"""
LOOKUP = "intermediates: [{id: L, dataset: EX, key: [ID], filter: DOSE > 0}]"
PREFIX = "yamaa refuses this rule, so the spec does not run: "

REFUSED_DERIVATIONS = {
    "{flag: DM.WT >= 65}": "DM.WT is text and cannot be compared with 65",
    "{flag: \"DT > '2025-01-01'\"}": "write a DATE literal",
    "DT - DT": "use `diff`",
    "DM.AGE + 1": "reads the input field DM.AGE directly",
    "{str_template: '{AGE}'}": "needs text, but AGE is an integer",
    "{study_day: {source: ID, reference: DT}}": "needs a date, but ID is text",
    "LATE + 1": "move LATE above X",
    "{row_number: {window: {group_by: [ID]}}}": "add `order_by`",
    "{rank: {window: {order_by: [EX.DOSE]}}}": "from a joined input",
    "{flag: {condition: AGE > 1, false_value: N}}": "add `missing`",
    "{aggregate: MEAN(AGE)}": "has no `group_by`",
    "{aggregate: STR_JOIN(EX.TRT)}": "STR_JOIN has no `order_by`",
    "{aggregate: {expr: SUM(EX.DOSE), filter: DOSE > 0}}": "write EX.DOSE",
    "{aggregate: {expr: SUM(EX.DOSE), key: {ID: AGE}}}": "the key EX.ID is text",
    "{str_extract: {source: ID, pattern: a, group: 1}}": "has no group 1",
    "{impute: {type: date, source: ID, month: 1}}": "add `day`",
    "{mapping: {source: ID, dict: {a: x, A: y}, case_sensitive: false}}": 'both "a" and "A"',
    "true": "put true or false in quotes",
}
REGEXES = r"""
    (?=a) (?<!a) (?i)a (?:a) (?<n>a) (?P<n>a) (?<n>a)(?<n>b) (a)\1 a++ a*? a{2,} a{,2} a{3,2} a{
    a} ] \A \b \b+ \d+ \p{L} \0 \01 \x41 \x4 \u0041 \u{41} \cA \- \/ \. [\-] [\_] [\b] [\d-z]
    [\w-] [z-a] [] [^] []a] [[:alpha:]] [[a] [+--] [a ( ) * ^* a| () (a|b)+ [^-a] [a-z0-9_-]
""".split()  # noqa: SIM905


def write_spec(directory, derivation, extra=""):
    text = SPEC.format(derivation=derivation, extra=extra)
    return write_files(directory, {"spec.yaml": text}) / "spec.yaml"


def create_describer(entry):
    (study,) = read_studies(entry).studies
    return DatasetDescriber(study, study.datasets["ADX"])


def render_rule(entry):
    describer = create_describer(entry)
    return render_plain_text(describer.describe_variable(describer.dataset.variables["X"]))


@pytest.mark.parametrize(("derivation", "expected"), REFUSED_DERIVATIONS.items())
def test_refused_derivation_has_a_located_warning_and_a_marked_rule(derivation, expected, tmp_path):
    entry = write_spec(tmp_path, derivation)
    problem = next(p for p in read_studies(entry).problems if expected in p.message)
    assert (problem.severity, problem.at.file, problem.at.line) == ("warning", entry, 19)
    assert render_rule(entry).startswith(PREFIX)


@pytest.mark.engine
@pytest.mark.parametrize("derivation", REFUSED_DERIVATIONS)
def test_engine_refuses_the_derivation(derivation, tmp_path):
    assert import_engine().spec(write_spec(tmp_path, derivation)).check().issues.num_rows


@pytest.mark.engine
def test_regex_validation_agrees_with_the_engine(tmp_path):
    for regex in REGEXES:
        entry = write_spec(tmp_path, f"{{str_extract: {{source: ID, pattern: '{regex}'}}}}")
        is_refused = import_engine().spec(entry).check().issues.num_rows > 0
        assert bool(read_studies(entry).problems) == is_refused, regex


@pytest.mark.parametrize(
    "derivation",
    [
        "{flag: PQ.AESEQ = 'a' AND PQ.ASTDTC > 1 AND PQ.ADT + 1 > 2}",
        "{study_day: {source: PQ.AESTDTC, reference: DT}}",
        "{str_template: '{PQ.VISITNUM}'}",
        "{aggregate: {expr: SUM(PQ.TERM), key: {ID: AGE}}}",
        "{row_value: {source: X, offset: -1, window: {order_by: [DT]}}}",  # since yamaa 0.8
        "{impute: {type: datetime, source: DT, time: first}}",  # since yamaa 0.9
    ],
)
def test_unknown_types_and_later_features_have_no_warning(derivation, tmp_path):
    assert read_studies(write_spec(tmp_path, derivation)).problems == []


def test_lookup_template_and_verification_cells_begin_with_the_refusal(tmp_path):
    rows = "rows: [{id: a, filter: DM.SEX = 1}]"
    verifications = "verifications: [{assert: {require: ID > 1}}]"
    describer = create_describer(
        write_spec(tmp_path, "L.TRT", f"{LOOKUP}\n{rows}\n{verifications}")
    )
    dataset = describer.dataset
    for prose in (
        describer.describe_variable(dataset.variables["X"]),  # it contains the short lookup
        describer.describe_lookup(dataset.lookups["L"]).records,
        describer.describe_row_source(dataset.templates[0]),
        describer.describe_template_rows(dataset.templates[0]),
        describer.describe_check(dataset.checks[0], None),
    ):
        assert render_plain_text(prose).startswith(PREFIX)


def test_strict_check_fails_and_load_warns(tmp_path):
    entry = write_spec(tmp_path, "DT + 1")
    assert run_cli("check", entry).exit_code == 0
    result = run_cli("check", entry, "--strict")
    assert result.exit_code == 1
    assert "spec.yaml:19:5: warning: yamaa refuses this rule: arithmetic needs" in result.output
    with pytest.warns(UserWarning, match="spec.yaml:19:5"):
        yamaa_docs.load(entry)


def test_rejection_makes_define_xml_a_draft(tmp_path):
    (study,) = read_studies(write_spec(tmp_path, "DT + 1")).studies
    findings = build_define(study, "ADaM").findings
    assert [f.makes_draft for f in findings if "yamaa refuses" in f.message] == [True]


def test_validation_does_not_change_the_compared_model(tmp_path):
    entry = write_spec(tmp_path, "DT + 1")
    validated, unvalidated = (
        read_studies(entry, validate=flag).studies[0] for flag in (True, False)
    )
    assert validated == unvalidated
    assert validated.datasets["ADX"].rejections
    assert unvalidated.datasets["ADX"].rejections == ()


def list_rejections(path):
    studies = read_studies(path).studies
    return [*dataset.rejections for study in studies for dataset in study.datasets.values()]


def test_example_has_no_rejection():
    assert list_rejections(EXAMPLE) == []


@needs_shared
@pytest.mark.slow
@pytest.mark.parametrize("directory", ["corpus", "corpus-extra", "cases/submission"])
def test_public_specs_have_no_rejection(directory):
    paths = [path for path in (SHARED / directory).iterdir() if path.is_dir()]
    assert paths
    assert [*list_rejections(path) for path in paths] == []


@needs_shared
def test_known_mistakes_are_all_reported():
    entries = sorted(SHARED.glob("cases/rejected-by-engine/*/spec.yaml"))
    assert entries
    assert [entry for entry in entries if not list_rejections(entry)] == []
