"""The remarks that follow a text because of the names that it references."""

from collections.abc import Callable

from ..model.dataset import SELF
from ..prose.tree import Prose, build_note, build_notes, build_sentence
from .context import RenderContext
from .terms import TEMPLATES


def render_prose[*Arguments](
    context: RenderContext,
    describe: Callable[[*Arguments, RenderContext], Prose],
    *arguments: *Arguments,
) -> Prose:
    """Return `describe(*arguments, context)`, followed by the remarks that it logged."""
    return describe(*arguments, context) + flush_explanations(context)


def flush_explanations(context: RenderContext) -> Prose:
    """Return the remarks that were logged since the last call.

    They state only what the definition of a lookup cannot, because it depends on the reader.
    """
    log = context.log
    prose: Prose = ()
    for source, is_per_record in log.referenced_sources.items():
        lookup = context.dataset.lookups.get(source)
        if lookup is None:
            continue
        name = context.links.get_source_link(source)
        if is_per_record:
            prose += build_note(t"{name} is looked up for each record, on that record's values")
        elif lookup.source == SELF and context.in_row_phase:
            prose += build_sentence(t"here {name} sees only the rows of earlier {TEMPLATES}")
    log.referenced_sources.clear()
    if log.deferred_notes:
        prose += tuple(dict.fromkeys(build_notes(log.deferred_notes)))
        log.deferred_notes.clear()
    return prose
