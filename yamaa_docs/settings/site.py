"""The settings under `site`. Each is described in docs/site.md."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

IMAGE_TYPES = {
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".gif": "image/gif",
    ".webp": "image/webp",
    ".svg": "image/svg+xml",
}


class RepositorySettings(NamedTuple):
    url: str
    branch: str
    directory: str | None
    """The settings file's directory in the repository, for specs that are not in a checkout."""

    @property
    def is_gitlab(self) -> bool:
        return "gitlab" in urlsplit(self.url).netloc.lower()


class Giscus(NamedTuple):
    repo: str
    repo_id: str
    category: str
    category_id: str


class FileTab(NamedTuple):
    title: str
    files: str
    """A glob, relative to the directory of each spec."""


@dataclass(frozen=True)
class SiteSettings:
    logo: Path | None = None
    templates: Path | None = None
    """A directory whose files override the built-in templates of the same name."""
    repository: RepositorySettings | None = None
    discussion_category: str | None = None
    giscus: Giscus | None = None
    lifecycle: str | None = None
    """The default for a dataset that has none in `lifecycles` or a benchmark.yaml."""
    lifecycles: dict[str, str] = field(default_factory=dict)
    tabs: tuple[FileTab, ...] = ()
    preview_rows: int = 100
    yaml_comments: bool = False
    """Off by default, because a comment may name a subject."""
