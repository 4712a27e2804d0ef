"""An incomplete `submission` is reported exactly where the engine refuses to run the spec."""

from copy import deepcopy

import pytest
import yaml

from tests.support.common import DM, import_engine, run_cli, write_files
from yamaa_docs.reader import read_studies

COLUMN = {
    "core": "Perm",
    "mandatory": False,
    "length": 8,
    "significant_digits": 1,
    "method": "The rounded age.",
    "origins": [{"type": "Derived", "source": "Sponsor"}],
}
DATASET = {"label": "Subjects", "class": "SPECIAL PURPOSE", "structure": "One", "repeating": False}


def create_spec(model="SDTM"):
    spec = yaml.safe_load(DM) | {"model": model, "submission": dict(DATASET)}
    spec["input"]["RAW"] = {"path": "raw.csv", "types": {"AGE": "int"}}
    column = spec["columns"][1]
    column |= {
        "type": "float",
        "derivation": {"round_half_away_from_zero": {"source": "RAW.AGE", "digits": 0}},
        "submission": deepcopy(COLUMN),
    }
    if model == "ADaM":
        spec["submission"]["class"] = "ADAM OTHER"
        del column["submission"]["origins"][0]["source"]
    return spec


def write_spec(directory, spec):
    files = {"dm.yaml": yaml.safe_dump(spec), "raw.csv": "SUBJECT,AGE\n1,40\n"}
    return write_files(directory, files) / "dm.yaml"


def is_refused_by_engine(file):
    yamaa = import_engine()
    try:
        return yamaa.spec(str(file)).run().issues.num_rows > 0
    except yamaa.Error:
        return True


@pytest.mark.engine
@pytest.mark.parametrize("model", ["SDTM", "ADaM"])
@pytest.mark.parametrize("has_dataset_metadata", [True, False])
@pytest.mark.parametrize("omitted_key", [None, "model", "source", *DATASET, *COLUMN])
def test_warning_agrees_with_the_engine(model, has_dataset_metadata, omitted_key, tmp_path):
    spec = create_spec(model)
    column = spec["columns"][1]["submission"]
    for mapping in (column["origins"][0], column, spec["submission"], spec):
        mapping.pop(omitted_key, None)
    if not has_dataset_metadata:
        del spec["submission"]
    file = write_spec(tmp_path, spec)

    messages = [problem.message for problem in read_studies(file).problems]

    assert len(messages) == is_refused_by_engine(file)
    assert all(f"`{omitted_key}`" in message for message in messages)


def test_refusal_fails_strict_check_and_is_on_the_dataset_sheet(tmp_path):
    spec = create_spec()
    del spec["columns"][1]["submission"]["origins"]
    file = write_spec(tmp_path / "specs", spec)

    result = run_cli("check", file, "--strict")
    run_cli("build", file, "-o", tmp_path / "site", "--format", "md")

    assert result.exit_code == 1
    expected = "yamaa refuses to build this dataset: the `submission` of AGE has no `origins`"
    assert f"warning: {expected}; declare it" in result.stderr
    page = (tmp_path / "site/markdown/dm.md").read_text("utf-8")
    assert 'so the spec does not run: the "submission" of AGE has no "origins".' in page
