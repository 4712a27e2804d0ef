"""The Dataset and Revision history sheets."""

from collections.abc import Sequence
from typing import NamedTuple

from ..describe.dataset_describer import DatasetDescriber
from ..describe.rejections import describe_metadata_rejections
from ..prose.tree import build_fragment, join_with_separator
from .tables import Heading, Sheet, SheetCell, SheetRow, Table, build_sheet
from .variables import format_annotations


class Revision(NamedTuple):
    version: str
    date: str
    author: str
    description: SheetCell
    reviewer: str = ""
    sign_off: str = ""


def build_dataset_sheet(describer: DatasetDescriber) -> Sheet:
    dataset = describer.dataset
    metadata = dataset.metadata
    facts: dict[str, SheetCell | None] = {
        "Dataset": dataset.name,
        "Label": metadata.label,
        "Model": dataset.model,
        "Class": ", ".join(filter(None, (metadata.observation_class, metadata.subclass))),
        "Structure": metadata.structure,
        "Keys": build_fragment(
            join_with_separator(map(describer.get_variable_link, dataset.keys), ", ")
        ),
        "Integers, dates and times": describer.describe_exact_types(),
        "Sort order": describer.describe_sort_order(),
        "Output": describer.describe_output_file(),
        "Comment": metadata.comment.text if metadata.comment else None,
        "Annotations": format_annotations(dataset.annotations),
        "Refused": describe_metadata_rejections(dataset),
        "Not described": describer.describe_unsupported_fields(),
    }
    rows = [SheetRow((title, value)) for title, value in facts.items() if value]
    rows += [
        SheetRow(
            (
                f"Input {name}",
                describer.describe_input_file(source) + describer.describe_used_join(source),
            ),
            describer.get_target("input", name),
            source.at,
        )
        for name, source in dataset.inputs.items()
    ]
    headings = (Heading("attribute", "Attribute"), Heading("value", "Value", "rule"))
    return build_sheet("dataset", "Dataset", Table(headings, rows))


def build_history_sheet(revisions: Sequence[Revision]) -> Sheet:
    headings = (
        Heading("version", "Version", "code"),
        Heading("date", "Date", "code"),
        Heading("author", "Author"),
        Heading("description", "Description", "rule"),
        Heading("reviewer", "Reviewer"),
        Heading("sign_off", "Sign-off"),
    )
    return build_sheet(
        "history",
        "Revision history",
        Table(headings, [SheetRow(tuple(revision)) for revision in revisions]),
    )
