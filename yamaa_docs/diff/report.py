"""The redline: the format-independent result of comparing two versions of the specs."""

from collections import Counter
from collections.abc import Callable
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from ..common.relative_paths import find_relative_path
from ..common.text import format_count
from ..model.project import Project
from ..model.study import Study
from ..sheets.examples import RuleTables
from .changes import Change
from .compare import MovePredicate, StudyDataset, compare_datasets, compare_projects
from .impact import ImpactAnalyzer
from .item_texts import summarize_dataset
from .matching import DiffSide, MatchedPair, match_studies
from .word_diff import DiffSegment, describe_character_change, diff_words_for_display
lazy from .examples import compare_changed_rules

TITLE = "Changes to the specifications"
HEADINGS = ("Item", "Change", "Old", "New", "May also affect")
LEGEND = (
    "Old words are struck through and new words are marked. "
    '"May also affect" lists what uses the item, directly or through others.'
)
EXAMPLES_LABEL = "Inputs on which the results differ"
_MAX_LISTED_VERSIONS = 10
_MIN_NOTED_LENGTH = 4
"""In a shorter text, a one-character change is evident."""
INCOMPLETE_WARNING = (
    "Some parts of these specs are not known to this version of yamaa-docs, "
    "so a change to them may be missing here."
)


type IssueFinder = Callable[[MatchedPair[Study], str, Change], list[str]]
"""Returns the IDs of the review issues that a change to the named dataset of a study answers."""


class RedlineEntry:
    def __init__(self, change: Change, impact: str = "") -> None:
        self.change = change
        self.item = change.subject
        self.impact = impact
        self.issue_ids: list[str] = []
        self.examples: RuleTables | None = None

    @property
    def issue_note(self) -> str:
        """A suffix for the description of the change, or "" if it answers no issue."""
        noun = "issue" if len(self.issue_ids) == 1 else "issues"
        return f" (answers {noun} {', '.join(self.issue_ids)})" if self.issue_ids else ""

    @property
    def character_note(self) -> str:
        """A suffix that names a one-character change, which is easy to overlook, or else ""."""
        old, new = self.change.old or "", self.change.new or ""
        if len(old) < _MIN_NOTED_LENGTH:
            return ""
        description = describe_character_change(old, new)
        return f" (one character: {description})" if description else ""

    @property
    def event(self) -> str:
        event = self.change.event
        return event[0].upper() + event[1:] + self.character_note + self.issue_note

    @cached_property
    def segments(self) -> tuple[list[DiffSegment], list[DiffSegment]]:
        return diff_words_for_display(self.change.old or "", self.change.new or "")


class RedlineSection(NamedTuple):
    title: str
    entries: list[RedlineEntry]


class Redline(NamedTuple):
    old: str
    new: str
    sections: list[RedlineSection]
    warnings: list[str]
    time: datetime
    """The build time of the new version, used as the file's timestamp."""

    @property
    def sides(self) -> list[tuple[str, str]]:
        return [("Old", self.old), ("New", self.new)]

    @property
    def has_examples(self) -> bool:
        return any(entry.examples for _, entries in self.sections for entry in entries)

    @property
    def summary(self) -> str:
        actions = Counter(entry.change.action for _, entries in self.sections for entry in entries)
        if not actions:
            return "No change in meaning."
        counts = ", ".join(f"{count} {action}" for action, count in sorted(actions.items()))
        return f"{format_count(actions.total(), 'difference')}: {counts}."


def build_redline(
    old: DiffSide,
    new: DiffSide,
    time: datetime,
    has_moved: MovePredicate,
    find_issue_ids: IssueFinder = lambda *_: [],
    examples: bool = False,
) -> Redline:
    paired_studies, sections = match_studies(old, new), []
    for study_pair, dataset_pairs in paired_studies:
        analyzer = ImpactAnalyzer(study_pair.latest)
        prefix = ""
        if len(paired_studies) > 1:
            prefix = _format_study_title(study_pair.latest, new if study_pair.new else old) + ": "
        for pair in dataset_pairs:
            if entries := _build_dataset_entries(pair, analyzer, has_moved, examples):
                for entry in entries:
                    entry.issue_ids = find_issue_ids(
                        study_pair, pair.latest.dataset.name, entry.change
                    )
                sections.append(RedlineSection(prefix + pair.latest.dataset.name, entries))
        if entries := _build_project_entries(study_pair, analyzer):
            for entry in entries:
                entry.issue_ids = find_issue_ids(study_pair, "", entry.change)
            sections.append(RedlineSection(prefix + "Study and codelists", entries))
    warnings = [INCOMPLETE_WARNING] if old.has_warnings or new.has_warnings else []
    return Redline(_format_side_name(old), _format_side_name(new), sections, warnings, time)


def _build_dataset_entries(
    pair: MatchedPair[StudyDataset],
    analyzer: ImpactAnalyzer,
    has_moved: MovePredicate,
    examples: bool,
) -> list[RedlineEntry]:
    """Return the entries for one dataset, with the changes that may alter data first."""
    dataset = pair.latest.dataset
    if pair.old is None:
        return [RedlineEntry(Change("dataset", dataset.name, (), None, summarize_dataset(dataset)))]
    if pair.new is None:
        return [RedlineEntry(Change("dataset", dataset.name, (), summarize_dataset(dataset), None))]
    changes = compare_datasets(pair.old, pair.new, has_moved)
    changes.sort(key=lambda change: change.effect == "none")
    entries = [RedlineEntry(item, analyzer.describe_impact(item, dataset)) for item in changes]
    if examples:
        for index, tables in compare_changed_rules(pair.old, pair.new, changes).items():
            entries[index].examples = tables
    return entries


def _build_project_entries(
    pair: MatchedPair[Study], analyzer: ImpactAnalyzer
) -> list[RedlineEntry]:
    old, new = (study.project if study else Project() for study in pair)
    changes = compare_projects(old, new, pair.latest.name)
    if pair.new is None:
        return [RedlineEntry(change) for change in changes]
    return [RedlineEntry(change, analyzer.describe_impact(change, None)) for change in changes]


def _format_study_title(study: Study, side: DiffSide) -> str:
    relative_path = find_relative_path(study.directory, side.root)
    if relative_path and relative_path != ".":
        return relative_path
    return study.name


def _format_side_name(side: DiffSide) -> str:
    if len(side.studies) == 1:
        return f"{side.name}, specs version {side.studies[0].digest}"
    if len(side.studies) > _MAX_LISTED_VERSIONS:
        return f"{side.name}, {len(side.studies)} studies"
    versions = ", ".join(f"{study.digest} ({study.name})" for study in side.studies)
    return f"{side.name}, specs versions {versions}"
