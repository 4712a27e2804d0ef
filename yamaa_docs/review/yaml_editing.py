"""Edits to the text of a YAML mapping that keep its comments and its formatting."""

import textwrap
from typing import Any

import yaml

_UNLIMITED_WIDTH = 1 << 30


class _Dumper(yaml.CSafeDumper):
    """Escapes the line breaks of a string, so that each value is on one line."""


_Dumper.add_representer(
    str,
    lambda dumper, text: dumper.represent_scalar(
        "tag:yaml.org,2002:str", text, None if text.isprintable() else '"'
    ),
)


def append_item(text: str, key: str, item: str) -> str:
    """Append the flow-style `item` to the top-level sequence `key`, which may be null or absent."""
    root = _compose(text)
    key_node, sequence = _find_pair(root, key)
    is_sequence = isinstance(sequence, yaml.SequenceNode)
    if is_sequence and sequence.flow_style and (sequence.value or root.flow_style):
        if not sequence.value:
            return _insert(text, sequence.start_mark.index + 1, item)
        return _insert(text, sequence.value[-1].end_mark.index, f", {item}")

    # Insert before the next key, so that a trailing comment stays with the previous item.
    keys = [node for node, _ in root.value]
    later_keys = keys[keys.index(key_node) + 1 :] if key_node else []
    end = later_keys[0].start_mark if later_keys else root.end_mark
    index = end.index - end.column
    has_items = is_sequence and bool(sequence.value)
    indent = (sequence if has_items else root).start_mark.column
    block = f"- {item}\n" if key_node else f"{key}:\n- {item}\n"
    block = textwrap.indent(block, " " * indent)
    text = _insert(text, index, block if text[index - 1] == "\n" else "\n" + block)
    if key_node and not has_items:  # remove `[]` or `null`
        start, stop = sequence.start_mark.index, sequence.end_mark.index
        remainder = text[start + 1 : stop - 1] if is_sequence else ""
        text = text[:start] + remainder + text[stop:]
    return text


def replace_value(text: str, key: str, value: object) -> str:
    """Replace the scalar at the top-level `key`."""
    _, node = _find_pair(_compose(text), key)
    return _replace_node(text, node, value)


def replace_field(text: str, key: str, index: int, field: str, value: object) -> str:
    """Replace the scalar `field` of item `index` in the sequence at the top-level `key`."""
    _, node = _find_field(text, key, index, field)
    return _replace_node(text, node, value)


def clear_flag(text: str, key: str, index: int, field: str) -> str:
    """Remove the line of the boolean `field`, or set it to false if the line holds more."""
    key_node, node = _find_field(text, key, index, field)
    before, _, prefix = text[: key_node.start_mark.index].rpartition("\n")
    suffix, _, after = text[node.end_mark.index :].partition("\n")
    if (prefix + suffix).strip():
        return replace_field(text, key, index, field, False)
    return f"{before}\n{after}"


def _replace_node(text: str, node: Any, value: object) -> str:
    return text[: node.start_mark.index] + dump_flow(value) + text[node.end_mark.index :]


def _compose(text: str) -> Any:
    return yaml.compose(text, Loader=yaml.CBaseLoader)


def _find_pair(mapping: Any, key: str) -> Any:
    return next((pair for pair in mapping.value if pair[0].value == key), (None, None))


def _find_field(text: str, key: str, index: int, field: str) -> Any:
    _, sequence = _find_pair(_compose(text), key)
    return _find_pair(sequence.value[index], field)


def dump_flow(value: object) -> str:
    """Return `value` as one line of flow-style YAML."""
    text = yaml.dump(
        [value],
        Dumper=_Dumper,
        default_flow_style=True,
        sort_keys=False,
        allow_unicode=True,
        width=_UNLIMITED_WIDTH,
    )
    return text.strip()[1:-1]


def _insert(text: str, index: int, addition: str) -> str:
    return text[:index] + addition + text[index:]
