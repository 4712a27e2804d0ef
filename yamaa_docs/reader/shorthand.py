"""Expansion of shorthand syntax, so that layers merge by field and readers handle one form.

A node of an unexpected type is left unchanged, for the typed readers to report.
"""

from collections.abc import Callable

from .expressions import OPERATION_SYNTAX, is_long_derivation, is_typed_derivation
from .operations import NodePath
from .yaml_nodes import NodeTag, YamlNode

type NodeTransform = Callable[[YamlNode], YamlNode]


def expand_operation(node: YamlNode) -> YamlNode:
    """Expand the shorthand of one operation in place, excluding its nested expressions."""
    if type(node.value) is not dict:
        return node
    node.tag = NodeTag.OPERATION
    for keyword, body in node.value.items():
        if (syntax := OPERATION_SYNTAX.get(keyword)) is None:
            continue
        if syntax.shorthand_field:
            node.value[keyword] = _wrap_string(body, syntax.shorthand_field)
        if syntax.has_selectable_source:
            transform_child(body, "source", lambda name: _wrap_string(name, "variable"))
    for step in node.list_children("aggregate", "derivations"):
        transform_child(step, "derivation", _expand_derivation)
    return node


def expand_shorthand(layer: YamlNode, expand_expression: NodeTransform = expand_operation) -> None:
    """Expand `layer` in place, applying `expand_expression` to each of its expressions."""
    transform_values(layer.get_child("input"), lambda node: _wrap_string(node, "path"))
    for column in layer.list_children("columns"):
        transform_child(column, "derivation", _expand_derivation)
    for template in layer.list_children("rows"):
        transform_values(template.get_child("derivations"), _expand_derivation)
    for parent in (layer, *layer.list_children("columns")):
        if metadata := parent.get_child("submission"):
            transform_child(metadata, "method", lambda node: _wrap_string(node, "description"))
            transform_child(metadata, "comment", lambda node: _wrap_string(node, "text"))
    transform_expressions(layer, expand_expression)


def transform_expressions(spec: YamlNode, transform: NodeTransform) -> None:
    """Replace every expression of `spec` with the result of `transform`, in pre-order."""
    visitor = _ExpressionVisitor(transform)
    for column in spec.list_children("columns"):
        transform_child(column, "derivation", visitor.visit_derivation)
    for parent in spec.list_children("rows") + spec.list_children("intermediates"):
        transform_values(parent.get_child("derivations"), visitor.visit_derivation)
        transform_values(parent.get_child("key"), visitor.visit_expression)
        transform_child(parent.get_child("nearest"), "to", visitor.visit_expression)
        transform_child(parent.get_child("repeat"), "count", visitor.visit_expression)


class _ExpressionVisitor:
    def __init__(self, transform: NodeTransform) -> None:
        self._transform = transform

    def visit_expression(self, node: YamlNode) -> YamlNode:
        node = self._transform(node)
        if type(node.value) is not dict:
            return node
        for keyword, body in node.value.items():
            if syntax := OPERATION_SYNTAX.get(keyword):
                for path in syntax.expression_paths:
                    _transform_path(body, path, self.visit_expression)
                for path in syntax.derivation_paths:
                    _transform_path(body, path, self.visit_derivation)
        return node

    def visit_derivation(self, node: YamlNode) -> YamlNode:
        if not (is_long_derivation(node) or is_typed_derivation(node)):
            return self.visit_expression(node)
        transform_child(node, "value", self.visit_expression)
        transform_child(node, "derivation", self.visit_derivation)
        return node


def transform_child(parent: YamlNode | None, key: str, transform: NodeTransform) -> None:
    """Replace the value at `key`, if `parent` is a mapping that has one."""
    if parent and type(parent.value) is dict and key in parent.value:
        parent.value[key] = transform(parent.value[key])


def transform_values(parent: YamlNode | None, transform: NodeTransform) -> None:
    """Replace every value of `parent`, if it is a mapping."""
    if parent and type(parent.value) is dict:
        parent.value = {key: transform(node) for key, node in parent.value.items()}


def _transform_path(parent: YamlNode, path: NodePath, transform: NodeTransform) -> None:
    key, remaining_path = path[0], path[1:]
    if key == "*" and remaining_path:
        for item in parent.list_children():
            _transform_path(item, remaining_path, transform)
    elif key == "*":
        transform_values(parent, transform)
    elif not remaining_path:
        transform_child(parent, key, transform)
    elif child := parent.get_child(key):
        _transform_path(child, remaining_path, transform)


def _wrap_string(node: YamlNode, key: str) -> YamlNode:
    if type(node.value) is not str:
        return node
    return node.copy_with_value({key: node})


def _expand_derivation(node: YamlNode) -> YamlNode:
    if is_long_derivation(node):
        return node
    return node.copy_with_value({"value": node})
