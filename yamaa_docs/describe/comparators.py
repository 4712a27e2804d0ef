"""Wording of comparison operators, and of the lowest and highest values."""

from typing import NamedTuple

from ..model.formulas import Constant, Formula, ValueType
from ..model.operations import Extreme
from ..prose.tree import InlineContent
from .values import is_temporal, is_text


class OrderWording(NamedTuple):
    """The wording of `<`, `<=`, `>` and `>=` for one kind of value."""

    copula: str
    relations: frozendict[str, str]
    """By operator, without the copula, which a second bound on the same subject omits."""

    def get_predicate(self, operator: str) -> str:
        return self.copula + self.relations[operator]


_NUMBER_ORDER = OrderWording(
    "is ", frozendict({"<": "below", "<=": "at most", ">": "above", ">=": "at least"})
)
_TIME_ORDER = OrderWording(
    "is ", frozendict({"<": "before", "<=": "on or before", ">": "after", ">=": "on or after"})
)
_TEXT_ORDER = OrderWording(
    "",
    frozendict(
        {
            "<": "sorts before",
            "<=": "equals or sorts before",
            ">": "sorts after",
            ">=": "equals or sorts after",
        }
    ),
)
_DEFINE_OPERATORS = frozendict(LT="<", LE="<=", GT=">", GE=">=")
NEGATED_COMPARATORS = frozenset({"NE", "NOTIN"})

# By (is temporal, is greatest): the comparative and the superlative.
_EXTREME_ADJECTIVES = frozendict(
    {
        (True, False): ("earlier", "earliest"),
        (True, True): ("later", "latest"),
        (False, False): ("smaller", "smallest"),
        (False, True): ("larger", "largest"),
    }
)


def get_order_wording(*operands: Formula) -> OrderWording:
    if any(map(is_temporal, operands)):
        return _TIME_ORDER
    if any(map(is_text, operands)):
        return _TEXT_ORDER
    return _NUMBER_ORDER


def describe_order_operator(operator: str, *operands: Formula) -> str:
    """Return the predicate for `operator` that suits the types of `operands`: "is before"."""
    return get_order_wording(*operands).get_predicate(operator)


def describe_range(low: InlineContent, high: InlineContent, *operands: Formula) -> InlineContent:
    """Return `from low to high`, which includes both ends. `operands` determine the order."""
    remark = " (as text)" if get_order_wording(*operands) is _TEXT_ORDER else None
    return t"from {low} to {high}{remark}"


def describe_comparator(comparator: str, value_count: int, value_type: ValueType) -> str:
    """Return the predicate for a Define-XML `comparator`: "is at most" for LE on a number."""
    if comparator in _DEFINE_OPERATORS:
        return describe_order_operator(_DEFINE_OPERATORS[comparator], Constant(None, value_type))
    if comparator not in NEGATED_COMPARATORS:
        return "is"
    if value_count > 1:
        return "is none of"
    return "is not"


def get_superlative(operand: Formula, is_greatest: bool) -> str:
    _, superlative = _EXTREME_ADJECTIVES[is_temporal(operand), is_greatest]
    return superlative


def get_extreme_adjective(extreme: Extreme) -> str:
    """Return an adjective such as "earlier" for two sources, or "largest" for three."""
    has_temporal_source = any(map(is_temporal, extreme.sources))
    comparative, superlative = _EXTREME_ADJECTIVES[has_temporal_source, extreme.greatest]
    if len(extreme.sources) == 2:
        return comparative
    return superlative
