"""Operations that choose a value by conditions: `case` and `flag`."""

import re
from collections.abc import Sequence

from ...analysis.boolean_logic import (
    BranchAssumptions,
    implies_not_missing,
    is_two_valued,
    normalize_condition,
)
from ...analysis.simplification.nodes import InlinedVariable
from ...model import operations as op
from ...model.base import walk_nodes
from ...model.formulas import (
    MISSING,
    BooleanLiteral,
    Call,
    Comparison,
    Condition,
    Constant,
    InRange,
    IsMissing,
    Not,
    Reference,
    find_references,
)
from ...prose.tree import (
    InlineContent,
    ListBlock,
    Prose,
    build_sentence,
    contains_list,
    flatten_content,
)
from .. import hooks
from ..conditions import describe_condition
from ..context import RenderContext
from ..handlers import is_source_present
from ..phrases import Phrase

_MAX_INLINE_BRANCHES = 2
_CLAUSE_PATTERN = re.compile(r"[;:]|\b(if|where)\b")


def describe_case(case: op.Case, context: RenderContext) -> Phrase:
    branches, otherwise = case.get_reachable_branches()
    if not branches:
        return context.describe_expression(otherwise)
    match branches, otherwise:
        case (op.Branch(condition, Constant() as then),), Constant() as default:
            choice = hooks.BinaryChoice(
                condition, context.describe_result(then), context.describe_result(default)
            )
            if idiomatic := context.apply_idiom(hooks.BINARY_CHOICE, choice):
                return idiomatic
    *results, fallback = _describe_results(branches, otherwise, context)
    conditions = [flatten_content([describe_condition(each.when, context)]) for each in branches]
    fall_through = _describe_fall_through(branches, otherwise, context)
    fallback = fallback.replace_content(t"{fallback.content}{fall_through}")
    if _fits_one_sentence(conditions, results, fallback, otherwise):
        clauses = [
            t"{result.content}{_get_separator(result)}if {condition}; "
            for condition, result in zip(conditions, results, strict=True)
        ]
        return Phrase(t"{clauses}otherwise {fallback.content}", results[0].notes)
    items = [
        _build_branch(t"if {content}", result)
        for content, result in zip(conditions, results, strict=True)
    ]
    items.append(_build_branch("otherwise", fallback))
    return Phrase(ListBlock(tuple(items), numbered=True))


def describe_flag(flag: op.Flag, context: RenderContext) -> Phrase:
    condition = normalize_condition(flag.condition)
    if_true, if_false = map(context.describe_result, (flag.if_true, flag.if_false))
    if isinstance(condition, BooleanLiteral):
        return Phrase(t"always {if_true if condition.value else if_false}")
    if flag.if_false == flag.if_undecided or is_two_valued(condition):
        choice = hooks.BinaryChoice(condition, if_true, if_false)
        if idiomatic := context.apply_idiom(hooks.BINARY_CHOICE, choice):
            return idiomatic
        positive = describe_condition(condition, context)
        return Phrase(t"{if_true} if {positive}; otherwise {if_false}")
    if_undecided = context.describe_result(flag.if_undecided)
    positive = describe_condition(condition, context)
    negative = describe_condition(Not(condition), context)
    operand = _find_sole_undecided_cause(condition)
    if operand and not contains_list(positive, negative):
        content = t"{if_true} if {positive}; {if_false} if {negative}"
        if flag.if_undecided == MISSING:
            return Phrase(content)
        return Phrase(t"{content}; {if_undecided} if {context.reference(operand)} is missing")
    items = [
        _build_branch(t"if {positive}", Phrase(if_true)),
        _build_branch(t"if {negative}", Phrase(if_false)),
        _build_branch("otherwise", Phrase(if_undecided)),
    ]
    return Phrase(ListBlock(tuple(items), numbered=True))


def _describe_results(
    branches: tuple[op.Branch, ...], otherwise: op.Expression, context: RenderContext
) -> list[Phrase]:
    """Describe the result of each branch and then `otherwise`, under what each can assume."""
    met, unmet = context.assumptions.true_conditions, context.assumptions.non_true_conditions
    results = []
    for branch in branches:
        branch_context = context.enter_branch(BranchAssumptions((*met, branch.when), unmet))
        results.append(branch_context.describe_expression(branch.then))
        unmet = (*unmet, branch.when)
    return [
        *results,
        context.enter_branch(BranchAssumptions(met, unmet)).describe_expression(otherwise),
    ]


def _fits_one_sentence(
    conditions: Sequence[InlineContent],
    results: list[Phrase],
    fallback: Phrase,
    otherwise: op.Expression,
) -> bool:
    """Return whether all branches can share a sentence, with no note that seems to cover all."""
    if len(results) > _MAX_INLINE_BRANCHES or any(map(_has_clauses, (*results, fallback))):
        return False
    if len(results) > 1 and contains_list(conditions):
        return False
    if not any(any(phrase.notes) for phrase in (*results, fallback)):
        return True
    return len(results) == 1 and results[0].notes_allow_guard and otherwise == MISSING


def _get_separator(result: Phrase) -> str:
    """Return the text before "if", which must not seem to qualify only the end of `result`."""
    leaves = flatten_content([result.content])
    return ", " if any(isinstance(leaf, str) and "," in leaf for leaf in leaves) else " "


def _has_clauses(phrase: Phrase) -> bool:
    """Return whether `phrase` has clauses that a following "if" could seem to belong to."""
    leaves = flatten_content([phrase.content])
    has_clause = any(isinstance(leaf, str) and _CLAUSE_PATTERN.search(leaf) for leaf in leaves)
    return has_clause or contains_list(leaves) or bool(phrase.details)


def _build_branch(condition: InlineContent, result: Phrase) -> Prose:
    separator = ", then " if contains_list(condition) else ": "
    content = flatten_content([result.content])
    if content and isinstance(content[0], ListBlock):
        separator = separator.rstrip(": ") + ":"
    return build_sentence(t"{condition}{separator}{content}") + result.build_remarks()


def _describe_fall_through(
    branches: tuple[op.Branch, ...], otherwise: op.Expression, context: RenderContext
) -> InlineContent:
    """Return the remark that a missing value fails every comparison and gives `otherwise`."""
    if otherwise == MISSING or not isinstance(otherwise, Constant):
        return None
    nodes = list(walk_nodes(tuple(normalize_condition(branch.when) for branch in branches)))
    tested_for_missing = find_references(
        tuple(node for node in nodes if isinstance(node, IsMissing))
    )
    operands = [
        operand
        for operand in find_references(tuple(filter(_is_order_comparison, nodes)))
        if operand not in tested_for_missing
        and not is_source_present(operand, context)
        and not _is_inlined_count(operand)
        and all(implies_not_missing(branch.when, operand) for branch in branches)
    ]
    if not operands:
        return None
    names = context.reference_all(operands, "or")
    return t" (also for a missing {names})"


def _is_inlined_count(operand: Reference) -> bool:
    """Return whether the test of `operand` reads "has a record", which names no missing value."""
    return isinstance(operand, InlinedVariable) and isinstance(operand.expression, op.Aggregate)


def _is_order_comparison(node: object) -> bool:
    if isinstance(node, Comparison):
        return node.operator not in ("=", "<>")
    return isinstance(node, InRange)


def _find_sole_undecided_cause(condition: Condition) -> Reference | None:
    """Return the only operand, if `condition` is undecided exactly when that is missing."""
    operands = find_references(condition)
    if len(operands) != 1:
        return None
    if not (
        implies_not_missing(condition, operands[0])
        and implies_not_missing(Not(condition), operands[0])
    ):
        return None
    if any(isinstance(node, Call) or node == MISSING for node in walk_nodes(condition)):
        return None
    return operands[0]
