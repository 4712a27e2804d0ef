"""The data model of reviews. The column keys, subject kinds and actions are persisted values."""

from typing import Literal, NamedTuple

STATUS_KEY = "review_status"
DECISION_KEY = "review_decision"
COMMENT_KEY = "review_comment"
SIGNER_KEY = "reviewer"
SIGN_OFF_KEY = "sign_off"
ISSUE_STATE_KEY = "issue_state"
INPUT_KEYS = (DECISION_KEY, COMMENT_KEY, SIGNER_KEY, SIGN_OFF_KEY)
"""The keys of the columns that a reviewer is asked to fill in."""
ENTRY_KEYS = (STATUS_KEY, *INPUT_KEYS)
"""The keys of the columns in which typed text is an entry, not an edit of the specs' text."""

SubjectKind = Literal[
    "variable",
    "template",
    "lookup",
    "recode",
    "value_level",
    "codelist",
    "revision",
    "issue",
    "about",
]
ReviewAction = Literal[
    "approved",
    "change requested",
    "withdrawn",
    "cleared",
    "comment",
    "edited",
    "inserted",
    "deleted",
    "signed",
    "agreed",
    "disagreed",
    "replied",
    "fixed",
    "rejected",
    "closed",
    "reopened",
]
"""`withdrawn` takes back all of a reviewer's decisions on a subject. `cleared` takes back only
what an earlier copy of the same file held."""
APPROVAL_ACTIONS = ("approved", "agreed")
OBJECTION_ACTIONS = ("change requested", "disagreed")
REQUEST_ACTIONS = (*OBJECTION_ACTIONS, "edited", "inserted")
REPLY_ACTIONS = ("replied", "fixed", "rejected")


class ReviewSubject(NamedTuple):
    """A row that can be approved or signed, an issue or, with the kind `about`, anything else."""

    dataset: str
    """Empty for a study-level subject, which includes each codelist and each issue."""
    kind: SubjectKind
    name: str


class ReviewEntry(NamedTuple):
    subject: ReviewSubject
    action: ReviewAction
    text: str = ""
    column: str = ""
    old_text: str = ""
    """The generated text that the reviewer replaced or deleted."""
    signer: str = ""
    fingerprint: str = ""
    """The fingerprint of the subject, or else of its dataset, in the reviewed build."""
    row: str = ""
    """The term of a codelist, or the key of a recode table, that the entry is about."""


class Review(NamedTuple):
    """The new entries of one returned file, or the entry of a `review reply` or `review close`."""

    reviewer: str
    date: str
    specs_version: str
    entries: tuple[ReviewEntry, ...]
    file_digest: str = ""
    name_assumed: bool = False
    """True if `reviewer` was inferred; a later import of the same file may correct it."""
    project: str = ""
    """The name of the project file, since a directory can hold several."""
    copy_id: str = ""
    """Equal for all saves of one filled-in workbook, or of one site draft."""
    id: str = ""
    """Assigned when the review is stored. Empty for a review that version 1 stored."""

    def has_confirmed_name(self, name: str) -> bool:
        return not self.name_assumed and self.reviewer.casefold() == name.casefold()

    def can_act_for(self, other: Review) -> bool:
        """Return whether this review may close or withdraw the entries of `other`.

        Many people share a name such as "Microsoft Office User", so an assumed name never may.
        """
        return self is other or self.has_confirmed_name(other.reviewer)

    def is_same_copy(self, other: Review) -> bool:
        return self.copy_id == other.copy_id != ""


class AttributedEntry(NamedTuple):
    review: Review
    entry: ReviewEntry

    @property
    def signer(self) -> str:
        """The name entered beside a sign-off, or else the reviewer's name."""
        return self.entry.signer or self.review.reviewer
