"""Matching of variable names against the names and name patterns of a guide."""

import re
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from .model import GuideVariable

_PADDED_INDEX = "(?!00)[0-9]{2}"
_PLACEHOLDER_PATTERNS = frozendict(
    {
        "xx": _PADDED_INDEX,
        "zz": _PADDED_INDEX,
        "y": "[1-9][0-9]?",
        "w": "[1-9]",
        "--": "[A-Z]{2}",
        "*": "[A-Z0-9_]*",
    }
)
_PLACEHOLDER = re.compile(r"(xx|zz|y|w|--|\*)")
_LABEL_PLACEHOLDER = re.compile(r"\b(xx|zz|y|w)\b")
_LABEL_FRAGMENT = re.compile(r"\{(.+?)\}")


class VariableMatch(NamedTuple):
    variable: GuideVariable
    indexes: dict[str, str]
    """The text that each placeholder of the variable's name matched."""

    @property
    def is_suffix_match(self) -> bool:
        return "*" in self.indexes

    @property
    def expected_label(self) -> str:
        """The guide's label with the indexes of the name filled in."""
        return _LABEL_PLACEHOLDER.sub(
            lambda match: self.indexes.get(match[1], match[1]), self.variable.label
        )


def match_variable(
    name: str, label: str, variables: Iterable[GuideVariable]
) -> VariableMatch | None:
    """Return the best match of `name`: an exact name, an indexed name, or the longest suffix.

    A suffix is ambiguous (BODY is no *DY), so it also requires its fragment in `label`.
    """
    matches = []
    for variable in variables:
        if variable.name == name:
            return VariableMatch(variable, {})
        if (indexes := match_name(name, variable.name)) is None:
            continue
        fragments = _LABEL_FRAGMENT.findall(variable.label.lower())
        if "*" not in indexes or (fragments and all(text in label.lower() for text in fragments)):
            matches.append(VariableMatch(variable, indexes))
    return min(
        matches, key=lambda match: (match.is_suffix_match, -len(match.variable.name)), default=None
    )


def match_name(name: str, pattern: str) -> dict[str, str] | None:
    """Return the text of each placeholder of `pattern` in `name`, or None for no match."""
    regex, placeholders = _compile_pattern(pattern)
    match = regex.fullmatch(name)
    return dict(zip(placeholders, match.groups(), strict=True)) if match else None


def get_first_name(pattern: str) -> str:
    """Return `pattern` with each index at its first value: TRT01P for TRTxxP."""
    return re.sub("y|w", "1", re.sub("xx|zz", "01", pattern))


@cache
def _compile_pattern(pattern: str) -> tuple[re.Pattern[str], list[str]]:
    parts = _PLACEHOLDER.split(pattern, maxsplit=4)
    regex = "".join(
        f"({_PLACEHOLDER_PATTERNS[part]})" if index % 2 else re.escape(part)
        for index, part in enumerate(parts)
    )
    return re.compile(regex), parts[1::2]
