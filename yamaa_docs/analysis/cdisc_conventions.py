"""What CDISC's conventions imply about a variable or field whose spec does not declare it."""

import re

from ..model.checks import MaxLength
from ..model.dataset import Variable

_TABULATION_NAME_PATTERN = re.compile(
    r"(SUPP|SQ)?((AP)?[A-Z]{2}|(FA|LB|QS)[A-Z0-9]{1,2})|REL(REC|SUB|SPEC)|POOLDEF"
)
_ANALYSIS_NAME_PATTERN = re.compile(r"AD[A-Z0-9]{1,6}")


def get_models_of_dataset_name(name: str) -> tuple[str, ...]:
    """Return the models in which `name` has the form of a dataset name."""
    if _ANALYSIS_NAME_PATTERN.fullmatch(name):
        return ("ADaM",)
    return ("SDTM", "SEND") if _TABULATION_NAME_PATTERN.fullmatch(name) else ()


def is_datetime_text_name(name: str) -> bool:
    """Return whether `name` denotes an ISO 8601 date or datetime text (--DTC)."""
    return name.endswith("DTC")


def is_duration_text_name(name: str) -> bool:
    """Return whether `name` denotes an ISO 8601 duration: a domain prefix followed by DUR."""
    return name[2:] == "DUR"


def is_iso_8601_name(name: str) -> bool:
    """Return whether `name` denotes ISO 8601 text of any kind."""
    return is_datetime_text_name(name) or is_duration_text_name(name)


def get_max_length(variable: Variable) -> int | None:
    """Return the limit of the first `max_length` check of `variable`, or None if it has none."""
    for check in variable.checks:
        if isinstance(check.test, MaxLength):
            return check.test.length
    return None
