"""Keeps every firehose connected. A lock ensures that only one of a profile's processes does so."""

import asyncio
import logging
import random
from contextlib import suppress
from datetime import timedelta

from towpath.intake.firehose.connection import FirehoseConnection
from towpath.intake.services import Services
from towpath.model.background import backoff, repeat
from towpath.model.clock import wait_for_event
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.feeds import Feed
from towpath.model.status import Change
from towpath.model.translation import _
from towpath.net.rate_limits import host_of
from towpath.profile.locks import ProcessLock
from towpath.store.feeds import checks, feeds, firehoses

log = logging.getLogger(__name__)

FIRST_RETRY = timedelta(seconds=1)
LONGEST_RETRY = timedelta(minutes=15)
STEADY = timedelta(seconds=30)  # a connection that lasted this long resets the back-off
DEBOUNCE_SECONDS = 0.25  # a refresh changes feeds by the hundred


class FirehoseSupervisor:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._lock = ProcessLock(services.profile.run / "firehoses.lock", retry_seconds=1.0)
        self._retries: set[asyncio.Event] = set()
        self._tasks: dict[tuple[int, str, str, str | None], asyncio.Task[None]] = {}

    def retry_now(self) -> None:
        for retry in self._retries:
            retry.set()

    async def run_forever(self) -> None:
        """Keep a connection for each firehose, following the changes that any process makes to them."""
        changed = self._services.changes.watch(Change.FEEDS)
        await repeat(self._update_connections, self._services.clock, changed, rest_seconds=DEBOUNCE_SECONDS)

    async def _update_connections(self) -> None:
        services, tasks = self._services, self._tasks
        wanted = await services.db.read(firehoses.subscribed)
        for ended in tasks.keys() - wanted:
            tasks[ended].cancel()
            await asyncio.wait([tasks.pop(ended)])
        tasks |= {new: services.tasks.start(self._stay_connected(new[0])) for new in wanted - tasks.keys()}

    async def _stay_connected(self, feed_id: int) -> None:
        clock, retry, retries = self._services.clock, asyncio.Event(), 0
        self._retries.add(retry)
        try:
            while self._services.db.write_error:  # the lock file cannot be made in a read-only profile
                await retry.wait()
                retry.clear()
            async with self._lock:
                while True:
                    retry.clear()
                    started, error = clock.now(), await self._connect(feed_id)
                    retries = 0 if clock.now() - started >= STEADY and not error else retries
                    wait = backoff(FIRST_RETRY, LONGEST_RETRY, retries) * random.uniform(0.7, 1.3)
                    await wait_for_event(
                        clock, retry, None if error is ErrorKind.GONE else clock.now() + wait
                    )
                    retries += 1
        finally:
            self._retries.remove(retry)

    async def _connect(self, feed_id: int) -> ErrorKind | None:
        """Run one connection to its end. A break is an error only if nothing had been received."""
        services = self._services
        try:
            await services.db.require_writable()
            feed = await services.db.read(feeds.by_id, feed_id)
        except TowpathError as error:
            return error.kind
        if feed is None:
            return None
        if until := services.client.pauses.until(host_of(feed.url)):
            await services.clock.sleep_until(until)
        connection = FirehoseConnection(services, feed)
        try:
            await connection.run()
        except TowpathError as error:
            if not connection.received:
                return await self._record_failure(feed, error)
        except Exception:
            log.exception("Reading firehose %d failed", feed_id)
            words = _("Towpath failed while checking this feed.")
            return await self._record_failure(feed, TowpathError(ErrorKind.INTERNAL, words))
        return None

    async def _record_failure(self, feed: Feed, error: TowpathError) -> ErrorKind:
        log.info("Firehose %d: %s", feed.id, error)
        if error.kind is not ErrorKind.OFFLINE:
            with suppress(TowpathError):
                now = self._services.clock.now()
                await self._services.db.write(checks.record_failure, feed.id, error, now)
                self._services.changes.announce(Change.FEEDS)
        return error.kind
