"""Version 1 of the serialized form of the model, from which fingerprints are computed.

This is a persisted format: `reviews.yaml` stores fingerprints, so changing a tag, a key or an
omitted value invalidates users' approvals. Class names, attribute names, field order and dataclass
defaults are not part of it.

- Renamed attribute: change the left side in `keys`, and keep the key on the right.
- New field: add it to `keys`. Unless it is blank in every existing spec, also add the value that
  it has there to `omitted_values`. If it does not affect the meaning, add it to `excluded`.
- New class: add an entry with an unused tag.

A tuple is serialized by position and a mapping in key order, so the order within the pairs of
`FunctionCall.arguments` and `IsoText.parts` is persisted too.
"""

from collections.abc import Mapping
from typing import NamedTuple

from ...model import checks, dataset, formulas, metadata, project, terminology
from ...model import operations as op

EMPTY_NODE = sentinel("EMPTY_NODE")
"""In `omitted_values`, matches a model node that has all of its own keys omitted."""


class NodeSchema(NamedTuple):
    """The serialized form of one model class: a JSON object with `tag` under the empty key."""

    tag: str
    keys: Mapping[str, str]
    """The persisted key of each serialized attribute."""
    omitted_values: Mapping[str, object] = frozendict()
    """By attribute, the one value that is omitted. Any other attribute is omitted when it is
    blank: None, False, an empty tuple or an empty mapping."""
    excluded: tuple[str, ...] = ()
    """The compared attributes that are not serialized."""


SCHEMA_V1: Mapping[type, NodeSchema] = {
    formulas.Constant: NodeSchema("Constant", {"value": "value", "type": "type"}),
    formulas.Column: NodeSchema(
        "Column",
        {"name": "name"},
        excluded=("type",),  # inferred
    ),
    formulas.Field: NodeSchema(
        "Field",
        {"source": "source", "name": "name"},
        excluded=("type",),  # inferred; the serializer adds `declared` for an input
    ),
    formulas.StepValue: NodeSchema(
        "StepValue",
        {"name": "name"},
        excluded=("type",),  # inferred
    ),
    formulas.Negative: NodeSchema("Negative", {"operand": "operand"}),
    formulas.Arithmetic: NodeSchema(
        "Arithmetic", {"operands": "operands", "operators": "operators"}
    ),
    formulas.Call: NodeSchema("Call", {"function": "function", "arguments": "arguments"}),
    formulas.Reduction: NodeSchema("Reduction", {"function": "function", "operand": "operand"}),
    formulas.BooleanLiteral: NodeSchema("Truth", {"value": "value"}),
    formulas.Comparison: NodeSchema(
        "Comparison", {"operator": "operator", "left": "left", "right": "right"}
    ),
    formulas.IsMissing: NodeSchema("IsMissing", {"operand": "operand"}),
    formulas.OneOf: NodeSchema("OneOf", {"operand": "operand", "values": "values"}),
    formulas.InRange: NodeSchema("InRange", {"operand": "operand", "low": "low", "high": "high"}),
    formulas.Like: NodeSchema(
        "Like", {"operand": "operand", "pattern": "pattern", "escape": "escape"}
    ),
    formulas.Matches: NodeSchema("Matches", {"operand": "operand", "regex": "regex"}),
    formulas.Not: NodeSchema("Not", {"condition": "condition"}),
    formulas.AllOf: NodeSchema("AllOf", {"conditions": "conditions"}),
    formulas.AnyOf: NodeSchema("AnyOf", {"conditions": "conditions"}),
    op.UnsupportedExpression: NodeSchema(
        "Unknown",
        {"written": "written", "mentions": "mentions"},
        omitted_values={"written": ""},
        excluded=("cause",),  # our wording, which may improve
    ),
    op.Derivation: NodeSchema(
        "Derivation", {"expression": "expression", "unconvertible": "unconvertible"}
    ),
    op.RecordStep: NodeSchema("Step", {"name": "name", "type": "type", "derivation": "derivation"}),
    op.OrderTerm: NodeSchema(
        "OrderTerm",
        {"variable": "variable", "descending": "descending", "missing_first": "missing_first"},
    ),
    op.KeyPair: NodeSchema("KeyPair", {"field": "field", "value": "value"}),
    op.Match: NodeSchema("Match", {"pairs": "pairs", "only_shared": "only_shared"}),
    op.Range: NodeSchema(
        "Range",
        {
            "value": "value",
            "lower": "lower",
            "upper": "upper",
            "includes_lower": "includes_lower",
            "includes_upper": "includes_upper",
        },
    ),
    op.Nearest: NodeSchema("Nearest", {"source": "source", "to": "to", "unit": "unit"}),
    op.Selection: NodeSchema(
        "Selection",
        {
            "range": "range",
            "filter": "filter",
            "order": "order",
            "keep": "keep",
            "nearest": "nearest",
            "absent": "absent",
            "require_match": "require_match",
            "if_no_such_field": "if_no_such_field",
        },
    ),
    op.Read: NodeSchema("Read", {"variable": "variable", "selection": "selection"}),
    op.OdmItem: NodeSchema(
        "OdmItem",
        {
            "source": "source",
            "item": "item",
            "events": "events",
            "forms": "forms",
            "item_groups": "item_groups",
            "filter": "filter",
        },
    ),
    op.Aggregate: NodeSchema(
        "Aggregate",
        {
            "formula": "formula",
            "source": "source",
            "match": "match",
            "group_by": "group_by",
            "range": "range",
            "filter": "filter",
            "steps": "steps",
            "order": "order",
            "distinct": "distinct",
            "quantile": "quantile",
            "separator": "separator",
        },
    ),
    op.FunctionCall: NodeSchema("FunctionCall", {"name": "name", "arguments": "arguments"}),
    op.Branch: NodeSchema("Branch", {"when": "when", "then": "then"}),
    op.Case: NodeSchema("Case", {"branches": "branches", "otherwise": "otherwise"}),
    op.Flag: NodeSchema(
        "Flag",
        {
            "condition": "condition",
            "if_true": "if_true",
            "if_false": "if_false",
            "if_undecided": "if_undecided",
        },
    ),
    op.Recode: NodeSchema(
        "Recode",
        {
            "source": "source",
            "pairs": "pairs",
            "case_sensitive": "case_sensitive",
            "missing": "missing",
            "unmapped": "unmapped",
        },
    ),
    op.Decode: NodeSchema(
        "Decode",
        {"source": "source", "codelist": "codelist", "missing": "missing", "unmapped": "unmapped"},
    ),
    op.Cut: NodeSchema(
        "Cut",
        {
            "source": "source",
            "breaks": "breaks",
            "labels": "labels",
            "closed": "closed",
            "missing": "missing",
        },
    ),
    op.FirstAvailable: NodeSchema("FirstAvailable", {"sources": "sources", "missing": "missing"}),
    op.Extreme: NodeSchema("Extreme", {"sources": "sources", "greatest": "greatest"}),
    op.Round: NodeSchema("Round", {"source": "source", "digits": "digits"}),
    op.TextTemplate: NodeSchema("TextTemplate", {"parts": "parts", "missing": "missing"}),
    op.Extract: NodeSchema(
        "Extract",
        {
            "source": "source",
            "regex": "regex",
            "group": "group",
            "missing": "missing",
            "no_match": "no_match",
        },
    ),
    op.Replace: NodeSchema(
        "Replace",
        {"source": "source", "regex": "regex", "replacement": "replacement", "missing": "missing"},
    ),
    op.LetterCase: NodeSchema(
        "LetterCase",
        {"source": "source", "to": "to", "delimiters": "delimiters", "missing": "missing"},
    ),
    op.Pad: NodeSchema("Pad", {"source": "source", "width": "width"}),
    op.Substring: NodeSchema(
        "Substring",
        {
            "source": "source",
            "start": "start",
            "length": "length",
            "piece": "piece",
            "missing": "missing",
        },
    ),
    op.TextLength: NodeSchema("TextLength", {"source": "source", "missing": "missing"}),
    op.DecimalText: NodeSchema(
        "DecimalText",
        {"source": "source", "decimals": "decimals", "width": "width", "missing": "missing"},
    ),
    op.TemporalDifference: NodeSchema(
        "Difference",
        {"type": "type", "start": "start", "end": "end", "unit": "unit", "closed": "closed"},
    ),
    op.StudyDay: NodeSchema("StudyDay", {"source": "source", "reference": "reference"}),
    op.Shift: NodeSchema(
        "Shift", {"type": "type", "source": "source", "amount": "amount", "unit": "unit"}
    ),
    op.DatePart: NodeSchema("DatePart", {"source": "source"}),
    op.TimePart: NodeSchema("TimePart", {"source": "source"}),
    op.SecondsOfDay: NodeSchema("SecondsOfDay", {"source": "source"}),
    op.EpochDay: NodeSchema("EpochDay", {"source": "source"}),
    op.Impute: NodeSchema(
        "Impute",
        {
            "type": "type",
            "source": "source",
            "month": "month",
            "day": "day",
            "time": "time",
            "not_before": "not_before",
            "not_after": "not_after",
            "fallback": "fallback",
            "invalid": "invalid",
        },
    ),
    op.Precision: NodeSchema(
        "Precision", {"type": "type", "source": "source", "invalid": "invalid"}
    ),
    op.ImputationFlag: NodeSchema(
        "ImputationFlag",
        {"source": "source", "part": "part", "seconds_collected": "seconds_collected"},
    ),
    op.IsoText: NodeSchema(
        "IsoText", {"parts": "parts", "placeholders": "placeholders", "invalid": "invalid"}
    ),
    op.DateText: NodeSchema(
        "DateText", {"source": "source", "forms": "forms", "invalid": "invalid"}
    ),
    op.DurationText: NodeSchema(
        "DurationText", {"source": "source", "unit": "unit", "decimals": "decimals"}
    ),
    op.DurationValue: NodeSchema(
        "DurationValue", {"source": "source", "unit": "unit", "invalid": "invalid"}
    ),
    op.CalendarDuration: NodeSchema("CalendarDuration", {"start": "start", "end": "end"}),
    op.Window: NodeSchema("Window", {"group_by": "group_by", "order": "order", "filter": "filter"}),
    op.RowNumber: NodeSchema("RowNumber", {"window": "window"}),
    op.Rank: NodeSchema("Rank", {"window": "window", "dense": "dense"}),
    op.RowValue: NodeSchema(
        "RowValue", {"window": "window", "source": "source", "offset": "offset"}
    ),
    op.CarryForward: NodeSchema(
        "CarryForward",
        {"window": "window", "source": "source", "include_current": "include_current"},
    ),
    op.BaselineFlag: NodeSchema(
        "BaselineFlag",
        {
            "window": "window",
            "source": "source",
            "date": "date",
            "reference": "reference",
            "inclusive": "inclusive",
        },
    ),
    checks.AllowedValues: NodeSchema("AllowedValues", {"values": "values"}),
    checks.MatchesPattern: NodeSchema("MatchesPattern", {"regex": "regex"}),
    checks.MaxLength: NodeSchema("MaxLength", {"length": "length"}),
    checks.NotMissing: NodeSchema("NotMissing", {"when": "when", "max_fraction": "max_fraction"}),
    checks.ValueRange: NodeSchema("ValueRange", {"minimum": "minimum", "maximum": "maximum"}),
    checks.Unique: NodeSchema("Unique", {"variables": "variables"}),
    checks.AllOrNone: NodeSchema("AllOrNone", {"variables": "variables"}),
    checks.Assertion: NodeSchema("Assertion", {"when": "when", "require": "require"}),
    checks.RowCount: NodeSchema(
        "RowCount",
        {
            "group_by": "group_by",
            "filter": "filter",
            "when": "when",
            "minimum": "minimum",
            "maximum": "maximum",
            "min_fraction": "min_fraction",
            "max_fraction": "max_fraction",
        },
    ),
    checks.Check: NodeSchema("Check", {"test": "test", "id": "id", "stops": "stops"}),
    dataset.FixedField: NodeSchema("FixedField", {"name": "name", "columns": "columns"}),
    dataset.Input: NodeSchema(
        "Input",
        {
            "name": "name",
            "file": "file",
            "require_match": "require_match",
            "ordinal": "ordinal",
            "keeps_empty_text": "keeps_empty_text",
            "encoding": "encoding",
            "fixed_width": "fixed_width",
            "skip": "skip",
            "unknown": "unknown",
        },
        excluded=("types", "match"),  # separate nodes of the graph
    ),
    dataset.Pivot: NodeSchema("Pivot", {"name": "name", "value": "value", "fields": "fields"}),
    dataset.Repeat: NodeSchema("Repeat", {"count": "count", "index": "index"}),
    dataset.Lookup: NodeSchema(
        "Lookup",
        {
            "id": "id",
            "source": "source",
            "match": "match",
            "selection": "selection",
            "steps": "steps",
            "paired_with": "paired_with",
            "pivot": "pivot",
            "repeat": "repeat",
            "unknown": "unknown",
        },
        omitted_values={"selection": EMPTY_NODE},
        excluded=("checks",),  # part of the dataset's fingerprint only
    ),
    dataset.Output: NodeSchema(
        "Output",
        {
            "file": "file",
            "columns": "columns",
            "order": "order",
            "decimals": "decimals",
            "missing_text": "missing_text",
        },
    ),
    metadata.Pages: NodeSchema("Pages", {"type": "type", "refs": "refs", "title": "title"}),
    metadata.DocumentReference: NodeSchema(
        "DocumentReference", {"document": "document", "pages": "pages"}
    ),
    metadata.Comment: NodeSchema(
        "Comment", {"text": "text", "documents": "documents", "oid": "oid"}
    ),
    metadata.FormalExpression: NodeSchema(
        "FormalExpression", {"context": "context", "code": "code"}
    ),
    metadata.Method: NodeSchema(
        "Method",
        {
            "description": "description",
            "name": "name",
            "type": "type",
            "documents": "documents",
            "expression": "expression",
            "oid": "oid",
        },
    ),
    metadata.Origin: NodeSchema(
        "Origin",
        {
            "type": "type",
            "source": "source",
            "description": "description",
            "documents": "documents",
        },
    ),
    metadata.WhereCondition: NodeSchema(
        "WhereCondition", {"variable": "variable", "comparator": "comparator", "values": "values"}
    ),
    metadata.ItemMetadata: NodeSchema(
        "ItemMetadata",
        {
            "codelist": "codelist",
            "comment": "comment",
            "core": "core",
            "data_type": "data_type",
            "display_format": "display_format",
            "length": "length",
            "mandatory": "mandatory",
            "method": "method",
            "origins": "origins",
            "role": "role",
            "significant_digits": "significant_digits",
            "inventory_vocabulary": "inventory_vocabulary",
            "key_sequence": "key_sequence",
            "has_no_data": "has_no_data",
            "omitted": "omitted",
            "order": "order",
        },
        omitted_values={"mandatory": None},
    ),
    metadata.ValueLevelEntry: NodeSchema(
        "ValueLevelEntry",
        {
            "id": "id",
            "label": "label",
            "where": "where",
            "metadata": "metadata",
            "oid": "oid",
            "name": "name",
            "where_oid": "where_oid",
        },
    ),
    metadata.DatasetMetadata: NodeSchema(
        "DatasetMetadata",
        {
            "label": "label",
            "observation_class": "observation_class",
            "subclass": "subclass",
            "structure": "structure",
            "repeating": "repeating",
            "reference_data": "reference_data",
            "has_no_data": "has_no_data",
            "domain": "domain",
            "standard": "standard",
            "non_standard": "non_standard",
            "comment": "comment",
            "reproduced": "reproduced",
            "artifact": "artifact",
            "codelists": "codelists",
        },
        omitted_values={"repeating": None},
    ),
    terminology.Terminology: NodeSchema(
        "Terminology", {"name": "name", "publishing_set": "publishing_set", "version": "version"}
    ),
    terminology.Term: NodeSchema(
        "Term",
        {
            "value": "value",
            "decode": "decode",
            "code": "code",
            "extended": "extended",
            "rank": "rank",
            "order": "order",
        },
    ),
    terminology.Dictionary: NodeSchema(
        "Dictionary", {"name": "name", "version": "version", "href": "href"}
    ),
    terminology.Codelist: NodeSchema(
        "Codelist",
        {
            "id": "id",
            "name": "name",
            "data_type": "data_type",
            "code": "code",
            "extensible": "extensible",
            "format_name": "format_name",
            "terms": "terms",
            "dictionary": "dictionary",
            "terminology": "terminology",
        },
    ),
    project.Parameter: NodeSchema(
        "Parameter", {"name": "name", "default": "default", "accepts_missing": "accepts_missing"}
    ),
    project.Function: NodeSchema(
        "Function",
        {
            "name": "name",
            "description": "description",
            "parameters": "parameters",
            "returns": "returns",
            "may_return_missing": "may_return_missing",
            "implementations": "implementations",
        },
    ),
}
