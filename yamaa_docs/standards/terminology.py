"""Parsers of controlled terminology: tables, NCI's ODM XML and CDISC Library JSON."""

import re
from pathlib import Path
from typing import Any

lazy from lxml import etree

from ..common.problems import make_input_error
from .errors import make_unrecognized_error
from .model import NCI_CODE_PATTERN, PublishedCodelist
from .tables import StandardTable

_NCI_NAMESPACE = "{http://ncicb.nci.nih.gov/xml/odm/EVS/CDISC}"
_RELEASE = re.compile(r"(SDTM|SEND|ADaM|CDASH|Define-XML)\D*(\d{4}-\d\d-\d\d)", re.IGNORECASE)
_BOOLEANS = frozendict(yes=True, true=True, no=False, false=False)


def parse_terminology_table(table: StandardTable) -> list[PublishedCodelist]:
    """Return the codelists of `table`, whose rows may be in any order."""
    codelists = []
    term_codes: dict[str, dict[str, str]] = {}
    for location, cells in table.iterate_columns(
        "Code",
        "Codelist Code",
        "Codelist Extensible (Yes/No)",
        "CDISC Submission Value",
        "Standard and Date",
    ):
        code, codelist_code, extensible, value, release_text = cells
        if not (codelist_code or value):
            continue  # a note below the table
        if not NCI_CODE_PATTERN.fullmatch(code):
            raise make_input_error(f'"{code}" under `Code` is not an NCI code', location)
        if codelist_code:
            term_codes.setdefault(codelist_code, {})[value] = code
            continue
        terms, release_text = term_codes.setdefault(code, {}), release_text or table.title
        codelists.append(_build_codelist(code, value, extensible, terms, release_text, table.path))
    return codelists


def parse_terminology_xml(content: bytes, path: Path) -> list[PublishedCodelist]:
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_blank_text=True)
    try:
        root = etree.fromstring(content, parser)
    except etree.XMLSyntaxError as error:
        reason = f"the XML is malformed: {error.msg}"
        raise make_unrecognized_error(reason, path, error.lineno or 1) from None
    if root.getroottree().docinfo.doctype:  # type: ignore[union-attr]
        raise make_unrecognized_error("the file has a DOCTYPE, which ODM does not use", path)
    code_attribute, codelists = f"{_NCI_NAMESPACE}ExtCodeID", []
    for element in root.iterfind("{*}Study/{*}MetaDataVersion/{*}CodeList"):
        if not (code := element.get(code_attribute)):
            continue
        terms = {
            item.get("CodedValue", ""): item.get(code_attribute, "")
            for item in element.iterfind("{*}EnumeratedItem")
        }
        name = element.findtext(f"{_NCI_NAMESPACE}CDISCSubmissionValue") or code
        extensible = element.get(f"{_NCI_NAMESPACE}CodeListExtensible", "")
        release_text = root.get("FileOID", "")
        codelists.append(_build_codelist(code, name, extensible, terms, release_text, path))
    return codelists


def parse_terminology_json(package: dict[str, Any], path: Path) -> list[PublishedCodelist]:
    release_text = f"{package.get('name', '')} {package.get('package', '')}"
    return [
        _build_codelist(
            str(codelist["conceptId"]),
            str(codelist["submissionValue"]),
            str(codelist.get("extensible")),
            {str(term["submissionValue"]): str(term["conceptId"]) for term in codelist["terms"]},
            release_text,
            path,
        )
        for codelist in package["codelists"]
    ]


def _build_codelist(
    code: str, name: str, extensible: str, terms: dict[str, str], release_text: str, path: Path
) -> PublishedCodelist:
    match = _RELEASE.search(release_text)
    publishing_set, release = (match[1].upper(), match[2]) if match else (None, None)
    is_extensible = _BOOLEANS.get(extensible.lower())
    return PublishedCodelist(code, name, is_extensible, terms, publishing_set, release, path)
