"""The reader of the settings under `layout`."""

from collections.abc import Collection, Iterable

from ..common.problems import Location, format_choice_hint, make_input_error
from ..reader.mapping_reader import MappingReader, expect_text
from ..reader.yaml_nodes import YamlNode
from .layout import COLUMN_KEYS, HIDEABLE_COLUMNS, VARIABLE_FIELDS, AddedColumn, Layout, SheetLayout

_VARIABLE_SHEETS = ("mapping", "sdtm_mapping", "adam_mapping", "working")
_MAX_TITLE_LENGTH = 255


def read_layout_settings(fields: MappingReader) -> Layout:
    layout = {
        sheet: _read_sheet_layout(fields.get_nested_reader(sheet), sheet)
        for sheet in COLUMN_KEYS
        if fields.get_node(sheet)
    }
    return fields.reject_unknown_keys(layout)


def _read_sheet_layout(fields: MappingReader, sheet: str) -> SheetLayout:
    keys = COLUMN_KEYS[sheet]
    rename_nodes, add_nodes = fields.get_mapping("rename"), fields.get_list("add")
    added_columns = tuple(_read_added_column(node, sheet) for node in add_nodes)
    new_titles = {}
    for key, node in rename_nodes.items():
        _validate_choice(key, keys, f"a column of `{sheet}`", node.key_location)
        new_titles[key] = _read_title(node)
    added_title_nodes = [node.get_child("title") or node for node in add_nodes]
    _reject_duplicate_titles([*rename_nodes.values(), *added_title_nodes])
    keys_by_name = {key: key for key in keys} | {added.title: added.key for added in added_columns}
    order = [
        keys_by_name[_read_column_name(node, keys_by_name, sheet)]
        for node in fields.get_list("order")
    ]
    title_node = fields.get_node("title")
    layout = SheetLayout(
        title=_read_title(title_node) if title_node else None,
        rename=new_titles,
        hide=tuple(_read_hidden_column(node, sheet) for node in fields.get_list("hide")),
        add=added_columns,
        order=tuple(dict.fromkeys(order)),
    )
    return fields.reject_unknown_keys(layout)


def _reject_duplicate_titles(title_nodes: Iterable[YamlNode]) -> None:
    seen_titles = set()
    for node in title_nodes:
        title = _read_title(node)
        if title.casefold() in seen_titles:
            raise make_input_error(f"two columns are headed {title}; rename one", node.location)
        seen_titles.add(title.casefold())


def _read_added_column(node: YamlNode, sheet: str) -> AddedColumn:
    if type(node.value) is not dict:
        return AddedColumn(_read_title(node))
    fields = MappingReader(node, "an added column")
    source_keys = [key for key in ("field", "annotation", "text") if fields.get_node(key)]
    if len(source_keys) > 1:
        message = f"set either `{source_keys[0]}` or `{source_keys[1]}`, not both"
        raise make_input_error(message, node.location)
    if source_keys and source_keys != ["text"] and sheet not in _VARIABLE_SHEETS:
        message = f"`{source_keys[0]}` needs a sheet of variables: {', '.join(_VARIABLE_SHEETS)}"
        raise make_input_error(message, fields.require_node(source_keys[0]).key_location)
    if variable_field := fields.get_text("field"):
        location = fields.require_node("field").location
        _validate_choice(variable_field, VARIABLE_FIELDS, "a field of a variable", location)
    column = AddedColumn(
        title=_read_title(fields.require_node("title")),
        variable_field=variable_field,
        annotation=fields.get_text("annotation"),
        text=fields.get_text("text") or "",
    )
    return fields.reject_unknown_keys(column)


def _read_hidden_column(node: YamlNode, sheet: str) -> str:
    key = _read_column_name(node, COLUMN_KEYS[sheet], sheet)
    if key not in HIDEABLE_COLUMNS:
        message = f"`{key}` cannot be hidden, because a review depends on it; rename or move it"
        raise make_input_error(message, node.location)
    return key


def _read_title(node: YamlNode) -> str:
    title = " ".join(expect_text(node, "a heading").split())
    if not 1 <= len(title) <= _MAX_TITLE_LENGTH:
        message = f"a heading must have 1 to {_MAX_TITLE_LENGTH} characters, got {len(title)}"
        raise make_input_error(message, node.location)
    return title


def _read_column_name(node: YamlNode, valid_names: Collection[str], sheet: str) -> str:
    name = expect_text(node, "a column")
    _validate_choice(name, valid_names, f"a column of `{sheet}`", node.location)
    return name


def _validate_choice(
    name: str, choices: Collection[str], description: str, location: Location
) -> None:
    if name not in choices:
        hint = format_choice_hint(name, choices)
        raise make_input_error(f"`{name}` is not {description}{hint}", location)
