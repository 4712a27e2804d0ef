"""The search for the specs that write an input file, in any directory or project."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ..common.problems import InputError, ProblemCollector
from ..model.dataset import Dataset, Input
from ..model.project import Project
from ..model.study import Study
from .declared_outputs import DeclaredOutputs
from .discovery import SpecReference, discover_studies
from .inputs import read_data_file
from .layers import SpecComposer
from .mapping_reader import MappingReader
from .spec import read_dataset
from .yaml_loader import YamlLoader

_MAX_SEARCH_DEPTH = 4
"""The number of levels above a spec's directory from which a search may start."""


class ProjectDataset(NamedTuple):
    """A dataset with the project that defines its codelists and functions."""

    project: Project
    dataset: Dataset


class _IndexedSpec(NamedTuple):
    project: Project
    reference: SpecReference
    layers: tuple[Path, ...]


type _OutputIndex = dict[Path, list[_IndexedSpec]]
"""The specs by the path of their output file."""


class ProducerFinder:
    """Reads specs on demand. A spec that has an error is not found, and is not reported."""

    def __init__(self, loader: YamlLoader, directory: Path, studies: Sequence[Study]) -> None:
        """`directory` is always searched. The datasets of `studies` are not read again."""
        self._loader = loader
        self._composer = SpecComposer(loader)
        self._directory = directory
        self._projects = {
            study.project.file: study.project for study in studies if study.project.file
        }
        self._indexes: dict[Path, _OutputIndex] = {}
        self._declared_outputs: dict[Path, DeclaredOutputs] = {}
        self._datasets: dict[tuple[Path | None, Path], Dataset | None] = {
            (study.project.file, dataset.file): dataset
            for study in studies
            for dataset in study.datasets.values()
        }

    def find_producers(self, consumer: ProjectDataset, source: Input) -> list[ProjectDataset]:
        """Return the datasets that write the input `source`, or else the one that it links to.

        If several write it, prefer the linked spec, and then the project of `consumer`.
        """
        indexes = map(self._get_index, self._list_search_paths(consumer, source))
        specs = [*index.get(source.file.path, ()) for index in indexes]
        if source.schema:
            linked_specs = [spec for spec in specs if source.schema in spec.layers]
            specs = linked_specs or specs or self._find_spec(source.schema)
        # A search below the directory of a project file finds its specs without the project.
        listed_files = {spec.reference.file for spec in specs if spec.project.file}
        unlisted_files = {spec.reference.file for spec in specs} - listed_files
        specs = [spec for spec in specs if spec.project.file]
        specs += [*self._find_spec(file) for file in sorted(unlisted_files)]
        specs = [spec for spec in specs if spec.project.file == consumer.project.file] or specs
        distinct_specs = {(spec.project.file, spec.reference.file): spec for spec in specs}
        return [
            ProjectDataset(spec.project, dataset)
            for spec in distinct_specs.values()
            if spec.reference.file != consumer.dataset.file
            and (dataset := self._read_dataset(spec.project, spec.reference))
        ]

    def _list_search_paths(self, consumer: ProjectDataset, source: Input) -> list[Path]:
        """Return the directories and files whose specs may write `source`."""
        paths = [self._directory]
        common_parts = _find_common_directory(consumer.dataset.file, source.file.path)
        if common_parts and common_parts[: len(self._directory.parts)] != self._directory.parts:
            # It may hold many unrelated studies, and a scan costs far less than an index.
            outer_directory = Path(*common_parts)
            if self._get_declared_outputs(outer_directory).may_include(source.file.path):
                paths.append(outer_directory)
        if consumer.project.file:
            paths.append(consumer.project.file)
        return paths

    def _get_declared_outputs(self, directory: Path) -> DeclaredOutputs:
        if directory not in self._declared_outputs:
            self._declared_outputs[directory] = DeclaredOutputs(self._loader, directory)
        return self._declared_outputs[directory]

    def _find_spec(self, file: Path) -> list[_IndexedSpec]:
        """Return the spec `file` with the project that lists it, or nothing if it is invalid."""
        return [*specs for specs in self._get_index(file).values()]

    def _get_index(self, path: Path) -> _OutputIndex:
        if path not in self._indexes:
            self._indexes[path] = self._build_index(path)
        return self._indexes[path]

    def _build_index(self, path: Path) -> _OutputIndex:
        index: _OutputIndex = {}
        for study in discover_studies(self._loader, path, self._projects):
            if study.project.file:
                self._projects[study.project.file] = study.project
            for reference in study.specs:
                try:
                    output_path, layers = self._read_output_path(study.project, reference.file)
                except InputError:
                    continue
                spec = _IndexedSpec(study.project, reference, layers)
                index.setdefault(output_path, []).append(spec)
        return index

    def _read_output_path(self, project: Project, file: Path) -> tuple[Path, tuple[Path, ...]]:
        """Return the output path and the layers of the spec `file`. Raise InputError."""
        if dataset := self._datasets.get((project.file, file)):
            return dataset.output.file.path, dataset.layers
        composed = self._composer.compose_spec(file)
        output = MappingReader(composed.spec, "the spec").get_nested_reader("output")
        return read_data_file(output, file).path, composed.layers

    def _read_dataset(self, project: Project, reference: SpecReference) -> Dataset | None:
        key = (project.file, reference.file)
        if key not in self._datasets:
            file, model, listed_at = reference
            self._datasets[key] = read_dataset(
                self._composer, file, ProblemCollector(), model, listed_at
            )
        return self._datasets[key]


def _find_common_directory(spec_file: Path, data_file: Path) -> tuple[str, ...]:
    """Return the parts of the innermost directory that contains both files.

    Return () if it is the file system's root, or over `_MAX_SEARCH_DEPTH` levels above the spec.
    """
    spec_parts, data_parts = spec_file.parts[:-1], data_file.parts
    for level in range(min(_MAX_SEARCH_DEPTH + 1, len(spec_parts) - 1)):
        parts = spec_parts[: len(spec_parts) - level]
        if data_parts[: len(parts)] == parts:
            return parts
    return ()
