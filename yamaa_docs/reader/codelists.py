"""The reader of codelist sources, which are inline or in separate files."""

from ..analysis.result_types import format_number
from ..common.problems import ProblemCollector
from ..model.terminology import Codelist, Dictionary, Term, Terminology
from .mapping_reader import HEADER_FIELDS, MappingReader, parse_each
from .yaml_nodes import YamlNode


def read_codelists(source: YamlNode, problems: ProblemCollector) -> dict[str, Codelist]:
    """Return the valid codelists of `source` by ID."""
    fields = MappingReader(source, "a codelist source")
    fields.ignore_keys(*HEADER_FIELDS)
    terminology = _read_terminology(fields, problems)
    fields.require_node("codelists")
    codelists: dict[str, Codelist] = {}
    nodes = fields.get_list("codelists")
    for codelist in parse_each(
        nodes, lambda node: _read_codelist(node, terminology, problems), problems
    ):
        if previous := codelists.get(codelist.id):
            message = f"the codelist {codelist.id} is already declared on line {previous.at.line}"
            problems.add_error(f"{message}; rename or remove one", codelist.at)
        codelists[codelist.id] = codelist
    return fields.warn_on_unknown_keys(codelists, problems)


def _read_terminology(parent: MappingReader, problems: ProblemCollector) -> Terminology | None:
    if parent.get_node("standard") is None:
        return None
    fields = parent.get_nested_reader("standard")
    terminology = Terminology(
        fields.require_text("name"),
        fields.require_text("publishing_set"),
        fields.require_text("version"),
    )
    return fields.warn_on_unknown_keys(terminology, problems)


def _read_dictionary(parent: MappingReader, problems: ProblemCollector) -> Dictionary | None:
    if parent.get_node("external") is None:
        return None
    fields = parent.get_nested_reader("external")
    dictionary = Dictionary(
        fields.require_text("dictionary"), fields.require_text("version"), fields.get_text("href")
    )
    return fields.warn_on_unknown_keys(dictionary, problems)


def _read_codelist(
    node: YamlNode, terminology: Terminology | None, problems: ProblemCollector
) -> Codelist:
    fields = MappingReader(node, "a codelist")
    data_type = fields.get_text("data_type") or "text"
    dictionary = _read_dictionary(fields, problems)
    codelist = Codelist(
        id=fields.require_text("id"),
        name=fields.require_text("name"),
        data_type=data_type,
        code=fields.get_text("alias"),
        extensible=fields.get_boolean("extensible", False),
        format_name=fields.get_text("format_name"),
        terms=parse_each(
            fields.get_list("items"), lambda item: _read_term(item, data_type, problems), problems
        ),
        dictionary=dictionary,
        terminology=terminology,
        at=node.location,
    )
    return fields.warn_on_unknown_keys(codelist, problems)


def _read_term(node: YamlNode, data_type: str, problems: ProblemCollector) -> Term:
    fields = MappingReader(node, "a codelist item")
    value = fields.require_node("value").value
    is_number = data_type != "text" and type(value) in (int, float)
    term = Term(
        value=format_number(value) if is_number else fields.require_text("value"),
        decode=fields.get_text("decode"),
        code=fields.get_text("alias"),
        extended=fields.get_boolean("extended", False),
        rank=fields.get_integer("rank"),
        order=fields.get_integer("order"),
        at=node.location,
        is_yaml_string=type(value) is str,
    )
    return fields.warn_on_unknown_keys(term, problems)
