"""`check --inputs`: compare the fields that the specs read with the header of each input file.

No record is parsed. The first line of a CSV file may be a record, so no message quotes it unless
`_is_verified_header` accepts it.
"""

import csv
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from ..analysis.field_reads import ODM_FIELDS
from ..analysis.impact import ImpactGraph, RawField
from ..common.extras import format_install_command
from ..common.problems import Location, Problem, format_suggestion
from ..common.text import format_count
from ..model.dataset import Input
from ..model.formulas import RECORDS
from ..model.operations import OdmItem
from ..model.study import Study

_MAX_HEADER_CHARACTERS = 1024**2
_MIN_MATCHING_NAMES = 2
_HEADER_HINT = "yamaa needs a header row with commas between the names"


class _HeaderError(Exception):
    """The header cannot be read. The message has no content of the file."""


def check_input_files(study: Study) -> list[Problem]:
    """Return an error for each field that a file lacks, and a hint for its unused fields."""
    fields_by_path: dict[Path, list[RawField]] = {}
    for raw_field in ImpactGraph(study).list_raw_fields():
        fields_by_path.setdefault(raw_field.source.file.path, []).append(raw_field)
    return [*_check_file(study, fields) for fields in fields_by_path.values()]


def _check_file(study: Study, raw_fields: Sequence[RawField]) -> Iterator[Problem]:
    source = raw_fields[0].source
    file_name = source.file.display_path
    required_locations = _find_required_fields(study, raw_fields)
    if producer := study.find_producer(source):
        for name, at in required_locations.items():
            if name not in producer.output.columns:
                yield Problem("error", f"the dataset {producer.name} has no variable {name}", at)
        return
    if source.fixed_width or source.file.path.suffix.lower() not in (".csv", ".parquet"):
        yield Problem(
            "hint", f"{file_name} is not checked: it is no CSV or Parquet file", source.at
        )
        return
    try:
        header = _read_header(source)
    except _HeaderError as error:
        yield Problem("error", f"the header of {file_name} cannot be read: {error}", source.at)
        return
    used_names = {*required_locations, *(raw_field.name for raw_field in raw_fields)}
    unused_names = [name for name in header if name not in used_names]
    is_verified = _is_parquet(source) or _is_verified_header(header, used_names)
    header_names = set(header)
    missing_names = [name for name in required_locations if name not in header_names]
    if missing_names and not is_verified and header_names.isdisjoint(used_names):
        message = f"the first line of {file_name} has none of the fields {', '.join(missing_names)}"
        yield Problem("error", f"{message}; {_HEADER_HINT}", source.at)
        return
    for name in missing_names:
        hint = format_suggestion(name, unused_names) if is_verified else ""
        yield Problem("error", f"{file_name} has no field {name}{hint}", required_locations[name])
    if unused_names:
        names = ", ".join(name or "(unnamed)" for name in unused_names)
        if not is_verified:
            names = "not shown, because its first line may be a record"
        count = format_count(len(unused_names), "field")
        yield Problem("hint", f"{file_name} has {count} that nothing uses: {names}", source.at)


def _find_required_fields(study: Study, raw_fields: Sequence[RawField]) -> dict[str, Location]:
    """Return the fields that the file of `raw_fields` must have, with a rule that needs each."""
    locations = {
        raw_field.name: raw_field.at
        for raw_field in raw_fields
        if not (raw_field.is_odm_item or raw_field.is_optional or raw_field.is_ordinal)
        and raw_field.name != RECORDS
    }
    item = next((raw_field for raw_field in raw_fields if raw_field.is_odm_item), None)
    if item and _has_odm_reads(study, item.source.file.path):
        return dict.fromkeys(ODM_FIELDS, item.at) | locations
    return locations


def _has_odm_reads(study: Study, path: Path) -> bool:
    return any(
        type(node) is OdmItem and dataset.inputs[node.source].file.path == path
        for dataset in study.datasets.values()
        for nodes in dataset.nodes_by_owner.values()
        for node in nodes
    )


def _is_verified_header(names: Sequence[str], used_names: Collection[str]) -> bool:
    """Return whether `names` are certainly field names.

    A record can hold one field name by chance, such as a test code. It usually holds a number.
    """
    matching_names = {name.strip().upper() for name in names} & {*map(str.upper, used_names)}
    has_number = any(name.lstrip(" +-.")[:1].isdigit() for name in names)
    return len(matching_names) >= _MIN_MATCHING_NAMES and not has_number


def _is_parquet(source: Input) -> bool:
    return source.file.path.suffix.lower() == ".parquet"


def _read_header(source: Input) -> list[str]:
    path = source.file.path
    try:
        if not path.is_file():
            raise _HeaderError("the file was not found")
        return _read_parquet_header(path) if _is_parquet(source) else _read_csv_header(source)
    except OSError as error:
        raise _HeaderError(error.strerror or "the file is damaged") from None


def _read_csv_header(source: Input) -> list[str]:
    encoding = source.encoding or "UTF-8"
    try:
        # With `replace`, an invalid byte in a buffered record is no error of the header.
        with source.file.path.open(encoding=encoding, errors="replace") as stream:
            line = stream.readline(_MAX_HEADER_CHARACTERS).removeprefix("\ufeff")
        names = next(csv.reader([line], strict=True))
    except LookupError:
        raise _HeaderError(f"its encoding, {encoding}, is not known") from None
    except UnicodeError:
        raise _HeaderError(f"the file is not {encoding} text") from None
    except csv.Error:
        raise _HeaderError(f"its first line is not valid CSV; {_HEADER_HINT}") from None
    if not names:
        raise _HeaderError("its first line is empty")
    return names


def _read_parquet_header(path: Path) -> list[str]:
    try:
        from pyarrow import ArrowException, parquet
    except ImportError:
        raise _HeaderError(f"it needs pyarrow; run {format_install_command('parquet')}") from None
    try:
        return list(parquet.read_schema(path).names)
    except ArrowException:
        raise _HeaderError("it is not a valid Parquet file") from None
