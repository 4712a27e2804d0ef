"""Algorithms on directed graphs that are defined by a successor function."""

from collections.abc import Callable, Hashable, Iterable


def find_reachable[T: Hashable](
    start_nodes: Iterable[T], get_successors: Callable[[T], Iterable[T]]
) -> list[T]:
    """Return the nodes that one or more edges lead to from `start_nodes`, nearest first."""
    reached: dict[T, None] = {}
    queue = list(start_nodes)
    for node in queue:  # the loop also visits the nodes that it appends
        for successor in get_successors(node):
            if successor not in reached:
                reached[successor] = None
                queue.append(successor)
    return list(reached)


def list_in_post_order[T: Hashable](
    start_nodes: Iterable[T], get_successors: Callable[[T], Iterable[T]]
) -> list[T]:
    """Return `start_nodes` and all that they reach, each after its successors outside a cycle."""
    ordered: list[T] = []
    visited: set[T] = set()
    stack = [(node, False) for node in start_nodes][::-1]
    while stack:
        node, is_expanded = stack.pop()
        if is_expanded:
            ordered.append(node)
        elif node not in visited:
            visited.add(node)
            stack.append((node, True))
            stack += [(successor, False) for successor in get_successors(node)]
    return ordered
