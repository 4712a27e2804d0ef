"""The dependency graph of a study's variables, across datasets."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from ..common.graph import find_reachable
from ..model.dataset import Dataset, Variable
from ..model.formulas import RECORDS
from ..model.study import Study
from .dependencies import Dependencies, get_row_dependencies, get_variable_dependencies


class LineageNode(NamedTuple):
    """A variable of a dataset or, if `external`, a field of an input that no spec produces."""

    dataset: str
    name: str
    external: bool = False

    def __str__(self) -> str:
        if self.name == RECORDS:
            return f"{self.dataset} records"
        return f"{self.dataset}.{self.name}"


LineageEdges = dict[LineageNode, bool]
"""Adjacent nodes: True for a value dependency, False for a condition, a key or a sort order."""


class Lineage:
    """The graph of one study. Edges are computed on demand and cached."""

    def __init__(self, study: Study) -> None:
        self._study = study
        self._source_cache: dict[LineageNode, LineageEdges] = {}

    def get_sources(self, node: LineageNode) -> LineageEdges:
        """Return the direct dependencies of `node`, with joins and lookups resolved to fields."""
        if node not in self._source_cache:
            self._source_cache[node] = self._compute_sources(node)
        return self._source_cache[node]

    def find_variable_sources(self, dataset: Dataset, variable: Variable) -> LineageEdges:
        """Return what `get_sources` does for `variable`, without caching it."""
        return self._build_edges(dataset, get_variable_dependencies(dataset, variable))

    def get_row_sources(self, dataset_name: str, include_grouping: bool = True) -> LineageEdges:
        """Return the nodes that determine which rows the dataset `dataset_name` has."""
        dataset = self._study.datasets[dataset_name]
        return self._build_edges(dataset, get_row_dependencies(dataset, include_grouping))

    def get_dependents(self, node: LineageNode) -> LineageEdges:
        """Return the variables that depend directly on `node`."""
        return self._dependents.get(node, {})

    def find_upstream(self, nodes: Iterable[LineageNode]) -> list[LineageNode]:
        """Return the transitive dependencies of `nodes`, nearest first."""
        return find_reachable(nodes, self.get_sources)

    @cached_property
    def _dependents(self) -> dict[LineageNode, LineageEdges]:
        dependents: dict[LineageNode, LineageEdges] = {}
        for dataset in self._study.datasets.values():
            for name in dataset.variables:
                dependent = LineageNode(dataset.name, name)
                for source, is_value_dependency in self.get_sources(dependent).items():
                    dependents.setdefault(source, {})[dependent] = is_value_dependency
        return dependents

    def _compute_sources(self, node: LineageNode) -> LineageEdges:
        if node.external:
            return {}
        dataset = self._study.datasets[node.dataset]
        variable = dataset.variables.get(node.name)
        if variable is None:
            return {}
        return self.find_variable_sources(dataset, variable)

    def _build_edges(self, dataset: Dataset, dependencies: Dependencies) -> LineageEdges:
        edges = {
            LineageNode(dataset.name, name): is_value_dependency
            for name, is_value_dependency in dependencies.columns.items()
        }
        for (input_name, field_name), is_value_dependency in dependencies.fields.items():
            node = self._resolve_field(dataset, input_name, field_name)
            edges[node] = is_value_dependency or edges.get(node, False)
        return edges

    def _resolve_field(self, dataset: Dataset, input_name: str, field_name: str) -> LineageNode:
        """Return the variable of another dataset that produces the field, or an external node."""
        producer = self._study.find_producer(dataset.inputs[input_name])
        if (
            producer
            and producer.name != dataset.name
            and (field_name == RECORDS or field_name in producer.variables)
        ):
            return LineageNode(producer.name, field_name)
        return LineageNode(input_name, field_name, external=True)
