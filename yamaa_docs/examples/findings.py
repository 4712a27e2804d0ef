"""Facts about a variable's `case` that its evaluated scenarios reveal."""

from collections.abc import Iterator
from itertools import pairwise

from ..analysis.result_types import list_outcomes
from ..model import formulas as tree
from ..model import operations as op
from ..model.base import walk_nodes
from .engine import Job
from .results import Value
from .scenarios import ScenarioBuilder
from .slices import Assignment, Content, InputValue, iter_branches
from .solver import Goal, Solver

_NON_CATEGORIES = (None, "", "N")
"""The conventional results of a flag whose input is missing."""


def iter_unreachable_paths(job: Job, builder: ScenarioBuilder) -> Iterator[tuple[int, ...]]:
    """Yield the branches that no scenario took, and that provably no other input takes."""
    name = job.slice.outputs[0]
    expression = job.slice.columns[name][1].expression
    if not isinstance(expression, op.Case):
        return
    taken = {*evaluation.branches for evaluation in job.evaluations.values()}
    for path, goals in iter_branches(expression):
        is_implicit = path[-1] == 0 and _get_branch_result(expression, path) == tree.MISSING
        if (name, path) not in taken and not is_implicit and _is_unsatisfiable(builder, goals):
            yield path


def _get_branch_result(expression: op.Expression, path: tuple[int, ...]) -> op.Expression:
    for number in path:
        assert isinstance(expression, op.Case)
        expression = expression.branches[number - 1].then if number else expression.otherwise
    return expression


def _is_unsatisfiable(builder: ScenarioBuilder, goals: list[Goal]) -> bool:
    """Return True only if no inputs meet `goals`, by trying one value of each equivalence class.

    A goal that does more than compare inputs with constants is omitted, which adds solutions.
    """
    goals = [goal for goal in goals if all(map(_is_decidable, walk_nodes(goal[0])))]
    nodes = [*walk_nodes(condition) for condition, _ in goals]
    constants = [node.value for node in nodes if isinstance(node, tree.Constant)]
    numbers = sorted({value for value in constants if isinstance(value, int | float)})
    texts = [value for value in constants if isinstance(value, str)]

    def list_values(name: str, _values: Assignment) -> list[Content]:
        if builder.get_profile(name).type not in tree.NUMERIC:
            return [None, *texts, "".join(texts) + "?"]
        midpoints = [(low + high) / 2 for low, high in pairwise(numbers)]
        values = [0, *midpoints, *[*(n - 1, n, n + 1) for n in numbers]]
        if builder.get_profile(name).declared_type == "int":
            values = [*(value // 1, value // 1 + 1) for value in values]
        return [None, *dict.fromkeys(values)]

    solver = Solver(builder.slice, list_values)
    return solver.solve_goals(goals) is None and solver.is_exhaustive


def _is_decidable(node: object) -> bool:
    match node:
        case tree.Comparison(symbol, InputValue(), tree.Constant(type=value_type)):
            return value_type in tree.NUMERIC or (value_type == "str" and symbol in ("=", "<>"))
        case tree.OneOf(InputValue(), values):
            return all(isinstance(v, tree.Constant) and v.type not in tree.TEMPORAL for v in values)
        case tree.InRange(InputValue(), tree.Constant(type=value_type), tree.Constant()):
            return value_type in tree.NUMERIC
        case tree.IsMissing(InputValue()) | InputValue() | tree.Constant():
            return True
    return isinstance(node, tree.AllOf | tree.AnyOf | tree.Not | tree.BooleanLiteral)


def iter_missing_input_categories(job: Job) -> Iterator[tuple[str, Value]]:
    """Yield each input whose absence falls through to a constant that present values also give."""
    rule_slice = job.slice
    name = rule_slice.get_root_column()
    expression = rule_slice.columns[name][1].expression if name else None
    if not isinstance(expression, op.Case):
        return
    if not all(isinstance(outcome, tree.Constant) for outcome in list_outcomes(expression)):
        return
    tests = tuple(node for node in walk_nodes(expression) if isinstance(node, tree.IsMissing))
    handled_names = {value.name for value in rule_slice.find_inputs(tests)}
    present_outcomes = {
        job.evaluations[index].outcome
        for index, scenario in enumerate(job.scenarios)
        if None not in scenario.values.values()
    }
    for index, scenario in enumerate(job.scenarios):
        input_name = scenario.varied_input
        if not input_name or input_name in handled_names or scenario.values[input_name] is not None:
            continue
        outcome, branches, _ = job.evaluations[index]
        is_default = any(column == name and path[-1] == 0 for column, path in branches)
        is_decisive = outcome != job.evaluations[scenario.anchor].outcome
        is_category = is_default and outcome.values[0].content not in _NON_CATEGORIES
        if is_category and is_decisive and outcome in present_outcomes:
            handled_names.add(input_name)
            yield rule_slice.inputs[input_name].label, outcome.values[0]
