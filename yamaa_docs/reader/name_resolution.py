"""Name resolution.

Resolving a name also marks its declaration as used. Unused declarations are pruned, as in yamaa.
"""

import json
from collections.abc import Callable
from copy import replace
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from ..common.problems import InputError, ProblemCollector, format_suggestion
from ..model.dataset import SELF
from ..model.formulas import RECORDS, Column, Field, Reference, StepValue, ValueType
from ..model.operations import UnsupportedExpression
from .expression_parser import NAME_PATTERN
from .mapping_reader import UnsupportedFeatureError
from .yaml_nodes import YamlNode

COLUMN_TYPES = ("str", "int", "float", "date", "datetime", "time")


class RelationSchema(NamedTuple):
    """The fields of an input or a lookup, as far as the spec declares them."""

    field_types: dict[str, ValueType]
    default_type: ValueType = None
    """The type of a field that is not in `field_types`."""
    is_complete: bool = False
    """Whether `field_types` lists every field."""


class Declarations(Protocol):
    """The declarations of a spec, each read on first use."""

    domain: str
    problems: ProblemCollector
    column_types: dict[str, ValueType]
    input_nodes: dict[str, YamlNode]
    lookup_nodes: dict[str, YamlNode]
    window_nodes: dict[str, YamlNode]

    def use_column(self, name: str) -> None:
        """Mark the column `name` as used, if it is declared."""

    def use_source(self, name: str, scope: NameScope) -> RelationSchema:
        """Mark the input or lookup `name` as used from `scope`, and return its schema."""

    def use_join(self, name: str, node: YamlNode) -> None:
        """Read the `key` of the input `name`, which the expression `node` joins."""

    def load_linked_file(self, link: YamlNode) -> YamlNode:
        """Load the YAML file that `link` names, and record it as a dependency of the spec."""


@dataclass(eq=False)
class NameScope:
    """The context in which the names of an expression resolve."""

    spec: Declarations
    drivers: frozenset[str] | None = None
    """The drivers of the current rows; any other input is joined. None disables joins."""
    is_grouped: bool = False
    """Whether each row is built from a group of driver records."""
    record_source: str | None = None
    """The input or lookup whose fields unqualified names refer to; None for columns."""
    step_types: dict[str, ValueType] = field(default_factory=dict)
    """The types of the per-record derivations that are defined so far."""

    def create_record_scope(self, record_source: str | None) -> NameScope:
        """Return a scope for expressions that are evaluated on each record of `record_source`."""
        return NameScope(self.spec, is_grouped=self.is_grouped, record_source=record_source)

    def resolve_name(self, text: str, node: YamlNode) -> Reference:
        """Resolve `text`, which is `NAME` or `SOURCE.NAME`, reporting errors at `node`."""
        source, _, name = text.partition(".")
        if not name:
            return self._resolve_unqualified_name(text, node)
        spec = self.spec
        if source == self.record_source and name in self.step_types:
            return StepValue(name, self.step_types[name])
        if source in spec.input_nodes:
            if self.drivers and self.drivers != {source}:
                spec.use_join(source, node)
            return self._resolve_field(source, name, node)
        if source in spec.lookup_nodes or source == self.record_source:
            return self._resolve_field(source, name, node)
        if source == spec.domain and self.record_source:
            return self.resolve_column(name, node)
        suggestion = format_suggestion(source, [*spec.input_nodes, *spec.lookup_nodes])
        fix = suggestion or "; declare it under `input` or `intermediates`"
        spec.problems.add_error(f"{source} is not an input or an intermediate{fix}", node.location)
        return Field(source, name, None)

    def resolve_column(self, name: str, node: YamlNode, fix: str = "") -> Column:
        """Resolve the column `name`. If it is undeclared, report that with `fix` at `node`."""
        column_types = self.spec.column_types
        if name in column_types:
            self.spec.use_column(name)
            return Column(name, column_types[name])
        source = min(self.drivers or self.spec.input_nodes, default="INPUT")
        default_fix = f"; declare it, write {source}.{name} for a field, or \"'{name}'\" for text"
        fix = format_suggestion(name, column_types) or fix or default_fix
        self.spec.problems.add_error(f"{name} is not a column{fix}", node.location)
        return Column(name, None)

    def _resolve_unqualified_name(self, name: str, node: YamlNode) -> Reference:
        if name in self.step_types:
            return StepValue(name, self.step_types[name], is_unqualified=True)
        if self.record_source:
            return replace(self._resolve_field(self.record_source, name, node), is_unqualified=True)
        return self.resolve_column(name, node)

    def _resolve_field(self, source: str, name: str, node: YamlNode) -> Field:
        if source == SELF and name != RECORDS:
            return Field(SELF, name, self.resolve_column(name, node).type)
        schema = self.spec.use_source(source, self)
        if schema.is_complete and name not in schema.field_types and name != RECORDS:
            message = f"{source} has no field {name}" + format_suggestion(name, schema.field_types)
            self.spec.problems.add_error(message, node.location)
        lookup = self.spec.lookup_nodes.get(source)
        if lookup and lookup.get_child_text("dataset") == SELF:
            self.spec.use_column(name)
        return Field(source, name, schema.field_types.get(name, schema.default_type))

    def try_read[T](self, node: YamlNode, read_node: Callable[[], T]) -> T | UnsupportedExpression:
        """Return `read_node()`. If it fails, record the problem and mark `node` as unsupported."""
        try:
            return read_node()
        except InputError as error:
            self.spec.problems.add_problems(error.problems)
            return UnsupportedExpression("it has an error")
        except UnsupportedFeatureError as error:
            return self.record_unsupported_feature(error, node)

    def record_unsupported_feature(
        self, error: UnsupportedFeatureError, node: YamlNode
    ) -> UnsupportedExpression:
        """Warn about `error`, and return the expression that replaces `node`.

        Every declared name in `node` is marked as used, since the unsupported feature may read it.
        """
        spec = self.spec
        spec.problems.add_warning(error.message, error.location)
        canonical_text = json.dumps(node.to_python(), sort_keys=True)
        references: list[Reference] = []
        for identifier in dict.fromkeys(NAME_PATTERN.findall(canonical_text)):
            source, _, name = identifier.partition(".")
            if identifier in spec.column_types:
                references.append(self.resolve_column(identifier, node))
            elif name and (source in spec.input_nodes or source in spec.lookup_nodes):
                spec.use_source(source, self)
                references.append(Field(source, name, None))
        return UnsupportedExpression(error.cause, canonical_text, tuple(references))
