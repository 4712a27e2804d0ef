"""Static analysis of whether a value is never missing, or always missing."""

from typing import NamedTuple

from ..model import operations as op
from ..model.dataset import Dataset, RowTemplate
from ..model.formulas import (
    MISSING,
    Arithmetic,
    Column,
    Constant,
    Field,
    Formula,
    Negative,
    Reference,
    StepValue,
    erase_reference_types,
)
from .boolean_logic import BranchAssumptions, implies_not_missing, is_two_valued

_MAX_DEPTH = 4
"""The maximum length of a chain of variable references that is followed."""
_NO_ASSUMPTIONS = BranchAssumptions()


def is_never_missing(expression: op.Expression, dataset: Dataset) -> bool:
    """Return whether `expression` provably has a value on every row of a successful run."""
    return is_known_present(expression, dataset)


def is_known_present(
    expression: op.Expression,
    dataset: Dataset,
    assumptions: BranchAssumptions = _NO_ASSUMPTIONS,
    template: RowTemplate | None = None,
    in_row_phase: bool = False,
) -> bool:
    """Return whether guards, filters, keys or constants prove that `expression` has a value.

    `template` restricts the proof to its rows. With `in_row_phase`, the proof also covers the
    rows that a filter drops afterwards, which can lack even their keys.
    """
    return _PresenceProver(dataset, assumptions, template, in_row_phase).is_present(expression)


class _PresenceProver(NamedTuple):
    dataset: Dataset
    assumptions: BranchAssumptions
    template: RowTemplate | None
    in_row_phase: bool
    max_depth: int = _MAX_DEPTH

    def is_present(self, expression: op.Expression) -> bool:
        match expression:
            case Constant():
                return expression != MISSING
            case Column() | Field() | StepValue():
                return self._is_reference_present(expression)
            case Negative(operand) | op.Round(operand):
                return self.is_present(operand)
            case Arithmetic(operands):
                return all(map(self.is_present, operands))
            case op.Recode(source, pairs, _, missing, unmapped):
                handles_missing_source = missing != MISSING or self.is_present(source)
                return handles_missing_source and MISSING not in (*pairs.values(), unmapped)
            case op.Flag(condition, if_true, if_false, if_undecided):
                is_decided = if_undecided != MISSING or is_two_valued(condition)
                return is_decided and MISSING not in (if_true, if_false)
            case op.Case():
                return all(map(self.is_present, expression.get_outcomes()))
            case op.FirstAvailable():
                return any(map(self.is_present, expression.get_outcomes()))
            case op.RowNumber():
                return expression.window.filter is None
        return False

    def _is_reference_present(self, reference: Reference) -> bool:
        if self.assumptions.is_present(reference) or self._is_required_by_filter(reference):
            return True
        if not isinstance(reference, Column):
            return False
        if reference.name in self.dataset.keys and not self.in_row_phase:
            return True
        derivations = [
            (template, derivation)
            for template, derivation in self.dataset.get_derivations(
                self.dataset.variables[reference.name]
            )
            if not (self.template and template) or template.id == self.template.id
        ]
        if not derivations or self.max_depth == 0:
            return False
        # The assumptions can concern another dataset's record, which a derivation does not read.
        prover = self._replace(assumptions=_NO_ASSUMPTIONS, max_depth=self.max_depth - 1)
        return all(
            derivation.unconvertible != MISSING
            and prover._replace(template=template).is_present(derivation.expression)
            for template, derivation in derivations
        )

    def _is_required_by_filter(self, reference: Reference) -> bool:
        if self.template is None or self.in_row_phase:
            return False
        is_own_field = (
            isinstance(reference, Field)
            and reference.source == self.template.driver
            and not self.template.group_by
        )
        is_row_value = is_own_field or isinstance(reference, Column)
        return is_row_value and implies_not_missing(self.template.filter, reference)


def is_present_on_records(operand: Formula, aggregate: op.Aggregate) -> bool:
    """Return whether the keys or the filter of `aggregate` select only records with `operand`."""
    if not isinstance(operand, Reference):
        return False
    match = aggregate.match
    if isinstance(operand, Field) and match and not match.only_shared:
        is_key = any(pair.field == operand.name for pair in match.pairs)
        if is_key and operand.source == aggregate.source:
            return True
    return implies_not_missing(aggregate.filter, operand)


def is_required_by_template(template: RowTemplate, reference: Reference, dataset: Dataset) -> bool:
    """Return whether a derivation of `template` fails the run if `reference` is missing."""
    for derivation in template.derivations.values():
        expression = derivation.expression
        if not isinstance(expression, op.TextTemplate) or expression.missing:
            continue
        if erase_reference_types(reference) in erase_reference_types(expression.parts):
            return True
    return False


def is_always_missing(
    expression: op.Expression, template: RowTemplate, dataset: Dataset, max_depth: int = _MAX_DEPTH
) -> bool:
    """Return whether `expression` is provably missing on every row of `template`."""
    match expression:
        case Column(name) if max_depth > 0:
            derivation = template.get_derivation(dataset.variables[name])
            if derivation is None:
                return False
            return is_always_missing(derivation.expression, template, dataset, max_depth - 1)
        case op.StudyDay(source) | op.DatePart(source) | op.Round(source):
            return is_always_missing(source, template, dataset, max_depth)
    return expression == MISSING
