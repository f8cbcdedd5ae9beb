"""What the window and the command line call. Every failure that can be foreseen is a TowpathError.

Opening a library loads only what reading stories needs. Each other part is imported and made on first use.
"""

import asyncio
import ssl
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Self

from towpath.intake.services import Services
from towpath.library.settings import Settings
from towpath.library.stories import Stories
from towpath.model.clock import Clock, SystemClock
from towpath.model.errors import TowpathError
from towpath.model.status import Change, Progress, RelayConnectionState
from towpath.model.upgrades import UpgradeProgress
from towpath.net.ssrf_guard import Resolver, system_resolver
from towpath.profile.paths import Profile
from towpath.store.db import settings
from towpath.store.db.database import Database
from towpath.store.feeds.host_pauses import current_pauses, save_pause

if TYPE_CHECKING:
    from towpath.intake.firehose.supervisor import FirehoseSupervisor
    from towpath.intake.polling.poller import Poller
    from towpath.intake.push.relay_connection import RelayConnection
    from towpath.library.backups import Backups
    from towpath.library.discovery import Discovery
    from towpath.library.folders import Folders
    from towpath.library.maintenance import Maintenance
    from towpath.library.media.media import Media
    from towpath.library.opml import FeedLists
    from towpath.library.reading_lists import ReadingLists
    from towpath.library.rebuilds import Rebuilds
    from towpath.library.retention import Retention
    from towpath.library.rules import Rules
    from towpath.library.starred import StarredStories
    from towpath.library.subscriptions import Subscriptions

# The parts that take longest to import, with what they bring.
_HEAVY = (
    "towpath.library.media.media",
    "towpath.intake.polling.poller",
    "towpath.intake.push.relay_connection",
    "towpath.intake.firehose.supervisor",
    "towpath.library.reading_lists",
    "towpath.library.maintenance",
    "towpath.net.client",
)


class Library:
    def __init__(self, services: Services) -> None:
        self._services = services
        self.profile = services.profile
        self.clock = services.clock
        self.changes = services.changes
        self.settings = Settings(services)
        self.stories = Stories(services)
        self._preloading, self._preloaded = asyncio.Lock(), False
        services.db.on_fault = lambda: self.changes.announce_here(Change.STORE)
        services.pauses.on_pause = self._store_pause

    @classmethod
    async def open(
        cls,
        folder: Path | None,
        clock: Clock | None = None,
        resolver: Resolver = system_resolver,
        tls: ssl.SSLContext | None = None,
        on_upgrade: Callable[[UpgradeProgress], None] = lambda progress: None,
    ) -> Self:
        """Open the profile in `folder`, or the user's own. This contacts nobody."""
        profile, clock = Profile.at(folder), clock or SystemClock()
        db = await Database.open(profile, clock, on_upgrade=on_upgrade)
        library = cls(Services(profile, clock, db, resolver, tls))
        try:
            await library.settings.load()
            library._services.pauses.restore(await db.read(current_pauses, clock.now()))
            if await db.read(settings.get, "relay.connection") == RelayConnectionState.CONNECTED:
                await library.relay.clear_stale_connection()
        except BaseException:
            await library.close()
            raise
        return library

    @cached_property
    def subscriptions(self) -> "Subscriptions":
        from towpath.library.subscriptions import Subscriptions

        return Subscriptions(self._services)

    @cached_property
    def folders(self) -> "Folders":
        from towpath.library.folders import Folders

        return Folders(self._services, self.subscriptions)

    @cached_property
    def rules(self) -> "Rules":
        from towpath.library.rules import Rules

        return Rules(self._services)

    @cached_property
    def poller(self) -> "Poller":
        from towpath.intake.polling.poller import Poller

        return Poller(self._services, lambda: self._firehoses.retry_now())

    @cached_property
    def relay(self) -> "RelayConnection":
        from towpath.intake.push.relay_connection import RelayConnection

        return RelayConnection(self._services, self.poller.wake)

    @cached_property
    def finding(self) -> "Discovery":
        from towpath.library.discovery import Discovery

        return Discovery(self._services, self.poller)

    @cached_property
    def feed_lists(self) -> "FeedLists":
        from towpath.library.opml import FeedLists

        return FeedLists(self._services)

    @cached_property
    def reading_lists(self) -> "ReadingLists":
        from towpath.library.reading_lists import ReadingLists

        return ReadingLists(self._services)

    @cached_property
    def starred(self) -> "StarredStories":
        from towpath.library.starred import StarredStories

        return StarredStories(self._services)

    @cached_property
    def media(self) -> "Media":
        from towpath.library.media.media import Media

        return Media(self._services, self.settings)

    @cached_property
    def backups(self) -> "Backups":
        from towpath.library.backups import Backups

        return Backups(self._services)

    @cached_property
    def retention(self) -> "Retention":
        from towpath.library.retention import Retention

        return Retention(self._services, self.settings)

    @cached_property
    def rebuilds(self) -> "Rebuilds":
        from towpath.library.rebuilds import Rebuilds

        return Rebuilds(self._services)

    @cached_property
    def _firehoses(self) -> "FirehoseSupervisor":
        from towpath.intake.firehose.supervisor import FirehoseSupervisor

        return FirehoseSupervisor(self._services)

    @cached_property
    def _upkeep(self) -> "Maintenance":
        from towpath.library.maintenance import Maintenance

        return Maintenance(self._services, self.backups, self.retention)

    @property
    def progress(self) -> Progress:
        """Of the checks under way. There are none before there is a poller."""
        return self.poller.progress if "poller" in vars(self) else Progress()

    @property
    def fault(self) -> TowpathError | None:
        """Why nothing can be saved just now. Change.STORE says when it comes and goes."""
        return self._services.db.fault

    async def preload(self) -> None:
        """Import the heavy parts on another thread, so that their first use does not hold up the loop."""
        async with self._preloading:
            if not self._preloaded:
                await asyncio.to_thread(lambda: [import_module(name) for name in _HEAVY])
                self._preloaded = True

    def start(self) -> None:
        """Keep the river running until `close`: poll on schedule, take pushes, hear other processes."""
        self.changes.hear_others(self._changed_elsewhere)
        self.changes.listen(lambda change: self.poller.wake() if change is Change.FEEDS else None)
        for work in (
            self.rebuilds.run_forever(),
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
        with suppress(TowpathError):  # it can wait until the store takes writes
            await self.rebuilds.finish()
        await self.reading_lists.forget_stopped()

    async def stop(self) -> None:
        """End the background work, which leaves the store free for the user's last changes."""
        await self._services.tasks.close()

    async def close(self) -> None:
        services = self._services
        await services.close()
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
                await self._services.db.write(save_pause, host, until, self.clock.now())

        self._services.tasks.start(store())
