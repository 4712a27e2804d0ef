"""A generic comparison of two model nodes, field by field.

The fields are found by reflection, so a new field is compared without a change here. Its label is
derived from its name unless `_LABELS` overrides it. A test pins every label against renames.
"""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import fields, is_dataclass
from typing import Any, NamedTuple

from ..describe.comparators import describe_comparator
from ..describe.values import TYPE_NAMES, describe_constant
from ..model.analysis_results import AnalysisDataset, AnalysisResult, Display
from ..model.base import walk_nodes
from ..model.dataset import FixedField
from ..model.formulas import Column, Constant, Field, StepValue
from ..model.metadata import DEFAULT_METHOD_TYPE, Method, ValueLevelEntry, WhereCondition
from ..model.operations import RecordStep, UnsupportedExpression
from ..model.project import Document, Guide, Parameter
from ..model.terminology import Term
from ..prose.plain_text import render_plain_text
from ..prose.tree import build_fragment
from .aspects import AspectPath, AspectSegment, make_aspect_path, make_member_segment


class Difference(NamedTuple):
    """The display texts of one differing value. A side is None if the value is absent there."""

    path: AspectPath
    old: str | None
    new: str | None


# By field, or by class and field. An empty label adds no segment to the path.
_LABELS = {
    "metadata": "",
    "expression": "",
    "Comment.text": "",
    "Method.description": "",
    "Method.expression": "formal expression",
    "Origin.type": "",
    "Pages.refs": "",
    "Term.code": "NCI code",
    "Codelist.code": "NCI code",
    "Codelist.terms": "term",
    "Project.study": "",
    "Identity.id": "identifier",
    "Project.sections": "",
    "Output.decimals": "decimal places in the file",
    "Output.missing_text": "text for a missing value",
    "annotations": "annotation",
    "method": "author's method",
    "origins": "origin",
    "documents": "document",
    "value_level": "value-level entry",
    "observation_class": "class",
    "extended": "sponsor extension",
    "guides": "standard",
    "displays": "display",
    "results": "result",
    "datasets": "dataset",
    "parameters": "parameter",
    "implementations": "implementation",
    "steps": "step",
    "types": "type of",
    "fixed_width": "fixed-width field",
    "skip": "lines skipped",
    "ordinal": "record number field",
    "require_match": "a record is required",
    "unknown": "part that is not described",
    "unconvertible": "result when conversion fails",
    "has_no_data": "has no data",
    "omitted": "left out of Define-XML",
    "order": "order number",
    "artifact": "link to the dataset file",
    "href": "link",
    "define_version": "Define-XML version",
}
# In a sequence, nodes of these classes are matched by this field, not by index.
_KEY_FIELDS: dict[type, str] = {
    **dict.fromkeys((ValueLevelEntry, Document, Display, AnalysisResult), "id"),
    **dict.fromkeys((Guide, Parameter, AnalysisDataset, FixedField, RecordStep), "name"),
    Term: "value",
}
_TEMPORAL_PREFIX = re.compile(r"\d+[-:]\d")


def find_differences(
    old: Any, new: Any, path: AspectPath = (), skip: Collection[str] = ()
) -> list[Difference]:
    """Return at least one difference unless `old` equals `new` in all fields but `skip`."""
    if old == new:
        return []
    if type(old) is type(new):
        if is_dataclass(old) and not isinstance(old, (Constant, UnsupportedExpression)):
            return list(_compare_fields(old, new, path, skip))
        if isinstance(old, (dict, frozendict)):
            return list(_compare_members(old, new, path))
        if type(old) is tuple:
            return _compare_sequences(old, new, path)
    return [_build_replacement(old, new, path)]


def format_fields(node: Any, skip: Collection[str] = ()) -> list[str]:
    """Return `label: value` for each field of `node` that is not empty, False or a default."""
    texts = []
    for name in list_compared_fields(node, skip):
        value, label = _get_field_value(node, name), get_field_label(type(node), name)
        is_method_type = isinstance(node, Method) and name == "type"
        is_default_type = is_method_type and value == DEFAULT_METHOD_TYPE
        if value is False or is_default_type or not (text := format_value(value)):
            continue
        if not label:
            texts.append(text)
        elif text.startswith("- ") and "\n" in text:
            texts.append(f"{label}:\n{text}")
        else:
            texts.append(f"{label}: {text}")
    return texts


def join_field_texts(texts: Sequence[str]) -> str:
    """Join `texts` with semicolons, but with a line break after a text that ends a sentence."""
    leading_texts = (f"{text}\n" if text.endswith(".") else f"{text}; " for text in texts[:-1])
    return "".join((*leading_texts, *texts[-1:]))


def format_value(value: Any) -> str | None:
    """Return the display text of `value`, or None if it is empty."""
    match value:
        case None | ():
            return None
        case bool():
            return "yes" if value else "no"
        case str():
            return value if value and value == value.strip() else f'"{value}"'
        case Constant():
            return render_plain_text(build_fragment(describe_constant(value)))
        case Field():
            return f"{value.source}.{value.name}"
        case Column() | StepValue():
            return value.name
        case UnsupportedExpression():
            return f"{value.cause}: {value.written}" if value.written else value.cause
        case WhereCondition():
            return _format_where_condition(value)
        case (first, _, *_) if is_dataclass(first):
            return "\n".join(f"- {format_value(item) or 'none'}" for item in value)
        case tuple():
            return ", ".join(format_value(item) or "none" for item in value)
        case dict() | frozendict():
            return ", ".join(f"{key} = {format_value(item)}" for key, item in value.items()) or None
    if is_dataclass(value):
        return join_field_texts(format_fields(value)) or None
    return str(value)


def find_order_differences(
    old: Collection[str], new: Collection[str], path: AspectPath
) -> list[Difference]:
    """Return one difference if the names common to `old` and `new` are in a different order."""
    common = set(old) & set(new)
    if [name for name in old if name in common] == [name for name in new if name in common]:
        return []
    return [Difference(path, ", ".join(old), ", ".join(new))]


def render_field_texts(root: Any, skip: Collection[str] = ()) -> Iterator[str | None]:
    """Yield each text and key that `find_differences` can report of `root`, except in `skip`."""
    yield from _render_node_texts(root, skip)
    children = tuple(getattr(root, name) for name in list_compared_fields(root, skip))
    for node in walk_nodes(children):
        yield format_value(node)
        yield from _render_node_texts(node)


def list_compared_fields(node: Any, skip: Collection[str] = ()) -> list[str]:
    return [field.name for field in fields(node) if field.compare and field.name not in skip]


def get_field_label(node_class: type, name: str) -> str:
    derived_label = name.replace("_", " ").replace("oid", "OID")
    return _LABELS.get(f"{node_class.__name__}.{name}", _LABELS.get(name, derived_label))


def get_class_label(value_class: type) -> str:
    """Return the class name in lower-case words: "row number" for `RowNumber`."""
    return re.sub(r"(?<=.)(?=[A-Z])", " ", value_class.__name__).lower()


def _render_node_texts(node: Any, skip: Collection[str] = ()) -> Iterator[str | None]:
    if key_field := _KEY_FIELDS.get(type(node)):
        yield getattr(node, key_field)
        yield join_field_texts(format_fields(node, (key_field,)))
    for name in list_compared_fields(node, skip):
        value = _get_field_value(node, name)
        yield format_value(value)
        if isinstance(value, Mapping):
            yield from value
            yield from map(format_value, value.values())
        elif isinstance(value, tuple) and value and type(value[0]) in _KEY_FIELDS:
            yield ", ".join(getattr(member, _KEY_FIELDS[type(value[0])]) for member in value)


def _format_where_condition(condition: WhereCondition) -> str:
    # yamaa orders only numbers, dates and times here, so the values show which of those they are.
    is_temporal = any(map(_TEMPORAL_PREFIX.match, condition.values))
    value_type = "datetime" if is_temporal else None
    predicate = describe_comparator(condition.comparator, len(condition.values), value_type)
    if condition.comparator in ("EQ", "IN") and len(condition.values) > 1:
        predicate = "is one of"
    values = ", ".join(f'"{value}"' for value in condition.values)
    return f"{condition.variable} {predicate} {values}"


def _compare_fields(
    old: Any, new: Any, path: AspectPath, skip: Collection[str]
) -> Iterator[Difference]:
    for name in list_compared_fields(old, skip):
        field_path = path + make_aspect_path(name, get_field_label(type(old), name))
        old_value, new_value = _get_field_value(old, name), _get_field_value(new, name)
        yield from find_differences(old_value, new_value, field_path)


def _compare_sequences(
    old: tuple[Any, ...], new: tuple[Any, ...], path: AspectPath
) -> list[Difference]:
    """Match the items by key if they have unique keys, else by index."""
    first_item = (old or new)[0]
    if key_field := _KEY_FIELDS.get(type(first_item)):
        old_members = {getattr(item, key_field): item for item in old}
        new_members = {getattr(item, key_field): item for item in new}
        if len(old_members) == len(old) and len(new_members) == len(new):
            return [
                *_compare_members(old_members, new_members, path, key_field),
                *find_order_differences(old_members, new_members, path + make_aspect_path("order")),
            ]
    if len(old) != len(new) or isinstance(first_item, (str, int, float, WhereCondition)):
        return [_build_replacement(old, new, path)]
    if len(old) == 1:
        return find_differences(old[0], new[0], path)
    return [
        *find_differences(old_item, new_item, (*path, AspectSegment(str(position))))
        for position, (old_item, new_item) in enumerate(zip(old, new, strict=True), 1)
    ]


def _compare_members(
    old: Mapping[str, Any], new: Mapping[str, Any], path: AspectPath, key_field: str = ""
) -> Iterator[Difference]:
    for key in {**old, **new}:
        member_path = (*path, make_member_segment(key, is_quoted=key_field == "value"))
        if key not in old:
            yield Difference(member_path, None, _format_member(new[key], key, key_field))
        elif key not in new:
            yield Difference(member_path, _format_member(old[key], key, key_field), None)
        else:
            yield from find_differences(old[key], new[key], member_path)


def _format_member(member: Any, key: str, key_field: str) -> str | None:
    """Format `member` without its `key_field`, or return `key` if nothing else remains."""
    if key_field:
        return join_field_texts(format_fields(member, (key_field,))) or format_value(key)
    return format_value(member) or format_value(key)


def _build_replacement(old: Any, new: Any, path: AspectPath) -> Difference:
    """Return one difference for the whole value, with enough detail that the two texts differ."""
    old_text, new_text = format_value(old), format_value(new)
    if old_text != new_text:
        return Difference(path, old_text, new_text)
    old_type, new_type = _get_type_label(old), _get_type_label(new)
    if old_type != new_type:
        return Difference(path, f"{old_text} ({old_type})", f"{new_text} ({new_type})")
    return Difference(path, repr(old), repr(new))


def _get_type_label(value: Any) -> str:
    if isinstance(value, Constant):
        return TYPE_NAMES.get(value.type or "", str(value.type))
    return get_class_label(type(value))


def _get_field_value(node: Any, name: str) -> Any:
    """Return field `name` of `node`, with a type such as `str` replaced by its display name."""
    value = getattr(node, name)
    if name == "types":
        return {key: TYPE_NAMES[type_name] for key, type_name in value.items()}
    if name in ("type", "returns"):
        return TYPE_NAMES.get(value, value)
    return value
