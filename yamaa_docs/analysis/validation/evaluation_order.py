"""Rules that read a column before it is computed."""

from collections.abc import Iterator

from ...common.graph import find_reachable
from ...model import operations as op
from ...model.dataset import Dataset
from ...model.formulas import Column
from .rules import Rule, Violation, list_column_dependencies


def check_evaluation_order(dataset: Dataset, rules: list[Rule]) -> Iterator[tuple[Rule, Violation]]:
    column_rules = {
        rule.name: rule for rule in rules if rule.kind == "variable" and rule.template is None
    }
    # The engine sorts the columns of a layered spec by dependency.
    if len(dataset.layers) == 1:
        yield from _check_forward_references(dataset, column_rules)
    if dataset.templates:
        yield from _check_row_phase(rules, column_rules)


def _check_forward_references(
    dataset: Dataset, column_rules: dict[str, Rule]
) -> Iterator[tuple[Rule, Violation]]:
    indexes = {name: index for index, name in enumerate(dataset.variables)}

    def list_dependencies(name: str) -> list[str]:
        return list_column_dependencies(column_rules[name]) if name in column_rules else []

    for name, rule in column_rules.items():
        for dependency in list_dependencies(name):
            is_other_key = dependency != name and dependency in dataset.keys  # computed first
            if indexes.get(dependency, -1) < indexes[name] or is_other_key:
                continue
            if name not in find_reachable([dependency], list_dependencies):
                cause = f"{name} reads {dependency}, which is declared after it"
                yield rule, Violation(cause, f"move {dependency} above {name} in `columns`")
            elif not _reads_previous_row(rule):
                cause = f"{name} depends on itself through a join key"
                yield rule, Violation(cause, "match on another column")


def _reads_previous_row(rule: Rule) -> bool:
    """Since yamaa 0.8, such a rule may read its own results."""
    return any(isinstance(node, op.RowValue) and node.offset < 0 for node in rule.nodes)


def _check_row_phase(
    rules: list[Rule], column_rules: dict[str, Rule]
) -> Iterator[tuple[Rule, Violation]]:
    """Report the row templates that need a column which is computed only after all rows exist."""
    late_names = _find_late_columns(column_rules)
    for rule in rules:
        if rule.template is None:
            continue
        if rule.kind == "variable" and rule.name in late_names:
            cause = f"a row template overrides {rule.name}, which is computed over all rows"
            yield rule, Violation(cause, "derive it in every template or only on the column")
        elif rule.kind == "template":
            for node in rule.nodes:
                if isinstance(node, Column) and node.name in late_names:
                    cause = f"the filter reads {node.name}, which is computed after all rows exist"
                    yield rule, Violation(cause, f"derive {node.name} in the row templates")


def _find_late_columns(column_rules: dict[str, Rule]) -> set[str]:
    """Return the columns whose own derivation depends on a window or an aggregate."""
    readers: dict[str, list[str]] = {}
    late_names = set()
    for name, rule in column_rules.items():
        for node in rule.nodes:
            if type(node) is Column:
                readers.setdefault(node.name, []).append(name)
            elif op.reads_other_rows(node):
                late_names.add(name)
    return late_names.union(find_reachable(late_names, lambda name: readers.get(name, ())))
