"""The rules for when two spellings of a field state the same fact."""

import re

from .model import MetadataField, ReceivedOrigin
from .normalization import normalize_number

_NUMERIC_TYPES = ("integer", "float", "num")
_SIZED_TYPES = (*_NUMERIC_TYPES, "text", "char", "")
_TYPES_1_0 = {
    **dict.fromkeys(("partialdate", "incompletedate"), ("date", "text")),
    **dict.fromkeys(("partialtime", "incompletetime"), ("time", "text")),
    **dict.fromkeys(("partialdatetime", "incompletedatetime"), ("datetime", "text")),
    **dict.fromkeys(("durationdatetime", "intervaldatetime", "uri"), ("text",)),
}
"""The substitutes for the types that Define-XML 1.0 lacks."""
_CLASS_ABBREVIATIONS = {
    "adsl": "subjectlevelanalysisdataset",
    "bds": "basicdatastructure",
    "occds": "occurrencedatastructure",
}
_CASE_INSENSITIVE_FIELDS = (MetadataField.MANDATORY, MetadataField.DICTIONARY)
_MIN_CONTINUED_LENGTH = 8000


def is_same_value(field: MetadataField, old: str, new: str) -> bool:
    return old == new or _canonicalize_value(field, old) == _canonicalize_value(field, new)


def is_same_type(old: str, new: str, has_define_1_0: bool) -> bool:
    """Compare two data types. Char and Num, which hand-written workbooks use, cover several."""
    old, new = old.lower(), new.lower()
    if old and new and {old, new} & {"char", "num"}:
        return (old in _NUMERIC_TYPES) == (new in _NUMERIC_TYPES)
    is_substitute = old in _TYPES_1_0.get(new, ()) or new in _TYPES_1_0.get(old, ())
    return old == new or (has_define_1_0 and is_substitute)


def is_same_origin(old: ReceivedOrigin, new: ReceivedOrigin) -> bool:
    has_other_source = bool(old.sources and new.sources) and old.sources.isdisjoint(new.sources)
    return bool(old.types & new.types) and not has_other_source


def is_applicable(field: MetadataField, data_type: str) -> bool:
    """Return whether Define-XML 2 allows `field` for `data_type`: a date has no length."""
    if field is MetadataField.LENGTH:
        return data_type.lower() in _SIZED_TYPES
    if field is MetadataField.DIGITS:
        return data_type.lower() in ("float", "num")
    return True


def _canonicalize_value(field: MetadataField, text: str) -> str:
    if field in (MetadataField.LENGTH, MetadataField.DIGITS):
        return normalize_number(text)
    if field is MetadataField.FORMAT:
        return text.upper().removesuffix(".")
    if field is MetadataField.CLASS:
        name = re.sub(r"\W", "", text.lower())
        return _CLASS_ABBREVIATIONS.get(name, name)
    if len(text) > _MIN_CONTINUED_LENGTH:
        # Whitespace is lost where a long text continues in another row of a workbook.
        return "".join(text.split())
    text = " ".join(text.split())
    return text.lower() if field in _CASE_INSENSITIVE_FIELDS else text
