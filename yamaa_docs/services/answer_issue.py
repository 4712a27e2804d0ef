"""The use cases `review reply` and `review close`."""

from collections.abc import Sequence
from datetime import date

from ..common.problems import Location, format_suggestion, make_input_error
from ..publication import StudyDocument
from ..review.entries import Review, ReviewAction, ReviewEntry
from ..review.issues import Issue
from ..review.store import (
    append_review,
    get_project_file_name,
    get_reviews_path,
    lock_reviews_file,
    read_reviews,
    write_reviews,
)
from ..review.subjects import build_issue_subject


def find_issue(issue_id: str, studies: Sequence[StudyDocument]) -> tuple[StudyDocument, Issue]:
    """Return the issue `issue_id` and its study. Raise InputError unless exactly one has it."""
    issue_id = issue_id.strip("[] ").lower()
    matches = [document for document in studies if issue_id in document.review_state.issues]
    if len(matches) == 1:
        return matches[0], matches[0].review_state.issues[issue_id]
    if matches:
        message = f"several studies have the issue `{issue_id}`; give the path of one"
    else:
        known_ids = [*document.review_state.issues for document in studies]
        fix = format_suggestion(issue_id, known_ids) or "; `review status` lists the issues"
        message = f"there is no issue `{issue_id}`{fix}"
    raise make_input_error(message, Location(studies[0].settings.directory))


def reply_to_issue(
    document: StudyDocument, issue: Issue, author: str, action: ReviewAction, text: str
) -> None:
    """Store a reply, with the current fingerprint of the subject of `issue`."""
    fingerprint = document.review_state.get_fingerprint(issue.subject)
    entry = ReviewEntry(build_issue_subject(issue.id), action, text, fingerprint=fingerprint)
    _store_review(document, _create_review(document, author, entry))


def close_issue(document: StudyDocument, issue: Issue, reviewer: str) -> None:
    """Close `issue`. Raise InputError if `reviewer` is not permitted to."""
    approvers = document.review_state.approvers
    entry = ReviewEntry(build_issue_subject(issue.id), "closed")
    review = _create_review(document, reviewer, entry)
    if not issue.can_be_closed_by(review, approvers):
        message = (
            f"{reviewer} cannot close issue {issue.id}; only {issue.review.reviewer}, who raised "
            f"it, or a name in `review.approvers` ({', '.join(approvers) or 'not set'}) can"
        )
        if reviewer.casefold() in issue.author_names:
            message += ", and never the author of a reply to it"
        raise make_input_error(message, Location(get_reviews_path(document.study)))
    if issue.state != "closed":
        _store_review(document, review)


def _create_review(document: StudyDocument, name: str, entry: ReviewEntry) -> Review:
    study = document.study
    return Review(
        name, date.today().isoformat(), study.digest, (entry,), project=get_project_file_name(study)
    )


def _store_review(document: StudyDocument, review: Review) -> None:
    path = get_reviews_path(document.study)
    with lock_reviews_file(path):
        reviews = read_reviews(path)
        append_review(reviews, review)
        write_reviews(path, reviews)
