"""The error for a file that is not a terminology or a guide."""

from pathlib import Path

from ..common.problems import InputError, Location, make_input_error

_ACCEPTED_FORMATS = (
    "`standards` accepts NCI terminology as tab-delimited text or ODM XML, and CDISC Library "
    "exports of terminology, SDTMIG, SENDIG and ADaMIG as CSV, .xlsx or JSON; text is UTF-8"
)


def make_unrecognized_error(reason: str, path: Path, line: int = 1) -> InputError:
    return make_input_error(f"{reason}; {_ACCEPTED_FORMATS}", Location(path, line))
