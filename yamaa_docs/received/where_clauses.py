"""The canonical text of a where clause, which identifies a value-level entry."""

import re
from collections.abc import Iterable

from .normalization import normalize_text

_QUOTED = r'"(?:[^"]|"")*+"'
_CONDITION_START = r"([\w.]++) (EQ|NE|LT|LE|GT|GE|IN|NOT ?IN)\b"
_CONDITION = re.compile(rf"{_CONDITION_START}(.*)", re.IGNORECASE)
_CONNECTIVE = re.compile(rf"{_QUOTED}| (and|or) (?={_CONDITION_START})", re.IGNORECASE)
_LIST_VALUE = re.compile(rf"(?:^|,) ?({_QUOTED}|'[^']*+'(?= ?(?:,|$))|[^,]*)")
_SCALAR_COMPARATORS = {"IN": "EQ", "NOTIN": "NE"}


def format_condition(variable: str, comparator: str, values: Iterable[str]) -> str:
    """Return `PARAMCD IN ("A", "B")`, with sorted values and no dataset qualifier."""
    quoted_values = sorted({'"' + " ".join(normalize_text(text).split()) + '"' for text in values})
    comparator = comparator.upper().replace(" ", "")
    operand = f"({', '.join(quoted_values)})"
    if len(quoted_values) == 1:
        comparator, operand = _SCALAR_COMPARATORS.get(comparator, comparator), quoted_values[0]
    return f"{variable.rpartition('.')[2].upper()} {comparator} {operand}"


def format_where_clause(alternatives: Iterable[Iterable[str]]) -> str:
    """Join the conditions of each of `alternatives` with AND, and the alternatives with OR."""
    return " or ".join(sorted({" and ".join(sorted(set(item))) for item in alternatives}))


def parse_condition(variable: str, comparator: str, operand: str) -> str:
    """Return the canonical condition for `operand`, which is workbook text such as `(A, B)`."""
    operand = " ".join(operand.split())
    values = [operand]
    if comparator.upper().endswith("IN"):
        if operand.startswith("(") and operand.endswith(")"):
            operand = operand[1:-1]
        values = _LIST_VALUE.findall(operand)
    return format_condition(variable, comparator, (_unquote(value.strip()) for value in values))


def parse_where_clause(text: str) -> str:
    """Return the canonical form of an inline clause, or `text` if it is not a clause."""
    text = " ".join(text.split())
    alternatives: list[list[str]] = [[]]
    start = 0
    connectives = [match for match in _CONNECTIVE.finditer(text) if match[1]]
    for connective in [*connectives, None]:
        condition = _CONDITION.fullmatch(text[start : connective.start() if connective else None])
        if condition is None:
            return text
        alternatives[-1].append(parse_condition(*condition.groups()))
        if connective:
            start = connective.end()
            if connective[1].lower() == "or":
                alternatives.append([])
    return format_where_clause(alternatives)


def _unquote(value: str) -> str:
    if len(value) > 1 and value[0] == value[-1] and value[0] in "\"'":
        return value[1:-1].replace(value[0] * 2, value[0])
    return value
