"""The rows of a table: each scenario's name, its inputs and its outcome."""

from collections import Counter
from datetime import datetime, timedelta

from ..model import operations as op
from .engine import Evaluation
from .plausible_values import parse_moment
from .results import ExampleRow, NamedValue, Record, Value
from .scenarios import Scenario, ScenarioBuilder
from .slices import Content, Slice, iter_branches

_MAX_NAMED_INPUTS = 3
_MAX_QUOTED_LENGTH = 45
_MAX_DAY_COUNT = 999
_MAX_NAMED_TEMPLATES = 3


def build_row(
    name: str,
    builder: ScenarioBuilder,
    types: dict[str, str],
    scenario: Scenario,
    evaluation: Evaluation,
) -> ExampleRow:
    def list_values(values: dict[str, Content], prefix: str = "") -> tuple[NamedValue, ...]:
        named_values = tuple(
            NamedValue(label.removeprefix(prefix), Value(content, types[label]))
            for label, content in values.items()
        )
        # The sheets name the template where the spec tests a discriminator.
        for label in builder.discriminator_names:
            if label in values and (ids := _join_template_ids(builder, label, values[label])):
                return (NamedValue("Template", Value(ids, "str")), *named_values)
        return named_values

    rule_slice = builder.slice
    records = [Record(source, list_values(item, f"{source}.")) for source, item in scenario.records]
    row_values = scenario.rows[0]
    if driver := rule_slice.driver:
        prefix = f"{driver}."
        own_labels = [label for label in row_values if label.startswith(prefix)]
        row_values = {label: item for label, item in row_values.items() if label not in own_labels}
        records[:0] = (
            Record(driver, list_values({label: row[label] for label in own_labels}, prefix))
            for row in scenario.rows
        )
    elif len(scenario.rows) > 1:
        row_values = {}
        records[:0] = (Record("", list_values(row)) for row in scenario.rows)
    inputs = list_values(row_values) + evaluation.shown_values
    return ExampleRow(name, inputs, tuple(records), evaluation.outcome)


def _join_template_ids(builder: ScenarioBuilder, name: str, value: Content) -> str:
    """Return the templates that set the discriminator `name` to `value`, unless they are many."""
    templates = builder.get_profile(name).templates_by_value.get(value, [])
    return (
        ", ".join(item.id for item in templates) if len(templates) <= _MAX_NAMED_TEMPLATES else ""
    )


def name_cases(builder: ScenarioBuilder, cases: list[tuple[Scenario, Evaluation]]) -> list[str]:
    """Return a distinct name for each of `cases`."""
    names = [_name_case(builder, *case) for case in cases]
    for _ in range(_MAX_NAMED_INPUTS - 1):
        _extend_duplicate_names(builder, names, [scenario for scenario, _ in cases])
    occurrences: Counter[str] = Counter()
    for index, name in enumerate(names):
        occurrences[name] += 1
        if occurrences[name] > 1:
            names[index] = f"{name} ({occurrences[name]})"
    return names


def _extend_duplicate_names(
    builder: ScenarioBuilder, names: list[str], scenarios: list[Scenario]
) -> None:
    """Append to each repeated item of `names` the input that best distinguishes its scenarios."""
    for name in [name for name, count in Counter(names).items() if count > 1]:
        group = {
            index: _focus_last_row(scenarios[index])
            for index, other in enumerate(names)
            if other == name
        }
        value_counts = Counter(key for key, _ in {*item.values.items() for item in group.values()})
        input_name = max(builder.slice.inputs, key=value_counts.__getitem__, default="")
        if value_counts[input_name] < 2:
            continue
        for index, scenario in group.items():
            suffix = " in the last" if len(scenario.rows) > 1 else ""
            names[index] = f"{name}, {_describe_input(builder, input_name, scenario)}{suffix}"


def _focus_last_row(scenario: Scenario) -> Scenario:
    last_row = scenario.rows[-1]
    return scenario._replace(
        values={name: last_row.get(name, value) for name, value in scenario.values.items()}
    )


def _name_case(builder: ScenarioBuilder, scenario: Scenario, evaluation: Evaluation) -> str:
    rule_slice = builder.slice
    if scenario.layout:
        return scenario.layout
    if scenario.varied_input:
        return _describe_input(builder, scenario.varied_input, scenario)
    names = _find_deciding_inputs(rule_slice, evaluation)
    record_count = len(scenario.records) + bool(rule_slice.driver)
    if record_count > 1 or (record_count == 1 and not 0 < len(names) < _MAX_NAMED_INPUTS):
        return "One record" if record_count == 1 else "One record of each kind"
    if not 0 < len(names) <= _MAX_NAMED_INPUTS:
        names = [name for name in scenario.values if _is_noteworthy(builder, name, scenario)]
    if None not in map(scenario.values.get, names):
        # The description of an input already names its partner.
        partners = {*builder.get_profile(name).partners for name in names}
        names = [name for name in names if name not in partners] or names[:1]
    elif len(names) >= _MAX_NAMED_INPUTS:
        names = [name for name in names if scenario.values[name] is None]
    descriptions = (_describe_input(builder, name, scenario) for name in names[:_MAX_NAMED_INPUTS])
    return ", ".join(descriptions) or "Typical values"


def _is_noteworthy(builder: ScenarioBuilder, name: str, scenario: Scenario) -> bool:
    profile = builder.get_profile(name)
    is_typical = scenario.values[name] == builder.typical_values[profile.label]
    return not is_typical or bool(profile.partners) or len(scenario.values) == 1


def _get_root_expression(rule_slice: Slice) -> op.Expression | None:
    name = rule_slice.get_root_column()
    return rule_slice.columns[name][1].expression if name else None


def _get_root_path(rule_slice: Slice, evaluation: Evaluation) -> tuple[int, ...] | None:
    paths = {path for name, path in evaluation.branches if name == rule_slice.get_root_column()}
    return paths.pop() if len(paths) == 1 else None


def _find_deciding_inputs(rule_slice: Slice, evaluation: Evaluation) -> list[str]:
    expression = _get_root_expression(rule_slice)
    conditions: tuple[object, ...] = ()
    if isinstance(expression, op.Flag):
        conditions = (expression.condition,)
    elif expression and (path := _get_root_path(rule_slice, evaluation)):
        goals = dict(iter_branches(expression))[path]
        conditions = tuple(condition for condition, holds in goals if holds or not path[-1])
    return [value.name for value in rule_slice.find_inputs(conditions)]


def _describe_input(builder: ScenarioBuilder, name: str, scenario: Scenario) -> str:
    """Return a phrase that is true of the value of the input `name` in `scenario`."""
    profile = builder.get_profile(name)
    value = scenario.values[name]
    if value is None:
        return f"{profile.label} missing"
    if ids := _join_template_ids(builder, name, value):
        return f"On {ids} rows"
    sample = profile.samples.get(value)
    description = sample.description if sample else None
    for partner in _list_partners(builder, name, scenario):
        relation = _describe_relation(value, scenario.values[partner])
        is_partial_date = profile.domain == "date" and len(str(value)) in (4, 7)
        if relation and (description is None or is_partial_date):
            prefix = f"{description}, " if description else ""
            return f"{profile.label} {prefix}{relation} {builder.get_profile(partner).label}"
    if description:
        return f"{profile.label} {description}"
    text = Value(value, profile.type).text
    if len(text) > _MAX_QUOTED_LENGTH and profile.type == "str":
        return f'{profile.label} begins {text[:_MAX_QUOTED_LENGTH].rsplit(" ", 1)[0]}"'
    return f"{profile.label} is {text}"


def _list_partners(builder: ScenarioBuilder, name: str, scenario: Scenario) -> list[str]:
    """Return the inputs that `name` is compared with. Of dates, the nearest comes first."""
    partners = list(builder.get_profile(name).partners) or [
        other for other in scenario.values if name in builder.get_profile(other).partners
    ]
    moment = parse_moment(scenario.values[name])

    def measure_distance(partner: str) -> timedelta:
        other = parse_moment(scenario.values[partner])
        return abs(moment - other) if moment and other else timedelta.max

    return sorted(partners, key=measure_distance)


def _describe_years(start: datetime, end: datetime) -> str:
    """Describe the interval from `start` to the later `end`, relative to an anniversary."""
    for offset, prefix in ((0, "exactly"), (1, "1 day short of")):
        day = end + timedelta(days=offset)
        if (day.month, day.day) == (start.month, start.day):
            return f"{prefix} {day.year - start.year} years"
    return f"over {end.year - start.year - ((end.month, end.day) < (start.month, start.day))} years"


def _describe_relation(value: Content, other: Content) -> str | None:
    if value is None or other is None:
        return None
    if value == other:
        return "same as"
    if not isinstance(value, str) and not isinstance(other, str):
        return "above" if value > other else "below"
    moment, other_moment = parse_moment(value), parse_moment(other)
    if moment and other_moment:
        elapsed = abs(moment - other_moment)
        if not elapsed:
            return "on the date of"
        direction = "after" if moment > other_moment else "before"
        if elapsed.seconds:
            return direction
        if elapsed.days > _MAX_DAY_COUNT:
            return f"{_describe_years(*sorted((moment, other_moment)))} {direction}"
        return f"{elapsed.days} day{'s' * (elapsed.days > 1)} {direction}"
    if other_moment and str(value)[:4].isdigit() and len(str(value)) in (4, 7):
        if str(other).startswith(str(value)):
            return f"in the {'year' if len(str(value)) == 4 else 'month'} of"
        return "after" if str(value) > str(other) else "before"
    return "differs from" if type(value) is type(other) else None
