"""The revision history entries that describe the transitions in a dataset's timeline."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import NamedTuple

from ..common.email_addresses import strip_email_address
from ..common.text import format_count
from ..diff.changes import Change
from ..diff.compare import MovePredicate
from ..prose.tree import Prose, build_note, build_sentence
from .git import Commit
from .quoting import QuotePolicy
from .snapshots import RepositoryFiles
from .summary import summarize_changes
from .timeline import VersionTransition, compare_dataset_versions
from .versions import DatasetVersion

FIRST_READABLE_VERSION = "first version that can be read"
_SHALLOW_CLONE = "earlier revisions are not shown: this copy of the specs is a shallow clone"


class RevisionDescription(NamedTuple):
    """Rendered on each build, since what may be quoted depends on the current specs."""

    prefix: Prose = ()
    changes: Sequence[Change] = ()
    suffix: Prose = ()

    def __bool__(self) -> bool:
        return bool(self.prefix or self.changes)

    def render_prose(self, is_quotable: QuotePolicy) -> Prose:
        return self.prefix + summarize_changes(self.changes, is_quotable) + self.suffix


class HistoryEntry(NamedTuple):
    commit: Commit
    author: str
    description: RevisionDescription
    is_version: bool = True


class DatasetChangelog(NamedTuple):
    """The history of a dataset up to HEAD."""

    entries: list[HistoryEntry]
    head_version: DatasetVersion
    last_readable_version: DatasetVersion | None
    is_complete: bool
    """False if a shallow clone omits the first commits."""


def build_changelog(
    transitions: Sequence[VersionTransition], head_version: DatasetVersion, files: RepositoryFiles
) -> DatasetChangelog:
    """Describe `transitions`, oldest first. Consecutive unreadable versions share one entry."""
    entries: list[HistoryEntry] = []
    last_readable: VersionTransition | None = None
    unreadable: list[VersionTransition] = []
    for transition in transitions:
        if transition.after.is_unreadable:
            unreadable.append(transition)
            continue
        pending = [*unreadable, transition]
        was_absent = not pending[0].before.exists
        description = _describe_revision(transition, last_readable, was_absent, files)
        if unreadable:
            entries.append(_build_unreadable_entry(unreadable, files, bool(description)))
        if description:
            if transition.merged_commits:
                merge_note = build_note("merged by ", _join_author_names([transition.commit]))
                description = description._replace(suffix=merge_note)
            authors = _format_authors(pending, files)
            entries.append(HistoryEntry(transition.commit, authors, description))
        if transition.after.exists:
            last_readable = transition
        unreadable = []
    if unreadable:
        entries.append(_build_unreadable_entry(unreadable, files, has_next_entry=True))
    is_complete = not any(_is_shallow_boundary(transition, files) for transition in transitions)
    last_readable_version = last_readable.after if last_readable else None
    return DatasetChangelog(entries, head_version, last_readable_version, is_complete)


def describe_transition(
    old: DatasetVersion, new: DatasetVersion, is_restored: bool, has_moved: MovePredicate
) -> RevisionDescription:
    """Describe the changes from `old` to `new`. The result is falsy if there is nothing to say."""
    changes = compare_dataset_versions(old, new, has_moved)
    if not is_restored:
        return RevisionDescription(changes=changes)
    if changes:
        return RevisionDescription(build_sentence("dataset restored"), changes)
    return RevisionDescription(build_sentence("dataset restored as it was"))


def _describe_revision(
    transition: VersionTransition,
    last_readable: VersionTransition | None,
    was_absent: bool,
    files: RepositoryFiles,
) -> RevisionDescription:
    if (dataset := transition.after.dataset) is None:
        if transition.before.exists:
            return RevisionDescription(build_sentence("dataset removed"))
        return RevisionDescription()
    if _is_shallow_boundary(transition, files):
        return RevisionDescription(build_sentence(_SHALLOW_CLONE))
    if last_readable is None:
        subject = FIRST_READABLE_VERSION if transition.before.exists else "initial version"
        variable_count = format_count(len(dataset.output.columns), "variable")
        return RevisionDescription(build_sentence(t"{subject}, with {variable_count}"))
    has_moved = partial(files.has_moved, last_readable.commit.id, transition.commit.id)
    return describe_transition(last_readable.after, transition.after, was_absent, has_moved)


def _build_unreadable_entry(
    transitions: list[VersionTransition], files: RepositoryFiles, has_next_entry: bool
) -> HistoryEntry:
    first_commit, last_commit = transitions[0].commit, transitions[-1].commit
    subject = "this revision"
    if len(transitions) > 1:
        subject = format_count(len(transitions), "revision")
        if first_commit.date != last_commit.date:
            subject += f", up to {last_commit.date},"
    prose = build_sentence(
        t"{subject} cannot be read: the spec, or a file that it uses, had an error"
    )
    if _is_shallow_boundary(transitions[0], files):
        prose = build_sentence(_SHALLOW_CLONE) + prose
    if has_next_entry:
        prose += build_note("any change that lasted is counted in the next row")
    else:
        prose += build_note("once that was mended, the meaning was the same as before")
    authors = _format_authors(transitions, files)
    return HistoryEntry(first_commit, authors, RevisionDescription(prose), is_version=False)


def _is_shallow_boundary(transition: VersionTransition, files: RepositoryFiles) -> bool:
    return transition.after.exists and files.repository.is_shallow_boundary(transition.commit)


def _format_authors(transitions: list[VersionTransition], files: RepositoryFiles) -> str:
    """Name the authors, except of a shallow boundary commit, which appears to add every file."""
    return _join_author_names(
        commit
        for transition in transitions
        if not _is_shallow_boundary(transition, files)
        for commit in transition.merged_commits or [transition.commit]
    )


def _join_author_names(commits: Iterable[Commit]) -> str:
    """Join the distinct author names. A name that is an e-mail address loses its domain."""
    return ", ".join(dict.fromkeys(strip_email_address(commit.author) for commit in commits))
