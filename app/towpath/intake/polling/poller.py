"""Refreshing feeds, on request and on schedule."""

import asyncio
import logging
from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Callable, Collection, Iterable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from functools import partial

from towpath.formats.sites.hosts import may_be_outage
from towpath.intake import clock_check, jobs
from towpath.intake.feed_request import Fetched
from towpath.intake.polling import backfill, outcomes
from towpath.intake.polling.batch_writer import BatchWriter
from towpath.intake.polling.check import FeedCheck
from towpath.intake.polling.connectivity import Outage, is_online, loop_time, may_be_the_network
from towpath.intake.polling.feed_update import Unsubscribed, current_feed
from towpath.intake.polling.fetch_session import FetchSession
from towpath.intake.polling.host_queues import check_by_host, queue_of
from towpath.intake.polling.site_addresses import move_to_feed_of_site
from towpath.intake.push.cached_feeds import CachedFeeds
from towpath.intake.services import Services
from towpath.model.background import repeat
from towpath.model.errors import ErrorKind, MaybeOffline, TowpathError
from towpath.model.feeds import Feed
from towpath.model.polling import PollState
from towpath.model.status import Change, Progress, Refreshed
from towpath.model.translation import _
from towpath.net.rate_limits import HostLimiter, HostPaused, Release, host_of, priority
from towpath.profile.locks import FeedBusy, FeedLocks
from towpath.store.db.database import Connection
from towpath.store.feeds import feeds, push, schedule

log = logging.getLogger(__name__)

STORE_RETRY = timedelta(minutes=1)
# With no other host to probe, this many hosts failing together count as a network outage.
HOSTS_FOR_OUTAGE = 3
# Every finished check wakes the scheduler, so during a refresh its reads of the schedule are debounced.
DEBOUNCE_SECONDS = 0.2
# Among this many feeds one has nearly always changed, so the parsers start while responses are awaited.
FEEDS_FOR_WARM_UP = 50
# How long a refresh waits for another process's lock on a feed, before it leaves the feed to that process.
OTHER_PROCESS_SECONDS = 1.0


@dataclass(slots=True)
class _Refresh:
    """The options and running totals of one refresh."""

    force: bool
    named: bool = False  # the user named these feeds, so the refresh waits for any that is locked
    waits_until: datetime | None = None  # a host's pause that ends by then is waited out
    checked: int = 0
    added: int = 0
    paused: int = 0
    site_down: int = 0
    failed: list[tuple[Feed, TowpathError]] = field(default_factory=list)
    maybe_offline: list[tuple[Feed, TowpathError]] = field(default_factory=list)  # failures not yet recorded
    maybe_offline_at: float = 0.0  # the event-loop time of the last of those
    online: bool = False


class Poller:
    def __init__(self, services: Services, on_forced: Callable[[], None]) -> None:
        self.progress = Progress()
        self._services = services
        self._on_forced = on_forced
        self._cached_feeds = CachedFeeds(services)
        self._writer = BatchWriter(services)
        # An overall slot is held until the commit, so that downloads cannot pile up ahead of the parsers.
        self._limiter = HostLimiter()
        self._locks = FeedLocks(services.profile.run)
        self._claimed = Counter[int]()  # by feed id, how many of this process's refreshes include it
        self._outage = Outage(services, self.wake)
        self._wake = asyncio.Event()
        self._refreshes = 0

    async def refresh(
        self, *, force: bool = False, feed_ids: Iterable[int] | None = None, patience: timedelta | None = None
    ) -> Refreshed:
        """Check the feeds that are due. `force` checks all but the stopped, and `feed_ids` exactly those.

        Feeds whose host has asked for a pause are put off, unless the pause ends within `patience`.
        """
        await self._services.db.require_writable()
        self._outage.end()
        if force or feed_ids is not None:
            self._on_forced()
        await clock_check.check_clock(self._services)
        now = self._services.clock.now()
        waits_until = now + patience if patience else None
        if feed_ids is not None:
            wanted = await self._services.db.read(schedule.polled_urls, list(feed_ids))
            with priority():
                done = await self._run(_Refresh(force=True, named=True, waits_until=waits_until), wanted)
        else:
            wanted = await self._services.db.read(schedule.due, None if force else now, waits_until)
            done = await self._run(_Refresh(force, waits_until=waits_until), wanted)
        if self._services.db.write_error:
            raise self._services.db.write_error.with_traceback(None)
        return done

    async def take(self, feed_id: int, url: str, fetched: Fetched) -> None:
        """Check a feed whose document the caller has already fetched."""
        with priority():
            await self._check(
                _Refresh(force=True, named=True, online=True), feed_id, url, AsyncExitStack(), fetched
            )
        await clock_check.check_clock(self._services)

    async def load_older(self, feed_id: int) -> int:
        await self._services.db.require_writable()
        async with self._locks.hold(feed_id), self._session(feed_id) as (session, _prompted):
            await backfill.load_older(session)
            return session.added

    def warm_up(self, feed_count: int) -> None:
        """Start the HTTP client and the parsers, if so many feeds are about to be checked that it pays."""
        if feed_count >= FEEDS_FOR_WARM_UP:
            self._services.tasks.start(self._services.client.warm_up())
            for _worker in range(2):
                self._services.tasks.start(self._services.workers.run(jobs.warm_up))

    def wake(self) -> None:
        """Make the scheduler read the schedule again."""
        self._wake.set()

    def catch_up(self) -> None:
        """Retry the feeds that wait for the network."""
        self._outage.end()
        self.wake()

    async def run_forever(self) -> None:
        await repeat(self._start_due, self._services.clock, self._wake, retry=STORE_RETRY)

    async def _start_due(self) -> datetime | None:
        """Start a refresh if any feed is due. Return when to read the schedule again."""
        db, clock = self._services.db, self._services.clock
        if self._refreshes:
            await asyncio.sleep(DEBOUNCE_SECONDS)
        else:  # A running refresh checks the clock when it ends.
            await clock_check.check_clock(self._services)
        if db.write_error:
            return None
        due_at = await db.read(schedule.earliest_due, [*self._claimed, *self._outage.waiting])
        if due_at and due_at <= clock.now():
            due = await db.read(schedule.due, clock.now())
            due = [(feed_id, url) for feed_id, url in due if feed_id not in self._outage.waiting]
            self._services.tasks.start(self._run(_Refresh(force=False), due))
        return due_at

    def _unclaim(self, *feed_ids: int) -> None:
        for feed_id in feed_ids:
            self._claimed[feed_id] -= 1
            if not self._claimed[feed_id]:
                del self._claimed[feed_id]

    async def _run(self, refresh: _Refresh, wanted: list[tuple[int, str]]) -> Refreshed:
        claimed = [(feed_id, url) for feed_id, url in wanted if refresh.named or feed_id not in self._claimed]
        unfinished = {feed_id for feed_id, _url in claimed}
        self._claimed.update(unfinished)
        self._refreshes += 1
        self._report(replace(self.progress, total=self.progress.total + len(claimed)))

        unstarted = defaultdict[str, set[int]](set)  # by host
        for feed_id, url in claimed:
            unstarted[queue_of(url)].add(feed_id)

        def finish(*feed_ids: int) -> None:
            unfinished.difference_update(feed_ids)
            self._unclaim(*feed_ids)
            self._report(replace(self.progress, done=self.progress.done + len(feed_ids)))
            self.wake()

        async def check(feed_id: int, url: str, slot: AsyncExitStack) -> None:
            host = queue_of(url)
            until = await self._pause_left(refresh, host)
            if feed_id not in unstarted[host]:
                return  # It was put off with the rest of its host's feeds.
            if until:
                waiting = unstarted.pop(host)
                if await self._put_off(refresh, waiting, until):
                    finish(*waiting)
                return
            unstarted[host].remove(feed_id)
            if await self._check(refresh, feed_id, url, slot):
                finish(feed_id)

        self.warm_up(len(claimed))
        try:
            await self._services.quotas.load()
            await check_by_host(claimed, check, self._services.quotas.is_limited)
            elsewhere = len(unfinished) - len(refresh.maybe_offline)
            offline = await self._detect_outage(refresh)
            await clock_check.check_clock(self._services)
        finally:
            self._unclaim(*unfinished)
            self._refreshes -= 1
            done, total = (
                (self.progress.done + len(unfinished), self.progress.total) if self._refreshes else (0, 0)
            )
            self._outage.end_if_answered()
            self._report(Progress(done=done, total=total, offline=bool(self._outage.waiting)))
            self.wake()
        if not self._refreshes:
            await self._services.client.close_idle()
        return Refreshed(
            refresh.checked,
            refresh.added,
            tuple(refresh.failed),
            refresh.paused,
            offline,
            elsewhere,
            refresh.site_down,
        )

    async def _pause_left(self, refresh: _Refresh, host: str) -> datetime | None:
        """Wait out the host's pause if the refresh has time for that. Otherwise return when it ends."""
        quotas = self._services.quotas
        while (until := quotas.until(host)) and refresh.waits_until and until <= refresh.waits_until:
            await self._services.clock.sleep_until(until)
        return until

    async def _put_off(self, refresh: _Refresh, feed_ids: Collection[int], until: datetime) -> bool:
        """Make feeds wait for their host, all in one write. Return whether they are finished with."""

        def put_off(db: Connection) -> None:
            # Another process may have checked some of them since this refresh began.
            now = self._services.clock.now()
            by = max(now, refresh.waits_until or now)
            outcomes.put_off(db, feed_ids if refresh.force else schedule.still_due(db, feed_ids, by), until)

        try:
            await self._services.db.write(put_off)
        except TowpathError as error:
            return self._not_stored(error, *feed_ids)
        refresh.paused += len(feed_ids)
        self._services.changes.announce(Change.FEEDS)
        return True

    async def _check(
        self, refresh: _Refresh, feed_id: int, url: str, slot: AsyncExitStack, fetched: Fetched | None = None
    ) -> bool:
        """Lock and check a feed. Return whether it is finished with. Raise FeedBusy unless forced.

        `slot` is closed as soon as the host has answered.
        """
        if self._services.db.write_error and not fetched:
            return False  # The result could not be stored.
        wait_seconds = None if refresh.named else OTHER_PROCESS_SECONDS
        try:
            async with (
                self._limiter.at(host_of(url)) as release_host,
                self._locks.hold(feed_id, wait_seconds),
            ):
                slot.push_async_callback(release_host)
                return await self._check_locked(refresh, feed_id, url, fetched, slot.aclose)
        except FeedBusy:
            if refresh.force:
                return False  # The host's other feeds may not be due, so no other process would check them.
            raise
        except TowpathError as error:
            return await self._record_failure(refresh, feed_id, url, error)

    async def _check_locked(
        self, refresh: _Refresh, feed_id: int, url: str, fetched: Fetched | None, release_host: Release
    ) -> bool:
        """Check a feed and record any exception as its failure. Return whether it is finished with."""
        try:
            async with self._session(feed_id, release_host) as (session, prompted):
                due = session.feed.next_check
                if not (refresh.force or (due and due <= self._services.clock.now())):
                    return True  # Another refresh has checked it since this one began.
                try:
                    await FeedCheck(session, self._cached_feeds, prompted=prompted).run(
                        force=refresh.force, fetched=fetched
                    )
                finally:
                    refresh.added += session.added
        except Unsubscribed:
            return True
        except TowpathError as error:
            failure = error
        except Exception:
            log.exception("Checking feed %d failed", feed_id)
            failure = TowpathError(ErrorKind.INTERNAL, _("Towpath failed while checking this feed."))
        else:
            refresh.checked += 1
            return True
        if failure.kind is ErrorKind.WEB_PAGE and await move_to_feed_of_site(self._services, feed_id):
            return await self._check_locked(refresh, feed_id, url, None, release_host)
        return await self._record_failure(refresh, feed_id, url, failure)

    async def _record_failure(self, refresh: _Refresh, feed_id: int, url: str, error: TowpathError) -> bool:
        """Record a failed check. Return False if it is not yet known whether the feed is at fault."""
        services = self._services
        try:
            feed = await services.db.read(feeds.by_id, feed_id)
            if feed is None:
                return True
            await services.db.require_writable()  # A full disk is not the feed's fault.
            if not refresh.online and may_be_the_network(feed, error):
                refresh.maybe_offline.append((feed, error))
                refresh.maybe_offline_at = loop_time()
                return False
            if isinstance(error, MaybeOffline):
                error = error.if_online
            now = services.clock.now()
            if isinstance(error, HostPaused):
                refresh.paused += 1
                await services.db.write(outcomes.record_wait, feed_id, error, now)
            elif may_be_outage(url, error) and await services.db.write(outcomes.record_outage, feed_id, now):
                refresh.site_down += 1
            else:
                refresh.checked += 1
                refresh.failed.append((feed, error))
                log.info("Feed %d: %s", feed_id, error, exc_info=error.kind is ErrorKind.INTERNAL and error)
                paused_until = services.quotas.until(host_of(url))
                await services.db.write(outcomes.record_failure, feed_id, error, paused_until, now)
            services.changes.announce(Change.FEEDS)
        except TowpathError as store_error:
            return self._not_stored(store_error, feed_id)
        return True

    def _not_stored(self, error: TowpathError, *feed_ids: int) -> bool:
        """Deal with feeds whose next check could not be stored. Return whether they are finished with."""
        if self._services.db.write_error:
            return False  # They stay due, and all checks wait until the store is writable.
        log.warning("%s", error)
        for feed_id in feed_ids:  # Without a wait they would be due again at once.
            self._services.tasks.start(self._postpone(feed_id))
        return True

    async def _detect_outage(self, refresh: _Refresh) -> int:
        """Decide whether the computer is offline, and return how many feeds are postponed if so."""
        if not refresh.maybe_offline:
            return 0
        hosts = {host_of(feed.url) for feed, _error in refresh.maybe_offline}
        online = await is_online(self._services, refresh.maybe_offline_at, hosts)
        no_route = any(error.kind is ErrorKind.OFFLINE for _feed, error in refresh.maybe_offline)
        if online is False or (online is None and (no_route or len(hosts) >= HOSTS_FOR_OUTAGE)):
            self._outage.add(refresh.maybe_offline)
            return len(refresh.maybe_offline)
        refresh.online = True
        if online:  # The network may have come back only after they failed.
            await check_by_host(
                [(feed.id, feed.url) for feed, _error in refresh.maybe_offline], partial(self._check, refresh)
            )
        else:
            for feed, error in refresh.maybe_offline:
                await self._record_failure(refresh, feed.id, feed.url, error)
        return 0

    async def _postpone(self, feed_id: int) -> None:
        self._claimed[feed_id] += 1
        await self._services.clock.sleep_until(self._services.clock.now() + STORE_RETRY)
        self._unclaim(feed_id)
        self.wake()

    @asynccontextmanager
    async def _session(
        self, feed_id: int, release_host: Release | None = None
    ) -> AsyncIterator[tuple[FetchSession, bool]]:
        """Yield a session, and whether a push signal asked for the check. The caller holds the lock."""

        def load(db: Connection) -> tuple[Feed, PollState, bool]:
            return current_feed(db, feed_id), schedule.state(db, feed_id), push.is_prompted(db, feed_id)

        feed, state, prompted = await self._services.db.read(load)
        with self._writer.expecting():
            yield FetchSession(self._services, self._writer, feed, state, release_host), prompted

    def _report(self, progress: Progress) -> None:
        self.progress = progress
        self._services.changes.announce_here(Change.PROGRESS)
