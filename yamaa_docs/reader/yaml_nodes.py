"""A parser for yamaa's subset of YAML 1.2, which records the source location of every node."""

import math
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from enum import Enum, auto
from pathlib import Path
from sys import intern
from typing import Any

import yaml
from yaml import events

from ..common import limits
from ..common.problems import InputError, Location, make_input_error

_COLLECTION_TYPES = frozenset({dict, list})


class NodeTag(Enum):
    """An annotation that one pass of the reader sets for a later pass. YAML tags are rejected."""

    EXPANDED = auto()
    """The root of a layer whose shorthand has been expanded."""
    OPERATION = auto()
    """A mapping that a later layer replaces, rather than merges with, if its keyword differs."""
    SHARED_FIELDS_ONLY = auto()
    """A `key` that matches only on the fields that the other dataset has."""
    HANDLES_UNDEFINED_FIELD = auto()
    """An `absent` handler that also applies if the field does not exist."""


class YamlNode:
    """A scalar, a list of nodes or a dict of nodes."""

    __slots__ = ("column", "file", "key_column", "key_line", "line", "tag", "text", "value")

    def __init__(self, value: Any, text: str, file: Path, line: int, column: int) -> None:
        self.value = value
        self.text = text
        """The source text of a scalar: `1.10` where the value is 1.1."""
        self.file = file
        # Integers, since the parser's marks would triple the size of a tree. They start at 0.
        self.line = self.key_line = line
        self.column = self.key_column = column
        """`key_line` and `key_column` are the position of the node's mapping key, if it has one."""
        self.tag: NodeTag | None = None

    @property
    def location(self) -> Location:
        """The position of a scalar, or the `key_location` of a collection."""
        if type(self.value) in _COLLECTION_TYPES:
            return Location(self.file, self.key_line + 1, self.key_column + 1)
        return Location(self.file, self.line + 1, self.column + 1)

    @property
    def key_location(self) -> Location:
        return Location(self.file, self.key_line + 1, self.key_column + 1)

    def copy_with_value(self, value: Any, tag: NodeTag | None = None) -> YamlNode:
        """Return a new node that has `value`, `tag` and this node's source location."""
        text = value if type(value) is str else ""
        node = YamlNode(value, text, self.file, self.line, self.column)
        node.key_line = self.key_line
        node.key_column = self.key_column
        node.tag = tag
        return node

    def get_child(self, *path: str) -> YamlNode | None:
        """Return the descendant at the mapping keys `path`, or None if there is none."""
        node = self
        for key in path:
            if type(node.value) is not dict or key not in node.value:
                return None
            node = node.value[key]
        return node

    def get_child_text(self, *path: str) -> str | None:
        """Return the source text at `path`, or None if it is absent, null, empty or no scalar."""
        node = self.get_child(*path)
        if node is None or node.value is None:
            return None
        return node.text or None

    def list_children(self, *path: str) -> list[YamlNode]:
        """Return the list entries or mapping values at `path`; an empty list for anything else."""
        node = self.get_child(*path)
        if node is None:
            return []
        if type(node.value) is dict:
            return list(node.value.values())
        return node.value if type(node.value) is list else []

    def to_python(self) -> Any:
        """Convert the tree to built-in dicts, lists and scalars."""
        # Only a scalar has a `text`, so most leaves need no call.
        if type(self.value) is dict:
            return {
                key: node.value if node.text else node.to_python()
                for key, node in self.value.items()
            }
        if type(self.value) is list:
            return [node.value if node.text else node.to_python() for node in self.value]
        return self.value


def create_outline(tree: YamlNode) -> YamlNode:
    """Return the top two levels of `tree`, without the collections that are list entries."""

    def clear_collection(node: YamlNode) -> YamlNode:
        is_collection = type(node.value) in _COLLECTION_TYPES
        return node.copy_with_value(type(node.value)()) if is_collection else node

    def prune_children(node: YamlNode, prune_value: Callable[[YamlNode], YamlNode]) -> YamlNode:
        if type(node.value) is list:
            return node.copy_with_value([item for item in node.value if item.text])
        if type(node.value) is dict:
            entries = node.value.items()
            return node.copy_with_value({key: prune_value(child) for key, child in entries})
        return node

    return prune_children(tree, lambda node: prune_children(node, clear_collection))


def parse_yaml(text: str, file: Path) -> YamlNode:
    """Parse `text`, the content of `file`. Raise InputError if it is not valid."""
    return _parse_events(_iter_events(text), text, file)


def parse_yaml_head(text: str, file: Path, keys: Collection[str]) -> YamlNode:
    """Like `parse_yaml`, but stop after the last root entry that may contain one of `keys`."""
    content = text.encode()
    # An escape sequence can spell any key.
    last_offset = max(content.rfind(key.encode()) for key in (*keys, "\\"))
    return _parse_events(_take_root_entries(_iter_events(text), last_offset), text, file)


def _iter_events(text: str) -> Iterator[Any]:
    return iter(yaml.CBaseLoader(text).get_event, None)


def _take_root_entries(all_events: Iterable[Any], last_offset: int) -> Iterator[Any]:
    """Yield events until a key of the root mapping starts after `last_offset`."""
    depth = 0
    is_key = False
    for event in all_events:
        if type(event) in _END_EVENTS:
            depth -= 1
        elif depth == 1:
            is_key = not is_key
            if is_key and event.start_mark.index > last_offset:
                return
        if type(event) in _START_EVENTS:
            depth += 1
        yield event


def _parse_events(parser_events: Iterable[Any], text: str, file: Path) -> YamlNode:
    try:
        return _build_tree(parser_events, file)
    except yaml.MarkedYAMLError as error:
        raise _create_syntax_error(error, file, text) from None
    except yaml.reader.ReaderError as error:
        prefix = text.encode()[: error.position].decode(errors="ignore")
        location = Location(file, prefix.count("\n") + 1, len(prefix.rpartition("\n")[2]) + 1)
        message = f"YAML does not allow the control character U+{error.character:04X}"
        raise make_input_error(f"{message}; remove it, or escape it in quotes", location) from None


def _build_tree(parser_events: Iterable[Any], file: Path) -> YamlNode:
    # Built from events rather than by yaml.compose, which recurses in C without a limit.
    documents: list[YamlNode] = []
    parents: list[Any] = []
    container: Any = documents
    key: str | None = None
    key_mark: Any = None
    for event in parser_events:
        event_type = type(event)
        is_scalar = event_type is events.ScalarEvent
        if not (is_scalar or event_type in _START_EVENTS):
            if event_type in _END_EVENTS:
                container = parents.pop()
            continue
        mark = event.start_mark
        if event.anchor is not None or event.tag is not None:
            raise _create_marked_error(_REFERENCE_ERROR, file, mark)
        if key is None and type(container) is dict:
            if not is_scalar or (key := intern(event.value)) in container or key == "<<":
                raise _create_key_error(event, container, file)
            key_mark = mark
            continue
        value: Any
        if is_scalar:
            text = intern(event.value)  # keys and most values recur
            value = text if event.style else _resolve_plain_scalar(text)
        else:
            text = ""
            value = {} if event_type is events.MappingStartEvent else []
        node = YamlNode(value, text, file, mark.line, mark.column)
        if key is None:
            container.append(node)
        else:
            node.key_line = key_mark.line
            node.key_column = key_mark.column
            container[key] = node
            key = None
        if not is_scalar:
            parents.append(container)
            container = value
            if len(parents) > limits.YAML_DEPTH:
                message = f"YAML nesting exceeds the maximum depth of {limits.YAML_DEPTH}"
                raise _create_marked_error(message, file, mark)
    documents = [document for document in documents if document.value is not None]
    if len(documents) > 1:
        message = "a second YAML document starts here; remove `---`"
        raise make_input_error(message, documents[1].location)
    if not documents:
        return YamlNode(None, "", file, 0, 0)
    return documents[0]


_END_EVENTS = frozenset({events.MappingEndEvent, events.SequenceEndEvent})
_START_EVENTS = frozenset({events.MappingStartEvent, events.SequenceStartEvent, events.AliasEvent})
_REFERENCE_ERROR = (
    "yamaa does not support YAML anchors, aliases, merge keys or tags (&, *, << and !); "
    "repeat the value, or quote it if it is a string"
)
_KEYWORD_VALUES: dict[str, bool | None] = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL", ".nan", ".NaN", ".NAN")),
    **dict.fromkeys(sign + name for sign in ("", "+", "-") for name in (".inf", ".Inf", ".INF")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
_NUMBER_PATTERN = re.compile(
    r"(?P<decimal>[-+]?[0-9]{1,300})|(?P<prefixed>0o[0-7]{1,300}|0x[0-9a-fA-F]{1,200})"
    r"|[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?"
)


def _resolve_plain_scalar(text: str) -> str | int | float | bool | None:
    if text in _KEYWORD_VALUES:
        return _KEYWORD_VALUES[text]
    if text[0] > "9" or not (number_match := _NUMBER_PATTERN.fullmatch(text)):
        return text
    if number_match["decimal"]:
        return int(text)
    if number_match["prefixed"]:
        return int(text, 0)
    number = float(text)
    return number if math.isfinite(number) else None


def _create_marked_error(message: str, file: Path, mark: Any) -> InputError:
    return make_input_error(message, Location(file, mark.line + 1, mark.column + 1))


def _create_key_error(event: Any, mapping: dict[str, YamlNode], file: Path) -> InputError:
    if type(event) is not events.ScalarEvent:
        message = "a mapping key must be a scalar; quote a string that starts with { or ["
    elif event.value in mapping:
        first_line = mapping[event.value].key_location.line
        message = f"duplicate key `{event.value}`; remove this one or the one on line {first_line}"
    else:
        message = _REFERENCE_ERROR
    return _create_marked_error(message, file, event.start_mark)


_FIXES_BY_SOURCE_TEXT = frozendict(
    {
        "\u00a0": "replace the no-break space on this or the previous line with a regular space",
        "```": "remove the ``` lines, which are Markdown code fences",
        "<<<<<<<": "resolve the merge conflict",
    }
)
_BACKSLASH_FIX = "use single quotes around a string that contains a backslash, or double it"
_FIXES_BY_PARSER_MESSAGE = frozendict(
    {
        "cannot start any token": (
            "indent with spaces, not tabs; quote a string that starts with @ or %"
        ),
        "tab character": "indent with spaces, not tabs",
        "mapping values are not allowed": (
            "check the indentation, and quote a string that contains `: `"
        ),
        "expected key": "check the indentation, and that quotes enclose the entire string",
        "expected '-'": "check the indentation",
        "expected ':'": "add the colon, or indent a continuation line",
        "end of stream": "close the quote",
        "expected ','": "close the bracket, or quote a string that contains , : [ ] { or }",
        "escape": _BACKSLASH_FIX,
        "hexdecimal": _BACKSLASH_FIX,  # libyaml's spelling
    }
)


def _create_syntax_error(error: yaml.MarkedYAMLError, file: Path, text: str) -> InputError:
    """Convert the parser's `error` to an InputError that suggests the most likely fix."""
    parser_message = error.problem or "syntax error"
    message = f"invalid YAML: {parser_message}"
    if error.context and error.context_mark:
        message += f" ({error.context} from line {error.context_mark.line + 1})"
    mark = error.problem_mark or error.context_mark
    line_index = mark.line if mark else 0
    excerpt = "\n".join(text.split("\n", line_index + 1)[max(line_index - 1, 0) : line_index + 1])
    fixes = [fix for pattern, fix in _FIXES_BY_SOURCE_TEXT.items() if pattern in excerpt]
    fixes += [fix for pattern, fix in _FIXES_BY_PARSER_MESSAGE.items() if pattern in parser_message]
    if fixes:
        message += f"; {fixes[0]}"
    return _create_marked_error(message, file, mark)
