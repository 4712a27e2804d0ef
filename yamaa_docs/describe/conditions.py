"""Wording of conditions: the only code that joins tests with "and" and "or", and groups them.

A condition states when it is met. A test of a missing value is not met.
"""

from collections.abc import Sequence
from itertools import groupby

from ..analysis.boolean_logic import implies_not_missing
from ..analysis.simplification.conditions import match_null_safe_equality, simplify_condition
from ..model import formulas as tree
from ..model.formulas import Condition, Formula
from ..prose.tree import (
    InlineContent,
    ListBlock,
    build_fragment,
    contains_list,
    flatten_content,
    join_with_conjunction,
    join_with_separator,
)
from . import hooks
from .context import RenderContext
from .phrases import RenderedCondition
from .predicates import (
    MISSING_PREDICATE,
    PRESENT_PREDICATE,
    PredicateRenderer,
    get_negated_operand,
    render_like_alternatives,
)

_MAX_INLINE_TESTS = (6, 6, 4)
"""By the depth of parentheses. A deeper condition is always a list."""
_QUANTIFIERS = frozendict({"and": "all", "or": "any"})


def describe_condition(condition: Condition, context: RenderContext) -> InlineContent:
    return join_conjuncts(render_conjuncts(condition, context))


def describe_filter(condition: Condition | None, context: RenderContext) -> InlineContent:
    """Return ` where CONDITION`, or None if `condition` is None."""
    return build_where_clause(render_conjuncts(condition, context))


def build_where_clause(conjuncts: Sequence[RenderedCondition]) -> InlineContent:
    """Return ` where A and B`, or None if `conjuncts` is empty."""
    if not conjuncts:
        return None
    return t" where {join_conjuncts(conjuncts)}"


def render_conjuncts(
    condition: Condition | None, context: RenderContext
) -> list[RenderedCondition]:
    """Render the conjuncts of `condition` separately, so that the caller can add further ones."""
    if condition is None:
        return []
    simplified = simplify_condition(condition)
    conjuncts = simplified.conditions if isinstance(simplified, tree.AllOf) else (simplified,)
    return _render_conjuncts(conjuncts, context, frozenset())


def render_membership(subject: InlineContent, values: Sequence[InlineContent]) -> RenderedCondition:
    """Render `subject is A, B or C`."""
    alternatives = join_with_conjunction(values, "or")
    return RenderedCondition(t"{subject} is {alternatives}", has_or=len(values) > 1)


def join_conjuncts(conjuncts: Sequence[RenderedCondition]) -> InlineContent:
    return _join_operands(conjuncts, "and").content


def _render_condition(
    condition: Condition, context: RenderContext, present: frozenset[Formula]
) -> RenderedCondition:
    """Render `condition`. Other tests settle the result if an operand in `present` is missing."""
    if isinstance(condition, tree.AllOf):
        return _join_operands(_render_conjuncts(condition.conditions, context, present), "and")
    if isinstance(condition, tree.AnyOf):
        return _render_disjunction(condition, context, present)
    idiomatic = context.apply_idiom(hooks.CONDITION, condition)
    return idiomatic or PredicateRenderer(context, present).render_with_notes(condition)


def _render_conjuncts(
    conjuncts: Sequence[Condition], context: RenderContext, present: frozenset[Formula]
) -> list[RenderedCondition]:
    # Only the wording of a positive test evidently requires its operands to be present.
    positive_conjuncts = tuple(filter(_is_positive_test, conjuncts))
    if 0 < len(positive_conjuncts) < len(conjuncts):
        positive_tests = tree.AllOf(positive_conjuncts)
        references = tree.find_references(positive_tests)
        present |= {node for node in references if implies_not_missing(positive_tests, node)}
    return [_render_condition(conjunct, context, present) for conjunct in conjuncts]


def _is_positive_test(condition: Condition) -> bool:
    return not isinstance(condition, tree.AnyOf) and get_negated_operand(condition) is None


def _render_disjunction(
    disjunction: tree.AnyOf, context: RenderContext, present: frozenset[Formula]
) -> RenderedCondition:
    disjuncts = disjunction.conditions
    if equality := match_null_safe_equality(disjunction):
        rendered = _render_condition(tree.Comparison("=", *equality), context, present)
        return RenderedCondition(t"{rendered.content} (or both are missing)")
    if alternatives := render_like_alternatives(disjuncts, context):
        return alternatives
    missing_operands = {test.operand for test in disjuncts if isinstance(test, tree.IsMissing)}
    present |= missing_operands
    operands = [_render_condition(disjunct, context, present) for disjunct in disjuncts]
    match disjuncts, operands:
        case ((tree.IsMissing(operand), test), (missing, rendered)) | (
            (test, tree.IsMissing(operand)),
            (rendered, missing),
        ) if get_negated_operand(test) == operand and _have_same_subject(missing, rendered):
            return RenderedCondition(t"{rendered.content} (or is missing)")
    return _join_operands(operands, "or")


def _join_operands(operands: Sequence[RenderedCondition], conjunction: str) -> RenderedCondition:
    """Join `operands`, with parentheses around each that contains the other conjunction."""
    if len(operands) > 1:
        operands = _merge_null_tests(operands, conjunction)
    if len(operands) == 1:
        return operands[0]
    is_conjunction = conjunction == "and"
    are_grouped = [operand.has_or if is_conjunction else operand.has_and for operand in operands]
    depth = max(item.depth + grouped for item, grouped in zip(operands, are_grouped, strict=True))
    test_count = sum(operand.test_count for operand in operands)
    contents = [operand.content for operand in operands]
    fits_inline = depth < len(_MAX_INLINE_TESTS) and test_count <= _MAX_INLINE_TESTS[depth]
    prefers_list = any(item.list_item and (item.depth or not is_conjunction) for item in operands)
    if prefers_list or not fits_inline or contains_list(contents):
        items = ListBlock(
            tuple(build_fragment(item.list_item or item.content) for item in operands)
        )
        content: InlineContent = t"{_QUANTIFIERS[conjunction]} of these hold:{items}"
    else:
        content = _join_inline(operands, are_grouped, conjunction)
    return RenderedCondition(content, is_conjunction, not is_conjunction, depth, test_count)


def _join_inline(
    operands: Sequence[RenderedCondition], are_grouped: Sequence[bool], conjunction: str
) -> InlineContent:
    contents: list[InlineContent] = []
    previous = None
    needs_comma = False
    for operand, is_grouped in zip(operands, are_grouped, strict=True):
        if is_grouped:
            contents.append(t"({operand.content})")
            previous = None
        elif operand.has_and or operand.has_or:
            contents.append(operand.content)
            previous = None
            needs_comma |= conjunction == "or" or operand is not operands[-1]
        else:
            contents.append(_omit_repeated_subject(operand, previous))
            previous = operand
    comma = "," if needs_comma else ""
    return join_with_separator(contents, f"{comma} {conjunction} ")


def _omit_repeated_subject(
    operand: RenderedCondition, previous: RenderedCondition | None
) -> InlineContent:
    """Return `below 9` for the operand `X is below 9` if `previous` is `X is above 0`."""
    if previous is None or not _have_same_subject(previous, operand):
        return operand.content
    if previous.complement and operand.complement:
        return operand.complement
    return operand.predicate


def _have_same_subject(first: RenderedCondition, second: RenderedCondition) -> bool:
    if first.subject is None or second.subject is None:
        return False
    return flatten_content([first.subject]) == flatten_content([second.subject])


def _merge_null_tests(
    operands: Sequence[RenderedCondition], conjunction: str
) -> list[RenderedCondition]:
    """Merge adjacent tests into `A or B is missing`, or `A and B are present`."""

    def get_null_predicate(operand: RenderedCondition) -> InlineContent:
        is_null_test = operand.predicate in (MISSING_PREDICATE, PRESENT_PREDICATE)
        return operand.predicate if is_null_test else None

    is_conjunction = conjunction == "and"
    merged: list[RenderedCondition] = []
    for predicate, group in groupby(operands, get_null_predicate):
        tests = list(group)
        if predicate is None or len(tests) == 1:
            merged += tests
            continue
        subjects = join_with_conjunction([test.subject for test in tests], conjunction)
        content = t"{subjects} {'are' if is_conjunction else 'is'} {tests[0].complement}"
        merged.append(RenderedCondition(content, is_conjunction, not is_conjunction))
    return merged
