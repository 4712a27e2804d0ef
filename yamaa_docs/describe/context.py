"""The context in which an expression is described, which determines what its names denote."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from ..analysis.boolean_logic import BranchAssumptions
from ..analysis.dependencies import get_outer_sources
from ..analysis.simplification.nodes import InlinedVariable
from ..model.dataset import SELF, Dataset, RowTemplate
from ..model.formulas import Column, Constant, Field, Reference, StepValue, ValueType
from ..model.operations import Expression, Handler
from ..prose.tree import InlineContent, LinkSpan, LinkTarget, collect_spans, join_with_conjunction
from .dataset_analysis import DatasetAnalysis
from .hooks import INLINED_OPERAND, IdiomHook
from .links import LinkFactory
from .phrases import Phrase, RenderedRule
from .values import describe_converted, describe_type

_NO_ASSUMPTIONS = BranchAssumptions()

type Describer = Callable[[Any, RenderContext], Phrase]


class Idiom[Subject, IdiomMatch, Result](NamedTuple):
    """Special wording for one pattern in a spec."""

    hook: IdiomHook[Subject, Result]
    match: Callable[[Subject, RenderContext], IdiomMatch | None]
    """Recognises the pattern, without side effects."""
    describe: Callable[[IdiomMatch, RenderContext], Result | None]
    """May return None, if the special wording turns out not to fit."""


class RenderEnvironment:
    """The collaborators that all contexts of one dataset share."""

    def __init__(
        self,
        analysis: DatasetAnalysis,
        links: LinkFactory,
        describers: Mapping[type, Describer],
        idioms: Sequence[Idiom[Any, Any, Any]],
    ) -> None:
        self.analysis = analysis
        self.dataset = analysis.dataset
        self.links = links
        self.describers = describers
        self.template_rules: dict[tuple[str, bool], dict[str, RenderedRule]] = {}
        """The rules rendered so far, by variable name and terseness, and then by template id."""
        self.idioms_by_hook: dict[IdiomHook[Any, Any], list[Idiom[Any, Any, Any]]] = {}
        for idiom in idioms:
            self.idioms_by_hook.setdefault(idiom.hook, []).append(idiom)

    def create_context(
        self, target: LinkTarget, template: RowTemplate | None = None, in_row_phase: bool = False
    ) -> RenderContext:
        """Return the context for a new text, with an empty `ExplanationLog`."""
        return RenderContext(self, ExplanationLog(), target, template, in_row_phase)

    def create_filter_context(self, template: RowTemplate) -> RenderContext:
        """Return the context for a new text in which the filter of `template` is evaluated."""
        target = self.links.get_target("template", template.id)
        return self.create_context(target, template, in_row_phase=True)


class ExplanationLog:
    """The explanations that one text needs. All contexts derived for that text share the log."""

    def __init__(self) -> None:
        self.referenced_sources: dict[str, bool] = {}
        """The joined inputs and lookups that the text names.

        True if a lookup is read for each record of another lookup, rather than for the row.
        """
        self.deferred_notes: list[InlineContent] = []
        """Notes on a part of a sentence, which are appended at the end of the rule."""


class RenderContext(NamedTuple):
    """An immutable context. Of its methods, only `reference` and its callers write to `log`."""

    environment: RenderEnvironment
    log: ExplanationLog
    target: LinkTarget
    """The sheet row that holds the text. It defines the per-record steps that the text names."""
    template: RowTemplate | None = None
    """The row template whose rows are described, or None for all rows."""
    in_row_phase: bool = False
    """Whether the expression is evaluated while the rows of `template` are constructed."""
    record_sources: tuple[str, ...] = ()
    """The sources whose records are being filtered or reduced."""
    result_type: ValueType = None
    """The type to which the expression's result is converted. None inside an operand."""
    assumptions: BranchAssumptions = _NO_ASSUMPTIONS
    unconvertible: Handler = None
    """Replaces a result that does not convert to `result_type`."""
    unqualified_fields: frozenset[Reference] = frozenset()
    """The fields of the records being filtered that are named without their source."""
    in_arithmetic: bool = False
    """Whether the expression is an inlined operand of a formula."""
    field_names: frozendict[Reference, InlineContent] = frozendict()
    """Replaces the names of these fields of lookups."""

    @property
    def analysis(self) -> DatasetAnalysis:
        return self.environment.analysis

    @property
    def links(self) -> LinkFactory:
        return self.environment.links

    @property
    def dataset(self) -> Dataset:
        return self.environment.dataset

    @property
    def driver(self) -> str | None:
        if self.template:
            return self.template.driver
        return self.dataset.base

    @property
    def row_noun(self) -> str:
        """The noun for the items that a window numbers in this context."""
        if self.record_sources and self.record_sources[0] != SELF:
            return "record"
        return "row"

    @property
    def in_lookup_step(self) -> bool:
        return bool(self.record_sources) and self.target.kind == "lookup"

    def enter_records(self, *sources: str) -> RenderContext:
        """Return the context for expressions that are evaluated on each record of `sources`."""
        return self._replace(record_sources=sources, result_type=None, assumptions=_NO_ASSUMPTIONS)

    def enter_other_rows(self) -> RenderContext:
        """Return the context for other rows, to which this row's assumptions do not apply."""
        return self._replace(result_type=None, assumptions=_NO_ASSUMPTIONS)

    def enter_operand(self) -> RenderContext:
        if self.result_type:
            return self._replace(result_type=None)
        return self

    def enter_branch(self, assumptions: BranchAssumptions) -> RenderContext:
        return self._replace(assumptions=assumptions)

    def describe_expression(self, expression: Expression) -> Phrase:
        if isinstance(expression, InlinedVariable) and isinstance(expression.expression, Field):
            is_converted_once = expression.type == self.result_type
            return Phrase(
                self.reference(expression.expression if is_converted_once else expression)
            )
        if isinstance(expression, InlinedVariable):
            return self._replace(
                result_type=expression.type,
                unconvertible=None,
                in_arithmetic=expression.is_arithmetic_operand,
            ).describe_expression(expression.expression)
        return self.environment.describers[type(expression)](expression, self)

    def describe_result(self, result: Constant) -> InlineContent:
        """Describe the constant `result` after its conversion to `result_type`."""
        return describe_converted(result, self.result_type, self.unconvertible)

    def apply_idiom[Subject, Result](
        self, hook: IdiomHook[Subject, Result], subject: Subject
    ) -> Result | None:
        """Return the wording of the first idiom of `hook` that fits `subject`, or None."""
        for idiom in self.environment.idioms_by_hook.get(hook, ()):
            if (idiom_match := idiom.match(subject, self)) is not None:
                result: Result | None = idiom.describe(idiom_match, self)
                if result is not None:
                    return result
        return None

    def reference(self, node: Reference) -> InlineContent:
        """Return the name of `node`. Log a joined input or a lookup, to be explained later."""
        if isinstance(node, InlinedVariable):
            return self._describe_inlined(node)
        link = self.get_link(node)
        if isinstance(node, StepValue):
            return link
        if not isinstance(node, Column):
            if node.source in self.record_sources:
                return link
            if self.is_matched_source(node.source):
                self.log.referenced_sources[node.source] = self.in_lookup_step
                return self.field_names.get(node, link) if self.field_names else link
        if not self.record_sources:
            return link
        if outer_owner := self.find_outer_owner(node):
            return t"{link} of {outer_owner}"
        return t"this row's {link}"

    def find_outer_owner(self, node: Reference) -> str | None:
        """Return the noun phrase for what holds `node` in a nested lookup, or None for the row."""
        if isinstance(node, Field):
            return (
                "the record that it is looked up for" if self.is_outer_source(node.source) else None
            )
        if isinstance(node, Column) and self._get_outer_sources():
            # yamaa resolves a bare name on the outer record, although a variable has that name.
            return "the record or row that it is looked up for"
        return None

    def is_outer_source(self, source: str) -> bool:
        """Return whether the described lookup is looked up for each record of `source`."""
        return source in self._get_outer_sources()

    def _get_outer_sources(self) -> Collection[str]:
        if self.target.kind != "lookup":
            return ()
        return get_outer_sources(self.dataset, self.target.name)

    def _describe_inlined(self, node: InlinedVariable) -> InlineContent:
        """Return the expression of `node` as a noun phrase, and defer its notes."""
        if idiomatic := self.apply_idiom(INLINED_OPERAND, node):
            return idiomatic
        if isinstance(node.expression, Field):
            return self._describe_converted_field(node.expression, node)
        note_count = len(self.log.deferred_notes)
        phrase = self.describe_expression(node)
        content = t"({phrase.content})" if node.needs_parentheses else phrase.content
        notes = [
            *self.log.deferred_notes[note_count:],
            collect_spans(phrase.details),
            *phrase.notes,
        ]
        # Without its subject, "missing if ..." would claim that the whole rule gives missing.
        is_result = node.propagates_missing and self.assumptions == _NO_ASSUMPTIONS
        subject = None if is_result else t"for {phrase.content}: "
        self.log.deferred_notes[note_count:] = [t"{subject}{note}" for note in notes if note]
        return content

    def _describe_converted_field(self, field: Field, node: InlinedVariable) -> InlineContent:
        """Return `field`, which is untyped, as converted to the type of `node`."""
        name = self.reference(field)
        if node.is_type_implied or node.type is None:
            return name
        return t"{name} as {describe_type(node.type)}"

    def reference_all(self, nodes: Iterable[Reference], conjunction: str = "and") -> InlineContent:
        """Call `reference` for each of `nodes`, and join the names with `conjunction`."""
        return join_with_conjunction([self.reference(node) for node in nodes], conjunction)

    def get_link(self, node: Reference) -> LinkSpan:
        """Return the bare name of `node`, for a sentence that identifies its record itself."""
        if isinstance(node, Column):
            return self.links.get_variable_link(node.name)
        if isinstance(node, StepValue):
            return LinkSpan(node.name, self.target)
        if self.unqualified_fields and node in self.unqualified_fields:
            return self.links.get_key_link(node.source, node.name)
        return self.links.get_field_link(node.source, node.name)

    def is_joined_input(self, source: str) -> bool:
        dataset_input = self.dataset.inputs.get(source)
        if dataset_input is None or dataset_input.match is None or source in self.record_sources:
            return False
        # A lookup is described once for all its readers, so it can name only their driver.
        return self.target.kind != "lookup" and source != self.driver

    def is_matched_source(self, source: str) -> bool:
        """Return whether the record of `source` is found by a join or by a lookup's match."""
        if lookup := self.dataset.lookups.get(source):
            return not lookup.is_record_set
        return self.is_joined_input(source)
