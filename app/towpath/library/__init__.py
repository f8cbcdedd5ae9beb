"""What the window and the command line call. Every failure that can be foreseen is a TowpathError."""

import ssl
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path
from typing import Self

from towpath.intake.poller import Poller
from towpath.intake.push.link import RelayLink
from towpath.intake.services import Services
from towpath.library.feed_lists import FeedLists
from towpath.library.finding import Finding
from towpath.library.folders import Folders
from towpath.library.media import Media
from towpath.library.rules import Rules
from towpath.library.settings import Settings
from towpath.library.stories import Stories
from towpath.library.subscriptions import Subscriptions
from towpath.model.clock import Clock, SystemClock
from towpath.model.status import Change
from towpath.model.trouble import TowpathError
from towpath.net.client import HttpClient
from towpath.net.guard import Resolver, system_resolver
from towpath.store import feeds, polling, rules
from towpath.store.changes import Changes
from towpath.store.database import Database
from towpath.store.profile import Profile

UNSUBSCRIBED_KEPT = timedelta(days=1)


class Library:
    def __init__(self, services: Services) -> None:
        self._services = services
        self.profile = services.profile
        self.clock = services.clock
        self.changes = services.changes
        self.poller = Poller(services)
        self.relay = RelayLink(services, self.poller.wake)
        self.settings = Settings(services)
        self.stories = Stories(services)
        self.rules = Rules(services)
        self.subscriptions = Subscriptions(services)
        self.folders = Folders(services, self.subscriptions)
        self.finding = Finding(services, self.poller)
        self.feed_lists = FeedLists(services)
        self.media = Media(services, self.settings)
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
        profile.create()
        db = await Database.open(profile.database)
        library = cls(Services(profile, clock, db, HttpClient(clock, resolver, tls), Changes(profile.run)))
        try:
            await library.settings.load()
            library._services.client.pauses.restore(await db.read(polling.pauses, clock.now()))
            await library.relay.clear_stale_connection()
        except BaseException:
            await library.close()
            raise
        return library

    def start(self) -> None:
        """Keep the river running until `close`: poll on schedule, take pushes, hear other processes."""
        self.changes.hear_others(self._changed_elsewhere)
        self.changes.listen(lambda change: self.poller.wake() if change is Change.FEEDS else None)
        for work in (
            self.poller.run_forever(),
            self.relay.run_forever(),
            self.rules.announce_expiries(),
            self.tidy(),
        ):
            self._services.tasks.start(work)

    def catch_up(self) -> None:
        """The computer has woken, or its network is back."""
        self.poller.catch_up()
        self.relay.retry_now()

    async def tidy(self) -> None:
        with suppress(TowpathError):  # it can wait for a day when the store takes writes
            await self._services.db.write(feeds.purge_removed, self.clock.now() - UNSUBSCRIBED_KEPT)
            await self._services.db.write(rules.delete_expired, self.clock.now())

    async def stop(self) -> None:
        """End the background work, which leaves the store free for the user's last changes."""
        await self._services.tasks.close()

    async def close(self) -> None:
        services = self._services
        await services.tasks.close()
        await services.changes.close()
        await services.client.close_idle()
        services.workers.close()
        await services.db.close()

    def _changed_elsewhere(self, change: Change) -> None:
        if change is Change.PREFERENCES:
            self._services.tasks.start(self.settings.load())
        else:
            self.changes.announce_here(change)

    def _store_pause(self, host: str, until: datetime) -> None:
        self._services.tasks.start(self._services.db.write(polling.save_pause, host, until, self.clock.now()))
