"""Rebuilding the search index and the links between duplicates when the code that makes them has changed."""

import asyncio
from collections.abc import Callable

from towpath.intake.services import Services
from towpath.model.background import repeat
from towpath.model.status import Change
from towpath.store.db.database import Connection
from towpath.store.search import index, rules
from towpath.store.stories import duplicates

# SQLite's lock has no queue, so without a pause another process could wait for the whole rebuild.
WORK_SECONDS = 1.0
PAUSE_SECONDS = 0.12  # a waiting writer tries again at least every 0.1 s


class Rebuilds:
    def __init__(self, services: Services) -> None:
        self._db = services.db
        self._changes = services.changes
        self._clock = services.clock

    async def index_is_complete(self) -> bool:
        """Return False while searches miss older stories. Change.INDEX announces each start and end."""
        return await self._db.read(index.INDEX.is_complete)

    async def rebuild_index(self) -> None:
        """Rebuild the whole index, even if it is up to date."""
        await self._db.write(_start_index, force=True)
        await self.finish_index()

    async def finish_index(self) -> None:
        if await self.index_is_complete():
            return
        await self._db.write(_start_index)
        self._changes.announce(Change.INDEX)
        await self._run_in_steps(index.rebuild_some)
        self._changes.announce(Change.INDEX, Change.STORIES, Change.RULES)  # mutes may hide more now

    async def finish(self) -> None:
        """Run every rebuild that is needed or was interrupted."""
        await self.finish_index()
        if not await self._db.read(duplicates.are_up_to_date):
            await self._db.write(duplicates.start_rebuild_if_outdated)
            await self._run_in_steps(duplicates.rebuild_some)
            self._changes.announce(Change.STORIES)

    async def run_forever(self) -> None:
        """Run rebuilds as needed, even those started by another process, since that may be killed."""
        await repeat(self.finish, self._clock, self._changes.watch(Change.INDEX, Change.STORE))

    async def _run_in_steps(self, rebuild_some: Callable[[Connection], bool]) -> None:
        loop = asyncio.get_running_loop()
        pause_at = loop.time() + WORK_SECONDS
        while await self._db.write(rebuild_some):
            if loop.time() > pause_at:
                await asyncio.sleep(PAUSE_SECONDS)
                pause_at = loop.time() + WORK_SECONDS


def _start_index(db: Connection, *, force: bool = False) -> None:
    if force or index.INDEX.is_outdated(db):
        index.start_rebuild(db)
    rules.watch_muted_terms(db)  # what was only punctuation may now be a word
