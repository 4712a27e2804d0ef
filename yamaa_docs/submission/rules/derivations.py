"""Validation of the declared origins and constants of an item against its derivation."""

from ...analysis.possible_results import find_constant_text
from ...model import operations as op
from ...model.base import walk_nodes
from ...model.dataset import Dataset, RowTemplate
from ...model.formulas import Column, Constant, Field, Reduction
from ...model.study import Study
from ..finding_collector import FindingCollector
from ..model import Define, ItemDef, OriginDef

_RECODE_OPERATIONS = (
    *(op.Recode, op.Decode, op.Case, op.FirstAvailable, op.LetterCase, op.Pad, op.Replace),
    *(op.Extract, op.Substring, op.TextTemplate, op.DatePart, op.DateText, op.IsoText),
    op.DurationText,
)
_REFUTED_ORIGINS = frozendict(
    {
        "a copy": (),
        "a constant": ("Derived", "Predecessor"),
        "a recode": ("Protocol", "Predecessor"),
        "a computation": ("Collected", "Protocol", "Predecessor"),
    }
)
"""The origin types that the engine refuses, by the kind of derivation."""


def check_derivations(define: Define, study: Study, collector: FindingCollector) -> None:
    for group in define.groups:
        dataset = group.dataset
        if dataset.metadata.reproduced:
            continue
        for variable_item in group.items.values():
            for item in (variable_item, *variable_item.entries):
                _check_constant(item, variable_item, dataset, collector)
                if item.declared.origins:
                    _check_declared_origins(item, dataset, study, collector)


def _check_constant(
    item: ItemDef, variable_item: ItemDef, dataset: Dataset, collector: FindingCollector
) -> None:
    value, name = item.assigned_value, item.qualified_name
    if not (value or variable_item.entries):
        value = find_constant_text(dataset, item.variable)
    is_inherited = item is not variable_item and value == variable_item.assigned_value
    if not value or (is_inherited and item.is_generated):
        return
    # `item.length` may be measured, and the engine enforces the declared length.
    length = item.declared.length or variable_item.declared.length
    if item.data_type == "text" and length and len(value) > length:
        message = f'{name} is assigned "{value}", which exceeds its length of {length}'
        collector.report_violation("DD0146", message, "increase `length`", item.location)
    codelist = item.codelist
    if codelist and codelist.terms and not _is_term(value, item):
        message = f'{name} is assigned "{value}", which the codelist {codelist.declared.id} lacks'
        collector.report_violation("DD0147", message, "correct it, or add the term", item.location)


def _is_term(value: str, item: ItemDef) -> bool:
    terms = item.codelist.declared.decodes if item.codelist else {}
    if item.data_type == "float":
        return _strip_zero_decimals(value) in map(_strip_zero_decimals, terms)
    return value in terms


def _strip_zero_decimals(number: str) -> str:
    return number.rstrip("0").removesuffix(".") if "." in number else number


def _check_declared_origins(
    item: ItemDef, dataset: Dataset, study: Study, collector: FindingCollector
) -> None:
    expressions = [
        derivation.expression
        for template, derivation in dataset.get_derivations(item.variable)
        if _feeds_item(template, item)
        and not isinstance(derivation.expression, op.UnsupportedExpression)
    ]
    kinds = dict.fromkeys(_classify_expression(dataset, expression) for expression in expressions)
    for origin in item.origins:
        refuting_kinds = [kind for kind in kinds if origin.type in _REFUTED_ORIGINS[kind]]
        if refuting_kinds:
            message = (
                f"{item.qualified_name} is declared {origin.type}, "
                f"but its derivation is {refuting_kinds[0]}"
            )
            if len(kinds) > 1:
                message += " on some rows"
            fix = "correct the origin or the derivation"
            collector.report_violation("SUB-19", message, fix, origin.location)
        elif origin.is_predecessor and origin.description:
            for expression in expressions:
                _check_predecessor(item, origin, expression, dataset, study, collector)


def _feeds_item(template: RowTemplate | None, item: ItemDef) -> bool:
    """Return False if a constant of `template` fails the where clause of `item`."""
    if template is None or item.where_clause is None:
        return True
    for check in item.where_clause.checks:
        derivation = template.derivations.get(check.variable_name)
        if not (derivation and isinstance(derivation.expression, Constant)):
            continue
        is_listed = str(derivation.expression.value) in check.values
        if check.comparator in (("NE", "NOTIN") if is_listed else ("EQ", "IN")):
            return False
    return True


def _classify_expression(dataset: Dataset, expression: op.Expression) -> str:
    """Return the key of `_REFUTED_ORIGINS` for `expression`."""
    if isinstance(expression, Constant):
        return "a constant"
    if _is_bare_read(dataset, expression):
        return "a copy"
    if not isinstance(expression, _RECODE_OPERATIONS):
        return "a computation"
    nodes = list(walk_nodes(expression))
    is_recode = all(
        isinstance(node, _RECODE_OPERATIONS) or _is_bare_read(dataset, node)
        for node in nodes
        if isinstance(node, op.Operation | Field)
    )
    if isinstance(expression, op.Case):
        reads_column = any(isinstance(node, Column) for node in nodes)
        has_formula = not all(
            isinstance(outcome, op.Operation | Constant | Field)
            for outcome in expression.get_outcomes()
        )
        is_recode = is_recode and not (reads_column or has_formula)
    return "a recode" if is_recode else "a computation"


def _is_bare_read(dataset: Dataset, node: object) -> bool:
    match node:
        case Column() | op.OdmItem():
            return True
        case op.Read(variable=reference):
            return _is_bare_read(dataset, reference)
        case op.Aggregate(formula=Reduction(function="ONLY", operand=operand), steps=()):
            return _is_bare_read(dataset, operand)
        case Field(source=source):
            lookup = dataset.lookups.get(source)
            return (lookup.source if lookup else source) in dataset.inputs and not (
                lookup and lookup.steps
            )
    return False


def _check_predecessor(
    item: ItemDef,
    origin: OriginDef,
    expression: op.Expression,
    dataset: Dataset,
    study: Study,
    collector: FindingCollector,
) -> None:
    name = item.qualified_name
    predecessor, _, condition = (origin.description or "").partition(" where ")
    field = op.get_source_field(expression)
    source = dataset.inputs.get(field.source) if field else None
    if not (field and source):
        message = f"the predecessor of {name} is {predecessor}, but it copies no input directly"
        fix = f"derive it as {predecessor}, or declare it Derived"
        collector.report_violation("SUB-20", message, fix, origin.location)
        return
    producer = study.find_producer(source)
    dataset_names = (source.name, producer.name) if producer else (source.name,)
    if predecessor not in [f"{dataset_name}.{field.name}" for dataset_name in dataset_names]:
        message = (
            f"the predecessor of {name} is {predecessor}, but it copies {field.source}.{field.name}"
        )
        fix = "correct the `description` or the derivation"
        collector.report_violation("SUB-20", message, fix, origin.location)
        return
    if condition and not (isinstance(expression, op.Read) and expression.selection.filter):
        message = f"the predecessor of {name} has a condition, but its derivation has no `filter`"
        collector.report_violation("SUB-20", message, "correct one or the other", origin.location)
    producer = producer or study.datasets.get(source.name)
    original = producer.variables.get(field.name) if producer else None
    is_same_variable = field.name == item.name and not item.where_clause
    if is_same_variable and original and original.label and original.label != item.label:
        message = f'{name} keeps the name of {predecessor}, but not its label, "{original.label}"'
        collector.report_violation("SUB-20", message, "use the same `label`", item.variable.at)
