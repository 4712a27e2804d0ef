"""The variables that a change may affect, through rules, lookups and the choice of rows."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property

from ..analysis.dependencies import Dependencies, get_row_dependencies, get_variable_dependencies
from ..analysis.lineage import Lineage, LineageNode
from ..common.graph import find_reachable
from ..model.dataset import Dataset
from ..model.formulas import RECORDS
from ..model.operations import Decode
from ..model.study import Study
from .changes import Change
from .compare import find_function_callers

_ROWS_AFFECTED = "which rows it has, and so any variable"


class ImpactAnalyzer:
    """Follows changes through the lineage of the new version of a study."""

    def __init__(self, study: Study) -> None:
        self._study = study
        self._lineage = Lineage(study)
        self._get_successors = cache(self._list_successors)
        self._impact_texts: dict[object, str] = {}
        self._dependencies: dict[str, dict[str, Dependencies]] = {}

    def describe_impact(self, change: Change, dataset: Dataset | None) -> str:
        """Return a line such as `DM: AGEGR1, AGEU` for each dataset that `change` may affect.

        `dataset` is the changed dataset, or None for a change to the project.
        """
        # Every term of a codelist, and every pair of a recode, affects the same variables.
        path = change.path if change.kind == "input" else ()
        key = change.kind, change.name, change.effect, path, dataset and dataset.name
        if key not in self._impact_texts:
            self._impact_texts[key] = self._format_impact(*self._find_impact(change, dataset))
        return self._impact_texts[key]

    def _find_impact(
        self, change: Change, dataset: Dataset | None
    ) -> tuple[set[LineageNode], set[str]]:
        """Return the affected nodes, and the names of the datasets whose rows are affected."""
        start_nodes = list(self._find_direct_dependents(change, dataset))
        nodes = {*start_nodes, *find_reachable(start_nodes, self._get_successors)}
        row_datasets = {node.dataset for node in nodes if node.name == RECORDS}
        if row_datasets:
            nodes = {node for node in nodes if node.dataset not in row_datasets}
            # Value dependents are named even if a change of rows could affect every variable.
            nodes.update(start_nodes, find_reachable(start_nodes, self._lineage.get_dependents))
        if change.kind == "codelist":
            nodes.update(self._find_codelist_variables(change.name))
        elif change.kind == "variable" and dataset:
            nodes.discard(LineageNode(dataset.name, change.name))
        return nodes, row_datasets

    def _format_impact(self, nodes: set[LineageNode], row_datasets: set[str]) -> str:
        names_by_dataset = defaultdict[str, set[str]](set)
        for node in nodes:
            names_by_dataset[node.dataset].add(node.name)
        affected_datasets = names_by_dataset.keys() | row_datasets
        lines = []
        for dataset_name, dataset in self._study.datasets.items():
            if dataset_name not in affected_datasets:
                continue
            names = list(filter(names_by_dataset[dataset_name].__contains__, dataset.variables))
            clauses = [", ".join(names)] if names else []
            if dataset_name in row_datasets:
                clauses.append(_ROWS_AFFECTED)
            lines.append(f"{dataset_name}: {'; also '.join(clauses)}")
        return "\n".join(lines)

    def _find_direct_dependents(
        self, change: Change, dataset: Dataset | None
    ) -> Iterator[LineageNode]:
        if change.effect == "none":
            return
        if dataset is None:
            for candidate in self._study.datasets.values():
                for owner in self._find_definition_users(change, candidate):
                    yield from self._find_owner_dependents(candidate, owner)
        elif change.effect == "rows":
            yield LineageNode(dataset.name, RECORDS)
        elif change.effect == "file":  # only other datasets read the written file
            for name in (*dataset.output.columns, RECORDS):
                dependents = self._lineage.get_dependents(LineageNode(dataset.name, name))
                yield from (
                    dependent for dependent in dependents if dependent.dataset != dataset.name
                )
        elif change.kind == "variable":
            if change.name in dataset.variables:
                yield LineageNode(dataset.name, change.name)
        elif change.kind == "input":
            yield from self._find_input_dependents(dataset, change)
        else:
            yield from self._find_owner_dependents(dataset, change.name)

    def _find_definition_users(self, change: Change, dataset: Dataset) -> list[str]:
        """Return the variables and lookups that call the function or decode the codelist."""
        if change.kind == "function":
            return find_function_callers(dataset).get(change.name, [])
        return [
            owner
            for owner in dataset.codelist_uses.get(change.name, ())
            for node in dataset.nodes_by_owner[owner]
            if isinstance(node, Decode) and node.codelist == change.name
        ]

    def _find_codelist_variables(self, codelist: str) -> Iterator[LineageNode]:
        for dataset in self._study.datasets.values():
            owners = dataset.codelist_uses.get(codelist, ())
            yield from (
                LineageNode(dataset.name, name) for name in owners if name in dataset.variables
            )

    def _find_owner_dependents(self, dataset: Dataset, owner: str) -> Iterator[LineageNode]:
        """Yield `owner` if it is a variable, or its dependents if it is a lookup."""
        for name, dependencies in self._get_dependencies(dataset).items():
            if name == owner or owner in dependencies.lookups:
                yield LineageNode(dataset.name, name)

    def _find_input_dependents(self, dataset: Dataset, change: Change) -> Iterator[LineageNode]:
        for name, dependencies in self._get_dependencies(dataset).items():
            fields = [field for source, field in dependencies.fields if source == change.name]
            if change.field == "match":
                is_read = change.name in dependencies.joins
            elif change.field == "types":
                is_read = change.path[-1].key in fields
            else:
                is_read = bool(fields) or (name == RECORDS and change.name == dataset.base)
            if is_read:
                yield LineageNode(dataset.name, name)

    def _get_dependencies(self, dataset: Dataset) -> dict[str, Dependencies]:
        if dataset.name not in self._dependencies:
            dependencies = {
                name: get_variable_dependencies(dataset, variable)
                for name, variable in dataset.variables.items()
            }
            self._dependencies[dataset.name] = dependencies | {
                RECORDS: get_row_dependencies(dataset)
            }
        return self._dependencies[dataset.name]

    def _list_successors(self, node: LineageNode) -> list[LineageNode]:
        successors = [*self._lineage.get_dependents(node), *self._row_dependents.get(node, ())]
        if node.name == RECORDS:
            variables = self._study.datasets[node.dataset].variables
            successors += [LineageNode(node.dataset, name) for name in variables]
        return successors

    @cached_property
    def _row_dependents(self) -> dict[LineageNode, list[LineageNode]]:
        """By node, the row sets that depend on it."""
        row_dependents: dict[LineageNode, list[LineageNode]] = {}
        for name, dataset in self._study.datasets.items():
            # Without templates there is one row for each combination of the keys.
            keys = () if dataset.templates else (LineageNode(name, key) for key in dataset.keys)
            for source in (*self._lineage.get_row_sources(name), *keys):
                row_dependents.setdefault(source, []).append(LineageNode(name, RECORDS))
        return row_dependents
