"""The operand types that operators, comparisons, join keys and operations accept."""

from collections.abc import Iterable, Iterator

from ...model import formulas as fx
from ...model import operations as op
from ...model.dataset import SELF, Dataset, Input, Lookup
from ...model.formulas import NUMERIC, Constant, Field, ValueType
from ..result_types import infer_result_type
from .rules import NodeCheck, Rule, Violation, format_operand

type _Types = tuple[str, ...]

_TEXT = ("str",)
_DATE = ("date",)
_DATETIME = ("datetime",)
_TYPE_NOUNS = {
    "str": "text",
    "int": "an integer",
    "float": "a decimal number",
    "date": "a date",
    "datetime": "a datetime",
    "time": "a time",
    "bool": "a Boolean",
}
_UNTYPED_REDUCERS = ("COUNT", "MIN", "MAX", "ONLY", "STR_JOIN")

_SIGNATURES: dict[type, tuple[str, _Types, tuple[str, ...]]] = {
    op.Recode: ("`mapping`", _TEXT, ("source",)),
    op.Cut: ("`cut`", NUMERIC, ("source",)),
    op.Round: ("rounding", NUMERIC, ("source",)),
    op.Extract: ("`str_extract`", _TEXT, ("source",)),
    op.Replace: ("`str_replace`", _TEXT, ("source",)),
    op.LetterCase: ("`str_case`", _TEXT, ("source",)),
    op.Substring: ("`str_substr`", _TEXT, ("source",)),
    op.TextLength: ("`str_length`", _TEXT, ("source",)),
    op.DecimalText: ("`str_decimal`", NUMERIC, ("source",)),
    op.StudyDay: ("`study_day`", _DATE, ("source", "reference")),
    op.DatePart: ("`to_date`", _TEXT + _DATETIME, ("source",)),
    op.TimePart: ("`to_time`", (*_TEXT, *_DATETIME, "time"), ("source",)),
    op.SecondsOfDay: ("`time_of_day`", (*_DATETIME, "time"), ("source",)),
    op.EpochDay: ("`to_epoch_day`", _DATE, ("source",)),
    op.DateText: ("`date_text`", _TEXT, ("source",)),
    op.DurationText: ("`duration_text`", NUMERIC, ("source",)),
    op.DurationValue: ("`duration_value`", _TEXT, ("source",)),
    op.CalendarDuration: ("`calendar_duration`", _DATE, ("start", "end")),
    fx.Negative: ("arithmetic", NUMERIC, ("operand",)),
    fx.Like: ("a pattern match", _TEXT, ("operand", "pattern")),
    fx.Matches: ("`str_contains`", _TEXT, ("operand",)),
}
"""By node class: its name in messages, the accepted types, and the fields that must have one."""


def format_type(value_type: str) -> str:
    return _TYPE_NOUNS[value_type]


def _get_operand_type(operand: op.Expression) -> ValueType:
    if isinstance(operand, (fx.Column, Field, Constant)):
        return operand.type
    return infer_result_type(operand)


def _require_types(
    subject: str, accepted: _Types, operands: Iterable[op.Expression | None]
) -> Iterator[Violation]:
    for operand in filter(None, operands):
        actual = _get_operand_type(operand)
        if actual is None or actual in accepted or actual not in _TYPE_NOUNS:
            continue
        expected = "a number" if accepted == NUMERIC else " or ".join(map(format_type, accepted))
        operand = operand.variable if isinstance(operand, op.Read) else operand
        cause = f"{subject} needs {expected}, but {format_operand(operand)} is"
        fix = _suggest_conversion(operand, actual, accepted[-1])
        if subject == "arithmetic" and actual in fx.TEMPORAL:
            fix = "use `diff` to subtract dates, or `shift` to add to one"
        yield Violation(f"{cause} {format_type(actual)}", fix)


def _suggest_conversion(operand: op.Expression, actual: str, expected: str) -> str:
    name = format_operand(operand)
    if isinstance(operand, Constant):
        if expected in fx.TEMPORAL:
            return f"write a {expected.upper()} literal, as in {expected.upper()} '...'"
        return "put the constant in single quotes" if expected == "str" else "write a plain number"
    if (actual, expected) == ("datetime", "date"):
        return f"derive the date of {name} with `to_date`, and use that column"
    if actual != "str" and expected != "str" and (actual, expected) != ("float", "int"):
        return f"use a column of type {expected}"
    fix = f"copy {name} to a column of type {expected}, and use that column"
    if isinstance(operand, Field) and actual == "str":
        return f"declare its type under the input's `types`, or {fix}"
    return fix


def _require_comparable(
    left: op.Expression, others: Iterable[op.Expression | None]
) -> Iterator[Violation]:
    left_type = _get_operand_type(left)
    if left_type not in _TYPE_NOUNS:
        return
    for right in filter(None, others):
        right_type = _get_operand_type(right)
        if right_type == left_type or right_type not in _TYPE_NOUNS:
            continue
        if left_type in NUMERIC and right_type in NUMERIC:
            continue
        cause = (
            f"{format_operand(left)} is {format_type(left_type)} and cannot be compared with "
            f"{format_operand(right)}, which is {format_type(right_type)}"
        )
        is_datetime_with_date = (left_type, right_type) == ("datetime", "date")
        if left_type == "str" or is_datetime_with_date:
            yield Violation(cause, _suggest_conversion(left, left_type, right_type))
        else:
            yield Violation(cause, _suggest_conversion(right, right_type, left_type))
        return


def _check_signature(node: object, _rule: Rule) -> Iterator[Violation]:
    subject, accepted, field_names = _SIGNATURES[type(node)]
    return _require_types(subject, accepted, [getattr(node, name) for name in field_names])


def _check_arithmetic(node: fx.Arithmetic, _rule: Rule) -> Iterator[Violation]:
    # Nested arithmetic is numeric, and inferring its exact type would walk it again at each level.
    operands = [operand for operand in node.operands if type(operand) is not fx.Arithmetic]
    return _require_types("arithmetic", NUMERIC, operands)


def _check_reduction(node: fx.Reduction, _rule: Rule) -> Iterator[Violation]:
    if node.function not in _UNTYPED_REDUCERS:
        yield from _require_types(node.function, NUMERIC, [node.operand])


def _check_shift(node: op.Shift, _rule: Rule) -> Iterator[Violation]:
    yield from _require_types(f"`shift` of type {node.type}", (node.type,), [node.source])
    accepted = ("int",) if node.type == "date" or node.unit == "second" else NUMERIC
    yield from _require_types("the amount of `shift`", accepted, [node.amount])


def _check_impute(node: op.Impute, _rule: Rule) -> Iterator[Violation]:
    # Since yamaa 0.9, a datetime can be imputed from a date.
    accepted = tuple(dict.fromkeys(("date", node.type, "str")))
    yield from _require_types(f"`impute` of type {node.type}", accepted, [node.source])
    for name in ("not_before", "not_after", "fallback"):
        yield from _require_types(f"`{name}`", (node.type,), [getattr(node, name)])


def _check_imputation_flag(node: op.ImputationFlag, _rule: Rule) -> Iterator[Violation]:
    accepted = _DATETIME + _DATE if node.part == "date" else _DATETIME
    return _require_types(f"the {node.part} `imputation_flag`", accepted, [node.source])


def _check_baseline_flag(node: op.BaselineFlag, _rule: Rule) -> Iterator[Violation]:
    violations = list(
        _require_types("`baseline_flag`", _DATETIME + _DATE, [node.date, node.reference])
    )
    yield from violations or _require_comparable(node.date, [node.reference])


def _check_nearest(node: op.Nearest, _rule: Rule) -> Iterator[Violation]:
    accepted: _Types = _DATE if node.unit in ("week", "month", "year") else _DATETIME
    if node.unit == "day":
        accepted += _DATE
    violations = list(_require_types(f"`nearest` by {node.unit}", accepted, [node.source, node.to]))
    yield from violations or _require_comparable(node.source, [node.to])


def _get_field_type(dataset: Dataset, source: str, name: str) -> ValueType:
    if source == SELF:
        return dataset.variables[name].type if name in dataset.variables else None
    if source in dataset.inputs:
        return dataset.inputs[source].get_field_type(name)
    lookup = dataset.lookups.get(source)
    if lookup is None or lookup.pivot:
        return None
    for step in lookup.steps:
        if step.name == name:
            return step.type or infer_result_type(step.derivation.expression)
    if lookup.repeat or lookup.paired_with:
        return None
    return _get_field_type(dataset, lookup.source, name)


def _check_key_types(match: op.Match | None, source: str, rule: Rule) -> Iterator[Violation]:
    if match is None or match.only_shared:
        return
    for pair in match.pairs:
        key_field = Field(source, pair.field, _get_field_type(rule.dataset, source, pair.field))
        for cause, _ in _require_comparable(key_field, [pair.value]):
            fix = "give both one type, under the input's `types` or in the column's `type`"
            yield Violation(f"the key {cause}", fix)


NODE_CHECKS: dict[type, NodeCheck] = {
    **dict.fromkeys(_SIGNATURES, _check_signature),
    fx.Arithmetic: _check_arithmetic,
    fx.Call: lambda node, _: _require_types(node.function, NUMERIC, node.arguments),
    fx.Reduction: _check_reduction,
    fx.Comparison: lambda node, _: _require_comparable(node.left, [node.right]),
    fx.OneOf: lambda node, _: _require_comparable(node.operand, node.values),
    fx.InRange: lambda node, _: _require_comparable(node.operand, [node.low, node.high]),
    op.Range: lambda node, _: _require_comparable(node.value, [node.lower, node.upper]),
    op.Extreme: lambda node, _: _require_comparable(node.sources[0], node.sources[1:]),
    op.TextTemplate: lambda node, _: _require_types(
        "`str_template`", _TEXT, [part for part in node.parts if not isinstance(part, str)]
    ),
    op.TemporalDifference: lambda node, _: _require_types(
        f"`diff` of type {node.type}", (node.type,), [node.start, node.end]
    ),
    op.Precision: lambda node, _: _require_types(
        f"`precision` of type {node.type}", (node.type, "str"), [node.source]
    ),
    op.IsoText: lambda node, _: _require_types(
        "`dtc`", ("str", "int"), [part for _, part in node.parts]
    ),
    op.Shift: _check_shift,
    op.Impute: _check_impute,
    op.ImputationFlag: _check_imputation_flag,
    op.BaselineFlag: _check_baseline_flag,
    op.Nearest: _check_nearest,
    op.Aggregate: lambda node, rule: _check_key_types(node.match, node.source, rule),
    Input: lambda node, rule: _check_key_types(node.match, node.name, rule),
    Lookup: lambda node, rule: _check_key_types(node.match, node.paired_with or node.id, rule),
}
