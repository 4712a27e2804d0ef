"""The rows of other sheets that a reader needs in order to understand a cell."""

from collections.abc import Iterator

from ..describe.dataset_describer import DatasetDescriber
from ..prose.tree import LinkSpan, LinkTarget, Prose, collect_spans


def find_definition_targets(describer: DatasetDescriber, prose: Prose) -> Iterator[LinkTarget]:
    """Yield the lookups, tables, working variables and joined inputs that `prose` names."""
    dataset = describer.dataset
    for span in collect_spans(prose):
        if type(span) is not LinkSpan or span.target is None:
            continue
        target = span.target
        # The link of an input's field can lead to another dataset, so only its text has the input.
        source_name, _, field_name = span.text.partition(".")
        is_working_variable = (
            target.kind == "variable"
            and target.dataset == dataset.name
            and target.name in dataset.working_variables
        )
        if is_working_variable or target.kind in ("lookup", "recode", "codelist"):
            yield target
        elif (field_name or target.kind == "input") and source_name in describer.joined_inputs:
            yield describer.joined_inputs[source_name]
