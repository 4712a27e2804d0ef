"""The variables and rows that each raw field and ODM item of a study affects, across datasets."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ..common.bit_masks import iterate_masked
from ..common.graph import list_in_post_order
from ..common.problems import Location
from ..model import operations as op
from ..model.dataset import Dataset, Input
from ..model.formulas import RECORDS, Column
from ..model.study import MODELS, Study
from .dependencies import get_row_dependencies, get_variable_dependencies
from .field_reads import ROLES, Reads, Role, find_check_reads, find_row_reads, find_variable_reads
from .source_fields import SourceField

# Pseudo variables of a dataset. They are no valid variable names.
_ROWS = RECORDS
_ORDER = "<"
_ROWS_BIT, _ORDER_BIT = 1, 2
_PSEUDO_VARIABLE_COUNT = 2


@dataclass(eq=False)
class RawField:
    """A field or an ODM item of a file that no spec of the study computes."""

    source: Input
    """The first declaration of the file."""
    name: str
    is_odm_item: bool
    at: Location
    """The first rule that reads it."""
    input_names: dict[str, None] = field(default_factory=dict)
    """The names under which specs read it."""
    is_optional: bool = True
    """Whether every spec that reads it allows the file to lack it."""
    is_ordinal: bool = False
    """Whether it is the record number that yamaa adds, which the file does not have."""


class VariableKey(NamedTuple):
    dataset: str
    name: str


type ImpactNode = RawField | VariableKey
type _Masks = dict[tuple[Role, str], int]
"""By role and dataset name, a bit for each pseudo variable and each variable."""

type _FieldSource = tuple[ImpactNode, Role]
"""A node that a field of an input comes from, and the smallest role that a read of it can have."""


class VariableSet:
    """Some variables of one dataset, which are counted without being listed."""

    def __init__(self, dataset_name: str, mask: int, all_names: list[str]) -> None:
        self.dataset_name = dataset_name
        self._mask = mask
        self._all_names = all_names

    def __len__(self) -> int:
        return self._mask.bit_count()

    def __iter__(self) -> Iterator[str]:
        return iterate_masked(self._all_names, self._mask)


class Impact(NamedTuple):
    variables: dict[Role, list[VariableSet]]
    """Each variable has only its smallest role. `Role.ROWS` omits the datasets listed below."""
    row_datasets: list[str]
    """The datasets whose set of rows is affected."""
    order_datasets: list[str]
    """The other datasets whose row order is affected."""


class ImpactGraph:
    """The reach of every node, as bit masks, so that a long chain copies no large sets."""

    def __init__(self, study: Study) -> None:
        self._study = study
        self._raw_fields: dict[tuple[Path, str, bool], RawField] = {}
        self._edges: defaultdict[ImpactNode, dict[ImpactNode, Role]] = defaultdict(dict)
        self._masks: defaultdict[ImpactNode, _Masks] = defaultdict(dict)
        self._field_sources: dict[tuple[str, SourceField, bool], list[_FieldSource]] = {}
        datasets = [*study.get_model_datasets(model) for model in MODELS]
        self._dataset_ranks = {dataset.name: rank for rank, dataset in enumerate(datasets)}
        self._names: dict[str, list[str]] = {}
        """By dataset, the name of each bit. Delivered variables precede working variables."""
        for dataset in study.datasets.values():
            self._add_dataset(dataset)
        self._propagate_masks()

    def list_raw_fields(self) -> list[RawField]:
        """Return the raw fields by file in order of first use, then by name with items last."""
        fields_by_path: dict[Path, list[RawField]] = {}
        for raw_field in self._raw_fields.values():
            fields_by_path.setdefault(raw_field.source.file.path, []).append(raw_field)
        return [
            *sorted(fields, key=lambda raw_field: (raw_field.is_odm_item, raw_field.name))
            for fields in fields_by_path.values()
        ]

    def get_impact(self, node: ImpactNode, with_working_variables: bool = False) -> Impact:
        """Return all that `node` affects, except for `node` itself."""
        masks = self._masks[node]
        impact = Impact({role: [] for role in ROLES}, [], [])
        for name in sorted({name for _, name in masks}, key=self._dataset_ranks.__getitem__):
            names = self._names[name]
            bit_count = _PSEUDO_VARIABLE_COUNT + len(self._study.datasets[name].delivered)
            unlisted_mask = -1 if with_working_variables else (1 << bit_count) - 1
            if isinstance(node, VariableKey) and node.dataset == name:
                unlisted_mask &= ~(1 << names.index(node.name))
            rows_mask = masks.get((Role.ROWS, name), 0)
            if rows_mask & _ROWS_BIT:
                impact.row_datasets.append(name)
            elif rows_mask & _ORDER_BIT:
                impact.order_datasets.append(name)
            for role in ROLES:
                if mask := masks.get((role, name), 0) & unlisted_mask:
                    unlisted_mask &= ~mask
                    if not mask & (_ROWS_BIT | _ORDER_BIT):
                        impact.variables[role].append(VariableSet(name, mask, names))
        return impact

    def find_raw_sources(self, variable: VariableKey) -> dict[Role, list[RawField]]:
        """Return the raw fields that affect `variable` or its rows, by their smallest role."""
        bits = 1 << self._names[variable.dataset].index(variable.name) | _ROWS_BIT
        fields_by_role: dict[Role, list[RawField]] = {role: [] for role in ROLES}
        for raw_field in self.list_raw_fields():
            masks = self._masks[raw_field]
            roles = (role for role in ROLES if masks.get((role, variable.dataset), 0) & bits)
            for role in islice(roles, 1):
                fields_by_role[role].append(raw_field)
        return fields_by_role

    def _add_dataset(self, dataset: Dataset) -> None:
        names = [_ROWS, _ORDER, *dataset.output.columns, *dataset.working_variables]
        self._names[dataset.name] = names
        keys = {name: VariableKey(dataset.name, name) for name in names}
        row_key, value_key = (Role.ROWS, dataset.name), (Role.VALUE, dataset.name)
        for index, name in enumerate(names):
            mask_key = row_key if index < _PSEUDO_VARIABLE_COUNT else value_key
            self._masks[keys[name]][mask_key] = 1 << index
        rows, order = keys[_ROWS], keys[_ORDER]
        row_reads = find_row_reads(dataset)
        driver_orders = [
            VariableKey(producer.name, _ORDER)
            for producer in self._find_driver_producers(dataset, row_reads)
        ]
        ordered_owners = _find_ordered_owners(dataset)
        for name, variable in dataset.variables.items():
            reads = find_variable_reads(dataset, variable)
            self._add_reads(dataset, reads, keys[name], variable.at)
            lookups = get_variable_dependencies(dataset, variable).lookups
            if name in ordered_owners or not ordered_owners.isdisjoint(lookups):
                self._add_order_reads(dataset, reads, keys[name])
            if driver_orders and any(map(op.reads_other_rows, dataset.nodes_by_owner[name])):
                self._add_row_edges(driver_orders, keys[name])
        self._add_reads(dataset, row_reads, rows, dataset.filter_at or dataset.at)
        if not ordered_owners.isdisjoint(get_row_dependencies(dataset).lookups):
            self._add_order_reads(dataset, row_reads, rows)
        for read in (check_reads := find_check_reads(dataset)).fields:
            self._get_field_sources(dataset, read, read in check_reads.optional_fields, dataset.at)
        sort_keys = [
            VariableKey(dataset.name, term.variable.name)
            for term in dataset.output.order
            if isinstance(term.variable, Column)
        ]
        self._add_row_edges([*sort_keys, *driver_orders], order)

    def _add_reads(self, dataset: Dataset, reads: Reads, target: VariableKey, at: Location) -> None:
        """Add an edge from each of `reads` to `target`."""
        for name, role in reads.columns.items():
            self._add_edge(VariableKey(dataset.name, name), target, role)
        for read, role in reads.fields.items():
            is_optional = read in reads.optional_fields
            for node, min_role in self._get_field_sources(dataset, read, is_optional, at):
                self._add_edge(node, target, max(role, min_role))

    def _get_field_sources(
        self, dataset: Dataset, read: SourceField, is_optional: bool, at: Location
    ) -> list[_FieldSource]:
        key = (dataset.name, read, is_optional)
        if key not in self._field_sources:
            self._field_sources[key] = self._resolve_field(dataset, read, is_optional, at)
        return self._field_sources[key]

    def _resolve_field(
        self, dataset: Dataset, read: SourceField, is_optional: bool, at: Location
    ) -> list[_FieldSource]:
        """Return the nodes that `read` comes from, and register it if it is a raw field."""
        source = dataset.inputs[read.input_name]
        sources: list[_FieldSource] = []
        if producer := self._find_producer(dataset, source):
            sources.append((VariableKey(producer.name, _ROWS), Role.ROWS))
            if read.name == source.ordinal:
                return [*sources, (VariableKey(producer.name, _ORDER), Role.ROWS)]
            if read.name in producer.variables:
                return [*sources, (VariableKey(producer.name, read.name), Role.VALUE)]
            if read.name == RECORDS or is_optional:
                return sources
        return [*sources, (self._register_field(source, read, is_optional, at), Role.VALUE)]

    def _add_order_reads(self, dataset: Dataset, reads: Reads, target: VariableKey) -> None:
        for input_name in dict.fromkeys(read.input_name for read in reads.fields):
            if producer := self._find_producer(dataset, dataset.inputs[input_name]):
                self._add_edge(VariableKey(producer.name, _ORDER), target, Role.ROWS)

    def _add_row_edges(self, sources: Iterable[ImpactNode], target: VariableKey) -> None:
        for source in sources:
            self._add_edge(source, target, Role.ROWS)

    def _add_edge(self, source: ImpactNode, target: VariableKey, role: Role) -> None:
        edges = self._edges[source]
        if target not in edges or role < edges[target]:
            edges[target] = role

    def _register_field(
        self, source: Input, read: SourceField, is_optional: bool, at: Location
    ) -> RawField:
        key = (source.file.path, read.name, read.is_odm_item)
        if key not in self._raw_fields:
            self._raw_fields[key] = RawField(source, read.name, read.is_odm_item, at)
        raw_field = self._raw_fields[key]
        raw_field.input_names[source.name] = None
        raw_field.is_ordinal |= read.name == source.ordinal
        if raw_field.is_optional and not is_optional:
            raw_field.is_optional, raw_field.at = False, at
        return raw_field

    def _find_producer(self, dataset: Dataset, source: Input) -> Dataset | None:
        producer = self._study.find_producer(source)
        return producer if producer and producer.name != dataset.name else None

    def _find_driver_producers(self, dataset: Dataset, row_reads: Reads) -> list[Dataset]:
        """Return the other datasets that rows are made from, directly or through a lookup."""
        names = [read.input_name for read in row_reads.fields if read.name == RECORDS]
        return [
            *filter(None, (self._find_producer(dataset, dataset.inputs[name]) for name in names))
        ]

    def _propagate_masks(self) -> None:
        """Add the masks of each node's targets to its own. Only a cycle needs a second pass."""
        edges, all_masks = self._edges, self._masks

        def list_successors(node: ImpactNode) -> list[ImpactNode]:
            return [target for target in edges[node] if target in edges]

        nodes = list_in_post_order(edges, list_successors)
        ranks = {node: rank for rank, node in enumerate(nodes)}
        has_cycle = any(
            ranks.get(target, 0) > ranks[node] for node in nodes for target in edges[node]
        )
        while True:
            has_changed = False
            for node in nodes:
                masks = all_masks[node].copy()
                for target, edge_role in edges[node].items():
                    for key, mask in all_masks[target].items():
                        if key[0] < edge_role:
                            key = (edge_role, key[1])
                        masks[key] = masks.get(key, 0) | mask
                has_changed |= masks != all_masks[node]
                all_masks[node] = masks
            if not (has_cycle and has_changed):
                return


def _find_ordered_owners(dataset: Dataset) -> set[str]:
    """Return the variables and lookups whose own nodes take records in order, as a tie does."""
    return {
        owner
        for owner, nodes in dataset.nodes_by_owner.items()
        for node in nodes
        if (type(node) is op.Selection and node.chooses_record)
        or (type(node) is op.Aggregate and (node.order or node.separator is not None))
    }
