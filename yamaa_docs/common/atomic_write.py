"""Replacement of a file such that an interruption leaves either the old or the new content."""

from pathlib import Path

STAGING_SUFFIX = ".yamaa-docs-new"


def write_atomically(path: Path, content: bytes) -> None:
    staging_path = path.with_name(path.name + STAGING_SUFFIX)
    try:
        staging_path.unlink(missing_ok=True)
        staging_path.write_bytes(content)
        staging_path.replace(path)
    finally:
        staging_path.unlink(missing_ok=True)
