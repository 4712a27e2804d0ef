"""The fields that the engine requires in a `submission` before it builds the dataset."""

from collections.abc import Iterator

from ...model.dataset import Dataset, Rejection, Variable
from ...model.formulas import NUMERIC
from ...model.metadata import ItemMetadata

_MAX_LISTED_NAMES = 5
_ORIGINS_WITH_SOURCE = ("Collected", "Derived", "Assigned", "Protocol")
_ORIGINS_WITH_DESCRIPTION = ("Predecessor", "Other", "Not Available")


def find_metadata_rejections(dataset: Dataset) -> Iterator[Rejection]:
    """Yield one rejection for each omitted field, at the first `submission` that omits it."""
    metadata = dataset.metadata
    if metadata.reproduced or not dataset.requires_complete_metadata:
        return
    variables = [variable for variable in dataset.delivered if variable.metadata.at]
    if (metadata.at or variables) and not dataset.declares_model:
        cause, fix = "the spec has a `submission` but no `model`", f"add `model: {dataset.model}`"
        yield Rejection("metadata", "", None, cause, fix, dataset.at)
    required_values = {
        "label": metadata.label,
        "class": metadata.observation_class,
        "structure": metadata.structure,
        "repeating": metadata.repeating,
    }
    for key, value in required_values.items():
        if metadata.at and value is None:
            cause = f"the `submission` of the dataset has no `{key}`"
            yield Rejection("metadata", "", None, cause, "declare it", metadata.at)
    variables_by_field: dict[str, list[Variable]] = {}
    for variable in variables:
        for field in dict.fromkeys(_iter_omitted_fields(dataset, variable)):
            variables_by_field.setdefault(field, []).append(variable)
    for field, (first, *others) in variables_by_field.items():
        names = ", ".join(variable.name for variable in (first, *others)[:_MAX_LISTED_NAMES])
        if len(others) >= _MAX_LISTED_NAMES:
            names += f" and {len(others) + 1 - _MAX_LISTED_NAMES} more"
        cause = f"the `submission` of {names} has no {field}"
        yield Rejection("metadata", "", None, cause, "declare it", first.metadata.at or first.at)


def _iter_omitted_fields(dataset: Dataset, variable: Variable) -> Iterator[str]:
    declared = variable.metadata
    entries = [dataset.resolve_entry_metadata(variable, entry) for entry in variable.value_level]
    if not all(metadata.origins for metadata in entries or [declared]):
        yield "`origins`"
    for metadata in (declared, *entries):
        yield from _iter_omitted_origin_fields(metadata, dataset)
    if dataset.metadata.at is None:
        return
    if declared.core is None:
        yield "`core`"
    if dataset.model == "ADaM" and declared.mandatory is None:
        yield "`mandatory`"
    # Since yamaa 0.7, the length of a text variable can be measured instead.
    if variable.type in NUMERIC and declared.length is None:
        yield "`length`"
    if variable.type == "float" and declared.significant_digits is None:
        yield "`significant_digits`"


def _iter_omitted_origin_fields(metadata: ItemMetadata, dataset: Dataset) -> Iterator[str]:
    is_sdtm = dataset.declares_model and dataset.model == "SDTM"
    for origin in metadata.origins:
        if origin.type == "Derived" and metadata.method is None:
            yield "`method` for a Derived origin"
        if is_sdtm and origin.type in _ORIGINS_WITH_SOURCE and origin.source is None:
            yield "`source` in an origin"
        if origin.type in _ORIGINS_WITH_DESCRIPTION and origin.description is None:
            yield "`description` in an origin"
