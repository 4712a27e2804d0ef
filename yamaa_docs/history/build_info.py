"""The specs version and the reproducible timestamp of a build."""

import os
from datetime import UTC, datetime
from typing import NamedTuple

from ..model.study import Study
from .git import Commit, GitError
from .snapshots import RepositoryCache

_MAX_TIMESTAMP = 253402300799  # 9999-12-31T23:59:59Z


class BuildInfo(NamedTuple):
    version: str
    """A digest of the specs, not a commit id, so that an unrelated commit does not change it."""
    time: datetime
    """In UTC, to the second."""
    git_error: str | None = None
    """Why the last commit could not be read. `time` is then the files' modification time."""

    @property
    def date_text(self) -> str:
        """The date for display. In a checkout, a modification time is not the date of the specs."""
        return "date unknown" if self.git_error else self.time.date().isoformat()


def get_build_info(study: Study, repositories: RepositoryCache) -> BuildInfo:
    """Date `study` by SOURCE_DATE_EPOCH, else its last commit, else its modification time."""
    try:
        time = read_source_date_epoch() or _find_last_commit_time(study, repositories)
    except GitError as error:
        return BuildInfo(study.digest, _get_modification_time(study), str(error))
    return BuildInfo(study.digest, time or _get_modification_time(study))


def read_source_date_epoch() -> datetime | None:
    epoch = os.environ.get("SOURCE_DATE_EPOCH", "").strip()
    return convert_timestamp(int(epoch[:20])) if epoch.isdecimal() else None


def convert_timestamp(seconds: int) -> datetime:
    """Convert Unix `seconds` to UTC, clamped to the years 1970 to 9999."""
    return datetime.fromtimestamp(min(max(seconds, 0), _MAX_TIMESTAMP), UTC)


def _get_modification_time(study: Study) -> datetime:
    return convert_timestamp(max(int(file.stat().st_mtime) for file in study.files))


def _find_last_commit_time(study: Study, repositories: RepositoryCache) -> datetime | None:
    """Return the time of the last commit that changed a file of `study`, if there is one."""
    if (files := repositories.find_repository(study.directory)) is None:
        return None
    watched_paths = files.get_watched_paths(study.files)

    def read_blobs(commit_id: str) -> list[object]:
        return [files.read_blob(commit_id, file) for file in study.files]

    def find_identical_merge_parent(commit: Commit) -> str | None:
        for parent_id in commit.parents[1:]:
            if read_blobs(parent_id) == read_blobs(commit.id):
                return parent_id
        return None

    commit_id = files.repository.head
    while commit_id:
        commit = files.repository.commits[commit_id]
        if commit.changed_paths.isdisjoint(watched_paths):
            commit_id = commit.first_parent
            continue
        # A merge that takes the files unchanged must not make a built site stale.
        commit_id = find_identical_merge_parent(commit)
        if commit_id is None:
            return convert_timestamp(commit.timestamp)
    return None
