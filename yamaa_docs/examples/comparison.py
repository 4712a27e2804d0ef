"""The inputs on which two versions of a rule differ."""

from ..model.dataset import Dataset
from ..model.project import Project
from .engine import Evaluation, Job, run_jobs
from .generation import plan_job
from .results import ExampleRow, ExampleTable, Outcome, RuleExamples, RuleKind
from .rules import DatasetRule, build_slice, list_rules
from .scenarios import Scenario
from .selection import MAX_ROW_COUNT
from .slices import NoExamplesError, Slice
from .tables import build_row, name_cases

_INCOMPARABLE = "the two versions read their inputs in different ways"
_NO_BRANCH = Evaluation(Outcome())
"""Keeps the name of a case independent of its branch, which may differ between the versions."""


def compare_rule(
    old: Dataset, new: Dataset, project: Project, kind: RuleKind, name: str
) -> RuleExamples:
    """Return the cases in which the rule `name` has different outcomes in `old` and `new`."""
    old_rules, new_rules = (
        [rule for rule in dataset.get_cached(list_rules) if (rule.kind, rule.name) == (kind, name)]
        for dataset in (old, new)
    )
    tables, reason = [], None
    for new_rule in new_rules:
        for old_rule in old_rules:
            old_ids = {template.id for template in old_rule.templates}
            shared_templates = tuple(item for item in new_rule.templates if item.id in old_ids)
            if old_ids and new_rule.templates and not shared_templates:
                continue
            try:
                rows = _compare_versions((old, old_rule), (new, new_rule), project)
            except NoExamplesError as error:
                reason = str(error)
                continue
            shared_rule = new_rule._replace(templates=shared_templates or new_rule.templates)
            if rows:
                tables.append(ExampleTable(rows, shared_rule.get_template_ids(new)))
    return RuleExamples(tuple(tables), reason)


def _compare_versions(
    old: tuple[Dataset, DatasetRule], new: tuple[Dataset, DatasetRule], project: Project
) -> tuple[ExampleRow, ...]:
    # A working variable that one version writes out must not be a free input of the other.
    computed_names = frozenset({*build_slice(*version).columns for version in (old, new)})
    old_slice, new_slice = (build_slice(*version, computed_names) for version in (old, new))
    old_job, old_builder = plan_job(old_slice, old[0], project)
    new_job, new_builder = plan_job(new_slice, new[0], project)
    _require_comparable_inputs(old_job, new_job)
    candidates = [
        *((new_builder, _extend_scenario(item, old_job)) for item in new_job.scenarios),
        *((old_builder, _extend_scenario(item, new_job)) for item in old_job.scenarios),
    ]
    old_job.scenarios = new_job.scenarios = [scenario for _, scenario in candidates]
    run_jobs([old_job, new_job])
    if reason := new_job.reason or old_job.reason:
        raise NoExamplesError(reason)
    rows: dict[object, ExampleRow] = {}
    types = old_job.types | new_job.types
    for index, (builder, scenario) in enumerate(candidates):
        old_evaluation, evaluation = old_job.evaluations[index], new_job.evaluations[index]
        outcome_lines = (old_evaluation.outcome.lines, evaluation.outcome.lines)
        if outcome_lines[0] == outcome_lines[1] or outcome_lines in rows:
            continue
        case_name = name_cases(builder, [(scenario, _NO_BRANCH)])[0]
        if all(case_name != row.case for row in rows.values()):
            row = build_row(case_name, new_builder, types, scenario, evaluation)
            rows[outcome_lines] = row._replace(old_outcome=old_evaluation.outcome)
    return tuple(rows.values())[:MAX_ROW_COUNT]


def _list_record_labels(rule_slice: Slice) -> set[str]:
    return {value.label for value in rule_slice.inputs.values() if value.record_source}


def _require_comparable_inputs(old: Job, new: Job) -> None:
    shared_labels = old.types.keys() & new.types.keys()
    moved_labels = _list_record_labels(old.slice) ^ _list_record_labels(new.slice)
    has_other_rows = (old.slice.driver, old.slice.outputs) != (new.slice.driver, new.slice.outputs)
    has_other_types = any(old.types[label] != new.types[label] for label in shared_labels)
    if has_other_rows or has_other_types or shared_labels & moved_labels:
        raise NoExamplesError(_INCOMPARABLE)


def _extend_scenario(scenario: Scenario, other: Job) -> Scenario:
    """Return `scenario` with the first values of `other` for the inputs that it lacks."""
    defaults = other.scenarios[0]
    default_records = dict(defaults.records)
    records = [
        (source, default_records.get(source, {}) | values) for source, values in scenario.records
    ]
    rows = tuple(defaults.rows[0] | row for row in scenario.rows)
    return scenario._replace(rows=rows, records=tuple(records))
