"""What a workbook was built with besides its tables: the sponsor's template, and the logo.

An import subtracts it, so that only what the reviewer added or changed there is reported.
"""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import datetime, time, timedelta
from typing import Any, NamedTuple

from ..identity import require_strings
from .cell_digests import compute_digest, normalize_cell_text

_EXCEL_EPOCH = datetime(1899, 12, 30)


class TemplateBaseline(NamedTuple):
    """The field names are persisted in the hidden sheet."""

    filled_sheets: frozenset[str] = frozenset()
    """The copies of the prototype sheet."""
    other_sheets: frozenset[str] = frozenset()
    text_digests: frozenset[str] = frozenset()
    """`digest_texts` of each row, note, text box and link target."""
    footer_digests: frozenset[str] = frozenset()
    """`digest_first_word` of each row below a table."""
    colours: frozenset[str] = frozenset()
    """Each is `RRGGBB`, `theme N`, `indexed N`, `gradient` or the name of a fill pattern."""
    object_counts: Mapping[str, int] = frozendict()
    """By the noun that `count_objects` gives to each kind."""

    def contains_texts(self, *texts: str) -> bool:
        return bool(self.text_digests) and digest_texts(texts) in self.text_digests


def digest_texts(texts: Iterable[str]) -> str:
    """Return a digest of the cells of a row that survives a save by any spreadsheet program."""
    # LibreOffice saves a Boolean as a formula.
    constants = (text for text in texts if not is_formula(text) and text not in ("True", "False"))
    values = filter(None, map(_normalize_value, constants))
    return compute_digest("template", "\0".join(values)).hex()


def digest_first_word(texts: Iterable[str]) -> str:
    """Return a digest that still identifies a row after "Date: ____" was filled in."""
    words = " ".join(text for text in texts if not is_formula(text)).replace(":", " ").split()
    return digest_texts(words[:1])


def is_formula(text: str) -> bool:
    return text.startswith("=")


def serialize_baseline(baseline: TemplateBaseline) -> dict[str, object]:
    return {
        name: dict(sorted(value.items())) if isinstance(value, Mapping) else sorted(value)
        for name, value in baseline._asdict().items()
    }


def parse_baseline(json_object: Any) -> TemplateBaseline:
    """Invert `serialize_baseline`. Raise TypeError or ValueError if `json_object` is malformed."""
    fields = {**json_object}
    counts = {noun: int(count) for noun, count in {**fields.pop("object_counts", {})}.items()}
    require_strings([*values for values in fields.values()])
    text_sets = {name: frozenset(values) for name, values in fields.items()}
    return TemplateBaseline(**text_sets, object_counts=counts)


def _normalize_value(text: str) -> str:
    """Collapse whitespace, and write a number, date or time as the number that the file stores."""
    text = " ".join(normalize_cell_text(text).split())
    with suppress(ValueError):
        return f"{float(text):.10g}"
    with suppress(ValueError, TypeError):
        return _format_serial_number(datetime.fromisoformat(text))
    with suppress(ValueError, TypeError):
        return _format_serial_number(datetime.combine(_EXCEL_EPOCH, time.fromisoformat(text)))
    return text


def _format_serial_number(moment: datetime) -> str:
    return f"{(moment - _EXCEL_EPOCH) / timedelta(days=1):.10g}"
