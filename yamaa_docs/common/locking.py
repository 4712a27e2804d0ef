"""Mutual exclusion between processes that write the same files."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

lazy from filelock import FileLock

from .problems import Location, make_input_error

LOCK_TIMEOUT_SECONDS = 30.0


@contextmanager
def hold_lock(lock_file: Path, target: Path, operation: str) -> Iterator[None]:
    """Hold an operating-system lock, which a killed process releases.

    Raise InputError at `target` if another `operation`, such as "build", still holds the lock
    after the timeout, or if `lock_file` cannot be created.
    """
    lock = FileLock(lock_file, timeout=LOCK_TIMEOUT_SECONDS)
    try:
        lock.acquire()
    except TimeoutError:
        message = f"another {operation} is writing here; try again when it has finished"
        raise make_input_error(message, Location(target)) from None
    except OSError as error:
        raise make_input_error(f"cannot be written: {error.strerror}", Location(target)) from None
    try:
        yield
    finally:
        # Safe while held: a waiting FileLock detects the unlinked file and creates a new one.
        with suppress(OSError):
            lock_file.unlink()
        lock.release()
