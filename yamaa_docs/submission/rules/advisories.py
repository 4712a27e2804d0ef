"""Advisories: what does not affect the validity of the documents that yamaa-docs writes.

Most are declarations that the engine's own `submission()` requires, and yamaa-docs infers.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from ...analysis.cdisc_conventions import get_max_length
from ...common.problems import Location
from ...model.checks import NotMissing
from ...model.metadata import SAS_DATE_FORMATS
from ...model.project import DEFAULT_DEFINE_VERSION
from ...model.study import Study
from ...prose.tree import join_truncated
from ..model import Define, Finding, ItemDef, ItemGroupDef
from .texts import iterate_declared_texts

_MAX_LISTED_NAMES = 5
_CLASS_ORDER = (
    *("TRIAL DESIGN", "SPECIAL PURPOSE", "INTERVENTIONS", "EVENTS", "FINDINGS", "FINDINGS ABOUT"),
    *("RELATIONSHIP", "STUDY REFERENCE"),
)
_IDENTIFIER = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_CONTROL_CHARACTER = re.compile(r"[\x00-\x09\x0b-\x1f]")
_ATTRIBUTE_KEYS = (
    "structure",
    "display_format",
    "originator",
    "file_oid",
    "version",
    "value",
    "name",
    "refs",
)
_GOVERNED_DATASET_KEYS = frozenset(
    {"label", "class", "subclass", "structure", "repeating", "reference_data", "has_no_data"}
    | {"domain", "comment", "standard", "non_standard"}
)
_GOVERNED_COLUMN_KEYS = frozenset(
    {"core", "mandatory", "role", "data_type", "length", "significant_digits", "display_format"}
    | {"codelist", "origin", "origins", "method", "comment", "value_level", "inventory_vocabulary"}
)


def find_advisories(define: Define, study: Study) -> Iterator[Finding]:
    yield from _find_class_order_advisory(define)
    yield from _find_project_refusals(define, study)
    yield from _find_text_refusals(define)
    for group in define.groups:
        if not group.dataset.metadata.reproduced:
            yield from _find_omitted_fields(group)
            yield from _find_dataset_refusals(group, define)


def _make_refusal(rule: str, subject: str, fix: str, location: Location) -> Finding:
    return Finding(rule, f"yamaa's submission() refuses {subject}", fix, location, False)


def _find_class_order_advisory(define: Define) -> Iterator[Finding]:
    ranked_groups = [
        (_CLASS_ORDER.index(group.observation_class), group.name)
        for group in define.groups
        if group.observation_class in _CLASS_ORDER
    ]
    if any(first[0] > second[0] for first, second in pairwise(ranked_groups)):
        message = f"the {define.model} datasets are not in class order"
        fix = f"list the `specs` as {', '.join(name for _, name in sorted(ranked_groups))}"
        yield Finding(None, message, fix, define.location, False)


def _find_project_refusals(define: Define, study: Study) -> Iterator[Finding]:
    section, location = define.section, define.location
    if not section.at:
        return
    if not section.define_file:
        subject = f"the {define.model} section without `define`"
        yield _make_refusal("DEFINE-28", subject, "give the path of define.xml", location)
    if section.source_system and not section.source_system_version:
        subject = "`source_system` without a version"
        yield _make_refusal("DEFINE-12", subject, "add `source_system_version`", location)
    if section.define_version != DEFAULT_DEFINE_VERSION or section.displays:
        feature = "`analysis_results`" if section.displays else "`define_version`"
        yield _make_refusal("SCHEMA-13", f"{feature} in 0.6.2", "use a later release", location)
    for other_section in study.project.sections.values():
        if other_section.at and not other_section.specs:
            subject, fix = f"the {other_section.model} section without `specs`", "remove it"
            yield _make_refusal("SCHEMA-13", subject, fix, other_section.at)
    for term in (*codelist.terms for codelist in define.codelists if codelist.data_type == "text"):
        if not term.is_yaml_string:
            subject = f"the unquoted term {term.value} in a text codelist"
            yield _make_refusal("CT-4", subject, "quote it", term.at)
    identifiers = [(document.id, document.at) for document in section.documents]
    for group in define.groups:
        entries = (*variable.value_level for variable in group.dataset.delivered)
        identifiers += [(entry.id, entry.at) for entry in entries]
    for identifier, declared_at in identifiers:
        if not _IDENTIFIER.fullmatch(identifier):
            fix = "use letters, digits and underscores"
            yield _make_refusal("SCHEMA-12", f'the `id` "{identifier}"', fix, declared_at)
    if not re.fullmatch(r"[\w.-]*", study.project.study.id or "", re.ASCII):
        fix = "use letters, digits, periods, hyphens and underscores"
        yield _make_refusal("SCHEMA-12", "the study's `id`", fix, location)


def _find_text_refusals(define: Define) -> Iterator[Finding]:
    for owner, key, text, location in iterate_declared_texts(define):
        is_attribute = key in _ATTRIBUTE_KEYS
        if _CONTROL_CHARACTER.search(text) or (is_attribute and "\n" in text):
            subject = f"the control character in the `{key}` of {owner}"
            yield _make_refusal("DEFINE-24", subject, "replace it with a space", location)


def _find_omitted_fields(group: ItemGroupDef) -> Iterator[Finding]:
    """Yield one advisory for each field that variables of `group` omit."""
    names_by_field: dict[tuple[str, str], list[str]] = {}
    for item in group.items.values():
        for field in _iterate_omitted_fields(item, group):
            names_by_field.setdefault(field, []).append(item.name)
    for (rule, key), names in names_by_field.items():
        listed_names = join_truncated(list(dict.fromkeys(names)), _MAX_LISTED_NAMES)
        subject = f"{group.name} without `{key}` for {listed_names}"
        yield _make_refusal(rule, subject, "declare it", group.items[names[0]].location)


def _iterate_omitted_fields(item: ItemDef, group: ItemGroupDef) -> Iterator[tuple[str, str]]:
    """Yield the engine's rule and the key of each field that `item` or one of its entries omits."""
    dataset, variable = group.dataset, item.variable
    if item.declared.core is None:
        yield "SUB-10", "core"
    if dataset.model == "ADaM" and item.declared.mandatory is None:
        yield "SUB-10", "mandatory"
    entries = [dataset.resolve_entry_metadata(variable, entry) for entry in variable.value_level]
    if not all(metadata.origins for metadata in entries or [item.declared]):
        yield "SUB-14", "origins"
    for metadata in (item.declared, *entries):
        if not metadata.method and any(origin.type == "Derived" for origin in metadata.origins):
            yield "SUB-18", "method"
    is_measured = item.data_type == "text" and item.length and not item.declared.length
    if is_measured and get_max_length(variable) is None:
        yield "SUB-7", "length"


def _find_dataset_refusals(group: ItemGroupDef, define: Define) -> Iterator[Finding]:
    dataset, section = group.dataset, define.section
    if not dataset.declares_model:
        fix = f"add `model: {dataset.model}`"
        yield _make_refusal("SUB-3", f"{group.name} without `model`", fix, dataset.at)
    links_output = not (section.transport or dataset.metadata.has_no_data)
    define_file, output_path = section.define_file, dataset.output.file.path
    if links_output and define_file and not output_path.is_relative_to(define_file.parent):
        subject = f"the output of {group.name} outside the directory of define.xml"
        yield _make_refusal("DEFINE-16", subject, "move it, or add `transport`", dataset.at)
    fix = "move it to `submission`"
    if dataset.metadata.non_standard:
        yield _make_refusal(
            "SCHEMA-13", "`non_standard` in 0.6.2", "use a later release", dataset.at
        )
    for key in sorted(_GOVERNED_DATASET_KEYS.intersection(dataset.annotations)):
        yield _make_refusal("SUB-2", f"`{key}` in the `metadata` of {group.name}", fix, dataset.at)
    for item in group.all_items:
        if not item.is_generated:
            yield from _find_item_refusals(item, group)


def _find_item_refusals(item: ItemDef, group: ItemGroupDef) -> Iterator[Finding]:
    name, variable, declared = item.qualified_name, item.variable, item.declared
    is_analysis, location = group.dataset.model == "ADaM", item.location
    for origin in declared.origins:
        if is_analysis and origin.source:
            yield _make_refusal("SUB-15", f"the `source` of {name}", "remove it", origin.at)
    if variable.type in SAS_DATE_FORMATS:
        if declared.length:
            yield _make_refusal("SUB-7", f"the `length` of {name}", "remove it", location)
        if is_analysis and declared.display_format:
            yield _make_refusal("SUB-25", f"the `display_format` of {name}", "remove it", location)
    if item.where_clause:
        if variable.type == "str" and declared.data_type in ("integer", "float"):
            subject = f"the numeric `data_type` of {name}"
            yield _make_refusal("SUB-6", subject, "remove it", location)
        for condition in item.where_clause.checks:
            if condition.variable_name == variable.name:
                subject = f"a `where` of {name} that tests {variable.name} itself"
                yield _make_refusal("SUB-12", subject, "test another variable", condition.location)
        return
    if variable.type == "datetime" and not is_analysis:
        fix = "deliver ISO 8601 text"
        yield _make_refusal("SUB-27", f"the type datetime of {name}", fix, variable.at)
    for key in sorted(_GOVERNED_COLUMN_KEYS.intersection(variable.annotations)):
        subject = f"`{key}` in the `metadata` of {name}"
        yield _make_refusal("SUB-2", subject, "move it to `submission`", variable.at)
    is_mandatory = declared.mandatory or (declared.core == "Req" and not is_analysis)
    for check in variable.checks:
        if check.test == NotMissing(None, None) and (is_mandatory or item.key_sequence):
            subject = f"`not_missing` on {name}, which is mandatory"
            yield _make_refusal("SUB-11", subject, "remove the verification", check.at)
