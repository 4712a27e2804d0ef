"""Extraction of the sources and results that the text of an authored method states."""

import re
from functools import cached_property
from typing import Any

_NAME = r"[A-Z][A-Z0-9_]+"
_QUOTED = r"""(?:"[^"\n]*"|'[^'\n]*'|“[^”\n]*”|\u2018[^\u2019\n]*\u2019)"""
_QUOTED_PATTERN = re.compile(rf"(?<!\w){_QUOTED}")
_QUALIFIED_NAME_PATTERN = re.compile(rf"\b({_NAME})\.(?!(?:PDF|XPT|CSV|XML|SAS)\b)({_NAME})\b")
_DATASET_PATTERN = re.compile(r"\b([A-Z][A-Z0-9]+) (?:dataset|domain)\b")
_BARE_NAME = rf"(?<![\w.])({_NAME})\b(?!\.\w|\()"
_BARE_NAME_PATTERN = re.compile(_BARE_NAME)
_COMPARED_NAME_PATTERN = re.compile(rf"{_BARE_NAME}\s*(?:[!^~]?=|[<>]|(?:ne|eq) )")
_FORMULA_PATTERN = re.compile(rf"(?:{_NAME}\b|[-+*/=()\s0-9.])+")

_MISSING_WORD = r"(?i:missing|null|blank)"
_CLAUSE_END = r"(?=\s*(?:$|[;,)\n]|\.(?!\d)|(?i:if|when|else|otherwise)\b))"
_VALUE = rf"({_QUOTED}|(?:[YN]|-?\d+(?:\.\d+)?|{_MISSING_WORD})\b)"
_MISSING_WORD_PATTERN = re.compile(_MISSING_WORD)
_ASSIGNMENT_PATTERN = re.compile(rf"\b({_NAME})\s*=\s*{_VALUE}{_CLAUSE_END}")
_RESULT_PATTERNS = (
    re.compile(rf"\b(?i:then|else|otherwise|set to),?\s+{_VALUE}{_CLAUSE_END}"),
    re.compile(rf"(?:^|[.;:]\s)\s*{_VALUE}\s+(?:if|when|for|on)\b"),
    re.compile(rf"[.;,]\s+{_VALUE}\s+otherwise\s*(?:$|[.;])"),
)
_YAML_PATTERN = re.compile(
    r"""
    \{\s*['"]?[a-z_]+['"]?:\s                          # a flow mapping
    | ^\s*[a-z_]+:[ ]*\n\s*(-[ ]+|[ ])[a-z_]+:\s       # a nested block mapping
    | ^\s*(derivation|[a-z]+_[a-z_]+):\s               # a key that is no English word
    """,
    re.VERBOSE | re.MULTILINE,
)


class MethodClaims:
    """What the text of a method states, for all the variables that share it."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.is_yaml = bool(_YAML_PATTERN.search(text))
        self.qualified_names = _find_distinct(_QUALIFIED_NAME_PATTERN, text)
        """The dataset and the variable of each name such as DM.AGE."""
        self.dataset_names = _find_distinct(_DATASET_PATTERN, text)
        self._unquoted_text = _QUOTED_PATTERN.sub('""', text)
        self._assignments = _ASSIGNMENT_PATTERN.findall(text)
        self._results = [*pattern.findall(text) for pattern in _RESULT_PATTERNS]

    @cached_property
    def bare_names(self) -> list[str]:
        """The unqualified upper-case words, some of which may be abbreviations."""
        return _find_distinct(_BARE_NAME_PATTERN, self._unquoted_text)

    @cached_property
    def operand_names(self) -> list[str]:
        """The unqualified names that the text compares or, if it is a formula, computes with."""
        if _FORMULA_PATTERN.fullmatch(self.text) and not set(self.text).isdisjoint("+*/-"):
            return self.bare_names
        return _find_distinct(_COMPARED_NAME_PATTERN, self._unquoted_text)

    def list_results(self, variable_name: str) -> list[str]:
        """Return the constants given as values of `variable_name`, with "" for missing."""
        values = [value for name, value in self._assignments if name == variable_name]
        return list(dict.fromkeys(map(_parse_value, values + self._results)))


def _find_distinct(pattern: re.Pattern[str], text: str) -> list[Any]:
    return list(dict.fromkeys(pattern.findall(text)))


def _parse_value(value: str) -> str:
    if _QUOTED_PATTERN.fullmatch(value):
        return value[1:-1].strip()
    return "" if _MISSING_WORD_PATTERN.fullmatch(value) else value
