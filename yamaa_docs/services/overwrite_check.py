"""The check that protects a modified workbook of an earlier build from being overwritten."""

from pathlib import Path

from ..common.problems import InputError, Location, Problem, format_path
from ..common.text import format_count
from ..publication import Publication
from ..writers.paths import is_workbook_name
lazy from ..review.parsers.parsed_review import ParsedReview
lazy from ..review.resubmission import find_new_entries, identify_copy
lazy from ..review.status import ReviewState
lazy from .import_review import (
    normalize_reviewer_name,
    read_review_file,
    recover_old_text,
)


def check_unimported_entries(file: Path, publication: Publication) -> Problem | None:
    """Return an error if `file` is a workbook with content that is not in reviews.yaml."""
    if not is_workbook_name(file.name):
        return None
    try:
        parsed, digest = read_review_file(file)
    except InputError as error:
        message = "it was changed since the last build and may hold comments, but "
        fix = "or move it away and build again"
        return Problem("error", f"{message}{error.problems[0].message}, {fix}", Location(file))
    if parsed.unsupported_content:
        message = (
            f"the workbook holds {', '.join(parsed.unsupported_content)}, which cannot be "
            "imported, so it is not overwritten; move it out of the output directory, and run "
            "`yamaa-docs review import` on it if you have not yet"
        )
        return Problem("error", message, Location(file))
    studies = [
        study for study in publication.studies if parsed.output_prefix in study.known_prefixes
    ]
    states = [document.review_state for document in studies or publication.studies]
    reviews = [*state.reviews for state in states]
    if any(review.file_digest == digest for review in reviews):
        return None
    if studies:
        parsed = recover_old_text(parsed, studies[0])
    # A copy may have been imported, so compare entries. An unnamed workbook matches any reviewer.
    names = {
        normalize_reviewer_name(parsed.reviewer or parsed.saved_by),
        normalize_reviewer_name(parsed.inferred_reviewer),
    }
    if not (parsed.reviewer or parsed.saved_by):
        names.update(review.reviewer for review in reviews)
    unimported_count = (
        min(_count_new_entries(parsed, digest, name, state) for name in names for state in states)
        if states
        else len(parsed.entries)
    )
    if not unimported_count:
        return None
    message = (
        f"the workbook holds {format_count(unimported_count, 'review mark')} not yet imported, "
        f'so it is not overwritten; run `yamaa-docs review import "{format_path(file)}" '
        f'"{format_path(publication.settings.directory)}"`, or move it away'
    )
    return Problem("error", message, Location(file))


def _count_new_entries(parsed: ParsedReview, digest: str, name: str, state: ReviewState) -> int:
    reviews = [review for review in state.reviews if review.reviewer == name]
    copy_id = identify_copy(parsed, digest, reviews, state)
    return len(find_new_entries(parsed._replace(copy_id=copy_id), reviews, state))
