"""The input fields and variables that each rule reads directly, and the role of each read."""

from collections.abc import Iterable, Iterator
from enum import IntEnum

from ..model import operations as op
from ..model.base import walk_nodes
from ..model.dataset import Dataset, Variable
from ..model.formulas import RECORDS, Column, Comparison, Constant, Field, OneOf
from .dependencies import (
    Dependencies,
    find_dependencies,
    get_non_key_dependencies,
    get_row_dependencies,
    get_variable_dependencies,
)
from .source_fields import SourceField

_ITEM_FIELD = "ItemOID"
_VALUE_FIELD = "Value"
ODM_FIELDS = (*op.ODM_KEY_FIELDS, _ITEM_FIELD, _VALUE_FIELD)
"""The fields of an input that ODM items are read from."""


class Role(IntEnum):
    """How a source affects its target. A path has the greatest role of its edges."""

    VALUE = 0
    CONDITION = 1
    """In a condition, a range or a sort order."""
    KEY = 2
    """As a join key or a grouping key."""
    ROWS = 3
    """By deciding which records exist, or their order."""


ROLES = tuple(Role)
"""In ascending order. Iterating over `Role` itself is ten times slower."""


class Reads:
    def __init__(self, dependencies: Dependencies, non_key_dependencies: Dependencies) -> None:
        self.columns: dict[str, Role] = {}
        self.fields: dict[SourceField, Role] = {}
        self.optional_fields: set[SourceField] = set()
        """The keys of `fields` that the input is allowed to lack."""
        for name, is_value in dependencies.columns.items():
            self.columns[name] = _get_role(is_value, name in non_key_dependencies.columns)
        for key, is_value in dependencies.fields.items():
            field = SourceField(*key, key in dependencies.odm_items)
            self.fields[field] = _get_role(is_value, key in non_key_dependencies.fields)
        for key in dependencies.shared_keys:
            if key not in dependencies.fields:
                field = SourceField(*key)
                self.fields[field] = Role.KEY
                self.optional_fields.add(field)

    def add_field(self, field: SourceField, role: Role) -> None:
        self.fields[field] = min(role, self.fields.get(field, role))


def find_variable_reads(dataset: Dataset, variable: Variable) -> Reads:
    dependencies = get_variable_dependencies(dataset, variable)
    reads = Reads(dependencies, get_non_key_dependencies(dataset, variable))
    nodes = [*dataset.nodes_by_owner[name] for name in (variable.name, *dependencies.lookups)]
    reads.optional_fields.update(_find_handled_fields(dataset, nodes))
    if dependencies.odm_items:
        _add_item_record_fields(reads, dataset, variable, nodes)
    _add_filtered_items(reads, dataset, nodes)
    for source_name, name in dependencies.fields:
        if name == _VALUE_FIELD:
            _add_template_items(reads, dataset, variable, source_name)
    return reads


def find_row_reads(dataset: Dataset) -> Reads:
    """Return what decides which rows `dataset` has."""
    dependencies = get_row_dependencies(dataset)
    reads = Reads(dependencies, dependencies)
    if dataset.base and not dataset.templates:
        # The rows are the distinct keys among the records of the base.
        keys = tuple(Column(key, None) for key in dataset.keys)
        roots = (Field(dataset.base, RECORDS, None), keys, dataset.filter)
        dependencies = find_dependencies(dataset, roots, dataset.base)
        reads = Reads(dependencies, dependencies)
    filters = (dataset.filter, *(template.filter for template in dataset.templates))
    lookups = tuple(dataset.lookups[name] for name in dependencies.lookups)
    _add_filtered_items(reads, dataset, walk_nodes((filters, lookups)))
    return reads


def find_check_reads(dataset: Dataset) -> Reads:
    checks = tuple(check for _, check in dataset.get_all_checks())
    dependencies = find_dependencies(dataset, checks, dataset.base)
    return Reads(dependencies, dependencies)


def _get_role(is_value: bool, is_non_key: bool) -> Role:
    if is_value:
        return Role.VALUE
    return Role.CONDITION if is_non_key else Role.KEY


def _find_handled_fields(dataset: Dataset, nodes: Iterable[object]) -> Iterator[SourceField]:
    """Yield the fields that `nodes` read with a handler for the absence of the field."""
    for node in nodes:
        field = node.variable if type(node) is op.Read else node
        if type(field) is not Field:
            continue
        lookup = dataset.lookups.get(field.source)
        reader = node if type(node) is op.Read else lookup
        if reader and reader.selection.if_no_such_field:
            yield SourceField(lookup.source if lookup else field.source, field.name)


def _add_item_record_fields(
    reads: Reads, dataset: Dataset, variable: Variable, nodes: Iterable[object]
) -> None:
    """Add the fields that hold and locate the ODM items in `nodes`."""
    has_ungrouped_rows = any(
        template is None or not template.group_by
        for template, _ in dataset.get_derivations(variable)
    )
    for node in nodes:
        if type(node) is not op.OdmItem:
            continue
        item_role = reads.fields.get(SourceField(node.source, node.item, True))
        if item_role is None:
            continue  # a step of a lookup that `variable` does not use
        reads.add_field(SourceField(node.source, _VALUE_FIELD), item_role)
        for name in (_ITEM_FIELD, *node.get_selectors()):
            reads.add_field(SourceField(node.source, name), max(item_role, Role.CONDITION))
        if has_ungrouped_rows:
            for name in op.ODM_KEY_FIELDS:
                reads.add_field(SourceField(node.source, name), Role.KEY)


def _add_template_items(
    reads: Reads, dataset: Dataset, variable: Variable, input_name: str
) -> None:
    """Add the items that a row filter selects, on whose rows `variable` reads the item's value."""
    value_field = SourceField(input_name, _VALUE_FIELD)
    for template, derivation in dataset.get_derivations(variable):
        driver, condition = dataset.base, dataset.filter
        if template:
            driver, condition = template.driver, template.filter
        items = list(_find_filtered_items(dataset, walk_nodes(condition)))
        if driver != input_name or not items:
            continue
        is_value = find_dependencies(dataset, derivation, driver).fields.get(value_field[:2])
        if is_value is not None:
            for item in items:
                reads.add_field(item, Role.VALUE if is_value else Role.CONDITION)


def _add_filtered_items(reads: Reads, dataset: Dataset, nodes: Iterable[object]) -> None:
    """Add the items that `nodes` select by `ItemOID`, in the role of the `Value` field if read."""
    for item in _find_filtered_items(dataset, nodes):
        value_field = SourceField(item.input_name, _VALUE_FIELD)
        reads.add_field(item, reads.fields.get(value_field, Role.CONDITION))


def _find_filtered_items(dataset: Dataset, nodes: Iterable[object]) -> Iterator[SourceField]:
    """Yield the ODM items whose OID a condition in `nodes` compares with `ItemOID`."""
    for node in nodes:
        if type(node) is Comparison:
            operands = [node.left, node.right]
        elif type(node) is OneOf:
            operands = [node.operand, *node.values]
        else:
            continue
        for field in operands:
            if type(field) is not Field or field.name != _ITEM_FIELD:
                continue
            lookup = dataset.lookups.get(field.source)
            input_name = lookup.source if lookup else field.source
            for constant in operands:
                if type(constant) is Constant and constant.value and input_name in dataset.inputs:
                    yield SourceField(input_name, str(constant.value), True)
