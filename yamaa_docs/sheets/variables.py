"""The Mapping and Working variables sheets."""

from operator import itemgetter

from ..analysis.cdisc_conventions import get_max_length, is_iso_8601_name
from ..analysis.origins import infer_variable_origin
from ..analysis.result_types import convert_constant
from ..describe.conventions import INFERRED_ORIGIN_NOTE
from ..describe.dataset_describer import DatasetDescriber
from ..describe.definitions import DefinitionExpander
from ..describe.sources import SourceDescriber
from ..describe.values import TYPE_NAMES
from ..model.checks import AllowedValues
from ..model.dataset import Dataset, Variable
from ..model.formulas import NUMERIC
from ..model.metadata import SAS_DATE_FORMATS, ItemMetadata
from ..model.study import Study
from ..prose.details import split_details
from ..prose.tree import LineBlock, LinkSpan, Span
from .methods import METHOD_HEADING, MethodColumn
from .tables import Heading, Sheet, SheetCell, SheetRow, Table, build_sheet

_NAME_HEADING = Heading("name", "Variable Name", "name")
_LABEL_HEADING = Heading("label", "Variable Label")
_TYPE_HEADING = Heading("type", "Type", "code")
ORIGIN_HEADING = Heading("origin", "Origin", "code")
CORE_HEADING = Heading("core", "Core", "code")
DETAILS_HEADING = Heading("details", "Details", "rule")
SOURCES_HEADING = Heading("sources", "Source")
_LENGTH_HEADING = Heading("length", "Length", "number")
_PAGES_HEADING = Heading("pages", "CRF Page", "code")
_ANNOTATIONS_HEADING = Heading("annotations", "Annotations")

_TABULATION_HEADINGS = (
    _NAME_HEADING,
    _LABEL_HEADING,
    _TYPE_HEADING,
    _LENGTH_HEADING,
    Heading("terms", "Controlled Terms or Format"),
    ORIGIN_HEADING,
    CORE_HEADING,
    Heading("rule", "Conversion Definition", "rule"),
    Heading("kind", "Variable Type", "code"),
    Heading("order", "Variable Order", "number"),
    Heading("comment", "Comments for Define"),
    DETAILS_HEADING,
    SOURCES_HEADING,
    _PAGES_HEADING,
    METHOD_HEADING,
    _ANNOTATIONS_HEADING,
)
_ANALYSIS_HEADINGS = (
    Heading("dataset", "Dataset Name", "code"),
    _NAME_HEADING,
    _LABEL_HEADING,
    _TYPE_HEADING,
    Heading("terms", "Codelist/Controlled Terms"),
    CORE_HEADING,
    Heading("rule", "Computational Method", "rule"),
    ORIGIN_HEADING,
    DETAILS_HEADING,
    SOURCES_HEADING,
    _LENGTH_HEADING,
    _PAGES_HEADING,
    METHOD_HEADING,
    Heading("comment", "Comment"),
    _ANNOTATIONS_HEADING,
)
_NON_ISO_8601_DATA_TYPES = (None, "text", "integer", "float", "URI")


def build_mapping_sheet(
    describer: DatasetDescriber, expander: DefinitionExpander, methods: MethodColumn
) -> Sheet:
    dataset = describer.dataset
    is_analysis = dataset.model == "ADaM"
    if is_analysis:
        headings: tuple[Heading, ...] = _ANALYSIS_HEADINGS
        optional_keys = ["length", "pages", "method", "annotations", "comment"]
    else:
        headings = _TABULATION_HEADINGS
        optional_keys = ["pages", "method", "annotations"]
    variable_kind = "SUPP" if dataset.is_supplemental else dataset.model
    source_describer = SourceDescriber(describer)
    select_cells = itemgetter(*(heading.key for heading in headings))
    rows = []
    for order_number, variable in enumerate(dataset.delivered, 1):
        metadata = variable.metadata
        origin, is_inferred = get_displayed_origin(describer.study, dataset, variable)
        rule, details = split_details(expander.describe_for_sheet(variable))
        cells_by_key: dict[str, SheetCell] = {
            "dataset": dataset.name,
            "name": variable.name,
            "label": variable.label or "",
            "type": _format_type(variable, is_analysis),
            "length": get_declared_length(variable) or "",
            "terms": build_controlled_terms_cell(describer, variable, metadata),
            "origin": origin,
            "core": metadata.core or "",
            "rule": rule,
            "details": details or "",
            "sources": source_describer.describe_variable(variable) or "",
            "pages": _format_crf_pages(variable),
            "kind": variable_kind,
            "order": order_number,
            "comment": get_comment_text(metadata),
            "method": methods.format_cell(variable, metadata.method),
            "annotations": format_annotations(variable.annotations),
        }
        target = describer.get_target("variable", variable.name)
        rows.append(SheetRow(select_cells(cells_by_key), target, variable.at, is_inferred))
    mapping = build_sheet(
        "mapping", "Mapping", Table(headings, rows).drop_empty_columns(*optional_keys)
    )
    if any(row.is_origin_inferred for row in rows):
        mapping = mapping._replace(footnotes=(INFERRED_ORIGIN_NOTE,))
    return methods.add_footnote(mapping)


def build_working_sheet(describer: DatasetDescriber) -> Sheet:
    rule_heading = Heading("rule", "Rule", "rule")
    headings = (
        _NAME_HEADING,
        _LABEL_HEADING,
        _TYPE_HEADING,
        rule_heading,
        DETAILS_HEADING,
        _ANNOTATIONS_HEADING,
    )
    rows = []
    for name, variable in describer.dataset.working_variables.items():
        rule, details = split_details(
            describer.describe_unsupported_fields(variable)
            + describer.describe_working_variable(variable)
        )
        cells = (
            name,
            variable.label or "",
            TYPE_NAMES[variable.type],
            rule,
            details or "",
            format_annotations(variable.annotations),
        )
        rows.append(SheetRow(cells, describer.get_target("variable", name), variable.at))
    table = Table(headings, rows).drop_empty_columns("details", "annotations")
    return build_sheet("working", "Working variables", table)


def get_displayed_origin(study: Study, dataset: Dataset, variable: Variable) -> tuple[str, bool]:
    """Return the origin of `variable` for the Mapping sheet, and whether it is inferred."""
    declared = format_declared_origins(variable.metadata) or _format_value_level_origins(variable)
    if declared:
        return declared, False
    origin = infer_variable_origin(study, dataset, variable)
    return origin or "", origin is not None


def format_declared_origins(metadata: ItemMetadata) -> str:
    return ", ".join({origin.type: None for origin in metadata.origins})


def _format_crf_pages(variable: Variable) -> str:
    """Return the pages that the collected origins of `variable`, or of its values, cite."""
    entry_metadata = [entry.metadata for entry in variable.value_level]
    pages = {
        reference.pages.refs: None
        for metadata in (variable.metadata, *entry_metadata)
        for origin in metadata.origins
        if origin.type == "Collected"
        for reference in origin.documents
        if reference.pages
    }
    return ", ".join(pages)


def get_declared_length(variable: Variable) -> int | None:
    return variable.metadata.length or get_max_length(variable)


def get_comment_text(metadata: ItemMetadata) -> str:
    return metadata.comment.text if metadata.comment else ""


def format_annotations(values_by_key: frozendict[str, str]) -> str:
    return "\n".join([f"{key}: {value}" for key, value in values_by_key.items()])


def build_controlled_terms_cell(
    describer: DatasetDescriber, variable: Variable, metadata: ItemMetadata
) -> SheetCell:
    """Return the codelist or the allowed values of `variable`, followed by its format.

    `metadata` is that of `variable` or of one of its value-level entries.
    """
    spans: list[Span] = []
    if codelist := describer.study.project.codelists.get(metadata.codelist or ""):
        dictionary = codelist.dictionary
        text = f"{dictionary.name} {dictionary.version}" if dictionary else codelist.name
        spans.append(LinkSpan(text, describer.get_target("codelist", codelist.id)))
    elif metadata.codelist:
        spans.append(metadata.codelist)
    elif allowed_values := get_allowed_values(variable):
        spans.append(", ".join(allowed_values))
    is_analysis = describer.dataset.model == "ADaM"
    if metadata.display_format:
        spans.append(metadata.display_format)
    elif is_analysis and variable.type in SAS_DATE_FORMATS:
        spans.append(SAS_DATE_FORMATS[variable.type])
    elif not spans and _is_iso_8601_text(variable, metadata, is_analysis):
        spans.append("ISO 8601")
    return tuple([LineBlock((span,)) for span in spans]) or ""


def get_allowed_values(variable: Variable) -> list[str]:
    """Return, as text, the non-missing values that the checks of `variable` allow."""
    constants = [
        convert_constant(value, "str") or value
        for check in variable.checks
        if isinstance(check.test, AllowedValues)
        for value in check.test.values
    ]
    return [str(constant.value) for constant in constants if constant.value is not None]


def _is_iso_8601_text(variable: Variable, metadata: ItemMetadata, is_analysis: bool) -> bool:
    if variable.type != "str":
        return not is_analysis and variable.type not in NUMERIC
    return is_iso_8601_name(variable.name) or metadata.data_type not in _NON_ISO_8601_DATA_TYPES


def _format_type(variable: Variable, is_analysis: bool) -> str:
    if is_analysis:
        return "character" if variable.type == "str" else "numeric"
    return "Num" if variable.type in NUMERIC else "Char"


def _format_value_level_origins(variable: Variable) -> str:
    """Return the origins of the value-level entries of `variable`, if each entry declares one."""
    origins = [format_declared_origins(entry.metadata) for entry in variable.value_level]
    if not all(origins):
        return ""
    return ", ".join(dict.fromkeys(origins))
