"""A slice: one rule with the derivations that it needs, closed over invented inputs."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto

from ..model import operations as op
from ..model.base import leaf_node, walk_nodes
from ..model.dataset import Lookup
from ..model.formulas import Column, Condition, StepValue, ValueType
from .results import RuleKind

type Content = str | int | float | None
type Assignment = dict[str, Content]
"""Values by `InputValue.name`."""


class NoExamplesError(Exception):
    """A rule can have no table. The message is the reason that readers see."""


@leaf_node
class InputValue(Column):
    """A reference whose value is invented. `name` is unique in the slice."""

    label: str
    """The name that the rule uses: a variable, `SOURCE.FIELD` or an ODM item."""
    record_source: str | None = None
    """The source of the joined record that holds it; None if the driver record does."""

    @property
    def field_name(self) -> str:
        return self.label.removeprefix(f"{self.record_source}.")


class RowMode(Enum):
    """How the rows are built from the driver records."""

    PER_KEY = auto()
    PER_RECORD = auto()
    PER_GROUP = auto()
    FROM_LOOKUP = auto()


@dataclass
class RecordSet:
    """The records, or the rows, among which one operation selects or reduces."""

    source: str | None
    """A joined source, or None for the driver records."""
    inputs: dict[str, InputValue] = field(default_factory=dict)
    """The fields of a joined source, by `InputValue.name`."""
    keys: list[Condition] = field(default_factory=list)
    filters: list[Condition] = field(default_factory=list)
    group_by: tuple[object, ...] = ()
    order: tuple[object, ...] = ()
    values: tuple[object, ...] = ()
    pivot_point: tuple[op.Expression, op.Expression] | None = None
    """A sort value, and the value on either side of which the records should lie."""


@dataclass
class Slice:
    kind: RuleKind
    mode: RowMode = RowMode.PER_KEY
    inputs: dict[str, InputValue] = field(default_factory=dict)
    columns: dict[str, tuple[ValueType, op.Derivation]] = field(default_factory=dict)
    """The variables that the engine computes, in dependency order."""
    outputs: list[str] = field(default_factory=list)
    shown_columns: list[str] = field(default_factory=list)
    """The `columns` that the rule names, and that a table therefore lists as inputs."""
    steps: dict[str, op.RecordStep] = field(default_factory=dict)
    record_sets: list[RecordSet] = field(default_factory=list)
    lookup: Lookup | None = None
    filter: Condition | None = None
    group_by: tuple[InputValue, ...] = ()
    driver: str | None = None
    """The name of the driver, if a case lists driver records rather than rows."""
    reads_odm: bool = False

    @property
    def builds_rows(self) -> bool:
        """Whether the outcome is the rows themselves rather than values on given rows."""
        return self.kind == "template" or self.mode is RowMode.FROM_LOOKUP

    def get_definition(self, node: object) -> tuple[ValueType, op.Derivation] | None:
        """Return the type and derivation of `node`, if it names a computed column or a step."""
        if type(node) is Column:
            return self.columns.get(node.name)
        if type(node) is StepValue and (step := self.steps.get(node.name)):
            return step.type, step.derivation
        return None

    def get_definitions(self) -> list[tuple[ValueType, op.Derivation]]:
        steps = ((step.type, step.derivation) for step in self.steps.values())
        return [*steps, *self.columns.values()]

    def get_root_column(self) -> str | None:
        """Return the column that holds the logic of a variable, skipping plain copies."""
        if self.kind != "variable":
            return None
        name = self.outputs[0]
        while type(expression := self.columns[name][1].expression) is Column:
            name = expression.name
        return name

    def find_inputs(self, root: object) -> list[InputValue]:
        """Return the distinct inputs that `root` depends on, through columns and steps."""
        return list(dict.fromkeys(self._iter_inputs(root, set())))

    def _iter_inputs(self, root: object, visited: set[object]) -> Iterator[InputValue]:
        for node in walk_nodes(root):
            if isinstance(node, InputValue):
                yield node
            elif (definition := self.get_definition(node)) and node not in visited:
                visited.add(node)
                yield from self._iter_inputs(definition[1], visited)


def iter_branches(
    expression: op.Expression, path: tuple[int, ...] = ()
) -> Iterator[tuple[tuple[int, ...], list[tuple[Condition, bool]]]]:
    """Yield the path of each innermost `case` branch, and the truth values that select it."""
    if not isinstance(expression, op.Case):
        yield path, []
        return
    earlier: list[tuple[Condition, bool]] = []
    for number, branch in enumerate(expression.branches, 1):
        for inner_path, goals in iter_branches(branch.then, (*path, number)):
            yield inner_path, [(branch.when, True), *goals, *earlier]
        earlier.append((branch.when, False))
    for inner_path, goals in iter_branches(expression.otherwise, (*path, 0)):
        yield inner_path, [*goals, *earlier]
