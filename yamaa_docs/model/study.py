"""A study: a project with its specs, or the unlisted specs of one directory."""

from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from .base import AnalysisCache, model_node, non_compared_field
from .dataset import Dataset, Input
from .project import Project

MODELS = ("SDTM", "SEND", "ADaM")


class StudyLocation(NamedTuple):
    """Identifies a study among those of one PATH."""

    directory: Path
    project_file: Path | None


@model_node
class Study(AnalysisCache):
    datasets: dict[str, Dataset]
    """By name, in the project's order."""
    project: Project
    name: str = non_compared_field()
    directory: Path = non_compared_field()
    digest: str = non_compared_field()
    """A digest of the content of all files, excluding comments, as eight hex digits."""

    @property
    def location(self) -> StudyLocation:
        return StudyLocation(self.directory, self.project.file)

    @cached_property
    def files(self) -> tuple[Path, ...]:
        """Every YAML file that the study was read from."""
        spec_files = [*dataset.files for dataset in self.datasets.values()]
        return tuple(dict.fromkeys((*self.project.files, *spec_files)))

    @property
    def stable_name(self) -> str:
        """The name that no edit of `title` or STUDYID changes, and that release 0.1.0 stored."""
        identity = self.project.study
        return identity.name or identity.id or self.directory.name

    def get_model_datasets(self, model: str) -> list[Dataset]:
        return [dataset for dataset in self.datasets.values() if dataset.model == model]

    def find_producer(self, source: Input) -> Dataset | None:
        """Return the dataset that produces the input `source`, by `schema` link or by path."""
        if source.schema and (linked_dataset := self._producers.get(source.schema)):
            return linked_dataset
        return self._producers.get(source.file.path)

    @cached_property
    def _producers(self) -> dict[Path, Dataset | None]:
        producers: dict[Path, Dataset | None] = {}
        for dataset in self.datasets.values():
            # A link may refer to a parent of the listed spec, unless several specs share it.
            for layer in dataset.layers:
                producers[layer] = None if layer in producers else dataset
        for dataset in self.datasets.values():
            producers[dataset.file] = producers[dataset.output.file.path] = dataset
        return producers
