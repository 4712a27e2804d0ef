"""Construction of Define-XML elements from names with their conventional namespace prefixes."""

from collections.abc import Iterable
from functools import cache
from typing import Protocol

from lxml import etree

from ...common.control_characters import escape_control_characters
from ...submission.model import Citation, Define
from ...submission.pages import parse_pages

type XmlElement = etree._Element
type XmlAttributes = dict[str, str | int | None]
"""Attribute values by prefixed name. An attribute whose value is None is omitted."""

_XML_NAMESPACE = "http://www.w3.org/XML/1998/namespace"


class HasOid(Protocol):
    @property
    def oid(self) -> str: ...


class ElementFactory:
    def __init__(self, define: Define, language: str | None) -> None:
        """Create elements in the namespaces of `define`, with `language` as their `xml:lang`."""
        self._namespaces = {
            "": "http://www.cdisc.org/ns/odm/v1.3",
            "def": f"http://www.cdisc.org/ns/def/v{define.version[:3]}",
            "xlink": "http://www.w3.org/1999/xlink",
        }
        if define.displays:
            self._namespaces["arm"] = "http://www.cdisc.org/ns/arm/v1.0"
        self._get_tag = cache(self._qualify_tag)
        self._get_attribute_name = cache(self._qualify_attribute_name)
        self._language = language

    def create_root(self, attributes: XmlAttributes) -> XmlElement:
        prefixes = {prefix or None: uri for prefix, uri in self._namespaces.items()}
        return etree.Element(self._get_tag("ODM"), self._convert_attributes(attributes), prefixes)  # type: ignore[arg-type]

    def add_element(
        self,
        parent: XmlElement,
        name: str,
        attributes: XmlAttributes | None = None,
        text: str | None = None,
    ) -> XmlElement:
        converted_attributes = self._convert_attributes(attributes) if attributes else None
        element = etree.SubElement(parent, self._get_tag(name), converted_attributes)
        if text is not None:
            element.text = escape_control_characters(text, keep_tabs=True)
        return element

    def add_translated_text(
        self, parent: XmlElement, text: str | None, name: str = "Description"
    ) -> None:
        """Add an element `name` that wraps `text` in a TranslatedText, unless `text` is None."""
        if text is not None:
            wrapper = self.add_element(parent, name)
            self.add_element(wrapper, "TranslatedText", {"xml:lang": self._language}, text)

    def add_citations(self, parent: XmlElement, citations: Iterable[Citation]) -> None:
        for leaf, pages in citations:
            reference = self.add_element(parent, "def:DocumentRef", {"leafID": leaf.id})
            if pages is None:
                continue
            for page_reference in parse_pages(pages):
                attributes: XmlAttributes = {
                    "PageRefs": page_reference.refs,
                    "FirstPage": page_reference.first_page,
                    "LastPage": page_reference.last_page,
                    "Type": pages.type,
                    "Title": pages.title,
                }
                self.add_element(reference, "def:PDFPageRef", attributes)

    def _convert_attributes(self, attributes: XmlAttributes) -> dict[str, str]:
        get_attribute_name = self._get_attribute_name
        return {
            get_attribute_name(name): escape_control_characters(str(value), keep_tabs=True)
            for name, value in attributes.items()
            if value is not None
        }

    def _qualify_tag(self, name: str) -> str:
        """Return `name` in Clark notation. An unprefixed name is in the ODM namespace."""
        prefix, _, local_name = name.rpartition(":")
        return f"{{{self._namespaces.get(prefix, _XML_NAMESPACE)}}}{local_name}"

    def _qualify_attribute_name(self, name: str) -> str:
        """Return `name` in Clark notation. An unprefixed name is in no namespace."""
        return self._qualify_tag(name) if ":" in name else name


def get_oid(definition: HasOid | None) -> str | None:
    return definition.oid if definition else None


def format_yes_only(flag: bool) -> str | None:
    """Return the value of an attribute that is either "Yes" or omitted."""
    return "Yes" if flag else None
