"""Validation of a document against the supplied standards, and a record of what they omit."""

from ...model.study import Study
from ...standards.catalog import StandardCatalog, get_guide_version
from ..finding_collector import FindingCollector
from ..model import Define
from .guides import check_guide_conformance
from .terminology import check_terminology_conformance


def check_conformance(
    define: Define, study: Study, catalog: StandardCatalog, collector: FindingCollector
) -> list[str]:
    """Report to `collector` where `define` departs from `catalog`.

    Return a sentence for each part that was not checked, or was checked against another version.
    """
    return [
        *_check_datasets(define, study, catalog, collector),
        *_check_codelists(define, catalog, collector),
    ]


def _check_datasets(
    define: Define, study: Study, catalog: StandardCatalog, collector: FindingCollector
) -> list[str]:
    if not catalog.has_guide(define.model):
        return [f"Conformance to the {define.model} guide was not checked: `standards` has none."]
    notes, unchecked_names = [], []
    for group in define.groups:
        if not (guide := catalog.match_dataset(study, group.dataset)):
            unchecked_names.append(group.name)
            continue
        check_guide_conformance(group, guide, catalog, collector)
        version, declared = get_guide_version(guide.definition), group.standard
        title = guide.definition.guide_title
        if declared and declared.name in title and version not in (None, declared.version):
            notes.append(f"The project cites {declared.name} {declared.version}, not {title}.")
    if unchecked_names:
        names = ", ".join(unchecked_names)
        notes.append(f"Not checked, because no supplied guide defines them: {names}.")
    return notes


def _check_codelists(
    define: Define, catalog: StandardCatalog, collector: FindingCollector
) -> list[str]:
    if not catalog.has_terminology:
        return ["Conformance to controlled terminology was not checked: `standards` has none."]
    notes, unchecked_names = [], []
    for codelist in (definition.declared for definition in define.codelists):
        if not codelist.code or codelist.dictionary:
            continue
        cited = codelist.terminology
        if not (published := catalog.find_codelist(codelist.code, cited)):
            unchecked_names.append(f"{codelist.id} ({codelist.code})")
            continue
        check_terminology_conformance(codelist, published, collector)
        if cited and published.release not in (None, cited.version):
            notes.append(
                f"The project cites {cited.publishing_set} terminology of {cited.version}, "
                f"but {published.file.name} is of {published.release}."
            )
    if unchecked_names:
        names = ", ".join(unchecked_names)
        notes.append(f"Not checked, because no supplied terminology has their NCI code: {names}.")
    return notes
