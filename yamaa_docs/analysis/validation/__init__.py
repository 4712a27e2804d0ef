"""Static checks that find the rules which the yamaa engine rejects before it reads any data.

A check reports only what every supported engine release rejects, and never a value of unknown type.
"""

from collections.abc import Iterator

from ...model.dataset import Dataset, Rejection
from . import aggregates, arguments, keys, operand_types, patterns, references
from .conversions import check_conversion
from .evaluation_order import check_evaluation_order
from .rules import NodeCheck, Rule, Violation, iter_rules
from .verifications import check_verification


def _index_node_checks() -> dict[type, list[NodeCheck]]:
    checks_by_class: dict[type, list[NodeCheck]] = {}
    for family in (operand_types, arguments, patterns, aggregates, references, keys):
        for node_class, check in family.NODE_CHECKS.items():
            checks_by_class.setdefault(node_class, []).append(check)
    return checks_by_class


_CHECKS_BY_CLASS = _index_node_checks()


def find_rejections(dataset: Dataset) -> tuple[Rejection, ...]:
    """Return the rules of `dataset` that the engine rejects, each with its cause and fix."""
    rules = list(iter_rules(dataset))
    violations = [(rule, violation) for rule in rules for violation in _check_rule(rule)]
    violations += check_evaluation_order(dataset, rules)
    rejections = (
        Rejection(rule.kind, rule.name, rule.template_id, *violation, rule.at)
        for rule, violation in violations
    )
    return tuple(dict.fromkeys(rejections))


def _check_rule(rule: Rule) -> Iterator[Violation]:
    for node in rule.nodes:
        for check in _CHECKS_BY_CLASS.get(type(node), ()):
            yield from check(node, rule)
    if rule.kind == "variable":
        yield from check_conversion(rule.root, rule.name, rule.dataset.variables[rule.name].type)
        yield from references.check_formula_fields(rule)
        if rule.name in rule.dataset.keys:
            yield from keys.check_key_column(rule)
    elif rule.kind == "check":
        yield from check_verification(rule)
    elif rule.kind == "template":
        yield from references.check_row_filter(rule)
