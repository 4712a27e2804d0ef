"""Arithmetic on dates and times, ISO 8601 text, and durations."""

from ...common.text import format_count
from ...model import operations as op
from ...model.formulas import Constant
from ...prose.tree import THE, InlineContent, join_with_conjunction
from ..context import RenderContext
from ..handlers import apply_handler
from ..phrases import Phrase
from ..values import describe_number

_DATE_FORMATS = frozendict(
    iso="ISO 8601",
    ddmonyyyy="DDMONYYYY",
    monyyyy="MONYYYY",
    mdy_slash="MM/DD/YYYY",
    dmy_slash="DD/MM/YYYY",
    yyyymmdd="YYYYMMDD",
)
_DEFAULT_DURATION_DECIMALS = 6


def describe_date_difference(difference: op.TemporalDifference, context: RenderContext) -> Phrase:
    start, end = context.reference(difference.start), context.reference(difference.end)
    unit = difference.unit
    if difference.type == "date" and unit != "day":
        return Phrase(t"completed {unit}s from {start} to {end}")
    is_unit_implied = context.in_arithmetic and difference.type == "date"
    unit_clause = None if is_unit_implied else f", in {unit}s"
    if difference.type == "datetime" or difference.closed not in ("both", "neither"):
        return Phrase(t"{end} - {start}{unit_clause}")
    is_ordered = context.assumptions.implies_order(difference.start, difference.end)
    if difference.closed == "both":
        note = (
            None if is_ordered else t"if {end} is before {start}, subtract 1 instead of adding it"
        )
        return Phrase(t"{end} - {start} + 1{unit_clause}", [note], notes_allow_guard=True)
    note = None if is_ordered else t"if {end} is before {start}, add 1 instead of subtracting it"
    return Phrase(t"{end} - {start} - 1, in days, or 0 if the dates are equal", [note])


def describe_study_day(operation: op.StudyDay, context: RenderContext) -> Phrase:
    date, first_day = context.reference(operation.source), context.reference(operation.reference)
    return Phrase(t"{THE} study day of {date}, relative to {first_day}")


def describe_shift(shift: op.Shift, context: RenderContext) -> Phrase:
    match shift.amount:
        case Constant(int() | float() as amount):
            operator = "minus" if amount < 0 else "plus"
            unit = shift.unit if abs(amount) == 1 else f"{shift.unit}s"
            offset = t"{operator} {describe_number(abs(amount))} {unit}"
        case _:
            offset = t"plus {context.describe_expression(shift.amount).content} {shift.unit}s"
    notes = []
    if shift.type == "datetime" and shift.amount.type != "int":
        notes.append("the amount is rounded to whole seconds, halves away from zero")
    return Phrase(t"{context.reference(shift.source)} {offset}", notes)


def describe_date_part(operation: op.DatePart, context: RenderContext) -> Phrase:
    return Phrase(t"{THE} date part of {context.reference(operation.source)}")


def describe_time_part(operation: op.TimePart, context: RenderContext) -> Phrase:
    return Phrase(t"{THE} time part of {context.reference(operation.source)}")


def describe_seconds_of_day(operation: op.SecondsOfDay, context: RenderContext) -> Phrase:
    source = context.reference(operation.source)
    return Phrase(t"{THE} time of day of {source}, in seconds since midnight")


def describe_epoch_day(operation: op.EpochDay, context: RenderContext) -> Phrase:
    return Phrase(t"{context.reference(operation.source)} - 1970-01-01, in days")


def describe_iso_text(operation: op.IsoText, context: RenderContext) -> Phrase:
    components = join_with_conjunction(
        [t"{context.reference(source)} ({unit})" for unit, source in operation.parts]
    )
    hyphen_clause = None
    if operation.placeholders:
        hyphen_clause = ", with a hyphen for a missing part before a present one (2025---15)"
    phrase = Phrase(t"ISO 8601 text from {components}{hyphen_clause}")
    return apply_handler(phrase, "a part is invalid", operation.invalid, context)


def describe_date_text(operation: op.DateText, context: RenderContext) -> Phrase:
    source = context.reference(operation.source)
    formats = join_with_conjunction([_DATE_FORMATS[name] for name in operation.forms], "or")
    phrase = Phrase(t"{source} rewritten from {formats} to ISO 8601")
    return apply_handler(phrase, t"{source} is invalid", operation.invalid, context)


def describe_duration_text(operation: op.DurationText, context: RenderContext) -> Phrase:
    source, decimals = context.reference(operation.source), operation.decimals
    notes: list[InlineContent] = []
    if operation.source.type != "int" or decimals != _DEFAULT_DURATION_DECIMALS:
        precision = format_count(decimals, "decimal place") if decimals else "whole seconds"
        notes.append(t"seconds are rounded to {precision}")
    return Phrase(t"{source}, in {operation.unit}s, as an ISO 8601 duration", notes)


def describe_duration_value(operation: op.DurationValue, context: RenderContext) -> Phrase:
    source = context.reference(operation.source)
    phrase = Phrase(t"{THE} ISO 8601 duration {source}, in {operation.unit}s")
    return apply_handler(phrase, t"{source} is invalid", operation.invalid, context)


def describe_calendar_duration(operation: op.CalendarDuration, context: RenderContext) -> Phrase:
    end, start = context.reference(operation.end), context.reference(operation.start)
    return Phrase(t"{THE} time from {start} to {end} as an ISO 8601 duration")
