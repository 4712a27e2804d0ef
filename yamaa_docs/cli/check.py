"""`yamaa-docs check`."""

import sys
from collections import Counter
from pathlib import Path
lazy import json

import click

from ..common.problems import InputError, Problem, Severity, format_path
from ..common.text import format_count
from . import PATH_ARGUMENT, STRICT_OPTION, print_message, print_problems
lazy from ..analysis.hints import find_hints
lazy from ..services.build import disable_gc, load_publication
lazy from ..services.examples import find_example_hints
lazy from ..services.input_check import check_input_files
lazy from ..services.submission_report import ReadinessReport, build_readiness_report
lazy from ..writers.workbook.template.reader import check_template


@click.command("check")
@PATH_ARGUMENT
@STRICT_OPTION
@click.option("--submission", is_flag=True, help="List what Define-XML lacks or would break.")
@click.option("--examples", is_flag=True, help="Add the hints that worked examples reveal.")
@click.option("--inputs", is_flag=True, help="Compare the specs with the input files' headers.")
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
def run_check(
    path: Path, strict: bool | None, submission: bool, examples: bool, inputs: bool, as_json: bool
) -> None:
    """Report problems, and write nothing.

    PATH is a spec, a project file or a directory; the default is `specs`.
    """
    with disable_gc():
        try:
            publication, load_result = load_publication(path, strict=strict)
        except InputError as error:
            if not as_json:
                raise
            _print_json(list(error.problems), ReadinessReport(), 0, has_failed=True)
            sys.exit(1)
        # `check --strict` must fail wherever `build --strict` would, so it reads every revision.
        git_warnings = publication.check_history(read_revisions=publication.settings.strict)
        problems = load_result.problems + git_warnings
        problems += publication.check_reviews()
        if template_settings := publication.settings.workbook.template:
            problems += check_template(template_settings)
        if not submission:
            for study in publication.studies:
                problems += find_hints(study.study)
        if examples:
            problems += find_example_hints(publication)
        if inputs:
            problems += [*check_input_files(study) for study in load_result.studies]
        report = build_readiness_report(publication, with_advisories=submission)
    counts = Counter(problem.severity for problem in problems + report.problems)
    fails_strict_check = publication.settings.strict and counts["warning"]
    has_failed = bool(counts["error"] or fails_strict_check or (submission and counts["gap"]))
    dataset_count = sum(len(study.datasets) for study in load_result.studies)
    if as_json:
        _print_json(
            problems, report if submission else ReadinessReport(), dataset_count, has_failed
        )
    else:
        print_problems(problems)
        summary = _format_summary(counts, dataset_count)
        if submission:
            _print_report(report)
        elif report.findings:
            summary += " `check --submission` lists the gaps."
        print_message(summary)
    if has_failed:
        sys.exit(1)


def _format_summary(counts: Counter[Severity], dataset_count: int) -> str:
    totals = ", ".join(format_count(count, name) for name, count in sorted(counts.items()))
    # `dataset_count` excludes every study that failed to load.
    if counts["error"] and not dataset_count:
        return f"Found {totals}. The remaining checks run once the errors are fixed."
    return f"Checked {format_count(dataset_count, 'dataset')}: {totals or 'no problems'}."


def _print_report(report: ReadinessReport) -> None:
    for (severity, rule), findings in report.group_findings().items():
        count = format_count(len(findings), severity)
        print_message(f"{rule or 'Without a rule ID'}: {count}", err=True)
        print_problems(finding.to_problem() for finding in findings)
    for note in report.notes:
        print_message(note)


def _print_json(
    problems: list[Problem], report: ReadinessReport, dataset_count: int, has_failed: bool
) -> None:
    groups = report.group_findings()
    entries = [(problem, None, None) for problem in problems] + [
        (Problem(severity, finding.message, finding.location), finding.rule, finding.fix)
        for findings in groups.values()
        for severity, finding in findings
    ]
    result = {
        "passed": not has_failed,
        "dataset_count": dataset_count,
        "counts": Counter(problem.severity for problem, _, _ in entries),
        "rules": [
            {"rule": rule, "severity": severity, "count": len(findings)}
            for (severity, rule), findings in groups.items()
        ],
        "problems": [
            {
                "severity": problem.severity,
                "rule": rule,
                "message": problem.message,
                "fix": fix,
                "file": format_path(problem.at.file),
                "line": problem.at.line,
                "column": problem.at.column,
            }
            for problem, rule, fix in entries
        ],
        "notes": report.notes,
    }
    click.echo(json.dumps(result, indent=2))
