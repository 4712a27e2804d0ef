"""Reloading of the documents whenever a file is saved."""

import gc
import threading
from collections.abc import Iterator
from pathlib import Path

from watchfiles import watch

from .documents import PreviewDocuments, PreviewState
from .polling import DirectoryPoller

_DEBOUNCE_MILLISECONDS = 20
"""An editor saves in several steps; a save is complete after this interval without an event."""
_TIMEOUT_MILLISECONDS = 1000
_MAX_UNCOLLECTED_OBJECTS = 100_000


def watch_documents(
    documents: PreviewDocuments, stop: threading.Event | None = None
) -> Iterator[PreviewState]:
    """Yield the state after each save or commit until `stop` is set; collect garbage if idle."""
    while not (stop and stop.is_set()):
        directories, is_first_iteration = documents.watched_directories, True
        poller = DirectoryPoller(directories, _is_watched)
        for changes in watch(
            *directories,
            watch_filter=lambda _, path: _is_watched(Path(path)),
            step=_DEBOUNCE_MILLISECONDS,
            rust_timeout=_TIMEOUT_MILLISECONDS,
            yield_on_timeout=True,
            ignore_permission_denied=True,
            stop_event=stop,
        ):
            changed_paths = {Path(path) for _, path in changes}
            poller.acknowledge_changes(changed_paths)
            changed_paths = changed_paths or poller.find_changed_files()
            # A save may have occurred between the last load and the start of this watch.
            has_missed_save = is_first_iteration and documents.is_stale
            if changed_paths or has_missed_save or documents.has_stale_history:
                documents.reload_specs(changed_paths)
                yield documents.state
                if documents.watched_directories != directories:
                    break
            elif gc.get_count()[0] > _MAX_UNCOLLECTED_OBJECTS:
                gc.collect()
            is_first_iteration = False


def _is_watched(path: Path) -> bool:
    """Return False for git's files, and for the backup and lock files of editors and Excel."""
    is_temporary = path.name.startswith((".", "~")) or path.name.endswith(("~", ".tmp", ".pyc"))
    return not is_temporary and ".git" not in path.parts
