"""The choice of the few evaluated scenarios that a table shows."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from ..analysis.result_types import list_outcomes
from ..model.formulas import Constant
from .engine import Job
from .profiles import SampleKind
from .results import Outcome
from .scenarios import ScenarioBuilder
from .slices import Content

MIN_ROW_COUNT = 4
MAX_ROW_COUNT = 8
"""Exceeded only to show every branch, and then one stop and one missing input."""


def select_scenarios(job: Job, builder: ScenarioBuilder) -> list[int]:
    """Return the indexes of the scenarios to show, in display order."""
    return _Selector(job, builder).select_indexes()


class _Selector:
    def __init__(self, job: Job, builder: ScenarioBuilder) -> None:
        self._job = job
        self._builder = builder
        self._indexes = range(len(job.scenarios))
        self._is_categorical = job.slice.kind == "variable" and any(
            all(isinstance(outcome, Constant) for outcome in list_outcomes(derivation.expression))
            for name, (_, derivation) in job.slice.columns.items()
            if name == job.slice.get_root_column()
        )
        self._signatures = list(map(self._compute_signature, self._indexes))
        self._variations: dict[tuple[int, str], dict[Content, int]] = defaultdict(dict)
        """By anchor and input, the scenario of each value."""
        for index, scenario in enumerate(job.scenarios):
            if name := scenario.varied_input:
                anchor_value = job.scenarios[scenario.anchor].values[name]
                variations = self._variations[scenario.anchor, name]
                variations |= {anchor_value: scenario.anchor, scenario.values[name]: index}
        self._selected: dict[int, None] = {}

    def _compute_signature(self, index: int) -> object:
        """Return a value that is equal for scenarios that exercise the rule in the same way."""
        outcome, branches, _ = self._job.evaluations[index]
        if self._is_categorical:
            return outcome, branches
        values = (*outcome.values, *[*(value for _, value in row.values) for row in outcome.rows])
        is_empty = all(value.content is None for value in values)
        return outcome.stop_condition, is_empty, len(outcome.rows), branches

    def select_indexes(self) -> list[int]:
        job = self._job
        boundaries = list(self._iter_boundaries())
        anchors = [index for index in self._indexes if job.scenarios[index].anchor == index]
        layouts = self._list_layouts()
        reads_rows = any(len(job.scenarios[index].rows) > 1 for index in layouts)
        is_window = reads_rows and job.slice.driver is None
        preferred = [*(layouts if is_window else ()), *[*group for group in boundaries], *anchors]
        self._cover_branches([*preferred, *sorted(self._indexes, key=self._count_changes)])
        limit = max(MAX_ROW_COUNT, len(self._selected) + 2)
        missing = self._list_variations(None)
        decisive_missing = [index for index in missing if self._is_decisive(index)]
        groups: list[Iterable[int]] = [
            ()
            if is_window or self._selected or (boundaries and self._is_categorical)
            else anchors[:1],
            self._list_stops(),
            *([index] for index in layouts if not job.evaluations[index].outcome.stop_condition),
            () if is_window else (decisive_missing or missing)[:1],
            *(() if is_window else boundaries),
        ]
        for group in groups:
            self._add_group(group, limit)
        if not is_window:
            self._add_new_signatures(anchors, MAX_ROW_COUNT)
            for index in self._list_variations(SampleKind.SPECIAL):
                self._add_group([index], MAX_ROW_COUNT)
            for index in anchors:
                if set(job.scenarios[index].values.values()) == {None}:
                    self._add_group([index], MAX_ROW_COUNT)
            self._add_listed_values()
            partial = [index for index in missing if self._gives_partial_result(index)]
            for index in (*self._list_unlisted_values(), *decisive_missing[:3], *partial[:2]):
                self._add_group([index], MAX_ROW_COUNT)
        self._add_new_signatures(sorted(self._indexes, key=self._count_changes), MIN_ROW_COUNT)
        self._add_new_outcomes()
        return sorted(self._selected, key=self._rank_for_display)

    def _add_group(self, indexes: Iterable[int], limit: int) -> None:
        """Select all of `indexes` that have new inputs, unless that exceeds `limit` rows."""
        scenarios = self._job.scenarios
        shown_inputs = [scenarios[index][:2] for index in self._selected]
        new_indexes = [
            index
            for index in indexes
            if scenarios[index][:2] not in shown_inputs and not self._repeats_missing_input(index)
        ]
        if len(self._selected) + len(new_indexes) <= limit:
            self._selected |= dict.fromkeys(new_indexes)

    def _repeats_missing_input(self, index: int) -> bool:
        """Return whether a selected scenario lacks the same inputs, and has the same outcome."""

        def get_key(other: int) -> tuple[list[str], Outcome]:
            values = self._job.scenarios[other].values
            names = [name for name, value in values.items() if value is None]
            return names, self._job.evaluations[other].outcome

        key = get_key(index)
        is_plain = not self._job.scenarios[index].layout
        return is_plain and bool(key[0]) and key in map(get_key, self._selected)

    def _cover_branches(self, candidates: list[int]) -> None:
        covered: set[object] = set()
        for index in candidates:
            branches = self._job.evaluations[index].branches
            if not covered.issuperset(branches):
                covered.update(branches)
                self._selected[index] = None

    def _add_new_signatures(self, candidates: Iterable[int], limit: int) -> None:
        for index in candidates:
            if all(self._signatures[index] != self._signatures[other] for other in self._selected):
                self._add_group([index], limit)

    def _add_listed_values(self) -> None:
        """Select each listed value whose signature no selected non-missing value has."""
        for index in self._list_variations(SampleKind.LISTED):
            shown = [other for other in self._selected if not self._varies_to_missing(other)]
            if all(self._signatures[index] != self._signatures[other] for other in shown):
                self._add_group([index], MAX_ROW_COUNT)

    def _varies_to_missing(self, index: int) -> bool:
        scenario = self._job.scenarios[index]
        return scenario.varied_input is not None and scenario.values[scenario.varied_input] is None

    def _gives_partial_result(self, index: int) -> bool:
        """Return whether a missing input changes a variable's value without removing it."""
        is_variable = self._job.slice.kind == "variable"
        return is_variable and self._changes_outcome(index) and not self._is_decisive(index)

    def _add_new_outcomes(self) -> None:
        evaluations = self._job.evaluations
        for index in self._indexes:
            if len(self._selected) >= MIN_ROW_COUNT - 1:
                return
            if all(evaluations[index] != evaluations[other] for other in self._selected):
                self._add_group([index], MIN_ROW_COUNT)

    def _count_changes(self, index: int) -> tuple[int, int]:
        scenario = self._job.scenarios[index]
        anchor_values = self._job.scenarios[scenario.anchor].values
        changes = [value for name, value in scenario.values.items() if value != anchor_values[name]]
        return len(changes), changes.count(None)

    def _is_decisive(self, index: int) -> bool:
        return self._signatures[index] != self._signatures[self._job.scenarios[index].anchor]

    def _changes_outcome(self, index: int) -> bool:
        evaluations = self._job.evaluations
        return evaluations[index] != evaluations[self._job.scenarios[index].anchor]

    def _iter_boundaries(self) -> Iterator[list[int]]:
        """Yield the scenarios on both sides of each limit, where the limit decides the outcome."""
        found: set[object] = set()
        for (anchor, name), by_value in self._variations.items():
            builder = self._builder
            limits = [(around, False) for around in builder.get_profile(name).boundaries]
            limits += builder.list_partner_boundaries(name, self._job.scenarios[anchor].values)
            for position, (around, shows_all) in enumerate(limits):
                if (name, position) in found or None in around or not by_value.keys() >= {*around}:
                    continue
                below, exact, above = (by_value[value] for value in around)
                if shows_all:
                    outcomes = {self._job.evaluations[index] for index in (below, exact, above)}
                    group = [below, exact, above] if len(outcomes) > 1 else []
                else:
                    signature = self._signatures[exact]
                    sides = [side for side in (below, above) if self._signatures[side] != signature]
                    group = sides and [exact, *sides]
                if group:
                    found.add((name, position))
                    yield group

    def _list_layouts(self) -> list[int]:
        """Return the most informative scenario of each layout."""

        def rate_layout(index: int) -> tuple[int, bool]:
            values = self._job.evaluations[index].outcome.values
            return len(set(values)), self._changes_outcome(index)

        by_layout: dict[str, list[int]] = defaultdict(list)
        for index, scenario in enumerate(self._job.scenarios):
            if scenario.layout:
                by_layout[scenario.layout].append(index)
        return [max(indexes, key=rate_layout) for indexes in by_layout.values()]

    def _list_stops(self) -> list[int]:
        """Return one scenario for each of the first two causes of a stop."""
        by_condition: dict[str, int] = {}
        # The first layout of a stop has no other variation, so its name gives the cause.
        all_layouts = [index for index in self._indexes if self._job.scenarios[index].layout]
        candidates = [*all_layouts, *sorted(self._indexes, key=self._rank_stop)]
        for index in candidates:
            if condition := self._job.evaluations[index].outcome.stop_condition:
                by_condition.setdefault(condition, index)
        return list(by_condition.values())[:2]

    def _rank_stop(self, index: int) -> tuple[bool, bool]:
        scenario = self._job.scenarios[index]
        if scenario.varied_input is None:
            return True, False
        samples = self._builder.get_profile(scenario.varied_input).samples
        sample = samples.get(scenario.values[scenario.varied_input])
        return False, sample is None or sample.description != "not listed"

    def _list_variations(self, kind: SampleKind | None) -> list[int]:
        """Return one scenario for each sample of `kind`, or for each missing input if None."""
        by_sample: dict[tuple[str, Content], list[int]] = defaultdict(list)
        for (_, name), by_value in self._variations.items():
            samples = self._builder.get_profile(name).samples
            for value, index in by_value.items():
                value_kind = samples[value].kind if value in samples else SampleKind.ORDINARY
                if (None if value is None else value_kind) is kind:
                    by_sample[name, value].append(index)
        best_indexes = [max(indexes, key=self._rate_variation) for indexes in by_sample.values()]
        if kind is SampleKind.SPECIAL and len(self._job.slice.inputs) > 2:
            return list(filter(self._changes_outcome, best_indexes))
        return best_indexes

    def _rate_variation(self, index: int) -> tuple[bool, bool, bool]:
        """Prefer a scenario whose varied input has an effect, at least with another value."""
        scenario = self._job.scenarios[index]
        siblings = self._variations.get((scenario.anchor, scenario.varied_input or ""), {})
        is_relevant = any(map(self._changes_outcome, siblings.values()))
        return self._is_decisive(index), self._changes_outcome(index), is_relevant

    def _list_unlisted_values(self) -> list[int]:
        """Return, for each input, a scenario in which a value that the rule omits decides."""
        by_name: dict[str, int] = {}
        for index in filter(self._is_decisive, self._list_variations(SampleKind.ORDINARY)):
            name = self._job.scenarios[index].varied_input
            if name and not self._builder.get_profile(name).boundaries:
                by_name.setdefault(name, index)
        rule_slice = self._job.slice
        shown_names = {
            self._job.scenarios[index].varied_input
            for index in self._selected
            if not self._varies_to_missing(index)
        }
        keys = tuple(key for record_set in rule_slice.record_sets for key in record_set.keys)
        # Another key on the row shows the same as another key on the record.
        shown_names |= {key.name for key in rule_slice.find_inputs(keys) if not key.record_source}
        return [index for name, index in by_name.items() if name not in shown_names][:2]

    def _rank_for_display(self, index: int) -> tuple[object, ...]:
        scenario = self._job.scenarios[index]
        outcome, branches, _ = self._job.evaluations[index]
        paths = [[number or 10**6 for number in path] for _, path in branches[-1:]]
        numbers = [value for value in scenario.values.values() if isinstance(value, int | float)]
        return (
            bool(outcome.stop_condition),
            self._varies_to_missing(index),
            [] if scenario.layout else paths,
            numbers if len(scenario.values) == 1 and not scenario.layout else [],
            index,
        )
