"""The examples of one dataset."""

from ..model.dataset import Dataset
from ..model.project import Project
from .engine import Job, get_engine_version, run_jobs
from .findings import iter_missing_input_categories, iter_unreachable_paths
from .profiles import build_profiles
from .results import (
    DatasetExamples,
    ExampleTable,
    MissingInputCategory,
    RuleExamples,
    RuleKind,
    UnreachableBranch,
)
from .rules import DatasetRule, build_slice, list_rules
from .scenarios import ScenarioBuilder
from .selection import select_scenarios
from .slices import NoExamplesError, Slice
from .tables import build_row, name_cases


def generate_examples(dataset: Dataset, project: Project) -> DatasetExamples:
    """Return the examples of the unsimplified `dataset`. `project` provides the codelists."""
    rules = [rule for rule in dataset.get_cached(list_rules) if not rule.is_trivial]
    examples: dict[RuleKind, dict[str, RuleExamples]] = {
        "variable": {},
        "lookup": {},
        "template": {},
    }
    plans: list[tuple[DatasetRule, Job, ScenarioBuilder]] = []
    for rule in rules:
        examples[rule.kind].setdefault(rule.name, RuleExamples())
        try:
            plans.append((rule, *plan_job(build_slice(dataset, rule), dataset, project)))
        except NoExamplesError as error:
            examples[rule.kind][rule.name] = RuleExamples(reason=str(error))
    run_jobs(job for _, job, _ in plans)
    branches: list[UnreachableBranch] = []
    categories: list[MissingInputCategory] = []
    for rule, job, builder in plans:
        tables, reason = examples[rule.kind][rule.name]
        ids = rule.get_template_ids(dataset)
        if job.reason is None:
            tables = _merge_table(tables, _build_table(job, builder, ids), dataset)
        examples[rule.kind][rule.name] = RuleExamples(tables, reason or job.reason)
        if job.reason is None and rule.kind == "variable":
            paths = iter_unreachable_paths(job, builder)
            branches += (UnreachableBranch(rule.name, ids, path) for path in paths)
            findings = iter_missing_input_categories(job)
            categories += (MissingInputCategory(rule.name, ids, *finding) for finding in findings)
    return DatasetExamples(
        variables=examples["variable"],
        lookups=examples["lookup"],
        templates=examples["template"],
        unreachable_branches=tuple(branches),
        missing_input_categories=tuple(categories),
        engine_version=get_engine_version(),
    )


def plan_job(rule_slice: Slice, dataset: Dataset, project: Project) -> tuple[Job, ScenarioBuilder]:
    profiles = build_profiles(rule_slice, dataset, project)
    builder = ScenarioBuilder(rule_slice, profiles)
    types = {label: profile.type for label, profile in profiles.items()}
    return Job(rule_slice, types, builder.build_scenarios()), builder


def _merge_table(
    tables: tuple[ExampleTable, ...], table: ExampleTable, dataset: Dataset
) -> tuple[ExampleTable, ...]:
    """Return `tables` with `table`, which extends the templates of a table with equal rows."""
    for index, other in enumerate(tables):
        if other.rows == table.rows:
            ids = (*other.templates, *table.templates)
            merged = ExampleTable(table.rows, ids if len(ids) < len(dataset.templates) else ())
            return (*tables[:index], merged, *tables[index + 1 :])
    return (*tables, table)


def _build_table(job: Job, builder: ScenarioBuilder, template_ids: tuple[str, ...]) -> ExampleTable:
    cases = [(job.scenarios[i], job.evaluations[i]) for i in select_scenarios(job, builder)]
    names = name_cases(builder, cases)
    rows = (
        build_row(name, builder, job.types, *case) for name, case in zip(names, cases, strict=True)
    )
    return ExampleTable(tuple(rows), template_ids)
