"""How a dataset's inputs are read, and how its output is written."""

from ..common.text import format_count
from ..model.dataset import DataFile, Input
from ..model.formulas import Field
from ..prose.tree import (
    InlineContent,
    LinkSpan,
    Prose,
    ValueSpan,
    build_note,
    build_notes,
    build_sentence,
    join_with_conjunction,
    join_with_separator,
)
from .context import RenderContext
from .ordering import describe_order
from .unsupported import describe_unsupported
from .values import TYPE_NAMES, quote_text

_ODM_NOTE = "each collected item is one record"


def describe_input_file(source: Input, context: RenderContext) -> Prose:
    content: InlineContent = get_file_name(source.file)
    producer = context.analysis.study.find_producer(source)
    if producer and producer is not context.dataset:
        content = t"dataset {producer.name}, {content}"
    notes: list[InlineContent] = []
    if source.file.path.suffix.lower() == ".xml":
        notes.append(_ODM_NOTE)
    if source.fixed_width:
        fields = join_with_conjunction(
            [f"{field.name} at {field.columns}" for field in source.fixed_width]
        )
        skip_clause = t" after the first {source.skip}" if source.skip else None
        notes.append(t"each line{skip_clause} is a record, with {fields}")
        notes.append("spaces around a field are dropped, and a short line stops the run")
    notes.append(_describe_field_types(source, context))
    if source.keeps_empty_text:
        notes.append("its empty text is not missing")
    if source.encoding:
        notes.append(t"its encoding is {source.encoding}")
    if source.unknown:
        notes.append(describe_unsupported(source.unknown))
    return build_sentence(content) + describe_ordinal(source, context) + build_notes(notes)


def describe_ordinal(source: Input, context: RenderContext) -> Prose:
    if not source.ordinal:
        return ()
    ordinal = LinkSpan(f"{source.name}.{source.ordinal}", context.target)
    return build_sentence(t"{ordinal} numbers its records from 1")


def describe_output_file(context: RenderContext) -> Prose:
    output = context.dataset.output
    prose = build_sentence(get_file_name(output.file))
    if output.decimals is not None:
        prose += build_note(t"numbers other than integers are {describe_rounding(output.decimals)}")
        prose += _describe_inheritance("decimals", context)
    if output.missing_text is not None:
        text = quote_text(output.missing_text)
        prose += build_note(
            t"a missing value is written as {text}, and that text itself stops the run"
        )
    return prose


def describe_rounding(decimals: int) -> InlineContent:
    """Return the predicate for a number that the output file holds with `decimals` digits."""
    precision = format_count(decimals, "decimal place")
    return t"written to the file rounded to {precision}; other rules here use the unrounded value"


def describe_exact_types(context: RenderContext) -> Prose:
    """List the types that the Mapping sheet's two categories hide; conversions depend on them."""
    prose: Prose = ()
    for value_type in ("int", "date", "datetime", "time"):
        links = [
            context.links.get_variable_link(variable.name)
            for variable in context.dataset.delivered
            if variable.type == value_type
        ]
        if names := join_with_separator(links, ", "):
            prose += build_sentence(t"{TYPE_NAMES[value_type]}: {names}")
    return prose


def describe_sort_order(context: RenderContext) -> Prose:
    order = context.dataset.output.order
    if not order:
        return build_sentence("not sorted")
    return build_sentence(t"by {describe_order(order, context)}") + _describe_inheritance(
        "order_by", context
    )


def get_file_name(file: DataFile) -> ValueSpan:
    """Name `file` without its leading `../` segments, which mean nothing to the reader."""
    return ValueSpan(file.display_path.rpartition("../")[2])


def _describe_field_types(source: Input, context: RenderContext) -> InlineContent:
    """List the field types that neither the conventions nor the producing dataset give."""
    types = dict(source.types)
    if source.schema and not context.analysis.study.find_producer(source):
        types |= {
            node.name: node.type
            for nodes in context.dataset.nodes_by_owner.values()
            for node in nodes
            if isinstance(node, Field) and node.source == source.name
            if node.type and node.type != "str"
        }
    names_by_type: dict[str, list[str]] = {}
    for name, value_type in types.items():
        names_by_type.setdefault(TYPE_NAMES.get(value_type, value_type), []).append(name)
    groups = [f"{', '.join(names)} ({type_name})" for type_name, names in names_by_type.items()]
    return groups and t"typed fields: {join_with_separator(groups, '; ')}"


def _describe_inheritance(field_name: str, context: RenderContext) -> Prose:
    """Return a note if yamaa releases disagree on the field, since a spec names no release."""
    if field_name not in context.dataset.output.inherited_since_0_7:
        return ()
    return build_note("this comes from a parent spec, and applies only from yamaa 0.7 on")
