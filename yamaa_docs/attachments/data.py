"""The inputs and the output of a dataset, as tables of records."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

from ..common.file_access import FileAccessPolicy, FileUnavailableError
from ..model.dataset import Dataset, Input
from ..model.study import Study
from ..sheets.variables import get_displayed_origin
from .previews import DataFileIndex, index_data_file
from .subjects import RecordSelection, select_records


class DataTable(NamedTuple):
    name: str
    file_name: str
    file: DataFileIndex | None
    unavailable_reason: str = ""
    """Set if `file` is None."""
    missing_values: tuple[str, ...] = ("",)
    """The strings that represent a missing value."""
    derived_fields: frozenset[str] = frozenset()
    producer_name: str | None = None
    """The other dataset of the study that writes this file."""
    is_expected: bool = False
    """True if the file is from `expected/` and was not built from the spec."""
    selection: RecordSelection = RecordSelection([], [])
    """The records of `file` to show."""


class DataTableLoader:
    """Loads the data files of one study, reading each file once."""

    def __init__(self, study: Study, access_policy: FileAccessPolicy, max_rows: int) -> None:
        self._study = study
        self._access_policy = access_policy
        self._max_rows = max_rows
        self._get_file = cache(self._load_file)

    def load_tables(self, dataset: Dataset) -> tuple[list[DataTable], DataTable]:
        """Return the inputs and the output of `dataset`, with the same subjects selected in all."""
        tables = [self._load_output(dataset)]
        tables += [self._load_input(source, dataset) for source in dataset.inputs.values()]
        files = [table.file for table in tables if table.file]
        selections = dict(zip(files, select_records(files, self._max_rows), strict=True))
        output, *inputs = (
            table._replace(selection=selections[table.file]) if table.file else table
            for table in tables
        )
        return inputs, output

    def _load_output(self, dataset: Dataset) -> DataTable:
        """Load the expected output of `dataset` if it exists, or else the last built output."""
        output = dataset.output
        if expected_path := _find_expected_output(dataset):
            path, file_name = expected_path, f"expected/{expected_path.name}"
        else:
            path, file_name = output.file.path, output.file.display_path
        derived_fields = frozenset(
            variable.name
            for variable in dataset.delivered
            if get_displayed_origin(self._study, dataset, variable)[0] == "Derived"
        )
        return DataTable(
            dataset.name,
            file_name,
            *self._get_file(path, None),
            missing_values=("", output.missing_text or ""),
            derived_fields=derived_fields,
            is_expected=expected_path is not None,
        )

    def _load_input(self, source: Input, dataset: Dataset) -> DataTable:
        if source.fixed_width:
            return DataTable(source.name, source.file.display_path, None, "it is fixed-width text")
        producer = self._study.find_producer(source)
        return DataTable(
            source.name,
            source.file.display_path,
            *self._get_file(source.file.path, source.encoding),
            missing_values=() if source.keeps_empty_text else ("",),
            producer_name=producer.name if producer and producer is not dataset else None,
        )

    def _load_file(self, path: Path, encoding: str | None) -> tuple[DataFileIndex | None, str]:
        """Return the index of `path` and "", or None and the reason that it is unavailable."""
        try:
            return index_data_file(path, encoding, self._max_rows, self._access_policy), ""
        except FileUnavailableError as error:
            return None, str(error)


def _find_expected_output(dataset: Dataset) -> Path | None:
    for stem in (dataset.output.file.path.stem, dataset.name.lower()):
        path = dataset.file.parent / "expected" / f"{stem}.csv"
        if path.exists():
            return path
    return None
