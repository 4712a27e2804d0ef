"""The persisted text of a version 2 fingerprint, and the comparison of two of them.

The text is `v2.LOCAL.UPSTREAM.TOKENS`. The two digests decide whether an approval stands. A token
is a short prefix of the digest of one part, and serves only to name the cause of a lapse: a
collision omits a cause. The names of the parts are not stored, but taken from the current specs.
"""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from .serializer import hash_repeated_text

FingerprintMatch = Literal["same", "changed", "unknown"]

MAX_DEPENDENCY_TOKENS = 16
_PREFIX = "v2"
_TOKEN_LENGTH = 3
_MAX_CAUSES = 3
_ANY_DEPENDENCY = "something that it depends on"


class Fingerprint(NamedTuple):
    local: str
    """Covers the subject and its dependencies in the same dataset."""
    upstream: str
    """Also covers the other datasets that it reads. Empty if there are none."""
    coverage: str
    """The digest of the names of the inputs whose producer was found."""
    attributes: Mapping[str, str]
    """The digest of each part of the subject itself by name, in a fixed order for each kind."""
    all_dependencies: str
    """The digest of all transitive dependencies."""
    dependencies: Mapping[str, str]
    """The digest of each direct dependency by name, unless they exceed `MAX_DEPENDENCY_TOKENS`."""


def is_version_2(text: str) -> bool:
    return text.startswith(f"{_PREFIX}.")


def format_fingerprint(fingerprint: Fingerprint) -> str:
    names = sorted(fingerprint.dependencies)
    digests = (
        fingerprint.coverage,
        *fingerprint.attributes.values(),
        fingerprint.all_dependencies,
        hash_repeated_text("\n".join(names)),
        *map(fingerprint.dependencies.__getitem__, names),
    )
    tokens = "".join([digest[:_TOKEN_LENGTH] for digest in digests])
    return f"{_PREFIX}.{fingerprint.local}.{fingerprint.upstream}.{tokens}"


def compare_fingerprint(stored: str, current: str) -> FingerprintMatch:
    """Return "unknown" if the dataset is unchanged but other producers were found for `stored`."""
    local, upstream, tokens = _split_fingerprint(stored)
    current_local, current_upstream, current_tokens = _split_fingerprint(current)
    if local != current_local:
        return "changed"
    if upstream == current_upstream:
        return "same"
    has_same_coverage = current_tokens.startswith(tokens[:_TOKEN_LENGTH])
    return "changed" if has_same_coverage else "unknown"


def describe_change(stored: str, current: Fingerprint) -> str:
    """Return a clause that names the parts of `current` that differ from `stored`, or ""."""
    causes = _list_changed_parts(stored, current)
    if not causes:
        return ""
    if len(causes) > _MAX_CAUSES:
        causes[_MAX_CAUSES - 1 :] = [f"{len(causes) - _MAX_CAUSES + 1} more"]
    *others, last = causes
    return f"{', '.join(others)} and {last} changed" if others else f"{last} changed"


def _list_changed_parts(stored: str, current: Fingerprint) -> list[str]:
    coverage, *tokens = _list_tokens(stored)
    attribute_count = len(current.attributes)
    if len(tokens) < attribute_count + 2:
        return []  # edited by hand
    causes = [
        name
        for (name, digest), token in zip(current.attributes.items(), tokens, strict=False)
        if not digest.startswith(token)
    ]
    all_dependencies, names_token, *dependency_tokens = tokens[attribute_count:]
    has_same_coverage = current.coverage.startswith(coverage)
    if not has_same_coverage or current.all_dependencies.startswith(all_dependencies):
        return causes
    names = sorted(current.dependencies)
    has_same_names = hash_repeated_text("\n".join(names)).startswith(names_token)
    if has_same_names and len(names) == len(dependency_tokens):
        changed_names = [
            name
            for name, token in zip(names, dependency_tokens, strict=True)
            if not current.dependencies[name].startswith(token)
        ]
        if changed_names:
            return causes + changed_names
    # A new rule explains other dependencies.
    return causes if "its rule" in causes else [*causes, _ANY_DEPENDENCY]


def _split_fingerprint(text: str) -> tuple[str, str, str]:
    """Return the local digest, the upstream digest and the concatenated tokens of any `text`."""
    _, local, upstream, tokens, *_ = f"{text}...".split(".")
    return local, upstream, tokens


def _list_tokens(text: str) -> list[str]:
    """Return at least one token of any `text`."""
    _, _, tokens = _split_fingerprint(text)
    starts = range(0, len(tokens) or 1, _TOKEN_LENGTH)
    return [tokens[start : start + _TOKEN_LENGTH] for start in starts]
