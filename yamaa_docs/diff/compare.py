"""The changes in meaning between two versions of a dataset, or of a project.

Each method describes the fields that it knows and passes the rest to `find_differences`, so that
every field is compared.
"""

import copy
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ..common.problems import normalize_path
from ..common.relative_paths import find_relative_path
from ..describe.dataset_describer import DatasetDescriber
from ..describe.values import TYPE_NAMES
from ..model.dataset import DataFile, Dataset, Input, Lookup, RowTemplate, Variable
from ..model.operations import FunctionCall
from ..model.project import Project
from ..model.study import Study
from ..prose.tree import Prose
from .aspects import AspectPath, make_aspect_path, make_member_segment
from .changes import Change, ChangeEffect, ChangeKind, create_changes
from .differences import Difference, find_differences, find_order_differences, format_fields
from .item_texts import (
    DATASET_MEMBER_FIELDS,
    OTHER_DIRECTORY_SUFFIX,
    describe_row_construction,
    format_delivery,
    format_input,
    format_lookup,
    format_template,
    format_variable,
)
from .logic import (
    RULE_PATH,
    collect_field_types,
    compare_checks,
    compare_rules,
    diff_rendered_text,
)

type MovePredicate = Callable[[Path, Path], bool]
"""Whether a file at the first path is known to have been moved to the second."""

type _DifferencesByEffect = Iterator[tuple[ChangeEffect, list[Difference]]]

_DESCRIBED_DATASET_FIELDS = ("keys", "base", "filter", "output", "checks", "unknown")
_DESCRIBED_VARIABLE_FIELDS = ("name", "type", "derivation", "checks")
# The label, the fields and the describing method of each aspect of a row template.
_TEMPLATE_ASPECTS = (
    ("source of rows", ("driver", "group_by"), DatasetDescriber.describe_row_source),
    ("condition", ("filter", "unknown"), DatasetDescriber.describe_template_filter),
)


class StudyDataset(NamedTuple):
    """A dataset, with the study that it is read in."""

    study: Study
    dataset: Dataset


def is_never_moved(old: Path, new: Path) -> bool:
    return False


def compare_datasets(
    old: StudyDataset, new: StudyDataset, has_moved: MovePredicate
) -> list[Change]:
    """Compare all but the codelists and functions, which belong to the project."""
    return list(_DatasetComparer(old, new, has_moved).find_changes())


def compare_projects(old: Project, new: Project, study_name: str) -> list[Change]:
    differences = find_differences(old, new, skip=("codelists", "functions"))
    return [
        *create_changes("study", study_name, differences),
        *_compare_named_definitions("codelist", old.codelists, new.codelists),
        *_compare_named_definitions("function", old.functions, new.functions),
    ]


def compare_definitions(old: StudyDataset, new: StudyDataset) -> list[Change]:
    """Compare the codelists and functions that the dataset uses in both `old` and `new`."""
    old_project, new_project = old.study.project, new.study.project
    changes: list[Change] = []
    if old_project.codelists != new_project.codelists:
        names = old.dataset.codelist_uses.keys() & new.dataset.codelist_uses.keys()
        changes += _compare_named_definitions(
            "codelist",
            _select_keys(old_project.codelists, names),
            _select_keys(new_project.codelists, names),
        )
    if old_project.functions != new_project.functions:
        names = set(find_function_callers(old.dataset)) & set(find_function_callers(new.dataset))
        changes += _compare_named_definitions(
            "function",
            _select_keys(old_project.functions, names),
            _select_keys(new_project.functions, names),
        )
    return changes


def find_function_callers(dataset: Dataset) -> dict[str, list[str]]:
    """Return the names of the calling variables and lookups, by function name."""
    callers: dict[str, list[str]] = {}
    for owner, nodes in dataset.nodes_by_owner.items():
        for name in {node.name for node in nodes if isinstance(node, FunctionCall)}:
            callers.setdefault(name, []).append(owner)
    return callers


def _select_keys[T](mapping: Mapping[str, T], keys: set[str]) -> dict[str, T]:
    return {key: value for key, value in mapping.items() if key in keys}


def _compare_named_definitions(
    kind: ChangeKind, old: Mapping[str, Any], new: Mapping[str, Any]
) -> Iterator[Change]:
    for name in {**new, **old}:
        if name not in old:
            yield Change(kind, name, (), None, "\n".join(format_fields(new[name])), "values")
        elif name not in new:
            yield Change(kind, name, (), "\n".join(format_fields(old[name])), None, "values")
        else:
            yield from create_changes(kind, name, find_differences(old[name], new[name]), "values")


class _DatasetComparer:
    def __init__(self, old: StudyDataset, new: StudyDataset, has_moved: MovePredicate) -> None:
        # With inline recodes, a changed pair appears in the text of the rule.
        self._old = DatasetDescriber(*old, inline_recodes=True, simplify=False)
        self._new = DatasetDescriber(*new, inline_recodes=True, simplify=False)
        self._has_moved = has_moved
        self._has_same_templates = old.dataset.templates == new.dataset.templates

    def find_changes(self) -> Iterator[Change]:
        old, new = self._old.dataset, self._new.dataset
        for effect, differences in self._compare_dataset_fields(old, new):
            yield from create_changes("dataset", new.name, differences, effect)
        yield from self._compare_members(
            "input", old.inputs, new.inputs, format_input, self._compare_inputs
        )
        yield from _compare_inferred_field_types(old, new)
        yield from self._compare_members(
            "lookup", old.lookups, new.lookups, format_lookup, self._compare_lookups
        )
        old_templates, new_templates = old.templates_by_id, new.templates_by_id
        order_path = make_aspect_path("templates", "template order")
        differences = find_order_differences(old_templates, new_templates, order_path)
        yield from create_changes("dataset", new.name, differences, "rows")
        yield from self._compare_members(
            "row template", old_templates, new_templates, format_template, self._compare_templates
        )
        yield from self._compare_members(
            "variable", old.variables, new.variables, format_variable, self._compare_variables
        )

    def _compare_members[T](
        self,
        kind: ChangeKind,
        old: Mapping[str, T],
        new: Mapping[str, T],
        format_member: Callable[[DatasetDescriber, T], str],
        compare_pair: Callable[[T, T], _DifferencesByEffect],
    ) -> Iterator[Change]:
        effect: ChangeEffect = "rows" if kind == "row template" else "values"
        for name in {**new, **old}:
            if name not in old:
                yield Change(kind, name, (), None, format_member(self._new, new[name]), effect)
            elif name not in new:
                yield Change(kind, name, (), format_member(self._old, old[name]), None, effect)
            else:
                for pair_effect, differences in compare_pair(old[name], new[name]):
                    yield from create_changes(kind, name, differences, pair_effect)

    def _compare_described_value(
        self,
        path: AspectPath,
        get_value: Callable[[Dataset], object],
        describe_value: Callable[[DatasetDescriber], Prose],
    ) -> list[Difference]:
        old, new = get_value(self._old.dataset), get_value(self._new.dataset)
        if old == new:
            return []
        old_prose, new_prose = describe_value(self._old), describe_value(self._new)
        return diff_rendered_text(path, old, new, old_prose, new_prose)

    def _compare_dataset_fields(self, old: Dataset, new: Dataset) -> _DifferencesByEffect:
        skipped_fields = (*DATASET_MEMBER_FIELDS, *_DESCRIBED_DATASET_FIELDS)
        yield "none", find_differences(old, new, skip=skipped_fields)
        path = make_aspect_path("columns", "variable order")
        yield "none", find_order_differences(old.output.columns, new.output.columns, path)
        yield "none", list(compare_checks(self._old, self._new, None, None))
        key_effect: ChangeEffect = "none" if new.templates else "rows"
        yield key_effect, find_differences(old.keys, new.keys, make_aspect_path("keys"))
        row_differences = self._compare_described_value(
            make_aspect_path("rows", "row construction"),
            lambda dataset: {"base": dataset.base, "filter": dataset.filter},
            describe_row_construction,
        )
        yield "rows", row_differences
        path = make_aspect_path("unknown", "part that is not described")
        yield "rows", find_differences(old.unknown, new.unknown, path)
        order_differences = self._compare_described_value(
            make_aspect_path("order", "sort order"),
            lambda dataset: dataset.output.order,
            DatasetDescriber.describe_sort_order,
        )
        yield "file", order_differences
        path = make_aspect_path("file", "output file")
        yield "file", self._compare_files(path, old.output.file, new.output.file)
        yield "file", find_differences(old.output, new.output, skip=("file", "columns", "order"))

    def _compare_inputs(self, old: Input, new: Input) -> _DifferencesByEffect:
        yield "values", find_differences(old, new, skip=("file", "match"))
        # An input that follows another dataset's output to a new file still reads that dataset.
        producer_name = _find_producer_name(self._old.study, old)
        if producer_name is None or producer_name != _find_producer_name(self._new.study, new):
            yield "values", self._compare_files(make_aspect_path("file"), old.file, new.file)
        if old.match != new.match:
            path = make_aspect_path("match")
            old_prose, new_prose = self._old.describe_join(old), self._new.describe_join(new)
            yield "values", diff_rendered_text(path, old.match, new.match, old_prose, new_prose)

    def _compare_files(self, path: AspectPath, old: DataFile, new: DataFile) -> list[Difference]:
        differences = find_differences(old, new, path, skip=("display_path",))
        if self._is_same_file(old.path, new.path):
            return differences
        new_text = new.display_path
        if new_text == old.display_path:
            new_text += OTHER_DIRECTORY_SUFFIX
        return [Difference(path, old.display_path, new_text), *differences]

    def _is_same_file(self, old: Path, new: Path) -> bool:
        """Return whether a file kept its absolute or relative path, or is known to have moved."""
        if old == new:
            return True
        old_from_spec, old_from_study = _get_relative_paths(self._old, old)
        new_from_spec, new_from_study = _get_relative_paths(self._new, new)
        if old_from_spec == new_from_spec or old_from_study == new_from_study:
            return True
        return self._has_moved(old, new)

    def _compare_lookups(self, old: Lookup, new: Lookup) -> _DifferencesByEffect:
        if old == new:
            return
        old_rule, new_rule = copy.replace(old, checks=()), copy.replace(new, checks=())
        old_prose = self._old.describe_lookup(old).join_cells()
        new_prose = self._new.describe_lookup(new).join_cells()
        yield "values", diff_rendered_text(RULE_PATH, old_rule, new_rule, old_prose, new_prose)
        yield "none", list(compare_checks(self._old, self._new, old, new))

    def _compare_templates(self, old: RowTemplate, new: RowTemplate) -> _DifferencesByEffect:
        """Compare all but the derivations, which are compared with their variables."""
        skipped_fields = ["derivations"]
        for label, field_names, describe_aspect in _TEMPLATE_ASPECTS:
            skipped_fields += field_names
            old_values = {name: getattr(old, name) for name in field_names}
            new_values = {name: getattr(new, name) for name in field_names}
            if old_values == new_values:
                continue
            path = make_aspect_path(field_names[0], label)
            old_prose, new_prose = describe_aspect(self._old, old), describe_aspect(self._new, new)
            yield "rows", diff_rendered_text(path, old_values, new_values, old_prose, new_prose)
        yield "rows", find_differences(old, new, skip=skipped_fields)

    def _compare_variables(self, old: Variable, new: Variable) -> _DifferencesByEffect:
        old_delivery = format_delivery(self._old, old)
        new_delivery = format_delivery(self._new, new)
        if old_delivery != new_delivery:
            yield "none", [Difference(make_aspect_path("delivery"), old_delivery, new_delivery)]
        if old == new and self._has_same_templates:
            return
        path = make_aspect_path("type")
        yield "values", find_differences(TYPE_NAMES[old.type], TYPE_NAMES[new.type], path)
        yield "values", compare_rules(self._old, self._new, new.name)
        yield "none", find_differences(old, new, skip=_DESCRIBED_VARIABLE_FIELDS)
        yield "none", list(compare_checks(self._old, self._new, old, new))


def _compare_inferred_field_types(old: Dataset, new: Dataset) -> Iterator[Change]:
    """Compare the types that come from a linked spec or a file format, not from `Input.types`."""
    old_types, new_types = collect_field_types(old, new), collect_field_types(new, old)
    for (source, name), new_type in new_types.items():
        old_type = old_types.get((source, name), new_type)
        if old_type == new_type:
            continue
        if old.inputs[source].types.get(name) == new.inputs[source].types.get(name):
            path = (*make_aspect_path("types", "type of"), make_member_segment(name))
            old_text, new_text = _format_field_type(old_type), _format_field_type(new_type)
            yield Change("input", source, path, old_text, new_text, "values")


def _format_field_type(type_name: str | None) -> str:
    return TYPE_NAMES.get(type_name or "", "as stored in the file")


def _find_producer_name(study: Study, source: Input) -> str | None:
    """Return the name of the dataset whose output file `source` reads, if there is one."""
    producer = study.find_producer(source)
    if producer and producer.output.file.path == source.file.path:
        return producer.name
    return None


def _get_relative_paths(describer: DatasetDescriber, path: Path) -> list[str]:
    """Return `path` relative to the spec and to the study. Never display it: it may be absolute."""
    directories = describer.dataset.file.parent, normalize_path(describer.study.directory)
    return [find_relative_path(path, directory) or str(path) for directory in directories]
