"""Construction of the submission model of one section from the specs of a study."""

from copy import replace

from ..common.problems import Location
from ..common.version import VERSION
from ..describe.dataset_describer import DatasetDescriber, get_describer
from ..model.dataset import Dataset
from ..model.metadata import MethodSource
from ..model.project import DEFAULT_DEFINE_VERSION, Identity, ProjectSection
from ..model.study import Study
from . import vocabulary
from .codelists import CodelistBuilder
from .domains import DomainResolver
from .expected_columns import build_expected_columns
from .finding_collector import FindingCollector
from .groups import build_item_group
from .items import ItemBuilder
from .model import Define, SourceSystem, StandardDef
from .registry import DefinitionRegistry
from .results import build_result_displays
from .rules import check_rules
from .text_lengths import TextLengthCache, TextLengths

_NOT_SPECIFIED = "Not specified"
"""The placeholder for undeclared text that the schema requires."""


def build_define(
    study: Study,
    model: str,
    length_cache: TextLengthCache | None = None,
    method_source: MethodSource = "authored",
) -> Define:
    """Return the validated definitions of the datasets of `study` that belong to `model`.

    Pass the same `length_cache` to successive builds to avoid rereading unchanged data files.
    """
    project, datasets = study.project, study.get_model_datasets(model)
    collector = FindingCollector()
    section = project.sections.get(model) or ProjectSection(model)
    project_location = project.file and Location(project.file)
    location = section.at or project_location or datasets[0].at
    version = _validate_version(section, collector, location)
    section = _validate_section(section, collector, location)
    registry = DefinitionRegistry(section, version == vocabulary.VERSION_2_0, collector)
    guides = _build_guides(registry, location)
    codelist_builder = CodelistBuilder(project.codelists, registry)
    item_builders = [
        ItemBuilder(
            _select_describer(study, dataset),
            registry,
            codelist_builder,
            method_source,
        )
        for dataset in datasets
    ]
    for rejection in (*dataset.rejections for dataset in datasets):
        message = f"yamaa refuses a rule, so the dataset cannot be built: {rejection.cause}"
        collector.report_missing(None, message, rejection.fix, rejection.at)
    text_lengths = TextLengths(length_cache or TextLengthCache(), collector)
    for builder in item_builders:
        metadata = builder.dataset.metadata
        if section.transport and not (metadata.has_no_data or metadata.reproduced):
            expected_columns = build_expected_columns(builder.dataset, project.codelists)
            text_lengths.measure_dataset(
                builder.dataset, expected_columns, builder.get_length_queries()
            )
    groups = {}
    domains = DomainResolver(datasets, project.codelists)
    for builder in item_builders:
        items = builder.build_items(text_lengths)
        dataset = builder.dataset
        groups[dataset.name] = build_item_group(dataset, items, guides, domains, registry)
        codelist_builder.bind_listed_codelists(dataset)
    identity = _build_study_identity(study, collector, project_location or location)
    define = Define(
        model=model,
        version=version,
        file_oid=section.file_oid or f"{identity.id}.{model.lower()}.Define-XML_{version[:3]}",
        study_oid=section.study_oid or f"STDY.{identity.id}",
        study=identity,
        metadata_version=_build_metadata_version(section, identity),
        source_system=_get_source_system(section),
        language=section.language,
        guides=guides,
        documents=tuple(registry.documents.values()),
        groups=tuple(groups.values()),
        codelists=codelist_builder.get_bound_codelists(),
        displays=build_result_displays(groups, registry),
        unmeasured_datasets=text_lengths.unmeasured_datasets,
        section=section,
        location=location,
    )
    check_rules(define, study, collector)
    return replace(define, findings=collector.findings)


def _select_describer(study: Study, dataset: Dataset) -> DatasetDescriber:
    """Reuse the prose of the sheets, unless it refers to the Recodes sheet."""
    describer = get_describer(study, dataset)
    if describer.has_long_recodes:
        return DatasetDescriber(study, dataset, inline_recodes=True)
    return describer


def _validate_version(
    section: ProjectSection, collector: FindingCollector, location: Location
) -> str:
    """Return the Define-XML version of `section`, or the closest valid version."""
    version = section.define_version
    if vocabulary.VERSION_PATTERN.fullmatch(version):
        return version
    fix = f'use "2.0.0", or "2.1.0" to "{DEFAULT_DEFINE_VERSION}"'
    collector.report_missing("DD0020", f'`define_version` cannot be "{version}"', fix, location)
    if version in ("2", "2.0"):
        return vocabulary.VERSION_2_0
    return DEFAULT_DEFINE_VERSION


def _validate_section(
    section: ProjectSection, collector: FindingCollector, location: Location
) -> ProjectSection:
    """Return `section` with an invalid `context` or `language` replaced by a valid one."""
    transports = list(vocabulary.TRANSPORT_EXTENSIONS)
    collector.validate_choice(section.transport, transports, "DD0056", "`transport`", location)
    context = collector.validate_choice(
        section.context, vocabulary.CONTEXTS, None, "`context`", location
    )
    if not vocabulary.LANGUAGE_PATTERN.fullmatch(section.language):
        message = f'`xml_lang` cannot be "{section.language}"'
        collector.report_missing(None, message, "use a language tag such as en", location)
        section = replace(section, language="", language_scope="none")
    return replace(section, context=context or "Other")


def _build_study_identity(
    study: Study, collector: FindingCollector, location: Location
) -> Identity:
    declared = study.project.study
    required_values = {
        "id": declared.id,
        "name": declared.name,
        "description": declared.description,
        "protocol_name": declared.protocol_name,
    }
    missing_keys = [f"`{key}`" for key, value in required_values.items() if not value]
    if missing_keys:
        message = f"the study has no {', '.join(missing_keys)}"
        collector.report_missing(None, message, "fill in `study` in the project file", location)
    name = declared.name or declared.id or study.name or _NOT_SPECIFIED
    return Identity(
        declared.id or name,
        name,
        declared.description or _NOT_SPECIFIED,
        declared.protocol_name or _NOT_SPECIFIED,
    )


def _build_metadata_version(section: ProjectSection, study_identity: Identity) -> Identity:
    declared, section_key = section.metadata_version, section.model.lower()
    version_id = declared.id or f"{study_identity.id}.{section_key}"
    name = declared.name or f"{study_identity.name} {section_key} metadata"
    return replace(declared, id=declared.oid or f"MDV.{version_id}", name=name)


def _get_source_system(section: ProjectSection) -> SourceSystem:
    if section.source_system:
        return SourceSystem(section.source_system, section.source_system_version)
    if section.source_system_version:
        # A version that is declared without a system name is the version of the engine.
        return SourceSystem("yamaa", section.source_system_version)
    return SourceSystem("yamaa-docs", VERSION)


def _build_guides(registry: DefinitionRegistry, location: Location) -> tuple[StandardDef, ...]:
    section, collector = registry.section, registry.collector
    standards = []
    for guide in section.guides:
        guide_names = vocabulary.GUIDES[section.model]
        name = collector.validate_choice(guide.name, guide_names, None, "a guide", guide.at)
        status = collector.validate_choice(
            guide.status, vocabulary.STATUSES, None, f"the status of {guide.name}", guide.at
        )
        if name and status:
            oid = registry.allocate_oid(f"STD.{name}", None, guide.at)
            standards.append(StandardDef(oid, name, guide.version, status, None, guide.at))
    if not section.guides:
        message = f"the {section.model} document names no implementation guide"
        fix = f"add `standards` to the `{section.model.lower()}` section of the project file"
        collector.report_missing("DD0150", message, fix, location)
    return tuple(standards)
