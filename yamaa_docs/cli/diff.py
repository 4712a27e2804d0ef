"""`yamaa-docs diff`."""

from pathlib import Path

import click

from ..common.atomic_write import write_atomically
from ..common.problems import Location, format_path, make_input_error
from ..writers.redline.registry import REDLINE_WRITERS
from . import print_message, print_problems
lazy from ..services.build import disable_gc
lazy from ..services.diff import compare_versions
lazy from ..writers.redline.signatures import is_redline
lazy from ..writers.redline.text import render_redline_ansi

_EXTENSIONS = ", ".join(REDLINE_WRITERS)


@click.command("diff")
@click.argument("old")
@click.argument("new")
@click.option(
    "--path", metavar="PATH", type=Path, help="Where the specs are in a revision.  [default: specs]"
)
@click.option("-o", "--out", metavar="FILE", type=Path, help=f"Write a redline: {_EXTENSIONS}.")
@click.option("--examples", is_flag=True, help="Show inputs on which a changed rule differs.")
def run_diff(old: str, new: str, path: Path | None, out: Path | None, examples: bool) -> None:
    """Report what changed in meaning.

    OLD and NEW are each a spec, a project file, a directory, a git revision, a define.xml or a
    Pinnacle 21 workbook.
    """
    if out and out.suffix.lower() not in REDLINE_WRITERS:
        raise click.BadParameter(
            f"the file extension must be one of {_EXTENSIONS}", param_hint="-o"
        )
    with disable_gc():
        redline, warnings = compare_versions(old, new, path, examples)
        print_problems(warnings)
        if out is None:
            click.echo(render_redline_ansi(redline))
            return
        content = REDLINE_WRITERS[out.suffix.lower()](redline)
    try:
        _check_replaceable(out)
        out.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(out, content)
    except OSError as error:
        fix = "close it if it is open, or choose another file with -o"
        raise make_input_error(
            f"cannot be written: {error.strerror}; {fix}", Location(out)
        ) from None
    print_message(f"{redline.summary} Wrote {format_path(out)}.")


def _check_replaceable(path: Path) -> None:
    """Raise InputError if `path` holds anything but an earlier redline. Raise OSError."""
    content = path.read_bytes() if path.exists() else b""
    if content and not is_redline(content):
        message = (
            "this is not a redline as `diff` wrote it, so it is not overwritten; "
            "move it, or choose another file with -o"
        )
        raise make_input_error(message, Location(path))
