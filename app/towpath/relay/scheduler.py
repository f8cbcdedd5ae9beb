"""The relay's own errands: what leases have due, handing out the log, pruning, and noticing revocations."""

import asyncio
import logging
from collections import Counter
from collections.abc import Awaitable, Callable, Mapping
from datetime import UTC, datetime, timedelta
from typing import TypeVar

from sqlalchemy import Connection
from sqlalchemy.exc import SQLAlchemyError

from towpath.model.clock import wait_for_event
from towpath.model.limits import MEGABYTE
from towpath.relay.cache import cache_store
from towpath.relay.context import RelayContext
from towpath.relay.db import clients
from towpath.relay.events import pruning
from towpath.relay.leases import late_join, lease_store
from towpath.relay.leases.lease import AT_HUBS, DAY, Lease
from towpath.wire import SubscriptionKind

TICK = timedelta(seconds=1)  # `revoke` runs in another process, so the database has to be asked
PRUNE_EVERY = timedelta(minutes=1)
REQUESTS_OVERALL = 64
REQUESTS_PER_HOST = 4
REQUESTS_PER_SPONSOR = 8  # so that one reader's slow hubs cannot hold up everyone's renewals

_T = TypeVar("_T")
Errand = Callable[[Lease], Awaitable[None]]

logger = logging.getLogger(__name__)


class Scheduler:
    def __init__(self, context: RelayContext, errands: Mapping[SubscriptionKind, Errand]) -> None:
        self._context = context
        self._errands = errands
        self._busy: dict[int, Lease] = {}
        self._tasks = asyncio.TaskGroup()

    async def run(self) -> None:
        context = self._context
        async with self._tasks:
            self._tasks.create_task(self._repeat(context.listeners.hand_out, TICK, context.database.changed))
            self._tasks.create_task(self._repeat(self._tend_leases, TICK, self._context.work))
            self._tasks.create_task(self._repeat(self._dismiss_revoked, TICK, asyncio.Event()))
            self._tasks.create_task(self._repeat(self._prune, PRUNE_EVERY, asyncio.Event()))

    async def _repeat(
        self, errand: Callable[[], Awaitable[datetime | None]], every: timedelta, sooner: asyncio.Event
    ) -> None:
        """An errand can name an earlier time for its next turn."""
        while True:
            sooner.clear()
            again = self._context.clock.now() + every
            try:
                again = min(again, await errand() or again)
            except SQLAlchemyError as error:  # a full disk, say, which may pass
                logger.error("The database failed: %s", error)
            await wait_for_event(self._context.clock, sooner, again)

    async def _tend_leases(self) -> datetime | None:
        context, database = self._context, self._context.database
        # Joins go last, as a new request would.
        if len(self._busy) < REQUESTS_OVERALL and not await self._start_due():
            _ids, hosts, sponsors = self._no_room_for()
            if joins := await database.read(late_join.queued, context.now(), hosts, sponsors):
                await database.write(late_join.start, joins, context.now())
        while (end := await database.read(late_join.next_end)) is not None and end <= context.now():
            await database.write(late_join.finish, max(end, context.now()))
        return None if end is None else datetime.fromtimestamp(end, UTC) + timedelta(microseconds=1)

    async def _start_due(self) -> bool:
        """Whether there were any."""
        found = await self._context.database.read(lease_store.due, self._context.now(), *self._no_room_for())
        for lease in found:
            _ids, hosts, sponsors = self._no_room_for()
            if (
                len(self._busy) < REQUESTS_OVERALL
                and lease.host not in hosts
                and lease.sponsor not in sponsors
            ):
                if asking := await self._claim(lease):
                    self._busy[lease.id] = asking
                    self._tasks.create_task(self._ask(asking))
                self._context.work.set()
        return bool(found)

    def _no_room_for(self) -> tuple[list[int], set[str], set[int]]:
        hosts = Counter(lease.host for lease in self._busy.values())
        sponsors = Counter(lease.sponsor for lease in self._busy.values())
        return (
            list(self._busy),
            {host for host, count in hosts.items() if count >= REQUESTS_PER_HOST},
            {sponsor for sponsor, count in sponsors.items() if count >= REQUESTS_PER_SPONSOR},
        )

    async def _claim(self, lease: Lease) -> Lease | None:
        """Only one process gets it. Committed first, since a hub may verify before it answers."""
        now, claimed = self._context.now(), False

        def step(current: Lease) -> Lease | None:
            nonlocal claimed
            claimed = current.due_at <= now
            if not claimed:
                return current
            return current.asking(now) if current.subscription.kind in AT_HUBS else current.fetching(now)

        asking = await self._context.change(lease, step)
        return asking if claimed else None

    async def _ask(self, lease: Lease) -> None:
        try:
            await self._errands[lease.subscription.kind](lease)
        except Exception:  # one server's surprise must not stop the rest; the lease is due again later
            logger.exception("Asking %s failed", lease.host)
        finally:
            del self._busy[lease.id]
            self._context.work.set()

    async def _dismiss_revoked(self) -> None:
        if self._context.listeners:
            self._context.listeners.dismiss(await self._context.database.read(clients.revoked_ids))

    async def _prune(self) -> None:
        database, limits = self._context.database, self._context.settings.limits
        self._context.calls.forget_idle()
        while old := await database.read(pruning.older, self._context.now() - limits.log_days * DAY):
            await database.write(pruning.drop, old)
        room = limits.log_megabytes * MEGABYTE
        await self._drop(await database.read(pruning.excess, room), pruning.drop)
        room *= self._context.settings.share_copies
        await self._drop(
            await database.read(cache_store.surplus, room, self._context.now()), cache_store.drop
        )

    async def _drop(self, rows: list[_T], drop: Callable[[Connection, list[_T]], None]) -> None:
        for start in range(0, len(rows), pruning.ROWS_AT_ONCE):
            await self._context.database.write(drop, rows[start : start + pruning.ROWS_AT_ONCE])
