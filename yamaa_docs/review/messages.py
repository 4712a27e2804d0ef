"""The wording of issues and of their replies. E-mail addresses are masked."""

from ..common.email_addresses import mask_email_addresses
from .entries import APPROVAL_ACTIONS, Review, ReviewEntry, ReviewSubject
from .issues import Issue, IssueMessage
from .status import ReviewState

PERMITTED_APPROVER = "an approver who did not answer it"
_PHRASES_BY_ACTION = frozendict(
    {
        "change requested": "requested a change",
        "deleted": "deleted this row from the workbook",
        "inserted": "asks to add a row",
        "withdrawn": "withdrew",
        "replied": "answered",
    }
)
_SUBJECT_NOUNS = frozendict(value_level="Value level", recode="Recode table")


def format_issue(issue: Issue, state: ReviewState) -> str:
    """Return the ID and the text of `issue`, then one line for each later message."""
    header = format_versioned_attribution(issue.review, issue.entry, state)
    first_line = f"[{issue.id}] {_format_line(header, issue.entry)}"
    return "\n".join([first_line, *(format_message(message, state) for message in issue.messages)])


def format_message(message: IssueMessage, state: ReviewState) -> str:
    review, entry, is_refused = message
    header = format_attribution(review)
    if entry.action in APPROVAL_ACTIONS:
        header = format_versioned_attribution(review, entry, state)
    if is_refused:
        phrase = f"asked to close it, which only its reviewer or {PERMITTED_APPROVER} can do"
    elif entry.action == "cleared":
        phrase = "withdrew it" if entry.subject.kind == "issue" else "withdrew the approval"
    elif entry.action in ("fixed", "rejected") and review.specs_version:
        phrase = f"{entry.action} in specs version {review.specs_version}"
    else:
        return _format_line(header, entry)
    return mask_email_addresses(f"{header}, {_append_text(phrase, entry.text)}")


def format_entry(entry: ReviewEntry) -> str:
    """Return `entry` as a sentence without its reviewer. A plain comment is only its text."""
    phrase = _describe_action(entry)
    if not phrase:
        return mask_email_addresses(entry.text)
    return mask_email_addresses(_append_text(phrase[0].upper() + phrase[1:], _get_text(entry)))


def format_attribution(review: Review) -> str:
    return mask_email_addresses(f"{review.reviewer}, {review.date}")


def format_versioned_attribution(review: Review, entry: ReviewEntry, state: ReviewState) -> str:
    """Return the attribution of `review`, with a mark if the subject of `entry` has changed."""
    is_outdated = entry.fingerprint and state.compare_fingerprint(entry) == "changed"
    return format_attribution(review) + (", on an earlier version" if is_outdated else "")


def format_subject(subject: ReviewSubject) -> str:
    """Return the label of `subject` within its dataset."""
    if subject.kind in ("variable", "about"):
        return mask_email_addresses(subject.name)
    if subject.kind == "template" and not subject.name:
        return "Row construction"
    return f"{_SUBJECT_NOUNS.get(subject.kind, subject.kind.capitalize())} {subject.name}"


def _format_line(header: str, entry: ReviewEntry) -> str:
    if phrase := _describe_action(entry):
        return mask_email_addresses(f"{header}, {_append_text(phrase, _get_text(entry))}")
    return mask_email_addresses(f"{header}: {entry.text}")


def _describe_action(entry: ReviewEntry) -> str:
    """Return the phrase that precedes the text of `entry`, or "" for a plain comment."""
    row = f'"{entry.row}"' if entry.row else ""
    cell = " of ".join(filter(None, (entry.column, row)))
    match entry.action:
        case "comment":
            return f"about {cell}" if cell else ""
        case "edited" if entry.text:
            return f"asks for {cell} to read"
        case "edited" if entry.old_text:
            return f"asks to clear {cell}, which read"
        case "edited":
            return f"asks to clear {cell}"
        case "deleted" if row:
            return f"deleted the row {row} from the workbook"
        case "change requested" if row:
            return f"requested a change to {row}"
    return _PHRASES_BY_ACTION.get(entry.action, entry.action)


def _get_text(entry: ReviewEntry) -> str:
    return entry.text or entry.old_text


def _append_text(phrase: str, text: str) -> str:
    return f"{phrase}: {text}" if text else f"{phrase}."
