"""Verifications: the constraints that the output data must satisfy."""

from ..common.problems import Location
from .base import model_node, non_compared_field
from .formulas import Condition, Constant, Reference
from .operations import UnsupportedExpression


@model_node
class AllowedValues:
    values: tuple[Constant, ...]


@model_node
class MatchesPattern:
    regex: str


@model_node
class MaxLength:
    length: int


@model_node
class NotMissing:
    when: Condition | None
    max_fraction: float | None


@model_node
class ValueRange:
    minimum: float | None
    maximum: float | None


@model_node
class Unique:
    variables: tuple[Reference, ...]


@model_node
class AllOrNone:
    variables: tuple[Reference, ...]


@model_node
class Assertion:
    when: Condition | None
    require: Condition


@model_node
class RowCount:
    group_by: tuple[Reference, ...]
    filter: Condition | None
    when: Condition | None
    minimum: int | None
    maximum: int | None
    min_fraction: float | None
    max_fraction: float | None


Constraint = (
    AllowedValues
    | MatchesPattern
    | MaxLength
    | NotMissing
    | ValueRange
    | Unique
    | AllOrNone
    | Assertion
    | RowCount
    | UnsupportedExpression
)


@model_node
class Check:
    test: Constraint
    id: str | None
    stops: bool
    """False if a failure is only reported (`severity: warning`)."""
    at: Location = non_compared_field()
