"""Paths on another drive, and checkouts with CRLF line endings."""

import os
import shutil
from pathlib import PureWindowsPath

import pytest

from tests.support.common import DM, EXAMPLE, run_cli, write_files
from tests.support.repositories import ScratchRepository, needs_git
from yamaa_docs import load
from yamaa_docs.common.relative_paths import find_relative_path
from yamaa_docs.services.build import load_publication
from yamaa_docs.services.diff import compare_versions
from yamaa_docs.writers.registry import FORMATS


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        (r"c:\Study\raw\dm.csv", "../raw/dm.csv"),
        (r"C:\study\specs", "."),
        (r"D:\study\raw\dm.csv", None),
        (r"\\server\share\dm.csv", None),
    ],
)
def test_relative_paths_between_windows_drives(path, expected):
    assert find_relative_path(PureWindowsPath(path), PureWindowsPath(r"C:\study\specs")) == expected


@pytest.fixture
def other_drive(tmp_path, monkeypatch):
    """A directory for which `os.path.relpath` fails as `ntpath.relpath` does between drives."""
    directory, relpath = tmp_path / "drive-d", os.path.relpath

    def get_relative_path(path, start=os.curdir):
        if str(path).startswith(str(directory)) != str(start).startswith(str(directory)):
            raise ValueError("path is on mount 'D:', start on mount 'C:'")
        return relpath(path, start)

    monkeypatch.setattr(os.path, "relpath", get_relative_path)
    return directory


def test_an_input_on_another_drive_is_shown_by_name(tmp_path, other_drive):
    write_files(other_drive, {"base.yaml": DM})
    spec = 'yamaa: "1.0"\ntype: spec\nparent: ../drive-d/base.yaml\n'
    specs = write_files(tmp_path / "specs", {"dm.yaml": spec})
    (study,) = load(specs)
    assert study.datasets["DM"].inputs["RAW"].file.display_path == "raw.csv"
    assert run_cli("build", specs, "-o", tmp_path / "site").exit_code == 0


def test_diff_pairs_a_spec_on_another_drive(tmp_path, other_drive):
    write_files(other_drive, {"dm.yaml": DM, "dc.yaml": DM.replace("domain: DM", "domain: DC")})
    for name in ("dm", "dc"):
        project = f'yamaa: "1.0"\ntype: project\nsdtm: {{specs: [../drive-d/{name}.yaml]}}\n'
        write_files(tmp_path / name, {"project.yaml": project})
    (section,) = compare_versions(str(tmp_path / "dm"), str(tmp_path / "dc")).redline.sections
    assert [entry.change.headline for entry in section.entries] == ["Dataset DC: name changed"]


@needs_git
@pytest.mark.slow
def test_build_check_passes_on_an_autocrlf_clone(tmp_path, monkeypatch):
    monkeypatch.delenv("SOURCE_DATE_EPOCH", raising=False)
    repo, clone = ScratchRepository(tmp_path / "repo"), tmp_path / "clone"
    shutil.copytree(EXAMPLE, repo.specs)
    repo.commit()
    repo.edit("sdtm/dm/spec.yaml", "label: Age\n", "label: Years\n")
    options = ("--format", ",".join(FORMATS), "--no-examples")
    assert run_cli("build", repo.specs, "-o", repo.directory / "site", *options).exit_code == 0
    repo.commit()
    repo.git("clone", "--config=core.autocrlf=true", repo.directory, clone)
    for name in ("specs/sdtm/dm/spec.yaml", "site/markdown/dm.md"):
        assert b"\r\n" in (clone / name).read_bytes()
    lf, crlf = (load_publication(specs)[0].studies[0] for specs in (repo.specs, clone / "specs"))
    assert (crlf.build_info, crlf.revisions) == (lf.build_info, lf.revisions)
    result = run_cli("build", clone / "specs", "-o", clone / "site", "--check", *options)
    assert result.exit_code == 0, result.output
