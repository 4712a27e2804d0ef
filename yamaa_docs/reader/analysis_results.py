"""The reader of Analysis Results Metadata, which is inline or in separate files."""

from ..common.problems import ProblemCollector
from ..model.analysis_results import AnalysisDataset, AnalysisResult, Display, ProgrammingCode
from .mapping_reader import HEADER_FIELDS, MappingReader, parse_each
from .metadata import MetadataReader
from .yaml_nodes import YamlNode


class AnalysisResultsReader:
    def __init__(self, problems: ProblemCollector) -> None:
        self._problems = problems
        self._metadata_reader = MetadataReader(problems)

    def read_displays(self, source: YamlNode) -> tuple[Display, ...]:
        fields = MappingReader(source, "an analysis results source")
        fields.ignore_keys(*HEADER_FIELDS)
        display_nodes = fields.require_nonempty_list("displays")
        displays = parse_each(display_nodes, self._read_display, self._problems)
        return fields.warn_on_unknown_keys(displays, self._problems)

    def _read_display(self, node: YamlNode) -> Display:
        fields = MappingReader(node, "a display")
        display = Display(
            id=fields.require_text("id"),
            oid=fields.get_text("oid"),
            name=fields.require_text("name"),
            description=fields.require_text("description"),
            documents=self._metadata_reader.read_document_references(fields),
            results=parse_each(
                fields.require_nonempty_list("results"), self._read_result, self._problems
            ),
            at=node.location,
        )
        return fields.warn_on_unknown_keys(display, self._problems)

    def _read_result(self, node: YamlNode) -> AnalysisResult:
        fields = MappingReader(node, "an analysis result")
        fields.require_node("datasets")
        result = AnalysisResult(
            id=fields.require_text("id"),
            oid=fields.get_text("oid"),
            description=fields.require_text("description"),
            reason=fields.require_text("reason"),
            purpose=fields.require_text("purpose"),
            datasets=tuple(
                self._read_analysis_dataset(name, dataset_node)
                for name, dataset_node in fields.get_mapping("datasets").items()
            ),
            join=self._metadata_reader.read_comment(fields, "join"),
            documentation=self._metadata_reader.read_comment(fields, "documentation"),
            code=self._read_programming_code(fields),
            at=node.location,
        )
        return fields.warn_on_unknown_keys(result, self._problems)

    def _read_analysis_dataset(self, name: str, node: YamlNode) -> AnalysisDataset:
        fields = MappingReader(node, f"the analysis dataset {name}")
        conditions = self._metadata_reader.read_where_conditions(fields)
        variables = fields.get_text_list("variables")
        where_oid = fields.get_text("where_oid")
        dataset = AnalysisDataset(name, conditions, variables, where_oid, node.location)
        return fields.warn_on_unknown_keys(dataset, self._problems)

    def _read_programming_code(self, parent: MappingReader) -> ProgrammingCode | None:
        if parent.get_node("programming_code") is None:
            return None
        fields = parent.get_nested_reader("programming_code")
        code = ProgrammingCode(
            fields.get_text("context"),
            fields.get_text("code"),
            self._metadata_reader.read_document_references(fields),
        )
        return fields.warn_on_unknown_keys(code, self._problems)
