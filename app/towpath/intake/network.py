"""The services that fetching needs. They are slow to import, so the window paints without them."""

from collections.abc import Callable, Coroutine
from ssl import SSLContext
from typing import Any

from towpath.intake.host_quotas import HostQuotas
from towpath.model.clock import Clock
from towpath.net.client import HttpClient
from towpath.net.ssrf_guard import Resolver
from towpath.profile.passwords import Passwords
from towpath.profile.paths import Profile
from towpath.store.db.database import Database
from towpath.workers import Workers


class Network:
    def __init__(
        self,
        profile: Profile,
        clock: Clock,
        db: Database,
        resolver: Resolver,
        tls: SSLContext | None,
        start: Callable[[Coroutine[Any, Any, None]], object],
    ) -> None:
        self.passwords = Passwords()
        self.quotas = HostQuotas(clock, db, profile.run, start)
        self.client = HttpClient(clock, resolver, tls, self.quotas)
        self.workers = Workers()

    async def close(self) -> None:
        await self.client.close_idle()
        self.workers.close()
