"""Cached facts about one dataset that several describers need."""

from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from ..analysis.boolean_logic import split_conjuncts
from ..analysis.dependencies import (
    depends_on_window,
    find_joined_inputs,
    get_row_phase_variables,
    get_variable_dependencies,
)
from ..analysis.result_types import convert_constant
from ..analysis.simplification.nodes import InlinedVariable, walk_inlined_nodes
from ..analysis.simplification.templates import find_selected_templates
from ..analysis.simplification.working_variables import SimplifiedDataset
from ..model import operations as op
from ..model.base import walk_nodes
from ..model.dataset import SELF, Dataset, Lookup, RowTemplate, Variable
from ..model.formulas import Column, Field, ValueType
from ..model.study import Study

_MAX_INLINED_LOOKUP_TERMS = 3
"""The number of filter conjuncts and order terms up to which a lookup fits in a rule."""
_WRAPPING_CLASSES = (
    op.Impute,
    op.DatePart,
    op.TimePart,
    op.DateText,
    op.Round,
    op.LetterCase,
    op.Recode,
    op.Cut,
)
"""The operations whose description can follow that of the lookup in their `source`."""
_CROSS_ROW_CLASSES: frozenset[type] = frozenset(
    operation_class for operation_class in op.OPERATION_CLASSES if operation_class.reads_other_rows
)


class RecodeTable(NamedTuple):
    """A table of the Recodes sheet."""

    recode: op.Recode
    result_type: ValueType


class DatasetAnalysis:
    def __init__(
        self, study: Study, original: Dataset, simplified: SimplifiedDataset, max_inline_pairs: int
    ) -> None:
        """A recode with more than `max_inline_pairs` pairs gets a table on the Recodes sheet."""
        self.study = study
        self.dataset = simplified.dataset
        self._original = original
        self._rewritten_names = simplified.rewritten_names
        self._max_inline_pairs = max_inline_pairs
        self._row_phase_names: dict[str, set[str]] = {}
        self._row_phase_readers: dict[str, dict[str, list[str | None]]] = {}

    def get_row_phase_names(self, template: RowTemplate) -> set[str]:
        """Return the variables that are evaluated while the rows of `template` are constructed."""
        if template.id not in self._row_phase_names:
            self._row_phase_names[template.id] = get_row_phase_variables(self.dataset, template)
        return self._row_phase_names[template.id]

    def is_filtered_after_windows(self, template: RowTemplate) -> bool:
        """Return whether the filter of `template` reads a window, and so is evaluated last."""
        names = [node.name for node in walk_nodes(template.filter) if isinstance(node, Column)]
        return depends_on_window(self.dataset, template, names)

    def get_row_phase_readers(self, template: RowTemplate) -> dict[str, list[str | None]]:
        """Return by input the variables that join it in the row phase. None denotes the filter."""
        if template.id not in self._row_phase_readers:
            names = self.get_row_phase_names(template)
            roots: dict[str | None, object] = {
                name: template.get_derivation(variable)
                for name, variable in self._joining_variables.items()
                if name in names
            }
            roots[None] = template.filter
            readers: dict[str, list[str | None]] = {}
            for name, root in roots.items():
                joined = find_joined_inputs(self.dataset, root, template.driver)
                aggregated = self._find_aggregated_joins(walk_nodes(root), template.driver)
                for source in dict.fromkeys((*joined, *aggregated)):
                    readers.setdefault(source, []).append(name)
            self._row_phase_readers[template.id] = readers
        return self._row_phase_readers[template.id]

    @cached_property
    def join_readers(self) -> dict[str, set[str]]:
        """By each input that anything reads through its key, the variables that do so."""
        dataset = self.dataset
        readers: dict[str, set[str]] = {}
        for name in self._joining_variables:
            aggregated = self._find_aggregated_joins(dataset.nodes_by_owner[name], None)
            for source in (*self._get_joined_inputs(name), *aggregated):
                readers.setdefault(source, set()).add(name)
        other_roots = (dataset.filter, *(check for _, check in dataset.get_all_checks()))
        for source in find_joined_inputs(dataset, other_roots, dataset.base):
            readers.setdefault(source, set())
        for template in dataset.templates:
            for source, names in self.get_row_phase_readers(template).items():
                readers.setdefault(source, set()).update(filter(None, names))
        return readers

    @cached_property
    def _joining_variables(self) -> dict[str, Variable]:
        """The variables that can read an input through its key, in either phase."""
        return {
            name: variable
            for name, variable in self.dataset.variables.items()
            if name in self.cross_row_names or self._get_joined_inputs(name)
        }

    def _get_joined_inputs(self, name: str) -> Collection[str]:
        # Other analyses need the dependencies of the original dataset, so those are cached anyway.
        dataset = self.dataset if name in self._rewritten_names else self._original
        return get_variable_dependencies(dataset, dataset.variables[name]).joins

    def _find_aggregated_joins(
        self, nodes: Iterable[object], row_phase_driver: str | None
    ) -> Iterator[str]:
        """Yield the inputs that an aggregate among `nodes` matches with the input's own join."""
        for node in nodes:
            if isinstance(node, op.Aggregate) and node.match and node.source in self.dataset.inputs:
                is_driver = node.source == (row_phase_driver or self._only_driver)
                if not is_driver and node.match == self.get_join(node.source, row_phase_driver):
                    yield node.source

    @cached_property
    def _only_driver(self) -> str | None:
        if not self.dataset.templates:
            return self.dataset.base
        drivers = {template.driver for template in self.dataset.templates}
        return drivers.pop() if len(drivers) == 1 else None

    def get_join(self, source: str, row_phase_driver: str | None) -> op.Match | None:
        """Return the key of the input `source`, on the driver's fields in the row phase."""
        match = self.dataset.inputs[source].match
        if not (match and row_phase_driver):
            return match
        fields = (Field(row_phase_driver, pair.field, None) for pair in match.pairs)
        pairs = tuple(op.KeyPair(field.name, field) for field in fields)
        return op.Match(pairs, match.only_shared)

    @cached_property
    def inlined_lookup_readers(self) -> dict[str, str]:
        """By each short lookup that is read only once, the delivered variable that reads it."""
        dataset = self.dataset
        candidates = {name for name, lookup in dataset.lookups.items() if _is_short_lookup(lookup)}
        if not candidates:
            return {}
        other_roots = (
            dataset.filter,
            tuple(check for _, check in dataset.get_all_checks()),
            tuple((template.filter, template.group_by) for template in dataset.templates),
        )
        owners_by_lookup: dict[str, set[str | None]] = {name: set() for name in candidates}
        for owner, nodes in (*dataset.nodes_by_owner.items(), (None, walk_nodes(other_roots))):
            for node in nodes:
                if isinstance(node, Field) and node.source in candidates and node.source != owner:
                    owners_by_lookup[node.source].add(owner)
        readers = {}
        for variable in dataset.delivered:
            derivations = dataset.get_distinct_derivations(variable)
            field = self._find_sole_read(derivations[0]) if len(derivations) == 1 else None
            if field is None or field.source not in candidates:
                continue
            other_owners = owners_by_lookup[field.source] - {variable.name}
            if all(self._is_private_copy(owner, field, variable.name) for owner in other_owners):
                readers[field.source] = variable.name
        return readers

    def _find_sole_read(self, derivation: op.Derivation) -> Field | None:
        """Return the field that `derivation` copies, or to which it applies one operation."""
        expression = derivation.expression
        if isinstance(expression, Field):
            return expression
        if not isinstance(expression, _WRAPPING_CLASSES):
            return None
        source = expression.source
        field = source.expression if isinstance(source, InlinedVariable) else source
        fields = [node for node in walk_inlined_nodes(expression) if isinstance(node, Field)]
        return fields[0] if fields == [field] else None

    def _is_private_copy(self, name: str | None, field: Field, reader: str) -> bool:
        """Return whether `name` is a working variable that copies `field` only for `reader`."""
        dataset = self.dataset
        variable = dataset.working_variables.get(name or "")
        if variable is None or variable.checks:
            return False
        derivations = dataset.get_distinct_derivations(variable)
        return all(derivation.expression == field for derivation in derivations) and not any(
            isinstance(node, Column) and node.name == name
            for owner, nodes in dataset.nodes_by_owner.items()
            if owner != reader
            for node in nodes
        )

    def get_recode_table_name(self, recode: op.Recode) -> str | None:
        return self._recode_table_names.get(id(recode))

    @cached_property
    def recode_tables(self) -> dict[str, RecodeTable]:
        """The tables of the Recodes sheet, by name."""
        tables: dict[str, RecodeTable] = {}
        for name, table in self._recode_table_uses:
            tables.setdefault(name, table)
        return tables

    @cached_property
    def has_one_row_per_record(self) -> bool:
        """Whether a key depends on a window, which numbers the base records themselves."""
        return depends_on_window(self.dataset, None, self.dataset.keys)

    @cached_property
    def driver_field_copies(self) -> dict[tuple[str, str], Column]:
        """By driver and field name, the variable that copies the field on all the driver's rows."""
        dataset = self.dataset
        copies = {}
        differing_keys = set()
        for name, variable in dataset.variables.items():
            column = Column(name, variable.type)
            for template, derivation in dataset.get_derivations(variable):
                key = ((template.driver if template else dataset.base) or "", name)
                copies[key] = column
                expression = derivation.expression
                is_copy = (
                    isinstance(expression, Field)
                    and (expression.source, expression.name) == key
                    and expression.type in (variable.type, None)
                )
                if not is_copy:
                    differing_keys.add(key)
        return {key: column for key, column in copies.items() if key not in differing_keys}

    @cached_property
    def cross_row_names(self) -> set[str]:
        """The variables and lookups that contain a window or an aggregate."""
        return {
            name
            for name, nodes in self.dataset.nodes_by_owner.items()
            if not _CROSS_ROW_CLASSES.isdisjoint(map(type, nodes))
        }

    @cached_property
    def template_branching_names(self) -> set[str]:
        """The variables that have a branch for the rows of particular templates."""
        if len(self.dataset.templates) < 2:
            return set()
        return {
            name
            for name, nodes in self.dataset.nodes_by_owner.items()
            for node in nodes
            if isinstance(node, op.Branch) and find_selected_templates(node.when, self.dataset)
        }

    @cached_property
    def templates_by_parameter(self) -> dict[tuple[str, str] | None, list[RowTemplate]]:
        templates: dict[tuple[str, str] | None, list[RowTemplate]] = {}
        for template in self.dataset.templates:
            templates.setdefault(template.parameter, []).append(template)
        return templates

    @cached_property
    def has_only_constant_codes(self) -> bool:
        """Whether every template sets the same parameter variable to a constant."""
        names = {parameter and parameter[0] for parameter in self.templates_by_parameter}
        return len(names) == 1 and None not in names

    @cached_property
    def _recode_table_names(self) -> dict[int, str]:
        # Keyed by identity: equal recodes in different variables have separate tables.
        return {id(table.recode): name for name, table in self._recode_table_uses}

    @cached_property
    def _recode_table_uses(self) -> list[tuple[str, RecodeTable]]:
        return [*self._find_recode_tables(owner_name) for owner_name in self.dataset.nodes_by_owner]

    def _find_recode_tables(self, owner_name: str) -> Iterator[tuple[str, RecodeTable]]:
        """Yield each recode of a variable or lookup that needs a table, with the table's name."""
        nodes = self.dataset.nodes_by_owner[owner_name]
        recodes = list_long_recodes(nodes, self._max_inline_pairs)
        if not recodes:
            return
        variable = self.dataset.variables.get(owner_name)
        has_nested_values = any(isinstance(node, (op.RecordStep, op.KeyPair)) for node in nodes)
        result_type = variable.type if variable and not has_nested_values else None
        distinct_pairs = []
        for recode in recodes:
            if not all(convert_constant(value, result_type) for value in recode.pairs.values()):
                continue  # Only the rule can state what a value that does not convert gives.
            if recode.pairs not in distinct_pairs:
                distinct_pairs.append(recode.pairs)
            number = distinct_pairs.index(recode.pairs) + 1
            table_name = f"{owner_name} {number}" if number > 1 else owner_name
            yield table_name, RecodeTable(recode, result_type)


def list_long_recodes(nodes: Iterable[object], max_inline_pairs: int) -> list[op.Recode]:
    """Return the recodes in `nodes` that have a file or more than `max_inline_pairs` pairs."""
    return [
        node
        for node in nodes
        if type(node) is op.Recode and (node.file_name or len(node.pairs) > max_inline_pairs)
    ]


def _is_short_lookup(lookup: Lookup) -> bool:
    selection = lookup.selection
    has_own_fields = lookup.steps or lookup.pivot or lookup.is_record_set
    if has_own_fields or lookup.unknown or lookup.checks or lookup.source == SELF:
        return False
    conjuncts = split_conjuncts(selection.filter) if selection.filter else ()
    term_count = len(conjuncts) + len(selection.order)
    return term_count <= _MAX_INLINED_LOOKUP_TERMS and not (selection.range or selection.nearest)
