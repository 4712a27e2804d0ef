"""The units that validation visits, and the result of a check."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from ...common.problems import Location
from ...model.base import walk_nodes
from ...model.dataset import Dataset, RowTemplate, RuleKind
from ...model.formulas import Column, Constant, Field, StepValue
from ...model.operations import Aggregate, UnsupportedExpression

_OPAQUE_CLASSES: frozenset[type] = frozenset({UnsupportedExpression})
"""The names that an unsupported expression mentions need not be operands."""


class Violation(NamedTuple):
    cause: str
    """Product output: the sheets print it."""
    fix: str


class Rule(NamedTuple):
    """A derivation, a lookup, a row filter, a join or a verification."""

    dataset: Dataset
    kind: RuleKind
    name: str
    """As in `Rejection.name`."""
    template: RowTemplate | None
    """The row template that contains the rule."""
    root: Any
    nodes: list[object]
    at: Location

    @property
    def template_id(self) -> str | None:
        return self.template.id if self.template else None


type NodeCheck = Callable[[Any, Rule], Iterable[Violation]]


def iter_rules(dataset: Dataset) -> Iterator[Rule]:
    def create_rule(
        kind: RuleKind, name: str, root: object, at: Location, template: RowTemplate | None = None
    ) -> Rule:
        return Rule(
            dataset, kind, name, template, root, list(walk_nodes(root, _OPAQUE_CLASSES)), at
        )

    for name, variable in dataset.variables.items():
        if derivation := variable.derivation:
            yield create_rule("variable", name, derivation, derivation.at)
    for template in dataset.templates:
        for name, derivation in template.derivations.items():
            yield create_rule("variable", name, derivation, derivation.at, template)
        if template.filter:
            yield create_rule("template", template.id, template.filter, template.at, template)
    if dataset.filter:
        yield create_rule("template", "", dataset.filter, dataset.filter_at or dataset.at)
    for name, lookup in dataset.lookups.items():
        yield create_rule("lookup", name, lookup, lookup.at)
    for name, source in dataset.inputs.items():
        if source.match:
            yield create_rule("input", name, source, source.at)
    for owner, check in dataset.get_all_checks():
        yield create_rule("check", getattr(owner, "name", ""), check, check.at)


def get_drivers(dataset: Dataset) -> set[str | None]:
    return {dataset.base, *(template.driver for template in dataset.templates)}


def list_column_dependencies(rule: Rule) -> list[str]:
    """Return the columns that `rule` reads, directly or as the key of a join."""
    join_columns = rule.dataset.get_cached(_find_join_columns)
    names = []
    reduced_sources = set()  # an aggregate has its own key
    for node in rule.nodes:
        if type(node) is Column:
            names.append(node.name)
        elif type(node) is Aggregate:
            reduced_sources.add(node.source)
        elif type(node) is Field and node.source not in reduced_sources:
            names += join_columns.get(node.source, ())
    return names


def _find_join_columns(dataset: Dataset) -> dict[str, list[str]]:
    """Return the columns that each lookup and joined input matches on, by its name."""
    drivers = get_drivers(dataset)
    criteria: dict[str, object] = {
        name: source.match for name, source in dataset.inputs.items() if name not in drivers
    }
    for name, lookup in dataset.lookups.items():
        criteria[name] = (lookup.match, lookup.selection.range, lookup.selection.nearest)
    return {
        name: [node.name for node in walk_nodes(root) if isinstance(node, Column)]
        for name, root in criteria.items()
    }


def format_operand(operand: object) -> str:
    """Return a reference or a constant as a spec writes it, or else a generic noun."""
    match operand:
        case Field(source, name) if not operand.is_unqualified:
            return f"{source}.{name}"
        case Field() | Column() | StepValue():
            return operand.name
        case Constant(str(text)):
            return f'"{text}"'
        case Constant(value):
            return str(value)
    return "a computed value"
