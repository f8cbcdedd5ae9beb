"""A session with the paired relay, which registers our subscriptions and handles its events."""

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
from towpath.model.background import backoff
from towpath.model.clock import wait_for_event
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.status import Change, RelayConnectionState
from towpath.store.db import database, settings
from towpath.store.feeds import push

log = logging.getLogger(__name__)

REGISTERED = "relay.registered"  # the fingerprint of the set that the relay last accepted
FIRST_RETRY = timedelta(milliseconds=500)
LONGEST_RETRY = timedelta(minutes=1)
# An import changes the subscriptions feed by feed, so registrations are spaced out.
REGISTER_SPACING_SECONDS = 1.0


async def set_connection(
    services: Services, connection: RelayConnectionState | None, error: str | None = None
) -> None:
    await services.db.write(settings.put_all, "relay.", {"connection": connection, "error": error})
    services.changes.announce(Change.RELAY, Change.FEEDS)


async def set_connection_failed(services: Services, error: TowpathError) -> None:
    refused = error.kind is ErrorKind.NEEDS_PASSWORD
    state = RelayConnectionState.REFUSED if refused else RelayConnectionState.AWAY
    await set_connection(services, state, str(error))


class Session:
    def __init__(self, services: Services, paired: Paired, receiver: Receiver) -> None:
        self._services = services
        self._paired = paired
        self._receiver = receiver
        self._requests = RelayRequests(services.client, paired)
        self._watches = Watches(services, paired)
        # Without this lock, a registration's older statuses could overwrite a newer change of state.
        self._registering = asyncio.Lock()
        self._greeted = asyncio.Event()
        self._must_claim = False  # the token is free, and registering claims it

    async def catch_up(self) -> None:
        """Handle the waiting events and register what has changed, without staying connected."""
        more = True

        async def handle(event: wire.Event) -> None:
            nonlocal more
            more |= not isinstance(event, wire.Hello | wire.Heartbeat)
            await self._handle(event)

        while more:
            more = False
            await self._requests.poll(await self._cursor(), handle, wait=0)
        await self._register(force=self._must_claim)

    async def stay_connected(self, retry_now: asyncio.Event) -> NoReturn:
        clock, failures = self._services.clock, 0
        while True:
            self._greeted.clear()
            retry_now.clear()
            try:
                with self._services.workers.kept_warm():
                    await self._listen_and_register()
            except TowpathError as error:
                if self._services.db.write_error:
                    raise  # The event could not be stored, and reconnecting would only fetch it again.
                log.info("The relay is away: %s", error)
                await set_connection_failed(self._services, error)
            failures = 0 if self._greeted.is_set() else failures + 1
            wait = backoff(FIRST_RETRY, LONGEST_RETRY, failures)
            await wait_for_event(clock, retry_now, clock.now() + wait * random.uniform(0.7, 1.3))

    async def _listen_and_register(self) -> None:
        try:
            async with asyncio.TaskGroup() as group:
                registering = group.create_task(self._register_changes())
                await self._listen()
                registering.cancel()
        except* TowpathError as failures:
            failure = failures.exceptions[0]
        else:
            return
        raise failure

    async def _listen(self) -> None:
        try:
            await self._requests.stream(await self._cursor(), self._handle)
        except Buffered:
            await self._requests.poll(await self._cursor(), self._handle, wait=0)
            while True:
                await self._requests.poll(await self._cursor(), self._handle)

    async def _register_changes(self) -> None:
        await self._greeted.wait()
        await set_connection(self._services, RelayConnectionState.CONNECTED)
        changed = self._services.changes.watch(Change.FEEDS)
        # The first is forced, since statuses may have changed in a part of the log that has been pruned.
        await self._register(force=True)
        await self._services.workers.run(jobs.warm_up)
        while True:
            await changed.wait()
            changed.clear()
            if await self._register():
                await asyncio.sleep(REGISTER_SPACING_SECONDS)

    async def _register(self, *, force: bool = False) -> bool:
        """Send the subscriptions to the relay if they have changed. Return whether they were sent."""
        db = self._services.db
        async with self._registering:
            offered = await db.read(push.wanted, to_private_network=self._paired.on_private_network)
            wanted = [*offered, *await self._watches.wanted()][: wire.SUBSCRIPTIONS]
            fingerprint = wire.fingerprint(wanted)
            if not force and fingerprint == await db.read(settings.get, REGISTERED):
                return False
            statuses = await self._requests.register(wanted)

            def store(connection: database.Connection) -> None:
                push.set_statuses(connection, statuses, self._services.clock.now())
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
                await self._resynchronise(event.cursor)
            case wire.Heartbeat():
                await self._receiver.heartbeat(event)

    async def _hello(self, event: wire.Hello) -> None:
        self._must_claim = event.claimed is False
        if event.copies != bool(await self._services.db.read(settings.get, OFFERED)):
            await self._services.db.write(settings.put, OFFERED, event.copies)
            self._services.changes.announce(Change.RELAY, Change.FEEDS)
        # Only the first hello is compared, since a later one may predate a registration in flight.
        if not self._greeted.is_set():
            if event.registered != await self._services.db.read(settings.get, REGISTERED):
                await self._resynchronise(None)
            self._greeted.set()

    async def _resynchronise(self, cursor: str | None) -> None:
        await self._receiver.missed(cursor, None)
        await self._register(force=True)

    async def _cursor(self) -> str | None:
        cursor: str | None = await self._services.db.read(settings.get, CURSOR)
        return cursor
