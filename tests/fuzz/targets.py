"""Fuzz targets. Any input must yield documents or a located error, never an exception."""

from pathlib import Path

from yamaa_docs.analysis.hints import find_hints
from yamaa_docs.describe.dataset_describer import DatasetDescriber
from yamaa_docs.describe.definitions import DefinitionExpander
from yamaa_docs.reader import read_studies
from yamaa_docs.reader.yaml_loader import YamlLoader
from yamaa_docs.sheets import build_dataset_sheets
from yamaa_docs.writers.markdown import render_sheet_blocks

STUDY_DIRECTORY = Path("/study").absolute()
FILE_SEPARATOR = b"\n=== "


class InMemoryLoader(YamlLoader):
    def __init__(self, contents):
        super().__init__()
        self._contents = {STUDY_DIRECTORY / name: content for name, content in contents.items()}

    def read_content(self, path):
        if path not in self._contents:
            raise FileNotFoundError(path)
        return self._contents[path]

    def is_directory(self, path):
        return path == STUDY_DIRECTORY

    def list_directory(self, directory):
        return [], [path.name for path in self._contents if path.parent == directory]


def check_study(data):
    """Read and render `data`: spec.yaml, then further files, each after a line `=== name`."""
    spec_content, *sections = data.split(FILE_SEPARATOR)
    partitions = (section.partition(b"\n") for section in sections)
    contents = {name.decode("latin-1"): content for name, _, content in partitions}
    reading = read_studies(STUDY_DIRECTORY, InMemoryLoader(contents | {"spec.yaml": spec_content}))
    assert reading.studies or reading.problems
    assert all(problem.at.line >= 1 and problem.at.column >= 1 for problem in reading.problems)
    for study in reading.studies:
        find_hints(study)
        for dataset in study.datasets.values():
            for sheet in build_dataset_sheets(DatasetDescriber(study, dataset), []):
                list(render_sheet_blocks(sheet))
            expander = DefinitionExpander(DatasetDescriber(study, dataset, inline_recodes=True))
            for variable in dataset.delivered:
                expander.describe_standalone(variable)
    return reading


_SPEC = """\
yamaa: "1.0"
type: spec
domain: OUT
keys: [N]
input: {D: {path: d.csv, key: [N]}}
output: {path: out.csv, columns: [N, T, X]}
columns:
  - {name: N, type: float, derivation: D.N}
  - {name: T, type: str, derivation: D.T}
  - name: X
    type: str
    derivation:
      %s >-
        %s
"""


def check_expression(data):
    """Check `data` as a formula, a condition and an aggregate."""
    text = b" ".join(data.splitlines())
    for keyword in (b"value:", b"flag:", b"aggregate:"):
        check_study(_SPEC.encode() % (keyword, text))
