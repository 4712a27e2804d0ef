"""Terms that presuppose the yamaa engine, with their equivalents for a regulatory reviewer."""

from ..prose.tree import LineBlock, ListBlock, MarkedText, Prose, Span


class EngineTerm(MarkedText):
    """A term that a submitted method replaces. Create one only with `_define_term`."""


_SUBMISSION_TEXTS: dict[str, str] = {}


def _define_term(text: str, submission_text: str) -> EngineTerm:
    _SUBMISSION_TEXTS[text] = submission_text
    return EngineTerm(text)


STOPS_THE_RUN = _define_term("stops the run", "is an error")
STOP_THE_RUN = _define_term("stop the run", "are an error")
CAN_STOP_THE_RUN = _define_term("can still stop the run", "can still cause an error")
THE_RUN_STOPS = _define_term("the run stops", "it is an error")
THE_RUN_GOES_ON = _define_term("the run goes on", "that is no error")
TEMPLATE = _define_term("template", "row set")
TEMPLATES = _define_term("templates", "row sets")
ROW_TEMPLATE = _define_term("row template", "row set")
TEMPLATE_LABEL = _define_term("Template", "Row set")
ROW_TEMPLATES_TOPIC = _define_term("Row templates", "Row sets")
SET_BY_TEMPLATE = _define_term("as set by the row's template", "depending on the row set")


def select_submission_terms(prose: Prose) -> Prose:
    """Return `prose` with each `EngineTerm` replaced by its equivalent."""
    blocks: list[LineBlock | ListBlock] = []
    for block in prose:
        if isinstance(block, ListBlock):
            items = tuple(map(select_submission_terms, block.items))
            blocks.append(ListBlock(items, block.numbered))
        elif EngineTerm in map(type, block.spans):
            blocks.append(LineBlock(tuple(map(_select_term, block.spans)), block.is_note))
        else:
            blocks.append(block)
    return tuple(blocks)


def _select_term(span: Span) -> Span:
    if type(span) is not EngineTerm:
        return span
    if span in _SUBMISSION_TEXTS:
        return _SUBMISSION_TEXTS[span]
    # The term has been capitalised, because it starts a sentence.
    return _SUBMISSION_TEXTS[span.lower()].capitalize()
