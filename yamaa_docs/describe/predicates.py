"""Wording of a single test: a condition that is neither a conjunction nor a disjunction."""

from collections.abc import Sequence

from ..analysis.nullability import is_known_present
from ..analysis.simplification.nodes import InlinedVariable
from ..model import formulas as tree
from ..model.formulas import MISSING, Condition, Constant, Formula
from ..prose.tree import InlineContent, join_with_conjunction, join_with_separator
from .comparators import describe_range, get_order_wording
from .context import RenderContext
from .formulas import FormulaRenderer
from .patterns import (
    describe_like_alternatives,
    describe_literal_predicate,
    describe_regex_predicate,
    describe_wildcard_predicate,
    parse_literal_like,
)
from .phrases import RenderedCondition
from .values import quote_text

MISSING_PREDICATE = "is missing"
PRESENT_PREDICATE = "is present"


def get_negated_operand(condition: Condition) -> Formula | None:
    """Return the subject of a test whose wording seems to be met by a missing value."""
    match condition:
        case tree.Comparison("<>", operand) | tree.Not(
            tree.OneOf(operand) | tree.Like(operand) | tree.Matches(operand)
        ):
            return operand
    return None


def render_like_alternatives(
    disjuncts: Sequence[Condition], context: RenderContext
) -> RenderedCondition | None:
    """Return `A contains "x" or "y"`, or None if any of `disjuncts` has another form."""
    likes = [disjunct for disjunct in disjuncts if isinstance(disjunct, tree.Like)]
    if len(likes) < len(disjuncts):
        return None
    operand = likes[0].operand
    if not isinstance(operand, tree.Reference) or any(like.operand != operand for like in likes):
        return None
    if predicate := describe_like_alternatives(likes):
        return RenderedCondition(t"{context.reference(operand)} {predicate}", has_or=True)
    return None


class PredicateRenderer:
    def __init__(self, context: RenderContext, present: frozenset[Formula]) -> None:
        """The wording need not state that the operands in `present` are present."""
        self._context = context
        self._formulas = FormulaRenderer(context.enter_operand(), is_result=False)
        self._render_formula = self._formulas.render_formula
        self._present = present

    def render_with_notes(self, condition: Condition) -> RenderedCondition:
        """Render the simplified `condition`, with the notes on its formulas in parentheses."""
        if isinstance(condition, tree.Not):
            rendered = self._render_predicate(condition.condition, negated=True)
        else:
            rendered = self._render_predicate(condition, negated=False)
        if notes := self._formulas.get_notes():
            content = t"{rendered.content} ({join_with_separator(notes, '; ')})"
            return RenderedCondition(content, rendered.has_and, rendered.has_or)
        return rendered

    def _render_predicate(self, condition: Condition, negated: bool) -> RenderedCondition:
        match condition:
            case tree.BooleanLiteral(True):
                return RenderedCondition("a test that is always met")
            case tree.BooleanLiteral(False):
                return RenderedCondition("a test that is never met")
            case tree.IsMissing(operand) if negated:
                return self._render_test(operand, PRESENT_PREDICATE, "present")
            case tree.IsMissing(operand):
                return self._render_test(operand, MISSING_PREDICATE, "missing")
            case tree.Comparison(operator, left, right):
                return self._render_comparison(operator, left, right)
            case tree.OneOf():
                return self._render_one_of(condition, negated)
            case tree.InRange():
                return self._render_range(condition, negated)
            case tree.Like():
                return self._render_like(condition, negated)
            case tree.Matches(operand, regex):
                predicate = describe_regex_predicate(regex, negated)
                if negated:
                    return self._render_negated_test(operand, predicate)
                return self._render_test(operand, predicate, has_or="|" in regex)
        raise AssertionError(f"expected a normalised predicate, got {condition!r}")

    def _render_comparison(self, operator: str, left: Formula, right: Formula) -> RenderedCondition:
        if MISSING in (left, right):
            return self._render_test(left, "compares with a missing value (never true)")
        value, is_constant = self._render_formula(right), isinstance(right, Constant)
        if operator == "<>" and is_constant:
            return self._render_negated_test(left, t"is not {value}", t"not {value}")
        if operator == "<>":
            return self._render_negated_test(left, t"differs from {value}", None, right)
        if operator == "=":
            return self._render_test(left, t"{'is' if is_constant else 'equals'} {value}")
        wording = get_order_wording(left, right)
        relation = t"{wording.relations[operator]} {value}"
        complement = relation if wording.copula else None
        return self._render_test(left, t"{wording.copula}{relation}", complement)

    def _render_one_of(self, membership: tree.OneOf, negated: bool) -> RenderedCondition:
        operand = membership.operand
        values = [value for value in membership.values if value != MISSING]
        if not values or (negated and MISSING in membership.values):
            return self._render_comparison("=", operand, MISSING)
        contents = [self._render_formula(value) for value in values]
        if not negated:
            predicate = t"is {join_with_conjunction(contents, 'or')}"
            return self._render_test(operand, predicate, has_or=len(values) > 1)
        if len(contents) == 2:
            complement = t"neither {contents[0]} nor {contents[1]}"
        else:
            complement = t"none of {join_with_separator(contents, ', ')}"
        return self._render_negated_test(operand, t"is {complement}", complement, *values)

    def _render_range(self, in_range: tree.InRange, negated: bool) -> RenderedCondition:
        operands = (in_range.operand, in_range.low, in_range.high)
        low, high = map(self._render_formula, operands[1:])
        if not negated:
            return self._render_test(in_range.operand, t"is {describe_range(low, high, *operands)}")
        wording = get_order_wording(*operands)
        predicate = t"{wording.get_predicate('<')} {low} or {wording.relations['>']} {high}"
        return self._render_test(in_range.operand, predicate, has_or=True)

    def _render_like(self, like: tree.Like, negated: bool) -> RenderedCondition:
        if literal := parse_literal_like(like):
            predicate = describe_literal_predicate(literal.anchors, [literal.text], negated)
        elif isinstance(like.pattern, Constant) and isinstance(like.pattern.value, str):
            predicate = describe_wildcard_predicate(
                quote_text(like.pattern.value), like.escape, negated
            )
        else:
            pattern = t"in {self._render_formula(like.pattern)}"
            predicate = describe_wildcard_predicate(pattern, like.escape, negated)
        if negated:
            return self._render_negated_test(like.operand, predicate, None, like.pattern)
        return self._render_test(like.operand, predicate)

    def _render_test(
        self,
        operand: Formula,
        predicate: InlineContent,
        complement: InlineContent = None,
        has_or: bool = False,
    ) -> RenderedCondition:
        subject = self._render_formula(operand)
        content = t"{subject} {predicate}"
        # Only a name is short enough to be shared with the adjacent tests.
        if isinstance(operand, InlinedVariable) or not isinstance(operand, tree.Reference):
            return RenderedCondition(content, has_or=has_or)
        return RenderedCondition(
            content, has_or=has_or, subject=subject, predicate=predicate, complement=complement
        )

    def _render_negated_test(
        self,
        operand: Formula,
        predicate: InlineContent,
        complement: InlineContent = None,
        *other_operands: Formula,
    ) -> RenderedCondition:
        """State which operands must be present, since a missing one seems to meet `predicate`."""
        nullable = [item for item in (operand, *other_operands) if not self._is_present(item)]
        if not nullable:
            return self._render_test(operand, predicate)
        subject = self._render_formula(operand)
        if nullable == [operand]:
            content = t"{subject} is present and {complement or predicate}"
        else:
            names = join_with_conjunction([self._render_formula(item) for item in nullable])
            verb = "are" if len(nullable) > 1 else "is"
            content = t"{names} {verb} present and {subject} {predicate}"
        return RenderedCondition(content, has_and=True)

    def _is_present(self, operand: Formula) -> bool:
        context = self._context
        return operand in self._present or is_known_present(
            operand, context.dataset, context.assumptions, in_row_phase=context.in_row_phase
        )
