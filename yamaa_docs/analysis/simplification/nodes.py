"""The nodes that occur only in a simplified dataset, and never in the model of a spec."""

from collections.abc import Iterator

from ...model.base import leaf_node, walk_nodes
from ...model.formulas import Column
from ...model.operations import Expression


@leaf_node
class InlinedVariable(Column):
    """A use of a working variable that is described by `expression` instead of by `name`.

    The variable stays in the dataset and traversals do not enter `expression`, so an analysis
    treats this node as any other `Column`.
    """

    expression: Expression
    needs_parentheses: bool = False
    """Whether the operation that reads this operand would otherwise seem to group differently."""
    propagates_missing: bool = False
    """Whether that operation gives missing if this operand is missing."""
    is_arithmetic_operand: bool = False
    is_type_implied: bool = False
    """Whether that operation shows the type to which an untyped field in `expression` converts."""


def walk_inlined_nodes(root: object) -> Iterator[object]:
    """Yield every node in `root`, including those in the expression of an `InlinedVariable`."""
    for node in walk_nodes(root):
        yield node
        if isinstance(node, InlinedVariable):
            yield from walk_inlined_nodes(node.expression)
