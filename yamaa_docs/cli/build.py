"""`yamaa-docs build`."""

import os
import sys
from pathlib import Path

import click

from ..common.problems import format_choice_hint, format_path, get_errors
from ..common.text import format_count
from ..writers.registry import DEFAULT_FORMATS, FORMATS
from . import EXAMPLES_OPTION, PATH_ARGUMENT, STRICT_OPTION, print_message, print_problems
lazy from ..services.build import BuildResult, build

_STAGE_LABELS = frozendict(
    read="Reading the specs",
    examples="Computing the examples",
    dependencies="Tracing the dependencies",
    sheets="Describing the rules",
    write="Writing the files",
)


def _parse_formats(
    context: click.Context, parameter: click.Parameter, values: tuple[str, ...]
) -> list[str] | None:
    names = [*value.lower().replace(",", " ").split() for value in values]
    for name in names:
        if name not in FORMATS:
            raise click.BadParameter(f"{name} is not a format{format_choice_hint(name, FORMATS)}")
    return names or None


@click.command("build")
@PATH_ARGUMENT
@click.option(
    "-o", "--out", metavar="DIR", type=Path, help="The output directory.  [default: site]"
)
@click.option(
    "--format",
    "formats",
    metavar="LIST",
    multiple=True,
    callback=_parse_formats,
    help=f"Any of {', '.join(FORMATS)}.  [default: {','.join(DEFAULT_FORMATS)}]",
)
@STRICT_OPTION
@click.option("--check", is_flag=True, help="Write nothing; fail if the output is stale.")
@click.option("--keep-going", is_flag=True, help="Build the studies that have no error.")
@click.option(
    "--with-data/--without-data",
    default=None,
    help="Show input and output records on the site. They may be patient data.",
)
@EXAMPLES_OPTION
def run_build(
    path: Path,
    out: Path | None,
    formats: list[str] | None,
    strict: bool | None,
    check: bool,
    keep_going: bool,
    with_data: bool | None,
    examples: bool | None,
) -> None:
    """Write the documents.

    PATH is a spec, a project file or a directory; the default is `specs`.
    """
    try:
        result = build(
            path,
            out,
            formats,
            strict=strict,
            check=check,
            keep_going=keep_going,
            with_data=with_data,
            examples=examples,
            parallel=os.process_cpu_count() != 1,
            on_stage=_show_stage,
        )
    finally:
        _show_progress("")
    print_problems(result.problems)
    if check:
        _print_stale_files(result)
    else:
        _print_summary(result)
    if (check and result.stale) or get_errors(result.problems):
        sys.exit(1)


def _print_stale_files(result: BuildResult) -> None:
    if not result.stale:
        print_message(f"{format_path(result.folder)} is up to date.")
        return
    for file in result.stale:
        print_message(f"stale: {format_path(file)}")
    print_message("Run the build again to refresh them.")


def _print_summary(result: BuildResult) -> None:
    datasets = format_count(sum(len(study.datasets) for study in result.studies), "dataset")
    files = format_count(len(result.files), "file")
    print_message(f"Documented {datasets} in {files} under {format_path(result.folder)}.")
    for note in result.notes:
        print_message(note)


def _show_stage(stage: str) -> None:
    _show_progress(_STAGE_LABELS.get(stage, f"Rendering {stage}") + "...")


def _show_progress(text: str) -> None:
    if sys.stderr.isatty():
        click.echo(f"\r{text:<30}\r", err=True, nl=False)
