"""Where an aggregate may occur, what it may read, and the options that its reducers need."""

from collections.abc import Iterator

from ...model import operations as op
from ...model.base import walk_nodes
from ...model.formulas import RECORDS, Column, Field, Reduction, find_references
from .references import check_record_fields
from .rules import NodeCheck, Rule, Violation, format_operand


def _check_aggregate(node: op.Aggregate, rule: Rule) -> Iterator[Violation]:
    yield from _check_context(node, rule)
    yield from _check_options(node)
    yield from _check_operands(node, rule)


def _check_context(node: op.Aggregate, rule: Rule) -> Iterator[Violation]:
    template = rule.template
    if rule.kind == "lookup":
        cause = "an intermediate cannot contain an aggregate"
        yield Violation(cause, "move the aggregate to a column's `derivation`")
    elif template and not template.group_by:
        cause = "a row template without `group_by` cannot contain an aggregate"
        yield Violation(cause, "move the aggregate to the column's `derivation`")
    elif template and node.source != template.driver:
        cause = f"an aggregate in a grouped row template can read only {template.driver}"
        yield Violation(cause, "move the aggregate to the column's `derivation`")
    elif template and node.group_by:
        cause = "an aggregate in a grouped row template cannot have its own `group_by`"
        yield Violation(cause, "remove it")
    elif node.source is None and not node.group_by:
        cause = "the aggregate over this dataset's rows has no `group_by`"
        yield Violation(cause, "add it, or qualify the names to reduce an input")
    elif node.source is None and node.range:
        yield Violation("`between` does not apply to this dataset's rows", "use `filter`")
    elif node.source:
        for reference in node.group_by:
            if reference.name not in rule.dataset.keys:
                cause = f"the aggregate groups by {format_operand(reference)}, which is not a key"
                yield Violation(cause, "remove it from `group_by`, and match on it with `key`")


def _check_options(node: op.Aggregate) -> Iterator[Violation]:
    reductions = [child for child in walk_nodes(node.formula) if isinstance(child, Reduction)]
    functions = {reduction.function for reduction in reductions}
    for function, option, is_set in (
        ("STR_JOIN", "order_by", bool(node.order)),
        ("STR_JOIN", "separator", node.separator is not None),
        ("QUANTILE", "quantile", node.quantile is not None),
    ):
        if function in functions and not is_set:
            yield Violation(f"{function} has no `{option}`", f"add `{option}` beside `expr`")
        elif is_set and function not in functions:
            yield Violation(f"`{option}` applies only to {function}", "remove it")
    if node.quantile is not None and not 0 <= node.quantile <= 1:
        yield Violation(f"`quantile` cannot be {node.quantile}", "write a number from 0 to 1")
    if node.distinct and not any(map(_accepts_distinct, reductions)):
        yield Violation("`distinct` applies only to STR_JOIN and to COUNT of a value", "remove it")


def _accepts_distinct(reduction: Reduction) -> bool:
    counts_records = isinstance(reduction.operand, Field) and reduction.operand.name == RECORDS
    return reduction.function in ("COUNT", "STR_JOIN") and not counts_records


def _check_operands(node: op.Aggregate, rule: Rule) -> Iterator[Violation]:
    operands = (node.formula, node.filter, node.order, node.group_by)
    if node.source:
        yield from check_record_fields(operands, "the aggregate", node.source)
        lookups = rule.dataset.lookups
        yield from check_record_fields(node.steps, "the aggregate", node.source, lookups)
    else:
        for reference in find_references(operands):
            if isinstance(reference, Field):
                cause = f"an aggregate over this dataset's rows reads {format_operand(reference)}"
                yield Violation(cause, "copy it to a column, and use that column")
    group_by = (*node.group_by, *(rule.template.group_by if rule.template else ()))
    for operand in walk_nodes((node.formula,), frozenset({Reduction})):
        if isinstance(operand, Column | Field) and operand not in group_by:
            cause = f"{format_operand(operand)} is neither inside a reducer nor in `group_by`"
            yield Violation(cause, "reduce it, or use it in a separate column")


NODE_CHECKS: dict[type, NodeCheck] = {op.Aggregate: _check_aggregate}
