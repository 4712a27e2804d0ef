"""Validation rules for codelists and for the variables that are bound to them."""

import re
from datetime import date

from ...standards.model import NCI_CODE_PATTERN
from ..finding_collector import FindingCollector
from ..model import CodelistDef, Define, ItemDef

_NUMBER_PATTERNS = {
    "integer": re.compile(r"[+-]?[0-9]+"),
    "float": re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)"),
}
_MEDDRA_VERSION = re.compile(r"[0-9]+\.[01]")
_MEDDRA_VARIABLE = re.compile(r"(AE|MH|CE)(DECOD|BODSYS|(LLT|HLT|HLGT|SOC)(CD)?|PTCD|BDSYCD)")
_ADAM_CODELISTS = {"C81223": "DATEFL", "C81224": "DTYPE", "C81225": "PARAMTYP", "C81226": "TIMEFL"}


def check_codelists(define: Define, collector: FindingCollector) -> None:
    ids_by_name: dict[str, str] = {}
    for codelist in define.codelists:
        declared = codelist.declared
        first_id = ids_by_name.setdefault(declared.name, declared.id)
        if first_id != declared.id:
            message = f'the codelists {first_id} and {declared.id} are both named "{declared.name}"'
            collector.report_violation("DD0131", message, "give each its own `name`", declared.at)
        _check_terms(codelist, collector)
        _check_term_attributes(codelist, collector)
        _check_code_syntax(codelist, collector)
        _check_format_and_dictionary(codelist, collector)
        if codelist.terms:
            _check_codelist_code(codelist, define, collector)
            _check_term_codes(codelist, collector)
    for terminology in define.terminologies:
        if not _is_release_date(terminology.version):
            message = f'the terminology version "{terminology.version}" is not a date'
            fix = 'give the date of the release, like "2025-03-28"'
            collector.report_violation("DD0022", message, fix, terminology.location)
    for item in define.items:
        if not item.is_generated:
            _check_binding(item, collector)


def _check_terms(codelist: CodelistDef, collector: FindingCollector) -> None:
    is_decoded = codelist.is_decoded
    number_pattern = _NUMBER_PATTERNS.get(codelist.data_type)
    for term in codelist.terms:
        subject = f'"{term.value}" in the codelist {codelist.declared.id}'
        if is_decoded and term.decode is None:
            message = f"{subject} has no decode, while other terms do"
            collector.report_missing("OD0082", message, "add its `decode`", term.at)
        if number_pattern and not number_pattern.fullmatch(term.value):
            message = f"{subject} is not {codelist.data_type}"
            fix = "correct the term, or the list's `data_type`"
            collector.report_violation("OD0077", message, fix, term.at)


def _check_term_attributes(codelist: CodelistDef, collector: FindingCollector) -> None:
    declared = codelist.declared
    is_ranked = any(term.rank is not None for term in codelist.terms)
    for term in codelist.terms:
        subject = f'"{term.value}" in the codelist {declared.id}'
        if is_ranked and term.rank is None:
            message = f"{subject} has no rank, while other terms do"
            collector.report_violation("DD0076", message, "add its `rank`", term.at)
        if term.extended and not (declared.terminology or declared.code):
            message = f"{subject} is marked as an extension, but the list is the sponsor's own"
            collector.report_violation("DD0132", message, "remove `extended`", term.at)


def _check_code_syntax(codelist: CodelistDef, collector: FindingCollector) -> None:
    declared = codelist.declared
    subject = f"the codelist {declared.id}"
    codes = [("DD0033", subject, declared.code, declared.at)]
    codes += [
        ("DD0034", f'"{term.value}" in {subject}', term.code, term.at) for term in codelist.terms
    ]
    for rule, owner, code, location in codes:
        if code and not NCI_CODE_PATTERN.fullmatch(code):
            message = f'the NCI code of {owner} cannot be "{code}"'
            collector.report_violation(rule, message, "write a C followed by digits", location)


def _is_release_date(version: str) -> bool:
    try:
        return date.fromisoformat(version).isoformat() == version
    except ValueError:
        return False


def _check_format_and_dictionary(codelist: CodelistDef, collector: FindingCollector) -> None:
    declared, data_type = codelist.declared, codelist.data_type
    if codelist.format_name and codelist.format_name.startswith("$") != (data_type == "text"):
        subject = f"the codelist {declared.id}"
        message = f"the format name of {subject} does not fit its type, {data_type}"
        fix = "start it with $ exactly when the list is text"
        collector.report_violation("OD0078", message, fix, declared.at)
    dictionary = declared.dictionary
    if dictionary and _is_meddra(codelist) and not _MEDDRA_VERSION.fullmatch(dictionary.version):
        message = f'"{dictionary.version}" is not a version of MedDRA'
        fix = 'write it like "26.0", in quotes'
        collector.report_violation("DD0025", message, fix, declared.at)


def _check_codelist_code(
    codelist: CodelistDef, define: Define, collector: FindingCollector
) -> None:
    declared, standard = codelist.declared, codelist.standard
    subject = f"the codelist {declared.id}"
    if standard and not declared.code:
        fix = "add it as `alias`, or move the list to a source with no `standard`"
        collector.report_missing("DD0129", f"{subject} has no NCI code", fix, declared.at)
    if declared.code and not (declared.terminology or define.is_2_0):
        message = f"{subject} has an NCI code, and is marked as the sponsor's own"
        fix = "name the `standard` of its source"
        collector.report_violation("DD0128", message, fix, declared.at)
    if standard and standard.publishing_set != "ADaM" and declared.code in _ADAM_CODELISTS:
        message = f"{subject} is ADaM terminology, not {standard.publishing_set}"
        fix = "move it to a source with `publishing_set: ADaM`"
        collector.report_violation(None, message, fix, declared.at)


def _check_term_codes(codelist: CodelistDef, collector: FindingCollector) -> None:
    declared = codelist.declared
    if not (codelist.standard or declared.code):
        return
    forbids_extension = codelist.standard and not declared.extensible
    for term in codelist.terms:
        subject = f'"{term.value}" in the codelist {declared.id}'
        if not (term.code or term.extended):
            fix = "add it as `alias`, or mark the term `extended: true`"
            collector.report_missing("DD0032", f"{subject} has no NCI code", fix, term.at)
        elif term.extended and (term.code or forbids_extension):
            cause = "has an NCI code" if term.code else "the list is not `extensible`"
            message = f"{subject} is marked as an extension, but {cause}"
            collector.report_violation("DD0029", message, "correct one or the other", term.at)


def _check_binding(item: ItemDef, collector: FindingCollector) -> None:
    codelist, name = item.codelist, item.qualified_name
    if codelist and codelist.terms and codelist.data_type != item.data_type:
        message = f"{name} is {item.data_type} and its codelist is {codelist.data_type}"
        fix = "give them the same `data_type`"
        collector.report_violation("OD0080", message, fix, item.location)
    # In medical history and clinical events, only the hierarchy variables require MedDRA.
    needs_meddra = _MEDDRA_VARIABLE.fullmatch(item.name) and item.name not in ("MHDECOD", "CEDECOD")
    if needs_meddra and not item.where_clause and not (codelist and _is_meddra(codelist)):
        fix = "bind it to a `codelist` whose `external` dictionary is MedDRA"
        collector.report_violation("DD0113", f"{name} does not cite MedDRA", fix, item.location)


def _is_meddra(codelist: CodelistDef) -> bool:
    dictionary = codelist.declared.dictionary
    return dictionary is not None and dictionary.name.upper() == "MEDDRA"
