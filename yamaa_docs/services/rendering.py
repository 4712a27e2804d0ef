"""Rendering of all formats of a build, and the division of that work between processes.

this process:  histories -+- sheets -----------------+- html, md, pdf -+-
child 1:                  +- fingerprints, sources --+- define, p21 ---+
children 2, 3:                                       +- xlsx ----------+
"""

from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from typing import NamedTuple

from ..common.parallel import can_fork, run_all_in_forked_process, run_in_forked_process
from ..model.study import MODELS
from ..publication import Publication, StudyDocument
from ..writers import RenderedFiles
from ..writers.output_format import FileScope
from ..writers.registry import FORMATS, render_format
lazy from ..history.revisions import split_dataset_names
lazy from ..review.fingerprint.calculator import Subject
lazy from ..sheets.tables import Sheet
lazy from .submission_status import SectionStatus, list_section_statuses

_MAX_FORKED_RULES = 15_000
"""Each child process comes to copy the model, so a larger one is rendered in a single process."""

type StageCallback = Callable[[str], object]


class RenderResult(NamedTuple):
    files_by_format: dict[str, RenderedFiles]
    sections: list[SectionStatus]


def render_publication(
    publication: Publication, parallel: bool, on_stage: StageCallback
) -> RenderResult:
    """Render the formats of the settings. `parallel` allows child processes."""
    names = list(dict.fromkeys(publication.settings.formats))
    submission_names = [name for name in names if FORMATS[name].scope is FileScope.MODEL]
    sheet_names = [name for name in names if name not in submission_names]
    if not (parallel and can_fork() and _count_rules(publication) <= _MAX_FORKED_RULES):
        results = _render_in_sequence(publication, submission_names, sheet_names, on_stage)
    elif sheet_names:
        results = _render_in_parallel(publication, submission_names, sheet_names, on_stage)
    else:
        results = _render_sections_in_parallel(publication, submission_names, on_stage)
    files_by_format = {
        name: {**result.files_by_format.get(name, {}) for result in results} for name in names
    }
    return RenderResult(files_by_format, [*result.sections for result in results])


def _count_rules(publication: Publication) -> int:
    datasets = [*document.study.datasets.values() for document in publication.studies]
    templates = [*dataset.templates for dataset in datasets]
    variable_count = sum(len(dataset.variables) for dataset in datasets)
    return variable_count + sum(len(template.derivations) for template in templates)


def _render_in_sequence(
    publication: Publication,
    submission_names: list[str],
    sheet_names: list[str],
    on_stage: StageCallback,
) -> list[RenderResult]:
    """Run the stages that need the most memory first, so that the others reuse it."""
    sections = _render_sections(publication, submission_names, MODELS, on_stage)
    if sheet_names:
        on_stage("dependencies")
        _compute_dependency_results(publication, sheet_names)
        on_stage("sheets")
        publication.precompute_sheets()
    slow_first = sorted(sheet_names, key=lambda name: not FORMATS[name].is_slow)
    return [sections, _render_formats(publication, slow_first, on_stage)]


def _render_in_parallel(
    publication: Publication,
    submission_names: list[str],
    sheet_names: list[str],
    on_stage: StageCallback,
) -> list[RenderResult]:
    for study in publication.studies:
        _precompute_histories(study, publication)
    publication.precompute_build_info()
    jobs: list[Callable[[], object]] = [
        partial(_compute_dependency_results, publication, sheet_names),
        partial(_render_sections, publication, submission_names, MODELS),
    ]
    with run_all_in_forked_process(jobs) as (wait_for_dependency_results, wait_for_sections):
        on_stage("sheets")
        publication.precompute_sheets()
        for study, shared in zip(publication.studies, wait_for_dependency_results(), strict=True):
            fingerprints, study.sources_sheet = shared
            study.fingerprints.add_fingerprints(fingerprints)
        results = _render_formats_in_parallel(publication, sheet_names, on_stage)
        for name in submission_names:
            on_stage(name)
        return [*results, wait_for_sections()]


def _render_formats_in_parallel(
    publication: Publication, names: list[str], on_stage: StageCallback
) -> list[RenderResult]:
    child_names = [name for name in names if FORMATS[name].is_slow]
    parent_names = [name for name in names if name not in child_names]
    if not (child_names and parent_names):
        return [_render_formats(publication, names, on_stage)]
    with ExitStack() as processes:
        waits = [
            processes.enter_context(
                run_in_forked_process(partial(_render_formats, part, child_names))
            )
            for part in publication.split_studies()
        ]
        result = _render_formats(publication, parent_names, on_stage)
        for name in child_names:
            on_stage(name)
        return [result, *(wait_for_child() for wait_for_child in waits)]


def _render_sections_in_parallel(
    publication: Publication, names: list[str], on_stage: StageCallback
) -> list[RenderResult]:
    """Render the analysis sections in a child process, and the tabulation sections in this one."""
    *tabulation_models, analysis_model = MODELS
    publication.precompute_build_info()
    job = partial(_render_sections, publication, names, [analysis_model])
    with run_in_forked_process(job) as wait_for_child:
        return [_render_sections(publication, names, tabulation_models, on_stage), wait_for_child()]


def _compute_dependency_results(
    publication: Publication, sheet_names: Sequence[str]
) -> list[tuple[Mapping[Subject, str], Sheet]]:
    """Return the fingerprints that `sheet_names` need, and the Sources sheet, of each study."""
    needs_all = any(FORMATS[name].shows_fingerprints for name in sheet_names)
    return [
        (study.fingerprints.compute_fingerprints() if needs_all else {}, study.sources_sheet)
        for study in publication.studies
    ]


def _precompute_histories(study: StudyDocument, publication: Publication) -> None:
    """Read half of the dataset histories in a child process, if `study` is large enough."""
    halves = split_dataset_names(study.study, study.settings, publication.repository_cache)
    if halves is None:
        return
    parent_names, child_names = halves
    publication.precompute_build_info()
    with run_in_forked_process(
        lambda: study.build_dataset_histories(child_names)
    ) as wait_for_child:
        study.precomputed_histories = study.build_dataset_histories(parent_names) | wait_for_child()


def _render_sections(
    publication: Publication,
    names: Sequence[str],
    models: Sequence[str],
    on_stage: StageCallback = lambda stage: None,
) -> RenderResult:
    """Render the submission formats `names` of the sections `models`, and report their status."""
    for study in publication.studies:
        study.submission_models = models
    files_by_format = _render_formats(publication, names, on_stage).files_by_format
    sections = list_section_statuses(publication)
    for study in publication.studies:
        del study.defines  # frees their memory for the other formats
    return RenderResult(files_by_format, sections)


def _render_formats(
    publication: Publication, names: Sequence[str], on_stage: StageCallback = lambda stage: None
) -> RenderResult:
    files_by_format = {}
    for name in names:
        on_stage(name)
        files_by_format[name] = render_format(publication, name)
    return RenderResult(files_by_format, [])
