"""The reader of Define-XML 1.0, 2.0 and 2.1."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from lxml import etree

from ..common import limits
from ..common.problems import InputError
from .errors import make_format_error
from .model import (
    FieldValues,
    MetadataField,
    ReceivedCodelist,
    ReceivedDataset,
    ReceivedItem,
    ReceivedMetadata,
    ReceivedOrigin,
    index_by_name,
)
from .normalization import (
    build_origin,
    build_term,
    join_texts,
    normalize_keys,
    normalize_text,
    parse_order_number,
)
from .where_clauses import format_condition, format_where_clause

type _Element = etree._Element

_VERSIONS = {f"http://www.cdisc.org/ns/def/v{number}": number for number in ("1.0", "2.0", "2.1")}
_PAGE_LIST = re.compile(r"\bPages?\b[\s0-9,-]*", re.IGNORECASE)
_QUALIFIED_NAME = re.compile(r"\w+\.\w+")
_MAX_VALUE_LIST_DEPTH = 5


def parse_define(content: bytes, path: Path) -> ReceivedMetadata:
    """Parse `content`, which was read from `path`. Raise InputError if it is not Define-XML."""
    parser = etree.XMLParser(
        resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True
    )
    try:
        root = etree.fromstring(content, parser)
    except etree.XMLSyntaxError as error:
        is_other_format = b"<" not in content.lstrip()[:8]
        reason = f"the XML is malformed: {error.msg}"
        if is_other_format:
            reason = "the file is in an unsupported format"
        raise make_format_error(reason, path, error.lineno, (error.offset or 0) + 1) from None
    if root.getroottree().docinfo.doctype:  # type: ignore[union-attr]
        raise make_format_error("the file has a DOCTYPE, which Define-XML does not use", path)
    version_elements = root.findall("{*}Study/{*}MetaDataVersion")
    for element in version_elements:
        if namespace := next((uri for uri in element.nsmap.values() if uri in _VERSIONS), None):
            if len(version_elements) > 1:
                raise _make_element_error("the file has more than one MetaDataVersion", path, root)
            return _DefineReader(element, namespace, path).read_metadata()
    raise _make_element_error("the XML has no MetaDataVersion of Define-XML", path, root)


class _DefineReader:
    def __init__(self, version_element: _Element, namespace: str, path: Path) -> None:
        self._root = version_element
        self._path = path
        self._prefix = f"{{{namespace}}}"
        self._version = _VERSIONS[namespace]
        self._is_1_0 = self._version == "1.0"
        self._definitions = {
            (etree.QName(child).localname, child.get("OID")): child for child in version_element
        }
        self._codelists: dict[_Element, ReceivedCodelist] = {}
        self._item_count = 0

    def read_metadata(self) -> ReceivedMetadata:
        groups = self._root.findall("{*}ItemGroupDef")
        if not groups:
            raise _make_element_error("the file has no ItemGroupDef", self._path, self._root)
        standard_names = [
            standard.get("Name", "")
            for standard in self._root.iterfind("{*}Standards/{*}Standard[@Type='IG']")
        ]
        return ReceivedMetadata(
            format_name=f"Define-XML {self._version}",
            standard_name=join_texts(
                [self._get_extension(self._root, "StandardName"), *standard_names]
            ),
            datasets=index_by_name(
                (self._get_name(group).upper(), self._read_dataset(group)) for group in groups
            ),
            is_define_1_0=self._is_1_0,
            holds_multiple_origins=self._version != "2.0",
        )

    def _read_dataset(self, group: _Element) -> ReceivedDataset:
        references = _sort_elements(group.iterchildren("{*}ItemRef"), "OrderNumber")
        definitions = {item: self._resolve_reference(item, "ItemDef") for item in references}
        names = {item: self._get_name(definitions[item]).upper() for item in references}
        keys = _sort_elements(
            (item for item in references if item.get("KeySequence")), "KeySequence"
        )
        key_text = self._get_extension(group, "DomainKeys") or " ".join(names[key] for key in keys)
        class_names = (element.get("Name", "") for element in group.iterchildren("{*}Class"))
        fields = {
            MetadataField.DATASET_LABEL: self._get_label(group),
            MetadataField.CLASS: self._get_extension(group, "Class") or join_texts(class_names),
            MetadataField.STRUCTURE: self._get_extension(group, "Structure"),
            MetadataField.KEYS: normalize_keys(key_text),
        }
        variables = index_by_name(
            (names[item], self._read_item(item, self._read_entries(definitions[item])))
            for item in references
        )
        return ReceivedDataset(fields, variables)

    def _read_item(
        self, reference: _Element, entries: dict[str, ReceivedItem] | None = None
    ) -> ReceivedItem:
        """Read the variable of the ItemRef `reference` or, if `entries` is None, its entry."""
        self._item_count += 1
        if self._item_count > limits.METADATA_ITEMS:
            reason = (
                f"the file has over {limits.METADATA_ITEMS:,} variables and value-level entries"
            )
            raise _make_element_error(reason, self._path, reference)
        definition = self._resolve_reference(reference, "ItemDef")
        label_field = MetadataField.ENTRY_LABEL if entries is None else MetadataField.LABEL
        origins = self._read_origins(definition)
        fields = {
            label_field: self._get_label(definition),
            MetadataField.TYPE: normalize_text(definition.get("DataType")),
            MetadataField.LENGTH: normalize_text(definition.get("Length")),
            MetadataField.DIGITS: normalize_text(definition.get("SignificantDigits")),
            MetadataField.FORMAT: self._get_extension(definition, "DisplayFormat"),
            MetadataField.MANDATORY: normalize_text(reference.get("Mandatory")),
            MetadataField.ORIGIN: join_texts((origin.text for origin in origins), ", "),
        }
        codelist = self._read_bound_codelist(definition)
        fields[MetadataField.CODELIST] = codelist.name if codelist else ""
        if self._is_1_0:
            fields[MetadataField.METHOD] = self._read_method_1_0(definition, origins)
        else:
            fields |= self._read_provenance(reference, definition)
        return ReceivedItem(fields, origins, codelist, entries or {})

    def _read_origins(self, definition: _Element) -> tuple[ReceivedOrigin, ...]:
        if not self._is_1_0:
            return tuple(
                build_origin(normalize_text(origin.get("Type")), origin.get("Source", ""))
                for origin in definition.iterchildren("{*}Origin")
            )
        # Version 1.0 has free text, such as "CRF Pages 27, 38, Derived" or "DM.AGE".
        texts = _PAGE_LIST.sub(",", definition.get("Origin", "")).split(",")
        return tuple(
            build_origin("Predecessor" if _QUALIFIED_NAME.fullmatch(text) else text)
            for text in dict.fromkeys(map(normalize_text, texts))
            if text
        )

    def _read_provenance(self, reference: _Element, definition: _Element) -> FieldValues:
        description = expression = predecessor = ""
        if oid := reference.get("MethodOID"):
            method = self._definitions.get(("MethodDef", oid))
            description = f"{oid} (not defined)"
            if method is not None:
                description = _get_translated_text(method)
                expressions = method.iterchildren("{*}FormalExpression")
                expression = join_texts((normalize_text(item.text) for item in expressions), "\n")
        origin = next(definition.iterchildren("{*}Origin"), None)
        if origin is not None and origin.get("Type", "").lower() == "predecessor":
            predecessor = _get_translated_text(origin)
        return {
            MetadataField.PREDECESSOR: predecessor,
            MetadataField.METHOD: description,
            MetadataField.EXPRESSION: expression,
        }

    def _read_method_1_0(self, definition: _Element, origins: tuple[ReceivedOrigin, ...]) -> str:
        """Return the ComputationMethod or else the Comment of a derived item, which holds it."""
        oid = self._get_extension(definition, "ComputationMethodOID")
        if (method := self._definitions.get(("ComputationMethod", oid))) is not None:
            return normalize_text(method.text)
        is_derived = any("derived" in origin.types for origin in origins)
        return normalize_text(definition.get("Comment")) if is_derived else ""

    def _read_entries(self, definition: _Element) -> dict[str, ReceivedItem]:
        if self._is_1_0:
            return index_by_name(self._iter_entries_1_0(definition, ()))
        return index_by_name(
            (self._read_where_clause(reference), self._read_item(reference))
            for reference in self._iter_entry_references(definition)
        )

    def _iter_entries_1_0(
        self, definition: _Element, conditions: tuple[str, ...], variable_name: str = ""
    ) -> Iterator[tuple[str, ReceivedItem]]:
        """Yield the entries of `definition`, each named after a value, and nested entries."""
        if len(conditions) > _MAX_VALUE_LIST_DEPTH:
            reason = f"value lists are nested over {_MAX_VALUE_LIST_DEPTH} deep"
            raise _make_element_error(reason, self._path, definition)
        for reference in self._iter_entry_references(definition):
            entry = self._resolve_reference(reference, "ItemDef")
            name = variable_name or self._get_name(definition)
            entry_conditions = (*conditions, format_condition(name, "EQ", [entry.get("Name", "")]))
            yield " and ".join(entry_conditions), self._read_item(reference)
            # Version 1.0 does not name the variable that a nested list tests.
            yield from self._iter_entries_1_0(entry, entry_conditions, "CODE")

    def _iter_entry_references(self, definition: _Element) -> Iterator[_Element]:
        for reference in definition.iterchildren("{*}ValueListRef"):
            yield from self._resolve_reference(reference, "ValueListDef").iterchildren("{*}ItemRef")

    def _read_where_clause(self, item_reference: _Element) -> str:
        clauses = (
            self._resolve_reference(reference, "WhereClauseDef")
            for reference in item_reference.iterchildren("{*}WhereClauseRef")
        )
        return format_where_clause(
            map(self._read_condition, clause.iterchildren("{*}RangeCheck")) for clause in clauses
        )

    def _read_condition(self, check: _Element) -> str:
        oid = self._get_extension(check, "ItemOID")
        definition = self._definitions.get(("ItemDef", oid))
        name = oid if definition is None else self._get_name(definition)
        values = (value.text or "" for value in check.iterchildren("{*}CheckValue"))
        return format_condition(name, check.get("Comparator", ""), values)

    def _read_bound_codelist(self, definition: _Element) -> ReceivedCodelist | None:
        for reference in definition.iterchildren("{*}CodeListRef"):
            oid = reference.get("CodeListOID", "")
            element = self._definitions.get(("CodeList", oid))
            if element is None:
                return ReceivedCodelist(oid.removeprefix("CL."), f"{oid} (not defined)", {}, {})
            if element not in self._codelists:
                self._codelists[element] = self._read_codelist(element)
            return self._codelists[element]
        return None

    def _read_codelist(self, element: _Element) -> ReceivedCodelist:
        items = element.iterchildren("{*}CodeListItem", "{*}EnumeratedItem")
        order_attribute = f"{self._prefix}Rank" if self._is_1_0 else "OrderNumber"
        terms = index_by_name(
            build_term(
                normalize_text(item.get("CodedValue")),
                {MetadataField.DECODE: _get_translated_text(item, "Decode")}
                | self._read_nci_code(item),
                element.get("DataType", ""),
            )
            for item in _sort_elements(items, order_attribute)
        )
        dictionary = join_texts(
            normalize_text(external.get(attribute))
            for external in element.iterchildren("{*}ExternalCodeList")
            for attribute in ("Dictionary", "Version")
        )
        codelist_id = element.get("OID", "").removeprefix("CL.")
        fields = {MetadataField.DICTIONARY: dictionary}
        if not dictionary:
            fields |= self._read_nci_code(element)
        name = normalize_text(element.get("Name")) or codelist_id
        return ReceivedCodelist(codelist_id, name, fields, terms)

    def _read_nci_code(self, element: _Element) -> FieldValues:
        if self._is_1_0:
            return {}
        aliases = element.iterchildren("{*}Alias")
        codes = (item.get("Name", "") for item in aliases if item.get("Context") == "nci:ExtCodeID")
        return {MetadataField.NCI_CODE: normalize_text(join_texts(codes))}

    def _resolve_reference(self, reference: _Element, tag: str) -> _Element:
        """Return the `tag` element that `reference` names. Raise InputError if there is none."""
        oid = reference.get(f"{tag.removesuffix('Def')}OID")
        definition = self._definitions.get((tag, oid))
        if definition is None:
            raise _make_element_error(f'no {tag} has the OID "{oid}"', self._path, reference)
        return definition

    def _get_name(self, element: _Element) -> str:
        if name := normalize_text(element.get("Name")):
            return name
        reason = f"the {etree.QName(element).localname} has no Name"
        raise _make_element_error(reason, self._path, element)

    def _get_label(self, element: _Element) -> str:
        return self._get_extension(element, "Label") or _get_translated_text(element)

    def _get_extension(self, element: _Element, name: str) -> str:
        """Return the attribute `name` of the Define-XML namespace."""
        return normalize_text(element.get(self._prefix + name))


def _get_translated_text(element: _Element, tag: str = "Description") -> str:
    """Return the English text in the child `tag` of `element`, or else its first text."""
    texts = [*wrapper for wrapper in element.iterchildren(f"{{*}}{tag}")]
    for text in texts:
        if text.get("{http://www.w3.org/XML/1998/namespace}lang", "en").startswith("en"):
            return normalize_text(text.text)
    return normalize_text(texts[0].text) if texts else ""


def _sort_elements(elements: Iterable[_Element], attribute: str) -> list[_Element]:
    return sorted(elements, key=lambda element: parse_order_number(element.get(attribute)))


def _make_element_error(reason: str, path: Path, element: _Element) -> InputError:
    return make_format_error(reason, path, element.sourceline)  # type: ignore[arg-type]
