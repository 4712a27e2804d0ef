"""The sheets state each definition once, and a standalone method states all that it reaches."""

import pytest

import yamaa_docs
from tests.support.common import write_files
from yamaa_docs.describe.dataset_describer import DatasetDescriber
from yamaa_docs.describe.definitions import DefinitionExpander
from yamaa_docs.prose.plain_text import render_plain_text

SPEC = """\
yamaa: "1.0"
type: spec
model: ADaM
domain: ADX
keys: [ID, PARAMCD]
input:
  R: r.csv
  EX: ex.csv
  KIT: kit.csv
  AE: {path: ae.csv, key: [ID]}
  DM: {path: dm.csv, key: [ID]}
output: {path: out.csv, columns: [ID, PARAMCD, LOT, SEX, MSEX, AVALC, NAE, TERM]}
intermediates:
  - {id: K, dataset: KIT, key: {KIT: EX.KIT}, filter: "KIT.OK = 'Y'"}
  - {id: L, dataset: EX, key: [ID], derivations: {LOT: K.LOT}}
  - {id: MOTHER, dataset: DM, key: {ID: R.MOTHER}}
rows:
  - {id: a, dataset: R, filter: "R.T = 'a'", derivations: {PARAMCD: "'A'", AVALC: R.X}}
  - {id: b1, dataset: R, filter: "R.T = 'b1'", derivations: {PARAMCD: "'B'", AVALC: R.Y}}
  - {id: b2, dataset: R, filter: "R.T = 'b2'", derivations: {PARAMCD: "'B'", AVALC: R.Y}}
columns:
  - {name: ID, type: str, label: Id, derivation: R.ID}
  - {name: PARAMCD, type: str, label: Code}
  - {name: LOT, type: str, label: Lot, derivation: L.LOT}
  - {name: SEX, type: str, label: Sex, derivation: DM.SEX}
  - {name: MSEX, type: str, label: Sex of Mother, derivation: MOTHER.SEX}
  - {name: AVALC, type: str, label: Value}
  - {name: NAE, type: int, label: Events, derivation: {aggregate: {expr: COUNT(AE.TERM)}}}
  - {name: TERM, type: str, label: Term, derivation: AE.TERM}
"""


@pytest.fixture(scope="module")
def describer(tmp_path_factory):
    directory = write_files(tmp_path_factory.mktemp("study"), {"spec.yaml": SPEC})
    (study,) = yamaa_docs.load(directory / "spec.yaml")
    return DatasetDescriber(study, study.datasets["ADX"])


def render_method(describer, name):
    variable = describer.dataset.variables[name]
    return render_plain_text(DefinitionExpander(describer).describe_standalone(variable))


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("LOT", "LOT of the L record."),
        ("SEX", "Copy value from DM.SEX."),
        ("PARAMCD", '"A" or "B", as set by the row\'s template.'),
        ("AVALC", '- "A": R.X.\n- "B": R.Y.'),
    ],
)
def test_sheet_rule_has_no_definition(describer, name, expected):
    rule = DefinitionExpander(describer).describe_for_sheet(describer.dataset.variables[name])
    assert render_plain_text(rule) == expected


def test_method_defines_nested_lookup_once(describer):
    method = render_method(describer, "LOT")
    assert method.count("- L: EX records") == 1
    assert method.count("- K: KIT records") == 1
    assert 'OK is "Y"' in method


def test_method_defines_join_and_its_convention(describer):
    method = render_method(describer, "SEX")
    assert "- DM: A row matches the records with the same ID." in method
    assert "Where one record is read, two matches are an error" in method


def test_method_omits_join_that_its_lookup_does_not_use(describer):
    method = render_method(describer, "MSEX")
    assert "MOTHER" in method
    assert "A row matches" not in method


def test_method_defines_every_template_of_a_code(describer):
    method = render_method(describer, "AVALC")
    for template_id, code in [("a", "A"), ("b1", "B"), ("b2", "B")]:
        assert method.count(f'Row set {template_id} (PARAMCD "{code}")') == 1
        assert f'T is "{template_id}"' in method


def test_method_defines_join_of_aggregate(describer):
    assert "- AE: A row matches the records with the same ID." in render_method(describer, "NAE")


UNTYPED_SPEC = """\
yamaa: "1.0"
type: spec
model: ADaM
domain: ADX
keys: [ID]
input: {R: r.parquet}
output: {path: out.csv, columns: [ID, CODE, FL]}
rows:
  - {id: all, dataset: R, derivations: {ID: R.ID, RAWSEQ: R.SEQ, RAWVISIT: R.VISITNUM}}
columns:
  - {name: ID, type: str, label: Id}
  - {name: RAWSEQ, type: float}
  - {name: RAWVISIT, type: int}
  - {name: CODE, type: str, label: Code, derivation: RAWSEQ}
  - {name: FL, type: str, label: Flag, derivation: {flag: RAWVISIT = 12}}
"""


def test_untyped_copy_is_inlined_and_keeps_its_conversion(tmp_path):
    (study,) = yamaa_docs.load(write_files(tmp_path, {"spec.yaml": UNTYPED_SPEC}) / "spec.yaml")
    describer = DatasetDescriber(study, study.datasets["ADX"])
    assert render_method(describer, "CODE").startswith("R.SEQ as a number, then as text.")
    method = render_method(describer, "FL")
    assert method.startswith('"Y" if R.VISITNUM is 12; otherwise missing.')
    assert "R.VISITNUM" in render_plain_text(
        describer.describe_working_variable(describer.dataset.variables["RAWVISIT"])
    )
    assert "The value of RAWVISIT (from R.VISITNUM) is converted to an integer" in method


def test_method_omits_conventions_that_do_not_apply(describer):
    method = render_method(describer, "SEX")
    assert "converted" not in method
    assert "Of records that tie" not in method


ODM_SPEC = """\
yamaa: "1.0"
type: spec
model: SDTM
domain: SV
keys: [ID]
input: {ODM: odm.csv}
output: {path: out.csv, columns: [ID, VALUE]}
columns:
  - {name: ID, type: str, label: Id, derivation: ODM.SubjectKey}
  - {name: VALUE, type: str, label: Value, derivation: DERIVATION}
"""
GROUPED_ROWS = "rows: [{id: subjects, dataset: ODM, group_by: [ODM.SubjectKey], derivations: {}}]\n"
ODM_ITEM = "{odm: ODM.IT.A}"
BASE_READ = """{source: {variable: ODM.Value, filter: "ODM.ItemOID = 'IT.A'"}}"""


def render_odm_method(directory, spec):
    (study,) = yamaa_docs.load(write_files(directory, {"spec.yaml": spec}) / "spec.yaml")
    return render_method(DatasetDescriber(study, study.datasets["SV"]), "VALUE")


@pytest.mark.parametrize("derivation", [ODM_ITEM, "{aggregate: {expr: ONLY(ODM.Value)}}"])
def test_method_defines_the_group_that_it_reads(tmp_path, derivation):
    spec = ODM_SPEC.replace(", derivation: DERIVATION", "")
    spec += GROUPED_ROWS.replace("{}", f"{{VALUE: {derivation}}}")
    method = render_odm_method(tmp_path, spec)
    assert method.count("Each group of ODM records with the same SubjectKey") == 1


@pytest.mark.parametrize("derivation", [ODM_ITEM, BASE_READ])
def test_method_defines_the_key_records_that_it_reads(tmp_path, derivation):
    method = render_odm_method(tmp_path, ODM_SPEC.replace("DERIVATION", derivation))
    assert "- Rows: One row for each distinct ID among the ODM records." in method


def test_method_of_a_base_read_allows_records_that_agree(tmp_path):
    method = render_odm_method(tmp_path, ODM_SPEC.replace("DERIVATION", BASE_READ))
    assert "two different values are an error" in method
    assert "two matches" not in method
