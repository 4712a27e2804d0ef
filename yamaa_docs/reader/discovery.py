"""Discovery of studies: each project with its specs, and each directory's unlisted specs."""

import re
from bisect import insort
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from ..common.graph import find_reachable
from ..common.problems import InputError, Location, Problem, ProblemCollector
from ..model.project import Project
from .dialects import detect_file_type
from .dialects.base import SECTION_KEYS
from .layers import SpecComposer
from .project import read_project
from .spec import read_dataset
from .yaml_loader import YamlLoader, resolve_linked_path
from .yaml_nodes import YamlNode

_YAMAA_HEADER_PATTERN = re.compile(
    rb"""(?m)^\W{0,8}(yamaa|schema_version)["']?\s*:|^type:\s*["']?(spec|project)\b|^keys:"""
)
_MAX_PROJECT_SEARCH_DEPTH = 4


class SpecReference(NamedTuple):
    """A spec file, with the CDISC model and the location of its entry if a project lists it."""

    file: Path
    model: str | None = None
    listed_at: Location | None = None


class DiscoveredStudy(NamedTuple):
    """A study whose specs have not been read yet."""

    directory: Path
    project: Project
    specs: list[SpecReference]
    problems: ProblemCollector
    shadowed_files: tuple[Path, ...] = ()
    """Earlier data cuts that the study cannot include, because a later cut has their name."""


def discover_studies(
    loader: YamlLoader, path: Path, known_projects: Mapping[Path, Project] = frozendict()
) -> list[DiscoveredStudy]:
    """Return the studies at `path`, which is a spec, a project file or a directory.

    The project files in `known_projects` are not read again.
    """
    if not loader.is_directory(path):
        return [_discover_file_study(loader, path, known_projects)]
    trees, parse_errors = _load_directory(loader, path)
    file_types = {file: _infer_file_type(tree) for file, tree in trees.items()}
    child_specs = _index_child_specs([tree for file, tree in trees.items() if file_types[file]])
    project_studies = [
        _discover_project_study(loader, file, known_projects)
        for file in trees
        if file_types[file] == "project" and file not in child_specs
    ]
    listed_files = {spec.file for study in project_studies for spec in study.specs}
    listed_files |= {*study.project.files for study in project_studies}
    directory_studies: dict[Path, DiscoveredStudy] = {}

    def get_directory_study(directory: Path) -> DiscoveredStudy:
        return directory_studies.setdefault(
            directory, DiscoveredStudy(directory, Project(), [], ProblemCollector())
        )

    composer = SpecComposer(loader)
    later_cuts_by_file: dict[Path, list[Path]] = {}
    for file in sorted({*trees, *parse_errors} - listed_files):
        if file in parse_errors:
            if file not in child_specs:
                get_directory_study(file.parent).problems.add_problems(parse_errors[file])
        elif file_types[file] == "spec" and _defines_dataset(trees[file], child_specs.get(file)):
            get_directory_study(file.parent).specs.append(SpecReference(file))
        elif file_types[file] == "spec" and file in child_specs:
            later_cuts_by_file[file] = _find_later_cuts(composer, trees[file], child_specs[file])
    for file, later_cuts in later_cuts_by_file.items():
        if not later_cuts:
            continue
        study = get_directory_study(file.parent)
        if any(cut.parent == file.parent and cut not in listed_files for cut in later_cuts):
            shadowed_files = (*study.shadowed_files, file)
            directory_studies[file.parent] = study._replace(shadowed_files=shadowed_files)
        else:
            insort(study.specs, SpecReference(file))
    studies = (*project_studies, *directory_studies.values())
    return sorted(studies, key=lambda study: study.directory)


def _load_directory(
    loader: YamlLoader, directory: Path
) -> tuple[dict[Path, YamlNode], dict[Path, tuple[Problem, ...]]]:
    """Return the YAML outlines below `directory`, and the errors of its unparsable yamaa files."""
    trees = {}
    parse_errors = {}
    for file in loader.find_yaml_files(directory):
        try:
            trees[file] = loader.load_outline(file)
        except InputError as error:
            if _may_be_yamaa_file(loader, file):
                parse_errors[file] = error.problems
    return trees, parse_errors


def _discover_file_study(
    loader: YamlLoader, path: Path, known_projects: Mapping[Path, Project]
) -> DiscoveredStudy:
    standalone = DiscoveredStudy(path.parent, Project(), [SpecReference(path)], ProblemCollector())
    try:
        tree = loader.load_outline(path)
    except InputError:
        return standalone  # reading the spec reports the error
    if _infer_file_type(tree) == "project":
        return _discover_project_study(loader, path, known_projects)
    # The codelists and functions of a spec are in the project that lists it.
    for directory in path.parents[:_MAX_PROJECT_SEARCH_DEPTH]:
        for file in loader.find_yaml_files(directory, recursive=False):
            if "project" in file.name.lower():
                study = _discover_project_study(loader, file, known_projects)
                if specs := [spec for spec in study.specs if spec.file == path]:
                    return study._replace(specs=specs)
    return standalone


def _discover_project_study(
    loader: YamlLoader, path: Path, known_projects: Mapping[Path, Project]
) -> DiscoveredStudy:
    problems = ProblemCollector()
    project = known_projects.get(path) or read_project(loader, path, problems)
    project = project or Project(file=path, files=(path,))
    specs = [
        SpecReference(file, section.model, listed_at)
        for section in project.sections.values()
        for file, listed_at in section.specs.items()
    ]
    return DiscoveredStudy(path.parent, project, specs, problems)


def _may_be_yamaa_file(loader: YamlLoader, path: Path) -> bool:
    """Return whether the unparsable file at `path` resembles a yamaa file or is unreadable."""
    try:
        return bool(_YAMAA_HEADER_PATTERN.search(loader.read_content(path).replace(b"\0", b"")))
    except OSError:
        return True


def _infer_file_type(tree: YamlNode) -> str | None:
    """Return the file type even if the header is invalid, so that no dataset is skipped."""
    if file_type := detect_file_type(tree):
        return file_type
    if tree.value is None and tree.file.stem in ("spec", "project"):
        return tree.file.stem
    if tree.get_child("yamaa") and any(map(tree.get_child, ("domain", "columns", "parent"))):
        return "spec"
    if all(map(tree.get_child, ("domain", "columns", "output"))):
        return "spec"
    if any(tree.get_child(key, "specs") for key in SECTION_KEYS):
        return "project"
    return None


def _index_child_specs(trees: list[YamlNode]) -> dict[Path, list[YamlNode]]:
    """Map each file that is a parent or a fragment to the `trees` that reference it."""
    child_specs: dict[Path, list[YamlNode]] = {}
    for tree in trees:
        for link in (tree.get_child("parent"), *tree.list_children("include")):
            if link and type(link.value) is str and link.value:
                child_specs.setdefault(resolve_linked_path(link), []).append(tree)

    def list_child_files(file: Path) -> list[Path]:
        return [child.file for child in child_specs.get(file, ())]

    for file in list(child_specs):
        if file in find_reachable([file], list_child_files):
            del child_specs[file]  # so that the file is read, which reports the cycle
    return child_specs


def _defines_dataset(tree: YamlNode, children: list[YamlNode] | None) -> bool:
    """Return whether the spec `tree` defines a dataset, rather than only a base for `children`.

    A parent defines one if it is complete and every child overrides its `domain`.
    """
    if children is None:
        return tree.value is None or any(map(tree.get_child, ("domain", "output", "parent")))
    has_required_fields = all(map(tree.get_child, ("domain", "keys", "input", "columns")))
    if not (has_required_fields and tree.get_child("output", "path")):
        return False
    domain = tree.get_child_text("domain")
    return all(child.get_child_text("domain") not in (None, domain) for child in children)


def _find_later_cuts(
    composer: SpecComposer, tree: YamlNode, children: list[YamlNode]
) -> list[Path]:
    """Return the `children` that rerun the dataset of the spec `tree` into another output file.

    Return none if `tree` is only a base: it is invalid alone, or a child writes the same file.
    """
    if not tree.get_child("output", "path"):
        return []
    if (dataset := read_dataset(composer, tree.file, ProblemCollector())) is None:
        return []
    later_cuts = []
    for child in children:
        if child.get_child_text("domain") not in (None, dataset.name):
            continue
        path_node = child.get_child("output", "path")
        if not (path_node and type(path_node.value) is str):
            return []
        if resolve_linked_path(path_node) == dataset.output.file.path:
            return []
        later_cuts.append(child.file)
    return later_cuts
