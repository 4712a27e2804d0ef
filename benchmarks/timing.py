"""Measurement of the time and memory of whole processes. Linux only."""

import os
import re
import resource
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import median

SHARED = Path(os.environ.get("YAMAA_DOCS_SHARED", Path(__file__).parents[2] / "shared"))
CLI_COMMAND = (sys.executable, "-m", "yamaa_docs")
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
Command = Sequence[str | Path]


class Benchmark:
    def __init__(self, scratch_directory: Path, seed: int, repeat: int) -> None:
        self.scratch_directory = scratch_directory
        self.output_directory = scratch_directory / "site"
        self._seed = seed
        self._repeat = repeat

    def generate_study(self, name: str, *options: str) -> Path:
        generator_script = SHARED / "tools" / "make_study.py"
        directory = self.scratch_directory / name
        subprocess.run(
            [sys.executable, generator_script, directory, f"--seed={self._seed}", *options],
            check=True,
        )
        return directory

    def time_process(
        self, command: Command, cwd: Path, reset_state: Callable[[], object] = list
    ) -> float:
        """Return the median seconds of `command`, deleting the output before each run."""
        durations = []
        for _ in range(self._repeat):
            shutil.rmtree(self.output_directory, ignore_errors=True)
            reset_state()
            start = time.perf_counter()
            subprocess.run(command, cwd=cwd, check=True, **QUIET)
            durations.append(time.perf_counter() - start)
        return median(durations)

    def measure_cpu(self, cwd: Path, *arguments: str) -> float:
        """Return the median CPU seconds of a command that prints no error."""
        durations = []
        for _ in range(self._repeat):
            start = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
            process = subprocess.run((*CLI_COMMAND, *arguments), cwd=cwd, capture_output=True)
            durations.append(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - start)
            if b"Checked" not in process.stdout:
                raise RuntimeError(process.stderr.decode())
        return median(durations)

    def measure_memory(self, path: Path, *options: str) -> float:
        """Return the peak memory in MB of all build processes, counting shared pages once."""
        shutil.rmtree(self.output_directory, ignore_errors=True)
        peak = 0
        with subprocess.Popen(
            (*CLI_COMMAND, "build", path, "-o", self.output_directory, *options), **QUIET
        ) as process:
            while process.poll() is None:
                peak = max(peak, _read_memory_kilobytes(process.pid))
                time.sleep(0.02)
        return peak * 1024 / 1e6

    def time_python(self, code: str, cwd: Path) -> float:
        return self.time_process((sys.executable, "-c", code), cwd)

    def time_command(self, cwd: Path, *arguments: str | Path) -> float:
        return self.time_process((*CLI_COMMAND, *arguments), cwd)

    def time_build(self, path: Path, *options: str) -> float:
        return self.time_process(
            (*CLI_COMMAND, "build", path, "-o", self.output_directory, *options),
            self.scratch_directory,
        )


def _read_memory_kilobytes(pid: int | str) -> int:
    """Return the proportional set size of `pid` and its descendants, or 0 if it has exited."""
    try:
        child_pids = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        sizes = re.findall(r"^Pss: +(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text(), re.M)
    except OSError:
        return 0
    return sum(map(int, sizes)) + sum(map(_read_memory_kilobytes, child_pids))


@contextmanager
def restrict_to_one_core() -> Iterator[None]:
    """Restrict this process, and the processes that it starts, to one core."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)
