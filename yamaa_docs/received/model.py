"""Submission metadata, independent of the format and version that it was read from.

It holds no OIDs. Text is normalized, and is empty if the file does not state it.
"""

from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple


class MetadataField(StrEnum):
    """A compared property. The value is its name in a redline."""

    DATASET_LABEL = "dataset label"
    CLASS = "class"
    STRUCTURE = "structure"
    KEYS = "keys"
    LABEL = "label"
    TYPE = "type"
    LENGTH = "length"
    DIGITS = "significant digits"
    FORMAT = "display format"
    MANDATORY = "mandatory"
    ORIGIN = "origin"
    PREDECESSOR = "predecessor"
    CODELIST = "codelist"
    METHOD = "method"
    EXPRESSION = "method code"
    ENTRY_LABEL = "value-level label"
    DECODE = "decode"
    NCI_CODE = "NCI code"
    DICTIONARY = "dictionary"


type FieldValues = dict[MetadataField, str]
"""A field is absent if the file cannot hold it, and is then not compared."""


class ReceivedOrigin(NamedTuple):
    text: str
    """As the file spells it, for display."""
    types: frozenset[str]
    """The lowercase Define-XML 2.1 types that `text` can mean."""
    sources: frozenset[str]
    """The lowercase sources that `text` can mean; empty if it states none."""


class ReceivedCodelist(NamedTuple):
    id: str
    name: str
    fields: FieldValues
    terms: dict[str, FieldValues]
    """By coded value, in order."""


class ReceivedItem(NamedTuple):
    """A variable or a value-level entry."""

    fields: FieldValues
    origins: tuple[ReceivedOrigin, ...]
    codelist: ReceivedCodelist | None
    entries: dict[str, ReceivedItem]
    """By canonical where clause."""


class ReceivedDataset(NamedTuple):
    fields: FieldValues
    variables: dict[str, ReceivedItem]
    """By uppercase name, in order."""


class ReceivedMetadata(NamedTuple):
    format_name: str
    standard_name: str
    datasets: dict[str, ReceivedDataset]
    """By uppercase name."""
    is_define_1_0: bool = False
    holds_multiple_origins: bool = False
    notes: tuple[str, ...] = ()
    """Sentences for the redline, on content that is not compared."""

    @property
    def model(self) -> str:
        """Dataset names take precedence, since a workbook may keep its template's standard."""
        if self.datasets and all(name.startswith("AD") for name in self.datasets):
            return "ADaM"
        standard_name = self.standard_name.upper()
        return next((model for model in ("ADaM", "SEND") if model.upper() in standard_name), "SDTM")


def index_by_name[T](pairs: Iterable[tuple[str, T]]) -> dict[str, T]:
    """Return `pairs` as a dict. A repeated name gets a suffix, so that no value is lost."""
    values: dict[str, T] = {}
    name_counts: dict[str, int] = {}
    for name, value in pairs:
        count = name_counts[name] = name_counts.get(name, 0) + 1
        values[name if count == 1 else f"{name} (occurrence {count})"] = value
    return values
