"""The `build` and `load` use cases: read the specs, render each format, write the files."""

import gc
import warnings
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext
from copy import replace
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from ..common.problems import InputError, Problem, get_errors, normalize_path
from ..common.text import format_count
from ..model.study import Study
from ..reader import LoadResult, read_studies
from ..reader.yaml_loader import YamlLoader
from ..writers.registry import DEFAULT_FORMATS, FORMATS, RESERVED_DIRECTORIES
lazy from ..publication import Publication, PublicationCache
lazy from ..settings import Settings
lazy from ..settings.reader import read_settings
lazy from .discovery_report import summarize_discovery
lazy from .examples import precompute_examples, summarize_examples
lazy from .output_directory import OutputPlan, lock_output_directory
lazy from .overwrite_check import check_unimported_entries
lazy from .rendering import StageCallback, render_publication
lazy from .submission_status import summarize_sections

type StrPath = str | PathLike[str]

_WITH_DATA_NOTE = (
    "Built with data: the site shows records, which may be patient data. "
    "To leave them out, build with --without-data."
)


class BuildResult(NamedTuple):
    studies: list[Study]
    folder: Path
    """The output directory."""
    files: list[Path]
    stale: list[Path]
    """The files that were out of date. They are now up to date, unless `check` was set."""
    problems: list[Problem]
    """Warnings and, with `keep_going`, the errors of the skipped studies."""
    notes: list[str]
    """Summary lines for the user, such as the number of submission gaps."""


def load(path: StrPath = "specs") -> list[Study]:
    """Return the studies at `path`, which is a spec, a project file or a directory.

    Raise InputError on any error. The garbage collector is disabled during the call.
    """
    with disable_gc():
        load_result = read_studies(Path(path))
    if get_errors(load_result.problems):
        raise InputError(load_result.problems)
    for study in load_result.studies:
        for dataset in study.datasets.values():
            for rejection in (*dataset.rejections, *dataset.metadata_rejections):
                warnings.warn(str(rejection.to_problem()), stacklevel=2)
    return load_result.studies


def build(
    path: StrPath = "specs",
    out: StrPath | None = None,
    formats: Sequence[str] | None = None,
    *,
    strict: bool | None = None,
    check: bool = False,
    keep_going: bool = False,
    with_data: bool | None = None,
    examples: bool | None = None,
    parallel: bool = False,
    on_stage: StageCallback = lambda stage: None,
) -> BuildResult:
    """Write the documents for `path` to `out`. An argument that is None defers to the settings.

    `parallel` allows forking, which happens only in a single-threaded Linux process. `on_stage`
    is called with the name of each stage, such as "read", a format name or "write". The garbage
    collector is disabled during the call. Raise InputError, having written nothing, on an error
    or, if `strict`, a warning.
    """
    format_names = _validate_formats(formats)
    with disable_gc():
        on_stage("read")
        publication, load_result = load_publication(
            Path(path), formats=format_names, strict=strict, with_data=with_data, examples=examples
        )
        publication.loader.release_trees()
        settings = publication.settings
        _raise_on_fatal_problems(load_result, settings.strict, keep_going)
        shows_examples = settings.examples and any(
            FORMATS[name].shows_examples for name in settings.formats
        )
        if shows_examples and parallel:
            on_stage("examples")
            precompute_examples(publication)
        with closing(publication.repository_cache):
            files_by_format, sections = render_publication(publication, parallel, on_stage)
        build_warnings = publication.get_git_warnings()
        build_warnings += [*study.render_warnings for study in publication.studies]
        problems = load_result.problems + build_warnings
        if settings.strict and build_warnings:
            raise InputError(problems)
        on_stage("write")
        directory = normalize_path(Path(out or settings.output_directory or "site"))
        has_skipped_studies = bool(get_errors(problems))
        with nullcontext() if check else lock_output_directory(directory):
            plan = OutputPlan(
                directory,
                files_by_format,
                # The previous documents of a study that now has an error are better than none.
                is_retained=lambda name: (
                    has_skipped_studies and publication.belongs_to_skipped_study(name)
                ),
                with_data=settings.with_data,
            )
            if not check:
                plan.write_files(
                    _get_input_files(load_result.studies),
                    lambda file: check_unimported_entries(file, publication),
                )
        notes = summarize_discovery(publication, load_result)
        if plan.pages_with_records and not check:
            pages = format_count(len(plan.pages_with_records), "page")
            notes.append(f"Removed {pages} of an earlier build with data.")
        if settings.with_data and "html" in settings.formats:
            notes.append(_WITH_DATA_NOTE)
        if shows_examples:
            notes.append(summarize_examples(publication))
        notes += summarize_sections(publication, sections)
    return BuildResult(
        load_result.studies, directory, plan.output_files, plan.stale_files, problems, notes
    )


def load_publication(
    path: Path,
    loader: YamlLoader | None = None,
    cache: PublicationCache | None = None,
    **overrides: object,
) -> tuple[Publication, LoadResult]:
    """Load the error-free studies at `path`, with its settings and `overrides` of them."""
    path, loader = normalize_path(path), loader or YamlLoader()
    load_result = read_studies(path, loader)
    try:
        settings = read_settings(path, loader, FORMATS, DEFAULT_FORMATS)
    except InputError as error:
        raise InputError((*error.problems, *load_result.problems)) from None
    if settings.title and len(load_result.locations) == 1:
        studies = [_name_study_by_title(study, settings.title) for study in load_result.studies]
        load_result = load_result._replace(studies=studies)
    publication = Publication(
        load_result.studies,
        settings.apply_overrides(**overrides),
        locations=load_result.locations,
        reserved_directories=RESERVED_DIRECTORIES,
        cache=cache or PublicationCache(),
        loader=loader,
    )
    return publication, load_result


def load_settings(path: Path) -> Settings:
    """Return the settings that apply to `path`. Raise InputError if they are invalid."""
    return read_settings(normalize_path(path), YamlLoader(), FORMATS, DEFAULT_FORMATS)


@contextmanager
def disable_gc() -> Iterator[None]:
    """Suspend garbage collection: a build allocates millions of objects and frees almost none."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _name_study_by_title(study: Study, title: str) -> Study:
    """Return `study` with the name `title`, unless its project names it."""
    identity = study.project.study
    return study if identity.name or identity.id else replace(study, name=title)


def _validate_formats(formats: Sequence[str] | None) -> tuple[str, ...] | None:
    if formats is None:
        return None
    names = (formats,) if isinstance(formats, str) else tuple(formats)
    for name in names:
        if name not in FORMATS:
            raise ValueError(f"{name!r} is not a format; `formats` accepts {', '.join(FORMATS)}")
    return names


def _raise_on_fatal_problems(load_result: LoadResult, strict: bool, keep_going: bool) -> None:
    error_count = len(get_errors(load_result.problems))
    has_warnings = len(load_result.problems) > error_count
    can_skip_errors = keep_going and bool(load_result.studies)
    if (strict and has_warnings) or (error_count and not can_skip_errors):
        raise InputError(load_result.problems)


def _get_input_files(studies: list[Study]) -> set[Path]:
    datasets = [*study.datasets.values() for study in studies]
    data_files = {source.file.path for dataset in datasets for source in dataset.inputs.values()}
    return data_files | {*study.files for study in studies}
