"""The rows that a window spans, and the wording that all window operations share."""

from enum import Enum, auto

from ..model import operations as op
from ..model.formulas import Condition, Field, Reference, find_references
from ..prose.tree import InlineContent
from . import hooks
from .conditions import describe_filter
from .context import RenderContext
from .ordering import describe_order
from .phrases import Phrase
from .terms import STOP_THE_RUN, TEMPLATE


class WindowScope(Enum):
    """The rows that a window sees, depending on when it is evaluated."""

    UNAMBIGUOUS = auto()
    ALL_TEMPLATES = auto()
    SAME_TEMPLATE = auto()
    BEFORE_FILTER = auto()
    AFTER_FILTER = auto()


_SCOPE_REMARKS = frozendict(
    {
        WindowScope.SAME_TEMPLATE: t" (this {TEMPLATE} only)",
        WindowScope.BEFORE_FILTER: t" (this {TEMPLATE} only, before its condition)",
        WindowScope.AFTER_FILTER: t" (this {TEMPLATE} only, after its condition)",
    }
)


def get_window_scope(context: RenderContext) -> WindowScope:
    template = context.template
    if context.record_sources or template is None:
        return WindowScope.UNAMBIGUOUS
    if not context.in_row_phase:
        if len(context.dataset.templates) > 1:
            return WindowScope.ALL_TEMPLATES
        return WindowScope.UNAMBIGUOUS
    if template.filter and context.analysis.is_filtered_after_windows(template):
        return WindowScope.BEFORE_FILTER
    if len(context.dataset.templates) == 1:
        return WindowScope.UNAMBIGUOUS
    if template.filter is None:
        return WindowScope.SAME_TEMPLATE
    return WindowScope.AFTER_FILTER


def describe_window_scope(context: RenderContext) -> InlineContent:
    """Return the remark on which templates' rows a window spans, or None if it is unambiguous."""
    return _SCOPE_REMARKS.get(get_window_scope(context))


def describe_partition(
    noun: InlineContent,
    group_by: tuple[Reference, ...],
    condition: Condition | None,
    context: RenderContext,
) -> InlineContent:
    """Return `noun with the same USUBJID where AVAL is present`."""
    key_clause = t" with the same {context.reference_all(group_by)}" if group_by else None
    return t"{noun}{key_clause}{describe_filter(condition, context.enter_other_rows())}"


def describe_window_rows(window: op.Window, context: RenderContext) -> InlineContent:
    if idiomatic := context.apply_idiom(hooks.WINDOW_ROWS, window):
        return idiomatic
    scope = get_window_scope(context)
    is_restricted = window.group_by or window.filter or scope is not WindowScope.UNAMBIGUOUS
    determiner = "the" if is_restricted else "all"
    noun = t"{determiner} {context.row_noun}s{_SCOPE_REMARKS.get(scope)}"
    return describe_partition(noun, window.group_by, window.filter, context)


def find_ungrouped_fields(window: op.Window, context: RenderContext) -> list[Field]:
    """Return the driver's fields in the filter of `window` that the template does not group by."""
    template = context.template
    if not (template and template.group_by and context.in_row_phase) or context.record_sources:
        return []
    grouped_names = {key.name for key in template.group_by}
    return [
        node
        for node in find_references(window.filter)
        if isinstance(node, Field)
        and node.source == template.driver
        and node.name not in grouped_names
    ]


def describe_ungrouped_fields(window: op.Window, context: RenderContext) -> InlineContent:
    """Return the note on `find_ungrouped_fields`, or None if there are no such fields."""
    names = context.reference_all(find_ungrouped_fields(window, context))
    return names and (
        t"of {names}, a group takes its one non-missing value; two different values {STOP_THE_RUN}"
    )


def describe_group_clause(window: op.Window, context: RenderContext) -> InlineContent:
    """Return ` within USUBJID and PARAMCD`, with the remark on the templates that it spans."""
    group_clause = t" within {context.reference_all(window.group_by)}" if window.group_by else None
    return t"{group_clause}{describe_window_scope(context)}"


def describe_window_operation(
    value: InlineContent, window: op.Window, context: RenderContext
) -> Phrase:
    """Return `value within ..., ordered by ..., among rows where ...`."""
    order_clause = t", in {context.row_noun} order"
    if window.order:
        order_clause = t", ordered by {describe_order(window.order, context, window.filter)}"
    where_clause = describe_filter(window.filter, context.enter_other_rows())
    filter_clause = where_clause and t", among {context.row_noun}s{where_clause}"
    content = t"{value}{describe_group_clause(window, context)}{order_clause}{filter_clause}"
    return Phrase(content, [describe_ungrouped_fields(window, context)])
