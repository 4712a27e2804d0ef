"""Construction of the slice of a variable, a lookup or a row template.

A slice holds the spec's own derivations. Only the names in them are replaced.
"""

from collections.abc import Callable
from copy import replace
from typing import Any, NamedTuple

from ..analysis.dependencies import depends_on_window
from ..model import operations as op
from ..model.base import get_child_fields, walk_nodes
from ..model.dataset import Dataset, Lookup, RowTemplate
from ..model.formulas import (
    RECORDS,
    Column,
    Comparison,
    Constant,
    Field,
    OneOf,
    StepValue,
    ValueType,
)
from .results import RuleKind
from .slices import InputValue, NoExamplesError, RecordSet, RowMode, Slice

_MAX_OUTPUT_COUNT = 3
_MAX_COLUMN_COUNT = 60
_STUDY_KEY = "STUDYID"
"""The key that is equal in all records of a case, and is therefore omitted."""


class _Scope(NamedTuple):
    """The joined records on which an expression is evaluated."""

    record_set: RecordSet
    holds_other_sources: bool = False
    """Whether a field of another source is read for each record, not for the row."""
    step_names: frozenset[str] = frozenset()


def slice_variable(
    dataset: Dataset, template: RowTemplate | None, name: str, is_computed: Callable[[str], bool]
) -> Slice:
    """Return the slice of the variable `name`. `is_computed` selects the other columns."""
    slicer = _Slicer(dataset, template, "variable", is_computed)
    slicer.add_variable(name)
    return slicer.slice


def slice_lookup(dataset: Dataset, lookup: Lookup) -> Slice:
    slicer = _Slicer(dataset, None, "lookup", lambda _: False)
    slicer.add_lookup_outputs(lookup)
    return slicer.slice


def slice_template(
    dataset: Dataset, template: RowTemplate, is_computed: Callable[[str], bool]
) -> Slice:
    slicer = _Slicer(dataset, template, "template", is_computed)
    slicer.add_template(template)
    return slicer.slice


def get_selecting_lookup(dataset: Dataset, expression: op.Expression) -> Lookup | None:
    """Return the lookup whose field `expression` is, if that does more than join on a key."""
    if not isinstance(expression, Field):
        return None
    lookup = dataset.lookups.get(expression.source)
    if lookup is None or lookup.is_record_set:
        return None
    is_plain_join = lookup.selection == op.NO_SELECTION and not lookup.derives_field(
        expression.name
    )
    return None if is_plain_join else lookup


class _Slicer:
    def __init__(
        self,
        dataset: Dataset,
        template: RowTemplate | None,
        kind: RuleKind,
        is_computed: Callable[[str], bool],
    ) -> None:
        self.slice = Slice(kind)
        self._dataset = dataset
        self._template = template
        self._driver = template.driver if template else dataset.base
        self._is_computed = is_computed
        self._pending_names: set[str] = set()
        for unknown in (*dataset.unknown, template and template.unknown):
            self._rewrite(unknown)

    def add_variable(self, name: str) -> None:
        self.slice.outputs.append(name)
        self._add_root_column(name)

    def _add_root_column(self, name: str) -> None:
        """Add the column `name`. If it only reads records, these are its inputs."""
        derivation = self._get_derivation(name)
        expression = derivation.expression
        if isinstance(expression, Column) and self._is_computed(expression.name):
            self._enter_column(name)
            self._add_root_column(expression.name)
        elif (lookup := get_selecting_lookup(self._dataset, expression)) and not lookup.pivot:
            # A pivot's field stays an input, since only yamaa 0.9 or later can run that lookup.
            assert isinstance(expression, Field)
            self._is_computed = lambda _: False
            self._add_keyed_lookup(lookup, [expression])
        elif isinstance(expression, op.OdmItem):
            derivation = replace(derivation, expression=self._rewrite_odm_item(expression))
        else:
            self._add_column(name)
            return
        self.slice.columns[name] = (self._dataset.variables[name].type, derivation)

    def add_template(self, template: RowTemplate) -> None:
        result = self.slice
        result.driver = template.driver
        result.mode = RowMode.PER_GROUP if template.group_by else RowMode.PER_RECORD
        result.group_by = self._rewrite(_omit_study_key(template.group_by))
        result.filter = self._rewrite(template.filter)
        result.outputs = _choose_template_outputs(self._dataset, template, self._is_computed)
        for name in result.outputs:
            self._add_column(name)
        values = tuple(Column(name, None) for name in result.outputs)
        result.record_sets.insert(0, RecordSet(None, group_by=result.group_by, values=values))

    def add_lookup_outputs(self, lookup: Lookup) -> None:
        read_fields = dict.fromkeys(
            node
            for owner, nodes in self._dataset.nodes_by_owner.items()
            for node in nodes
            if owner != lookup.id
            and isinstance(node, Field)
            and node.source == lookup.id
            and node.name != RECORDS
        )
        step_fields = [Field(lookup.id, step.name, step.type) for step in lookup.steps]
        pairs = lookup.match.pairs if lookup.match else ()
        key_fields = [Field(lookup.id, pair.field, None) for pair in pairs[-1:]]
        fields = sorted(
            read_fields or step_fields or key_fields, key=lambda f: not lookup.derives_field(f.name)
        )
        fields = fields[:_MAX_OUTPUT_COUNT]
        if lookup.is_record_set:
            self._add_record_set_lookup(lookup, fields)
        else:
            self._add_keyed_lookup(lookup, fields)
        for node in fields:
            self.slice.columns[node.name] = (node.type, op.Derivation(node, None, lookup.at))
            self.slice.outputs.append(node.name)

    def _add_keyed_lookup(self, lookup: Lookup, fields: list[Field]) -> None:
        self._rewrite(lookup.unknown)
        record_set = RecordSet(lookup.source)
        self.slice.record_sets.append(record_set)
        scope = _Scope(record_set, step_names=frozenset(step.name for step in lookup.steps))
        steps = self._rewrite_steps(lookup.steps, scope)
        self.slice.lookup = replace(
            lookup,
            steps=steps,
            repeat=self._rewrite(lookup.repeat, scope),
            match=self._rewrite_match(lookup.match, scope),
            selection=self._rewrite_selection(lookup.selection, record_set, scope),
        )
        if lookup.pivot is None:
            record_set.values = tuple(self._get_record_value(scope, f.name, f.type) for f in fields)
            return
        name, value = self._rewrite((lookup.pivot.name, lookup.pivot.value), scope)
        self.slice.lookup = replace(
            self.slice.lookup, pivot=replace(lookup.pivot, name=name, value=value)
        )
        record_set.values = (value,)
        record_set.filters.append(OneOf(name, tuple(Constant.from_value(f.name) for f in fields)))

    def _add_record_set_lookup(self, lookup: Lookup, fields: list[Field]) -> None:
        self._rewrite(lookup.unknown)
        if lookup.pivot:
            raise NoExamplesError("examples do not support a pivot without a key")
        result = self.slice
        result.mode, result.driver = RowMode.FROM_LOOKUP, lookup.source
        driver_set = RecordSet(None)
        scope = _Scope(RecordSet(lookup.paired_with)) if lookup.paired_with else None
        steps = self._rewrite_steps(lookup.steps, scope)
        match = self._rewrite_match(lookup.match, scope) if scope else None
        condition = self._rewrite(lookup.selection.filter, scope)
        driver_set.values = tuple(
            StepValue(f.name, f.type)
            if f.name in result.steps
            else self._rewrite(Field(lookup.source, f.name, f.type))
            for f in fields
        )
        record_set = scope.record_set if scope else driver_set
        record_set.values = driver_set.values
        record_set.filters += filter(None, [condition])
        result.record_sets.append(record_set)
        selection = replace(lookup.selection, filter=condition)
        repeat = self._rewrite(lookup.repeat, scope)
        result.lookup = replace(
            lookup, steps=steps, match=match, selection=selection, repeat=repeat
        )

    def _get_derivation(self, name: str) -> op.Derivation:
        variable = self._dataset.variables[name]
        template = self._template
        derivation = template.get_derivation(variable) if template else variable.derivation
        if derivation is None:
            raise NoExamplesError(f"{name} has no derivation")
        return derivation

    def _add_column(self, name: str) -> None:
        if name in self.slice.columns:
            return
        self._enter_column(name)
        derivation = self._rewrite(self._get_derivation(name))
        self.slice.columns[name] = (self._dataset.variables[name].type, derivation)

    def _enter_column(self, name: str) -> None:
        if name in self._pending_names:
            raise NoExamplesError(f"{name} reads its own earlier results")
        if len(self._pending_names) >= _MAX_COLUMN_COUNT:
            raise NoExamplesError(f"it depends on over {_MAX_COLUMN_COUNT} working variables")
        self._pending_names.add(name)

    def _add_input(
        self, label: str, value_type: ValueType, record_set: RecordSet | None = None
    ) -> InputValue:
        if record_set is None:
            return self.slice.inputs.setdefault(label, InputValue(label, value_type, label))
        name = f"{label}#{self._register_record_set(record_set)}"
        value = InputValue(name, value_type, label, record_set.source)
        record_set.inputs[name] = self.slice.inputs.setdefault(name, value)
        return record_set.inputs[name]

    def _register_record_set(self, record_set: RecordSet) -> int:
        """Return the index of `record_set` in the slice, after appending it if it is new."""
        for index, other in enumerate(self.slice.record_sets):
            if other is record_set:
                return index
        self.slice.record_sets.append(record_set)
        return len(self.slice.record_sets) - 1

    def _get_record_value(
        self, scope: _Scope, name: str, value_type: ValueType
    ) -> InputValue | StepValue:
        if name in scope.step_names:
            return StepValue(name, value_type)
        record_set = scope.record_set
        return self._add_input(f"{record_set.source}.{name}", value_type, record_set)

    def _rewrite(self, node: Any, scope: _Scope | None = None) -> Any:
        """Return `node` with each reference that the slice does not compute as an input."""
        match node:
            case None | str() | Constant() | StepValue():
                return node
            case tuple():
                return tuple(self._rewrite(item, scope) for item in node)
            case Column(name, value_type):
                is_computed = name in self.slice.columns or self._is_computed(name)
                if name in self.slice.inputs or not is_computed:
                    return self._add_input(name, value_type)
                self._add_column(name)
                return node
            case Field():
                return self._rewrite_field(node, scope)
            case op.UnsupportedExpression():
                raise NoExamplesError("part of its logic is not described")
            case op.FunctionCall(name):
                raise NoExamplesError(f"it calls the project function {name}, which is never run")
            case op.RecordOperation() if scope or self.slice.mode is RowMode.FROM_LOOKUP:
                raise NoExamplesError("it reads further records for each record")
            case op.OdmItem():
                return self._add_input(_format_item_label(node), "str")
            case op.Read():
                return self._rewrite_read(node)
            case op.Aggregate():
                return self._rewrite_aggregate(node)
            case op.Recode():
                return replace(node, source=self._rewrite(node.source, scope))
            case op.Window():
                node = replace(node, group_by=_omit_study_key(node.group_by))
            case op.ImputationFlag() | op.Precision():
                self._add_imputed_source(node.source)
        children = {
            name: self._rewrite(getattr(node, name), scope)
            for name in reversed(get_child_fields(node))
        }
        node = replace(node, **children)
        if isinstance(node, op.WindowOperation) and scope is None:
            self._add_window(node)
        return node

    def _rewrite_field(self, node: Field, scope: _Scope | None) -> object:
        if node.name == RECORDS:
            return node
        label = f"{node.source}.{node.name}"
        if scope and (scope.holds_other_sources or node.source == scope.record_set.source):
            return self._add_input(label, node.type, scope.record_set)
        return self._add_input(label, node.type)

    def _add_imputed_source(self, source: object) -> None:
        """Compute `source` if it is imputed: a CSV file does not hold the collected precision."""
        if type(source) is not Column:
            return
        names = self._find_imputed_names(source.name, set())
        is_computed = self._is_computed
        if names and not is_computed(source.name):
            self.slice.shown_columns.append(source.name)
        self._is_computed = lambda name: name in names or is_computed(name)

    def _find_imputed_names(self, name: str, visited: set[str]) -> set[str]:
        """Return the temporal variables through which an imputed value can reach `name`."""
        if name in visited or self._dataset.variables[name].type not in ("date", "datetime"):
            return set()
        nodes = list(walk_nodes(self._get_derivation(name)))
        if any(isinstance(node, op.Impute) for node in nodes):
            return {name}
        names = {
            *self._find_imputed_names(node.name, visited | {name})
            for node in nodes
            if isinstance(node, Column)
        }
        return names and names | {name}

    def _add_window(self, node: op.WindowOperation) -> None:
        window = node.window
        record_set = RecordSet(None, group_by=window.group_by, order=window.order)
        record_set.filters += filter(None, [window.filter])
        if isinstance(node, op.RowValue | op.CarryForward | op.BaselineFlag):
            record_set.values = (node.source,)
        if isinstance(node, op.BaselineFlag):
            record_set.pivot_point = (node.date, node.reference)
        self.slice.record_sets.append(record_set)

    def _read_driver_records(self) -> RecordSet | None:
        """Set the row mode. Return the driver records of a row, or None if it has only one."""
        template = self._template
        if template and template.group_by:
            self.slice.mode = RowMode.PER_GROUP
        elif template or depends_on_window(self._dataset, None, self._dataset.keys):
            self.slice.mode = RowMode.PER_RECORD
            return None
        self.slice.driver = self._driver
        record_set = RecordSet(None)
        self.slice.record_sets.append(record_set)
        return record_set

    def _rewrite_read(self, node: op.Read) -> object:
        field = node.variable
        if not isinstance(field, Field):
            return self._rewrite(field)
        scope = None
        if field.source == self._driver:
            record_set = self._read_driver_records() or RecordSet(None)
        else:
            record_set = RecordSet(field.source)
            scope = _Scope(record_set)
            if source := self._dataset.inputs.get(field.source):
                self._rewrite_match(source.match, scope)
                requires_match = source.require_match and node.selection.absent is None
                if requires_match:
                    node = replace(node, selection=replace(node.selection, require_match=True))
        variable = self._rewrite(field, scope)
        record_set.values = (variable,)
        selection = self._rewrite_selection(node.selection, record_set, scope)
        return op.Read(variable, selection)

    def _rewrite_aggregate(self, node: op.Aggregate) -> op.Aggregate:
        scope = None
        source = node.source
        if source is None:
            record_set = RecordSet(None)
        elif node.match is None:
            record_set = self._read_driver_records() or RecordSet(None)
        else:
            record_set = RecordSet(source)
            scope = _Scope(record_set, True, frozenset(step.name for step in node.steps))
        self._register_record_set(record_set)
        steps = self._rewrite_steps(node.steps, scope)
        match = self._rewrite_match(node.match, scope) if scope else None
        node = replace(
            node,
            steps=steps,
            match=match,
            range=self._rewrite_range(node.range, record_set, scope),
            formula=self._rewrite(node.formula, scope),
            group_by=self._rewrite(_omit_study_key(node.group_by), scope),
            filter=self._rewrite(node.filter, scope),
            order=self._rewrite(node.order, scope),
        )
        record_set.filters += filter(None, [node.filter])
        record_set.group_by, record_set.order = node.group_by, node.order
        record_set.values = (node.formula,)
        return node

    def _rewrite_odm_item(self, node: op.OdmItem) -> op.OdmItem:
        def add_field(name: str) -> InputValue:
            return self._add_input(f"{node.source}.{name}", "str")

        record_set = RecordSet(None)
        selectors = {
            "StudyEventOID": node.events,
            "FormOID": node.forms,
            "ItemGroupOID": node.item_groups,
            "ItemOID": (node.item,),
        }
        for name, oids in selectors.items():
            if oids:
                constants = tuple(map(Constant.from_value, oids))
                record_set.filters.append(OneOf(add_field(name), constants))
        node = replace(node, filter=self._rewrite(node.filter))
        record_set.filters += filter(None, [node.filter])
        if f"{node.source}.StudyOID" in self.slice.inputs:
            raise NoExamplesError("examples do not support a filter on StudyOID")
        record_set.values = (add_field("Value"),)
        self.slice.record_sets.append(record_set)
        self.slice.driver, self.slice.reads_odm = node.source, True
        return node

    def _rewrite_steps(
        self, steps: tuple[op.RecordStep, ...], scope: _Scope | None
    ) -> tuple[op.RecordStep, ...]:
        steps = self._rewrite(steps, scope)
        self.slice.steps |= {step.name: step for step in steps}
        return tuple(steps)

    def _rewrite_match(self, match: op.Match | None, scope: _Scope) -> op.Match:
        """Return `match` with the row's values rewritten, and add its keys to the record set."""
        pairs = []
        for pair in match.pairs if match and not match.only_shared else ():
            if pair.field != _STUDY_KEY:
                if isinstance(pair.value, Column) and pair.value.name not in self.slice.columns:
                    self._add_input(pair.value.name, pair.value.type)
                value = self._rewrite(pair.value)
                key = self._get_record_value(scope, pair.field, None)
                scope.record_set.keys.append(Comparison("=", key, value))
                pairs.append(op.KeyPair(pair.field, value))
        return op.Match(tuple(pairs))

    def _rewrite_range(
        self, node: op.Range | None, record_set: RecordSet, scope: _Scope | None
    ) -> op.Range | None:
        if node is None:
            return None
        value = self._rewrite(node.value)
        lower, upper = self._rewrite((node.lower, node.upper), scope)
        if lower:
            record_set.filters.append(
                Comparison(">=" if node.includes_lower else ">", value, lower)
            )
        if upper:
            record_set.filters.append(
                Comparison("<=" if node.includes_upper else "<", value, upper)
            )
        return replace(node, value=value, lower=lower, upper=upper)

    def _rewrite_selection(
        self, node: op.Selection, record_set: RecordSet, scope: _Scope | None
    ) -> op.Selection:
        node = replace(
            node,
            range=self._rewrite_range(node.range, record_set, scope),
            filter=self._rewrite(node.filter, scope),
            order=self._rewrite(node.order, scope),
        )
        record_set.filters += filter(None, [node.filter])
        record_set.order = node.order
        if node.nearest:
            source, target = (
                self._rewrite(node.nearest.source, scope),
                self._rewrite(node.nearest.to),
            )
            node = replace(node, nearest=op.Nearest(source, target, node.nearest.unit))
            record_set.order, record_set.pivot_point = (source, *node.order), (source, target)
        return node


def _omit_study_key[T: Column | Field | StepValue](references: tuple[T, ...]) -> tuple[T, ...]:
    return tuple(node for node in references if node.name != _STUDY_KEY) or references


def _format_item_label(node: op.OdmItem) -> str:
    qualifiers = [*node.events, *node.forms, *node.item_groups]
    if node.filter:
        constants = (item for item in walk_nodes(node.filter) if isinstance(item, Constant))
        qualifiers += [str(constant.value) for constant in constants] or ["filtered"]
    return f"{node.item} ({', '.join(qualifiers)})" if qualifiers else node.item


def _choose_template_outputs(
    dataset: Dataset, template: RowTemplate, is_computed: Callable[[str], bool]
) -> list[str]:
    """Return the few variables that best identify a row of `template` and show its value."""

    def rank_variable(name: str) -> tuple[bool, ...]:
        derivation = template.get_derivation(dataset.variables[name])
        expression = derivation and derivation.expression
        is_parameter = template.parameter is not None and name == template.parameter[0]
        return (
            not is_parameter,
            isinstance(expression, Constant) or name == _STUDY_KEY,
            not name.endswith(("AVAL", "QVAL", "ORRES", "TERM", "USUBJID")),
            name in dataset.working_variables,
            not isinstance(expression, Field),
        )

    # A column's own derivation is evaluated after the filter and the grouping, unlike these.
    keys = () if template.filter or template.group_by else dataset.keys
    candidates = dict.fromkeys((*template.derivations, *keys))
    names = sorted(filter(is_computed, candidates), key=rank_variable)
    return [name for name in dataset.variables if name in names[:_MAX_OUTPUT_COUNT]]
