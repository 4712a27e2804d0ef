"""Composition of a spec or project file from its parents and fragments."""

from pathlib import Path
from typing import NamedTuple

from ..common import limits
from ..common.problems import InputError, Location, Problem, make_input_error
from .copies import expand_copies, has_copies
from .dialects import current, detect_dialect
from .dialects.base import Dialect
from .mapping_reader import MappingReader, expect_mapping, format_node_value
from .merging import MEMBER_NAME_KEYS, merge_layers
from .yaml_loader import YamlLoader, resolve_linked_path
from .yaml_nodes import NodeTag, YamlNode

_LANGUAGE_VERSION = "1.0"


class LayerFile(NamedTuple):
    """A parsed file whose header is valid."""

    tree: YamlNode
    dialect: Dialect


class ComposedSpec(NamedTuple):
    spec: YamlNode
    """Merged, expanded and lowered to the current dialect, but not yet pruned."""
    layers: tuple[Path, ...]
    dialect: Dialect


def load_layers(
    loader: YamlLoader, entry_path: Path, file_type: str, referenced_at: Location | None
) -> tuple[list[YamlNode], Dialect]:
    """Return the layers of `entry_path` in merge order, and their common dialect.

    Each file comes after its parent, and directly after its fragments.
    """
    ancestors = _load_ancestors(loader, entry_path, file_type, referenced_at)
    layers: list[LayerFile] = []
    for ancestor in reversed(ancestors):
        for link in MappingReader(ancestor.tree, f"a {file_type} file").get_list("include"):
            fragment = _load_layer(loader, resolve_linked_path(link), file_type, link.location)
            if fragment in layers or fragment in ancestors:
                message = f"{fragment.tree.file.name} is already a layer of {entry_path.name}"
                raise make_input_error(f"{message}; remove one of the references", link.location)
            if nested := fragment.tree.get_child("parent") or fragment.tree.get_child("include"):
                message = "an included file cannot have `parent` or `include`"
                raise make_input_error(message, nested.key_location)
            layers.append(fragment)
        layers.append(ancestor)
    entry = ancestors[0]
    for tree, dialect in layers:
        if dialect is not entry.dialect:
            message = (
                f"{tree.file.name} has a `{dialect.version_field}` header but {entry_path.name} "
                f"has a `{entry.dialect.version_field}` header"
            )
            fix = f"migrate both to `{current.DIALECT.version_field}`"
            raise make_input_error(f"{message}; {fix}", entry.tree.location)
    return [layer.tree for layer in layers], entry.dialect


def _load_ancestors(
    loader: YamlLoader, entry_path: Path, file_type: str, referenced_at: Location | None
) -> list[LayerFile]:
    """Return the file at `entry_path`, followed by its chain of parents."""
    ancestors = [_load_layer(loader, entry_path, file_type, referenced_at)]
    while (link := ancestors[-1].tree.get_child("parent")) and link.value is not None:
        path = resolve_linked_path(link)
        visited = [ancestor.tree.file for ancestor in ancestors]
        if path in visited:
            names = " -> ".join(file.name for file in (*visited[visited.index(path) :], path))
            raise make_input_error(
                f"circular `parent` chain: {names}; remove one link", link.location
            )
        if len(ancestors) > limits.LAYER_DEPTH:
            message = f"`parent` chain exceeds the maximum depth of {limits.LAYER_DEPTH}"
            raise make_input_error(message, link.location)
        ancestors.append(_load_layer(loader, path, file_type, link.location))
    return ancestors


def _load_layer(
    loader: YamlLoader, path: Path, expected_type: str, referenced_at: Location | None
) -> LayerFile:
    """Load `path` and validate its file type and language version."""
    tree = loader.load_tree(path, referenced_at)
    if tree.value is None:
        raise make_input_error("the file is empty; restore or remove it", tree.location)
    expect_mapping(tree, f"a {expected_type} file")
    dialect = detect_dialect(tree)
    actual_type = dialect.get_file_type(tree) if dialect else None
    if dialect is None or (actual_type is None and dialect.requires_file_type):
        message = (
            f'a {expected_type} file must start with `yamaa: "1.0"` and `type: {expected_type}`'
        )
        if (type_node := tree.get_child("type")) and type_node.text != expected_type:
            message += f", but `type` is {format_node_value(type_node)}"
        raise make_input_error(message, (type_node or tree).location)
    if actual_type not in (expected_type, None):
        message = f"{path.name} is a {actual_type} file, not a {expected_type} file"
        raise make_input_error(message, referenced_at or tree.location)
    version: YamlNode = tree.value[dialect.version_field]
    if version.text != _LANGUAGE_VERSION:
        actual = format_node_value(version)
        message = f"`{dialect.version_field}` must be {_LANGUAGE_VERSION}, got {actual}"
        reason = "this version of yamaa-docs supports no other language version"
        raise make_input_error(f"{message}; {reason}", version.location)
    return LayerFile(tree, dialect)


class SpecComposer:
    """A cache of composed specs by path."""

    def __init__(self, loader: YamlLoader) -> None:
        self.loader = loader
        self._composed_specs: dict[Path, ComposedSpec] = {}
        self._copy_stack: list[Path] = []
        """The specs whose `copy` entries are being expanded."""

    def compose_spec(self, entry_path: Path, referenced_at: Location | None = None) -> ComposedSpec:
        if entry_path not in self._composed_specs:
            self._composed_specs[entry_path] = self._compose_layers(entry_path, referenced_at)
        return self._composed_specs[entry_path]

    def compose_producer(self, input_node: YamlNode, entry_path: Path) -> ComposedSpec | None:
        """Return the spec that the `schema` of `input_node` names, or None if it has none."""
        link = input_node.get_child("schema")
        if link is None or link.value is None:
            return None
        path = resolve_linked_path(link, get_base_directory(input_node, entry_path))
        if path in self._copy_stack:
            names = " -> ".join(file.name for file in (*self._copy_stack, path))
            raise make_input_error(f"circular `copy` between specs: {names}", link.location)
        if len(self._copy_stack) > limits.LAYER_DEPTH:
            message = f"`copy` chain exceeds the maximum depth of {limits.LAYER_DEPTH}"
            raise make_input_error(message, link.location)
        return self.compose_spec(path, link.location)

    def list_composed_files(self) -> list[Path]:
        """Return the layers of every spec that has been composed."""
        paths = [*composed.layers for composed in self._composed_specs.values()]
        return list(dict.fromkeys(paths))

    def _compose_layers(self, entry_path: Path, referenced_at: Location | None) -> ComposedSpec:
        layers, dialect = load_layers(self.loader, entry_path, "spec", referenced_at)
        paths = tuple(layer.file for layer in layers)
        for layer in layers:
            if layer.tag is not NodeTag.EXPANDED:
                dialect.expand_layer(layer)
                layer.tag = NodeTag.EXPANDED
        if any(map(has_copies, layers)):
            layers = self._expand_layer_copies(layers, entry_path)
        if duplicates := [*_find_duplicate_members(layer) for layer in layers]:
            raise InputError(duplicates)
        return ComposedSpec(
            dialect.lower_spec(merge_layers(layers, dialect.merged_fields)), paths, dialect
        )

    def _expand_layer_copies(self, layers: list[YamlNode], entry_path: Path) -> list[YamlNode]:
        def resolve_producer(input_node: YamlNode) -> YamlNode | None:
            producer = self.compose_producer(input_node, entry_path)
            return producer.spec if producer else None

        spec = merge_layers(layers, current.DIALECT.merged_fields, ("input", "output", "model"))
        self._copy_stack.append(entry_path)
        try:
            return [expand_copies(layer, spec, resolve_producer) for layer in layers]
        finally:
            self._copy_stack.pop()


def get_base_directory(node: YamlNode, entry_path: Path) -> Path | None:
    """Return the directory of `entry_path` if `node` has `relative_to: entry`, else None."""
    if node.get_child_text("relative_to") == "entry":
        return entry_path.parent
    return None


def _find_duplicate_members(layer: YamlNode) -> list[Problem]:
    duplicates = []
    for list_key, name_key in MEMBER_NAME_KEYS.items():
        first_members: dict[str, YamlNode] = {}
        for member in layer.list_children(list_key):
            name = member.get_child_text(name_key)
            if name in first_members:
                first_line = first_members[name].location.line
                message = f"{name} is already declared in `{list_key}` on line {first_line}"
                duplicates.append(
                    Problem("error", f"{message}; rename or remove one", member.location)
                )
            elif name:
                first_members[name] = member
    return duplicates
