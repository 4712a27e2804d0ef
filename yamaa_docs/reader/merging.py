"""Merging of layers, and removal of inherited values with `clear`.

No function mutates its arguments, since all children of a parent share its nodes.
"""

import re
from collections.abc import Collection

from ..common.problems import format_suggestion, make_input_error
from .mapping_reader import MappingReader, expect_text
from .yaml_nodes import NodeTag, YamlNode

MEMBER_NAME_KEYS = frozendict(columns="name", intermediates="id", rows="id")
"""For each root list whose entries merge by name, the key that contains the name."""

_COMPOSITION_KEYS = ("parent", "include", "clear")
_PATH_SEGMENT_PATTERN = re.compile(r"\['((?:[^']|'')*)'\]|([^.\[\]]+)")


def merge_layers(
    layers: list[YamlNode],
    merged_fields: Collection[str],
    selected_fields: Collection[str] | None = None,
) -> YamlNode:
    """Merge `layers` in order, keeping only the root fields in `selected_fields` if it is set.

    Member lists and `merged_fields` merge recursively. Any other root field is replaced.
    """

    def is_selected(key: str) -> bool:
        return selected_fields is None or key in selected_fields

    result = layers[0].copy_with_value({})
    for layer in layers:
        for path_node in MappingReader(layer, "a layer").get_list("clear"):
            path = _parse_clear_path(path_node)
            if path and is_selected(path[0]):
                result = _remove_path(result, path, path_node, MEMBER_NAME_KEYS.get(path[0]))
        root_fields = dict(result.value)
        for key, node in layer.value.items():
            if key not in _COMPOSITION_KEYS and is_selected(key):
                root_fields[key] = _merge_root_field(key, root_fields.get(key), node, merged_fields)
        result = layer.copy_with_value(root_fields)
    return result


def _merge_root_field(
    key: str, base: YamlNode | None, override: YamlNode, merged_fields: Collection[str]
) -> YamlNode:
    if base is None:
        return override
    if key in MEMBER_NAME_KEYS and type(base.value) is list and type(override.value) is list:
        return _merge_members(base, override, MEMBER_NAME_KEYS[key])
    if key in merged_fields:
        return _merge_nodes(base, override)
    return override


def _merge_nodes(base: YamlNode | None, override: YamlNode) -> YamlNode:
    if base is None or type(base.value) is not dict or type(override.value) is not dict:
        return override
    is_operation = NodeTag.OPERATION in (base.tag, override.tag)
    if is_operation and base.value.keys() != override.value.keys():
        return override
    entries = {key: _merge_nodes(base.value.get(key), node) for key, node in override.value.items()}
    return override.copy_with_value(base.value | entries, override.tag)


def _merge_members(base: YamlNode, override: YamlNode, name_key: str) -> YamlNode:
    members = {member.get_child_text(name_key) or id(member): member for member in base.value}
    for member in override.value:
        name = member.get_child_text(name_key) or id(member)
        members[name] = _merge_nodes(members.get(name), member)
    return override.copy_with_value(list(members.values()))


def _parse_clear_path(path_node: YamlNode) -> list[str]:
    segments = _PATH_SEGMENT_PATTERN.findall(expect_text(path_node, "an entry of `clear`"))
    return [unquoted or quoted.replace("''", "'") for quoted, unquoted in segments]


def _remove_path(
    node: YamlNode, path: list[str], path_node: YamlNode, name_key: str | None
) -> YamlNode:
    """Return a copy of `node` without the value at `path`, reporting errors at `path_node`.

    `name_key` identifies the entries of the first list on the path, if that is a member list.
    """
    key, *remaining_path = path
    entries: dict[str, YamlNode] = {}
    is_member_list = False
    if type(node.value) is list and name_key is not None:
        entries = {member.get_child_text(name_key) or "": member for member in node.value}
        is_member_list = True
        name_key = None
    elif type(node.value) is dict:
        entries = dict(node.value)
    if key not in entries and "value" in entries:
        key, remaining_path = "value", path  # a path may omit the `value` of a long derivation
    if key not in entries:
        message = f"`clear` path `{path_node.text}` matches no inherited value"
        raise make_input_error(message + format_suggestion(key, entries), path_node.location)
    if remaining_path:
        entries[key] = _remove_path(entries[key], remaining_path, path_node, name_key)
    elif is_member_list:
        message = f"`clear` cannot remove the entire entry `{path_node.text}`"
        raise make_input_error(f"{message}; omit it from `output.columns`", path_node.location)
    else:
        del entries[key]
    if is_member_list:
        return node.copy_with_value(list(entries.values()), node.tag)
    return node.copy_with_value(entries, node.tag)
