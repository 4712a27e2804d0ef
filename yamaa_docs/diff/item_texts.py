"""The text of whole items, such as a variable that was added or removed."""

from collections.abc import Iterator

from ..common.text import format_count
from ..describe.dataset_describer import DatasetDescriber
from ..model.dataset import Dataset, Input, Lookup, RowTemplate, Variable
from ..prose.plain_text import render_plain_text
from ..prose.tree import Prose, append_full_stop, build_sentence, prefix_label
from ..sheets.logic import FILTER_HEADING, ROW_SOURCE_HEADING
from .changes import ChangeKind
from .differences import format_fields, join_field_texts, render_field_texts
from .logic import CheckOwner, describe_check_in_full

DATASET_MEMBER_FIELDS = ("inputs", "lookups", "templates", "variables")
OTHER_DIRECTORY_SUFFIX = " (in another folder)"


def summarize_dataset(dataset: Dataset) -> str:
    """Return the text for a `dataset` that was added or removed."""
    names = dataset.output.columns
    summary = f"{format_count(len(names), 'variable')}: {', '.join(names)}"
    if dataset.metadata.label:
        return f"{dataset.metadata.label}, with {summary}"
    return summary


def describe_row_construction(describer: DatasetDescriber) -> Prose:
    if describer.dataset.templates:
        return build_sentence("the row templates make the rows")
    return describer.describe_rows_from_keys()


def format_delivery(describer: DatasetDescriber, variable: Variable) -> str:
    if variable.name in describer.dataset.working_variables:
        return "A working variable, not delivered"
    return "Delivered"


def format_input(describer: DatasetDescriber, source: Input) -> str:
    prose = describer.describe_input_file(source) + describer.describe_join(source)
    return render_plain_text(prose)


def format_lookup(describer: DatasetDescriber, lookup: Lookup) -> str:
    rule = render_plain_text(describer.describe_lookup(lookup).join_cells())
    return "\n".join([rule, *_format_check_lines(describer, lookup)])


def format_template(describer: DatasetDescriber, template: RowTemplate) -> str:
    row_source = describer.describe_row_source(template)
    prose = append_full_stop(prefix_label(ROW_SOURCE_HEADING.title, row_source))
    if template.filter or template.unknown:
        condition = describer.describe_template_filter(template)
        prose += append_full_stop(prefix_label(FILTER_HEADING.title, condition))
    dataset = describer.dataset
    for name, variable in dataset.variables.items():
        if any(name in candidate.derivations for candidate in dataset.templates):
            prose += prefix_label(name, describer.describe_in_template(variable, template))
    return render_plain_text(prose)


def format_variable(describer: DatasetDescriber, variable: Variable) -> str:
    columns = describer.dataset.output.columns
    delivery = format_delivery(describer, variable)
    if variable.name in columns:
        delivery += f" as variable {columns.index(variable.name) + 1}"
    field_texts = format_fields(variable, skip=("name", "derivation", "checks"))
    rule = render_plain_text(describer.describe_variable(variable))
    metadata = join_field_texts([delivery, *field_texts])
    return "\n".join([rule, metadata, *_format_check_lines(describer, variable)])


def render_item_texts(
    describer: DatasetDescriber, kind: ChangeKind, name: str
) -> Iterator[str | None]:
    """Yield every text that a change can show of the item `name`; none if it does not exist."""
    dataset, project = describer.dataset, describer.study.project
    match kind:
        case "dataset":
            yield from render_field_texts(dataset, skip=DATASET_MEMBER_FIELDS)
            yield render_plain_text(describe_row_construction(describer))
            yield render_plain_text(describer.describe_sort_order())
            yield from _format_checks(describer, None)
            yield dataset.output.file.display_path + OTHER_DIRECTORY_SUFFIX
        case "input" if source := dataset.inputs.get(name):
            yield from render_field_texts(source)
            yield format_input(describer, source)
            yield render_plain_text(describer.describe_join(source))
            yield source.file.display_path + OTHER_DIRECTORY_SUFFIX
        case "lookup" if lookup := dataset.lookups.get(name):
            yield from render_field_texts(lookup)
            yield format_lookup(describer, lookup)
            yield render_plain_text(describer.describe_lookup(lookup).join_cells())
            yield from _format_checks(describer, lookup)
        case "row template" if template := dataset.templates_by_id.get(name):
            yield from render_field_texts(template, skip=("derivations",))
            yield format_template(describer, template)
            yield render_plain_text(describer.describe_row_source(template))
            yield render_plain_text(describer.describe_template_filter(template))
        case "variable" if variable := dataset.variables.get(name):
            yield from render_field_texts(variable, skip=("derivation",))
            yield format_variable(describer, variable)
            yield render_plain_text(describer.describe_variable(variable))
            yield from _format_checks(describer, variable)
            for template, derivation in dataset.get_derivations(variable):
                yield from render_field_texts(derivation)
                yield render_plain_text(describer.describe_in_template(variable, template))
        case "codelist" if name in project.codelists:
            yield name
            yield from render_field_texts(project.codelists[name])
        case "function" if name in project.functions:
            yield name
            yield from render_field_texts(project.functions[name])


def _format_checks(describer: DatasetDescriber, owner: CheckOwner) -> Iterator[str]:
    for check in (owner or describer.dataset).checks:
        yield render_plain_text(describe_check_in_full(describer, check, owner))


def _format_check_lines(describer: DatasetDescriber, owner: Variable | Lookup) -> list[str]:
    return [f"Check: {text}" for text in _format_checks(describer, owner)]
