"""The reader of lookups, which a spec declares under `intermediates`."""

from copy import replace

from ..common.problems import format_suggestion, make_input_error
from ..model.dataset import SELF, Lookup, Pivot, Repeat
from ..model.operations import Match, Nearest, UnsupportedExpression
from .checks import LOOKUP_CHECK_READERS, read_checks
from .expressions import read_expression, read_match, read_steps
from .name_resolution import NameScope, RelationSchema
from .operations import CALENDAR_UNITS, ELAPSED_UNITS
from .scoped_reader import ScopedMappingReader
from .yaml_nodes import YamlNode


def read_lookup(name: str, node: YamlNode, row_scope: NameScope) -> tuple[Lookup, RelationSchema]:
    """Return the lookup and the schema of its records. Its key values resolve in `row_scope`."""
    result = row_scope.try_read(node, lambda: _read_lookup_fields(name, node, row_scope))
    if not isinstance(result, UnsupportedExpression):
        return result
    source = node.get_child_text("dataset") or SELF
    if source in row_scope.spec.input_nodes:
        row_scope.spec.use_source(source, row_scope)
    return Lookup(name, source, unknown=result, at=node.location), RelationSchema({})


def _read_lookup_fields(
    name: str, node: YamlNode, row_scope: NameScope
) -> tuple[Lookup, RelationSchema]:
    spec = row_scope.spec
    fields = ScopedMappingReader(node, f"the intermediate {name}", row_scope)
    fields.ignore_keys("id")
    source = _read_source_name(fields, "dataset")
    record_scope = row_scope.create_record_scope(source)
    source_schema = spec.use_source(source, record_scope)
    joined_source = None
    if fields.get_node("inner_join"):
        joined_source = _read_source_name(fields, "inner_join")
        spec.use_source(joined_source, record_scope)
    repeat = _read_repeat(fields, record_scope)
    steps = read_steps(fields, record_scope)
    selection = fields.read_selection(record_scope)
    selection = replace(selection, nearest=_read_nearest(fields, record_scope))
    match = _read_lookup_match(fields, source, joined_source, tuple(record_scope.step_types))
    if source == SELF and match:
        for pair in match.pairs:
            spec.use_column(pair.field)
    pivot = _read_pivot(fields, record_scope)
    checks = read_checks(fields, LOOKUP_CHECK_READERS, record_scope)
    lookup = Lookup(
        name,
        source,
        match,
        selection,
        steps,
        joined_source,
        pivot,
        repeat,
        checks,
        at=node.location,
        columns=fields.get_text_list("columns"),
    )
    if pivot:
        schema = RelationSchema(dict.fromkeys(pivot.fields, pivot.value.type), is_complete=True)
    elif joined_source or repeat:
        schema = RelationSchema(record_scope.step_types, is_complete=True)
    else:
        field_types = source_schema.field_types | record_scope.step_types
        schema = source_schema._replace(field_types=field_types)
    return fields.raise_on_unknown_keys((lookup, schema))


def _read_source_name(fields: ScopedMappingReader, key: str) -> str:
    spec = fields.scope.spec
    source_names = [*spec.input_nodes, *spec.lookup_nodes, SELF]
    name = fields.require_text(key)
    if name not in source_names:
        fix = format_suggestion(name, source_names) or "; declare it under `input`"
        message = f"`{key}` must name an input or an intermediate, got {name}{fix}"
        raise make_input_error(message, fields.require_node(key).location)
    return name


def _read_lookup_match(
    fields: ScopedMappingReader, source: str, joined_source: str | None, step_names: tuple[str, ...]
) -> Match | None:
    """Read `key`, which pairs `source` with `joined_source` if there is one, else with the row."""
    if (key_node := fields.get_node("key")) is None:
        return None
    if key_node.value == "none":
        return Match(())
    if joined_source:
        record_scope = fields.scope.create_record_scope(source)
        return read_match(key_node, joined_source, record_scope, step_names)
    return read_match(key_node, source, fields.scope, step_names)


def _read_nearest(parent: ScopedMappingReader, record_scope: NameScope) -> Nearest | None:
    if (node := parent.get_node("nearest")) is None:
        return None
    fields = ScopedMappingReader(node, "`nearest`", record_scope)
    target = read_expression(fields.require_node("to"), parent.scope)
    unit = fields.read_choice("unit", CALENDAR_UNITS + ELAPSED_UNITS)
    return fields.raise_on_unknown_keys(Nearest(fields.require_reference("source"), target, unit))


def _read_pivot(parent: ScopedMappingReader, record_scope: NameScope) -> Pivot | None:
    if (node := parent.get_node("pivot")) is None:
        return None
    fields = ScopedMappingReader(node, "`pivot`", record_scope)
    fields.require_nonempty_list("fields")
    pivot = Pivot(
        fields.require_reference("name"),
        fields.require_reference("value"),
        fields.get_text_list("fields"),
    )
    return fields.raise_on_unknown_keys(pivot)


def _read_repeat(parent: ScopedMappingReader, record_scope: NameScope) -> Repeat | None:
    """Read `repeat`, and add its index variable to `record_scope`."""
    if (node := parent.get_node("repeat")) is None:
        return None
    fields = ScopedMappingReader(node, "`repeat`", record_scope)
    count = read_expression(fields.require_node("count"), record_scope)
    repeat = Repeat(count, fields.require_text("index"))
    record_scope.step_types[repeat.index] = "int"
    return fields.raise_on_unknown_keys(repeat)
