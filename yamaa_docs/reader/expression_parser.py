"""The recursive descent parser for formulas and conditions.

One grammar covers both, since a parenthesis may open either; each use then checks the kind.
"""

import math
import re
from collections.abc import Callable, Iterator
from typing import NoReturn, TypeIs, get_args

from ..analysis.result_types import convert_constant
from ..common import limits
from ..common.problems import make_input_error
from ..common.text import format_count
from ..model import formulas
from ..model.formulas import Condition, Constant, Formula, Reference
from .mapping_reader import UnsupportedFeatureError, format_excerpt
from .yaml_nodes import YamlNode

type NameResolver = Callable[[str, YamlNode], Reference]
"""Resolves a name, and reports an error at the node."""
type _OperandParser = Callable[[], Formula | Condition]

NAME_PATTERN = re.compile(r"[A-Za-z_][A-Za-z0-9_]*(?:\.[A-Za-z_][A-Za-z0-9_]*)*")
_TOKEN_PATTERN = re.compile(
    rf"{NAME_PATTERN.pattern}(?:\.\*)?|[0-9]+(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?|'(?:[^']|'')*'"
    r"|<>|<=|>=|!=|==|&&|\|\||\S"
)
_END_TOKEN = ""
_END_DESCRIPTION = "the end of the expression"
_MAX_NUMBER_LENGTH = 300
_KEYWORDS = frozenset({"AND", "BETWEEN", "FALSE", "IN", "IS", "LIKE", "NOT", "NULL", "OR", "TRUE"})
_PREDICATE_KEYWORDS = frozenset({"IS", "NOT", "IN", "BETWEEN", "LIKE"})
_KEYWORD_LITERALS = ("NULL", "TRUE", "FALSE")
_CONDITION_CLASSES = frozenset(get_args(Condition))
_SIGNS = ("+", "-")
_PRODUCT_OPERATORS = ("*", "/")
_COMPARISON_OPERATORS = ("=", "<>", "<", "<=", ">", ">=")
_SAS_OPERATORS = frozendict(
    zip(("EQ", "NE", "LT", "LE", "GT", "GE"), _COMPARISON_OPERATORS, strict=True)
)
_TEMPORAL_EXAMPLES = frozendict(DATE="2025-01-31", DATETIME="2025-01-31T08:30", TIME="08:30")
_FUNCTION_ARITIES = frozendict(
    {
        **dict.fromkeys(("ABS", "CEIL", "FLOOR", "TRUNC", "SQRT", "EXP", "LN", "LOG10"), 1),
        **dict.fromkeys(("NORM_CDF", "NORM_INV"), 1),
        **dict.fromkeys(("POWER", "MOD", "NULLIF"), 2),
    }
)
_REDUCERS = (
    *("COUNT", "SUM", "MEAN", "MIN", "MAX", "ONLY", "MEDIAN", "Q1", "Q3", "QUANTILE"),
    *("STDDEV", "VARIANCE", "GEOMEAN", "STR_JOIN"),
)
_FIXES_BY_TOKEN = frozendict(
    {
        "!=": "write <> for not equal",
        "==": "write = for equal",
        "&&": "write AND",
        "&": "write AND",
        "||": "write OR, or concatenate strings with `str_template`",
        "|": "write OR",
        "^": "write POWER(x, y)",
        "'": "close the quote",
        ".": "write a digit on both sides of a decimal point, or NULL for missing (IS NULL)",
        **{name: f"write {operator}" for name, operator in _SAS_OPERATORS.items()},
        **dict.fromkeys('"\u2018\u2019\u201c\u201d', "enclose a string in straight single quotes"),
    }
)


def parse_formula(
    node: YamlNode, resolve_name: NameResolver, allow_reducers: bool = False
) -> Formula:
    """Parse the text of the scalar `node`."""
    parser = _ExpressionParser(node, resolve_name, allow_reducers)
    return parser.expect_formula(parser.parse_expression())


def parse_condition(node: YamlNode, resolve_name: NameResolver) -> Condition:
    """Parse the text of the scalar `node`."""
    parser = _ExpressionParser(node, resolve_name, allow_reducers=False)
    return parser.expect_condition(parser.parse_expression())


class _ExpressionParser:
    def __init__(self, node: YamlNode, resolve_name: NameResolver, allow_reducers: bool) -> None:
        self._node = node
        self._resolve_name = resolve_name
        self._allow_reducers = allow_reducers
        self._remaining_tokens: Iterator[str] = iter(_TOKEN_PATTERN.findall(node.text))
        self._token = next(self._remaining_tokens, _END_TOKEN)
        """The next token."""
        self._keyword = self._token.upper()
        self._depth = 1

    def parse_expression(self) -> Formula | Condition:
        """Parse the entire text."""
        expression = self._parse_disjunction()
        if self._token != _END_TOKEN:
            self._raise_unexpected_token(_END_DESCRIPTION)
        return expression

    def expect_formula(self, expression: Formula | Condition) -> Formula:
        if _is_condition(expression):
            self._raise_error("expected a value, got a condition; use `flag` or `case`")
        return expression

    def expect_condition(self, expression: Formula | Condition) -> Condition:
        if not _is_condition(expression):
            self._raise_error("expected a condition, got a value; compare it, or add IS NOT NULL")
        return expression

    def _parse_disjunction(self) -> Formula | Condition:
        first = self._parse_conjunction()
        if self._keyword != "OR":
            return first
        return formulas.AnyOf(self._parse_condition_chain(first, self._parse_conjunction, "OR"))

    def _parse_conjunction(self) -> Formula | Condition:
        first = self._parse_negation()
        if self._keyword != "AND":
            return first
        return formulas.AllOf(self._parse_condition_chain(first, self._parse_negation, "AND"))

    def _parse_condition_chain(
        self, first: Formula | Condition, parse_operand: _OperandParser, operator: str
    ) -> tuple[Condition, ...]:
        operands = [first]
        while self._accept_token(operator):
            operands.append(parse_operand())
        return tuple(map(self.expect_condition, operands))

    def _parse_negation(self) -> Formula | Condition:
        if self._keyword != "NOT":
            return self._parse_predicate()
        self._consume_token()
        self._adjust_depth(1)
        negation = formulas.Not(self.expect_condition(self._parse_negation()))
        self._adjust_depth(-1)
        return negation

    def _parse_predicate(self) -> Formula | Condition:
        left = self._parse_sum()
        if self._keyword in _COMPARISON_OPERATORS:
            operator = self._consume_token()
            return formulas.Comparison(operator, self.expect_formula(left), self._parse_value())
        if self._keyword not in _PREDICATE_KEYWORDS:
            return left
        predicate: Condition
        is_null_test = self._accept_token("IS")
        is_negated = self._accept_token("NOT")
        if is_null_test:
            self._expect_token("NULL")
            predicate = formulas.IsMissing(self.expect_formula(left))
        elif self._accept_token("IN"):
            predicate = formulas.OneOf(self.expect_formula(left), self._parse_arguments())
        elif self._accept_token("BETWEEN"):
            lower = self._parse_value()
            self._expect_token("AND")
            predicate = formulas.InRange(self.expect_formula(left), lower, self._parse_value())
        elif self._accept_token("LIKE"):
            pattern = self._parse_value()
            escape = self._parse_escape_clause()
            predicate = formulas.Like(self.expect_formula(left), pattern, escape)
        else:
            self._raise_unexpected_token("IN, BETWEEN or LIKE")
        return formulas.Not(predicate) if is_negated else predicate

    def _parse_escape_clause(self) -> str | None:
        if not self._accept_token("ESCAPE"):
            return None
        escape = self._parse_string()
        if len(escape) != 1:
            self._raise_error(f"ESCAPE must be one character, got {format_excerpt(escape)}")
        return escape

    def _parse_value(self) -> Formula:
        return self.expect_formula(self._parse_sum())

    def _parse_sum(self) -> Formula | Condition:
        first = self._parse_product()
        if self._token not in _SIGNS:
            return first
        return self._parse_operator_chain(first, self._parse_product, _SIGNS)

    def _parse_product(self) -> Formula | Condition:
        first = self._parse_unary()
        if self._token not in _PRODUCT_OPERATORS:
            return first
        return self._parse_operator_chain(first, self._parse_unary, _PRODUCT_OPERATORS)

    def _parse_operator_chain(
        self,
        first: Formula | Condition,
        parse_operand: _OperandParser,
        allowed_operators: tuple[str, ...],
    ) -> Formula:
        operands = [first]
        operators = []
        while self._token in allowed_operators:
            operators.append(self._consume_token())
            operands.append(parse_operand())
        for operand in operands:
            if type(operand) is Constant and operand.type == "str":
                fix = "concatenate strings with `str_template`"
                self._raise_error(f"arithmetic requires numbers, got a string; {fix}")
        return formulas.Arithmetic(tuple(map(self.expect_formula, operands)), tuple(operators))

    def _parse_unary(self) -> Formula | Condition:
        if self._token not in _SIGNS:
            return self._parse_primary()
        sign = self._consume_token()
        operand = self.expect_formula(self._parse_primary())
        if sign == "+":
            return operand
        match operand:
            case Constant(int() | float() as number):
                return Constant.from_value(-number)
        return formulas.Negative(operand)

    def _parse_primary(self) -> Formula | Condition:
        token, keyword = self._token, self._keyword
        if "0" <= token[:1] <= "9":
            return self._parse_number()
        if keyword not in _KEYWORDS and NAME_PATTERN.fullmatch(token):
            self._consume_token()
            if self._token == "(":
                return self._parse_call(token)
            if keyword in _TEMPORAL_EXAMPLES and _is_string_literal(self._token):
                return self._parse_temporal_literal(keyword)
            return self._resolve_name(token, self._node)
        if _is_string_literal(token):
            return Constant(self._parse_string(), "str")
        if self._accept_token("("):
            self._adjust_depth(1)
            expression = self._parse_disjunction()
            self._adjust_depth(-1)
            self._expect_token(")")
            return expression
        if keyword not in _KEYWORD_LITERALS:
            self._raise_unexpected_token("a name or a value")
        self._consume_token()
        return formulas.MISSING if keyword == "NULL" else formulas.BooleanLiteral(keyword == "TRUE")

    def _parse_temporal_literal(self, keyword: str) -> Constant:
        text = self._parse_string()
        constant = convert_constant(Constant.from_value(text), keyword.lower())
        if constant is None:
            fix = f"write it like {keyword} '{_TEMPORAL_EXAMPLES[keyword]}'"
            self._raise_error(f"{format_excerpt(text)} is not a valid {keyword.lower()}; {fix}")
        return constant

    def _parse_number(self) -> Constant:
        token = self._consume_token()
        if len(token) > _MAX_NUMBER_LENGTH or not math.isfinite(float(token)):
            self._raise_error(f"the number {format_excerpt(token)} is out of range")
        return Constant.from_value(int(token) if token.isdigit() else float(token))

    def _parse_call(self, name: str) -> Formula | Condition:
        function = name.upper()
        if function == "STR_CONTAINS":
            match self._parse_arguments():
                case (operand, Constant(str() as regex)):
                    return formulas.Matches(operand, regex)
            self._raise_error(f"invalid arguments for {name}; write str_contains(NAME, 'pattern')")
        if function in _REDUCERS:
            return self._parse_reduction(function)
        if function not in _FUNCTION_ARITIES:
            supported_names = (*_FUNCTION_ARITIES, *_REDUCERS)
            description = f"the function `{name}`"
            raise UnsupportedFeatureError(description, self._node.location, supported_names, name)
        arguments = self._parse_arguments()
        if len(arguments) != _FUNCTION_ARITIES[function]:
            expected = format_count(_FUNCTION_ARITIES[function], "argument")
            self._raise_error(f"{function} takes {expected}, got {len(arguments)}")
        return formulas.Call(function, arguments)

    def _parse_reduction(self, function: str) -> Formula:
        if not self._allow_reducers:
            self._raise_error(
                f"{function} is allowed only in an `aggregate`, and not inside another reducer"
            )
        self._expect_token("(")
        self._allow_reducers = False
        if function == "COUNT" and self._token.endswith(".*"):
            operand: Formula = self._resolve_name(self._consume_token(), self._node)
        else:
            operand = self._parse_value()
        self._allow_reducers = True
        self._expect_token(")")
        return formulas.Reduction(function, operand)

    def _parse_arguments(self) -> tuple[Formula, ...]:
        self._expect_token("(")
        self._adjust_depth(1)
        arguments = [self._parse_value()]
        while self._accept_token(","):
            arguments.append(self._parse_value())
        self._adjust_depth(-1)
        self._expect_token(")")
        return tuple(arguments)

    def _parse_string(self) -> str:
        if not _is_string_literal(self._token):
            self._raise_unexpected_token("a string in single quotes")
        return self._consume_token()[1:-1].replace("''", "'")

    def _consume_token(self) -> str:
        token = self._token
        self._token = next(self._remaining_tokens, _END_TOKEN)
        self._keyword = self._token.upper()
        return token

    def _accept_token(self, expected: str) -> bool:
        """Consume the next token if it is `expected`, in any case."""
        if self._keyword != expected:
            return False
        self._consume_token()
        return True

    def _expect_token(self, expected: str) -> None:
        if not self._accept_token(expected):
            self._raise_unexpected_token(f"`{expected}`")

    def _adjust_depth(self, delta: int) -> None:
        self._depth += delta
        if self._depth > limits.EXPRESSION_DEPTH:
            self._raise_error(f"nesting exceeds the maximum depth of {limits.EXPRESSION_DEPTH}")

    def _raise_unexpected_token(self, expected: str) -> NoReturn:
        token = self._token
        actual = _END_DESCRIPTION if token == _END_TOKEN else format_excerpt(token)
        reason = f"expected {expected}, got {actual}"
        if fix := _FIXES_BY_TOKEN.get(token.upper()):
            reason += f"; {fix}"
        elif expected == _END_DESCRIPTION and NAME_PATTERN.fullmatch(token):
            reason += "; a string needs single quotes inside the YAML quotes, as in \"'NOT DONE'\""
        self._raise_error(reason)

    def _raise_error(self, reason: str) -> NoReturn:
        raise make_input_error(
            f"cannot parse {format_excerpt(self._node.text)}: {reason}", self._node.location
        )


def _is_condition(expression: Formula | Condition) -> TypeIs[Condition]:
    return type(expression) in _CONDITION_CLASSES  # `isinstance` would try ten classes in turn


def _is_string_literal(token: str) -> bool:
    return len(token) > 1 and token[0] == "'"
