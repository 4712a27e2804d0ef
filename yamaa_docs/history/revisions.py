"""The rows of each dataset's Revision history sheet."""

from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cache
from typing import NamedTuple

from ..common.graph import find_reachable
from ..model.dataset import Dataset
from ..model.study import Study
from ..prose.tree import Prose, build_note, build_sentence
from ..settings import Settings
from ..sheets.overview import Revision
from .build_info import BuildInfo
from .cache import CachedChangelog, CachedReleases, HistoryCache
from .git import GitError, GitRepository
from .snapshots import RepositoryCache, RepositoryFiles
lazy from ..diff.compare import StudyDataset, is_never_moved
lazy from .changelog import (
    FIRST_READABLE_VERSION,
    DatasetChangelog,
    RevisionDescription,
    build_changelog,
    describe_transition,
)
lazy from .quoting import QuotePolicy, allow_any_text, make_current_text_policy
lazy from .timeline import is_same_version, list_transitions
lazy from .versions import DatasetVersion, VersionLoader

_DRAFT = "Draft"
_UNRELEASED = "Unreleased"
_MIN_DATASETS_TO_SPLIT = 8
_INITIAL_GENERATION = "Initial generation"
_UNCOMMITTED_NOTE = build_note("not yet committed")
_GIT_FAILED = "the current specs version. Revisions are not shown: git could not read them"
_HISTORY_OFF = "the current specs version. The revision history is not published"
_EXTERNAL_FILES = "changes to a file that lies outside the repository are not shown: "


class DatasetHistory(NamedTuple):
    revisions: list[Revision]
    """Oldest first."""
    git_error: str | None = None
    """Returned, not raised, because the other datasets may still have a history."""


def split_dataset_names(
    study: Study, settings: Settings, repositories: RepositoryCache
) -> tuple[list[str], list[str]] | None:
    """Return two halves of the dataset names, or None if a second process would save no time."""
    names = list(study.datasets)
    if settings.history == "off" or len(names) < _MIN_DATASETS_TO_SPLIT:
        return None
    if repositories.find_repository(study.directory) is None:
        return None
    return names[::2], names[1::2]


def build_histories(
    study: Study,
    settings: Settings,
    build_info: BuildInfo,
    repositories: RepositoryCache,
    history_cache: HistoryCache | None = None,
    dataset_names: Sequence[str] | None = None,
) -> dict[str, DatasetHistory]:
    """Return the history of each of `dataset_names`, by default of every dataset in `study`."""
    names = study.datasets if dataset_names is None else dataset_names
    builder = _HistoryBuilder(
        study, settings, build_info, repositories, history_cache or HistoryCache()
    )
    return {name: builder.build_history(study.datasets[name]) for name in names}


class _HistoryBuilder:
    def __init__(
        self,
        study: Study,
        settings: Settings,
        build_info: BuildInfo,
        repositories: RepositoryCache,
        history_cache: HistoryCache,
    ) -> None:
        self._study = study
        self._settings = settings
        self._build_info = build_info
        self._repositories = repositories
        self._cache = history_cache
        # The lambda defers the lazy import to the first dataset that is in a repository.
        self._get_loader = cache(lambda files: VersionLoader(files))

    def build_history(self, dataset: Dataset) -> DatasetHistory:
        if self._settings.history == "off":
            return DatasetHistory([self._build_undated_revision(_HISTORY_OFF)])
        build_date = self._build_info.time.date().isoformat()
        if (files := self._repositories.find_repository(dataset.file.parent)) is None:
            return DatasetHistory([Revision("1.0", build_date, "", _INITIAL_GENERATION)])
        try:
            revisions = list(self._build_revisions(dataset, self._get_loader(files)))
        except GitError as error:
            return DatasetHistory([self._build_undated_revision(_GIT_FAILED)], str(error))
        if revisions:
            return DatasetHistory(revisions)
        description = build_sentence(_INITIAL_GENERATION) + _UNCOMMITTED_NOTE
        return DatasetHistory([Revision(_DRAFT, build_date, "", description)])

    def _build_undated_revision(self, text: str) -> Revision:
        return Revision(self._build_info.version, "", "", build_sentence(text))

    def _build_revisions(self, dataset: Dataset, loader: VersionLoader) -> Iterator[Revision]:
        """Yield the revisions of `dataset`, oldest first; none if it was never committed."""
        repository = loader.files.repository
        if repository.head is None:
            return
        working_version = loader.get_working_version(self._study, dataset)
        changelog = self._load_changelog(loader, repository.head, working_version)
        if not changelog.entries:
            return
        is_quotable: QuotePolicy = allow_any_text
        if self._settings.history != "full":
            current = working_version.study_dataset or StudyDataset(self._study, dataset)
            is_quotable = make_current_text_policy(current)
        first_row_note = self._describe_external_files(dataset, loader.files)
        labels = self._list_version_labels(changelog, repository)
        for label, entry in zip(labels, changelog.entries, strict=True):
            prose = entry.description.render_prose(is_quotable)
            yield Revision(label, entry.commit.date, entry.author, prose + first_row_note)
            first_row_note = ()
        if draft := _describe_draft(changelog, working_version):
            yield Revision(_DRAFT, "", "", draft.render_prose(is_quotable) + _UNCOMMITTED_NOTE)

    def _describe_external_files(self, dataset: Dataset, files: RepositoryFiles) -> Prose:
        paths = (*self._study.project.files, *dataset.files)
        names = ", ".join(path.name for path in paths if files.get_git_path(path) is None)
        return build_note(_EXTERNAL_FILES, names) if names else ()

    def _load_changelog(
        self, loader: VersionLoader, head: str, working_version: DatasetVersion
    ) -> DatasetChangelog:
        """Return the changelog up to `head`, from the cache if the commits are unchanged."""
        head_version = loader.load_head_version(working_version, head)
        commits = loader.files.repository.commits
        key = working_version.file, working_version.project_version.file
        cached = self._cache.changelogs.get(key)
        if (
            cached
            and cached.commits is commits
            and is_same_version(cached.changelog.head_version, head_version)
        ):
            changelog = cached.changelog._replace(head_version=head_version)
        else:
            transitions = list_transitions(loader, head, head_version)
            changelog = build_changelog(transitions, head_version, loader.files)
            self._cache.changelogs[key] = CachedChangelog(commits, changelog)
        if head_version.study_dataset:
            return changelog._replace(last_readable_version=head_version)
        return changelog

    def _list_version_labels(
        self, changelog: DatasetChangelog, repository: GitRepository
    ) -> Iterator[str]:
        minor_version = 0
        for entry in changelog.entries:
            if not entry.is_version:
                yield ""
            elif pattern := self._settings.version_tags:
                yield self._get_releases(repository, pattern).get(entry.commit.id, _UNRELEASED)
            elif changelog.is_complete:
                yield f"1.{minor_version}"
                minor_version += 1
            else:
                # Numbering a partial history would reuse the numbers of other versions.
                yield entry.commit.id[:8]

    def _get_releases(self, repository: GitRepository, pattern: str) -> dict[str, str]:
        key = repository.root, pattern
        cached = self._cache.releases.get(key)
        if cached is None or cached.tags is not repository.tags:
            cached = CachedReleases(repository.tags, _map_commits_to_tags(repository, pattern))
            self._cache.releases[key] = cached
        return cached.tag_by_commit


def _describe_draft(
    changelog: DatasetChangelog, working_version: DatasetVersion
) -> RevisionDescription:
    """Describe the uncommitted changes. The result is falsy if there are none."""
    head_version, last_readable = changelog.head_version, changelog.last_readable_version
    if last_readable is None:
        return RevisionDescription(build_sentence(FIRST_READABLE_VERSION))
    if (
        head_version.dataset is working_version.dataset
        and head_version.project_version is working_version.project_version
    ):
        return RevisionDescription()
    is_restored = not head_version.exists
    description = describe_transition(last_readable, working_version, is_restored, is_never_moved)
    if head_version.is_unreadable and not description:
        return RevisionDescription(build_sentence("the error is mended, with no change in meaning"))
    return description


def _map_commits_to_tags(repository: GitRepository, pattern: str) -> dict[str, str]:
    """Return, by commit id, the oldest tag that matches `pattern` and contains the commit."""
    commits = repository.commits
    tag_by_commit: dict[str, str] = {}

    def get_untagged_parents(commit_id: str) -> list[str]:
        return [parent for parent in commits[commit_id].parents if parent not in tag_by_commit]

    targets = {
        tag: commit_id
        for tag, commit_id in repository.tags.items()
        if commit_id in commits and fnmatchcase(tag, pattern)
    }
    for tag in sorted(targets, key=lambda tag: -commits[targets[tag]].position):
        for commit_id in (targets[tag], *find_reachable([targets[tag]], get_untagged_parents)):
            tag_by_commit.setdefault(commit_id, tag)
    return tag_by_commit
