"""How a dataset's rows are constructed."""

import re

from ..model.dataset import RowTemplate
from ..model.formulas import Column, Field
from ..prose.tree import (
    InlineContent,
    Prose,
    append_full_stop,
    build_fragment,
    build_sentence,
    join_with_conjunction,
)
from .conditions import describe_condition, describe_filter
from .context import RenderContext
from .files import get_file_name
from .join_notes import flush_explanations
from .record_matching import describe_record, describe_records
from .terms import TEMPLATE
from .unsupported import describe_unsupported

_MAX_REPEATED_GROUP_KEYS = 2
_STANDARD_DATASET_PATTERN = re.compile(r"(SUPP)?[A-Z]{2}|AD[A-Z0-9]+", re.IGNORECASE)


def describe_rows_from_keys(context: RenderContext) -> Prose:
    """Describe the rows of a dataset that has no row templates."""
    dataset = context.dataset
    base = dataset.base or ""
    where_clause = describe_filter(dataset.filter, context)
    if context.analysis.has_one_row_per_record:
        return build_sentence(t"one row for each {describe_record(base, context)}{where_clause}")
    keys = context.reference_all(Column(key, None) for key in dataset.keys)
    if len(dataset.keys) > 1:
        keys = t"combination of {keys}"
    records = describe_records(base, context)
    return build_sentence(t"one row for each distinct {keys} among the {records}{where_clause}")


def describe_row_source(template: RowTemplate, abbreviate: bool, context: RenderContext) -> Prose:
    """Describe what each row of `template` is constructed from."""
    if abbreviate and len(template.group_by) > _MAX_REPEATED_GROUP_KEYS:
        grouping = (template.driver, {*template.group_by})
        templates = context.dataset.templates
        first = next(other for other in templates if (other.driver, {*other.group_by}) == grouping)
        if first is not template:
            link = context.links.get_template_link(first)
            return build_fragment(t"the same groups as {TEMPLATE} {link}")
    return _build_cell(_describe_each_source(template, context), context)


def describe_template_filter(template: RowTemplate, context: RenderContext) -> Prose:
    if template.unknown:
        return build_sentence(describe_unsupported(template.unknown))
    condition = template.filter
    if condition is None:
        noun = "group" if template.group_by else describe_record(template.driver, context)
        return build_fragment(t"every {noun}")
    return _build_cell(describe_condition(condition, context), context)


def _describe_each_source(template: RowTemplate, context: RenderContext) -> InlineContent:
    if not template.group_by:
        record = describe_record(template.driver, context)
        return t"each {record}{_describe_driver_file(template.driver, context)}"
    records = describe_records(template.driver, context)
    keys = [
        context.links.get_key_link(key.source, key.name)
        if isinstance(key, Field) and key.source == template.driver
        else context.reference(key)
        for key in template.group_by
    ]
    return t"each group of {records} with the same {join_with_conjunction(keys)}"


def _describe_driver_file(driver: str, context: RenderContext) -> InlineContent:
    """Name the CSV file of `driver`, unless it is a standard dataset or one of this study."""
    source = context.dataset.inputs.get(driver)
    if source is None or source.file.path.suffix.lower() != ".csv":
        return None
    if _STANDARD_DATASET_PATTERN.fullmatch(driver) or context.analysis.study.find_producer(source):
        return None
    return t" (listed in {get_file_name(source.file)})"


def _build_cell(content: InlineContent, context: RenderContext) -> Prose:
    """Build a fragment from `content`, with a full stop if remarks follow it."""
    prose = build_fragment(content)
    if remarks := flush_explanations(context):
        return append_full_stop(prose) + remarks
    return prose
