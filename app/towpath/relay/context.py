"""The settings and state shared by the parts of one running relay."""

import asyncio
from collections import Counter
from dataclasses import dataclass, field

from towpath.model.clock import Clock
from towpath.relay.db.database import RelayDatabase
from towpath.relay.events.listeners import Listeners
from towpath.relay.leases import lease_store
from towpath.relay.leases.lease import Lease
from towpath.relay.limits import Limits, Throttle

CALLBACK_PATH = "/hub"


@dataclass(frozen=True, slots=True)
class RelaySettings:
    public_url: str
    allow_private: bool = False
    limits: Limits = field(default_factory=Limits)
    metrics_token: str | None = field(default=None, repr=False)
    share_copies: bool = False


class RelayContext:
    def __init__(self, settings: RelaySettings, database: RelayDatabase, clock: Clock) -> None:
        self.settings = settings
        self.database = database
        self.clock = clock
        self.listeners = Listeners(database, settings.limits.streams)
        self.calls = Throttle(settings.limits.calls, clock)
        self.work = asyncio.Event()  # set when a lease or a late join may have fallen due
        self.unrecorded_gaps: dict[int, Lease] = {}  # leases that lost a push while the database failed
        self.deliveries: Counter[str] = Counter()  # by outcome
        self.hub_requests: Counter[str] = Counter()  # by outcome
        self.fetches: Counter[str] = Counter()  # of feeds and SUP documents, by outcome

    def now(self) -> float:
        return self.clock.now().timestamp()

    def callback_url(self, lease: Lease) -> str:
        return f"{self.settings.public_url}{CALLBACK_PATH}/{lease.callback}"

    async def change(self, lease: Lease, step: lease_store.Step) -> Lease | None:
        return await self.database.write(lease_store.change, lease.callback, step)
