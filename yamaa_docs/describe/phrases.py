"""Intermediate results of describers, which their callers combine into sentences."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final, NamedTuple

from ..prose.tree import InlineContent, Prose, build_notes, build_sentence, drop_article


@dataclass(slots=True, eq=False)
class Phrase:
    """The description of a value for use inside a sentence, and the text that must follow it."""

    content: Final[InlineContent]
    notes: Final[Sequence[InlineContent]] = ()
    """Empty items are skipped."""
    details: Final[Prose] = ()
    """Further sentences of the rule, which precede the notes."""
    notes_allow_guard: Final[bool] = False
    """Whether the notes stay true if a condition makes the result missing on other rows."""

    def replace_content(self, content: InlineContent) -> Phrase:
        return Phrase(content, self.notes, self.details, self.notes_allow_guard)

    def append_notes(self, *notes: InlineContent) -> Phrase:
        """Return a copy that also has `notes`."""
        return copy.replace(self, notes=(*self.notes, *notes))

    def extend_rule(self, content: InlineContent) -> Phrase:
        """Return a copy whose rule ends with the further sentence `content`."""
        return copy.replace(self, details=self.details + build_sentence(content))

    def build_remarks(self) -> Prose:
        return self.details + build_notes(self.notes) if self.notes else self.details

    def build_prose(self) -> Prose:
        return build_sentence(drop_article(self.content)) + self.build_remarks()


class RenderedCondition(NamedTuple):
    """The description of one condition, and whether it has an ungrouped "and" or "or"."""

    content: InlineContent
    has_and: bool = False
    has_or: bool = False
    depth: int = 0
    """The nesting depth of the parentheses that group its tests."""
    test_count: int = 1
    subject: InlineContent = None
    """With `predicate`, the parts of `content`, if adjacent tests can share the subject."""
    predicate: InlineContent = None
    complement: InlineContent = None
    """`predicate` without "is", if adjacent tests can also share that."""
    list_item: InlineContent = None
    """`content` without the parentheses that only separate it from adjacent tests."""


class RenderedRule(NamedTuple):
    """A variable's rule on the rows of one row template."""

    prose: Prose
    is_missing: bool = False
    """Whether the rule states only that the value is missing."""
