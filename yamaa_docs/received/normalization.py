"""Canonical forms of the values that formats and versions spell differently."""

import re
from collections.abc import Iterable

from .model import FieldValues, MetadataField, ReceivedOrigin

_WHITESPACE_PICTURES = str.maketrans("␉␍", "  ")
"""The writers may substitute these for a tab and a carriage return."""
_DECIMAL = re.compile(r"-?[0-9]+\.[0-9]*")
_ORIGIN_ALIASES = {
    "crf": ("collected", ("investigator", "subject")),
    "edt": ("collected", ("vendor",)),
}
_SEND_2_0_OTHER_TYPES = frozenset({"other", "assigned", "protocol"})


def normalize_text(text: str | None) -> str:
    """Collapse the whitespace in each line of `text`, and remove empty lines."""
    if not text:
        return ""
    lines = (" ".join(line.split()) for line in text.translate(_WHITESPACE_PICTURES).splitlines())
    return "\n".join(filter(None, lines))


def normalize_number(text: str) -> str:
    """Return a decimal without trailing zeros, and any other `text` unchanged."""
    return text.rstrip("0").rstrip(".") if _DECIMAL.fullmatch(text) else text


def normalize_keys(text: str) -> str:
    return ", ".join(text.upper().replace(",", " ").split())


def parse_order_number(text: str | None) -> float:
    """Return a sort key that puts a missing or invalid order number last."""
    try:
        return float(text or "inf")
    except ValueError:
        return float("inf")


def build_term(value: str, fields: FieldValues, data_type: str) -> tuple[str, FieldValues]:
    """Return the key and the fields of a term of a codelist whose type is `data_type`."""
    # Define-XML 1.0 requires a decode, so it repeats a term that has none.
    if fields.get(MetadataField.DECODE) == value:
        fields = fields | {MetadataField.DECODE: ""}
    is_numeric = data_type.lower() in ("integer", "float")
    return normalize_number(value) if is_numeric else value, fields


def build_origin(origin_type: str, source: str = "") -> ReceivedOrigin:
    canonical_type, sources = _ORIGIN_ALIASES.get(origin_type.lower(), (origin_type.lower(), ()))
    types = _SEND_2_0_OTHER_TYPES if origin_type == "OTHER" else frozenset({canonical_type})
    if source:
        return ReceivedOrigin(f"{origin_type} ({source})", types, frozenset({source.lower()}))
    return ReceivedOrigin(origin_type, types, frozenset(sources))


def join_texts(texts: Iterable[str], separator: str = " ") -> str:
    return separator.join(filter(None, texts))
