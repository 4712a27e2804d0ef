"""Typed access to YAML nodes, with detection of the mapping keys that no reader requested."""

from collections.abc import Callable, Sequence
from typing import overload

from ..common.problems import (
    InputError,
    Location,
    Problem,
    ProblemCollector,
    format_suggestion,
    make_input_error,
)
from ..model.formulas import MISSING, Constant
from .yaml_nodes import YamlNode

HEADER_FIELDS = ("yamaa", "type", "encoding")
_MAX_EXCERPT_LENGTH = 60


class UnsupportedFeatureError(Exception):
    """An operation, field or value that this version does not support; a newer yamaa may."""

    def __init__(
        self, description: str, location: Location, supported_names: Sequence[str], name: str
    ) -> None:
        self.name = name
        message = f"{description} is not known to this version of yamaa-docs"
        self.cause = message.replace("`", '"')
        """Product output: the sheets print it, with the `description` that callers pass."""
        self.message = message + format_suggestion(name, supported_names)
        self.location = location


def format_excerpt(text: str) -> str:
    """Return the start of `text` on one line and in backticks, for an error message."""
    excerpt = " ".join(text[:200].split())
    if len(excerpt) > _MAX_EXCERPT_LENGTH:
        excerpt = f"{excerpt[: _MAX_EXCERPT_LENGTH - 3]}..."
    return f"`{excerpt}`"


def format_node_value(node: YamlNode) -> str:
    """Return the value of `node`, or the type of a collection, for an error message."""
    if node.value is None:
        return "null"
    if type(node.value) is dict:
        return "a mapping"
    if type(node.value) is list:
        return "a list"
    if node.value == "":
        return "an empty string"
    if type(node.value) is str:
        return f"the string {format_excerpt(node.text)}"
    return format_excerpt(node.text)


def _create_type_error(
    node: YamlNode, description: str, expected: str, fix: str = ""
) -> InputError:
    message = f"{description} must be {expected}, got {format_node_value(node)}"
    if fix:
        message += f"; {fix}"
    return make_input_error(message, node.location)


def expect_text(node: YamlNode, description: str) -> str:
    """Return the source text of a scalar, so that an unquoted version 3.10 stays 3.10."""
    if node.value is None:
        raise _create_type_error(node, description, "a string")
    if type(node.value) in (dict, list):
        fix = "quote a string that contains `: ` or starts with { or ["
        raise _create_type_error(node, description, "a string", fix)
    return node.text


def expect_list(node: YamlNode, description: str) -> list[YamlNode]:
    if type(node.value) is not list:
        fix = f"write [{node.text}]" if node.text else "start each entry with `- `"
        raise _create_type_error(node, description, "a list", fix)
    return node.value


def expect_mapping(node: YamlNode, description: str) -> dict[str, YamlNode]:
    if type(node.value) is not dict:
        # A scalar is not quoted: it may be the entire content of a linked file that is not YAML.
        actual = "a scalar" if node.text else format_node_value(node)
        message = f"{description} must be a mapping of `name: value` entries, got {actual}"
        raise make_input_error(message, node.location)
    return node.value


def expect_constant(node: YamlNode, description: str) -> Constant:
    if type(node.value) in (dict, list):
        raise _create_type_error(node, description, "a string, a number or null")
    return Constant.from_value(node.value)


def expect_number(node: YamlNode, description: str) -> float:
    if type(node.value) not in (int, float):
        raise _create_type_error(node, description, "an unquoted number")
    number: float = node.value
    return number


def expect_single_entry(node: YamlNode, description: str) -> tuple[str, YamlNode]:
    """Return the only key of a mapping such as `{cut: ...}`, and its value."""
    entries = expect_mapping(node, description)
    if len(entries) != 1:
        keywords = " and ".join(f"`{key}`" for key in entries) or "none"
        message = f"{description} must have exactly one keyword, got {keywords}"
        raise make_input_error(f"{message}; indent its fields below the keyword", node.location)
    return next(iter(entries.items()))


def parse_each[Item, Result](
    items: Sequence[Item], parse_item: Callable[[Item], Result], problems: ProblemCollector
) -> tuple[Result, ...]:
    """Return the results of `parse_item` for the valid `items`, and report the invalid ones."""
    results = []
    for item in items:
        try:
            results.append(parse_item(item))
        except InputError as error:
            problems.add_problems(error.problems)
        except UnsupportedFeatureError as error:
            problems.add_warning(error.message, error.location)
    return tuple(results)


def parse_optional[Item, Result](
    item: Item | None, parse_item: Callable[[Item], Result], problems: ProblemCollector
) -> Result | None:
    """Return `parse_item(item)`, or None if `item` is None or is reported as invalid."""
    if item is None:
        return None
    results = parse_each((item,), parse_item, problems)
    return results[0] if results else None


class MappingReader:
    """Typed access to the fields of a YAML mapping, which records the keys that were requested.

    A `require_*` method raises InputError if its field is absent. A `get_*` method returns None,
    a default or an empty collection. A `null` field counts as absent, except for a handler.
    """

    def __init__(self, node: YamlNode, description: str) -> None:
        self.node = node
        self.description = description
        """A noun phrase for messages, such as "the column AGE"."""
        self._entries = {} if node.value is None else expect_mapping(node, description)
        self._requested_keys: set[str] = set()

    def ignore_keys(self, *keys: str) -> None:
        self._requested_keys.update(keys)

    def get_node(self, key: str) -> YamlNode | None:
        self._requested_keys.add(key)
        node = self._entries.get(key)
        if node is None or node.value is None:
            return None
        return node

    def require_nullable_node(self, key: str) -> YamlNode:
        self._requested_keys.add(key)
        if key not in self._entries:
            raise self._create_missing_key_error(key)
        return self._entries[key]

    def require_node(self, key: str) -> YamlNode:
        if (node := self.get_node(key)) is None:
            raise self._create_missing_key_error(key)
        return node

    def require_text(self, key: str) -> str:
        node = self.require_node(key)
        return node.text or expect_text(node, f"`{key}`")

    def get_text(self, key: str) -> str | None:
        if (node := self.get_node(key)) is None:
            return None
        return node.text or expect_text(node, f"`{key}`")

    def require_integer(self, key: str) -> int:
        node = self.require_node(key)
        if type(node.value) is not int:
            raise _create_type_error(node, f"`{key}`", "an unquoted integer")
        return node.value

    def get_integer(self, key: str) -> int | None:
        if self.get_node(key) is None:
            return None
        return self.require_integer(key)

    def get_number(self, key: str) -> float | None:
        if (node := self.get_node(key)) is None:
            return None
        return expect_number(node, f"`{key}`")

    @overload
    def get_boolean(self, key: str, default: bool) -> bool: ...
    @overload
    def get_boolean(self, key: str) -> bool | None: ...
    def get_boolean(self, key: str, default: bool | None = None) -> bool | None:
        if (node := self.get_node(key)) is None:
            return default
        if type(node.value) is not bool:
            raise _create_type_error(node, f"`{key}`", "true or false")
        return node.value

    def read_choice(self, key: str, options: Sequence[str], default: str | None = None) -> str:
        """Return one of `options`. The field is required unless there is a `default`."""
        if default is not None and self.get_node(key) is None:
            return default
        option = self.require_text(key)
        if option not in options:
            location = self.require_node(key).location
            raise UnsupportedFeatureError(f"`{key}: {option}`", location, options, option)
        return option

    def get_choice(self, key: str, options: Sequence[str]) -> str | None:
        if self.get_node(key) is None:
            return None
        return self.read_choice(key, options)

    def get_list(self, key: str) -> list[YamlNode]:
        if (node := self.get_node(key)) is None:
            return []
        return expect_list(node, f"`{key}`")

    def require_nonempty_list(self, key: str) -> list[YamlNode]:
        node = self.require_node(key)
        items = expect_list(node, f"`{key}`")
        if not items:
            message = f"`{key}` must have at least one entry, got an empty list"
            raise make_input_error(message, node.location)
        return items

    def get_text_list(self, key: str) -> tuple[str, ...]:
        return tuple(expect_text(node, f"an entry of `{key}`") for node in self.get_list(key))

    def get_mapping(self, key: str) -> dict[str, YamlNode]:
        if (node := self.get_node(key)) is None:
            return {}
        return expect_mapping(node, f"`{key}`")

    def get_text_mapping(self, key: str) -> dict[str, str]:
        return {
            name: expect_text(node, f"`{name}`")
            for name, node in self.get_mapping(key).items()
            if node.value is not None
        }

    def get_nested_reader(self, key: str) -> MappingReader:
        """Return a reader for the mapping at `key`, which is empty if the field is absent."""
        return MappingReader(self.get_node(key) or self.node.copy_with_value({}), f"`{key}`")

    def get_handler(self, key: str) -> Constant | None:
        """Return the constant at `key`: `MISSING` if it is `null`, and None if it is absent."""
        self._requested_keys.add(key)
        if key not in self._entries:
            return None
        return expect_constant(self._entries[key], f"`{key}`")

    def get_constant(self, key: str, default: Constant = MISSING) -> Constant:
        return self.get_handler(key) or default

    def find_unknown_keys(self) -> list[UnsupportedFeatureError]:
        """Return an error for each key that has not been requested."""
        if self._requested_keys.issuperset(self._entries):
            return []
        known_keys = sorted(self._requested_keys)
        return [
            UnsupportedFeatureError(
                f"the field `{key}` of {self.description}", node.key_location, known_keys, key
            )
            for key, node in self._entries.items()
            if key not in self._requested_keys
        ]

    def raise_on_unknown_keys[T](self, result: T) -> T:
        """Return `result`, or raise UnsupportedFeatureError: an unknown key may change it."""
        if errors := self.find_unknown_keys():
            raise errors[0]
        return result

    def warn_on_unknown_keys[T](self, result: T, problems: ProblemCollector) -> T:
        """Return `result` and warn about unknown keys, which in metadata cannot invalidate it."""
        for error in self.find_unknown_keys():
            problems.add_warning(error.message, error.location)
        return result

    def reject_unknown_keys[T](self, result: T) -> T:
        """Return `result`, or raise InputError: in a yamaa-docs file, an unknown key is a typo."""
        if errors := self.find_unknown_keys():
            raise InputError(Problem("error", error.message, error.location) for error in errors)
        return result

    def _create_missing_key_error(self, key: str) -> InputError:
        for candidate, node in self._entries.items():
            if candidate not in self._requested_keys and format_suggestion(candidate, [key]):
                message = f"`{candidate}` is not a field of {self.description}; did you mean {key}?"
                return make_input_error(message, node.key_location)
        return make_input_error(f"{self.description} requires `{key}`; add it", self.node.location)
