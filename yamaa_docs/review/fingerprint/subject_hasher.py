"""The version 2 fingerprint of each kind of subject in one dataset.

The arguments of each `hash_values` call are a persisted format, and so are the names and the order
of the attributes and the names of the dependencies.
"""

from collections.abc import Hashable, Iterable, Sequence
from functools import cache, cached_property

from ...analysis.dependencies import get_lookup_dependencies
from ...describe.dataset_describer import get_describer
from ...model.dataset import SELF
from ...model.study import Study
from .encoding import MAX_DEPENDENCY_TOKENS, Fingerprint
from .graph import NodeKey
from .graph_v2 import FingerprintGraphV2
from .serializer import hash_repeated_text, hash_text
from .transitive_hash import NO_MARKS, HashNode, TransitiveHasher, combine_digests


class SubjectHasher:
    """Each `hash_` method returns None if the dataset has no subject with the given name."""

    def __init__(
        self, study: Study, graph: FingerprintGraphV2, hasher: TransitiveHasher[NodeKey]
    ) -> None:
        self._study = study
        self._graph = graph
        self._dataset = graph.dataset
        self._hash_values = graph.serializer.hash_values
        self._hash_repeated_values = cache(self._hash_values)
        self._hasher = hasher
        self._variable_fingerprints: dict[str, Fingerprint] = {}
        self._parts: dict[NodeKey, dict[str, str]] = {}
        self._coverages: dict[frozenset[Hashable], str] = {}

    def hash_variable(self, name: str) -> Fingerprint | None:
        if name not in self._dataset.variables:
            return None
        return self._get_variable_fingerprint(name)

    def hash_template(self, template_id: str) -> Fingerprint | None:
        """An empty `template_id` selects the row rule of a dataset that has no templates."""
        graph = self._graph
        if template_id not in (self._dataset.templates_by_id or ("",)):
            return None
        if not template_id:
            node = self._hasher.get_node(graph.all_rows_key)
            return self._build_fingerprint({"its rule": node.digest}, node.local)
        node = self._hasher.get_node((graph.build_template_rows_node, template_id))
        keys = [*node.local, *graph.get_template_variable_keys(template_id)]
        return self._build_fingerprint({"its rule": node.digest}, keys)

    def hash_lookup(self, name: str) -> Fingerprint | None:
        graph, lookup = self._graph, self._dataset.lookups.get(name)
        if lookup is None:
            return None
        lookup_key = (graph.build_lookup_node, name)
        node = self._hasher.get_node(lookup_key)
        dependency_keys = graph.get_dependency_keys(get_lookup_dependencies(self._dataset, lookup))
        attributes = {"its rule": node.digest, "its checks": self._hash_values(lookup.checks)}
        keys = [key for key in (*node.local, *dependency_keys) if key != lookup_key]
        if SELF in (lookup.source, lookup.paired_with):
            keys.append(graph.all_rows_key)
        return self._build_fingerprint(attributes, keys)

    def hash_recode(self, name: str) -> Fingerprint | None:
        """Cover the pairs of a table of the Recodes sheet, but not the rules that use it."""
        recode_tables = get_describer(self._study, self._dataset).recode_tables
        if name not in recode_tables:
            return None
        recode, result_type = recode_tables[name]
        attributes = {
            "its pairs": self._hash_values("recode", recode.pairs, result_type),
            "its case sensitivity": self._hash_values(recode.case_sensitive),
        }
        return self._build_fingerprint(attributes, ())

    def hash_value_level_entry(self, name: str) -> Fingerprint | None:
        """`name` is `VARIABLE.ID`, with the `id` of the entry."""
        graph, dataset = self._graph, self._dataset
        variable_name, _, entry_id = name.partition(".")
        variable = dataset.variables.get(variable_name)
        entries = (
            [entry for entry in variable.value_level if entry.id == entry_id] if variable else []
        )
        if not (variable and entries):
            return None
        entry = entries[0]
        metadata = dataset.resolve_entry_metadata(variable, entry)
        attributes = {
            "its label": self._hash_values(entry.label),
            "its condition": self._hash_values(entry.where),
            "its metadata": self._hash_values(metadata, entry.oid, entry.name, entry.where_oid),
        }
        names = {variable_name, *(condition.variable for condition in entry.where)}
        keys: list[NodeKey] = [
            (graph.build_values_node, name) for name in names & dataset.variables.keys()
        ]
        keys += graph.get_codelist_keys([metadata])
        return self._build_fingerprint(attributes, [*keys, graph.all_rows_key])

    def hash_codelist(self, codelist_id: str) -> Fingerprint | None:
        if codelist_id not in self._graph.project.codelists:
            return None
        node = self._hasher.get_node((self._graph.build_codelist_node, codelist_id))
        return self._build_fingerprint({"the codelist": node.digest}, ())

    @cached_property
    def dataset_fingerprint(self) -> Fingerprint:
        """Covers everything on the sheets of the dataset, and has no parts to name."""
        graph = self._graph
        order_key: NodeKey = (graph.build_output_order_node,)
        variables = map(self._get_variable_fingerprint, self._dataset.variables)
        digests = {(variable.local, variable.upstream, NO_MARKS) for variable in variables}
        inputs: list[NodeKey] = [(graph.build_input_node, name) for name in self._dataset.inputs]
        digests.update(map(self._hasher.get_digest, (order_key, *inputs)))
        codelists = {
            name: graph.build_codelist_node(name).digest for name in self._dataset.codelist_uses
        }
        node = HashNode[NodeKey](graph.hash_dataset(codelists))
        local, upstream, marks = combine_digests([node], digests)
        return Fingerprint(local, upstream, self._get_coverage(marks), {}, local, {})

    def _get_variable_fingerprint(self, name: str) -> Fingerprint:
        """Cover the values and metadata of `name`, but not the metadata of its dependencies."""
        if fingerprint := self._variable_fingerprints.get(name):
            return fingerprint
        graph, variable = self._graph, self._dataset.variables[name]
        node = self._hasher.get_node((graph.build_values_node, name))
        attributes = {
            "its rule": node.digest.removesuffix(variable.type),
            "its type": hash_repeated_text(variable.type),
            "its label": hash_repeated_text(variable.label or ""),
            "its metadata, checks or output format": self._hash_repeated_values(
                "variable", self._dataset.model, *graph.list_variable_attributes(variable)
            ),
        }
        keys = [*node.local, graph.all_rows_key, *graph.get_variable_codelist_keys(variable)]
        fingerprint = self._variable_fingerprints[name] = self._build_fingerprint(attributes, keys)
        return fingerprint

    def _build_fingerprint(
        self, attributes: dict[str, str], keys: Sequence[NodeKey]
    ) -> Fingerprint:
        local, upstream, marks = combine_digests((), set(map(self._hasher.get_digest, keys)))
        subject_digest = hash_text("".join(attributes.values()) + local)
        coverage, parts = self._get_coverage(marks), self._collect_parts(keys)
        return Fingerprint(subject_digest, upstream, coverage, attributes, upstream or local, parts)

    def _collect_parts(self, keys: Iterable[NodeKey]) -> dict[str, str]:
        """Return the parts of all `keys`, or none if they are too many to get a token each."""
        parts: dict[str, str] = {}
        for key in keys:
            parts |= self._get_parts(key)
            if len(parts) > MAX_DEPENDENCY_TOKENS:
                return {}
        return parts

    def _get_parts(self, key: NodeKey) -> dict[str, str]:
        parts = self._parts.get(key)
        if parts is None:
            parts = self._parts[key] = self._name_parts(key)
        return parts

    def _name_parts(self, key: NodeKey) -> dict[str, str]:
        """Return the digests in the dependency `key` that can be named as a cause, by name."""
        graph, node = self._graph, self._hasher.get_node(key)
        match key:
            case graph.build_values_node, name, *template_id:
                suffix = f" in template {template_id[0]}" if template_id else ""
                return {f"{self._dataset.name}.{name}{suffix}": self._hash_transitively([key])}
            case graph.build_field_node, input_name, name:
                parts = self._get_parts((graph.build_input_node, input_name))
                if not node.upstream:
                    return parts
                return parts | {f"{input_name}.{name}": self._hash_transitively(node.upstream)}
            case graph.build_input_node, name:
                parts = {f"input {name}": node.digest}
                if node.upstream:
                    parts[f"the rows of {name}"] = self._hash_transitively(node.upstream)
                return parts
            case graph.build_lookup_node, name:
                return {f"lookup {name}": node.digest}
            case graph.build_join_node, name:
                return {f"the join to {name}": node.digest}
            case graph.build_codelist_node, name:
                return {f"codelist {name}": node.digest}
            case graph.build_order_node, "SELF" if self._dataset.templates:
                return {"the order of the templates": node.digest}
            case graph.build_order_node, name if node.upstream:
                return {f"the order of {name}": self._hash_transitively(node.upstream)}
            case (graph.build_rows_node,):
                parts = {"the row construction": node.digest}
                if self._dataset.base in self._dataset.inputs:
                    parts |= self._get_parts((graph.build_input_node, self._dataset.base))
                return parts
        return {}

    def _hash_transitively(self, keys: Iterable[NodeKey]) -> str:
        digests = [upstream or local for local, upstream, _ in map(self._hasher.get_digest, keys)]
        return digests[0] if len(digests) == 1 else hash_text(" ".join(sorted(digests)))

    def _get_coverage(self, marks: frozenset[Hashable]) -> str:
        """Return the digest of the names of this dataset's inputs among `marks`."""
        if marks not in self._coverages:
            build = self._graph.build_input_node
            names = sorted(name for name in self._dataset.inputs if (build, name) in marks)
            self._coverages[marks] = self._hash_values("coverage", names)
        return self._coverages[marks]
