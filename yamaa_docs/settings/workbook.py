"""The settings under `workbook`. Each is described in docs/workbook.md."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ..common.problems import Location
from .layout import COLUMN_KEYS, VARIABLE_FIELDS

LOGO_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif")
"""The image types that every version of Excel shows."""
SOURCE_DATASET_KEY = "source_dataset"
SOURCE_VARIABLE_KEY = "source_variable"
TEMPLATE_COLUMN_KEYS = tuple(
    dict.fromkeys(
        (*COLUMN_KEYS["mapping"], *VARIABLE_FIELDS, SOURCE_DATASET_KEY, SOURCE_VARIABLE_KEY)
    )
)


class TemplateColumn(NamedTuple):
    header: str
    key: str
    at: Location


class TemplateSettings(NamedTuple):
    file: Path
    prototype_sheet: str | None
    """None selects the first sheet."""
    sheet_name: str
    columns: tuple[TemplateColumn, ...]
    at: Location


@dataclass(frozen=True)
class WorkbookSettings:
    split_by_model: bool = False
    logo: Path | None = None
    template: TemplateSettings | None = None
