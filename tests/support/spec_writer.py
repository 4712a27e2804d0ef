"""Write a simplified dataset back as a spec, so that the engine can run what the sheets say.

Only rewritten logic is written from the model; the rest is copied from the resolved spec. A
working variable that is written out in its users loses its derivation.
"""

import copy
from typing import NamedTuple

from yamaa_docs.analysis.simplification.conditions import simplify_condition
from yamaa_docs.analysis.simplification.nodes import InlinedVariable
from yamaa_docs.analysis.simplification.templates import specialize_expression
from yamaa_docs.examples.expression_writer import ExpressionWriter, quote_text
from yamaa_docs.model import formulas as tree
from yamaa_docs.model import operations as op

TEMPLATE_ID = "TEMPLATE_ID"
_SHORTHAND_FIELDS = {"value", "variable", "template", "condition", "expr", "item"}


class _Guard(NamedTuple):
    """The conditions under which a branch of a `case` is evaluated."""

    unmet_conditions: tuple[str, ...]
    condition: str | None


def write_simplified_spec(resolved_spec, original, simplified):
    """Return `resolved_spec`, from which `original` was read, with the logic of `simplified`."""
    spec = copy.deepcopy(resolved_spec)
    dataset, elisions, _ = simplified
    computed_names = {
        name
        for name, elision in elisions.items()
        if elision.stops_before_filter or elision.keeps_definition
    }
    rows = {row["id"]: row for row in spec.get("rows", [])}
    columns = []
    if rows:
        columns.append({"name": TEMPLATE_ID, "type": "str", "label": TEMPLATE_ID})
        for template_id, row in rows.items():
            row.setdefault("derivations", {})[TEMPLATE_ID] = quote_text(template_id)

    def hoist_operands(writer, template_ids, is_column_level):
        for name, (value_type, derivation) in writer.hoisted_operands.items():
            columns.append({"name": name, "type": value_type, "label": name})
            if is_column_level:
                columns[-1]["derivation"] = derivation
            for template_id, row in rows.items():
                if template_id not in template_ids:
                    row["derivations"][name] = None
                elif not is_column_level:
                    row["derivations"][name] = derivation

    def write_derivation(writer, name, derivation):
        if name in elisions and name not in computed_names:
            return None
        return writer.write_derivation(derivation)

    for column in spec["columns"]:
        name = column["name"]
        variable = dataset.variables[name]
        for index, template in enumerate(dataset.templates):
            derivation = template.derivations.get(name)
            is_rewritten = derivation != original.templates[index].derivations.get(name)
            if derivation and (is_rewritten or name in elisions):
                writer = _HoistingWriter(f"{name}_{index}")
                rows[template.id]["derivations"][name] = write_derivation(writer, name, derivation)
                hoist_operands(writer, {template.id}, is_column_level=False)
        templates = [template for template in dataset.templates if name not in template.derivations]
        derivation, driver_fields = _specialize_derivation(variable, templates, dataset)
        if driver_fields:
            columns.append({"name": f"{name}_FIELD", "type": variable.type, "label": name})
            for template_id, row in rows.items():
                row["derivations"][f"{name}_FIELD"] = driver_fields.get(template_id)
        if derivation and (derivation != original.variables[name].derivation or name in elisions):
            writer = _HoistingWriter(name)
            column["derivation"] = write_derivation(writer, name, derivation)
            hoist_operands(writer, {template.id for template in templates}, is_column_level=True)
        if name in computed_names:
            # Its row states that it is computed. Without a check, yamaa would prune it.
            column["verifications"] = [{"not_missing": {"severity": "warning"}}]
            spec["output"]["report"] = "report.csv"
        columns.append(column)
    for index, template in enumerate(dataset.templates):
        if template.filter != original.templates[index].filter:
            writer = _HoistingWriter(f"FILTER_{index}")
            rows[template.id]["filter"] = writer.write_filter(template.filter)
            hoist_operands(writer, {template.id}, is_column_level=False)
    return _shorten_long_forms(spec | {"columns": columns})


def write_condition(condition):
    """Return `condition`, which names only variables, in the syntax of a spec."""
    return _HoistingWriter("").write_condition(condition)


def _shorten_long_forms(node):
    """Return `node` without the long forms that yamaa resolves to, but refuses as input.

    Submission metadata affects no value, and is omitted instead.
    """
    if isinstance(node, list):
        return [_shorten_long_forms(item) for item in node]
    if not isinstance(node, dict):
        return node
    fields = {key: _shorten_long_forms(value) for key, value in node.items() if key != "submission"}
    if fields.get("direction") == "asc":
        del fields["direction"]
    if len(fields) == 1 and fields.keys() <= _SHORTHAND_FIELDS:
        return fields.popitem()[1]
    return fields


def _specialize_derivation(variable, templates, dataset):
    """Return the column's derivation, with one branch for each template if they differ.

    Also return the driver's field by template id, where a branch reads it as `NAME_FIELD`: a
    column cannot name the field of an input without a key, unless that drives every template.
    """
    expressions = [specialize_expression(variable, template, dataset) for template in templates]
    if all(expression == variable.derivation.expression for expression in expressions):
        return variable.derivation, {}
    branches, driver_fields = [], {}
    for template, expression in zip(templates, expressions, strict=True):
        result = expression
        if isinstance(expression, tree.Field) and expression.source == template.driver:
            driver_fields[template.id] = f"{expression.source}.{expression.name}"
            result = tree.Column(f"{variable.name}_FIELD", variable.type)
        template_id = tree.Constant(template.id, "str")
        condition = tree.Comparison("=", tree.Column(TEMPLATE_ID, "str"), template_id)
        branches.append(op.Branch(condition, result))
    case = op.Case(tuple(branches), tree.MISSING)
    return copy.replace(variable.derivation, expression=case), driver_fields


class _HoistingWriter(ExpressionWriter):
    """Writes each inlined variable as a fresh column."""

    def __init__(self, prefix):
        self.hoisted_operands = {}
        """By a fresh name, the type and derivation of each operand for which yamaa needs a name."""
        self._prefix = prefix
        self._record_source = None
        self._guards = []

    def write_filter(self, condition):
        return self.write_condition(simplify_condition(condition))

    def _write_expression(self, node):
        if isinstance(node, op.Case):
            return self._write_case(node)
        guards = self._guards
        if isinstance(node, op.WindowOperation):
            self._guards = []  # A window also reads the rows that take other branches.
        written = super()._write_expression(node)
        self._guards = guards
        return written

    def _write_case(self, case):
        branches, unmet_conditions = [], ()
        for branch in case.branches:
            self._guards.append(_Guard(unmet_conditions, None))
            condition = self.write_filter(branch.when)
            self._guards[-1] = _Guard(unmet_conditions, condition)
            branches.append({"when": condition, "then": self._write_expression(branch.then)})
            self._guards.pop()
            unmet_conditions += (condition,)
        self._guards.append(_Guard(unmet_conditions, None))
        branches.append({"otherwise": self._write_expression(case.otherwise)})
        self._guards.pop()
        return {"case": branches}

    def _write_operation(self, node):
        match node:
            case op.Flag(condition) if node.if_false == node.if_undecided:
                node = copy.replace(node, condition=simplify_condition(condition))
            case op.OdmItem(source, item, (), (), (), None):
                return "odm", {"item": f"{source}.{item}"}
            case op.Aggregate(steps=(), range=None, order=(), distinct=False):
                return "aggregate", self._write_aggregate(node)
        return super()._write_operation(node)

    def _write_aggregate(self, aggregate):
        fields = {"expr": self._write_formula(aggregate.formula)}
        if aggregate.match:
            pairs = aggregate.match.pairs
            fields["key"] = {pair.field: self._write_expression(pair.value) for pair in pairs}
        self._record_source = aggregate.source
        fields |= self._write_partition(aggregate)
        self._record_source = None
        return fields

    def _write_partition(self, node):
        fields = {}
        if node.group_by:
            fields["group_by"] = self._write_argument(node.group_by)
        if node.order:
            fields["order_by"] = self._write_argument(node.order)
        if node.filter:
            fields["filter"] = self.write_filter(node.filter)
        return fields

    def _write_argument(self, value):
        if isinstance(value, op.Window):
            return self._write_partition(value)
        return super()._write_argument(value)

    def _write_reference(self, node):
        if isinstance(node, InlinedVariable):
            return self._hoist_operand(node.type, self._write_expression(node.expression))
        return f"{node.source}.{node.name}" if isinstance(node, tree.Field) else node.name

    def _write_operand(self, node):
        name = super()._write_operand(node)
        # Neither a column's arithmetic nor every condition can name the field of an input.
        if isinstance(node, tree.Field) and node.type and node.source != self._record_source:
            return self._hoist_operand(node.type, name)
        return name

    def _hoist_operand(self, value_type, expression):
        """Return the name of a fresh variable that evaluates `expression` only where it is read."""
        for unmet_conditions, condition in reversed(self._guards):
            branches = [{"when": unmet, "then": None} for unmet in unmet_conditions]
            if condition:
                expression = {"case": [*branches, {"when": condition, "then": expression}]}
            elif branches:
                expression = {"case": [*branches, {"otherwise": expression}]}
        name = f"{self._prefix}_OPERAND_{len(self.hoisted_operands)}"
        self.hoisted_operands[name] = (value_type, expression)
        return name
