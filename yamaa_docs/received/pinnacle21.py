"""The reader of a Pinnacle 21 workbook, in the current or the legacy layout."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from .errors import make_format_error
from .model import (
    FieldValues,
    MetadataField,
    ReceivedCodelist,
    ReceivedDataset,
    ReceivedItem,
    ReceivedMetadata,
    index_by_name,
)
from .normalization import build_origin, build_term, join_texts, normalize_keys, parse_order_number
from .where_clauses import format_where_clause, parse_condition, parse_where_clause
from .workbook_tables import TableRow, normalize_header, parse_tables

_REQUIRED_HEADERS = {
    "Define": (),
    "Study": (),
    "Datasets": ("Dataset",),
    "Variables": ("Dataset", "Variable", "Data Type"),
    "ValueLevel": ("Dataset", "Variable", "Where Clause"),
    "WhereClauses": ("ID", "Variable", "Comparator", "Value"),
    "Codelists": ("ID", "Term"),
    "Dictionaries": ("ID", "Dictionary"),
    "Methods": ("ID", "Description"),
}
_DATASET_FIELDS = {
    "description": MetadataField.DATASET_LABEL,
    "label": MetadataField.DATASET_LABEL,
    "class": MetadataField.CLASS,
    "structure": MetadataField.STRUCTURE,
    "keyvariables": MetadataField.KEYS,
}
"""By normalized header. Of two headers for one field, the later takes precedence."""
_ITEM_FIELDS = {
    "datatype": MetadataField.TYPE,
    "length": MetadataField.LENGTH,
    "significantdigits": MetadataField.DIGITS,
    "format": MetadataField.FORMAT,
    "mandatory": MetadataField.MANDATORY,
    "origin": MetadataField.ORIGIN,
    "predecessor": MetadataField.PREDECESSOR,
    "codelist": MetadataField.CODELIST,
    "method": MetadataField.METHOD,
}
_VARIABLE_FIELDS = {"label": MetadataField.LABEL} | _ITEM_FIELDS
_ENTRY_FIELDS = dict.fromkeys(("description", "label"), MetadataField.ENTRY_LABEL) | _ITEM_FIELDS
_TERM_FIELDS = {"decodedvalue": MetadataField.DECODE, "ncitermcode": MetadataField.NCI_CODE}
_CONTINUATION = re.compile(r" ?\[continued in ([^\[\]]+)\]\Z")


def parse_pinnacle21(content: bytes, path: Path) -> ReceivedMetadata:
    """Parse `content`, which was read from `path`. Raise InputError if it has another layout."""
    tables = parse_tables(content, path, _REQUIRED_HEADERS)
    for name in ("Datasets", "Variables"):
        if name not in tables:
            raise make_format_error(f"the workbook has no sheet {name}", path)
    return _WorkbookMetadataReader(tables, path).read_metadata()


class _WorkbookMetadataReader:
    def __init__(self, tables: dict[str, list[TableRow]], path: Path) -> None:
        self._tables = tables
        self._path = path
        self._methods = self._group_rows("Methods", "ID")
        self._where_clauses = self._group_rows("WhereClauses", "ID")
        self._codelists = self._read_codelists()

    def read_metadata(self) -> ReceivedMetadata:
        entry_rows = self._group_rows("ValueLevel", "Dataset", "Variable")
        variables: dict[str, list[tuple[str, ReceivedItem]]] = defaultdict(list)
        for row in _sort_rows(self._tables["Variables"]):
            if key := self._get_key("Variables", row, ("Dataset", "Variable")):
                entries = index_by_name(map(self._read_entry, entry_rows.pop(key, ())))
                variables[key[0]].append((key[1], self._read_item(row, _VARIABLE_FIELDS, entries)))
        dataset_fields = {
            name: _read_dataset_fields(rows[0])
            for (name,), rows in self._group_rows("Datasets", "Dataset").items()
        }
        datasets = {
            name: ReceivedDataset(dataset_fields.get(name, {}), index_by_name(variables[name]))
            for name in dict.fromkeys([*dataset_fields, *variables])
        }
        if not datasets:
            raise make_format_error("the workbook lists no dataset", self._path)
        notes = []
        if entry_rows:
            names = ", ".join(map(".".join, entry_rows))
            notes.append(f"The ValueLevel rows of {names} are not compared: Variables lacks them.")
        return ReceivedMetadata(
            "Pinnacle 21 workbook", self._get_standard_name(), datasets, notes=tuple(notes)
        )

    def _get_standard_name(self) -> str:
        study_rows = [*self._tables.get(name, ()) for name in ("Define", "Study")]
        names = (
            row.get_text("value")
            for row in study_rows
            if normalize_header(row.get_text("attribute")) == "standardname"
        )
        return join_texts([*names, *(row.get_text("standard") for row in self._tables["Datasets"])])

    def _read_entry(self, row: TableRow) -> tuple[str, ReceivedItem]:
        text = row.get_text("whereclause")
        if condition_rows := self._where_clauses.get((text,)):
            conditions = [
                parse_condition(*map(item.get_text, ("variable", "comparator", "value")))
                for item in condition_rows
            ]
            where_clause = format_where_clause([conditions])
        else:
            where_clause = parse_where_clause(text)
        return where_clause, self._read_item(row, _ENTRY_FIELDS, {})

    def _read_item(
        self, row: TableRow, columns: dict[str, MetadataField], entries: dict[str, ReceivedItem]
    ) -> ReceivedItem:
        fields = _read_fields(row, columns)
        origins = []
        if origin_type := row.get_text("origin"):
            origins.append(build_origin(origin_type, row.get_text("source")))
            fields[MetadataField.ORIGIN] = origins[0].text
        codelist = None
        if codelist_id := row.get_text("codelist"):
            undefined = ReceivedCodelist(codelist_id, f"{codelist_id} (not defined)", {}, {})
            codelist = self._codelists.get(codelist_id, undefined)
            fields[MetadataField.CODELIST] = codelist.name
        if MetadataField.METHOD in fields:
            fields |= self._read_method(row.get_text("method"))
        return ReceivedItem(fields, tuple(origins), codelist, entries)

    def _read_method(self, method_id: str) -> FieldValues:
        """Return the fields of `method_id`. An unlisted ID is taken as the description itself."""
        rows = self._methods.get((method_id,))
        if not rows:
            return {MetadataField.METHOD: method_id, MetadataField.EXPRESSION: ""}
        fields = _read_fields(rows[0], {"expressioncode": MetadataField.EXPRESSION})
        chunks, visited_ids = [rows[0].get_text("description")], {method_id}
        while match := _CONTINUATION.search(chunks[-1]):
            if match[1] in visited_ids or (match[1],) not in self._methods:
                break
            visited_ids.add(match[1])
            chunks[-1] = chunks[-1][: match.start()]
            chunks.append(self._methods[match[1],][0].get_text("description"))
        return fields | {MetadataField.METHOD: "".join(chunks)}

    def _read_codelists(self) -> dict[str, ReceivedCodelist]:
        codelists = {}
        for (codelist_id,), rows in self._group_rows("Codelists", "ID").items():
            # A hand-edited sheet may state the properties of a codelist on one row only.
            name, data_type, code = (
                next(filter(None, (row.get_text(header) for row in rows)), "")
                for header in ("name", "datatype", "ncicodelistcode")
            )
            fields = {MetadataField.DICTIONARY: ""}
            if "ncicodelistcode" in rows[0].cells:
                fields[MetadataField.NCI_CODE] = code
            terms = index_by_name(
                build_term(row.get_text("term"), _read_fields(row, _TERM_FIELDS), data_type)
                for row in _sort_rows(rows)
            )
            codelists[codelist_id] = ReceivedCodelist(
                codelist_id, name or codelist_id, fields, terms
            )
        for (codelist_id,), (row, *_) in self._group_rows("Dictionaries", "ID").items():
            dictionary = join_texts(map(row.get_text, ("dictionary", "version")))
            name = row.get_text("name") or codelist_id
            fields = {MetadataField.DICTIONARY: dictionary}
            codelists[codelist_id] = ReceivedCodelist(codelist_id, name, fields, {})
        return codelists

    def _group_rows(self, sheet: str, *headers: str) -> dict[tuple[str, ...], list[TableRow]]:
        groups = defaultdict(list)
        for row in self._tables.get(sheet, ()):
            if key := self._get_key(sheet, row, headers):
                groups[key].append(row)
        return dict(groups)

    def _get_key(self, sheet: str, row: TableRow, headers: tuple[str, ...]) -> tuple[str, ...]:
        """Return the cells of `row` under `headers`, or () if its required cells are all empty.

        Raise InputError if another row lacks one, since skipping it would report a removal.
        """
        key = []
        for header in headers:
            text = row.get_text(normalize_header(header))
            if not text:
                if any(map(row.get_text, map(normalize_header, _REQUIRED_HEADERS[sheet]))):
                    reason = f"row {row.number} of the sheet {sheet} has no {header}"
                    raise make_format_error(reason, self._path, row.number)
                return ()
            key.append(text if header == "ID" else text.upper())
        return tuple(key)


def _read_dataset_fields(row: TableRow) -> FieldValues:
    fields = _read_fields(row, _DATASET_FIELDS)
    if MetadataField.KEYS in fields:
        fields[MetadataField.KEYS] = normalize_keys(fields[MetadataField.KEYS])
    return fields


def _read_fields(row: TableRow, columns: dict[str, MetadataField]) -> FieldValues:
    return {field: row.cells[header] for header, field in columns.items() if header in row.cells}


def _sort_rows(rows: Iterable[TableRow]) -> list[TableRow]:
    return sorted(rows, key=lambda row: parse_order_number(row.get_text("order")))
