"""What the window and the command line call. Every failure that can be foreseen is a TowpathError."""

import ssl
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Self

from towpath.intake.firehoses import Firehoses
from towpath.intake.poller import Poller
from towpath.intake.push.link import RelayLink
from towpath.intake.services import Services
from towpath.library.backups import Backups
from towpath.library.feed_lists import FeedLists
from towpath.library.finding import Finding
from towpath.library.folders import Folders
from towpath.library.media import Media
from towpath.library.reading_lists import ReadingLists
from towpath.library.retention import Retention
from towpath.library.rules import Rules
from towpath.library.settings import Settings
from towpath.library.starred import StarredStories
from towpath.library.stories import Stories
from towpath.library.subscriptions import Subscriptions
from towpath.library.upkeep import Upkeep
from towpath.model.clock import Clock, SystemClock
from towpath.model.status import Change
from towpath.model.trouble import TowpathError
from towpath.net.client import HttpClient
from towpath.net.guard import Resolver, system_resolver
from towpath.store import polling
from towpath.store.changes import Changes
from towpath.store.database import Database
from towpath.store.profile import Profile


class Library:
    def __init__(self, services: Services) -> None:
        self._services = services
        self.profile = services.profile
        self.clock = services.clock
        self.changes = services.changes
        self._firehoses = Firehoses(services)
        self.poller = Poller(services, self._firehoses.retry_now)
        self.relay = RelayLink(services, self.poller.wake)
        self.settings = Settings(services)
        self.stories = Stories(services)
        self.rules = Rules(services)
        self.subscriptions = Subscriptions(services)
        self.folders = Folders(services, self.subscriptions)
        self.finding = Finding(services, self.poller)
        self.feed_lists = FeedLists(services)
        self.reading_lists = ReadingLists(services)
        self.starred = StarredStories(services)
        self.media = Media(services, self.settings)
        self.backups = Backups(services)
        self.retention = Retention(services, self.settings)
        self._upkeep = Upkeep(services, self.backups, self.retention)
        services.db.on_fault = lambda: self.changes.announce_here(Change.STORE)
        services.client.pauses.on_pause = self._store_pause

    @classmethod
    async def open(
        cls,
        folder: Path | None,
        clock: Clock | None = None,
        resolver: Resolver = system_resolver,
        tls: ssl.SSLContext | None = None,
    ) -> Self:
        """Open the profile in `folder`, or the user's own. This contacts nobody."""
        profile, clock = Profile.at(folder), clock or SystemClock()
        db = await Database.open(profile, clock)
        library = cls(Services(profile, clock, db, HttpClient(clock, resolver, tls), Changes(profile.run)))
        try:
            await library.settings.load()
            library._services.client.pauses.restore(await db.read(polling.pauses, clock.now()))
            await library.relay.clear_stale_connection()
        except BaseException:
            await library.close()
            raise
        return library

    @property
    def fault(self) -> TowpathError | None:
        """Why nothing can be saved just now. Change.STORE says when it comes and goes."""
        return self._services.db.fault

    def start(self) -> None:
        """Keep the river running until `close`: poll on schedule, take pushes, hear other processes."""
        self.changes.hear_others(self._changed_elsewhere)
        self.changes.listen(lambda change: self.poller.wake() if change is Change.FEEDS else None)
        for work in (
            self.poller.run_forever(),
            self.relay.run_forever(),
            self._firehoses.run_forever(),
            self.rules.announce_expiries(),
            self.reading_lists.run_forever(),
            self.media.full_texts.run_forever(),
            self.media.offline.run_forever(),
            self._upkeep.run_daily(),
            self._upkeep.see_out_faults(self._resume),
        ):
            self._services.tasks.start(work)

    def catch_up(self) -> None:
        """The computer has woken, or its network is back."""
        self.poller.catch_up()
        self.relay.retry_now()
        self.media.offline.retry_now()
        self._firehoses.retry_now()

    async def tidy(self) -> None:
        await self._upkeep.tidy()
        await self.reading_lists.forget_stopped()

    async def stop(self) -> None:
        """End the background work, which leaves the store free for the user's last changes."""
        await self._services.tasks.close()

    async def close(self) -> None:
        services = self._services
        await services.tasks.close()
        await services.changes.close()
        await services.client.close_idle()
        services.workers.close()
        try:
            if services.db.writes or services.db.saves:
                await self.backups.keep_up()
        finally:
            await services.db.close()

    def _resume(self) -> None:
        self.changes.hear_others(self._changed_elsewhere)
        self.catch_up()

    def _changed_elsewhere(self, change: Change) -> None:
        if change is Change.PREFERENCES:
            self._services.tasks.start(self.settings.load())
        else:
            self.changes.announce_here(change)

    def _store_pause(self, host: str, until: datetime) -> None:
        async def store() -> None:
            with suppress(TowpathError):  # it still holds in memory
                await self._services.db.write(polling.save_pause, host, until, self.clock.now())

        self._services.tasks.start(store())
