"""The extension points at which an idiom can replace or extend the generic wording."""

from typing import NamedTuple

from ..analysis.simplification.nodes import InlinedVariable
from ..model import operations as op
from ..model.dataset import RowTemplate, Variable
from ..model.formulas import Condition
from ..prose.tree import InlineContent
from .phrases import Phrase, RenderedCondition, RenderedRule


class IdiomHook[Subject, Result]:
    """A key of the idiom table. Its idioms match a `Subject` and describe it as a `Result`."""


class BinaryChoice(NamedTuple):
    """A choice between two constants, which are already described."""

    condition: Condition
    if_true: InlineContent
    otherwise: InlineContent


class RuleRequest(NamedTuple):
    """A variable that is to be described once for each of `templates`."""

    variable: Variable
    templates: tuple[RowTemplate, ...]
    terse: bool


TEMPLATE_RULES = IdiomHook[RuleRequest, list[RenderedRule]]()
CONDITION = IdiomHook[Condition, RenderedCondition]()
"""A condition that is neither a conjunction nor a disjunction."""
BINARY_CHOICE = IdiomHook[BinaryChoice, Phrase]()
INLINED_OPERAND = IdiomHook[InlinedVariable, InlineContent]()
WINDOW_ROWS = IdiomHook[op.Window, InlineContent]()
