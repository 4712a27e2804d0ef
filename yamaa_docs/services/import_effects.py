"""What `review import` reports besides its counts: withdrawals, closures and refusals."""

from collections.abc import Iterator

from ..review.entries import AttributedEntry, Review, ReviewSubject
from ..review.messages import PERMITTED_APPROVER, format_entry, format_subject
from ..review.resubmission import get_build_id
from ..review.status import ReviewState


def describe_import_effects(
    review: Review, old_state: ReviewState, new_state: ReviewState
) -> Iterator[str]:
    """Yield a line for each effect of the imported `review` that its reviewer may not expect."""
    is_new_copy = all(earlier.copy_id != review.copy_id for earlier in old_state.reviews)
    if is_new_copy and review.copy_id != get_build_id(review.copy_id):
        yield (
            f"This file is read as a separate copy of a workbook that {review.reviewer} already "
            "returned, so its blank cells withdraw nothing."
        )
    yield from _describe_closures(review, old_state, new_state)
    labels = [
        _format_label(entry.subject)
        for entry in review.entries
        if entry.action in ("cleared", "withdrawn") and entry.subject.kind != "issue"
    ]
    if labels:
        yield f"Withdrew the decision of {review.reviewer} on: {', '.join(labels)}."
    for entry in review.entries:
        if new_state.is_self_approval(AttributedEntry(review, entry)):
            yield (
                f"The approval of {_format_label(entry.subject)} does not count: "
                f"{review.reviewer} answered an issue on it."
            )


def _describe_closures(
    review: Review, old_state: ReviewState, new_state: ReviewState
) -> Iterator[str]:
    """Yield a line for each issue that `review` closes without a Close, or fails to close."""
    for issue in new_state.issues.values():
        closing, old_issue = issue.closing_message, old_state.issues.get(issue.id)
        if closing is None:
            if any(message.is_refused and message.review is review for message in issue.messages):
                yield (
                    f"Issue {issue.id} is not closed: "
                    f"only {issue.review.reviewer} or {PERMITTED_APPROVER} can."
                )
        elif old_issue and old_issue.state != "closed" and closing.entry.action != "closed":
            is_withdrawal = closing.entry.action in ("cleared", "withdrawn")
            verb = "Withdrew" if is_withdrawal else "The approval closed"
            label = _format_label(issue.subject)
            yield f"{verb} issue {issue.id} on {label}: {format_entry(issue.entry)}"


def _format_label(subject: ReviewSubject) -> str:
    if subject.kind == "revision":
        return f"{subject.dataset} sign-off"
    return f"{subject.dataset} {format_subject(subject)}".lstrip()
