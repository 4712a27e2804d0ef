"""The current documents, in memory. A save costs one reload and the rendering of the open page."""

import threading
from collections.abc import Iterable
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

from ..common.problems import InputError, Problem, get_errors, normalize_path
from ..publication import Publication, PublicationCache
from ..reader.yaml_loader import YamlLoader
from ..services.build import disable_gc, load_publication
from ..services.discovery_report import summarize_discovery
from ..writers.output_format import FilePlan
from ..writers.registry import FORMATS, get_enabled_formats, render_format
from .pages import PageIndex
from .polling import FileSignature, read_git_references, read_signature


class PreviewState(NamedTuple):
    build_id: str
    """Changes whenever the documents may have changed."""
    problems: tuple[Problem, ...]
    notes: tuple[str, ...] = ()

    @property
    def errors(self) -> list[Problem]:
        return get_errors(self.problems)


class PreviewDocuments:
    """Serves the last error-free build while the specs have errors. Thread-safe."""

    def __init__(
        self, path: Path, with_data: bool | None = None, examples: bool | None = None
    ) -> None:
        self._path, self._with_data = normalize_path(path), with_data
        self._examples = examples
        self._loader = _TrackingLoader()
        self._lock = threading.Condition()
        self._publication: Publication | None = None
        self._cache = PublicationCache()
        self._file_plan: FilePlan = {}
        self._has_error_free_build = False
        self._git_references: dict[Path, bytes] = {}
        self.pages = PageIndex()
        self.state = PreviewState("", ())
        self.reload_specs()

    @property
    def watched_directories(self) -> set[Path]:
        """PATH, and every directory outside it that contains a parent, fragment or codelist."""
        root = self._path if self._path.is_dir() else self._path.parent
        external_directories = {
            file.parent for file in self._loader.signatures.copy() if not file.is_relative_to(root)
        }
        return {directory for directory in (root, *external_directories) if directory.is_dir()}

    @property
    def is_stale(self) -> bool:
        return bool(self._loader.find_changed_files())

    @property
    def has_stale_history(self) -> bool:
        """Whether HEAD or a tag has changed since the last reload."""
        return self._read_git_references() != self._git_references

    def reload_specs(self, changed_paths: Iterable[Path] = ()) -> None:
        with self._lock, disable_gc():
            # Neither source suffices: a move reports only the directory, and mtime is coarse.
            for path in (*changed_paths, *self._loader.find_changed_files()):
                self._loader.invalidate_file(path)
            self._git_references = self._read_git_references()
            try:
                self.state = self._load_state()
            except InputError as error:
                self.state = PreviewState(self.state.build_id, error.problems)
            self._lock.notify_all()

    def render_file(self, name: str) -> bytes | None:
        """Return the file at the output path `name`, or None if there is none. Raise InputError."""
        with self._lock, disable_gc():
            if self._publication is None or name not in self._file_plan:
                return None
            try:
                return self._file_plan[name]()
            finally:
                self._publication.repository_cache.close()

    def wait_for_state(self, known_state: PreviewState | None, timeout: float) -> PreviewState:
        """Wait up to `timeout` seconds for the state to differ from `known_state`; return it."""
        with self._lock:
            self._lock.wait_for(lambda: self.state != known_state, timeout)
            return self.state

    def _read_git_references(self) -> dict[Path, bytes]:
        studies = self._publication.studies if self._publication else []
        return read_git_references({self._path, *(study.study.directory for study in studies)})

    def _load_state(self) -> PreviewState:
        publication, load_result = load_publication(
            self._path,
            self._loader,
            self._cache,
            with_data=self._with_data,
            examples=self._examples,
        )
        state = PreviewState(uuid4().hex, (*load_result.problems, *publication.check_reviews()))
        if state.errors and (self._has_error_free_build or not publication.studies):
            return state._replace(build_id=self.state.build_id)
        state = state._replace(problems=(*state.problems, *publication.check_history()))
        state = state._replace(notes=tuple(summarize_discovery(publication, load_result)))
        self._file_plan = _plan_files(publication)
        self.pages.update_pages(publication)
        self._publication, self._has_error_free_build = publication, not state.errors
        return state


def _plan_files(publication: Publication) -> FilePlan:
    """Plan the files of the enabled formats, and those of the site even if it is not enabled."""
    get_files = cache(partial(render_format, publication))

    def render_file(format_name: str, path: str) -> bytes:
        return get_files(format_name)[path]

    plan: FilePlan = {}
    for output_format in get_enabled_formats(publication):
        for study in publication.studies:
            for study_path in output_format.list_paths(study.study.datasets.values()):
                path = study.output_prefix + study_path
                plan[path] = partial(render_file, output_format.name, path)
    for output_format in FORMATS.values():
        if output_format.plan_files:
            plan |= output_format.plan_files(publication)
    return plan


class _TrackingLoader(YamlLoader):
    """Records the signature of each file that it reads, so that changes can be detected."""

    def __init__(self) -> None:
        super().__init__()
        self.signatures: dict[Path, FileSignature] = {}

    def read_content(self, path: Path) -> bytes:
        self.signatures[path] = read_signature(path)
        return super().read_content(path)

    def find_changed_files(self) -> list[Path]:
        signatures = self.signatures.copy()  # rendering reads upstream specs in another thread
        return [path for path, signature in signatures.items() if read_signature(path) != signature]
