"""The text files that are published with the datasets of a study."""

from collections.abc import Container, Iterable
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from yaml import YAMLError

from ..common.file_access import FileAccessPolicy, FileUnavailableError
from ..common.problems import InputError, normalize_path
from ..model.dataset import Dataset
from ..model.operations import Recode
from ..model.study import Study
from ..settings import Settings
from .benchmark import Benchmark, read_benchmark
from .repository import get_relative_name, get_repository_url
from .run_snippets import generate_run_snippets
from .yaml_comments import strip_yaml_comments

_CODE_LANGUAGES = frozendict({".r": "R", ".py": "Python", ".sas": "SAS"})
_LANGUAGES = _CODE_LANGUAGES | {".yaml": "YAML", ".yml": "YAML", ".md": "Markdown"}
_PROMPT_SUFFIXES = (".md", ".txt")
_PROMPT_ORDER = ("full", "conventions", "brief")
_NON_DATA_SUFFIXES = (*_LANGUAGES, ".sql", ".rmd", ".qmd", ".sh", ".toml")
"""Any other file that a glob matches may contain records: a CSV, but also a log or a listing."""


class TextAttachment(NamedTuple):
    name: str
    language: str
    text: str
    path: Path | None = None
    """None if the text is generated or the file is unavailable."""
    edit_url: str | None = None
    note: str = ""
    """Displayed next to the name; for example, the reason that the file is unavailable."""


class AttachmentLoader:
    def __init__(self, study: Study, settings: Settings) -> None:
        self.access_policy = FileAccessPolicy(settings.directory, study.directory)
        self._study = study
        self._settings = settings
        # Many specs can share a directory, and many directories can share a parent spec.
        self._get_entries = cache(_list_directory)
        self._get_attachment = cache(self._read_attachment)
        self._get_benchmark = cache(self._load_benchmark)

    def load_readme(self, directory: Path) -> TextAttachment | None:
        path = self._get_entries(directory).get("readme.md")
        return self._get_attachment(path) if path else None

    def get_lifecycle(self, dataset: Dataset) -> str | None:
        """Return the lifecycle from the per-dataset setting, `benchmark.yaml` or the default."""
        site = self._settings.site
        benchmark, _ = self._get_benchmark(dataset.file.parent)
        return site.lifecycles.get(dataset.name) or benchmark.lifecycle or site.lifecycle

    def load_concerns(self, dataset: Dataset) -> tuple[list[str], str]:
        """Return the review concerns in `benchmark.yaml`, and an error message or ""."""
        benchmark, error_message = self._get_benchmark(dataset.file.parent)
        return [concern.strip() for concern in benchmark.concerns], error_message

    def load_yaml_files(self, dataset: Dataset) -> list[TextAttachment]:
        """Return the spec of `dataset`, then its parents and fragments, then its dictionaries."""
        paths = list(reversed(dataset.layers))
        if other_paths := [path for path in dataset.files if path not in paths]:
            nodes = (*nodes for nodes in dataset.nodes_by_owner.values())
            dictionary_names = {node.file_name for node in nodes if type(node) is Recode}
            paths += [path for path in other_paths if path.name in dictionary_names]
        spec_path, *shared_paths = paths
        return [self._read_attachment(spec_path), *self._load_files(shared_paths)]

    def load_tabs(self, dataset: Dataset) -> list[tuple[str, list[TextAttachment]]]:
        """Return the title and the files of each non-empty file tab other than YAML."""
        directory = dataset.file.parent
        entries = self._get_entries(directory)
        prompts = _find_files(entries.get("prompts"), _PROMPT_SUFFIXES)
        scripts = [entries[name] for name in ("run.r", "run.py") if name in entries]
        solutions = _find_files(entries.get("solutions"), _CODE_LANGUAGES)
        tabs = [
            ("Prompts", self._load_files(sorted(prompts, key=_get_prompt_rank))),
            ("Code", self._load_files(scripts) or self._generate_scripts(dataset)),
            ("Solutions", self._load_files(solutions)),
        ]
        for title, pattern in self._settings.site.tabs:
            paths = map(normalize_path, _sort_visible_files(directory.glob(pattern)))
            tabs.append((title, self._load_files(paths)))
        return [(title, files) for title, files in tabs if files]

    def get_blob_url(self, path: Path) -> str | None:
        """Return the URL that displays `path` on the repository host, if there is one."""
        return get_repository_url(path, "blob", self._settings, self.access_policy)

    def _generate_scripts(self, dataset: Dataset) -> list[TextAttachment]:
        note = "Generated; run it in the study's folder."
        return [
            TextAttachment(language, language, code, note=note)
            for language, code in generate_run_snippets(self._study, dataset).items()
        ]

    def _load_files(self, paths: Iterable[Path]) -> list[TextAttachment]:
        return [self._get_attachment(path) for path in paths]

    def _read_attachment(self, path: Path) -> TextAttachment:
        language = _LANGUAGES.get(path.suffix.lower(), "")
        name = path.name
        try:
            resolved_path = self.access_policy.resolve_file(path)
            name = get_relative_name(path, self._study.directory)
            if not self._settings.with_data and self._may_contain_data(path, resolved_path):
                raise FileUnavailableError(
                    "it may hold patient data, and the site was built without data"
                )
            source = self.access_policy.read_text(path)
            is_yaml = language == "YAML" or path in self._study.files
            text = self._strip_comments(source) if is_yaml else source
        except FileUnavailableError as error:
            return TextAttachment(name, language, "", note=f"Not shown: {error}.")
        edit_url = get_repository_url(path, "edit", self._settings, self.access_policy)
        note = "" if text == source else "Comments are left out."
        return TextAttachment(name, language, text, path, edit_url, note)

    def _strip_comments(self, source: str) -> str:
        if self._settings.site.yaml_comments:
            return source
        try:
            return strip_yaml_comments(source)
        except YAMLError:
            raise FileUnavailableError(
                "it is not valid YAML, so its comments cannot be left out"
            ) from None

    def _may_contain_data(self, path: Path, resolved_path: Path) -> bool:
        if path in self._data_files:
            return True
        suffix = resolved_path.suffix.lower()
        relative_segments = path.parts[len(self._study.directory.parts) :]
        is_prompt = suffix in _PROMPT_SUFFIXES and "prompts" in map(str.lower, relative_segments)
        return not (is_prompt or suffix in _NON_DATA_SUFFIXES or path in self._study.files)

    @cached_property
    def _data_files(self) -> set[Path]:
        datasets = self._study.datasets.values()
        inputs = {source.file.path for dataset in datasets for source in dataset.inputs.values()}
        return inputs | {dataset.output.file.path for dataset in datasets}

    def _load_benchmark(self, directory: Path) -> tuple[Benchmark, str]:
        """Return the content of `benchmark.yaml` in `directory`, and an error message or ""."""
        entries = self._get_entries(directory)
        path = entries.get("benchmark.yaml") or entries.get("benchmark.yml")
        if path is None:
            return Benchmark(), ""
        try:
            return read_benchmark(self.access_policy.read_text(path), path), ""
        except FileUnavailableError as error:
            reason = str(error)
        except InputError as error:
            reason = f"line {error.problems[0].at.line}: {error.problems[0].message}"
        message = f"{path.name} could not be read, so its concerns are not here ({reason})."
        return Benchmark(), message


def _list_directory(directory: Path) -> dict[str, Path]:
    """Return the entries by lowercase name, so that every file system gives the same site."""
    _, directory_names, file_names = next(directory.walk(), (directory, [], []))
    return {name.lower(): directory / name for name in sorted(directory_names + file_names)}


def _find_files(directory: Path | None, suffixes: Container[str]) -> list[Path]:
    """Return the files at any depth under `directory` whose suffix is in `suffixes`."""
    if directory is None:
        return []
    paths = _sort_visible_files(directory.rglob("*"))
    return [path for path in paths if path.suffix.lower() in suffixes]


def _sort_visible_files(paths: Iterable[Path]) -> list[Path]:
    """Return `paths` sorted, without directories, hidden files and temporary files."""
    files = (path for path in paths if not path.name.startswith((".", "~")) and not path.is_dir())
    return sorted(files, key=Path.as_posix)


def _get_prompt_rank(path: Path) -> int:
    stem = path.stem.lower()
    return _PROMPT_ORDER.index(stem) if stem in _PROMPT_ORDER else len(_PROMPT_ORDER)
