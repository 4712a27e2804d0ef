"""The syntax of yamaa 0.5.0 (`schema_version` header), and its translation to the current one.

Layers merge in this dialect, in which a bare `null` deletes a value. The result is then lowered.
"""

from collections.abc import Callable

from ...model.dataset import SELF
from ..mapping_reader import MappingReader
from ..shorthand import (
    expand_operation,
    expand_shorthand,
    transform_child,
    transform_expressions,
    transform_values,
)
from ..yaml_nodes import NodeTag, YamlNode
from .base import SECTION_KEYS, Dialect, LinkLoader

_VERSION_FIELD = "schema_version"
_CLOSED_BY_BOUNDS = frozendict(exclusive="right", inclusive="both", between="neither")
_TRANSPORTS = frozendict(json="dataset_json")
_SPEC_KEYS = frozenset({"domain", "keys", "input", "columns", "rows", "parent", "output"})


def _infer_file_type(tree: YamlNode) -> str | None:
    """Infer the file type from the root keys, since this dialect has no `type` field."""
    if not _SPEC_KEYS.isdisjoint(tree.value):
        return "spec"
    if any(tree.get_child(key, "specs") for key in SECTION_KEYS):
        return "project"
    return None


def _expand_layer(layer: YamlNode) -> None:
    null_derivations = _find_null_derivations(layer)
    expand_shorthand(layer, _expand_expression)
    for parent, key in null_derivations:  # these delete the inherited derivation
        parent.value[key] = parent.value[key].copy_with_value(None)


def _expand_expression(node: YamlNode) -> YamlNode:
    if type(node.value) is str:  # in this dialect, a string is always a variable name
        node = node.copy_with_value({"source": node})
    return expand_operation(node)


def _find_null_derivations(layer: YamlNode) -> list[tuple[YamlNode, str]]:
    """Return the parent mapping and the key of each derivation that is a bare `null`."""
    entries = [(column, "derivation") for column in layer.list_children("columns")]
    for template in layer.list_children("rows"):
        derivations = template.get_child("derivations")
        if derivations and type(derivations.value) is dict:
            entries += [(derivations, name) for name in derivations.value]
    return [(parent, key) for parent, key in entries if _is_null(parent.get_child(key))]


def _lower_spec(merged_spec: YamlNode) -> YamlNode:
    spec = _remove_nulls(merged_spec)
    del spec.value[_VERSION_FIELD]
    transform_expressions(spec, lambda node: _lower_expression(node, spec))
    _add_implicit_keys(spec)
    columns = spec.list_children("columns")
    lookups = spec.list_children("intermediates")
    for lookup in lookups:
        _rename_key(lookup, "no_match", "absent")
    for parent in (spec, *columns, *lookups):
        transform_child(parent, "verifications", _wrap_in_list)
    for column in columns:
        value_level_entries = column.list_children("submission", "value_level")
        for metadata in (column.get_child("submission"), *value_level_entries):
            transform_child(metadata, "origin", _wrap_in_list)
            _rename_key(metadata, "origin", "origins")
    return spec


def _remove_nulls(node: YamlNode) -> YamlNode:
    """Return a copy of `node` without `null` fields, and with `{literal: null}` as `null`."""
    if type(node.value) is list:
        return node.copy_with_value([_remove_nulls(item) for item in node.value])
    if type(node.value) is not dict:
        return node
    if len(node.value) == 1 and _is_null(node.get_child("literal")):
        return node.copy_with_value(None)
    return node.copy_with_value(
        {key: _remove_nulls(child) for key, child in node.value.items() if child.value is not None}
    )


def _lower_expression(node: YamlNode, spec: YamlNode) -> YamlNode:
    if literal := node.get_child("literal"):
        return _lower_literal(literal)
    formula = node.get_child("compute", "expr")
    if formula and len(node.list_children("compute")) == 1:
        return formula
    _rename_key(
        node.get_child("diff"),
        "bounds",
        "closed",
        lambda bounds: _CLOSED_BY_BOUNDS.get(bounds.text, bounds.text),
    )
    _rename_key(
        node.get_child("cut"), "right", "closed", lambda right: "right" if right.value else "left"
    )
    _rename_key(node.get_child("study_day"), "date", "source")
    if node.get_child("impute", "minimum_source_precision"):
        del node.value["impute"].value["minimum_source_precision"]
    if baseline := node.get_child("baseline_flag"):
        _lower_baseline_flag(baseline, spec)
    _rename_key(node.get_child("aggregate"), "derive", "derivations", _index_steps)
    transform_values(node.get_child("function", "args"), _lower_argument)
    sources = (
        node.get_child("source"),
        node.get_child("mapping", "source"),
        node.get_child("cut", "source"),
        *node.list_children("first_available", "sources"),
    )
    for source in sources:
        transform_child(source, "absent", _tag_absent_handler)
    return node


def _lower_literal(literal: YamlNode) -> YamlNode:
    if type(literal.value) is str:
        return _quote_literal(literal)
    return literal


def _index_steps(steps: YamlNode) -> dict[str, YamlNode]:
    return {
        step.get_child_text("name") or "": _omit_key(step, "name") for step in steps.list_children()
    }


def _tag_absent_handler(handler: YamlNode) -> YamlNode:
    return handler.copy_with_value(handler.value, NodeTag.HANDLES_UNDEFINED_FIELD)


def _lower_baseline_flag(baseline: YamlNode, spec: YamlNode) -> None:
    _rename_key(baseline, "value", "source")
    _rename_key(baseline, "reference_date", "reference")
    tie_break = baseline.get_child("tie_break")
    date = baseline.get_child("date")
    if not (tie_break and date):
        return
    window = baseline.get_child("window") or baseline.copy_with_value({})
    window = spec.get_child("windows", window.text) or window
    if type(window.value) is dict:
        order = tie_break.copy_with_value([date, *tie_break.list_children()])
        baseline.value["window"] = window.copy_with_value(window.value | {"order_by": order})
        del baseline.value["tie_break"]


def _lower_argument(node: YamlNode) -> YamlNode:
    for keyword in ("date", "datetime"):
        if literal := node.get_child(keyword):
            return _quote_literal(literal, f"{keyword.upper()} ")
    if literal := node.get_child("literal"):
        return _lower_literal(literal)
    return node


def _add_implicit_keys(spec: YamlNode) -> None:
    """Set the default `key` of inputs and lookups: the spec's `keys` that the other side has."""
    if (keys := spec.get_child("keys")) is None:
        return
    templates = spec.list_children("rows")
    drivers = {template.get_child_text("dataset") for template in templates}
    lookups = [
        lookup
        for lookup in spec.list_children("intermediates")
        if lookup.get_child_text("id") not in drivers
    ]
    for source in spec.list_children("input") + lookups:
        if type(source.value) is not dict:
            continue
        key_nodes = keys.list_children()
        if source.get_child_text("dataset") == SELF:  # it has the fields that all templates derive
            key_nodes = [
                key
                for key in key_nodes
                if all(template.get_child("derivations", key.text) for template in templates)
            ]
        source.value.setdefault("key", keys.copy_with_value(key_nodes, NodeTag.SHARED_FIELDS_ONLY))


def _lower_project(tree: YamlNode, load_link: LinkLoader) -> tuple[YamlNode, list[YamlNode]]:
    """Return the project and its functions, which this dialect defines in environment files."""
    project = _remove_nulls(tree)
    del project.value[_VERSION_FIELD]
    for section in map(project.get_child, SECTION_KEYS):
        transform_child(section, "standard", _wrap_in_list)
        _rename_key(section, "standard", "standards")
        _rename_key(
            section, "datasets", "transport", lambda node: _TRANSPORTS.get(node.text, node.text)
        )
    functions: dict[str, YamlNode] = {}
    for language, link in MappingReader(project, "the project").get_mapping("environments").items():
        environment = MappingReader(load_link(link), "an environment")
        for name, entry in environment.get_mapping("functions").items():
            definition = _remove_nulls(load_link(entry) if type(entry.value) is str else entry)
            function = functions.setdefault(name, _lower_function(name, definition))
            if callable_name := definition.get_child("function"):
                function.value["implementations"].value[language] = callable_name
    return project, list(functions.values())


def _lower_function(name: str, definition: YamlNode) -> YamlNode:
    function = _omit_key(definition, "function")
    function.value["name"] = definition.copy_with_value(name)
    function.value["implementations"] = definition.copy_with_value({})
    for parameter in function.list_children("params"):
        transform_child(parameter, "default", _unwrap_default)
    return function


def _unwrap_default(default: YamlNode) -> YamlNode:
    """Return the value inside a typed literal such as `{date: ...}`, or else `default` itself."""
    return next(iter(default.list_children()), default)


def _rename_key(
    parent: YamlNode | None,
    old_key: str,
    new_key: str,
    convert_value: Callable[[YamlNode], object] | None = None,
) -> None:
    if parent is None or (node := parent.get_child(old_key)) is None:
        return
    if convert_value:
        node = node.copy_with_value(convert_value(node))
    del parent.value[old_key]
    parent.value[new_key] = node


def _omit_key(node: YamlNode, omitted_key: str) -> YamlNode:
    """Return a copy of the mapping `node` without `omitted_key`; an empty one for a non-mapping."""
    if type(node.value) is not dict:
        return node.copy_with_value({})
    return node.copy_with_value(
        {key: child for key, child in node.value.items() if key != omitted_key}
    )


def _is_null(node: YamlNode | None) -> bool:
    return node is not None and node.value is None


def _wrap_in_list(node: YamlNode) -> YamlNode:
    if type(node.value) is not dict:
        return node
    return node.copy_with_value([node])


def _quote_literal(node: YamlNode, prefix: str = "") -> YamlNode:
    escaped_text = node.text.replace("'", "''")
    return node.copy_with_value(f"{prefix}'{escaped_text}'")


DIALECT = Dialect(
    version_field=_VERSION_FIELD,
    get_file_type=_infer_file_type,
    requires_file_type=False,
    expand_layer=_expand_layer,
    merged_fields=("input", "windows"),
    requires_complete_metadata=False,
    lower_spec=_lower_spec,
    lower_project=_lower_project,
)
