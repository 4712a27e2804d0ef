"""The bounds of a verification, and the column types that it applies to."""

from collections.abc import Iterator

from ...model import checks
from ...model.formulas import MISSING, NUMERIC, Field
from ..result_types import convert_constant
from .operand_types import format_type
from .rules import Rule, Violation, format_operand

_COLUMN_TYPES: dict[type, tuple[str, tuple[str, ...]]] = {
    checks.ValueRange: ("range", NUMERIC),
    checks.MatchesPattern: ("matches", ("str",)),
    checks.MaxLength: ("max_length", ("str",)),
}
"""By class: the keyword, and the column types that it accepts."""


def check_verification(rule: Rule) -> Iterator[Violation]:
    test = rule.root.test
    if rule.name:
        yield from _check_column_type(test, rule.name, rule.dataset.variables[rule.name].type)
    yield from _check_bounds(test)
    if isinstance(test, checks.AllOrNone) and len(set(test.variables)) < 2:
        yield Violation("`all_or_none` needs two different columns", "add a column")
    dataset = rule.dataset
    if any(rule.root in lookup.checks for lookup in dataset.lookups.values()):
        return
    if not rule.root.stops and not dataset.output.has_report:
        cause = "the verification is a warning, but the spec writes no report"
        yield Violation(cause, "add `report` to `output`")
    for node in rule.nodes:
        if isinstance(node, Field) and node.source in dataset.inputs:
            cause = f"the verification reads the input field {format_operand(node)}"
            yield Violation(cause, "copy it to a column, and use that column")


def _check_column_type(test: object, name: str, column_type: str) -> Iterator[Violation]:
    if isinstance(test, checks.AllowedValues):
        for value in test.values:
            if value == MISSING:
                yield Violation("an allowed value is null", "remove it; missing values pass")
            elif convert_constant(value, column_type) is None:
                cause = f"the allowed value {format_operand(value)} is not"
                yield Violation(f"{cause} {format_type(column_type)}", "correct or remove it")
    elif type(test) in _COLUMN_TYPES:
        keyword, accepted = _COLUMN_TYPES[type(test)]
        if column_type not in accepted:
            cause = f"`{keyword}` does not apply to {name}, which is {format_type(column_type)}"
            yield Violation(cause, "remove it, or use a dataset-level `assert`")


def _check_bounds(test: object) -> Iterator[Violation]:
    if isinstance(test, checks.MaxLength) and test.length < 1:
        yield Violation(f"the maximum length cannot be {test.length}", "make it 1 or more")
    fractions = [getattr(test, name, None) for name in ("min_fraction", "max_fraction")]
    for fraction in filter(None, fractions):
        if not 0 <= fraction <= 1:
            yield Violation(f"a fraction cannot be {fraction}", "write a number from 0 to 1")
    if not isinstance(test, checks.ValueRange | checks.RowCount):
        return
    if all(bound is None for bound in (test.minimum, test.maximum, *fractions)):
        yield Violation("the verification has no bound", "add `min` or `max`")
    for low, high in ((test.minimum, test.maximum), fractions):
        if low is not None and high is not None and low > high:
            yield Violation(f"the minimum {low} exceeds the maximum {high}", "swap them")
