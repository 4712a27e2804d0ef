"""The selection of the same subjects in all data tables of a page."""

from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from .previews import DataFileIndex, list_id_suffixes


class RecordSelection(NamedTuple):
    indexes: list[int]
    """The selected records of one file, in file order."""
    subjects: list[str]
    """The subject of each record, spelled alike in every table; "" if it has none."""
    is_subject_truncated: bool = False
    """Whether the row limit omits records of a selected subject."""
    is_unmatched: bool = False
    """Whether other tables show subjects, and none of those of this table."""


def select_records(files: Sequence[DataFileIndex], max_rows: int) -> list[RecordSelection]:
    """Select up to `max_rows` records of each of `files`. Earlier files take precedence."""
    selector = _SubjectSelector([file for file in files if file.subject_field], max_rows)
    selector.select_subjects()
    return [selector.get_selection(file) for file in files]


class _SubjectSelector:
    def __init__(self, files: Sequence[DataFileIndex], max_rows: int) -> None:
        self._files = list(dict.fromkeys(files))
        self._max_rows = max_rows
        self._selected: dict[DataFileIndex, dict[str, list[int]]] = {file: {} for file in files}
        self._row_counts = dict.fromkeys(files, 0)

    def select_subjects(self) -> None:
        """Select one subject for each table, then each further one whose records all fit."""
        # A subject from the parsed prefix of a large file is likely to be in the complete files.
        files = sorted(self._files, key=lambda file: file.is_complete)
        candidates = {file: self._list_candidates(file) for file in files}
        for file, subjects in candidates.items():
            if subjects and not self._row_counts[file]:
                self._add_subject(subjects[0], self._find_records(subjects[0]))
        for subject in dict.fromkeys([*subjects for subjects in candidates.values()]):
            records = self._find_records(subject)
            if self._can_add_subject(subject, records):
                self._add_subject(subject, records)

    def get_selection(self, file: DataFileIndex) -> RecordSelection:
        if file.subject_field is None:
            indexes = list(range(min(file.record_count, self._max_rows)))
            return RecordSelection(indexes, [""] * len(indexes))
        selected = self._selected[file]
        # If the records exceed the limit, each subject keeps an equal share.
        ranked_records = sorted(
            (rank, index, subject)
            for subject, indexes in selected.items()
            for rank, index in enumerate(indexes)
        )
        subjects = {index: subject for _, index, subject in ranked_records[: self._max_rows]}
        indexes = sorted(subjects)
        other_subjects = {*self._selected[other] for other in self._files if other is not file}
        other_subjects.discard("")
        return RecordSelection(
            indexes,
            [subjects[index] for index in indexes],
            is_subject_truncated=len(ranked_records) > self._max_rows,
            is_unmatched=bool(selected and other_subjects) and other_subjects.isdisjoint(selected),
        )

    def _list_candidates(self, file: DataFileIndex) -> list[str]:
        """Return the first subjects of `file`. Records without a subject come last."""
        identifiers = sorted(
            islice(file.subject_records, self._max_rows), key=lambda identifier: not identifier
        )
        return identifiers if file.has_unique_ids else list(map(self._resolve_raw_id, identifiers))

    def _resolve_raw_id(self, raw_id: str) -> str:
        """Return the only USUBJID that equals or ends with `raw_id`, or else `raw_id`."""
        unique_ids = {
            *file.ids_by_suffix.get(raw_id, ()) for file in self._files if file.has_unique_ids
        }
        return unique_ids.pop() if len(unique_ids) == 1 else raw_id

    def _find_records(self, subject: str) -> dict[DataFileIndex, list[int]]:
        records = {}
        for file in self._files:
            identifiers = [subject]
            if subject and not file.has_unique_ids:
                identifiers = [
                    raw_id
                    for raw_id in list_id_suffixes(subject)
                    if raw_id in file.subject_records and self._resolve_raw_id(raw_id) == subject
                ]
            indexes = [*file.subject_records.get(identifier, ()) for identifier in identifiers]
            if indexes:
                records[file] = indexes
        return records

    def _can_add_subject(self, subject: str, records: dict[DataFileIndex, list[int]]) -> bool:
        return all(
            subject not in self._selected[file]
            and self._row_counts[file] + len(indexes) <= self._max_rows
            for file, indexes in records.items()
        )

    def _add_subject(self, subject: str, records: dict[DataFileIndex, list[int]]) -> None:
        for file, indexes in records.items():
            self._selected[file][subject] = indexes
            self._row_counts[file] += len(indexes)
