"""Serialization in chunks must give the bytes of the whole tree."""

import pytest
from lxml import etree

from yamaa_docs.writers.define.chunks import ChunkSerializer

DOCUMENT = '<!-- status --><a xmlns="urn:a" xmlns:b="urn:b"><title>&lt;!----&gt;</title><list/></a>'


def add_child(container, number):
    child = etree.SubElement(container, "{urn:b}item")
    child.append(etree.Comment(""))
    etree.SubElement(child, "{urn:a}text").text = f"é\n{number}"


@pytest.mark.parametrize("child_count", [1, 100, 250])
def test_chunks_equal_the_whole_tree(child_count):
    whole, chunked = etree.fromstring(DOCUMENT)[1], etree.fromstring(DOCUMENT)[1]
    for number in range(child_count + 1):
        add_child(whole, number)
    expected = etree.tostring(whole.getroottree(), encoding="UTF-8", pretty_print=True)

    serializer = ChunkSerializer(chunked)
    serializer.write_each(lambda number: add_child(chunked, number), range(child_count))
    assert len(chunked) == 0
    add_child(chunked, child_count)

    assert serializer.to_bytes().partition(b"?>\n")[2] == expected
