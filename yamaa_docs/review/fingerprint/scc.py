"""Strongly connected components of a directed graph."""

from collections.abc import Callable, Container, Hashable, Iterable, Iterator


def find_components[Key: Hashable](
    start: Key, get_successors: Callable[[Key], Iterable[Key]], finished: Container[Key]
) -> Iterator[list[Key]]:
    """Yield each component reachable from `start`, after all components that it leads to.

    Keys in `finished` are skipped. The caller must add each yielded component to `finished`
    before it requests the next. `get_successors` is called once per key.

    This is Gabow's path-based algorithm, made iterative because dependency chains can exceed the
    recursion limit.
    """
    stack_indexes: dict[Key, int] = {}  # insertion order makes this the stack of unassigned keys
    boundaries: list[int] = []
    path: list[tuple[int, Iterator[Key]]] = [(-1, iter([start]))]
    while path:
        index, successors = path[-1]
        for key in successors:
            if key in stack_indexes:
                while boundaries[-1] > stack_indexes[key]:
                    boundaries.pop()
            elif key not in finished:
                next_index = len(stack_indexes)
                stack_indexes[key] = next_index
                boundaries.append(next_index)
                path.append((next_index, iter(get_successors(key))))
                break
        else:
            path.pop()
            if boundaries and boundaries[-1] == index:
                boundaries.pop()
                yield [stack_indexes.popitem()[0] for _ in range(len(stack_indexes) - index)]
