"""Pairing with a relay, and holding the profile's one connection to it."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from gettext import gettext as _

from towpath import wire
from towpath.intake.push import pairing
from towpath.intake.push.pairing import Paired
from towpath.intake.push.receiver import Receiver
from towpath.intake.push.relay_requests import RelayRequests
from towpath.intake.push.session import REGISTERED, Session, set_connection
from towpath.intake.services import Services
from towpath.model.clock import wait_for_event
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.pairing_link import parse_link
from towpath.model.status import Change, RelayConnectionState, RelayStatus
from towpath.profile.locks import ProcessLock
from towpath.store.db import database, settings
from towpath.store.feeds import cached_feeds, push

log = logging.getLogger(__name__)

AFTER_A_FAULT = timedelta(seconds=30)


class RelayConnection:
    def __init__(self, services: Services, wake_poller: Callable[[], None]) -> None:
        self._services = services
        self._receiver = Receiver(services, wake_poller)
        self._listening = ProcessLock(services.profile.run / "relay.lock", retry_seconds=1.0)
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
            raise TowpathError(ErrorKind.BAD_ADDRESS, words) from None
        device = await asyncio.to_thread(pairing.device_id, self._services.profile, offered.token)
        paired, former = Paired(offered.url, offered.token, device=device), await self._paired()
        if former and (former.url, former.token) == (paired.url, paired.token):
            private = former.private
        else:
            # Nothing about the feeds is sent until it is known whether the relay is on a private address.
            hello, private = await RelayRequests(self._services.client, paired).probe()
            if former is None or former.token != paired.token:
                await self._refuse_if_in_use(hello)
        # The same token at a new address is the same relay, and what it holds for us must stay.
        if former is None or former.token != paired.token:
            await self.catch_up()
            await self.disconnect()
            await self._services.db.write_durably(settings.put, REGISTERED, wire.fingerprint([]))
        await self._save(replace(paired, private=private, share_copies=share_copies))
        self.retry_now()
        await self.catch_up()
        return await self.status()

    async def _refuse_if_in_use(self, hello: wire.Hello) -> None:
        """Where the app or the relay is version 0.1, a token is in use with no claim to show it."""
        ours = await self._services.db.read(settings.get, REGISTERED)
        if not hello.claimed and hello.registered not in (wire.fingerprint([]), ours):
            raise TowpathError(ErrorKind.NEEDS_PASSWORD, wire.link_in_use())

    async def share_copies(self, share: bool) -> RelayStatus:
        """Whether due feeds are taken from the relay, which then learns their addresses."""
        paired = await self._paired()
        if paired is None:
            raise TowpathError(ErrorKind.NOT_POSSIBLE, _("Not paired with a relay."))
        await self._save(replace(paired, share_copies=share))
        await self.catch_up()
        return await self.status()

    async def disconnect(self) -> bool:
        """Forget the relay, and ask it to forget us. False if it could not be told."""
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
            push.set_standings(db, [], self._services.clock.now())
            # A relay that was not told still holds our set, which pairing again must recognise.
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
        """For one-shot commands. Where a process stays connected, it does this by itself."""
        paired = await self._paired()
        if (
            paired is None
            or self._stays_connected
            or self._services.db.write_error
            or not self._listening.try_enter()
        ):
            return
        try:
            # A command does not stay for a wait to end, so what is announced is due at once.
            receiver = Receiver(self._services, lambda: None, first_wait=timedelta(0))
            await Session(self._services, paired, receiver).catch_up()
            await set_connection(self._services, None)
        except TowpathError as error:
            refused = error.kind is ErrorKind.NEEDS_PASSWORD
            await set_connection(
                self._services,
                RelayConnectionState.REFUSED if refused else RelayConnectionState.AWAY,
                str(error),
            )
        finally:
            self._listening.leave()

    async def clear_stale_connection(self) -> None:
        """A process that was killed leaves "connected" behind, and feeds would go on trusting its stream."""
        connection = await self._services.db.read(settings.get, "relay.connection")
        with suppress(TowpathError):  # on a full disk, the library still opens for reading
            if connection == RelayConnectionState.CONNECTED and self._listening.try_enter():
                try:
                    await set_connection(self._services, None)
                finally:
                    self._listening.leave()

    def retry_now(self) -> None:
        self._retry_now.set()

    async def run_forever(self) -> None:
        """Follow the pairing, whichever process changes it."""
        self._stays_connected = True
        changed = asyncio.Event()
        self._services.changes.listen(lambda change: changed.set() if change is Change.RELAY else None)
        current: Paired | None = None
        holding: asyncio.Task[None] | None = None
        while True:
            changed.clear()
            if (paired := await self._paired()) != current:
                if holding:
                    holding.cancel()
                    await asyncio.wait([holding])
                current, holding = paired, self._services.tasks.start(self._hold(paired)) if paired else None
            await changed.wait()

    async def _hold(self, paired: Paired) -> None:
        clock = self._services.clock
        while True:
            self._retry_now.clear()
            try:
                if not self._services.db.write_error:  # the relay keeps what cannot be stored yet
                    await self._take_turn(paired)
            except TowpathError as error:
                log.info("The connection to the relay must wait: %s", error)
            except Exception:
                log.exception("The connection to the relay failed")
            await wait_for_event(clock, self._retry_now, clock.now() + AFTER_A_FAULT)

    async def _take_turn(self, paired: Paired) -> None:
        async with self._listening:
            try:
                await set_connection(self._services, None)
                await Session(self._services, paired, self._receiver).stay_connected(self._retry_now)
            finally:
                with suppress(TowpathError):
                    await set_connection(self._services, None)

    async def _save(self, paired: Paired) -> None:
        await asyncio.to_thread(pairing.save, self._services.profile, paired)
        self._services.changes.announce(Change.RELAY)

    async def _paired(self) -> Paired | None:
        return await asyncio.to_thread(pairing.load, self._services.profile)
