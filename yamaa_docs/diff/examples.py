"""The inputs on which the two versions of a changed rule give different results."""

from collections.abc import Sequence

from ..examples.comparison import compare_rule
from ..examples.results import RuleKind
from ..model.dataset import Dataset
from ..sheets.examples import RuleTables, build_rule_tables
from .changes import Change, ChangeKind
from .compare import StudyDataset

_RULE_KINDS: frozendict[ChangeKind, RuleKind] = frozendict(
    {"variable": "variable", "lookup": "lookup", "row template": "template"}
)
_NO_DIFFERENCE_NOTE = (
    "No input was found on which the results differ. This does not prove the rules equivalent."
)


def compare_changed_rules(
    old: StudyDataset, new: StudyDataset, changes: Sequence[Change]
) -> dict[int, RuleTables]:
    """Return the examples of each changed rule, by the index of its last change in `changes`."""
    last_indexes = {
        (_RULE_KINDS[change.kind], change.name): index
        for index, change in enumerate(changes)
        if change.kind in _RULE_KINDS and change.effect in ("values", "rows")
    }
    examples = {}
    for (kind, name), index in last_indexes.items():
        if not (_has_rule(old.dataset, kind, name) and _has_rule(new.dataset, kind, name)):
            continue
        rule = compare_rule(old.dataset, new.dataset, new.study.project, kind, name)
        if rule.tables or rule.reason:
            examples[index] = build_rule_tables(new.dataset, rule)
        else:
            examples[index] = RuleTables([], _NO_DIFFERENCE_NOTE)
    return examples


def _has_rule(dataset: Dataset, kind: RuleKind, name: str) -> bool:
    if kind == "template":
        return any(template.id == name for template in dataset.templates)
    return name in (dataset.variables if kind == "variable" else dataset.lookups)
