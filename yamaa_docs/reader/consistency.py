"""Validation that requires a completely read dataset or study."""

from collections.abc import Iterable, Iterator, Mapping
from graphlib import CycleError, TopologicalSorter

from ..common.problems import ProblemCollector
from ..model.base import walk_nodes
from ..model.dataset import Dataset, RowTemplate
from ..model.formulas import Column, Field
from ..model.operations import (
    RECORD_OPERATION_CLASSES,
    Derivation,
    RowValue,
    UnsupportedExpression,
    Window,
)
from ..model.study import Study


def check_dataset(dataset: Dataset, problems: ProblemCollector) -> None:
    for key in dataset.keys:
        if key in dataset.working_variables:
            message = f"the key {key} is not an output column; add it to `output.columns`"
            problems.add_error(message, dataset.variables[key].at)
    _check_derivations_exist(dataset, problems)
    column_derivations = {
        name: variable.derivation
        for name, variable in dataset.variables.items()
        if variable.derivation
    }
    _check_column_cycles(dataset, column_derivations, problems)
    for template in dataset.templates:
        if template.group_by:
            _check_grouped_fields(template, column_derivations, problems)


def check_study(study: Study, problems: ProblemCollector) -> None:
    producers = {
        name: _list_linked_producers(study, dataset) for name, dataset in study.datasets.items()
    }
    if cycle := _find_cycle(producers):
        message = f"circular dependency between datasets: {' -> '.join(cycle)}"
        problems.add_error(f"{message}; remove one of the inputs", study.datasets[cycle[0]].at)


def _list_linked_producers(study: Study, dataset: Dataset) -> list[str]:
    # Only `schema` links count: reading a previous version of a file by its path is not a cycle.
    producers = [study.find_producer(source) for source in dataset.inputs.values() if source.schema]
    return [producer.name for producer in producers if producer]


def _check_derivations_exist(dataset: Dataset, problems: ProblemCollector) -> None:
    for name, variable in dataset.variables.items():
        if variable.derivation:
            continue
        template_ids = [
            template.id for template in dataset.templates if name not in template.derivations
        ]
        if template_ids:
            message = f"{name} has no derivation in the row template {', '.join(template_ids)}"
            problems.add_error(f"{message}; add one to the template or to the column", variable.at)
        elif not dataset.templates:
            message = f"{name} has no derivation; add `derivation` (null for a missing value)"
            problems.add_error(message, variable.at)


def _check_column_cycles(
    dataset: Dataset, column_derivations: dict[str, Derivation], problems: ProblemCollector
) -> None:
    """Report the first dependency cycle among the columns of any row template."""
    indexes = {name: index for index, name in enumerate(dataset.variables)}
    column_graph = _build_dependency_graph(column_derivations)
    has_forward_column_edge = _has_forward_edge(column_graph, indexes)
    for overrides in [template.derivations for template in dataset.templates] or [frozendict()]:
        template_graph = _build_dependency_graph(overrides)
        if not (has_forward_column_edge or _has_forward_edge(template_graph, indexes)):
            continue  # the declaration order is a topological order
        if cycle := _find_cycle(column_graph | template_graph):
            message = f"circular dependency between columns: {' -> '.join(cycle)}"
            derivation = overrides.get(cycle[0]) or column_derivations[cycle[0]]
            problems.add_error(f"{message}; remove one of the references", derivation.at)
            return


def _has_forward_edge(graph: dict[str, list[str]], indexes: dict[str, int]) -> bool:
    """Return whether a column in `graph` has a prerequisite that is not declared before it."""
    return any(
        indexes[prerequisite] >= indexes[name]
        for name, prerequisites in graph.items()
        for prerequisite in prerequisites
    )


def _check_grouped_fields(
    template: RowTemplate, column_derivations: dict[str, Derivation], problems: ProblemCollector
) -> None:
    """Report driver fields outside `template.group_by`, which have no single value in a group."""
    group_fields = {reference.name for reference in template.group_by}
    derivations = {**column_derivations, **template.derivations}.values()
    expressions = [(derivation.expression, derivation.at) for derivation in derivations]
    for expression, location in (*expressions, (template.filter, template.at)):
        for node in _walk_group_operands(expression):
            if (
                isinstance(node, Field)
                and node.source == template.driver
                and node.name not in group_fields
            ):
                groups = f"the groups of the row template {template.id}"
                message = f"{node.source}.{node.name} has no single value in {groups}"
                problems.add_error(
                    f"{message}; add it to `group_by`, or use an `aggregate`", location
                )


def _walk_group_operands(expression: object) -> Iterator[object]:
    """Yield the nodes of `expression` that are evaluated once per group of records.

    A window's filter is excluded: it may read any field, and the run fails if the records differ.
    """
    for node in walk_nodes((expression,), RECORD_OPERATION_CLASSES | {Window}):
        if isinstance(node, Window):
            yield from walk_nodes((node.group_by, node.order))
        else:
            yield node


def _build_dependency_graph(derivations: Mapping[str, Derivation]) -> dict[str, list[str]]:
    return {name: _list_prerequisites(derivation) for name, derivation in derivations.items()}


def _list_prerequisites(derivation: Derivation) -> list[str]:
    """Return the columns that must be computed before `derivation`.

    A reference to a preceding row is excluded, since a column may read its own previous value.
    """
    names = []
    lagged_source = None
    for node in walk_nodes(derivation.expression):
        if type(node) is Column and node is not lagged_source:
            names.append(node.name)
        elif type(node) is RowValue and node.offset < 0:
            lagged_source = node.source  # visited before any other `RowValue`: windows do not nest
        elif type(node) is UnsupportedExpression:
            return []
    return names


def _find_cycle(graph: Mapping[str, Iterable[str]]) -> list[str]:
    """Return the nodes of one cycle in `graph`, or an empty list if it is acyclic."""
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        return list(reversed(error.args[1]))
    return []
