"""The rules of a dataset that get examples, and the inputs that a reader sees in each."""

from collections.abc import Callable
from typing import NamedTuple

from ..analysis.simplification.datasets import simplify_dataset
from ..analysis.simplification.nodes import walk_inlined_nodes
from ..model import operations as op
from ..model.base import walk_nodes
from ..model.dataset import Dataset, RowTemplate
from ..model.formulas import Column, Constant, Reference
from .results import RuleKind
from .slices import Slice
from .slicing import get_selecting_lookup, slice_lookup, slice_template, slice_variable


class DatasetRule(NamedTuple):
    """A lookup, a row template, or one derivation of a variable."""

    kind: RuleKind
    name: str
    templates: tuple[RowTemplate, ...] = ()
    """The templates on whose rows it is evaluated."""
    named_variables: frozenset[str] = frozenset()
    """The variables that the sheets name in a derivation, rather than write out."""
    is_trivial: bool = False
    """Whether it is a plain copy or a constant."""

    def get_template_ids(self, dataset: Dataset) -> tuple[str, ...]:
        """Return the ids of `templates`, or () unless they are only some rows of a variable."""
        if self.kind != "variable" or len(self.templates) == len(dataset.templates):
            return ()
        return tuple(template.id for template in self.templates)


def list_rules(dataset: Dataset) -> list[DatasetRule]:
    simplified = dataset.get_cached(simplify_dataset).dataset
    return [
        *[*_list_variable_rules(dataset, simplified, name) for name in dataset.variables],
        *(DatasetRule("lookup", name) for name in dataset.lookups),
        *(DatasetRule("template", template.id, (template,)) for template in dataset.templates),
    ]


def build_slice(
    dataset: Dataset, rule: DatasetRule, computed_names: frozenset[str] = frozenset()
) -> Slice:
    """Return the slice of `rule`, which also computes the variables in `computed_names`."""
    if rule.kind == "lookup":
        return slice_lookup(dataset, dataset.lookups[rule.name])
    if rule.kind == "template":
        template = rule.templates[0]
        return slice_template(dataset, template, _create_template_test(dataset, template))

    def is_computed(name: str) -> bool:
        is_written_out = name in dataset.working_variables and name not in rule.named_variables
        return is_written_out or name in computed_names

    return slice_variable(dataset, next(iter(rule.templates), None), rule.name, is_computed)


def _list_variable_rules(dataset: Dataset, simplified: Dataset, name: str) -> list[DatasetRule]:
    rules: dict[object, DatasetRule] = {}
    own_derivations = dataset.get_derivations(dataset.variables[name])
    shown_derivations = simplified.get_derivations(simplified.variables[name])
    for (template, own), (_, shown) in zip(own_derivations, shown_derivations, strict=True):
        nodes = list(walk_inlined_nodes(shown))
        reads_records = any(isinstance(node, op.Read | op.Aggregate) for node in nodes)
        row_source = (template.driver, bool(template.group_by)) if template else None
        key = (own, shown, row_source if reads_records else None) if template else None
        if key not in rules:
            named_variables = frozenset(node.name for node in nodes if type(node) is Column)
            rules[key] = DatasetRule(
                "variable", name, (), named_variables, _is_trivial(dataset, shown)
            )
        if template:
            rules[key] = rules[key]._replace(templates=(*rules[key].templates, template))
    return list(rules.values())


def _is_trivial(dataset: Dataset, derivation: op.Derivation) -> bool:
    if derivation.unconvertible or get_selecting_lookup(dataset, derivation.expression):
        return False
    nodes = walk_inlined_nodes(derivation.expression)
    return all(isinstance(node, Constant | Reference) for node in nodes)


def _create_template_test(dataset: Dataset, template: RowTemplate) -> Callable[[str], bool]:
    """Return a test of whether a variable follows from the driver records of `template` alone."""

    def is_computed(name: str) -> bool:
        derivation = template.get_derivation(dataset.variables[name])
        return derivation is not None and not any(map(is_external, walk_nodes(derivation)))

    def is_external(node: object) -> bool:
        if isinstance(node, op.Aggregate):
            return node.match is not None or node.source is None
        return isinstance(node, op.FunctionCall | op.UnsupportedExpression | op.WindowOperation)

    return is_computed
