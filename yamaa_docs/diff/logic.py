"""Differences in rules, lookups and checks, in the wording of the mapping sheets."""

import copy
from collections.abc import Iterator
from typing import Any

from ..analysis.dependencies import get_row_phase_variables
from ..describe.dataset_describer import MAX_INLINE_PAIRS, DatasetDescriber
from ..model.base import transform_nodes, walk_nodes
from ..model.checks import Check
from ..model.dataset import SELF, Dataset, Lookup, RowTemplate, Variable
from ..model.formulas import Field, erase_reference_types, find_references
from ..model.operations import Aggregate, Derivation, Recode, Window
from ..prose.plain_text import render_plain_text
from ..prose.tree import Prose, build_note
from .aspects import (
    AspectPath,
    AspectSegment,
    format_aspect_path,
    make_aspect_path,
    make_member_segment,
)
from .differences import Difference, find_differences, format_value

type CheckOwner = Variable | Lookup | None
"""None stands for the dataset."""

RULE_PATH = make_aspect_path("rule")
_CHECK_PATH = make_aspect_path("checks", "check")


def diff_rendered_text(
    path: AspectPath, old: Any, new: Any, old_prose: Prose, new_prose: Prose
) -> list[Difference]:
    """Report `old` and `new` by their prose, adding the differing fields if the prose is equal.

    The types of references are ignored: a type change is reported on the referenced item.
    """
    old, new = erase_reference_types(old), erase_reference_types(new)
    if old == new:
        return []
    if _erase_long_recodes(old) == _erase_long_recodes(new):
        return list(_compare_recode_pairs(old, new, path))
    old_text, new_text = render_plain_text(old_prose), render_plain_text(new_prose)
    if old_text == new_text:
        for difference in find_differences(old, new):
            aspect = format_aspect_path(difference.path) or "the value"
            old_text += f"\nIn the spec, {aspect}: {difference.old or 'none'}"
            new_text += f"\nIn the spec, {aspect}: {difference.new or 'none'}"
    return [Difference(path, old_text.strip() or None, new_text.strip() or None)]


def compare_rules(old: DatasetDescriber, new: DatasetDescriber, name: str) -> list[Difference]:
    """Compare the rules of variable `name`. An added or removed template is reported separately."""
    old_variable, new_variable = old.dataset.variables[name], new.dataset.variables[name]
    old_rules = _get_effective_rules(old.dataset, old_variable)
    new_rules = _get_effective_rules(new.dataset, new_variable)
    if old_rules == new_rules:
        return []
    common_ids = [template_id for template_id in new_rules if template_id in old_rules]
    if not common_ids:
        return diff_rendered_text(
            RULE_PATH,
            _get_distinct_rules(old_rules),
            _get_distinct_rules(new_rules),
            old.describe_variable(old_variable),
            new.describe_variable(new_variable),
        )
    old_templates, new_templates = old.dataset.templates_by_id, new.dataset.templates_by_id
    ids_by_difference: dict[Difference, list[str]] = {}
    for template_id in common_ids:
        old_rule, new_rule = old_rules[template_id], new_rules[template_id]
        if old_rule == new_rule:
            continue
        old_prose = old.describe_in_template(old_variable, old_templates.get(template_id))
        new_prose = new.describe_in_template(new_variable, new_templates.get(template_id))
        for difference in diff_rendered_text(RULE_PATH, old_rule, new_rule, old_prose, new_prose):
            ids_by_difference.setdefault(difference, []).append(template_id)
    differences = []
    for (path, old_text, new_text), template_ids in ids_by_difference.items():
        if len(template_ids) < len(common_ids):
            path += _make_template_path(template_ids)
        differences.append(Difference(path, old_text, new_text))
    return differences


def compare_checks(
    old: DatasetDescriber, new: DatasetDescriber, old_owner: CheckOwner, new_owner: CheckOwner
) -> Iterator[Difference]:
    """Compare the checks of the two owners, ignoring their order."""
    old_checks, new_checks = (old_owner or old.dataset).checks, (new_owner or new.dataset).checks
    if old_checks == new_checks:
        return
    removed_checks, added_checks = _discard_common_checks(old_checks, new_checks)
    for check in added_checks:
        new_prose = describe_check_in_full(new, check, new_owner)
        old_versions = (removed for removed in removed_checks if _is_same_check(removed, check))
        if old_check := next(old_versions, None):
            removed_checks.remove(old_check)
            old_prose = describe_check_in_full(old, old_check, old_owner)
            yield from diff_rendered_text(_CHECK_PATH, old_check, check, old_prose, new_prose)
        else:
            yield Difference(_CHECK_PATH, None, render_plain_text(new_prose))
    for check in removed_checks:
        old_prose = describe_check_in_full(old, check, old_owner)
        yield Difference(_CHECK_PATH, render_plain_text(old_prose), None)


def describe_check_in_full(describer: DatasetDescriber, check: Check, owner: CheckOwner) -> Prose:
    """Describe `check` with its severity and its id."""
    outcome = "a failure stops the run" if check.stops else "a failure is only reported"
    prose = describer.describe_check(check, owner) + build_note(outcome)
    if check.id:
        prose += build_note("the check is named ", check.id)
    return prose


def collect_field_types(dataset: Dataset, other: Dataset) -> dict[tuple[str, str], str | None]:
    """Return the types that `dataset` reads, by input and field name.

    Variables that are equal in `other` are skipped.
    """
    edited_variables = {
        name: variable
        for name, variable in dataset.variables.items()
        if variable != other.variables.get(name)
    }
    types = {}
    for node in walk_nodes(copy.replace(dataset, variables=edited_variables)):
        if isinstance(node, Field):
            source = node.source
            while (lookup := dataset.lookups.get(source)) and not _defines_field(lookup, node.name):
                source = lookup.source
            if source in dataset.inputs:
                types[source, node.name] = node.type
    return types


def _defines_field(lookup: Lookup, name: str) -> bool:
    return bool(lookup.pivot) or any(step.name == name for step in lookup.steps)


def _discard_common_checks(
    old_checks: tuple[Check, ...], new_checks: tuple[Check, ...]
) -> tuple[list[Check], list[Check]]:
    """Return the checks that occur only in `old_checks`, and only in `new_checks`."""
    removed_checks, added_checks = list(old_checks), []
    for check in new_checks:
        untyped_check = erase_reference_types(check)
        for old_check in removed_checks:
            if erase_reference_types(old_check) == untyped_check:
                removed_checks.remove(old_check)
                break
        else:
            added_checks.append(check)
    return removed_checks, added_checks


def _is_same_check(old: Check, new: Check) -> bool:
    """Return whether `new` is an edited version of `old`."""
    if old.id and new.id:
        return old.id == new.id
    return type(old.test) is type(new.test)


def _get_effective_rules(dataset: Dataset, variable: Variable) -> dict[str, object]:
    """Return the derivation of `variable` by template id, wherever the spec declares it."""
    rules: dict[str, object] = {}
    for template, derivation in dataset.get_derivations(variable):
        if template is None:
            rules[""] = derivation
        elif _depends_on_row_phase(dataset, variable, template, derivation):
            rules[template.id] = {"while the template's rows are made": derivation}
        else:
            rules[template.id] = derivation
    return rules


def _depends_on_row_phase(
    dataset: Dataset, variable: Variable, template: RowTemplate, derivation: Derivation
) -> bool:
    """Return whether `derivation` reads other rows during row construction, when fewer exist."""
    if not any(_reads_other_rows(dataset, node) for node in walk_nodes(derivation)):
        return False
    return variable.name in get_row_phase_variables(dataset, template)


def _reads_other_rows(dataset: Dataset, node: object) -> bool:
    if isinstance(node, Field):
        lookup = dataset.lookups.get(node.source)
        return node.source == SELF or (lookup is not None and lookup.source == SELF)
    return isinstance(node, (Window, Aggregate))


def _get_distinct_rules(rules_by_template: dict[str, object]) -> tuple[object, ...]:
    rules = list(rules_by_template.values())
    return tuple(rule for index, rule in enumerate(rules) if rule not in rules[:index])


def _make_template_path(template_ids: list[str]) -> AspectPath:
    field = "templates" if len(template_ids) > 1 else "template"
    return AspectSegment(f"in {field}", field), AspectSegment(", ".join(template_ids))


def _compare_recode_pairs(old: Any, new: Any, path: AspectPath) -> Iterator[Difference]:
    """Yield one difference per pair, because the text of a long recode would hide the change."""
    rule_segment = path[0]._replace(redacted_label="recode pair")
    for old_recode, new_recode in zip(_find_recodes(old), _find_recodes(new), strict=True):
        source_name = format_value(find_references(new_recode.source)[0])
        source_segment = AspectSegment(f"for {source_name}", redacted_label="")
        old_pairs, new_pairs = old_recode.pairs, new_recode.pairs
        for key in {**old_pairs, **new_pairs}:
            pair_path = rule_segment, source_segment, make_member_segment(key, is_quoted=True)
            yield from find_differences(old_pairs.get(key), new_pairs.get(key), pair_path)


def _find_recodes(root: Any) -> list[Recode]:
    return [node for node in walk_nodes(root) if isinstance(node, Recode)]


def _erase_long_recodes(root: Any) -> Any:
    def erase_pairs(node: Any) -> Any:
        if isinstance(node, Recode) and len(node.pairs) > MAX_INLINE_PAIRS:
            return copy.replace(node, pairs=frozendict())
        return node

    return transform_nodes(root, erase_pairs)
