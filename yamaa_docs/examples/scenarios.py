"""Candidate cases of a slice: one for each branch, and variations of each of those."""

import math
import random
from collections.abc import Iterator
from itertools import islice, product
from typing import NamedTuple

from ..model import formulas as tree
from ..model import operations as op
from ..model.base import walk_nodes
from . import plausible_values as plausible
from .profiles import Profile, SampleKind
from .results import Value
from .slices import Assignment, Content, InputValue, RecordSet, Slice, iter_branches
from .solver import OPAQUE, Goal, Solver, estimate_truth, estimate_value

_MAX_VARIATION_COUNT = 500
_MAX_GRID_SIZE = 40
_MAX_LAYOUT_ANCHORS = 6

type Boundary = tuple[Content, Content, Content]


class Scenario(NamedTuple):
    rows: tuple[dict[str, Content], ...]
    """The driver records, with values by `InputValue.label`."""
    records: tuple[tuple[str, dict[str, Content]], ...]
    """The joined records with their sources."""
    values: Assignment
    anchor: int
    """The index of the scenario that this one varies, or its own."""
    varied_input: str | None = None
    layout: str | None = None
    """The name of the arrangement, if it has other than one record of each record set."""


class ScenarioBuilder:
    def __init__(self, rule_slice: Slice, profiles: dict[str, Profile]) -> None:
        self.slice = rule_slice
        self.profiles = profiles
        self.typical_values = {label: profile.typical_value for label, profile in profiles.items()}
        self.discriminator_names = [
            name for name in rule_slice.inputs if self.get_profile(name).templates_by_value
        ]
        self.solver = Solver(rule_slice, self.list_values)

    def get_profile(self, name: str) -> Profile:
        return self.profiles[self.slice.inputs[name].label]

    def list_partner_boundaries(self, name: str, values: Assignment) -> list[tuple[Boundary, bool]]:
        """Return the values around each partner of `name`, and whether all are of interest."""
        profile = self.get_profile(name)
        boundaries = []
        for partner, shows_order in profile.partners.items():
            value = values.get(partner, self.typical_values[self.slice.inputs[partner].label])
            around = (plausible.shift_value(value, -1), value, plausible.shift_value(value, 1))
            below, exact, above = map(profile.convert_value, around)
            boundaries.append(((below, exact, above), shows_order))
        return boundaries

    def list_values(self, name: str, values: Assignment) -> list[Content]:
        """Return the candidate values of the input `name`, with missing last."""
        profile = self.get_profile(name)
        if profile.templates_by_value:
            return list(profile.templates_by_value)
        partner_values = [*around for around, _ in self.list_partner_boundaries(name, values)]
        for other in values:
            if name in self.get_profile(other).partners:
                shifted = (plausible.shift_value(values[other], days) for days in (-1, 1))
                partner_values += map(profile.convert_value, (values[other], *shifted))
        candidates = (self.typical_values[profile.label], *profile.samples, *partner_values)
        return [*(value for value in dict.fromkeys(candidates) if value is not None), None]

    def find_constants(self, values: Assignment) -> Assignment:
        """Return the inputs that are missing on the templates that a discriminator selects."""
        constants: Assignment = {}
        for name in self.discriminator_names:
            templates = self.get_profile(name).templates_by_value.get(values[name], [])
            ids = {template.id for template in templates}
            for other in values:
                if ids and ids <= self.get_profile(other).missing_template_ids:
                    constants[other] = None
        return constants

    def build_scenarios(self) -> list[Scenario]:
        anchors = [values | self.find_constants(values) for values in self._find_anchors()]
        scenarios = [self._create_scenario(values, index) for index, values in enumerate(anchors)]
        variations = (
            self._create_scenario(values | {name: value}, index)._replace(varied_input=name)
            for index, values in enumerate(anchors)
            for name in values
            for value in self.list_values(name, values)
            if value != values[name] and not (value is None and self.get_profile(name).is_key)
        )
        scenarios += islice(variations, _MAX_VARIATION_COUNT)
        for index, values in enumerate(anchors):
            scenarios += (self._create_scenario(item, index) for item in self._iter_grid(values))
            if index < _MAX_LAYOUT_ANCHORS:
                for record_set in self.slice.record_sets:
                    scenarios += self._iter_layout_scenarios(record_set, values, index)
        return scenarios

    def _iter_goal_lists(self) -> Iterator[list[Goal]]:
        rule_slice = self.slice
        for _, derivation in reversed(rule_slice.get_definitions()):
            if isinstance(derivation.expression, op.Case):
                yield from (goals for _, goals in iter_branches(derivation.expression))
            elif isinstance(derivation.expression, op.Flag):
                condition = derivation.expression.condition
                yield [(condition, True)]
                yield [(tree.Not(condition), True)]
            elif isinstance(derivation.expression, op.FirstAvailable):
                sources = rule_slice.find_inputs(derivation.expression)
                yield []
                yield [(tree.IsMissing(source), True) for source in sources]
        for record_set in rule_slice.record_sets:
            yield [(condition, True) for condition in record_set.filters]

    def _find_anchors(self) -> list[Assignment]:
        """Return values for each branch, with records that match wherever that is possible."""
        rule_slice = self.slice
        keys = [(key, True) for item in rule_slice.record_sets for key in item.keys]
        filters = [(test, True) for item in rule_slice.record_sets for test in item.filters]
        if rule_slice.filter:
            filters.append((rule_slice.filter, True))
        defaults = {
            name: self.typical_values[value.label] for name, value in rule_slice.inputs.items()
        }
        anchors = []
        for goals in list(self._iter_goal_lists()) or [[]]:
            values = self.solver.solve_goals([*goals, *filters, *keys])
            if values is None and filters:
                values = self.solver.solve_goals([*goals, *keys])
            if values is not None and defaults | values not in anchors:
                anchors.append(defaults | values)
        return anchors or [defaults]

    def _iter_grid(self, values: Assignment) -> Iterator[Assignment]:
        """Yield combinations of the inputs of the conditions that the solver cannot steer."""
        rule_slice = self.slice
        roots = (rule_slice.filter, *(item[1] for item in rule_slice.get_definitions()))
        opaque_conditions = tuple(
            node
            for node in walk_nodes(roots, frozenset({op.Recode}))
            if isinstance(node, tree.Condition)
            and not isinstance(node, tree.AllOf | tree.AnyOf | tree.Not)
            and estimate_truth(rule_slice, node, values) is OPAQUE
        )
        names = [value.name for value in rule_slice.find_inputs(opaque_conditions)]
        if len(names) < 2:
            return
        pools = [self.list_values(name, values) for name in names]
        combinations: Iterator[tuple[Content, ...]] = product(*pools)
        if math.prod(map(len, pools)) > _MAX_GRID_SIZE:
            generator = random.Random(0)
            combinations = (tuple(map(generator.choice, pools)) for _ in range(_MAX_GRID_SIZE))
        for combination in combinations:
            yield values | dict(zip(names, combination, strict=True))

    def _create_scenario(
        self,
        values: Assignment,
        anchor: int,
        varied_set: RecordSet | None = None,
        members: tuple[Assignment, ...] = (),
    ) -> Scenario:
        """Return a scenario with one record of each record set, or `members` for `varied_set`."""
        inputs = self.slice.inputs.values()
        if self.discriminator_names:
            values = values | self.find_constants(values)
            members = tuple(member | self.find_constants(member) for member in members)
        varies_rows = varied_set is not None and varied_set.source is None
        rows = tuple(
            {value.label: row[value.name] for value in inputs if value.record_source is None}
            for row in (members if varies_rows else (values,))
        )
        records: list[tuple[str, dict[str, Content]]] = []
        for record_set in self.slice.record_sets:
            source = record_set.source
            if source is None:
                continue
            if record_set is varied_set:
                records += [(source, self._build_record(record_set, item)) for item in members]
            elif varied_set is None or varied_set.source != source:
                record = (source, self._build_record(record_set, values))
                if record not in records:
                    records.append(record)
        return Scenario(rows, tuple(records), values, anchor)

    def _build_record(self, record_set: RecordSet, values: Assignment) -> dict[str, Content]:
        """Return a record with every field that the slice reads from the source of `record_set`."""
        record = {
            value.label: values[name]
            for name, value in self.slice.inputs.items()
            if value.record_source == record_set.source
        }
        return record | {value.label: values[name] for name, value in record_set.inputs.items()}

    def _iter_layout_scenarios(
        self, record_set: RecordSet, values: Assignment, anchor: int
    ) -> Iterator[Scenario]:
        for name, members in _LayoutBuilder(self, record_set, values).iter_layouts():
            yield self._create_scenario(values, anchor, record_set, members)._replace(layout=name)


class _LayoutBuilder:
    """Arranges several records of one record set: in order, tied, missing and excluded."""

    def __init__(self, builder: ScenarioBuilder, record_set: RecordSet, values: Assignment) -> None:
        self._builder = builder
        self._slice = builder.slice
        self._record_set = record_set
        self._values = dict(values)
        self._noun = "record" if record_set.source or builder.slice.driver else "row"
        key_names = self._find_names((*record_set.keys, record_set.group_by))
        self._group_names = self._find_names(record_set.group_by)
        self._fixed_names = key_names + self._find_names(builder.slice.group_by)
        self._fixed_names += builder.find_constants(values)
        if record_set.pivot_point:
            self._move_to_pivot_point(*record_set.pivot_point)
        self._order_names = self._find_free_names(record_set.order)
        value_names = self._find_free_names(record_set.values)
        self._value_names = [name for name in value_names if name not in self._order_names]

    def _find_names(self, root: object) -> list[str]:
        """Return the inputs of `root` that each member of the record set has its own value of."""
        driver = self._slice.driver

        def is_own(value: InputValue) -> bool:
            if self._record_set.source:
                return value.name in self._record_set.inputs
            is_driver_field = driver is None or value.label.startswith(f"{driver}.")
            return value.record_source is None and is_driver_field

        return [value.name for value in self._slice.find_inputs(root) if is_own(value)]

    def _find_free_names(self, root: object) -> list[str]:
        return [name for name in self._find_names(root) if name not in self._fixed_names]

    def _move_to_pivot_point(self, source: op.Expression, target: op.Expression) -> None:
        value = estimate_value(self._slice, target, self._values)
        self._fixed_names += self._find_names(target)
        for name in self._find_free_names(source)[:1]:
            if value is not OPAQUE:
                converted = self._builder.get_profile(name).convert_value(value)
                self._values[name] = converted or self._values[name]

    def _is_excluded(self, values: Assignment) -> bool:
        filters = tree.AllOf(tuple(self._record_set.filters))
        return estimate_truth(self._slice, filters, values) in (False, None)

    def _vary_inputs(self, names: list[str], offset: int, start: Assignment) -> Assignment:
        """Return `start` with other values for `names`, as far as the filter admits them."""
        values = dict(start)
        for name in names:
            for candidate in self._list_neighbours(name, offset):
                if candidate is not None and not self._is_excluded(values | {name: candidate}):
                    values[name] = candidate
                    break
        return values

    def _list_neighbours(self, name: str, offset: int) -> list[Content]:
        profile = self._builder.get_profile(name)
        value = self._values[name]
        if profile.templates_by_value:
            return [other for other in profile.templates_by_value if other != value]
        if profile.domain in tree.NUMERIC and isinstance(value, str):
            value = plausible.choose_typical_value(profile.label, profile.domain, profile.index)
        step = 7 if isinstance(value, str) or abs(value or 0) > 10 else 1
        shifted = [plausible.shift_value(value, step * n) for n in (offset, -2 * offset)]
        if shifted[0] is not None:
            return list(map(profile.convert_value, shifted))
        samples = profile.samples.items()
        texts = [text for text, sample in samples if sample.kind is SampleKind.LISTED]
        if len(texts) < 2:
            texts = [*profile.terms, *(text for text, sample in samples if not sample.description)]
        if value in plausible.list_texts(profile.semantic_name):
            texts = [*plausible.list_texts(profile.semantic_name)]
        others = [text for text in map(profile.convert_value, texts) if text != value]
        return others if offset > 0 else others[::-1]

    def _get_label(self, name: str) -> str:
        label = self._slice.inputs[name].label
        return label.rpartition(".")[2] if self._noun == "record" else label

    def iter_layouts(self) -> Iterator[tuple[str, tuple[Assignment, ...]]]:
        noun, first = self._noun, self._values
        order_names, value_names = self._order_names, self._value_names
        if self._is_excluded(first):
            return
        earlier, later = (self._vary_inputs(order_names + value_names, n, first) for n in (-1, 1))
        if noun == "row":
            yield "Three rows", (earlier, first, later)
        elif order_names:
            yield "Three records", (later, earlier, first)
        else:
            yield "Two records", (first, later)
        if self._record_set.source:
            yield f"No {self._record_set.source} record", ()
            if len(self._slice.record_sets) > 1:
                yield f"One {self._record_set.source} record", (first,)
        if order_names:
            label = self._get_label(order_names[0])
            tied = self._vary_inputs(value_names, 1, first)
            if len(order_names) > 1:
                yield f"Tie in {label}", (later | {order_names[0]: first[order_names[0]]}, first)
                yield "Tie in all sort values", (first, tied)
            else:
                yield f"Tie in {label}", (first, tied, later) if noun == "row" else (first, tied)
            if self._record_set.pivot_point and noun == "record":
                yield "One record on either side", (later, earlier)
        for name in (*order_names[:1], *value_names[:1]):
            members = (earlier, first | {name: None}, later)
            has_value = earlier[name] is not None and later[name] is not None
            if has_value and not self._builder.get_profile(name).is_key:
                label = f"{self._get_label(name)} missing in one {noun}"
                yield label, members[: 3 if noun == "row" and name in value_names else 2]
        if exclusion := self._find_exclusion(earlier):
            name, value = exclusion
            yield self._name_exclusion(name, value), (earlier | {name: value}, first)
        if noun == "row":
            yield from self._iter_mixed_layouts(earlier, later)
        for name in self._group_names[-1:]:
            other = self._vary_inputs([name], 1, later)
            if other[name] != first[name]:
                yield f"Two values of {self._get_label(name)}", (first, other)

    def _iter_mixed_layouts(
        self, earlier: Assignment, later: Assignment
    ) -> Iterator[tuple[str, tuple[Assignment, ...]]]:
        """Yield rows of two templates, of which the last row is of the second."""
        for name in self._builder.discriminator_names[:1]:
            for value in self._list_neighbours(name, 1)[:1]:
                yield "Rows of two templates", (earlier, self._values, later | {name: value})

    def _name_exclusion(self, name: str, value: Content) -> str:
        rule_slice = self._slice
        is_pivot = bool(rule_slice.lookup and rule_slice.lookup.pivot)
        # In a template, "the filter" would be taken for its own instead of an aggregate's.
        if not is_pivot and (rule_slice.kind != "template" or self._record_set.source):
            return f"One {self._noun} fails the filter"
        text = (
            "missing"
            if value is None
            else f"is {Value(value, self._builder.get_profile(name).type).text}"
        )
        return f"{self._get_label(name)} {text} in one {self._noun}"

    def _find_exclusion(self, values: Assignment) -> tuple[str, Content] | None:
        """Return an input and a value of it for which `values` fails the filter."""
        for name in self._find_free_names(tuple(self._record_set.filters)):
            for value in self._builder.list_values(name, values):
                if self._is_excluded(values | {name: value}):
                    return name, value
        return None
