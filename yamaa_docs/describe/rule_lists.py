"""The list of a variable's rules by row template, with recurring sentences stated once."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from ..prose.plain_text import render_plain_text
from ..prose.tree import (
    LineBlock,
    LinkSpan,
    ListBlock,
    Prose,
    Span,
    ValueSpan,
    build_sentence,
    collect_spans,
    join_with_separator,
    prefix_label,
)

_PLACEHOLDERS = tuple(ValueSpan(f"<{letter}>") for letter in "ABCD")
_WORDS_PER_ASSIGNMENT = 3
_MIN_SAVED_WORDS = 15


class LabelledRule(NamedTuple):
    labels: Sequence[LinkSpan]
    prose: Prose


def build_rule_list(rules: Sequence[LabelledRule], other_rows: Prose = ()) -> Prose:
    """Return one line for each of `rules`, and a last one for `other_rows` unless it is empty."""
    rules_by_shape: dict[Prose, list[int]] = {}
    for index, rule in enumerate(rules):
        spans = (_PLACEHOLDERS[0] if _is_operand(span) else span for span in _get_spans(rule))
        rules_by_shape.setdefault(_replace_spans(rule.prose, spans), []).append(index)
    items_by_index: dict[int, LabelledRule] = {}
    for indexes in rules_by_shape.values():
        similar_rules = [rules[index] for index in indexes]
        factored = _factor_rules(similar_rules)
        if factored is None:
            items_by_index |= zip(indexes, similar_rules, strict=True)
        elif len(indexes) == len(rules) and not other_rows:
            return factored
        else:
            labels = [*rule.labels for rule in similar_rules]
            items_by_index[indexes[0]] = LabelledRule(labels, factored)
    items = [_add_labels(*items_by_index[index]) for index in sorted(items_by_index)]
    if other_rows:
        items.append(prefix_label("Other rows", other_rows))
    return items[0] if len(items) == 1 else (ListBlock(tuple(items)),)


def _add_labels(labels: Sequence[LinkSpan], prose: Prose) -> Prose:
    # A template id, unlike a quoted code, would look like a variable name without the noun.
    last_text = labels[-1].text
    noun = None if last_text.endswith(('"', "rows")) else " rows"
    preposition = None if labels[0].text.startswith('"') else "On "
    return prefix_label([preposition, join_with_separator(labels, ", "), noun], prose)


def _factor_rules(rules: Sequence[LabelledRule]) -> Prose | None:
    """Return the sentence that `rules` share, followed by the operands of each.

    Return None if that is not clearly shorter than the separate rules.
    """
    if len(rules) < 2:
        return None
    columns = list(zip(*map(_get_spans, rules), strict=True))
    varying_columns = list(dict.fromkeys(column for column in columns if len(set(column)) > 1))
    word_count = len(render_plain_text(rules[0].prose).split())
    assignment_word_count = len(rules) * len(varying_columns) * _WORDS_PER_ASSIGNMENT
    saved_word_count = (len(rules) - 1) * word_count - assignment_word_count
    if len(varying_columns) > len(_PLACEHOLDERS) or saved_word_count < _MIN_SAVED_WORDS:
        return None
    placeholders = dict(zip(varying_columns, _PLACEHOLDERS, strict=False))
    spans = (placeholders.get(column, column[0]) for column in columns)
    items = []
    for index, rule in enumerate(rules):
        assignments = (t"{name} is {column[index]}" for column, name in placeholders.items())
        items.append(
            _add_labels(rule.labels, build_sentence(join_with_separator(assignments, ", ")))
        )
    return _replace_spans(rules[0].prose, spans) + build_sentence("here:", ListBlock(tuple(items)))


def _get_spans(rule: LabelledRule) -> list[Span]:
    return collect_spans(rule.prose)


def _is_operand(span: Span) -> bool:
    return isinstance(span, (ValueSpan, LinkSpan))


def _replace_spans(prose: Prose, spans: Iterator[Span]) -> Prose:
    """Return `prose` with its spans replaced by `spans`, in the order of `collect_spans`."""
    blocks: list[LineBlock | ListBlock] = []
    for block in prose:
        if isinstance(block, LineBlock):
            blocks.append(LineBlock(tuple(islice(spans, len(block.spans))), block.is_note))
        else:
            items = tuple([_replace_spans(item, spans) for item in block.items])
            blocks.append(ListBlock(items, block.numbered))
    return tuple(blocks)
