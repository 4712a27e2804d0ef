"""The syntax and the reader of each operation whose operands are only names and constants."""

import re
from collections.abc import Callable
from typing import NamedTuple

from ..common.problems import format_suggestion, make_input_error
from ..common.text import format_count
from ..model import operations as op
from ..model.formulas import Constant, Reference
from .expression_parser import NAME_PATTERN
from .mapping_reader import (
    UnsupportedFeatureError,
    expect_constant,
    expect_mapping,
    expect_number,
    format_excerpt,
)
from .scoped_reader import ScopedMappingReader, read_source

type NodePath = tuple[str, ...]
"""Mapping keys below an operation's keyword, where "*" matches every entry."""

ELAPSED_UNITS = ("second", "minute", "hour", "day")
CALENDAR_UNITS = ("day", "week", "month", "year")
_TEMPORAL_TYPES = ("date", "datetime")
_BOUNDARIES = ("first", "last")
_DATE_FORMATS = ("iso", "ddmonyyyy", "mdy_slash", "dmy_slash", "yyyymmdd", "monyyyy")
_DATE_COMPONENTS = ("year", "month", "day", "hour", "minute", "second")
_TEMPLATE_TOKEN_PATTERN = re.compile(
    rf"\{{\{{|\}}\}}|\{{({NAME_PATTERN.pattern})\}}|[^{{}}]+|[{{}}]"
)


class OperationSyntax(NamedTuple):
    """Everything that the reader needs to know about one operation keyword."""

    read_fields: Callable[[ScopedMappingReader], op.Expression]
    """Builds the model node. A field that it does not request makes the expression unsupported."""
    shorthand_field: str | None = None
    """The field that `keyword: string` sets."""
    has_selectable_source: bool = False
    """Whether `source: NAME` is shorthand for `source: {variable: NAME}`."""
    literal_fields: tuple[str, ...] = ()
    """The fields, other than the standard handlers, whose text is not an expression."""
    expression_paths: tuple[NodePath, ...] = ()
    """The nested expressions, in which shorthand is expanded and older dialects are lowered."""
    derivation_paths: tuple[NodePath, ...] = ()
    """Like `expression_paths`, for expressions that may have the form `{value: ...}`."""
    has_mapping_body: bool = True
    """If false, `read_fields` receives the enclosing mapping, whose only key is the keyword."""


def _read_recode(fields: ScopedMappingReader) -> op.Recode:
    dictionary = fields.require_node("dict")
    file_name = None
    if type(dictionary.value) is str:
        dictionary = fields.scope.spec.load_linked_file(dictionary)
        file_name = dictionary.file.name
    entries = expect_mapping(dictionary, "`dict`").items()
    return op.Recode(
        source=fields.require_source(),
        pairs=frozendict(
            {key: expect_constant(node, "a value of `dict`") for key, node in entries}
        ),
        case_sensitive=fields.get_boolean("case_sensitive", True),
        missing=fields.get_constant("missing"),
        unmapped=fields.get_handler("unmapped"),
        file_name=file_name,
    )


def _read_cut(fields: ScopedMappingReader) -> op.Cut:
    break_nodes = fields.require_nonempty_list("breaks")
    breaks = tuple(expect_number(node, "an entry of `breaks`") for node in break_nodes)
    labels = fields.get_text_list("labels")
    if len(labels) != len(breaks) + 1:
        expected = f"{len(breaks) + 1} entries for {format_count(len(breaks), 'break')}"
        message = f"`labels` must have {expected}, got {len(labels)}"
        raise make_input_error(message, fields.require_node("labels").location)
    if list(breaks) != sorted(set(breaks)):
        message = f"`breaks` must be strictly ascending, got {list(breaks)}; sort them"
        raise make_input_error(message, fields.require_node("breaks").location)
    closed = fields.read_choice("closed", ("left", "right"), "left")
    return op.Cut(fields.require_source(), breaks, labels, closed, fields.get_constant("missing"))


def _read_flag(fields: ScopedMappingReader) -> op.Flag:
    return op.Flag(
        fields.require_condition("condition"),
        fields.get_constant("true_value", Constant.from_value("Y")),
        fields.get_constant("false_value"),
        fields.get_constant("missing"),
        bool(fields.get_handler("false_value") and not fields.get_handler("missing")),
    )


def _read_text_template(fields: ScopedMappingReader) -> op.TextTemplate:
    node = fields.require_node("template")
    segments: list[str | Reference] = []
    for token in _TEMPLATE_TOKEN_PATTERN.finditer(fields.require_text("template")):
        text, placeholder = token.group(0, 1)
        if text in ("{", "}"):
            message = f"`template` has an unmatched `{text}` in {format_excerpt(node.text)}"
            raise make_input_error(
                f"{message}; enclose a name in braces, or double it", node.location
            )
        if text in ("{{", "}}"):
            text = text[0]
        if placeholder:
            segments.append(fields.scope.resolve_name(placeholder, node))
        elif segments and isinstance(segments[-1], str):
            segments[-1] += text
        else:
            segments.append(text)
    return op.TextTemplate(tuple(segments), fields.get_handler("missing"))


def _read_substring(fields: ScopedMappingReader) -> op.Substring:
    piece = fields.get_integer("piece")
    source = fields.require_reference("source")
    if piece is None:
        start, length = fields.require_integer("start"), fields.get_integer("length")
    else:
        start, length = None, fields.require_integer("length")
    return op.Substring(source, start, length, piece, fields.get_constant("missing"))


def _read_difference(fields: ScopedMappingReader) -> op.TemporalDifference:
    temporal_type = fields.read_choice("type", _TEMPORAL_TYPES)
    unit = fields.read_choice("unit", CALENDAR_UNITS if temporal_type == "date" else ELAPSED_UNITS)
    closed_options = ["right"]
    if (temporal_type, unit) == ("date", "day"):
        closed_options += ["both", "neither"]
    closed = fields.read_choice("closed", closed_options, "right")
    start, end = fields.require_reference("start"), fields.require_reference("end")
    return op.TemporalDifference(temporal_type, start, end, unit, closed)


def _read_shift(fields: ScopedMappingReader) -> op.Shift:
    temporal_type = fields.read_choice("type", _TEMPORAL_TYPES)
    if temporal_type != "date":
        amount_key, unit = "amount", fields.read_choice("unit", ELAPSED_UNITS)
    elif fields.get_node("amount"):
        amount_key, unit = "amount", fields.read_choice("unit", ("month", "year"))
    else:
        amount_key, unit = "days", "day"
    amount_node = fields.require_node(amount_key)
    amount: Reference | Constant
    if type(amount_node.value) is str:
        amount = fields.require_reference(amount_key)
    else:
        amount = Constant.from_value(expect_number(amount_node, f"`{amount_key}`"))
    return op.Shift(temporal_type, fields.require_reference("source"), amount, unit)


def _read_impute(fields: ScopedMappingReader) -> op.Impute:
    temporal_type = fields.read_choice("type", _TEMPORAL_TYPES)
    month = fields.get_integer("month")
    if month is not None and not 1 <= month <= 12:
        message = f"`month` must be from 1 to 12, got {month}"
        raise make_input_error(message, fields.require_node("month").location)
    return op.Impute(
        type=temporal_type,
        source=fields.require_reference("source"),
        month=month,
        day=_read_imputed_day(fields),
        time=fields.read_choice("time", _BOUNDARIES) if temporal_type == "datetime" else None,
        not_before=fields.get_reference("not_before"),
        not_after=fields.get_reference("not_after"),
        fallback=fields.get_reference("fallback"),
        invalid=fields.get_handler("invalid"),
    )


def _read_imputed_day(fields: ScopedMappingReader) -> int | str | None:
    node = fields.get_node("day")
    if node and type(node.value) is int:
        return node.value
    return fields.get_choice("day", _BOUNDARIES)


def _read_iso_text(fields: ScopedMappingReader) -> op.IsoText:
    fields.require_node("year")
    components = tuple(
        (key, fields.require_reference(key)) for key in _DATE_COMPONENTS if fields.get_node(key)
    )
    placeholders = fields.get_boolean("placeholders", False)
    return op.IsoText(components, placeholders, fields.get_handler("invalid"))


def _read_date_text(fields: ScopedMappingReader) -> op.DateText:
    for node in fields.require_nonempty_list("forms"):
        if node.text not in _DATE_FORMATS:
            description = f"the date form `{node.text}`"
            raise UnsupportedFeatureError(description, node.location, _DATE_FORMATS, node.text)
    source = fields.require_reference("source")
    return op.DateText(source, fields.get_text_list("forms"), fields.get_handler("invalid"))


def _read_duration_text(fields: ScopedMappingReader) -> op.DurationText:
    decimals = fields.get_integer("decimals")
    if decimals is None:
        decimals = 6
    unit = fields.read_choice("unit", ELAPSED_UNITS)
    return op.DurationText(fields.require_reference("source"), unit, decimals)


def _read_row_value(fields: ScopedMappingReader) -> op.RowValue:
    offset = fields.require_integer("offset")
    if offset == 0:
        message = "`offset` must be nonzero, got 0; use -1 for the previous row"
        raise make_input_error(message, fields.require_node("offset").location)
    return op.RowValue(fields.read_window(), fields.require_reference("source"), offset)


def _read_rank(fields: ScopedMappingReader) -> op.Rank:
    window = fields.read_window()
    method = fields.read_choice("method", ("competition", "dense"), "competition")
    return op.Rank(window, method == "dense")


def _read_first_available(fields: ScopedMappingReader) -> op.FirstAvailable:
    nodes = fields.require_nonempty_list("sources")
    sources = tuple(read_source(node, fields.scope) for node in nodes)
    return op.FirstAvailable(sources, fields.get_constant("missing"))


def _read_odm_item(fields: ScopedMappingReader) -> op.OdmItem:
    text = fields.require_text("item")
    source, _, item = text.partition(".")
    spec = fields.scope.spec
    if source not in spec.input_nodes or not item:
        message = f"`item` must be INPUT.ItemOID with a declared input, got {format_excerpt(text)}"
        if source not in spec.input_nodes:
            message += format_suggestion(source, spec.input_nodes)
        raise make_input_error(message, fields.require_node("item").location)
    spec.use_source(source, fields.scope)
    return op.OdmItem(
        source=source,
        item=item,
        events=fields.get_text_list("event"),
        forms=fields.get_text_list("form"),
        item_groups=fields.get_text_list("item_group"),
        filter=fields.get_condition("filter", fields.scope.create_record_scope(source)),
    )


LEAF_OPERATIONS: dict[str, OperationSyntax] = {
    "odm": OperationSyntax(_read_odm_item, shorthand_field="item"),
    # Choices
    "mapping": OperationSyntax(_read_recode, has_selectable_source=True, literal_fields=("dict",)),
    "cut": OperationSyntax(_read_cut, has_selectable_source=True, literal_fields=("labels",)),
    "decode": OperationSyntax(
        lambda fields: op.Decode(
            fields.require_source(),
            fields.require_text("codelist"),
            fields.get_constant("missing"),
            fields.get_handler("unmapped"),
        ),
        has_selectable_source=True,
        literal_fields=("codelist",),
    ),
    "flag": OperationSyntax(
        _read_flag,
        shorthand_field="condition",
        literal_fields=("true_value", "false_value"),
    ),
    "first_available": OperationSyntax(_read_first_available),
    "greatest": OperationSyntax(
        lambda fields: op.Extreme(fields.require_references("sources"), greatest=True)
    ),
    "least": OperationSyntax(
        lambda fields: op.Extreme(fields.require_references("sources"), greatest=False)
    ),
    "round_half_away_from_zero": OperationSyntax(
        lambda fields: op.Round(
            fields.require_reference("source"), fields.require_integer("digits")
        )
    ),
    # Text
    "str_template": OperationSyntax(
        _read_text_template, shorthand_field="template", literal_fields=("template",)
    ),
    "str_substr": OperationSyntax(_read_substring),
    "str_extract": OperationSyntax(
        lambda fields: op.Extract(
            fields.require_reference("source"),
            fields.require_text("pattern"),
            fields.get_integer("group") or 0,
            fields.get_constant("missing"),
            fields.get_handler("no_match"),
        ),
        literal_fields=("pattern",),
    ),
    "str_replace": OperationSyntax(
        lambda fields: op.Replace(
            fields.require_reference("source"),
            fields.require_text("pattern"),
            fields.require_text("replacement"),
            fields.get_constant("missing"),
        ),
        literal_fields=("pattern", "replacement"),
    ),
    "str_case": OperationSyntax(
        lambda fields: op.LetterCase(
            fields.require_reference("source"),
            fields.read_choice("to", ("upper", "lower", "sentence", "title", "proper")),
            fields.get_text("delimiters"),
            fields.get_constant("missing"),
        )
    ),
    "str_pad": OperationSyntax(
        lambda fields: op.Pad(fields.require_reference("source"), fields.require_integer("width"))
    ),
    "str_length": OperationSyntax(
        lambda fields: op.TextLength(
            fields.require_reference("source"), fields.get_constant("missing")
        )
    ),
    "str_decimal": OperationSyntax(
        lambda fields: op.DecimalText(
            fields.require_reference("source"),
            fields.require_integer("decimals"),
            fields.get_integer("width"),
            fields.get_constant("missing"),
        )
    ),
    # Dates and times
    "diff": OperationSyntax(_read_difference),
    "shift": OperationSyntax(_read_shift),
    "impute": OperationSyntax(_read_impute),
    "dtc": OperationSyntax(_read_iso_text),
    "date_text": OperationSyntax(_read_date_text),
    "duration_text": OperationSyntax(_read_duration_text),
    "study_day": OperationSyntax(
        lambda fields: op.StudyDay(
            fields.require_reference("source"), fields.require_reference("reference")
        )
    ),
    "to_date": OperationSyntax(lambda fields: op.DatePart(fields.require_reference("source"))),
    "to_time": OperationSyntax(lambda fields: op.TimePart(fields.require_reference("source"))),
    "time_of_day": OperationSyntax(
        lambda fields: op.SecondsOfDay(fields.require_reference("source"))
    ),
    "to_epoch_day": OperationSyntax(lambda fields: op.EpochDay(fields.require_reference("source"))),
    "calendar_duration": OperationSyntax(
        lambda fields: op.CalendarDuration(
            fields.require_reference("start"), fields.require_reference("end")
        )
    ),
    "precision": OperationSyntax(
        lambda fields: op.Precision(
            fields.read_choice("type", _TEMPORAL_TYPES),
            fields.require_reference("source"),
            fields.get_handler("invalid"),
        )
    ),
    "imputation_flag": OperationSyntax(
        lambda fields: op.ImputationFlag(
            fields.require_reference("source"),
            fields.read_choice("part", ("date", "time")),
            fields.get_boolean("seconds_collected", True),
        )
    ),
    "duration_value": OperationSyntax(
        lambda fields: op.DurationValue(
            fields.require_reference("source"),
            fields.read_choice("unit", ELAPSED_UNITS),
            fields.get_handler("invalid"),
        )
    ),
    # Windows
    "row_value": OperationSyntax(_read_row_value),
    "row_number": OperationSyntax(lambda fields: op.RowNumber(fields.read_window())),
    "rank": OperationSyntax(_read_rank),
    "locf": OperationSyntax(
        lambda fields: op.CarryForward(
            fields.read_window(),
            fields.require_reference("source"),
            fields.get_boolean("include_current", True),
        )
    ),
    "baseline_flag": OperationSyntax(
        lambda fields: op.BaselineFlag(
            fields.read_window(),
            fields.require_reference("source"),
            fields.require_reference("date"),
            fields.require_reference("reference"),
            fields.get_boolean("inclusive", True),
        )
    ),
}
