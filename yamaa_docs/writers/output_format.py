"""The description of an output format. The instances are in `registry`."""

from collections.abc import Callable, Iterable
from enum import IntEnum, auto
from typing import NamedTuple

from . import RenderedFiles
lazy from ..model.dataset import Dataset
lazy from ..publication import Publication

type RenderFunction = Callable[[Publication], RenderedFiles]
type FilePlan = dict[str, Callable[[], bytes]]
"""A render function for each output path."""
type PlanFunction = Callable[[Publication], FilePlan]


class FileScope(IntEnum):
    """What one file of a format contains. The site lists its download links in this order."""

    STUDY = auto()
    DATASET = auto()
    MODEL = auto()
    """The datasets of one section, such as SDTM, as in a submission document."""


class OutputFormat(NamedTuple):
    name: str
    """The value of `--format` and of the `formats` setting, and the key in the manifest."""
    render: RenderFunction
    scope: FileScope
    get_path: Callable[[str], str]
    """Maps a dataset or model name, according to `scope`, to a path in the study's directory."""
    download_title: str | None
    """The text of the site's download link, or None for no link."""
    directory: str | None = None
    """The subdirectory that the format creates, whose name no study's directory may have."""
    study_paths: tuple[str, ...] = ()
    """Further files for each study, such as an index of the files of `get_path`."""
    is_default: bool = False
    shows_fingerprints: bool = False
    """Whether a parallel build should compute all fingerprints in advance."""
    shows_examples: bool = False
    is_slow: bool = False
    """Whether a parallel build renders the format in child processes, which divide the studies."""
    plan_files: PlanFunction | None = None
    """Lets the preview render one file instead of all."""

    def get_dataset_path(self, dataset: Dataset) -> str:
        """Return the path of the file that contains `dataset`."""
        return self.get_path(dataset.model if self.scope is FileScope.MODEL else dataset.name)

    def list_paths(self, datasets: Iterable[Dataset]) -> list[str]:
        """Return the paths of the files that document the study of `datasets`."""
        return [*self.study_paths, *dict.fromkeys(map(self.get_dataset_path, datasets))]
