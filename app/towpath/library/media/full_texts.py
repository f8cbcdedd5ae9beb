"""Fetching full texts for feeds that give only teasers, on request or for each new story."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime, timedelta
from functools import partial

from towpath.intake.services import Services
from towpath.library.media import jobs
from towpath.library.media.fetcher import Fetcher, request_for
from towpath.library.media.recent_failures import is_temporary
from towpath.library.media.worker_pool import MediaWorkers
from towpath.model.background import repeat
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.status import Change
from towpath.model.stories import FullText
from towpath.model.translation import _
from towpath.net.rate_limits import HostPaused, host_of
from towpath.store.stories import full_texts, mutations
from towpath.store.stories.full_texts import Waiting
from towpath.store.views import river_pages

log = logging.getLogger(__name__)

RETRIES = (timedelta(minutes=10), timedelta(hours=1), timedelta(hours=6))
SPACING = timedelta(seconds=1)  # between one site's pages
SITES_AT_ONCE = 4


class FullTexts:
    def __init__(self, services: Services, fetcher: Fetcher, workers: MediaWorkers) -> None:
        self._services = services
        self._db = services.db
        self._fetcher = fetcher
        self._workers = workers
        self._fetching: dict[int, asyncio.Task[FullText | TowpathError]] = {}

    async def of(self, story_ids: Iterable[int]) -> dict[int, FullText]:
        """Return the stored full texts, by story id."""
        return await self._db.read(full_texts.of, list(story_ids))

    async def is_owed(self, story_id: int) -> bool:
        """Whether a story that has no full text is due to get one automatically."""
        return await self._db.read(full_texts.is_owed, story_id)

    async def fetch(self, story_id: int) -> FullText:
        """Fetch and store a full text, even if the caller is cancelled. A failure keeps the old one."""
        if story_id not in self._fetching:
            self._fetching[story_id] = self._services.tasks.start(self._fetch_and_store(story_id))
        outcome = await asyncio.shield(self._fetching[story_id])
        if isinstance(outcome, TowpathError):
            raise outcome
        return outcome

    async def catch_up(self) -> int:
        """Fetch those that are due, one page at a time from each site. Returns how many succeeded."""
        now, slots = self._services.clock.now(), asyncio.Semaphore(SITES_AT_ONCE)
        by_site = defaultdict(list)
        for story in await self._db.read(full_texts.waiting):
            if story.due <= now:
                by_site[host_of(story.link)].append(story)
        return sum(await asyncio.gather(*map(partial(self._fetch_from_site, slots), by_site.values())))

    async def run_forever(self) -> None:
        wake = self._services.changes.watch(Change.STORIES, Change.STORE)
        await repeat(self._fetch_due, self._services.clock, wake, retry=RETRIES[0])

    async def _fetch_due(self) -> datetime | None:
        clock = self._services.clock
        due = min((each.due for each in await self._db.read(full_texts.waiting)), default=None)
        if due and due <= clock.now() and not self._db.write_error:
            await self.catch_up()
            await clock.sleep_until(clock.now() + SPACING)
        return None if self._db.write_error else due

    async def _fetch_from_site(self, slots: asyncio.Semaphore, stories: list[Waiting]) -> int:
        clock, count = self._services.clock, 0
        for story in stories:
            if self._db.write_error:
                break
            async with slots:
                fetched = await self._attempt(story)
            count += bool(fetched)
            if fetched is not None and story is not stories[-1]:
                await clock.sleep_until(clock.now() + SPACING)
        return count

    async def _attempt(self, story: Waiting) -> bool | None:
        """Return whether the fetch succeeded, or None if no request was made."""
        now = self._services.clock.now()
        again = now + RETRIES[story.attempts] if story.attempts < len(RETRIES) else None
        if not await self._db.write(full_texts.claim, story, again):
            return None
        try:
            await self.fetch(story.story_id)
        except HostPaused as paused:
            await self._db.write(full_texts.put_off, story, paused.until)
            return None
        except TowpathError as error:
            log.info("No full text for story %d: %s", story.story_id, error)
            return False
        return True

    async def _fetch_and_store(self, story_id: int) -> FullText | TowpathError:
        try:
            try:
                text = await self._read(story_id)
            except TowpathError as error:
                if not (is_temporary(error) or self._db.write_error):
                    await self._db.write(full_texts.give_up, story_id)
                raise
            await self._db.write(
                mutations.save_full_text, story_id, text.html, private=text.from_private_network
            )
        except TowpathError as error:
            return error
        finally:
            del self._fetching[story_id]
        self._services.changes.announce(Change.STORIES, ids=[story_id])
        return text

    async def _read(self, story_id: int) -> FullText:
        story = next(iter(await self._db.read(river_pages.by_ids, [story_id])), None)
        if story is None or story.link is None:
            raise TowpathError(ErrorKind.BAD_URL, _("This story has no page of its own."))
        page = await self._fetcher.article(await request_for(self._services, story, story.link))
        own = (await self._db.read(river_pages.bodies, [story_id])).get(story_id, "")
        head = page.head
        html = await self._workers.run(
            jobs.full_text, page.body, head.url, head.content_type, story.title, own
        )
        return FullText(html, head.on_private_network)
