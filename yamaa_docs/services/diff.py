"""The `diff` use case: read two versions, each specs or a metadata file, and compare them."""

import os
from contextlib import closing
from datetime import datetime
from functools import partial
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from ..common.problems import (
    InputError,
    Location,
    Problem,
    get_errors,
    make_input_error,
    normalize_path,
)
from ..diff.compare import MovePredicate, is_never_moved
from ..diff.matching import DiffSide
from ..diff.report import INCOMPLETE_WARNING, Redline, build_redline
from ..history.build_info import convert_timestamp, get_build_info, read_source_date_epoch
from ..history.git import GitError
from ..history.snapshots import RepositoryCache, RepositoryFiles, Snapshot, is_yaml_path
from ..reader import read_studies
from ..reader.yaml_loader import YamlLoader, is_absolute_path
from .answered_issues import AnsweredIssueFinder
from .build import load_publication
lazy from ..received.compare import MetadataComparison
lazy from ..received.files import read_metadata_file
lazy from ..received.model import ReceivedMetadata
lazy from .submitted_metadata import build_submitted_metadata

_METADATA_SUFFIXES = (".xml", ".xlsx")


class DiffResult(NamedTuple):
    redline: Redline
    warnings: list[Problem]


class _VersionSource(NamedTuple):
    name: str
    path: Path
    loader: YamlLoader
    commit_id: str | None = None
    time: datetime | None = None


class _MetadataSide(NamedTuple):
    name: str
    metadata: ReceivedMetadata
    time: datetime
    warnings: list[Problem]


def compare_versions(
    old: str, new: str, path: Path | None = None, examples: bool = False
) -> DiffResult:
    """Compare `old` with `new`. Each is a path if that path exists, else a git revision.

    `path` locates the specs in a revision, and defaults to the side that is a path of specs.
    Raise InputError if a side cannot be read.
    """
    metadata_files = {
        argument: _read_file_side(argument)
        for argument in dict.fromkeys((old, new))
        if _is_metadata_file(Path(argument))
    }
    if examples and metadata_files:
        message = "this file holds no executable rules, so --examples cannot compare with it"
        raise make_input_error(message, Location(Path(next(iter(metadata_files)))))
    disk_paths = {
        argument: _resolve_specs_path(Path(argument), path)
        for argument in (old, new)
        if os.path.lexists(argument) and argument not in metadata_files
    }
    specs_path = normalize_path(path or next(iter(disk_paths.values()), Path("specs")))
    repositories = RepositoryCache()
    files = repositories.find_repository(specs_path)

    def open_source(argument: str, other_argument: str) -> _VersionSource:
        if argument not in disk_paths:
            return _open_revision(argument, other_argument, specs_path, files)
        disk_path = normalize_path(disk_paths[argument])
        return _VersionSource(_format_path_argument(argument), disk_path, YamlLoader())

    def get_metadata_side(argument: str, other_argument: str) -> _MetadataSide:
        if argument in metadata_files:
            return metadata_files[argument]
        source = open_source(argument, other_argument)
        return _read_specs_side(source, metadata_files[other_argument].metadata)

    try:
        if metadata_files:
            return _compare_metadata(get_metadata_side(old, new), get_metadata_side(new, old))
        old_source, new_source = open_source(old, new), open_source(new, old)
        has_moved: MovePredicate = is_never_moved
        if files and old_source.commit_id:
            new_commit_id = new_source.commit_id or files.repository.head or ""
            has_moved = partial(files.has_moved, old_source.commit_id, new_commit_id)
        return _compare_sources(old_source, new_source, has_moved, repositories, examples)
    except GitError as error:
        raise make_input_error(str(error), Location(specs_path)) from None
    finally:
        repositories.close()


def _compare_sources(
    old: _VersionSource,
    new: _VersionSource,
    has_moved: MovePredicate,
    repositories: RepositoryCache,
    examples: bool,
) -> DiffResult:
    old_side, old_problems = _read_side(old)
    new_side, new_problems = _read_side(new)
    problems = list(dict.fromkeys(old_problems + new_problems))
    if get_errors(problems):
        raise InputError(problems)
    build_times = (get_build_info(study, repositories).time for study in new_side.studies)
    time = read_source_date_epoch() or new.time or max(build_times)
    finder = AnsweredIssueFinder(old.loader, new.loader)
    redline = build_redline(old_side, new_side, time, has_moved, finder.find_issue_ids, examples)
    return DiffResult(redline, problems + finder.warnings)


def _read_side(source: _VersionSource) -> tuple[DiffSide, list[Problem]]:
    result = read_studies(source.path, source.loader, validate=False)
    root = source.path if source.loader.is_directory(source.path) else source.path.parent
    problems = _qualify_problems(result.problems, source)
    return DiffSide(source.name, root, result.studies, bool(problems)), problems


def _qualify_problems(problems: list[Problem], source: _VersionSource) -> list[Problem]:
    prefix = f"in {source.name}: " if source.commit_id else ""
    return [problem._replace(message=prefix + problem.message) for problem in problems]


def _is_metadata_file(path: Path) -> bool:
    """Return whether `path` is a file but not specs, which may have a name like dm.yaml.bak."""
    if not path.is_file() or is_yaml_path(path.name):
        return False
    if path.suffix.lower() in _METADATA_SUFFIXES:
        return True
    return not read_studies(path, validate=False).studies


def _read_file_side(argument: str) -> _MetadataSide:
    path = Path(argument)
    metadata = read_metadata_file(path)
    name = f"{_format_path_argument(argument)}, {metadata.format_name}"
    return _MetadataSide(name, metadata, convert_timestamp(int(path.stat().st_mtime)), [])


def _read_specs_side(source: _VersionSource, received: ReceivedMetadata) -> _MetadataSide:
    publication, result = load_publication(source.path, source.loader)
    problems = _qualify_problems(result.problems, source)
    if get_errors(problems):
        raise InputError(problems)
    with closing(publication.repository_cache):
        study, models, metadata = build_submitted_metadata(
            publication, received, source.path, is_revision=bool(source.commit_id)
        )
        time = source.time or study.build_info.time
    name = f"{source.name}, {' and '.join(models)} of specs version {study.study.digest}"
    return _MetadataSide(name, metadata, time, problems)


def _compare_metadata(old: _MetadataSide, new: _MetadataSide) -> DiffResult:
    comparison = MetadataComparison(old.metadata, new.metadata)
    problems = old.warnings + new.warnings
    notes = [*comparison.notes, *([INCOMPLETE_WARNING] if problems else [])]
    time = read_source_date_epoch() or new.time
    return DiffResult(Redline(old.name, new.name, comparison.sections, notes, time), problems)


def _open_revision(
    revision: str, other_revision: str, specs_path: Path, files: RepositoryFiles | None
) -> _VersionSource:
    location = Location(specs_path)
    if files is None:
        message = f"{revision} is not an existing path, and the specs are not in a git repository"
        raise make_input_error(message, location)
    if (commit_id := files.repository.resolve_commit(revision)) is None:
        message = (
            f"{revision} is neither a path nor a git revision; "
            "check the spelling or, in a shallow clone, fetch it"
        )
        raise make_input_error(message, location)
    snapshot = Snapshot(files, commit_id)
    if not (snapshot.is_directory(specs_path) or snapshot.has_file(specs_path)):
        renamed_path = _find_renamed_path(specs_path, files, commit_id, other_revision)
        if renamed_path is None:
            message = f"path does not exist in revision {revision}; set --path to the specs"
            raise make_input_error(message, location)
        specs_path = renamed_path
    time = convert_timestamp(files.repository.get_commit_timestamp(commit_id))
    name = f"commit {commit_id[:8]} of {time.date()}"
    if not commit_id.startswith(revision):
        name = f"{revision} ({name})"
    return _VersionSource(name, specs_path, snapshot, commit_id, time)


def _find_renamed_path(
    specs_path: Path, files: RepositoryFiles, commit_id: str, other_revision: str
) -> Path | None:
    """Return the path at `commit_id` of what is `specs_path` at `other_revision` or at HEAD."""
    repository = files.repository
    git_path = PurePosixPath(files.get_git_path(specs_path) or "")
    for reference_id in filter(None, (repository.resolve_commit(other_revision), repository.head)):
        for target, source in repository.find_renames(reference_id, commit_id).items():
            if is_yaml_path(source) and PurePosixPath(source).is_relative_to(git_path):
                depth = len(PurePosixPath(source).relative_to(git_path).parts)
                components = target.split("/")
                return repository.root.joinpath(*components[: max(len(components) - depth, 0)])
    return None


def _resolve_specs_path(root: Path, path: Path | None) -> Path:
    """Return `root / path` if it exists, so that two checkouts are compared at the same path."""
    if path and not path.is_absolute() and os.path.lexists(root / path):
        return root / path
    return root


def _format_path_argument(argument: str) -> str:
    """Return `argument` as typed, or only its end if it would reveal the machine's directories."""
    path = Path(argument)
    if is_absolute_path(argument) or ".." in path.parts or not path.name:
        component_count = 2 if path.is_file() else 1
        return "/".join(normalize_path(path).parts[1:][-component_count:])
    return path.as_posix()
