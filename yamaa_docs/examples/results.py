"""The results of example generation: immutable, picklable and independent of the engine."""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from ..analysis.result_types import format_number

type RuleKind = Literal["variable", "lookup", "template"]

STOPS_THE_RUN = "stops the run"
_SIGNIFICANT_DIGITS = 10


class Value(NamedTuple):
    content: str | int | float | None
    """None is missing. A date or a datetime is its ISO 8601 text."""
    type: str

    @property
    def text(self) -> str:
        """The value as a table shows it: text is quoted, and an ellipsis marks omitted digits."""
        if self.content is None:
            return "missing"
        if isinstance(self.content, str):
            return f'"{self.content}"' if self.type == "str" else self.content
        if isinstance(self.content, int) or self.content.is_integer():
            return format_number(self.content)
        rounded = float(f"{self.content:.{_SIGNIFICANT_DIGITS}g}")
        is_exact = rounded == float(f"{self.content:.15g}")
        return format_number(rounded) + ("" if is_exact else "...")


class NamedValue(NamedTuple):
    name: str
    """A variable, `SOURCE.FIELD`, or only the field name within a `Record`."""
    value: Value


class Record(NamedTuple):
    source: str
    """An input or a lookup, or "" for a row of the dataset itself."""
    values: tuple[NamedValue, ...]


class Outcome(NamedTuple):
    """What the engine returned for one case. At most one field is set."""

    values: tuple[Value, ...] = ()
    """A variable's value: one, or one for each input row if the rule reads other rows."""
    rows: tuple[Record, ...] = ()
    """The rows that a template builds, or the fields that a lookup provides."""
    stop_condition: str | None = None
    """The engine's condition code, if the case stops the run."""

    @property
    def lines(self) -> tuple[str, ...]:
        """The outcome as plain text."""
        if self.stop_condition:
            return (STOPS_THE_RUN,)
        if len(self.values) > 1:
            return tuple(f"Row {n}: {value.text}" for n, value in enumerate(self.values, 1))
        if self.values:
            return (self.values[0].text,)
        if len(self.rows) == 1:
            return (_format_values(self.rows[0].values) or "one row",)
        return _format_records(self.rows) or ("no row",)


class ExampleRow(NamedTuple):
    case: str
    inputs: tuple[NamedValue, ...]
    """The values on the current row."""
    records: tuple[Record, ...]
    """The records, or the rows of the dataset, that the rule reads, in stored order."""
    outcome: Outcome
    old_outcome: Outcome | None = None
    """In a comparison of two versions, the outcome of the old one."""

    @property
    def input_lines(self) -> tuple[str, ...]:
        """The inputs as plain text: one line for each value and each record."""
        value_lines = (_format_values([named_value]) for named_value in self.inputs)
        return (*value_lines, *_format_records(self.records)) or ("no record",)


class ExampleTable(NamedTuple):
    rows: tuple[ExampleRow, ...]
    templates: tuple[str, ...] = ()
    """The ids of the templates whose derivation it shows; empty if that of all rows."""


class UnreachableBranch(NamedTuple):
    """A `case` branch that no input selects."""

    variable: str
    templates: tuple[str, ...]
    path: tuple[int, ...]
    """The branch's number from 1 in each enclosing `case`, outermost first. 0 is `otherwise`."""


class MissingInputCategory(NamedTuple):
    """A missing input that gives the same category as a non-missing one."""

    variable: str
    templates: tuple[str, ...]
    input: str
    result: Value


class RuleExamples(NamedTuple):
    """The examples of one rule. A plain copy or a constant has no table and no reason."""

    tables: tuple[ExampleTable, ...] = ()
    reason: str | None = None
    """Why a derivation has no table, as a clause that follows "No examples: "."""


class Coverage(NamedTuple):
    covered_count: int
    rule_count: int
    """The number of rules other than plain copies and constants."""


class DatasetExamples(NamedTuple):
    variables: dict[str, RuleExamples]
    """Output and working variables by name, without plain copies and constants."""
    lookups: dict[str, RuleExamples]
    templates: dict[str, RuleExamples]
    unreachable_branches: tuple[UnreachableBranch, ...]
    missing_input_categories: tuple[MissingInputCategory, ...]
    engine_version: str

    def iter_rules(self) -> Iterator[RuleExamples]:
        for rules in (self.variables, self.lookups, self.templates):
            yield from rules.values()


def measure_coverage(datasets: Iterable[DatasetExamples]) -> Coverage:
    rules = [*examples.iter_rules() for examples in datasets]
    return Coverage(sum(bool(rule.tables) for rule in rules), len(rules))


def _format_values(values: Iterable[NamedValue]) -> str:
    return ", ".join(
        f"{name} missing" if value.content is None else f"{name} = {value.text}"
        for name, value in values
    )


def _format_records(records: tuple[Record, ...]) -> tuple[str, ...]:
    lines = []
    for index, (source, values) in enumerate(records):
        label = f"{source} record" if source else "Row"
        if sum(record.source == source for record in records) > 1:
            label += f" {sum(record.source == source for record in records[: index + 1])}"
        lines.append(f"{label}: {_format_values(values)}" if values else label)
    return tuple(lines)
