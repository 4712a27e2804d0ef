"""An .xlsx file as a set of parts, with their content types and relationships."""

import posixpath
from collections.abc import Iterator
from itertools import count
from typing import Any, NamedTuple
from urllib.parse import unquote
from zipfile import ZipFile

from lxml import etree

from ..archive import ArchiveWriter

type Element = Any

MAIN = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}"
_OFFICE_NAMESPACE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_PACKAGE_NAMESPACE = "http://schemas.openxmlformats.org/package/2006/relationships"
RELATIONSHIP_ID = f"{{{_OFFICE_NAMESPACE}}}id"
_TYPES_NAMESPACE = "http://schemas.openxmlformats.org/package/2006/content-types"
_TYPES_PART = "[Content_Types].xml"
_RELATIONSHIPS_TYPE = "application/vnd.openxmlformats-package.relationships+xml"
ROOT_PART = ""


class Relationship(NamedTuple):
    id: str
    type_uri: str
    target: str
    """A part name or, if `is_external`, a URL."""
    is_external: bool = False

    @property
    def kind(self) -> str:
        return self.type_uri.rpartition("/")[2]


def parse_xml(content: bytes, recover: bool = False) -> Element:
    return etree.fromstring(content, etree.XMLParser(resolve_entities=False, recover=recover))


def serialize_xml(root: Element) -> bytes:
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True, standalone=True)


def create_element(name: str, /, **attributes: str) -> Element:
    return etree.Element(MAIN + name, attributes)


def get_local_name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def remove_element(element: Element) -> None:
    element.getparent().remove(element)


def ensure_child(parent: Element, name: str, schema_order: tuple[str, ...]) -> Element:
    """Return the child `name` of `parent`, which is inserted if it is absent."""
    child = parent.find(MAIN + name)
    if child is None:
        child = create_element(name)
        insert_child(parent, child, schema_order)
    return child


def insert_child(parent: Element, child: Element, schema_order: tuple[str, ...]) -> None:
    """Insert `child` after the siblings that `schema_order` puts before it or with it."""
    earlier_names = schema_order[: schema_order.index(get_local_name(child)) + 1]
    positions = (n for n, item in enumerate(parent, 1) if get_local_name(item) in earlier_names)
    parent.insert(max(positions, default=0), child)


class Package:
    def __init__(self, archive: ZipFile) -> None:
        """Read `archive`. A relationship to a missing part is dropped."""
        self.parts = {name: archive.read(name) for name in archive.namelist()}
        types = parse_xml(self.parts[_TYPES_PART])
        defaults = {item.get("Extension", "").lower(): item.get("ContentType") for item in types}
        overrides = {item.get("PartName"): item.get("ContentType") for item in types}
        self.content_types: dict[str, str] = {
            name: overrides.get(f"/{name}")
            or defaults.get(name.rpartition(".")[2].lower())
            or "application/octet-stream"
            for name in self.parts
        }
        self.relationships = {
            name: list(self._read_relationships(name)) for name in (ROOT_PART, *self.parts)
        }

    def find_targets(self, part: str, kind: str) -> list[str]:
        return [item.target for item in self.relationships[part] if item.kind == kind]

    def get_target(self, part: str, relationship_id: str) -> str:
        return {item.id: item.target for item in self.relationships[part]}[relationship_id]

    def add_relationship(self, part: str, kind: str, target: str) -> str:
        """Relate `part` to the part `target`, and return the relationship ID."""
        used_ids = {item.id for item in self.relationships[part]}
        new_id = next(f"rId{number}" for number in count(1) if f"rId{number}" not in used_ids)
        self.relationships[part].append(Relationship(new_id, f"{_OFFICE_NAMESPACE}/{kind}", target))
        return new_id

    def remove_relationships(self, part: str, *kinds: str) -> None:
        self.relationships[part] = [
            item for item in self.relationships[part] if item.kind not in kinds
        ]

    def copy_part(self, source: Package, part: str) -> str:
        """Copy `part` of `source` and its related parts, and return the name of the copy.

        Copies within one package share their images.
        """
        stem, extension = posixpath.splitext(part)
        names = (f"{stem.rstrip('0123456789')}{number}{extension}" for number in count(1))
        name = next(name for name in names if name not in self.parts)
        self.parts[name] = source.parts[part]
        self.content_types[name] = source.content_types[part]
        self.relationships[name] = [
            item
            if item.is_external or (source is self and item.kind == "image")
            else item._replace(target=self.copy_part(source, item.target))
            for item in source.relationships[part]
        ]
        return name

    def list_reachable_parts(self) -> list[str]:
        names = [ROOT_PART]
        visited_names = set(names)
        for name in names:
            for item in self.relationships[name]:
                if not item.is_external and item.target not in visited_names:
                    visited_names.add(item.target)
                    names.append(item.target)
        return names[1:]

    def to_bytes(self) -> bytes:
        """Return the archive of the reachable parts, with fixed timestamps."""
        names = self.list_reachable_parts()
        members = {_TYPES_PART: self._serialize_content_types(names)}
        for name in (ROOT_PART, *names):
            if self.relationships[name]:
                members[_get_relationships_part(name)] = self._serialize_relationships(name)
        members |= {name: self.parts[name] for name in names}
        archive = ArchiveWriter()
        for name, content in members.items():
            archive.add_member(name, content)
        return archive.to_bytes()

    def _read_relationships(self, part: str) -> Iterator[Relationship]:
        content = self.parts.get(_get_relationships_part(part))
        for item in parse_xml(content) if content else ():
            relationship = Relationship(item.get("Id"), item.get("Type"), item.get("Target"), True)
            if item.get("TargetMode") == "External":
                yield relationship
                continue
            path = posixpath.join("/", posixpath.dirname(part), unquote(relationship.target))
            if (target := posixpath.normpath(path).lstrip("/")) in self.parts:
                yield relationship._replace(target=target, is_external=False)

    def _serialize_relationships(self, part: str) -> bytes:
        root = parse_xml(f'<Relationships xmlns="{_PACKAGE_NAMESPACE}"/>'.encode())
        for item in self.relationships[part]:
            attributes = {"Id": item.id, "Type": item.type_uri, "Target": item.target}
            if item.is_external:
                attributes["TargetMode"] = "External"
            else:
                directory = posixpath.dirname(f"/{part}")
                attributes["Target"] = posixpath.relpath(f"/{item.target}", directory)
            etree.SubElement(root, f"{{{_PACKAGE_NAMESPACE}}}Relationship", attributes)
        return serialize_xml(root)

    def _serialize_content_types(self, names: list[str]) -> bytes:
        root = parse_xml(f'<Types xmlns="{_TYPES_NAMESPACE}"/>'.encode())
        for extension, content_type in (("rels", _RELATIONSHIPS_TYPE), ("xml", "application/xml")):
            attributes = {"Extension": extension, "ContentType": content_type}
            etree.SubElement(root, f"{{{_TYPES_NAMESPACE}}}Default", attributes)
        for name in names:
            attributes = {"PartName": f"/{name}", "ContentType": self.content_types[name]}
            etree.SubElement(root, f"{{{_TYPES_NAMESPACE}}}Override", attributes)
        return serialize_xml(root)


def _get_relationships_part(part: str) -> str:
    directory, file_name = posixpath.split(part)
    return posixpath.join(directory, "_rels", f"{file_name}.rels")
