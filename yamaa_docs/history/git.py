"""Read-only access to a git repository, with a process count independent of the spec count."""

import heapq
import os
import posixpath
import re
import subprocess
import weakref
from contextlib import ExitStack, suppress
from functools import cached_property
from pathlib import Path
from typing import IO, NamedTuple, NoReturn

# Inside a git hook these would point every command at the hook's own repository.
_REPOSITORY_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")
_COMMIT_FORMAT = "--format=%P%x00%aN%x00%ad%x00%ct"
_OBJECT_HEADER = re.compile(rb"([0-9a-f]+) (blob|tree|commit|tag) (\d+)\n")
_BROKEN_SYMLINK_HEADER = re.compile(rb"(?:symlink|dangling|loop|notdir) (\d+)\n")
_PATH_IN_COMMIT = re.compile(r"([0-9a-f]{40,64}):(.*)")
DIRECTORY_MODE, _SYMLINK_MODE, SUBMODULE_MODE = "40000", "120000", "160000"
_MAX_SYMLINK_DEPTH = 40
_REPAIR_ADVICE = "check the repository with `git fsck`, or make a complete clone of it"
_DIFF_TREE_RECORD = re.compile(rb"([0-9a-f]{40,64})\0|([A-Z])\0([^\0]*)\0")


class GitError(Exception):
    """git is not installed, refuses the repository or lacks an object. The message has a fix."""


class Commit(NamedTuple):
    id: str
    parents: tuple[str, ...]
    author: str
    date: str
    """The author date, in the author's time zone."""
    timestamp: int
    """The committer time, in Unix seconds."""
    position: int
    """The index in topological order, newest first; always below that of its parents."""
    changed_paths: frozenset[str]
    """The paths that differ from its first parent."""
    removed_paths: tuple[str, ...]

    @property
    def first_parent(self) -> str | None:
        return self.parents[0] if self.parents else None

    @property
    def is_merge(self) -> bool:
        return len(self.parents) > 1


type TreeEntries = dict[str, tuple[str, str]]
"""The mode and object id of each entry of a directory, by name."""

type CommitCache = dict[Path, tuple[bytes, dict[str, Commit]]]
"""By repository root, the output of `rev-list` and the commits parsed from it."""


class GitObject(NamedTuple):
    id: str
    kind: str
    content: bytes


class GitRepository:
    """A repository whose methods and properties raise GitError if git fails."""

    def __init__(self, root: Path, commit_cache: CommitCache) -> None:
        self.root = root
        self._commit_cache = commit_cache
        self._renames: dict[tuple[str, str], dict[str, str]] = {}
        self._is_boundary_by_id: dict[str, bool] = {}
        self._exit_stack = ExitStack()
        weakref.finalize(self, self._exit_stack.close)

    def close(self) -> None:
        """End the `cat-file` process. The next request starts it again."""
        self._exit_stack.close()
        vars(self).pop("_batch_pipes", None)

    @cached_property
    def head(self) -> str | None:
        """The id of HEAD, or None before the first commit."""
        if (commit_id := self.resolve_commit("HEAD")) is None:
            # This fails if HEAD or its branch is damaged, and succeeds on a branch with no commit.
            _run_git(self.root, "rev-list", "--all", "--max-count=1")
        return commit_id

    def resolve_commit(self, revision: str) -> str | None:
        # Sent on stdin, so that a `revision` that starts with a dash is not parsed as an option.
        if (target := self.read_object(revision)) is None:
            return None
        commit = self.read_object(f"{target.id}^{{commit}}")
        return commit.id if commit else None

    def read_object(self, object_name: str) -> GitObject | None:
        """Return the object, or None if `object_name` names none.

        Raise GitError if a commit refers to the object and the repository lacks it.
        """
        git_object = self._request_object(object_name)
        if git_object is None and (path_in_commit := _PATH_IN_COMMIT.fullmatch(object_name)):
            self._verify_path_objects(path_in_commit[1], path_in_commit[2])
        return git_object

    def list_tree(self, object_name: str) -> TreeEntries | None:
        """Return the entries of the tree `object_name`, or None if it is not a tree."""
        tree = self.read_object(object_name)
        return _parse_tree(tree) if tree and tree.kind == "tree" else None

    def _request_object(self, object_name: str) -> GitObject | None:
        if "\n" in object_name:
            return None
        requests, responses = self._batch_pipes
        try:
            requests.write(os.fsencode(object_name) + b"\n")
            requests.flush()
            header = responses.readline()
        except OSError:
            header = b""
        if not header:
            self._raise_batch_error(object_name)
        if match := _OBJECT_HEADER.fullmatch(header):
            object_id, kind, size = match.groups()
            content = responses.read(int(size) + 1)
            if len(content) <= int(size):
                self._raise_batch_error(object_name)
            return GitObject(object_id.decode(), kind.decode(), content[:-1])
        if match := _BROKEN_SYMLINK_HEADER.fullmatch(header):
            responses.read(int(match[1]) + 1)
        return None

    def _raise_batch_error(self, object_name: str) -> NoReturn:
        """Raise GitError after `cat-file` has exited. Repeat the request to capture its stderr."""
        self.close()
        message = f"git cannot look up {object_name}"
        arguments = "cat-file", "--batch", "--follow-symlinks"
        _run_git(self.root, *arguments, stdin_text=f"{object_name}\n", error_prefix=message)
        raise GitError(f"{message}; {_REPAIR_ADVICE}")

    def _verify_path_objects(self, commit_id: str, path: str, symlink_depth: int = 0) -> None:
        """Read each object on `path` by id: git reports absent paths and lost objects alike."""
        commit = self._require_object(commit_id)
        current = self._require_object(commit.content.split(maxsplit=2)[1].decode())
        components = path.split("/")
        for index, component in enumerate(components):
            if current.kind != "tree" or (entry := _parse_tree(current).get(component)) is None:
                return
            mode, object_id = entry
            if mode == SUBMODULE_MODE:
                return
            current = self._require_object(object_id)
            if mode == _SYMLINK_MODE and symlink_depth < _MAX_SYMLINK_DEPTH:
                target = posixpath.join(
                    *components[:index], os.fsdecode(current.content), *components[index + 1 :]
                )
                self._verify_path_objects(commit_id, posixpath.normpath(target), symlink_depth + 1)
                return

    def _require_object(self, object_id: str) -> GitObject:
        if (git_object := self._request_object(object_id)) is None:
            raise GitError(f"git object {object_id} is missing or corrupt; {_REPAIR_ADVICE}")
        return git_object

    @cached_property
    def commits(self) -> dict[str, Commit]:
        """HEAD and its ancestors by id, newest first."""
        if self.head is None:
            return {}
        options = ("--topo-order", "--encoding=UTF-8", "--date=short")
        output = _run_git(self.root, "rev-list", *options, _COMMIT_FORMAT, self.head, "--")
        cached_output, commits = self._commit_cache.get(self.root, (None, {}))
        if cached_output != output:
            commits = _parse_commits(self.root, output)
            self._commit_cache[self.root] = output, commits
        return commits

    def find_renames(self, old_id: str, new_id: str) -> dict[str, str]:
        """Return the old path, by new path, of each file that git detects as renamed."""
        if (old_id, new_id) not in self._renames:
            options = ("-r", "-z", "-M", "--name-status", "--diff-filter=R")
            fields = os.fsdecode(_run_git(self.root, "diff-tree", *options, old_id, new_id)).split(
                "\0"
            )
            self._renames[old_id, new_id] = dict(zip(fields[2::3], fields[1::3], strict=True))
        return self._renames[old_id, new_id]

    @cached_property
    def tracked_paths(self) -> list[str]:
        """Every path in HEAD."""
        output = _run_git(self.root, "ls-tree", "-r", "-z", "--name-only", self.head or "HEAD")
        return os.fsdecode(output).split("\0")[:-1]

    @cached_property
    def tags(self) -> dict[str, str]:
        """The id of each tag's target, by tag name."""
        format_option = "--format=%(refname:strip=2) %(objectname) %(*objectname)"
        output = _run_git(
            self.root, "for-each-ref", "--sort=version:refname", format_option, "refs/tags"
        )
        tags = (line.split() for line in output.splitlines())
        return {tag[0].decode(errors="replace"): tag[-1].decode() for tag in tags}

    def read_references(self) -> bytes:
        """Return the current ids and names of HEAD and all tags, without caching them."""
        return _run_git(self.root, "show-ref", "--head", "--tags")

    def get_commit_timestamp(self, commit_id: str) -> int:
        """Return the committer time of `commit_id`, which need not be an ancestor of HEAD."""
        output = _run_git(self.root, "rev-list", "--max-count=1", "--timestamp", commit_id, "--")
        return int(output.split()[0])

    def is_shallow_boundary(self, commit: Commit) -> bool:
        """Return whether `commit` has parents that a shallow clone omits."""
        if commit.parents:
            return False
        if commit.id not in self._is_boundary_by_id:
            commit_object = self.read_object(commit.id)
            header = commit_object.content.partition(b"\n\n")[0] if commit_object else b""
            self._is_boundary_by_id[commit.id] = b"\nparent " in header
        return self._is_boundary_by_id[commit.id]

    @cached_property
    def _batch_pipes(self) -> tuple[IO[bytes], IO[bytes]]:
        process = _start_git(
            self.root, "cat-file", "--batch", "--follow-symlinks", stderr=subprocess.DEVNULL
        )
        self._exit_stack.enter_context(suppress(OSError))
        self._exit_stack.enter_context(process)
        assert process.stdin and process.stdout
        return process.stdin, process.stdout


def _parse_tree(tree: GitObject) -> TreeEntries:
    entry = re.compile(rb"(\d+) ([^\0]+)\0(.{%d})" % (len(tree.id) // 2), re.DOTALL)
    return {
        os.fsdecode(path): (mode.decode(), raw_id.hex())
        for mode, path, raw_id in entry.findall(tree.content)
    }


def _parse_commits(root: Path, rev_list_output: bytes) -> dict[str, Commit]:
    """Parse the output of `rev-list`, and add the paths that each commit changed."""
    lines = rev_list_output.decode(errors="replace").split("\n")
    fields_by_id = {
        header.split()[1]: line.split("\0")
        for header, line in zip(lines[::2], lines[1::2], strict=False)
    }
    statuses_by_id = _read_path_statuses(
        root, {commit_id: fields[0].split() for commit_id, fields in fields_by_id.items()}
    )
    commits: dict[str, Commit] = {}
    for commit_id, (parents, author, date, timestamp) in fields_by_id.items():
        statuses = statuses_by_id.get(commit_id, {})
        commits[commit_id] = Commit(
            id=commit_id,
            parents=tuple(parents.split()),
            author=author,
            date=date,
            timestamp=int(timestamp or 0),
            position=len(commits),
            changed_paths=frozenset(statuses),
            removed_paths=tuple(path for path, status in statuses.items() if status == b"D"),
        )
    return commits


def _read_path_statuses(
    root: Path, parents_by_id: dict[str, list[str]]
) -> dict[str, dict[str, bytes]]:
    """Return, by commit id, the status letter of each path that differs from the first parent."""
    requests = "".join(
        " ".join((commit_id, *parents[:1])) + "\n" for commit_id, parents in parents_by_id.items()
    )
    options = ("--stdin", "--root", "-r", "-z", "--name-status", "--no-renames")
    output = _run_git(root, "diff-tree", *options, stdin_text=requests)
    statuses_by_id: dict[str, dict[str, bytes]] = {}
    statuses: dict[str, bytes] = {}
    for commit_id, status, path in _DIFF_TREE_RECORD.findall(output):
        if commit_id:
            statuses = statuses_by_id[commit_id.decode()] = {}
        else:
            statuses[os.fsdecode(path)] = status
    return statuses_by_id


def _run_git(
    root: Path, *arguments: str, stdin_text: str = "", error_prefix: str = "git failed"
) -> bytes:
    with _start_git(root, *arguments) as process:
        output, stderr = process.communicate(os.fsencode(stdin_text))
    if process.returncode:
        reason = stderr.decode(errors="replace").strip().partition("\n")[0]
        advice = _REPAIR_ADVICE
        if b"safe.directory" in stderr:
            command = f'git config --global --add safe.directory "{root.as_posix()}"'
            advice = f"if you trust its owner, run `{command}`"
        raise GitError(f"{error_prefix}: {reason.removeprefix('fatal: ')}; {advice}")
    return output


def _start_git(
    root: Path, *arguments: str, stderr: int = subprocess.PIPE
) -> subprocess.Popen[bytes]:
    environment = {
        key: value for key, value in os.environ.items() if key not in _REPOSITORY_VARIABLES
    }
    try:
        return subprocess.Popen(
            ["git", "-C", str(root), *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=stderr,
            env=environment,
        )
    except OSError:
        raise GitError("git is not installed, or is not on the PATH; install it") from None


def find_merged_commits(merge: Commit, commits: dict[str, Commit]) -> dict[str, Commit]:
    """Return the ancestors of `merge` that its first parent lacks, newest first.

    The search stops at the merge base, so its cost does not grow with the whole history.
    """
    is_in_first_parent = dict.fromkeys(merge.parents, False) | {merge.parents[0]: True}
    queue = sorted((commits[commit_id].position, commit_id) for commit_id in is_in_first_parent)
    merged_commits = {}
    while not all(is_in_first_parent[commit_id] for _, commit_id in queue):
        commit = commits[heapq.heappop(queue)[1]]
        if not is_in_first_parent[commit.id]:
            merged_commits[commit.id] = commit
        for parent_id in commit.parents:
            if parent_id not in is_in_first_parent:
                heapq.heappush(queue, (commits[parent_id].position, parent_id))
                is_in_first_parent[parent_id] = False
            is_in_first_parent[parent_id] |= is_in_first_parent[commit.id]
    return merged_commits
