"""The variables and fields that a derivation depends on, resolved through joins and lookups."""

from collections.abc import Callable, Collection, Iterable
from copy import replace
from dataclasses import dataclass, field
from typing import NamedTuple, get_args

from ..common.graph import find_reachable
from ..model import operations as op
from ..model.base import get_child_fields, walk_nodes
from ..model.dataset import SELF, Dataset, Lookup, RowTemplate, Variable
from ..model.formulas import RECORDS, Column, Condition, Field, StepValue

_SELECTOR_CLASSES = frozenset(
    {
        op.Match,
        op.Range,
        op.Selection,
        op.Window,
        op.OrderTerm,
        op.BaselineFlag,
        *get_args(Condition),
    }
)
"""The nodes whose operands select or order values, and are no value dependencies."""
_SCOPE_CLASSES: frozenset[type] = frozenset({op.Aggregate})
"""The nodes that bring the records of a source into scope."""
_SELECTOR_AND_SCOPE_CLASSES = _SELECTOR_CLASSES | _SCOPE_CLASSES
_KEYED_CLASSES = _SCOPE_CLASSES | {op.Match, op.Window}
"""The nodes that have join keys or grouping keys."""

type _SourceScope = set[str | None]
"""The sources whose current record is accessible without a join."""


class _KeyFields(NamedTuple):
    """The fields of `source` that a join compares."""

    source: str
    names: tuple[str, ...]
    only_shared: bool


type _Use = tuple[Column | Field | op.OdmItem | _KeyFields, bool, tuple[str | None, ...]]
"""What is read, whether as a value, and the sources that the enclosing aggregates reduce."""


@dataclass(slots=True)
class Dependencies:
    """Direct dependencies.

    In `columns` and `fields`, True marks a value dependency, and False one that only selects.
    """

    columns: dict[str, bool] = field(default_factory=dict)
    fields: dict[tuple[str, str], bool] = field(default_factory=dict)
    """By input name and field name. An ODM item counts as a field; `RECORDS` is the records."""
    odm_items: frozenset[tuple[str, str]] = frozenset()
    """The keys of `fields` that are ODM items."""
    lookups: dict[str, None] = field(default_factory=dict)
    joins: dict[str, None] = field(default_factory=dict)
    """The inputs that are read through their key."""
    shared_keys: dict[tuple[str, str], None] = field(default_factory=dict)
    """The fields that are join keys only if their source has them. They are not in `fields`."""


def get_variable_dependencies(dataset: Dataset, variable: Variable) -> Dependencies:
    """Return the dependencies of `variable` over all row templates.

    The result is cached, and shared by lineage and fingerprints: do not mutate it.
    """
    cache = dataset.get_cached(_create_dependency_cache)
    if variable.name not in cache:
        cache[variable.name] = _collect_dependencies(dataset, variable, include_keys=True)
    return cache[variable.name]


def get_non_key_dependencies(dataset: Dataset, variable: Variable) -> Dependencies:
    """Return the dependencies of `variable`, without those that are only join or grouping keys."""
    dependencies = get_variable_dependencies(dataset, variable)
    if all(dependencies.columns.values()) and all(dependencies.fields.values()):
        return dependencies
    cache = dataset.get_cached(_create_non_key_dependency_cache)
    if variable.name not in cache:
        cache[variable.name] = _collect_dependencies(dataset, variable, include_keys=False)
    return cache[variable.name]


def _collect_dependencies(dataset: Dataset, variable: Variable, include_keys: bool) -> Dependencies:
    collector = _DependencyCollector(dataset, follow_joins=include_keys, include_keys=include_keys)
    visited = set()
    for template, derivation in dataset.get_derivations(variable):
        driver = template.driver if template else dataset.base
        if (id(derivation), driver) not in visited:
            visited.add((id(derivation), driver))
            collector.visit_tree(derivation, {driver}, is_value=True)
    return collector.dependencies


def _create_dependency_cache(_dataset: Dataset) -> dict[str, Dependencies]:
    return {}


def _create_non_key_dependency_cache(_dataset: Dataset) -> dict[str, Dependencies]:
    return {}


def find_dependencies(dataset: Dataset, root: object, driver: str | None) -> Dependencies:
    """Return the dependencies of the nodes in `root`, on the rows made from `driver`."""
    collector = _DependencyCollector(dataset)
    collector.visit_tree(root, {driver}, is_value=True)
    return collector.dependencies


def find_joined_inputs(dataset: Dataset, root: object, driver: str | None) -> Iterable[str]:
    """Return the inputs that `root` reads through their key, on the rows made from `driver`."""
    collector = _DependencyCollector(dataset)
    collector.visit_tree(root, {driver})
    return collector.dependencies.joins


def get_lookup_dependencies(dataset: Dataset, lookup: Lookup) -> Dependencies:
    """Return what the record selection and the steps of `lookup` depend on."""
    collector = _DependencyCollector(dataset)
    drivers: list[str | None] = [template.driver for template in dataset.templates]
    names = (RECORDS, *(step.name for step in lookup.steps))
    for driver in drivers or [dataset.base]:
        collector.visit_tree(tuple(Field(lookup.id, name, None) for name in names), {driver})
    return collector.dependencies


def get_row_dependencies(dataset: Dataset, include_grouping: bool = True) -> Dependencies:
    """Return what determines the rows of `dataset`: drivers, filters and grouping fields."""
    collector = _DependencyCollector(dataset)
    collector.visit_tree(dataset.filter, {dataset.base})
    for template in dataset.templates:
        group_by = template.group_by if include_grouping else ()
        selectors = (Field(template.driver, RECORDS, None), group_by, template.filter)
        collector.visit_tree(selectors, {template.driver})
    return collector.dependencies


def get_row_phase_variables(dataset: Dataset, template: RowTemplate) -> set[str]:
    """Return the variables that are evaluated with the rows of `template`, not after all rows."""
    roots = (
        *template.derivations.values(),
        template.filter,
        *dataset.get_cached(_find_self_lookup_columns),
    )
    return find_required_variables(dataset, template, roots, template.derivations)


def _find_self_lookup_columns(dataset: Dataset) -> list[Column]:
    """Return the variables that lookups read from `SELF`, the rows already built."""
    lookups = {name: lookup for name, lookup in dataset.lookups.items() if lookup.source == SELF}
    if not lookups:
        return []
    names = [
        node.name
        for nodes in dataset.nodes_by_owner.values()
        for node in nodes
        if isinstance(node, Field) and (node.source == SELF or node.source in lookups)
    ]
    names += [pair.field for lookup in lookups.values() for pair in _get_key_pairs(lookup.match)]
    return [Column(name, None) for name in dict.fromkeys(names) if name in dataset.variables]


def get_outer_sources(dataset: Dataset, lookup_id: str) -> Collection[str]:
    """Return the sources for each of whose records a step of another lookup reads `lookup_id`."""
    return dataset.get_cached(_index_outer_sources).get(lookup_id, ())


def _index_outer_sources(dataset: Dataset) -> dict[str, set[str]]:
    sources_by_lookup: dict[str, set[str]] = {}
    for outer in dataset.lookups.values():
        own_sources = {*filter(None, (outer.source, outer.paired_with))}
        read_sources = {node.source for node in walk_nodes(outer.steps) if type(node) is Field}
        for name in read_sources - own_sources:
            sources_by_lookup.setdefault(name, set()).update(own_sources)
    return sources_by_lookup


def find_required_variables(
    dataset: Dataset, template: RowTemplate, roots: Iterable[object], resolved: Collection[str] = ()
) -> set[str]:
    """Return the variables that `roots` depend on transitively, on the rows of `template`.

    The variables in `resolved` are included in the result, but their derivations are not visited.
    """

    def find_columns(root: object) -> Iterable[str]:
        collector = _DependencyCollector(dataset, follow_joins=False)
        collector.visit_tree(root, {template.driver})
        return collector.dependencies.columns

    def find_successors(name: str) -> Iterable[str]:
        if name in resolved:
            return ()
        return find_columns(template.get_derivation(dataset.variables[name]))

    direct_names = find_columns(tuple(roots))
    return {*resolved, *direct_names, *find_reachable(direct_names, find_successors)}


def depends_on_window(dataset: Dataset, template: RowTemplate | None, names: Iterable[str]) -> bool:
    """Return whether any variable in `names` depends on a window, on the rows of `template`."""

    def walk_derivation(name: str) -> Iterable[object]:
        variable = dataset.variables[name]
        return walk_nodes(template.get_derivation(variable) if template else variable.derivation)

    def find_successors(name: str) -> list[str]:
        return [node.name for node in walk_derivation(name) if isinstance(node, Column)]

    start_names = set(names)
    return any(
        isinstance(node, op.WindowOperation)
        for name in start_names.union(find_reachable(start_names, find_successors))
        for node in walk_derivation(name)
    )


class _DependencyCollector:
    """Accumulates `dependencies`. `is_value` is True where a node contributes to the result."""

    def __init__(
        self, dataset: Dataset, follow_joins: bool = True, include_keys: bool = True
    ) -> None:
        self.dependencies = Dependencies()
        self._dataset = dataset
        self._follow_joins = follow_joins
        self._include_keys = include_keys
        self._visited_lookup_fields: set[tuple[str, str, bool]] = set()

    def visit_tree(self, root: object, scope: _SourceScope, is_value: bool = False) -> None:
        """Add the dependencies of all nodes in `root`."""
        self._visit_uses(_list_uses(root, is_value, self._include_keys), scope)

    def _visit_uses(self, uses: Iterable[_Use], scope: _SourceScope) -> None:
        dependencies = self.dependencies
        for node, is_value, reduced_sources in uses:
            if type(node) is Field:
                field_scope = scope.union(reduced_sources) if reduced_sources else scope
                self._visit_field(node.source, node.name, field_scope, is_value)
            elif isinstance(node, Column):
                _add_dependency(dependencies.columns, node.name, is_value)
            elif isinstance(node, _KeyFields):
                self._visit_keys(node)
            elif isinstance(node, op.OdmItem):
                _add_dependency(dependencies.fields, (node.source, node.item), is_value)
                dependencies.odm_items |= {(node.source, node.item)}

    def _visit_field(self, source: str, name: str, scope: _SourceScope, is_value: bool) -> None:
        dataset = self._dataset
        if source == SELF:
            if name in dataset.variables:
                _add_dependency(self.dependencies.columns, name, is_value)
        elif source in dataset.lookups:
            if (source, name, is_value) not in self._visited_lookup_fields:
                self._visited_lookup_fields.add((source, name, is_value))
                self._visit_lookup_field(dataset.lookups[source], name, scope, is_value)
        elif source in dataset.inputs:
            _add_dependency(self.dependencies.fields, (source, name), is_value)
            if source not in scope and self._follow_joins and dataset.inputs[source].match:
                self.dependencies.joins[source] = None
                self._visit_cached_uses(scope, _list_join_uses, source)

    def _visit_lookup_field(
        self, lookup: Lookup, name: str, outer_scope: _SourceScope, is_value: bool
    ) -> None:
        scope = outer_scope | {lookup.source, lookup.paired_with}
        self._visit_cached_uses(scope, _list_lookup_field_uses, lookup.id, name, is_value)
        if lookup.id not in self.dependencies.lookups:
            self.dependencies.lookups[lookup.id] = None
            self._visit_cached_uses(scope, _list_lookup_selector_uses, lookup.id)

    def _visit_cached_uses(
        self, scope: _SourceScope, list_uses: Callable[..., list[_Use]], *arguments: object
    ) -> None:
        """Visit the uses of a lookup or a join, which are listed once for all of its readers."""
        cache = self._dataset.get_cached(_create_use_cache)
        key = (list_uses, self._include_keys, arguments)
        if (uses := cache.get(key)) is None:
            all_uses = list_uses(self._dataset, self._include_keys, *arguments)
            uses = cache[key] = tuple(dict.fromkeys(all_uses))
        self._visit_uses(uses, scope)

    def _visit_keys(self, keys: _KeyFields) -> None:
        # With `only_shared`, the spec does not declare which keys the source has.
        collector = _DependencyCollector(self._dataset) if keys.only_shared else self
        for name in keys.names:
            collector._visit_field(keys.source, name, {keys.source}, is_value=False)
        if keys.only_shared:
            self.dependencies.shared_keys |= dict.fromkeys(collector.dependencies.fields)


def _create_use_cache(_dataset: Dataset) -> dict[object, tuple[_Use, ...]]:
    return {}


def _list_uses(
    root: object, is_value: bool, include_keys: bool, reduced_sources: tuple[str | None, ...] = ()
) -> list[_Use]:
    """Return what `root` reads directly, in source order."""
    if not include_keys:
        if isinstance(root, op.Match):
            return []
        if isinstance(root, (op.Window, op.Aggregate)):
            root = replace(root, group_by=())
    uses: list[_Use] = []
    if is_value and type(root) is op.Aggregate and root.group_by:
        for name in reversed(get_child_fields(root)):
            children = (getattr(root, name),)
            uses += _list_uses(children, name != "group_by", include_keys, reduced_sources)
        return uses
    leaf_classes = _SELECTOR_AND_SCOPE_CLASSES if is_value else _KEYED_CLASSES
    for node in walk_nodes(root, leaf_classes):
        if type(node) not in leaf_classes:
            if isinstance(node, (Column, Field, op.OdmItem)):
                uses.append((node, is_value, reduced_sources))
        elif node is root:
            continue
        elif isinstance(node, op.Aggregate):
            uses += _list_uses(node, is_value, include_keys, (*reduced_sources, node.source))
            uses += _list_key_uses(node.source or "", node.match, include_keys)
        else:
            uses += _list_uses(node, False, include_keys, reduced_sources)
    return uses


def _list_key_uses(
    source: str, match: op.Match | None, include_keys: bool, step_names: Collection[str] = ()
) -> list[_Use]:
    """Return the use of the fields of `source` that `match` compares, except for `step_names`."""
    if match is None or not include_keys:
        return []
    names = tuple(pair.field for pair in match.pairs if pair.field not in step_names)
    return [(_KeyFields(source, names, match.only_shared), False, ())]


def _list_join_uses(dataset: Dataset, include_keys: bool, source: str) -> list[_Use]:
    match = dataset.inputs[source].match
    return _list_uses(match, False, include_keys) + _list_key_uses(source, match, include_keys)


def _list_lookup_field_uses(
    dataset: Dataset, include_keys: bool, lookup_id: str, name: str, is_value: bool
) -> list[_Use]:
    lookup = dataset.lookups[lookup_id]
    if not lookup.derives_field(name):
        return [(Field(lookup.source, name, None), is_value, ())]
    root = lookup.pivot.value if lookup.pivot else StepValue(name, None)
    return _list_uses_with_steps(root, lookup, is_value, include_keys)


def _list_lookup_selector_uses(dataset: Dataset, include_keys: bool, lookup_id: str) -> list[_Use]:
    lookup = dataset.lookups[lookup_id]
    step_names = {step.name for step in lookup.steps}
    pivot_name = lookup.pivot.name if lookup.pivot else None
    match = lookup.match if include_keys else None
    selectors = (match, lookup.selection, pivot_name, lookup.repeat, lookup.unknown)
    step_keys = tuple(
        StepValue(pair.field, None) for pair in _get_key_pairs(match) if pair.field in step_names
    )
    uses = _list_uses_with_steps((selectors, step_keys), lookup, False, include_keys)
    key_source = lookup.paired_with or lookup.source
    return uses + _list_key_uses(key_source, match, include_keys, step_names)


def _list_uses_with_steps(
    root: object, lookup: Lookup, is_value: bool, include_keys: bool
) -> list[_Use]:
    """Return the uses of `root`, and of those steps of `lookup` that it depends on."""
    uses = _list_uses(root, is_value, include_keys)
    required_steps = _find_step_names(root)
    for step in reversed(lookup.steps):
        if step.name in required_steps:
            uses += _list_uses(step, is_value, include_keys)
            required_steps |= _find_step_names(step)
    return uses


def _find_step_names(root: object) -> set[str]:
    return {node.name for node in walk_nodes(root) if isinstance(node, StepValue)}


def _get_key_pairs(match: op.Match | None) -> tuple[op.KeyPair, ...]:
    return match.pairs if match else ()


def _add_dependency[K](dependencies: dict[K, bool], key: K, is_value: bool) -> None:
    dependencies[key] = is_value or dependencies.get(key, False)
