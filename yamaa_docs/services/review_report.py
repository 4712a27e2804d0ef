"""The reports of `review status` and `review import`."""

from collections import Counter
from collections.abc import Iterator, Sequence

from ..common.text import format_count
from ..publication import StudyDocument
from ..review.entries import Review, ReviewSubject
from ..review.issues import Issue, group_entries
from ..review.messages import format_entry, format_issue, format_subject
from ..review.sign_offs import find_sign_off_gaps, iterate_document_gaps, summarize_sign_offs
from ..review.status import ReviewState
from ..sheets.review_statuses import APPROVED, CHANGE_REQUESTED, LAPSED, UNCOMPARED

_NOT_REVIEWED = "Not reviewed"
_CODELISTS_LABEL = "Codelists"
_NOUNS_BY_ACTION = {
    "approved": "approval",
    "change requested": "change request",
    "withdrawn": "withdrawal",
    "cleared": "cleared input",
    "comment": "comment",
    "edited": "edited cell",
    "inserted": "inserted row",
    "deleted": "deleted row",
    "signed": "sign-off",
    "agreed": "agreement",
    "disagreed": "disagreement",
    "closed": "closure",
    "reopened": "reopened issue",
}

type _StatusesByDataset = dict[str, dict[ReviewSubject, str]]


def summarize_import(review: Review) -> str:
    """Return the counts of `review` by action. A decision and its explanation count as one."""
    counts = Counter[str](group[0].action for group in group_entries(review.entries))
    return ", ".join(
        format_count(counts[action], noun)
        for action, noun in _NOUNS_BY_ACTION.items()
        if action in counts
    )


def format_status_lines(document: StudyDocument) -> Iterator[str]:
    """Yield a table of status counts, then the lapsed approvals and the issues not yet closed."""
    state = document.review_state
    statuses = _collect_statuses(document)
    yield from _format_status_table(statuses, state)
    for name in (*document.datasets, *state.absent_datasets, ""):
        if lapsed := [key for key, status in statuses.get(name, {}).items() if status == LAPSED]:
            names = ", ".join(map(format_subject, lapsed))
            yield f"\n{name or _CODELISTS_LABEL}, {LAPSED.lower()}: {names}"
            yield from _format_lapse_causes(lapsed, state)
        for issue in state.list_dataset_issues(name):
            if issue.state != "closed":
                label = f"{name} {format_subject(issue.subject)}".lstrip()
                yield f"\n{label} ({issue.state} {_get_issue_kind(issue)})"
                yield from (f"  {line}" for line in format_issue(issue, state).split("\n"))
    if counts := Counter(issue.state for issue in state.issues.values()):
        totals = (f"{counts[name]} {name}" for name in ("open", "answered", "closed"))
        yield f"\nIssues: {', '.join(totals)}."


def _format_lapse_causes(subjects: Sequence[ReviewSubject], state: ReviewState) -> Iterator[str]:
    """Yield a line for each known cause, with the lapsed `subjects` that have it."""
    labels_by_cause: dict[str, list[str]] = {}
    for subject in subjects:
        if cause := state.describe_lapse(subject):
            labels_by_cause.setdefault(cause, []).append(format_subject(subject))
    for cause, labels in labels_by_cause.items():
        yield f"  {', '.join(labels)}: {cause}"


def list_sign_off_gaps(studies: Sequence[StudyDocument]) -> Iterator[str]:
    """Yield a line for each dataset of `studies` that `--require-signoff` rejects."""
    for document in studies:
        prefix = f"{document.study.name} " if len(studies) > 1 else ""
        for name, gaps in iterate_document_gaps(document.review_state, document.datasets):
            yield f"{prefix}{name or 'Study'}: {', '.join(gaps)}"


def serialize_status(studies: Sequence[StudyDocument]) -> dict[str, object]:
    """Return the object that `review status --json` prints. Its keys are a public interface."""
    return {
        "signed_off": not any(list_sign_off_gaps(studies)),
        "issues": [
            _serialize_issue(issue, document)
            for document in studies
            for issue in document.review_state.issues.values()
        ],
        "datasets": [*_serialize_datasets(document) for document in studies],
    }


def _serialize_issue(issue: Issue, document: StudyDocument) -> dict[str, object]:
    subject, entry = issue.subject, issue.entry
    return {
        "id": issue.id,
        "study": document.study.name,
        "dataset": subject.dataset,
        "variable": subject.name if subject.kind == "variable" else "",
        "about": format_subject(subject),
        "kind": _get_issue_kind(issue),
        "state": issue.state,
        "text": issue.text or format_entry(entry),
        "row": entry.row,
        "column": entry.column,
        **_serialize_origin(issue.review),
        "messages": [
            {
                **_serialize_origin(review),
                "action": "close refused" if is_refused else message_entry.action,
                "text": message_entry.text,
            }
            for review, message_entry, is_refused in issue.messages
        ],
    }


def _serialize_origin(review: Review) -> dict[str, str]:
    return {"by": review.reviewer, "date": review.date, "specs_version": review.specs_version}


def _serialize_datasets(document: StudyDocument) -> Iterator[dict[str, object]]:
    state, statuses = document.review_state, _collect_statuses(document)
    for name in document.datasets:
        yield {
            "study": document.study.name,
            "dataset": name,
            "statuses": _count_statuses(statuses[name]),
            "sign_off": summarize_sign_offs(state, name),
            "sign_off_gaps": find_sign_off_gaps(state, name),
        }


def _get_issue_kind(issue: Issue) -> str:
    return "request" if issue.is_request else "comment"


def _collect_statuses(document: StudyDocument) -> _StatusesByDataset:
    """Return the status of each counted subject, by dataset name, with "" for the codelists."""
    state = document.review_state
    return {
        name: {subject: state.get_status(subject) for subject in subjects}
        for name in (*document.datasets, "")
        if (subjects := state.list_subjects(name))
    }


def _count_statuses(statuses: dict[ReviewSubject, str]) -> Counter[str]:
    return Counter(status or _NOT_REVIEWED for status in statuses.values())


def _format_status_table(statuses: _StatusesByDataset, state: ReviewState) -> Iterator[str]:
    rows = [
        (name or _CODELISTS_LABEL, _count_statuses(by_subject), summarize_sign_offs(state, name))
        for name, by_subject in statuses.items()
    ]
    total = sum((counts for _, counts, _ in rows), Counter[str]())
    columns = [APPROVED, UNCOMPARED, CHANGE_REQUESTED, LAPSED, _NOT_REVIEWED]
    if UNCOMPARED not in total:
        columns.remove(UNCOMPARED)
    if len(rows) > 1:
        rows.append(("All", total, ""))
    width = max(map(len, ("Dataset", *(label for label, _, _ in rows))))
    yield "  ".join(["Dataset".ljust(width), *columns, "Sign-off"])
    for label, counts, sign_offs in rows:
        numbers = (str(counts[column]).rjust(len(column)) for column in columns)
        yield "  ".join([label.ljust(width), *numbers, sign_offs]).rstrip()
