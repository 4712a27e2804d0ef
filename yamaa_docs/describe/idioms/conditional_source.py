"""A value that is carried forward only from the rows that meet a condition."""

from ...analysis.simplification.effects import is_driver_field
from ...analysis.simplification.nodes import InlinedVariable
from ...analysis.simplification.templates import expand_date_chain, is_always_missing
from ...model import operations as op
from ...model.dataset import RowTemplate
from ...model.formulas import Column, Constant, Field
from ...prose.tree import InlineContent, drop_article, flatten_content
from ..conditions import describe_filter
from ..context import RenderContext
from ..template_labels import join_template_links


def match_conditional_source(source: InlinedVariable, _context: RenderContext) -> op.Branch | None:
    """Match `X if C, else missing`, which is inlined only as the source of a carry-forward."""
    match source.expression:
        case op.Case((branch,), Constant(None)):
            return branch
    return None


def describe_conditional_source(branch: op.Branch, context: RenderContext) -> InlineContent:
    origin = _find_origin(branch.then, context)
    context = context.enter_other_rows()
    where_clause = describe_filter(branch.when, context)
    if origin is None:
        return t"{context.describe_expression(branch.then).content} (from rows{where_clause})"
    expression, templates = origin
    if isinstance(expression, Field):
        name: InlineContent = context.get_link(expression)
    else:
        # The phrase follows "the last non-missing", which has the article and the space.
        first, *rest = flatten_content(
            [drop_article(context.describe_expression(expression).content)]
        )
        name = [first.lstrip() if isinstance(first, str) else first, *rest]
    template_links = join_template_links(templates, "or", context)
    return t"{name} (from {template_links} rows{where_clause})"


def _find_origin(
    value: op.Expression, context: RenderContext
) -> tuple[op.Expression, list[RowTemplate]] | None:
    """Return the field or date chain that the working variable `value` is, and on which templates.

    On the other templates it must be missing. Its conversion must be that of the result.
    """
    dataset = context.dataset
    if not isinstance(value, Column) or value.name not in dataset.working_variables:
        return None
    templates_by_origin: dict[op.Expression, list[RowTemplate]] = {}
    for template in dataset.templates:
        derivation = template.get_derivation(dataset.variables[value.name])
        if derivation is None or derivation.unconvertible:
            return None
        expression = derivation.expression
        if is_always_missing(expression, template):
            continue
        origin = expand_date_chain(value, context.result_type, template, dataset)
        is_copy = isinstance(expression, Field) and is_driver_field(expression, template)
        if is_copy and value.type == context.result_type:
            origin = expression
        if origin is None:
            return None
        templates_by_origin.setdefault(origin, []).append(template)
    return templates_by_origin.popitem() if len(templates_by_origin) == 1 else None
