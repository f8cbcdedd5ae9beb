"""Pairing with a relay, and holding the profile's one connection to it."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial

from towpath import wire
from towpath.intake.push import pairing
from towpath.intake.push.pairing import Paired
from towpath.intake.push.receiver import Receiver
from towpath.intake.push.relay_requests import RelayRequests
from towpath.intake.push.session import REGISTERED, Session, set_connection, set_connection_failed
from towpath.intake.services import Services
from towpath.model.background import repeat
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.pairing_link import parse_link
from towpath.model.status import Change, RelayConnectionState, RelayStatus
from towpath.model.translation import _
from towpath.profile.locks import ProcessLock
from towpath.store.db import database, settings
from towpath.store.feeds import cached_feeds, push

log = logging.getLogger(__name__)

RETRY_AFTER_ERROR = timedelta(seconds=30)


class RelayConnection:
    def __init__(self, services: Services, wake_poller: Callable[[], None]) -> None:
        self._services = services
        self._receiver = Receiver(services, wake_poller)
        self._lock = ProcessLock(services.profile.run / "relay.lock", retry_seconds=1.0)
        self._retry_now = asyncio.Event()
        self._stays_connected = False

    async def connect(self, link: str, *, share_copies: bool = False) -> RelayStatus:
        """Pair with the relay of a pairing link, in place of any other."""
        try:
            offered = parse_link(link)
        except ValueError:
            words = _(
                "That is not a pairing link. The relay’s operator makes one with “towpath-relay invite”."
            )
            raise TowpathError(ErrorKind.BAD_URL, words) from None
        device = await asyncio.to_thread(pairing.device_id, self._services.profile, offered.token)
        paired, former = Paired(offered.url, offered.token, device=device), await self._paired()
        if former and (former.url, former.token) == (paired.url, paired.token):
            on_private_network = former.on_private_network
        else:
            # Nothing about the feeds is sent until it is known whether the relay is on a private address.
            hello, on_private_network = await RelayRequests(self._services.client, paired).probe()
            if former is None or former.token != paired.token:
                await self._refuse_if_in_use(hello)
        # The same token at a new URL is the same relay, so its subscriptions must stay.
        if former is None or former.token != paired.token:
            await self.catch_up()
            await self.disconnect()
            await self._services.db.write_durably(settings.put, REGISTERED, wire.fingerprint([]))
        await self._save(replace(paired, on_private_network=on_private_network, share_copies=share_copies))
        self.retry_now()
        await self.catch_up()
        return await self.status()

    async def _refuse_if_in_use(self, hello: wire.Hello) -> None:
        """Refuse a token that another client uses. Towpath 0.1 registers without claiming its token."""
        ours = await self._services.db.read(settings.get, REGISTERED)
        if not hello.claimed and hello.registered not in (wire.fingerprint([]), ours):
            raise TowpathError(ErrorKind.NEEDS_PASSWORD, wire.link_in_use())

    async def share_copies(self, share: bool) -> RelayStatus:
        """Choose whether due feeds are fetched from the relay's cache, which tells it their URLs."""
        paired = await self._paired()
        if paired is None:
            raise TowpathError(ErrorKind.NOT_POSSIBLE, _("Not paired with a relay."))
        await self._save(replace(paired, share_copies=share))
        await self.catch_up()
        return await self.status()

    async def disconnect(self) -> bool:
        """Delete the pairing and withdraw our subscriptions. Return False if the relay was not reached."""
        paired = await self._paired()
        await asyncio.to_thread(pairing.forget, self._services.profile)
        self._services.changes.announce(Change.RELAY)
        told = paired is None
        if paired:
            try:
                await RelayRequests(self._services.client, paired).register([], release=True)
                told = True
            except TowpathError as error:
                # A relay that refuses this device holds nothing for it.
                told = error.kind is ErrorKind.NEEDS_PASSWORD

        def forget(db: database.Connection) -> None:
            push.set_statuses(db, [], self._services.clock.now())
            # A relay that was not told still has our subscriptions, which pairing again must recognise.
            registered = None if told else settings.get(db, REGISTERED)
            settings.put_all(db, "relay.", dict.fromkeys(settings.starting_with(db, "relay.")))
            settings.put(db, REGISTERED, registered)

        await self._services.db.write_durably(forget)
        self._services.changes.announce(Change.RELAY, Change.FEEDS)
        return told

    async def status(self) -> RelayStatus:
        paired = await self._paired()
        offering, live = await self._services.db.read(push.counts)
        if paired is None:
            return RelayStatus(RelayConnectionState.UNPAIRED, None, offering, 0)
        stored = await self._services.db.read(settings.starting_with, "relay.")
        resting = RelayConnectionState.CONNECTING if self._stays_connected else RelayConnectionState.IDLE
        connection = RelayConnectionState(stored.get("connection", resting))
        return RelayStatus(
            connection,
            paired.url,
            offering,
            live,
            stored.get("error"),
            paired.share_copies,
            bool(stored.get("copies")),
            await self._services.db.read(cached_feeds.watched),
        )

    async def catch_up(self) -> None:
        """Handle the relay's waiting events once, for a command. Do nothing if a process is connected."""
        paired = await self._paired()
        can_run = not (self._stays_connected or self._services.db.write_error)
        if not (paired and can_run and self._lock.try_enter()):
            return
        try:
            # A command exits before any debounce would end, so a prompted feed is due at once.
            receiver = Receiver(self._services, lambda: None, first_wait=timedelta(0))
            await Session(self._services, paired, receiver).catch_up()
            await set_connection(self._services, None)
        except TowpathError as error:
            await set_connection_failed(self._services, error)
        finally:
            self._lock.leave()

    async def clear_stale_connection(self) -> None:
        """Clear the "connected" state that a killed process left, under which feeds are checked less."""
        connection = await self._services.db.read(settings.get, "relay.connection")
        with suppress(TowpathError):  # On a full disk, the library must still open for reading.
            if connection == RelayConnectionState.CONNECTED and self._lock.try_enter():
                try:
                    await set_connection(self._services, None)
                finally:
                    self._lock.leave()

    def retry_now(self) -> None:
        self._retry_now.set()

    async def run_forever(self) -> None:
        """Stay connected to the paired relay, and follow any process's changes to the pairing."""
        self._stays_connected = True
        changed = self._services.changes.watch(Change.RELAY)
        current: Paired | None = None
        connecting: asyncio.Task[None] | None = None
        while True:
            changed.clear()
            if (paired := await self._paired()) != current:
                if connecting:
                    connecting.cancel()
                    await asyncio.wait([connecting])
                if current := paired:
                    job = partial(self._stay_connected, current)
                    connecting = self._services.tasks.start(
                        repeat(job, self._services.clock, self._retry_now)
                    )
            await changed.wait()

    async def _stay_connected(self, paired: Paired) -> datetime:
        """Take the profile's connection lock, and stay connected until an error. Return when to retry."""
        try:
            if not self._services.db.write_error:  # The relay retains the events that cannot be stored yet.
                async with self._lock:
                    try:
                        await set_connection(self._services, None)
                        await Session(self._services, paired, self._receiver).stay_connected(self._retry_now)
                    finally:
                        with suppress(TowpathError):
                            await set_connection(self._services, None)
        except TowpathError as error:
            log.info("The connection to the relay must wait: %s", error)
        except Exception:
            log.exception("The connection to the relay failed")
        return self._services.clock.now() + RETRY_AFTER_ERROR

    async def _save(self, paired: Paired) -> None:
        await asyncio.to_thread(pairing.save, self._services.profile, paired)
        self._services.changes.announce(Change.RELAY)

    async def _paired(self) -> Paired | None:
        return await asyncio.to_thread(pairing.load, self._services.profile)
