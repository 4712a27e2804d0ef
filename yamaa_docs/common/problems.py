"""Diagnostics about the input, each with a source location."""

import os
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Literal, NamedTuple
lazy from difflib import get_close_matches

Severity = Literal["error", "warning", "gap", "hint"]


class Location(NamedTuple):
    """A position in a file. `line` and `column` start at 1."""

    file: Path
    line: int = 1
    column: int = 1

    def __str__(self) -> str:
        return f"{format_path(self.file)}:{self.line}:{self.column}"


class Problem(NamedTuple):
    """A diagnostic. An error fails any build, a warning a strict one, and a gap or hint none."""

    severity: Severity
    message: str
    at: Location

    def __str__(self) -> str:
        prefix = "" if self.severity == "error" else f"{self.severity}: "
        return f"{self.at}: {prefix}{self.message}"


def get_errors(problems: Iterable[Problem]) -> list[Problem]:
    return [problem for problem in problems if problem.severity == "error"]


class ProblemCollector:
    """Collects distinct problems, and iterates over them in order of location."""

    def __init__(self) -> None:
        self._problems: dict[Problem, None] = {}

    def __iter__(self) -> Iterator[Problem]:
        return iter(sorted(self._problems, key=lambda problem: problem.at))

    def add_problems(self, problems: Iterable[Problem]) -> None:
        self._problems.update(dict.fromkeys(problems))

    def add_error(self, message: str, location: Location) -> None:
        self._problems[Problem("error", message, location)] = None

    def add_warning(self, message: str, location: Location) -> None:
        self._problems[Problem("warning", message, location)] = None

    @property
    def has_errors(self) -> bool:
        return bool(get_errors(self._problems))


class InputError(Exception):
    """The input cannot be documented. `problems` holds the reasons and their locations."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = tuple(problems)
        super().__init__("\n".join(map(str, self.problems)))

    def __reduce__(self) -> tuple[object, ...]:
        # By default, unpickling would pass the message as `problems`.
        return type(self), (self.problems,), self.__dict__


def make_input_error(message: str, location: Location) -> InputError:
    return InputError([Problem("error", message, location)])


def format_suggestion(name: str, candidates: Iterable[str]) -> str:
    """Return a message suffix that suggests the candidate closest to `name`, or "" if none is."""
    candidates_by_upper = {candidate.upper(): candidate for candidate in candidates}
    # In a short name, one transposition lowers the similarity below the cutoff.
    matches = [text for text in candidates_by_upper if _is_transposition(name.upper(), text)]
    matches = matches or get_close_matches(name.upper(), candidates_by_upper, n=1, cutoff=0.7)
    return f"; did you mean {candidates_by_upper[matches[0]]}?" if matches else ""


def _is_transposition(first: str, second: str) -> bool:
    """Return whether swapping two adjacent characters of `first` gives `second`."""
    if len(first) != len(second):
        return False
    indexes = [index for index, character in enumerate(first) if character != second[index]]
    if len(indexes) != 2:
        return False
    start, end = indexes
    return first[start : end + 1] == second[end] + second[start]


def format_choice_hint(name: str, choices: Collection[str]) -> str:
    """Return a message suffix that suggests the choice closest to `name`, or lists `choices`."""
    return format_suggestion(name, choices) or f"; choose from {', '.join(choices)}"


def format_path(path: Path) -> str:
    """Format `path` for the terminal: relative if it is under the working directory."""
    absolute_path, working_directory = normalize_path(path), Path.cwd()
    if absolute_path.is_relative_to(working_directory):
        return str(absolute_path.relative_to(working_directory))
    return str(absolute_path)


def normalize_path(path: Path) -> Path:
    """Make `path` absolute and collapse `..` lexically, which also works in a git revision."""
    return Path(os.path.normpath(path.absolute()))
