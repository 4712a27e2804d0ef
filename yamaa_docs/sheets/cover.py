"""The text of a study's cover page, signature block and page footer."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from ..model.study import Study

COVER_TITLE = "Cover"
CONTENTS_TITLE = "Contents"
SIGNATURES_TITLE = "Signatures"
SIGNATURE_HEADINGS = ("Name", "Datasets", "Sign-off", "Date", "Specs version")
"""One for each field of `SignatureRow`."""
HANDWRITTEN_SIGNATURE_HEADING = "Signature"
SIGNATURES_NOTE = (
    "The sign-offs below are a record of review, not electronic signatures. A signature in the "
    "last column applies to the specs version at the foot of this page."
)
DRAFT_MARK = "DRAFT: not signed off"
NOT_SIGNED = "Not signed"
DRAFT_STATUS = "Draft"
APPROVED_STATUS = "Approved"
UNRELEASED_VERSION = "Unreleased"


class SignatureRow(NamedTuple):
    """One person's sign-off of some datasets, or, without a `date`, a sign-off that is missing."""

    name: str
    """Empty for a missing sign-off that anyone may give."""
    datasets: str
    sign_off: str = NOT_SIGNED
    date: str = ""
    specs_version: str = ""


class CoverFacts(NamedTuple):
    release: str | None
    """The version tag or `UNRELEASED_VERSION`; None without the setting `version_tags`."""
    specs_version: str
    date_text: str
    is_approved: bool
    signatures: Sequence[SignatureRow]


class CoverText(NamedTuple):
    title: str
    subtitle: str
    document_title: str
    """The title in the file's properties."""
    footer: str
    attributes: list[tuple[str, str]]
    """Pairs of a label and a non-empty value."""
    version: str
    """The version tag if the specs have one, and otherwise the specs version."""
    status: str
    signatures: Sequence[SignatureRow]

    @property
    def is_draft(self) -> bool:
        return self.status == DRAFT_STATUS


def build_cover_text(
    study: Study, configured_title: str | None, facts: CoverFacts, model: str | None = None
) -> CoverText:
    """Return the cover of `study`, or of its section `model`.

    `configured_title` is the `title` setting.
    """
    status = APPROVED_STATUS if facts.is_approved else DRAFT_STATUS
    tag = None if facts.release == UNRELEASED_VERSION else facts.release
    attributes = {
        "Study": study.name,
        "Protocol": study.project.study.protocol_name,
        "Description": study.project.study.description,
        "Version": facts.release,
        "Specs version": facts.specs_version,
        "Date": facts.date_text,
        "Status": status,
    }
    title = configured_title or study.name
    subtitle = f"{model} mapping specification" if model else "Mapping specification"
    document_title = configured_title or f"{study.name} mapping specification"
    if model:
        document_title = f"{title} {subtitle}"
    if title != study.name:
        subtitle = f"{study.name}, {model}" if model else study.name
    footer = f"Specs version {facts.specs_version}, {facts.date_text}. Study {study.name}."
    return CoverText(
        title=title,
        subtitle=subtitle,
        document_title=document_title,
        footer=f"{status} {tag}. {footer}" if tag else f"{status}. {footer}",
        attributes=[(label, value) for label, value in attributes.items() if value],
        version=tag or facts.specs_version,
        status=status,
        signatures=facts.signatures,
    )


def format_signature(row: SignatureRow) -> tuple[str, str]:
    """Return `row` as a label and a text, for a cover of two columns."""
    if not row.date:
        return (
            (row.name, f"{NOT_SIGNED}: {row.datasets}") if row.name else (NOT_SIGNED, row.datasets)
        )
    origin = f"{row.date}, specs version {row.specs_version}" if row.specs_version else row.date
    return row.name, f"{row.sign_off} ({origin}): {row.datasets}"


def format_contents_entry(summary: str, row_statuses: Sequence[object]) -> str:
    """Return a tab's `summary`, with the count of each non-empty status in `row_statuses`."""
    counts = [f"{status}: {count}" for status, count in Counter(row_statuses).items() if status]
    if not counts:
        return summary
    return f"{summary}. {'. '.join(counts)} (of {len(row_statuses)})."
