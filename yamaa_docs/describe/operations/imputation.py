"""Imputation of partial dates, and the operations that report what was collected."""

from ...analysis.imputed_parts import find_date_flag_codes
from ...model import operations as op
from ...prose.tree import THE, InlineContent, join_with_conjunction
from ..context import RenderContext
from ..handlers import apply_handler
from ..phrases import Phrase
from ..terms import STOPS_THE_RUN
from ..values import quote_text

_MONTH_NAMES = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
_SHORTEST_MONTH_LENGTH = 28
_NEVER_IMPUTED = "always missing, because no part of that date is imputed"


def describe_impute(impute: op.Impute, context: RenderContext) -> Phrase:
    source = context.reference(impute.source)
    defaults = join_with_conjunction(_describe_defaults(impute))
    default_clause = defaults and t", imputing {defaults}"
    content = t"{source} as a {impute.type}{default_clause}{_describe_limits(impute, context)}"
    if part := _find_unimputed_part(impute):
        content = t"{content} (a date with no {part} is missing)"
    if impute.fallback:
        content = t"{content}; {context.reference(impute.fallback)} if {source} is missing"
    notes: list[InlineContent] = []
    if impute.not_before and impute.not_after:
        notes.append(t"if the two limits cross, {context.reference(impute.not_after)} wins")
    if isinstance(impute.day, int) and impute.day > _SHORTEST_MONTH_LENGTH:
        notes.append(t"a month with no day {impute.day} {STOPS_THE_RUN}")
    condition = t"{source} is not an ISO 8601 date"
    return apply_handler(Phrase(content, notes), condition, impute.invalid, context)


def describe_precision(precision: op.Precision, context: RenderContext) -> Phrase:
    source = context.reference(precision.source)
    phrase = Phrase(t"{THE} collected {precision.type} precision of {source}")
    return apply_handler(phrase, t"{source} is not an ISO 8601 date", precision.invalid, context)


def describe_imputation_flag(flag: op.ImputationFlag, context: RenderContext) -> Phrase:
    content = t"{THE} {flag.part} imputation flag of {context.reference(flag.source)}"
    if flag.part == "date":
        codes = find_date_flag_codes(context.dataset, flag.source)
    else:
        codes = list("HMS" if flag.seconds_collected else "HM")
    if codes is None:
        return Phrase(content)
    results = join_with_conjunction([quote_text(code) for code in codes], "or")
    return Phrase(t"{content} ({results if codes else _NEVER_IMPUTED})")


def _describe_defaults(impute: op.Impute) -> list[str]:
    defaults = []
    if impute.day == "last":
        defaults.append("a missing day as the last of the month")
    elif impute.day in ("first", 1):
        defaults.append("a missing day as the first of the month")
    elif impute.day:
        defaults.append(f"a missing day as day {impute.day}")
    if impute.month:
        defaults.append(f"a missing month as {_MONTH_NAMES[impute.month - 1]}")
    if impute.time:
        time = "00:00:00" if impute.time == "first" else "23:59:59"
        defaults.append(f"missing time parts from {time}")
    return defaults


def _find_unimputed_part(impute: op.Impute) -> str | None:
    """Return the finest part of the date whose absence makes the result missing."""
    if not impute.day:
        return "day"
    return None if impute.month else "month"


def _describe_limits(impute: op.Impute, context: RenderContext) -> InlineContent:
    limits = [
        t"{relation} {context.reference(limit)}"
        for relation, limit in (("before", impute.not_before), ("after", impute.not_after))
        if limit
    ]
    if not limits:
        return None
    return t", but not {join_with_conjunction(limits, 'or')} where the collected parts allow"
