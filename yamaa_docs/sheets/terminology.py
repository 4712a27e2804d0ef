"""The Codelists and Value level sheets."""

from collections.abc import Iterable

from ..describe.dataset_describer import DatasetDescriber
from ..describe.metadata import describe_dictionary, describe_where_conditions
from ..model.terminology import Codelist
from ..prose.tree import LineBlock, LinkTarget
from .methods import METHOD_HEADING, MethodColumn
from .tables import Heading, Sheet, SheetRow, Table, build_sheet
from .variables import (
    CORE_HEADING,
    ORIGIN_HEADING,
    build_controlled_terms_cell,
    format_declared_origins,
    get_allowed_values,
    get_comment_text,
)

_TERM_HEADINGS = (
    Heading("name", "Codelist"),
    Heading("term", "Term"),
    Heading("decode", "Decode"),
    Heading("codelist_code", "NCI Codelist Code", "code"),
    Heading("term_code", "NCI Term Code", "code"),
    Heading("extension", "Extension", "code"),
)
_ALLOWED_VALUE_HEADINGS = (
    Heading("variable", "Variable", "name"),
    Heading("values", "Permitted values"),
)


def build_codelists_sheet(describer: DatasetDescriber) -> Sheet:
    dataset, codelists = describer.dataset, describer.study.project.codelists
    used_codelists = [codelists[name] for name in dataset.codelist_uses if name in codelists]
    allowed_value_rows = [
        SheetRow(
            ((LineBlock((describer.get_variable_link(name),)),), ", ".join(values)), at=variable.at
        )
        for name, variable in dataset.variables.items()
        if (values := get_allowed_values(variable))
    ]
    tables = (
        build_terms_table(used_codelists, dataset.name),
        Table(_ALLOWED_VALUE_HEADINGS, allowed_value_rows),
    )
    return build_sheet("codelists", "Codelists", *tables)


def build_terms_table(codelists: Iterable[Codelist], dataset_name: str = "") -> Table:
    """Return one row per term of `codelists`.

    The rows of a codelist share one link target, which resolves to the first of them.
    """
    rows = []
    for codelist in codelists:
        target, code = LinkTarget(dataset_name, "codelist", codelist.id), codelist.code or ""
        if codelist.dictionary or not codelist.terms:
            description = describe_dictionary(codelist.dictionary)
            rows.append(
                SheetRow((codelist.name, description, "", code, "", ""), target, codelist.at)
            )
        for term in codelist.terms:
            extension = "Sponsor extension" if term.extended else ""
            cells = (codelist.name, term.value, term.decode or "", code, term.code or "", extension)
            rows.append(SheetRow(cells, target, term.at))
    return Table(_TERM_HEADINGS, rows).drop_empty_columns(
        "decode", "codelist_code", "term_code", "extension"
    )


def build_value_level_sheet(describer: DatasetDescriber, methods: MethodColumn) -> Sheet:
    headings = (
        Heading("variable", "Variable", "name"),
        Heading("where", "Where", "rule"),
        Heading("label", "Label"),
        Heading("type", "Data Type", "code"),
        Heading("length", "Length", "number"),
        Heading("digits", "Significant Digits", "number"),
        Heading("terms", "Controlled Terms or Format"),
        ORIGIN_HEADING,
        CORE_HEADING,
        METHOD_HEADING,
        Heading("comment", "Comment"),
    )
    rows = []
    for variable in describer.dataset.delivered:
        for entry in variable.value_level:
            metadata = describer.dataset.resolve_entry_metadata(variable, entry)
            cells = (
                (LineBlock((describer.get_variable_link(variable.name),)),),
                describe_where_conditions(entry.where, describer),
                entry.label or variable.label or "",
                metadata.data_type or "",
                metadata.length or "",
                "" if metadata.significant_digits is None else metadata.significant_digits,
                build_controlled_terms_cell(describer, variable, metadata),
                format_declared_origins(metadata),
                metadata.core or "",
                methods.format_cell(variable, metadata.method),
                get_comment_text(metadata),
            )
            target = describer.get_target("value_level", f"{variable.name}.{entry.id}")
            rows.append(SheetRow(cells, target, entry.at))
    table = Table(headings, rows).drop_empty_columns(*(heading.key for heading in headings))
    return methods.add_footnote(build_sheet("value_level", "Value level", table))
