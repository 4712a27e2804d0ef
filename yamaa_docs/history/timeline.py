"""The commits that changed one dataset, as a linear sequence.

The sequence follows first parents, so that a version keeps its number when branches are merged.
If only the merged branch changed the dataset, it follows that branch's commits.
"""

from collections.abc import Container, Iterable, Iterator
from typing import NamedTuple

from ..diff.changes import Change
from ..diff.compare import MovePredicate, compare_datasets, compare_definitions, is_never_moved
from .git import Commit, find_merged_commits
from .versions import DatasetVersion, VersionLoader


class VersionTransition(NamedTuple):
    commit: Commit
    before: DatasetVersion
    after: DatasetVersion
    merged_commits: tuple[Commit, ...] = ()
    """The commits whose changes a merge introduces at once, oldest first."""


def compare_dataset_versions(
    old: DatasetVersion, new: DatasetVersion, has_moved: MovePredicate = is_never_moved
) -> list[Change]:
    """Return the changes from `old` to `new`; none if either is absent or unreadable."""
    before, after = old.study_dataset, new.study_dataset
    if not (before and after):
        return []
    if old.dataset is new.dataset:
        return compare_definitions(before, after)
    return compare_datasets(before, after, has_moved) + compare_definitions(before, after)


def is_same_version(old: DatasetVersion, new: DatasetVersion) -> bool:
    """Return whether both are absent, both are unreadable, or both have the same meaning."""
    has_same_state = (old.exists, old.is_unreadable) == (new.exists, new.is_unreadable)
    return has_same_state and not compare_dataset_versions(old, new)


def list_transitions(
    loader: VersionLoader, head: str, head_version: DatasetVersion
) -> list[VersionTransition]:
    """Return the transitions, oldest first. One may change only the formatting of the files."""
    commits = loader.files.repository.commits
    return list(_walk_first_parents(loader, head, head_version, commits))[::-1]


def _walk_first_parents(
    loader: VersionLoader, start_id: str, version: DatasetVersion, commit_ids: Container[str]
) -> Iterator[VersionTransition]:
    """Yield the transitions within `commit_ids` that lead to `version`, newest first."""
    commits = loader.files.repository.commits
    commit_id: str | None = start_id
    while commit_id and commit_id in commit_ids:
        commit = commits[commit_id]
        commit_id = commit.first_parent
        if not (version.is_touched_by(commit) or loader.may_remove_dataset(commit, version)):
            continue
        transition = VersionTransition(commit, loader.load_parent_version(commit, version), version)
        if commit.is_merge and not is_same_version(transition.before, version):
            yield from _expand_merge(loader, transition)
        else:
            yield transition
        version = transition.before


def _expand_merge(loader: VersionLoader, merge: VersionTransition) -> list[VersionTransition]:
    """Return the merged branch's transitions if they account for `merge`, else `merge` itself."""
    merged_commits = find_merged_commits(merge.commit, loader.files.repository.commits)
    for parent_id in merge.commit.parents[1:]:
        tip_version = loader.load_version(parent_id, merge.after)
        if is_same_version(tip_version, merge.after):
            branch = list(_walk_first_parents(loader, parent_id, tip_version, merged_commits))
            if branch and is_same_version(branch[-1].before, merge.before):
                return branch
    contributions = list(_find_contributing_commits(loader, merged_commits.values(), merge))
    return [merge._replace(merged_commits=tuple(reversed(contributions)))]


def _find_contributing_commits(
    loader: VersionLoader, merged_commits: Iterable[Commit], merge: VersionTransition
) -> Iterator[Commit]:
    """Yield the `merged_commits` that changed the dataset, under any path that its spec had."""
    versions_by_file = {version.file: version for version in (merge.before, merge.after)}
    for commit in merged_commits:
        touched = [
            version for version in versions_by_file.values() if version.is_touched_by(commit)
        ]
        candidates = (loader.load_version(commit.id, version) for version in touched)
        if (after := next((version for version in candidates if version.exists), None)) is None:
            continue
        before = loader.load_parent_version(commit, after)
        versions_by_file.setdefault(before.file, before)
        if commit.is_merge or loader.files.repository.is_shallow_boundary(commit):
            continue
        if not is_same_version(before, after):
            yield commit
