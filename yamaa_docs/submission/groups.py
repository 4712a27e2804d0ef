"""Construction of the definition of a dataset."""

from pathlib import PurePath

from ..common.problems import Location
from ..model.dataset import Dataset
from ..model.project import ProjectSection
from . import vocabulary
from .domains import DomainResolver, get_domain
from .finding_collector import FindingCollector, suggest_fix
from .model import ItemDef, ItemGroupDef, Leaf, StandardDef
from .registry import DefinitionRegistry

_SUBJECT_IDENTIFIERS = {"USUBJID", "SUBJID", "POOLID", "APID"}
_SUBJECT_LEVEL_KEYS = {"STUDYID", "DOMAIN", "SITEID", *_SUBJECT_IDENTIFIERS}


def build_item_group(
    dataset: Dataset,
    items: dict[str, ItemDef],
    guides: tuple[StandardDef, ...],
    domains: DomainResolver,
    registry: DefinitionRegistry,
) -> ItemGroupDef:
    name, metadata, collector = dataset.name, dataset.metadata, registry.collector
    location = metadata.at or dataset.at
    classes = vocabulary.CLASSES[dataset.model]
    observation_class = collector.validate_choice(
        metadata.observation_class, classes, "DD0055", f"the class of {name}", location
    )
    subclass = collector.validate_choice(
        metadata.subclass, vocabulary.SUBCLASSES, None, f"the subclass of {name}", location
    )
    if registry.is_2_0 or not observation_class:
        subclass = None
    domain = get_domain(dataset)
    domain_description = None if metadata.reproduced else domains.find_description(dataset)
    is_split = domain not in (None, name) and not dataset.is_supplemental
    if is_split and not (domain_description or metadata.reproduced):
        message = f"{name} is split from the domain {domain}, which has no description"
        fix = f"bind DOMAIN to a codelist that decodes {domain}"
        collector.report_missing("DD0063", message, fix, location)
    return ItemGroupDef(
        oid=registry.allocate_oid(f"IG.{name}", None, location),
        name=name,
        sas_name=name if vocabulary.DATASET_NAME_PATTERN.fullmatch(name) else None,
        domain=domain,
        domain_description=domain_description,
        purpose="Analysis" if dataset.model == "ADaM" else "Tabulation",
        label=metadata.label,
        observation_class=observation_class,
        subclass=subclass,
        structure=metadata.structure or f"One record per {', '.join(dataset.keys)}",
        is_repeating=_is_repeating(dataset),
        is_reference_data=_is_reference_data(dataset),
        has_no_data=metadata.has_no_data and not registry.is_2_0,
        is_non_standard=metadata.non_standard and not registry.is_2_0,
        standard=_find_guide(dataset, guides, collector, location),
        comment=registry.build_comment(metadata.comment, name, location),
        leaf=_build_dataset_leaf(dataset, registry, location),
        items=items,
        dataset=dataset,
        location=location,
    )


def _is_reference_data(dataset: Dataset) -> bool:
    metadata = dataset.metadata
    is_trial_design = metadata.observation_class == "TRIAL DESIGN"
    return metadata.reference_data or (is_trial_design and not metadata.reproduced)


def _is_repeating(dataset: Dataset) -> bool:
    """Return the declared `repeating`, or whether the keys allow several records per subject."""
    if dataset.metadata.repeating is not None:
        return dataset.metadata.repeating
    has_subjects = not _SUBJECT_IDENTIFIERS.isdisjoint(dataset.output.columns)
    return (
        has_subjects
        and not _is_reference_data(dataset)
        and not _SUBJECT_LEVEL_KEYS.issuperset(dataset.keys)
    )


def _find_guide(
    dataset: Dataset,
    guides: tuple[StandardDef, ...],
    collector: FindingCollector,
    location: Location,
) -> StandardDef | None:
    """Return the guide that `dataset` names or, by default, the first of `guides`."""
    if dataset.metadata.non_standard:
        return None
    guide_name = dataset.metadata.standard
    for guide in guides:
        if guide_name in (None, guide.name):
            return guide
    if guide_name:
        message = f"{dataset.name} follows the guide {guide_name}, which is not declared"
        default_fix = "add it to the section's `standards` in the project file"
        fix = suggest_fix(guide_name, [guide.name for guide in guides], default_fix)
        collector.report_missing("DD0122", message, fix, location)
    return None


def _build_dataset_leaf(
    dataset: Dataset, registry: DefinitionRegistry, location: Location
) -> Leaf | None:
    link = _get_dataset_link(dataset, registry.section)
    if not link:
        return None
    return registry.build_leaf(dataset.name, link, PurePath(link).name, "dataset", location)


def _get_dataset_link(dataset: Dataset, section: ProjectSection) -> str | None:
    """Return the path of the file of `dataset` relative to define.xml, or None if it has none."""
    if dataset.metadata.reproduced:
        return dataset.metadata.artifact
    if section.transport:
        extension = vocabulary.TRANSPORT_EXTENSIONS.get(section.transport)
        if extension is None or dataset.metadata.has_no_data:
            return None
        return f"{dataset.name.lower()}.{extension}"
    path = dataset.output.file.path
    if section.define_file and path.is_relative_to(section.define_file.parent):
        return path.relative_to(section.define_file.parent).as_posix()
    return path.name
