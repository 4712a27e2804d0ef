"""The Row construction, Lookups, Recodes and Checks sheets."""

from ..analysis.result_types import convert_constant
from ..describe.dataset_describer import DatasetDescriber
from ..describe.lookups import LookupProse
from ..describe.metadata import describe_metadata_checks
from ..describe.values import describe_constant, quote_text
from ..model.dataset import Lookup, Variable
from ..prose.tree import LineBlock, build_fragment, build_sentence
from .tables import Heading, Sheet, SheetCell, SheetRow, Table, build_sheet

_TEMPLATE_HEADING = Heading("name", "Template", "name")
FILTER_HEADING = Heading("include", "Include when", "rule")
ROW_SOURCE_HEADING = Heading("makes", "Made from", "rule")
_ERROR_SEVERITY_TEXT = "Error: stops the run"
_WARNING_SEVERITY_TEXT = "Warning: only reported"


def build_rows_sheet(describer: DatasetDescriber) -> Sheet:
    dataset = describer.dataset
    if dataset.templates:
        return build_sheet("rows", "Row construction", _build_templates_table(describer))
    prose = describer.describe_unsupported_fields() + describer.describe_rows_from_keys()
    row = SheetRow((prose,), describer.get_target("template", ""), dataset.at)
    return build_sheet("rows", "Row construction", Table((Heading("rule", "Rule", "rule"),), [row]))


def _build_templates_table(describer: DatasetDescriber) -> Table:
    """Return one row per row template, with a column for each variable that holds their codes."""
    templates = describer.dataset.templates
    code_names = dict.fromkeys(
        template.parameter[0] for template in templates if template.parameter
    )
    code_headings = [Heading(f"variable:{name}", name, "code") for name in code_names]
    rows = []
    for template in templates:
        code_name, code = template.parameter or (None, "")
        has_condition = template.filter or template.unknown
        cells = (
            template.id,
            *(build_fragment(quote_text(code)) if name == code_name else "" for name in code_names),
            describer.describe_row_source(template, abbreviate=True),
            describer.describe_template_filter(template) if has_condition else "Always",
        )
        rows.append(SheetRow(cells, describer.get_target("template", template.id), template.at))
    return Table((_TEMPLATE_HEADING, *code_headings, ROW_SOURCE_HEADING, FILTER_HEADING), rows)


def build_lookups_sheet(describer: DatasetDescriber) -> Sheet:
    headings = (
        Heading("name", "Lookup", "name"),
        Heading("records", "Records", "rule"),
        Heading("match", "Match", "rule"),
        Heading("choice", "Choice", "rule"),
        Heading("none", "With no record"),
    )
    rows = []
    for name, lookup in describer.dataset.lookups.items():
        if reader := describer.analysis.inlined_lookup_readers.get(name):
            reader_link = describer.get_variable_link(reader)
            description = LookupProse(build_sentence(t"see {reader_link}"))
        else:
            description = describer.describe_lookup(lookup)
        cells = (name, *(prose or "" for prose in description))
        rows.append(SheetRow(cells, describer.get_target("lookup", name), lookup.at))
    table = Table(headings, rows).drop_empty_columns("none")
    return build_sheet("lookups", "Lookups", table)


def build_recodes_sheet(describer: DatasetDescriber) -> Sheet:
    headings = (Heading("name", "Table", "name"), Heading("from", "From"), Heading("to", "To"))
    rows = []
    for name, (recode, result_type) in describer.recode_tables.items():
        target = describer.get_target("recode", name)
        for key, value in recode.pairs.items():
            result = describe_constant(convert_constant(value, result_type) or value)
            rows.append(
                SheetRow((name, build_fragment(quote_text(key)), build_fragment(result)), target)
            )
    return build_sheet("recodes", "Recodes", Table(headings, rows))


def build_checks_sheet(describer: DatasetDescriber) -> Sheet:
    headings = (
        Heading("subject", "Applies to", "name"),
        Heading("rule", "Check", "rule"),
        Heading("severity", "On failure"),
        Heading("name", "Name"),
    )
    rows = []
    for owner, check in describer.dataset.get_all_checks():
        subject = _build_subject_cell(describer, owner)
        severity = _ERROR_SEVERITY_TEXT if check.stops else _WARNING_SEVERITY_TEXT
        cells = (subject, describer.describe_check(check, owner), severity, check.id or "")
        rows.append(SheetRow(cells, at=check.at))
    rows += [
        SheetRow(("Metadata", prose, _ERROR_SEVERITY_TEXT, ""))
        for prose in describe_metadata_checks(describer)
    ]
    return build_sheet("checks", "Checks", Table(headings, rows).drop_empty_columns("name"))


def _build_subject_cell(describer: DatasetDescriber, owner: Variable | Lookup | None) -> SheetCell:
    """Return a link to `owner`, or the name of the dataset if `owner` is None."""
    if owner is None:
        return describer.dataset.name
    if isinstance(owner, Lookup):
        link = describer.get_source_link(owner.id)
    else:
        link = describer.get_variable_link(owner.name)
    return (LineBlock((link,)),)
