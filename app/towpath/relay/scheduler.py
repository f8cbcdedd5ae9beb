"""The relay's background jobs: due leases, broadcasting the log, revocations and pruning."""

import asyncio
import logging
from collections import Counter
from collections.abc import Awaitable, Callable, Mapping
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import TypeVar

from sqlalchemy import Connection
from sqlalchemy.exc import SQLAlchemyError

from towpath.model.background import repeat
from towpath.model.limits import MEGABYTE
from towpath.relay import clients
from towpath.relay.cache import cache_store
from towpath.relay.context import RelayContext
from towpath.relay.events import pruning
from towpath.relay.leases import late_join, lease_store
from towpath.relay.leases.lease import AT_HUBS, DAY, Lease
from towpath.wire import SubscriptionKind

TICK = timedelta(seconds=1)  # `revoke` runs in another process, so the database has to be polled
PRUNE_EVERY = timedelta(minutes=1)
REQUESTS_OVERALL = 64
REQUESTS_PER_HOST = 4
REQUESTS_PER_SPONSOR = 8  # so that one client's slow hubs cannot hold up everyone's renewals

_T = TypeVar("_T")
Job = Callable[[], Awaitable[datetime | None]]  # may return an earlier time for its next run
LeaseHandler = Callable[[Lease], Awaitable[None]]

logger = logging.getLogger(__name__)


class Scheduler:
    def __init__(self, context: RelayContext, handlers: Mapping[SubscriptionKind, LeaseHandler]) -> None:
        self._context = context
        self._handlers = handlers
        self.in_flight: dict[int, Lease] = {}  # the leases whose request is under way
        self._tasks = asyncio.TaskGroup()
        self.jobs: list[tuple[Job, timedelta, asyncio.Event]] = [
            (context.listeners.broadcast, TICK, context.database.changed),
            (self._run_leases, TICK, context.work),
            (self._disconnect_revoked, TICK, asyncio.Event()),
            (self._prune, PRUNE_EVERY, asyncio.Event()),
        ]

    async def run(self) -> None:
        async with self._tasks:
            for job, every, wake in self.jobs:
                self._tasks.create_task(repeat(partial(self._run_job, job, every), self._context.clock, wake))

    async def _run_job(self, job: Job, every: timedelta) -> datetime:
        again = self._context.clock.now() + every
        try:
            return min(again, await job() or again)
        except SQLAlchemyError as error:  # such as a full disk, which may be temporary
            logger.error("The database failed: %s", error)
            return again

    async def _run_leases(self) -> datetime | None:
        context, database = self._context, self._context.database
        # A late join queues behind the due leases, as a new lease's request would.
        if len(self.in_flight) < REQUESTS_OVERALL and not await self._start_due():
            _ids, hosts, sponsors = self._at_capacity()
            if joins := await database.read(late_join.queued, context.now(), hosts, sponsors):
                await database.write(late_join.start, joins, context.now())
        while (end := await database.read(late_join.next_end)) is not None and end <= context.now():
            await database.write(late_join.finish, max(end, context.now()))
        return None if end is None else datetime.fromtimestamp(end, UTC) + timedelta(microseconds=1)

    async def _start_due(self) -> bool:
        """Start the requests of due leases. Returns whether any were due."""
        found = await self._context.database.read(lease_store.due, self._context.now(), *self._at_capacity())
        for lease in found:
            _ids, hosts, sponsors = self._at_capacity()
            if (
                len(self.in_flight) < REQUESTS_OVERALL
                and lease.host not in hosts
                and lease.sponsor not in sponsors
            ):
                if started := await self._claim(lease):
                    self.in_flight[lease.id] = started
                    self._tasks.create_task(self._request(started))
                self._context.work.set()
        return bool(found)

    def _at_capacity(self) -> tuple[list[int], set[str], set[int]]:
        """Return the leases, hosts and sponsors for which no further request may start."""
        hosts = Counter(lease.host for lease in self.in_flight.values())
        sponsors = Counter(lease.sponsor for lease in self.in_flight.values())
        return (
            list(self.in_flight),
            {host for host, count in hosts.items() if count >= REQUESTS_PER_HOST},
            {sponsor for sponsor, count in sponsors.items() if count >= REQUESTS_PER_SPONSOR},
        )

    async def _claim(self, lease: Lease) -> Lease | None:
        """Claim a due lease for this process. It commits first, since a hub may verify before it answers."""
        now, claimed = self._context.now(), False

        def step(current: Lease) -> Lease | None:
            nonlocal claimed
            claimed = current.due_at <= now
            if not claimed:
                return current
            return current.asking(now) if current.subscription.kind in AT_HUBS else current.fetching(now)

        started = await self._context.change(lease, step)
        return started if claimed else None

    async def _request(self, lease: Lease) -> None:
        try:
            await self._handlers[lease.subscription.kind](lease)
        except Exception:  # one failure must not stop the other requests; the lease falls due again
            logger.exception("Asking %s failed", lease.host)
        finally:
            del self.in_flight[lease.id]
            self._context.work.set()

    async def _disconnect_revoked(self) -> None:
        if self._context.listeners:
            self._context.listeners.disconnect(await self._context.database.read(clients.revoked_ids))

    async def _prune(self) -> None:
        database, limits = self._context.database, self._context.settings.limits
        self._context.calls.forget_idle()
        while old := await database.read(pruning.older, self._context.now() - limits.log_days * DAY):
            await database.write(pruning.drop, old)
        room = limits.log_megabytes * MEGABYTE
        await self._drop(await database.read(pruning.excess, room), pruning.drop)
        room *= self._context.settings.share_copies  # none at all if sharing has been turned off
        await self._drop(
            await database.read(cache_store.surplus, room, self._context.now()), cache_store.drop
        )

    async def _drop(self, rows: list[_T], drop: Callable[[Connection, list[_T]], None]) -> None:
        for start in range(0, len(rows), pruning.ROWS_AT_ONCE):
            await self._context.database.write(drop, rows[start : start + pruning.ROWS_AT_ONCE])
