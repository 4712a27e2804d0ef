"""Validation rules for the names, identifiers and domains of datasets."""

from ..finding_collector import FindingCollector
from ..model import Define, ItemGroupDef

_GENERAL_OBSERVATION_CLASSES = ("INTERVENTIONS", "EVENTS", "FINDINGS", "FINDINGS ABOUT")
_OBSERVATION_IDENTIFIERS = {"USUBJID", "POOLID", "APID", "SPDEVID"}


def check_domains(define: Define, collector: FindingCollector) -> None:
    names = {group.name for group in define.groups}
    for group in define.groups:
        _check_subject_identifier(group, collector)
        if define.model == "ADaM" and not group.name.startswith("AD"):
            message = f"the name of the analysis dataset {group.name} does not start with AD"
            collector.report_violation("MD0003", message, "rename it", group.dataset.at)
        if group.domain not in (None, group.name) and not group.dataset.is_supplemental:
            _check_split_dataset(group, names, collector)


def _check_subject_identifier(group: ItemGroupDef, collector: FindingCollector) -> None:
    """Check the one variable that the SDTM and ADaM models require in every version of a guide."""
    if group.name in ("DM", "ADSL"):
        is_identified = "USUBJID" in group.items
    else:
        is_observation = group.observation_class in _GENERAL_OBSERVATION_CLASSES
        is_identified = not (is_observation and _OBSERVATION_IDENTIFIERS.isdisjoint(group.items))
    if not is_identified:
        report_absent_variable(group, "USUBJID", "required", collector)


def report_absent_variable(
    group: ItemGroupDef, name: str, designation: str, collector: FindingCollector
) -> None:
    message = f"{group.name} lacks the {designation} variable {name}"
    fix = "derive it and add it to `output.columns`"
    collector.report_violation("MD0024", message, fix, group.dataset.at)


def _check_split_dataset(group: ItemGroupDef, names: set[str], collector: FindingCollector) -> None:
    name, domain, location = group.name, group.domain or "", group.location
    if not name.startswith(domain):
        message = f"{name} is split from the domain {domain}, but does not start with it"
        collector.report_violation("DD0050", message, "rename it, or correct the domain", location)
    if group.observation_class and group.observation_class not in _GENERAL_OBSERVATION_CLASSES:
        message = f"{name} is split from {domain}, but its class is {group.observation_class}"
        fix = "split only a domain of a general observation class"
        collector.report_violation("DD0114", message, fix, location)
    if domain in names:
        message = f"the document lists both {domain} and its split dataset {name}"
        collector.report_violation("DD0115", message, "list one or the other", location)
