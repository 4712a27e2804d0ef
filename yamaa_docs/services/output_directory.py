"""Writing rendered files to the output directory without modifying other files in it.

A manifest in the directory lists what builds wrote, by format. Only those files, and the staging
files of an interrupted build, are ever replaced or removed.
"""

import json
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import AbstractContextManager, suppress
from hashlib import sha256
from io import BytesIO
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from ..common.atomic_write import STAGING_SUFFIX, write_atomically
from ..common.locking import hold_lock
from ..common.problems import InputError, Location, Problem, make_input_error
from ..common.records_marker import has_records
from ..writers import RenderedFiles

_MANIFEST_FILE = ".yamaa-docs.json"
_LOCK_FILE = ".yamaa-docs.lock"
_MAX_DIRECTORY_DEPTH = 3
"""The depth of the deepest output, STUDY/define/sdtm/define.xml."""

type OverwriteCheck = Callable[[Path], Problem | None]
"""Returns a problem if a file of an earlier build must not be replaced or removed. It is not called
for a workbook whose digest matches the manifest."""


def lock_output_directory(directory: Path) -> AbstractContextManager[None]:
    """Exclude other builds, from reading the manifest until writing it."""
    return hold_lock(directory / _LOCK_FILE, directory, "build")


class OutputPlan:
    """The files that one build writes to and removes from `directory`.

    `is_retained` selects files of an earlier build to keep although they were not rendered.
    Unless `with_data` is set, every page that contains records is removed, retained or not.
    """

    def __init__(
        self,
        directory: Path,
        files_by_format: dict[str, RenderedFiles],
        is_retained: Callable[[str], bool],
        with_data: bool,
    ) -> None:
        self._directory = directory
        self._real_directory = directory.resolve()
        self._files = {**files for files in files_by_format.values()}
        self._old_manifest, self._digests = self._read_manifest()
        self._managed_names = {*names for names in self._old_manifest.values()}
        other_files = [name for name in self._list_files() if name not in self._files]
        self._leftover_staging_names = [
            name for name in other_files if name.endswith(STAGING_SUFFIX)
        ]
        self.pages_with_records = set() if with_data else self._find_pages_with_records(other_files)
        names_by_format = self._old_manifest | {
            format_name: sorted(
                {*files, *filter(is_retained, self._old_manifest.get(format_name, ()))}
            )
            for format_name, files in files_by_format.items()
        }
        self._new_manifest = {
            format_name: [name for name in names if name not in self.pages_with_records]
            for format_name, names in names_by_format.items()
        }
        listed_names = {*names for names in self._new_manifest.values()}
        self._changed_names = [name for name in self._files if not self._is_current(name)]
        unlisted = {
            name for name in self._managed_names - listed_names if (directory / name).is_file()
        }
        self._obsolete_names = sorted(unlisted | self.pages_with_records)

    @property
    def output_files(self) -> list[Path]:
        return [self._directory / name for name in sorted(self._files)]

    @property
    def stale_files(self) -> list[Path]:
        names = (*self._changed_names, *self._obsolete_names, *self._leftover_staging_names)
        return [self._directory / name for name in sorted(names)]

    def write_files(self, inputs: Collection[Path], check_overwrite: OverwriteCheck) -> None:
        """Apply the plan, replacing nothing until every new file is staged on disk.

        Raise InputError if a write fails, or if a file to replace or remove is protected, which
        includes any of `inputs`.
        """
        conflicts = [
            self._find_conflict(name, inputs, check_overwrite)
            for name in (*self._changed_names, *self._obsolete_names)
        ]
        if any(conflicts):
            raise InputError(filter(None, conflicts))
        # Workbooks come first: if one is locked after all, nothing else has been replaced yet.
        ordered_names = sorted(self._changed_names, key=lambda name: not name.endswith(".xlsx"))
        staged = {
            self._directory / name: self._directory / (name + STAGING_SUFFIX)
            for name in ordered_names
        }
        path = self._directory
        try:
            for path in (self._directory / name for name in self._leftover_staging_names):
                path.unlink()
            for name, (path, staging_path) in zip(ordered_names, staged.items(), strict=True):
                path.parent.mkdir(parents=True, exist_ok=True)
                staging_path.unlink(missing_ok=True)
                staging_path.write_bytes(self._files[name])
            # List the old and the new files, so that both stay managed after an interruption.
            self._write_manifest([*self._old_manifest.items(), *self._new_manifest.items()])
            for path, staging_path in staged.items():
                staging_path.replace(path)
            for path in (self._directory / name for name in self._obsolete_names):
                path.unlink()
                self._remove_empty_parents(path)
            self._write_manifest(self._new_manifest.items())
            staged.clear()
        except OSError as error:
            fix = "close it if it is open, or choose another directory with -o"
            raise make_input_error(
                f"cannot be written: {error.strerror}; {fix}", Location(path)
            ) from None
        finally:
            for staging_path in staged.values():
                with suppress(OSError):
                    staging_path.unlink()

    def _find_conflict(
        self, name: str, inputs: Collection[Path], check_overwrite: OverwriteCheck
    ) -> Problem | None:
        path = self._directory / name
        alternative = "choose another directory with -o"
        if not path.resolve().is_relative_to(self._real_directory):
            message = (
                f"path resolves outside the output directory through a symbolic link; "
                f"remove the link, or {alternative}"
            )
        elif not path.exists():
            return None
        elif path in inputs:
            message = f"the specs read this file, so it is not overwritten; {alternative}"
        elif name not in self._managed_names and name in self.pages_with_records:
            message = "this page holds records, but no build wrote it here; move or delete it"
        elif name not in self._managed_names or not path.is_file():
            message = (
                f"no earlier build wrote this, so it is not overwritten; move it, or {alternative}"
            )
        elif (lock := _find_workbook_lock(path)) is not None:
            message = f"the workbook is open; close it (or, if it is not, delete {lock.name})"
        elif self._digests.get(name) == sha256(self._read_file(name) or b"").hexdigest():
            return None
        else:
            return check_overwrite(path)
        return Problem("error", message, Location(path))

    def _list_files(self) -> Iterator[str]:
        """Yield the files that a build could have written, except in a nested output directory."""
        for directory, subdirectories, names in self._directory.walk():
            relative = directory.relative_to(self._directory)
            is_nested_output = bool(relative.parts) and (
                _MANIFEST_FILE in names or _LOCK_FILE in names
            )
            if is_nested_output or len(relative.parts) == _MAX_DIRECTORY_DEPTH:
                subdirectories.clear()
            subdirectories[:] = [name for name in subdirectories if not name.startswith(".")]
            if not is_nested_output:
                yield from ((relative / name).as_posix() for name in names)

    def _find_pages_with_records(self, names: Iterable[str]) -> set[str]:
        pages = (name for name in names if name.endswith(".html"))
        return {name for name in pages if has_records(self._read_file(name) or b"")}

    def _is_current(self, name: str) -> bool:
        stored = self._read_file(name)
        return stored is not None and _is_equivalent(stored, self._files[name])

    def _read_file(self, name: str) -> bytes | None:
        try:
            return (self._directory / name).read_bytes()
        except OSError:
            return None

    def _read_manifest(self) -> tuple[dict[str, list[str]], dict[str, str]]:
        """Return the file names by format, and the workbook digests by file name."""
        try:
            manifest = json.loads(self._read_file(_MANIFEST_FILE) or b"{}")
            names_by_format = {
                format_name: [name for name in names if _is_contained_path(name)]
                for format_name, names in manifest.get("files", {}).items()
            }
            return names_by_format, dict(manifest.get("digests", {}))
        except ValueError, TypeError, AttributeError:
            message = "the output manifest is invalid; restore it, or build into a new directory"
            raise make_input_error(message, Location(self._directory / _MANIFEST_FILE)) from None

    def _write_manifest(self, entries: Iterable[tuple[str, list[str]]]) -> None:
        files: dict[str, list[str]] = {}
        for format_name, names in entries:
            files[format_name] = sorted({*files.get(format_name, ()), *names})
        # With a matching digest, the next build need not search a workbook for comments.
        listed_names = {*names for names in files.values()}
        digests = {name: self._get_digest(name) for name in listed_names if name.endswith(".xlsx")}
        manifest = {"format": 1, "files": files, "digests": digests}
        text = json.dumps(manifest, indent=1, sort_keys=True) + "\n"
        if not _is_equivalent(self._read_file(_MANIFEST_FILE) or b"", text.encode()):
            write_atomically(self._directory / _MANIFEST_FILE, text.encode())

    def _get_digest(self, name: str) -> str:
        """Return the digest of the rendered file `name`, or else the one in the old manifest."""
        if content := self._files.get(name):
            return sha256(content).hexdigest()
        return self._digests.get(name, "")

    def _remove_empty_parents(self, path: Path) -> None:
        with suppress(OSError):
            for parent in path.relative_to(self._directory).parents[:-1]:
                (self._directory / parent).rmdir()


def _is_contained_path(name: str) -> bool:
    return not Path(name).anchor and ".." not in Path(name).parts


def _find_workbook_lock(path: Path) -> Path | None:
    """Return the lock file that Excel or LibreOffice creates while the workbook `path` is open."""
    locks = (path.with_name(f"~${path.name}"), path.with_name(f".~lock.{path.name}#"))
    return next((lock for lock in locks if path.suffix == ".xlsx" and lock.exists()), None)


def _is_equivalent(stored: bytes, rendered: bytes) -> bool:
    """Compare two files, ignoring the differences that another system introduces."""
    if stored == rendered:
        return True
    if rendered.startswith(b"PK\x03\x04"):  # zlib and zlib-ng compress a workbook differently
        return _list_zip_members(stored) == _list_zip_members(rendered)
    is_text = b"\0" not in rendered  # git's `core.autocrlf` converts only such files
    return is_text and stored.replace(b"\r\n", b"\n") == rendered.replace(b"\r\n", b"\n")


def _list_zip_members(content: bytes) -> list[tuple[str, int, int]]:
    try:
        members = ZipFile(BytesIO(content)).infolist()
    except BadZipFile, ValueError, NotImplementedError:
        return []
    return [(member.filename, member.file_size, member.CRC) for member in members]
