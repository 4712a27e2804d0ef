"""The free text of a document, and the validation rule that none of it is blank."""

from collections.abc import Iterator
from typing import NamedTuple

from ...common.problems import Location
from ...model.metadata import ItemMetadata
from ..finding_collector import FindingCollector
from ..model import Define

type _Fields = dict[str, str | None]


class DeclaredText(NamedTuple):
    owner: str
    key: str
    text: str
    location: Location


def check_texts(define: Define, collector: FindingCollector) -> None:
    for owner, key, text, location in iterate_declared_texts(define):
        if not text.strip():
            message = f"the `{key}` of {owner} is blank"
            collector.report_violation("OD0003", message, "fill it in, or remove it", location)


def iterate_declared_texts(define: Define) -> Iterator[DeclaredText]:
    """Yield each free text of `define` that a spec or the project file declares."""
    for owner, fields, location in _iterate_owners(define):
        for key, text in fields.items():
            if text is not None:
                yield DeclaredText(owner, key, text, location)


def _iterate_owners(define: Define) -> Iterator[tuple[str, _Fields, Location]]:
    section, study = define.section, define.study
    fields: _Fields = {
        "name": study.name,
        "description": study.description,
        "protocol_name": study.protocol_name,
    }
    yield "the study", fields, define.location
    fields = {
        "originator": section.originator,
        "file_oid": section.file_oid,
        "stylesheet": section.stylesheet,
    }
    yield f"the {define.model} document", fields, define.location
    for guide in section.guides:
        yield guide.name, {"version": guide.version}, guide.at
    for document in section.documents:
        yield f"the document {document.id}", {"title": document.title}, document.at
    for group in define.groups:
        metadata = group.dataset.metadata
        fields = {
            "label": metadata.label or None,
            "structure": metadata.structure or None,
            "domain": metadata.domain,
            "comment": metadata.comment.text if metadata.comment else None,
        }
        yield group.name, fields, group.location
        for variable in group.dataset.delivered:
            name, location = f"{group.name}.{variable.name}", variable.metadata.at or variable.at
            label = variable.label if (variable.label or "").strip() else None
            yield name, {"label": label, **_get_item_fields(variable.metadata)}, location
            for entry in variable.value_level:
                fields = {"label": entry.label, **_get_item_fields(entry.metadata)}
                yield f"{name}.{entry.id}", fields, entry.at
    for codelist in (definition.declared for definition in define.codelists):
        name = f"the codelist {codelist.id}"
        yield name, {"name": codelist.name, "alias": codelist.code}, codelist.at
        for term in codelist.terms:
            fields = {"value": term.value, "decode": term.decode, "alias": term.code}
            yield f"a term of {name}", fields, term.at


def _get_item_fields(metadata: ItemMetadata) -> _Fields:
    fields: _Fields = {
        "comment": metadata.comment.text if metadata.comment else None,
        "method": metadata.method.description if metadata.method else None,
        "display_format": metadata.display_format,
    }
    for origin in metadata.origins:
        if origin.description is not None:
            fields["description"] = origin.description
        for reference in origin.documents:
            if reference.pages:
                fields["refs"] = reference.pages.refs
    return fields
