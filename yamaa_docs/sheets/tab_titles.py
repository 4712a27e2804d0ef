"""The names, page titles and summaries of the tabs of a document that covers a whole study."""

from typing import NamedTuple

from ..model.dataset import Dataset
from .tables import Heading, Sheet

DATASET_HEADING = Heading("in_dataset", "Dataset", "code")
"""The first column of a tab that combines several datasets."""

COMBINED_TAB_SUMMARIES = frozendict(
    dataset="Class, structure, keys, sort order and inputs",
    working="Variables that are computed but not delivered",
    rows="Which rows there are, in datasets that have no row templates",
    lookups="Records that rules look up",
    value_level="Metadata that depends on the parameter",
    codelists="Controlled terms, with decodes and codes",
    permitted="Values that checks allow",
    recodes="Long recode tables, one pair a row",
    checks="What is verified on every run",
    examples="Each rule applied to invented inputs",
    sources="Each raw field and ODM item, and the variables that it reaches",
    history="What changed in the specs, and the place to sign off",
    issues="Every comment and request, with its answer. Close or reopen them here",
    review_log="Who approved and signed which version",
)
"""By tab kind, in document order."""
FLAT_MAPPING_SUMMARY = "The variables of all datasets"


class TabTitles(NamedTuple):
    name: str
    page_title: str
    summary: str
    """The description in the table of contents."""


def build_combined_tab_titles(kind: str, title: str) -> TabTitles:
    """Return the titles of the tab that combines the sheets of `kind` of all datasets."""
    return TabTitles(title, title, COMBINED_TAB_SUMMARIES.get(kind, ""))


def build_dataset_tab_titles(
    dataset: Dataset, dataset_title: str, sheet: Sheet, has_multiple_datasets: bool
) -> TabTitles:
    """Return the titles of the tab for `sheet`, the mapping or the row templates of `dataset`."""
    page_title = f"{dataset_title} - {sheet.title}"
    if sheet.kind == "mapping":
        label = dataset.metadata.label
        summary = f"{sheet.title}: {label}" if label else sheet.title
        return TabTitles(dataset.name, page_title, summary)
    name = f"{dataset.name} {sheet.title}" if has_multiple_datasets else sheet.title
    return TabTitles(name, page_title, f"The templates that make the rows of {dataset.name}")
