"""The parsed content of a returned file: its reviewer, its study and its entries."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from ..entries import ReviewEntry, ReviewSubject
from ..identity import RuleSignature, StudyIdentity
from .workbook_manifest import ManifestTab


class ParsedReview(NamedTuple):
    study: str
    datasets: set[str]
    specs_version: str
    date: str
    entries: list[ReviewEntry]
    reviewer: str
    """The name that the reviewer entered; may be empty."""
    copy_id: str = ""
    """See `Review.copy_id`."""
    columns_by_subject: Mapping[ReviewSubject, frozenset[str]] | None = None
    """The keys and titles of the columns that each returned row has; None for a review file."""
    inferred_reviewer: str = ""
    saved_by: str = ""
    output_prefix: str | None = None
    """The study's subdirectory in the output; None for a review file."""
    identity: StudyIdentity = StudyIdentity()
    rules: Sequence[RuleSignature] = ()
    is_version_1: bool = False
    """Version 1 does not record whether `study` is a project's name or a directory's."""
    unsupported_content: Sequence[str] = ()
    reread_entries: Callable[[Sequence[ManifestTab]], list[ReviewEntry]] | None = None
    """Set if the tabs of the current specs may supply text that the reviewer replaced."""
