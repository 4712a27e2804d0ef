"""The `explain` use case: resolve a name to variables, raw fields and ODM items."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from ..analysis.impact import ImpactGraph
from ..common.problems import format_path, format_suggestion
from ..describe.explanation import format_explanation
from ..describe.impact import format_field_explanation
from ..model.dataset import Dataset, Variable
from ..model.study import Study
from ..prose.tree import join_truncated
lazy from .examples import format_examples_section

_MAX_LISTED_NAMES = 5


class UnknownNameError(Exception):
    pass


class _Subject(NamedTuple):
    names: list[str]
    study: Study
    format_text: Callable[[], str]


def explain_name(name: str, studies: Sequence[Study], with_examples: bool) -> str:
    """Return the explanation of everything that `name` denotes, or raise UnknownNameError.

    A raw input can have the name of a dataset, so one name can denote a variable and a field.
    """
    subjects = [*_iter_subjects(study, with_examples) for study in studies]
    matches = [subject for subject in subjects if name in subject.names]
    matches = matches or [
        subject for subject in subjects if name.upper() in map(str.upper, subject.names)
    ]
    if not matches:
        raise UnknownNameError(_format_unknown_name_message(name, subjects))
    if all(subject.study is matches[0].study for subject in matches):
        return "\n\n".join(subject.format_text() for subject in matches)
    return "\n\n".join(
        f"In {format_path(study.project.file or study.directory)}:\n{format_text()}"
        for _, study, format_text in matches
    )


def _format_unknown_name_message(name: str, subjects: Sequence[_Subject]) -> str:
    suffix = f".{name.upper()}"
    preferred_names = dict.fromkeys(subject.names[0] for subject in subjects)
    if qualified_names := [text for text in preferred_names if text.upper().endswith(suffix)]:
        listed_names = join_truncated(qualified_names, _MAX_LISTED_NAMES)
        return f"{name} lacks its dataset or input; it matches {listed_names}"
    hint = format_suggestion(name, (*subject.names for subject in subjects))
    return f"no spec here computes or reads {name}{hint}"


def _iter_subjects(study: Study, with_examples: bool) -> Iterator[_Subject]:
    graph = ImpactGraph(study)

    def format_variable(dataset: Dataset, variable: Variable) -> str:
        text = format_explanation(study, dataset, variable, graph)
        if with_examples:
            text += f"\n\n{format_examples_section(study, dataset, variable)}"
        return text

    aliases = {name: {name: None} for name in study.datasets}
    for dataset in study.datasets.values():
        for source in dataset.inputs.values():
            producer = study.find_producer(source)
            if producer and source.name not in study.datasets:
                aliases[producer.name][source.name] = None
    for dataset in study.datasets.values():
        for variable in dataset.variables.values():
            names = [f"{alias}.{variable.name}" for alias in aliases[dataset.name]]
            yield _Subject(names, study, partial(format_variable, dataset, variable))
    for raw_field in graph.list_raw_fields():
        names = [f"{input_name}.{raw_field.name}" for input_name in raw_field.input_names]
        if raw_field.is_odm_item:
            names.append(raw_field.name)
        yield _Subject(names, study, partial(format_field_explanation, study, graph, raw_field))
