"""Issues: the comments, requests and edited cells of the reviews, with their replies and states.

Issues are derived from the stored entries, so the entries of version 1 become issues too.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Literal, NamedTuple

from .entries import (
    APPROVAL_ACTIONS,
    REPLY_ACTIONS,
    REQUEST_ACTIONS,
    AttributedEntry,
    Review,
    ReviewEntry,
    ReviewSubject,
)

type IssueState = Literal["open", "answered", "closed"]
type EntryGroup = tuple[ReviewEntry, ...]
"""One entry, or a decision and the comment that explains it."""

_ISSUE_ACTIONS = (*REQUEST_ACTIONS, "comment", "deleted")
_EXPLAINED_ACTIONS = ("change requested", "closed", "reopened")
# Without vowels an ID spells no word. With a leading letter, no program parses it as a number.
_ID_LETTERS = "bcdfghjkmnpqrstvwxz"
_ID_CHARACTERS = _ID_LETTERS + "23456789"
_ID_LENGTH = 6


class IssueMessage(NamedTuple):
    review: Review
    entry: ReviewEntry
    is_refused: bool = False
    """True if `entry` would close the issue, but its reviewer is not permitted to."""


@dataclass(eq=False)
class Issue:
    id: str
    review: Review
    entries: EntryGroup
    state: IssueState = "open"
    messages: list[IssueMessage] = field(default_factory=list)
    closing_message: IssueMessage | None = None

    @property
    def entry(self) -> ReviewEntry:
        """The entry that raised the issue, with the text of its explanation."""
        return join_entry_group(self.entries)

    @property
    def subject(self) -> ReviewSubject:
        return self.entries[0].subject

    @property
    def text(self) -> str:
        return self.entries[-1].text

    @property
    def is_request(self) -> bool:
        return self.entries[0].action in REQUEST_ACTIONS

    @property
    def author_names(self) -> set[str]:
        """The case-folded names of those who replied, other than the reviewer who raised it."""
        replies = (message for message in self.messages if message.entry.action in REPLY_ACTIONS)
        names = {reply.review.reviewer.casefold() for reply in replies}
        return names - {self.review.reviewer.casefold()}

    def can_be_closed_by(self, review: Review, approvers: Iterable[str]) -> bool:
        if review.reviewer.casefold() in self.author_names:
            return False
        return review.can_act_for(self.review) or any(map(review.has_confirmed_name, approvers))

    def add_message(self, message: IssueMessage, state: IssueState) -> None:
        self.messages.append(message)
        if state != self.state:
            self.state = state
            self.closing_message = message if state == "closed" else None


def group_entries(entries: Iterable[ReviewEntry]) -> list[EntryGroup]:
    """Pair each decision that needs an explanation with the comment that directly follows it."""
    groups: list[EntryGroup] = []
    for entry in entries:
        if groups and _explains_decision(entry, groups[-1][-1]):
            groups[-1] += (entry,)
        else:
            groups.append((entry,))
    return groups


def join_entry_group(group: EntryGroup) -> ReviewEntry:
    return group[0]._replace(text=group[-1].text)


def raises_issue(group: EntryGroup) -> bool:
    entry = group[0]
    is_explained_approval = entry.action in APPROVAL_ACTIONS and bool(entry.text)
    has_issue_action = entry.action in _ISSUE_ACTIONS or is_explained_approval
    return has_issue_action and entry.subject.kind != "issue"


def _explains_decision(entry: ReviewEntry, decision: ReviewEntry) -> bool:
    return (
        decision.action in _EXPLAINED_ACTIONS
        and not decision.text
        and (entry.action, entry.column) == ("comment", "")
        and (entry.subject, entry.row) == (decision.subject, decision.row)
    )


def build_issues(
    reviews: Sequence[Review], approvers: Sequence[str], is_outdated: Callable[[ReviewEntry], bool]
) -> dict[str, Issue]:
    """Return the issues of `reviews` by ID, each in its current state.

    `reviews` are in stored order, which unlike their dates is the order of cause and effect.
    `is_outdated` tells whether the subject of an entry has changed since the entry was made.
    """
    groups_by_review = [(review, group_entries(review.entries)) for review in reviews]
    issues: dict[str, Issue] = {}
    raised_issues = [list(_raise_issues(*pair, issues)) for pair in groups_by_review]
    earlier_requests: dict[ReviewSubject, list[Issue]] = {}
    for (review, groups), new_issues in zip(groups_by_review, raised_issues, strict=True):
        for group in groups:
            subject = group[0].subject
            if subject.kind == "issue" and subject.name in issues:
                message = IssueMessage(review, join_entry_group(group))
                _apply_message(issues[subject.name], message, approvers)
            for request in earlier_requests.get(subject, ()):
                _apply_decision(request, AttributedEntry(review, group[0]), is_outdated)
        for issue in new_issues:
            if issue.is_request:
                earlier_requests.setdefault(issue.subject, []).append(issue)
    return issues


def _raise_issues(
    review: Review, groups: list[EntryGroup], issues: dict[str, Issue]
) -> Iterator[Issue]:
    """Add the new issues of `groups` to `issues`, and yield them."""
    for group in filter(raises_issue, groups):
        entry = join_entry_group(group)
        # The reviewer's name is omitted, so that correcting it does not change the ID.
        origin = review.file_digest or review.date
        fields = [origin, *entry.subject, entry.action, entry.row, entry.column, entry.text]
        while other := issues.get(issue_id := _compute_issue_id(fields)):
            is_same_text = other.entry._replace(old_text="") == entry._replace(old_text="")
            if is_same_text and other.review.reviewer == review.reviewer:
                break  # two branches imported the same file
            fields.append(review.id)
        else:
            issues[issue_id] = Issue(issue_id, review, group)
            yield issues[issue_id]


def _compute_issue_id(fields: list[str]) -> str:
    """Replies refer to the result, so it must never change for the same `fields`."""
    number = int.from_bytes(sha256("\0".join(fields).encode(errors="replace")).digest())
    characters = []
    for alphabet in (_ID_LETTERS, *[_ID_CHARACTERS] * (_ID_LENGTH - 1)):
        number, index = divmod(number, len(alphabet))
        characters.append(alphabet[index])
    return "".join(characters)


def _apply_message(issue: Issue, message: IssueMessage, approvers: Sequence[str]) -> None:
    """Apply an entry whose subject is `issue`."""
    review, entry, _ = message
    state = issue.state
    if entry.action in ("closed", "cleared"):
        if issue.can_be_closed_by(review, approvers):
            state = "closed"
        else:
            message = message._replace(is_refused=True)
    elif entry.action in REPLY_ACTIONS:
        state = "closed" if state == "closed" else "answered"
    elif entry.action == "reopened":
        state = "open"
    elif issue.closing_message and issue.closing_message.review is not review:
        state = "open"  # a comment on a closed issue would otherwise go unread
    issue.add_message(message, state)


def _apply_decision(
    request: Issue, decision: AttributedEntry, is_outdated: Callable[[ReviewEntry], bool]
) -> None:
    """Apply a later entry on the subject of `request`. Only its own reviewer's has an effect."""
    review, entry = decision
    if not review.can_act_for(request.review) or review.date < request.review.date:
        return
    message = IssueMessage(review, entry._replace(text=""))
    if closing := request.closing_message:
        was_approved = closing.entry.action in APPROVAL_ACTIONS
        if entry.action == "cleared" and was_approved and review.is_same_copy(closing.review):
            request.add_message(message, "open")
        return
    # A request stands while it is in the reviewer's copy, whatever decision is beside it.
    if review.is_same_copy(request.review):
        return
    # An approval from an old workbook does not apply to a request on the current rule.
    is_approval = entry.action in APPROVAL_ACTIONS and (
        is_outdated(request.entry) or not is_outdated(entry)
    )
    if is_approval or entry.action == "withdrawn":
        request.add_message(message, "closed")
