"""Serialization of model nodes to the canonical JSON that the schemas define, and its digest."""

import json
from dataclasses import fields
from functools import cache, lru_cache
from hashlib import sha256
from typing import Any, NamedTuple

from ...common.relative_paths import find_relative_path
from ...model import operations as op
from ...model.dataset import SELF, DataFile, Dataset, Lookup
from ...model.formulas import Field
from ...model.project import Project
from .schema_v1 import EMPTY_NODE, SCHEMA_V1
from .schema_v2 import UNORDERED_KEYS

_BLANK = sentinel("_BLANK")
"""The omitted value of an attribute that the schema specifies none for."""
_BLANK_TYPES = frozenset({bool, tuple, dict, frozendict})
_NORMALIZED_TYPES = frozenset({float, tuple})
_SCHEMA_HINT = "follow the instructions in yamaa_docs/review/fingerprint/schema_v1.py"


class RuleTraits(NamedTuple):
    """The implicit dependencies of a rule."""

    reads_self: bool = False
    ordered_sources: frozenset[str] = frozenset()
    """The inputs and lookups, or SELF, whose record order can affect the result."""
    shared_keys: frozenset[tuple[str, str]] = frozenset()
    """The source and name of each key field that is compared only if the source has it."""


NO_TRAITS = RuleTraits()


class CanonicalSerializer:
    """Hashes nodes of one dataset, including the codelists and functions that they reference."""

    _special_classes = frozenset[type]({DataFile, Field, op.Decode, op.FunctionCall})
    """The classes that need more than their schema entry."""

    def __init__(self, project: Project, dataset: Dataset) -> None:
        self._project = project
        self._inputs = dataset.inputs
        self._traits = NO_TRAITS
        self._encoder = json.JSONEncoder(
            default=self._serialize_node, sort_keys=True, check_circular=False
        )

    def hash_values(self, *values: object) -> str:
        return hash_text(self._encoder.encode(values))

    def hash_rule(self, *values: object) -> tuple[str, RuleTraits]:
        """Return the digest and the traits of `values`, in a single traversal."""
        self._traits = NO_TRAITS
        digest = self.hash_values(*values)
        return digest, self._traits

    def _serialize_node(self, node: Any) -> object:
        node_class = type(node)
        if node_class not in self._special_classes:
            return _serialize_attributes(node)
        if node_class is DataFile:
            return self._serialize_file(node)
        serialized = _serialize_attributes(node)
        if node_class is Field:
            if node.source == SELF:
                self._traits = self._traits._replace(reads_self=True)
            serialized["declared"] = node.type if node.source in self._inputs else None
        elif node_class is op.Decode:
            if codelist := self._project.codelists.get(node.codelist):
                serialized["decodes"] = codelist.decodes
        elif node_class is op.FunctionCall:
            serialized["definition"] = self._project.functions.get(node.name)
        if node_class is not Field:
            self._extend_node(node, serialized)
        return serialized

    def _serialize_file(self, file: DataFile) -> str:
        return file.display_path.replace("\\", "/").rpartition("/")[2]

    def _extend_node(self, node: Any, serialized: dict[str, Any]) -> None:
        """Let a subclass process a `node` of its `_special_classes`, and modify `serialized`."""


class SerializerV2(CanonicalSerializer):
    """Applies `schema_v2`, and records all traits."""

    _special_classes = CanonicalSerializer._special_classes.union(
        UNORDERED_KEYS, (op.Read, op.UnsupportedExpression, Lookup)
    )

    def __init__(self, project: Project, dataset: Dataset) -> None:
        super().__init__(project, dataset)
        self._study_directory = (project.file or dataset.file).parent
        self._is_in_study_directory = dataset.file.parent == self._study_directory

    def _serialize_file(self, file: DataFile) -> str:
        if file.absolute_path or self._is_in_study_directory:
            return file.absolute_path or file.display_path
        return find_relative_path(file.path, self._study_directory) or file.display_path

    def _extend_node(self, node: Any, serialized: dict[str, Any]) -> None:
        for key in UNORDERED_KEYS.get(type(node), ()):
            if len(serialized.get(key, ())) > 1:
                elements = sorted(map(self._encoder.encode, serialized[key]))
                serialized[key] = hash_text("\n".join(elements))
        if ordered_sources := _list_ordered_sources(node):
            ordered_sources += self._traits.ordered_sources
            self._traits = self._traits._replace(ordered_sources=frozenset(ordered_sources))
        if isinstance(node, (op.Aggregate, Lookup)) and node.match and node.match.only_shared:
            source = getattr(node, "paired_with", None) or node.source or SELF
            shared_keys = {(source, pair.field) for pair in node.match.pairs}
            self._traits = self._traits._replace(shared_keys=self._traits.shared_keys | shared_keys)


def _list_ordered_sources(node: object) -> list[str]:
    """Return the sources whose record order can affect the result of `node` itself."""
    match node:
        case op.Window() | op.UnsupportedExpression():
            return [SELF]
        case op.Aggregate():
            return [node.source or SELF]
        case op.Read(variable=Field(source=source)) if node.selection.chooses_record:
            return [source]
        case Lookup() if node.source == SELF or node.steps or node.selection.chooses_record:
            return [node.id]
    return []


def hash_text(text: str) -> str:
    """Return the first 16 hex digits of the SHA-256 digest of `text`."""
    return sha256(text.encode("utf-8", "surrogatepass")).hexdigest()[:16]


hash_repeated_text = lru_cache(maxsize=1024)(hash_text)
"""`hash_text` for texts that recur, such as type names and labels."""


def _serialize_attributes(node: Any) -> dict[str, object]:
    """Return the tag of `node` and its attributes by persisted key, without omitted values."""
    node_class: Any = type(node)
    tag, attributes = compile_schema(node_class)
    serialized: dict[str, object] = {"": tag}
    for attribute, key, omitted_value in attributes:
        value = getattr(node, attribute)
        if omitted_value is _BLANK:
            if value is None or (not value and type(value) in _BLANK_TYPES):
                continue
        elif omitted_value is EMPTY_NODE:
            if _serialize_attributes(value).keys() == {""}:
                continue
        elif value == omitted_value:
            continue
        serialized[key] = _normalize_floats(value) if type(value) in _NORMALIZED_TYPES else value
    return serialized


@cache
def compile_schema(node_class: Any) -> tuple[str, list[tuple[str, str, object]]]:
    """Return the tag of `node_class`, and the name, key and omitted value of each attribute.

    Raise TypeError unless the schema lists `node_class` and exactly its compared fields.
    """
    class_name = node_class.__qualname__
    schema = SCHEMA_V1.get(node_class)
    if schema is None:
        raise TypeError(f"SCHEMA_V1 does not list the class {class_name}; {_SCHEMA_HINT}")
    compared = {field.name for field in fields(node_class) if field.compare}
    listed = {*schema.keys, *schema.excluded}
    if unlisted := sorted(compared - listed):
        raise TypeError(f"SCHEMA_V1 does not list {unlisted} of {class_name}; {_SCHEMA_HINT}")
    if obsolete := sorted({*listed, *schema.omitted_values} - compared):
        raise TypeError(
            f"SCHEMA_V1 lists {obsolete}, which are not compared fields of {class_name}; "
            f"{_SCHEMA_HINT}"
        )
    return schema.tag, [
        (attribute, key, schema.omitted_values.get(attribute, _BLANK))
        for attribute, key in schema.keys.items()
    ]


def _normalize_floats(value: object) -> object:
    """Convert whole floats to int, because the model treats 18.0 and 18 as equal."""
    if type(value) is tuple and float in map(type, value):
        return [_normalize_floats(element) for element in value]
    if type(value) is float and value.is_integer():
        return int(value)
    return value
