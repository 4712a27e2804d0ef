"""Detection of unsupported logic among the model nodes that a generated method describes."""

from collections.abc import Iterator
from functools import cached_property

from ..analysis.simplification.templates import resolve_template_branches
from ..describe.dataset_describer import DatasetDescriber
from ..model import operations as op
from ..model.base import walk_nodes
from ..model.dataset import SELF, RowTemplate, Variable
from ..model.formulas import Column
from ..prose.tree import LinkSpan, Prose, collect_spans


class UnsupportedLogicDetector:
    def __init__(self, describer: DatasetDescriber) -> None:
        self._describer = describer
        self._dataset = describer.dataset

    def has_unsupported_logic(
        self, variable: Variable, templates: tuple[RowTemplate, ...], method: Prose
    ) -> bool:
        """Return whether the logic that `method` describes includes an unsupported expression.

        `method` describes `variable` on the rows of `templates`, or on all rows if there are none.
        It also defines each working variable, lookup and row template that it links to.
        """
        if not self._has_any_unsupported_logic:
            return False
        if self._describer.describe_unsupported_fields(variable):
            return True
        nodes = self._collect_described_nodes(variable, templates, method)
        return any(isinstance(node, op.UnsupportedExpression) for node in nodes)

    @cached_property
    def _has_any_unsupported_logic(self) -> bool:
        dataset = self._dataset
        if self._describer.describe_unsupported_fields() or any(
            template.unknown for template in dataset.templates
        ):
            return True
        return any(
            isinstance(node, op.UnsupportedExpression)
            for nodes in dataset.nodes_by_owner.values()
            for node in nodes
        )

    def _collect_described_nodes(
        self, variable: Variable, templates: tuple[RowTemplate, ...], method: Prose
    ) -> list[object]:
        dataset = self._dataset
        targets = {span.target for span in collect_spans(method) if type(span) is LinkSpan}
        get_link_target = self._describer.get_target
        nodes = list(self._walk_derivations(variable, templates))
        # A working variable that is only copied may be described inline, without a link.
        column_names = {node.name for node in nodes if isinstance(node, Column)}
        working_variables = [
            working_variable
            for name, working_variable in dataset.working_variables.items()
            if name in column_names or get_link_target("variable", name) in targets
        ]
        for lookup in dataset.lookups.values():
            if get_link_target("lookup", lookup.id) in targets:
                nodes += walk_nodes((lookup.unknown, lookup.steps, lookup.repeat))
        for template in dataset.templates:
            if get_link_target("template", template.id) in targets:
                nodes.append(template.unknown)
        if self._reads_other_rows([variable, *working_variables]):
            templates = ()
        for working_variable in working_variables:
            nodes += self._walk_derivations(working_variable, templates)
        return nodes

    def _reads_other_rows(self, variables: list[Variable]) -> bool:
        """Return whether `variables` can depend on the rows of any row template."""
        dataset = self._dataset
        if any(SELF in (lookup.source, lookup.paired_with) for lookup in dataset.lookups.values()):
            return True
        nodes = (*dataset.nodes_by_owner[variable.name] for variable in variables)
        return any(isinstance(node, op.Window | op.Aggregate) for node in nodes)

    def _walk_derivations(
        self, variable: Variable, templates: tuple[RowTemplate, ...]
    ) -> Iterator[object]:
        """Yield the nodes that derive `variable` on the rows of `templates`, or on all rows."""
        for template, derivation in self._dataset.get_derivations(variable):
            if template is None:
                yield from walk_nodes(derivation)
            elif not templates or template in templates:
                yield from walk_nodes(
                    resolve_template_branches(derivation, template, self._dataset)
                )
