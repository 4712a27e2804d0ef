"""The results that the derivations of a variable can have."""

from collections.abc import Collection, Iterable, Iterator

from ..common.graph import find_reachable
from ..model import operations as op
from ..model.dataset import Dataset, RowTemplate, Variable
from ..model.formulas import MISSING, Column, Constant
from .result_types import convert_constant


def find_possible_results(
    dataset: Dataset, variable: Variable, resolved_names: Collection[str]
) -> list[op.Expression]:
    """Return the outcomes and handlers of `variable`.

    A copy of one of `resolved_names` that has the same type is replaced with its results.
    """
    results_by_name: dict[str, list[op.Expression]] = {}

    def collect_results(name: str) -> list[str]:
        """Store the results of the variable `name`, and return the variables it copies."""
        results_by_name[name] = []
        copied_names = []
        for result in _iter_direct_results(dataset, dataset.variables[name]):
            if (
                isinstance(result, Column)
                and result.name in resolved_names
                and dataset.variables[result.name].type == variable.type
            ):
                copied_names.append(result.name)
            else:
                results_by_name[name].append(result)
        return copied_names

    find_reachable([variable.name], collect_results)
    return [*results for results in results_by_name.values()]


def find_possible_texts(dataset: Dataset, variable: Variable) -> frozenset[str] | None:
    """Return every value of `variable` as text, with "" for missing, or None if unknown."""
    if dataset.unknown or any(template.unknown for template in dataset.templates):
        return None
    results = find_possible_results(dataset, variable, dataset.variables)
    if not results or not all(isinstance(result, Constant) for result in results):
        return None
    return frozenset(format_constant(result, variable.type) or "" for result in results)


def find_constant_text(
    dataset: Dataset, variable: Variable, templates: Iterable[RowTemplate] = ()
) -> str | None:
    """Return the constant that `variable` has on the rows of `templates`, or on all rows."""
    derivations = [template.get_derivation(variable) for template in templates or dataset.templates]
    texts = {
        format_constant(derivation.expression, variable.type)
        for derivation in derivations or [variable.derivation]
        if derivation
    }
    return texts.pop() if len(texts) == 1 else None


def format_constant(expression: op.Expression, variable_type: str) -> str | None:
    """Return the text of `expression` as a `variable_type` value, if it is a valid constant."""
    if not isinstance(expression, Constant):
        return None
    typed_constant = convert_constant(expression, variable_type)
    text_constant = typed_constant and convert_constant(typed_constant, "str")
    if text_constant is None or text_constant.value is None:
        return None
    return str(text_constant.value)


def _iter_direct_results(dataset: Dataset, variable: Variable) -> Iterator[op.Expression]:
    for derivation in dataset.get_distinct_derivations(variable):
        if derivation.unconvertible:
            yield derivation.unconvertible
        yield from _iter_results(derivation.expression)


def _iter_results(expression: op.Expression) -> Iterator[op.Expression]:
    """Yield the innermost outcomes of `expression`, and its handlers at every depth."""
    if not isinstance(expression, op.Operation):
        yield expression
        return
    yield from filter(None, expression.get_handlers())
    if isinstance(expression, op.BaselineFlag):
        yield from (Constant.from_value("Y"), MISSING)
    elif expression.result_type is op.ResultType.FROM_OUTCOMES:
        if expression.reads_other_rows:
            yield MISSING  # The row to read may not exist.
        for outcome in expression.get_outcomes():
            yield from _iter_results(outcome)
    else:
        yield expression
