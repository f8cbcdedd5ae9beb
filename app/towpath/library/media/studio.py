"""Worker processes for pictures and pages, apart from the feeds' so that neither waits for the other."""

import asyncio
from collections.abc import Callable
from typing import ParamSpec, TypeVar

from towpath.intake.services import Tasks
from towpath.library.media.queue import LatestFirst
from towpath.model.trouble import TowpathError
from towpath.workers import Workers

P = ParamSpec("P")
T = TypeVar("T")

WORKERS = 2
JOB_SECONDS = 20.0


class Studio:
    def __init__(self, tasks: Tasks) -> None:
        self._tasks = tasks
        self._turns = LatestFirst(WORKERS, WORKERS)
        self._workers: Workers | None = None

    async def run(self, job: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        begun = False

        async def outcome() -> T | TowpathError:
            nonlocal begun
            async with self._turns.turn():
                begun = True
                try:
                    return await self._started().run(job, *args, **kwargs)
                except TowpathError as error:
                    return error

        task = self._tasks.start(outcome())
        try:
            result = await asyncio.shield(task)
        finally:
            # Stopping a job that has begun would cost its process, so it runs on, and keeps its turn.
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
        """The window may still ask for a picture between the library's stopping and its closing."""
        if self._workers:
            self._workers.close()
        self._workers = None
