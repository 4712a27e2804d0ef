"""The reader of the settings under `workbook`."""

from pathlib import Path

from ..common.problems import format_choice_hint, make_input_error
from ..reader.mapping_reader import MappingReader, expect_text
from ..reader.yaml_loader import resolve_linked_path
from .site_reader import read_logo
from .workbook import (
    LOGO_SUFFIXES,
    TEMPLATE_COLUMN_KEYS,
    TemplateColumn,
    TemplateSettings,
    WorkbookSettings,
)

_TEMPLATE_KEYS = ("prototype_sheet", "sheet_name", "columns")


def read_workbook_settings(fields: MappingReader, site_logo: Path | None) -> WorkbookSettings:
    """`site_logo` is the default of `logo`, if Excel can show its image type."""
    logo = site_logo if site_logo and site_logo.suffix.lower() in LOGO_SUFFIXES else None
    if logo_node := fields.get_node("logo"):
        logo = read_logo(logo_node, LOGO_SUFFIXES)
    settings = WorkbookSettings(
        split_by_model=fields.get_boolean("split_by_model", False),
        logo=logo,
        template=_read_template(fields),
    )
    return fields.reject_unknown_keys(settings)


def _read_template(fields: MappingReader) -> TemplateSettings | None:
    file_node = fields.get_node("template")
    if file_node is None:
        for key in _TEMPLATE_KEYS:
            if node := fields.get_node(key):
                raise make_input_error(f"`{key}` requires `template`", node.key_location)
        return None
    return TemplateSettings(
        file=resolve_linked_path(file_node),
        prototype_sheet=fields.get_text("prototype_sheet"),
        sheet_name=fields.get_text("sheet_name") or "{dataset}",
        columns=_read_columns(fields),
        at=file_node.location,
    )


def _read_columns(fields: MappingReader) -> tuple[TemplateColumn, ...]:
    location = fields.require_node("columns").location
    columns: dict[str, TemplateColumn] = {}
    for header, node in fields.get_mapping("columns").items():
        key = expect_text(node, "a column key")
        if key not in TEMPLATE_COLUMN_KEYS:
            hint = format_choice_hint(key, TEMPLATE_COLUMN_KEYS)
            raise make_input_error(f"`{key}` is not a column key{hint}", node.location)
        if key in columns:
            message = f"`{key}` already fills the column {columns[key].header}"
            raise make_input_error(message, node.location)
        columns[key] = TemplateColumn(header, key, node.key_location)
    if "name" not in columns:
        message = "`columns` must map a header to `name`, such as `Variable: name`"
        raise make_input_error(message, location)
    return tuple(columns.values())
