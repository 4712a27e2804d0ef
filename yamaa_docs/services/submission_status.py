"""What the submission documents of a build lack, as the summary of `build` states it."""

from collections.abc import Sequence
from typing import NamedTuple

from ..common.problems import Problem
from ..common.text import format_count
from ..model.study import MODELS
from ..publication import Publication
from ..writers.output_format import FileScope
from ..writers.registry import FORMATS
lazy from .submission_report import check_define

_MAX_LISTED_NAMES = 3


class SectionStatus(NamedTuple):
    """The facts of one Define-XML document that a child process returns for the summary."""

    study_index: int
    model: str
    gaps: list[Problem]
    is_draft: bool
    unmeasured_datasets: tuple[str, ...]


def list_section_statuses(publication: Publication) -> list[SectionStatus]:
    return [
        SectionStatus(
            study_index,
            define.model,
            check_define(define, study).problems,
            define.is_draft,
            define.unmeasured_datasets,
        )
        for study_index, study in enumerate(publication.studies)
        for define in study.defines
    ]


def summarize_sections(publication: Publication, sections: Sequence[SectionStatus]) -> list[str]:
    """Return at most two lines."""
    lines = []
    if gap_count := len({*section.gaps for section in sections}):
        lines.append(
            f"Submission metadata has {format_count(gap_count, 'gap')}; see `check --submission`."
        )
    if sentences := _describe_incomplete_documents(publication, sections):
        lines.append(" ".join(sentences))
    return lines


def _describe_incomplete_documents(
    publication: Publication, sections: Sequence[SectionStatus]
) -> list[str]:
    submission_formats = [
        output_format
        for name, output_format in FORMATS.items()
        if name in publication.settings.formats and output_format.scope is FileScope.MODEL
    ]
    if not submission_formats:
        return []
    draft_paths, unmeasured_names = [], []
    for section in sorted(sections, key=lambda item: (item.study_index, MODELS.index(item.model))):
        prefix = publication.studies[section.study_index].output_prefix
        if section.is_draft:
            draft_paths.append(prefix + submission_formats[0].get_path(section.model))
        else:
            unmeasured_names += [prefix + name for name in section.unmeasured_datasets]
    sentences = []
    if draft_paths:
        sentences.append(f"Still a draft, for lack of needed facts: {_join_names(draft_paths)}.")
    if unmeasured_names:
        names = _join_names(unmeasured_names)
        sentences.append(f"Text lengths are as declared, with no data to measure: {names}.")
    return sentences


def _join_names(names: list[str]) -> str:
    text = ", ".join(names[:_MAX_LISTED_NAMES])
    omitted_count = len(names) - _MAX_LISTED_NAMES
    return f"{text} and {omitted_count} more" if omitted_count > 0 else text
