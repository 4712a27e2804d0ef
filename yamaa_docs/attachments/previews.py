"""The records of a data file, indexed by subject. Only a build with data reads them."""

import codecs
import csv
import io
import re
from array import array
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from ..common.file_access import FileAccessPolicy, FileUnavailableError

_MAX_COUNTED_BYTES = 16 * 1024**2
"""The records of a larger file are not counted, and only its first `_PREFIX_BYTES` are parsed."""
_PREFIX_BYTES = 2 * 1024**2

SUBJECT_FIELDS = ("USUBJID", "SUBJID", "SUBJECT", "SUBJECTID", "SUBJECT_ID", "SUBJECTKEY", "PATID")
"""In order of precedence. All but the first identify a subject in raw data."""

_SEPARATOR = re.compile(r"[\W_](?=.)")
_SAMPLE_CHARACTERS = 64 * 1024
_QUOTED_FIELD = re.compile(r'"[^"]*"')
_LFS_POINTER_PREFIX = "version https://git-lfs.github.com/spec/"
_UNSUPPORTED_DELIMITERS = frozendict({";": "semicolons", "\t": "tabs", "|": "bars"})
_UNSUPPORTED_FORMATS = frozendict(
    {
        ".parquet": "a Parquet file",
        ".xpt": "a SAS transport file",
        ".sas7bdat": "a SAS dataset",
        ".xml": "an XML file",
        ".json": "a JSON file",
        ".ndjson": "a JSON file",
        ".xlsx": "an Excel workbook",
    }
)


class DataFileIndex:
    """The text of a CSV file with the offset of each record, which is smaller than the records."""

    def __init__(self, text: str, fields: list[str], is_complete: bool) -> None:
        self.fields = fields
        self.is_complete = is_complete
        """False if the file is so large that only a prefix is indexed."""
        fields_by_upper = {field.upper(): field for field in fields}
        self.subject_field = next(filter(None, map(fields_by_upper.get, SUBJECT_FIELDS)), None)
        self.has_unique_ids = "USUBJID" in fields_by_upper
        self.subject_records: dict[str, list[int]] = {}
        """The indexes of each subject's first records, by the value of `subject_field`."""
        self.offsets = array("L")
        """The end of the header, then the end of each record."""
        self._text = text

    @property
    def record_count(self) -> int:
        return len(self.offsets) - 1

    @cached_property
    def ids_by_suffix(self) -> dict[str, list[str]]:
        """The subject identifiers by each of their suffixes. Two suffice to show an ambiguity."""
        index: dict[str, list[str]] = {}
        for identifier in filter(None, self.subject_records):
            for suffix in list_id_suffixes(identifier):
                if len(identifiers := index.setdefault(suffix, [])) < 2:
                    identifiers.append(identifier)
        return index

    def read_record(self, index: int) -> list[str]:
        text = self._text[self.offsets[index] : self.offsets[index + 1]]
        return next(_iter_records(csv.reader(io.StringIO(text, newline="")), len(self.fields)))


def list_id_suffixes(identifier: str) -> list[str]:
    """Return `identifier` and each suffix after a separator: A-1-7 gives A-1-7, 1-7 and 7."""
    return [identifier, *(identifier[match.end() :] for match in _SEPARATOR.finditer(identifier))]


def index_data_file(
    path: Path, encoding: str | None, max_rows: int, access_policy: FileAccessPolicy
) -> DataFileIndex:
    """Parse `path` as yamaa does: comma-separated, with a header row and no dialect detection.

    Raise FileUnavailableError if the file cannot be read or parsed.
    """
    suffix = path.suffix.lower()
    if suffix != ".csv":
        raise FileUnavailableError(f"it is {_UNSUPPORTED_FORMATS.get(suffix, 'not a CSV file')}")
    content = access_policy.read_prefix(path, _MAX_COUNTED_BYTES + 1)
    is_complete = len(content) <= _MAX_COUNTED_BYTES
    if not is_complete:
        content = content[:_PREFIX_BYTES]
    text = _decode_content(content, encoding or "UTF-8", is_complete)
    return _index_csv(text, max_rows, is_complete)


def _index_csv(text: str, max_rows: int, is_complete: bool) -> DataFileIndex:
    stream = io.StringIO(text, newline="")
    _check_format(stream)
    reader = csv.reader(stream, strict=True)
    file = DataFileIndex(text, [], is_complete)
    try:
        fields = next(filter(None, reader), [])
        if not fields:
            raise FileUnavailableError("the file is empty")
        file = DataFileIndex(text, fields, is_complete)
        file.offsets.append(stream.tell())
        subject_index = fields.index(file.subject_field) if file.subject_field else None
        for index, record in enumerate(_iter_records(reader, len(fields))):
            file.offsets.append(stream.tell())
            if subject_index is not None:
                indexes = file.subject_records.setdefault(record[subject_index], [])
                if len(indexes) <= max_rows:  # one extra index shows that the limit is exceeded
                    indexes.append(index)
    except csv.Error as error:
        # The prefix of a large file can end inside a quoted field, which is not an error.
        is_truncation = not is_complete and file.record_count > 0 and not stream.read(1)
        if not is_truncation:
            reason = "a very long field" if "limit" in str(error) else "a quote out of place"
            raise FileUnavailableError(f"line {reader.line_num} has {reason}") from None
    return file


def _decode_content(content: bytes, encoding: str, is_complete: bool) -> str:
    """Decode `content` without its BOM. Unless `is_complete`, drop the last, partial line."""
    try:
        b"x".decode(encoding, "ignore")  # rejects a non-text codec, such as `zip`
        text = codecs.getincrementaldecoder(encoding)().decode(content, final=is_complete)
    except LookupError:
        raise FileUnavailableError(f"its encoding, {encoding}, is not known") from None
    except UnicodeError:
        raise FileUnavailableError(f"the file is not {encoding} text") from None
    if "\0" in text:
        raise FileUnavailableError(f"the file is not {encoding} text")
    if not is_complete:
        text = text[: max(text.rfind("\n"), text.rfind("\r")) + 1]
    return text.removeprefix("\ufeff")


def _check_format(stream: io.StringIO) -> None:
    """Raise FileUnavailableError if `stream` does not contain comma-separated values."""
    sample = _QUOTED_FIELD.sub("", stream.read(_SAMPLE_CHARACTERS)).lstrip("\r\n")
    stream.seek(0)
    header, *records = sample.splitlines()[:2] or [""]
    if header.startswith(_LFS_POINTER_PREFIX):
        raise FileUnavailableError("it is a Git LFS pointer, not the data; run `git lfs pull`")
    if header.startswith("sep="):
        raise FileUnavailableError(
            "its first line is Excel's `sep=` mark, not the names of its fields"
        )
    for delimiter, name in _UNSUPPORTED_DELIMITERS.items():
        count = header.count(delimiter)
        # Such a file can also contain unquoted commas, in "Weight, kg" and in decimal numbers.
        is_consistent = [record.count(delimiter) for record in records] == [count]
        if count and (is_consistent or "," not in header):
            raise FileUnavailableError(f"its fields are separated by {name}, not by commas")


def _iter_records(reader: Iterator[list[str]], field_count: int) -> Iterator[list[str]]:
    """Yield the records of `reader`, each of which must have `field_count` values."""
    # With one field, an empty line is a record whose value is missing.
    records = (record or [""] for record in reader) if field_count == 1 else filter(None, reader)
    for number, record in enumerate(records, 1):
        if len(record) != field_count:
            raise FileUnavailableError(
                f"its header has {field_count} fields, but record {number} has {len(record)}"
            )
        yield record
