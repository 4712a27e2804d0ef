"""The columns and values that the output file of a spec can have, to detect a stale file."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ..analysis.possible_results import find_possible_texts, format_constant
from ..model.checks import AllowedValues, MaxLength
from ..model.dataset import Dataset, Variable
from ..model.terminology import Codelist

_DATE = rb"[0-9]{4}-[0-9]{2}-[0-9]{2}"
_TIME = rb"[0-9]{2}:[0-9]{2}.*"
_TYPE_PATTERNS = {
    "int": re.compile(rb"-?[0-9]+"),
    "float": re.compile(rb"-?[0-9.]+([eE][+-]?[0-9]+)?"),
    "date": re.compile(_DATE),
    "time": re.compile(_TIME),
    "datetime": re.compile(_DATE + rb"[T ]" + _TIME),
}


class ExpectedColumn(NamedTuple):
    """The constraints that every successful run of a spec satisfies in one output column."""

    name: str
    type: str
    results: frozenset[bytes] | None
    """The values that the derivation can give, with b"" for missing, or None if unknown."""
    allowed_values: frozenset[bytes] | None
    """The non-missing values that its codelist and checks allow, or None if they allow any."""
    max_length: int | None
    """In characters."""

    def find_mismatch(self, values: Sequence[bytes]) -> str | None:
        """Return the constraint that `values` violate, without quoting any of them, or None."""
        distinct_values = set(values)
        if self.results is not None and not distinct_values <= self.results:
            return f"{self.name} has a value that its derivation cannot give"
        distinct_values.discard(b"")
        if self.allowed_values is not None and not distinct_values <= self.allowed_values:
            return f"{self.name} has a value that its codelist or checks do not allow"
        pattern = _TYPE_PATTERNS.get(self.type)
        if pattern and not all(map(pattern.fullmatch, distinct_values)):
            return f"{self.name} has a value that is not of type {self.type}"
        limit = self.max_length
        if limit and any(len(value.decode()) > limit for value in distinct_values):
            return f"{self.name} has a value of more than {limit} characters"
        return None


def build_expected_columns(
    dataset: Dataset, codelists: dict[str, Codelist]
) -> tuple[ExpectedColumn, ...]:
    """Return the constraints of each output column of `dataset`, in order."""
    return tuple(_build_column(dataset, variable, codelists) for variable in dataset.delivered)


def _build_column(
    dataset: Dataset, variable: Variable, codelists: dict[str, Codelist]
) -> ExpectedColumn:
    # The notation of a float or a time depends on the file format, so only its type is checked.
    if variable.type not in ("str", "int"):
        return ExpectedColumn(variable.name, variable.type, None, None, None)
    return ExpectedColumn(
        variable.name,
        variable.type,
        _encode_texts(find_possible_texts(dataset, variable)),
        _encode_texts(_find_allowed_texts(variable, codelists)),
        _find_max_length(variable),
    )


def _find_allowed_texts(
    variable: Variable, codelists: dict[str, Codelist]
) -> frozenset[str] | None:
    value_sets = [
        frozenset(format_constant(value, variable.type) or "" for value in check.test.values)
        for check in variable.checks
        if check.stops and isinstance(check.test, AllowedValues)
    ]
    # The codelist of a value-level entry replaces that of its variable on the entry's rows.
    entry_ids = filter(None, (entry.metadata.codelist for entry in variable.value_level))
    bound = [codelists.get(each or "") for each in (variable.metadata.codelist, *entry_ids)]
    if all(codelist and codelist.terms for codelist in bound):
        value_sets.append(frozenset(*codelist.decodes for codelist in bound if codelist))
    return frozenset.intersection(*value_sets) if value_sets else None


def _find_max_length(variable: Variable) -> int | None:
    if variable.type != "str":
        return None
    limits = [
        check.test.length
        for check in variable.checks
        if check.stops and isinstance(check.test, MaxLength)
    ]
    if variable.metadata.length and variable.metadata.data_type in (None, "text"):
        limits.append(variable.metadata.length)
    return min(limits, default=None)


def _encode_texts(texts: frozenset[str] | None) -> frozenset[bytes] | None:
    if texts is None:
        return None
    return frozenset(text.encode(errors="replace") for text in texts)
