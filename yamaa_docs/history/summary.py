"""A summary of changes that fits one row of the revision history."""

import re
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from ..common.text import format_count
from ..diff.aspects import AspectPath, format_aspect_path, redact_path
from ..diff.changes import Change
from ..diff.word_diff import DiffSegment, diff_words
from ..prose.plain_text import render_plain_text
from ..prose.tree import LineBlock, ListBlock, Prose, build_sentence, join_truncated
from .quoting import QuotePolicy

_MAX_DETAILED_CHANGES = 3
"""A larger group of changes is only counted and named."""
_MAX_GROUPS = 15
_MAX_NAMES = 25
_MAX_ROW_LENGTH = 1200
_MAX_RULE_LENGTH = 300
_MAX_VALUE_LENGTH = 60
_CONTEXT_WORD_COUNT = 6
_UNQUOTED_VALUE = re.compile(r'".*|-?[\d.]+|yes|no')
# All changes below one of these fields form one group, with this label.
_TOPICS = frozendict(
    rule="rule",
    value_level="value-level entry",
    annotations="annotation",
    origins="origin",
    method="author's method",
    types="type",
)
_PLURAL_MEMBER_NOUNS = frozendict(
    rule="recode pairs", terms="terms", value_level="value-level entries", annotations="annotations"
)


class _ChangeGroup(NamedTuple):
    changes: list[Change]
    is_redacted: bool
    """Whether the keys are omitted from the labels of their paths."""


def summarize_changes(changes: Sequence[Change], is_quotable: QuotePolicy) -> Prose:
    """Summarize `changes` in groups, logic first.

    A small group quotes its old and new text while the row has space. Others name their items.
    """
    named_changes = [change for change in changes if _can_name_item(change, is_quotable)]
    groups = _group_changes(named_changes, is_quotable)
    lines = _describe_groups(groups[:_MAX_GROUPS], is_quotable)
    if omitted := [*group.changes for group in groups[_MAX_GROUPS:]]:
        topics = list(dict.fromkeys(_get_topic(change) or change.kind for change in omitted))
        count = format_count(len(omitted), "further change")
        lines.append(build_sentence(t"and {count}: {join_truncated(topics, _MAX_NAMES)}"))
    if unnamed_count := len(changes) - len(named_changes):
        count = format_count(unnamed_count, "change")
        lines.append(
            build_sentence(t"{count} to codelists or functions that the specs no longer hold")
        )
    return sum(lines, ())


def _describe_groups(groups: list[_ChangeGroup], is_quotable: QuotePolicy) -> list[Prose]:
    lines = [_summarize_group(group, is_quotable) for group in groups]
    remaining_length = _MAX_ROW_LENGTH - len(render_plain_text(sum(lines, ())))
    for index, group in enumerate(groups):
        # Without their keys, several changes would have the same text.
        max_count = 1 if group.is_redacted else _MAX_DETAILED_CHANGES
        if len(group.changes) > max_count:
            continue
        details = sum((_describe_change(change, is_quotable) for change in group.changes), ())
        extra_length = len(render_plain_text(details)) - len(render_plain_text(lines[index]))
        if extra_length <= remaining_length:
            lines[index] = details
            remaining_length -= extra_length
    return lines


def _can_name_item(change: Change, is_quotable: QuotePolicy) -> bool:
    return change.kind not in ("codelist", "function") or is_quotable(change, change.name)


def _group_changes(changes: Sequence[Change], is_quotable: QuotePolicy) -> list[_ChangeGroup]:
    groups: dict[tuple[str, str, str, bool], _ChangeGroup] = {}
    for change in changes:
        keys = (segment.key for segment in change.path if segment.key is not None)
        is_redacted = not all(is_quotable(change, key) for key in keys)
        published = change._replace(path=redact_path(change.path)) if is_redacted else change
        group_key = change.kind, _get_topic(published), change.action, is_redacted
        groups.setdefault(group_key, _ChangeGroup([], is_redacted)).changes.append(published)
    return sorted(groups.values(), key=lambda group: _get_sort_key(group.changes[0]))


def _get_sort_key(change: Change) -> tuple[bool, ...]:
    """Order a dataset rename first, then changes that may alter data, with variables first."""
    is_rename = (change.kind, change.field) == ("dataset", "name")
    return not is_rename, change.effect == "none", change.kind != "variable"


def _get_topic(change: Change) -> str:
    """Return the aspect of `change` without the name of a template, term or entry."""
    if change.field == "terms":
        # An added decode is no added term, so each field of a term is a topic of its own.
        return format_aspect_path(redact_path(change.path))
    return _TOPICS.get(change.field) or change.aspect


def _get_quotable_sides(change: Change, is_quotable: QuotePolicy) -> tuple[str, str]:
    """Return the old and new text, with "" for a side that is absent or withheld."""

    def filter_text(text: str | None) -> str:
        return text if text and is_quotable(change, text) else ""

    return filter_text(change.old), filter_text(change.new)


def _describe_change(change: Change, is_quotable: QuotePolicy) -> Prose:
    old, new = _get_quotable_sides(change, is_quotable)
    if not (old or new):
        return build_sentence(change.headline)
    if _is_short_value(change, old, new):
        return build_sentence(change.headline, _format_values(change, old, new))
    if change.old and change.new:
        if max(len(old), len(new)) > _MAX_RULE_LENGTH:
            # Each excerpt holds words of one side only, so a withheld side stays withheld.
            old_segments, new_segments = diff_words(change.old, change.new)
            old = old and _format_excerpt(old_segments)
            new = new and _format_excerpt(new_segments)
        texts = [f"{label}: {text}" for label, text in (("Was", old), ("Now", new)) if text]
    elif (new or change.path) and len(old or new) <= _MAX_RULE_LENGTH:
        texts = [old or new]
    else:
        return build_sentence(change.headline)
    items = tuple(tuple(LineBlock((line,)) for line in text.split("\n")) for text in texts)
    return build_sentence(change.headline, ":", ListBlock(items))


def _format_excerpt(segments: list[DiffSegment]) -> str:
    """Join `segments`, eliding unchanged text that is far from a change."""
    texts = []
    for index, (text, is_changed) in enumerate(segments):
        tokens = re.findall(r"\s*\S+\s*", text)
        if is_changed or len(segments) == 1 or len(tokens) <= 2 * _CONTEXT_WORD_COUNT + 2:
            texts.append(text)
            continue
        if index > 0:
            texts += tokens[:_CONTEXT_WORD_COUNT]
        texts.append("[…] ")
        if index < len(segments) - 1:
            texts += tokens[-_CONTEXT_WORD_COUNT:]
    return "".join(texts).rstrip()


def _is_short_value(change: Change, old: str, new: str) -> bool:
    """Return whether `old` and `new` are field values that fit inside a sentence."""
    return bool(change.path) and all(
        len(text) <= _MAX_VALUE_LENGTH and "\n" not in text and not text.endswith(".")
        for text in (old, new)
    )


def _format_values(change: Change, old: str, new: str) -> str:
    """Return a suffix such as ` from 8 to 20`, or ` (20)` for an addition or removal."""
    if not (old or new):
        return ""
    if change.action != "changed":
        return f" ({old or new})"
    sides = ("from", old), ("to", new)
    return "".join(f" {preposition} {_quote_value(text)}" for preposition, text in sides if text)


def _quote_value(text: str) -> str:
    return text if _UNQUOTED_VALUE.fullmatch(text) else f"“{text}”"


def _summarize_group(group: _ChangeGroup, is_quotable: QuotePolicy) -> Prose:
    changes, first = group.changes, group.changes[0]
    names = list(dict.fromkeys(change.name for change in changes))
    paths = list({change.aspect: change.path for change in changes}.values())
    values = _format_common_values(changes, is_quotable)
    if len(names) > 1:
        return _summarize_items(first, names, len(paths) > 1, values)
    if len(changes) == 1:
        return build_sentence(first.headline, values)
    if group.is_redacted:
        return build_sentence(t"{first.subject}: {_format_member_count(changes)}")
    if len(paths) > 1 and first.field == "terms" and (term_field := first.path[2:]):
        terms = _join_paths([path[:2] for path in paths])
        return build_sentence(
            t"{first.subject}: {format_aspect_path(term_field)} {first.action} for {terms}"
        )
    if len(paths) > 1:
        return build_sentence(t"{first.subject}: {_join_paths(paths)} {first.action}")
    count = format_count(len(changes), first.aspect)
    return build_sentence(t"{first.subject}: {count} {first.action}{values}")


def _format_common_values(changes: list[Change], is_quotable: QuotePolicy) -> str | None:
    """Return the old and new value if they are short and the same for all `changes`."""
    if len({(change.aspect, change.old, change.new) for change in changes}) > 1:
        return None
    old, new = _get_quotable_sides(changes[0], is_quotable)
    if not _is_short_value(changes[0], old, new):
        return None
    return _format_values(changes[0], old, new)


def _summarize_items(
    first: Change, names: list[str], has_multiple_paths: bool, values: str | None
) -> Prose:
    """Summarize a group that begins with `first` and changes all the items in `names`."""
    topic, action = first.aspect, first.action
    if has_multiple_paths:
        topic = _get_topic(first)
        # A term that is added to a value-level entry, for example, is a change of that entry.
        if first.field != "terms":
            action = "changed"
    count, name_list = format_count(len(names), first.kind), join_truncated(names, _MAX_NAMES)
    if topic:
        return build_sentence(t"{topic} {action}{values} for {count}: {name_list}")
    return build_sentence(t"{count} {action}: {name_list}")


def _format_member_count(changes: list[Change]) -> str:
    """Return `4 terms removed`, for `changes` to one collection whose keys are withheld."""
    first = changes[0]
    members = {
        next(segment for segment in change.path if segment.key is not None) for change in changes
    }
    are_whole_members = all(change.path[-1] in members for change in changes)
    noun = first.path[0].label
    if len(members) > 1:
        noun = _PLURAL_MEMBER_NOUNS.get(first.field, f"{noun}s")
    return f"{len(members)} {noun} {first.action if are_whole_members else 'changed'}"


def _join_paths(paths: list[AspectPath]) -> str:
    """Join `paths` with their common prefix stated once: `terms "A" and "B"`."""
    levels = zip(*(path[:-1] for path in paths), strict=False)
    prefix = tuple(level[0] for level in takewhile(lambda level: len(set(level)) == 1, levels))
    suffixes = [format_aspect_path(path[len(prefix) :]) for path in paths]
    suffix_list = join_truncated(suffixes, _MAX_NAMES)
    if not prefix:
        return suffix_list
    if prefix[-1].field in ("terms", "template"):
        return f"{format_aspect_path(prefix)}s {suffix_list}"
    return f"{format_aspect_path(prefix)} {suffix_list}"
