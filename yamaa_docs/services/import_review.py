"""Idempotent import of a returned file into reviews.yaml."""

from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from ..common import limits
from ..common.email_addresses import strip_email_address
from ..common.problems import Location, make_input_error
from ..publication import StudyDocument
from ..review.entries import Review
from ..review.parsers.json_review import parse_json_review
from ..review.parsers.parsed_review import ParsedReview
from ..review.resubmission import (
    find_cleared_entries,
    find_new_entries,
    identify_copy,
    is_continuation,
)
from ..review.status import ReviewState
from ..review.store import (
    append_review,
    get_project_file_name,
    get_reviews_path,
    is_review_for_study,
    lock_reviews_file,
    read_reviews,
    write_reviews,
)
from .study_selection import select_study
lazy from ..review.parsers.workbook import extract_review_entries
lazy from ..writers.workbook import build_manifest_tabs

_UNNAMED_REVIEWER = "Unnamed reviewer"


class ImportResult(NamedTuple):
    study: StudyDocument
    review: Review
    """Holds only the new entries."""
    duplicate_count: int
    """The number of the file's entries that were already stored."""
    unsupported_content: Sequence[str]
    old_state: ReviewState
    new_state: ReviewState


def read_review_file(path: Path) -> tuple[ParsedReview, str]:
    """Return the parsed content and the digest of `path`. Raise InputError if it is invalid."""
    try:
        with path.open("rb") as file:
            content = file.read(limits.WORKBOOK_UNPACKED_BYTES + 1)
    except OSError as error:
        raise make_input_error(f"cannot be read: {error.strerror}", Location(path)) from None
    digest = sha256(content).hexdigest()[:16]
    if path.suffix.lower() == ".json" or content.lstrip().startswith(b"{"):
        return parse_json_review(content, path), digest
    return extract_review_entries(content, path), digest


def recover_old_text(parsed: ParsedReview, document: StudyDocument) -> ParsedReview:
    """Fill in `old_text` of each edit whose original text the specs of `document` still produce."""
    if parsed.reread_entries is None:
        return parsed
    return parsed._replace(entries=parsed.reread_entries(build_manifest_tabs(document)))


def import_review(
    path: Path, studies: Sequence[StudyDocument], reviewer: str = "", study_name: str = ""
) -> ImportResult:
    """Add the new entries of the file `path` to the reviews.yaml of the matching study.

    `reviewer` and `study_name` are the values of --reviewer and --study. Raise InputError, without
    writing, if the file cannot be imported.
    """
    parsed, digest = read_review_file(path)
    document = select_study(parsed, studies, study_name, path)
    parsed = recover_old_text(parsed, document)
    reviews_path = get_reviews_path(document.study)
    with lock_reviews_file(reviews_path):
        stored_reviews = read_reviews(reviews_path)
        reviews = list(stored_reviews)
        review = _merge_review(reviews, parsed, digest, document, reviewer)
        if reviews != stored_reviews:
            write_reviews(reviews_path, reviews)
    duplicate_count = len(set(parsed.entries).difference(review.entries))
    states = _create_state(document, stored_reviews), _create_state(document, reviews)
    return ImportResult(document, review, duplicate_count, parsed.unsupported_content, *states)


def _create_state(document: StudyDocument, reviews: Sequence[Review]) -> ReviewState:
    study = document.study
    study_reviews = [review for review in reviews if is_review_for_study(review, study)]
    return ReviewState(study, document.fingerprints, study_reviews, document.settings.approvers)


def _merge_review(
    reviews: list[Review],
    parsed: ParsedReview,
    digest: str,
    document: StudyDocument,
    reviewer_option: str,
) -> Review:
    """Update `reviews` in place with `parsed`, and return a review of the new entries."""
    reviewer_option = normalize_reviewer_name(reviewer_option)
    explicit_name = reviewer_option or normalize_reviewer_name(parsed.reviewer)
    name = explicit_name or normalize_reviewer_name(parsed.inferred_reviewer) or _UNNAMED_REVIEWER
    same_file_indexes = [
        index
        for index, review in enumerate(reviews)
        if review.file_digest == digest and is_review_for_study(review, document.study)
    ]
    is_correction = False
    if same_file_indexes:
        first_import = reviews[same_file_indexes[0]]
        if not reviewer_option:
            name = first_import.reviewer
        elif is_correction := first_import.name_assumed:
            reviews[same_file_indexes[0]] = first_import._replace(reviewer=name, name_assumed=False)
    is_reimport = any(reviews[index].reviewer == name for index in same_file_indexes)
    new_review = Review(
        reviewer=name,
        date=parsed.date,
        specs_version=parsed.specs_version,
        entries=(),
        file_digest=digest,
        name_assumed=not (explicit_name or is_reimport),
        project=get_project_file_name(document.study),
        copy_id=parsed.copy_id,
    )
    # Under an assumed name the file could not withdraw anything, so a correction compares again.
    if is_reimport and not is_correction:
        return new_review
    if not new_review.name_assumed:
        state = _create_state(document, reviews)
        other_files = [
            review
            for review in state.reviews
            if new_review.can_act_for(review) and review.file_digest != digest
        ]
        parsed = parsed._replace(copy_id=identify_copy(parsed, digest, other_files, state))
        new_review = new_review._replace(copy_id=parsed.copy_id)
        if is_correction and reviews[index := same_file_indexes[0]].copy_id:
            reviews[index] = reviews[index]._replace(copy_id=parsed.copy_id)
    new_review = _add_changed_entries(new_review, parsed, _create_state(document, reviews))
    # If the file names another reviewer, a build can recognise it as imported only by its digest.
    name_in_file = normalize_reviewer_name(parsed.reviewer or parsed.saved_by)
    needs_digest = parsed.entries and name_in_file not in ("", name) and not same_file_indexes
    if new_review.entries or needs_digest:
        return append_review(reviews, new_review)
    return new_review


def _add_changed_entries(review: Review, parsed: ParsedReview, state: ReviewState) -> Review:
    """Return `review` with what `parsed` adds to, and clears from, its reviewer's earlier files."""
    if review.name_assumed:
        earlier_reviews = [
            earlier
            for earlier in state.reviews
            if earlier.reviewer == review.reviewer and is_continuation(parsed, earlier)
        ]
        return review._replace(entries=tuple(find_new_entries(parsed, earlier_reviews, state)))
    earlier_reviews = list(filter(review.can_act_for, state.reviews))
    cleared_entries = find_cleared_entries(parsed, earlier_reviews, state)
    return review._replace(
        entries=(*cleared_entries, *find_new_entries(parsed, earlier_reviews, state))
    )


def normalize_reviewer_name(name: str) -> str:
    """Return `name` on one line and without an e-mail address, which account names often are."""
    return " ".join(strip_email_address(name.encode(errors="replace").decode()).split())
