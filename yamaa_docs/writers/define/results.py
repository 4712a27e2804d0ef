"""The elements of Analysis Results Metadata 1.0."""

from ...submission.model import AnalysisDatasetDef, AnalysisResultDef, Define
from .elements import ElementFactory, XmlAttributes, XmlElement, get_oid


def add_result_displays(parent: XmlElement, define: Define) -> None:
    factory = ElementFactory(define, define.results_language)
    container = factory.add_element(parent, "arm:AnalysisResultDisplays")
    for display in define.displays:
        attributes: XmlAttributes = {"OID": display.oid, "Name": display.name}
        element = factory.add_element(container, "arm:ResultDisplay", attributes)
        factory.add_translated_text(element, display.description)
        factory.add_citations(element, display.citations)
        for result in display.results:
            _add_result(element, result, factory)


def _add_result(parent: XmlElement, result: AnalysisResultDef, factory: ElementFactory) -> None:
    attributes: XmlAttributes = {
        "OID": result.oid,
        "ParameterOID": get_oid(result.parameter),
        "AnalysisReason": result.reason,
        "AnalysisPurpose": result.purpose,
    }
    element = factory.add_element(parent, "arm:AnalysisResult", attributes)
    factory.add_translated_text(element, result.description)
    attributes = {"def:CommentOID": get_oid(result.join_comment)}
    datasets_element = factory.add_element(element, "arm:AnalysisDatasets", attributes)
    for dataset in result.datasets:
        _add_analysis_dataset(datasets_element, dataset, factory)
    if result.documentation is not None:
        documentation_element = factory.add_element(element, "arm:Documentation")
        factory.add_translated_text(documentation_element, result.documentation)
        factory.add_citations(documentation_element, result.documentation_citations)
    if result.code or result.code_citations or result.code_context:
        attributes = {"Context": result.code_context}
        code_element = factory.add_element(element, "arm:ProgrammingCode", attributes)
        if result.code:
            factory.add_element(code_element, "arm:Code", text=result.code)
        factory.add_citations(code_element, result.code_citations)


def _add_analysis_dataset(
    parent: XmlElement, dataset: AnalysisDatasetDef, factory: ElementFactory
) -> None:
    attributes: XmlAttributes = {"ItemGroupOID": dataset.group.oid}
    element = factory.add_element(parent, "arm:AnalysisDataset", attributes)
    if dataset.where_clause:
        attributes = {"WhereClauseOID": dataset.where_clause.oid}
        factory.add_element(element, "def:WhereClauseRef", attributes)
    for variable in dataset.variables:
        factory.add_element(element, "arm:AnalysisVariable", {"ItemOID": variable.oid})
