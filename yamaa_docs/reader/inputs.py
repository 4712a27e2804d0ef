"""The reader of input declarations and data file paths."""

from copy import replace
from pathlib import Path, PureWindowsPath

from ..common.relative_paths import find_relative_path
from ..model.dataset import DataFile, FixedField, Input
from ..model.formulas import ValueType
from ..model.operations import UnsupportedExpression
from .copies import get_output_columns
from .layers import ComposedSpec, get_base_directory
from .mapping_reader import MappingReader
from .name_resolution import COLUMN_TYPES, NameScope, RelationSchema
from .yaml_loader import is_absolute_path, resolve_linked_path
from .yaml_nodes import YamlNode


def read_data_file(fields: MappingReader, entry_path: Path) -> DataFile:
    fields.ignore_keys("relative_to")
    path_node = fields.require_node("path")
    path = resolve_linked_path(path_node, get_base_directory(fields.node, entry_path))
    if is_absolute_path(path_node.text):
        return DataFile(PureWindowsPath(path_node.text).name, path, path_node.text)
    return DataFile(find_relative_path(path, entry_path.parent) or path.name, path)


def read_input(
    name: str, node: YamlNode, entry_path: Path, producer: ComposedSpec | None, scope: NameScope
) -> tuple[Input, RelationSchema]:
    """Return the input, with `match` not yet set, and the schema of its fields."""
    fields = MappingReader(node, f"the input {name}")
    fields.ignore_keys("key", "schema", "byte_order_mark")
    type_reader = fields.get_nested_reader("types")
    source = Input(
        name=name,
        file=read_data_file(fields, entry_path),
        types=frozendict(
            {
                field: type_reader.read_choice(field, COLUMN_TYPES)
                for field in fields.get_mapping("types")
            }
        ),
        match=None,
        require_match=fields.get_boolean("require_match", False),
        ordinal=fields.get_text("ordinal"),
        keeps_empty_text=fields.read_choice("empty_string", ("missing", "present"), "missing")
        == "present",
        encoding=fields.get_text("encoding"),
        fixed_width=tuple(map(_read_fixed_field, fields.get_list("fixed_width"))),
        skip=fields.get_integer("skip") or 0,
        unknown=_record_unknown_key(fields, scope),
        schema=producer.layers[-1] if producer else None,
        at=node.location,
    )
    types: dict[str, ValueType] = {source.ordinal: "int"} if source.ordinal else {}
    if producer:
        columns = get_output_columns(producer.spec).items()
        types |= {field: column.get_child_text("type") for field, column in columns}
    default_type = "str" if source.file.is_text else None
    types |= source.types
    schema = RelationSchema(types, default_type, producer is not None)
    return replace(source, field_types=frozendict(types)), schema


def _record_unknown_key(fields: MappingReader, scope: NameScope) -> UnsupportedExpression | None:
    """Record the first key that was not read from `fields` as an unsupported feature."""
    for error in fields.find_unknown_keys():
        return scope.record_unsupported_feature(error, fields.node)
    return None


def _read_fixed_field(node: YamlNode) -> FixedField:
    fields = MappingReader(node, "a `fixed_width` field")
    return fields.raise_on_unknown_keys(
        FixedField(fields.require_text("name"), fields.require_text("columns"))
    )
