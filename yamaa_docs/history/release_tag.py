"""The git tag that names the version of a whole study."""

from fnmatch import fnmatchcase
from itertools import dropwhile, takewhile

from ..model.study import Study
from .snapshots import RepositoryCache, RepositoryFiles, Snapshot


def find_release_tag(study: Study, pattern: str, repositories: RepositoryCache) -> str | None:
    """Return the tag that matches `pattern` and holds the files of `study` as they are now.

    Of consecutive tags that do, return the oldest, as the revision history does. Raise GitError.
    """
    if (files := repositories.find_repository(study.directory)) is None:
        return None
    commits, targets = files.repository.commits, files.repository.tags
    tags = [tag for tag in targets if targets[tag] in commits and fnmatchcase(tag, pattern)]
    tags.sort(key=lambda tag: -commits[targets[tag]].position)

    def is_current(tag: str) -> bool:
        return _has_same_files(study, files, targets[tag])

    current_tags = [*takewhile(is_current, dropwhile(lambda tag: not is_current(tag), tags[::-1]))]
    return current_tags[-1] if current_tags else None


def _has_same_files(study: Study, files: RepositoryFiles, commit_id: str) -> bool:
    for path in filter(files.get_git_path, study.files):
        blob = files.read_blob(commit_id, path)
        # A checkout may convert line endings.
        if blob is None or blob.content.splitlines() != path.read_bytes().splitlines():
            return False
    if study.project.file:
        return True
    # No file lists the specs, so a deleted spec changes none of `study.files`.
    tagged_paths = Snapshot(files, commit_id).find_yaml_files(study.directory, recursive=False)
    return all(path.exists() for path in tagged_paths)
