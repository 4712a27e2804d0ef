"""Digests of a graph node together with its transitive dependencies, cycles included."""

from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import dataclass

from .scc import find_components
from .serializer import hash_text

NO_MARKS = frozenset[Hashable]()


@dataclass(slots=True, eq=False, repr=False)
class HashNode[Key: Hashable]:
    digest: str
    """The digest of the node's content alone."""
    local: Sequence[Key] = ()
    """Its dependencies in the same dataset."""
    upstream: Sequence[Key] = ()
    """Its dependencies in other datasets."""
    marks: frozenset[Hashable] = NO_MARKS
    """Values that are passed on to its dependents, and are part of no digest."""


type TransitiveDigest = tuple[str, str, frozenset[Hashable]]
"""The local digest, the upstream digest and the marks of all reachable nodes.

The local digest covers the nodes that are reachable without leaving the dataset. The upstream
digest covers all reachable nodes, and is empty if none is in another dataset.
"""


class TransitiveHasher[Key: Hashable]:
    """Builds nodes on demand. All nodes of a cycle get the same digest."""

    def __init__(self, build_node: Callable[[Key], HashNode[Key]]) -> None:
        self._build_node = build_node
        self._nodes: dict[Key, HashNode[Key]] = {}
        self._digests: dict[Key, TransitiveDigest] = {}

    def get_node(self, key: Key) -> HashNode[Key]:
        node = self._nodes.get(key)
        if node is None:
            node = self._nodes[key] = self._build_node(key)
        return node

    def get_digest(self, key: Key) -> TransitiveDigest:
        digests = self._digests
        if digest := digests.get(key):
            return digest
        for component in find_components(key, self._list_dependencies, digests):
            digest = self._hash_component(component)
            for member in component:
                digests[member] = digest
        return digests[key]

    def _list_dependencies(self, key: Key) -> Sequence[Key]:
        node = self.get_node(key)
        return (*node.local, *node.upstream) if node.upstream else node.local

    def _hash_component(self, component: list[Key]) -> TransitiveDigest:
        # A dependency that has no digest yet is a member of `component`.
        find_digest = self._digests.get
        nodes = []
        local: set[TransitiveDigest] = set()
        upstream: set[TransitiveDigest] = set()
        for member in component:
            node = self._nodes[member]
            nodes.append(node)
            for key in node.local:
                if digest := find_digest(key):
                    local.add(digest)
            for key in node.upstream:
                if digest := find_digest(key):
                    upstream.add(digest)
        return combine_digests(nodes, local, upstream)


def combine_digests[Key: Hashable](
    nodes: Sequence[HashNode[Key]],
    local: set[TransitiveDigest],
    upstream: Collection[TransitiveDigest] = (),
) -> TransitiveDigest:
    """Return the digest of `nodes`, given those of their `local` and `upstream` dependencies."""
    local_digests, upstream_digests = [], []
    marks = NO_MARKS
    for node in nodes:
        local_digests.append(node.digest)
        if node.marks:
            marks |= node.marks
    for local_digest, upstream_digest, _ in local:
        local_digests.append(local_digest)
        if upstream_digest:
            upstream_digests.append(upstream_digest)
    if upstream:
        # Equal content in two datasets can have different marks, but must count once.
        upstream_digests += {
            local_part + upstream_part for local_part, upstream_part, _ in upstream
        }
    for _, _, dependency_marks in (*local, *upstream):
        if not dependency_marks <= marks:
            marks = marks | dependency_marks if marks else dependency_marks
    local_digests.sort()
    local_digest = hash_text(" ".join(local_digests))
    if not upstream_digests:
        return local_digest, "", marks
    upstream_digests.append(local_digest)
    upstream_digests.sort()
    return local_digest, hash_text(" ".join(upstream_digests)), marks
