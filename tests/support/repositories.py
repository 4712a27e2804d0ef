"""A git repository in a temporary directory, whose commits fall on successive days."""

import os
import subprocess
from datetime import date, timedelta

from tests.support.common import needs_program, write_files

needs_git = needs_program("git")


class ScratchRepository:
    def __init__(self, directory, initialise=True):
        self.directory = directory
        self.specs = directory / "specs"
        self.day = date(2025, 1, 1)
        if initialise:
            directory.mkdir(parents=True, exist_ok=True)
            self.git("init", "--initial-branch=main")

    def git(self, *arguments, author="Programmer A"):
        environment = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        for role in ("AUTHOR", "COMMITTER"):
            environment |= {
                f"GIT_{role}_NAME": author,
                f"GIT_{role}_EMAIL": "programmer@example.com",
                f"GIT_{role}_DATE": f"{self.day}T12:00:00+0000",
            }
        command = ["git", "-C", self.directory, "-c", "protocol.file.allow=always", *arguments]
        result = subprocess.run(command, env=environment, check=True, capture_output=True)
        return result.stdout.decode().strip()

    def run_commit_command(self, *arguments, author="Programmer A"):
        """Run a command that makes a commit, then advance the date by one day."""
        self.git(*arguments, author=author)
        self.day += timedelta(days=1)

    def commit(self, files=(), author="Programmer A"):
        """Commit `files`, by path relative to `specs`. A value of None deletes the file."""
        files = dict(files)
        write_files(self.specs, {name: text for name, text in files.items() if text is not None})
        for name in (name for name, text in files.items() if text is None):
            (self.specs / name).unlink()
        self.git("add", "--all")
        self.run_commit_command("commit", "--allow-empty", "--message=Work", author=author)

    def edit(self, name, old, new, author="Programmer A"):
        text = (self.specs / name).read_text(encoding="utf-8")
        assert old in text
        self.commit({name: text.replace(old, new)}, author)

    def merge(self, branch, author="Programmer A"):
        self.run_commit_command("merge", "--no-ff", "--no-edit", branch, author=author)
