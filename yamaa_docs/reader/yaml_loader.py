"""Loading of YAML files from the file system or, in a subclass, from another store."""

import os
import re
from collections.abc import Collection
from hashlib import sha256
from pathlib import Path

from ..common import limits
from ..common.problems import (
    InputError,
    Location,
    format_suggestion,
    make_input_error,
    normalize_path,
)
from .mapping_reader import format_node_value
from .yaml_nodes import YamlNode, create_outline, parse_yaml, parse_yaml_head

YAML_SUFFIXES = (".yaml", ".yml")
_DEPENDENCY_DIRECTORIES = ("node_modules", "site-packages", "renv")


class YamlLoader:
    """A loader that parses each file once. All paths are absolute and normalized."""

    def __init__(self) -> None:
        self._trees: dict[Path, YamlNode | InputError] = {}
        self._outlines: dict[Path, YamlNode] = {}
        """What remains of the released trees."""
        self._digests: dict[Path, str] = {}

    def read_content(self, path: Path) -> bytes:
        """Return the bytes of `path`, up to one more than the size limit. Raise OSError."""
        with path.open("rb") as file:
            # `read` allocates the requested size. A pipe reports the size 0.
            size = os.fstat(file.fileno()).st_size or limits.FILE_BYTES
            return file.read(min(size, limits.FILE_BYTES) + 1)

    def is_directory(self, path: Path) -> bool:
        return path.is_dir()

    def list_directory(self, directory: Path) -> tuple[list[str], list[str]]:
        """Return the names of the subdirectories, except symbolic links, and of the files."""
        _, directory_names, file_names = next(os.walk(directory), ("", [], []))
        return [name for name in directory_names if not (directory / name).is_symlink()], file_names

    def find_yaml_files(self, directory: Path, recursive: bool = True) -> list[Path]:
        directory_names, file_names = self.list_directory(directory)
        paths = [directory / name for name in sorted(file_names) if _is_yaml_name(name)]
        if not recursive:
            return paths
        for name in sorted(directory_names):
            if not name.startswith(".") and name not in _DEPENDENCY_DIRECTORIES:
                paths += self.find_yaml_files(directory / name)
        return paths

    def load_tree(self, path: Path, referenced_at: Location | None = None) -> YamlNode:
        """Return the parsed file. A failure to open `path` is reported at `referenced_at`."""
        if path not in self._trees:
            try:
                self._trees[path] = tree = parse_yaml(self._read_text(path), path)
                self._digests[path] = sha256(repr(tree.to_python()).encode()).hexdigest()
            except InputError as error:
                self._trees[path] = error
            except (OSError, ValueError) as error:
                raise self._create_open_error(path, error, referenced_at) from None
        cached = self._trees[path]
        if isinstance(cached, InputError):
            raise cached
        return cached

    def load_outline(self, path: Path) -> YamlNode:
        """Like `load_tree`, for a caller that reads only what `create_outline` retains."""
        return self.find_outline(path) or self.load_tree(path)

    def find_outline(self, path: Path) -> YamlNode | None:
        """Return the outline of `path` if its tree has been released, without reading the file."""
        return None if path in self._trees else self._outlines.get(path)

    def load_head(self, path: Path, keys: Collection[str]) -> YamlNode | None:
        """Return `parse_yaml_head` of the file, uncached, or None if that fails."""
        try:
            return parse_yaml_head(self._read_text(path), path, keys)
        except InputError, OSError, ValueError:
            return None

    def get_digest(self, path: Path) -> str:
        """Return a hash of a loaded file's values, ignoring comments, quoting and line endings."""
        return self._digests[path]

    def invalidate_file(self, path: Path) -> None:
        self._trees.pop(path, None)
        self._outlines.pop(path, None)

    def release_trees(self) -> None:
        """Free the parsed files, except their outlines. A later `load_tree` parses again."""
        for path, tree in self._trees.items():
            if isinstance(tree, YamlNode):
                self._outlines[path] = create_outline(tree)
        self._trees.clear()

    def _read_text(self, path: Path) -> str:
        content = self.read_content(path)
        if len(content) > limits.FILE_BYTES:
            megabytes = limits.FILE_BYTES // 1024**2
            message = f"the file exceeds the maximum size of {megabytes} MB"
            raise make_input_error(message, Location(path))
        try:
            return content.decode("utf-8-sig")
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            message = f"the file is not UTF-8 (invalid byte 0x{error.object[error.start]:02X})"
            raise make_input_error(f"{message}; save it as UTF-8", Location(path, line)) from None

    def _create_open_error(
        self, path: Path, error: Exception, referenced_at: Location | None
    ) -> InputError:
        if isinstance(error, FileNotFoundError):
            _, file_names = self.list_directory(path.parent)
            reason = "does not exist" + format_suggestion(path.name, file_names)
        else:
            reason = f"cannot be read: {getattr(error, 'strerror', error)}"
        return make_input_error(f"{path.name} {reason}", referenced_at or Location(path))


def _is_yaml_name(name: str) -> bool:
    # Editors and macOS create copies whose names start with `.` or `~`.
    return name.lower().endswith(YAML_SUFFIXES) and not name.startswith((".", "~"))


def resolve_linked_path(node: YamlNode, base_directory: Path | None = None) -> Path:
    """Resolve the path in `node` against `base_directory`, by default that of the node's file."""
    if type(node.value) is not str or not node.value:
        raise make_input_error(
            f"expected a file path, got {format_node_value(node)}", node.location
        )
    return normalize_path((base_directory or node.file.parent) / node.value.replace("\\", "/"))


def is_absolute_path(path_text: str) -> bool:
    """Return whether `path_text` is absolute on any platform, and so reveals a machine's layout."""
    return bool(re.match(r"[/\\~]|[A-Za-z]:|[A-Za-z]+://", path_text))
