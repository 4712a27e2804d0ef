"""The readers of the fields that operations share: names, conditions, orders and windows."""

from ..common.problems import format_suggestion, make_input_error
from ..model.formulas import BooleanLiteral, Condition, Field, Reference
from ..model.operations import (
    NO_SELECTION,
    Order,
    OrderTerm,
    Range,
    Read,
    Selection,
    ValueSource,
    Window,
)
from .expression_parser import NAME_PATTERN, parse_condition
from .mapping_reader import MappingReader, expect_text
from .name_resolution import NameScope
from .yaml_nodes import NodeTag, YamlNode


def read_reference(node: YamlNode, scope: NameScope) -> Reference:
    """Resolve the variable name in `node`."""
    text = expect_text(node, "a variable name")
    if not NAME_PATTERN.fullmatch(text):
        fix = "derive a formula or a constant in a separate column, and reference that column"
        name, _, suffix = text.partition(" ")
        if suffix.lower() in ("asc", "desc"):
            fix = f"write {{variable: {name}, direction: {suffix.lower()}}}"
        raise make_input_error(f"`{text}` is not a variable name; {fix}", node.location)
    return scope.resolve_name(text, node)


class ScopedMappingReader(MappingReader):
    """A mapping reader that resolves names in its scope, unless a method receives another."""

    def __init__(self, node: YamlNode, description: str, scope: NameScope) -> None:
        super().__init__(node, description)
        self.scope = scope

    def require_reference(self, key: str) -> Reference:
        return read_reference(self.require_node(key), self.scope)

    def get_reference(self, key: str, scope: NameScope | None = None) -> Reference | None:
        if (node := self.get_node(key)) is None:
            return None
        return read_reference(node, scope or self.scope)

    def get_references(self, key: str, scope: NameScope | None = None) -> tuple[Reference, ...]:
        return tuple(read_reference(node, scope or self.scope) for node in self.get_list(key))

    def require_references(self, key: str) -> tuple[Reference, ...]:
        return tuple(read_reference(node, self.scope) for node in self.require_nonempty_list(key))

    def require_source(self) -> ValueSource:
        return read_source(self.require_node("source"), self.scope)

    def require_condition(self, key: str, scope: NameScope | None = None) -> Condition:
        node = self.require_node(key)
        if type(node.value) is bool:
            return BooleanLiteral(node.value)
        expect_text(node, f"`{key}`")
        return parse_condition(node, (scope or self.scope).resolve_name)

    def get_condition(self, key: str, scope: NameScope | None = None) -> Condition | None:
        if self.get_node(key) is None:
            return None
        return self.require_condition(key, scope)

    def read_order(self, scope: NameScope | None = None) -> Order:
        nodes = self.get_list("order_by")
        return tuple(_read_order_term(node, scope or self.scope) for node in nodes)

    def read_range(self, record_scope: NameScope) -> Range | None:
        """Read `between`, whose bounds resolve in `record_scope`."""
        if (node := self.get_node("between")) is None:
            return None
        fields = ScopedMappingReader(node, "`between`", self.scope)
        closed = fields.read_choice("closed", ("both", "left", "right", "neither"), "both")
        value_range = Range(
            value=fields.require_reference("value"),
            lower=fields.get_reference("lower", record_scope),
            upper=fields.get_reference("upper", record_scope),
            includes_lower=closed in ("both", "left"),
            includes_upper=closed in ("both", "right"),
        )
        fields.raise_on_unknown_keys(value_range)
        if value_range.lower is None and value_range.upper is None:
            raise make_input_error("`between` requires `lower`, `upper` or both", node.location)
        return value_range

    def read_selection(self, record_scope: NameScope) -> Selection:
        """Read the fields that select one of the records of `record_scope`."""
        order = self.read_order(record_scope)
        keep = self.get_choice("keep", ("first", "last"))
        if order and not keep:
            message = "`order_by` requires `keep`; add `keep: first` or `keep: last`"
            raise make_input_error(message, self.node.location)
        if keep and not order:
            raise make_input_error(
                f"`keep: {keep}` requires `order_by`; add it", self.node.location
            )
        absent = self.get_handler("absent")
        absent_node = self.node.get_child("absent")
        handles_undefined = absent_node and absent_node.tag is NodeTag.HANDLES_UNDEFINED_FIELD
        return Selection(
            range=self.read_range(record_scope),
            filter=self.get_condition("filter", record_scope),
            order=order,
            keep=keep,
            absent=absent,
            require_match=self.get_boolean("require_match", False),
            if_no_such_field=absent if handles_undefined else None,
        )

    def read_window(self) -> Window:
        """Read `window`, which is a mapping or the name of an entry of the spec's `windows`."""
        node = self.get_node("window") or self.node.copy_with_value({})
        if type(node.value) is str:
            window_nodes = self.scope.spec.window_nodes
            if node.value not in window_nodes:
                fix = format_suggestion(node.value, window_nodes) or "; declare it under `windows`"
                raise make_input_error(f"{node.value} is not a named window{fix}", node.location)
            node = window_nodes[node.value]
        fields = ScopedMappingReader(node, "a window", self.scope)
        window = Window(
            fields.get_references("group_by"), fields.read_order(), fields.get_condition("filter")
        )
        return fields.raise_on_unknown_keys(window)


def read_source(node: YamlNode, scope: NameScope) -> ValueSource:
    """Read a variable name, or a mapping of a `variable` and its record selection."""
    if type(node.value) is not dict:
        return read_reference(node, scope)
    fields = ScopedMappingReader(node, "`source`", scope)
    variable = fields.require_reference("variable")
    record_source = variable.source if isinstance(variable, Field) else None
    selection = fields.read_selection(scope.create_record_scope(record_source))
    fields.raise_on_unknown_keys(selection)
    if selection == NO_SELECTION:
        return variable
    return Read(variable, selection)


def _read_order_term(node: YamlNode, scope: NameScope) -> OrderTerm:
    if type(node.value) is not dict:
        return OrderTerm(read_reference(node, scope), descending=False, missing_first=True)
    fields = ScopedMappingReader(node, "an `order_by` term", scope)
    descending = fields.read_choice("direction", ("asc", "desc"), "asc") == "desc"
    nulls = fields.read_choice("nulls", ("first", "last"), "last" if descending else "first")
    term = OrderTerm(fields.require_reference("variable"), descending, nulls == "first")
    return fields.raise_on_unknown_keys(term)
