"""The reader of a project file, its parents, and its codelist, function and results files."""

from copy import replace
from pathlib import Path

from ..common.problems import ProblemCollector
from ..model.project import Document, Guide, Identity, Project, ProjectSection
from ..model.study import MODELS
from ..model.terminology import Codelist
from .analysis_results import AnalysisResultsReader
from .codelists import read_codelists
from .dialects.base import SECTION_KEYS
from .functions import read_function
from .layers import load_layers
from .mapping_reader import HEADER_FIELDS, MappingReader, parse_each, parse_optional
from .merging import merge_layers
from .yaml_loader import YamlLoader, resolve_linked_path
from .yaml_nodes import YamlNode

_MERGED_FIELDS = ("study", "environments", *SECTION_KEYS)


def read_project(loader: YamlLoader, path: Path, problems: ProblemCollector) -> Project | None:
    """Return the valid content of the project, so that its specs can be checked despite errors."""
    return parse_optional(path, _ProjectReader(loader, problems).read_file, problems)


class _ProjectReader:
    def __init__(self, loader: YamlLoader, problems: ProblemCollector) -> None:
        self._loader = loader
        self._problems = problems
        self._loaded_paths: list[Path] = []

    def read_file(self, path: Path) -> Project:
        problems = self._problems
        layers, dialect = load_layers(self._loader, path, "project", None)
        self._loaded_paths += [layer.file for layer in layers]
        merged_tree = merge_layers(layers, _MERGED_FIELDS)
        tree, function_nodes = dialect.lower_project(merged_tree, self._load_link)
        fields = MappingReader(tree, "the project")
        fields.ignore_keys(*HEADER_FIELDS, "environments")
        function_nodes += parse_each(fields.get_list("functions"), self._load_link, problems)
        functions = parse_each(function_nodes, lambda node: read_function(node, problems), problems)
        codelists: dict[str, Codelist] = {}
        for source in parse_each(fields.get_list("codelists"), self._load_codelists, problems):
            codelists |= source
        models = [model for model in MODELS if fields.get_node(model.lower())]
        sections = parse_each(models, lambda model: self._read_section(fields, model), problems)
        project = Project(
            study=self._read_identity(fields, "study"),
            sections={section.model: section for section in sections},
            codelists=codelists,
            functions={function.name: function for function in functions},
            file=path,
            files=tuple(dict.fromkeys(self._loaded_paths)),
        )
        return fields.warn_on_unknown_keys(project, problems)

    def _load_link(self, node: YamlNode) -> YamlNode:
        """Return the file that the path `node` names, or `node` if it is an inline mapping."""
        if type(node.value) is dict:
            return node
        path = resolve_linked_path(node)
        self._loaded_paths.append(path)
        return self._loader.load_tree(path, node.location)

    def _load_codelists(self, node: YamlNode) -> dict[str, Codelist]:
        return read_codelists(self._load_link(node), self._problems)

    def _read_identity(self, parent: MappingReader, key: str) -> Identity:
        if parent.get_node(key) is None:
            return Identity()
        fields = parent.get_nested_reader(key)
        identity = Identity(*map(fields.get_text, ("id", "name", "description", "protocol_name")))
        if key == "metadata_version":
            identity = replace(identity, oid=fields.get_text("oid"))
        return fields.warn_on_unknown_keys(identity, self._problems)

    def _read_section(self, parent: MappingReader, model: str) -> ProjectSection:
        problems = self._problems
        fields = parent.get_nested_reader(model.lower())
        defaults = ProjectSection(model)
        spec_links = fields.get_list("specs")
        define_link = fields.get_node("define")
        results_reader = AnalysisResultsReader(problems)
        results_sources = parse_each(fields.get_list("analysis_results"), self._load_link, problems)
        section = ProjectSection(
            model=model,
            guides=parse_each(fields.get_list("standards"), self._read_guide, problems),
            documents=parse_each(fields.get_list("documents"), self._read_document, problems),
            displays=sum(parse_each(results_sources, results_reader.read_displays, problems), ()),
            context=fields.get_text("context") or defaults.context,
            define_version=fields.get_text("define_version") or defaults.define_version,
            transport=fields.get_text("transport"),
            file_oid=fields.get_text("file_oid"),
            study_oid=fields.get_text("study_oid"),
            metadata_version=self._read_identity(fields, "metadata_version"),
            originator=fields.get_text("originator"),
            source_system=fields.get_text("source_system"),
            source_system_version=fields.get_text("source_system_version"),
            stylesheet=fields.get_text("stylesheet"),
            language=fields.get_text("xml_lang") or defaults.language,
            language_scope=fields.get_text("xml_lang_scope") or defaults.language_scope,
            specs={resolve_linked_path(link): link.location for link in spec_links},
            define_file=resolve_linked_path(define_link) if define_link else None,
            at=fields.node.location,
        )
        return fields.warn_on_unknown_keys(section, problems)

    def _read_guide(self, node: YamlNode) -> Guide:
        fields = MappingReader(node, "a standard")
        name, version, status = map(fields.require_text, ("name", "version", "status"))
        guide = Guide(name, version, status, node.location)
        return fields.warn_on_unknown_keys(guide, self._problems)

    def _read_document(self, node: YamlNode) -> Document:
        fields = MappingReader(node, "a document")
        identifier, kind, link, title = map(fields.require_text, ("id", "kind", "link", "title"))
        document = Document(identifier, kind, link, title, node.location)
        return fields.warn_on_unknown_keys(document, self._problems)
