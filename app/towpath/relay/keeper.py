"""The relay's own errands: subscribing, renewing, leaving, pruning, and noticing revocations."""

import asyncio
import logging
from collections import Counter
from collections.abc import Awaitable, Callable
from datetime import timedelta

from sqlalchemy.exc import SQLAlchemyError

from towpath.model.clock import wait_for_event
from towpath.model.limits import MEGABYTE
from towpath.model.trouble import TowpathError
from towpath.relay import leases, log, readers
from towpath.relay.context import Context
from towpath.relay.hubs import Hubs
from towpath.relay.lease import DAY, Lease

TICK = timedelta(seconds=1)  # `revoke` runs in another process, so the database has to be asked
PRUNE_EVERY = timedelta(minutes=1)
REQUESTS_OVERALL = 64
REQUESTS_PER_HOST = 4
REQUESTS_PER_SPONSOR = 8  # so that one reader's slow hubs cannot hold up everyone's renewals

logger = logging.getLogger(__name__)


class Keeper:
    def __init__(self, context: Context, hubs: Hubs) -> None:
        self._context = context
        self._hubs = hubs
        self._busy: dict[int, Lease] = {}
        self._tasks = asyncio.TaskGroup()

    async def run(self) -> None:
        async with self._tasks:
            self._tasks.create_task(self._repeat(self._start_due, TICK, self._context.work))
            self._tasks.create_task(self._repeat(self._dismiss_revoked, TICK, asyncio.Event()))
            self._tasks.create_task(self._repeat(self._prune, PRUNE_EVERY, asyncio.Event()))

    async def _repeat(
        self, errand: Callable[[], Awaitable[None]], every: timedelta, sooner: asyncio.Event
    ) -> None:
        while True:
            sooner.clear()
            again = self._context.clock.now() + every
            try:
                await errand()
            except SQLAlchemyError as error:  # a full disk, say, which may pass
                logger.error("The database failed: %s", error)
            await wait_for_event(self._context.clock, sooner, again)

    async def _start_due(self) -> None:
        if len(self._busy) >= REQUESTS_OVERALL:
            return
        found = await self._context.database.read(leases.due, self._context.now(), *self._no_room_for())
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

    def _no_room_for(self) -> tuple[list[int], set[str], set[int]]:
        hosts = Counter(lease.host for lease in self._busy.values())
        sponsors = Counter(lease.sponsor for lease in self._busy.values())
        return (
            list(self._busy),
            {host for host, count in hosts.items() if count >= REQUESTS_PER_HOST} | self._hubs.paused_hosts(),
            {sponsor for sponsor, count in sponsors.items() if count >= REQUESTS_PER_SPONSOR},
        )

    async def _claim(self, lease: Lease) -> Lease | None:
        """Committed before the request, since a hub may verify before it answers."""
        now, claimed = self._context.now(), False

        def step(current: Lease) -> Lease | None:
            nonlocal claimed
            claimed = current.due_at <= now
            return current.asking(now) if claimed else current

        asking = await self._context.change(lease, step)
        return asking if claimed else None

    async def _ask(self, lease: Lease) -> None:
        try:
            await self._ask_and_record(lease)
        except (
            Exception
        ):  # one hub's surprise must not stop the others' renewals; the lease is due again later
            logger.exception("Asking the hub at %s failed", lease.host)
        finally:
            del self._busy[lease.id]
            self._context.work.set()

    async def _ask_and_record(self, lease: Lease) -> None:
        try:
            await self._hubs.ask(lease)
        except TowpathError as error:
            reason = str(error)
            logger.info("The hub at %s did not take a request: %s", lease.host, error.trouble)
            if lease.wanted:
                await self._context.change(lease, lambda it: it.failed(reason, self._context.now()))
            self._context.hub_requests["failed"] += 1
        else:
            self._context.hub_requests["accepted"] += 1

    async def _dismiss_revoked(self) -> None:
        if self._context.listeners:
            self._context.listeners.dismiss(await self._context.database.read(readers.revoked_ids))

    async def _prune(self) -> None:
        database, limits = self._context.database, self._context.settings.limits
        self._context.calls.forget_idle()
        while await database.write(log.drop_older, self._context.now() - limits.log_days * DAY):
            pass
        while await database.write(log.drop_excess, limits.log_megabytes * MEGABYTE):
            pass
