"""A scan for the output files that the specs of a directory declare, without parsing columns."""

from pathlib import Path

from .dialects.base import SECTION_KEYS
from .yaml_loader import YamlLoader, resolve_linked_path
from .yaml_nodes import YamlNode

_SCANNED_KEYS = ("output", "parent", "include", "specs")


class DeclaredOutputs:
    """A superset of the output paths of the specs that discovery finds in a directory."""

    def __init__(self, loader: YamlLoader, directory: Path) -> None:
        self._paths: set[Path] = set()
        self._has_entry_relative_path = False
        pending_files = loader.find_yaml_files(directory)
        visited_files = set(pending_files)
        while pending_files:
            if (head := _load_head(loader, pending_files.pop())) is None:
                continue
            self._paths |= _resolve_paths([head.get_child("output", "path")])
            if head.get_child("output", "relative_to"):
                self._has_entry_relative_path = True
            linked_files = _resolve_paths(_list_links(head)) - visited_files
            visited_files |= linked_files
            pending_files += linked_files
        self._names = {path.name for path in self._paths}

    def may_include(self, path: Path) -> bool:
        # `relative_to` changes the directory of a `path` in any other layer.
        return path in self._paths or (self._has_entry_relative_path and path.name in self._names)


def _load_head(loader: YamlLoader, path: Path) -> YamlNode | None:
    outline = loader.find_outline(path)
    # An outline has every scanned key, except for the `specs` of a project's sections.
    if outline and not any(map(outline.get_child, SECTION_KEYS)):
        return outline
    return loader.load_head(path, _SCANNED_KEYS)


def _list_links(tree: YamlNode) -> list[YamlNode | None]:
    """Return the links to layers and specs, which may be outside the scanned directory."""
    spec_links = [*tree.list_children(key, "specs") for key in SECTION_KEYS]
    return [tree.get_child("parent"), *tree.list_children("include"), *spec_links]


def _resolve_paths(nodes: list[YamlNode | None]) -> set[Path]:
    return {
        resolve_linked_path(node)
        for node in nodes
        if node and type(node.value) is str and node.value
    }
