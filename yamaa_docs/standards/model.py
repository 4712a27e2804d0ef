"""The content of terminology and guide files, independent of their format."""

import re
from pathlib import Path
from typing import NamedTuple

NCI_CODE_PATTERN = re.compile(r"C[0-9]+")


class PublishedCodelist(NamedTuple):
    code: str
    short_name: str
    is_extensible: bool | None
    """None if the file does not state it."""
    term_codes: dict[str, str]
    """The NCI code of each submission value."""
    publishing_set: str | None
    release: str | None
    """The ISO 8601 date of the release. NCI's text files state neither it nor the set."""
    file: Path


class GuideVariable(NamedTuple):
    name: str
    """A name, or a pattern such as TRTxxP, --SEQ or *DT."""
    label: str
    type: str
    """Char or Num."""
    core: str
    role: str
    order: int | None
    codelist_codes: tuple[str, ...]
    values: tuple[str, ...]
    """The only values that the guide allows, if it lists them instead of a codelist."""


class GuideDataset(NamedTuple):
    """A domain of a tabulation guide, or a data structure of an analysis guide."""

    guide_title: str
    """The guide's name and version as the file gives them, such as "SDTMIG v3.4"."""
    is_analysis: bool
    name: str
    label: str
    observation_class: str
    subclass: str
    variables: tuple[GuideVariable, ...]
    """Empty for a row of a table of datasets."""


class StandardContent(NamedTuple):
    codelists: tuple[PublishedCodelist, ...] = ()
    datasets: tuple[GuideDataset, ...] = ()
