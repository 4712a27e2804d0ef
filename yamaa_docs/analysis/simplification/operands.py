"""Which expressions can replace a name as an operand, in which form, and at which length."""

from copy import replace
from typing import get_args

from ...model import operations as op
from ...model.base import transform_nodes
from ...model.formulas import (
    MISSING,
    AllOf,
    AnyOf,
    Arithmetic,
    Call,
    Column,
    Comparison,
    Condition,
    Constant,
    Field,
    InRange,
    IsMissing,
    Matches,
    Negative,
    Not,
    OneOf,
    Reduction,
    Reference,
)
from .nodes import InlinedVariable, walk_inlined_nodes
from .uses import VariableUse

MAX_RULE_SIZE = 50
"""The estimated word count above which a rule takes no further inlined operand."""
_MAX_OPERAND_SIZE = 12
_MAX_MOVABLE_PAIRS = 3
_FORMULA_CLASSES = (Arithmetic, Call, Negative)
_FORMULA_PARENT_CLASSES = (*_FORMULA_CLASSES, *get_args(Condition))
_NOUN_PHRASE_CLASSES = (
    *_FORMULA_CLASSES,
    op.OdmItem,
    op.LetterCase,
    op.DatePart,
    op.TimePart,
    op.Round,
    op.TemporalDifference,
    op.Shift,
    op.TextLength,
)
"""The expressions whose description is one noun phrase."""
_WORD_COUNTS: frozendict[type, int] = frozendict(
    {
        Column: 1,
        Field: 1,
        Constant: 1,
        InlinedVariable: 0,
        op.EpochDay: 0,
        Call: 1,
        Reduction: 0,
        op.Match: 0,
        op.KeyPair: 0,
        op.OrderTerm: 1,
        op.DatePart: 2,
        op.TimePart: 2,
        op.OdmItem: 2,
        op.LetterCase: 2,
        Comparison: 1,
        IsMissing: 2,
        Not: 0,
        AllOf: 1,
        AnyOf: 1,
        op.Derivation: 0,
        op.Case: 1,
        op.Branch: 1,
    }
)
_DEFAULT_WORD_COUNT = 4


def estimate_size(root: object) -> int:
    """Return roughly how many words describe `root`."""
    return sum(map(_estimate_node_size, walk_inlined_nodes(root)))


def is_movable_rule(expression: op.Expression) -> bool:
    """Return whether `expression` can become the whole rule of another variable."""
    # A long recode is a table that carries the name of its variable.
    has_table = any(
        isinstance(node, op.Recode) and (node.file_name or len(node.pairs) > _MAX_MOVABLE_PAIRS)
        for node in walk_inlined_nodes(expression)
    )
    return not has_table and estimate_size(expression) <= MAX_RULE_SIZE


def build_operand(use: VariableUse, expression: op.Expression) -> op.Expression | None:
    """Return the node that describes `use` by `expression`, or None if it needs its name."""
    column, parent = use.column, use.parent
    if isinstance(expression, Field) and expression.type is None:
        if expression.name == "QVAL":  # The variable's name says which qualifier this is.
            return None
        is_type_implied = _implies_operand_type(parent)
        return InlinedVariable(
            column.name, column.type, expression, is_type_implied=is_type_implied
        )
    if isinstance(expression, Reference):
        return expression
    if _is_idiomatic_operand(use, expression):
        return InlinedVariable(column.name, column.type, expression, needs_parentheses=True)
    if not _is_short_noun_phrase(expression, parent) or isinstance(parent, op.WindowOperation):
        return None
    if isinstance(parent, op.Derivation | op.Case | op.Branch):
        return expression
    if isinstance(expression, _FORMULA_CLASSES) and isinstance(parent, _FORMULA_PARENT_CLASSES):
        return expression
    return InlinedVariable(
        column.name,
        column.type,
        expression,
        _needs_parentheses(expression, parent),
        propagates_missing=isinstance(parent, op.Round | op.StudyDay | op.TemporalDifference),
        is_arithmetic_operand=isinstance(parent, Arithmetic),
    )


def estimate_operand_size(operand: op.Expression) -> int:
    """Return the size of a result of `build_operand`, after `rewrite_extract_tests`."""
    if isinstance(operand, InlinedVariable) and isinstance(operand.expression, op.Extract):
        return estimate_size(operand.expression.source) + 2 * operand.expression.regex.count("|")
    return estimate_size(operand)


def rewrite_extract_tests[T](root: T) -> T:
    """Return `root` with each test for a missing inlined `str_extract` as a test of its source."""

    def rewrite_test(node: object) -> object:
        match node:
            case IsMissing(InlinedVariable(expression=op.Extract(source, regex))):
                return AnyOf((IsMissing(source), Not(Matches(source, regex))))
        return node

    return transform_nodes(root, rewrite_test)


def rewrite_rounded_branches[T](root: T) -> T:
    """Return `root` with the rounding of an inlined one-branch `case` moved into the branch."""

    def rewrite_rounding(node: object) -> object:
        match node:
            case op.Round(InlinedVariable(expression=op.Case((branch,)) as case) as source):
                operand = InlinedVariable(
                    source.name, source.type, branch.then, propagates_missing=True
                )
                rounded_branch = replace(branch, then=replace(node, source=operand))
                return replace(case, branches=(rounded_branch,))
        return node

    return transform_nodes(root, rewrite_rounding)


def _is_idiomatic_operand(use: VariableUse, expression: op.Expression) -> bool:
    """Return whether `expression`, although no noun phrase, has a wording at `use`."""
    match use.parent, expression:
        case Comparison("=", Column(), Constant(1)), op.RowNumber(window) | op.Rank(window):
            return bool(window.order) and not use.is_in_window
        case Arithmetic((Column(), Column()), ("-",)), op.EpochDay(source):
            return source.type == "date"
        case (
            Comparison("=" | "<>", Column(), Constant()) | OneOf(Column()),
            op.Precision(invalid=None | Constant(None)),
        ):
            return not use.is_in_window
        case IsMissing(), op.Extract(_, _, 0, Constant(None), Constant(None)):
            return True
        case (
            Comparison(">", Column(), Constant(0))
            | Comparison(">=", Column(), Constant(1))
            | IsMissing(),
            op.Aggregate(formula=Reduction("COUNT", Column() | Field()), steps=()),
        ):
            return not use.is_in_window
        case op.Round(), op.Case((op.Branch(_, Arithmetic() as formula),), Constant(None)):
            return _is_short_noun_phrase(formula, use.parent)
        case op.CarryForward(), op.Case((op.Branch(condition, Column()),), Constant(None)):
            return estimate_size(condition) <= _MAX_OPERAND_SIZE and not isinstance(
                condition, AllOf | AnyOf | Not
            )
    return False


def _implies_operand_type(parent: object) -> bool:
    """Return whether the wording of `parent` shows its operand's type, or holds for any type."""
    match parent:
        case Comparison(right=Constant()) | OneOf() | IsMissing() | op.Round():
            return True
    return isinstance(parent, _FORMULA_CLASSES)


def _is_short_noun_phrase(expression: op.Expression, parent: object) -> bool:
    if not isinstance(expression, _NOUN_PHRASE_CLASSES):
        return False
    if isinstance(expression, op.Operation):
        has_fallback = any(handler not in (None, MISSING) for handler in expression.get_handlers())
        if has_fallback:
            return False
    nodes = list(walk_inlined_nodes(expression))
    has_parentheses = any(
        isinstance(node, InlinedVariable) and node.needs_parentheses for node in nodes
    )
    if has_parentheses and not (
        isinstance(expression, Arithmetic) and isinstance(parent, op.Round)
    ):
        return False
    if any(isinstance(node, op.OdmItem) and node.filter for node in nodes):
        return False
    return estimate_size(expression) <= _MAX_OPERAND_SIZE


def _needs_parentheses(expression: op.Expression, parent: object) -> bool:
    match expression:
        case op.OdmItem():
            return bool(expression.events or expression.forms or expression.item_groups)
        case op.DatePart() | op.TimePart() | Call("ABS"):
            return False
        case op.Shift() if isinstance(parent, Comparison | InRange):
            return False
        case op.LetterCase():
            return not isinstance(parent, op.Recode)
    # A comma separates ", rounded to" from the whole of its operand.
    return not isinstance(parent, op.Round)


def _estimate_node_size(node: object) -> int:
    if type(node) in _WORD_COUNTS:
        return _WORD_COUNTS[type(node)]
    match node:
        case Arithmetic():
            return len(node.operators)
        case op.Recode():
            return _DEFAULT_WORD_COUNT + 3 * min(len(node.pairs), _MAX_MOVABLE_PAIRS)
        case op.UnsupportedExpression():
            return MAX_RULE_SIZE + 1
    return _DEFAULT_WORD_COUNT
