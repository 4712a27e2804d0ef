"""Validation rules for the designations and the value-level conditions that a spec declares."""

from itertools import combinations

from ...analysis.cdisc_conventions import get_max_length
from ...model.dataset import Dataset
from ...model.metadata import SAS_DATE_FORMATS
from .. import vocabulary
from ..finding_collector import FindingCollector, format_alternatives, suggest_fix
from ..model import Define, ItemDef, RangeCheck

_TABULATION_CORE = ("Req", "Exp", "Perm")
_ANALYSIS_CORE = ("Req", "Cond", "Perm")
_ROLES = (
    *("Identifier", "Topic", "Timing", "Rule", "Grouping Qualifier", "Result Qualifier"),
    *("Synonym Qualifier", "Record Qualifier", "Variable Qualifier"),
)
_NUMERIC_DATA_TYPES = frozendict(int="integer", float="float")


def check_declarations(define: Define, collector: FindingCollector) -> None:
    for group in define.groups:
        dataset = group.dataset
        if dataset.metadata.reproduced:
            continue
        for variable in dataset.working_variables.values():
            if variable.metadata.at:
                message = f"{dataset.name}.{variable.name} has a `submission`, but is not delivered"
                fix = "remove it, or add the variable to `output.columns`"
                collector.report_violation("SUB-1", message, fix, variable.metadata.at)
        for item in group.all_items:
            if not item.is_generated:
                _check_core(item, dataset, collector)
                _check_role(item, dataset, collector)
                _check_data_type(item, dataset, collector)
                _check_length(item, collector)
                _check_entry_overlap(item, collector)


def _check_core(item: ItemDef, dataset: Dataset, collector: FindingCollector) -> None:
    name, declared, location = item.qualified_name, item.declared, item.location
    choices = _ANALYSIS_CORE if dataset.model == "ADaM" else _TABULATION_CORE
    if declared.core not in (None, *choices):
        message = f'the `core` of {name} cannot be "{declared.core}"'
        collector.report_violation(
            "SUB-10", message, f"use {format_alternatives(choices)}", location
        )
    if declared.mandatory is not False:
        return
    is_required = (
        dataset.model != "ADaM" and (declared.core or item.variable.metadata.core) == "Req"
    )
    if is_required or item.variable.name in dataset.keys:
        message = f"{name} is {'required' if is_required else 'a key'}, but not `mandatory`"
        collector.report_violation("SUB-10", message, "remove `mandatory: false`", location)


def _check_role(item: ItemDef, dataset: Dataset, collector: FindingCollector) -> None:
    name, role = item.qualified_name, item.declared.role
    if role is not None and dataset.model == "ADaM":
        message = f"{name} is ADaM, which has no roles"
        collector.report_violation("MD0049", message, "remove `role`", item.location)
    elif role is not None and role not in _ROLES:
        message = f'the `role` of {name} cannot be "{role}"'
        fix = suggest_fix(role, _ROLES, f"use {format_alternatives(_ROLES)}")
        collector.report_violation("MD0049", message, fix, item.location)


def _check_data_type(item: ItemDef, dataset: Dataset, collector: FindingCollector) -> None:
    name, declared, value_type = item.qualified_name, item.declared, item.variable.type
    is_sas_date = dataset.model == "ADaM" and value_type in SAS_DATE_FORMATS
    if value_type == "str":
        # An entry describes the content of a text variable, which may be a number.
        is_admitted = bool(item.where_clause) or item.data_type not in ("integer", "float")
    elif is_sas_date:
        is_admitted = item.data_type == "integer"
    else:
        is_admitted = item.data_type == _NUMERIC_DATA_TYPES.get(value_type, value_type)
        is_admitted |= bool(item.where_clause) and item.data_type == "integer"
    if not is_admitted and declared.data_type in vocabulary.DATA_TYPES:
        message = f"{name} has the type {value_type}, which is not submitted as {item.data_type}"
        collector.report_violation("SUB-6", message, "remove `data_type`", item.location)


def _check_length(item: ItemDef, collector: FindingCollector) -> None:
    name, length, digits = item.qualified_name, item.declared.length, item.significant_digits
    max_length = get_max_length(item.variable)
    if length and max_length and length != max_length and not item.where_clause:
        message = f"{name} has the length {length}, but a `max_length` of {max_length}"
        collector.report_violation("SUB-8", message, "remove one", item.location)
    if item.data_type == "float" and item.length and digits and digits > item.length:
        message = f"{name} has {digits} decimals in a length of {item.length}"
        collector.report_violation(None, message, "increase `length`", item.location)


def _check_entry_overlap(item: ItemDef, collector: FindingCollector) -> None:
    conditions = [
        (entry, {check.variable_name: check for check in entry.where_clause.checks})
        for entry in item.entries
        if entry.where_clause and not entry.is_generated
    ]
    for (first, first_checks), (second, second_checks) in combinations(conditions, 2):
        shared_names = first_checks.keys() & second_checks.keys()
        # With different variables, only the records show whether both entries select one.
        is_nested = len(shared_names) == min(len(first_checks), len(second_checks))
        if is_nested and all(
            _have_common_value(first_checks[name], second_checks[name]) for name in shared_names
        ):
            message = f"{first.qualified_name} and {second.qualified_name} select the same records"
            fix = "make their `where` exclusive"
            collector.report_violation("SUB-12", message, fix, second.location)


def _have_common_value(first: RangeCheck, second: RangeCheck) -> bool:
    """Return whether some value is known to pass both `first` and `second`."""
    included: list[set[str]] = []
    excluded: set[str] = set()
    for check in (first, second):
        if check.comparator in ("EQ", "IN"):
            included.append(set(check.values))
        elif check.comparator in ("NE", "NOTIN"):
            excluded.update(check.values)
        else:
            return False
    return bool(included and set.intersection(*included) - excluded)
