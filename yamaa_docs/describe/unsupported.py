"""Statements that a part of a spec is unsupported, and therefore not described."""

from ..analysis.dependencies import get_variable_dependencies
from ..model.dataset import Dataset, Variable
from ..model.operations import UnsupportedExpression
from ..prose.tree import InlineContent, Prose, UnsupportedMarker, build_sentence

NOT_DESCRIBED = UnsupportedMarker("not described")


def describe_unsupported(node: UnsupportedExpression) -> InlineContent:
    return t"{NOT_DESCRIBED}: {node.cause}"


def describe_unsupported_fields(dataset: Dataset, variable: Variable | None) -> Prose:
    """Describe the unsupported fields that belong to no single rule.

    With `variable`, omit those of the inputs that it does not read.
    """
    by_input = {name: source.unknown for name, source in dataset.inputs.items() if source.unknown}
    if by_input and variable:
        read_inputs = {name for name, _ in get_variable_dependencies(dataset, variable).fields}
        by_input = {name: node for name, node in by_input.items() if name in read_inputs}
    prose: Prose = ()
    for node in (*dataset.unknown, *by_input.values()):
        prose += build_sentence(t"{describe_unsupported(node)}, and it may change what follows")
    return prose
