"""The type and the noteworthy values of each input, inferred from the operations that read it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from ..analysis.cdisc_conventions import is_datetime_text_name
from ..analysis.result_types import format_number, infer_result_type, list_outcomes
from ..analysis.simplification.templates import find_discriminators, is_always_missing
from ..model import formulas as tree
from ..model import operations as op
from ..model.base import walk_nodes
from ..model.dataset import Dataset, Repeat, RowTemplate
from ..model.project import Project
from . import plausible_values as plausible
from .regex_samples import generate_matches, search_text
from .slices import Content, InputValue, Slice
from .solver import estimate_value, get_regex

_MAX_MAPPING_SAMPLES = 4
_UNLISTED_TEXTS = ("OTHER", "UNLISTED", "NOT LISTED")
_IDENTIFIER_SUFFIXES = ("USUBJID", "SubjectKey", "OID")
"""The fields that are never missing."""
_PARTIAL_DATES = (("2025-03", "without day"), ("2025", "with year only"))
_INVALID_DATE = ("05MAR2025", "not in ISO 8601 form")
_DATE_TEXTS = {
    "iso": "2025-03-24",
    "ddmonyyyy": "24MAR2025",
    "mdy_slash": "03/24/2025",
    "dmy_slash": "24/03/2025",
    "yyyymmdd": "20250324",
    "monyyyy": "MAR2025",
}
_DATE_PARTS = {"year": 2025, "month": 3, "day": 24, "hour": 8, "minute": 30, "second": 15}


class SampleKind(Enum):
    ORDINARY = auto()
    LISTED = auto()
    """The rule names the value."""
    SPECIAL = auto()
    """An edge case of an operation, which a table shows if it has room."""


class Sample(NamedTuple):
    kind: SampleKind
    description: str | None = None
    """A phrase that is true of the value, and follows the name of the input."""


@dataclass
class Profile:
    label: str
    index: int
    declared_type: str | None
    domain: str | None = None
    """The type of its values. It differs from `declared_type` for text that is converted."""
    preferred_value: Content = None
    samples: dict[Content, Sample] = field(default_factory=dict)
    boundaries: list[tuple[Content, Content, Content]] = field(default_factory=list)
    """The values just below, at and just above each limit."""
    partners: dict[str, bool] = field(default_factory=dict)
    """The inputs that it is compared with, by name, and whether their order is of interest."""
    terms: tuple[str, ...] = ()
    is_key: bool = False
    alias: str | None = None
    """The variable that copies it, whose name implies its values if `label` does not."""
    templates_by_value: dict[Content, list[RowTemplate]] = field(default_factory=dict)
    """If it is a discriminator: its only possible values, and the templates that set each."""
    missing_template_ids: frozenset[str] = frozenset()
    """The templates on whose rows it is always missing, if the slice reads a discriminator."""

    @property
    def semantic_name(self) -> str:
        """The name from which plausible values are chosen."""
        if self.alias and not plausible.has_specific_values(self.label, self.domain):
            return (
                self.alias if plausible.has_specific_values(self.alias, self.domain) else self.label
            )
        return self.label

    @property
    def type(self) -> str:
        return self.declared_type or self.domain or "str"

    @property
    def typical_value(self) -> Content:
        if self.templates_by_value:
            return next(iter(self.templates_by_value))
        if self.preferred_value is not None:
            return self.preferred_value
        if self.terms and self.domain in (None, "str"):
            return self.terms[0]
        domain = self.domain or "str"
        value = plausible.choose_typical_value(self.semantic_name, domain, self.index)
        return self.convert_value(value)

    def convert_value(self, value: Content) -> Content:
        """Return `value` in the type of this input, or None if it has no such form."""
        if self.type in tree.NUMERIC:
            if not isinstance(value, int | float) or not abs(value) < 2**53:
                return None
            if self.type == "int":
                return None if value % 1 else int(value)
            return value
        if self.type == "str":
            return format_number(value) if isinstance(value, int | float) else value or None
        if self.type == "time":
            return value
        moment = plausible.parse_moment(value)
        if moment is None:
            return None
        return moment.date().isoformat() if self.type == "date" else moment.isoformat()

    def add_sample(self, value: Content, kind: SampleKind, description: str | None = None) -> None:
        converted = self.convert_value(value)
        known_sample = self.samples.get(converted)
        # A value that one operation omits may be listed by another.
        is_override = kind is SampleKind.LISTED and known_sample and known_sample.kind is not kind
        if converted is not None and (known_sample is None or is_override):
            self.samples[converted] = Sample(kind, description)

    def prefer_value(self, value: Content) -> None:
        if self.preferred_value is None:
            self.preferred_value = self.convert_value(value)


def build_profiles(rule_slice: Slice, dataset: Dataset, project: Project) -> dict[str, Profile]:
    """Return the profile of each input of `rule_slice`, by `InputValue.label`."""
    profiles: dict[str, Profile] = {}
    for value in rule_slice.inputs.values():
        profile = profiles.setdefault(value.label, Profile(value.label, len(profiles), None))
        conventional_type = "str" if is_datetime_text_name(value.label) else None
        profile.declared_type = value.type or profile.declared_type or conventional_type
        profile.domain = None if profile.declared_type == "str" else profile.declared_type
        profile.is_key = value.label in dataset.keys or value.label.endswith(_IDENTIFIER_SUFFIXES)
        templates_by_value = dataset.get_cached(find_discriminators).get(value.label, {})
        profile.templates_by_value = templates_by_value if len(templates_by_value) > 1 else {}
        profile.alias = _find_alias(value, rule_slice, dataset)
        variable = dataset.variables.get(value.label.rpartition(".")[2])
        for candidate in (variable, dataset.variables.get(profile.alias or "")):
            if candidate and (codelist := project.codelists.get(candidate.metadata.codelist or "")):
                profile.terms = tuple(term.value for term in codelist.terms if term.value)
                break
    if any(profile.templates_by_value for profile in profiles.values()):
        for label in profiles.keys() & dataset.variables.keys():
            profiles[label].missing_template_ids = frozenset(
                template.id
                for template, derivation in dataset.get_derivations(dataset.variables[label])
                if template and is_always_missing(derivation.expression, template)
            )
    _ProfileBuilder(rule_slice, profiles).fill_profiles()
    return profiles


def _find_alias(value: InputValue, rule_slice: Slice, dataset: Dataset) -> str | None:
    """Return the name of a variable that copies `value`, directly or through the lookup."""
    lookup = rule_slice.lookup
    if lookup and value.record_source:
        return dataset.get_cached(_index_field_copies).get(f"{lookup.id}.{value.field_name}")
    for name, (_, derivation) in rule_slice.columns.items():
        match derivation.expression:
            case op.Read(source) | op.LetterCase(source) if source == value:
                return name
            case op.OdmItem() if value.label.endswith(".Value"):
                return name
    return dataset.get_cached(_index_field_copies).get(value.label)


def _index_field_copies(dataset: Dataset) -> dict[str, str]:
    """Return, by `SOURCE.FIELD`, a variable whose derivation is that field."""
    return {
        f"{derivation.expression.source}.{derivation.expression.name}": name
        for name, variable in dataset.variables.items()
        for derivation in dataset.get_distinct_derivations(variable)
        if isinstance(derivation.expression, tree.Field)
    }


class _ProfileBuilder:
    def __init__(self, rule_slice: Slice, profiles: dict[str, Profile]) -> None:
        self._slice = rule_slice
        self._profiles = profiles
        self._unlisted_text: str | None = None
        """A text that no mapping of the slice lists, in any letter case."""

    def fill_profiles(self) -> None:
        rule_slice = self._slice
        definitions = rule_slice.get_definitions()
        roots = (
            tuple(derivation for _, derivation in definitions),
            rule_slice.filter,
            tuple((*item.keys, *item.filters) for item in rule_slice.record_sets),
            rule_slice.lookup and (rule_slice.lookup.selection.nearest, rule_slice.lookup.repeat),
        )
        nodes = list(walk_nodes(roots, frozenset({op.Recode})))
        nodes += [*walk_nodes(node.source) for node in nodes if isinstance(node, op.Recode)]
        keys = {*map(str.upper, node.pairs) for node in nodes if isinstance(node, op.Recode)}
        self._unlisted_text = next((text for text in _UNLISTED_TEXTS if text not in keys), None)
        for value_type, derivation in definitions:
            if value_type != "str":
                self._require_domain(derivation.expression, value_type)
        for node in nodes:
            self._infer_domains(node)
        for profile in self._profiles.values():
            profile.domain = profile.domain or plausible.guess_domain(profile.label)
        for node in nodes:
            self._infer_domains(node)
        for node in nodes:
            self._add_condition_samples(node)
            self._add_operation_samples(node)
        for value_type, derivation in definitions:
            self._add_conversion_samples(value_type, derivation)
        for profile in self._profiles.values():
            _add_other_value(profile)

    def _iter_sources(self, node: object, depth: int = 0) -> Iterator[object]:
        """Yield the innermost expressions whose value `node` can have, almost unchanged."""
        if depth > len(self._slice.columns) + len(self._slice.steps) + 8:
            return
        operands: list[object]
        if definition := self._slice.get_definition(node):
            operands = [definition[1].expression]
        elif isinstance(node, op.LetterCase | op.Round | op.DatePart | op.Impute | op.Replace):
            operands = [node.source]
        elif isinstance(node, op.Aggregate):
            operands = [node.formula]
        elif isinstance(node, tree.Reduction) and node.function != "COUNT":
            operands = [node.operand]
        elif isinstance(node, tree.Call) and node.function in ("ABS", "NULLIF"):
            operands = [node.arguments[0]]
        elif isinstance(node, op.OdmItem | tree.Field):
            operands = self._list_record_values(node)
        elif isinstance(node, op.Operation) and not isinstance(node, op.Recode):
            operands = [outcome for outcome in list_outcomes(node) if outcome is not node]
        else:
            operands = []
        if not operands:
            yield node
        for operand in operands:
            yield from self._iter_sources(operand, depth + 1)

    def _list_record_values(self, node: op.OdmItem | tree.Field) -> list[object]:
        name = "Value" if isinstance(node, op.OdmItem) else node.name
        return [
            value
            for record_set in self._slice.record_sets
            for value in record_set.values
            if (isinstance(value, InputValue) and value.label.endswith(f".{name}"))
            or (isinstance(value, tree.StepValue) and value.name == name)
        ]

    def _find_profiles(self, node: object) -> list[Profile]:
        sources = self._iter_sources(node)
        return [self._profiles[item.label] for item in sources if isinstance(item, InputValue)]

    def _get_domain(self, node: op.Expression) -> str | None:
        if isinstance(node, InputValue):
            profile = self._profiles[node.label]
            return profile.domain or profile.declared_type
        domains = (profile.domain for profile in self._find_profiles(node))
        return infer_result_type(node) or next(filter(None, domains), None)

    def _require_domain(self, node: object, domain: str | None, is_text: bool = False) -> None:
        """Set the domain of the inputs of `node`. With `is_text`, an unknown type is `str`."""
        for profile in self._find_profiles(node):
            if is_text and isinstance(node, InputValue):
                profile.declared_type = profile.declared_type or "str"
            if domain == "str":
                # A working variable of type `str` may convert a number.
                is_converted = not isinstance(node, InputValue)
                if is_converted and plausible.guess_domain(profile.label) == "float":
                    continue
                profile.declared_type = profile.declared_type or "str"
            elif domain != "bool":
                profile.domain = profile.domain or domain

    def _unify_domains(self, *operands: op.Expression) -> None:
        domains = list(filter(None, map(self._get_domain, operands)))
        has_text = any(infer_result_type(operand) == "str" for operand in operands)
        for domain in domains:
            for operand in operands:
                is_integer_constant = domain == "int" and isinstance(operands[-1], tree.Constant)
                self._require_domain(operand, "float" if is_integer_constant else domain, has_text)

    def _infer_domains(self, node: object) -> None:
        require = self._require_domain
        match node:
            case tree.Comparison(_, left, right) | op.Nearest(left, right):
                self._unify_domains(left, right)
            case tree.OneOf(operand, values):
                self._unify_domains(operand, *values[:1])
            case tree.InRange(operand, low, high):
                self._unify_domains(operand, low, high)
            case op.Extreme(sources):
                self._unify_domains(*sources)
            case tree.Arithmetic(operands) | tree.Call(_, operands):
                for operand in operands:
                    require(operand, "float")
            case tree.Reduction("COUNT" | "MIN" | "MAX" | "ONLY" | "STR_JOIN"):
                pass
            case tree.Reduction(_, source) | tree.Negative(source):
                require(source, "float")
            case op.Cut() | op.Round() | op.DecimalText() | op.DurationText():
                require(node.source, "float")
            case op.StudyDay(start, end) | op.CalendarDuration(start, end):
                require(start, "date")
                require(end, "date")
            case op.TemporalDifference(value_type, start, end):
                require(start, value_type)
                require(end, value_type)
            case op.Shift(value_type, source, amount):
                require(source, value_type)
                require(amount, "int")
            case op.Impute(value_type):
                require(node.source, value_type, is_text=True)
                for bound in (node.not_before, node.not_after, node.fallback):
                    require(bound, value_type)
            case op.Precision(value_type, source):
                require(source, value_type, is_text=True)
            case op.DatePart(source):
                require(source, "date", is_text=True)
            case Repeat(count):
                require(count, "int")
            case op.EpochDay(source):
                require(source, "date")
            case op.SecondsOfDay(source) | op.TimePart(source):
                require(source, "datetime")
            case op.IsoText(parts):
                for _, part in parts:
                    require(part, "int")
            case op.TextTemplate(parts):
                for text_part in parts:
                    require(text_part, "str")
            case tree.Like(source) | tree.Matches(source):
                require(source, "str")
            case op.Recode() | op.Extract() | op.Replace() | op.LetterCase() | op.Substring():
                require(node.source, "str")

    def _add_listed_value(self, node: object, value: Content, is_typical: bool = True) -> None:
        for source in self._iter_sources(node):
            if isinstance(source, InputValue):
                self._profiles[source.label].add_sample(value, SampleKind.LISTED)
                if is_typical:
                    self._profiles[source.label].prefer_value(value)
            elif isinstance(source, op.Recode):
                keys = (key for key, result in source.pairs.items() if result.value == value)
                self._add_listed_value(source.source, next(keys, None), is_typical=False)
            elif isinstance(source, op.Extract | op.Substring) and isinstance(value, str):
                self._add_listed_value(source.source, value, is_typical=False)
            elif isinstance(value, int | float):
                self._add_limit(source, value)

    def _add_limit(self, node: object, limit: Content) -> None:
        """Add the inputs for which `node` is just below, at and just above `limit`."""
        for source in self._iter_sources(node):
            if isinstance(source, InputValue):
                _add_boundary(self._profiles[source.label], limit, is_direct=True)
            elif not isinstance(limit, int | float):
                continue
            elif isinstance(source, op.StudyDay):
                self._add_elapsed_limit(source.reference, source.source, limit - (limit > 0), "day")
            elif isinstance(source, op.TemporalDifference):
                offset = {"both": -1, "neither": 1}.get(source.closed, 0)
                self._add_elapsed_limit(source.start, source.end, limit + offset, source.unit)
            elif isinstance(source, op.TextLength) and 0 < limit < 300:
                for length in (int(limit) - 1, int(limit), int(limit) + 1):
                    self._add_samples(source.source, ("x" * length, f"of length {length}"))
            elif isinstance(source, op.Extract):
                for number in (limit - 1, limit, limit + 1):
                    self._add_listed_value(source.source, format_number(number), is_typical=False)
            elif isinstance(source, tree.Arithmetic | tree.Negative):
                self._add_formula_limit(source, tree.Constant.from_value(limit))

    def _add_elapsed_limit(self, start: object, end: object, amount: float, unit: str) -> None:
        for start_profile in self._find_profiles(start)[:1]:
            limit = plausible.shift_value(start_profile.typical_value, amount, unit)
            for profile in self._find_profiles(end):
                _add_boundary(profile, limit, is_direct=False)

    def _add_shifted_limit(self, node: object, limit: object) -> None:
        """Add the values of `node` around `limit`, if that is an input shifted by a constant."""
        for source in self._iter_sources(limit):
            match source:
                case op.Shift(_, start, tree.Constant(int() as amount), unit):
                    self._add_elapsed_limit(start, node, amount, unit)
                    self._pair_inputs(node, start)

    def _add_formula_limit(self, left: tree.Formula, right: tree.Formula) -> None:
        """Add the value of one input at which `left` equals `right`, if both are linear in it."""
        difference = tree.Arithmetic((left, right), ("-",))
        inputs = self._slice.find_inputs(difference)
        values = {value.name: self._profiles[value.label].typical_value for value in inputs}
        for value in inputs[:1]:
            first, second = (
                estimate_value(self._slice, difference, values | {value.name: number})
                for number in (1000, 2000)
            )
            if isinstance(first, int | float) and isinstance(second, int | float):
                root = 1000 - first * 1000 / (second - first) if first != second else math.nan
                if math.isfinite(root):
                    _add_boundary(self._profiles[value.label], round(root, 2), is_direct=False)

    def _pair_inputs(self, node: object, other: object, shows_order: bool = False) -> None:
        for source in self._iter_sources(node):
            for partner in self._iter_sources(other):
                if isinstance(source, InputValue) and isinstance(partner, InputValue):
                    self._profiles[source.label].partners[partner.name] = shows_order

    def _add_comparison_samples(self, symbol: str, left: tree.Formula, right: tree.Formula) -> None:
        if isinstance(left, tree.Constant):
            left, right = right, left
        limit = estimate_value(self._slice, right, {})
        if not isinstance(limit, str | int | float):
            self._pair_inputs(left, right)
            self._add_shifted_limit(left, right)
            self._add_shifted_limit(right, left)
            if not all(isinstance(item, InputValue) for item in (left, right)):
                self._add_formula_limit(left, right)
        elif symbol in ("=", "<>"):
            self._add_listed_value(left, limit, is_typical=symbol == "=")
        else:
            self._add_limit(left, limit)

    def _add_condition_samples(self, node: object) -> None:
        match node:
            case tree.Comparison(symbol, left, right):
                self._add_comparison_samples(symbol, left, right)
            case tree.OneOf(operand, values):
                for value in values:
                    self._add_comparison_samples("=", operand, value)
            case tree.InRange(operand, low, high):
                self._add_comparison_samples(">=", operand, low)
                self._add_comparison_samples("<=", operand, high)
            case tree.Like() | tree.Matches():
                self._add_regex_samples(node.operand, get_regex(node))

    def _add_samples(self, node: object, *samples: tuple[Content, str | None]) -> None:
        for profile in self._find_profiles(node):
            for value, description in samples:
                profile.add_sample(value, SampleKind.SPECIAL, description)

    def _prefer_value(self, node: object, value: Content) -> None:
        for profile in self._find_profiles(node):
            profile.prefer_value(value)

    def _add_regex_samples(self, node: object, regex: str | None) -> None:
        if regex is None:
            return
        for profile in self._find_profiles(node):
            texts = [str(profile.typical_value), *plausible.list_texts(profile.label)]
            matches = [text for text in texts if search_text(regex, text)][:1]
            for text in matches or generate_matches(regex):
                profile.add_sample(text, SampleKind.SPECIAL)
                profile.prefer_value(text)
            others = (text for text in (*texts, "Other", "0") if search_text(regex, text) is False)
            profile.add_sample(next(others, None), SampleKind.SPECIAL)

    def _add_operation_samples(self, node: object) -> None:
        add = self._add_samples
        match node:
            case op.Recode(source, pairs):
                keys_by_result = {result.value: key for key, result in reversed(pairs.items())}
                keys = [key for key in pairs if keys_by_result[pairs[key].value] == key]
                for key in keys[:_MAX_MAPPING_SAMPLES]:
                    self._add_listed_value(source, key)
                for key in (key for key in keys[:1] if key.swapcase() not in pairs):
                    text = key.lower() if key != key.lower() else key.upper()
                    add(source, (text, "in other letter case"))
                add(source, (self._unlisted_text, "not listed"))
            case op.Cut(source, breaks):
                for limit in breaks:
                    self._add_limit(source, limit)
            case op.Round(source, digits) | op.DecimalText(source, digits) if abs(digits) < 9:
                for profile in self._find_profiles(source):
                    number = profile.typical_value
                    base = round(number, min(digits, 0)) if isinstance(number, int | float) else 0
                    half, below = (round(base + part * 10**-digits, 10) for part in (0.5, 0.4))
                    add(source, (below, "below half"), (half, "at half"), (-half, "negative"))
                    break
            case tree.Arithmetic(operands, operators):
                for symbol, operand in zip(operators, operands[1:], strict=True):
                    if symbol == "/":
                        for value in self._slice.find_inputs(operand)[:1]:
                            add(value, (0, None))
            case tree.Call(function, (operand, *_)):
                add(operand, (0, None))
                if function not in ("NULLIF", "POWER"):
                    add(operand, (-2.5, "negative"))
            case op.StudyDay(end, start) | op.CalendarDuration(start, end):
                self._pair_inputs(end, start, shows_order=True)
            case op.TemporalDifference(_, start, end, unit):
                if unit in ("day", "hour", "minute", "second"):
                    self._pair_inputs(end, start, shows_order=True)
                else:
                    self._add_anniversary(start, end, unit)
            case op.Extreme(sources):
                self._pair_inputs(sources[0], sources[-1], shows_order=True)
            case op.Impute():
                add(node.source, *_PARTIAL_DATES, _INVALID_DATE)
                if node.type == "datetime":
                    add(node.source, ("2025-03-24", "without time"))
                self._add_imputation_limits(node)
            case op.DatePart() | op.Precision():
                add(
                    node.source, ("2025-03-24T14:45", "with a time"), *_PARTIAL_DATES, _INVALID_DATE
                )
            case op.DateText(source, forms):
                for form in forms:
                    self._prefer_value(source, _DATE_TEXTS[form])
                    add(source, (_DATE_TEXTS[form], None))
                add(source, ("UNMAR2025", None), ("2025-03", None), ("March 24", None))
            case op.IsoText(parts):
                for name, part in parts:
                    self._prefer_value(part, _DATE_PARTS[name])
                    if name == "month":
                        add(part, (13, None))
            case op.DurationValue(source):
                self._prefer_value(source, "PT1H30M")
                add(source, ("P2D", None), ("P1M", None), ("90 min", None))
            case Repeat():
                self._prefer_value(node.count, 3)
                add(node.count, (0, None), (-1, "negative"))
            case op.DurationText(source):
                add(source, (90, None), (0, None), (-5, "negative"))
            case op.Extract() | op.Replace():
                self._add_regex_samples(node.source, node.regex)
            case op.LetterCase(source, "upper" | "lower"):
                for profile in self._find_profiles(source):
                    text = str(profile.typical_value)
                    profile.add_sample(text.lower(), SampleKind.SPECIAL, "in lower case")
                    profile.add_sample(text.upper(), SampleKind.SPECIAL, "in upper case")
            case op.LetterCase(source):
                add(source, ("left arm-pain", "in lower case"), ("RASH", "in upper case"))
            case op.Substring(source, start, length, piece):
                count = (start or 1) + (length or 1) * (piece or 1)
                text = "Sample text of several words " * min(count // 28 + 1, 40)
                add(source, (text.strip(), "long"), ("A", "short"))

    def _add_imputation_limits(self, impute: op.Impute) -> None:
        """Choose limits that replace the imputed day of a partial date, wherever one can."""
        lower_day = upper_day = 10
        if isinstance(impute.day, int):
            lower_day = min(impute.day + 5, 31) if impute.day >= 10 else 10
            upper_day = impute.day - 1 if 1 < impute.day <= 10 else 10
        # In the same month the limits would cross, and only `not_after` would take effect.
        has_both_limits = impute.not_before and impute.not_after
        lower_month, other_month = ("2025-01",) * 2 if has_both_limits else ("2025-03", "2025-02")
        limits = (
            (impute.not_before, f"{lower_month}-{lower_day:02}"),
            (impute.not_after, f"2025-03-{upper_day:02}"),
        )
        for limit, date in limits:
            if limit:
                self._prefer_value(limit, f"{date}T08:30:00" if impute.time else date)
                self._pair_inputs(impute.source, limit)
                self._add_samples(impute.source, (other_month, "without day"))

    def _add_anniversary(self, start: object, end: object, unit: str) -> None:
        count = 54 if unit == "year" else 2
        for start_profile in self._find_profiles(start)[:1]:
            moment = plausible.parse_moment(start_profile.typical_value)
            count = count if moment and moment.year < 2000 else 2
            value = plausible.shift_value(start_profile.typical_value, count, unit)
            self._pair_inputs(end, start)
            for profile in self._find_profiles(end):
                profile.add_sample(plausible.shift_value(value, -1), SampleKind.SPECIAL)
                profile.add_sample(value, SampleKind.SPECIAL)

    def _add_conversion_samples(self, value_type: str | None, derivation: op.Derivation) -> None:
        expression = derivation.expression
        if value_type == "str" or not isinstance(expression, InputValue | op.Read | op.Case):
            return
        for outcome in list_outcomes(expression):
            if isinstance(outcome, InputValue) and outcome.type == "str":
                is_number = value_type in tree.NUMERIC
                sample = ("<5", "not a number") if is_number else _PARTIAL_DATES[0]
                self._add_samples(outcome, sample)


def _add_boundary(profile: Profile, limit: Content, is_direct: bool) -> None:
    """Add values around `limit`. `is_direct` is False if the rule does not state `limit`."""
    values: tuple[Content, Content, Content]
    if isinstance(limit, int | float):
        if "int" in (profile.domain, profile.type):
            at = math.ceil(limit)
            values = (at - 1, at, at + 1)
        else:
            step = 10 ** -max(len(format_number(limit).partition(".")[2]), 1)
            is_count = isinstance(profile.typical_value, int) and limit % 1 == 0
            step = 1 if is_count and profile.label.endswith(("DY", "NUM", "SEQ", "AGE")) else step
            values = (round(limit - step, 12), limit, round(limit + step, 12))
    elif plausible.parse_moment(limit):
        values = (plausible.shift_value(limit, -1), limit, plausible.shift_value(limit, 1))
    else:
        values = (str(limit)[:-1], limit, f"{limit}Z")
    below, exact, above = map(profile.convert_value, values)
    if exact is None or (below, exact, above) in profile.boundaries:
        return
    profile.boundaries.append((below, exact, above))
    is_described = is_direct and isinstance(limit, int | float) and limit == values[1]
    text = format_number(limit) if isinstance(limit, int | float) else ""
    profile.samples[exact] = Sample(SampleKind.ORDINARY)
    profile.add_sample(below, SampleKind.ORDINARY, f"just below {text}" if is_described else None)
    profile.add_sample(above, SampleKind.ORDINARY, f"just above {text}" if is_described else None)


def _add_other_value(profile: Profile) -> None:
    """Add a value that differs from the typical one, and from every value that the rule names."""
    known_values = {profile.typical_value, *profile.samples}
    if any(sample.description == "not listed" for sample in profile.samples.values()):
        return
    candidates: list[Content]
    if profile.domain in (None, "str"):
        listed = [
            value for value, item in profile.samples.items() if item.kind is SampleKind.LISTED
        ]
        names = plausible.list_texts(profile.semantic_name)
        is_generic = names == plausible.GENERIC_TEXTS
        candidates = [
            *(["N"] if listed == ["Y"] else []),
            *profile.terms,
            *(() if listed and is_generic else names),
            *_UNLISTED_TEXTS,
        ]
        folded_values = {str(value).upper() for value in known_values}
        candidates = [text for text in candidates if str(text).upper() not in folded_values]
    else:
        start = profile.typical_value
        if profile.domain in tree.NUMERIC and isinstance(start, str):
            start = plausible.choose_typical_value(profile.label, profile.domain, profile.index)
        amounts = range(1, len(known_values) + 2)
        candidates = [plausible.shift_value(start, amount) for amount in amounts]
    values = (
        value for value in map(profile.convert_value, candidates) if value not in known_values
    )
    profile.add_sample(next(values, None), SampleKind.ORDINARY)
