"""The join of an input: which of its records a row reads."""

from ..model.dataset import Input
from ..prose.plain_text import render_plain_text
from ..prose.tree import (
    InlineContent,
    Prose,
    build_fragment,
    build_note,
    build_sentence,
    join_with_conjunction,
)
from .context import RenderContext
from .record_matching import describe_match_criteria, get_join_match
from .terms import STOPS_THE_RUN, TEMPLATE


def describe_join(source: Input, context: RenderContext) -> Prose:
    """Describe the key of `source`, and the reads that take its values from a driver's record."""
    criteria = _describe_key(source, context)
    exceptions = _find_row_phase_keys(source, context)
    if len(exceptions) == 1 and not _has_default_key_reader(source, context):
        criteria, exceptions = exceptions[0][0], []
    drivers = {template.driver for template in context.dataset.templates}
    if source.name in drivers:
        own_rows = "a row made from it reads its own record"
        prose = build_sentence(t"{own_rows}; any other row matches the records{criteria}")
    else:
        prose = build_sentence(t"a row matches the records{criteria}")
    for row_phase_criteria, readers in exceptions:
        names = join_with_conjunction(readers)
        prose += build_sentence(t"for {names}, it instead matches those{row_phase_criteria}")
    if source.require_match:
        prose += build_note(t"reading a field with no match {STOPS_THE_RUN}")
    return prose


def _describe_key(source: Input, context: RenderContext) -> InlineContent:
    match = get_join_match(source.name, context)
    return describe_match_criteria(source.name, match, None, None, context)


def _find_row_phase_keys(
    source: Input, context: RenderContext
) -> list[tuple[InlineContent, list[InlineContent]]]:
    """Return each key that differs from the default in the row phase, with the readers using it."""
    default_text = _render_text(_describe_key(source, context))
    readers_by_text: dict[str, tuple[InlineContent, list[InlineContent]]] = {}
    templates = context.dataset.templates
    for template in templates:
        names = context.analysis.get_row_phase_readers(template).get(source.name)
        if not names:
            continue
        criteria = _describe_key(source, context._replace(template=template, in_row_phase=True))
        text = _render_text(criteria)
        if text == default_text:
            continue
        template_link = context.links.get_template_link(template)
        links = [
            context.links.get_variable_link(name) if name else "the condition" for name in names
        ]
        scope = t" of {TEMPLATE} {template_link}" if len(templates) > 1 or None in names else None
        readers = readers_by_text.setdefault(text, (criteria, []))[1]
        readers.append(t"{join_with_conjunction(links)}{scope}")
    return list(readers_by_text.values())


def _has_default_key_reader(source: Input, context: RenderContext) -> bool:
    """Return whether any read of `source` matches the key with the variables of the row."""
    analysis = context.analysis
    default_text = _render_text(_describe_key(source, context))
    for template in context.dataset.templates:
        if template.driver == source.name:
            continue
        row_phase_readers = analysis.get_row_phase_readers(template).get(source.name, [])
        row_phase_names = analysis.get_row_phase_names(template)
        if any(name not in row_phase_names for name in analysis.join_readers.get(source.name, ())):
            return True
        row_phase_context = context._replace(template=template, in_row_phase=True)
        if row_phase_readers and _render_text(_describe_key(source, row_phase_context)) == (
            default_text
        ):
            return True
    return False


def _render_text(content: InlineContent) -> str:
    return render_plain_text(build_fragment(content))
