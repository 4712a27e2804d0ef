"""A corrupted spec yields documents or a located error."""

import json
import tempfile
from functools import cache
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.fuzz import targets
from tests.support.common import DM
from tests.support.wording_fixtures import load_fixtures
from yamaa_docs.reader.yaml_nodes import parse_yaml

HYPOTHESIS_SETTINGS = settings(max_examples=1500, derandomize=True, deadline=None, database=None)


@cache
def load_valid_studies():
    """Return the YAML files of each fixture, by file name, as JSON text."""
    studies = []
    for fixture in load_fixtures():
        with tempfile.TemporaryDirectory() as directory:
            fixture.write(directory)
            files = sorted(Path(directory).glob("*.yaml"))
            studies.append(
                {file.name: parse_yaml(file.read_text("utf-8"), file).to_python() for file in files}
            )
    return [json.dumps(check_study) for check_study in studies]


def walk_entries(value):
    entries = value.items() if isinstance(value, dict) else enumerate(value)
    for key, child in entries:
        yield value, key
        if isinstance(child, (dict, list)):
            yield from walk_entries(child)


def encode_study(files):
    named_files = (f"{name}\n{json.dumps(data)}".encode() for name, data in files.items())
    return targets.FILE_SEPARATOR.join((json.dumps(files.get("spec.yaml")).encode(), *named_files))


EDGE_VALUES = (
    None,
    True,
    0,
    -1,
    1.5,
    10**30,
    "",
    " ",
    "SELF",
    "OUT.ID",
    "none",
    [],
    {},
    [[]],
    [{}],
)


def corrupt_value(files, donor_files, choose):
    """Delete a value of `files`, or set one to an edge value or a value from `donor_files`."""
    container, key = choose(list(walk_entries(files)))
    donor, name = choose(list(walk_entries(choose([donor_files, files]))))
    donor_value = json.loads(json.dumps(donor[name]))
    match choose(["drop", "edge", "swap", "add"]):
        case "drop":
            del container[key]
        case "edge":
            container[key] = json.loads(json.dumps(choose(EDGE_VALUES)))
        case "add" if isinstance(container, dict):
            container[str(name)] = donor_value
        case _:
            container[key] = donor_value


@pytest.mark.slow
@HYPOTHESIS_SETTINGS
@given(st.randoms(use_true_random=True))
def test_corrupted_structure_yields_study_or_error(random):
    files, donor_files = (json.loads(random.choice(load_valid_studies())) for _ in range(2))
    for _ in range(random.randint(1, 3)):
        if files:
            corrupt_value(files, donor_files, random.choice)
    reading = targets.check_study(encode_study(files))
    assert reading.studies or any(problem.severity == "error" for problem in reading.problems)


@pytest.mark.slow
@HYPOTHESIS_SETTINGS
@given(st.data())
def test_corrupted_text_yields_study_or_error(data):
    text = DM.encode()
    start = data.draw(st.integers(0, len(text)))
    stop = start + data.draw(st.integers(0, 12))
    inserted_bytes = data.draw(
        st.binary(max_size=4) | st.text(":-[]{}'\"#&*!|>%@ \t\n", max_size=4).map(str.encode)
    )
    reading = targets.check_study(text[:start] + inserted_bytes + text[stop:])
    assert reading.studies or any(problem.severity == "error" for problem in reading.problems)


OLDER_PROJECT = '\n=== project.yaml\nschema_version: "1.0"\nadam: {specs: [spec.yaml]}\n'
REGRESSIONS = {
    "environments as a list": (f"{DM}{OLDER_PROJECT}environments: [[]]", "must be a mapping"),
}


@pytest.mark.parametrize("name", REGRESSIONS)
def test_fuzz_regressions(name):
    data, expected = REGRESSIONS[name]
    problems = targets.check_study(data.encode("utf-8", "surrogateescape")).problems
    assert any(expected in problem.message for problem in problems)
