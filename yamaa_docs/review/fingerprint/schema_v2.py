"""Version 2 of the serialized form of the model. Like version 1, it is a persisted format.

It has the tags, keys and omitted values of `SCHEMA_V1`, and differs in two respects:

- A data file is its path from the study's directory, not its base name. An absolute path is
  serialized as written.
- The tuples in `UNORDERED_KEYS` are serialized as the digest of their sorted elements.

Add to `UNORDERED_KEYS` only the keys of a new class or field.
"""

from collections.abc import Mapping

from ...model import checks, formulas, metadata
from ...model import operations as op

UNORDERED_KEYS: Mapping[type, tuple[str, ...]] = frozendict(
    {
        formulas.OneOf: ("values",),
        formulas.AllOf: ("conditions",),
        formulas.AnyOf: ("conditions",),
        op.Match: ("pairs",),
        op.Window: ("group_by",),
        op.Aggregate: ("group_by",),
        op.OdmItem: ("events", "forms", "item_groups"),
        op.FunctionCall: ("arguments",),
        checks.AllowedValues: ("values",),
        checks.Unique: ("variables",),
        checks.AllOrNone: ("variables",),
        checks.RowCount: ("group_by",),
        metadata.WhereCondition: ("values",),
    }
)
"""By class, the persisted keys of the tuples whose order cannot affect a value."""
