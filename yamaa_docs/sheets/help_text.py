"""The instructions for reviewers, and the explanation of how to read the sheets."""

from collections.abc import Iterable

from ..describe.conventions import list_conventions
from ..model.dataset import Dataset
from .review_statuses import (
    APPROVED,
    CHANGE_REQUESTED,
    CLOSE,
    DECISION_TITLE,
    LAPSED,
    REOPEN,
    STATUS_TITLE,
)
from .tables import Sheet

REVIEW_HELP_TITLE = "How to review"
READING_HELP_TITLE = "How to read this"
REVIEWER_NAME_LABEL = "Your name"
INVALID_DECISION_MESSAGE = "Choose a decision from the list. Put anything else in the comment."
CONTINUED_BELOW = "(continued below)"
SEE_ALSO_TITLE = "See also"
EXAMPLES_TITLE = "Examples"
EXAMPLES_HELP = (
    "The inputs of the examples are invented, and the yamaa engine computed each result. Each "
    "case is independent of the others. Its records have the row's STUDYID and USUBJID unless "
    "these are shown. A field with no declared type has the type that its use or name implies, "
    "or else is text. Checks are not applied, nor is the stop for a missing or repeated key. An "
    "approval covers the rule, not its examples."
)
REVIEW_HELP = (
    (
        "Decision and comment",
        f'Under "{DECISION_TITLE}", choose "{APPROVED}" or "{CHANGE_REQUESTED}", and write your '
        f'comment beside it, below any open issues. "{STATUS_TITLE}" shows the state so far. '
        "To withdraw an entry, clear it and send this file again.",
    ),
    (
        "Issues",
        "Each comment and request is listed with its answer on the Issues sheet of the next "
        f'version. Choose "{CLOSE}" or "{REOPEN}" there. Only the reviewer who raised an issue, or '
        "an approver, can close it, so enter your name above.",
    ),
    (
        "Corrections",
        "Text that you type over or strike out, and rows that you add, come back as requested "
        "changes. Notes come back as comments. Colours do not come back. Sort and filter freely.",
    ),
    (
        "Sign-off",
        "Fill in the yellow cells of the dataset's latest revision. This is a record of review, "
        "not an electronic signature.",
    ),
    (
        SEE_ALSO_TITLE,
        "Leads to the lookup, working variable, table or joined input that a rule names. "
        '"+1" means that it names one more.',
    ),
    (
        LAPSED,
        "The rule, or something that it depends on, is no longer what was approved. "
        "Please review it again.",
    ),
)
"""Pairs of a term and its explanation."""


def build_reading_help(
    datasets: Iterable[Dataset], sheets: Iterable[Sheet]
) -> list[tuple[str, str]]:
    """Return the conventions of `datasets` and the footnotes of `sheets`, as (term, text)."""
    footnotes = dict.fromkeys(footnote for sheet in sheets for footnote in sheet.footnotes)
    return [*list_conventions(datasets), *(("Note", footnote) for footnote in footnotes)]


def format_continuation_label(label: str, continuation_number: int, continuation_count: int) -> str:
    """Return the label of a row that continues the row `label`."""
    if continuation_count == 1:
        return f"{label} (continued)"
    return f"{label} (continued {continuation_number})"
