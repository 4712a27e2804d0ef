"""The metadata that the specs would submit, for comparison with a received file.

It is read back from the define.xml that `build` would write, so the two cannot diverge.
"""

from copy import replace
from pathlib import Path
from typing import NamedTuple

from ..common.problems import Location, make_input_error
from ..publication import Publication, StudyDocument
from ..received.define_xml import parse_define
from ..received.model import MetadataField, ReceivedItem, ReceivedMetadata
from ..submission.model import Define
from ..writers.define.document import serialize_define


class SubmittedMetadata(NamedTuple):
    study: StudyDocument
    models: list[str]
    metadata: ReceivedMetadata


def build_submitted_metadata(
    publication: Publication, received: ReceivedMetadata, path: Path, is_revision: bool
) -> SubmittedMetadata:
    """Return the sections of the specs at `path` that `received` covers.

    Raise InputError unless exactly one study of `publication` has such a section.
    """
    study, models = _select_sections(publication, received, path)
    defines = [define for define in study.defines if define.model in models]
    parts = [_read_define(define, study, is_revision) for define in defines]
    notes = [*part.notes for part in parts]
    notes += [
        f"The {define.model} datasets are not compared, since the other side has none of them."
        for define in study.defines
        if define.model not in models
    ]
    datasets = {**part.datasets for part in parts}
    metadata = replace(parts[0], datasets=datasets, holds_multiple_origins=True, notes=tuple(notes))
    return SubmittedMetadata(study, models, metadata)


def _select_sections(
    publication: Publication, received: ReceivedMetadata, path: Path
) -> tuple[StudyDocument, list[str]]:
    """Select the sections that share a dataset with `received`, or else those of its model."""
    datasets = [
        (study, dataset)
        for study in publication.studies
        for dataset in study.study.datasets.values()
    ]
    matches = [pair for pair in datasets if pair[1].name.upper() in received.datasets]
    matches = matches or [pair for pair in datasets if pair[1].model == received.model]
    studies = list(dict.fromkeys(study for study, _ in matches))
    if not studies:
        message = f"the specs have no {received.model} dataset to compare with the other side"
        raise make_input_error(f"{message}; pass the {received.model} specs", Location(path))
    if len(studies) > 1:
        message = f"{len(studies)} studies at this path match the other side"
        raise make_input_error(f"{message}; pass the project file of one of them", Location(path))
    return studies[0], list(dict.fromkeys(dataset.model for _, dataset in matches))


def _read_define(define: Define, study: StudyDocument, is_revision: bool) -> ReceivedMetadata:
    metadata = parse_define(serialize_define(define, study), define.location.file)
    notes = []
    if names := define.unmeasured_datasets:
        notes.append(f"The text lengths of {', '.join(names)} are as declared: no data is built.")
    measured_names = [
        group.name.upper()
        for group in define.groups
        if define.section.transport
        and group.name not in define.unmeasured_datasets
        and not group.dataset.metadata.reproduced
    ]
    if is_revision and measured_names:
        notes.append("Text lengths are measured from data, which is not read from a git revision.")
        for name in measured_names:
            for variable in metadata.datasets[name].variables.values():
                _discard_text_lengths(variable)
    return replace(metadata, notes=tuple(notes))


def _discard_text_lengths(variable: ReceivedItem) -> None:
    for item in (variable, *variable.entries.values()):
        if item.fields[MetadataField.TYPE] == "text":
            del item.fields[MetadataField.LENGTH]
