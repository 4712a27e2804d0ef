"""Statements that the engine refuses a rule or the submission metadata."""

from collections.abc import Iterable

from ..model.checks import Check
from ..model.dataset import Dataset, Rejection, RowTemplate, RuleKind
from ..prose.tree import LineBlock, Prose, UnsupportedMarker
from .terms import ROW_TEMPLATE

_MARKER = UnsupportedMarker("yamaa refuses this rule")
_METADATA_MARKER = UnsupportedMarker("yamaa refuses the submission metadata")


def describe_rejections(
    dataset: Dataset, kind: RuleKind, name: str, templates: tuple[RowTemplate, ...] = ()
) -> Prose:
    """State why the rule `name` is refused, if it is. `templates` restricts it to their rows."""
    rejections_by_template = dataset.get_cached(_index_rejections).get((kind, name))
    if not rejections_by_template:
        return ()
    template_ids = {None, *(template.id for template in templates or dataset.templates)}
    indexes = sorted([*rejections_by_template.get(key, ()) for key in template_ids])
    return _build_lines(dataset.rejections[index] for index in indexes)


def describe_check_rejections(dataset: Dataset, check: Check) -> Prose:
    return _build_lines(
        rejection
        for rejection in dataset.rejections
        if rejection.kind == "check" and rejection.at == check.at
    )


def describe_metadata_rejections(dataset: Dataset) -> Prose:
    return _build_lines(dataset.metadata_rejections, _METADATA_MARKER)


def _index_rejections(dataset: Dataset) -> dict[tuple[RuleKind, str], dict[str | None, list[int]]]:
    """Return the indexes in `dataset.rejections` by the kind and name of a rule, and template."""
    indexes: dict[tuple[RuleKind, str], dict[str | None, list[int]]] = {}
    for index, (kind, name, template_id, *_) in enumerate(dataset.rejections):
        indexes.setdefault((kind, name), {}).setdefault(template_id, []).append(index)
    return indexes


def _build_lines(rejections: Iterable[Rejection], marker: UnsupportedMarker = _MARKER) -> Prose:
    lines: dict[LineBlock, None] = {}
    for rejection in rejections:
        cause = rejection.cause.replace("`", '"')
        scope: tuple[str, ...] = ()
        if rejection.kind == "variable" and rejection.template_id:
            scope = (" in the ", ROW_TEMPLATE, f" {rejection.template_id}")
        lines[LineBlock((marker, *scope, f", so the spec does not run: {cause}."))] = None
    return tuple(lines)
