"""Validation rules for the limits of the transport files."""

import re

from ...analysis.possible_results import find_possible_results, format_constant
from ..finding_collector import FindingCollector
from ..model import Define, ItemDef, ItemGroupDef

_MAX_XPT_VALUE_BYTES = 200
_NUMERIC_FORMAT = re.compile(r"([A-Za-z_](\w{0,6}[A-Za-z_])?\d*|\d+)\.\d*", re.ASCII)
"""A name of up to 8 characters or a width, or both; then a period and optional decimals."""


def check_transport(define: Define, collector: FindingCollector) -> None:
    transport = define.section.transport
    for group in define.groups:
        if not transport or group.dataset.metadata.reproduced:
            continue
        if group.dataset.output.decimals is not None:
            message = f"{group.name} rounds its output, which a transport file must not"
            fix = "remove `output.decimals`, and give the variables a `display_format`"
            collector.report_violation("JSON-5", message, fix, group.dataset.at)
        if transport == "xpt":
            _check_xpt_labels(group, collector)
            for item in group.items.values():
                _check_xpt_text(item, group, collector)
                _check_xpt_format(item, collector)


def _check_xpt_labels(group: ItemGroupDef, collector: FindingCollector) -> None:
    labels = [(group.name, group.label, group.location)]
    labels += [(item.qualified_name, item.label, item.variable.at) for item in group.items.values()]
    for name, label, location in labels:
        if label and not (label.isascii() and label.isprintable()):
            byte_count = len(label.encode(errors="replace"))
            message = f"the label of {name} is not printable ASCII, and has {byte_count} bytes"
            fix = "an XPT label holds up to 40 ASCII characters"
            collector.report_violation("XPT-5", message, fix, location)


def _check_xpt_text(item: ItemDef, group: ItemGroupDef, collector: FindingCollector) -> None:
    if item.variable.type != "str":
        return
    name = item.qualified_name
    if (item.length or 0) > _MAX_XPT_VALUE_BYTES:
        message = f"{name} has the length {item.length}"
        fix = f"an XPT value holds up to {_MAX_XPT_VALUE_BYTES} bytes, so split the text"
        collector.report_violation("XPT-7", message, fix, item.location)
    dataset = group.dataset
    for result in find_possible_results(dataset, item.variable, dataset.working_variables):
        text = format_constant(result, "str") or ""
        if not text.isascii() or len(text) > _MAX_XPT_VALUE_BYTES:
            fix = f"an XPT value holds up to {_MAX_XPT_VALUE_BYTES} ASCII characters"
            collector.report_violation("XPT-7", f'{name} can be "{text}"', fix, item.variable.at)


def _check_xpt_format(item: ItemDef, collector: FindingCollector) -> None:
    display_format = item.declared.display_format
    if display_format is None or item.variable.type == "str":
        return
    if _NUMERIC_FORMAT.fullmatch(display_format):
        return
    message = f'the format of {item.qualified_name}, "{display_format}", is no numeric SAS format'
    fix = "write it like 8.2 or DATE9., with a name of up to 8 characters"
    collector.report_violation("XPT-9", message, fix, item.location)
