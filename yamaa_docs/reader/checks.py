"""The readers of the `verifications` of a column, a dataset or a lookup."""

from collections.abc import Callable

from ..model import checks
from ..model.operations import UnsupportedExpression
from .mapping_reader import (
    MappingReader,
    UnsupportedFeatureError,
    expect_constant,
    expect_single_entry,
)
from .name_resolution import NameScope
from .scoped_reader import ScopedMappingReader
from .yaml_nodes import YamlNode

type CheckReaders = frozendict[str, Callable[[ScopedMappingReader], checks.Constraint]]


def _read_allowed_values(fields: ScopedMappingReader) -> checks.AllowedValues:
    nodes = fields.require_nonempty_list("values")
    return checks.AllowedValues(tuple(expect_constant(node, "an allowed value") for node in nodes))


def _read_unique(fields: ScopedMappingReader) -> checks.Unique:
    return checks.Unique(fields.require_references("columns"))


def _read_row_count(fields: ScopedMappingReader) -> checks.RowCount:
    return checks.RowCount(
        group_by=fields.get_references("group_by"),
        filter=fields.get_condition("filter"),
        when=fields.get_condition("when"),
        minimum=fields.get_integer("min"),
        maximum=fields.get_integer("max"),
        min_fraction=fields.get_number("min_fraction"),
        max_fraction=fields.get_number("max_fraction"),
    )


COLUMN_CHECK_READERS: CheckReaders = frozendict(
    {
        "allowed_values": _read_allowed_values,
        "matches": lambda fields: checks.MatchesPattern(fields.require_text("pattern")),
        "max_length": lambda fields: checks.MaxLength(fields.require_integer("max")),
        "not_missing": lambda fields: checks.NotMissing(
            fields.get_condition("when"), fields.get_number("max_fraction")
        ),
        "range": lambda fields: checks.ValueRange(
            fields.get_number("min"), fields.get_number("max")
        ),
    }
)
LOOKUP_CHECK_READERS: CheckReaders = frozendict({"unique": _read_unique})
DATASET_CHECK_READERS: CheckReaders = frozendict(
    {
        "unique": _read_unique,
        "all_or_none": lambda fields: checks.AllOrNone(fields.require_references("columns")),
        "assert": lambda fields: checks.Assertion(
            fields.get_condition("when"), fields.require_condition("require")
        ),
        "row_count": _read_row_count,
    }
)


def read_checks(
    parent: MappingReader, readers: CheckReaders, scope: NameScope
) -> tuple[checks.Check, ...]:
    """Read the `verifications` of `parent`, keeping an invalid one as an unsupported check."""
    nodes = parent.get_list("verifications")
    return tuple([_try_read_check(node, readers, scope) for node in nodes])


def _try_read_check(node: YamlNode, readers: CheckReaders, scope: NameScope) -> checks.Check:
    result = scope.try_read(node, lambda: _read_check(node, readers, scope))
    if isinstance(result, UnsupportedExpression):
        return checks.Check(result, None, True, node.location)
    return result


def _read_check(node: YamlNode, readers: CheckReaders, scope: NameScope) -> checks.Check:
    if type(node.value) is str:
        keyword, body = node.value, node.copy_with_value({})
    else:
        keyword, body = expect_single_entry(node, "a verification")
    if keyword not in readers:
        description = f"the verification `{keyword}`"
        raise UnsupportedFeatureError(description, node.location, list(readers), keyword)
    if keyword == "unique" and type(body.value) is list:
        body = body.copy_with_value({"columns": body})
    fields = ScopedMappingReader(body, f"`{keyword}`", scope)
    is_fatal = fields.read_choice("severity", ("error", "warning"), "error") == "error"
    check = checks.Check(readers[keyword](fields), fields.get_text("id"), is_fatal, node.location)
    return fields.raise_on_unknown_keys(check)
