"""One change of meaning, as data."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from .aspects import AspectPath, format_aspect_path
from .differences import Difference

type ChangeKind = Literal[
    "study",
    "dataset",
    "input",
    "lookup",
    "row template",
    "variable",
    "variables",
    "codelist",
    "function",
]
type ChangeEffect = Literal["none", "values", "rows", "file"]
"""What a change may alter: nothing but the documents, values, the set of rows, or the file."""


class Change(NamedTuple):
    kind: ChangeKind
    name: str
    path: AspectPath
    """Empty where the item itself was added or removed."""
    old: str | None
    new: str | None
    """Display text. A side is None if the value was added or removed."""
    effect: ChangeEffect = "none"

    @property
    def aspect(self) -> str:
        """For display, such as `rule` or `term "HT" decode`."""
        return format_aspect_path(self.path)

    @property
    def field(self) -> str:
        """The first field of `path`; empty if there is none."""
        return self.path[0].field if self.path else ""

    @property
    def action(self) -> str:
        if self.old is None:
            return "added"
        if self.new is None:
            return "removed"
        return "changed"

    @property
    def subject(self) -> str:
        """`Variable AGE`."""
        return f"{self.kind.capitalize()} {self.name}"

    @property
    def event(self) -> str:
        """`label changed`."""
        return f"{self.aspect} {self.action}".lstrip()

    @property
    def headline(self) -> str:
        """`Variable AGE: label changed`, or `Variable AGE added`."""
        if self.aspect:
            return f"{self.subject}: {self.event}"
        return f"{self.subject} {self.event}"


def create_changes(
    kind: ChangeKind, name: str, differences: Iterable[Difference], effect: ChangeEffect = "none"
) -> list[Change]:
    return [Change(kind, name, *difference, effect) for difference in differences]
