"""Validation rules for datasets."""

from ..finding_collector import FindingCollector
from ..model import Define, ItemGroupDef

MAX_LABEL_LENGTH = 40
MAX_SAS_NAME_LENGTH = 8


def check_datasets(define: Define, collector: FindingCollector) -> None:
    for group in define.groups:
        _check_required_attributes(group, collector)
        _check_consistency(group, collector)


def _check_required_attributes(group: ItemGroupDef, collector: FindingCollector) -> None:
    name, metadata, location = group.name, group.dataset.metadata, group.location
    for rule, key, value in (
        ("DD0057", "label", metadata.label),
        ("DD0054", "class", metadata.observation_class),
        (None, "structure", metadata.structure),
        (None, "repeating", metadata.repeating),
    ):
        if value in (None, ""):
            fix = "add it to the dataset's `submission`"
            collector.report_missing(rule, f"{name} has no `{key}`", fix, location)
    if not group.key_names:
        if metadata.reproduced:
            fix = "give its key variables a `key_sequence`"
        else:
            fix = "deliver its `keys`"
        collector.report_missing("DD0040", f"{name} has no key variables", fix, location)
    if metadata.reproduced and not (group.leaf or metadata.has_no_data):
        fix = "add `artifact` to the dataset's `submission`"
        collector.report_missing("DD0056", f"{name} links no file", fix, location)
    if not group.sas_name:
        rule = "MD0002" if len(name) > MAX_SAS_NAME_LENGTH else "DD0047"
        message = f"{name} is not a name for a transport file"
        fix = f"use up to {MAX_SAS_NAME_LENGTH} capitals and digits"
        collector.report_violation(rule, message, fix, group.dataset.at)


def _check_consistency(group: ItemGroupDef, collector: FindingCollector) -> None:
    name, dataset, location = group.name, group.dataset, group.location
    if group.label and len(group.label) > MAX_LABEL_LENGTH:
        message = f"the label of {name} has {len(group.label)} characters"
        collector.report_violation("MD0006", message, f"shorten it to {MAX_LABEL_LENGTH}", location)
    if dataset.model == "ADaM" and dataset.metadata.domain:
        message = f"{name} is ADaM, which has no domains"
        collector.report_violation("DD0046", message, "remove `domain`", location)
    if dataset.is_supplemental and group.domain == name:
        fix = "name its parent as `domain` in the dataset's `submission`"
        collector.report_violation("DD0045", f"{name} is given as its own domain", fix, location)
    if group.is_reference_data and group.is_repeating:
        message = f"{name} is reference data, which does not repeat"
        collector.report_violation("DD0135", message, "set `repeating: false`", location)
    if group.has_no_data and not group.comment:
        fix = "say why in a `comment`"
        collector.report_violation("DD0133", f"{name} has no data", fix, location)
    value_item = group.items.get("QVAL")
    if dataset.is_supplemental and value_item and not value_item.entries:
        message = f"{value_item.qualified_name} has no value-level metadata"
        fix = "add a `value_level` entry for each QNAM"
        collector.report_violation("DD0038", message, fix, value_item.location)
