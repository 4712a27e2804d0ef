"""The comparison of two sets of submission metadata, as the sections and notes of a redline."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..common.control_characters import escape_control_characters
from ..diff.aspects import make_aspect_path
from ..diff.changes import Change, ChangeKind
from ..diff.report import RedlineEntry, RedlineSection
from . import summaries
from .equivalence import is_applicable, is_same_origin, is_same_type, is_same_value
from .model import (
    FieldValues,
    MetadataField,
    ReceivedCodelist,
    ReceivedDataset,
    ReceivedItem,
    ReceivedMetadata,
)

_SCOPE_NOTE = (
    "Not compared: comments, roles, CRF pages, documents, analysis results, study and standard "
    "names, dataset flags, codelist names, unused codelists, and an origin's source that only "
    "one side states."
)
_ORIGIN_DETAIL_PREFIXES: dict[str, str] = {
    MetadataField.PREDECESSOR: " ",
    MetadataField.METHOD: "\nMethod: ",
}
_SHORT_LABELS = {MetadataField.DATASET_LABEL: "label", MetadataField.ENTRY_LABEL: "label"}


class _Delta(NamedTuple):
    """One difference within an item. A side is None if the value was added or removed."""

    aspect: str
    old: str | None
    new: str | None


class _CodelistPair(NamedTuple):
    old: ReceivedCodelist
    new: ReceivedCodelist
    variables: dict[str, list[str]]
    """The names of the variables that are bound to both, by dataset."""


class MetadataComparison:
    """Compares `old` with `new` on construction."""

    def __init__(self, old: ReceivedMetadata, new: ReceivedMetadata) -> None:
        self._old, self._new = old, new
        self._skipped_fields: dict[str, dict[str, None]] = {"Old": {}, "New": {}}
        self._codelist_pairs: dict[tuple[str, str], _CodelistPair] = {}
        sections = [
            RedlineSection(name, list(map(RedlineEntry, self._compare_dataset(name))))
            for name in old.datasets | new.datasets
        ]
        sections.append(RedlineSection("Codelists", list(self._compare_codelists())))
        self.sections = [section for section in sections if section.entries]

    @property
    def notes(self) -> list[str]:
        """Sentences on what was not compared."""
        notes = [_SCOPE_NOTE]
        for side, metadata in (("Old", self._old), ("New", self._new)):
            if fields := self._skipped_fields[side]:
                notes.append(f"Not compared where {side} cannot state it: {', '.join(fields)}.")
            notes += [f"{side}: {note}" for note in metadata.notes]
        return list(map(escape_control_characters, notes))

    def _compare_dataset(self, name: str) -> Iterator[Change]:
        old, new = self._old.datasets.get(name), self._new.datasets.get(name)
        if old is None or new is None:
            texts = (summaries.summarize_dataset(side) if side else None for side in (old, new))
            yield _make_change("dataset", name, _Delta("", *texts))
            return
        deltas = self._compare_fields(old.fields, new.fields)
        deltas += _compare_order("variable order", list(old.variables), list(new.variables))
        yield from (_make_change("dataset", name, delta) for delta in deltas)
        yield from self._compare_variables(name, old, new)

    def _compare_variables(
        self, dataset_name: str, old: ReceivedDataset, new: ReceivedDataset
    ) -> Iterator[Change]:
        """Yield the added and removed variables, then each distinct change once."""
        names_by_delta: dict[_Delta, list[str]] = defaultdict(list)
        for name in old.variables | new.variables:
            sides = old_item, new_item = old.variables.get(name), new.variables.get(name)
            if old_item is None or new_item is None:
                texts = (summaries.summarize_item(side) if side else None for side in sides)
                yield _make_change("variable", name, _Delta("", *texts))
                continue
            owner = dataset_name, name
            deltas = self._compare_items(old_item, new_item, owner)
            for delta in (*deltas, *self._compare_entries(old_item, new_item, owner)):
                names_by_delta[delta].append(name)
        for delta, names in names_by_delta.items():
            kind: ChangeKind = "variables" if len(names) > 1 else "variable"
            yield _make_change(kind, ", ".join(names), delta)

    def _compare_entries(
        self, old: ReceivedItem, new: ReceivedItem, owner: tuple[str, str]
    ) -> Iterator[_Delta]:
        if self._old.is_define_1_0 != self._new.is_define_1_0:
            # Version 1.0 attaches entries to the test code, and does not name the result variable.
            if old.entries or new.entries:
                self._record_skipped("value-level entries by where clause", self._old.is_define_1_0)
            return
        yield from _compare_members(
            ("value-level entry", "value-level entries"),
            *(summaries.summarize_entries(a, b) for a, b in ((old, new), (new, old))),
        )
        clauses_by_aspect: dict[str, dict[_Delta, list[str]]] = defaultdict(dict)
        for clause, entry in new.entries.items():
            if clause in old.entries:
                for delta in self._compare_items(old.entries[clause], entry, owner):
                    clauses_by_aspect[delta.aspect].setdefault(delta, []).append(clause)
        for aspect, clauses_by_delta in clauses_by_aspect.items():
            deltas = {
                summaries.summarize_clauses(clauses, len(new.entries)): delta
                for delta, clauses in clauses_by_delta.items()
            }
            yield _merge_deltas(f"value-level {aspect}", deltas)

    def _compare_items(
        self, old: ReceivedItem, new: ReceivedItem, owner: tuple[str, str]
    ) -> list[_Delta]:
        old_type, new_type = (item.fields.get(MetadataField.TYPE, "") for item in (old, new))
        deltas = []
        for field in self._list_common_fields(old.fields, new.fields):
            old_text, new_text = old.fields[field], new.fields[field]
            if field is MetadataField.CODELIST and old.codelist and new.codelist:
                is_same = self._pair_codelists(old.codelist, new.codelist, owner)
                if not is_same:
                    old_text = summaries.summarize_codelist(old.codelist, new.codelist)
                    new_text = summaries.summarize_codelist(new.codelist, old.codelist)
            elif field is MetadataField.ORIGIN:
                is_same = self._has_same_origins(old, new)
            elif field is MetadataField.TYPE:
                has_define_1_0 = self._old.is_define_1_0 or self._new.is_define_1_0
                is_same = is_same_type(old_text, new_text, has_define_1_0)
            else:
                is_same = is_same_value(field, old_text, new_text) or not (
                    is_applicable(field, old_type) and is_applicable(field, new_type)
                )
            if not is_same:
                deltas.append(_make_delta(field, old_text, new_text))
        return _merge_into_origin(deltas)

    def _has_same_origins(self, old: ReceivedItem, new: ReceivedItem) -> bool:
        old_origins, new_origins = old.origins, new.origins
        if len(old_origins) > 1 and not self._new.holds_multiple_origins and len(new_origins) == 1:
            old_origins = old_origins[:1]
            self._record_skipped("origins after the first", is_old=False)
        if len(new_origins) > 1 and not self._old.holds_multiple_origins and len(old_origins) == 1:
            new_origins = new_origins[:1]
            self._record_skipped("origins after the first", is_old=True)
        is_same_count = len(old_origins) == len(new_origins)
        return is_same_count and all(map(is_same_origin, old_origins, new_origins, strict=True))

    def _pair_codelists(
        self, old: ReceivedCodelist, new: ReceivedCodelist, owner: tuple[str, str]
    ) -> bool:
        """Return whether `old` and `new` are versions of one codelist, and record them if so."""
        key = old.id, new.id
        if key not in self._codelist_pairs:
            has_same_name = old.id == new.id or old.name.lower() == new.name.lower()
            has_same_content = old.terms.keys() == new.terms.keys() and is_same_value(
                MetadataField.DICTIONARY,
                *(side.fields.get(MetadataField.DICTIONARY, "") for side in (old, new)),
            )
            if not (has_same_name or has_same_content):
                return False
            self._codelist_pairs[key] = _CodelistPair(old, new, defaultdict(list))
        dataset_name, variable_name = owner
        names = self._codelist_pairs[key].variables[dataset_name]
        if variable_name not in names[-1:]:
            names.append(variable_name)
        return True

    def _compare_codelists(self) -> Iterator[RedlineEntry]:
        for old, new, variables in self._codelist_pairs.values():
            deltas = self._compare_fields(old.fields, new.fields)
            deltas += _compare_members(
                ("term", "terms"),
                *(summaries.summarize_terms(a, b) for a, b in ((old, new), (new, old))),
            )
            deltas += self._compare_terms(old, new)
            deltas += _compare_order("term order", list(old.terms), list(new.terms))
            impact = "\n".join(f"{name}: {', '.join(names)}" for name, names in variables.items())
            for index, delta in enumerate(deltas):
                yield RedlineEntry(
                    _make_change("codelist", new.name, delta), "" if index else impact
                )

    def _compare_terms(self, old: ReceivedCodelist, new: ReceivedCodelist) -> Iterator[_Delta]:
        """Yield one delta for each field that differs in the common terms, with a term a line."""
        deltas_by_aspect: dict[str, dict[str, _Delta]] = defaultdict(dict)
        for value, fields in new.terms.items():
            if value in old.terms:
                for delta in self._compare_fields(old.terms[value], fields):
                    deltas_by_aspect[delta.aspect][f'"{value}"'] = delta
        for aspect, deltas in deltas_by_aspect.items():
            yield _merge_deltas(f"term {aspect}", deltas)

    def _compare_fields(self, old: FieldValues, new: FieldValues) -> list[_Delta]:
        return [
            _make_delta(field, old[field], new[field])
            for field in self._list_common_fields(old, new)
            if not is_same_value(field, old[field], new[field])
        ]

    def _list_common_fields(self, old: FieldValues, new: FieldValues) -> list[MetadataField]:
        """Return the fields that both sides can hold, and record those that only one states."""
        for field in sorted(old.keys() ^ new.keys()):
            if old.get(field) or new.get(field):
                self._record_skipped(field, is_old=field in new)
        return [field for field in old if field in new]

    def _record_skipped(self, subject: str, is_old: bool) -> None:
        self._skipped_fields["Old" if is_old else "New"][subject] = None


def _compare_members(
    nouns: tuple[str, str], removed_lines: Sequence[str], added_lines: Sequence[str]
) -> Iterator[_Delta]:
    """Yield one delta for all removed members and one for all added members."""
    if removed_lines:
        yield _Delta(nouns[len(removed_lines) > 1], "\n".join(removed_lines), None)
    if added_lines:
        yield _Delta(nouns[len(added_lines) > 1], None, "\n".join(added_lines))


def _merge_into_origin(deltas: list[_Delta]) -> list[_Delta]:
    """Move a predecessor or method that is added or removed with an origin into its delta."""
    origin = next((delta for delta in deltas if delta.aspect == MetadataField.ORIGIN), None)
    if origin is None:
        return deltas
    old_text, new_text, other_deltas = origin.old, origin.new, []
    for delta in deltas:
        prefix = _ORIGIN_DETAIL_PREFIXES.get(delta.aspect)
        if prefix and old_text and delta.new is None:
            old_text += f"{prefix}{delta.old}"
        elif prefix and new_text and delta.old is None:
            new_text += f"{prefix}{delta.new}"
        elif delta is not origin:
            other_deltas.append(delta)
    return [_Delta(origin.aspect, old_text, new_text), *other_deltas]


def _merge_deltas(aspect: str, deltas: dict[str, _Delta]) -> _Delta:
    """Return one delta for `deltas`, with a line for each that starts with its key."""
    old_lines = [f"{key}: {delta.old}" for key, delta in deltas.items() if delta.old]
    new_lines = [f"{key}: {delta.new}" for key, delta in deltas.items() if delta.new]
    return _Delta(aspect, "\n".join(old_lines) or None, "\n".join(new_lines) or None)


def _compare_order(aspect: str, old: Sequence[str], new: Sequence[str]) -> Iterator[_Delta]:
    """Yield a delta if the names common to `old` and `new` are in a different order."""
    common_names = set(old) & set(new)
    old, new = ([name for name in side if name in common_names] for side in (old, new))
    moved_indexes = [index for index, name in enumerate(old) if name != new[index]]
    if moved_indexes:
        start, stop = moved_indexes[0], moved_indexes[-1] + 1
        yield _Delta(aspect, *(summaries.format_slice(side, start, stop) for side in (old, new)))


def _make_delta(field: MetadataField, old: str, new: str) -> _Delta:
    return _Delta(_SHORT_LABELS.get(field, field.value), old or None, new or None)


def _make_change(kind: ChangeKind, name: str, delta: _Delta) -> Change:
    return Change(kind, name, make_aspect_path(delta.aspect, delta.aspect), delta.old, delta.new)
