"""Talking with the paired relay: keeping it in step with the subscriptions, and taking its events."""

import asyncio
import logging
import random
from datetime import timedelta
from typing import NoReturn

from towpath import wire
from towpath.intake import jobs
from towpath.intake.push.cached_feeds import OFFERED, Watches
from towpath.intake.push.pairing import Paired
from towpath.intake.push.receiver import CURSOR, Receiver
from towpath.intake.push.relay_requests import Buffered, RelayRequests
from towpath.intake.services import Services
from towpath.model.clock import wait_for_event
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.status import Change, RelayConnectionState
from towpath.store.db import database, settings
from towpath.store.feeds import push

log = logging.getLogger(__name__)

REGISTERED = "relay.registered"  # the fingerprint of the set that the relay last accepted
FIRST_RETRY = timedelta(milliseconds=500)
LONGEST_RETRY = timedelta(minutes=1)
# An import changes the wanted set feed by feed.
REGISTER_SPACING_SECONDS = 1.0


async def set_connection(
    services: Services, connection: RelayConnectionState | None, error: str | None = None
) -> None:
    await services.db.write(settings.put_all, "relay.", {"connection": connection, "error": error})
    services.changes.announce(Change.RELAY, Change.FEEDS)


class Session:
    def __init__(self, services: Services, paired: Paired, receiver: Receiver) -> None:
        self._services = services
        self._paired = paired
        self._receiver = receiver
        self._calls = RelayRequests(services.client, paired)
        self._watches = Watches(services, paired)
        # A change of state can overtake the answer to a registration, which would then undo it.
        self._registering = asyncio.Lock()
        self._greeted = asyncio.Event()
        self._must_claim = False  # the token is free, and registering claims it

    async def catch_up(self) -> None:
        """Take what is waiting and register what has changed, without staying connected."""
        more = True

        async def handle(event: wire.Event) -> None:
            nonlocal more
            more |= not isinstance(event, wire.Hello | wire.Heartbeat)
            await self._handle(event)

        while more:
            more = False
            await self._calls.poll(await self._cursor(), handle, wait=0)
        await self._register(regardless=self._must_claim)

    async def stay_connected(self, retry_now: asyncio.Event) -> NoReturn:
        clock, wait = self._services.clock, FIRST_RETRY
        while True:
            self._greeted.clear()
            retry_now.clear()
            try:
                with self._services.workers.kept_warm():
                    await self._listen_and_keep_in_step()
            except TowpathError as error:
                if self._services.db.write_error:
                    raise  # asking again would only fetch the same event again
                log.info("The relay is away: %s", error)
                refused = error.kind is ErrorKind.NEEDS_PASSWORD
                await set_connection(
                    self._services,
                    RelayConnectionState.REFUSED if refused else RelayConnectionState.AWAY,
                    str(error),
                )
            wait = FIRST_RETRY if self._greeted.is_set() else min(wait * 1.5, LONGEST_RETRY)
            await wait_for_event(clock, retry_now, clock.now() + wait * random.uniform(0.7, 1.3))

    async def _listen_and_keep_in_step(self) -> None:
        try:
            async with asyncio.TaskGroup() as group:
                keeping_in_step = group.create_task(self._keep_in_step())
                await self._listen()
                keeping_in_step.cancel()
        except* TowpathError as failures:
            failure = failures.exceptions[0]
        else:
            return
        raise failure

    async def _listen(self) -> None:
        try:
            await self._calls.stream(await self._cursor(), self._handle)
        except Buffered:
            await self._calls.poll(await self._cursor(), self._handle, wait=0)
            while True:
                await self._calls.poll(await self._cursor(), self._handle)

    async def _keep_in_step(self) -> None:
        await self._greeted.wait()
        await set_connection(self._services, RelayConnectionState.CONNECTED)
        changed = asyncio.Event()
        stop = self._services.changes.listen(lambda change: changed.set() if change is Change.FEEDS else None)
        try:
            # Once regardless: states may have changed in a part of the log that is gone.
            await self._register(regardless=True)
            await self._services.workers.run(jobs.warm_up)
            while True:
                await changed.wait()
                changed.clear()
                if await self._register():
                    await asyncio.sleep(REGISTER_SPACING_SECONDS)
        finally:
            stop()

    async def _register(self, *, regardless: bool = False) -> bool:
        db = self._services.db
        async with self._registering:
            offered = await db.read(push.wanted, private_too=self._paired.private)
            wanted = [*offered, *await self._watches.wanted()][: wire.SUBSCRIPTIONS]
            fingerprint = wire.fingerprint(wanted)
            if not regardless and fingerprint == await db.read(settings.get, REGISTERED):
                return False
            standings = await self._calls.register(wanted)

            def store(connection: database.Connection) -> None:
                push.set_standings(connection, standings, self._services.clock.now())
                settings.put(connection, REGISTERED, fingerprint)

            await db.write(store)
        self._services.changes.announce(Change.RELAY, Change.FEEDS)
        return True

    async def _handle(self, event: wire.Event) -> None:
        match event:
            case wire.Hello():
                await self._hello(event)
            case wire.Push():
                await self._receiver.push(event)
            case wire.Ping():
                await self._receiver.ping(event)
            case wire.StateChange():
                async with self._registering:
                    await self._receiver.state_change(event)
            case wire.Missed():
                await self._receiver.missed(event.cursor, event.subscriptions)
            case wire.Reset():
                await self._start_again(event.cursor)
            case wire.Heartbeat():
                await self._receiver.heartbeat(event)

    async def _hello(self, event: wire.Hello) -> None:
        self._must_claim = event.claimed is False
        if event.copies != bool(await self._services.db.read(settings.get, OFFERED)):
            await self._services.db.write(settings.put, OFFERED, event.copies)
            self._services.changes.announce(Change.RELAY, Change.FEEDS)
        # Later polls say hello too, but those can cross a registration that is on its way.
        if not self._greeted.is_set():
            if event.registered != await self._services.db.read(settings.get, REGISTERED):
                await self._start_again(None)
            self._greeted.set()

    async def _start_again(self, cursor: str | None) -> None:
        await self._receiver.missed(cursor, None)
        await self._register(regardless=True)

    async def _cursor(self) -> str | None:
        cursor: str | None = await self._services.db.read(settings.get, CURSOR)
        return cursor
