"""The redline's text for the parts of submission metadata that only one side has."""

from collections.abc import Sequence

from ..common.text import format_count
from .model import MetadataField, ReceivedCodelist, ReceivedDataset, ReceivedItem
from .normalization import join_texts

_MAX_LISTED_TERMS = 10


def summarize_dataset(dataset: ReceivedDataset) -> str:
    label = dataset.fields.get(MetadataField.DATASET_LABEL, "")
    return join_texts([label, format_count(len(dataset.variables), "variable")], "; ")


def summarize_item(item: ReceivedItem) -> str:
    """Return `Age; integer(8); Derived`, followed by a line with the method if there is one."""
    fields = {field: item.fields.get(field, "") for field in MetadataField}
    length, codelist = fields[MetadataField.LENGTH], fields[MetadataField.CODELIST]
    parts = [
        fields[MetadataField.LABEL] or fields[MetadataField.ENTRY_LABEL],
        fields[MetadataField.TYPE] + (length and f"({length})"),
        join_texts([fields[MetadataField.ORIGIN], fields[MetadataField.PREDECESSOR]]),
        codelist and f"codelist {codelist}",
        f"value-level entries: {len(item.entries)}" if item.entries else "",
    ]
    method = fields[MetadataField.METHOD]
    return join_texts([join_texts(parts, "; "), method and f"Method: {method}"], "\n")


def summarize_entries(item: ReceivedItem, other: ReceivedItem) -> list[str]:
    """Return a line for each value-level entry of `item` that `other` lacks."""
    return [
        join_texts(
            [clause or "No where clause", entry.fields.get(MetadataField.ENTRY_LABEL, "")], ": "
        )
        for clause, entry in item.entries.items()
        if clause not in other.entries
    ]


def summarize_clauses(clauses: Sequence[str], entry_count: int) -> str:
    """Name the entries that have `clauses`, of a variable with `entry_count` entries."""
    if len(clauses) == entry_count > 1:
        return f"All {entry_count} entries"
    prefix = clauses[0].partition('"')[0]
    if prefix.endswith(" EQ ") and all(clause.startswith(prefix) for clause in clauses):
        values = [clause.removeprefix(prefix) for clause in clauses]
        if all(value.count('"') == 2 for value in values):
            return prefix + ", ".join(values)
    return "; ".join(clauses)


def summarize_terms(codelist: ReceivedCodelist, other: ReceivedCodelist) -> list[str]:
    """Return a line for each term of `codelist` that `other` lacks."""
    return [
        join_texts([f'"{value}"', fields.get(MetadataField.DECODE, "")], ": ")
        for value, fields in codelist.terms.items()
        if value not in other.terms
    ]


def summarize_codelist(codelist: ReceivedCodelist, other: ReceivedCodelist) -> str:
    """Return the name and size of `codelist`, and the first of its terms that `other` lacks."""
    if dictionary := codelist.fields.get(MetadataField.DICTIONARY):
        return f"{codelist.name}: {dictionary}"
    text = f"{codelist.name}: {format_count(len(codelist.terms), 'term')}"
    values = [f'"{value}"' for value in codelist.terms if value not in other.terms]
    if values:
        text += f"; only on this side: {format_slice(values, 0, _MAX_LISTED_TERMS)}"
    return text


def format_slice(names: Sequence[str], start: int, stop: int) -> str:
    """Join `names[start:stop]`, with an ellipsis at each end where names are omitted."""
    parts = ["..." if start else "", *names[start:stop], "..." if stop < len(names) else ""]
    return join_texts(parts, ", ")
