"""The review status of a study, computed from its reviews and its current fingerprints."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from hashlib import sha256

from ..model.dataset import Dataset
from ..model.study import Study
from ..sheets.review_statuses import APPROVED, CHANGE_REQUESTED, LAPSED, UNCOMPARED
from .entries import AttributedEntry, Review, ReviewEntry, ReviewSubject
from .fingerprint.calculator import FingerprintCalculator
from .fingerprint.encoding import FingerprintMatch
from .issues import Issue, build_issues

_DEFINITION_KINDS = ("lookup", "recode", "value_level", "codelist")


class ReviewState:
    def __init__(
        self,
        study: Study,
        fingerprints: FingerprintCalculator,
        reviews: Sequence[Review],
        approvers: Sequence[str] = (),
    ) -> None:
        self._study = study
        self._fingerprints = fingerprints
        self.approvers = approvers
        # A merge can repeat a review that both branches hold.
        self.reviews = list({review.id or id(review): review for review in reviews}.values())
        self._threads: dict[str, dict[ReviewSubject, list[AttributedEntry]]] = {}
        """By dataset and subject, oldest first."""
        self._revision_entries: dict[str, list[AttributedEntry]] = {}
        for review in sorted(self.reviews, key=lambda review: review.date):
            for entry in review.entries:
                item, subject = AttributedEntry(review, entry), entry.subject
                self._threads.setdefault(subject.dataset, {}).setdefault(subject, []).append(item)
                if subject.kind == "revision":
                    self._revision_entries.setdefault(subject.dataset, []).append(item)

    def __bool__(self) -> bool:
        return bool(self._threads)

    @cached_property
    def digest(self) -> str:
        """Changes whenever the specs change or a review is stored."""
        names = [self._study.digest, *(review.id for review in self.reviews)]
        return sha256("\0".join(names).encode()).hexdigest()[:16]

    @cached_property
    def issues(self) -> dict[str, Issue]:
        """By ID, in the order in which they were stored."""
        return build_issues(
            self.reviews, self.approvers, lambda entry: self.compare_fingerprint(entry) == "changed"
        )

    @cached_property
    def _open_issues(self) -> dict[ReviewSubject, list[Issue]]:
        issues: dict[ReviewSubject, list[Issue]] = {}
        for issue in self.issues.values():
            if issue.state != "closed":
                issues.setdefault(issue.subject, []).append(issue)
        return issues

    def list_open_issues(self, subject: ReviewSubject) -> list[Issue]:
        """Return the issues on `subject` that are not closed, which includes the answered ones."""
        return self._open_issues.get(subject, [])

    def list_dataset_issues(self, dataset_name: str) -> list[Issue]:
        return [issue for issue in self.issues.values() if issue.subject.dataset == dataset_name]

    def count_open_requests(self, dataset_name: str) -> int:
        """Count the requests on the dataset, on its codelists, and on the study as a whole."""
        issue_lists = self._select_by_dataset(self._open_issues, dataset_name)
        return sum(issue.is_request for issues in issue_lists for issue in issues)

    def is_dataset_author(self, name: str, dataset_name: str) -> bool:
        """Return whether `name` answered an issue on the dataset, its codelists or the study."""
        name_sets = self._select_by_dataset(self._author_names, dataset_name)
        return any(name.casefold() in names for names in name_sets)

    def is_self_approval(self, item: AttributedEntry) -> bool:
        """Return whether `item` approves a subject on which its reviewer answered an issue."""
        author_names = self._author_names.get(item.entry.subject, ())
        return item.entry.action == "approved" and item.review.reviewer.casefold() in author_names

    @cached_property
    def _author_names(self) -> dict[ReviewSubject, set[str]]:
        names: dict[ReviewSubject, set[str]] = {}
        for issue in self.issues.values():
            names.setdefault(issue.subject, set()).update(issue.author_names)
        return names

    def _select_by_dataset[Value](
        self, values: Mapping[ReviewSubject, Value], dataset_name: str
    ) -> Iterator[Value]:
        """Yield the `values` of the dataset's subjects, of its codelists and of the study."""
        dataset = self._study.datasets.get(dataset_name)
        codelist_ids = dataset.codelist_uses if dataset else ()
        return (
            value
            for subject, value in values.items()
            if subject.dataset in (dataset_name, "")
            and (subject.kind != "codelist" or subject.name in codelist_ids)
        )

    def _list_reviewed_definitions(self, dataset_name: str) -> list[ReviewSubject]:
        """Return the lookups, recodes, value-level entries and codelists that have a status."""
        return [
            subject
            for subject in self._threads.get(dataset_name, ())
            if subject.kind in _DEFINITION_KINDS
            and self.get_status(subject)
            and self.get_fingerprint(subject)
        ]

    @property
    def absent_datasets(self) -> list[str]:
        return [name for name in self._threads if name and name not in self._study.datasets]

    def list_subjects(self, dataset_name: str) -> list[ReviewSubject]:
        """Return the variables and row templates of the dataset, and its definitions with a status.

        Every count of approvals is of these. A definition needs no approval of its own, since the
        variables that use it cover it. The name "" selects the codelists.
        """
        definitions = self._list_reviewed_definitions(dataset_name)
        if not dataset_name:
            return definitions
        dataset = self._study.datasets[dataset_name]
        variable_names = (*dataset.output.columns, *dataset.working_variables)
        template_ids = _list_template_ids(dataset)
        return [
            *(ReviewSubject(dataset_name, "variable", name) for name in variable_names),
            *(ReviewSubject(dataset_name, "template", name) for name in template_ids),
            *definitions,
        ]

    def get_fingerprint(self, subject: ReviewSubject) -> str:
        """Return the current fingerprint of `subject`, or "" if the specs no longer define it."""
        return self._fingerprints.get_fingerprint(subject)

    def compare_fingerprint(self, entry: ReviewEntry) -> FingerprintMatch:
        """Compare the fingerprint of `entry` with the current fingerprint of its subject."""
        return self._fingerprints.compare_fingerprint(entry.subject, entry.fingerprint)

    def describe_lapse(self, subject: ReviewSubject) -> str:
        """Return what changed since the latest approval of `subject`, or "" if that is unknown."""
        if approvals := self.list_approvals(subject):
            return self._fingerprints.describe_change(subject, approvals[-1].entry.fingerprint)
        return ""

    def list_approvals(self, subject: ReviewSubject) -> list[AttributedEntry]:
        """Return the approvals of `subject`, except withdrawn ones and self-approvals."""
        approvals: list[AttributedEntry] = []
        for item in self._threads.get(subject.dataset, {}).get(subject, ()):
            if item.entry.action == "approved" and not self.is_self_approval(item):
                approvals.append(item)
            elif item.entry.action in ("withdrawn", "cleared", "change requested"):
                approvals = [earlier for earlier in approvals if not _takes_back(item, earlier)]
        return approvals

    def get_status(self, subject: ReviewSubject) -> str:
        """Return the status label of `subject`, or "" if it has no status."""
        if any(issue.is_request for issue in self.list_open_issues(subject)):
            return CHANGE_REQUESTED
        approvals = self.list_approvals(subject)
        comparisons = {self.compare_fingerprint(item.entry) for item in approvals}
        if "same" in comparisons:
            return APPROVED
        if "unknown" in comparisons:
            return UNCOMPARED
        return LAPSED if comparisons else ""

    def list_sign_offs(self, dataset: str) -> list[AttributedEntry]:
        """Return the sign-offs of `dataset` that their reviewer has not withdrawn."""
        sign_offs: list[AttributedEntry] = []
        for item in self._revision_entries.get(dataset, ()):
            if item.entry.action == "signed":
                sign_offs.append(item)
            elif item.entry.action in ("withdrawn", "cleared"):
                sign_offs = [
                    earlier for earlier in sign_offs if not _withdraws_sign_off(item, earlier)
                ]
        return sign_offs


def _list_template_ids(dataset: Dataset) -> list[str]:
    """Return the row template IDs of `dataset`; an implicit row construction has the empty ID."""
    return [template.id for template in dataset.templates] or [""]


def _takes_back(later: AttributedEntry, earlier: AttributedEntry) -> bool:
    if later.entry.action == "cleared" and not later.review.is_same_copy(earlier.review):
        return False
    return later.review.can_act_for(earlier.review)


def _withdraws_sign_off(withdrawal: AttributedEntry, sign_off: AttributedEntry) -> bool:
    """Match by subject or by fingerprint, since a draft revision is renamed on commit."""
    if not _takes_back(withdrawal, sign_off):
        return False
    has_same_fingerprint = withdrawal.entry.fingerprint == sign_off.entry.fingerprint != ""
    return has_same_fingerprint or withdrawal.entry.subject == sign_off.entry.subject
