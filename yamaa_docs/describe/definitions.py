"""A variable's rule: alone for the sheets, or followed by every definition that it depends on."""

from collections.abc import Collection, Iterator
from functools import cached_property
from typing import NamedTuple

from ..analysis.dependencies import get_variable_dependencies
from ..analysis.simplification.effects import needs_conversion
from ..common.graph import find_reachable
from ..model.base import walk_nodes
from ..model.dataset import SELF, RowTemplate, Variable
from ..model.formulas import Constant, Field, ValueType
from ..model.operations import Aggregate, Derivation, OdmItem, Read
from ..prose.tree import (
    InlineContent,
    LineBlock,
    LinkSpan,
    LinkTarget,
    ListBlock,
    Prose,
    build_note,
    collect_spans,
    prefix_label,
)
from .conventions import (
    ConventionSubject,
    describe_conversion_convention,
    describe_node_conventions,
)
from .dataset_describer import DatasetDescriber
from .files import describe_rounding
from .terms import TEMPLATE_LABEL, select_submission_terms
from .values import quote_text

type _Scope = tuple[RowTemplate, ...]
"""The templates on whose rows working variables are defined. Empty for all rows."""


class _Definition(NamedTuple):
    prose: Prose
    dependencies: list[LinkTarget]
    """The targets in `prose` that need a definition of their own."""
    nodes: list[object]
    """The model nodes that `prose` describes. Empty for a variable, which may also be inlined."""


class ExpandedRule(NamedTuple):
    rule: Prose
    """The rule with its details."""
    definitions: list[Prose]
    conventions: list[Prose]


class DefinitionExpander:
    """Appends the definitions of working variables, lookups, joins and row templates to a rule."""

    def __init__(self, describer: DatasetDescriber) -> None:
        self._describer = describer
        self._dataset = describer.dataset
        self._definitions: dict[tuple[LinkTarget, tuple[str, ...]], _Definition] = {}
        self._working_dependencies: dict[str, Collection[str]] = {}

    def describe_for_sheet(self, variable: Variable) -> Prose:
        """Describe `variable` without definitions, which the other sheets hold."""
        return self._add_dataset_remarks(variable, self._describer.describe_variable(variable))

    def describe_standalone(
        self, variable: Variable, templates: tuple[RowTemplate, ...] = ()
    ) -> Prose:
        """Describe `variable` with every definition that it needs, as a submitted method.

        With `templates`, describe it only on their rows, and say which records those come from.
        """
        rule, definitions, conventions = self.expand_rule(variable, templates, is_submitted=True)
        return select_submission_terms(
            rule
            + _build_section("Definitions:", definitions)
            + _build_section("Conventions:", conventions)
        )

    def expand_rule(
        self,
        variable: Variable,
        templates: tuple[RowTemplate, ...] = (),
        is_submitted: bool = False,
    ) -> ExpandedRule:
        """Return the parts that `describe_standalone` joins.

        With `is_submitted`, omit the conventions that explain none of the submitted values.
        """
        if templates:
            rule = self._describer.describe_in_templates(variable, templates)
        else:
            rule = self._describer.describe_variable(variable)
        prose = self._add_dataset_remarks(variable, rule)
        own_target = self._describer.get_target("variable", variable.name)
        own_names = self._add_working_dependencies({variable.name})
        row_targets = self._find_row_targets(own_names, templates)
        direct_targets = row_targets + self._find_undefined_targets(prose)
        scope = templates
        targets = self._find_closure(direct_targets, own_target, scope)
        if scope and self._depends_on_other_rows({target.name for target in targets} | own_names):
            scope = ()
            targets = self._find_closure(direct_targets, own_target, scope)
        defined_names = {target.name for target in targets if target.kind == "variable"}
        # This includes the working variables that are inlined, and so have no definition.
        names = own_names | self._add_working_dependencies(defined_names - own_names)
        definitions = []
        nodes = self._collect_variable_nodes(variable, names, scope)
        for target in targets:
            if self._is_needed(target, names, targets):
                definition = self._get_definition(target, scope)
                definitions.append(definition.prose)
                nodes += definition.nodes
        if self._reads_key_records(nodes):
            definitions.append(self._rows_definition)
            # A read of the base matches no record, so the conventions on joins do not apply to it.
            nodes = [self._dataset, *(node for node in nodes if not self._is_base_read(node))]
        omitted_subjects: tuple[ConventionSubject, ...] = ("execution",) if is_submitted else ()
        if is_submitted and not defined_names:
            omitted_subjects += ("working variables",)
        conventions = list(describe_node_conventions(nodes, omitted_subjects))
        conversions = self._find_conversions(variable, own_names, scope)
        if conversion_convention := describe_conversion_convention(conversions):
            conventions.append(conversion_convention)
        return ExpandedRule(prose, definitions, conventions)

    def _find_row_targets(
        self, names: set[str], templates: tuple[RowTemplate, ...]
    ) -> list[LinkTarget]:
        """Return the templates that the rule of the variables `names` on `templates` needs."""
        dataset = self._dataset
        if not dataset.templates:
            return []
        # The rule of a single template has no label that would link to the template's definition.
        covers_all_rows = len(templates) == len(dataset.templates) > 1
        if not templates or covers_all_rows:
            readers = [dataset.variables[name] for name in names & self._template_scope_names]
            templates = tuple(
                template
                for template in templates or dataset.templates
                for reader in readers
                if any(map(_has_template_scope, walk_nodes(template.get_derivation(reader))))
            )
        return [self._describer.get_target("template", template.id) for template in templates]

    @cached_property
    def _template_scope_names(self) -> set[str]:
        """The variables and lookups that read the group or the record of a row template."""
        nodes_by_owner = self._dataset.nodes_by_owner
        return {
            name for name, nodes in nodes_by_owner.items() if any(map(_has_template_scope, nodes))
        }

    @cached_property
    def _rows_definition(self) -> Prose:
        return prefix_label("Rows", self._describer.describe_rows_from_keys())

    def _reads_key_records(self, nodes: list[object]) -> bool:
        """Return whether one of `nodes` selects among the base records with the row's keys."""
        if self._dataset.templates or self._describer.analysis.has_one_row_per_record:
            return False
        return any(isinstance(node, OdmItem) or self._is_base_read(node) for node in nodes)

    def _is_base_read(self, node: object) -> bool:
        if not (isinstance(node, Read) and isinstance(node.variable, Field)):
            return False
        return node.variable.source == self._dataset.base

    def _is_needed(self, target: LinkTarget, names: set[str], targets: list[LinkTarget]) -> bool:
        """Return False for an input whose key neither the variables `names` nor `targets` use."""
        if target.kind != "input" or self._dataset.inputs[target.name].ordinal:
            return True
        for other in targets:
            if other.kind == "template":
                template = self._dataset.templates_by_id[other.name]
                if target.name in self._describer.analysis.get_row_phase_readers(template):
                    return True
        return not names.isdisjoint(self._describer.analysis.join_readers[target.name])

    def _collect_variable_nodes(
        self, variable: Variable, names: set[str], scope: _Scope
    ) -> list[object]:
        """Return the nodes of the variables `names`, and of each lookup inlined in `variable`."""
        nodes_by_owner = self._dataset.nodes_by_owner
        nodes: list[object] = []
        for name in names:
            if scope:
                nodes += walk_nodes(self._list_derivations(name, scope))
            else:
                nodes += nodes_by_owner[name]
        for lookup_id, reader in self._describer.analysis.inlined_lookup_readers.items():
            if reader == variable.name:
                nodes += nodes_by_owner[lookup_id]
        return nodes

    def _list_derivations(self, name: str, scope: _Scope) -> tuple[Derivation, ...]:
        """Return the derivations of the variable `name` on the rows of `scope`."""
        variable = self._dataset.variables[name]
        if not scope:
            return self._dataset.get_distinct_derivations(variable)
        return tuple(filter(None, [template.get_derivation(variable) for template in scope]))

    def _find_conversions(
        self, variable: Variable, names: set[str], scope: _Scope
    ) -> Iterator[tuple[str, ValueType]]:
        """Yield the label and type of each of `names` that converts, in the rule of `variable`."""
        dataset = self._dataset
        for name in sorted(names):
            target_type = dataset.variables[name].type
            expressions = [
                derivation.expression
                for derivation in self._list_derivations(name, scope)
                if not isinstance(derivation.expression, Constant)
                and needs_conversion(derivation, target_type)
            ]
            if not expressions:
                continue
            # A rule can name the field in place of the working variable that copies it.
            fields = dict.fromkeys(
                f"{node.source}.{node.name}" for node in expressions if isinstance(node, Field)
            )
            if fields and name != variable.name:
                yield f"{name} (from {' or '.join(fields)})", target_type
            else:
                yield name, target_type

    def _depends_on_other_rows(self, names: set[str]) -> bool:
        if self._has_self_lookup:
            return True
        cross_row_names = self._describer.analysis.cross_row_names
        return not cross_row_names.isdisjoint(self._add_working_dependencies(names))

    @cached_property
    def _has_self_lookup(self) -> bool:
        lookups = self._dataset.lookups.values()
        return any(SELF in (lookup.source, lookup.paired_with) for lookup in lookups)

    def _add_working_dependencies(self, names: set[str]) -> set[str]:
        """Return `names` with the working variables that they depend on, transitively."""
        if not (names and self._dataset.working_variables):
            return names
        # This includes the working variables that the prose has inlined and no longer names.
        return names.union(find_reachable(names, self._get_working_dependencies))

    def _get_working_dependencies(self, name: str) -> Collection[str]:
        """Return the working variables that `name` reads, or none if `name` is no variable."""
        if name not in self._working_dependencies:
            dataset = self._dataset
            variable = dataset.variables.get(name)
            columns = get_variable_dependencies(dataset, variable).columns if variable else ()
            working_names = [column for column in columns if column in dataset.working_variables]
            self._working_dependencies[name] = working_names
        return self._working_dependencies[name]

    def _add_dataset_remarks(self, variable: Variable, rule: Prose) -> Prose:
        """Surround `rule` with the dataset's unsupported fields and its rounding on output."""
        decimals = self._dataset.output.decimals
        is_delivered = variable.name not in self._dataset.working_variables
        if decimals is not None and variable.type == "float" and is_delivered:
            rule += build_note(describe_rounding(decimals))
        return self._describer.describe_unsupported_fields(variable) + rule

    def _find_closure(
        self, direct_targets: list[LinkTarget], own_target: LinkTarget, scope: _Scope
    ) -> list[LinkTarget]:
        """Return `direct_targets` and the targets that they need, nearest first."""

        def get_successors(target: LinkTarget) -> list[LinkTarget]:
            return [] if target == own_target else self._get_definition(target, scope).dependencies

        targets = dict.fromkeys(direct_targets + find_reachable(direct_targets, get_successors))
        targets.pop(own_target, None)
        return list(targets)

    def _find_undefined_targets(self, prose: Prose) -> list[LinkTarget]:
        """Return the targets in `prose` that are no delivered variables, and have a definition."""
        links = [span for span in collect_spans(prose) if type(span) is LinkSpan]
        return list(dict.fromkeys([*self._get_link_targets(link) for link in links]))

    def _get_link_targets(self, link: LinkSpan) -> list[LinkTarget]:
        describer, dataset, target = self._describer, self._dataset, link.target
        # The link of an input's field can lead to another dataset, so only its text has the input.
        source_name, _, field_name = link.text.partition(".")
        if field_name and (source := dataset.inputs.get(source_name)):
            if field_name == source.ordinal or source_name in describer.analysis.join_readers:
                return [describer.get_target("input", source_name)]
            return []
        if target is None or target.dataset != dataset.name:
            return []
        if target.kind == "template" and link.text != target.name:
            # A parameter code denotes all templates that have it.
            parameter = self._dataset.templates_by_id[target.name].parameter
            peers = describer.analysis.templates_by_parameter[parameter]
            return [describer.get_target("template", peer.id) for peer in peers]
        if target.kind == "input":
            return [target] if target.name in describer.analysis.join_readers else []
        is_working = target.kind == "variable" and target.name in dataset.working_variables
        return [target] if is_working or target.kind in ("lookup", "template") else []

    def _get_definition(self, target: LinkTarget, scope: _Scope) -> _Definition:
        template_ids = tuple([each.id for each in scope]) if target.kind == "variable" else ()
        definition = self._definitions.get((target, template_ids))
        if definition is None:
            prose = prefix_label(self._get_label(target), self._describe_target(target, scope))
            definition = _Definition(
                prose, self._find_undefined_targets(prose), self._collect_target_nodes(target)
            )
            self._definitions[target, template_ids] = definition
        return definition

    def _collect_target_nodes(self, target: LinkTarget) -> list[object]:
        dataset = self._dataset
        if target.kind == "lookup":
            return dataset.nodes_by_owner[target.name]
        if target.kind == "input":
            return list(walk_nodes(dataset.inputs[target.name]))
        if target.kind == "template":
            template = dataset.templates_by_id[target.name]
            return [template, *walk_nodes(template.filter)]
        return []

    def _get_label(self, target: LinkTarget) -> InlineContent:
        link = LinkSpan(target.name, target)
        if target.kind != "template":
            return link
        if parameter := self._dataset.templates_by_id[target.name].parameter:
            return t"{TEMPLATE_LABEL} {link} ({parameter[0]} {quote_text(parameter[1])})"
        return t"{TEMPLATE_LABEL} {link}"

    def _describe_target(self, target: LinkTarget, scope: _Scope) -> Prose:
        describer, dataset = self._describer, self._dataset
        if target.kind == "lookup":
            return describer.describe_lookup(dataset.lookups[target.name]).join_cells()
        if target.kind == "input":
            source = dataset.inputs[target.name]
            return describer.describe_used_join(source) + describer.describe_ordinal(source)
        if target.kind == "template":
            return describer.describe_template_rows(self._dataset.templates_by_id[target.name])
        variable = dataset.variables[target.name]
        return describer.describe_in_templates(variable, scope or dataset.templates, terse=True)


def _has_template_scope(node: object) -> bool:
    """Return whether `node` reads the records that a row template assigns to the row."""
    if isinstance(node, Aggregate):
        return node.source is not None and node.match is None
    return isinstance(node, OdmItem)


def _build_section(title: str, items: list[Prose]) -> Prose:
    return (LineBlock((title,)), ListBlock(tuple(items))) if items else ()
