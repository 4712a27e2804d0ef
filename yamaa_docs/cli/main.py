"""The `yamaa-docs` command. Each subcommand has a module, which imports its services lazily."""

import io
import sys
from typing import Any

import click

from ..common.problems import InputError
from ..common.version import VERSION
from . import build, check, diff, explain, print_problems, review, serve


class _CommandGroup(click.Group):
    """Lists subcommands in registration order, and turns an InputError into exit status 1."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            print_problems(error.problems)
            ctx.exit(1)


@click.group(
    cls=_CommandGroup,
    commands=[
        build.run_build,
        check.run_check,
        explain.run_explain,
        diff.run_diff,
        review.command,
        serve.run_serve,
    ],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(VERSION, prog_name="yamaa-docs", message="%(prog)s %(version)s")
def main() -> None:
    """Plain-language mapping sheets and Define-XML from yamaa specifications."""
    for stream in (sys.stdout, sys.stderr):
        # The encoding of a Windows pipe cannot represent every label.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
