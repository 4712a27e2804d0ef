"""Inlining of working variables, where that is shorter than naming and defining them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Set
from copy import replace
from graphlib import CycleError, TopologicalSorter
from typing import Any, NamedTuple

from ...common.graph import find_reachable
from ...model import operations as op
from ...model.base import walk_nodes
from ...model.dataset import SELF, Dataset, RowTemplate, Variable
from ...model.formulas import Column, Field
from ..dependencies import get_row_phase_variables, get_variable_dependencies
from .date_differences import get_inlined_expression, rewrite_epoch_difference
from .effects import (
    can_stop,
    can_stop_only_on_reads,
    is_phase_independent,
    is_untyped_copy,
    needs_conversion,
)
from .nodes import walk_inlined_nodes
from .operands import (
    MAX_RULE_SIZE,
    build_operand,
    estimate_operand_size,
    estimate_size,
    is_movable_rule,
    rewrite_extract_tests,
    rewrite_rounded_branches,
)
from .uses import Substitution, VariableUse, find_uses, substitute_uses

ROW_FILTER = ""
"""The owner of the templates' filters, where a variable's name denotes any other owner."""
MAX_LISTED_USERS = 3
_DEFINITION_OVERHEAD = 6
"""The effort of following a name to its definition, in words."""


class Elision(NamedTuple):
    """A working variable that no rule names, because all its users contain its expression."""

    users: tuple[str, ...]
    """The variables, or `ROW_FILTER`, whose rules contain it. At most `MAX_LISTED_USERS + 1`."""
    stops_before_filter: bool
    """Whether it can also stop the run on a row that is dropped before its user is computed."""
    keeps_definition: bool
    """Whether its own rule must stay, for a conversion or a stop that its users do not show."""


class SimplifiedDataset(NamedTuple):
    dataset: Dataset
    """Has the variables, lookups and templates of the original, with the same values and stops."""
    elisions: Mapping[str, Elision] = frozendict()
    """The working variables that no rule names any longer."""
    rewritten_names: Set[str] = frozenset()
    """The variables that have a derivation other than the original one."""


class _Inlining(NamedTuple):
    substitutions: list[Substitution]
    growth: int
    """The number of words that `substitutions` add to the rule."""


class _Site:
    """One derivation or template filter, and the templates on whose rows it is evaluated."""

    def __init__(self, owner: str, root: Any, dataset: Dataset) -> None:
        self.owner = owner
        self.root = self.original_root = root
        self.templates: list[RowTemplate | None] = []
        self.uses = find_uses(root, dataset.working_variables)
        """The uses of working variables in `original_root`, by name."""


def inline_working_variables(dataset: Dataset) -> SimplifiedDataset:
    if not dataset.working_variables or dataset.unknown:
        return SimplifiedDataset(dataset)
    return _Inliner(dataset).inline_variables()


class _Inliner:
    def __init__(self, dataset: Dataset) -> None:
        self._dataset = dataset
        self._sites_by_owner: dict[str, list[_Site]] = defaultdict(list)
        self._sites_by_template: dict[tuple[str, int], _Site] = {}
        self._use_counts: dict[str, dict[str, int]] = defaultdict(dict)
        """By working variable and user, the most uses in one of the user's sites."""
        for site in self._collect_sites():
            self._sites_by_owner[site.owner].append(site)
            for template in site.templates:
                self._sites_by_template[site.owner, id(template)] = site
            for name, uses in site.uses.items():
                counts = self._use_counts[name]
                counts[site.owner] = max(counts.get(site.owner, 0), len(uses))
        self._total_use_counts = {
            name: sum(counts.values()) for name, counts in self._use_counts.items()
        }
        self._named_variables = _find_externally_named_variables(dataset)
        self._stopping_templates: dict[str, list[RowTemplate | None]] = {}
        self._row_phase_names: dict[int, set[str]] = {}
        self._stops_before_filter: set[str] = set()
        self._kept_definitions: set[str] = set()
        self._rewritten_owners: set[str] = set()
        self._operand_definitions: dict[tuple[str, int], bool] = {}

    def inline_variables(self) -> SimplifiedDataset:
        graph = {
            owner: dict.fromkeys([*site.uses for site in sites])
            for owner, sites in self._sites_by_owner.items()
        }
        try:
            owners = list(TopologicalSorter(graph).static_order())
        except CycleError:  # A variable can read its own earlier rows; it has no finite expansion.
            return SimplifiedDataset(self._dataset)
        for owner in owners:
            if names := graph.get(owner):
                self._inline_into_owner(owner, names)
        return SimplifiedDataset(
            self._build_dataset(), self._find_elisions(owners), self._rewritten_owners
        )

    def _collect_sites(self) -> Iterator[_Site]:
        dataset = self._dataset
        for variable in dataset.variables.values():
            sites: dict[int, _Site] = {}
            for template, derivation in dataset.get_derivations(variable):
                if id(derivation) not in sites:
                    sites[id(derivation)] = _Site(variable.name, derivation, dataset)
                sites[id(derivation)].templates.append(template)
            yield from sites.values()
        for template in dataset.templates:
            site = _Site(ROW_FILTER, template.filter, dataset)
            site.templates.append(template)
            yield site

    def _inline_into_owner(self, owner: str, names: Iterable[str]) -> None:
        """`names` are the working variables that `owner` uses."""
        stop_preserving_names = {name for name in names if self._preserves_stops(name, owner)}
        for site in self._sites_by_owner[owner]:
            if site.uses:
                self._inline_into_site(site, stop_preserving_names)
            if site.root is not site.original_root:
                self._rewritten_owners.add(owner)

    def _inline_into_site(self, site: _Site, stop_preserving_names: set[str]) -> None:
        substitutions: list[Substitution] = []
        inlined_classes = set()
        total_growth = 0
        for name, uses in site.uses.items():
            preserves_stops = name in stop_preserving_names
            is_candidate = preserves_stops or self._stops_only_on_reads(name)
            derivation = self._find_movable_derivation(name, site) if is_candidate else None
            if derivation is None:
                self._named_variables.add(name)
                continue
            if preserves_stops and self._is_sole_copy(name, derivation, site):
                site.root = replace(derivation, at=site.root.at)
                return
            inlining = self._plan_inlining(name, derivation, uses)
            if inlining is None or (
                inlining.growth > 0
                and estimate_size(site.root) + total_growth + inlining.growth > MAX_RULE_SIZE
            ):
                self._named_variables.add(name)
                continue
            substitutions += inlining.substitutions
            inlined_classes.add(type(derivation.expression))
            total_growth += inlining.growth
            if is_untyped_copy(derivation) or not preserves_stops:
                self._kept_definitions.add(name)
        if substitutions:
            site.root = substitute_uses(site.root, substitutions)
        if op.Extract in inlined_classes:
            site.root = rewrite_extract_tests(site.root)
        if op.Case in inlined_classes:
            site.root = rewrite_rounded_branches(site.root)
        if isinstance(site.root, op.Derivation):
            site.root = rewrite_epoch_difference(site.root, get_inlined_expression)

    def _preserves_stops(self, name: str, owner: str) -> bool:
        """Return whether `owner` evaluates the variable `name` on each row on which it can stop."""
        if name not in self._stopping_templates:
            variable_type = self._dataset.variables[name].type
            self._stopping_templates[name] = [
                template
                for site in self._sites_by_owner[name]
                for template in site.templates
                if can_stop(site.root, variable_type, template)
            ]
        for template in self._stopping_templates[name]:
            site = self._sites_by_template.get((owner, id(template)))
            if site is None or all(use.is_conditional for use in site.uses.get(name, ())):
                return False
        return True

    def _stops_only_on_reads(self, name: str) -> bool:
        """Return whether the variable `name` can stop only where it reads or copies a field."""
        variable_type = self._dataset.variables[name].type
        return all(
            is_untyped_copy(site.root) or can_stop_only_on_reads(site.root, variable_type)
            for site in self._sites_by_owner[name]
        )

    def _find_movable_derivation(self, name: str, site: _Site) -> op.Derivation | None:
        """Return the derivation of `name`, if it has the same value when evaluated at `site`."""
        variable = self._dataset.variables[name]
        named_uses = [use for use in site.uses[name] if use.requires_name]
        if variable.checks or not all(map(_is_window_sort_term, named_uses)):
            return None
        derivation = None
        for template in site.templates:
            definition = self._sites_by_template.get((name, id(template)))
            if definition is None or (derivation and definition.root != derivation):
                return None
            derivation = definition.root
            if named_uses and not is_untyped_copy(derivation):
                return None
            if self._changes_phase(name, site.owner, template):
                if not is_phase_independent(derivation.expression, template):
                    return None
                if template and _advances_columns(name, derivation, template):
                    return None
                if template and template.filter and can_stop(derivation, variable.type, template):
                    self._stops_before_filter.add(name)
        return derivation

    def _changes_phase(self, name: str, owner: str, template: RowTemplate | None) -> bool:
        """Return whether inlining `name` into `owner` can defer it to after row construction."""
        row_phase_names = self._get_row_phase_names(template)
        if name not in row_phase_names:
            return False
        if owner != ROW_FILTER and owner not in row_phase_names:
            return True
        # A column's derivation is evaluated early only for as long as an early user names it.
        is_template_derivation = template is not None and name in template.derivations
        has_other_users = len(self._use_counts[name]) > 1 or name in self._named_variables
        return has_other_users and not is_template_derivation

    def _get_row_phase_names(self, template: RowTemplate | None) -> set[str]:
        if id(template) not in self._row_phase_names:
            dataset = self._dataset
            names = (
                get_row_phase_variables(dataset, template)
                if template
                else _find_key_inputs(dataset)
            )
            self._row_phase_names[id(template)] = names
        return self._row_phase_names[id(template)]

    def _is_sole_copy(self, name: str, derivation: op.Derivation, site: _Site) -> bool:
        """Return whether `site` only copies `name`, so that it can take over `derivation`."""
        variables = self._dataset.variables
        return (
            isinstance(site.uses[name][0].parent, op.Derivation)
            and site.root.unconvertible is None
            and variables[name].type == variables[site.owner].type
            and self._total_use_counts[name] == 1
            and name not in self._named_variables
            and is_movable_rule(derivation.expression)
        )

    def _plan_inlining(
        self, name: str, derivation: op.Derivation, uses: list[VariableUse]
    ) -> _Inlining | None:
        """Return how `derivation` replaces `uses`, or None if `name` must stay."""
        if not self._can_be_operand(name, derivation):
            return None
        substitutions = []
        growth = 0
        for use in uses:
            operand = build_operand(use, derivation.expression)
            if operand is None:
                return None
            size = estimate_operand_size(operand)
            if (size - 1) * self._total_use_counts[name] > size + _DEFINITION_OVERHEAD:
                return None
            substitutions.append((use, operand))
            growth += size - 1
        return _Inlining(substitutions, growth)

    def _can_be_operand(self, name: str, derivation: op.Derivation) -> bool:
        """Return whether an operand can show the conversion of `derivation`, if it has one."""
        key = (name, id(derivation))
        if key not in self._operand_definitions:
            is_converted = needs_conversion(derivation, self._dataset.variables[name].type)
            self._operand_definitions[key] = is_untyped_copy(derivation) or not is_converted
        return self._operand_definitions[key]

    def _build_dataset(self) -> Dataset:
        dataset = self._dataset
        if not self._rewritten_owners:
            return dataset
        variables = {
            name: self._build_variable(variable) if name in self._rewritten_owners else variable
            for name, variable in dataset.variables.items()
        }
        templates = tuple(map(self._build_template, dataset.templates))
        return replace(dataset, variables=variables, templates=templates)

    def _build_variable(self, variable: Variable) -> Variable:
        for site in self._sites_by_owner[variable.name]:
            template = site.templates[0]
            if site.uses and (template is None or variable.name not in template.derivations):
                return replace(variable, derivation=site.root)
        return variable

    def _build_template(self, template: RowTemplate) -> RowTemplate:
        def get_root(owner: str) -> Any:
            return self._sites_by_template[owner, id(template)].root

        derivations = frozendict({name: get_root(name) for name in template.derivations})
        return replace(template, filter=get_root(ROW_FILTER), derivations=derivations)

    def _find_elisions(self, owners: list[str]) -> dict[str, Elision]:
        """`owners` lists each working variable before its users."""
        elisions: dict[str, Elision] = {}
        for name in reversed(owners):
            if name in self._use_counts and name not in self._named_variables:
                users = dict.fromkeys(
                    *(elisions[user].users if user in elisions else (user,))
                    for user in self._use_counts[name]
                )
                listed_users = tuple(users)[: MAX_LISTED_USERS + 1]
                elisions[name] = Elision(
                    listed_users, name in self._stops_before_filter, name in self._kept_definitions
                )
        return elisions


def _is_window_sort_term(use: VariableUse) -> bool:
    return use.is_in_window and isinstance(use.parent, op.OrderTerm)


def _advances_columns(name: str, derivation: op.Derivation, template: RowTemplate) -> bool:
    """Return whether the variable `name` makes `template` evaluate a column's derivation early."""
    return name in template.derivations and any(
        type(node) is Column and node.name not in template.derivations
        for node in walk_inlined_nodes(derivation)
    )


def _find_externally_named_variables(dataset: Dataset) -> set[str]:
    """Return the variables that are read other than by a derivation or a template's filter."""
    roots = (
        dataset.inputs,
        dataset.lookups,
        dataset.filter,
        dataset.output,
        tuple(check for _, check in dataset.get_all_checks()),
        tuple((template.group_by, template.unknown) for template in dataset.templates),
    )
    names = {node.name for node in walk_nodes(roots) if isinstance(node, Column)}
    lookups = [
        lookup for lookup in dataset.lookups.values() if SELF in (lookup.source, lookup.paired_with)
    ]
    if lookups:
        names |= {
            *(node.name for node in nodes if isinstance(node, Field))
            for nodes in dataset.nodes_by_owner.values()
        }
        names |= {pair.field for lookup in lookups if lookup.match for pair in lookup.match.pairs}
    return names


def _find_key_inputs(dataset: Dataset) -> set[str]:
    """Return the variables that a dataset without templates evaluates on each base record."""

    def find_columns(name: str) -> dict[str, bool]:
        return get_variable_dependencies(dataset, dataset.variables[name]).columns

    return {*dataset.keys, *find_reachable(dataset.keys, find_columns)}
