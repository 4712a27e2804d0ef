"""The reader of project function signatures. The implementations are outside the specs."""

from ..analysis.result_types import convert_constant
from ..common.problems import ProblemCollector
from ..model.project import Function, Parameter
from .mapping_reader import HEADER_FIELDS, MappingReader
from .yaml_nodes import YamlNode


def read_function(node: YamlNode, problems: ProblemCollector) -> Function:
    fields = MappingReader(node, "a function")
    fields.ignore_keys(*HEADER_FIELDS, "tests", "comparison_decimals")
    function = Function(
        name=fields.require_text("name"),
        description=fields.require_text("description"),
        parameters=tuple(_read_parameter(item, problems) for item in fields.get_list("params")),
        returns=fields.require_text("returns"),
        may_return_missing=fields.get_boolean("may_return_missing", False),
        implementations=frozendict(fields.get_text_mapping("implementations")),
    )
    return fields.warn_on_unknown_keys(function, problems)


def _read_parameter(node: YamlNode, problems: ProblemCollector) -> Parameter:
    fields = MappingReader(node, "a parameter")
    fields.ignore_keys("required")
    parameter_type = fields.get_text("type")
    default = fields.get_handler("default")
    if default and parameter_type in ("date", "datetime", "time"):
        default = convert_constant(default, parameter_type) or default
    name = fields.require_text("name")
    parameter = Parameter(name, default, fields.get_boolean("accepts_missing", False))
    return fields.warn_on_unknown_keys(parameter, problems)
