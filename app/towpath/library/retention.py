"""Removing stories that are older than the user wants. By default they are retained for ever."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from towpath.intake import clock_check
from towpath.intake.services import Services
from towpath.library.settings import Settings
from towpath.model.backups import Removal
from towpath.model.limits import MEGABYTE, UNDO_UNSUBSCRIBE
from towpath.model.status import Change
from towpath.model.translation import _, ngettext
from towpath.store.db.database import Connection
from towpath.store.feeds import feed_settings
from towpath.store.stories import retention

T = TypeVar("T")

PAUSE_SECONDS = 0.005  # between transactions, so that another process can get the write lock


class Retention:
    """`days` applies to the feed `feed_id`, or without one to all feeds with no setting of their own."""

    def __init__(self, services: Services, settings: Settings) -> None:
        self._services = services
        self._db = services.db
        self._settings = settings
        self._removing = asyncio.Lock()

    async def preview(self, days: int | None, feed_id: int | None = None) -> Removal:
        """Return what `choose` would remove at once."""

        def estimate(db: Connection) -> Removal:
            if feed_id is None:
                return retention.estimate(db, retention.cutoffs(db, now, days))
            span = retention.overall_days(db) if days is None else days
            return retention.estimate(db, {feed_id: retention.cutoff(now, span)} if span else {})

        now = await clock_check.trusted_now(self._services)
        return await self._db.read(estimate)

    async def choose(self, days: int | None, feed_id: int | None = None) -> int:
        """Save the setting and apply it. Return how many stories were removed."""
        if feed_id is None:
            await self._settings.change(keep_days=days or None)
        else:
            await self._db.write_durably(feed_settings.change, [feed_id], keep_days=days)
            self._services.changes.announce(Change.FEEDS)
        return await self.apply()

    async def apply(self) -> int:
        """Remove expired stories and purge unsubscribed feeds. It is safe to cancel at any point."""
        async with self._removing:
            now, pruned, purged = await clock_check.trusted_now(self._services), 0, 0
            for feed_id in await self._db.read(retention.feeds_to_purge, now - UNDO_UNSUBSCRIBE):
                purged += await self._repeat(
                    partial(retention.purge_some, feed_id=feed_id, before=now - UNDO_UNSUBSCRIBE)
                )
            for batch in await self._db.read(retention.expired, now):
                pruned += await self._step(partial(retention.prune, batch=batch, now=now))
            if pruned:
                self._services.changes.announce(Change.STORIES)
            if await self._db.read(retention.needs_sweeping):
                await self._sweep()
            if pruned or purged or await self._db.read(retention.is_slack):
                await self._repeat(retention.release_some_pages)
                await self._db.checkpoint()
            return pruned

    async def _sweep(self) -> None:
        key: int | None = -(2**63)
        while key is not None:
            key = await self._step(partial(retention.sweep_some_keys, first=key))
        await self._step(partial(retention.merge_some_index, starting=True))
        await self._repeat(partial(retention.merge_some_index, starting=False))
        await self._step(retention.note_swept)

    async def _repeat(self, step: Callable[[Connection], int]) -> int:
        total = 0
        while done := await self._step(step):
            total += done
        return total

    async def _step(self, step: Callable[[Connection], T]) -> T:
        await asyncio.sleep(PAUSE_SECONDS)
        return await self._db.write(step)


def removal_in_words(removal: Removal) -> str:
    if not removal.stories:
        return _("No story is removed now.")
    return ngettext(
        "This removes {count:,} story for good, and frees about {size:,.1f} MB. "
        "Stories with a star, a label or a note stay.",
        "This removes {count:,} stories for good, and frees about {size:,.1f} MB. "
        "Stories with a star, a label or a note stay.",
        removal.stories,
    ).format(count=removal.stories, size=max(0.1, removal.size / MEGABYTE))
