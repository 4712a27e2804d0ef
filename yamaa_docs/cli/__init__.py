"""The options and output functions that the subcommands share."""

from collections.abc import Iterable
from pathlib import Path

import click

from ..common.control_characters import escape_control_characters
from ..common.problems import Problem

PATH_ARGUMENT = click.argument("path", default="specs", type=click.Path(path_type=Path))
STRICT_OPTION = click.option("--strict/--no-strict", default=None, help="Fail on a warning.")
EXAMPLES_OPTION = click.option(
    "--examples/--no-examples", default=None, help="Show worked examples, computed by the engine."
)


def print_message(text: str, err: bool = False) -> None:
    """Print `text` with control characters escaped, so that a spec cannot control the terminal."""
    click.echo(escape_control_characters(text), err=err)


def print_problems(problems: Iterable[Problem]) -> None:
    for problem in problems:
        print_message(str(problem), err=True)
