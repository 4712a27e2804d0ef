"""The ranges of an operation's arguments, and the arguments that require or exclude each other."""

from collections.abc import Iterator
from itertools import pairwise

from ...model import operations as op
from ...model.dataset import Lookup
from .conversions import check_conversion
from .rules import NodeCheck, Rule, Violation, format_operand

_MINIMUMS: dict[type, dict[str, int]] = {
    op.Substring: {"start": 1, "length": 1, "piece": 1},
    op.Pad: {"width": 1},
    op.DecimalText: {"decimals": 0, "width": 1},
}
_ORDERED_WINDOW_KEYWORDS: dict[type, str] = {
    op.RowNumber: "row_number",
    op.Rank: "rank",
    op.RowValue: "row_value",
    op.CarryForward: "locf",
}
_DATE_COMPONENTS = ("year", "month", "day", "hour", "minute", "second")


def _check_minimums(node: object, _rule: Rule) -> Iterator[Violation]:
    for name, minimum in _MINIMUMS[type(node)].items():
        value = getattr(node, name)
        if value is not None and value < minimum:
            yield Violation(f"`{name}` cannot be {value}", f"make it {minimum} or more")


def _check_window_order(node: op.WindowOperation, _rule: Rule) -> Iterator[Violation]:
    if not node.window.order:
        cause = f"`{_ORDERED_WINDOW_KEYWORDS[type(node)]}` has no sort order"
        yield Violation(cause, "add `order_by` to its `window`")


def _check_baseline_order(node: op.BaselineFlag, _rule: Rule) -> Iterator[Violation]:
    order = node.window.order
    if order and (order[0].variable != node.date or order[0].descending):
        date = format_operand(node.date)
        cause = f"the sort order of `baseline_flag` does not begin with {date} ascending"
        yield Violation(cause, f"make {date} the first term of `order_by`")


def _check_flag(node: op.Flag, _rule: Rule) -> Iterator[Violation]:
    if node.lacks_missing_handler:
        cause = "`flag` has a `false_value`, but no value for a condition that is undecided"
        yield Violation(cause, "add `missing`, which may be null")


def _check_recode(node: op.Recode, _rule: Rule) -> Iterator[Violation]:
    if node.case_sensitive:
        return
    keys_by_folded_key: dict[bytes, str] = {}
    for key in node.pairs:
        first_key = keys_by_folded_key.setdefault(key.encode().upper(), key)  # folds only ASCII
        if first_key != key:
            cause = f'`mapping` ignores case, but lists both "{first_key}" and "{key}"'
            yield Violation(cause, "remove one of them")


def _check_letter_case(node: op.LetterCase, _rule: Rule) -> Iterator[Violation]:
    if node.delimiters is not None and node.to != "proper":
        cause = f"`delimiters` does not apply to {node.to} case"
        yield Violation(cause, "remove it, or write `to: proper`")


def _check_impute(node: op.Impute, _rule: Rule) -> Iterator[Violation]:
    if node.month is not None and node.day is None:
        yield Violation("`impute` has a `month` but no `day`", "add `day`")
    if isinstance(node.day, int) and not 1 <= node.day <= 31:
        yield Violation(f"`day` cannot be {node.day}", "write 1 to 31, first or last")


def _check_iso_text(node: op.IsoText, _rule: Rule) -> Iterator[Violation]:
    if node.placeholders:
        return
    names = {name for name, _ in node.parts}
    for coarser, finer in pairwise(_DATE_COMPONENTS):
        if finer in names and coarser not in names:
            yield Violation(f"`dtc` has `{finer}` but no `{coarser}`", f"add `{coarser}`")


def _check_date_forms(node: op.DateText, _rule: Rule) -> Iterator[Violation]:
    if len(set(node.forms)) < len(node.forms):
        yield Violation("`forms` lists a date form twice", "remove the duplicate")
    if {"mdy_slash", "dmy_slash"} <= set(node.forms):
        yield Violation("the date forms mdy_slash and dmy_slash are ambiguous", "remove one")


def _check_selection(node: op.Selection, _rule: Rule) -> Iterator[Violation]:
    if node.absent and node.require_match:
        yield Violation("`absent` contradicts `require_match`", "remove one of them")
    if node.nearest and node.order:
        yield Violation("`nearest` and `order_by` both select the record", "remove one of them")


def _check_step(node: op.RecordStep, _rule: Rule) -> Iterator[Violation]:
    if node.type:
        yield from check_conversion(node.derivation, node.name, node.type)


def _check_inner_join(node: Lookup, _rule: Rule) -> Iterator[Violation]:
    if node.paired_with and node.match is None:
        yield Violation(f"the join with {node.paired_with} has no key", "add `key`")


NODE_CHECKS: dict[type, NodeCheck] = {
    **dict.fromkeys(_MINIMUMS, _check_minimums),
    **dict.fromkeys(_ORDERED_WINDOW_KEYWORDS, _check_window_order),
    op.BaselineFlag: _check_baseline_order,
    op.Flag: _check_flag,
    op.Recode: _check_recode,
    op.LetterCase: _check_letter_case,
    op.Impute: _check_impute,
    op.IsoText: _check_iso_text,
    op.DateText: _check_date_forms,
    op.Selection: _check_selection,
    op.RecordStep: _check_step,
    Lookup: _check_inner_join,
}
