"""Rewriting of a difference of two `to_epoch_day` values as a difference of dates."""

from collections.abc import Callable
from copy import replace

from ...model import operations as op
from ...model.base import walk_nodes
from ...model.dataset import Dataset, Lookup
from ...model.formulas import Arithmetic, Field, Formula, StepValue
from .nodes import InlinedVariable


def rewrite_epoch_difference(
    derivation: op.Derivation, get_definition: Callable[[Formula], op.Expression | None]
) -> op.Derivation:
    """Return `derivation` as a difference of dates, if it subtracts two epoch days."""
    match derivation.expression:
        case Arithmetic((minuend, subtrahend), ("-",)):
            end, start = get_definition(minuend), get_definition(subtrahend)
        case _:
            return derivation
    if not (isinstance(start, op.EpochDay) and isinstance(end, op.EpochDay)):
        return derivation
    difference = op.TemporalDifference("date", start.source, end.source, "day", "right")
    return replace(derivation, expression=difference)


def get_inlined_expression(operand: Formula) -> op.Expression | None:
    return operand.expression if isinstance(operand, InlinedVariable) else None


def rewrite_lookup_differences(dataset: Dataset) -> Dataset:
    """Return `dataset` with the epoch-day differences among its lookups' steps rewritten."""
    lookups = {name: _rewrite_steps(lookup, dataset) for name, lookup in dataset.lookups.items()}
    if all(lookup is dataset.lookups[name] for name, lookup in lookups.items()):
        return dataset
    return replace(dataset, lookups=lookups)


def _rewrite_steps(lookup: Lookup, dataset: Dataset) -> Lookup:
    epoch_days = {
        StepValue(step.name, step.type): expression
        for step in lookup.steps
        if isinstance(expression := step.derivation.expression, op.EpochDay)
        and step.type in (None, "int")
        and expression.source.type == "date"
    }
    if not epoch_days:
        return lookup

    def get_definition(operand: Formula) -> op.Expression | None:
        return epoch_days.get(operand) if isinstance(operand, StepValue) else None

    steps = tuple(
        replace(step, derivation=rewrite_epoch_difference(step.derivation, get_definition))
        for step in lookup.steps
    )
    rewritten = replace(lookup, steps=steps)
    read_names = _find_read_names(
        replace(dataset, lookups={**dataset.lookups, lookup.id: rewritten})
    )
    unread_names = {value.name for value in epoch_days} - read_names
    return replace(lookup, steps=tuple(step for step in steps if step.name not in unread_names))


def _find_read_names(dataset: Dataset) -> set[str]:
    """Return every name by which anything in `dataset` may read a step of a lookup."""
    names = set()
    for node in walk_nodes(dataset):
        if isinstance(node, Field | StepValue):
            names.add(node.name)
        elif isinstance(node, op.KeyPair):
            names.add(node.field)
    return names
