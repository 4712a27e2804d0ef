"""The prose tree, from which each output format renders links and lists in its own way."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from string.templatelib import Interpolation, Template
from typing import Any, Literal, NamedTuple

LinkKind = Literal[
    "variable",
    "input",
    "lookup",
    "template",
    "codelist",
    "recode",
    "check",
    "value_level",
    "issue",
    "examples",
]


class LinkTarget(NamedTuple):
    """The row of a dataset's sheets that defines a name."""

    dataset: str
    kind: LinkKind
    name: str


@dataclass(frozen=True, slots=True)
class LinkSpan:
    """A name, linked to its definition unless `target` is None."""

    text: str
    target: LinkTarget | None

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        # The generated `__getstate__` inspects the fields of each instance, which is slow.
        return LinkSpan, (self.text, self.target)


@dataclass(frozen=True, slots=True)
class ValueSpan:
    """A constant, with its quotes if it is text."""

    text: str

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return ValueSpan, (self.text,)


@dataclass(frozen=True, slots=True)
class PatternSpan:
    """A regular expression, verbatim."""

    text: str


class CasePreservedText(str):
    """Text that is not capitalised at the start of a sentence."""


class MarkedText(str):
    """Text that stays a separate span, so that code can find it by type. It renders as any text."""


class DefiniteArticle(MarkedText):
    """Marks a sentence as a noun phrase, which `prefix_subject` can complete with "is"."""


class UnsupportedMarker(MarkedText):
    """Marks the statement that a part of the spec is not described."""


class LabelSeparator(MarkedText):
    """Marks the end of a label, which the details of a list item repeat."""


THE = DefiniteArticle("the")
"""Use this for the article at the start of an operation's description."""

Span = str | LinkSpan | ValueSpan | PatternSpan


class LineBlock(NamedTuple):
    spans: tuple[Span, ...]
    is_note: bool = False


class ListBlock(NamedTuple):
    items: tuple[Prose, ...]
    numbered: bool = False


Prose = tuple[LineBlock | ListBlock, ...]

type InlineContent = Span | ListBlock | Template | Sequence[InlineContent] | None
"""Part of a sentence. Sequences and t-strings nest freely, and None renders as nothing.

A t-string may also interpolate an `int`. Conversions and format specifications are ignored.
"""

_LEAF_TYPES = frozenset({str, LinkSpan, ValueSpan, PatternSpan, ListBlock})


def build_sentence(*contents: InlineContent, is_note: bool = False, terminator: str = ".") -> Prose:
    """Build a sentence from `contents`. A list ends the line, and the rest starts a new one."""
    blocks: list[LineBlock | ListBlock] = []
    spans: list[Span] = []
    for leaf in flatten_content(contents):
        if type(leaf) is str and spans and type(spans[-1]) is str:
            spans[-1] += leaf
        elif isinstance(leaf, ListBlock):
            if spans:
                blocks.append(LineBlock(tuple(spans), is_note))
            blocks.append(leaf)
            spans = []
        elif spans or not isinstance(leaf, str):
            spans.append(leaf)
        elif first_span := _format_first_span(leaf):
            spans.append(first_span)
    if not spans:
        return tuple(blocks)
    if type(spans[-1]) is str:
        if not spans[-1].endswith(terminator):
            spans[-1] += terminator
    elif terminator:
        spans.append(terminator)
    blocks.append(LineBlock(tuple(spans), is_note))
    return tuple(blocks)


def _format_first_span(text: str) -> str:
    """Return `text` capitalised, without the punctuation that joined it to a preceding list."""
    if isinstance(text, CasePreservedText):
        return str(text)
    stripped = text.lstrip(",;.: ")
    return type(text)(stripped[:1].upper() + stripped[1:])


def drop_article(content: InlineContent) -> InlineContent:
    """Return `content` without a leading `THE`, for a rule that starts with it."""
    leaves = flatten_content([content])
    if leaves and isinstance(leaves[0], DefiniteArticle):
        return leaves[1:]
    return leaves


def build_note(*contents: InlineContent) -> Prose:
    """Build one note: a sentence that states an exception to the preceding one."""
    return build_sentence(*contents, is_note=True)


def build_notes(contents: Iterable[InlineContent]) -> Prose:
    """Build one note for each non-empty item of `contents`."""
    return tuple([*build_sentence(content, is_note=True) for content in contents if content])


def build_fragment(*contents: InlineContent) -> Prose:
    """Build text without a full stop, for a cell or a list item."""
    return build_sentence(*contents, terminator="")


def append_full_stop(prose: Prose) -> Prose:
    """Append a full stop to the fragment `prose`, so that a note can follow it."""
    last_block = prose[-1]
    if isinstance(last_block, ListBlock):
        return prose
    return (*prose[:-1], *build_sentence(last_block.spans, is_note=last_block.is_note))


def prefix_label(label: InlineContent, prose: Prose) -> Prose:
    """Return `label: prose`, where `prose` keeps its initial capital."""
    spans = [leaf for leaf in flatten_content([label]) if not isinstance(leaf, ListBlock)]
    if prose and isinstance(first_line := prose[0], LineBlock):
        separator = LabelSeparator(": ")
        return (LineBlock((*spans, separator, *first_line.spans), first_line.is_note), *prose[1:])
    return (LineBlock((*spans, LabelSeparator(":"))), *prose)


def prefix_subject(subject: InlineContent, rule: Prose) -> Prose:
    """Return `subject is rule` if `rule` starts with `THE`, a name or a value.

    Otherwise return `subject: rule`.
    """
    match rule:
        case (LineBlock((DefiniteArticle(), *spans), False), *other_blocks):
            return (*build_fragment(t"{subject} is {THE}{spans}"), *other_blocks)
        case (LineBlock((LinkSpan() | ValueSpan(), *_) as first_spans, False), *other_blocks):
            return (*build_fragment(t"{subject} is {first_spans}"), *other_blocks)
    return prefix_label(collect_spans(build_fragment(subject)), rule)


def join_with_conjunction(
    items: Sequence[InlineContent], conjunction: str = "and"
) -> InlineContent:
    """Join `items` as `A`, `A and B` or `A, B and C`. The result is empty if `items` is."""
    if len(items) < 2:
        return list(items)
    return [join_with_separator(items[:-1], ", "), f" {conjunction} ", items[-1]]


def join_truncated(names: Sequence[str], max_count: int) -> str:
    """Join `names` as `A, B and 3 more`, keeping the first `max_count`.

    A single excess name is listed, because "1 more" would be no shorter.
    """
    omitted_count = len(names) - max_count
    if omitted_count > 1:
        names = [*names[:max_count], f"{omitted_count} more"]
    return "".join(map(str, flatten_content([join_with_conjunction(names)])))


def join_with_separator(items: Iterable[InlineContent], separator: str) -> InlineContent:
    """Join `items` with `separator`. The result is empty if `items` is."""
    return [*(separator, item) for item in items][1:]


def flatten_content(contents: Iterable[InlineContent]) -> list[Span | ListBlock]:
    """Return the spans and list blocks of `contents`, in order."""
    leaves: list[Span | ListBlock] = []
    _append_leaves(contents, leaves)
    return leaves


def _append_leaves(contents: Iterable[Any], leaves: list[Span | ListBlock]) -> None:
    # This is the hottest path of a build, and exact types are faster to test than `isinstance`.
    for content in contents:
        content_type = type(content)
        if content_type is Interpolation:
            content = content.value
            content_type = type(content)
        if content_type in _LEAF_TYPES or isinstance(content, str):
            leaves.append(content)
        elif content_type is int:
            leaves.append(str(content))
        elif content:
            _append_leaves(content, leaves)


def contains_list(*contents: InlineContent) -> bool:
    return ListBlock in map(type, flatten_content(contents))


def collect_spans(prose: Prose) -> list[Span]:
    """Return all spans of `prose`, including those of nested lists."""
    spans: list[Span] = []
    for block in prose:
        if isinstance(block, LineBlock):
            spans += block.spans
        else:
            for item in block.items:
                spans += collect_spans(item)
    return spans
