"""Version 1 fingerprints, which are computed only for comparison with stored ones.

A fingerprint is 16 hex digits that cover a rule and its dependencies in the same dataset. If the
rule reads other datasets of the study, a dash and 16 more digits cover those too.
"""

from copy import replace

from ...model.dataset import Input
from ...model.study import Study
from ...reader.producers import ProducerFinder, ProjectDataset
from .encoding import FingerprintMatch
from .graph import FingerprintGraph, NodeKey, build_node
from .transitive_hash import HashNode, TransitiveDigest, TransitiveHasher


class FingerprintCalculatorV1:
    def __init__(self, study: Study, producer_finder: ProducerFinder) -> None:
        self._study = study
        self._producer_finder = producer_finder
        self._graphs = {
            name: FingerprintGraph(study.project, dataset, self._find_producer_graphs)
            for name, dataset in study.datasets.items()
        }
        self._hasher = TransitiveHasher(self._build_node)
        self._input_graphs = {graph.build_input_node: graph for graph in self._graphs.values()}

    def get_fingerprint(self, subject: tuple[str, str, str]) -> str:
        """Return the fingerprint of `subject`, which the study must define."""
        local, upstream, _ = self._get_digest(*subject)
        return f"{local}-{upstream}" if upstream else local

    def compare_fingerprint(self, subject: tuple[str, str, str], stored: str) -> FingerprintMatch:
        """Return "unknown" if the dataset is unchanged, but either side omits a producer."""
        local, upstream, uncovered_inputs = self._get_digest(*subject)
        stored_local, _, stored_upstream = stored.partition("-")
        if stored_local != local:
            return "changed"
        if stored_upstream == upstream:
            return "unknown" if uncovered_inputs else "same"
        return "changed" if stored_upstream and upstream else "unknown"

    def _get_digest(self, dataset_name: str, kind: str, name: str) -> TransitiveDigest:
        graph = self._graphs[dataset_name]
        key: NodeKey = (graph.build_dataset_node,)
        if kind == "variable":
            key = (graph.build_variable_node, name)
        elif kind == "template":
            key = (graph.build_template_node, name) if name else graph.all_rows_key
        return self._hasher.get_digest(key)

    def _build_node(self, key: NodeKey) -> HashNode[NodeKey]:
        """Build the node of `key`, and mark an input whose producer is outside the study."""
        node = build_node(key)
        build, *arguments = key
        graph = self._input_graphs.get(build)
        if graph is None or node.upstream:
            return node
        consumer = ProjectDataset(graph.project, graph.dataset)
        source = graph.dataset.inputs[arguments[0]]
        if self._producer_finder.find_producers(consumer, source):
            return replace(node, marks=frozenset({key}))
        return node

    def _find_producer_graphs(self, source: Input) -> list[FingerprintGraph]:
        producer = self._study.find_producer(source)
        return [self._graphs[producer.name]] if producer else []
