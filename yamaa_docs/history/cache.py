"""Results from git that stay valid between builds."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from .git import Commit, CommitCache

if TYPE_CHECKING:  # `NamedTuple` would resolve a lazy import
    from .changelog import DatasetChangelog


class CachedChangelog(NamedTuple):
    commits: dict[str, Commit]
    """The commits that `changelog` was built from. Compared by identity."""
    changelog: DatasetChangelog


class CachedReleases(NamedTuple):
    tags: dict[str, str]
    """The tags that `tag_by_commit` was built from. Compared by identity."""
    tag_by_commit: dict[str, str]


@dataclass
class HistoryCache:
    """State that a caller keeps so that a rebuild does not read old revisions again.

    Each entry is validated against the repository on use, so it never needs clearing.
    """

    commits: CommitCache = field(default_factory=dict)
    changelogs: dict[tuple[Path, Path | None], CachedChangelog] = field(default_factory=dict)
    """By spec file and project file."""
    releases: dict[tuple[Path, str], CachedReleases] = field(default_factory=dict)
    """By repository root and tag pattern."""
