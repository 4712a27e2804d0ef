"""Shared test helpers: the public corpus, small studies on disk, and the command line."""

import os
import shutil
from pathlib import Path
from textwrap import dedent

import pytest
from click.testing import CliRunner

from yamaa_docs.cli.main import main

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "specs"
SHARED = Path(os.environ.get("YAMAA_DOCS_SHARED", ROOT.parent / "shared"))
CORPUS = SHARED / "corpus"
BENCHMARKS = CORPUS / "benchmarks"
PILOT3 = CORPUS / "studies" / "pilot3"

needs_shared = pytest.mark.skipif(
    not CORPUS.is_dir(), reason="the public corpus is not in ../shared"
)


def needs_program(*names):
    """Return a marker that skips unless one of `names` is on PATH. conftest.py reads `program`."""
    is_installed = any(map(shutil.which, names))
    return pytest.mark.skipif(
        not is_installed, reason=f"{names[0]} is not installed", program=names[0]
    )


def import_engine():
    return pytest.importorskip("yamaa", reason="the yamaa engine is not installed")


DM = """\
yamaa: "1.0"
type: spec
domain: DM
keys: [USUBJID]
input:
  RAW: raw.csv
output:
  path: dm.csv
  columns: [USUBJID, AGE]
columns:
  - name: USUBJID
    type: str
    label: Unique Subject Identifier
    derivation: RAW.SUBJECT
  - name: AGE
    type: int
    label: Age
    derivation: RAW.AGE
"""


def write_files(directory, files):
    """Write `files`, a mapping of relative path to text or bytes, and return `directory`."""
    for name, content in files.items():
        path = Path(directory, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else dedent(content).encode())
    return Path(directory)


def run_cli(*arguments):
    """Run the command. The result has `exit_code`, `output`, `stdout` and `stderr`."""
    return CliRunner().invoke(
        main, [str(argument) for argument in arguments], catch_exceptions=False
    )
