"""Labels for the rows of row templates: their parameter code or, failing that, their id."""

from collections.abc import Sequence

from ..model.dataset import RowTemplate
from ..prose.tree import InlineContent, LinkSpan, join_with_conjunction
from .context import RenderContext


def get_template_labels(templates: Sequence[RowTemplate], context: RenderContext) -> list[LinkSpan]:
    """Return the labels that together denote exactly the rows of `templates`.

    A code alone is the label only if no other row can have it: `templates` includes every
    template that sets it, and no template takes its code from the data.
    """
    template_ids = {template.id for template in templates}
    labels: dict[str, LinkSpan] = {}
    for template in templates:
        label = context.links.get_template_link(template)
        if template.parameter and template.parameter[0] != context.target.name:
            peers = context.analysis.templates_by_parameter[template.parameter]
            code = get_code_link(template, context)
            if context.analysis.has_only_constant_codes:
                if all(peer.id in template_ids for peer in peers):
                    label = code
            elif len(peers) == 1:
                label = LinkSpan(f"{label.text} ({code.text})", label.target)
        labels.setdefault(label.text, label)
    return list(labels.values())


def get_code_link(template: RowTemplate, context: RenderContext) -> LinkSpan:
    """Return the quoted parameter code of `template`, which must have one, as a link to it."""
    assert template.parameter is not None
    target = context.links.get_target("template", template.id)
    return LinkSpan(f'"{template.parameter[1]}"', target)


def join_template_links(
    templates: Sequence[RowTemplate], conjunction: str, context: RenderContext
) -> InlineContent:
    links = [context.links.get_template_link(template) for template in templates]
    return join_with_conjunction(links, conjunction)
