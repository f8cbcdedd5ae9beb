"""Processes for parsing: started when needed, ended when idle, replaced when they crash or hang."""

import asyncio
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from multiprocessing.connection import Connection
from traceback import format_exc
from typing import Any, Final, ParamSpec, TypeVar

from towpath.interpreter_tuning import collect_less_often
from towpath.model import limits
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.translation import _, load_translations

if sys.platform == "linux":
    import resource

P = ParamSpec("P")
T = TypeVar("T")

START_METHOD: Final = "spawn"  # forking a process that has threads is unsafe
IDLE_SECONDS = 20.0
NICENESS = 5  # gives the window priority when every core is busy
# At least two, so that one slow document never holds up the rest.
WORKERS = min(max(2, os.cpu_count() or 2), 6)


class WorkerError(Exception):
    """Carries the traceback of a job's unexpected exception, as the cause of the resulting TowpathError."""


class Workers:
    def __init__(self, size: int = WORKERS, job_seconds: float = limits.PARSE_SECONDS) -> None:
        self._job_seconds = job_seconds
        self._slots = asyncio.Semaphore(size)
        self._threads = ThreadPoolExecutor(size, "worker-pipe")
        self._idle: list[_Worker] = []
        self._warm = 0
        self._idle_timer: asyncio.TimerHandle | None = None

    async def run(self, job: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Call a module-level function in a worker. Any failure is raised as a TowpathError."""
        loop = asyncio.get_running_loop()
        async with self._slots:
            worker = self._idle.pop() if self._idle else _Worker()
            try:
                async with asyncio.timeout(self._job_seconds):
                    value, error = await loop.run_in_executor(self._threads, worker.call, job, args, kwargs)
            except BaseException as failure:
                worker.end()
                if isinstance(failure, TimeoutError):
                    raise TowpathError(
                        ErrorKind.TOO_LARGE, _("The document took too long to read.")
                    ) from None
                if not isinstance(failure, EOFError | OSError):
                    raise
                value, error = None, WorkerError("The worker process died.")
            else:
                self._add_idle(worker)
        if isinstance(error, TowpathError):
            raise error
        if error:
            raise TowpathError(
                ErrorKind.INTERNAL, _("Towpath failed while reading this document.")
            ) from error
        result: T = value
        return result

    @contextmanager
    def kept_warm(self) -> Iterator[None]:
        """Stop the last idle worker from ending, because starting one would delay a push."""
        self._warm += 1
        try:
            yield
        finally:
            self._warm -= 1
            self._end_idle()

    def close(self) -> None:
        self._end_idle()
        self._threads.shutdown(wait=False)

    def _add_idle(self, worker: "_Worker") -> None:
        self._idle.append(worker)
        if self._idle_timer:
            self._idle_timer.cancel()
        self._idle_timer = asyncio.get_running_loop().call_later(IDLE_SECONDS, self._end_idle)

    def _end_idle(self) -> None:
        if self._idle_timer:
            self._idle_timer.cancel()
        while len(self._idle) > bool(self._warm):
            self._idle.pop().end()


class _Worker:
    def __init__(self) -> None:
        context = multiprocessing.get_context(START_METHOD)
        self._pipe, child_pipe = context.Pipe()
        self._process = context.Process(target=_serve, args=(child_pipe,), name="towpath-worker", daemon=True)
        self._process.start()
        child_pipe.close()

    def call(self, *job: object) -> tuple[Any, Exception | None]:
        self._pipe.send(job)
        outcome: tuple[Any, Exception | None] = self._pipe.recv()
        return outcome

    def end(self) -> None:
        """Kill the process. That is safe because jobs have no side effects."""
        self._process.kill()
        threading.Thread(target=self._process.join, daemon=True).start()


def _serve(pipe: Connection) -> None:
    # Ctrl+C reaches the whole process group, and the parent handles it.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        os.nice(NICENESS)
    load_translations()
    threading.Thread(target=_end_with_parent, daemon=True).start()
    _cap_memory()
    collect_less_often()
    try:
        while True:
            job, args, kwargs = pipe.recv()
            pipe.send(_outcome(job, args, kwargs))
    except (EOFError, OSError):
        return


def _outcome(job: Callable[..., object], args: Any, kwargs: Any) -> tuple[object, Exception | None]:
    try:
        return job(*args, **kwargs), None
    except TowpathError as error:
        return None, error
    except MemoryError:
        return None, TowpathError(ErrorKind.TOO_LARGE, _("The document needs too much memory to read."))
    except Exception:
        return None, WorkerError(format_exc())


def _cap_memory() -> None:
    if sys.platform == "linux":
        soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
        if soft == resource.RLIM_INFINITY or soft > limits.WORKER_BYTES:
            resource.setrlimit(resource.RLIMIT_DATA, (limits.WORKER_BYTES, hard))


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(0)
