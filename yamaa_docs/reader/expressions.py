"""The readers of expressions and of operations that nest them, and the table of all operations."""

import re

from ..analysis.result_types import infer_result_type
from ..common.problems import make_input_error
from ..model import operations as op
from ..model.base import walk_nodes
from ..model.formulas import MISSING, Constant, Reduction
from .expression_parser import NAME_PATTERN, parse_formula
from .mapping_reader import (
    MappingReader,
    UnsupportedFeatureError,
    expect_list,
    expect_single_entry,
    expect_text,
    format_excerpt,
)
from .name_resolution import COLUMN_TYPES, NameScope
from .operations import LEAF_OPERATIONS, OperationSyntax
from .scoped_reader import ScopedMappingReader, read_reference, read_source
from .yaml_nodes import NodeTag, YamlNode


def is_long_derivation(node: YamlNode) -> bool:
    """Return whether `node` has the form `{value: ..., unconvertible: ...}`."""
    if type(node.value) is not dict:
        return False
    return "value" in node.value or node.value.keys() == {"unconvertible"}


def is_typed_derivation(node: YamlNode) -> bool:
    """Return whether `node` has the form `{type: ..., derivation: ...}`."""
    return type(node.value) is dict and ("type" in node.value or "derivation" in node.value)


def try_read_derivation(node: YamlNode, scope: NameScope) -> op.Derivation:
    """Read a derivation. On failure, record the problem and mark the expression as unsupported."""
    result = scope.try_read(node, lambda: _read_derivation(node, scope))
    if isinstance(result, op.UnsupportedExpression):
        return op.Derivation(result, None, node.location)
    return result


def _read_derivation(node: YamlNode, scope: NameScope) -> op.Derivation:
    if not is_long_derivation(node):
        return op.Derivation(read_expression(node, scope), None, node.location)
    fields = MappingReader(node, "a derivation")
    value_node = fields.require_nullable_node("value")
    expression = read_expression(value_node, scope)
    derivation = op.Derivation(
        expression, fields.get_handler("unconvertible"), value_node.key_location
    )
    return fields.raise_on_unknown_keys(derivation)


def read_expression(node: YamlNode, scope: NameScope) -> op.Expression:
    """Read a formula, a constant or an operation."""
    if type(node.value) is str:
        return parse_formula(node, scope.resolve_name)
    if type(node.value) is list:
        message = "expected an expression, got a list; add `case:` above a list of branches"
        raise make_input_error(message, node.location)
    if type(node.value) is not dict:
        return Constant.from_value(node.value)
    keyword, body = expect_single_entry(node, "an operation")
    if (syntax := OPERATION_SYNTAX.get(keyword)) is None:
        description = f"the operation `{keyword}`"
        raise UnsupportedFeatureError(
            description, body.key_location, list(OPERATION_SYNTAX), keyword
        )
    fields = ScopedMappingReader(body if syntax.has_mapping_body else node, f"`{keyword}`", scope)
    return fields.raise_on_unknown_keys(syntax.read_fields(fields))


def read_steps(parent: MappingReader, record_scope: NameScope) -> tuple[op.RecordStep, ...]:
    """Read the per-record `derivations` of `parent`, adding each name to `record_scope`."""
    steps = []
    for name, node in parent.get_mapping("derivations").items():
        declared_type = None
        if is_typed_derivation(node):
            fields = MappingReader(node, f"the derivation {name}")
            declared_type = fields.read_choice("type", COLUMN_TYPES)
            inner = _read_derivation(fields.require_nullable_node("derivation"), record_scope)
            handler = fields.get_handler("unconvertible") or inner.unconvertible
            derivation = op.Derivation(inner.expression, handler, node.location)
            fields.raise_on_unknown_keys(derivation)
        else:
            derivation = _read_derivation(node, record_scope)
        steps.append(op.RecordStep(name, declared_type, derivation))
        record_scope.step_types[name] = declared_type or infer_result_type(derivation.expression)
    return tuple(steps)


def read_match(
    node: YamlNode, source: str, row_scope: NameScope, step_names: tuple[str, ...] = ()
) -> op.Match:
    """Read a `key` for the records of `source`, resolving its values in `row_scope`.

    `step_names` are the fields that per-record derivations add to those of `source`.
    """
    if type(node.value) is dict:
        pairs = [
            op.KeyPair(name, read_expression(value_node, row_scope))
            for name, value_node in node.value.items()
        ]
        shared_fields_only = False
    else:
        name_nodes = expect_list(node, "`key`")
        schema = row_scope.spec.use_source(source, row_scope)
        shared_fields_only = node.tag is NodeTag.SHARED_FIELDS_ONLY
        if shared_fields_only and schema.is_complete:
            field_names = {*schema.field_types, *step_names}
            name_nodes = [name_node for name_node in name_nodes if name_node.text in field_names]
            shared_fields_only = False
        pairs = [
            op.KeyPair(name_node.text, read_reference(name_node, row_scope))
            for name_node in name_nodes
        ]
    if not pairs:
        raise make_input_error(f"`key` must name at least one field of {source}", node.location)
    return op.Match(tuple(pairs), shared_fields_only)


def _read_source_operation(parent: ScopedMappingReader) -> op.ValueSource:
    return read_source(parent.require_nullable_node("source"), parent.scope)


def _read_case(parent: ScopedMappingReader) -> op.Case:
    node = parent.require_nullable_node("case")
    scope = parent.scope
    branches = []
    otherwise: op.Expression = MISSING
    items = expect_list(node, "`case`")
    for item in items:
        fields = ScopedMappingReader(item, "a `case` branch", scope)
        if item.get_child("otherwise") is None:
            condition = fields.require_condition("when")
            result = read_expression(fields.require_nullable_node("then"), scope)
            branches.append(op.Branch(condition, result))
        elif item is items[-1] and item.get_child("when") is None:
            otherwise = read_expression(fields.require_nullable_node("otherwise"), scope)
        else:
            message = "`otherwise` must be a separate, final entry of `case`; start it with `- `"
            raise make_input_error(message, item.location)
        fields.raise_on_unknown_keys(None)
    if not branches:
        raise make_input_error("`case` requires at least one `when` and `then`", node.location)
    return op.Case(tuple(branches), otherwise)


def _read_function_call(fields: ScopedMappingReader) -> op.FunctionCall:
    argument_nodes = fields.get_mapping("args").items()
    arguments = tuple((name, read_expression(node, fields.scope)) for name, node in argument_nodes)
    return op.FunctionCall(fields.require_text("name"), arguments)


def _read_aggregate(fields: ScopedMappingReader) -> op.Aggregate:
    source = _find_aggregate_source(fields.node, fields.scope)
    record_scope = fields.scope.create_record_scope(source)
    steps = read_steps(fields, record_scope)
    formula_node = fields.require_node("expr")
    expect_text(formula_node, "`expr`")
    formula = parse_formula(formula_node, record_scope.resolve_name, allow_reducers=True)
    if not any(isinstance(node, Reduction) for node in walk_nodes(formula)):
        message = "`expr` of an aggregate must call a reducer such as SUM or COUNT"
        raise make_input_error(
            f"{message}, got {format_excerpt(formula_node.text)}", formula_node.location
        )
    return op.Aggregate(
        formula=formula,
        source=source,
        match=_read_aggregate_match(fields, source),
        group_by=fields.get_references("group_by", record_scope),
        range=fields.read_range(record_scope),
        filter=fields.get_condition("filter", record_scope),
        steps=steps,
        order=fields.read_order(record_scope),
        distinct=fields.get_boolean("distinct", False),
        quantile=fields.get_number("quantile"),
        separator=fields.get_text("separator"),
    )


def _read_aggregate_match(fields: ScopedMappingReader, source: str | None) -> op.Match | None:
    """Read the aggregate's `key`, which defaults to the `key` of the input `source`."""
    scope = fields.scope
    key_node = fields.get_node("key")
    if source is None or scope.is_grouped:
        return None
    if key_node is None and source in scope.spec.input_nodes:
        key_node = scope.spec.input_nodes[source].get_child("key")
    if key_node is None:
        message = f"the aggregate over {source} has no join key; add `key` to the aggregate"
        raise make_input_error(message, fields.node.location)
    return read_match(key_node, source, scope.create_record_scope(scope.record_source))


def _find_aggregate_source(aggregate: YamlNode, scope: NameScope) -> str | None:
    """Return the input or lookup that qualifies the names in `aggregate`.

    A keyed lookup is the source only if no other one is named, since a record may join to it.
    """
    spec = scope.spec
    operands = map(aggregate.get_child, ("expr", "derivations", "filter", "order_by"))
    names = [*_extract_names(operand) for operand in operands if operand]
    qualifiers = [name.partition(".")[0] for name in names if "." in name]
    for qualifier in qualifiers:
        if qualifier in spec.input_nodes:
            return qualifier
        lookup = spec.lookup_nodes.get(qualifier)
        if lookup and (lookup.get_child("inner_join") or not lookup.get_child("key")):
            return qualifier
    return next((qualifier for qualifier in qualifiers if qualifier in spec.lookup_nodes), None)


def _extract_names(node: YamlNode) -> list[str]:
    """Return the identifiers in the unparsed expression `node`, excluding literal text."""
    if type(node.value) is str:
        code = _STRING_LITERAL_PATTERN.sub("", node.value)
        return NAME_PATTERN.findall(code.replace(".*", ".ALL"))
    if type(node.value) is not dict:
        return [*_extract_names(item) for item in node.list_children()]
    names = _PLACEHOLDER_PATTERN.findall(node.get_child_text("template") or "")
    operands = (child for key, child in node.value.items() if key not in _LITERAL_FIELDS)
    return names + [*_extract_names(operand) for operand in operands]


OPERATION_SYNTAX: frozendict[str, OperationSyntax] = frozendict(
    {
        **LEAF_OPERATIONS,
        "source": OperationSyntax(
            _read_source_operation, shorthand_field="variable", has_mapping_body=False
        ),
        "case": OperationSyntax(
            _read_case, has_mapping_body=False, expression_paths=(("*", "then"), ("*", "otherwise"))
        ),
        "aggregate": OperationSyntax(
            _read_aggregate,
            shorthand_field="expr",
            expression_paths=(("key", "*"),),
            # `derive` is the 0.5.0 name of `derivations`.
            derivation_paths=(("derivations", "*", "derivation"), ("derive", "*", "derivation")),
        ),
        "function": OperationSyntax(_read_function_call),
    }
)
"""Every operation by keyword. One whose reader calls `read_expression` is registered here."""

_STRING_LITERAL_PATTERN = re.compile(r"'[^']*'")
_PLACEHOLDER_PATTERN = re.compile(rf"\{{({NAME_PATTERN.pattern})\}}")
_HANDLER_FIELDS = frozenset(
    {"missing", "unmapped", "invalid", "no_match", "absent", "unconvertible"}
)
_LITERAL_FIELDS = _HANDLER_FIELDS | {*syntax.literal_fields for syntax in OPERATION_SYNTAX.values()}
