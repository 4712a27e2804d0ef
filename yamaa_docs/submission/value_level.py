"""Resolution of value-level entries, which are declared or generated from the row templates."""

from collections.abc import Iterable
from typing import NamedTuple

from ..analysis.boolean_logic import split_conjuncts
from ..analysis.possible_results import find_constant_text, format_constant
from ..analysis.result_types import convert_constant, list_outcomes
from ..model import operations as op
from ..model.dataset import Dataset, RowTemplate, Variable
from ..model.formulas import MISSING, Column, Comparison, Constant, Field, Not, OneOf
from ..model.metadata import ItemMetadata, ValueLevelEntry, WhereCondition
from ..model.study import Study

_PARAMETER_LABEL_VARIABLES = ("PARAM", "PARAMN", "QLABEL")


class ResolvedEntry(NamedTuple):
    declaration: ValueLevelEntry
    templates: tuple[RowTemplate, ...]
    """The row templates that can produce a row that the entry selects."""
    is_generated: bool


class _ValueSet(NamedTuple):
    """The possible values of a variable: `values` or, if `is_complement`, all other values."""

    values: frozenset[str | None]
    is_complement: bool

    def can_satisfy(self, condition: WhereCondition) -> bool:
        if condition.comparator in ("EQ", "IN"):
            return any((value in self.values) != self.is_complement for value in condition.values)
        if condition.comparator in ("NE", "NOTIN"):
            return self.is_complement or bool(self.values.difference(condition.values))
        return True


_ALL_VALUES = _ValueSet(frozenset(), is_complement=True)


class ValueLevelResolver:
    def __init__(self, study: Study, dataset: Dataset) -> None:
        self._study = study
        self._dataset = dataset
        self._value_sets: dict[str, list[_ValueSet]] = {}
        self._matching_templates: dict[tuple[WhereCondition, ...], tuple[RowTemplate, ...]] = {}
        self._parameter_codes = _find_parameter_codes(dataset)

    def resolve_entries(self, variable: Variable) -> list[ResolvedEntry]:
        """Return the declared entries of `variable` or, if it has none, the generated entries."""
        if not variable.value_level:
            return self._generate_entries(variable)
        return [
            ResolvedEntry(entry, self._find_templates(entry.where), is_generated=False)
            for entry in variable.value_level
        ]

    def _generate_entries(self, variable: Variable) -> list[ResolvedEntry]:
        """Return one entry per parameter, if the derivation of `variable` depends on it."""
        if self._parameter_codes is None:
            return []
        code_variable, codes = self._parameter_codes
        # QVAL needs a value list even if all qualifiers have the same derivation.
        is_required = self._dataset.is_supplemental and variable.name == "QVAL"
        if not (is_required or self._needs_generated_entries(variable, code_variable)):
            return []
        entries = []
        for entry_id, condition in _build_parameter_conditions(variable, code_variable, codes):
            templates = self._find_templates((condition,))
            is_code = condition.comparator == "EQ"
            if templates or (is_code and not self._dataset.templates):
                label = self._find_label(code_variable, entry_id, templates) if is_code else None
                declaration = ValueLevelEntry(
                    entry_id, label, (condition,), ItemMetadata(), None, None, None, variable.at
                )
                entries.append(ResolvedEntry(declaration, templates, is_generated=True))
        if len(entries) > 1 and _has_ambiguous_origins(variable):
            return []
        template_sets = {tuple(template.id for template in entry.templates) for entry in entries}
        return entries if is_required or len(template_sets) > 1 else []

    def _find_label(
        self, code_variable: str, code: str, templates: tuple[RowTemplate, ...]
    ) -> str | None:
        """Return the value of PARAM, QLABEL, --TEST or --PARM for `code`, if the spec fixes it."""
        label_variable = self._dataset.variables.get(_get_label_variable(code_variable))
        if label_variable is None:
            return None
        own_templates = [each for each in templates if each.parameter == (code_variable, code)]
        derivations = [each.get_derivation(label_variable) for each in own_templates or templates]
        labels = {
            self._evaluate_label(derivation.expression, code_variable, code)
            for derivation in derivations or [label_variable.derivation]
            if derivation
        }
        return labels.pop() if len(labels) == 1 else None

    def _evaluate_label(
        self, expression: op.Expression, code_variable: str, code: str
    ) -> str | None:
        """Return the text of `expression` on a row whose `code_variable` is `code`, if known."""
        match expression:
            case op.Recode(source=Column(name=name), pairs=pairs) if name == code_variable:
                return format_constant(pairs.get(code, MISSING), "str")
            case op.Decode(source=Column(name=name)) if name == code_variable:
                codelist = self._study.project.codelists.get(expression.codelist)
                return codelist.decodes.get(code) if codelist else None
        return format_constant(expression, "str")

    def _needs_generated_entries(self, variable: Variable, code_variable: str) -> bool:
        if variable.metadata.method:
            return False
        label_variable = _get_label_variable(code_variable)
        if variable.name in (code_variable, label_variable, *_PARAMETER_LABEL_VARIABLES):
            return False
        derivations = [derivation for _, derivation in self._dataset.get_derivations(variable)]
        return any(derivation != derivations[0] for derivation in derivations)

    def _find_templates(self, conditions: tuple[WhereCondition, ...]) -> tuple[RowTemplate, ...]:
        """Return the row templates that can produce a row that satisfies all `conditions`."""
        if conditions not in self._matching_templates:
            constraints = [
                (condition, self._get_value_sets(condition.variable)) for condition in conditions
            ]
            self._matching_templates[conditions] = tuple(
                template
                for index, template in enumerate(self._dataset.templates)
                if all(sets[index].can_satisfy(condition) for condition, sets in constraints)
            )
        return self._matching_templates[conditions]

    def _get_value_sets(self, name: str) -> list[_ValueSet]:
        """Return the possible values of the variable `name` for each row template."""
        if name not in self._value_sets:
            variable = self._dataset.variables.get(name)
            self._value_sets[name] = [
                self._infer_values_with_producer(variable, template)
                for template in self._dataset.templates
            ]
        return self._value_sets[name]

    def _infer_values_with_producer(
        self, variable: Variable | None, template: RowTemplate
    ) -> _ValueSet:
        """Return the possible values of `variable` on the rows of `template`.

        A direct copy from another dataset of the study has only the values that are derived there.
        """
        value_set = _infer_values(variable, template)
        field = _get_text_expression(variable, template)
        if not (isinstance(field, Field) and field.source == template.driver):
            return value_set
        if not value_set.is_complement:
            return value_set
        source = self._dataset.inputs.get(field.source)
        producer = source and self._study.find_producer(source)
        if not (producer and producer.templates):
            return value_set
        producer_sets = [
            _infer_values(producer.variables.get(field.name), producer_template)
            for producer_template in producer.templates
        ]
        if any(producer_set.is_complement for producer_set in producer_sets):
            return value_set
        values = frozenset(*producer_set.values for producer_set in producer_sets)
        return _ValueSet(values - value_set.values, is_complement=False)


def _get_label_variable(code_variable: str) -> str:
    return "QLABEL" if code_variable == "QNAM" else code_variable.removesuffix("CD")


def _has_ambiguous_origins(variable: Variable) -> bool:
    """Return whether the spec leaves open which origin or predecessor applies to which entry."""
    origins = variable.metadata.origins
    return len(origins) > 1 or any(origin.type == "Predecessor" for origin in origins)


def _find_parameter_codes(dataset: Dataset) -> tuple[str, tuple[str, ...]] | None:
    """Return the delivered variable that identifies each row's parameter, and its constants."""
    parameters = [template.parameter for template in dataset.templates if template.parameter]
    if not parameters and (name_variable := dataset.variables.get("QNAM")):
        code = find_constant_text(dataset, name_variable)
        parameters = [("QNAM", code)] if code else []
    if not parameters or dataset.metadata.reproduced:
        return None
    code_variable, _ = parameters[0]
    if code_variable not in dataset.output.columns:
        return None
    if dataset.variables[code_variable].type != "str":
        return None
    codes = dict.fromkeys(code for name, code in parameters if name == code_variable)
    return code_variable, tuple(codes)


def _build_parameter_conditions(
    variable: Variable, code_variable: str, codes: tuple[str, ...]
) -> list[tuple[str, WhereCondition]]:
    """Return an entry ID and a condition for each of `codes`, then for all other codes."""
    location = variable.at
    conditions = [(code, WhereCondition(code_variable, "EQ", (code,), location)) for code in codes]
    other_id = "OTHER"
    while other_id in codes:
        other_id += "_"
    comparator = "NOTIN" if len(codes) > 1 else "NE"
    return [*conditions, (other_id, WhereCondition(code_variable, comparator, codes, location))]


def _get_text_expression(variable: Variable | None, template: RowTemplate) -> op.Expression | None:
    """Return the expression of `variable` in `template`, if it alone determines a text value."""
    if variable is None or variable.type != "str":
        return None
    derivation = template.get_derivation(variable)
    if derivation is None or derivation.unconvertible:
        return None
    return derivation.expression


def _infer_values(variable: Variable | None, template: RowTemplate) -> _ValueSet:
    """Return the values that the derivation of `variable` and the filter of `template` allow."""
    expression = _get_text_expression(variable, template)
    if expression is None:
        return _ALL_VALUES
    if isinstance(expression, Constant):
        return _build_value_set([expression], is_complement=False)
    if isinstance(expression, op.Recode):
        handlers = filter(None, (expression.missing, expression.unmapped))
        return _build_value_set([*list_outcomes(expression), *handlers], is_complement=False)
    if not template.filter:
        return _ALL_VALUES
    for conjunct in split_conjuncts(template.filter):
        match conjunct:
            case Comparison("=" | "<>" as operator, left, right) if left == expression:
                return _build_value_set([right], is_complement=operator == "<>")
            case OneOf(operand, values) if operand == expression:
                return _build_value_set(values, is_complement=False)
            case Not(OneOf(operand, values)) if operand == expression:
                return _build_value_set(values, is_complement=True)
    return _ALL_VALUES


def _build_value_set(expressions: Iterable[object], is_complement: bool) -> _ValueSet:
    """Return the text values of `expressions`, or all values unless each is a constant."""
    values: set[str | None] = set()
    for expression in expressions:
        if not isinstance(expression, Constant):
            return _ALL_VALUES
        text_constant = convert_constant(expression, "str")
        if text_constant is None:
            return _ALL_VALUES
        values.add(None if text_constant.value is None else str(text_constant.value))
    return _ValueSet(frozenset(values), is_complement)
