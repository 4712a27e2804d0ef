"""Formulas, which stay in arithmetic notation, with a note for each way in which they can fail."""

from collections.abc import Callable
from enum import IntEnum, auto
from typing import NamedTuple

from ..analysis.signs import Signs, find_difference_signs, find_signs
from ..model import formulas as tree
from ..model.formulas import Constant, Formula
from ..prose.tree import (
    THE,
    CasePreservedText,
    InlineContent,
    flatten_content,
    join_with_conjunction,
    join_with_separator,
)
from .context import RenderContext
from .terms import THE_RUN_STOPS
from .values import describe_constant


class _Precedence(IntEnum):
    REDUCTION = auto()
    SUM = auto()
    PRODUCT = auto()
    SIGNED = auto()
    POWER = auto()
    ATOM = auto()


class _FunctionWording(NamedTuple):
    name: str
    """Used inside a larger formula."""
    prefix: InlineContent = None
    """With `suffix`, surrounds the operand when the call is the whole formula."""
    suffix: InlineContent = None


_FUNCTIONS = frozendict(
    ABS=_FunctionWording("abs", t"{THE} absolute value of "),
    CEIL=_FunctionWording("ceiling", suffix=" rounded up to a whole number"),
    FLOOR=_FunctionWording("floor", suffix=" rounded down to a whole number"),
    TRUNC=_FunctionWording("trunc", suffix=" with its fraction dropped"),
    SQRT=_FunctionWording("sqrt", t"{THE} square root of "),
    EXP=_FunctionWording("exp", t"{THE} exponential of "),
    LN=_FunctionWording("ln", t"{THE} natural logarithm of "),
    LOG10=_FunctionWording("log10", t"{THE} base-10 logarithm of "),
    NORM_CDF=_FunctionWording("pnorm", t"{THE} standard normal distribution function at "),
    NORM_INV=_FunctionWording("qnorm", t"{THE} standard normal quantile of "),
)
_LEGENDS = frozendict(
    CEIL="here ceiling() rounds up to a whole number",
    FLOOR="here floor() rounds down to a whole number",
    TRUNC="here trunc() drops the fraction",
    NORM_CDF="here pnorm() is the standard normal distribution function",
    NORM_INV="here qnorm() is the standard normal quantile",
    MOD="here mod(x, y) is the remainder of x / y, with the sign of x",
)
_NOT_POSITIVE = frozenset({-1, 0})
_INVALID_SIGNS = frozendict(
    LN=_NOT_POSITIVE, LOG10=_NOT_POSITIVE, NORM_INV=_NOT_POSITIVE, SQRT=frozenset({-1})
)
_SIGN_TEXTS = frozendict(
    {_NOT_POSITIVE: "0 or less", frozenset({0}): "0", frozenset({-1}): "negative"}
)

type ReductionDescriber = Callable[[tree.Reduction, InlineContent], InlineContent]


class FormulaRenderer:
    """Renders formulas, and collects the notes that they need."""

    def __init__(
        self,
        context: RenderContext,
        describe_reduction: ReductionDescriber | None = None,
        is_result: bool = True,
    ) -> None:
        """`is_result` means that a missing operand makes the result of the whole rule missing."""
        self._context = context
        self._describe_reduction = describe_reduction
        self._is_result = is_result
        self._missing_cases: list[InlineContent] = []
        self._error_cases: list[InlineContent] = []
        self._legends: dict[str, None] = {}

    def render_formula(self, formula: Formula) -> InlineContent:
        content, _ = self._render_with_precedence(formula)
        return content

    def render_top_level(self, formula: Formula) -> InlineContent:
        """Render `formula` like `render_formula`, but paraphrase an outermost function call."""
        match formula:
            case tree.Call("MOD", (dividend, divisor)):
                left, right = self._render_operand(dividend), self._render_operand(divisor)
                return t"{THE} remainder of {left} / {right}, with the sign of {left}"
            case tree.Call("NULLIF", (value, null_value)) if not isinstance(null_value, Constant):
                return self._render_variable_nullif(value, null_value)
            case tree.Call(function, (operand,)):
                self._check_domain(function, operand)
                wording = _FUNCTIONS[function]
                return t"{wording.prefix}{self._render_operand(operand)}{wording.suffix}"
        return self.render_formula(formula)

    def get_missing_note(self) -> InlineContent:
        if not self._missing_cases:
            return None
        return t"missing if {_join_distinct(self._missing_cases)}"

    def get_notes(self) -> list[InlineContent]:
        """Return the legends of the rendered functions, and the cases that stop the run."""
        notes: list[InlineContent] = [*self._legends]
        if self._error_cases:
            notes.append(t"{THE_RUN_STOPS} if {_join_distinct(self._error_cases)}")
        return notes

    def _render_with_precedence(self, formula: Formula) -> tuple[InlineContent, _Precedence]:
        match formula:
            case Constant(int() | float() as number) if number < 0:
                return describe_constant(formula), _Precedence.SIGNED
            case Constant():
                return describe_constant(formula), _Precedence.ATOM
            case tree.Negative(operand):
                return t"-{self._render_operand(operand)}", _Precedence.SIGNED
            case tree.Arithmetic():
                return self._render_arithmetic(formula)
            case tree.Call():
                return self._render_call(formula)
            case tree.Reduction(_, operand):
                assert self._describe_reduction, "the grammar allows reducers only in aggregates"
                content = self._render_non_result(operand, _Precedence.ATOM)
                return self._describe_reduction(formula, content), _Precedence.REDUCTION
        return self._context.reference(formula), _Precedence.ATOM

    def _render_arithmetic(self, arithmetic: tree.Arithmetic) -> tuple[InlineContent, _Precedence]:
        precedence = _Precedence.SUM if arithmetic.operators[0] in "+-" else _Precedence.PRODUCT
        first_operand, *other_operands = arithmetic.operands
        terms = [self._render_operand(first_operand, precedence)]
        for operator, operand in zip(arithmetic.operators, other_operands, strict=True):
            terms.append(t" {operator} {self._render_operand(operand, precedence + 1)}")
        return terms, precedence

    def _render_call(self, call: tree.Call) -> tuple[InlineContent, _Precedence]:
        function, first, last = call.function, call.arguments[0], call.arguments[-1]
        if function == "NULLIF" and not isinstance(last, Constant):
            return t"({self._render_variable_nullif(first, last)})", _Precedence.ATOM
        if function == "NULLIF":
            value, precedence = self._render_with_precedence(first)
            null_value = self._render_non_result(last, _Precedence.SUM)
            if not self._is_result:
                return t"({value}, taken as missing if it is {null_value})", _Precedence.ATOM
            self._missing_cases.append(t"{value} is {null_value}")
            return value, precedence
        if function == "POWER":
            self._check_power(first, last)
            return t"{self._render_operand(first)}^{self._render_operand(last)}", _Precedence.POWER
        self._check_domain(function, first)
        if function in _LEGENDS:
            self._legends[_LEGENDS[function]] = None
        name = _FUNCTIONS[function].name if function in _FUNCTIONS else function.lower()
        arguments = join_with_separator(map(self.render_formula, call.arguments), ", ")
        return t"{CasePreservedText(name)}({arguments})", _Precedence.ATOM

    def _render_variable_nullif(self, value: Formula, null_value: Formula) -> InlineContent:
        """Render NULLIF, in which a missing `null_value` does not make the result missing."""
        content = self.render_formula(value)
        name = self._render_non_result(null_value, _Precedence.SUM)
        return t"{content}, or missing if {name} is present and equal to it"

    def _render_operand(
        self, formula: Formula, min_precedence: int = _Precedence.ATOM
    ) -> InlineContent:
        """Render `formula`, in parentheses if its precedence is below `min_precedence`."""
        content, precedence = self._render_with_precedence(formula)
        if precedence >= min_precedence:
            return content
        return t"({content})"

    def _render_non_result(self, formula: Formula, min_precedence: int) -> InlineContent:
        """Render an operand that can be missing without making the result missing."""
        was_result, self._is_result = self._is_result, False
        content = self._render_operand(formula, min_precedence)
        self._is_result = was_result
        return content

    def _add_error_case(self, formula: Formula, predicate: InlineContent) -> None:
        self._error_cases.append(t"{self._render_for_note(formula)}{predicate}")

    def _render_for_note(self, formula: Formula) -> InlineContent:
        """Render `formula` again, without collecting its notes a second time."""
        return FormulaRenderer(self._context, self._describe_reduction).render_formula(formula)

    def _find_signs(self, formula: Formula) -> Signs:
        return find_signs(formula, self._context.assumptions)

    def _check_domain(self, function: str, operand: Formula) -> None:
        if isinstance(operand, Constant) or function not in _INVALID_SIGNS:
            return
        cases = []
        if invalid_signs := _INVALID_SIGNS[function] & self._find_signs(operand):
            cases.append(_SIGN_TEXTS[invalid_signs])
        if function == "NORM_INV":
            one = Constant.from_value(1)
            if find_difference_signs(operand, one, self._context.assumptions) - {-1}:
                cases.append("1 or more")
        if cases:
            self._add_error_case(operand, f" is {', or '.join(cases)}")

    def _check_power(self, base: Formula, exponent: Formula) -> None:
        base_signs = self._find_signs(base)
        can_divide_by_zero = 0 in base_signs and -1 in self._find_signs(exponent)
        cases: list[InlineContent] = []
        if isinstance(exponent, Constant) and isinstance(exponent.value, int | float):
            separator = " or "
            if can_divide_by_zero:
                cases.append("0")
            if -1 in base_signs and exponent.value % 1:
                cases.append("negative")
        else:
            separator = ", or "
            if can_divide_by_zero:
                cases.append(t"0 with {self._render_for_note(exponent)} negative")
            if -1 in base_signs:
                cases.append(t"negative with {self._render_for_note(exponent)} not whole")
        if cases:
            self._add_error_case(base, t" is {join_with_separator(cases, separator)}")


def _join_distinct(cases: list[InlineContent]) -> InlineContent:
    distinct_cases = dict.fromkeys(tuple(flatten_content([case])) for case in cases)
    return join_with_conjunction(list(distinct_cases), "or")
