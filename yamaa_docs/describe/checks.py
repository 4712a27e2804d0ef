"""Wording of verifications."""

from collections.abc import Callable

from ..analysis.result_types import convert_constant
from ..common.text import format_count
from ..model import checks
from ..model.dataset import Lookup, Variable
from ..model.operations import UnsupportedExpression
from ..prose.tree import InlineContent, Prose, contains_list, join_with_conjunction
from .conditions import describe_condition, describe_filter, render_membership
from .context import RenderContext
from .patterns import describe_regex_predicate
from .phrases import Phrase
from .unsupported import describe_unsupported
from .values import describe_constant, describe_number

_MISSING_PASSES_NOTE = "a missing value passes"


def describe_check(
    check: checks.Check, owner: Variable | Lookup | None, context: RenderContext
) -> Prose:
    """Describe `check`. `owner` is None for a check of the dataset."""
    subject: InlineContent = None
    if isinstance(owner, Lookup):
        context = context.enter_records(owner.source)
    elif owner:
        context = context._replace(result_type=owner.type)
        subject = context.links.get_variable_link(owner.name)
    phrase = _describe_predicate(check.test, subject, context)
    if isinstance(owner, Lookup) and owner.selection.filter:
        phrase = phrase.append_notes("only records that meet the lookup's condition are checked")
    return phrase.build_prose()


def _describe_predicate(
    predicate: checks.Constraint, subject: InlineContent, context: RenderContext
) -> Phrase:
    match predicate:
        case checks.AllowedValues(values):
            allowed = [convert_constant(value, context.result_type) or value for value in values]
            membership = render_membership(subject, list(map(describe_constant, allowed)))
            return Phrase(membership.content, [_MISSING_PASSES_NOTE])
        case checks.MatchesPattern(regex):
            return Phrase(t"{subject} {describe_regex_predicate(regex)}", [_MISSING_PASSES_NOTE])
        case checks.MaxLength(length):
            return Phrase(t"{subject} has at most {format_count(length, 'character')}")
        case checks.ValueRange(minimum, maximum):
            bounds = _describe_bounds(minimum, maximum, describe_number)
            return Phrase(t"{subject} is {bounds}", [_MISSING_PASSES_NOTE])
        case checks.NotMissing(when, None):
            return Phrase(t"{subject} is present on every row{describe_filter(when, context)}")
        case checks.NotMissing(when, max_fraction):
            percentage = _describe_percentage(max_fraction or 0)
            rows = t"the rows{describe_filter(when, context)}"
            return Phrase(t"{subject} is missing on at most {percentage} of {rows}")
        case checks.Unique(variables):
            content = t"no two {context.row_noun}s have the same {context.reference_all(variables)}"
            return Phrase(content, ["two missing values count as the same"])
        case checks.AllOrNone(variables):
            names = context.reference_all(variables)
            return Phrase(t"on each row, {names} are all present or all missing")
        case checks.Assertion():
            return _describe_assertion(predicate, context)
        case checks.RowCount():
            return _describe_row_count(predicate, context)
        case UnsupportedExpression():
            return Phrase(describe_unsupported(predicate))


def _describe_assertion(assertion: checks.Assertion, context: RenderContext) -> Phrase:
    where_clause = describe_filter(assertion.when, context)
    requirement = describe_condition(assertion.require, context)
    if not where_clause:
        return Phrase(t"on every row, {requirement}")
    if contains_list(where_clause):
        return Phrase(t"on every row{where_clause}, on each such row, {requirement}")
    return Phrase(t"on every row{where_clause}: {requirement}")


def _describe_row_count(row_count: checks.RowCount, context: RenderContext) -> Phrase:
    amounts: list[InlineContent] = []
    minimum, maximum = row_count.minimum, row_count.maximum
    if minimum is not None or maximum is not None:
        last_bound = minimum if maximum is None else maximum
        noun = "row" if last_bound == 1 else "rows"
        amounts.append(t"{_describe_bounds(minimum, maximum, describe_number)} {noun}")
    fractions = (row_count.min_fraction, row_count.max_fraction)
    if fractions != (None, None):
        amounts.append(t"{_describe_bounds(*fractions, _describe_percentage)} of its rows")
    subject: InlineContent = "the dataset"
    checked_unit = "this"
    if row_count.group_by:
        subject = t"each group of rows with the same {context.reference_all(row_count.group_by)}"
        checked_unit = "a group"
    amount = join_with_conjunction(amounts) or "any number of rows"
    content = t"{subject} has {amount}{describe_filter(row_count.filter, context)}"
    if where_clause := describe_filter(row_count.when, context):
        return Phrase(content, [t"{checked_unit} is checked only if it has a row{where_clause}"])
    return Phrase(content)


def _describe_bounds(
    minimum: float | None, maximum: float | None, describe_bound: Callable[[float], InlineContent]
) -> InlineContent:
    if minimum is not None and minimum == maximum:
        return t"exactly {describe_bound(minimum)}"
    bounds = []
    if minimum is not None:
        bounds.append(t"at least {describe_bound(minimum)}")
    if maximum is not None:
        bounds.append(t"at most {describe_bound(maximum)}")
    return join_with_conjunction(bounds) or "any value"


def _describe_percentage(fraction: float) -> InlineContent:
    return t"{describe_number(round(fraction * 100, 10))}%"
