"""The enumerations and name patterns of Define-XML, and their equivalents in version 2.0."""

import re

VERSION_2_0 = "2.0.0"
VERSION_PATTERN = re.compile(r"2\.0\.0|2\.1\.(0|[1-9][0-9]*)")
LANGUAGE_PATTERN = re.compile(r"[A-Za-z]{1,8}(-[A-Za-z0-9]{1,8})*")
DATASET_NAME_PATTERN = re.compile(r"[A-Z][A-Z0-9]{0,7}")
VARIABLE_NAME_PATTERN = re.compile(r"[A-Z][A-Z0-9_]{0,7}")
FORMAT_NAME_PATTERN = re.compile(r"[A-Za-z_$][A-Za-z0-9_.]{0,7}")

CONTEXTS = ("Submission", "Other")
TRANSPORT_EXTENSIONS = {"xpt": "xpt", "dataset_json": "json", "dataset_ndjson": "ndjson"}
STATUSES = ("Final", "Provisional", "Draft")
PUBLISHING_SETS = ("SDTM", "ADaM", "SEND", "CDASH", "DEFINE-XML")
PAGE_TYPES = ("PhysicalRef", "NamedDestination")
METHOD_TYPES = ("Computation", "Imputation")
CODELIST_TYPES = ("text", "integer", "float")

GUIDES = {
    "SDTM": ("SDTMIG", "SDTMIG-AP", "SDTMIG-MD"),
    "SEND": ("SENDIG", "SENDIG-AR", "SENDIG-DART", "SENDIG-GENETOX"),
    "ADaM": ("ADaMIG", "ADaMIG-MD", "ADaMIG-NCA", "ADaMIG-popPK", "ADaM-OCCDSIG"),
}
GUIDE_VERSIONS = {
    "SDTMIG": ("3.1.1", "3.1.2", "3.1.3", "3.2", "3.3", "3.4"),
    "SENDIG": ("3.0", "3.1", "3.1.1"),
    "ADaMIG": ("1.0", "1.1", "1.2", "1.3"),
}

_TABULATION_CLASSES = (
    *("EVENTS", "FINDINGS", "FINDINGS ABOUT", "INTERVENTIONS", "RELATIONSHIP"),
    *("SPECIAL PURPOSE", "STUDY REFERENCE", "TRIAL DESIGN"),
)
CLASSES = {
    "SDTM": _TABULATION_CLASSES,
    "SEND": _TABULATION_CLASSES,
    "ADaM": (
        *("SUBJECT LEVEL ANALYSIS DATASET", "BASIC DATA STRUCTURE", "OCCURRENCE DATA STRUCTURE"),
        *("ADAM OTHER", "REFERENCE DATA STRUCTURE", "DEVICE LEVEL ANALYSIS DATASET"),
        *("MEDICAL DEVICE BASIC DATA STRUCTURE", "MEDICAL DEVICE OCCURRENCE DATA STRUCTURE"),
    ),
}
SUBCLASSES = (
    *("ADVERSE EVENT", "TIME-TO-EVENT", "MEDICAL DEVICE TIME-TO-EVENT"),
    *("NON-COMPARTMENTAL ANALYSIS", "POPULATION PHARMACOKINETIC ANALYSIS"),
)

SIZED_TYPES = ("text", "integer", "float")
SCHEMA_ONLY_TYPES = ("incompleteDate", "incompleteTime", "intervalDatetime", "URI")
"""Data types that the schema allows and that a regulator's validator may reject."""
DATA_TYPES = (
    *SIZED_TYPES,
    *("date", "datetime", "time", "partialDate", "partialTime", "partialDatetime"),
    *("incompleteDatetime", "durationDatetime"),
    *SCHEMA_ONLY_TYPES,
)

_SDTM_ORIGINS = ("Collected", "Derived", "Assigned", "Protocol", "Predecessor")
ORIGIN_TYPES = (*_SDTM_ORIGINS, "Other", "Not Available")
ORIGINS_BY_MODEL = {
    "SDTM": _SDTM_ORIGINS,
    "SEND": ORIGIN_TYPES,
    "ADaM": ("Derived", "Assigned", "Predecessor"),
}
ORIGINS_BY_MODEL_2_0 = {
    "SDTM": _SDTM_ORIGINS,
    "SEND": ("Collected", "Derived", "Other", "Not Available"),
    "ADaM": _SDTM_ORIGINS,
}
ORIGIN_SOURCES = ("Investigator", "Subject", "Vendor", "Sponsor")
SOURCES_BY_ORIGIN = {
    "Collected": ("Investigator", "Subject", "Vendor"),
    "Derived": ("Sponsor", "Vendor"),
    "Assigned": ("Sponsor", "Vendor"),
    "Protocol": ("Sponsor",),
    "Other": ORIGIN_SOURCES,
}


def is_crf_origin(origin_type: str, source: str | None) -> bool:
    """Return whether a value with `origin_type` and `source` was entered on the CRF."""
    return origin_type == "Collected" and source in ("Investigator", "Subject")


def format_yes_no(flag: bool) -> str:
    return "Yes" if flag else "No"


def get_versioned_origin_type(
    origin_type: str, source: str | None, model: str, is_2_0: bool
) -> str:
    """Return the term for `origin_type`, a Define-XML 2.1 term, in the document's version."""
    if not is_2_0:
        return origin_type
    if model == "SEND":
        return origin_type.upper()
    if origin_type == "Collected":
        return "eDT" if source == "Vendor" else "CRF"
    return origin_type


def hyphenate_guide_name(name: str) -> str:
    """Return `name` as Define-XML 2.0 and Pinnacle 21 spell it: SDTM-IG for SDTMIG."""
    return re.sub(r"^(SDTM|SEND|ADaM)IG$", r"\1-IG", name)
