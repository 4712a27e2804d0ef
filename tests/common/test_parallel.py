"""Forked execution. The pytest process may have threads, so each test starts a new process."""

import shutil
import subprocess
import sys
from textwrap import dedent

import pytest

from tests.support.common import DM, EXAMPLE, write_files
from tests.support.repositories import ScratchRepository, needs_git

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux builds fork")

PRELUDE = """
import os, sys, threading, time
import yamaa_docs
from yamaa_docs.common.parallel import run_all_in_forked_process, run_in_forked_process

os.register_at_fork(after_in_parent=lambda: print("forked"))
def start_thread():
    threading.Thread(target=threading.Event().wait, daemon=True).start()
"""


def run_script(code, *arguments):
    command = [sys.executable, "-c", PRELUDE + dedent(code), *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.split()


def read_files(directory):
    return {
        file.relative_to(directory): file.read_bytes()
        for file in directory.rglob("*")
        if file.is_file()
    }


@needs_git
@pytest.mark.slow
def test_parallel_build_matches_serial_build(tmp_path):
    repo = ScratchRepository(tmp_path / "study")
    shutil.copytree(EXAMPLE, repo.specs)
    repo.commit()
    for spec in sorted(repo.specs.glob("*/*/spec.yaml")):
        repo.edit(spec.relative_to(repo.specs), "label: ", "label: A ")
    build = "yamaa_docs.build(*sys.argv[1:], examples=False, parallel=True)"
    assert run_script(build, repo.specs, tmp_path / "two") == ["forked"] * 3
    assert run_script(f"start_thread(); {build}", repo.specs, tmp_path / "one") == []
    assert (
        run_script(
            "yamaa_docs.build(*sys.argv[1:], examples=False)", repo.specs, tmp_path / "default"
        )
        == []
    )
    assert read_files(tmp_path / "default") == read_files(tmp_path / "one")
    assert read_files(tmp_path / "two") == read_files(tmp_path / "one")


@pytest.mark.slow
def test_sections_rendered_by_two_processes_match_serial_build(tmp_path):
    build = """
        parallel = sys.argv[3] == "parallel"
        result = yamaa_docs.build(*sys.argv[1:3], ["define", "p21"], parallel=parallel)
        print(result.notes)
    """
    shutil.copytree(EXAMPLE, specs := tmp_path / "specs")
    for spec in specs.glob("*/*/spec.yaml"):
        spec.write_text(spec.read_text().replace("core: Req", "core: Never"))
    serial_output = run_script(build, specs, tmp_path / "one", "serial")
    assert "gaps;" in serial_output
    assert run_script(build, specs, tmp_path / "two", "parallel") == ["forked", *serial_output]
    assert read_files(tmp_path / "two") == read_files(tmp_path / "one")


@pytest.mark.slow
def test_studies_divided_between_processes_match_serial_build(tmp_path):
    specs = write_files(tmp_path / "specs", {f"study{index}/dm.yaml": DM for index in range(3)})
    build = "yamaa_docs.build(*sys.argv[1:3], parallel=sys.argv[3] == 'parallel')"
    assert run_script(build, specs, tmp_path / "one", "serial") == []
    assert run_script(build, specs, tmp_path / "two", "parallel") == ["forked"] * 3
    assert len(list((tmp_path / "two").glob("*/mapping-spec.xlsx"))) == 3
    assert read_files(tmp_path / "two") == read_files(tmp_path / "one")


@pytest.mark.slow
def test_large_model_is_not_forked(tmp_path):
    build = """
        import yamaa_docs.services.rendering
        yamaa_docs.services.rendering._MAX_FORKED_RULES = 1
        yamaa_docs.build(*sys.argv[1:], parallel=True)
    """
    specs = write_files(tmp_path / "specs", {"dm.yaml": DM})
    assert run_script(build, specs, tmp_path / "site") == []
    assert (tmp_path / "site" / "mapping-spec.xlsx").is_file()


def test_unread_result_does_not_block_the_next_job():
    script = """
        with run_all_in_forked_process([lambda: "x" * 10**6, os.getpid]) as (first, second):
            print(second() != os.getpid(), len(first()))
    """
    assert run_script(script) == ["forked", "True", "1000000"]


def test_job_runs_in_child_process():
    code = """
        with run_in_forked_process(os.getpid) as wait_for_result:
            print(wait_for_result() != os.getpid())
    """
    assert run_script(code) == ["forked", "True"]


def test_child_exception_is_raised_in_parent():
    code = """
        try:
            with run_in_forked_process(lambda: 1 / 0) as wait_for_result:
                wait_for_result()
        except ZeroDivisionError:
            print("raised")
    """
    assert run_script(code) == ["forked", "raised"]


def test_child_is_killed_on_parent_exception():
    code = """
        try:
            with run_in_forked_process(lambda: time.sleep(600)):
                raise KeyError
        except KeyError:
            print(len(open(f"/proc/self/task/{os.getpid()}/children").read().split()))
    """
    assert run_script(code) == ["forked", "0"]


def test_failed_job_runs_once_and_keeps_its_problems():
    code = """
        from pathlib import Path
        from yamaa_docs.common.problems import Location, make_input_error
        def fail():
            os.write(2, b"running ")
            raise make_input_error("invalid", Location(Path("a.yaml"), 3))
        try:
            with run_in_forked_process(fail) as wait_for_result:
                wait_for_result()
        except yamaa_docs.InputError as error:
            print(error, error.problems[0].at.line, "in fail" in error.__notes__[0])
    """
    output = run_script("os.dup2(1, 2)\n" + dedent(code))
    assert output.count("running") == 1
    assert output[-4:] == ["a.yaml:3:1:", "invalid", "3", "True"]


@pytest.mark.parametrize(
    ("statement", "expected"),
    [("os._exit(1)", "exited without a result"), ("raise KeyError(lambda: 0)", "KeyError")],
    ids=["child exits", "unpicklable exception"],
)
def test_untransferable_failure_raises_runtime_error(statement, expected):
    code = f"""
        def fail():
            {statement}
        try:
            with run_in_forked_process(fail) as wait_for_result:
                wait_for_result()
        except RuntimeError as error:
            print(error)
    """
    assert expected in " ".join(run_script(code))
