"""Loading of a dataset at a commit, following renames of its spec and project files."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from pathlib import Path, PurePath
from typing import NamedTuple

from ..common.problems import ProblemCollector
from ..diff.compare import StudyDataset
from ..diff.word_diff import count_common_prefix
from ..model.dataset import Dataset
from ..model.project import Project
from ..model.study import Study
from ..reader.layers import SpecComposer
from ..reader.project import read_project
from ..reader.spec import read_dataset
from .git import Commit
from .schema_links import SchemaLinkChecker
from .snapshots import RepositoryFiles, Snapshot, is_yaml_path

_RENAME_SIMILARITY_THRESHOLD = 0.75
"""Two datasets that share a larger fraction of their variables count as one that was renamed."""


class ProjectVersion(NamedTuple):
    """A project at a commit."""

    file: Path | None
    project: Project | None
    """None if it cannot be read; empty if there is none."""
    watched_paths: frozenset[str]


class DatasetVersion(NamedTuple):
    """A dataset at a commit, or in the working tree."""

    name: str
    file: Path
    exists: bool
    dataset: Dataset | None
    """None if it does not exist or cannot be read."""
    project_version: ProjectVersion
    watched_paths: frozenset[str]
    """The paths that a commit must change in order to change the spec."""

    @property
    def study_directory(self) -> Path:
        return (self.project_version.file or self.file).parent

    @property
    def is_unreadable(self) -> bool:
        """Whether the spec exists, but it or its project has an error."""
        return self.exists and (self.dataset is None or self.project_version.project is None)

    @property
    def study_dataset(self) -> StudyDataset | None:
        """The dataset in a study that holds no other. None if it is absent or unreadable."""
        project = self.project_version.project
        if self.dataset is None or project is None:
            return None
        if not _find_section_model(project, self.file):
            project = Project()
        study = Study({self.dataset.name: self.dataset}, project, "", self.study_directory, "")
        return StudyDataset(study, self.dataset)

    def is_touched_by(self, commit: Commit) -> bool:
        return not (
            commit.changed_paths.isdisjoint(self.watched_paths)
            and commit.changed_paths.isdisjoint(self.project_version.watched_paths)
        )


class RenameCandidates(NamedTuple):
    """The possible earlier paths of a file. They are computed only if the file is missing."""

    list_removed_paths: Callable[[], Iterable[str]] = list
    find_renames: Callable[[], dict[str, str]] = dict
    """Returns the old path by new path."""


_NO_CANDIDATES = RenameCandidates()


class VersionLoader:
    """Shared by the datasets of a study, so that their project is read once for each commit."""

    def __init__(self, files: RepositoryFiles) -> None:
        self.files = files
        self._root = files.repository.root
        self._link_checker = SchemaLinkChecker(files)
        self._get_project_version = cache(self._read_project_version)
        self._is_unmodified = cache(self._matches_commit)

    def get_working_version(self, study: Study, dataset: Dataset) -> DatasetVersion:
        project, get_paths = study.project, self.files.get_watched_paths
        project_version = ProjectVersion(project.file, project, get_paths(project.files))
        return DatasetVersion(
            dataset.name, dataset.file, True, dataset, project_version, get_paths(dataset.files)
        )

    def load_head_version(self, working_version: DatasetVersion, head: str) -> DatasetVersion:
        """Return the version at `head`, reusing what is unmodified in `working_version`."""
        study_dataset = working_version.study_dataset
        paths = study_dataset.study.files if study_dataset else ()
        modified_paths = self.files.get_watched_paths(
            path for path in paths if not self._is_unmodified(path, head)
        )
        candidates = RenameCandidates(lambda: self.files.deleted_yaml_paths)
        return self.load_version(head, working_version, candidates, modified_paths)

    def load_parent_version(self, commit: Commit, version: DatasetVersion) -> DatasetVersion:
        """Return the version at the first parent of `commit`, given the `version` at `commit`."""
        if (parent_id := commit.first_parent) is None:
            return version._replace(exists=False, dataset=None)
        candidates = _NO_CANDIDATES
        if commit.removed_paths:
            candidates = RenameCandidates(
                lambda: commit.removed_paths,
                lambda: self.files.repository.find_renames(parent_id, commit.id),
            )
        changed_paths = commit.changed_paths
        if version.dataset and self._link_checker.is_unaffected_by_commit(version.dataset, commit):
            changed_paths -= version.watched_paths
        return self.load_version(parent_id, version, candidates, changed_paths)

    def load_version(
        self,
        commit_id: str,
        later: DatasetVersion,
        candidates: RenameCandidates = _NO_CANDIDATES,
        changed_paths: frozenset[str] | None = None,
    ) -> DatasetVersion:
        """Return the version of `later` at `commit_id`.

        `changed_paths` holds every path that differs from `later`, or is None if that is unknown.
        """

        def is_unchanged(paths: frozenset[str]) -> bool:
            return changed_paths is not None and paths.isdisjoint(changed_paths)

        project_version = later.project_version
        if project_version.file and not is_unchanged(project_version.watched_paths):
            project_version = self._find_project(commit_id, project_version.file, later, candidates)
        model = _find_section_model(project_version.project, later.file)
        has_same_model = model == _find_section_model(later.project_version.project, later.file)
        if later.exists and has_same_model and is_unchanged(later.watched_paths):
            return later._replace(project_version=project_version)
        return self._find_spec(commit_id, later, project_version, candidates)

    def may_remove_dataset(self, commit: Commit, version: DatasetVersion) -> bool:
        """Return whether `version` is absent and `commit` removes a file that may have held it."""
        if version.exists:
            return False
        removed_files = self._list_yaml_files(commit.removed_paths)
        return any(_is_near_study(file, version) for file in removed_files)

    def _find_spec(
        self,
        commit_id: str,
        later: DatasetVersion,
        project_version: ProjectVersion,
        candidates: RenameCandidates,
    ) -> DatasetVersion:
        """Find the spec of `later` at `commit_id`, trying the most certain paths first."""

        def read_version(file: Path) -> DatasetVersion:
            return self._read_version(commit_id, later.name, file, project_version)

        same_path_version = read_version(later.file)
        if same_path_version.exists and same_path_version.name == later.name:
            return same_path_version
        layers = later.dataset.layers[::-1] if later.dataset else (later.file,)
        old_layer_paths = [self._find_old_path(layer, candidates) for layer in layers]
        delisted_specs = (
            file
            for file in _list_specs(project_version.project)
            if not _find_section_model(later.project_version.project, file)
        )
        for file in (*filter(None, old_layer_paths), *delisted_specs):
            version = read_version(file)
            if version.dataset and version.name == later.name:
                return version
        for file in self._rank_removed_files(later.file, candidates):
            is_near = _is_near_study(file, later)
            if not is_near and file.name != later.file.name:
                continue
            version = read_version(file)
            if not version.dataset or version.name != later.name:
                continue
            if is_near or (later.dataset and version.dataset.variables == later.dataset.variables):
                return version
        if not same_path_version.exists and old_layer_paths[0]:
            version = read_version(old_layer_paths[0])
            if version.dataset is None or later.dataset is None:
                return version
            # git also reports a removed dataset and a similar added one as a rename.
            if _has_similar_variables(version.dataset, later.dataset):
                return version
        return same_path_version

    def _read_version(
        self, commit_id: str, default_name: str, file: Path, project_version: ProjectVersion
    ) -> DatasetVersion:
        snapshot = Snapshot(self.files, commit_id)
        exists, dataset = snapshot.has_file(file), None
        if exists:
            model = _find_section_model(project_version.project, file)
            dataset = read_dataset(SpecComposer(snapshot), file, ProblemCollector(), model)
        name = dataset.name if dataset else default_name
        watched_paths = self.files.get_watched_paths((file, *snapshot.requested_paths))
        return DatasetVersion(name, file, exists, dataset, project_version, watched_paths)

    def _find_project(
        self, commit_id: str, file: Path, later: DatasetVersion, candidates: RenameCandidates
    ) -> ProjectVersion:
        """Return the project at `commit_id` whose path is `file` in `later`."""
        if Snapshot(self.files, commit_id).has_file(file):
            return self._get_project_version(commit_id, file)
        old_path = self._find_old_path(file, candidates)
        for path in filter(None, (old_path, *self._rank_removed_files(file, candidates))):
            if path == old_path or path.name == file.name or path.parent == file.parent:
                project_version = self._get_project_version(commit_id, path)
                spec_names = {spec.name for spec in _list_specs(project_version.project)}
                if spec_names and (path == old_path or later.file.name in spec_names):
                    return project_version
        return self._get_project_version(commit_id, file)

    def _read_project_version(self, commit_id: str, file: Path) -> ProjectVersion:
        snapshot, problems = Snapshot(self.files, commit_id), ProblemCollector()
        project = read_project(snapshot, file, problems) if snapshot.has_file(file) else Project()
        watched_paths = self.files.get_watched_paths((file, *snapshot.requested_paths))
        return ProjectVersion(file, None if problems.has_errors else project, watched_paths)

    def _find_old_path(self, file: Path, candidates: RenameCandidates) -> Path | None:
        git_path = candidates.find_renames().get(self.files.get_git_path(file) or "")
        return self._root / git_path if git_path else None

    def _rank_removed_files(self, file: Path, candidates: RenameCandidates) -> list[Path]:
        """Return the removed YAML files, those with the longest path suffix of `file` first."""
        removed_files = self._list_yaml_files(candidates.list_removed_paths())
        return sorted(removed_files, key=lambda removed: -_count_common_suffix(removed, file))

    def _list_yaml_files(self, git_paths: Iterable[str]) -> Iterator[Path]:
        return (self._root / git_path for git_path in git_paths if is_yaml_path(git_path))

    def _matches_commit(self, file: Path, commit_id: str) -> bool:
        """Return whether `file` has its content at `commit_id`, ignoring line endings."""
        try:
            committed = Snapshot(self.files, commit_id).read_content(file)
            current = file.read_bytes()
        except OSError:
            return False
        return committed.replace(b"\r\n", b"\n") == current.replace(b"\r\n", b"\n")


def _find_section_model(project: Project | None, file: Path) -> str | None:
    """Return the CDISC model of the section of `project` that lists `file`."""
    if project is None:
        return None
    sections = project.sections.values()
    return next((section.model for section in sections if file in section.specs), None)


def _list_specs(project: Project | None) -> list[Path]:
    if project is None:
        return []
    return [*section.specs for section in project.sections.values()]


def _is_near_study(file: Path, version: DatasetVersion) -> bool:
    """Return whether `file` is below or above the study directory of `version`.

    The directory of another study may hold a dataset with the same name.
    """
    directory = version.study_directory
    return file.is_relative_to(directory) or directory.is_relative_to(file.parent)


def _count_common_suffix(first: PurePath, second: PurePath) -> int:
    return count_common_prefix(first.parts[::-1], second.parts[::-1])


def _has_similar_variables(first: Dataset, second: Dataset) -> bool:
    common_count = len(first.variables.keys() & second.variables.keys())
    total_count = len(first.variables.keys() | second.variables.keys())
    return common_count > _RENAME_SIMILARITY_THRESHOLD * total_count
