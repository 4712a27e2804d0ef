"""Loading of the files of the `standards` setting. The content decides the format."""

import json
from collections.abc import Iterable
from pathlib import Path

from ..common import limits
from ..common.problems import InputError, Location, Problem, make_input_error
from ..settings import StandardFile
from .errors import make_unrecognized_error
from .guides import parse_guide_json, parse_guide_table
from .model import StandardContent
from .tables import StandardTable, parse_text_table, parse_workbook_tables
from .terminology import parse_terminology_json, parse_terminology_table, parse_terminology_xml

_ZIP_SIGNATURE = b"PK\x03\x04"
_XLS_SIGNATURE = b"\xd0\xcf\x11\xe0"


def load_standard_files(
    files: Iterable[StandardFile], cache: dict[Path, tuple[object, StandardContent]]
) -> list[StandardContent]:
    """Return the content of each of `files`. Raise InputError with the errors of all files.

    `cache` holds the signature and the content of each file that was parsed earlier.
    """
    contents = []
    problems: list[Problem] = []
    for path, location in files:
        try:
            status = path.stat()
            signature = (status.st_mtime_ns, status.st_size)
            if path not in cache or cache[path][0] != signature:
                cache[path] = signature, _read_file(path)
            contents.append(cache[path][1])
        except InputError as error:
            problems += error.problems
        except (OSError, ValueError) as error:
            message = f"{path.name} cannot be read: {getattr(error, 'strerror', error)}"
            problems.append(Problem("error", message, location))
    if problems:
        raise InputError(problems)
    return contents


def _read_file(path: Path) -> StandardContent:
    with path.open("rb") as file:
        data = file.read(limits.STANDARD_FILE_BYTES + 1)
    if len(data) > limits.STANDARD_FILE_BYTES:
        message = f"the file exceeds the maximum size of {limits.STANDARD_FILE_BYTES // 1024**2} MB"
        raise make_input_error(message, Location(path))
    content = _parse_content(data, path)
    if not (content.codelists or content.datasets):
        raise make_unrecognized_error("the file has no NCI codelist and no dataset", path)
    return content


def _parse_content(data: bytes, path: Path) -> StandardContent:
    if data.startswith(_ZIP_SIGNATURE):
        return _parse_tables(parse_workbook_tables(data, path))
    if data.startswith(_XLS_SIGNATURE):
        raise make_unrecognized_error("the file is an .xls or an encrypted workbook", path)
    # Definitions and notes are not used, so an invalid byte matters only in a cell that is.
    text = data.decode("utf-8-sig", errors="replace")
    first_character = text.lstrip()[:1]
    if first_character == "<":
        return StandardContent(codelists=tuple(parse_terminology_xml(data, path)))
    if first_character == "{":
        return _parse_json(text, path)
    return _parse_tables([parse_text_table(text, path)])


def _parse_tables(tables: list[StandardTable]) -> StandardContent:
    codelists = (*parse_terminology_table(table) for table in tables if table.kind == "terms")
    datasets = (*parse_guide_table(table) for table in tables if table.kind != "terms")
    return StandardContent(tuple(codelists), tuple(datasets))


def _parse_json(text: str, path: Path) -> StandardContent:
    try:
        root = json.loads(text)
        if "codelists" in root:
            return StandardContent(codelists=tuple(parse_terminology_json(root, path)))
        return StandardContent(datasets=tuple(parse_guide_json(root, Location(path))))
    except json.JSONDecodeError as error:
        reason = f"the JSON is malformed: {error.msg}"
        raise make_unrecognized_error(reason, path, error.lineno) from None
    except KeyError as error:
        raise make_unrecognized_error(f"a JSON object lacks the key {error}", path) from None
    except AttributeError, TypeError, RecursionError:
        raise make_unrecognized_error("the JSON has an unknown structure", path) from None
