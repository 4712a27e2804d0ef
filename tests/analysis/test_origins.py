"""An inferred origin is Predecessor or Collected only if the value is a plain copy."""

import pytest

import yamaa_docs
from tests.support.common import write_files
from yamaa_docs.analysis.origins import infer_variable_origin

SPEC = """\
yamaa: "1.0"
type: spec
model: {model}
domain: XX
keys: [ID]
base: DM
input:
  DM: {{path: dm.csv, ordinal: RECNO}}
  VS: {{path: vs.csv, ordinal: RECNO, key: {join_key}}}
output: {{path: out.csv, columns: [ID, X]}}
intermediates:
  - {{id: L, {lookup}}}
columns:
  - {{name: ID, type: str, label: Id, derivation: DM.ID}}
  - {{name: SUBJ, type: str, derivation: DM.SUBJECT}}
  - {{name: TEST, type: str, derivation: {{str_upper: {{source: DM.TEST}}}}}}
  - {{name: X, type: str, label: X, derivation: {derivation}}}
"""
COPY_ORIGINS = {"ADaM": "Predecessor", "SDTM": "Collected"}


def infer_origin(directory, model, derivation, lookup="dataset: VS, key: [ID]", join_key="[ID]"):
    spec = SPEC.format(model=model, derivation=derivation, lookup=lookup, join_key=join_key)
    (study,) = yamaa_docs.load(write_files(directory, {"spec.yaml": spec}) / "spec.yaml")
    dataset = study.datasets["XX"]
    return infer_variable_origin(study, dataset, dataset.variables["X"])


@pytest.mark.parametrize("model", COPY_ORIGINS)
class TestInferredOrigin:
    @pytest.mark.parametrize("derivation", ["DM.VAL", "VS.VAL", "L.VAL"])
    def test_plain_copy(self, tmp_path, model, derivation):
        assert infer_origin(tmp_path, model, derivation) == COPY_ORIGINS[model]

    def test_key_through_renamed_copy(self, tmp_path, model):
        lookup = "dataset: VS, key: {SUBJECT: SUBJ}"
        assert infer_origin(tmp_path, model, "L.VAL", lookup) == COPY_ORIGINS[model]

    @pytest.mark.parametrize(
        "lookup",
        [
            "dataset: VS, key: {ID: ID, TEST: \"'HEIGHT'\"}",
            "dataset: VS, key: {ID: ID, TEST: {str_upper: {source: DM.TEST}}}",
            "dataset: VS, key: [ID, TEST]",
            "dataset: VS, key: {ID: DM.MOTHER}",
            "dataset: DM, key: {SUBJECT: DM.MOTHER}",
            "dataset: VS, key: [ID], derivations: {VAL: VS.OTHER}",
        ],
    )
    def test_selecting_lookup_is_derived(self, tmp_path, model, lookup):
        assert infer_origin(tmp_path, model, "L.VAL", lookup) == "Derived"

    def test_selecting_join_is_derived(self, tmp_path, model):
        assert infer_origin(tmp_path, model, "VS.VAL", join_key="[ID, TEST]") == "Derived"

    @pytest.mark.parametrize("derivation", ["DM.RECNO", "VS.RECNO", "L.RECNO"])
    def test_ordinal_is_derived(self, tmp_path, model, derivation):
        assert infer_origin(tmp_path, model, derivation) == "Derived"


@pytest.mark.parametrize(("model", "expected"), [("ADaM", "Derived"), ("SDTM", "Collected")])
def test_differently_named_identifier(tmp_path, model, expected):
    lookup = "dataset: VS, key: {SAMPLE: DM.REFID}"
    assert infer_origin(tmp_path, model, "L.VAL", lookup) == expected
