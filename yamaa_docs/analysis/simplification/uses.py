"""The positions at which an expression reads a variable, and substitution at those positions."""

from collections.abc import Container, Sequence
from copy import replace
from typing import Any, NamedTuple

from ...model import operations as op
from ...model.base import get_child_fields
from ...model.formulas import Column

_NAME_REQUIRING_CLASSES = (
    op.RecordOperation,
    op.OrderTerm,
    op.BaselineFlag,
    op.Precision,
    op.ImputationFlag,
)
_LAZY_CLASSES = (op.FirstAvailable, op.Impute, op.WindowOperation)
"""The operations that do not read each operand on each row."""

type _Path = tuple[tuple[object, Any], ...]
"""Each enclosing node with a field name, or enclosing tuple with an index, outermost first."""


class VariableUse(NamedTuple):
    column: Column
    parent: object
    """The node that has `column` as an operand."""
    path: _Path

    @property
    def is_conditional(self) -> bool:
        """Whether some rows can skip the evaluation of this operand."""
        parent = None
        for node, key in self.path:
            if isinstance(key, str):
                if _is_lazy_field(node, key, parent):
                    return True
                parent = node
        return False

    @property
    def requires_name(self) -> bool:
        """Whether the operand is a sort term or a key, or is read among other records."""
        return any(
            key == "group_by" or isinstance(node, _NAME_REQUIRING_CLASSES)
            for node, key in self.path
        )

    @property
    def is_in_window(self) -> bool:
        return any(isinstance(node, op.WindowOperation) for node, _ in self.path)


type Substitution = tuple[VariableUse, op.Expression]


def find_uses(root: object, names: Container[str]) -> dict[str, list[VariableUse]]:
    """Return the uses in `root` of the variables in `names`, by name."""
    uses: dict[str, list[VariableUse]] = {}
    _collect_uses(root, None, (), names, uses)
    return uses


def _collect_uses(
    node: Any,
    parent: object,
    path: _Path,
    names: Container[str],
    uses: dict[str, list[VariableUse]],
) -> None:
    if field_names := get_child_fields(node):
        for field_name in field_names:
            if child := getattr(node, field_name):
                _collect_uses(child, node, (*path, (node, field_name)), names, uses)
    elif isinstance(node, Column):
        if node.name in names:
            uses.setdefault(node.name, []).append(VariableUse(node, parent, path))
    elif isinstance(node, tuple):
        for index, item in enumerate(node):
            _collect_uses(item, parent, (*path, (node, index)), names, uses)


def substitute_uses(node: Any, substitutions: Sequence[Substitution], depth: int = 0) -> Any:
    """Return `node` with `substitutions` applied. Unchanged descendants are shared.

    `substitutions` is not empty, and `node` is at index `depth` in the path of each use.
    """
    substitutions_by_key: dict[Any, list[Substitution]] = {}
    for substitution in substitutions:
        use, operand = substitution
        if len(use.path) == depth:
            return operand
        substitutions_by_key.setdefault(use.path[depth][1], []).append(substitution)
    if isinstance(node, tuple):
        items = list(node)
        for index, nested in substitutions_by_key.items():
            items[index] = substitute_uses(node[index], nested, depth + 1)
        return tuple(items)
    changes = {
        field_name: substitute_uses(getattr(node, field_name), nested, depth + 1)
        for field_name, nested in substitutions_by_key.items()
    }
    return replace(node, **changes)


def _is_lazy_field(node: object, field_name: str, parent: object) -> bool:
    if isinstance(node, op.Branch) and isinstance(parent, op.Case):
        return field_name == "then" or node is not parent.branches[0]
    if isinstance(node, op.Impute) and field_name == "source":
        return False
    return field_name == "otherwise" or isinstance(node, _LAZY_CLASSES)
