"""The dependency graph that fingerprints are computed over, in version 1.

The arguments of each `hash_values` and `hash_rule` call are a persisted format, in their order.
The first is a tag that keeps different kinds of node distinct: never rename it.
"""

from collections.abc import Callable, Iterable, Sequence
from copy import replace
from functools import cached_property
from typing import Self

from ...analysis.dependencies import (
    Dependencies,
    depends_on_window,
    find_dependencies,
    get_row_dependencies,
    get_row_phase_variables,
    get_variable_dependencies,
)
from ...model.dataset import SELF, Dataset, Input, RowTemplate, Variable
from ...model.metadata import ItemMetadata
from ...model.project import Project
from .serializer import NO_TRAITS, CanonicalSerializer, RuleTraits
from .transitive_hash import HashNode

type NodeKey = tuple[Callable[..., HashNode[NodeKey]], *tuple[str, ...]]
"""The bound method of a `FingerprintGraph` that builds the node, followed by its arguments."""


def build_node(key: NodeKey) -> HashNode[NodeKey]:
    return key[0](*key[1:])


class FingerprintGraph:
    """Builds the nodes of one dataset. An empty `template_id` stands for all rows."""

    serializer_class = CanonicalSerializer

    def __init__(
        self,
        project: Project,
        dataset: Dataset,
        find_producer_graphs: Callable[[Input], Sequence[Self]],
    ) -> None:
        self.project = project
        self.dataset = dataset
        self.serializer = self.serializer_class(project, dataset)
        self.all_rows_key: NodeKey = (self.build_rows_node,)
        self._find_producer_graphs = find_producer_graphs
        self._producer_graphs: dict[str, list[Self]] = {}
        self._row_phase_variables: dict[str, set[str]] = {}

    # Nodes that reviewers approve

    def build_dataset_node(self) -> HashNode[NodeKey]:
        codelists = {name: self.project.codelists.get(name) for name in self.dataset.codelist_uses}
        keys = [(self.build_variable_node, name) for name in self.dataset.variables]
        return HashNode(self.hash_dataset(codelists), keys)

    def hash_dataset(self, codelists: object) -> str:
        """Return the digest of the declarations that belong to no variable, and of `codelists`."""
        dataset = self.dataset
        return self.serializer.hash_values(
            "dataset",
            dataset.name,
            dataset.keys,
            dataset.output,
            dataset.metadata,
            dataset.checks,
            dataset.annotations,
            dataset.inputs,
            dataset.lookups,
            {name: (source.types, source.match) for name, source in dataset.inputs.items()},
            {name: lookup.checks for name, lookup in dataset.lookups.items()},
            codelists,
            [template.id for template in dataset.templates],
        )

    def build_variable_node(self, name: str) -> HashNode[NodeKey]:
        """Cover the values and metadata of `name`, but not the metadata of its dependencies."""
        variable = self.dataset.variables[name]
        digest = self.serializer.hash_values(
            "variable", self.dataset.model, variable.label, *self.list_variable_attributes(variable)
        )
        keys = [(self.build_values_node, name), self.all_rows_key]
        return HashNode(digest, keys + self.get_variable_codelist_keys(variable))

    def list_variable_attributes(self, variable: Variable) -> tuple[object, ...]:
        """Return what an approval of `variable` covers, other than its label, type and rule."""
        is_working = variable.name in self.dataset.working_variables
        return (
            variable.metadata,
            variable.value_level,
            variable.checks,
            variable.annotations,
            None if is_working else self._get_output_format(variable),
        )

    def build_template_node(self, template_id: str) -> HashNode[NodeKey]:
        keys: list[NodeKey] = [(self.build_template_rows_node, template_id)]
        keys += self.get_template_variable_keys(template_id)
        return HashNode(self.serializer.hash_values("template", template_id), keys)

    # Their dependencies

    def build_values_node(self, name: str, template_id: str = "") -> HashNode[NodeKey]:
        """Cover the derivation of the variable `name` on the rows of `template_id`."""
        dataset = self.dataset
        variable = dataset.variables[name]
        if template_id:
            derivation = dataset.templates_by_id[template_id].get_derivation(variable)
            derivations = [derivation] if derivation else []
        else:
            derivations = [derivation for _, derivation in dataset.get_derivations(variable)]
        if all(derivation == derivations[0] for derivation in derivations[1:]):
            derivations, parameters = derivations[:1], []
        else:
            # The sheets label the derivation of each template with the template's parameter.
            parameters = [template.parameter for template in dataset.templates]
        digest, traits = self.serializer.hash_rule(
            "values", name, variable.type, derivations, parameters
        )
        return HashNode(digest, self._get_rule_keys(variable, template_id, traits))

    def build_rows_node(self) -> HashNode[NodeKey]:
        """Cover the rules that determine which rows the dataset has."""
        dataset = self.dataset
        if dataset.templates:
            row_rules = [get_row_rule(template) for template in dataset.templates]
            build = self.build_template_rows_node
            return HashNode(
                self.serializer.hash_values("rows", row_rules, dataset.unknown),
                [(build, template.id) for template in dataset.templates],
            )
        key_names = () if depends_on_window(dataset, None, dataset.keys) else dataset.keys
        digest, traits = self.serializer.hash_rule(
            "rows", dataset.base, dataset.filter, key_names, dataset.unknown
        )
        dependencies = get_row_dependencies(dataset)
        dependencies.columns.update(dict.fromkeys(key_names, False))
        keys = self.get_dependency_keys(dependencies, traits=traits)
        return HashNode(digest, [*keys, *self._get_source_keys(dataset.base)])

    def build_template_rows_node(self, template_id: str) -> HashNode[NodeKey]:
        template = self.dataset.templates_by_id[template_id]
        dataset = replace(self.dataset, templates=(template,))
        digest, traits = self.serializer.hash_rule(
            "made", get_row_rule(template), dataset.filter, dataset.unknown
        )
        keys = self.get_dependency_keys(get_row_dependencies(dataset), template_id, traits)
        return HashNode(digest, [*keys, *self._get_source_keys(template.driver)])

    def build_lookup_node(self, name: str) -> HashNode[NodeKey]:
        lookup = self.dataset.lookups[name]
        keys = self._get_source_keys(lookup.source) + self._get_source_keys(lookup.paired_with)
        digest, traits = self.serializer.hash_rule("lookup", lookup)
        return HashNode(digest, [*keys, *self._get_trait_keys(traits)])

    def build_join_node(self, input_name: str) -> HashNode[NodeKey]:
        match = self.dataset.inputs[input_name].match
        return HashNode(self.serializer.hash_values("join", input_name, match))

    def build_input_node(self, input_name: str) -> HashNode[NodeKey]:
        digest = self.serializer.hash_values("records", self.dataset.inputs[input_name])
        keys = [(graph.build_output_file_node,) for graph in self._get_producer_graphs(input_name)]
        return HashNode(digest, upstream=keys)

    def build_field_node(self, input_name: str, name: str) -> HashNode[NodeKey]:
        declared_type = self.dataset.inputs[input_name].types.get(name)
        digest = self.serializer.hash_values("field", input_name, name, declared_type)
        keys = [(self.build_input_node, input_name)]
        column_keys = [
            (graph.build_output_column_node, name)
            for graph in self._get_producer_graphs(input_name)
            if name in graph.dataset.variables
        ]
        return HashNode(digest, keys, column_keys)

    def build_output_file_node(self) -> HashNode[NodeKey]:
        """Cover the rows as another dataset reads them, whose ties the row order resolves."""
        digest = self.serializer.hash_values("file", self.dataset.output.order)
        return HashNode(digest, [self.all_rows_key])

    def build_output_column_node(self, name: str) -> HashNode[NodeKey]:
        output_format = self._get_output_format(self.dataset.variables[name])
        digest = self.serializer.hash_values("written", output_format)
        return HashNode(digest, [(self.build_values_node, name)])

    def build_codelist_node(self, codelist_id: str) -> HashNode[NodeKey]:
        codelist = self.project.codelists.get(codelist_id)
        return HashNode(self.serializer.hash_values("codelist", codelist))

    def get_variable_codelist_keys(self, variable: Variable) -> list[NodeKey]:
        if not (variable.metadata.codelist or variable.value_level):
            return []
        entry_metadata = [entry.metadata for entry in variable.value_level]
        return self.get_codelist_keys([variable.metadata, *entry_metadata])

    def get_codelist_keys(self, items: Iterable[ItemMetadata]) -> list[NodeKey]:
        return [(self.build_codelist_node, item.codelist) for item in items if item.codelist]

    def get_template_variable_keys(self, template_id: str) -> list[NodeKey]:
        return self._get_variable_keys(self._template_variables, template_id)

    def get_dependency_keys(
        self, dependencies: Dependencies, template_id: str = "", traits: RuleTraits = NO_TRAITS
    ) -> list[NodeKey]:
        """Return the keys of the `dependencies` of a rule on the rows of `template_id`."""
        if template_id and (traits.reads_self or self._has_self_source(dependencies, template_id)):
            # SELF holds the rows that other templates have built.
            return [self.all_rows_key, *self.get_dependency_keys(dependencies, "", traits)]
        keys = self._get_variable_keys(dependencies.columns, template_id)
        for input_name, name in dependencies.fields:
            keys.append((self.build_field_node, input_name, name))
        for name in dependencies.lookups:
            keys.append((self.build_lookup_node, name))
        for input_name in dependencies.joins:
            keys.append((self.build_join_node, input_name))
        if traits is not NO_TRAITS:
            keys += self._get_trait_keys(traits)
        return keys

    def _get_rule_keys(
        self, variable: Variable, template_id: str, traits: RuleTraits
    ) -> list[NodeKey]:
        """Return the keys of the dependencies of `variable` on the rows of `template_id`."""
        if template_id:
            template = self.dataset.templates_by_id[template_id]
            derivation = template.get_derivation(variable)
            dependencies = find_dependencies(self.dataset, derivation, template.driver)
        else:
            dependencies = get_variable_dependencies(self.dataset, variable)
        return self.get_dependency_keys(dependencies, template_id, traits)

    def _get_trait_keys(self, traits: RuleTraits) -> Iterable[NodeKey]:
        """Return the keys of the implicit dependencies in `traits`. Version 1 covers none."""
        return ()

    def _has_self_source(self, dependencies: Dependencies, template_id: str) -> bool:
        """Return whether SELF drives the template or is a source of a lookup in `dependencies`."""
        if self.dataset.templates_by_id[template_id].driver == SELF:
            return True
        for name in dependencies.lookups:
            lookup = self.dataset.lookups[name]
            if SELF in (lookup.source, lookup.paired_with):
                return True
        return False

    def _get_variable_keys(self, names: Iterable[str], template_id: str) -> list[NodeKey]:
        """Return the keys that the values of `names` on the rows of `template_id` depend on."""
        build = self.build_values_node
        if not template_id:
            return [(build, name) for name in names]
        keys: list[NodeKey] = []
        for name in names:
            if name in self._get_row_phase_variables(template_id):
                keys.append((build, name, template_id))
            else:
                keys += [(build, name), self.all_rows_key]
        return keys

    def _get_row_phase_variables(self, template_id: str) -> set[str]:
        if template_id not in self._row_phase_variables:
            template = self.dataset.templates_by_id[template_id]
            self._row_phase_variables[template_id] = get_row_phase_variables(self.dataset, template)
        return self._row_phase_variables[template_id]

    def _get_source_keys(self, source: str | None) -> list[NodeKey]:
        if source is None:
            return []
        if source in self.dataset.lookups:
            return [(self.build_lookup_node, source)]
        if source in self.dataset.inputs:
            return [(self.build_input_node, source)]
        return []

    def _get_producer_graphs(self, input_name: str) -> list[Self]:
        """Return the graphs of the other datasets that write the input `input_name`."""
        if input_name not in self._producer_graphs:
            graphs = self._find_producer_graphs(self.dataset.inputs[input_name])
            self._producer_graphs[input_name] = [graph for graph in graphs if graph is not self]
        return self._producer_graphs[input_name]

    def _get_output_format(self, variable: Variable) -> tuple[int | None, str | None]:
        """Return the decimal count and the missing-value text that `variable` is written with."""
        output = self.dataset.output
        decimals = output.decimals if variable.type == "float" else None
        return decimals, output.missing_text

    @cached_property
    def _template_variables(self) -> set[str]:
        """The names of the variables that at least one row template derives."""
        return {*template.derivations for template in self.dataset.templates}


def get_row_rule(template: RowTemplate) -> tuple[object, ...]:
    """Return the attributes of `template` that determine which rows it creates."""
    return template.driver, template.group_by, template.filter, template.unknown
