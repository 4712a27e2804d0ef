"""Collection of the facts that a document is missing and the rules that it violates."""

from collections.abc import Sequence

from ..common.problems import Location, format_suggestion
from .model import Finding


class FindingCollector:
    def __init__(self) -> None:
        self._findings: dict[Finding, None] = {}

    @property
    def findings(self) -> tuple[Finding, ...]:
        """The distinct findings, in the order in which they were reported."""
        return tuple(self._findings)

    def report_missing(self, rule: str | None, message: str, fix: str, location: Location) -> None:
        """Record that a required fact is absent or omitted, which makes the document a draft."""
        self._findings[Finding(rule, message, fix, location, makes_draft=True)] = None

    def report_violation(
        self, rule: str | None, message: str, fix: str, location: Location
    ) -> None:
        """Record that the document reproduces a declaration that a validator would reject."""
        self._findings[Finding(rule, message, fix, location, makes_draft=False)] = None

    def validate_choice(
        self,
        value: str | None,
        choices: Sequence[str],
        rule: str | None,
        subject: str,
        location: Location,
    ) -> str | None:
        """Return `value` if it is in `choices`; otherwise report it and return None.

        Any other value would make the XML invalid. `subject` names the value in the finding.
        """
        if value is None or value in choices:
            return value
        fix = suggest_fix(value, choices, f"use {format_alternatives(choices)}")
        self.report_missing(rule, f'{subject} cannot be "{value}"', fix, location)
        return None

    def validate_minimum(
        self, value: int | None, minimum: int, subject: str, location: Location
    ) -> int | None:
        """Return `value` if it is at least `minimum`; otherwise report it and return None."""
        if value is None or value >= minimum:
            return value
        fix = f"make it {minimum} or more"
        self.report_missing(None, f"{subject} cannot be {value}", fix, location)
        return None


def suggest_fix(value: str, candidates: Sequence[str], default_fix: str) -> str:
    """Return a suggestion of the candidate that resembles `value`, or `default_fix`."""
    return format_suggestion(value, candidates).removeprefix("; ") or default_fix


def format_alternatives(choices: Sequence[str]) -> str:
    """Return "A, B or C"."""
    if len(choices) == 1:
        return choices[0]
    return f"{', '.join(choices[:-1])} or {choices[-1]}"
