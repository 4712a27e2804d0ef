"""Read access to publishable files: those inside the study's repository or inside PATH."""

import os
from pathlib import Path

from . import limits


class FileUnavailableError(Exception):
    """A file cannot be published.

    The message is printed on the site, so it is in plain language and never contains a path.
    """


class FileAccessPolicy:
    """Restricts reads to `input_directory` and to the repository that contains the study.

    Every method raises FileUnavailableError for a file that is forbidden or unreadable.
    """

    def __init__(self, input_directory: Path, study_directory: Path | None = None) -> None:
        self.repository_root = _find_repository_root((study_directory or input_directory).resolve())
        self._allowed_roots = [input_directory.resolve()]
        if self.repository_root:
            self._allowed_roots.append(self.repository_root)

    def resolve_file(self, path: Path) -> Path:
        """Return `path` with symbolic links resolved, if it is an allowed regular file."""
        resolved_path = path.resolve()
        is_under_root = any(map(resolved_path.is_relative_to, self._allowed_roots))
        if not is_under_root or ".git" in resolved_path.parts:
            raise FileUnavailableError(
                "the file is outside the study's repository and the input directory"
            )
        if not resolved_path.is_file():
            raise FileUnavailableError("the file was not found")
        return resolved_path

    def read_prefix(self, path: Path, max_bytes: int) -> bytes:
        """Return at most the first `max_bytes` bytes of `path`."""
        try:
            with self.resolve_file(path).open("rb") as stream:
                return stream.read(min(max_bytes, os.fstat(stream.fileno()).st_size))
        except OSError as error:
            raise FileUnavailableError(f"the file cannot be read ({error.strerror})") from None

    def read_bytes(self, path: Path) -> bytes:
        """Return the content of `path`, which must not exceed the file size limit."""
        content = self.read_prefix(path, limits.FILE_BYTES + 1)
        if len(content) > limits.FILE_BYTES:
            raise FileUnavailableError(f"the file is over {limits.FILE_BYTES // 1024**2} MB")
        return content

    def read_text(self, path: Path) -> str:
        """Return the content of `path` decoded as UTF-8, with LF line endings."""
        try:
            text = self.read_bytes(path).decode("utf-8-sig")
        except UnicodeDecodeError:
            raise FileUnavailableError("the file is not UTF-8 text") from None
        return text.replace("\r\n", "\n").replace("\r", "\n")


def _find_repository_root(directory: Path) -> Path | None:
    for candidate in (directory, *directory.parents):
        if (candidate / ".git").exists():
            return candidate
    return None
