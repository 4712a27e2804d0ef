"""Validation rules for the names, types and sizes of variables and value-level entries."""

from ...analysis.cdisc_conventions import is_datetime_text_name, is_iso_8601_name
from .. import vocabulary
from ..finding_collector import FindingCollector
from ..model import Define, ItemDef, ItemGroupDef, WhereClauseDef
from .datasets import MAX_LABEL_LENGTH, MAX_SAS_NAME_LENGTH


def check_variables(define: Define, collector: FindingCollector) -> None:
    for group in define.groups:
        is_measurable = bool(define.section.transport) and not group.dataset.metadata.reproduced
        for item in group.items.values():
            _check_name_and_label(item, collector)
            _check_iso_8601_type(item, collector)
            if define.model == "ADaM":
                _check_date_format(item, collector)
            _check_type_and_size(item, None, is_measurable, collector)
            for entry in item.entries:
                # The type and size of a generated entry are those of its variable.
                if not entry.is_generated:
                    _check_type_and_size(entry, item, is_measurable, collector)
                if entry.where_clause:
                    check_where_clause(entry.where_clause, group, collector)


def check_where_clause(
    where_clause: WhereClauseDef, group: ItemGroupDef, collector: FindingCollector
) -> None:
    """Check the values of `where_clause` against its comparators and the codelists of `group`."""
    for check in where_clause.checks:
        item = group.items[check.variable_name]
        if len(check.values) > 1 and not check.accepts_multiple_values:
            message = f"{check.comparator} compares {item.qualified_name} with several values"
            fix = "give one value, or use IN or NOTIN"
            collector.report_violation(None, message, fix, check.location)
        codelists = [owner.codelist for owner in (item, *item.entries) if owner.codelist]
        is_enumerated = item.codelist and all(codelist.terms for codelist in codelists)
        if not is_enumerated or check.comparator not in ("EQ", "NE", "IN", "NOTIN"):
            continue
        for value in check.values:
            if value and not any(value in codelist.declared.decodes for codelist in codelists):
                message = f'"{value}" is not in the codelist of {item.qualified_name}'
                fix = "correct it, or add the term"
                collector.report_violation("DD0151", message, fix, check.location)


def _check_name_and_label(item: ItemDef, collector: FindingCollector) -> None:
    name, location = item.qualified_name, item.variable.at
    if not (item.label and item.label.strip()):
        fix = "add `label` to the column"
        collector.report_missing("DD0058", f"{name} has no label", fix, location)
    elif len(item.label) > MAX_LABEL_LENGTH:
        message = f"the label of {name} has {len(item.label)} characters"
        collector.report_violation("MD0033", message, f"shorten it to {MAX_LABEL_LENGTH}", location)
    if not item.sas_name:
        rule = "MD0030" if len(item.name) > MAX_SAS_NAME_LENGTH else "DD0070"
        message = f"{name} is not a name for a transport file"
        fix = f"use up to {MAX_SAS_NAME_LENGTH} capitals, digits and underscores"
        collector.report_violation(rule, message, fix, location)


def _check_iso_8601_type(item: ItemDef, collector: FindingCollector) -> None:
    if item.data_type != "text" or not is_iso_8601_name(item.name):
        return
    suggested_type = "partialDatetime" if is_datetime_text_name(item.name) else "durationDatetime"
    message = f"{item.qualified_name} has the data type text"
    fix = f"give its `submission` a `data_type` such as {suggested_type}"
    collector.report_violation("DD0149", message, fix, item.location)


def _check_date_format(item: ItemDef, collector: FindingCollector) -> None:
    is_number = item.data_type in ("integer", "float")
    if is_number and item.name.endswith(("DT", "TM")) and not item.display_format:
        message = f"{item.qualified_name} is named as a date or time, and has no format"
        fix = "add a `display_format` such as DATE9., or give the column a temporal `type`"
        collector.report_violation("MD0040", message, fix, item.location)


def _check_type_and_size(
    item: ItemDef, parent: ItemDef | None, is_measurable: bool, collector: FindingCollector
) -> None:
    name, data_type, location = item.qualified_name, item.data_type, item.location
    if data_type in vocabulary.SCHEMA_ONLY_TYPES:
        message = f"{name} has the data type {data_type}, which a validator may refuse"
        collector.report_violation("OD0075", message, "use incompleteDatetime or text", location)
    if data_type not in vocabulary.SIZED_TYPES and item.length:
        message = f"{name} is {data_type}, which has no length"
        collector.report_violation("DD0068", message, "remove `length`", location)
    if data_type in vocabulary.SIZED_TYPES and not item.length:
        fix = "add `length` to its `submission`"
        if is_measurable and data_type == "text":
            fix += ", or build the dataset"
        collector.report_missing("OD0070", f"{name} has no length", fix, location)
    if data_type == "float" and item.significant_digits is None:
        fix = "add `significant_digits` to its `submission`"
        collector.report_missing("OD0071", f"{name} has no number of decimals", fix, location)
    if data_type != "float" and item.significant_digits is not None:
        message = f"{name} is {data_type}, which has no decimals"
        collector.report_violation("DD0069", message, "remove `significant_digits`", location)
    if parent and parent.length and (item.length or 0) > parent.length:
        fix = f"make its `length` at most {parent.length}"
        collector.report_violation("DD0123", f"{name} is longer than its variable", fix, location)
    if item.has_no_data and not item.comment:
        fix = "say why in a `comment`"
        collector.report_violation("DD0134", f"{name} has no data", fix, location)
