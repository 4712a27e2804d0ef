"""The Issues sheet and the Review log sheet."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from ..common.email_addresses import mask_email_addresses
from ..common.text import format_count
from ..prose.tree import LinkTarget
from ..sheets.overview import Revision, build_history_sheet
from ..sheets.review_statuses import COMMENT_TITLE, DECISION_TITLE
from ..sheets.tables import Heading, Sheet, SheetRow, Table, build_sheet
from .entries import COMMENT_KEY, DECISION_KEY, ISSUE_STATE_KEY, AttributedEntry, ReviewEntry
from .issues import Issue
from .messages import (
    format_attribution,
    format_entry,
    format_message,
    format_subject,
    format_versioned_attribution,
)
from .sign_offs import find_signed_revision, format_sign_off
from .status import ReviewState
from .subjects import list_revision_subjects

type RevisionsByDataset = Mapping[str, Sequence[Revision]]

_ISSUE_HEADINGS = (
    Heading("name", "Issue", "name"),
    Heading("about", "About"),
    Heading("raised_by", "Raised by"),
    Heading("said", "Comment or request", "rule"),
    Heading("answer", "Answer", "rule"),
    Heading(ISSUE_STATE_KEY, "State", "code"),
)
_INPUT_HEADINGS = (Heading(DECISION_KEY, DECISION_TITLE), Heading(COMMENT_KEY, COMMENT_TITLE))
_LOG_HEADINGS = (
    Heading("about", "Review"),
    Heading("specs_version", "Specs version", "code"),
    Heading("said", "Decisions", "rule"),
)
_QUALIFIERS_BY_COMPARISON = frozendict(
    same="", changed="changed since approval", unknown="with sources not compared"
)
_STATE_ORDER = ("answered", "open", "closed")
"""An answered issue awaits the reader of the sheet."""


def build_issue_sheets(
    state: ReviewState,
    revisions: RevisionsByDataset,
    dataset_names: Collection[str],
    with_inputs: bool,
) -> list[Sheet]:
    """Return the non-empty sheets for `dataset_names`, in which "" selects study-level subjects."""
    issues = [issue for issue in state.issues.values() if issue.subject.dataset in dataset_names]
    issues.sort(key=lambda issue: _STATE_ORDER.index(issue.state))
    input_headings = _INPUT_HEADINGS if with_inputs else ()
    rows = [
        SheetRow(
            (*_build_issue_cells(issue, state, dataset_names), *("" for _ in input_headings)),
            LinkTarget(issue.subject.dataset, "issue", issue.id),
        )
        for issue in issues
    ]
    log_rows = list(_build_log_rows(state, revisions, dataset_names))
    sheets = (
        build_sheet("issues", "Issues", Table(_ISSUE_HEADINGS + input_headings, rows)),
        build_sheet("review_log", "Review log", Table(_LOG_HEADINGS, log_rows)),
    )
    return [sheet for sheet in sheets if sheet.tables]


def _build_issue_cells(
    issue: Issue, state: ReviewState, dataset_names: Collection[str]
) -> tuple[str, ...]:
    subject = issue.subject
    label = format_subject(subject)
    if len(dataset_names) > 1 and subject.dataset in state.absent_datasets:
        label = f"{subject.dataset}: {label}"
    raised_by = format_attribution(issue.review)
    if subject.kind != "about" and not state.get_fingerprint(subject):
        label += ", which is no longer in the specs"
    else:
        raised_by = format_versioned_attribution(issue.review, issue.entry, state)
    answer = "\n".join(format_message(message, state) for message in issue.messages)
    return issue.id, label, raised_by, format_entry(issue.entry), answer, issue.state.capitalize()


def _build_log_rows(
    state: ReviewState, revisions: RevisionsByDataset, dataset_names: Collection[str]
) -> Iterator[SheetRow]:
    for review in state.reviews:
        items = (
            AttributedEntry(review, entry)
            for entry in review.entries
            if entry.subject.dataset in dataset_names
        )
        if text := "\n".join(_describe_decisions(items, state, revisions)):
            cells = (format_attribution(review), review.specs_version, mask_email_addresses(text))
            yield SheetRow(cells)


def _describe_decisions(
    items: Iterable[AttributedEntry], state: ReviewState, revisions: RevisionsByDataset
) -> Iterator[str]:
    """Yield a line for the `items` that the Issues sheet does not show."""
    approvals = []
    withdrawal_count = 0
    for item in items:
        entry = item.entry
        subject, action = entry.subject, entry.action
        is_withdrawal = action in ("withdrawn", "cleared")
        if subject.kind == "issue":
            if subject.name not in state.issues:
                yield f"{format_subject(subject)}, which is not recorded: {format_entry(entry)}"
        elif action == "signed":
            yield _describe_sign_off(item, state, revisions)
        elif is_withdrawal and subject.kind == "revision":
            yield f"Withdrew the sign-off of {_format_revision(entry, state, revisions)}."
        elif is_withdrawal:
            withdrawal_count += 1
        elif action == "agreed":
            is_lapsed = state.compare_fingerprint(entry) == "changed"
            yield f"Agreed{', on an earlier version' if is_lapsed else ''}: {subject.name}"
        elif action == "approved":
            approvals.append(item)
    if withdrawal_count:
        yield f"Withdrew the decision on {format_count(withdrawal_count, 'row')}."
    if approvals:
        yield _describe_approvals(approvals, state)


def _format_revision(entry: ReviewEntry, state: ReviewState, revisions: RevisionsByDataset) -> str:
    """Name the revision of `entry` as the history does now, since a commit or a tag renames it."""
    subject = entry.subject
    if dataset_revisions := revisions.get(subject.dataset):
        table = build_history_sheet(dataset_revisions).tables[0]
        row_subjects = list_revision_subjects(subject.dataset, table)
        # The row that shows a lapsed sign-off can be later than the revision that was signed.
        is_identified = subject in row_subjects or state.compare_fingerprint(entry) != "changed"
        if is_identified and (row_subject := find_signed_revision(entry, row_subjects, state)):
            return f"revision {row_subject.name}"
    return f"the revision then named {subject.name}"


def _describe_sign_off(
    item: AttributedEntry, state: ReviewState, revisions: RevisionsByDataset
) -> str:
    entry = item.entry
    label = f"Sign-off of {_format_revision(entry, state, revisions)}"
    if item not in state.list_sign_offs(entry.subject.dataset):
        return ": ".join(filter(None, (f"{label}, since withdrawn", entry.signer, entry.text)))
    if not entry.text:
        return f"{label}: {entry.signer} entered a name, but did not sign."
    return ": ".join(filter(None, (label, entry.signer, format_sign_off(item, state))))


def _describe_approvals(approvals: list[AttributedEntry], state: ReviewState) -> str:
    """Return the number of `approvals`, and of those that do not stand, by reason."""
    reason_counts = Counter(filter(None, (_qualify_approval(item, state) for item in approvals)))
    reasons = ", ".join(f"{count} {reason}" for reason, count in reason_counts.items())
    text = f"Approved {format_count(len(approvals), 'row')}"
    return f"{text} ({reasons})." if reasons else f"{text}."


def _qualify_approval(item: AttributedEntry, state: ReviewState) -> str:
    if state.is_self_approval(item):
        return "as an author, which does not count"
    if item not in state.list_approvals(item.entry.subject):
        return "since withdrawn"
    return _QUALIFIERS_BY_COMPARISON[state.compare_fingerprint(item.entry)]
