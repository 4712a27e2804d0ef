"""The worked examples as format-independent tables."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ..examples.results import DatasetExamples, ExampleRow, RuleExamples
from ..model.dataset import Dataset, RowTemplate
from ..prose.tree import LinkKind, LinkTarget, join_truncated
from .help_text import EXAMPLES_HELP, EXAMPLES_TITLE
from .tables import EXAMPLE_CASE_KEY, Heading, Sheet, SheetRow, Table, build_sheet

NAME_HEADING = Heading("name", "Variable Name", "name")
CASE_HEADING = Heading(EXAMPLE_CASE_KEY, "Case", "rule")
INPUTS_HEADING = Heading("inputs", "Inputs", "rule")
RESULT_HEADINGS = (Heading("result", "Result", "rule"),)
COMPARISON_HEADINGS = (
    Heading("old_result", "Old result", "rule"),
    Heading("result", "New result", "rule"),
)
_MAX_INPUT_COLUMN_COUNT = 4
_MAX_CAPTION_TEMPLATE_COUNT = 6


class CaseTable(NamedTuple):
    """The cases of one derivation."""

    caption: str
    """The templates on whose rows the derivation applies, or "" for all rows."""
    rows: tuple[ExampleRow, ...]

    def build_table(self) -> Table:
        """Return the cases with a column for each input or, if that cannot be, one for all."""
        is_comparison = self.rows[0].old_outcome is not None
        result_headings = COMPARISON_HEADINGS if is_comparison else RESULT_HEADINGS
        if names := _list_input_columns(self.rows):
            input_headings = [Heading(f"input:{name}", name, "code") for name in names]
            inputs = [[value.text for _, value in row.inputs] for row in self.rows]
        else:
            input_headings = [INPUTS_HEADING]
            inputs = [["\n".join(row.input_lines)] for row in self.rows]
        rows = [
            SheetRow((row.case, *input_cells, *_format_results(row)))
            for row, input_cells in zip(self.rows, inputs, strict=True)
        ]
        return Table((CASE_HEADING, *input_headings, *result_headings), rows)


class RuleTables(NamedTuple):
    """The examples of one rule."""

    tables: list[CaseTable]
    note: str
    """Why the rule, or one of its derivations, has no table; otherwise ""."""

    def iter_flat_rows(self, result_count: int = 1) -> Iterator[tuple[str, ...]]:
        """Yield the case, the inputs and the results, then the note, for a sheet of many rules."""
        for caption, rows in self.tables:
            for row in rows:
                case = f"{caption}:\n{row.case}" if caption else row.case
                yield (case, "\n".join(row.input_lines), *_format_results(row))
        if self.note:
            yield (self.note, "", *[""] * result_count)


def build_example_tables(
    dataset: Dataset, examples: DatasetExamples
) -> dict[LinkTarget, RuleTables]:
    """Return the tables of each rule of `examples`, by the sheet row that defines the rule."""
    rules_by_kind: dict[LinkKind, dict[str, RuleExamples]] = {
        "variable": examples.variables,
        "lookup": examples.lookups,
        "template": examples.templates,
    }
    return {
        LinkTarget(dataset.name, kind, name): build_rule_tables(dataset, rule)
        for kind, rules in rules_by_kind.items()
        for name, rule in rules.items()
        if rule.tables or rule.reason
    }


def build_rule_tables(dataset: Dataset, rule: RuleExamples) -> RuleTables:
    tables = [
        CaseTable(format_template_caption(dataset, table.templates), table.rows)
        for table in rule.tables
    ]
    if rule.reason is None:
        return RuleTables(tables, "")
    scope = " for the other rows" if tables else ""
    return RuleTables(tables, f"No examples{scope}: {rule.reason}.")


def build_examples_sheet(tables_by_rule: dict[LinkTarget, RuleTables]) -> Sheet:
    rows: list[SheetRow] = []
    for target, rule in tables_by_rule.items():
        label, examples_target = format_rule_label(target), get_examples_target(target)
        rows += (SheetRow((label, *cells), examples_target) for cells in rule.iter_flat_rows())
    table = Table((NAME_HEADING, CASE_HEADING, INPUTS_HEADING, *RESULT_HEADINGS), rows)
    return build_sheet("examples", EXAMPLES_TITLE, table)._replace(footnotes=(EXAMPLES_HELP,))


def get_examples_target(target: LinkTarget) -> LinkTarget:
    """Return the target of the rows of the Examples sheet that show the rule `target`."""
    return LinkTarget(target.dataset, "examples", format_rule_label(target))


def format_rule_label(target: LinkTarget) -> str:
    if target.kind == "variable":
        return target.name
    return f"{target.kind.capitalize()} {target.name}"


def format_template_caption(dataset: Dataset, template_ids: Sequence[str]) -> str:
    """Return `Template a` or `Templates a and b`, or "" if `template_ids` is empty."""
    labels = [_format_template(item) for item in dataset.templates if item.id in template_ids]
    if not labels:
        return ""
    noun = "Template" if len(labels) == 1 else "Templates"
    return f"{noun} {join_truncated(labels, _MAX_CAPTION_TEMPLATE_COUNT)}"


def _format_template(template: RowTemplate) -> str:
    if template.parameter is None:
        return template.id
    return f'{template.id} ("{template.parameter[1]}")'


def _list_input_columns(rows: Iterable[ExampleRow]) -> tuple[str, ...]:
    """Return the input names if all `rows` have the same few and no records, else ()."""
    names_by_row = {() if row.records else tuple(name for name, _ in row.inputs) for row in rows}
    names = names_by_row.pop()
    return () if names_by_row or len(names) > _MAX_INPUT_COLUMN_COUNT else names


def _format_results(row: ExampleRow) -> list[str]:
    outcomes = (row.old_outcome, row.outcome)
    return ["\n".join(outcome.lines) for outcome in outcomes if outcome is not None]
