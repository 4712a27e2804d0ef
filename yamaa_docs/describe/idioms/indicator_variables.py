"""Working variables that only indicate a row's template."""

from typing import NamedTuple

from ...analysis.boolean_logic import split_conjuncts
from ...analysis.simplification.templates import find_selected_templates, specialize_expression
from ...model import operations as op
from ...model.dataset import RowTemplate, Variable
from ...model.formulas import AllOf, Condition, Reference
from ...prose.tree import InlineContent
from ..context import RenderContext
from ..hooks import RuleRequest
from ..phrases import RenderedCondition, RenderedRule
from ..template_labels import join_template_links
from ..terms import TEMPLATE
from ..variables import render_template_rule
from ..window_scopes import WindowScope, describe_partition, get_window_scope


class TemplateIndicator(NamedTuple):
    """A test of a working variable that each template sets to a constant."""

    templates: list[RowTemplate]


def match_template_indicator(
    condition: Condition, context: RenderContext
) -> TemplateIndicator | None:
    templates = find_selected_templates(condition, context.dataset)
    if not templates:
        return None
    return TemplateIndicator(templates)


def describe_template_indicator(
    indicator: TemplateIndicator, context: RenderContext
) -> RenderedCondition:
    subject = "this row" if context.record_sources else "the row"
    names = join_template_links(indicator.templates, "or", context)
    has_or = len(indicator.templates) > 1
    return RenderedCondition(t"{subject} comes from {TEMPLATE} {names}", has_or=has_or)


class TemplateWindow(NamedTuple):
    """A window whose filter tests a template indicator."""

    templates: list[RowTemplate]
    group_by: tuple[Reference, ...]
    remaining_filter: Condition | None


def match_template_window(window: op.Window, context: RenderContext) -> TemplateWindow | None:
    if not window.filter or get_window_scope(context) is not WindowScope.ALL_TEMPLATES:
        return None
    conjuncts = split_conjuncts(window.filter)
    for conjunct in conjuncts:
        if templates := find_selected_templates(conjunct, context.dataset):
            others = tuple(other for other in conjuncts if other is not conjunct)
            return TemplateWindow(templates, window.group_by, AllOf(others) if others else None)
    return None


def describe_template_window(window: TemplateWindow, context: RenderContext) -> InlineContent:
    rows = t"the rows of {TEMPLATE} {join_template_links(window.templates, 'or', context)}"
    return describe_partition(rows, window.group_by, window.remaining_filter, context)


class TemplateBranches(NamedTuple):
    """A variable with `case` branches that test a template indicator."""

    variable: Variable
    expressions: list[tuple[RowTemplate, op.Expression | None]]
    """For each template, the variable's expression without those branches."""
    terse: bool


def match_template_branches(
    request: RuleRequest, context: RenderContext
) -> TemplateBranches | None:
    if request.variable.name not in context.analysis.template_branching_names:
        return None
    expressions = [
        (template, specialize_expression(request.variable, template, context.dataset))
        for template in request.templates
    ]
    return TemplateBranches(request.variable, expressions, request.terse)


def describe_template_branches(
    branches: TemplateBranches, context: RenderContext
) -> list[RenderedRule]:
    return [
        render_template_rule(branches.variable, template, branches.terse, context, expression)
        for template, expression in branches.expressions
    ]
