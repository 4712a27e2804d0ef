"""Execution of a job on a second core, in a forked child process.

A fork inherits the loaded model. Pickling the model for a new process would cost what it saves.
"""

import os
import pickle
import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from threading import Thread
from typing import Any
lazy from traceback import format_exception

type _Job = Callable[[], Any]


def can_fork() -> bool:
    """Return whether this process has a single thread. Only Linux lists native threads too."""
    return len(list(Path("/proc/self/task").glob("*"))) == 1


@contextmanager
def run_in_forked_process[T](job: Callable[[], T]) -> Iterator[Callable[[], T]]:
    """Start `job`, and yield a function that waits for its result or raises its exception.

    The result must be picklable, and side effects of `job` are lost with the child process.
    If forking is unsafe, the yielded function runs `job` in this process.
    """
    with run_all_in_forked_process([job]) as (wait_for_result,):
        yield wait_for_result


@contextmanager
def run_all_in_forked_process(jobs: Sequence[_Job]) -> Iterator[Sequence[_Job]]:
    """Like `run_in_forked_process`, for one child process that runs `jobs` in order."""
    if not can_fork():
        yield jobs
        return
    read_descriptors, write_descriptors = zip(*(os.pipe() for _ in jobs), strict=True)
    child_pid = os.fork()
    if child_pid == 0:
        try:
            _close_descriptors(read_descriptors)
            _run_child_jobs(jobs, write_descriptors)
        finally:
            os._exit(0)
    _close_descriptors(write_descriptors)
    try:
        yield [partial(_receive_result, descriptor, child_pid) for descriptor in read_descriptors]
    finally:
        _close_descriptors(read_descriptors)
        with suppress(ChildProcessError, ProcessLookupError):
            os.kill(child_pid, signal.SIGKILL)
            os.waitpid(child_pid, 0)


def _run_child_jobs(jobs: Sequence[_Job], descriptors: Sequence[int]) -> None:
    # A thread sends each result, so that a full pipe does not delay the next job.
    senders = []
    for job, descriptor in zip(jobs, descriptors, strict=True):
        senders.append(Thread(target=_send_bytes, args=(pickle.dumps(_run_job(job)), descriptor)))
        senders[-1].start()
    for sender in senders:
        sender.join()


def _send_bytes(content: bytes, descriptor: int) -> None:
    with suppress(BrokenPipeError), os.fdopen(descriptor, "wb") as pipe:
        pipe.write(content)


def _receive_result(descriptor: int, child_pid: int) -> Any:
    try:
        with os.fdopen(descriptor, "rb", closefd=False) as pipe:
            outcome: tuple[Any] | Exception = pickle.load(pipe)
    except EOFError, pickle.UnpicklingError:
        raise RuntimeError(f"child process {child_pid} exited without a result") from None
    if isinstance(outcome, Exception):
        raise outcome
    return outcome[0]


def _close_descriptors(descriptors: Sequence[int]) -> None:
    for descriptor in descriptors:
        os.close(descriptor)


def _run_job[T](job: Callable[[], T]) -> tuple[T] | Exception:
    """Return the result of `job` in a tuple, or its exception in a form that can be pickled."""
    try:
        return (job(),)
    except Exception as error:
        traceback_text = "".join(format_exception(error))
        try:
            portable_error: Exception = pickle.loads(pickle.dumps(error))
        except Exception:
            portable_error = RuntimeError(repr(error))
        portable_error.add_note(f"Raised in a child process:\n{traceback_text}")
        return portable_error
