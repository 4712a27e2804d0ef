"""Separation of prose into the rule and its details."""

from .plain_text import render_line
from .tree import (
    InlineContent,
    LabelSeparator,
    LineBlock,
    ListBlock,
    MarkedText,
    Prose,
    Span,
    flatten_content,
    join_with_conjunction,
    prefix_label,
)


class _LineNoun(MarkedText):
    """Marks the start of a label that cites line numbers."""


def split_details(prose: Prose) -> tuple[Prose, Prose]:
    """Return the rule of `prose` and its details, as prose without notes.

    A detail of a list item keeps the item's label, unless every item has that detail.
    """
    rule, details = _extract_details(prose)
    return rule, tuple([*detail for detail in details])


def _extract_details(prose: Prose) -> tuple[Prose, list[Prose]]:
    rule: list[LineBlock | ListBlock] = []
    details: list[Prose] = []
    is_note_unterminated = False
    for block in prose:
        if isinstance(block, ListBlock):
            if is_note_unterminated:
                details[-1] += (block,)
            else:
                rule_list, item_details = _split_list(block)
                rule.append(rule_list)
                details += item_details
            is_note_unterminated = False
        elif block.is_note:
            details.append((LineBlock(block.spans),))
            is_note_unterminated = not render_line(block).endswith(".")
        else:
            rule.append(block)
            is_note_unterminated = False
    if not details:
        return prose, []
    return tuple(rule), list(dict.fromkeys(details))


def _split_list(block: ListBlock) -> tuple[ListBlock, list[Prose]]:
    rule_items = []
    numbers_by_detail: dict[Prose, list[int]] = {}
    for number, item in enumerate(block.items, 1):
        rule, details = _extract_details(item)
        if not rule:
            # The label is in the item's first note, so the item is not divisible.
            rule, details = item, []
        rule_items.append(rule)
        for detail in details:
            numbers_by_detail.setdefault(detail, []).append(number)
    labelled_details = []
    for detail, numbers in numbers_by_detail.items():
        label = _describe_items(block, numbers) if len(numbers) < len(block.items) else None
        labelled_details.append(_label_detail(label, detail) if label else detail)
    return ListBlock(tuple(rule_items), block.numbered), labelled_details


def _label_detail(label: InlineContent, detail: Prose) -> Prose:
    """Prefix `label`, and merge it with a label of `detail` that cites line numbers."""
    match detail:
        case (LineBlock((_LineNoun() as noun, *spans)), *other_blocks):
            prefix = [leaf for leaf in flatten_content([label]) if not isinstance(leaf, ListBlock)]
            return (LineBlock((*prefix, f", {noun.lower()}", *spans)), *other_blocks)
    return prefix_label(label, detail)


def _describe_items(block: ListBlock, numbers: list[int]) -> InlineContent:
    """Return the label for the items of `block` with the 1-based `numbers`, or None."""
    labels = [_find_label(block.items[number - 1]) for number in numbers]
    if all(labels):
        return join_with_conjunction(labels)
    if not block.numbered:
        return None
    noun = _LineNoun("Lines" if len(numbers) > 1 else "Line")
    return t"{noun} {join_with_conjunction([str(number) for number in numbers])}"


def _find_label(item: Prose) -> tuple[Span, ...]:
    """Return the spans that `prefix_label` put before `item`, or an empty tuple."""
    if isinstance(first_line := item[0], LineBlock):
        for index, span in enumerate(first_line.spans):
            if isinstance(span, LabelSeparator):
                return first_line.spans[:index]
    return ()
