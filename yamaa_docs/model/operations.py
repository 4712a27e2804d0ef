"""One class for each yamaa operation, with every default filled in.

A handler (`missing`, `unmapped`, `invalid`, ...) is None if the spec omits it, and
`MISSING` if it is `null`.

Each operation subclasses `ScalarOperation`, `RecordOperation` or `WindowOperation` and declares
its traits as class attributes. Other modules test the traits and list no operation classes.
"""

from collections.abc import Iterable
from enum import Enum, auto
from typing import ClassVar

from ..common.problems import Location
from .base import get_node_classes, model_node, non_compared_field
from .formulas import BooleanLiteral, Condition, Constant, Field, Formula, Reference, ValueType

Handler = Constant | None


class ResultType(Enum):
    """How to infer the result type of an operation that has no fixed one."""

    FROM_OUTCOMES = auto()
    """The result is one of the expressions that `get_outcomes` returns."""
    FROM_ARGUMENTS = auto()
    """`analysis.result_types` has a rule for the class."""
    UNSPECIFIED = auto()
    """The operation does not determine the type."""


class Operation:
    """Base of all operations. A trait without a default must be declared by a subclass."""

    result_type: ClassVar[str | ResultType]
    """A fixed value type such as "str", or the way to infer it."""
    reads_other_rows: ClassVar[bool]
    """Whether the result depends on a group of rows or records, as in a window or an aggregate."""
    allows_inlining: ClassVar[bool]
    """Whether a variable in the operands may be replaced with the expression that it copies."""
    handler_fields: ClassVar[tuple[str, ...]] = ()
    """The fields that hold a constant that replaces the result in a special case."""

    def get_outcomes(self) -> Iterable[Expression]:
        """Return the operands, excluding handlers, one of which is the result."""
        raise NotImplementedError(f"{type(self).__name__} does not implement `get_outcomes`")

    def get_handlers(self) -> Iterable[Handler]:
        """Return the constants that can replace the result, with None for an absent handler."""
        return [getattr(self, name) for name in self.handler_fields]


class ScalarOperation(Operation):
    """Base of operations that use only the values of their operands on the current row."""

    reads_other_rows = False
    allows_inlining = True


class RecordOperation(Operation):
    """Base of operations that select or reduce records, and evaluate their operands on those."""

    reads_other_rows = False
    allows_inlining = False


class WindowOperation(Operation):
    """Base of operations over a partition of the dataset's rows."""

    window: Window

    reads_other_rows = True
    allows_inlining = True


Expression = Formula | Operation


@model_node
class UnsupportedExpression(RecordOperation):
    """A construct that this version does not support, and therefore never describes."""

    cause: str
    written: str = ""
    """The canonical form of the YAML, so that a change to it is still detected."""
    mentions: tuple[Reference, ...] = ()

    result_type = ResultType.UNSPECIFIED


@model_node
class Derivation:
    """An expression, and the handler for a result that does not convert to the declared type."""

    expression: Expression
    unconvertible: Handler
    at: Location = non_compared_field()


@model_node
class RecordStep:
    """A named value computed for each record of a lookup or an aggregate."""

    name: str
    type: ValueType
    derivation: Derivation


@model_node
class OrderTerm:
    variable: Reference
    descending: bool
    missing_first: bool


Order = tuple[OrderTerm, ...]


@model_node
class KeyPair:
    field: str
    value: Expression


@model_node
class Match:
    """The keys that join records to the current row. With no pairs, every record matches."""

    pairs: tuple[KeyPair, ...]
    only_shared: bool = False
    """Whether a pair applies only if the source has its field, which the spec does not declare."""


@model_node
class Range:
    value: Reference
    lower: Reference | None
    upper: Reference | None
    includes_lower: bool
    includes_upper: bool


@model_node
class Nearest:
    source: Reference
    to: Expression
    unit: str


@model_node
class Selection:
    """The criteria that select one of the matching records, and the handling of no match."""

    range: Range | None = None
    filter: Condition | None = None
    order: Order = ()
    keep: str | None = None
    nearest: Nearest | None = None
    absent: Handler = None
    require_match: bool = False
    if_no_such_field: Handler = None

    @property
    def chooses_record(self) -> bool:
        """Whether several matches give one record, so that their order can decide a tie."""
        return bool(self.keep or self.nearest)


NO_SELECTION = Selection()


@model_node
class Read(RecordOperation):
    """A field reference with an inline record selection."""

    variable: Reference
    selection: Selection

    result_type = ResultType.FROM_OUTCOMES

    def get_outcomes(self) -> Iterable[Expression]:
        return (self.variable,)

    def get_handlers(self) -> Iterable[Handler]:
        return (self.selection.absent,)


ValueSource = Reference | Read


ODM_KEY_FIELDS = (
    "StudyOID",
    "MetaDataVersionOID",
    "SubjectKey",
    "StudyEventOID",
    "StudyEventRepeatKey",
    "FormOID",
    "FormRepeatKey",
    "ItemGroupOID",
    "ItemGroupRepeatKey",
)
"""The fields that identify one occurrence of an item group."""


@model_node
class OdmItem(RecordOperation):
    source: str
    item: str
    events: tuple[str, ...]
    forms: tuple[str, ...]
    item_groups: tuple[str, ...]
    filter: Condition | None

    result_type = "str"

    def get_selectors(self) -> dict[str, tuple[str, ...]]:
        """Return the accepted OIDs of each field that restricts the item's records."""
        oids_by_field = {
            "StudyEventOID": self.events,
            "FormOID": self.forms,
            "ItemGroupOID": self.item_groups,
        }
        return {name: oids for name, oids in oids_by_field.items() if oids}


@model_node
class Aggregate(RecordOperation):
    formula: Formula
    source: str | None
    """The input or lookup whose records are reduced; None for the rows of the dataset."""
    match: Match | None
    """None if the records are the rows of the dataset, or the group of a row template."""
    group_by: tuple[Reference, ...]
    range: Range | None
    filter: Condition | None
    steps: tuple[RecordStep, ...]
    order: Order
    distinct: bool
    quantile: float | None
    separator: str | None

    result_type = ResultType.FROM_ARGUMENTS
    reads_other_rows = True


@model_node
class FunctionCall(ScalarOperation):
    name: str
    arguments: tuple[tuple[str, Expression], ...]

    result_type = ResultType.UNSPECIFIED


# Conditionals and mappings


@model_node
class Branch:
    when: Condition
    then: Expression


@model_node
class Case(ScalarOperation):
    branches: tuple[Branch, ...]
    otherwise: Expression

    result_type = ResultType.FROM_OUTCOMES

    def get_reachable_branches(self) -> tuple[tuple[Branch, ...], Expression]:
        """Return the reachable branches and the default result.

        A constant false branch is removed, and a constant true branch becomes the default.
        """
        branches = tuple(branch for branch in self.branches if branch.when != BooleanLiteral(False))
        for index, branch in enumerate(branches):
            if branch.when == BooleanLiteral(True):
                return branches[:index], branch.then
        return branches, self.otherwise

    def get_outcomes(self) -> Iterable[Expression]:
        branches, otherwise = self.get_reachable_branches()
        return (*(branch.then for branch in branches), otherwise)

    def get_handlers(self) -> Iterable[Handler]:
        results = (*(branch.then for branch in self.branches), self.otherwise)
        return [*result.get_handlers() for result in results if isinstance(result, Operation)]


@model_node
class Flag(ScalarOperation):
    condition: Condition
    if_true: Constant
    if_false: Constant
    if_undecided: Constant
    lacks_missing_handler: bool = non_compared_field(default=False)
    """Whether the spec has `false_value` without `missing`."""

    result_type = ResultType.FROM_OUTCOMES

    def get_outcomes(self) -> Iterable[Expression]:
        return (self.if_true, self.if_false, self.if_undecided)


@model_node
class Recode(ScalarOperation):
    source: ValueSource
    pairs: frozendict[str, Constant]
    case_sensitive: bool
    missing: Constant
    unmapped: Handler
    file_name: str | None = non_compared_field()

    result_type = ResultType.FROM_OUTCOMES
    allows_inlining = False  # a long mapping table is looked up by the identity of its node
    handler_fields = ("missing", "unmapped")

    def get_outcomes(self) -> Iterable[Expression]:
        return self.pairs.values()


@model_node
class Decode(ScalarOperation):
    source: ValueSource
    codelist: str
    missing: Constant
    unmapped: Handler

    result_type = "str"
    handler_fields = ("missing", "unmapped")


@model_node
class Cut(ScalarOperation):
    source: ValueSource
    breaks: tuple[float, ...]
    labels: tuple[str, ...]
    closed: str
    missing: Constant

    result_type = ResultType.FROM_OUTCOMES
    handler_fields = ("missing",)

    def get_outcomes(self) -> Iterable[Expression]:
        return map(Constant.from_value, self.labels)


@model_node
class FirstAvailable(ScalarOperation):
    sources: tuple[ValueSource, ...]
    missing: Constant

    result_type = ResultType.FROM_OUTCOMES
    handler_fields = ("missing",)

    def get_outcomes(self) -> Iterable[Expression]:
        return self.sources


@model_node
class Extreme(ScalarOperation):
    sources: tuple[Reference, ...]
    greatest: bool

    result_type = ResultType.FROM_OUTCOMES

    def get_outcomes(self) -> Iterable[Expression]:
        return self.sources


@model_node
class Round(ScalarOperation):
    source: Reference
    digits: int

    result_type = ResultType.FROM_ARGUMENTS


# Text


@model_node
class TextTemplate(ScalarOperation):
    parts: tuple[str | Reference, ...]
    missing: Handler

    result_type = "str"
    handler_fields = ("missing",)


@model_node
class Extract(ScalarOperation):
    source: Reference
    regex: str
    group: int
    missing: Constant
    no_match: Handler

    result_type = "str"
    handler_fields = ("missing", "no_match")


@model_node
class Replace(ScalarOperation):
    source: Reference
    regex: str
    replacement: str
    missing: Constant

    result_type = "str"
    handler_fields = ("missing",)


@model_node
class LetterCase(ScalarOperation):
    source: Reference
    to: str
    delimiters: str | None
    missing: Constant

    result_type = "str"
    handler_fields = ("missing",)


@model_node
class Pad(ScalarOperation):
    source: Reference
    width: int

    result_type = "str"


@model_node
class Substring(ScalarOperation):
    source: Reference
    start: int | None
    length: int | None
    piece: int | None
    missing: Constant

    result_type = "str"
    handler_fields = ("missing",)


@model_node
class TextLength(ScalarOperation):
    source: Reference
    missing: Constant

    result_type = "int"
    handler_fields = ("missing",)


@model_node
class DecimalText(ScalarOperation):
    source: Reference
    decimals: int
    width: int | None
    missing: Constant

    result_type = "str"
    handler_fields = ("missing",)


# Dates and times


@model_node
class TemporalDifference(ScalarOperation):
    type: str
    start: Reference
    end: Reference
    unit: str
    closed: str

    result_type = ResultType.FROM_ARGUMENTS


@model_node
class StudyDay(ScalarOperation):
    source: Reference
    reference: Reference

    result_type = "int"


@model_node
class Shift(ScalarOperation):
    type: str
    source: Reference
    amount: Reference | Constant
    unit: str

    result_type = ResultType.FROM_ARGUMENTS


@model_node
class DatePart(ScalarOperation):
    source: Reference

    result_type = "date"


@model_node
class TimePart(ScalarOperation):
    source: Reference

    result_type = "time"


@model_node
class SecondsOfDay(ScalarOperation):
    source: Reference

    result_type = "int"


@model_node
class EpochDay(ScalarOperation):
    source: Reference

    result_type = "int"


@model_node
class Impute(ScalarOperation):
    type: str
    source: Reference
    month: int | None
    day: int | str | None
    time: str | None
    not_before: Reference | None
    not_after: Reference | None
    fallback: Reference | None
    invalid: Handler

    result_type = ResultType.FROM_ARGUMENTS
    handler_fields = ("invalid",)


@model_node
class Precision(ScalarOperation):
    type: str
    source: Reference
    invalid: Handler

    result_type = "str"
    allows_inlining = False  # it reads the collected precision of `source`, not only its value
    handler_fields = ("invalid",)


@model_node
class ImputationFlag(ScalarOperation):
    source: Reference
    part: str
    seconds_collected: bool

    result_type = "str"
    allows_inlining = False  # it reads what was imputed in `source`, not only its value


@model_node
class IsoText(ScalarOperation):
    parts: tuple[tuple[str, Reference], ...]
    """Pairs such as ("year", YR), from the year down."""
    placeholders: bool
    invalid: Handler

    result_type = "str"
    handler_fields = ("invalid",)


@model_node
class DateText(ScalarOperation):
    source: Reference
    forms: tuple[str, ...]
    invalid: Handler

    result_type = "str"
    handler_fields = ("invalid",)


@model_node
class DurationText(ScalarOperation):
    source: Reference
    unit: str
    decimals: int

    result_type = "str"


@model_node
class DurationValue(ScalarOperation):
    source: Reference
    unit: str
    invalid: Handler

    result_type = "float"
    handler_fields = ("invalid",)


@model_node
class CalendarDuration(ScalarOperation):
    start: Reference
    end: Reference

    result_type = "str"


# Windows


@model_node
class Window:
    """A partition and its sort order. A named window is expanded at each use."""

    group_by: tuple[Reference, ...]
    order: Order
    filter: Condition | None


@model_node
class RowNumber(WindowOperation):
    window: Window

    result_type = "int"


@model_node
class Rank(WindowOperation):
    window: Window
    dense: bool

    result_type = "int"


@model_node
class RowValue(WindowOperation):
    window: Window
    source: Reference
    offset: int

    result_type = ResultType.FROM_OUTCOMES

    def get_outcomes(self) -> Iterable[Expression]:
        return (self.source,)


@model_node
class CarryForward(WindowOperation):
    window: Window
    source: Reference
    include_current: bool

    result_type = ResultType.FROM_OUTCOMES

    def get_outcomes(self) -> Iterable[Expression]:
        return (self.source,)


@model_node
class BaselineFlag(WindowOperation):
    window: Window
    source: Reference
    date: Reference
    reference: Reference
    inclusive: bool

    result_type = "str"


OPERATION_CLASSES: tuple[type[Operation], ...] = tuple(
    node_class for node_class in get_node_classes() if issubclass(node_class, Operation)
)
RECORD_OPERATION_CLASSES: frozenset[type] = frozenset(
    node_class for node_class in OPERATION_CLASSES if issubclass(node_class, RecordOperation)
)


def reads_other_rows(node: object) -> bool:
    """Return whether `node` is an operation over a group of rows or records."""
    return isinstance(node, Operation) and node.reads_other_rows


def get_source_field(expression: Expression) -> Field | None:
    """Return the field that `expression` reads without transforming it, or None."""
    if isinstance(expression, Read):
        expression = expression.variable
    return expression if isinstance(expression, Field) else None
