"""A test that a row is number 1 in some order, described as how that row is selected."""

from typing import NamedTuple

from ...analysis.boolean_logic import split_conjuncts
from ...analysis.simplification.nodes import InlinedVariable
from ...model import operations as op
from ...model.formulas import Comparison, Condition, Constant
from ...prose.tree import InlineContent, contains_list, flatten_content
from ..context import RenderContext
from ..hooks import BinaryChoice
from ..ordering import describe_missing_ranks, describe_preference
from ..phrases import Phrase, RenderedCondition
from ..window_scopes import describe_ungrouped_fields, describe_window_rows

type Numbering = op.Rank | op.RowNumber


class FirstRowChoice(NamedTuple):
    """`"Y" if SEQ is 1`, where SEQ is inlined."""

    choice: BinaryChoice
    numbering: Numbering


def match_first_row_test(condition: Condition, _context: RenderContext) -> Numbering | None:
    match condition:
        case Comparison(
            "=", InlinedVariable(expression=op.Rank() | op.RowNumber() as numbering), Constant(1)
        ):
            return numbering
    return None


def describe_first_row_test(numbering: Numbering, context: RenderContext) -> RenderedCondition:
    selection, scope, notes = _describe_selection(numbering, "a", context)
    context.log.deferred_notes += filter(None, notes)
    # The parentheses keep the window's filter apart from any condition that follows.
    if contains_list(scope):
        return RenderedCondition(t"this is {selection}, among {scope}", has_and=True, has_or=True)
    window_filter = numbering.window.filter
    test_count = 1 + len(split_conjuncts(window_filter)) if window_filter else 1
    has_parentheses = any(type(leaf) is str and "(" in leaf for leaf in flatten_content([scope]))
    return RenderedCondition(
        t"this is {selection} (among {scope})",
        depth=int(has_parentheses),
        test_count=test_count,
        list_item=t"this is {selection}, among {scope}",
    )


def match_first_row_choice(choice: BinaryChoice, context: RenderContext) -> FirstRowChoice | None:
    numbering = match_first_row_test(choice.condition, context)
    return FirstRowChoice(choice, numbering) if numbering else None


def describe_first_row_choice(first_row: FirstRowChoice, context: RenderContext) -> Phrase:
    choice = first_row.choice
    selection, scope, notes = _describe_selection(first_row.numbering, "every", context)
    content = t"{choice.if_true} on {selection}, among {scope}; otherwise {choice.otherwise}"
    return Phrase(content, notes)


def _describe_selection(
    numbering: Numbering, rank_determiner: str, context: RenderContext
) -> tuple[InlineContent, InlineContent, list[InlineContent]]:
    """Return the rows that `numbering` gives the number 1, the rows that it spans, and notes."""
    window = numbering.window
    determiner = rank_determiner if isinstance(numbering, op.Rank) else "the"
    preference = describe_preference(window.order, "first", window.filter, context)
    notes = [
        *describe_missing_ranks(window.order, "first", window.filter, context),
        describe_ungrouped_fields(window, context),
    ]
    return t"{determiner} row with {preference}", describe_window_rows(window, context), notes
