"""The dependencies that the library creates once and passes to each of its parts."""

import asyncio
import logging
from collections.abc import Coroutine
from ssl import SSLContext
from typing import TYPE_CHECKING, Any, TypeVar

from towpath.model.clock import Clock
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.quotas import HostQuota
from towpath.net.ssrf_guard import Resolver
from towpath.profile.change_bus import ChangeBus
from towpath.profile.paths import Profile
from towpath.store.db.database import Database
from towpath.store.feeds import host_pauses

if TYPE_CHECKING:
    from towpath.intake.host_quotas import HostQuotas
    from towpath.intake.network import Network
    from towpath.net.client import HttpClient
    from towpath.profile.passwords import Passwords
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
        self.tasks = Tasks()
        self._resolver = resolver
        self._tls = tls
        self._proxy: str | None = None
        self._stored_quotas: dict[str, HostQuota] = {}
        self._network: Network | None = None

    async def load(self) -> None:
        """Read the hosts' quotas, which must apply from the first request."""
        self._stored_quotas = await self.db.read(host_pauses.quotas, self.clock.now(), None)

    def use_proxy(self, proxy: str | None) -> None:
        """Send requests through `proxy`, or follow the system if it is None."""
        self._proxy = proxy
        if self._network:
            self._network.client.proxy = proxy

    @property
    def network(self) -> "Network":
        if self._network is None:
            from towpath.intake.network import Network

            network = Network(self.profile, self.clock, self.db, self._resolver, self._tls, self.tasks.start)
            network.client.proxy = self._proxy
            network.quotas.merge(self._stored_quotas)
            self._network = network
        return self._network

    @property
    def passwords(self) -> "Passwords":
        return self.network.passwords

    @property
    def quotas(self) -> "HostQuotas":
        return self.network.quotas

    @property
    def client(self) -> "HttpClient":
        return self.network.client

    @property
    def workers(self) -> "Workers":
        return self.network.workers

    async def close(self) -> None:
        """Close everything except the database, which the library still needs for a last backup."""
        await self.tasks.close()
        await self.changes.close()
        if self._network:
            await self._network.close()
