"""The names that each part of a rule may read, and where they must be qualified."""

from collections.abc import Collection, Iterator

from ...model import operations as op
from ...model.base import walk_nodes
from ...model.dataset import SELF, Lookup
from ...model.formulas import Arithmetic, Call, Column, Field, Negative, StepValue, find_references
from ..dependencies import get_outer_sources
from .rules import NodeCheck, Rule, Violation, format_operand, get_drivers

_COPY_FIX = "copy it to a column, and use that column"


def check_record_fields(
    root: object, subject: str, source: str, other_sources: Collection[str | None] = ()
) -> Iterator[Violation]:
    """Report the fields in `root`, evaluated on records of `source`, that are out of scope."""
    for node in walk_nodes((root,)):
        if not isinstance(node, Field):
            continue
        if node.is_unqualified and source != SELF:
            cause = f"{subject} reads {node.name} without a dataset name"
            yield Violation(cause, f"write {source}.{node.name} for the field of {source}")
        elif node.source != source and node.source not in other_sources:
            cause = f"{subject} reads {format_operand(node)}, which is not a field of {source}"
            yield Violation(cause, "match on it with `key` or `between`")


def check_row_filter(rule: Rule) -> Iterator[Violation]:
    dataset, template = rule.dataset, rule.template
    if template is None and dataset.templates:
        yield Violation("the spec has both `filter` and `rows`", "move it into the row templates")
        return
    for reference in find_references(rule.root):
        name = format_operand(reference)
        is_base_field = isinstance(reference, Field) and reference.source == dataset.base
        if template is None and not is_base_field:
            cause = f"the filter reads {name}, which is not a field of {dataset.base}"
            yield Violation(cause, f"test a field of {dataset.base}, or use a row template")
        elif template and template.group_by and isinstance(reference, Field):
            yield Violation(f"the filter of a grouped row template reads {name}", _COPY_FIX)


def _iter_value_formulas(expression: op.Expression) -> Iterator[op.Expression]:
    if isinstance(expression, (Arithmetic, Call, Negative)):
        yield expression
    elif isinstance(expression, op.Case):
        for result in (*(branch.then for branch in expression.branches), expression.otherwise):
            yield from _iter_value_formulas(result)


def check_formula_fields(rule: Rule) -> Iterator[Violation]:
    for formula in _iter_value_formulas(rule.root.expression):
        if Field not in map(type, rule.nodes):
            return
        other_inputs = rule.dataset.inputs.keys() - {rule.template and rule.template.driver}
        for reference in find_references(formula):
            if isinstance(reference, Field) and reference.source in other_inputs:
                cause = f"the formula reads the input field {format_operand(reference)} directly"
                yield Violation(cause, _COPY_FIX)


def _check_window_fields(node: op.WindowOperation, rule: Rule) -> Iterator[Violation]:
    if rule.kind != "variable":
        return
    joined_inputs = rule.dataset.inputs.keys() - get_drivers(rule.dataset)
    for reference in find_references(node):
        if isinstance(reference, Field) and reference.source in joined_inputs:
            cause = f"the window reads {format_operand(reference)} from a joined input"
            yield Violation(cause, _COPY_FIX)


def _check_read(node: op.Read, rule: Rule) -> Iterator[Violation]:
    variable, selection = node.variable, node.selection
    if isinstance(variable, Column) and selection.filter:
        cause = f"the column {variable.name} has no records for `filter` to select"
        yield Violation(cause, "use `case`, or read a field of an input")
    elif isinstance(variable, Field) and variable.source in rule.dataset.inputs:
        criteria = (selection.filter, selection.order)
        yield from check_record_fields(criteria, "the record selection", variable.source)


def _check_lookup(node: Lookup, rule: Rule) -> Iterator[Violation]:
    selection = node.selection
    if node.paired_with:
        other_sources = {node.paired_with, *rule.dataset.lookups}
        expressions = (selection.filter, node.steps)
        yield from check_record_fields(expressions, "the join", node.source, other_sources)
    if node.paired_with or node.repeat:
        return
    reader_sources = {*get_drivers(rule.dataset), *get_outer_sources(rule.dataset, node.id)}
    yield from check_record_fields(selection.filter, "the filter", node.source, reader_sources)
    yield from check_record_fields(selection.order, "the sort order", node.source)
    for reference in walk_nodes((selection.filter, selection.order)):
        if isinstance(reference, StepValue) and reference.is_unqualified and node.source != SELF:
            cause = f"the record selection reads {reference.name} without a dataset name"
            yield Violation(cause, f"write {node.source}.{reference.name}")
    read_names = set()
    for step in node.steps:
        read_names |= {
            reference.name
            for reference in find_references(step)
            if isinstance(reference, Field) and reference.source == node.source
        }
        if step.name in read_names:
            cause = f"the derivation {step.name} has the name of a field of {node.source}"
            yield Violation(cause, "rename the derivation")


def _check_lookup_field(node: Field, rule: Rule) -> Iterator[Violation]:
    lookup = rule.dataset.lookups.get(node.source)
    if lookup is None:
        return
    if lookup.columns and node.name not in lookup.columns and rule.kind == "variable":
        cause = f"the intermediate {lookup.id} does not list {node.name} in `columns`"
        yield Violation(cause, "add it there")
    if lookup.match is None and lookup.unknown is None and rule.kind == "variable":
        reduced_sources = {child.source for child in rule.nodes if isinstance(child, op.Aggregate)}
        if lookup.id not in get_drivers(rule.dataset) | reduced_sources:
            yield Violation(f"the intermediate {lookup.id} has no join key", "add `key` to it")


def _check_odm_item(node: op.OdmItem, rule: Rule) -> Iterator[Violation]:
    return check_record_fields(node.filter, "the filter", node.source)


NODE_CHECKS: dict[type, NodeCheck] = {
    **dict.fromkeys(op.WindowOperation.__subclasses__(), _check_window_fields),
    op.Read: _check_read,
    op.OdmItem: _check_odm_item,
    Lookup: _check_lookup,
    Field: _check_lookup_field,
}
