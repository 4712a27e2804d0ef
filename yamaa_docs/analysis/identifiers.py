"""The constants in the rules of STUDYID and USUBJID, which identify a study."""

from collections.abc import Iterable, Iterator

from ..model.dataset import Dataset
from ..model.formulas import Constant
from ..model.operations import Expression, TextTemplate


def list_studyid_values(datasets: Iterable[Dataset]) -> tuple[str, ...]:
    values = {
        str(expression.value)
        for expression in _iterate_expressions(datasets, "STUDYID")
        if type(expression) is Constant and expression.value
    }
    return tuple(sorted(values))


def list_usubjid_prefixes(datasets: Iterable[Dataset]) -> tuple[str, ...]:
    prefixes = set()
    for expression in _iterate_expressions(datasets, "USUBJID"):
        match expression:
            case TextTemplate(parts=[str(prefix), *_]):
                prefixes.add(prefix)
    return tuple(sorted(prefixes))


def _iterate_expressions(datasets: Iterable[Dataset], variable_name: str) -> Iterator[Expression]:
    for dataset in datasets:
        if variable := dataset.variables.get(variable_name):
            for _, derivation in dataset.get_derivations(variable):
                if derivation:
                    yield derivation.expression
