"""Operations that choose among values: recodes, decodes, bands, the first and the extreme."""

from itertools import pairwise

from ...model import operations as op
from ...model.formulas import MISSING, Constant, Reference
from ...prose.tree import (
    THE,
    InlineContent,
    LinkSpan,
    ListBlock,
    build_fragment,
    join_with_separator,
)
from ..comparators import get_extreme_adjective
from ..context import RenderContext
from ..handlers import (
    apply_handler,
    apply_missing_handler,
    describe_handler_note,
    get_handler_result,
    is_source_present,
)
from ..phrases import Phrase
from ..record_reads import describe_operand
from ..values import describe_number, describe_text_order, quote_text

_MAX_INLINE_ENTRIES = 3


def describe_recode(recode: op.Recode, context: RenderContext) -> Phrase:
    source = describe_operand(recode.source, context)
    entries: list[InlineContent] = []
    notes: list[InlineContent] = []
    table = context.links.get_recode_link(recode)
    if table is None:
        entries += [
            t"{quote_text(key)} → {context.describe_result(value)}"
            for key, value in recode.pairs.items()
        ]
    entries += _describe_handler_entries(recode, context)
    if recode.unmapped and not get_handler_result(recode.unmapped, context):
        condition = t"{source.content} is not listed"
        notes.append(describe_handler_note(condition, recode.unmapped, context))
    case_clause = None if recode.case_sensitive else ", ignoring case"
    content = t"{source.content} recoded"
    if table:
        separator = "; " if entries else None
        exceptions = join_with_separator(entries, "; ")
        content = t"{content} by table {table}{case_clause}{separator}{exceptions}"
    else:
        content = t"{content}{case_clause}:{_join_entries(entries or ['no value is listed'])}"
    return Phrase(content, [*notes, *source.notes], source.details)


def _describe_handler_entries(recode: op.Recode, context: RenderContext) -> list[InlineContent]:
    """Return the entries for unlisted and missing values, where they have a result."""
    result = get_handler_result(recode.unmapped, context)
    if result is None:
        return _describe_missing_entry(recode, context)
    if is_source_present(recode.source, context):
        return [t"any other value → {result}"]
    if recode.missing == recode.unmapped:
        return [t"any other value, or missing → {result}"]
    return [t"any other non-missing value → {result}", *_describe_missing_entry(recode, context)]


def _describe_missing_entry(
    operation: op.Recode | op.Cut, context: RenderContext
) -> list[InlineContent]:
    """Return the entry for a missing source, unless that is impossible or gives missing."""
    if operation.missing == MISSING or is_source_present(operation.source, context):
        return []
    return [t"missing → {context.describe_result(operation.missing)}"]


def _join_entries(entries: list[InlineContent]) -> InlineContent:
    """Return the text after a colon: `entries` in the sentence if few, or else one per line."""
    if len(entries) > _MAX_INLINE_ENTRIES:
        return ListBlock(tuple(build_fragment(entry) for entry in entries))
    return [" ", join_with_separator(entries, "; ")]


def describe_decode(decode: op.Decode, context: RenderContext) -> Phrase:
    source = describe_operand(decode.source, context)
    notes = [*source.notes]
    if codelist := context.analysis.study.project.codelists.get(decode.codelist):
        name = LinkSpan(codelist.name, context.links.get_target("codelist", decode.codelist))
    else:
        name = LinkSpan(decode.codelist, None)
        notes.append(t"no project file here declares the codelist {name}")
    content = t"{THE} decode of {source.content} in codelist {name}"
    phrase = Phrase(content, notes, source.details)
    unlisted = t"{source.content} is present but not listed"
    phrase = apply_handler(phrase, unlisted, decode.unmapped, context)
    return apply_missing_handler(phrase, decode.source, source.content, decode.missing, context)


def describe_cut(cut: op.Cut, context: RenderContext) -> Phrase:
    source = describe_operand(cut.source, context)
    entries: list[InlineContent] = []
    edges = pairwise([None, *map(describe_number, cut.breaks), None])
    for label, (lower, upper) in zip(cut.labels, edges, strict=False):
        result = context.describe_result(Constant.from_value(label))
        entries.append(t"{_describe_band(lower, upper, cut.closed == 'left')} → {result}")
    entries += _describe_missing_entry(cut, context)
    content = t"{source.content} grouped:{_join_entries(entries)}"
    return Phrase(content, source.notes, source.details)


def _describe_band(
    lower: InlineContent, upper: InlineContent, includes_lower: bool
) -> InlineContent:
    if lower is None:
        return t"below {upper}" if includes_lower else t"at most {upper}"
    if upper is None:
        return t"at least {lower}" if includes_lower else t"above {lower}"
    return t"{lower} to below {upper}" if includes_lower else t"above {lower}, up to {upper}"


def describe_first_available(operation: op.FirstAvailable, context: RenderContext) -> Phrase:
    sources = operation.sources
    if len(sources) == 1:
        source = describe_operand(sources[0], context)
        return apply_missing_handler(source, sources[0], "it", operation.missing, context)
    bare_names = [source for source in sources if isinstance(source, Reference)]
    if len(bare_names) == len(sources):
        phrase = Phrase(t"{THE} first non-missing of {context.reference_all(bare_names)}")
    else:
        phrases = map(context.enter_operand().describe_expression, sources)
        items = ListBlock(tuple(phrase.build_prose() for phrase in phrases), numbered=True)
        phrase = Phrase(t"{THE} first non-missing of:{items}")
    if operation.missing == MISSING:
        return phrase
    condition = "both are missing" if len(sources) == 2 else "all are missing"
    return apply_handler(phrase, condition, operation.missing, context)


def describe_extreme(extreme: op.Extreme, context: RenderContext) -> Phrase:
    adjective = get_extreme_adjective(extreme)
    names = t"{context.reference_all(extreme.sources)}{describe_text_order(*extreme.sources)}"
    return Phrase(t"{THE} {adjective} of {names}, skipping missing values")
