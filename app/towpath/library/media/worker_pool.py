"""Worker processes for images and pages, separate from the feeds' so that neither waits for the other."""

import asyncio
import os
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, nullcontext
from functools import partial
from typing import ParamSpec, TypeVar

from towpath.intake.services import Tasks
from towpath.library.media.queue import LatestFirst
from towpath.model.errors import TowpathError
from towpath.workers import Workers

P = ParamSpec("P")
T = TypeVar("T")

WORKERS = 2
# Thumbnails and icons are wanted while the user scrolls, so they leave the window a core.
LOW_PRIORITY_WORKERS = WORKERS if (os.cpu_count() or 1) > WORKERS else 1
JOB_SECONDS = 20.0


class MediaWorkers:
    def __init__(self, tasks: Tasks) -> None:
        self._tasks = tasks
        self._queue = LatestFirst(WORKERS, WORKERS)
        self._low_priority = LatestFirst(LOW_PRIORITY_WORKERS, LOW_PRIORITY_WORKERS)
        self._workers: Workers | None = None

    async def run(self, job: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        return await self._run(partial(job, *args, **kwargs), nullcontext())

    async def run_low_priority(self, job: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        return await self._run(partial(job, *args, **kwargs), self._low_priority.slot())

    async def _run(self, job: Callable[[], T], admitted: AbstractAsyncContextManager[None]) -> T:
        begun = False

        async def outcome() -> T | TowpathError:
            nonlocal begun
            async with admitted, self._queue.slot():
                begun = True
                try:
                    return await self._started().run(job)
                except TowpathError as error:
                    return error

        task = self._tasks.start(outcome())
        try:
            result = await asyncio.shield(task)
        finally:
            # A running job could only be stopped by killing its process, so it is left to finish.
            if not begun:
                task.cancel()
        if isinstance(result, TowpathError):
            raise result
        return result

    def _started(self) -> Workers:
        if self._workers is None:
            self._workers = Workers(WORKERS, JOB_SECONDS)
            until_the_library_closes = self._tasks.start(asyncio.Event().wait())
            until_the_library_closes.add_done_callback(lambda _task: self._close())
        return self._workers

    def _close(self) -> None:
        """Leave the pool ready to restart, since the window may ask for an image during shutdown."""
        if self._workers:
            self._workers.close()
        self._workers = None
