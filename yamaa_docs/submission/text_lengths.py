"""Measurement of text lengths in the built datasets. No data value leaves this module."""

import csv
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import batched, compress
from operator import ge, gt, le, lt
from pathlib import Path
from typing import NamedTuple

from ..model.dataset import Dataset
from ..model.metadata import WhereCondition
from .expected_columns import ExpectedColumn
from .finding_collector import FindingCollector
lazy from ..common.extras import format_install_command

type WhereConditions = tuple[WhereCondition, ...]
type LengthQuery = tuple[str, WhereConditions]
"""A variable name, and the conditions that select the rows to measure (none selects all)."""
type ColumnBatch = dict[str, Sequence[bytes]]
"""The UTF-8 values of consecutive rows, by column name. A missing value is empty."""

_BATCH_ROW_COUNT = 5000
_ORDER_COMPARATORS = {"LT": lt, "LE": le, "GT": gt, "GE": ge}
_REBUILD_FIX = "build the dataset again"


class Measurement(NamedTuple):
    max_lengths: dict[LengthQuery, int]
    """In bytes. Empty if the file has no rows, or has a `mismatch`."""
    mismatch: str | None = None
    """Why the file cannot be the output of the spec."""


class TextLengthCache:
    """The latest measurement of each data file, for reuse by later builds."""

    def __init__(self) -> None:
        self._measurements: dict[Path, tuple[object, Measurement]] = {}

    def get_measurement(
        self,
        path: Path,
        missing_text: str,
        columns: tuple[ExpectedColumn, ...],
        queries: tuple[LengthQuery, ...],
    ) -> Measurement:
        """Return the measurement of `queries` in the file `path`, which should have `columns`.

        Read the file only if it or an argument has changed since the previous call for `path`.
        """
        file_status = path.stat()
        key = (file_status.st_mtime_ns, file_status.st_size, missing_text, columns, queries)
        cached_key, measurement = self._measurements.get(path, (None, Measurement({})))
        if key != cached_key:
            measurement = _measure_file(path, missing_text, columns, queries)
            self._measurements[path] = key, measurement
        return measurement


class TextLengths:
    """The measured lengths of the datasets of one document."""

    def __init__(self, cache: TextLengthCache, collector: FindingCollector) -> None:
        self._cache = cache
        self._collector = collector
        self._lengths_by_dataset: dict[str, dict[LengthQuery, int]] = {}
        self._shared_lengths: dict[str, int] = {}

    @property
    def unmeasured_datasets(self) -> tuple[str, ...]:
        return tuple(name for name, lengths in self._lengths_by_dataset.items() if not lengths)

    def measure_dataset(
        self,
        dataset: Dataset,
        columns: tuple[ExpectedColumn, ...],
        queries: tuple[LengthQuery, ...],
    ) -> None:
        """Measure the output file of `dataset`. Measure all datasets before reading a length."""
        lengths = self._read_lengths(dataset, columns, queries)
        self._lengths_by_dataset[dataset.name] = lengths
        for (name, conditions), length in lengths.items():
            if not (conditions or dataset.is_supplemental):
                self._shared_lengths[name] = max(length, self._shared_lengths.get(name, 0))

    def get_length(self, dataset: Dataset, query: LengthQuery) -> int | None:
        """Return the length for `query`, which is at least 1, or None if it was not measured.

        A variable has the same length in all datasets, except in supplemental datasets.
        """
        length = self._lengths_by_dataset.get(dataset.name, {}).get(query)
        if length is None:
            return None
        name, conditions = query
        if not (conditions or dataset.is_supplemental):
            length = self._shared_lengths[name]
        return max(length, 1)

    def is_always_missing(self, dataset: Dataset, query: LengthQuery) -> bool:
        """Return whether `dataset` has data, but no value for `query`."""
        lengths = self._lengths_by_dataset.get(dataset.name, {})
        return lengths.get(query) == 0 and any(lengths.values())

    def _read_lengths(
        self,
        dataset: Dataset,
        columns: tuple[ExpectedColumn, ...],
        queries: tuple[LengthQuery, ...],
    ) -> dict[LengthQuery, int]:
        """Return the lengths for all `queries`, or none if the file is absent, empty or stale."""
        file, missing_text = dataset.output.file, dataset.output.missing_text or ""
        message = f"the text lengths of {dataset.name} cannot be measured from {file.display_path}"
        try:
            if not file.path.is_file():
                return {}
            lengths, mismatch = self._cache.get_measurement(
                file.path, missing_text, columns, queries
            )
        except ImportError:
            fix = f"run {format_install_command('parquet')}"
            self._collector.report_missing(None, message, fix, dataset.at)
            return {}
        except OSError, ValueError, NotImplementedError, csv.Error:
            # The exception's message is not reported, because it may contain a data value.
            self._collector.report_missing(None, message, _REBUILD_FIX, dataset.at)
            return {}
        if mismatch:
            message = f"{file.display_path} is not the output of the current spec: {mismatch}"
            self._collector.report_missing(None, message, _REBUILD_FIX, dataset.at)
        elif not lengths:
            message = f"{dataset.name} has no rows in {file.display_path}"
            fix = f"{_REBUILD_FIX}, or declare `has_no_data` with a `comment` in its `submission`"
            self._collector.report_missing(None, message, fix, dataset.metadata.at or dataset.at)
        return lengths


def _measure_file(
    path: Path,
    missing_text: str,
    columns: tuple[ExpectedColumn, ...],
    queries: tuple[LengthQuery, ...],
) -> Measurement:
    if path.suffix.lower() == ".parquet":
        batches = _read_parquet_batches(path)
    else:
        batches = _read_csv_batches(path, missing_text)
    # The names in the file are not reported: without a header, they are the values of a record.
    if list(next(batches)) != [column.name for column in columns]:
        return Measurement({}, "its columns or their order differ from `output.columns`")
    max_lengths: dict[LengthQuery, int] = {}
    for batch in batches:
        for column in columns:
            if mismatch := column.find_mismatch(batch[column.name]):
                return Measurement({}, mismatch)
        row_masks: dict[WhereConditions, list[bool]] = {}
        for query in queries:
            name, conditions = query
            values: Iterable[bytes] = batch[name]
            if conditions:
                if conditions not in row_masks:
                    row_masks[conditions] = _compute_row_mask(conditions, batch)
                values = compress(values, row_masks[conditions])
            batch_length = max(map(len, values), default=0)
            max_lengths[query] = max(batch_length, max_lengths.get(query, 0))
    return Measurement(max_lengths)


def _compute_row_mask(conditions: WhereConditions, batch: ColumnBatch) -> list[bool]:
    """Return, for each row of `batch`, whether it satisfies all `conditions`."""
    masks = (
        map(_build_predicate(condition), batch[condition.variable]) for condition in conditions
    )
    return list(map(all, zip(*masks, strict=True)))


def _build_predicate(condition: WhereCondition) -> Callable[[bytes], bool]:
    operands = [value.encode(errors="replace") for value in condition.values]
    compare = _ORDER_COMPARATORS.get(condition.comparator)
    if compare is None:
        operand_set = set(operands)
        if condition.comparator in ("NE", "NOTIN"):
            return lambda value: value not in operand_set
        return operand_set.__contains__

    def is_in_range(value: bytes) -> bool:
        with suppress(ValueError):
            return bool(compare(float(value), float(operands[0])))
        return bool(value and compare(value, operands[0]))  # ISO 8601 sorts as text

    return is_in_range


def _read_csv_batches(path: Path, missing_text: str) -> Iterator[ColumnBatch]:
    """Yield an empty batch that names the columns, then the rows of `path`."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = filter(None, csv.reader(file))
        names = next(rows, [])
        yield dict.fromkeys(names, ())
        for batch in batched(rows, _BATCH_ROW_COUNT, strict=False):
            columns = (_encode_values(column, missing_text) for column in zip(*batch, strict=True))
            yield dict(zip(names, columns, strict=True))


def _encode_values(values: Iterable[str], missing_text: str) -> list[bytes]:
    if missing_text:
        values = ["" if value == missing_text else value for value in values]
    return list(map(str.encode, values))


def _read_parquet_batches(path: Path) -> Iterator[ColumnBatch]:
    """Yield an empty batch that names the columns, then the rows of `path`."""
    import pyarrow.parquet  # An optional dependency: the caller handles ImportError.

    with pyarrow.parquet.ParquetFile(path) as file:
        names = file.schema_arrow.names
        yield dict.fromkeys(names, ())
        for batch in file.iter_batches(_BATCH_ROW_COUNT):
            columns = (
                column.cast("string").fill_null("").cast("binary").to_pylist()
                for column in batch.columns
            )
            yield dict(zip(names, columns, strict=True))
