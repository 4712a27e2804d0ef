"""A variable's rule: one text for all rows, or one for each group of row templates."""

import copy

from ..model import operations as op
from ..model.dataset import RowTemplate, Variable
from ..model.formulas import MISSING
from ..prose.tree import Prose, build_sentence, join_with_conjunction
from . import hooks
from .context import RenderContext
from .derivations import describe_derivation, has_terse_form
from .join_notes import render_prose
from .phrases import RenderedRule
from .rule_lists import LabelledRule, build_rule_list
from .template_labels import get_code_link, get_template_labels
from .terms import SET_BY_TEMPLATE

_MIN_OTHER_ROWS_LABELS = 3
"""The rule that has the most labels, and at least this many, is labelled "Other rows"."""

type _TemplatesByRule = dict[RenderedRule, list[RowTemplate]]


def describe_variable_rule(
    variable: Variable, templates: tuple[RowTemplate, ...], terse: bool, context: RenderContext
) -> Prose:
    """Describe `variable` on the rows of `templates`, which is empty if the dataset has none."""
    if not templates:
        if variable.derivation is None:
            return ()
        return describe_derivation(variable.derivation, variable.type, terse, context)
    # The lines of a list are terse. Predicting whether there is a list avoids most second passes.
    derivations = [template.get_derivation(variable) for template in templates]
    expects_list = derivations.count(derivations[0]) < len(derivations)
    request = hooks.RuleRequest(variable, templates, terse or expects_list)
    templates_by_rule = _group_templates(request, context)
    is_list = len(templates_by_rule) > 1
    if not terse and is_list != expects_list:
        templates_by_rule = _group_templates(request._replace(terse=is_list), context)
    if len(templates_by_rule) == 1:
        return next(iter(templates_by_rule)).prose
    return _describe_by_template(variable, templates_by_rule, context)


def _group_templates(request: hooks.RuleRequest, context: RenderContext) -> _TemplatesByRule:
    rules = context.apply_idiom(hooks.TEMPLATE_RULES, request) or _render_rules(request, context)
    templates_by_rule: _TemplatesByRule = {}
    for template, rule in zip(request.templates, rules, strict=True):
        templates_by_rule.setdefault(rule, []).append(template)
    return templates_by_rule


def _describe_by_template(
    variable: Variable, templates_by_rule: _TemplatesByRule, context: RenderContext
) -> Prose:
    is_working = variable.name in context.dataset.working_variables
    omits_missing = is_working and any(rule.is_missing for rule in templates_by_rule)
    coded_rules = {
        rule: get_code_link(templates[0], context)
        for rule, templates in templates_by_rule.items()
        if not is_working and all(_is_code_variable(variable, template) for template in templates)
    }
    if len(coded_rules) < 2:
        coded_rules = {}
    rules = [
        LabelledRule(get_template_labels(templates, context), rule.prose)
        for rule, templates in templates_by_rule.items()
        if rule not in coded_rules and not (is_working and rule.is_missing)
    ]
    if coded_rules:
        codes = join_with_conjunction(list(coded_rules.values()), "or")
        prose = build_sentence(t"{codes}, {SET_BY_TEMPLATE}")
        return build_rule_list(rules, prose) if rules else prose
    if omits_missing:
        return build_rule_list(rules)
    most_common = max(rules, key=lambda rule: len(rule.labels))
    if len(most_common.labels) < _MIN_OTHER_ROWS_LABELS:
        return build_rule_list(rules)
    return build_rule_list([rule for rule in rules if rule is not most_common], most_common.prose)


def _is_code_variable(variable: Variable, template: RowTemplate) -> bool:
    """Return whether `variable` holds the parameter code of `template`, without a conversion."""
    parameter = template.parameter
    return parameter is not None and parameter[0] == variable.name and variable.type == "str"


def render_template_rule(
    variable: Variable,
    template: RowTemplate,
    terse: bool,
    context: RenderContext,
    template_expression: op.Expression | None = None,
) -> RenderedRule:
    """Render the rule of `variable` on the rows of `template`, with its own explanations.

    `template_expression` replaces the derivation's expression with one specific to `template`.
    """
    derivation = template.get_derivation(variable)
    if derivation is None:
        return RenderedRule(())
    in_row_phase = variable.name in context.analysis.get_row_phase_names(template)
    if template_expression:
        derivation = copy.replace(derivation, expression=template_expression)
    rule_context = context.environment.create_context(context.target, template, in_row_phase)
    prose = render_prose(rule_context, describe_derivation, derivation, variable.type, terse)
    has_notes = len(prose) > 1
    return RenderedRule(prose, not has_notes and _is_missing_constant(derivation.expression))


def _render_rules(request: hooks.RuleRequest, context: RenderContext) -> list[RenderedRule]:
    """Return one rule for each template of `request`."""
    variable, templates, terse = request
    rules = []
    shared_rules: dict[tuple[str, bool], RenderedRule] = {}
    for template in templates:
        if variable.name in context.analysis.get_row_phase_names(template):
            rules.append(_get_template_rule(variable, template, terse, context))
            continue
        # After row construction, a rule depends only on the driver and on whether it is grouped.
        key = (template.driver, bool(template.group_by))
        if key not in shared_rules:
            shared_rules[key] = _get_template_rule(variable, template, terse, context)
        rules.append(shared_rules[key])
    return rules


def _get_template_rule(
    variable: Variable, template: RowTemplate, terse: bool, context: RenderContext
) -> RenderedRule:
    """Return the cached rule, which the sheets and the value-level methods both need."""
    derivation = template.get_derivation(variable)
    terse = terse and derivation is not None and has_terse_form(derivation)
    rules = context.environment.template_rules.setdefault((variable.name, terse), {})
    if template.id not in rules:
        rules[template.id] = render_template_rule(variable, template, terse, context)
    return rules[template.id]


def _is_missing_constant(expression: op.Expression) -> bool:
    if isinstance(expression, op.Case):
        branches, otherwise = expression.get_reachable_branches()
        return not branches and _is_missing_constant(otherwise)
    return expression == MISSING
