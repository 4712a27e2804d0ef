"""The files of past commits, addressed by their paths in the working tree."""

import errno
import os
from collections.abc import Iterable
from functools import cache, cached_property
from pathlib import Path, PurePosixPath

from ..common.problems import Location
from ..reader.yaml_loader import YAML_SUFFIXES, YamlLoader
from ..reader.yaml_nodes import YamlNode
from .git import DIRECTORY_MODE, SUBMODULE_MODE, CommitCache, GitObject, GitRepository, TreeEntries

_MAX_CACHED_TREES = 300


def is_yaml_path(git_path: str) -> bool:
    return git_path.lower().endswith(YAML_SUFFIXES)


class RepositoryCache:
    """The repositories of one build. Each is opened once, and keeps the HEAD that it first read."""

    def __init__(self, commit_cache: CommitCache | None = None) -> None:
        self._commit_cache = {} if commit_cache is None else commit_cache
        self._files_by_directory: dict[Path, RepositoryFiles | None] = {}

    def find_repository(self, directory: Path) -> RepositoryFiles | None:
        """Return the innermost repository that contains `directory`, if there is one."""
        if directory not in self._files_by_directory:
            self._files_by_directory[directory] = self._open_repository(directory)
        return self._files_by_directory[directory]

    def close(self) -> None:
        for files in filter(None, self._files_by_directory.values()):
            files.repository.close()
            files.parsed_trees.clear()  # freed now, the garbage collector need not scan them

    def _open_repository(self, directory: Path) -> RepositoryFiles | None:
        """Search for `.git` without running git, which would cost a process for each study."""
        if (real_path := Path(os.path.realpath(directory))) != directory:
            return self.find_repository(real_path)
        if (directory / ".git").is_file() or (directory / ".git" / "HEAD").is_file():
            return RepositoryFiles(GitRepository(directory, self._commit_cache), self)
        return self.find_repository(directory.parent) if directory.name else None


class RepositoryFiles:
    """One repository's files at any commit."""

    def __init__(self, repository: GitRepository, repositories: RepositoryCache) -> None:
        self.repository = repository
        self._repositories = repositories
        self.parsed_trees: dict[tuple[Path, str], tuple[YamlNode, str]] = {}
        """An LRU cache of tree and digest, by path and blob id. A commit changes few files."""
        self.get_git_path = cache(self._compute_git_path)
        self._get_path_aliases = cache(self._list_path_aliases)

    def get_watched_paths(self, paths: Iterable[Path]) -> frozenset[str]:
        """Return the git paths that a commit must change in order to change one of `paths`."""
        return frozenset({*self._get_path_aliases(path) for path in paths})

    @cached_property
    def deleted_yaml_paths(self) -> list[str]:
        """The YAML files of HEAD that are missing from the working tree."""
        git_paths = filter(is_yaml_path, self.repository.tracked_paths)
        return [path for path in git_paths if not os.path.lexists(self.repository.root / path)]

    def read_blob(self, commit_id: str, path: Path) -> GitObject | None:
        repository, object_name = self.locate_object(commit_id, path)
        if object_name is None:
            return None
        git_object = repository.read_object(object_name)
        return git_object if git_object and git_object.kind == "blob" else None

    def locate_object(self, commit_id: str, path: Path) -> tuple[GitRepository, str | None]:
        """Return the repository or submodule that holds `path`, and its object name there."""
        if (git_path := self.get_git_path(path)) is None:
            return self.repository, None
        if nested := self._find_nested_repository(path):
            parent_name = f"{commit_id}:{self.get_git_path(nested.root.parent)}"
            entries = self.repository.list_tree(parent_name) or {}
            mode, pinned_id = entries.get(nested.root.name, ("", ""))
            if mode == SUBMODULE_MODE:
                nested_path = "/".join(path.resolve().relative_to(nested.root).parts)
                return nested, f"{pinned_id}:{nested_path}"
        return self.repository, f"{commit_id}:{git_path}"

    def has_moved(self, old_commit_id: str, new_commit_id: str, old: Path, new: Path) -> bool:
        """Return whether the file `old` was moved to `new` between the two commits.

        A data file is seldom tracked, so it also counts as moved with a spec in its directory.
        """
        old_path = PurePosixPath(self.get_git_path(old) or "/")
        new_path = PurePosixPath(self.get_git_path(new) or "/")
        renames = self.repository.find_renames(old_commit_id, new_commit_id)
        if renames.get(str(new_path)) == str(old_path):
            return True
        return bool(old_path.name) and any(
            PurePosixPath(source).with_name(old_path.name) == old_path
            and PurePosixPath(target).with_name(old_path.name) == new_path
            for target, source in renames.items()
            if is_yaml_path(target)
        )

    def _find_nested_repository(self, path: Path) -> GitRepository | None:
        files = self._repositories.find_repository(path)
        if files and files is not self and self.get_git_path(path):
            return files.repository
        return None

    def _compute_git_path(self, path: Path) -> str | None:
        """Return `path` relative to the repository root, or None if it is outside."""
        root, real_path = self.repository.root, Path(os.path.realpath(path))
        if not real_path.is_relative_to(root):
            return None
        # git follows a symlink as it was at the commit, but needs a name in its stored case.
        is_symlink = path.is_relative_to(root) and str(path).lower() != str(real_path).lower()
        return "/".join((path if is_symlink else real_path).relative_to(root).parts)

    def _list_path_aliases(self, path: Path) -> list[str]:
        """Return the git paths of `path`, of its symlink target and of its submodule."""
        paths = [path, Path(os.path.realpath(path))]
        if nested := self._find_nested_repository(path):
            paths.append(nested.root)
        return [git_path for git_path in map(self.get_git_path, paths) if git_path]


class Snapshot(YamlLoader):
    """The files at one commit. A file outside the repository is read from disk."""

    def __init__(self, files: RepositoryFiles, commit_id: str) -> None:
        super().__init__()
        self._files = files
        self._commit_id = commit_id
        self._blobs: dict[Path, GitObject | None] = {}

    @property
    def requested_paths(self) -> list[Path]:
        """Every file that was requested, whether or not it exists."""
        return list(self._blobs)

    def has_file(self, path: Path) -> bool:
        if self._is_external(path):
            return path.is_file()
        return self._get_blob(path) is not None

    def read_content(self, path: Path) -> bytes:
        if blob := self._get_blob(path):
            return blob.content
        if self._is_external(path):
            return super().read_content(path)
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT))

    def is_directory(self, path: Path) -> bool:
        return self._list_entries(path) is not None

    def list_directory(self, directory: Path) -> tuple[list[str], list[str]]:
        directory_names, file_names = [], []
        for name, (mode, _) in (self._list_entries(directory) or {}).items():
            if mode in (DIRECTORY_MODE, SUBMODULE_MODE):
                directory_names.append(name)
            else:
                file_names.append(name)
        return directory_names, file_names

    def load_tree(self, path: Path, named_at: Location | None = None) -> YamlNode:
        if path in self._trees or (blob := self._get_blob(path)) is None:
            return super().load_tree(path, named_at)
        parsed_trees, key = self._files.parsed_trees, (path, blob.id)
        if (entry := parsed_trees.pop(key, None)) is None:
            entry = super().load_tree(path, named_at), self.get_digest(path)
        parsed_trees[key] = entry
        if len(parsed_trees) > _MAX_CACHED_TREES:
            del parsed_trees[next(iter(parsed_trees))]
        self._trees[path], self._digests[path] = entry
        return entry[0]

    def _is_external(self, path: Path) -> bool:
        return self._files.get_git_path(path) is None

    def _get_blob(self, path: Path) -> GitObject | None:
        if path not in self._blobs:
            self._blobs[path] = self._files.read_blob(self._commit_id, path)
        return self._blobs[path]

    def _list_entries(self, directory: Path) -> TreeEntries | None:
        repository, object_name = self._files.locate_object(self._commit_id, directory)
        return repository.list_tree(object_name) if object_name else None
