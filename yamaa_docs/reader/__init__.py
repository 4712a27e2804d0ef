"""Parsing of YAML specs into studies. No other package depends on the syntax of a spec."""

from collections.abc import Iterable
from copy import replace
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from ..analysis.identifiers import list_studyid_values
from ..analysis.validation import find_rejections
from ..analysis.validation.metadata import find_metadata_rejections
from ..common.problems import Location, Problem, ProblemCollector, format_path, normalize_path
from ..model.dataset import Dataset
from ..model.study import Study, StudyLocation
from .consistency import check_study
from .discovery import DiscoveredStudy, discover_studies
from .layers import SpecComposer
from .spec import read_dataset
from .yaml_loader import YamlLoader


class LoadResult(NamedTuple):
    studies: list[Study]
    """The studies that have no error."""
    problems: list[Problem]
    locations: list[StudyLocation]
    """Every discovered study, including those with errors."""
    shadowed_files: list[Path]
    """The complete specs that are omitted because a child in their directory has their name."""


def read_studies(path: Path, loader: YamlLoader | None = None, validate: bool = True) -> LoadResult:
    """Read every study at `path`, which is a spec, a project file or a directory.

    With `validate`, record the rules that the engine rejects, and warn about each.
    """
    path = normalize_path(path)
    loader = loader or YamlLoader()
    composer = SpecComposer(loader)
    problems = ProblemCollector()
    studies = []
    candidates = [
        discovered
        for discovered in discover_studies(loader, path)
        if discovered.specs or any(discovered.problems)
    ]
    for discovered in candidates:
        study = _read_study(discovered, composer, validate)
        problems.add_problems(discovered.problems)
        if not discovered.problems.has_errors:
            studies.append(study)
    if not candidates:
        fix = "pass a spec, a project file that lists specs, or a directory that contains them"
        problems.add_error(f"no yamaa spec was found at this path; {fix}", Location(path))
    locations = [StudyLocation(study.directory, study.project.file) for study in candidates]
    shadowed_files = [*study.shadowed_files for study in candidates]
    return LoadResult(studies, list(problems), locations, shadowed_files)


def _read_study(discovered: DiscoveredStudy, composer: SpecComposer, validate: bool) -> Study:
    problems = discovered.problems
    datasets: dict[str, Dataset] = {}
    for file, model, listed_at in discovered.specs:
        if dataset := read_dataset(composer, file, problems, model, listed_at):
            if validate:
                dataset = _record_rejections(dataset, problems)
            # Pages and sheets are named after datasets, and Windows and Excel ignore case.
            first = datasets.setdefault(dataset.name.lower(), dataset)
            if first is not dataset:
                message = f"{format_path(first.file)} already defines the dataset {first.name}"
                fix = "change one `domain`, or list the specs in separate projects"
                problems.add_error(f"{message}; {fix}", dataset.at)
    identity = discovered.project.study
    study = Study(
        datasets={dataset.name: dataset for dataset in datasets.values()},
        project=discovered.project,
        name=identity.name
        or identity.id
        or _find_constant_studyid(datasets.values())
        or discovered.directory.name,
        directory=discovered.directory,
        digest="",
    )
    check_study(study, problems)
    if problems.has_errors:
        return study
    digests = "".join(composer.loader.get_digest(file) for file in study.files)
    return replace(study, digest=sha256(digests.encode()).hexdigest()[:8])


def _record_rejections(dataset: Dataset, problems: ProblemCollector) -> Dataset:
    rejections = find_rejections(dataset)
    metadata_rejections = tuple(find_metadata_rejections(dataset))
    if not (rejections or metadata_rejections):
        return dataset
    problems.add_problems(each.to_problem() for each in (*rejections, *metadata_rejections))
    return replace(dataset, rejections=rejections, metadata_rejections=metadata_rejections)


def _find_constant_studyid(datasets: Iterable[Dataset]) -> str | None:
    """Return the constant STUDYID of `datasets`, unless they have none or several."""
    values = list_studyid_values(datasets)
    return values[0] if len(values) == 1 else None
