"""The path from a changed item, such as a variable, to the nested value that differs."""

from typing import NamedTuple


class AspectSegment(NamedTuple):
    label: str
    """For display only. Logic reads `field` and `key`."""
    field: str = ""
    """The model field, or a pseudo-field such as `rule`. Empty for a member of a collection."""
    key: str | None = None
    """The member's key, such as a term's value. It is spec text, and `label` contains it."""
    redacted_label: str | None = None
    """Replaces `label` when a key in the path may not be quoted; None keeps `label`."""


type AspectPath = tuple[AspectSegment, ...]


def make_aspect_path(field: str, label: str | None = None) -> AspectPath:
    """Return a path of one `field`, or an empty path if `label` is empty."""
    return () if label == "" else (AspectSegment(label or field, field),)


def make_member_segment(key: str, is_quoted: bool = False) -> AspectSegment:
    return AspectSegment(f'"{key}"' if is_quoted else key, key=key, redacted_label="")


def format_aspect_path(path: AspectPath) -> str:
    """Join the labels of `path`: `term "HT" decode`."""
    return " ".join(segment.label for segment in path if segment.label)


def redact_path(path: AspectPath) -> AspectPath:
    """Return `path` with the keys removed from its labels."""
    return tuple(map(_redact_segment, path))


def _redact_segment(segment: AspectSegment) -> AspectSegment:
    if segment.redacted_label is None:
        return segment
    return segment._replace(label=segment.redacted_label)
