"""Validation rules for Analysis Results Metadata."""

from ..finding_collector import FindingCollector, format_alternatives
from ..model import AnalysisResultDef, Define
from .variables import check_where_clause

_REASONS = (
    *("SPECIFIED IN PROTOCOL", "SPECIFIED IN SAP", "DATA DRIVEN"),
    "REQUESTED BY REGULATORY AGENCY",
)
_PURPOSES = ("PRIMARY OUTCOME MEASURE", "SECONDARY OUTCOME MEASURE", "EXPLORATORY OUTCOME MEASURE")


def check_results(define: Define, collector: FindingCollector) -> None:
    for result in define.results:
        subject, location = f"the result {result.oid.removeprefix('AR.')}", result.location
        if len(result.datasets) > 1 and not result.join_comment:
            message = f"{subject} does not say how its datasets are joined"
            collector.report_missing("DD0094", message, "add `join`", location)
        if not any(dataset.variables for dataset in result.datasets):
            fix = "add `variables` to one of its `datasets`"
            collector.report_missing("DD0096", f"{subject} analyses no variable", fix, location)
        if result.documentation is not None and not result.documentation.strip():
            message = f"the documentation of {subject} has no text"
            collector.report_missing("DD0117", message, "add `text`", location)
        _check_vocabulary(result, subject, collector)
        for dataset in result.datasets:
            group = dataset.group
            if group.observation_class == "BASIC DATA STRUCTURE" and not result.parameter:
                message = f"{subject} names no parameter of {group.name}"
                fix = f"deliver PARAMCD in {group.name}"
                collector.report_missing("DD0092", message, fix, location)
            if dataset.where_clause:
                check_where_clause(dataset.where_clause, group, collector)


def _check_vocabulary(result: AnalysisResultDef, subject: str, collector: FindingCollector) -> None:
    if result.code and not result.code_context:
        message = f"the code of {subject} has no context"
        fix = "add `context`, such as the language and its version"
        collector.report_violation("DD0098", message, fix, result.location)
    for rule, key, value, terms in (
        ("DD0099", "reason", result.reason, _REASONS),
        ("DD0100", "purpose", result.purpose, _PURPOSES),
    ):
        if value not in terms:
            message = f'the `{key}` of {subject}, "{value}", is not a CDISC term'
            fix = f"use {format_alternatives(terms)}"
            collector.report_violation(rule, message, fix, result.location)
