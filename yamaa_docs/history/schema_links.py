"""Detection of commits to a linked spec that cannot affect a dataset that reads its output.

Most commits cannot, and a dataset such as ADSL is linked from every other. Without this check,
each commit to it would cause every dataset to be read again.
"""

from functools import cache
from pathlib import Path

from ..common.problems import InputError
from ..model.dataset import Dataset
from ..reader.linked_specs import LinkedSchema, has_copied_columns, read_linked_schema
from .git import Commit
from .snapshots import RepositoryFiles, Snapshot


class SchemaLinkChecker:
    def __init__(self, files: RepositoryFiles) -> None:
        self._files = files
        self._get_schema = cache(self._read_schema)

    def is_unaffected_by_commit(self, dataset: Dataset, commit: Commit) -> bool:
        """Return True only if `dataset`, as read at `commit`, is the same at its first parent."""
        spec_paths = [source.schema for source in dataset.inputs.values() if source.schema]
        if not spec_paths:
            return False
        if not commit.changed_paths.isdisjoint(self._files.get_watched_paths(dataset.layers)):
            return False
        try:
            if has_copied_columns(Snapshot(self._files, commit.id), dataset.layers):
                return False
            schemas = [self._get_schema(commit.id, path) for path in spec_paths]
            if schemas != [self._get_schema(commit.parents[0], path) for path in spec_paths]:
                return False
        except InputError:
            return False
        other_files = set(dataset.files).difference(*(schema.files for schema in schemas))
        return commit.changed_paths.isdisjoint(self._files.get_watched_paths(other_files))

    def _read_schema(self, commit_id: str, spec_path: Path) -> LinkedSchema:
        return read_linked_schema(Snapshot(self._files, commit_id), spec_path)
