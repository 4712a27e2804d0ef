"""The input fields and ODM items that each variable of a dataset finally comes from."""

from collections.abc import Iterator
from itertools import starmap
from typing import NamedTuple

from ..common.bit_masks import iterate_masked
from ..common.graph import list_in_post_order
from ..model.dataset import Dataset
from .dependencies import get_non_key_dependencies


class SourceField(NamedTuple):
    input_name: str
    name: str
    """A field, an ODM item, or `RECORDS` for the records themselves."""
    is_odm_item: bool = False


class SourceFields:
    """An ordered set of source fields, which is counted without being listed."""

    __slots__ = ("_all_fields", "_input_masks", "_mask")

    def __init__(
        self, mask: int, all_fields: list[SourceField], input_masks: dict[str, int]
    ) -> None:
        self._mask = mask
        self._all_fields = all_fields
        self._input_masks = input_masks

    def __len__(self) -> int:
        return self._mask.bit_count()

    def __iter__(self) -> Iterator[SourceField]:
        """Yield the fields input by input, starting with the inputs that rows are made from."""
        for input_mask in self._input_masks.values():
            yield from iterate_masked(self._all_fields, self._mask & input_mask)

    def list_input_names(self) -> list[str]:
        return [name for name, mask in self._input_masks.items() if self._mask & mask]


class VariableSources(NamedTuple):
    """The sources of one variable. Join keys and grouping keys are in neither set."""

    values: SourceFields
    conditions: SourceFields
    """The fields that only select a branch or a record, in a condition, a range or an order."""


def get_variable_sources(dataset: Dataset, variable_name: str) -> VariableSources:
    """Return the sources of a variable, through the lookups and other variables of `dataset`.

    Variables with the same sources share one result.
    """
    return dataset.get_cached(_SourceIndex).get_sources(variable_name)


class _SourceIndex:
    """The sources of all variables, as bit masks, so that a long chain copies no large sets."""

    def __init__(self, dataset: Dataset) -> None:
        self._value_masks = dict.fromkeys(dataset.variables, 0)
        self._total_masks = dict.fromkeys(dataset.variables, 0)
        drivers = (dataset.base, *(template.driver for template in dataset.templates))
        input_names = sorted(dataset.inputs, key=lambda name: name not in drivers)
        self._input_masks = dict.fromkeys(input_names, 0)
        columns_by_variable = {}
        field_indexes: dict[tuple[str, str, bool], int] = {}
        for name, variable in dataset.variables.items():
            dependencies = get_non_key_dependencies(dataset, variable)
            if dependencies.columns:
                columns_by_variable[name] = dependencies.columns
            for key, is_value in dependencies.fields.items():
                input_name, field_name = key
                field = (input_name, field_name, key in dependencies.odm_items)
                bit = 1 << field_indexes.setdefault(field, len(field_indexes))
                self._input_masks[input_name] |= bit
                self._total_masks[name] |= bit
                if is_value:
                    self._value_masks[name] |= bit
        self._all_fields = list(starmap(SourceField, field_indexes))
        self._propagate_masks(columns_by_variable)
        self._sources_by_masks: dict[tuple[int, int], VariableSources] = {}

    def get_sources(self, variable_name: str) -> VariableSources:
        value_mask = self._value_masks[variable_name]
        condition_mask = self._total_masks[variable_name] & ~value_mask
        masks = (value_mask, condition_mask)
        if masks not in self._sources_by_masks:
            self._sources_by_masks[masks] = VariableSources(
                SourceFields(value_mask, self._all_fields, self._input_masks),
                SourceFields(condition_mask, self._all_fields, self._input_masks),
            )
        return self._sources_by_masks[masks]

    def _propagate_masks(self, columns_by_variable: dict[str, dict[str, bool]]) -> None:
        """Add the masks of each variable's dependencies to its own.

        One pass suffices unless variables depend on each other, through row templates or `SELF`.
        """
        value_masks, total_masks = self._value_masks, self._total_masks
        names = list_in_post_order(
            columns_by_variable,
            lambda name: filter(columns_by_variable.__contains__, columns_by_variable[name]),
        )
        has_changed = True
        while has_changed:
            previous_masks = (value_masks.copy(), total_masks.copy())
            for name in names:
                for column, is_value in columns_by_variable[name].items():
                    total_masks[name] |= total_masks[column]
                    if is_value:
                        value_masks[name] |= value_masks[column]
            has_changed = previous_masks != (value_masks, total_masks)
