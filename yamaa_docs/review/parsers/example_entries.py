"""Extraction of review entries from the Examples sheet, which yields only comments."""

from collections.abc import Iterator

from ...sheets.tables import EXAMPLE_CASE_KEY
from ..entries import ReviewEntry
from .cell_digests import is_placeholder
from .tab_entries import TabEntryExtractor


class ExampleEntryExtractor(TabEntryExtractor):
    """An example is not part of the specs, so a change to one is not a change request."""

    def extract_entries(self) -> Iterator[ReviewEntry]:
        for entry in super().extract_entries():
            if entry.text:
                yield entry._replace(action="comment", old_text="")

    def _add_row_context(self, entry: ReviewEntry, row_index: int) -> ReviewEntry:
        case = self._tab.rows[row_index].cells[self._tab.keys.index(EXAMPLE_CASE_KEY)]
        return entry._replace(row="" if is_placeholder(case) else " ".join(case.split()))
