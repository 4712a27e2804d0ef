"""The error for a file that `diff` cannot compare."""

from pathlib import Path

from ..common.control_characters import escape_control_characters
from ..common.problems import InputError, Location, make_input_error

_ACCEPTED_FORMATS = (
    "`diff` accepts a define.xml (Define-XML 1.0, 2.0 or 2.1), a Pinnacle 21 workbook (.xlsx), "
    "yamaa specs (a YAML file or a directory) or a git revision"
)


def make_format_error(reason: str, path: Path, line: int | None = 1, column: int = 1) -> InputError:
    message = f"{escape_control_characters(reason)}; {_ACCEPTED_FORMATS}"
    return make_input_error(message, Location(path, line or 1, column or 1))
