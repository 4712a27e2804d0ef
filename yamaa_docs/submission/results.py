"""Resolution of Analysis Results Metadata against the datasets of a document."""

from ..model.analysis_results import AnalysisDataset, AnalysisResult, Display
from .finding_collector import suggest_fix
from .model import AnalysisDatasetDef, AnalysisResultDef, ItemGroupDef, ResultDisplayDef
from .registry import DefinitionRegistry


def build_result_displays(
    groups: dict[str, ItemGroupDef], registry: DefinitionRegistry
) -> tuple[ResultDisplayDef, ...]:
    """Return the displays of the registry's section that have at least one valid result."""
    section, collector = registry.section, registry.collector
    if section.displays and section.model != "ADaM":
        message = f"analysis results are left out of the {section.model} document"
        fix = "move them to the `adam` section"
        collector.report_violation("DD0087", message, fix, section.displays[0].at)
        return ()
    definitions = []
    seen_names: set[str] = set()
    for display in section.displays:
        if display.name in seen_names:
            message = f'two displays are named "{display.name}"'
            collector.report_violation("DD0089", message, "give each its own `name`", display.at)
        seen_names.add(display.name)
        definitions.append(_build_display(display, groups, registry))
    return tuple(filter(None, definitions))


def _build_display(
    display: Display, groups: dict[str, ItemGroupDef], registry: DefinitionRegistry
) -> ResultDisplayDef | None:
    valid_results = [
        result for result in display.results if _validate_result(display, result, groups, registry)
    ]
    if not valid_results:
        return None
    return ResultDisplayDef(
        oid=registry.allocate_oid(display.oid or f"RD.{display.id}", "DD0088", display.at),
        name=display.name,
        description=display.description,
        citations=registry.resolve_citations(display.documents, f"the display {display.id}"),
        results=tuple(_build_result(display, result, groups, registry) for result in valid_results),
    )


def _validate_result(
    display: Display,
    result: AnalysisResult,
    groups: dict[str, ItemGroupDef],
    registry: DefinitionRegistry,
) -> bool:
    """Return whether all references of `result` resolve, and report those that do not.

    Without one of its datasets, variables or conditions, a result would describe another analysis.
    """
    owner = f"the result {display.id}.{result.id}"
    if not result.datasets:
        message = f"{owner} is left out, because it names no dataset"
        registry.collector.report_missing("DD0096", message, "fill in its `datasets`", result.at)
        return False
    is_valid = True
    for reference in result.datasets:
        location = reference.at
        if reference.name not in groups:
            message = f"{owner} is left out, because the document has no {reference.name}"
            default_fix = "list its spec in the section's `specs`"
            fix = suggest_fix(reference.name, list(groups), default_fix)
            registry.collector.report_missing(None, message, fix, location)
            is_valid = False
            continue
        dataset = groups[reference.name].dataset
        for name in reference.variables:
            is_valid &= registry.validate_variable_name(name, dataset, owner, location)
        if reference.where:
            is_valid &= registry.validate_conditions(reference.where, dataset, owner, location)
    return is_valid


def _build_result(
    display: Display,
    result: AnalysisResult,
    groups: dict[str, ItemGroupDef],
    registry: DefinitionRegistry,
) -> AnalysisResultDef:
    qualified_id = f"{display.id}.{result.id}"
    owner = f"the result {qualified_id}"
    datasets = tuple(
        _build_analysis_dataset(reference, groups[reference.name], qualified_id, registry)
        for reference in result.datasets
    )
    parameters = (dataset.group.items.get("PARAMCD") for dataset in datasets)
    documentation, documentation_references = None, None
    if result.documentation:
        documentation = result.documentation.text
        documentation_references = result.documentation.documents
    code_context, code, code_references = None, None, None
    if result.code:
        code_context, code = result.code.context, result.code.code
        code_references = result.code.documents
    return AnalysisResultDef(
        oid=registry.allocate_oid(result.oid or f"AR.{qualified_id}", "DD0091", result.at),
        description=result.description,
        reason=result.reason,
        purpose=result.purpose,
        parameter=next(filter(None, parameters), None),
        datasets=datasets,
        join_comment=registry.build_comment(result.join, qualified_id, result.at, "COMA"),
        documentation=documentation,
        documentation_citations=registry.resolve_citations(documentation_references or (), owner),
        code_context=code_context,
        code=code,
        code_citations=registry.resolve_citations(code_references or (), owner),
        location=result.at,
    )


def _build_analysis_dataset(
    reference: AnalysisDataset, group: ItemGroupDef, result_id: str, registry: DefinitionRegistry
) -> AnalysisDatasetDef:
    oid = reference.where_oid or f"WCA.{result_id}.{reference.name}"
    where_clause = registry.build_where_clause(reference.where, group.dataset, oid, reference.at)
    variables = tuple(group.items[name] for name in reference.variables)
    return AnalysisDatasetDef(group, where_clause, variables)
