"""Storing the feeds that are ready at about the same time in one transaction.

They change the same pages of every index, above all the search index, so a shared commit costs far less.
"""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeVar

from towpath.intake.services import Services
from towpath.store.db.database import Connection
from towpath.store.search import index
from towpath.store.search.index import Unindexed

T = TypeVar("T")
Work = Callable[[Connection, Unindexed], T]

WAIT_SECONDS = 0.15
# These keep a transaction short, since the user's own changes queue behind it.
MOST_FEEDS = 16
MOST_ENTRIES = 400


@dataclass(slots=True)
class _Batch:
    timer: asyncio.TimerHandle
    works: dict[asyncio.Future[Any], Work[Any]] = field(default_factory=dict)
    entries: int = 0
    writing: asyncio.Task[None] | None = None


class BatchWriter:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._open_batch: _Batch | None = None
        self._expected = 0

    @contextmanager
    def expecting(self) -> Iterator[None]:
        """Wrap each check in this. A batch waits only while some check may still join it."""
        self._expect(1)
        try:
            yield
        finally:
            self._expect(-1)

    async def write(self, work: Work[T], entries: int) -> T:
        """Run `work` in the next batch. It may touch only its own feed, and is rerun if the batch fails."""
        loop = asyncio.get_running_loop()
        batch = self._open_batch = self._open_batch or _Batch(loop.call_later(WAIT_SECONDS, self._flush))
        outcome: asyncio.Future[T] = loop.create_future()
        batch.works[outcome] = work
        batch.entries += entries
        if len(batch.works) >= MOST_FEEDS or batch.entries >= MOST_ENTRIES:
            self._flush()
        self._expect(-1)
        try:
            return await outcome
        finally:
            self._expect(1)
            if batch.writing and all(each.cancelled() for each in batch.works):
                batch.writing.cancel()

    def _expect(self, more: int) -> None:
        self._expected += more
        if self._expected <= 0:
            self._flush()

    def _flush(self) -> None:
        if batch := self._open_batch:
            self._open_batch = None
            batch.timer.cancel()
            batch.writing = self._services.tasks.start(self._write(batch.works))
            batch.writing.add_done_callback(lambda _task: [each.cancel() for each in batch.works])

    async def _write(self, works: dict[asyncio.Future[Any], Work[Any]]) -> None:
        pending = {outcome: work for outcome, work in works.items() if not outcome.done()}
        if not pending:
            return
        try:
            results = await self._services.db.write(_run_all, *pending.values())
        except Exception as error:
            for outcome, work in pending.items():
                if len(pending) > 1:
                    await self._write({outcome: work})  # Retry each alone, so that only the faulty one fails.
                elif not outcome.done():
                    outcome.set_exception(error)
        else:
            for outcome, result in zip(pending, results, strict=True):
                if not outcome.done():
                    outcome.set_result(result)


def _run_all(db: Connection, *works: Work[T]) -> list[T]:
    unindexed: Unindexed = {}
    results = [work(db, unindexed) for work in works]
    index.add_new(db, unindexed)
    return results
