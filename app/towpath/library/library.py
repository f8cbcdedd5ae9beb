"""What the window and the command line call. Every failure that can be foreseen is a TowpathError.

Opening a library builds only what the window's first frame needs: the settings and the stories. The rest is
built on first use, in two parts so that a command pays for the network only if it uses it: `Management`
works on stored data alone, and `Background` uses the network.
"""

import asyncio
import ssl
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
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
from towpath.profile.change_bus import StoryIds
from towpath.profile.paths import Profile
from towpath.store.db import settings
from towpath.store.opening import open_database

if TYPE_CHECKING:
    from towpath.intake.polling.poller import Poller
    from towpath.intake.push.relay_connection import RelayConnection
    from towpath.library.background import Background
    from towpath.library.backups import Backups
    from towpath.library.discovery import Discovery
    from towpath.library.folders import Folders
    from towpath.library.imports.imports import Imports
    from towpath.library.labels import Labels
    from towpath.library.management import Management
    from towpath.library.media.media import Media
    from towpath.library.notes import Notes
    from towpath.library.opml import Opml
    from towpath.library.reading_lists import ReadingLists
    from towpath.library.rebuilds import Rebuilds
    from towpath.library.retention import Retention
    from towpath.library.rules import Rules
    from towpath.library.starred import KeptExports
    from towpath.library.subscriptions import Subscriptions
    from towpath.library.sync.sync import Sync


class Library:
    def __init__(self, services: Services) -> None:
        self._services = services
        self.profile = services.profile
        self.clock = services.clock
        self.changes = services.changes
        self.settings = Settings(services)
        self.stories = Stories(services)
        self._background: Background | None = None
        services.db.on_write_error = lambda: self.changes.announce_here(Change.STORE)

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
        db = await open_database(profile, clock, on_upgrade=on_upgrade)
        library = cls(Services(profile, clock, db, resolver, tls))
        try:
            await library.settings.load()
            await library._services.load()
            if await db.read(settings.get, "relay.connection") == RelayConnectionState.CONNECTED:
                await library.relay.clear_stale_connection()
        except BaseException:
            await library.close()
            raise
        return library

    @cached_property
    def _management(self) -> "Management":
        from towpath.library.management import Management

        return Management(self._services, self.settings)

    @property
    def subscriptions(self) -> "Subscriptions":
        return self._management.subscriptions

    @property
    def folders(self) -> "Folders":
        return self._management.folders

    @property
    def rules(self) -> "Rules":
        return self._management.rules

    @property
    def labels(self) -> "Labels":
        return self._management.labels

    @property
    def notes(self) -> "Notes":
        return self._management.notes

    @property
    def starred(self) -> "KeptExports":
        return self._management.starred

    @property
    def opml(self) -> "Opml":
        return self._management.opml

    @property
    def backups(self) -> "Backups":
        return self._management.backups

    @property
    def retention(self) -> "Retention":
        return self._management.retention

    @property
    def rebuilds(self) -> "Rebuilds":
        return self._management.rebuilds

    @property
    def background(self) -> "Background":
        if self._background is None:
            from towpath.library.background import Background

            self._background = Background(self._services, self.settings)
        return self._background

    @property
    def poller(self) -> "Poller":
        return self.background.poller

    @property
    def relay(self) -> "RelayConnection":
        return self.background.relay

    @property
    def discovery(self) -> "Discovery":
        return self.background.discovery

    @property
    def reading_lists(self) -> "ReadingLists":
        return self.background.reading_lists

    @property
    def sync(self) -> "Sync":
        return self.background.sync

    @property
    def media(self) -> "Media":
        return self.background.media

    @property
    def imports(self) -> "Imports":
        from towpath.library.imports.imports import Imports

        return Imports(self._services, self.opml)

    @property
    def progress(self) -> Progress:
        """The progress of the current refresh. Asking does not build the background half."""
        return self.poller.progress if self._background else Progress()

    @property
    def write_error(self) -> TowpathError | None:
        """The error that prevents writes, if there is one. Change.STORE announces its start and its end."""
        return self._services.db.write_error

    async def build_the_rest(self) -> None:
        """Build what `open` left out, a part at a time, so that a window can paint between the parts."""
        for build in (lambda: self._services.network, lambda: self._management, lambda: self.background):
            build()
            await asyncio.sleep(0)

    def start(self) -> None:
        """Start the background work: scheduled checks, pushes, maintenance, and other processes' changes."""
        self.changes.hear_others(self._changed_elsewhere)
        self.changes.listen(lambda change: self.poller.wake() if change is Change.FEEDS else None)
        for work in (
            self.rebuilds.run_forever(),
            self.rules.announce_expiries(),
            *self.background.jobs(),
            self._management.maintenance.run_daily(),
            self._management.maintenance.retry_writes(self._resume),
        ):
            self._services.tasks.start(work)

    def catch_up(self) -> None:
        """Retry whatever is waiting, after the computer wakes or its network returns."""
        self.background.retry_now()

    async def tidy(self) -> None:
        """Do the maintenance that is due, for a process that does not call `start`."""
        await self._management.maintenance.tidy()
        with suppress(TowpathError):  # the rebuild can wait until the database is writable
            await self.rebuilds.finish()
        await self.reading_lists.forget_stopped()

    async def stop(self) -> None:
        """Cancel the background work, so that the user's last writes do not queue behind it."""
        await self._services.tasks.close()

    async def close(self) -> None:
        services = self._services
        await services.close()
        try:
            if services.db.writes or services.db.durable_writes:
                await self._management.before_closing()
        finally:
            await services.db.close()

    def _resume(self) -> None:
        self.changes.hear_others(self._changed_elsewhere)
        self.catch_up()

    def _changed_elsewhere(self, change: Change, ids: StoryIds) -> None:
        if change is Change.PREFERENCES:
            self._services.tasks.start(self.settings.load())
        else:
            self.changes.announce_here(change, ids=ids)
