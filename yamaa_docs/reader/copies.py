"""Expansion of `copy` entries into column declarations."""

from collections.abc import Callable
from typing import Any

from ..common.problems import format_suggestion, make_input_error
from .mapping_reader import MappingReader, UnsupportedFeatureError, expect_text
from .yaml_nodes import YamlNode

type ProducerResolver = Callable[[YamlNode], YamlNode | None]
"""Returns the composed spec that an input's `schema` names, or None if it has no `schema`."""

_COPIED_METADATA = ("data_type", "length", "significant_digits", "display_format", "codelist")
_COPIED_DATE_METADATA = ("significant_digits", "codelist")
"""The type, length and format of a date or datetime depend on the CDISC model."""


def has_copies(layer: YamlNode) -> bool:
    return any(entry.get_child("copy") for entry in layer.list_children("columns"))


def expand_copies(layer: YamlNode, spec: YamlNode, resolve_producer: ProducerResolver) -> YamlNode:
    """Return `layer` with each `copy` entry replaced by the columns that it lists.

    `spec` contains the `input`, `output` and `model` merged from all layers.
    """
    if not has_copies(layer):
        return layer
    columns = []
    for entry in layer.list_children("columns"):
        if (copy_node := entry.get_child("copy")) is None:
            columns.append(entry)
            continue
        try:
            columns += _expand_copy(copy_node, spec, resolve_producer)
        except UnsupportedFeatureError as error:  # fatal: the entry's columns would be undeclared
            raise make_input_error(error.message, error.location) from None
    columns_node = layer.value["columns"].copy_with_value(columns)
    return layer.copy_with_value(layer.value | {"columns": columns_node})


def get_output_columns(spec: YamlNode) -> dict[str, YamlNode]:
    """Return the declarations of the columns in `output.columns`, by name."""
    declarations = {
        column.get_child_text("name"): column for column in spec.list_children("columns")
    }
    names = (node.text for node in spec.list_children("output", "columns"))
    return {name: declarations[name] for name in names if name in declarations}


def _expand_copy(
    copy_node: YamlNode, spec: YamlNode, resolve_producer: ProducerResolver
) -> list[YamlNode]:
    fields = MappingReader(copy_node, "`copy`")
    source = fields.require_text("dataset")
    name_nodes = fields.require_nonempty_list("columns")
    shared_metadata = fields.raise_on_unknown_keys(fields.get_mapping("submission"))
    input_node = spec.get_child("input", source)
    producer = input_node and resolve_producer(input_node)
    if producer is None:
        message = f"`copy` requires an input {source} whose `schema` names its producing spec"
        raise make_input_error(message, fields.require_node("dataset").location)
    source_columns = get_output_columns(producer)
    output_names = {node.text for node in spec.list_children("output", "columns")}
    columns = []
    for name_node in name_nodes:
        name = expect_text(name_node, "a copied column")
        if name not in source_columns:
            message = f"{name} is not an output column of {source}"
            raise make_input_error(
                message + format_suggestion(name, source_columns), name_node.location
            )
        column: dict[str, Any] = {"name": name_node}
        column |= _select_children(source_columns[name], ("type", "label"))
        column["derivation"] = {"value": f"{source}.{name}"}
        if shared_metadata or (name in output_names and spec.get_child("model")):
            predecessor = f"{producer.get_child_text('domain')}.{name}"
            origins = [{"type": "Predecessor", "description": predecessor}]
            metadata = _copy_metadata(source_columns[name])
            column["submission"] = shared_metadata | metadata | {"origins": origins}
        columns.append(_convert_to_node(column, name_node))
    return columns


def _copy_metadata(column: YamlNode) -> dict[str, YamlNode]:
    """Return the submission metadata that a copy of `column` inherits."""
    column_type = column.get_child_text("type")
    keys = _COPIED_DATE_METADATA if column_type in ("date", "datetime") else _COPIED_METADATA
    metadata = _select_children(column.get_child("submission"), keys)
    if column_type == "str":
        for check in column.list_children("verifications"):
            if max_length := check.get_child("max_length", "max"):
                metadata.setdefault("length", max_length)
    return metadata


def _select_children(parent: YamlNode | None, keys: tuple[str, ...]) -> dict[str, YamlNode]:
    if parent is None:
        return {}
    return {key: child for key in keys if (child := parent.get_child(key))}


def _convert_to_node(value: Any, anchor: YamlNode) -> YamlNode:
    """Convert `value` to a tree whose new nodes have the source location of `anchor`."""
    if isinstance(value, YamlNode):
        return value
    if isinstance(value, dict):
        value = {key: _convert_to_node(item, anchor) for key, item in value.items()}
    elif isinstance(value, list):
        value = [_convert_to_node(item, anchor) for item in value]
    return anchor.copy_with_value(value)
