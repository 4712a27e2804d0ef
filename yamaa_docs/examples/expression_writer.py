"""Conversion of the model's expressions to the syntax of a spec."""

from abc import ABC, abstractmethod
from typing import Any

from ..model import formulas as tree
from ..model import operations as op

_OPERATION_KEYWORDS: dict[type, tuple[str, str]] = {
    op.BaselineFlag: ("baseline_flag", "window source date reference inclusive"),
    op.CalendarDuration: ("calendar_duration", "start end"),
    op.CarryForward: ("locf", "window source include_current"),
    op.Cut: ("cut", "source breaks labels closed"),
    op.DatePart: ("to_date", "source"),
    op.DateText: ("date_text", "source forms"),
    op.DecimalText: ("str_decimal", "source decimals width"),
    op.Decode: ("decode", "source codelist"),
    op.DurationValue: ("duration_value", "source unit"),
    op.EpochDay: ("to_epoch_day", "source"),
    op.FirstAvailable: ("first_available", "sources"),
    op.Impute: ("impute", "type source month day time not_before not_after fallback"),
    op.LetterCase: ("str_case", "source to delimiters"),
    op.Pad: ("str_pad", "source width"),
    op.Precision: ("precision", "type source"),
    op.Round: ("round_half_away_from_zero", "source digits"),
    op.RowNumber: ("row_number", "window"),
    op.RowValue: ("row_value", "window source offset"),
    op.SecondsOfDay: ("time_of_day", "source"),
    op.StudyDay: ("study_day", "source reference"),
    op.Substring: ("str_substr", "source start length piece"),
    op.TextLength: ("str_length", "source"),
    op.TimePart: ("to_time", "source"),
}
"""The keyword of each operation whose fields have the same names in the model and in a spec."""

type SpecFields = dict[str, Any]


class ExpressionWriter(ABC):
    """A subclass writes what depends on its scope: names, windows and reads of records."""

    @abstractmethod
    def _write_reference(self, node: tree.Column | tree.Field | tree.StepValue) -> str:
        """Return the name by which the written spec refers to `node`."""

    def write_derivation(self, derivation: op.Derivation) -> object:
        written = self._write_expression(derivation.expression)
        if derivation.unconvertible:
            return {"value": written, "unconvertible": derivation.unconvertible.value}
        return written

    def _write_expression(self, node: op.Expression) -> object:
        if isinstance(node, tree.Constant) and not isinstance(node.value, str):
            return node.value
        if isinstance(node, op.Case):
            write = self._write_expression
            branches = [
                {"when": self.write_condition(branch.when), "then": write(branch.then)}
                for branch in node.branches
            ]
            return {"case": [*branches, {"otherwise": write(node.otherwise)}]}
        if not isinstance(node, op.Operation):
            return self._write_formula(node)
        keyword, fields = self._write_operation(node)
        fields = {name: value for name, value in fields.items() if value is not None}
        for name in node.handler_fields:
            if handler := getattr(node, name):
                fields[name] = handler.value
        if isinstance(node, op.Flag):
            fields |= {"true_value": node.if_true.value, "missing": node.if_undecided.value}
        # yamaa 0.6.2 rejects a long form that only restates the short form.
        has_short_form = len(fields) == 1 and fields.keys() <= {"template", "expr", "item"}
        return {keyword: fields.popitem()[1] if has_short_form else fields}

    def _write_operation(self, node: op.Operation) -> tuple[str, SpecFields]:
        def write_fields(names: str) -> SpecFields:
            return {name: self._write_argument(getattr(node, name)) for name in names.split()}

        match node:
            case op.Flag():
                condition = self.write_condition(node.condition)
                return "flag", {"condition": condition, "false_value": node.if_false.value}
            case op.Recode():
                pairs = {key: constant.value for key, constant in node.pairs.items()}
                return "mapping", write_fields("source case_sensitive") | {"dict": pairs}
            case op.Extreme():
                return "greatest" if node.greatest else "least", write_fields("sources")
            case op.TextTemplate():
                return "str_template", {"template": "".join(map(self._write_part, node.parts))}
            case op.Extract():
                return "str_extract", write_fields("source group") | {"pattern": node.regex}
            case op.Replace():
                return "str_replace", write_fields("source replacement") | {"pattern": node.regex}
            case op.TemporalDifference():
                closed = None if node.closed == "right" else node.closed
                return "diff", write_fields("type start end unit") | {"closed": closed}
            case op.Shift("date", unit="day"):
                days = self._write_argument(node.amount)
                return "shift", write_fields("type source") | {"days": days}
            case op.Shift():
                return "shift", write_fields("type source amount unit")
            case op.ImputationFlag():
                collected = None if node.seconds_collected else False
                fields = write_fields("source part")
                return "imputation_flag", fields | {"seconds_collected": collected}
            case op.IsoText():
                parts = {name: self._write_formula(part) for name, part in node.parts}
                return "dtc", parts | {"placeholders": node.placeholders or None}
            case op.DurationText():
                decimals = None if node.decimals == 6 else node.decimals
                return "duration_text", write_fields("source unit") | {"decimals": decimals}
            case op.Rank():
                return "rank", write_fields("window") | {"method": "dense" if node.dense else None}
        keyword, names = _OPERATION_KEYWORDS[type(node)]
        return keyword, write_fields(names)

    def _write_part(self, part: str | tree.Reference) -> str:
        if isinstance(part, str):
            return part.replace("{", "{{").replace("}", "}}")
        return f"{{{self._write_formula(part)}}}"

    def _write_argument(self, value: object) -> object:
        match value:
            case tuple():
                return [self._write_argument(item) for item in value] or None
            case tree.Constant():
                return value.value
            case tree.Column() | tree.Field() | tree.StepValue():
                return self._write_formula(value)
            case op.OrderTerm(variable, descending, missing_first):
                return {
                    "variable": self._write_formula(variable),
                    "direction": "desc" if descending else "asc",
                    "nulls": "first" if missing_first else "last",
                }
        return value

    def _write_formula(self, node: tree.Formula) -> str:
        write = self._write_term
        match node:
            case tree.Column() | tree.Field() | tree.StepValue():
                return self._write_reference(node)
            case tree.Constant():
                return _write_constant(node)
            case tree.Negative(operand):
                return f"-{write(operand)}"
            case tree.Call(function, arguments):
                return f"{function}({', '.join(map(self._write_operand, arguments))})"
            case tree.Reduction(function, operand):
                return f"{function}({self._write_formula(operand)})"
        pairs = zip(node.operators, node.operands[1:], strict=True)
        terms = (f" {operator} {write(operand)}" for operator, operand in pairs)
        return write(node.operands[0]) + "".join(terms)

    def _write_operand(self, node: tree.Formula) -> str:
        """Return `node` as an operand of a condition, a function or an arithmetic operator."""
        return self._write_formula(node)

    def _write_term(self, node: tree.Formula) -> str:
        text = self._write_operand(node)
        return f"({text})" if isinstance(node, tree.Arithmetic) or text[0] == "-" else text

    def write_condition(self, node: tree.Condition) -> str:
        write = self._write_operand
        match node:
            case tree.BooleanLiteral(value):
                return str(value).upper()
            case tree.Comparison(operator, left, right):
                return f"{write(left)} {operator} {write(right)}"
            case tree.IsMissing(operand):
                return f"{write(operand)} IS NULL"
            case tree.OneOf(operand, values):
                return f"{write(operand)} IN ({', '.join(map(write, values))})"
            case tree.InRange(operand, low, high):
                return f"{write(operand)} BETWEEN {write(low)} AND {write(high)}"
            case tree.Like(operand, pattern, escape):
                suffix = f" ESCAPE {quote_text(escape)}" if escape else ""
                return f"{write(operand)} LIKE {write(pattern)}{suffix}"
            case tree.Matches(operand, regex):
                return f"str_contains({write(operand)}, {quote_text(regex)})"
            case tree.Not(condition):
                return f"NOT ({self.write_condition(condition)})"
        separator = " AND " if isinstance(node, tree.AllOf) else " OR "
        return separator.join(f"({self.write_condition(item)})" for item in node.conditions)


def _write_constant(constant: tree.Constant) -> str:
    if constant.value is None:
        return "NULL"
    if not isinstance(constant.value, str):
        return repr(constant.value)
    prefix = f"{constant.type} ".upper() if constant.type in tree.TEMPORAL else ""
    return prefix + quote_text(constant.value)


def quote_text(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
