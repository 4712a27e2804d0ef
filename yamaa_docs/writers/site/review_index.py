"""What a review on the site needs to know of a study, as one script that loads on first use.

`js/review-draft.js` reads it. Keeping it out of the pages keeps them small for other readers.
"""

import json
import zlib
from collections.abc import Iterator
from functools import partial

from ...common.email_addresses import mask_email_addresses
from ...prose.tree import LinkTarget
from ...publication import DatasetDocument
from ...review.entries import Review, ReviewEntry, ReviewSubject
from ...review.identity import identify_study, serialize_identity
from ...review.issues import Issue
from ...review.messages import format_subject
from ...review.parsers.json_review import serialize_rule_signatures
from ...review.status import ReviewState
from ...review.subjects import find_row_subject, list_revision_subjects
from ...sheets.overview import build_history_sheet
from .. import paths
from .anchors import get_anchor
from .study_site import StudySite

REVIEW_INDEX_PATH = "assets/review-index.js"
"""Relative to the study's directory."""


def render_review_index(site: StudySite) -> bytes:
    state = site.document.review_state
    index = {
        "study": site.study.name,
        "specsVersion": site.document.build_info.version,
        "digest": state.digest,
        "identity": serialize_identity(identify_study(site.study, site.settings.title)),
        "approvers": list(map(mask_email_addresses, state.approvers)),
        "datasets": list(site.document.datasets.values()),
        "importedChecksums": [
            _compute_entry_checksum(review.copy_id, entry)
            for review in state.reviews
            if review.copy_id.startswith("site-")
            for entry in review.entries
        ],
    }
    # With `default`, only one dataset at a time is in memory in packed form.
    json_text = json.dumps(
        index, default=partial(_pack_dataset, site), separators=(",", ":"), check_circular=False
    )
    return b"receiveReviewIndex(%b);\n" % json_text.encode()


def _pack_dataset(site: StudySite, document: DatasetDocument) -> dict[str, object]:
    name, state = document.dataset.name, site.document.review_state
    # The layout may omit the history from `document.sheets`.
    history_table = build_history_sheet(site.document.revisions[name]).tables[0]
    return {
        "name": name,
        "url": paths.get_page_path(name),
        "fingerprint": state.get_fingerprint(ReviewSubject(name, "about", "")),
        "revision": list_revision_subjects(name, history_table)[-1].name,
        "rules": serialize_rule_signatures(document.sheets, state),
        "subjects": list(_pack_subjects(document, state)),
    }


def _pack_subjects(document: DatasetDocument, state: ReviewState) -> Iterator[dict[str, object]]:
    """Yield each subject that has a row on the page of `document`, with its first row's id."""
    targets: dict[ReviewSubject, LinkTarget] = {}
    for sheet in document.sheets:
        for row in sheet.iterate_rows():
            if row.target and (subject := find_row_subject(sheet, row)):
                targets.setdefault(subject, row.target)
    counted_subjects = set(state.list_subjects(document.dataset.name))
    for subject, target in targets.items():
        packed: dict[str, object] = {
            "dataset": subject.dataset,
            "kind": subject.kind,
            "name": subject.name,
            "anchor": get_anchor(target),
            "label": format_subject(subject),
        }
        if subject.kind == "issue":
            packed |= _pack_issue(state.issues[subject.name], state)
        else:
            packed["fingerprint"] = state.get_fingerprint(subject)
            packed["isCounted"] = subject in counted_subjects
            packed["decisions"] = _get_recorded_decisions(subject, state) if state.reviews else ()
        yield packed


def _pack_issue(issue: Issue, state: ReviewState) -> dict[str, object]:
    return {
        # A draft decision on an issue lapses with its subject, and with each new message.
        "fingerprint": f"{state.get_fingerprint(issue.subject)}/{len(issue.messages)}",
        "isClosed": issue.state == "closed",
        "raisedBy": _get_reviewer_name(issue.review),
    }


def _get_recorded_decisions(subject: ReviewSubject, state: ReviewState) -> list[tuple[str, str]]:
    """Return the reviewer and the action of each decision on `subject` as it is now."""
    requests = [issue for issue in state.list_open_issues(subject) if issue.is_request]
    actions = [
        *((item.review, item.entry, "approved") for item in state.list_approvals(subject)),
        *((issue.review, issue.entry, "change requested") for issue in requests),
    ]
    return [
        (_get_reviewer_name(review), action)
        for review, entry, action in actions
        if state.compare_fingerprint(entry) == "same"
    ]


def _get_reviewer_name(review: Review) -> str:
    return mask_email_addresses(review.reviewer)


def _compute_entry_checksum(draft_id: str, entry: ReviewEntry) -> int:
    """Mirror `listChecksums` of js/review-draft.js. A checksum does not publish the text."""
    dataset_name, kind, name = entry.subject
    if kind == "revision":
        name = ""  # a commit renames the latest revision
    fields = (draft_id, dataset_name, name, entry.action, entry.text)
    return zlib.crc32("\0".join(fields).encode(errors="replace"))
