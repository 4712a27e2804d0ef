"""Validation rules for origins and for the attributes that each origin type requires."""

import re

from .. import vocabulary
from ..finding_collector import FindingCollector, format_alternatives
from ..model import Define, ItemDef, OriginDef

_PREDECESSOR_NAME = re.compile(r"[A-Za-z]\w*\.[A-Za-z]\w*")
_STUDY_DAY_VARIABLE = re.compile(r"[A-Z]{2}(ST|EN)?DY")
_REQUIRED_ORIGINS = {
    "STUDYID": ("DD0108", "Protocol"),
    "DOMAIN": ("DD0106", "Assigned"),
    "RDOMAIN": ("DD0107", "Assigned"),
}
"""The rule ID and the required origin type, by variable name."""
_CROSS_DATASET_RULES = {"USUBJID": "DD0109", "VISITNUM": "DD0110"}
"""The rule ID for each variable that must have the same origin in all datasets."""
_DECLARE_ORIGINS_FIX = "add `origins` to its `submission`"


def check_origins(define: Define, collector: FindingCollector) -> None:
    first_items: dict[str, ItemDef] = {}
    for group in define.groups:
        for item in group.items.values():
            _check_origin_presence(item, collector)
            _check_entry_agreement(item, collector)
            _check_multiple_origins(item, define, collector)
            for origin in item.origins:
                _check_origin(origin, item.qualified_name, define, collector)
            _check_method_presence(item, collector)
            for entry in item.entries:
                _check_entry_origins(entry, item, define, collector)
                _check_method_presence(entry, collector)
                if entry.declared.origins:
                    _check_multiple_origins(entry, define, collector)
            if define.model == "SDTM" and item.origins:
                _check_standard_variable(item, first_items.setdefault(item.name, item), collector)


def _get_origin_types(item: ItemDef) -> list[str]:
    return sorted({origin.type for origin in item.origins})


def _format_origin_types(item: ItemDef) -> str:
    return " and ".join(_get_origin_types(item))


def _has_method(item: ItemDef) -> bool:
    if item.method:
        return bool(item.method.description.strip())
    return bool(item.entries) and all(entry.method for entry in item.entries)


def _check_method_presence(item: ItemDef, collector: FindingCollector) -> None:
    if "Derived" in _get_origin_types(item) and not _has_method(item):
        message = f"{item.qualified_name} is derived and has no method"
        fix = "add a `method` to its `submission`"
        collector.report_missing("DD0042", message, fix, item.location)


def _check_origin_presence(variable_item: ItemDef, collector: FindingCollector) -> None:
    """Require an origin on `variable_item` or on each of its entries."""
    if variable_item.origins:
        return
    for item in variable_item.entries or (variable_item,):
        if not (item.origins or item.declared.origins):
            message = f"{item.qualified_name} has no origin"
            collector.report_missing("DD0072", message, _DECLARE_ORIGINS_FIX, item.location)


def _check_multiple_origins(item: ItemDef, define: Define, collector: FindingCollector) -> None:
    if len(item.origins) < 2:
        return
    name, location = item.qualified_name, item.origins[1].location
    fix = "give each origin a `value_level` entry, and the variable none"
    origin_types = _get_origin_types(item)
    pairs = {(origin.type, origin.source, origin.description) for origin in item.origins}
    if define.is_2_0:
        message = f"{name} has several origins, which Define-XML 2.0 does not support"
        collector.report_violation("DD0009", message, fix, location)
    elif len(pairs) < len(item.origins):
        collector.report_violation("SUB-14", f"{name} repeats an origin", "remove one", location)
    elif len(origin_types) > 1 and "Predecessor" in origin_types:
        message = f"{name} is both {_format_origin_types(item)}"
        collector.report_violation("SUB-14", message, fix, location)


def _check_entry_agreement(item: ItemDef, collector: FindingCollector) -> None:
    if not item.origins:
        return
    for entry in item.entries:
        if entry.origins and _get_origin_types(entry) != _get_origin_types(item):
            entry_types, variable_types = _format_origin_types(entry), _format_origin_types(item)
            name = entry.qualified_name
            message = f"{name} is {entry_types} while its variable is {variable_types}"
            fix = "make them agree, or give each entry its `origins` and the variable none"
            collector.report_violation("DD0074", message, fix, entry.location)


def _check_entry_origins(
    entry: ItemDef, parent: ItemDef, define: Define, collector: FindingCollector
) -> None:
    name = entry.qualified_name
    if entry.is_generated:
        name = parent.qualified_name
        # The entries differ in origin, so the finding does not hold for the whole variable.
        if not parent.origins:
            name = f"a value-level entry of {name}"
    for origin in entry.origins:
        # An inherited origin is validated once, on the variable.
        if origin.is_inferred or entry.declared.origins:
            _check_origin(origin, name, define, collector)


def _check_origin(
    origin: OriginDef, item_name: str, define: Define, collector: FindingCollector
) -> None:
    _check_type_and_source(origin, item_name, define, collector)
    _check_crf_pages(origin, item_name, collector)
    if origin.type in ("Other", "Not Available") and not origin.description:
        message = f"the origin of {item_name} is {origin.type}, and has no description"
        collector.report_violation("SUB-16", message, "add `description`", origin.location)
    if origin.is_predecessor:
        _check_predecessor(origin, item_name, collector)


def _check_type_and_source(
    origin: OriginDef, item_name: str, define: Define, collector: FindingCollector
) -> None:
    model, location = define.model, origin.location
    if define.is_2_0:
        allowed_types = vocabulary.ORIGINS_BY_MODEL_2_0[model]
    else:
        allowed_types = vocabulary.ORIGINS_BY_MODEL[model]
    allowed_sources = vocabulary.SOURCES_BY_ORIGIN.get(origin.type, ())
    if origin.type not in allowed_types:
        message = f"{item_name} has the origin {origin.type}, which {model} does not allow"
        fix = f"use {format_alternatives(allowed_types)}"
        collector.report_violation("DD0073", message, fix, location)
    elif origin.source and origin.source not in allowed_sources:
        message = f"the source of {item_name} cannot be {origin.source} if it is {origin.type}"
        fix = "remove `source`"
        if allowed_sources:
            fix = f"use {format_alternatives(allowed_sources)}"
        collector.report_violation("SUB-15", message, fix, location)
    elif model == "SDTM" and allowed_sources and not origin.source:
        if origin.is_inferred:
            message = f"{item_name} is inferred to be collected, and the spec does not say by whom"
            fix = f"{_DECLARE_ORIGINS_FIX}, with a `source`"
            collector.report_missing("SUB-15", message, fix, location)
        elif not define.is_2_0:
            message = f"the origin of {item_name} has no source"
            fix = f"add `source`: {format_alternatives(allowed_sources)}"
            collector.report_missing("SUB-15", message, fix, location)


def _check_crf_pages(origin: OriginDef, item_name: str, collector: FindingCollector) -> None:
    is_declared_as_crf = origin.versioned_type == "CRF" and not origin.is_inferred
    is_on_crf = is_declared_as_crf or vocabulary.is_crf_origin(origin.type, origin.source)
    may_be_on_crf = origin.type == "Collected" and not origin.source
    if is_on_crf and not origin.crf_pages:
        message = f"{item_name} is collected on the CRF and cites no page"
        fix = "cite the `annotated_crf` document, with `pages`, in the origin's `documents`"
        collector.report_missing("DD0035", message, fix, origin.location)
    elif origin.crf_pages and not (is_on_crf or may_be_on_crf):
        message = (
            f"{item_name} cites CRF pages, but is not collected from an investigator or subject"
        )
        fix = "remove the pages, or correct the origin"
        collector.report_violation("DD0111", message, fix, origin.location)


def _check_predecessor(origin: OriginDef, item_name: str, collector: FindingCollector) -> None:
    predecessor = origin.description
    if not predecessor:
        message = f"{item_name} does not name its predecessor"
        fix = "give the origin a `description` such as DM.AGE"
        collector.report_missing("DD0061", message, fix, origin.location)
    elif not _PREDECESSOR_NAME.fullmatch(predecessor):
        message = f'the predecessor of {item_name}, "{predecessor}", is not one DATASET.VARIABLE'
        fix = "name one variable and put the rest in a `comment`, or declare it Derived"
        collector.report_violation("DD0148", message, fix, origin.location)


def _check_standard_variable(
    item: ItemDef, first_item: ItemDef, collector: FindingCollector
) -> None:
    """Check the origin that SDTM prescribes for the name of `item`.

    `first_item` is the first variable of the document with the same name.
    """
    origin, origin_types = item.origins[0], _get_origin_types(item)
    verb = "is inferred to be" if origin.is_inferred else "is"
    statement = f"{item.qualified_name} {verb} {_format_origin_types(item)}"
    requirement = _REQUIRED_ORIGINS.get(item.name)
    if _STUDY_DAY_VARIABLE.fullmatch(item.name):
        requirement = ("DD0105", "Derived")
    if requirement:
        rule, expected_type = requirement
        if origin_types != [expected_type]:
            fix = f"declare its origin as {expected_type}"
            collector.report_violation(rule, statement, fix, origin.location)
    if item.name in _CROSS_DATASET_RULES and origin_types != _get_origin_types(first_item):
        first_types = _format_origin_types(first_item)
        message = f"{statement} while {first_item.qualified_name} is {first_types}"
        fix = "give it one origin in every dataset"
        collector.report_violation(_CROSS_DATASET_RULES[item.name], message, fix, origin.location)
