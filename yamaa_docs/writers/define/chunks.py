"""Serialization of a document in chunks, since a tree is five times as large as its XML."""

from collections.abc import Callable, Iterable
from io import BytesIO
from itertools import batched

from lxml import etree

from .elements import XmlElement

_CHUNK_SIZE = 100
_XML_DECLARATION = b'<?xml version="1.0" encoding="UTF-8"?>\n'


class ChunkSerializer:
    """Serializes a document that is complete, except for the children of `container`.

    lxml's own incremental writer would declare the namespaces again on each child.
    """

    def __init__(self, container: XmlElement) -> None:
        self._container = container
        container.append(etree.Comment(""))
        indented_head, _, self._tail = self._serialize_and_clear().rpartition(b"<!---->\n")
        self._head = indented_head.rstrip(b" ")
        self._file = BytesIO()
        self._file.write(_XML_DECLARATION + self._head)

    def write_each[T](self, add_child: Callable[[T], None], definitions: Iterable[T]) -> None:
        """Call `add_child` with each of `definitions`, and move the children to the output."""
        for chunk in batched(definitions, _CHUNK_SIZE, strict=False):
            for definition in chunk:
                add_child(definition)
            self._flush_children()

    def to_bytes(self) -> bytes:
        self._flush_children()
        self._file.write(self._tail)
        return self._file.getvalue()

    def _flush_children(self) -> None:
        if len(self._container):
            self._file.write(self._serialize_and_clear()[len(self._head) : -len(self._tail)])

    def _serialize_and_clear(self) -> bytes:
        content = etree.tostring(self._container.getroottree(), encoding="UTF-8", pretty_print=True)
        del self._container[:]
        return content
