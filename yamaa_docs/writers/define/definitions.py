"""The elements for datasets, variables, codelists, methods and comments."""

import re
from urllib.parse import quote

from lxml import etree

from ...submission.model import (
    CodelistDef,
    CommentDef,
    ItemDef,
    ItemGroupDef,
    Leaf,
    MethodDef,
    OriginDef,
    StandardDef,
    WhereClauseDef,
)
from ...submission.notes import get_inference_note
from ...submission.vocabulary import format_yes_no
from .elements import ElementFactory, XmlAttributes, XmlElement, format_yes_only, get_oid

_VALID_URI = re.compile(
    r"""
    ( https?://[\w.-]+(:[0-9]{1,5})?(?=[/?\#]|$) | (?!//)(?![^/]*:) )
    ( [^%\#\[\]] | %[0-9A-Fa-f]{2} )*
    ( \#[\w=&.-]* )?
    """,
    re.VERBOSE,
)


class DefinitionWriter:
    """Appends definitions to the MetaDataVersion element `parent`."""

    def __init__(self, parent: XmlElement, factory: ElementFactory, is_2_0: bool) -> None:
        self._parent = parent
        self._factory = factory
        self._is_2_0 = is_2_0

    def add_value_list(self, item: ItemDef) -> None:
        attributes: XmlAttributes = {"OID": item.value_list_oid}
        element = self._factory.add_element(self._parent, "def:ValueListDef", attributes)
        for entry in item.entries:
            self._add_item_reference(element, entry)

    def add_where_clause(self, clause: WhereClauseDef) -> None:
        factory = self._factory
        element = factory.add_element(self._parent, "def:WhereClauseDef", {"OID": clause.oid})
        for check in clause.checks:
            attributes: XmlAttributes = {
                "Comparator": check.comparator,
                "SoftHard": "Soft",
                "def:ItemOID": check.item_oid,
            }
            check_element = factory.add_element(element, "RangeCheck", attributes)
            for value in check.values:
                factory.add_element(check_element, "CheckValue", text=value)

    def add_item_group(self, group: ItemGroupDef) -> None:
        factory = self._factory
        attributes: XmlAttributes = {
            "OID": group.oid,
            "Name": group.name,
            "Domain": group.domain,
            "Purpose": group.purpose,
            "SASDatasetName": group.sas_name,
            "Repeating": format_yes_no(group.is_repeating),
            "IsReferenceData": format_yes_no(group.is_reference_data),
            "def:Structure": group.structure,
            "def:Class": group.observation_class if self._is_2_0 else None,
            "def:ArchiveLocationID": group.leaf.id if group.leaf else None,
            "def:StandardOID": self._get_standard_oid(group.standard),
            "def:IsNonStandard": format_yes_only(group.is_non_standard),
            "def:CommentOID": get_oid(group.comment),
            "def:HasNoData": format_yes_only(group.has_no_data),
        }
        element = factory.add_element(self._parent, "ItemGroupDef", attributes)
        factory.add_translated_text(element, group.label)
        for item in group.ordered_items:
            self._add_item_reference(element, item)
        if group.domain_description:
            attributes = {"Context": "DomainDescription", "Name": group.domain_description}
            factory.add_element(element, "Alias", attributes)
        if group.observation_class and not self._is_2_0:
            attributes = {"Name": group.observation_class}
            class_element = factory.add_element(element, "def:Class", attributes)
            if group.subclass:
                factory.add_element(class_element, "def:SubClass", {"Name": group.subclass})
        if group.leaf:
            self.add_leaf(element, group.leaf)

    def add_item(self, item: ItemDef) -> None:
        factory = self._factory
        attributes: XmlAttributes = {
            "OID": item.oid,
            "Name": item.name,
            "DataType": item.data_type,
            "Length": item.length,
            "SignificantDigits": item.significant_digits,
            "SASFieldName": item.sas_name,
            "def:DisplayFormat": item.display_format,
            "def:CommentOID": get_oid(item.comment),
        }
        element = factory.add_element(self._parent, "ItemDef", attributes)
        factory.add_translated_text(element, item.label)
        if item.codelist:
            factory.add_element(element, "CodeListRef", {"CodeListOID": item.codelist.oid})
        for origin in item.origins:
            self._add_origin(element, origin)
        if item.entries:
            factory.add_element(element, "def:ValueListRef", {"ValueListOID": item.value_list_oid})

    def add_codelist(self, codelist: CodelistDef) -> None:
        factory = self._factory
        attributes: XmlAttributes = {
            "OID": codelist.oid,
            "Name": codelist.name,
            "DataType": codelist.data_type,
            "def:StandardOID": self._get_standard_oid(codelist.standard),
            "def:IsNonStandard": format_yes_only(codelist.is_non_standard),
            "SASFormatName": codelist.format_name,
        }
        element = factory.add_element(self._parent, "CodeList", attributes)
        is_decoded = codelist.is_decoded
        term_tag = "CodeListItem" if is_decoded else "EnumeratedItem"
        for term in codelist.terms:
            attributes = {
                "CodedValue": term.value,
                "Rank": term.rank,
                "OrderNumber": term.order,
                "def:ExtendedValue": format_yes_only(term.extended),
            }
            term_element = factory.add_element(element, term_tag, attributes)
            if is_decoded:
                factory.add_translated_text(term_element, term.decode or "", "Decode")
            self._add_nci_code(term_element, term.code)
        if dictionary := codelist.declared.dictionary:
            attributes = {
                "Dictionary": dictionary.name,
                "Version": dictionary.version,
                "href": dictionary.href and _encode_uri(dictionary.href),
            }
            factory.add_element(element, "ExternalCodeList", attributes)
        self._add_nci_code(element, codelist.declared.code)

    def add_method(self, method: MethodDef) -> None:
        factory = self._factory
        attributes: XmlAttributes = {"OID": method.oid, "Name": method.name, "Type": method.type}
        element = factory.add_element(self._parent, "MethodDef", attributes)
        factory.add_translated_text(element, method.description)
        if expression := method.expression:
            attributes = {"Context": expression.context}
            factory.add_element(element, "FormalExpression", attributes, expression.code)
        factory.add_citations(element, method.citations)

    def add_comment(self, comment: CommentDef) -> None:
        element = self._factory.add_element(self._parent, "def:CommentDef", {"OID": comment.oid})
        self._factory.add_translated_text(element, comment.text)
        self._factory.add_citations(element, comment.citations)

    def add_leaf(self, parent: XmlElement, leaf: Leaf) -> None:
        attributes: XmlAttributes = {"ID": leaf.id, "xlink:href": _encode_uri(leaf.link)}
        element = self._factory.add_element(parent, "def:leaf", attributes)
        self._factory.add_element(element, "def:title", text=leaf.title)

    def _add_item_reference(self, parent: XmlElement, item: ItemDef) -> None:
        attributes: XmlAttributes = {
            "ItemOID": item.oid,
            "OrderNumber": item.order_number,
            "Mandatory": format_yes_no(item.is_mandatory),
            "KeySequence": item.key_sequence,
            "Role": item.role,
            "MethodOID": get_oid(item.method),
            "def:HasNoData": format_yes_only(item.has_no_data),
        }
        element = self._factory.add_element(parent, "ItemRef", attributes)
        if item.where_clause:
            attributes = {"WhereClauseOID": item.where_clause.oid}
            self._factory.add_element(element, "def:WhereClauseRef", attributes)

    def _add_origin(self, parent: XmlElement, origin: OriginDef) -> None:
        if note := get_inference_note(origin):
            parent.append(etree.Comment(f" {note} "))
        attributes: XmlAttributes = {"Type": origin.versioned_type}
        if not self._is_2_0:
            attributes["Source"] = origin.source
        element = self._factory.add_element(parent, "def:Origin", attributes)
        self._factory.add_translated_text(element, origin.description)
        self._factory.add_citations(element, origin.citations)

    def _add_nci_code(self, parent: XmlElement, code: str | None) -> None:
        if code:
            self._factory.add_element(parent, "Alias", {"Context": "nci:ExtCodeID", "Name": code})

    def _get_standard_oid(self, standard: StandardDef | None) -> str | None:
        """Return the OID of `standard`, or None in Define-XML 2.0, which has no def:Standard."""
        return None if self._is_2_0 else get_oid(standard)


def _encode_uri(link: str) -> str:
    """Return `link` if the schema accepts it as a URI, else percent-encoded as a file name."""
    if _VALID_URI.fullmatch(link):
        return link
    return quote(link, errors="replace")
