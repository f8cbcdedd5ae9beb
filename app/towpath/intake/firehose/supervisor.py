"""Holding every firehose open, in one of the processes on a profile."""

import asyncio
import logging
import random
from contextlib import suppress
from datetime import timedelta
from gettext import gettext as _

from towpath.intake.firehose.connection import FirehoseConnection
from towpath.intake.services import Services
from towpath.model.clock import wait_for_event
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.feeds import Feed
from towpath.model.status import Change
from towpath.net.rate_limits import host_of
from towpath.profile.locks import ProcessLock
from towpath.store.db.columns import millis
from towpath.store.feeds import feeds, firehoses

log = logging.getLogger(__name__)

FIRST_RETRY = timedelta(seconds=1)
LONGEST_RETRY = timedelta(minutes=15)
STEADY = timedelta(seconds=30)  # a connection that lasted this long starts the waits afresh
LOOK_SPACING_SECONDS = 0.25  # a refresh changes feeds by the hundred


class FirehoseSupervisor:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._holding = ProcessLock(services.profile.run / "firehoses.lock", retry_seconds=1.0)
        self._retries: set[asyncio.Event] = set()

    def retry_now(self) -> None:
        for retry in self._retries:
            retry.set()

    async def run_forever(self) -> None:
        """Follow the subscriptions, whichever process changes them."""
        services, changed = self._services, asyncio.Event()
        services.changes.listen(lambda change: changed.set() if change is Change.FEEDS else None)
        held: dict[tuple[int, str, str, str | None], asyncio.Task[None]] = {}
        while True:
            changed.clear()
            with suppress(TowpathError):
                wanted = await services.db.read(firehoses.subscribed)
                for ended in held.keys() - wanted:
                    held[ended].cancel()
                    await asyncio.wait([held.pop(ended)])
                held |= {new: services.tasks.start(self._hold(new[0])) for new in wanted - held.keys()}
            await asyncio.gather(changed.wait(), asyncio.sleep(LOOK_SPACING_SECONDS))

    async def _hold(self, feed_id: int) -> None:
        clock, retry, wait = self._services.clock, asyncio.Event(), FIRST_RETRY
        self._retries.add(retry)
        try:
            while self._services.db.fault:  # a read-only profile has no lock to give
                await retry.wait()
                retry.clear()
            async with self._holding:
                while True:
                    retry.clear()
                    started, trouble = clock.now(), await self._drink(feed_id)
                    wait = FIRST_RETRY if clock.now() - started >= STEADY and not trouble else wait
                    again = (
                        None if trouble is ErrorKind.GONE else clock.now() + wait * random.uniform(0.7, 1.3)
                    )
                    await wait_for_event(clock, retry, again)
                    wait = min(2 * wait, LONGEST_RETRY)
        finally:
            self._retries.remove(retry)

    async def _drink(self, feed_id: int) -> ErrorKind | None:
        """One connection. That one breaks is no trouble, unless it cannot be made again."""
        services = self._services
        try:
            await services.db.require_writable()
            feed = await services.db.read(feeds.by_id, feed_id)
        except TowpathError as error:
            return error.trouble
        if feed is None:
            return None
        if until := services.client.pauses.until(host_of(feed.url)):
            await services.clock.sleep_until(until)
        drinking = FirehoseConnection(services, feed)
        try:
            await drinking.run()
        except TowpathError as error:
            if not drinking.heard:
                return await self._failed(feed, error)
        except Exception:
            log.exception("Reading firehose %d failed", feed_id)
            words = _("Towpath failed while checking this feed.")
            return await self._failed(feed, TowpathError(ErrorKind.INTERNAL, words))
        return None

    async def _failed(self, feed: Feed, error: TowpathError) -> ErrorKind:
        log.info("Firehose %d: %s", feed.id, error)
        if error.trouble is not ErrorKind.OFFLINE:
            with suppress(TowpathError):
                await self._services.db.write(
                    feeds.update,
                    [feed.id],
                    checked_at=millis(self._services.clock.now()),
                    trouble=error.trouble,
                    error=str(error),
                    failures=feed.failures + 1,
                )
                self._services.changes.announce(Change.FEEDS)
        return error.trouble
