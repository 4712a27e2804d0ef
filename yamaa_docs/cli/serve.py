"""`yamaa-docs serve`."""

import threading
import time
from contextlib import suppress
from pathlib import Path

import click

from ..common.problems import InputError
from ..common.text import format_count
from . import EXAMPLES_OPTION, PATH_ARGUMENT, print_message, print_problems
lazy from ..preview.documents import PreviewDocuments, PreviewState
lazy from ..preview.server import PreviewServer
lazy from ..preview.watching import watch_documents
lazy from ..services.build import disable_gc

_DEFAULT_PORT = 8000


@click.command("serve")
@PATH_ARGUMENT
@click.option(
    "-p",
    "--port",
    type=click.IntRange(0, 65535),
    metavar="PORT",
    help=f"[default: {_DEFAULT_PORT}, or a free one]",
)
@click.option(
    "--with-data/--without-data",
    default=None,
    help="Show input and output records. They may be patient data.",
)
@EXAMPLES_OPTION
@click.option("--open", "open_browser", is_flag=True, help="Open the preview in the browser.")
def run_serve(
    path: Path, port: int | None, with_data: bool | None, examples: bool | None, open_browser: bool
) -> None:
    """Preview the site, and reload it on every save.

    PATH is a spec, a project file or a directory; the default is `specs`. Nothing is written.
    """
    documents = PreviewDocuments(path, with_data, examples)
    if not path.exists():
        raise InputError(documents.state.problems)
    with _create_server(documents, port) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        print_problems(documents.state.problems)
        print_message(f"Serving {server.url} (Ctrl+C stops it).")
        _print_notes(documents.state)
        if open_browser:
            click.launch(server.url)
        with suppress(KeyboardInterrupt), disable_gc():
            for state in watch_documents(documents):
                _print_state(state)
        server.shutdown()


def _create_server(documents: PreviewDocuments, port: int | None) -> PreviewServer:
    if port is None:
        with suppress(OSError):
            return PreviewServer(documents, _DEFAULT_PORT)
    try:
        return PreviewServer(documents, port or 0)
    except OSError as error:
        message = f"port {port} cannot be used: {error.strerror}; choose another with --port"
        raise click.ClickException(message) from None


def _print_notes(state: PreviewState) -> None:
    for note in state.notes:
        print_message(note)


def _print_state(state: PreviewState) -> None:
    print_problems(state.problems)
    _print_notes(state)
    outcome = "Reloaded."
    if state.errors:
        errors = format_count(len(state.errors), "error")
        outcome = f"Build failed with {errors}; watching for changes."
    print_message(f"{time.strftime('%H:%M:%S')} {outcome}")
