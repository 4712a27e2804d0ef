"""The nodes in which version 2 of the graph differs from version 1.

As in `graph.py`, the arguments of each `hash_values` and `hash_rule` call are a persisted format.
"""

from collections.abc import Callable, Iterator, Sequence
from copy import replace
from functools import cached_property
from operator import attrgetter
from typing import Self

from ...model.dataset import SELF, Dataset, Input, RowTemplate
from ...model.formulas import Column
from ...model.project import Project
from .graph import FingerprintGraph, NodeKey, get_row_rule
from .serializer import RuleTraits, SerializerV2
from .transitive_hash import HashNode


class FingerprintGraphV2(FingerprintGraph):
    """Covers the order of rows in separate nodes, on which only order-sensitive rules depend."""

    serializer_class = SerializerV2

    def __init__(
        self,
        project: Project,
        dataset: Dataset,
        find_producer_graphs: Callable[[Input], Sequence[Self]],
        codelist_nodes: dict[int, HashNode[NodeKey]],
    ) -> None:
        """`codelist_nodes` is a cache by object identity, which all graphs share."""
        super().__init__(project, dataset, find_producer_graphs)
        self._codelist_nodes = codelist_nodes

    def build_values_node(self, name: str, template_id: str = "") -> HashNode[NodeKey]:
        """Return a node whose digest is that of the rule, followed by the type."""
        dataset = self.dataset
        variable = dataset.variables[name]
        templates = (
            [dataset.templates_by_id[template_id]] if template_id else self._sorted_templates
        )
        derivations = [template.get_derivation(variable) for template in templates]
        parameters = []
        if derivations and derivations.count(derivations[0]) < len(derivations):
            # The sheets label the derivation of each template with the template's parameter.
            parameters = [template.parameter for template in templates]
        else:
            derivations = derivations[:1] or [variable.derivation]
        digest, traits = self.serializer.hash_rule("values", name, derivations, parameters)
        keys = self._get_rule_keys(variable, template_id, traits)
        if templates and SELF in traits.ordered_sources:
            keys.append((self.build_phase_node, name))
        return HashNode(digest + variable.type, keys)

    def build_rows_node(self) -> HashNode[NodeKey]:
        dataset = self.dataset
        if not dataset.templates:
            return super().build_rows_node()
        row_rules = [get_row_rule(template) for template in self._sorted_templates]
        digest = self.serializer.hash_values("rows", row_rules, dataset.filter, dataset.unknown)
        build = self.build_template_rows_node
        return HashNode(digest, [(build, template.id) for template in dataset.templates])

    def build_template_rows_node(self, template_id: str) -> HashNode[NodeKey]:
        node = super().build_template_rows_node(template_id)
        if self.dataset.templates_by_id[template_id].driver != SELF:
            return node
        return replace(node, local=[*node.local, *self._get_order_keys(SELF)])

    def build_phase_node(self, name: str) -> HashNode[NodeKey]:
        """Cover the templates that evaluate `name` early, when a window has only their rows."""
        is_early = [
            name in self._get_row_phase_variables(template.id)
            for template in self._sorted_templates
        ]
        return HashNode(self.serializer.hash_values("phase", is_early))

    def build_order_node(self, source: str) -> HashNode[NodeKey]:
        """Cover the order of the records of `source`: an input, a lookup or SELF."""
        dataset = self.dataset
        if source in dataset.inputs:
            upstream = [
                (graph.build_output_order_node,) for graph in self._get_producer_graphs(source)
            ]
            digest = self.serializer.hash_values("input order", source)
            return HashNode(digest, self._get_source_keys(source), upstream)
        if lookup := dataset.lookups.get(source):
            keys = self._get_order_keys(lookup.source, lookup.paired_with)
            return HashNode(self.serializer.hash_values("lookup order", source), keys)
        ranks = {template.id: rank for rank, template in enumerate(self._sorted_templates)}
        permutation = [ranks[template.id] for template in dataset.templates]
        keys = self._get_order_keys(dataset.base, *map(attrgetter("driver"), dataset.templates))
        return HashNode(self.serializer.hash_values("order", permutation), keys)

    def build_output_order_node(self) -> HashNode[NodeKey]:
        """Cover the values that the output is sorted by, and the order of ties."""
        keys = [
            (self.build_values_node, term.variable.name)
            for term in self.dataset.output.order
            if isinstance(term.variable, Column)
        ]
        digest = self.serializer.hash_values("output order")
        return HashNode(digest, keys + self._get_order_keys(SELF))

    def build_join_node(self, input_name: str) -> HashNode[NodeKey]:
        node = super().build_join_node(input_name)
        match = self.dataset.inputs[input_name].match
        if not (match and match.only_shared):
            return node
        keys = [*self._get_field_keys(input_name, pair.field) for pair in match.pairs]
        return replace(node, local=keys)

    def build_input_node(self, input_name: str) -> HashNode[NodeKey]:
        """Return a node that is marked with its key if the input has a producer."""
        node = super().build_input_node(input_name)
        if not node.upstream:
            return node
        return replace(node, marks=frozenset({(self.build_input_node, input_name)}))

    def build_field_node(self, input_name: str, name: str) -> HashNode[NodeKey]:
        node = super().build_field_node(input_name, name)
        if name != self.dataset.inputs[input_name].ordinal:
            return node
        return replace(node, local=[*node.local, *self._get_order_keys(input_name)])

    def build_codelist_node(self, codelist_id: str) -> HashNode[NodeKey]:
        """Hash a codelist once for all datasets of its project."""
        codelist = self.project.codelists.get(codelist_id)
        if id(codelist) not in self._codelist_nodes:
            self._codelist_nodes[id(codelist)] = super().build_codelist_node(codelist_id)
        return self._codelist_nodes[id(codelist)]

    def _get_trait_keys(self, traits: RuleTraits) -> Iterator[NodeKey]:
        yield from self._get_order_keys(*traits.ordered_sources)
        if traits.reads_self:
            yield from self._get_order_keys(SELF)
        for source, name in traits.shared_keys:
            yield from self._get_field_keys(source, name)

    def _get_order_keys(self, *sources: str | None) -> list[NodeKey]:
        return [(self.build_order_node, source) for source in sources if source]

    def _get_field_keys(self, source: str | None, name: str) -> list[NodeKey]:
        """Return the keys of the field `name` in the inputs or rows that `source` is made from."""
        dataset = self.dataset
        if source in dataset.inputs:
            return [(self.build_field_node, source, name)]
        if source in dataset.lookups:
            lookup = dataset.lookups[source]
            return [
                *self._get_field_keys(side, name) for side in (lookup.source, lookup.paired_with)
            ]
        if source == SELF and name in dataset.variables:
            return [(self.build_values_node, name)]
        return []

    @cached_property
    def _sorted_templates(self) -> list[RowTemplate]:
        return sorted(self.dataset.templates, key=attrgetter("id"))
