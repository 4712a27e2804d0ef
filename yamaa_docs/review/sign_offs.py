"""The sign-offs of a dataset: their text, and what is missing for the dataset to be signed off."""

import re
from collections.abc import Iterable, Iterator, Sequence

from ..common.email_addresses import mask_email_addresses, strip_email_address
from ..common.text import format_count
from ..sheets.cover import SignatureRow
from ..sheets.review_statuses import LAPSED
from .entries import AttributedEntry, ReviewEntry, ReviewSubject
from .status import ReviewState
from .subjects import parse_revision_version

_REFUSAL = re.compile(
    r"\W*(no\W*$|(not|never|cannot|can't|do not|don't|n/a|tbd|pending|unsigned|withheld|on hold"
    r"|reject\w*|refus\w*|declin\w*|changes? requested)\b)",
    re.IGNORECASE,
)
"""The sign-off cell takes free text, so a reviewer can use it to refuse."""


def format_sign_off(item: AttributedEntry, state: ReviewState) -> str:
    """Return the text of the sign-off `item`, its date and version, and what qualifies it."""
    review, entry = item
    text = " ".join(entry.text.split())
    origin = review.date
    if review.specs_version:
        origin += f", specs version {review.specs_version}"
    comparison = state.compare_fingerprint(entry)
    if comparison == "changed":
        return f"{LAPSED} (was: {text}, {origin})"
    if comparison == "unknown":
        origin += ", sources not compared"
    return f"{_qualify_sign_off(item, state)} ({origin})"


def find_signed_revision(
    entry: ReviewEntry, revisions: list[ReviewSubject], state: ReviewState
) -> ReviewSubject | None:
    """Return the one of `revisions` that the sign-off `entry` belongs to, or None.

    The latest revision can be renamed: a draft gets another version and date when it is
    committed, and without git its date can change.
    """
    if entry.subject in revisions:
        return entry.subject
    latest = revisions[-1]
    is_current = state.compare_fingerprint(entry) != "changed"
    has_same_version = parse_revision_version(entry.subject) == parse_revision_version(latest)
    return latest if is_current or has_same_version else None


def summarize_sign_offs(state: ReviewState, dataset_name: str) -> str:
    """Return the current sign-offs of the dataset on one line, or else the latest lapsed one."""
    sign_offs = [item for item in state.list_sign_offs(dataset_name) if item.entry.text]
    texts = (
        f"{strip_email_address(item.signer)}: {format_sign_off(item, state)}"
        for item in _list_current_sign_offs(state, dataset_name) or sign_offs[-1:]
    )
    return mask_email_addresses("; ".join(texts))


def find_sign_off_gaps(state: ReviewState, dataset_name: str) -> list[str]:
    """Return why the dataset is not signed off, or an empty list if it is."""
    current_sign_offs = _list_current_sign_offs(state, dataset_name)
    accepted = [item for item in current_sign_offs if not _REFUSAL.match(item.entry.text)]
    gaps = [
        f"sign-off refused by {item.signer}" for item in current_sign_offs if item not in accepted
    ]
    signers = set(map(_identify_signer, accepted))
    gaps += [
        f"no current sign-off by {approver}"
        for approver in state.approvers
        if approver.casefold() not in signers
    ]
    if not (accepted or gaps):
        gaps.append("no current sign-off")
    if accepted and all(_is_signed_by_author(item, state) for item in accepted):
        gaps.append("signed only by an author who answered its issues")
    if request_count := state.count_open_requests(dataset_name):
        gaps.append(format_count(request_count, "open request"))
    return gaps


def iterate_document_gaps(
    state: ReviewState, dataset_names: Iterable[str]
) -> Iterator[tuple[str, list[str]]]:
    """Yield each dataset name with the gaps that block the approval of `dataset_names`.

    Open requests on a removed dataset block it too, and so do those on the study, named "".
    """
    for name in dataset_names:
        if gaps := find_sign_off_gaps(state, name):
            yield name, gaps
    for name in (*state.absent_datasets, ""):
        request_count = sum(
            issue.is_request and issue.state != "closed"
            for issue in state.list_dataset_issues(name)
        )
        if request_count:
            yield name, [format_count(request_count, "open request")]


def list_signature_rows(state: ReviewState, dataset_names: Sequence[str]) -> list[SignatureRow]:
    """Return the current sign-offs, then the missing ones. Equal rows share one, by dataset."""
    names_by_row: dict[SignatureRow, list[str]] = {}
    for name in dataset_names:
        sign_offs = _list_current_sign_offs(state, name)
        rows = [_build_signature_row(item, state) for item in sign_offs]
        signers = set(map(_identify_signer, sign_offs))
        rows += [
            SignatureRow(strip_email_address(approver), "")
            for approver in state.approvers
            if approver.casefold() not in signers
        ]
        for row in dict.fromkeys(rows or [SignatureRow("", "")]):
            names_by_row.setdefault(row, []).append(name)
    rows = [row._replace(datasets=", ".join(names)) for row, names in names_by_row.items()]
    return sorted(rows, key=lambda row: (not row.date, row.date))


def _build_signature_row(item: AttributedEntry, state: ReviewState) -> SignatureRow:
    review, entry = item
    text = mask_email_addresses(_qualify_sign_off(item, state))
    if state.compare_fingerprint(entry) == "unknown":
        text += ", sources not compared"
    name = strip_email_address(item.signer)
    return SignatureRow(name, "", text, review.date, review.specs_version)


def _qualify_sign_off(item: AttributedEntry, state: ReviewState) -> str:
    """Return the text of `item` on one line, with the number of open requests on its dataset."""
    text = " ".join(item.entry.text.split())
    if _is_signed_by_author(item, state):
        text += ", as an author"
    if request_count := state.count_open_requests(item.entry.subject.dataset):
        return f"{text}, but with {format_count(request_count, 'open request')}"
    return text


def _is_signed_by_author(item: AttributedEntry, state: ReviewState) -> bool:
    name = _identify_signer(item) or item.review.reviewer
    return state.is_dataset_author(name, item.entry.subject.dataset)


def _list_current_sign_offs(state: ReviewState, dataset_name: str) -> list[AttributedEntry]:
    """Return each signer's latest sign-off of the dataset as it is now."""
    latest_sign_offs = {
        _identify_signer(item) or item.review.file_digest: item
        for item in state.list_sign_offs(dataset_name)
        if item.entry.text and state.compare_fingerprint(item.entry) != "changed"
    }
    return list(latest_sign_offs.values())


def _identify_signer(item: AttributedEntry) -> str:
    """Return the reviewer's confirmed name, else the name beside the sign-off, case-folded."""
    return (item.entry.signer if item.review.name_assumed else item.review.reviewer).casefold()
