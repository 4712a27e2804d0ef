"""The Author's Method column, and the note on which text is submitted."""

from ..analysis.authored_methods import find_method_conflict
from ..model.dataset import Dataset, Variable
from ..model.metadata import Method, MethodSource
from ..model.study import Study
from .tables import Heading, Sheet

METHOD_HEADING = Heading("method", "Author's Method", "rule")

_SUBMITTED_TEXT_NOTES = frozendict(
    authored="Where a row has an Author's Method, Define-XML submits that text, not the rule.",
    generated="Define-XML submits a method generated from the rule. An Author's Method is "
    "submitted only if the rule is not described.",
)


class MethodColumn:
    def __init__(self, study: Study, dataset: Dataset, method_source: MethodSource) -> None:
        self._study = study
        self._dataset = dataset
        self._method_source = method_source

    def format_cell(self, variable: Variable, method: Method | None) -> str:
        """Return the text of `method`, marked if it contradicts the rule of `variable`."""
        if method is None:
            return ""
        if conflict := find_method_conflict(self._study, self._dataset, variable, method):
            return f"{method.description.rstrip()}\nCONTRADICTS THE RULE: this text {conflict}."
        return method.description

    def add_footnote(self, sheet: Sheet) -> Sheet:
        """Return `sheet` with the note on the submitted text, if it has this column."""
        if not any(METHOD_HEADING in table.headings for table in sheet.tables):
            return sheet
        note = _SUBMITTED_TEXT_NOTES[self._method_source]
        return sheet._replace(footnotes=(*sheet.footnotes, note))
