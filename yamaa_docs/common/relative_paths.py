"""Relative paths, which on Windows do not exist between drives or network shares."""

from pathlib import PurePath


def find_relative_path(path: PurePath, start: PurePath) -> str | None:
    """Return `path` relative to `start` with `/` separators, or None if their drives differ."""
    try:
        relative_path = path.parser.relpath(path, start)
    except ValueError:
        return None
    return path.with_segments(relative_path).as_posix()
