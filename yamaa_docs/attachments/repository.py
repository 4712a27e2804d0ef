"""The URL of a file on the repository's web site."""

import os
import posixpath
from pathlib import Path
from typing import Literal
from urllib.parse import quote

from ..common.file_access import FileAccessPolicy
from ..common.relative_paths import find_relative_path
from ..settings import Settings


def get_repository_url(
    path: Path, action: Literal["edit", "blob"], settings: Settings, access_policy: FileAccessPolicy
) -> str | None:
    """Return the URL of `path`, or None if no repository is configured or `path` is outside it."""
    if (repository := settings.site.repository) is None:
        return None
    if repository.directory is None and access_policy.repository_root:
        relative_path = find_relative_path(
            Path(os.path.realpath(path)), access_policy.repository_root
        )
    else:
        relative_path = find_relative_path(path, settings.directory)
    if relative_path is None:
        return None
    url_path = posixpath.normpath(
        posixpath.join((repository.directory or "").strip("/"), relative_path)
    )
    if url_path.startswith(".."):
        return None
    separator = "/-" if repository.is_gitlab else ""
    return f"{repository.url}{separator}/{action}/{quote(repository.branch)}/{quote(url_path)}"


def get_relative_name(path: Path, directory: Path) -> str:
    """Return `path` relative to `directory`, or "../NAME" if it is on another drive."""
    return find_relative_path(path, directory) or f"../{path.name}"
