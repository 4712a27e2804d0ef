"""Serialization of a Define-XML document, in the element order that the schema requires."""

from html import escape

from lxml import etree

from ...common.control_characters import escape_control_characters
from ...publication import StudyDocument
from ...submission.model import Citation, Define
from ...submission.status import format_define_status
from .chunks import ChunkSerializer
from .definitions import DefinitionWriter
from .elements import ElementFactory, XmlAttributes, XmlElement
from .results import add_result_displays

_DOCUMENT_LIST_TAGS = {"annotated_crf": "def:AnnotatedCRF", "supplemental": "def:SupplementalDoc"}


def serialize_define(define: Define, study: StudyDocument) -> bytes:
    factory = ElementFactory(define, define.text_language)
    root = factory.create_root(_get_root_attributes(define, study))
    if define.section.stylesheet:
        link = escape(escape_control_characters(define.section.stylesheet))
        root.addprevious(etree.PI("xml-stylesheet", f'type="text/xsl" href="{link}"'))
    root.addprevious(etree.Comment(f" {format_define_status(define, study.build_info.version)} "))
    study_element = factory.add_element(root, "Study", {"OID": define.study_oid})
    global_variables = factory.add_element(study_element, "GlobalVariables")
    factory.add_element(global_variables, "StudyName", text=define.study.name)
    factory.add_element(global_variables, "StudyDescription", text=define.study.description)
    factory.add_element(global_variables, "ProtocolName", text=define.study.protocol_name)
    version_attributes = _get_metadata_version_attributes(define)
    version_element = factory.add_element(study_element, "MetaDataVersion", version_attributes)
    serializer = ChunkSerializer(version_element)
    _add_standards(version_element, define, factory)
    _add_document_lists(version_element, define, factory)
    writer = DefinitionWriter(version_element, factory, define.is_2_0)
    _add_definitions(writer, define, serializer)
    for leaf in define.documents:
        writer.add_leaf(version_element, leaf)
    if define.displays:
        add_result_displays(version_element, define)
    return serializer.to_bytes()


def _get_root_attributes(define: Define, study: StudyDocument) -> XmlAttributes:
    attributes: XmlAttributes = {
        "ODMVersion": "1.3.2",
        "FileType": "Snapshot",
        "FileOID": define.file_oid,
        "CreationDateTime": f"{study.build_info.time:%Y-%m-%dT%H:%M:%S}Z",
        "Originator": define.section.originator,
        "SourceSystem": define.source_system.name,
        "SourceSystemVersion": define.source_system.version,
    }
    if not define.is_2_0:
        attributes["def:Context"] = define.context
    return attributes


def _get_metadata_version_attributes(define: Define) -> XmlAttributes:
    attributes: XmlAttributes = {
        "OID": define.metadata_version.id,
        "Name": define.metadata_version.name,
        "Description": define.metadata_version.description,
        "def:DefineVersion": define.version,
    }
    if define.is_2_0:
        attributes["def:StandardName"] = define.standard_name
        attributes["def:StandardVersion"] = define.standard_version
    return attributes


def _add_standards(parent: XmlElement, define: Define, factory: ElementFactory) -> None:
    standards = [*define.guides, *define.terminologies]
    if define.is_2_0 or not standards:
        return
    container = factory.add_element(parent, "def:Standards")
    for standard in standards:
        attributes: XmlAttributes = {
            "OID": standard.oid,
            "Name": standard.name,
            "Type": standard.type,
            "PublishingSet": standard.publishing_set,
            "Version": standard.version,
            "Status": standard.status,
        }
        factory.add_element(container, "def:Standard", attributes)


def _add_document_lists(parent: XmlElement, define: Define, factory: ElementFactory) -> None:
    for kind, tag in _DOCUMENT_LIST_TAGS.items():
        citations = [Citation(leaf, None) for leaf in define.documents if leaf.kind == kind]
        if citations:
            factory.add_citations(factory.add_element(parent, tag), citations)


def _add_definitions(writer: DefinitionWriter, define: Define, serializer: ChunkSerializer) -> None:
    items = define.items
    serializer.write_each(writer.add_value_list, [item for item in items if item.entries])
    serializer.write_each(writer.add_where_clause, define.where_clauses)
    serializer.write_each(writer.add_item_group, define.groups)
    serializer.write_each(writer.add_item, items)
    serializer.write_each(writer.add_codelist, define.codelists)
    serializer.write_each(writer.add_method, define.methods)
    serializer.write_each(writer.add_comment, define.comments)
