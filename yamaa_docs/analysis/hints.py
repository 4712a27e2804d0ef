"""Heuristic findings for a reviewer. They never fail a build."""

from collections.abc import Iterator

from ..common.problems import Problem
from ..model import operations as op
from ..model.dataset import Dataset, Variable
from ..model.formulas import MISSING
from ..model.study import Study
from .authored_methods import find_method_conflict
from .possible_results import find_possible_results, format_constant


def find_hints(study: Study) -> list[Problem]:
    """Return the hints for the output variables of all datasets of `study`."""
    return [*_HintFinder(study, dataset).find_hints() for dataset in study.datasets.values()]


class _HintFinder:
    def __init__(self, study: Study, dataset: Dataset) -> None:
        self._study = study
        self._dataset = dataset

    def find_hints(self) -> Iterator[Problem]:
        for variable in self._dataset.delivered:
            name = f"{self._dataset.name}.{variable.name}"
            method = variable.metadata.method
            if method and (
                conflict := find_method_conflict(self._study, self._dataset, variable, method)
            ):
                yield Problem("hint", f"the method of {name} {conflict}", method.at)
            results = find_possible_results(
                self._dataset, variable, self._dataset.working_variables
            )
            if all(result == MISSING for result in results):
                yield Problem("hint", f"{name} is always missing", variable.at)
            if unlisted_values := self._find_values_outside_codelist(variable, results):
                message = f"{name} can be {', '.join(unlisted_values)}, which its codelist"
                yield Problem("hint", f"{message} {variable.metadata.codelist} lacks", variable.at)

    def _find_values_outside_codelist(
        self, variable: Variable, results: list[op.Expression]
    ) -> list[str]:
        """Return the constants in `results` that the codelist of `variable` lacks, quoted."""
        codelist = self._study.project.codelists.get(variable.metadata.codelist or "")
        is_overridden = any(entry.metadata.codelist for entry in variable.value_level)
        if codelist is None or not codelist.terms or is_overridden:
            return []
        texts = dict.fromkeys(format_constant(result, variable.type) for result in results)
        return [f'"{text}"' for text in texts if text is not None and text not in codelist.decodes]
