"""A call of a project function, whose code is outside the spec."""

from ...model import operations as op
from ...model.formulas import MISSING, Constant
from ...model.project import Function
from ...prose.tree import THE, InlineContent, LinkSpan, join_with_conjunction
from ..context import RenderContext
from ..phrases import Phrase
from ..terms import STOPS_THE_RUN


def describe_function_call(call: op.FunctionCall, context: RenderContext) -> Phrase:
    operand_context = context.enter_operand()
    values = dict(call.arguments)
    arguments: list[InlineContent] = []
    notes: list[InlineContent] = []
    for name, value in call.arguments:
        phrase = operand_context.describe_expression(value)
        arguments.append(t"{name} = {phrase.content}")
        notes += [t"for {name}: {remark}" for remark in phrase.notes if remark]
    if function := context.analysis.study.project.functions.get(call.name):
        for parameter in function.parameters:
            if parameter.name not in values and parameter.default:
                values[parameter.name] = parameter.default
                default = operand_context.describe_result(parameter.default)
                arguments.append(t"{parameter.name} = {default} (the default)")
        notes += _describe_declaration(function, values)
    else:
        notes.append("no project file here declares that function, so what it does is not known")
    function_name, argument_list = LinkSpan(call.name, None), join_with_conjunction(arguments)
    argument_clause = argument_list and t", with {argument_list}"
    return Phrase(t"{THE} result of project function {function_name}{argument_clause}", notes)


def _describe_declaration(
    function: Function, values: dict[str, op.Expression]
) -> list[InlineContent]:
    """Return the notes on `function`, when it is called with `values`."""
    notes: list[InlineContent] = [t"its description: {' '.join(function.description.split())}"]
    nullable_names = [
        parameter.name
        for parameter in function.parameters
        if not parameter.accepts_missing and _may_be_missing(values.get(parameter.name))
    ]
    if names := join_with_conjunction(nullable_names, "or"):
        notes.append(t"missing, without a call, if {names} is missing")
    if not function.may_return_missing:
        notes.append(t"a missing result of the call {STOPS_THE_RUN}")
    return notes


def _may_be_missing(value: op.Expression | None) -> bool:
    return value == MISSING or not isinstance(value, Constant)
