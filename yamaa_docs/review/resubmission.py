"""Comparison of a returned file with what its reviewer has already submitted."""

from collections.abc import Iterator, Sequence

from .entries import (
    APPROVAL_ACTIONS,
    COMMENT_KEY,
    DECISION_KEY,
    OBJECTION_ACTIONS,
    SIGN_OFF_KEY,
    STATUS_KEY,
    Review,
    ReviewEntry,
    ReviewSubject,
)
from .issues import EntryGroup, Issue, group_entries, raises_issue
from .parsers.parsed_review import ParsedReview
from .status import ReviewState
from .subjects import build_issue_subject

_DECISION_ACTIONS = (*APPROVAL_ACTIONS, *OBJECTION_ACTIONS, "closed", "reopened")
_EXCLUSIVE_ACTIONS = (*_DECISION_ACTIONS, "signed", "withdrawn", "cleared")
"""On one subject, an entry with one of these actions supersedes the earlier ones."""
_COPY_SEPARATOR = "+"
"""In a copy ID, separates the ID of the build from the suffix of a second or later copy."""

type _StandingGroups = dict[EntryGroup, Issue | None]
"""The entries that a reviewer has not taken back, each with the issue that it raised."""


def identify_copy(
    parsed: ParsedReview, digest: str, earlier_reviews: Sequence[Review], state: ReviewState
) -> str:
    """Return the ID of the copy that `parsed` is a later save of, or else a new ID from `digest`.

    All copies of a built workbook are identical, so only their entries tell them apart.
    """
    reviews_by_copy: dict[str, list[Review]] = {}
    for review in earlier_reviews:
        if get_build_id(review.copy_id) == parsed.copy_id != "":
            reviews_by_copy.setdefault(review.copy_id, []).append(review)
    if parsed.columns_by_subject is None or not reviews_by_copy:
        return parsed.copy_id
    groups = set(map(_normalize_group, group_entries(parsed.entries)))
    shared_counts = {}
    for copy_id, reviews in reversed(reviews_by_copy.items()):
        standing_groups = _find_standing_groups(reviews, state)
        earlier_groups = {group for group in standing_groups if group[0].action != "cleared"}
        if _is_later_save(groups, earlier_groups):
            shared_counts[copy_id] = len(groups & earlier_groups)
    new_copy_id = f"{parsed.copy_id}{_COPY_SEPARATOR}{digest[:8]}"
    return max(shared_counts, key=shared_counts.__getitem__, default=new_copy_id)


def get_build_id(copy_id: str) -> str:
    return copy_id.partition(_COPY_SEPARATOR)[0]


def _is_later_save(groups: set[EntryGroup], earlier_groups: set[EntryGroup]) -> bool:
    """A second blank copy adds entries, and is unlikely to repeat a comment or most entries."""
    shared_groups = groups & earlier_groups
    repeats_comment = any(raises_issue(group) and group[-1].text for group in shared_groups)
    repeats_majority = 2 * len(shared_groups) > len(earlier_groups)
    return shared_groups in (groups, earlier_groups) or repeats_comment or repeats_majority


def find_new_entries(
    parsed: ParsedReview, earlier_reviews: Sequence[Review], state: ReviewState
) -> list[ReviewEntry]:
    """Return the entries of `parsed` that `earlier_reviews`, of one reviewer, do not hold.

    A decision that is repeated on a later build counts as new. A comment or a request counts as
    new only if its earlier issue is closed.
    """
    copies = [review for review in earlier_reviews if review.copy_id in ("", parsed.copy_id)]
    known_groups = {
        *_find_standing_groups(copies, state),
        *(
            _normalize_group(issue.entries)
            for issue in _list_raised_issues(earlier_reviews, state)
            if issue.state != "closed"
        ),
    }
    groups = group_entries(parsed.entries)
    return [*group for group in groups if _normalize_group(group) not in known_groups]


def is_continuation(parsed: ParsedReview, review: Review) -> bool:
    """Return whether `parsed` holds all of `review`, as a later save of the same file would."""
    has_same_origin = get_build_id(review.copy_id) in ("", parsed.copy_id)
    entries = set(_normalize_group(tuple(parsed.entries)))
    return has_same_origin and entries.issuperset(_normalize_group(review.entries))


def find_cleared_entries(
    parsed: ParsedReview, earlier_reviews: Sequence[Review], state: ReviewState
) -> Iterator[ReviewEntry]:
    """Yield a withdrawal of each entry that an earlier save of `parsed` held and `parsed` lacks."""
    copies = [review for review in earlier_reviews if review.copy_id == parsed.copy_id != ""]
    if any(review.date > parsed.date for review in copies):
        return
    standing_groups = _find_standing_groups(copies, state)
    groups = set(map(_normalize_group, group_entries(parsed.entries)))
    decided_subjects = {
        entry.subject for entry in parsed.entries if entry.action in _DECISION_ACTIONS
    }
    for group, issue in standing_groups.items():
        entry = group[0]
        if group in groups or not _has_cells(parsed, group):
            continue
        if issue:
            if issue.state != "closed":
                yield ReviewEntry(build_issue_subject(issue.id), "cleared")
        elif entry.subject in decided_subjects:
            continue
        elif entry.action == "closed":
            if _was_closed_by_copy(state.issues.get(entry.subject.name), parsed.copy_id):
                yield ReviewEntry(entry.subject, "reopened")
        elif entry.action in (*APPROVAL_ACTIONS, "signed"):
            yield ReviewEntry(entry.subject, "cleared", fingerprint=entry.fingerprint)


def _was_closed_by_copy(issue: Issue | None, copy_id: str) -> bool:
    return bool(issue and issue.closing_message and issue.closing_message.review.copy_id == copy_id)


def _has_cells(parsed: ParsedReview, group: EntryGroup) -> bool:
    """Return whether `parsed` still has the cells of `group`: deleting one is not clearing it."""
    if parsed.columns_by_subject is None:
        return True
    columns = parsed.columns_by_subject.get(group[0].subject)
    return columns is not None and all(_has_column(columns, entry) for entry in group)


def _has_column(columns: frozenset[str], entry: ReviewEntry) -> bool:
    if entry.column:
        return entry.column in columns
    if entry.action in _DECISION_ACTIONS:
        return not columns.isdisjoint((DECISION_KEY, STATUS_KEY))
    if entry.action == "signed":
        return SIGN_OFF_KEY in columns
    return entry.action != "comment" or COMMENT_KEY in columns


def _find_standing_groups(reviews: Sequence[Review], state: ReviewState) -> _StandingGroups:
    standing_groups: _StandingGroups = {}
    latest_decisions: dict[tuple[ReviewSubject, str], list[EntryGroup]] = {}
    for review in sorted(reviews, key=lambda review: review.date):
        decisions: dict[tuple[ReviewSubject, str], list[EntryGroup]] = {}
        for group in group_entries(review.entries):
            entry = group[0]
            if entry.action in _EXCLUSIVE_ACTIONS:
                decisions.setdefault((entry.subject, entry.fingerprint), []).append(group)
            elif not raises_issue(group):
                standing_groups[_normalize_group(group)] = None
        latest_decisions |= decisions
    for group in [*groups for groups in latest_decisions.values()]:
        if not raises_issue(group):
            standing_groups[_normalize_group(group)] = None
    for issue in _list_raised_issues(reviews, state):
        if _is_still_in_copy(issue):
            standing_groups[_normalize_group(issue.entries)] = issue
    return standing_groups


def _is_still_in_copy(issue: Issue) -> bool:
    if issue.closing_message is None:
        return True
    if not issue.review.copy_id:  # version 1 did not record the copy; only a text identifies it
        return bool(issue.text)
    return not issue.closing_message.review.is_same_copy(issue.review)


def _list_raised_issues(reviews: Sequence[Review], state: ReviewState) -> list[Issue]:
    review_ids = set(map(id, reviews))
    return [issue for issue in state.issues.values() if id(issue.review) in review_ids]


def _normalize_group(group: EntryGroup) -> EntryGroup:
    """Remove `old_text`, which depends on the specs at the time of import."""
    return tuple([entry._replace(old_text="") if entry.old_text else entry for entry in group])
