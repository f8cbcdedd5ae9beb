"""The dependencies that the library creates once and passes to each of its parts."""

import asyncio
import logging
from collections.abc import Coroutine
from ssl import SSLContext
from typing import Any, TypeVar

from towpath.intake.host_quotas import HostQuotas
from towpath.model.clock import Clock
from towpath.model.errors import ErrorKind, TowpathError
from towpath.net.client import HttpClient
from towpath.net.ssrf_guard import Resolver
from towpath.profile.change_bus import ChangeBus
from towpath.profile.passwords import Passwords
from towpath.profile.paths import Profile
from towpath.store.db.database import Database
from towpath.workers import Workers

log = logging.getLogger(__name__)

T = TypeVar("T")


class Tasks:
    """Background work that ends when the library closes."""

    def __init__(self) -> None:
        self._running: set[asyncio.Task[Any]] = set()

    def start(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        task = asyncio.create_task(work)
        self._running.add(task)
        task.add_done_callback(self._finished)
        return task

    async def close(self) -> None:
        while self._running:
            for task in self._running:
                task.cancel()
            await asyncio.wait(self._running)

    def _finished(self, task: asyncio.Task[Any]) -> None:
        self._running.discard(task)
        if not task.cancelled() and (error := task.exception()):
            if isinstance(error, TowpathError) and error.kind in (ErrorKind.DAMAGED, ErrorKind.UNWRITABLE):
                log.info("Background work has stopped: %s", error)  # the user is shown this error elsewhere
            else:
                log.error("Background work failed", exc_info=error)


class Services:
    def __init__(
        self, profile: Profile, clock: Clock, db: Database, resolver: Resolver, tls: SSLContext | None
    ) -> None:
        self.profile = profile
        self.clock = clock
        self.db = db
        self.changes = ChangeBus(profile.run)
        self.passwords = Passwords()
        self.tasks = Tasks()
        self.quotas = HostQuotas(clock, db, profile.run, self.tasks.start)
        self.client = HttpClient(clock, resolver, tls, self.quotas)
        self.workers = Workers()

    async def close(self) -> None:
        """Close everything except the database, which the library still needs for a last backup."""
        await self.tasks.close()
        await self.changes.close()
        await self.client.close_idle()
        self.workers.close()
