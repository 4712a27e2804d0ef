"""Reader-facing notes on the facts for which a submission format has no attribute or column."""

import re

from .model import Citation, ItemDef, ItemGroupDef, OriginDef

INFERRED_ORIGIN_DESCRIPTION = "The origin is inferred from the derivation."
NO_DATA_COMMENT = "No record of the dataset has such a value."

_OID_PREFIX = re.compile(r"^(CL|MT|COM|LF|AR)\.")


def get_inference_note(origin: OriginDef) -> str | None:
    """Return the note that marks `origin` as inferred, if its description cannot.

    The description of a predecessor must contain only the predecessor's name.
    """
    if origin.is_inferred and origin.is_predecessor:
        return INFERRED_ORIGIN_DESCRIPTION
    return None


def format_dataset_notes(group: ItemGroupDef) -> str:
    """Return the facts of `group` for which the Pinnacle 21 workbook has no column."""
    notes = ["Non-standard domain."] if group.is_non_standard else []
    if group.domain not in (None, group.name):
        description = f" ({group.domain_description})" if group.domain_description else ""
        notes.append(f"Domain: {group.domain}{description}.")
    return " ".join(notes)


def format_item_notes(item: ItemDef) -> str:
    """Return the facts of `item` for which the Pinnacle 21 workbook has no column."""
    notes = []
    for index, origin in enumerate(item.origins):
        has_description = origin.description and not origin.is_predecessor
        cites_other_document = any(not leaf.is_annotated_crf for leaf, _ in origin.citations)
        if origin.is_inferred:
            notes.append(INFERRED_ORIGIN_DESCRIPTION)
        elif index > 0:
            notes.append(f"Further origin: {_format_origin(origin)}.")
        elif has_description or cites_other_document:
            notes.append(f"Origin: {_format_origin(origin)}.")
    if item.where_clause and item.has_no_data:
        notes.append("Has no data.")
    return " ".join(notes)


def format_continuation_note(next_id: str) -> str:
    """Return the suffix of a description that continues in the row with the ID `next_id`."""
    return f" [continued in {next_id}]"


def format_citations(citations: tuple[Citation, ...]) -> str:
    """Return `citations` in Pinnacle 21 notation, such as "SAP(4 5), ADRG"."""
    texts = []
    for leaf, pages in citations:
        document_id = strip_oid_prefix(leaf.id)
        texts.append(f"{document_id}({pages.refs})" if pages else document_id)
    return ", ".join(texts)


def strip_oid_prefix(oid: str) -> str:
    """Return the Pinnacle 21 ID for `oid`. Pinnacle 21 restores the prefix on import."""
    return _OID_PREFIX.sub("", oid)


def _format_origin(origin: OriginDef) -> str:
    citations = format_citations(origin.citations)
    details = (origin.versioned_type, origin.source, origin.description, citations)
    return ", ".join(filter(None, details)).removesuffix(".")
