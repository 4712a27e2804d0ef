"""Resolution of the domain of a tabulation dataset, and of that domain's description."""

import re
from collections.abc import Sequence

from ..analysis.possible_results import find_constant_text
from ..model.dataset import Dataset
from ..model.terminology import Codelist

_LABEL_SEPARATOR = re.compile(r"\s*[,:(]|\s+-\s")


class DomainResolver:
    def __init__(self, datasets: Sequence[Dataset], codelists: dict[str, Codelist]) -> None:
        self._codelists = codelists
        self._members: dict[str | None, list[Dataset]] = {}
        for dataset in datasets:
            if not dataset.is_supplemental:
                self._members.setdefault(get_domain(dataset), []).append(dataset)

    def find_description(self, dataset: Dataset) -> str | None:
        """Return the label of the domain of `dataset`, if that is not the dataset itself.

        It is the label of the dataset with the domain's name, the decode of DOMAIN, or the first
        part that the labels of several split datasets share.
        """
        domain = get_domain(dataset)
        if domain is None or domain == dataset.name:
            return None
        members = self._members.get(domain, [])
        for member in members:
            if member.name == domain:
                return member.metadata.label
        for member in members:
            variable = member.variables.get("DOMAIN")
            codelist = variable and self._codelists.get(variable.metadata.codelist or "")
            if codelist and (decode := codelist.decodes.get(domain)):
                return decode
        prefixes = {_LABEL_SEPARATOR.split(member.metadata.label or "")[0] for member in members}
        if len(members) > 1 and len(prefixes) == 1:
            return prefixes.pop() or None
        return None


def get_domain(dataset: Dataset) -> str | None:
    """Return the declared domain, the constant DOMAIN or RDOMAIN, or the name of `dataset`."""
    if dataset.model == "ADaM":
        return None
    if dataset.metadata.domain or dataset.metadata.reproduced:
        return dataset.metadata.domain or dataset.name
    variable = dataset.variables.get("RDOMAIN" if dataset.is_supplemental else "DOMAIN")
    constant = find_constant_text(dataset, variable) if variable else None
    return constant or dataset.name
