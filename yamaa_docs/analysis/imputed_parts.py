"""The codes that the date imputation flag of a value can have."""

from ..common.graph import find_reachable
from ..model import operations as op
from ..model.dataset import Dataset
from ..model.formulas import TEMPORAL, Column, Constant, Field, Reference


def find_date_flag_codes(dataset: Dataset, source: Reference) -> list[str] | None:
    """Return the possible codes among D, M and Y for `source`, or None if they are unknown."""
    if dataset.unknown or any(template.unknown for template in dataset.templates):
        return None
    expressions: list[op.Expression] = []

    def collect_expressions(root: op.Expression) -> list[Column]:
        """Store the innermost results of `root`, and return the variables that it copies."""
        if isinstance(root, Column):
            return [root]
        if isinstance(root, op.DatePart):
            return collect_expressions(root.source) if root.source.type in TEMPORAL else []
        if isinstance(root, op.Operation) and root.result_type is op.ResultType.FROM_OUTCOMES:
            return [*collect_expressions(outcome) for outcome in root.get_outcomes()]
        expressions.append(root)
        return []

    def list_copied_variables(column: Column) -> list[Column]:
        variable = dataset.variables[column.name]
        derivations = dataset.get_distinct_derivations(variable) if variable.type != "str" else ()
        return [*collect_expressions(derivation.expression) for derivation in derivations]

    find_reachable(collect_expressions(source), list_copied_variables)
    codes: set[str] = set()
    for expression in expressions:
        is_input_field = isinstance(expression, Field) and expression.source in dataset.inputs
        if isinstance(expression, op.Impute) and expression.source.type not in TEMPORAL:
            codes.update(_list_impute_codes(expression))
        elif not (is_input_field or isinstance(expression, Constant)):
            return None
    return sorted(codes)


def _list_impute_codes(impute: op.Impute) -> list[str]:
    causes = {"D": impute.day, "M": impute.day and impute.month, "Y": impute.fallback}
    return [code for code, cause in causes.items() if cause]
