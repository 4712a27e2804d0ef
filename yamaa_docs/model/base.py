"""Declaration and generic traversal of model nodes."""

from collections.abc import Callable, Iterator
from copy import replace
from dataclasses import Field, dataclass, field, fields
from functools import cached_property
from operator import attrgetter, is_
from types import NoneType
from typing import Any, Self, cast, dataclass_transform, get_args

_SCALAR_TYPES = frozenset({str, int, float, bool, NoneType})
_CHILD_FIELDS: dict[type, tuple[str, ...]] = {}
"""For each model class, the compared fields that can hold model nodes, in reverse order."""
_NODE_CLASSES: list[type] = []


class AnalysisCache:
    """A base class for the unhashable nodes, whose analyses `functools.cache` cannot store."""

    @cached_property
    def _cache(self) -> dict[object, Any]:
        return {}

    def get_cached[T](self, compute: Callable[[Self], T]) -> T:
        """Return `compute(self)`, evaluated once for the lifetime of this node."""
        if compute not in self._cache:
            self._cache[compute] = compute(self)
        result: T = self._cache[compute]
        return result

    def discard_cached(self, compute: Callable[[Self], object]) -> None:
        self._cache.pop(compute, None)


def non_compared_field(**options: Any) -> Any:
    """Declare a field, such as a source location, that equality and traversal ignore."""
    return field(compare=False, **options)


@dataclass_transform(frozen_default=True, field_specifiers=(field, non_compared_field))
def model_node[T](cls: type[T]) -> type[T]:
    """Make `cls` an immutable dataclass, and register it for traversal."""
    compared_fields = _declare_fields(cls)
    _NODE_CLASSES.append(cls)
    _CHILD_FIELDS[cls] = tuple(
        node_field.name
        for node_field in reversed(compared_fields)
        if _can_hold_node(node_field.type)
    )
    return cls


@dataclass_transform(frozen_default=True, field_specifiers=(field, non_compared_field))
def leaf_node[T](cls: type[T]) -> type[T]:
    """Like `model_node`, for a class that no spec contains. Traversals do not enter its fields."""
    _declare_fields(cls)
    _CHILD_FIELDS[cls] = ()
    return cls


def _declare_fields(cls: type) -> list[Field[Any]]:
    """Make `cls` a hashable dataclass, and return its compared fields.

    Only mypy enforces immutability, since `frozen=True` triples the cost of creating a node.
    The methods are closures, since `dataclass` would compile them for each of over 100 classes.
    """
    node_class: Any = dataclass(eq=False, repr=False)(cls)
    compared_fields = [node_field for node_field in fields(node_class) if node_field.compare]
    get_key = attrgetter(*(node_field.name for node_field in compared_fields))
    node_class.__eq__ = lambda self, other: (
        other is self or (type(other) is node_class and get_key(self) == get_key(other))
    )
    node_class.__hash__ = lambda self: hash(get_key(self))
    node_class.__repr__ = _format_node
    return compared_fields


def _format_node(node: Any) -> str:
    names = (node_field.name for node_field in fields(node) if node_field.compare)
    arguments = ", ".join(f"{name}={getattr(node, name)!r}" for name in names)
    return f"{type(node).__name__}({arguments})"


def get_node_classes() -> tuple[type, ...]:
    """Return the model classes that have been declared so far, in declaration order."""
    return tuple(_NODE_CLASSES)


def get_child_fields(node: object) -> tuple[str, ...]:
    """Return the fields of `node` that can hold model nodes, or () if `node` is no model node."""
    return _CHILD_FIELDS.get(type(node), ())


def walk_nodes(root: object, leaf_classes: frozenset[type] = frozenset()) -> Iterator[object]:
    """Yield every model node in `root`, in pre-order.

    Nodes of `leaf_classes` are yielded without their descendants, except for `root` itself.
    Raise TypeError for a container other than a tuple, dict or frozendict.
    """
    stack = [root]
    while stack:
        value = stack.pop()
        value_class = type(value)
        if value_class in _CHILD_FIELDS:
            yield value
            if value_class not in leaf_classes or value is root:
                for name in _CHILD_FIELDS[value_class]:
                    if child := getattr(value, name):
                        stack.append(child)
        elif isinstance(value, tuple):
            stack += value[::-1]
        elif isinstance(value, (dict, frozendict)):
            stack += reversed(value.values())
        elif value_class not in _SCALAR_TYPES:
            raise _create_traversal_error(value)


def transform_nodes[T](
    root: T, transform: Callable[[object], object], leaf_classes: frozenset[type] = frozenset()
) -> T:
    """Return `root` with `transform` applied to each model node, children first.

    A subtree that `transform` does not change is shared with `root`, not copied.
    Nodes of `leaf_classes` and their descendants are left unchanged.
    Raise TypeError for a container other than a tuple, dict or frozendict.
    """
    return cast(T, _transform_value(root, transform, leaf_classes))


def _transform_value(
    value: Any, transform: Callable[[object], object], leaf_classes: frozenset[type]
) -> Any:
    value_class = type(value)
    if value_class in leaf_classes or value_class in _SCALAR_TYPES:
        return value
    if value_class in _CHILD_FIELDS:
        changes = {}
        for name in _CHILD_FIELDS[value_class]:
            child = getattr(value, name)
            if (new_child := _transform_value(child, transform, leaf_classes)) is not child:
                changes[name] = new_child
        return transform(replace(value, **changes) if changes else value)
    is_tuple = isinstance(value, tuple)
    if not (is_tuple or isinstance(value, (dict, frozendict))):
        raise _create_traversal_error(value)
    items = value if is_tuple else value.values()
    new_items = [_transform_value(item, transform, leaf_classes) for item in items]
    if all(map(is_, items, new_items, strict=True)):
        return value
    return tuple(new_items) if is_tuple else value_class(zip(value, new_items, strict=True))


def _can_hold_node(annotation: object) -> bool:
    """Return False if `annotation` consists of scalar types only. A `ForwardRef` is no scalar."""
    if arguments := get_args(annotation):
        return any(map(_can_hold_node, arguments))
    return annotation is not Ellipsis and annotation not in _SCALAR_TYPES


def _create_traversal_error(value: object) -> TypeError:
    return TypeError(
        f"cannot traverse a value of type {type(value).__name__}; "
        "expected a model node, tuple, dict, frozendict or scalar"
    )
