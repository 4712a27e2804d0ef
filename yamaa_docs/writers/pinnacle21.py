"""The writer of one workbook per section, in the layout that Pinnacle 21 and metacore read."""

import re
from collections.abc import Iterable, Iterator, Mapping

from ..common.control_characters import escape_control_characters
from ..publication import Publication, StudyDocument
from ..submission.model import (
    AnalysisResultDef,
    Citation,
    CodelistDef,
    CommentDef,
    Define,
    ItemDef,
    ItemGroupDef,
    MethodDef,
    WhereClauseDef,
)
from ..submission.notes import (
    format_citations,
    format_continuation_note,
    format_dataset_notes,
    format_item_notes,
    strip_oid_prefix,
)
from ..submission.status import format_define_status
from ..submission.vocabulary import format_yes_no, hyphenate_guide_name
from . import RenderedFiles, paths
from .workbook.book import WorkbookWriter, fits_in_cell

type Pinnacle21Row = Mapping[str, str | int | None]
"""Cell values by header. A sheet ignores the values for which it has no column."""

_TYPE_HEADERS = (
    "Label, Data Type, Length, Significant Digits, Format, Mandatory, Assigned Value, Codelist"
)
_ORIGIN_HEADERS = "Origin, Source, Pages, Method, Predecessor"
_HEADERS = {
    "Define": "Attribute, Value",
    "Datasets": "Dataset, Label, Class, SubClass, Structure, Key Variables, Standard, "
    "Has No Data, Repeating, Reference Data, Comment, Developer Notes",
    "Variables": f"Order, Dataset, Variable, {_TYPE_HEADERS}, Common, {_ORIGIN_HEADERS}, Role, "
    "Has No Data, Comment, Developer Notes",
    "ValueLevel": f"Order, Dataset, Variable, Where Clause, {_TYPE_HEADERS}, {_ORIGIN_HEADERS}, "
    "Comment, Developer Notes",
    "Codelists": "ID, Name, NCI Codelist Code, Data Type, Terminology, Comment, Order, Term, "
    "NCI Term Code, Decoded Value",
    "Dictionaries": "ID, Name, Data Type, Dictionary, Version",
    "Methods": "ID, Name, Type, Description, Expression Context, Expression Code, Document, Pages",
    "Comments": "ID, Description, Document, Pages",
    "Documents": "ID, Title, Href",
    "Analysis Displays": "ID, Title, Document, Pages",
    "Analysis Results": "Display, ID, Description, Variables, Reason, Purpose, "
    "Selection Criteria, Join Comment, Documentation, Documentation Refs, Programming Context, "
    "Programming Code, Programming Document, Pages",
}
_COLUMN_WIDTHS = {
    **dict.fromkeys(("Description", "Value"), 90),
    **dict.fromkeys(("Label", "Name", "Title", "Structure", "Term", "Decoded Value"), 42),
    **dict.fromkeys(("Developer Notes", "Where Clause", "Key Variables", "Documentation"), 42),
    **dict.fromkeys(("Selection Criteria", "Programming Code", "Expression Code"), 42),
    **dict.fromkeys(("ID", "Method", "Comment", "Class", "Predecessor", "Attribute"), 26),
    **dict.fromkeys(("Order", "Length", "Pages"), 10),
}
_DEFAULT_COLUMN_WIDTH = 18
_NEEDS_QUOTES = re.compile(r"""[,()\[\]"']|^\s|\s$|^$|\s(and|or)\s""", re.IGNORECASE)
_CHUNK_LENGTH = 16000
"""Fits in a cell even if every character takes two UTF-16 code units."""


def render_pinnacle21(publication: Publication) -> RenderedFiles:
    return {
        study.output_prefix + paths.get_pinnacle21_path(define.model): _render_workbook(
            define, study
        )
        for study in publication.studies
        for define in study.defines
    }


def _render_workbook(define: Define, study: StudyDocument) -> bytes:
    status_text = format_define_status(define, study.build_info.version)
    workbook = WorkbookWriter(
        study.build_info.time, f"{define.study.name} {define.model}", status_text, keep_tabs=True
    )
    for sheet_name, rows in _build_sheets(define, status_text).items():
        headers = _HEADERS[sheet_name].split(", ")
        widths = [_COLUMN_WIDTHS.get(header, _DEFAULT_COLUMN_WIDTH) for header in headers]
        worksheet = workbook.add_sheet(sheet_name, widths)
        worksheet.write_header(headers)
        for row in rows:
            values = (row.get(header) for header in headers)
            cells = ["" if value is None else value for value in values]
            worksheet.append_row(cells, label_column=0, keep_together=True)
    return workbook.to_bytes()


def _build_sheets(define: Define, status_text: str) -> dict[str, Iterable[Pinnacle21Row]]:
    """Return the rows of each sheet, by sheet name."""
    variables = [(group.name, item) for group in define.groups for item in group.ordered_items]
    return {
        "Define": _build_study_rows(define, status_text),
        "Datasets": map(_build_dataset_row, define.groups),
        "Variables": (_build_item_row(name, item, define) for name, item in variables),
        "ValueLevel": (
            _build_item_row(name, entry, define)
            for name, item in variables
            for entry in item.entries
        ),
        "Codelists": (*_build_term_rows(codelist) for codelist in define.codelists),
        "Dictionaries": _build_dictionary_rows(define),
        "Methods": _split_long_descriptions(map(_build_method_row, define.methods)),
        "Comments": _split_long_descriptions(map(_build_comment_row, define.comments)),
        "Documents": (
            {"ID": strip_oid_prefix(leaf.id), "Title": leaf.title, "Href": leaf.link}
            for leaf in define.documents
        ),
        "Analysis Displays": (
            {
                "ID": display.name,
                "Title": display.description,
                **_build_citation_cells(display.citations),
            }
            for display in define.displays
        ),
        "Analysis Results": (
            _build_result_row(display.name, result)
            for display in define.displays
            for result in display.results
        ),
    }


def _build_study_rows(define: Define, status_text: str) -> list[Pinnacle21Row]:
    values = {
        "StudyName": define.study.name,
        "StudyDescription": define.study.description,
        "ProtocolName": define.study.protocol_name,
        "StandardName": define.standard_name,
        "StandardVersion": define.standard_version,
        "Language": define.language,
        # Workbooks that Pinnacle 21 exports have their remarks here, below an empty row.
        "": None,
        "Legend": status_text,
    }
    return [{"Attribute": name, "Value": value} for name, value in values.items()]


def _build_dataset_row(group: ItemGroupDef) -> Pinnacle21Row:
    guide = group.standard
    return {
        "Dataset": group.name,
        "Label": group.label,
        "Class": group.observation_class,
        "SubClass": group.subclass,
        "Structure": group.structure,
        "Key Variables": ", ".join(group.key_names),  # metacore drops keys without the space
        "Standard": f"{hyphenate_guide_name(guide.name)} {guide.version}" if guide else None,
        "Has No Data": format_yes_no(group.has_no_data),
        "Repeating": format_yes_no(group.is_repeating),
        "Reference Data": format_yes_no(group.is_reference_data),
        "Comment": _get_id(group.comment),
        "Developer Notes": format_dataset_notes(group),
    }


def _build_item_row(dataset_name: str, item: ItemDef, define: Define) -> Pinnacle21Row:
    row: dict[str, str | int | None] = {
        "Order": item.order_number,
        "Dataset": dataset_name,
        "Variable": item.variable.name,
        "Where Clause": _format_where_clause(item.where_clause),
        "Label": item.label,
        "Data Type": item.data_type,
        "Length": item.length,
        "Significant Digits": item.significant_digits,
        "Format": item.display_format,
        "Mandatory": format_yes_no(item.is_mandatory),
        "Assigned Value": item.assigned_value,
        "Codelist": _get_id(item.codelist),
        "Method": _get_id(item.method),
        "Role": item.role,
        "Has No Data": format_yes_no(item.has_no_data),
        "Comment": _get_id(item.comment),
        "Developer Notes": format_item_notes(item),
    }
    if item.origins:
        origin = item.origins[0]
        row["Origin"] = origin.versioned_type
        row["Pages"] = " ".join(pages.refs for pages in origin.crf_pages)
        if not define.is_2_0:
            row["Source"] = origin.source
        if origin.is_predecessor:
            row["Predecessor"] = origin.description
    return row


def _build_term_rows(codelist: CodelistDef) -> Iterator[Pinnacle21Row]:
    standard = codelist.standard
    terminology = f"{standard.publishing_set} {standard.version}" if standard else None
    for position, term in enumerate(codelist.terms, 1):
        yield {
            "ID": _get_id(codelist),
            "Name": codelist.declared.name,
            "NCI Codelist Code": codelist.declared.code,
            "Data Type": codelist.data_type,
            "Terminology": terminology,
            "Order": position if term.order is None else term.order,
            "Term": term.value,
            "NCI Term Code": term.code,
            "Decoded Value": term.decode,
        }


def _build_dictionary_rows(define: Define) -> Iterator[Pinnacle21Row]:
    for codelist in define.codelists:
        if dictionary := codelist.declared.dictionary:
            yield {
                "ID": _get_id(codelist),
                "Name": codelist.declared.name,
                "Data Type": codelist.data_type,
                "Dictionary": dictionary.name,
                "Version": dictionary.version,
            }


def _build_method_row(method: MethodDef) -> Pinnacle21Row:
    row = {
        "ID": _get_id(method),
        "Name": method.name,
        "Type": method.type,
        "Description": method.description,
        **_build_citation_cells(method.citations),
    }
    if method.expression:
        row["Expression Context"] = method.expression.context
        row["Expression Code"] = method.expression.code
    return row


def _build_comment_row(comment: CommentDef) -> Pinnacle21Row:
    citation_cells = _build_citation_cells(comment.citations)
    return {"ID": _get_id(comment), "Description": comment.text, **citation_cells}


def _build_result_row(display_name: str, result: AnalysisResultDef) -> Pinnacle21Row:
    selections = (
        f"{dataset.group.name}[{_format_where_clause(dataset.where_clause)}]"
        for dataset in result.datasets
    )
    variables = [*dataset.variables for dataset in result.datasets]
    code_citation_cells = _build_citation_cells(result.code_citations)
    return {
        "Display": display_name,
        "ID": _get_id(result),
        "Description": result.description,
        "Variables": ", ".join(item.qualified_name for item in variables),
        "Reason": result.reason,
        "Purpose": result.purpose,
        "Selection Criteria": " ".join(selections),
        "Join Comment": _get_id(result.join_comment),
        "Documentation": result.documentation,
        "Documentation Refs": format_citations(result.documentation_citations),
        "Programming Context": result.code_context,
        "Programming Code": result.code,
        "Programming Document": code_citation_cells["Document"],
        "Pages": code_citation_cells["Pages"],
    }


def _split_long_descriptions(rows: Iterable[Pinnacle21Row]) -> Iterator[Pinnacle21Row]:
    """Yield `rows`, continuing a description that exceeds the cell limit in rows with new IDs."""
    for row in rows:
        description = escape_control_characters(str(row["Description"]), keep_tabs=True)
        if fits_in_cell(description):
            yield row
            continue
        row_id = row["ID"]
        for chunk_number, start in enumerate(range(0, len(description), _CHUNK_LENGTH), 1):
            end = start + _CHUNK_LENGTH
            chunk = description[start:end]
            next_id = f"{row['ID']}.PART{chunk_number + 1}"
            if end < len(description):
                chunk += format_continuation_note(next_id)
            yield {**row, "ID": row_id, "Description": chunk}
            row_id = next_id


def _format_where_clause(clause: WhereClauseDef | None) -> str:
    if clause is None:
        return ""
    conditions = []
    for check in clause.checks:
        values = ", ".join(map(_quote_value, check.values))
        if check.accepts_multiple_values:
            values = f"({values})"
        conditions.append(f"{check.variable_name} {check.comparator} {values}")
    return " and ".join(conditions)


def _quote_value(value: str) -> str:
    if _NEEDS_QUOTES.search(value):
        return '"' + value.replace('"', '""') + '"'
    return value


def _build_citation_cells(citations: tuple[Citation, ...]) -> dict[str, str]:
    page_references = [pages.refs if pages else "" for _, pages in citations]
    return {
        "Document": ", ".join(strip_oid_prefix(leaf.id) for leaf, _ in citations),
        "Pages": ", ".join(page_references) if any(page_references) else "",
    }


def _get_id(
    definition: AnalysisResultDef | CodelistDef | CommentDef | MethodDef | None,
) -> str | None:
    return strip_oid_prefix(definition.oid) if definition else None
