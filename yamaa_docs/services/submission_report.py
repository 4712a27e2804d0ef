"""The submission gaps of a publication, as `check` lists them."""

from typing import NamedTuple

from ..common.problems import Problem, Severity
from ..publication import Publication, StudyDocument
from ..submission.finding_collector import FindingCollector
from ..submission.model import Define, Finding
lazy from ..submission.rules.advisories import find_advisories
lazy from ..submission.rules.conformance import check_conformance

_NO_STANDARDS_NOTE = (
    "Conformance to CDISC's guides and terminology was not checked; "
    "list your copies under `standards` in yamaa-docs.yaml."
)


class RatedFinding(NamedTuple):
    severity: Severity
    """A violation is a gap, and an advisory is a hint."""
    finding: Finding

    def to_problem(self) -> Problem:
        rule, message, fix, location, _ = self.finding
        rule_prefix = f"[{rule}] " if rule else ""
        return Problem(self.severity, f"{rule_prefix}{message}; {fix}", location)


class ReadinessReport(NamedTuple):
    findings: tuple[RatedFinding, ...] = ()
    notes: tuple[str, ...] = ()
    """The sentences that state what was not checked."""

    @property
    def problems(self) -> list[Problem]:
        return [finding.to_problem() for finding in self.findings]

    def group_findings(self) -> dict[tuple[Severity, str | None], list[RatedFinding]]:
        """Return the findings by severity and rule: gaps first, then the largest group first."""
        groups: dict[tuple[Severity, str | None], list[RatedFinding]] = {}
        for rated in self.findings:
            groups.setdefault((rated.severity, rated.finding.rule), []).append(rated)
        return dict(sorted(groups.items(), key=lambda group: (group[0][0], -len(group[1]))))


def build_readiness_report(
    publication: Publication, with_advisories: bool = True
) -> ReadinessReport:
    """Return the distinct findings of all studies, in order of location."""
    findings: list[RatedFinding] = []
    notes: list[str] = []
    for document in publication.studies:
        for define in document.defines:
            report = check_define(define, document)
            findings += report.findings
            notes += report.notes
            if with_advisories:
                advisories = find_advisories(define, document.study)
                findings += (RatedFinding("hint", finding) for finding in advisories)
    if not publication.settings.standards:
        notes = [_NO_STANDARDS_NOTE]
    # `makes_draft` may differ between documents that share a finding.
    distinct_findings = {rated.to_problem(): rated for rated in findings}.values()
    return ReadinessReport(
        tuple(sorted(distinct_findings, key=lambda rated: rated.finding.location)),
        tuple(dict.fromkeys(notes)),
    )


def check_define(define: Define, document: StudyDocument) -> ReadinessReport:
    """Return the gaps of `define`, including those against supplied standards."""
    collector = FindingCollector()
    notes = check_conformance(define, document.study, document.standards, collector)
    gaps = (RatedFinding("gap", finding) for finding in (*define.findings, *collector.findings))
    return ReadinessReport(tuple(gaps), tuple(notes))
