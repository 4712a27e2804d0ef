"""Syntax trees of expressions: references, constants, arithmetic and conditions."""

from dataclasses import replace
from types import NoneType

from .base import model_node, non_compared_field, transform_nodes, walk_nodes

Scalar = str | int | float | bool | None
"""A YAML value. None is missing."""

ValueType = str | None
"""`str`, `int`, `float`, `date`, `datetime`, `time` or `bool`; None if unspecified."""

TEMPORAL = ("date", "datetime", "time")
NUMERIC = ("int", "float")
_VALUE_TYPES = {str: "str", int: "int", float: "float", bool: "bool", NoneType: None}


@model_node
class Constant:
    value: Scalar
    type: ValueType

    @staticmethod
    def from_value(value: Scalar) -> Constant:
        return Constant(value, _VALUE_TYPES[type(value)])


MISSING = Constant(None, None)
RECORDS = "*"
"""The pseudo field name that denotes the records themselves."""


@model_node
class Column:
    """A variable of the dataset being built."""

    name: str
    type: ValueType


@model_node
class Field:
    """A field of an input, of a named lookup, or of SELF (the rows already built)."""

    source: str
    name: str
    type: ValueType
    is_unqualified: bool = non_compared_field(default=False, kw_only=True)
    """Whether the spec omits the dataset name, which only some expressions allow."""


@model_node
class StepValue:
    """A value computed for each record, by the enclosing aggregate or lookup."""

    name: str
    type: ValueType
    is_unqualified: bool = non_compared_field(default=False, kw_only=True)


Reference = Column | Field | StepValue


@model_node
class Negative:
    operand: Formula


@model_node
class Arithmetic:
    """Operands of one precedence, applied from left to right."""

    operands: tuple[Formula, ...]
    operators: tuple[str, ...]


@model_node
class Call:
    function: str
    arguments: tuple[Formula, ...]


@model_node
class Reduction:
    """A reducer over records. `COUNT(DS.*)` has the field `*` as its operand."""

    function: str
    operand: Formula


Formula = Constant | Reference | Negative | Arithmetic | Call | Reduction


@model_node
class BooleanLiteral:
    value: bool


@model_node
class Comparison:
    operator: str
    left: Formula
    right: Formula


@model_node
class IsMissing:
    operand: Formula


@model_node
class OneOf:
    operand: Formula
    values: tuple[Formula, ...]


@model_node
class InRange:
    operand: Formula
    low: Formula
    high: Formula


@model_node
class Like:
    operand: Formula
    pattern: Formula
    escape: str | None


@model_node
class Matches:
    operand: Formula
    regex: str


@model_node
class Not:
    condition: Condition


@model_node
class AllOf:
    conditions: tuple[Condition, ...]


@model_node
class AnyOf:
    conditions: tuple[Condition, ...]


Condition = (
    BooleanLiteral | Comparison | IsMissing | OneOf | InRange | Like | Matches | Not | AllOf | AnyOf
)


def find_references(root: object) -> list[Reference]:
    """Return the distinct references in `root`, in source order."""
    return list(dict.fromkeys(node for node in walk_nodes(root) if isinstance(node, Reference)))


def erase_reference_types[T](root: T) -> T:
    """Return `root` with the type of every reference set to None, for structural comparison."""

    def erase_type(node: object) -> object:
        return replace(node, type=None) if isinstance(node, Reference) else node

    return transform_nodes(root, erase_type)
