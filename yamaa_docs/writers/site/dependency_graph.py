"""Layout of the diagram of dependencies between the datasets of a study.

Nodes are arranged in columns, each node to the right of all its inputs. An edge that spans a
column is assigned a lane in it, so that it never passes behind a box and appears to end there.
"""

from collections.abc import Iterator
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

from ...model.dataset import Dataset
from ...model.study import Study
from .. import paths

_BOX_HEIGHT = 26
_BOX_SLOT_HEIGHT = 34
_LANE_SLOT_HEIGHT = 12
_CHARACTER_WIDTH = 7.6
_MIN_NAME_LENGTH = 4
_BOX_PADDING = 24
_MIN_COLUMN_GAP = 76
_MAX_EXTRA_GAP = 120
_ARROW_LENGTH = 7
_SWEEP_COUNT = 4


class DiagramNode(NamedTuple):
    """A dataset of the study or, if `model` is None, an input file that no dataset writes."""

    key: str
    name: str
    model: str | None = None

    @property
    def url(self) -> str:
        return paths.get_page_path(self.name) if self.model else ""


class DiagramBox(NamedTuple):
    id: str
    node: DiagramNode
    x: int
    y: int
    """The vertical centre."""
    width: int


class DiagramEdge(NamedTuple):
    source_id: str
    target_id: str
    svg_path: str


class DependencyDiagram(NamedTuple):
    width: int
    height: int
    boxes: list[DiagramBox]
    edges: list[DiagramEdge]
    box_height: int = _BOX_HEIGHT


class _Slot(NamedTuple):
    """The box of `node` in the node's column, or its lane in a later column."""

    node: DiagramNode
    column_index: int


class _SlotBounds(NamedTuple):
    x: int
    y: int
    width: int


def get_input_nodes(study: Study, dataset: Dataset) -> list[DiagramNode]:
    """Return the distinct datasets and files that `dataset` reads."""
    nodes = []
    for source in dataset.inputs.values():
        producer = study.find_producer(source)
        if producer and producer is not dataset:
            nodes.append(_create_dataset_node(producer))
        else:
            nodes.append(DiagramNode(str(source.file.path), source.file.path.name))
    return list(dict.fromkeys(nodes))


def build_dependency_diagram(study: Study) -> DependencyDiagram:
    inputs_by_node = {
        _create_dataset_node(dataset): get_input_nodes(study, dataset)
        for dataset in study.datasets.values()
    }
    column_indexes = _assign_columns(inputs_by_node)
    box_slots = [_Slot(node, index) for node, index in column_indexes.items()]
    routes = list(_route_edges(inputs_by_node, column_indexes))
    height, bounds = _position_slots(_order_slots(box_slots, routes), set(box_slots))
    # The key of a file node is a local path, which must not be published.
    ids = {node: f"n{index}" for index, node in enumerate(column_indexes)}
    boxes = [DiagramBox(ids[slot.node], slot.node, *bounds[slot]) for slot in box_slots]
    edges = [
        DiagramEdge(
            ids[route[0].node],
            ids[route[-1].node],
            _format_svg_path([bounds[slot] for slot in route]),
        )
        for route in routes
    ]
    width = max((box.x + box.width for box in boxes), default=0) + 1
    return DependencyDiagram(width, height, boxes, edges)


def _create_dataset_node(dataset: Dataset) -> DiagramNode:
    return DiagramNode(dataset.name, dataset.name, dataset.model)


def _assign_columns(inputs_by_node: dict[DiagramNode, list[DiagramNode]]) -> dict[DiagramNode, int]:
    """Return the column index of each node. A cycle is broken at the first pending dataset."""
    dataset_columns: dict[DiagramNode, int] = {}
    pending = dict(inputs_by_node)
    while pending:
        ready = [node for node, inputs in pending.items() if pending.keys().isdisjoint(inputs)]
        for node in ready or [next(iter(pending))]:
            input_columns = (dataset_columns.get(source, 0) for source in pending.pop(node))
            dataset_columns[node] = 1 + max(input_columns, default=0)
    file_columns: dict[DiagramNode, int] = {}
    for node, inputs in inputs_by_node.items():
        previous_column = dataset_columns[node] - 1
        for source in inputs:
            if source not in inputs_by_node:
                current_column = file_columns.get(source, previous_column)
                file_columns[source] = min(current_column, previous_column)
    return file_columns | dataset_columns


def _route_edges(
    inputs_by_node: dict[DiagramNode, list[DiagramNode]], column_indexes: dict[DiagramNode, int]
) -> Iterator[list[_Slot]]:
    """Yield the slots that each edge passes through. The back edge of a cycle is omitted."""
    for node, inputs in inputs_by_node.items():
        end = column_indexes[node]
        for source in inputs:
            start = column_indexes[source]
            if start < end:
                yield [*(_Slot(source, index) for index in range(start, end)), _Slot(node, end)]


def _order_slots(box_slots: list[_Slot], routes: list[list[_Slot]]) -> list[list[_Slot]]:
    """Return the slots of each column, sorted by the barycentre heuristic to reduce crossings."""
    slots_by_column: dict[int, list[_Slot]] = {}
    for slot in dict.fromkeys([*slots for slots in (box_slots, *routes)]):
        slots_by_column.setdefault(slot.column_index, []).append(slot)
    columns = [slots_by_column[index] for index in sorted(slots_by_column)]
    predecessors: dict[_Slot, list[_Slot]] = {}
    successors: dict[_Slot, list[_Slot]] = {}
    for left, right in dict.fromkeys([*pairwise(route) for route in routes]):
        predecessors.setdefault(right, []).append(left)
        successors.setdefault(left, []).append(right)
    positions = {**_get_relative_positions(column) for column in columns}
    for sweep_index in range(_SWEEP_COUNT):
        if sweep_index % 2 == 0:
            neighbours, sweep_columns = predecessors, columns
        else:
            neighbours, sweep_columns = successors, columns[::-1]
        for column in sweep_columns:
            barycentres = {
                slot: fmean([positions[other] for other in neighbours.get(slot, [slot])])
                for slot in column
            }
            column.sort(key=barycentres.__getitem__)
            positions |= _get_relative_positions(column)
    return columns


def _get_relative_positions(column: list[_Slot]) -> dict[_Slot, float]:
    return {slot: (index + 0.5) / len(column) for index, slot in enumerate(column)}


def _position_slots(
    columns: list[list[_Slot]], box_slots: set[_Slot]
) -> tuple[int, dict[_Slot, _SlotBounds]]:
    """Return the diagram height and the bounds of each slot, with columns centred vertically."""

    def get_slot_height(slot: _Slot) -> int:
        return _BOX_SLOT_HEIGHT if slot in box_slots else _LANE_SLOT_HEIGHT

    column_heights = [sum(map(get_slot_height, column)) for column in columns]
    height = max(column_heights, default=0)
    gap = _MIN_COLUMN_GAP + min(height // 12, _MAX_EXTRA_GAP)
    bounds = {}
    x = 1
    for column, column_height in zip(columns, column_heights, strict=True):
        name_length = max(len(slot.node.name) for slot in column if slot in box_slots)
        width = round(max(name_length, _MIN_NAME_LENGTH) * _CHARACTER_WIDTH) + _BOX_PADDING
        y = (height - column_height) // 2
        for slot in column:
            bounds[slot] = _SlotBounds(x, y + get_slot_height(slot) // 2, width)
            y += get_slot_height(slot)
        x += width + gap
    return height, bounds


def _format_svg_path(route: list[_SlotBounds]) -> str:
    commands = [f"M{route[0].x + route[0].width} {route[0].y}"]
    for left, right in pairwise(route):
        start_x = left.x + left.width
        middle_x = (start_x + right.x) // 2
        end_x = right.x - _ARROW_LENGTH
        commands.append(f"H{start_x}C{middle_x} {left.y} {middle_x} {right.y} {end_x} {right.y}")
    return "".join(commands)
