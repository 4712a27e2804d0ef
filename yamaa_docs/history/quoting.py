"""Which texts of a change the revision history may quote under `history: summary`.

A text is quotable if the current model renders the identical text for the same item. This is an
allowlist: a text that this module does not reproduce is withheld, whatever its source.
"""

from collections.abc import Callable

from ..describe.dataset_describer import DatasetDescriber
from ..diff.changes import Change, ChangeKind
from ..diff.compare import StudyDataset
from ..diff.item_texts import render_item_texts

type QuotePolicy = Callable[[Change, str], bool]
"""Whether a text of the change (a side, a key in its path or its item's name) may be published."""

# Their values are names of datasets, variables or templates, or keywords of this tool.
_FIELDS_WITHOUT_FREE_TEXT = {
    *(("dataset", field) for field in ("name", "keys", "columns", "templates")),
    *(("variable", field) for field in ("type", "delivery")),
    ("input", "types"),
}


def allow_any_text(change: Change, text: str) -> bool:
    return True


def make_current_text_policy(current: StudyDataset) -> QuotePolicy:
    """Return a policy that allows only the texts that `current` renders for the same item."""
    describer = DatasetDescriber(*current, inline_recodes=True, simplify=False)
    texts_by_item: dict[tuple[ChangeKind, str], set[str | None]] = {}

    def is_quotable(change: Change, text: str) -> bool:
        if (change.kind, change.field) in _FIELDS_WITHOUT_FREE_TEXT:
            return True
        item = change.kind, change.name
        if item not in texts_by_item:
            texts_by_item[item] = set(render_item_texts(describer, *item))
        return text in texts_by_item[item]

    return is_quotable
