"""Checking the feeds that are due, many at once, now or for as long as the library is open."""

import asyncio
import logging
from collections import Counter
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace
from datetime import timedelta
from functools import partial
from gettext import gettext as _

from towpath.intake import clock_check, jobs
from towpath.intake.feed_request import Fetched
from towpath.intake.polling import backfill, outcomes
from towpath.intake.polling.batch_writer import BatchWriter
from towpath.intake.polling.check import FeedCheck
from towpath.intake.polling.connectivity import Outage, is_online, loop_time, may_be_the_network
from towpath.intake.polling.fetch_session import FetchSession, Unsubscribed
from towpath.intake.polling.host_queues import check_by_host
from towpath.intake.push.cached_feeds import CachedFeeds
from towpath.intake.services import Services
from towpath.model.clock import wait_for_event
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.feeds import Feed
from towpath.model.polling import PollState
from towpath.model.status import Change, Progress, Refreshed
from towpath.net.rate_limits import HostLimiter, HostPaused, host_of, priority
from towpath.profile.locks import FeedBusy, FeedLocks
from towpath.store.db.database import Connection
from towpath.store.feeds import feeds, push, schedule
from towpath.store.feeds.host_pauses import current_pauses

log = logging.getLogger(__name__)

STORE_RETRY = timedelta(minutes=1)
# With no other server to compare with, this many failing together is taken for the network.
HOSTS_FOR_OUTAGE = 3
# Every finished check is a reason to read the schedule again, which in a large round would never stop.
BUSY_LOOK_SECONDS = 0.2
# Among this many, some feed has nearly always changed, so parsers start while the first answers are awaited.
FEEDS_FOR_HEAD_START = 50
# How long a round waits for another process to finish with a feed, before it leaves the feed to that process.
OTHER_PROCESS_SECONDS = 1.0


@dataclass(slots=True)
class _Round:
    """One refresh, as it goes."""

    force: bool
    named: bool = False  # the user asked for these very feeds, so it waits for any that is busy
    checked: int = 0
    added: int = 0
    paused: int = 0
    failed: list[tuple[Feed, TowpathError]] = field(default_factory=list)
    doubtful: list[tuple[Feed, TowpathError]] = field(default_factory=list)  # their fault, or the network's
    last_doubt: float = 0.0
    online: bool = False


class Poller:
    def __init__(self, services: Services, on_forced: Callable[[], None]) -> None:
        self.progress = Progress()
        self._services = services
        self._on_forced = on_forced
        self._copies = CachedFeeds(services)
        self._commits = BatchWriter(services)
        # Held from request to commit, so that downloads cannot pile up in memory ahead of the parsers.
        self._turns = HostLimiter()
        self._locks = FeedLocks(services.profile.run)
        self._claimed = Counter[int]()  # by feed id, how many of this process's rounds have it
        self._outage = Outage(services, self.wake)
        self._wake = asyncio.Event()
        self._rounds = 0

    async def refresh(self, *, force: bool = False, feed_ids: Iterable[int] | None = None) -> Refreshed:
        """Check what is due; with `force`, all but the stopped; or just `feed_ids`, stopped or not."""
        await self._services.db.require_writable()
        self._outage.end()
        if force or feed_ids is not None:
            self._on_forced()
        await clock_check.check_clock(self._services)
        if feed_ids is not None:
            wanted = await self._services.db.read(schedule.addresses, list(feed_ids))
            with priority():
                done = await self._run_round(_Round(force=True, named=True), wanted)
        else:
            wanted = await self._services.db.read(schedule.due, None if force else self._services.clock.now())
            done = await self._run_round(_Round(force), wanted)
        if self._services.db.write_error:
            raise self._services.db.write_error.with_traceback(None)
        return done

    async def take(self, feed_id: int, url: str, fetched: Fetched) -> None:
        """Check a feed whose document is already here."""
        with priority():
            await self._check(_Round(force=True, named=True, online=True), feed_id, url, fetched)
        await clock_check.check_clock(self._services)

    async def load_older(self, feed_id: int) -> int:
        await self._services.db.require_writable()
        async with self._locks.hold(feed_id), self._visit(feed_id) as (visit, _prompted):
            await backfill.load_older(visit)
            return visit.added

    def wake(self) -> None:
        """Look at the schedule again."""
        self._wake.set()

    def catch_up(self) -> None:
        """The network may be back."""
        self._outage.end()
        self.wake()

    async def run_forever(self) -> None:
        clock = self._services.clock
        while True:
            try:
                await self._start_due_and_wait()
            except TowpathError as error:
                log.warning("The schedule cannot be read: %s", error)
                await clock.sleep_until(clock.now() + STORE_RETRY)

    async def _start_due_and_wait(self) -> None:
        db, clock = self._services.db, self._services.clock
        self._wake.clear()
        if not self._rounds:  # each round ends with the same check
            await clock_check.check_clock(self._services)
        due_at = (
            None
            if db.write_error
            else await db.read(schedule.earliest_due, [*self._claimed, *self._outage.waiting])
        )
        if due_at is None or due_at > clock.now():
            await wait_for_event(clock, self._wake, due_at)
            if self._rounds:
                await asyncio.sleep(BUSY_LOOK_SECONDS)
            return
        started = asyncio.Event()
        self._services.tasks.start(self._scheduled_round(started))
        await started.wait()

    async def _scheduled_round(self, started: asyncio.Event) -> None:
        try:
            due = await self._services.db.read(schedule.due, self._services.clock.now())
            started.set()  # the scheduler resumes only after the round has claimed its feeds
            await self._run_round(
                _Round(force=False), [each for each in due if each[0] not in self._outage.waiting]
            )
        except TowpathError as error:
            log.warning("%s", error)
            await self._services.clock.sleep_until(self._services.clock.now() + STORE_RETRY)
        finally:
            started.set()

    def _unclaim(self, *feed_ids: int) -> None:
        for feed_id in feed_ids:
            self._claimed[feed_id] -= 1
            if not self._claimed[feed_id]:
                del self._claimed[feed_id]

    async def _run_round(self, this: _Round, wanted: list[tuple[int, str]]) -> Refreshed:
        claimed = [(feed_id, url) for feed_id, url in wanted if this.named or feed_id not in self._claimed]
        unsettled = {feed_id for feed_id, _url in claimed}
        self._claimed.update(unsettled)
        self._rounds += 1
        self._report(total=self.progress.total + len(claimed))

        async def check(feed_id: int, url: str) -> None:
            if await self._check(this, feed_id, url):
                unsettled.remove(feed_id)
                self._unclaim(feed_id)
                self._report(done=self.progress.done + 1)
                self.wake()

        if len(claimed) >= FEEDS_FOR_HEAD_START:
            for _worker in range(2):
                self._services.tasks.start(self._services.workers.run(jobs.warm_up))
        try:
            pauses = await self._services.db.read(current_pauses, self._services.clock.now())
            self._services.client.pauses.restore(pauses)
            await check_by_host(claimed, check)
            elsewhere = len(unsettled) - len(this.doubtful)
            offline = await self._settle_doubts(this)
            await clock_check.check_clock(self._services)
        finally:
            self._unclaim(*unsettled)
            self._rounds -= 1
            done, total = (
                (self.progress.done + len(unsettled), self.progress.total) if self._rounds else (0, 0)
            )
            self._outage.end_if_answered()
            self._report(done=done, total=total, offline=bool(self._outage.waiting))
            self.wake()
        if not self._rounds:
            await self._services.client.close_idle()
        return Refreshed(this.checked, this.added, tuple(this.failed), this.paused, offline, elsewhere)

    async def _check(self, this: _Round, feed_id: int, url: str, fetched: Fetched | None = None) -> bool:
        """False if the feed is still to be dealt with. Only a round of due feeds lets FeedBusy through."""
        if self._services.db.write_error and not fetched:
            return False  # nothing is asked for that could not be kept
        wait_seconds = None if this.named else OTHER_PROCESS_SECONDS
        try:
            async with self._turns.at(host_of(url)), self._locks.hold(feed_id, wait_seconds):
                return await self._poll(this, feed_id, url, fetched)
        except FeedBusy:
            if this.force:
                return False  # no other process will check the host's remaining feeds, as they are not due
            raise
        except TowpathError as error:
            return await self._failed(this, feed_id, url, error)

    async def _poll(self, this: _Round, feed_id: int, url: str, fetched: Fetched | None) -> bool:
        """False if it failed in a way that cannot be judged yet. Nothing that a feed does gets past here."""
        try:
            async with self._visit(feed_id) as (visit, prompted):
                due = visit.feed.next_check
                if not (this.force or (due and due <= self._services.clock.now())):
                    return True  # another round has checked it since this one began
                try:
                    await FeedCheck(visit, self._copies, prompted=prompted).run(
                        force=this.force, fetched=fetched
                    )
                finally:
                    this.added += visit.added
        except Unsubscribed:
            return True
        except TowpathError as error:
            failure = error
        except Exception:
            log.exception("Checking feed %d failed", feed_id)
            failure = TowpathError(ErrorKind.INTERNAL, _("Towpath failed while checking this feed."))
        else:
            this.checked += 1
            return True
        return await self._failed(this, feed_id, url, failure)

    async def _failed(self, this: _Round, feed_id: int, url: str, error: TowpathError) -> bool:
        services = self._services
        try:
            feed = await services.db.read(feeds.by_id, feed_id)
            if feed is None:
                return True
            await services.db.require_writable()  # a full disk is not the feed's fault
            if not this.online and may_be_the_network(feed, error):
                this.doubtful.append((feed, error))
                this.last_doubt = loop_time()
                return False
            if isinstance(error, HostPaused):
                this.paused += 1
            else:
                this.checked += 1
                this.failed.append((feed, error))
                log.info("Feed %d: %s", feed_id, error, exc_info=error.kind is ErrorKind.INTERNAL and error)
            paused_until = services.client.pauses.until(host_of(url))
            await services.db.write(
                outcomes.record_failure, feed_id, error, paused_until, services.clock.now()
            )
            services.changes.announce(Change.FEEDS)
        except TowpathError as store_error:
            if services.db.write_error:
                return False  # it stays due, and all polling waits for the store
            # Its next check cannot be stored, so without a wait it would be due again at once.
            log.warning("%s", store_error)
            self._services.tasks.start(self._hold_back(feed_id))
        return True

    async def _settle_doubts(self, this: _Round) -> int:
        """Returns how many feeds are put off because this computer is offline."""
        if not this.doubtful:
            return 0
        hosts = {host_of(feed.url) for feed, _error in this.doubtful}
        online = await is_online(self._services, this.last_doubt, hosts)
        no_route = any(error.kind is ErrorKind.OFFLINE for _feed, error in this.doubtful)
        if online is False or (online is None and (no_route or len(hosts) >= HOSTS_FOR_OUTAGE)):
            self._outage.add(this.doubtful)
            return len(this.doubtful)
        this.online = True
        if online:  # the network may have come back only after they failed
            await check_by_host(
                [(feed.id, feed.url) for feed, _error in this.doubtful], partial(self._check, this)
            )
        else:
            for feed, error in this.doubtful:
                await self._failed(this, feed.id, feed.url, error)
        return 0

    async def _hold_back(self, feed_id: int) -> None:
        self._claimed[feed_id] += 1
        await self._services.clock.sleep_until(self._services.clock.now() + STORE_RETRY)
        self._unclaim(feed_id)
        self.wake()

    @asynccontextmanager
    async def _visit(self, feed_id: int) -> AsyncIterator[tuple[FetchSession, bool]]:
        """The caller holds the feed's lock."""

        def load(db: Connection) -> tuple[Feed | None, PollState, bool]:
            return feeds.by_id(db, feed_id), schedule.state(db, feed_id), push.is_prompted(db, feed_id)

        feed, state, prompted = await self._services.db.read(load)
        if feed is None:
            raise Unsubscribed
        with self._commits.expecting():
            yield FetchSession(self._services, self._commits, feed, state), prompted

    def _report(self, **changed: int) -> None:
        self.progress = replace(self.progress, **changed)  # type: ignore[arg-type]
        self._services.changes.announce_here(Change.PROGRESS)
