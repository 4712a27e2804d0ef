"""Lookup of the supplied standards that apply to a dataset or a codelist."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from ..model.dataset import Dataset
from ..model.study import Study
from ..model.terminology import Terminology
from .model import GuideDataset, GuideVariable, PublishedCodelist, StandardContent
from .name_patterns import VariableMatch, match_variable

_SUBJECT_LEVEL = "SUBJECT LEVEL ANALYSIS DATASET"
_BASIC, _OCCURRENCE = "BASIC DATA STRUCTURE", "OCCURRENCE DATA STRUCTURE"
_STRUCTURE_CLASSES = frozendict(
    {
        "ADSL": (_SUBJECT_LEVEL, ""),
        "BDS": (_BASIC, ""),
        "OCCDS": (_OCCURRENCE, ""),
        "TTE": (_BASIC, "TIME TO EVENT"),
        "AE": (_OCCURRENCE, "ADVERSE EVENT"),
        f"{_BASIC} TIME TO EVENT": (_BASIC, "TIME TO EVENT"),
        f"{_OCCURRENCE} ADVERSE EVENT": (_OCCURRENCE, "ADVERSE EVENT"),
    }
)
"""The class and subclass for the name of a data structure, where the name is not the class."""
_VERSION = re.compile(r"[0-9]+(?:[.,-][0-9]+)+")


class GuideMatch(NamedTuple):
    """The guide's definition of one dataset."""

    definition: GuideDataset
    variables: dict[str, VariableMatch]
    """By name, for each output variable that the guide defines."""


class StandardCatalog:
    def __init__(self, contents: Iterable[StandardContent] = ()) -> None:
        self._codelists: dict[str, list[PublishedCodelist]] = {}
        datasets: list[GuideDataset] = []
        for content in contents:
            datasets += content.datasets
            for codelist in content.codelists:
                self._codelists.setdefault(codelist.code, []).append(codelist)
        self._datasets = [
            _complete_dataset(dataset, datasets) for dataset in datasets if dataset.variables
        ]

    @property
    def has_terminology(self) -> bool:
        return bool(self._codelists)

    def has_guide(self, model: str) -> bool:
        return any(_applies_to_model(dataset, model) for dataset in self._datasets)

    def find_codelist(self, code: str, terminology: Terminology | None) -> PublishedCodelist | None:
        """Return the codelist `code` from the files closest to the release `terminology`.

        Files that are equally close are merged, so that a term of any of them is valid.
        """
        candidates = self._codelists.get(code, [])
        if terminology:
            publishing_set = terminology.publishing_set.upper()
            candidates = _prefer(
                candidates, [each.publishing_set in (publishing_set, None) for each in candidates]
            )
            candidates = _prefer(
                candidates, [each.release == terminology.version for each in candidates]
            )
        if len(candidates) <= 1:
            return next(iter(candidates), None)
        return candidates[0]._replace(term_codes={**each.term_codes for each in candidates})

    def match_dataset(self, study: Study, dataset: Dataset) -> GuideMatch | None:
        """Return the guide's definition of `dataset`, or None if no supplied guide has one."""
        if not self._datasets or dataset.metadata.non_standard:
            return None
        candidates = [each for each in self._datasets if _applies_to_model(each, dataset.model)]
        section = study.project.sections.get(dataset.model)
        versions = {guide.version for guide in section.guides} if section else set()

        def select_definition(definitions: list[GuideDataset]) -> GuideDataset | None:
            is_declared = [get_guide_version(each) in versions for each in definitions]
            return next(iter(_prefer(definitions, is_declared)), None)

        if dataset.model != "ADaM":
            for name in _list_domain_names(dataset):
                if definition := select_definition([d for d in candidates if d.name == name]):
                    return GuideMatch(definition, _match_variables(dataset, definition.variables))
            return None
        metadata = dataset.metadata
        default_class = _SUBJECT_LEVEL if dataset.name == "ADSL" else ""
        class_name = default_class or normalize_class(metadata.observation_class or "")
        definitions = [
            select_definition([d for d in candidates if (d.observation_class, d.subclass) == key])
            for key in ((class_name, normalize_class(metadata.subclass or "")), (class_name, ""))
        ]
        if not (structures := list(filter(None, definitions))):
            return None
        # The definition of a subclass overrides that of its class.
        variables = {each.name: each for parent in structures[::-1] for each in parent.variables}
        definition = structures[0]._replace(variables=tuple(variables.values()))
        return GuideMatch(definition, _match_variables(dataset, definition.variables))


def get_guide_version(dataset: GuideDataset) -> str | None:
    """Return "3.4" for a dataset of the guide "SDTMIG v3.4"."""
    match = _VERSION.search(dataset.guide_title)
    return re.sub("[,-]", ".", match[0]) if match else None


def normalize_class(text: str) -> str:
    """Return `text` in upper case without hyphens: a guide writes "Special-Purpose"."""
    return " ".join(text.upper().replace("-", " ").split())


def _prefer[T](candidates: list[T], is_preferred: list[bool]) -> list[T]:
    """Return the preferred `candidates`, or all if none is preferred."""
    return [each for each, flag in zip(candidates, is_preferred, strict=True) if flag] or candidates


def _complete_dataset(dataset: GuideDataset, datasets: list[GuideDataset]) -> GuideDataset:
    """Return `dataset` with the label and class from its row in a table of datasets."""
    key = (dataset.guide_title, dataset.name)
    rows = [dataset, *(each for each in datasets if (each.guide_title, each.name) == key)]
    label = next((row.label for row in rows if row.label), "")
    classified = next((row for row in rows if row.observation_class), dataset)
    class_name, subclass = map(normalize_class, (classified.observation_class, classified.subclass))
    if dataset.is_analysis:
        name = normalize_class(dataset.name)
        class_name, subclass = _STRUCTURE_CLASSES.get(name, (class_name or name, subclass))
    return dataset._replace(label=label, observation_class=class_name, subclass=subclass)


def _applies_to_model(dataset: GuideDataset, model: str) -> bool:
    """A tabulation guide whose title names neither model applies to both."""
    if dataset.is_analysis or model == "ADaM":
        return dataset.is_analysis and model == "ADaM"
    other_model = "SEND" if model == "SDTM" else "SDTM"
    return other_model not in dataset.guide_title.upper()


def _list_domain_names(dataset: Dataset) -> list[str]:
    """Return the names under which a guide may define `dataset`, the most specific first."""
    if dataset.is_supplemental:
        return ["SUPPQUAL", "SUPP--"]
    if dataset.metadata.domain:
        return [dataset.name, dataset.metadata.domain]
    # A split dataset has the variables of its domain, such as QSSEQ in QSPH.
    prefix = dataset.name[:2]
    return [dataset.name, prefix] if f"{prefix}SEQ" in dataset.output.columns else [dataset.name]


def _match_variables(
    dataset: Dataset, variables: tuple[GuideVariable, ...]
) -> dict[str, VariableMatch]:
    matches = (
        (variable.name, match_variable(variable.name, variable.label or "", variables))
        for variable in dataset.delivered
    )
    return {name: match for name, match in matches if match}
