"""The parts that every way in needs, made once by the library and passed down."""

import asyncio
import logging
from collections.abc import Coroutine
from ssl import SSLContext
from typing import TYPE_CHECKING, Any, TypeVar

from towpath.model.clock import Clock
from towpath.model.errors import ErrorKind, TowpathError
from towpath.net.rate_limits import HostPauses
from towpath.net.ssrf_guard import Resolver
from towpath.profile.change_bus import ChangeBus
from towpath.profile.passwords import Passwords
from towpath.profile.paths import Profile
from towpath.store.db.database import Database

if TYPE_CHECKING:
    from towpath.net.client import HttpClient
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
            if isinstance(error, TowpathError) and error.trouble in (ErrorKind.DAMAGED, ErrorKind.UNWRITABLE):
                log.info("Background work has stopped: %s", error)  # the library's fault is shown already
            else:
                log.error("Background work failed", exc_info=error)


class Services:
    """The client and the workers are made when first used: reading stories needs neither."""

    def __init__(
        self, profile: Profile, clock: Clock, db: Database, resolver: Resolver, tls: SSLContext | None
    ) -> None:
        self.profile = profile
        self.clock = clock
        self.db = db
        self.changes = ChangeBus(profile.run)
        self.vault = Passwords()
        self.tasks = Tasks()
        self.pauses = HostPauses(clock)
        self._resolver = resolver
        self._tls = tls
        self._proxy: str | None = None
        self._client: HttpClient | None = None
        self._workers: Workers | None = None

    @property
    def client(self) -> "HttpClient":
        if self._client is None:
            from towpath.net.client import HttpClient

            self._client = HttpClient(self.clock, self._resolver, self._tls)
            self._client.pauses, self._client.proxy = self.pauses, self._proxy
        return self._client

    @property
    def workers(self) -> "Workers":
        if self._workers is None:
            from towpath.workers import Workers

            self._workers = Workers()
        return self._workers

    def use_proxy(self, proxy: str | None) -> None:
        self._proxy = proxy
        if self._client:
            self._client.proxy = proxy

    async def close(self) -> None:
        """All but the store."""
        await self.tasks.close()
        await self.changes.close()
        if self._client:
            await self._client.close_idle()
        if self._workers:
            self._workers.close()
