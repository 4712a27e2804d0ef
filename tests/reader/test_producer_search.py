"""The files that the search for the producer of an input parses."""

from pathlib import Path

import pytest

from tests.support.common import write_files
from yamaa_docs.reader import read_studies
from yamaa_docs.reader.producers import ProducerFinder, ProjectDataset
from yamaa_docs.reader.yaml_loader import YamlLoader
from yamaa_docs.reader.yaml_nodes import parse_yaml_head

HEADER = 'yamaa: "1.0"\ntype: spec\n'
OUTPUT = "output: {path: dm.csv, columns: [ID]}\n"
BODY = """\
domain: DM
keys: [ID]
input: {RAW: raw.csv}
columns:
  - {name: ID, type: str, derivation: RAW.ID}
"""
CONSUMER = HEADER + OUTPUT.replace("dm.csv", "adsl.csv") + BODY.replace("DM", "ADSL")


class RecordingLoader(YamlLoader):
    def __init__(self):
        super().__init__()
        self.loaded_names = set()

    def load_tree(self, path, referenced_at=None):
        self.loaded_names.add(path.name)
        return super().load_tree(path, referenced_at)

    def load_head(self, path, keys):
        assert path.name != "adsl.yaml", "the consumer was loaded, so its outline suffices"
        return super().load_head(path, keys)


def find_producers(directory, input_path, files):
    """Return the producers' file names, and the files loaded after the trees were released."""
    write_files(
        directory, {"study/adam/adsl.yaml": CONSUMER.replace("raw.csv", input_path)} | files
    )
    loader = RecordingLoader()
    (study,) = read_studies(directory / "study/adam", loader).studies
    loader.release_trees()
    loader.loaded_names.clear()
    dataset = study.datasets["ADSL"]
    producers = ProducerFinder(loader, study.directory, [study]).find_producers(
        ProjectDataset(study.project, dataset), dataset.inputs["RAW"]
    )
    return [producer.dataset.file.name for producer in producers], loader.loaded_names


def test_released_specs_are_not_parsed_again(tmp_path):
    files = {"study/adam/dm.yaml": HEADER + OUTPUT + BODY}
    assert find_producers(tmp_path, "dm.csv", files) == (["dm.yaml"], set())


def test_outer_directory_without_a_producer_is_not_parsed(tmp_path):
    files = {"study/other/dm.yaml": HEADER + OUTPUT + BODY}
    assert find_producers(tmp_path, "../sdtm/dm.csv", files) == ([], set())


@pytest.mark.parametrize(
    "files",
    [
        pytest.param({"study/sdtm/dm.yaml": HEADER + OUTPUT + BODY}, id="output first"),
        pytest.param({"study/sdtm/dm.yaml": HEADER + BODY + OUTPUT}, id="output last"),
        pytest.param(
            {"study/sdtm/dm.yaml": HEADER + BODY + OUTPUT.replace("output", r'"\x6futput"')},
            id="escaped key",
        ),
        pytest.param(
            {
                "study/sdtm/dm.yaml": HEADER + BODY + "parent: ../../base.yaml\n",
                "base.yaml": HEADER + OUTPUT.replace("{", "{relative_to: entry, "),
            },
            id="external parent",
        ),
        pytest.param(
            {
                "study/project.yaml": 'yamaa: "1.0"\ntype: project\nsdtm: {specs: [../dm.yaml]}\n',
                "dm.yaml": HEADER + BODY + OUTPUT.replace("dm.csv", "study/sdtm/dm.csv"),
            },
            id="external spec",
        ),
    ],
)
def test_producer_is_found_from_an_outer_directory(tmp_path, files):
    assert find_producers(tmp_path, "../sdtm/dm.csv", files)[0] == ["dm.yaml"]


def test_head_ends_after_the_last_entry_with_a_key():
    text = "label: äöüäöüäöüäöü\nsdtm: {specs: [a], other: {b: c}}\ncolumns: [d]\n"
    head = parse_yaml_head(text, Path("project.yaml"), ["specs"]).to_python()
    assert head == {"label": "äöüäöüäöüäöü", "sdtm": {"specs": ["a"], "other": {"b": "c"}}}
