"""Conversion of slices to a spec. Every join and partition also has the key `CASE`."""

from collections.abc import Callable
from hashlib import sha256

from ..analysis.result_types import infer_result_type
from ..model import formulas as tree
from ..model import operations as op
from ..model.dataset import Lookup
from .expression_writer import ExpressionWriter, SpecFields
from .slices import InputValue, NoExamplesError, RowMode, Slice

CASE = "EXAMPLE_CASE"
ROW = "EXAMPLE_ROW"
DRIVER = "EXAMPLE_DRIVER"
_DOMAIN = "EXAMPLE"
_LOOKUP = "EXAMPLE_LOOKUP"


class SliceWriter(ExpressionWriter):
    """Writes the columns of one slice, under names that begin with `prefix`."""

    def __init__(self, rule_slice: Slice, prefix: str, types: dict[str, str]) -> None:
        self.slice = rule_slice
        self.prefix = prefix
        self.types = types
        """By `InputValue.label`."""
        self.driver_fields = {
            value.label: self._name_driver_field(value, index)
            for index, value in enumerate(rule_slice.inputs.values())
            if value.record_source is None
        }
        self.record_fields: dict[str, dict[str, str]] = {
            record_set.source: {} for record_set in rule_slice.record_sets if record_set.source
        }
        """By source and label, the name of each field in the file of that source."""
        for value in rule_slice.inputs.values():
            if value.record_source:
                field_name = value.field_name.replace(".", "_")
                self.record_fields[value.record_source][value.label] = field_name
        self._input_columns: dict[str, None] = {}
        self._relation: str | None = None
        """The input whose records are in scope, or None in the scope of a row."""
        self._qualifies_steps = False
        self._joined_sources: dict[str, None] = {}
        self.intermediates = [self._write_lookup(rule_slice.lookup)] if rule_slice.lookup else []
        self.filter = rule_slice.filter and self.write_condition(rule_slice.filter)
        self.columns = self._write_columns()
        """The type and derivation of each column."""

    def get_column_name(self, name: str) -> str:
        return f"{self.prefix}V_{name}"

    def get_branch_column_name(self, name: str) -> str:
        return f"{self.prefix}B_{name}"

    def get_column_type(self, name: str) -> str:
        value_type, derivation = self.slice.columns[name]
        if value_type or not isinstance(derivation.expression, tree.Field):
            return value_type or "str"
        lookup = self.slice.lookup
        if lookup and lookup.pivot:
            inputs = self.slice.find_inputs(lookup.pivot.value)
            return self.types[inputs[0].label] if inputs else "str"
        if lookup and name not in self.slice.steps:
            return self.types[f"{lookup.source}.{name}"]
        expression = self.slice.steps[name].derivation.expression
        inputs = self.slice.find_inputs(expression)
        return infer_result_type(expression) or (self.types[inputs[0].label] if inputs else "str")

    def list_group_fields(self) -> list[str]:
        labels = dict.fromkeys([*(v.label for v in self.slice.group_by), *self._input_columns])
        return [f"{DRIVER}.{name}" for name in (CASE, ROW, *map(self.driver_fields.get, labels))]

    def _name_driver_field(self, value: InputValue, index: int) -> str:
        if self.slice.reads_odm or self.slice.mode is RowMode.FROM_LOOKUP:
            return value.label.rpartition(".")[2]
        return f"{self.prefix}I{index}"

    def _write_columns(self) -> dict[str, tuple[str, object]]:
        columns: dict[str, tuple[str, object]] = {}
        for name, (_, derivation) in self.slice.columns.items():
            written = self.write_derivation(derivation)
            columns[self.get_column_name(name)] = (self.get_column_type(name), written)
            if isinstance(derivation.expression, op.Case):
                branch_probe = self._write_expression(_build_branch_probe(derivation.expression))
                columns[self.get_branch_column_name(name)] = ("str", branch_probe)
        for record_set in self.slice.record_sets:
            if record_set.source in self._joined_sources:
                self._write_key_columns(record_set.keys, columns)
        inputs: dict[str, tuple[str, object]] = {
            self.driver_fields[label]: (self.types[label], f"{DRIVER}.{self.driver_fields[label]}")
            for label in self._input_columns
        }
        return inputs | columns

    def _write_key_columns(
        self, keys: list[tree.Condition], columns: dict[str, tuple[str, object]]
    ) -> None:
        """Add a column for each key of an implicit join, which matches same-named values."""
        key_columns: dict[str, tuple[str, object]] = {}
        for key in keys:
            if isinstance(key, tree.Comparison) and isinstance(key.left, InputValue):
                if not isinstance(key.right, InputValue):
                    raise NoExamplesError("its join key is computed in the rule")
                derivation = f"{DRIVER}.{self.driver_fields[key.right.label]}"
                key_columns[key.left.field_name] = (self.types[key.left.label], derivation)
        other_columns = dict(columns)
        columns.clear()
        columns.update(key_columns | other_columns)

    def get_join_key(self, source: str) -> list[str] | None:
        """Return the `key` of the input `source`, if the slice reads it through that key."""
        if source not in self._joined_sources:
            return None
        names = [
            key.left.field_name
            for record_set in self.slice.record_sets
            for key in record_set.keys
            if record_set.source == source
            and isinstance(key, tree.Comparison)
            and isinstance(key.left, InputValue)
            and key.left.field_name in self.columns
        ]
        return [CASE, *dict.fromkeys(names)]

    def _write_in_relation[T](self, relation: str | None, write: Callable[[], T]) -> T:
        outer_relation, self._relation = self._relation, relation
        written = write()
        self._relation = outer_relation
        return written

    def _write_expression(self, node: op.Expression) -> object:
        if isinstance(node, op.Read):
            source = self._write_argument(node)
            return source if isinstance(source, str) else {"source": source}
        return super()._write_expression(node)

    def _write_operation(self, node: op.Operation) -> tuple[str, SpecFields]:
        match node:
            case op.Aggregate():
                return "aggregate", self._write_aggregate(node)
            case op.OdmItem():
                return "odm", self._write_odm_item(node)
        return super()._write_operation(node)

    def _write_argument(self, value: object) -> object:
        match value:
            case op.Window(group_by, order, condition):
                fields = {"group_by": self._write_partition(group_by)}
                return fields | self._write_filter_and_order(condition, order)
            case op.Read(InputValue() as variable, selection):
                relation = get_input_name(variable.record_source)
                if variable.record_source:
                    self._joined_sources[variable.record_source] = None
                name = self._write_in_relation(relation, lambda: self._write_formula(variable))
                selection_fields = self._write_selection(selection, relation)
                return {"variable": name, **selection_fields} if selection_fields else name
        return super()._write_argument(value)

    def _write_partition(self, group_by: tuple[tree.Reference, ...]) -> list[str]:
        case_name = f"{self._relation}.{CASE}" if self._relation else CASE
        return [case_name, *map(self._write_formula, group_by)]

    def _write_filter_and_order(
        self, condition: tree.Condition | None, order: op.Order
    ) -> SpecFields:
        fields: SpecFields = {}
        if condition:
            fields["filter"] = self.write_condition(condition)
        if order:
            fields["order_by"] = self._write_argument(order)
        return fields

    def _write_field_name(self, node: tree.Reference) -> str:
        """Return the unqualified name of a field or a step of the records in scope."""
        if not isinstance(node, InputValue):
            return node.name
        fields = (
            self.record_fields[node.record_source] if node.record_source else self.driver_fields
        )
        return fields[node.label]

    def _write_range(self, node: op.Range | None) -> SpecFields:
        if node is None:
            return {}
        fields = {"value": self._write_formula(node.value)}
        for name, bound in (("lower", node.lower), ("upper", node.upper)):
            if bound:
                fields[name] = self._write_field_name(bound)
        if not (node.includes_lower and node.includes_upper):
            closed = "left" if node.includes_lower else "right"
            fields["closed"] = closed if node.includes_lower or node.includes_upper else "neither"
        return {"between": fields}

    def _write_selection(self, node: op.Selection, relation: str) -> SpecFields:
        self._qualifies_steps = True
        fields = self._write_in_relation(
            relation, lambda: self._write_filter_and_order(node.filter, node.order)
        )
        if nearest := node.nearest:
            fields["nearest"] = {
                "source": self._write_field_name(nearest.source),
                "to": self._write_expression(nearest.to),
                "unit": nearest.unit,
            }
        self._qualifies_steps = False
        fields |= self._write_range(node.range)
        if node.keep:
            fields["keep"] = node.keep
        if node.absent:
            fields["absent"] = node.absent.value
        if node.require_match:
            fields["require_match"] = True
        return fields

    def _write_key(self, match: op.Match) -> object:
        pairs = {pair.field: self._write_expression(pair.value) for pair in match.pairs}
        if self._relation:
            return {CASE: f"{self._relation}.{CASE}", **pairs}
        return {CASE: CASE, **pairs} if pairs else [CASE]

    def _write_steps(self, steps: tuple[op.RecordStep, ...], in_lookup: bool = False) -> SpecFields:
        written = {}
        for step in steps:
            handler = step.derivation.unconvertible
            if step.type is None:
                written[step.name] = self.write_derivation(step.derivation)
            elif handler and in_lookup:
                written[step.name] = {
                    "type": step.type,
                    "derivation": self._write_expression(step.derivation.expression),
                    "unconvertible": handler.value,
                }
            else:
                derivation = self.write_derivation(step.derivation)
                written[step.name] = {"type": step.type, "derivation": derivation}
        return {"derivations": written} if written else {}

    def _write_aggregate(self, node: op.Aggregate) -> SpecFields:
        def write_record_fields() -> SpecFields:
            fields = {"expr": self._write_formula(node.formula), **self._write_steps(node.steps)}
            if node.group_by:
                fields["group_by"] = self._write_partition(node.group_by)
            return fields | self._write_filter_and_order(node.filter, node.order)

        relation = node.source and get_input_name(node.source if node.match else None)
        return {
            **self._write_in_relation(relation, write_record_fields),
            **self._write_range(node.range),
            "key": node.match and self._write_key(node.match),
            "distinct": node.distinct or None,
            "quantile": node.quantile,
            "separator": node.separator,
        }

    def _write_odm_item(self, node: op.OdmItem) -> SpecFields:
        return {
            "item": f"{DRIVER}.{node.item}",
            "event": list(node.events) or None,
            "form": list(node.forms) or None,
            "item_group": list(node.item_groups) or None,
            **self._write_in_relation(
                DRIVER, lambda: self._write_filter_and_order(node.filter, ())
            ),
        }

    def _write_lookup(self, lookup: Lookup) -> SpecFields:
        relation = DRIVER if lookup.is_record_set else get_input_name(lookup.source)
        fields: SpecFields = {"id": _LOOKUP, "dataset": relation}
        fields |= self._write_in_relation(
            relation, lambda: self._write_steps(lookup.steps, in_lookup=True)
        )
        if match := lookup.match:
            key_relation = DRIVER if lookup.paired_with else None
            fields["key"] = self._write_in_relation(key_relation, lambda: self._write_key(match))
        if lookup.paired_with:
            fields["inner_join"] = get_input_name(lookup.paired_with)
            fields.setdefault("derivations", {})[_LOOKUP + "_CASE"] = f"{DRIVER}.{CASE}"
        if pivot := lookup.pivot:
            name, value = map(self._write_field_name, (pivot.name, pivot.value))
            fields["pivot"] = {"name": name, "value": value, "fields": list(pivot.fields)}
        if repeat := lookup.repeat:
            count = self._write_in_relation(relation, lambda: self._write_expression(repeat.count))
            fields["repeat"] = {"count": count, "index": repeat.index}
            # A repeated record exposes only its derivations.
            fields.setdefault("derivations", {})[_LOOKUP + "_CASE"] = f"{DRIVER}.{CASE}"
        return fields | self._write_selection(lookup.selection, relation)

    def _write_reference(self, node: tree.Column | tree.Field | tree.StepValue) -> str:
        match node:
            case InputValue(label=label, record_source=str() as source):
                return f"{get_input_name(source)}.{self.record_fields[source][label]}"
            case InputValue(label=label):
                if self._relation and ("." in label or self._relation == DRIVER):
                    return f"{DRIVER}.{self.driver_fields[label]}"
                self._input_columns[label] = None
                return (f"{_DOMAIN}." if self._relation else "") + self.driver_fields[label]
            case tree.Column(name):
                return self.get_column_name(name)
            case tree.StepValue(name):
                # The index of `repeat` is no step, and is never qualified.
                is_qualified = self._qualifies_steps and name in self.slice.steps
                return f"{self._relation}.{name}" if is_qualified else name
        return f"{self._relation or _LOOKUP}.{node.name}"


def get_input_name(source: str | None) -> str:
    """Return the name of the input that holds the records of `source`, or else of the driver."""
    return f"SOURCE_{source}" if source else DRIVER


def get_file_name(input_name: str) -> str:
    """Return a file name that is safe for any `input_name`, which comes from the user's spec."""
    return f"{sha256(input_name.encode()).hexdigest()[:16]}.csv"


def write_spec(writers: list[SliceWriter]) -> SpecFields:
    """Return one spec for `writers`. Only slices that read no records can share a spec."""
    first = writers[0]
    columns = {name: column for writer in writers for name, column in writer.columns.items()}
    driver_types = {
        name: writer.types[label]
        for writer in writers
        for label, name in writer.driver_fields.items()
    }
    inputs = {DRIVER: _write_input(DRIVER, {} if first.slice.reads_odm else driver_types)}
    for source, fields in first.record_fields.items():
        types = {name: first.types[label] for label, name in fields.items()}
        name = get_input_name(source)
        inputs[name] = _write_input(name, types, first.get_join_key(source))
    key_columns: dict[str, tuple[str, object]] = {
        # An ODM input exposes only its standard fields, so the case number is in one of them.
        name: ("str", f"{DRIVER}.{'StudyOID' if first.slice.reads_odm else name}")
        for name in (CASE, ROW)
    }
    spec: SpecFields = {
        "yamaa": "1.0",
        "type": "spec",
        "domain": _DOMAIN,
        "keys": [CASE, ROW],
        "input": inputs,
        "output": {"path": "output.csv", "columns": [CASE, ROW, *columns]},
        "columns": [
            {"name": name, "type": value_type, "label": "Example", "derivation": derivation}
            for name, (value_type, derivation) in (key_columns | columns).items()
        ],
    }
    if first.intermediates:
        spec["intermediates"] = first.intermediates
    if first.slice.mode is not RowMode.PER_KEY:
        spec["rows"] = [_write_template(first, spec["columns"])]
    elif len(inputs) > 1:
        spec["base"] = DRIVER
    return spec


def _write_template(writer: SliceWriter, columns: list[SpecFields]) -> SpecFields:
    """Return the row template of the slice, and move the derivations of `columns` into it."""
    rule_slice = writer.slice
    derivations = {column["name"]: column.pop("derivation") for column in columns}
    template: SpecFields = {"id": "example", "dataset": DRIVER, "derivations": derivations}
    if rule_slice.builds_rows:
        del derivations[ROW]
        columns[1]["derivation"] = {"row_number": {"window": {"order_by": [CASE]}}}
    if rule_slice.mode is RowMode.PER_GROUP:
        template["group_by"] = writer.list_group_fields()
    if rule_slice.mode is RowMode.FROM_LOOKUP:
        lookup = rule_slice.lookup
        copies_case = bool(lookup and (lookup.paired_with or lookup.repeat))
        template["dataset"] = _LOOKUP
        derivations[CASE] = f"{_LOOKUP}.{_LOOKUP + '_CASE' if copies_case else CASE}"
    if writer.filter:
        template["filter"] = writer.filter
    return template


def _write_input(name: str, types: dict[str, str], key: list[str] | None = None) -> object:
    declared_types = {
        field: value_type for field, value_type in types.items() if value_type != "str"
    }
    fields = {name: value for name, value in (("types", declared_types), ("key", key)) if value}
    return {"path": get_file_name(name), **fields} if fields else get_file_name(name)


def _build_branch_probe(expression: op.Expression, path: str = "") -> op.Expression:
    """Return a `case` with the conditions of `expression`, whose result is the branch's path."""
    if not isinstance(expression, op.Case):
        return tree.Constant(path.strip(), "str")
    branches = tuple(
        op.Branch(branch.when, _build_branch_probe(branch.then, f"{path} {number}"))
        for number, branch in enumerate(expression.branches, 1)
    )
    return op.Case(branches, _build_branch_probe(expression.otherwise, f"{path} 0"))
