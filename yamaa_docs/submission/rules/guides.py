"""Validation of datasets against the implementation guides that the user supplies."""

import re
from bisect import bisect_right

from ...standards.catalog import GuideMatch, StandardCatalog, normalize_class
from ...standards.model import GuideVariable
from ...standards.name_patterns import VariableMatch, get_first_name, match_name
from ..finding_collector import FindingCollector, format_alternatives
from ..model import ItemDef, ItemGroupDef
from .datasets import MAX_LABEL_LENGTH
from .domains import report_absent_variable

_DESIGNATIONS = frozendict(Req="required", Exp="expected")
_LEADING_ZERO = re.compile(r"\b0(?=[1-9]\b)")


def check_guide_conformance(
    group: ItemGroupDef, guide: GuideMatch, catalog: StandardCatalog, collector: FindingCollector
) -> None:
    _check_dataset(group, guide, collector)
    for variable in guide.definition.variables:
        name, designation = get_first_name(variable.name), _DESIGNATIONS.get(variable.core)
        if designation and all(match_name(each, name) is None for each in group.items):
            report_absent_variable(group, name, designation, collector)
    matches = [
        (item, match) for item in group.ordered_items if (match := guide.variables.get(item.name))
    ]
    for item, match in matches:
        _check_type(item, match.variable, collector)
        _check_binding(item, match.variable, catalog, collector)
        if not match.is_suffix_match:
            _check_label(item, match, collector)
            _check_core_and_role(item, match.variable, collector)
    if not guide.definition.is_analysis:
        _check_order([(item, match.variable.order) for item, match in matches], collector)


def _check_dataset(group: ItemGroupDef, guide: GuideMatch, collector: FindingCollector) -> None:
    name, definition, location = group.name, guide.definition, group.location
    actual_class, expected_class = group.observation_class, definition.observation_class
    if actual_class and expected_class and normalize_class(actual_class) != expected_class:
        message = f"the class of {name} is {actual_class}"
        collector.report_violation("MD0021", message, f"the guide has {expected_class}", location)
    if definition.name == name and definition.label and group.label not in (None, definition.label):
        fix = f'the guide has "{definition.label}"'
        collector.report_violation(
            "DD0136", f'the label of {name} is "{group.label}"', fix, location
        )


def _check_label(item: ItemDef, match: VariableMatch, collector: FindingCollector) -> None:
    expected = match.expected_label
    if not (item.label and expected) or len(expected) > MAX_LABEL_LENGTH:
        return
    if match.indexes:
        # ADaM leaves the padding of an index open, and lets a label add the index's meaning.
        pattern = re.escape(_LEADING_ZERO.sub("", expected)) + r"(?!\w)"
        is_equal = bool(re.match(pattern, _LEADING_ZERO.sub("", item.label)))
    else:
        is_equal = item.label == expected
    if not is_equal:
        message = f'the label of {item.qualified_name} is "{item.label}"'
        collector.report_violation(
            "DD0137", message, f'the guide has "{expected}"', item.variable.at
        )


def _check_type(item: ItemDef, variable: GuideVariable, collector: FindingCollector) -> None:
    actual_type = "Num" if item.data_type in ("integer", "float") else "Char"
    if variable.type and actual_type != variable.type:
        message, fix = f"{item.qualified_name} is {actual_type}", f"the guide has {variable.type}"
        collector.report_violation("MD0056", message, fix, item.variable.at)


def _check_core_and_role(
    item: ItemDef, variable: GuideVariable, collector: FindingCollector
) -> None:
    for rule, key, actual, expected in (
        ("MD0058", "core", item.declared.core, variable.core),
        ("MD0063", "role", item.declared.role, variable.role),
    ):
        if actual and expected and actual.casefold() != expected.casefold():
            message = f"the `{key}` of {item.qualified_name} is {actual}"
            collector.report_violation(rule, message, f"the guide has {expected}", item.location)


def _check_binding(
    item: ItemDef, variable: GuideVariable, catalog: StandardCatalog, collector: FindingCollector
) -> None:
    name, codes = item.qualified_name, variable.codelist_codes
    bindings = [(owner, owner.codelist) for owner in (item, *item.entries) if owner.codelist]
    published = {code: catalog.find_codelist(code, None) for code in codes}
    titles = [f"{code} ({each.short_name})" if each else code for code, each in published.items()]
    if codes and not (bindings or item.declared.codelist or item.has_no_data):
        fix = f"bind it to a `codelist` with the `alias` {format_alternatives(titles)}"
        collector.report_violation("DD0124", f"{name} has no codelist", fix, item.location)
    for owner, codelist in bindings:
        declared = codelist.declared
        if owner is not item and codelist is item.codelist:
            continue
        subject = f"the codelist {declared.id} of {owner.qualified_name}"
        # An entry may use a codelist that CDISC publishes for its test code.
        is_other_subset = owner is not item and declared.code
        if codes and declared.code not in codes and not (is_other_subset or declared.dictionary):
            message = f"{subject} has {declared.code or 'no NCI code'}"
            fix = f"the guide has {format_alternatives(titles)}"
            collector.report_violation("DD0118", message, fix, owner.location)
        for term in codelist.terms if variable.values and not codes else ():
            if term.value not in variable.values:
                fix = f"the guide allows {format_alternatives(variable.values)}"
                collector.report_violation("DD0024", f'{subject} has "{term.value}"', fix, term.at)


def _check_order(items: list[tuple[ItemDef, int | None]], collector: FindingCollector) -> None:
    """Report the fewest of `items` whose removal leaves the others in the guide's order."""
    ordered_items = [(item, order) for item, order in items if order is not None]
    runs: list[list[tuple[ItemDef, int]]] = []  # By length, the sorted run with the lowest end.
    for item, order in ordered_items:
        index = bisect_right(runs, order, key=lambda run: run[-1][1])
        runs[index : index + 1] = [[*(runs[index - 1] if index else ()), (item, order)]]
    longest_run = runs[-1] if runs else []
    sorted_names = {item.name for item, _ in longest_run}
    for item, order in ordered_items:
        if item.name in sorted_names:
            continue
        preceding_names = [each.name for each, other in longest_run if other < order]
        position = f"after {preceding_names[-1]}" if preceding_names else "first"
        message = f"{item.qualified_name} is not in the guide's order"
        fix = f"put it {position} in `output.columns`"
        collector.report_violation("MD0026", message, fix, item.variable.at)
