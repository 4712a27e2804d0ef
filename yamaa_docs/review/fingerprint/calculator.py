"""Computing the fingerprints of a study's subjects, and comparing stored ones with them."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property

from ...model.dataset import Dataset, Input
from ...model.study import Study
from ...reader.producers import ProducerFinder, ProjectDataset
from .encoding import (
    Fingerprint,
    FingerprintMatch,
    compare_fingerprint,
    describe_change,
    format_fingerprint,
    is_version_2,
)
from .graph import NodeKey, build_node
from .graph_v2 import FingerprintGraphV2
from .subject_hasher import SubjectHasher
from .transitive_hash import HashNode, TransitiveHasher
lazy from .calculator_v1 import FingerprintCalculatorV1

_HASH_METHODS = frozendict(
    variable=SubjectHasher.hash_variable,
    template=SubjectHasher.hash_template,
    lookup=SubjectHasher.hash_lookup,
    recode=SubjectHasher.hash_recode,
    value_level=SubjectHasher.hash_value_level_entry,
    codelist=SubjectHasher.hash_codelist,
)

type Subject = tuple[str, str, str]
"""A dataset name, a kind and a name. A kind not in `_HASH_METHODS` stands for the dataset."""


class FingerprintCalculator:
    """Computes the fingerprints of one study on demand, and caches them."""

    def __init__(self, study: Study, producer_finder: ProducerFinder) -> None:
        self._study = study
        self._producer_finder = producer_finder
        self._hasher = TransitiveHasher[NodeKey](build_node)
        self._graphs: dict[int, FingerprintGraphV2] = {}
        self._codelist_nodes: dict[int, HashNode[NodeKey]] = {}
        self._subject_hashers: dict[str, SubjectHasher] = {}
        self._texts: dict[Subject, str] = {}

    def get_fingerprint(self, subject: Subject) -> str:
        """Return the fingerprint to store for `subject`, or "" if the specs do not define it."""
        dataset_name, kind, _ = subject
        if kind not in _HASH_METHODS:
            subject = (dataset_name, "", "")
        text = self._texts.get(subject)
        if text is None:
            fingerprint = self._hash_subject(*subject)
            text = self._texts[subject] = format_fingerprint(fingerprint) if fingerprint else ""
        return text

    def compute_fingerprints(self) -> Mapping[Subject, str]:
        """Return the fingerprints of all subjects that have dependencies, and free the graph."""
        for dataset in self._study.datasets.values():
            for subject in _iterate_dependent_subjects(dataset):
                self.get_fingerprint(subject)
            self._subject_hashers.clear()
        self._hasher = TransitiveHasher(build_node)
        return self._texts

    def add_fingerprints(self, fingerprints: Mapping[Subject, str]) -> None:
        """Cache `fingerprints`, the result of `compute_fingerprints` in another process."""
        self._texts.update(fingerprints)

    def compare_fingerprint(self, subject: Subject, stored: str) -> FingerprintMatch:
        """Compare `stored`, a fingerprint of either version, with the current `subject`."""
        current = self.get_fingerprint(subject)
        if not (current and stored):
            return "changed"
        if is_version_2(stored):
            return compare_fingerprint(stored, current)
        return self._calculator_v1.compare_fingerprint(subject, stored)

    def describe_change(self, subject: Subject, stored: str) -> str:
        """Return why `stored` has lapsed, such as "input DM changed", or "" if that is unknown."""
        if not is_version_2(stored) or self.compare_fingerprint(subject, stored) != "changed":
            return ""
        current = self._hash_subject(*subject)
        return describe_change(stored, current) if current and current.attributes else ""

    def _hash_subject(self, dataset_name: str, kind: str, name: str) -> Fingerprint | None:
        if kind == "codelist" and not dataset_name:
            dataset_name = next(iter(self._study.datasets), "")  # all datasets share the project
        if dataset_name not in self._study.datasets:
            return None
        subject_hasher = self._get_subject_hasher(dataset_name)
        if hash_method := _HASH_METHODS.get(kind):
            return hash_method(subject_hasher, name)
        return subject_hasher.dataset_fingerprint

    def _get_subject_hasher(self, dataset_name: str) -> SubjectHasher:
        if dataset_name not in self._subject_hashers:
            study = self._study
            graph = self._get_graph(ProjectDataset(study.project, study.datasets[dataset_name]))
            self._subject_hashers[dataset_name] = SubjectHasher(study, graph, self._hasher)
        return self._subject_hashers[dataset_name]

    def _get_graph(self, owner: ProjectDataset) -> FingerprintGraphV2:
        def find_producer_graphs(source: Input) -> list[FingerprintGraphV2]:
            return list(map(self._get_graph, self._producer_finder.find_producers(owner, source)))

        identity = id(owner.dataset)  # a dataset is unhashable
        if identity not in self._graphs:
            self._graphs[identity] = FingerprintGraphV2(
                *owner, find_producer_graphs, self._codelist_nodes
            )
        return self._graphs[identity]

    @cached_property
    def _calculator_v1(self) -> FingerprintCalculatorV1:
        return FingerprintCalculatorV1(self._study, self._producer_finder)


def _iterate_dependent_subjects(dataset: Dataset) -> Iterator[Subject]:
    """Yield the subjects of `dataset` other than recodes and codelists, which depend on nothing."""
    names_by_kind: dict[str, Iterable[str]] = {
        "": [""],
        "variable": dataset.variables,
        "template": dataset.templates_by_id or [""],
        "lookup": dataset.lookups,
        "value_level": [
            f"{name}.{entry.id}"
            for name, variable in dataset.variables.items()
            for entry in variable.value_level
        ],
    }
    for kind, names in names_by_kind.items():
        for name in names:
            yield dataset.name, kind, name
