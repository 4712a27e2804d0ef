"""The keys of a dataset, and the field names of join keys."""

from collections.abc import Iterator

from ...model import operations as op
from ...model.dataset import Input, Lookup
from .rules import NodeCheck, Rule, Violation, list_column_dependencies


def check_key_column(rule: Rule) -> Iterator[Violation]:
    """Check the derivation of a column in `keys`. Without `rows`, the keys construct the rows."""
    dataset = rule.dataset
    if dataset.keys.count(rule.name) > 1:
        yield Violation(f"`keys` lists {rule.name} twice", "remove one entry")
    if dataset.templates:
        return
    fix = "construct the rows with a row template under `rows`"
    if any(isinstance(node, op.Aggregate) for node in rule.nodes):
        yield Violation(f"the key {rule.name} is derived with an aggregate", fix)
    for name in list_column_dependencies(rule):
        if name not in dataset.keys:
            cause = f"the key {rule.name} reads {name}, which is not a key"
            yield Violation(cause, f"read the fields of {dataset.base} instead, or {fix}")


def _check_match(node: op.Match, _rule: Rule) -> Iterator[Violation]:
    for pair in node.pairs:
        if "." in pair.field:
            cause = f"`key` names {pair.field} with a dataset name"
            yield Violation(cause, f"write {{{pair.field.partition('.')[2]}: {pair.field}}}")


def _check_key_fields(node: Input | Lookup, rule: Rule) -> Iterator[Violation]:
    if isinstance(node, Input):
        source: Input | None = node
    elif node.paired_with or node.steps:
        return
    else:
        source = rule.dataset.inputs.get(node.source)
    if source is None or source.schema is None or node.match is None or node.match.only_shared:
        return
    for pair in node.match.pairs:
        if pair.field not in source.field_types:
            cause = f"the key {pair.field} is not a field of {source.name}"
            yield Violation(cause, f"write {{FIELD: {pair.field}}} with the name of its field")


NODE_CHECKS: dict[type, NodeCheck] = {
    op.Match: _check_match,
    Input: _check_key_fields,
    Lookup: _check_key_fields,
}
