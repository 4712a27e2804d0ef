"""Detection of changes that send no notification: saves on a network mount, and commits."""

import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from ..history.git import GitError
from ..history.snapshots import RepositoryCache

FileSignature = tuple[int, int] | None

_IDLE_FACTOR = 20
"""The pause after a scan, as a multiple of its duration, so that a large tree is scanned rarely."""


class DirectoryPoller:
    def __init__(self, directories: Iterable[Path], is_watched: Callable[[Path], bool]) -> None:
        self._directories = list(directories)
        self._is_watched = is_watched
        self._next_scan_time = 0.0
        self._signatures = self._scan_files()

    def find_changed_files(self) -> set[Path]:
        """Return the files saved, added or removed since the last scan, if another is due."""
        if time.monotonic() < self._next_scan_time:
            return set()
        old, new = self._signatures, self._scan_files()
        self._signatures = new
        return {path for path in old.keys() | new.keys() if old.get(path) != new.get(path)}

    def acknowledge_changes(self, paths: Iterable[Path]) -> None:
        """Keep the next scan from reporting `paths`, which a notification has reported."""
        self._signatures |= {path: read_signature(path) for path in paths if not path.is_dir()}

    def _scan_files(self) -> dict[Path, FileSignature]:
        start_time = time.monotonic()
        signatures = {}
        for root in self._directories:
            for directory, subdirectories, names in root.walk():
                subdirectories[:] = [n for n in subdirectories if self._is_watched(directory / n)]
                for path in filter(self._is_watched, map(directory.joinpath, names)):
                    signatures[path] = read_signature(path)
        end_time = time.monotonic()
        self._next_scan_time = end_time + _IDLE_FACTOR * (end_time - start_time)
        return signatures


def read_signature(path: Path) -> FileSignature:
    """Return the modification time and size of `path`, or None if it cannot be read."""
    try:
        status = path.stat()
    except OSError, ValueError:
        return None
    return status.st_mtime_ns, status.st_size


def read_git_references(paths: Iterable[Path]) -> dict[Path, bytes]:
    """Return HEAD and the tags of each repository that contains one of `paths`, by its root."""
    references = {}
    for files in filter(None, set(map(RepositoryCache().find_repository, paths))):
        with suppress(GitError):  # there is no commit yet, or the build reports the error
            references[files.repository.root] = files.repository.read_references()
    return references
