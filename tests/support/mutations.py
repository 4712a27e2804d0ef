"""Generate single mutations of the logic of a spec that is held as plain data."""

import re
from copy import deepcopy

_NON_LOGIC_FIELDS = {
    *("yamaa", "model", "domain", "name", "id", "label", "submission", "metadata", "path"),
    *("schema", "report", "relative_to", "byte_order_mark", "encoding"),
}
_EXPRESSION_FIELDS = {
    "derivation",
    "value",
    "then",
    "otherwise",
    "filter",
    "when",
    "condition",
    "require",
}
_EXPRESSION_FIELDS |= {"flag", "expr", "aggregate", "to"}
_HANDLER_FIELDS = {
    "mapping": ("missing", "unmapped"),
    "cut": ("missing",),
    "first_available": ("missing",),
    "str_extract": ("missing", "no_match"),
    "str_case": ("missing",),
    "str_substr": ("missing",),
    "impute": ("invalid",),
    "dtc": ("invalid",),
    "date_text": ("invalid",),
    "duration_value": ("invalid",),
}
_ENUM_VALUES = [
    ("first", "last"),
    ("asc", "desc"),
    ("left", "right", "both", "neither"),
    ("day", "week", "month", "year", "hour", "minute", "second"),
    ("upper", "lower", "sentence", "title", "proper"),
    ("competition", "dense"),
    ("error", "warning"),
    ("date", "time"),
    ("mdy_slash", "dmy_slash"),
    ("int", "float", "str"),
]
_TOKEN_REPLACEMENTS = {
    "<": "<=", "<=": "<", ">": ">=", ">=": ">", "=": "<>", "<>": "=", "+": "-", "-": "+",
    "*": "/", "/": "*", "AND": "OR", "OR": "AND", "NOT": "", "IN": "NOT IN", "IS": "IS NOT",
    "LIKE": "NOT LIKE", "BETWEEN": "NOT BETWEEN", "MIN": "MAX", "MAX": "MIN", "SUM": "MEAN",
    "MEAN": "MEDIAN", "ONLY": "MAX", "Q1": "Q3", "Q3": "Q1", "STDDEV": "VARIANCE",
    "CEIL": "FLOOR", "FLOOR": "TRUNC", "ABS": "", "LN": "LOG10", "SQRT": "EXP", "NULLIF": "POWER",
}  # fmt: skip
_TOKEN = re.compile(r"'[^']*'|[A-Za-z_][\w.]*|[0-9]+(?:\.[0-9]+)?|<>|<=|>=|\S")
_DROP = object()


def list_mutations(spec):
    """Yield each mutation of `spec` as a pair of a key path and a replacement value."""
    column_names = [column["name"] for column in spec["columns"] if "name" in column]
    for path, value, container in _walk_values(spec, ()):
        # The engine detects a removed column or an emptied list only when it runs on data.
        if len(container) > 1 and path[:-1] != ("columns",) and not _is_default_value(path, value):
            yield path, _DROP
        yield from (
            (path, replacement) for replacement in _list_replacements(path, value, column_names)
        )


def apply_mutation(spec, path, replacement):
    mutated_spec = container = deepcopy(spec)
    for key in path[:-1]:
        container = container[key]
    if replacement is _DROP:
        del container[path[-1]]
    else:
        container[path[-1]] = replacement
    return mutated_spec


def _walk_values(value, path):
    children = value.items() if isinstance(value, dict) else enumerate(value)
    for key, child in children:
        if key not in _NON_LOGIC_FIELDS and (*path, key) != ("type",):
            yield (*path, key), child, value
            if isinstance(child, (dict, list)):
                yield from _walk_values(child, (*path, key))


def _list_replacements(path, value, column_names):
    field = next(key for key in reversed(path) if isinstance(key, str))
    if isinstance(value, bool):
        yield not value
    elif isinstance(value, (int, float)):
        yield value + 1
    elif value is None:
        yield 1
    elif isinstance(value, list):
        if field in ("order_by", "sources", "case", "rows", "labels") and len(value) > 1:
            yield value[::-1]
    elif isinstance(value, dict):
        yield from (value | {handler: "7"} for handler in _HANDLER_FIELDS.get(field, ()))
    else:
        yield from _list_text_replacements(path, field, value, column_names)


def _is_default_value(path, value):
    return path[-1] in ("base", "dataset") or value == {"otherwise": None}


def _list_text_replacements(path, field, text, column_names):
    if field == "order_by":
        yield {"variable": text, "direction": "desc"}
        # A lookup's filter, or a baseline's own rule, often leaves no missing value to sort.
        if path[0] != "intermediates" and "baseline_flag" not in path:
            yield {"variable": text, "nulls": "last"}
    if options := [option for group in _ENUM_VALUES if text in group for option in group]:
        yield from (option for option in options if option != text)
    elif text in column_names:
        yield from [name for name in column_names if name != text][-2:]
    elif field in _EXPRESSION_FIELDS or path[-2:-1] in (("derivations",), ("key",)):
        for token in _TOKEN.finditer(text):
            if (replacement := _mutate_token(token[0])) is not None:
                yield text[: token.start()] + replacement + text[token.end() :]
    else:
        yield text + "X"


def _mutate_token(token):
    if token[0] == "'":
        return f"{token[:-1]}X'"
    if token[0].isdigit():
        return f"1{token}"
    return f"{token}X" if "." in token else _TOKEN_REPLACEMENTS.get(token)
