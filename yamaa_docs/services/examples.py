"""Worked examples in `build`, `check` and `explain`."""

from collections.abc import Iterator, Sequence
from functools import partial
from textwrap import fill, indent

from ..common.parallel import run_in_forked_process
from ..common.problems import Problem
from ..common.text import format_count
from ..examples.results import DatasetExamples, measure_coverage
from ..model.dataset import Dataset, Variable
from ..model.study import Study
from ..publication import DatasetDocument, Publication
from ..sheets.examples import build_rule_tables, format_template_caption
from ..sheets.help_text import EXAMPLES_HELP, EXAMPLES_TITLE
from ..writers.example_text import render_examples_text
lazy from ..examples.generation import generate_examples

_TRIVIAL_RULE_NOTE = "No examples: the rule is a plain copy or a constant."
_HELP_LINE_WIDTH = 96


def precompute_examples(publication: Publication) -> None:
    """Compute the examples of all datasets in two child processes.

    This process takes no share: the engine starts threads, after which it could not fork again.
    """
    documents = sorted(_list_documents(publication), key=lambda item: len(item.dataset.variables))
    first_half, second_half = documents[::2], documents[1::2]
    with (
        run_in_forked_process(partial(_list_examples, first_half)) as wait_for_first_half,
        run_in_forked_process(partial(_list_examples, second_half)) as wait_for_second_half,
    ):
        results = wait_for_first_half() + wait_for_second_half()
    for document, examples in zip(first_half + second_half, results, strict=True):
        document.examples = examples


def summarize_examples(publication: Publication) -> str:
    datasets = _list_examples(_list_documents(publication))
    covered_count, rule_count = measure_coverage(datasets)
    rules = format_count(rule_count, "rule")
    return (
        f"Examples for {covered_count} of {rules}, not counting copies and constants, "
        f"computed by yamaa {datasets[0].engine_version}."
    )


def find_example_hints(publication: Publication) -> list[Problem]:
    precompute_examples(publication)
    return [*_iter_hints(item.dataset, item.examples) for item in _list_documents(publication)]


def format_examples_section(study: Study, dataset: Dataset, variable: Variable) -> str:
    """Return the section of `explain` that shows the examples of `variable`."""
    rule = generate_examples(dataset, study.project).variables.get(variable.name)
    text = render_examples_text(build_rule_tables(dataset, rule)) if rule else _TRIVIAL_RULE_NOTE
    if rule and rule.tables:
        text += f"\n\n{fill(EXAMPLES_HELP, _HELP_LINE_WIDTH)}"
    return f"{EXAMPLES_TITLE}:\n{indent(text, '  ')}"


def _list_documents(publication: Publication) -> list[DatasetDocument]:
    return [*study.datasets.values() for study in publication.studies]


def _list_examples(documents: Sequence[DatasetDocument]) -> list[DatasetExamples]:
    return [document.examples for document in documents]


def _iter_hints(dataset: Dataset, examples: DatasetExamples) -> Iterator[Problem]:
    for name, template_ids, path in examples.unreachable_branches:
        branch = " in ".join(map(_format_branch, reversed(path)))
        yield _create_hint(dataset, name, template_ids, f"no input reaches {branch}")
    for name, template_ids, input_name, result in examples.missing_input_categories:
        finding = f"a missing {input_name} gives {result.text}, as a non-missing one can"
        yield _create_hint(dataset, name, template_ids, finding)


def _format_branch(branch_number: int) -> str:
    return f"branch {branch_number}" if branch_number else "`otherwise`"


def _create_hint(
    dataset: Dataset, name: str, template_ids: tuple[str, ...], finding: str
) -> Problem:
    """Return a hint located at the derivation of `name` in the first of `template_ids`."""
    variable = dataset.variables[name]
    derivations = (
        derivation
        for template, derivation in dataset.get_derivations(variable)
        if not template_ids or (template and template.id in template_ids)
    )
    subject = f"{dataset.name}.{name}"
    if caption := format_template_caption(dataset, template_ids):
        subject += f", {caption[0].lower()}{caption[1:]}"
    return Problem("hint", f"in {subject}, {finding}", next(derivations).at)
