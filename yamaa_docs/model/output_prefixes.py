"""The directory of each study in the output."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path

from .study import StudyLocation


class OutputPrefixes:
    """Assigns prefixes so that an unlisted spec never changes the prefix of a project."""

    def __init__(
        self, locations: Sequence[StudyLocation], root: Path, reserved_directories: Collection[str]
    ) -> None:
        """`locations` includes the studies that failed to load, so that an error moves no page."""
        self.root_location = _select_root_location(locations, root)
        """The study whose documents are at the top of the output directory, if there is one."""
        self.subdirectories = _name_subdirectories(locations, root, reserved_directories)
        """That of `root_location` is reserved: a workbook of an earlier build may name it."""

    def get_prefix(self, location: StudyLocation) -> str:
        return "" if location == self.root_location else self.subdirectories[location]

    def find_location(self, output_path: str) -> StudyLocation | None:
        """Return the study whose output directory contains `output_path`."""
        for location, subdirectory in self.subdirectories.items():
            if output_path.startswith(subdirectory):
                return location
        return self.root_location


def _select_root_location(locations: Sequence[StudyLocation], root: Path) -> StudyLocation | None:
    """Return the only project, or else the default project of `root`.

    If there is no project, return the only study, or else the specs directly in `root`.
    """
    candidates = [location for location in locations if location.project_file] or locations
    if len(candidates) == 1:
        return candidates[0]
    for location in candidates:
        if location.directory == root and not _get_project_suffix(location):
            return location
    return None


def _name_subdirectories(
    locations: Sequence[StudyLocation], root: Path, reserved_directories: Collection[str]
) -> dict[StudyLocation, str]:
    """Name each subdirectory after the study's path under `root`. Projects win a conflict."""
    name_counts = Counter(reserved_directories)
    subdirectories = {}
    for location in sorted(locations, key=lambda location: location.project_file is None):
        # If PATH is a spec, its project may be above `root`.
        directory = location.directory if location.directory.is_relative_to(root) else root
        segments = directory.relative_to(root).parts or (location.directory.name,)
        text = "-".join((*segments, _get_project_suffix(location))).lower()
        name = re.sub(r"[^\w-]+", "-", text).strip("-") or "study"
        name_counts[name] += 1
        while name_counts[name] > 1:
            name = f"{name}-{name_counts[name]}"
            name_counts[name] += 1
        subdirectories[location] = f"{name}/"
    return subdirectories


def _get_project_suffix(location: StudyLocation) -> str:
    """Return the stem of the project file, or "" if it is `project` or there is no such file."""
    file = location.project_file
    return file.stem if file and file.stem != "project" else ""
