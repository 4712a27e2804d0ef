"""The columns, inputs and lookups of one composed spec, each read on first use."""

from copy import replace

from ..common import limits
from ..common.problems import ProblemCollector, make_input_error
from ..model.dataset import SELF, Input, Lookup
from ..model.formulas import ValueType
from ..model.operations import UnsupportedExpression
from .expressions import read_match
from .inputs import read_input
from .layers import ComposedSpec, SpecComposer
from .lookups import read_lookup
from .mapping_reader import MappingReader, parse_each
from .name_resolution import COLUMN_TYPES, NameScope, RelationSchema
from .yaml_loader import resolve_linked_path
from .yaml_nodes import YamlNode


class SpecDeclarations:
    """The implementation of `Declarations`, which also collects the inputs and lookups in use."""

    def __init__(
        self,
        root: MappingReader,
        composed: ComposedSpec,
        composer: SpecComposer,
        problems: ProblemCollector,
    ) -> None:
        self.problems = problems
        self.domain = root.require_text("domain")
        self.window_nodes = root.get_mapping("windows")
        self.input_nodes = root.get_mapping("input")
        self.lookup_nodes = self._index_members(
            root.get_list("intermediates"), "an intermediate", "id"
        )
        self.column_nodes = self._index_members(root.get_list("columns"), "a column", "name")
        self.column_types = {
            name: _get_column_type(node) for name, node in self.column_nodes.items()
        }
        self.pending_columns: list[str] = []
        """The columns that are used but not yet read."""
        self.inputs: dict[str, Input] = {}
        self.lookups: dict[str, Lookup] = {}
        self.unsupported: list[UnsupportedExpression] = []
        self.files = list(composed.layers)
        self._entry_path = composed.layers[-1]
        self._composer = composer
        self._used_columns: set[str] = set()
        self._schemas = {SELF: RelationSchema(self.column_types, is_complete=True)}
        self._lookup_stack: list[str] = []
        self._record_scoped_lookups: set[str] = set()

    def use_column(self, name: str) -> None:
        if name in self.column_nodes and name not in self._used_columns:
            self._used_columns.add(name)
            self.pending_columns.append(name)

    def use_source(self, name: str, scope: NameScope) -> RelationSchema:
        if name in self.input_nodes:
            if name not in self._schemas:
                self._read_input(name)
        elif name in self.lookup_nodes:
            self._use_lookup(name, scope)
        return self._schemas.get(name) or RelationSchema({})

    def use_join(self, name: str, node: YamlNode) -> None:
        if name not in self._schemas:
            self._read_input(name)
        if name not in self.inputs or self.inputs[name].match:
            return
        if (key_node := self.input_nodes[name].get_child("key")) is None:
            message = f"the input {name} is joined but has no join key; add `key` to that input"
            raise make_input_error(message, node.location)
        match = read_match(key_node, name, NameScope(self))
        self.inputs[name] = replace(self.inputs[name], match=match)

    def load_linked_file(self, link: YamlNode) -> YamlNode:
        path = resolve_linked_path(link)
        self.files.append(path)
        return self._composer.loader.load_tree(path, link.location)

    def _index_members(
        self, nodes: list[YamlNode], description: str, name_key: str
    ) -> dict[str, YamlNode]:
        def read_entry(node: YamlNode) -> tuple[str, YamlNode]:
            return MappingReader(node, description).require_text(name_key), node

        return dict(parse_each(nodes, read_entry, self.problems))

    def _read_input(self, name: str) -> None:
        node = self.input_nodes[name]
        scope = NameScope(self)
        self._schemas[name] = RelationSchema({})

        def register_input() -> None:
            producer = self._composer.compose_producer(node, self._entry_path)
            if producer:
                self.files += producer.layers
            self.inputs[name], self._schemas[name] = read_input(
                name, node, self._entry_path, producer, scope
            )

        if unsupported := scope.try_read(node, register_input):
            self.unsupported.append(unsupported)

    def _use_lookup(self, name: str, caller_scope: NameScope) -> None:
        node = self.lookup_nodes[name]
        # A lookup that another lookup's derivations reference matches on that lookup's record.
        is_record_scoped = bool(self._lookup_stack and caller_scope.record_source)
        needs_row_scope = name in self._record_scoped_lookups and not is_record_scoped
        if name in self._schemas and not needs_row_scope:
            return
        if error_message := self._check_lookup_stack(name):
            self.problems.add_error(error_message, node.location)
            return
        if is_record_scoped:
            self._record_scoped_lookups.add(name)
            row_scope = replace(caller_scope, step_types=dict(caller_scope.step_types))
        else:
            self._record_scoped_lookups.discard(name)
            row_scope = NameScope(self)
        self._lookup_stack.append(name)
        self.lookups[name], self._schemas[name] = read_lookup(name, node, row_scope)
        self._lookup_stack.pop()

    def _check_lookup_stack(self, name: str) -> str | None:
        """Return an error message if reading the lookup `name` would recurse or nest too deeply."""
        names = " -> ".join((*self._lookup_stack, name))
        if name in self._lookup_stack:
            return f"circular dependency between intermediates: {names}"
        if len(self._lookup_stack) >= limits.LOOKUP_DEPTH:
            return (
                f"`intermediates` chain exceeds the maximum depth of {limits.LOOKUP_DEPTH}: {names}"
            )
        return None


def _get_column_type(column: YamlNode) -> ValueType:
    column_type = column.get_child_text("type")
    return column_type if column_type in COLUMN_TYPES else None
