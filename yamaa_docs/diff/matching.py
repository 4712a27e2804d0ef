"""Matching of the studies and datasets in one version of the specs with those in another."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from pathlib import Path
from typing import NamedTuple

from ..common.relative_paths import find_relative_path
from ..model.study import Study
from .compare import StudyDataset

type _KeyFunction[T] = Callable[[T], Hashable]


class DiffSide(NamedTuple):
    """One version of the specs."""

    name: str
    root: Path
    studies: list[Study]
    has_warnings: bool = False


class MatchedPair[T](NamedTuple):
    """Two versions of an item. A side is None if the item was added or removed."""

    old: T | None
    new: T | None

    @property
    def latest(self) -> T:
        item = self.new or self.old
        assert item is not None, "`old` and `new` are both None"
        return item


class PairedStudy(NamedTuple):
    study: MatchedPair[Study]
    datasets: list[MatchedPair[StudyDataset]]
    """A dataset that moved between studies is listed under its new study."""


def match_studies(old: DiffSide, new: DiffSide) -> list[PairedStudy]:
    """Return the pairs in the order of `new`, followed by the removed items."""
    # Keyed by identity, since two studies with the same content are equal.
    roots = {id(study): side.root for side in (old, new) for study in side.studies}

    def get_relative_path(file: Path, study: Study) -> str:
        return find_relative_path(file, roots[id(study)]) or str(file)

    study_keys: list[_KeyFunction[Study]] = [
        lambda study: get_relative_path(study.project.file or study.directory, study),
        lambda study: study.project.study.id or study.name,
        lambda study: frozenset(study.datasets),
    ]
    if len(old.studies) == len(new.studies) == 1:
        study_pairs = [MatchedPair(old.studies[0], new.studies[0])]
    else:
        study_pairs = _match_items(old.studies, new.studies, study_keys)
    pair_indexes = {
        id(study): index for index, pair in enumerate(study_pairs) for study in pair if study
    }
    # By name within a study, else by name (it moved), else by file or columns (it was renamed).
    dataset_keys: list[_KeyFunction[StudyDataset]] = [
        lambda item: (pair_indexes[id(item.study)], item.dataset.name),
        lambda item: item.dataset.name,
        lambda item: get_relative_path(item.dataset.file, item.study),
        lambda item: (pair_indexes[id(item.study)], item.dataset.output.columns),
    ]
    paired_studies = [PairedStudy(pair, []) for pair in study_pairs]
    for dataset_pair in _match_items(_list_datasets(old), _list_datasets(new), dataset_keys):
        paired_studies[pair_indexes[id(dataset_pair.latest.study)]].datasets.append(dataset_pair)
    return paired_studies


def _list_datasets(side: DiffSide) -> list[StudyDataset]:
    return [
        StudyDataset(study, dataset)
        for study in side.studies
        for dataset in study.datasets.values()
    ]


def _match_items[T](
    old: Sequence[T], new: Sequence[T], key_functions: Sequence[_KeyFunction[T]]
) -> list[MatchedPair[T]]:
    """Match items by the first key that exactly one unmatched item on each side has."""
    old_index_by_new: dict[int, int] = {}
    for get_key in key_functions:
        old_indexes = _index_unique_keys(old, get_key, set(old_index_by_new.values()))
        new_indexes = _index_unique_keys(new, get_key, set(old_index_by_new))
        for key in new_indexes.keys() & old_indexes.keys():
            old_index_by_new[new_indexes[key]] = old_indexes[key]
    partners = {new_index: old[old_index] for new_index, old_index in old_index_by_new.items()}
    matched_indexes = set(old_index_by_new.values())
    removed_items = [item for index, item in enumerate(old) if index not in matched_indexes]
    return [
        *(MatchedPair(partners.get(index), item) for index, item in enumerate(new)),
        *(MatchedPair(item, None) for item in removed_items),
    ]


def _index_unique_keys[T](
    items: Sequence[T], get_key: _KeyFunction[T], matched_indexes: set[int]
) -> dict[Hashable, int]:
    """Return the index of each unmatched item by its key, omitting keys that several have."""
    keys = {
        index: get_key(item) for index, item in enumerate(items) if index not in matched_indexes
    }
    key_counts = Counter(keys.values())
    return {key: index for index, key in keys.items() if key_counts[key] == 1}
