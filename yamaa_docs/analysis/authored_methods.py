"""Detection of authored methods that contradict the derivation of their variable.

A conflict makes a document a draft, so only explicit statements of a method are compared.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property

from ..model import operations as op
from ..model.dataset import Dataset, Variable
from ..model.formulas import NUMERIC
from ..model.metadata import Method
from ..model.study import Study
from .lineage import Lineage, LineageNode
from .method_claims import MethodClaims
from .possible_results import find_possible_results, find_possible_texts, format_constant
from .result_types import format_number


def find_method_conflict(
    study: Study, dataset: Dataset, variable: Variable, method: Method
) -> str | None:
    """Return how `method` contradicts `variable`, as a predicate of "the method", or None."""
    checker = study.get_cached(_create_checkers)[dataset.name]
    return checker.get_conflict(method.description.strip(), variable.name)


def _create_checkers(study: Study) -> dict[str, _MethodChecker]:
    get_claims = cache(MethodClaims)
    return {
        name: _MethodChecker(study, dataset, get_claims) for name, dataset in study.datasets.items()
    }


class _MethodChecker:
    def __init__(
        self, study: Study, dataset: Dataset, get_claims: Callable[[str], MethodClaims]
    ) -> None:
        self._get_claims = get_claims
        self._study = study
        self._dataset = dataset
        self._lineage = study.get_cached(Lineage)
        self.get_conflict = cache(self._find_conflict)
        self._get_unmatched_terms = cache(self._find_unmatched_terms)

    def _find_conflict(self, text: str, variable_name: str) -> str | None:
        variable = self._dataset.variables[variable_name]
        claims = self._get_claims(text)
        if claims.is_yaml:
            return "is YAML, not a description"
        if self._has_unsupported_logic(variable):
            return None
        conflicts = []
        if unused_names := self._find_unused_names(claims, variable):
            conflicts.append(f"names {', '.join(unused_names)}, which its derivation never reads")
        if impossible_results := self._find_impossible_results(claims, variable):
            values = ", ".join(f'"{value}"' if value else "missing" for value in impossible_results)
            conflicts.append(f"gives {values}, which its derivation never does")
        if original := self._find_copied_variable(claims, variable):
            conflicts.append(f"is a copy of the method of {original.name}")
        return ", and ".join(conflicts) or None

    def _has_unsupported_logic(self, variable: Variable) -> bool:
        return any(
            isinstance(node, op.UnsupportedExpression)
            for node in self._dataset.nodes_by_owner[variable.name]
        )

    def _find_unused_names(self, claims: MethodClaims, variable: Variable) -> list[str]:
        """Return the variables and datasets in `claims` that `variable` does not depend on."""
        qualified_names, dataset_names = claims.qualified_names, claims.dataset_names
        # Any other unqualified word may be an abbreviation, or a related variable in a remark.
        operand_names = claims.operand_names
        if not (qualified_names or dataset_names or operand_names):
            return []
        dependencies = self._find_dependencies(variable)
        unused_names = [
            f"{qualifier}.{name}"
            for qualifier, name in qualified_names
            if not self._is_dependency(qualifier, name, dependencies)
        ]
        used_datasets = {node.dataset for node in dependencies | self._row_dependencies}
        for name in dataset_names:
            aliases = self._find_dataset_aliases(name)
            if aliases and used_datasets.isdisjoint(aliases):
                unused_names.append(name)
        return unused_names + self._filter_unused_bare_names(operand_names, dependencies)

    def _filter_unused_bare_names(
        self, names: list[str], dependencies: set[LineageNode]
    ) -> list[str]:
        """Return those of `names` that are no key, and denote none of `dependencies`."""
        dataset = self._dataset
        used_names = {node.name for node in dependencies | self._row_dependencies}
        return [
            name
            for name in names
            if name not in used_names
            and name not in dataset.keys
            and not self._is_dependency(dataset.name, name, dependencies)
        ]

    def _find_impossible_results(self, claims: MethodClaims, variable: Variable) -> list[str]:
        stated_results = _find_stated_results(claims, variable)
        if not stated_results:
            return []
        possible_texts = find_possible_texts(self._dataset, variable)
        if possible_texts is None:
            return []
        possible_texts = frozenset(map(str.strip, possible_texts))
        return [result for result in stated_results if result not in possible_texts]

    def _find_copied_variable(self, claims: MethodClaims, variable: Variable) -> Variable | None:
        """Return another variable with the method of `claims`, if it fits that but not `variable`.

        Equal text alone is no conflict: variables can share a method such as "See the SAP".
        """
        variables = self._variables_by_method.get(claims.text, ())
        if all(other is variable for other in variables):
            return None
        unmatched_terms = self._get_unmatched_terms(claims, variable.name)
        if not unmatched_terms:
            return None
        return next(
            (
                other
                for other in variables
                if self._get_unmatched_terms(claims, other.name) < unmatched_terms
            ),
            None,
        )

    def _find_unmatched_terms(self, claims: MethodClaims, variable_name: str) -> set[str]:
        """Return the names and results in `claims` that the derivation of `variable_name` lacks."""
        dataset = self._dataset
        variable = dataset.variables[variable_name]
        terms = set(self._find_unused_names(claims, variable))
        if names := claims.bare_names:
            terms.update(self._filter_unused_bare_names(names, self._find_dependencies(variable)))
        if stated_results := _find_stated_results(claims, variable):
            results = find_possible_results(dataset, variable, dataset.variables)
            constants = {format_constant(result, variable.type) or "" for result in results}
            terms |= set(stated_results) - constants
        return terms

    @cached_property
    def _variables_by_method(self) -> dict[str, list[Variable]]:
        variables: dict[str, list[Variable]] = {}
        for variable in self._dataset.delivered:
            if method := variable.metadata.method:
                variables.setdefault(method.description.strip(), []).append(variable)
        return variables

    def _find_dependencies(self, variable: Variable) -> set[LineageNode]:
        start_node = LineageNode(self._dataset.name, variable.name)
        return {start_node, *self._lineage.find_upstream([start_node])}

    def _is_dependency(self, qualifier: str, name: str, dependencies: set[LineageNode]) -> bool:
        if qualifier == self._dataset.name and name in self._dataset.variables:
            # A variable with the same external sources only restates the derivation.
            upstream_nodes = self._lineage.find_upstream([LineageNode(qualifier, name)])
            if dependencies.issuperset(node for node in upstream_nodes if node.external):
                return True
        aliases = self._find_dataset_aliases(qualifier)
        return any(
            node.name == name and (node.dataset in aliases or not aliases)
            for node in dependencies | self._row_dependencies
        )

    def _find_dataset_aliases(self, name: str) -> set[str]:
        """Return the names that the dataset or input `name` can have in the lineage graph."""
        aliases = {name} & self._study.datasets.keys()
        inputs = self._dataset.inputs
        if name not in inputs:
            return aliases
        for source in inputs.values():
            if source.file == inputs[name].file:
                producer = self._study.find_producer(source)
                aliases |= {source.name, producer.name if producer else name}
        return aliases

    @cached_property
    def _row_dependencies(self) -> set[LineageNode]:
        """The nodes that determine whether a row exists, which any method may cite."""
        direct_sources = self._lineage.get_row_sources(self._dataset.name, include_grouping=False)
        return {*direct_sources, *self._lineage.find_upstream(direct_sources)}


def _find_stated_results(claims: MethodClaims, variable: Variable) -> list[str]:
    """Return the results of `claims`, with numbers in the notation of `format_constant`."""
    results = claims.list_results(variable.name)
    return list(map(_normalize_number, results)) if variable.type in NUMERIC else results


def _normalize_number(text: str) -> str:
    with suppress(ValueError):
        return format_number(float(text))
    return text
