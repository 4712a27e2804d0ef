"""The issues that the changes between two versions of the specs answer."""

import re
from collections.abc import Sequence

from ..diff.changes import Change
from .entries import Review, ReviewSubject, SubjectKind
from .issues import Issue, IssueMessage, build_issues

_SUBJECT_KINDS: frozendict[str, SubjectKind] = frozendict(
    {"variable": "variable", "row template": "template", "lookup": "lookup", "codelist": "codelist"}
)


class AnsweredIssues:
    """The replies that report a change, among `new_reviews` and not among `old_reviews`."""

    def __init__(
        self, old_reviews: Sequence[Review], new_reviews: Sequence[Review], old_version: str
    ) -> None:
        old_ids = {review.id for review in old_reviews}
        self._replies = [
            (issue, message)
            for issue in build_issues(new_reviews, (), lambda _: False).values()
            for message in issue.messages
            if _reports_change(message, issue)
            and message.review.id not in old_ids
            and message.review.specs_version != old_version
        ]

    def find_issue_ids(self, dataset_name: str, change: Change) -> list[str]:
        """Return the issues on the changed item, and those whose reply names it as DATASET.NAME."""
        subject = ReviewSubject(dataset_name, _SUBJECT_KINDS.get(change.kind, "about"), change.name)
        qualified_name = re.escape(f"{dataset_name}.{change.name}".lstrip("."))
        issue_ids = (
            issue.id
            for issue, reply in self._replies
            if _get_changed_subject(issue.subject) == subject
            or re.search(rf"(?<![\w.]){qualified_name}\b", reply.entry.text)
        )
        return list(dict.fromkeys(issue_ids))


def _reports_change(message: IssueMessage, issue: Issue) -> bool:
    entry = message.entry
    has_subject_changed = entry.fingerprint != issue.entry.fingerprint
    return entry.action == "fixed" or (entry.action == "replied" and has_subject_changed)


def _get_changed_subject(subject: ReviewSubject) -> ReviewSubject:
    """Return the subject under which a redline lists a change to `subject`."""
    if subject.kind == "value_level":
        return ReviewSubject(subject.dataset, "variable", subject.name.partition(".")[0])
    return subject
