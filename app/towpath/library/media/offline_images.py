"""Storing the images of kept stories, so that they outlive the cache and the site."""

import asyncio
import logging
from datetime import datetime, timedelta

from towpath.intake.services import Services
from towpath.library.media import jobs
from towpath.library.media.fetcher import Fetcher
from towpath.library.media.images import Images
from towpath.library.media.recent_failures import is_temporary
from towpath.library.media.worker_pool import MediaWorkers
from towpath.model.background import repeat
from towpath.model.clock import is_pending
from towpath.model.errors import TowpathError
from towpath.model.limits import MEGABYTE
from towpath.model.status import Change
from towpath.model.stories import KeptStory, Story, from_millis, to_millis
from towpath.profile.kept_images import ImageProgress, KeptImages
from towpath.store.views import kept_stories

log = logging.getLogger(__name__)

MOST_IMAGES = 300  # for one story
MOST_BYTES = 200 * MEGABYTE
MOST_IMPORTED = 1000  # stories; all the images of years of stars could fill the disk
RETRIES = tuple(timedelta(hours=hours) for hours in (0.1, 1, 6, 24, 72, 168))
REST_SECONDS = 0.25  # a refresh changes stories by the hundred


class OfflineImages:
    def __init__(
        self, services: Services, fetcher: Fetcher, workers: MediaWorkers, images: Images, kept: KeptImages
    ) -> None:
        self._services = services
        self._fetcher = fetcher
        self._workers = workers
        self._images = images
        self._kept = kept
        self._progress: dict[int, ImageProgress] = {}
        self._fingerprints: dict[int, str] = {}
        self._older_imports: set[int] = set()
        self._changed = services.changes.watch(Change.STARS, Change.STORIES, Change.PREFERENCES)
        self._starred = services.changes.watch(Change.STARS)
        self._ignore_waits = False

    def retry_now(self) -> None:
        self._ignore_waits = True
        self._changed.add()

    async def run_forever(self) -> None:
        await repeat(self.catch_up, self._services.clock, self._changed, rest_seconds=REST_SECONDS)

    async def catch_up(self) -> datetime | None:
        """Store the images that kept stories lack, and release the others'. Returns when to try again."""
        ignore_waits, self._ignore_waits = self._ignore_waits, False
        await self._follow_changes()
        waiting = sorted(self._fingerprints.keys() - self._older_imports)
        while waiting:
            if not self._fetcher.allowed:
                return None
            if (story_id := waiting.pop()) in self._fingerprints:
                await self._update(story_id, ignore_waits=ignore_waits)
            # A story that the user keeps now must not wait for the hundreds of an import.
            if self._starred.is_set():
                waiting += await self._follow_changes()
        due = min(
            (progress.due for progress in self._progress.values() if progress.due is not None), default=None
        )
        return from_millis(due) if due is not None and self._fetcher.allowed else None

    async def _update(self, story_id: int, *, ignore_waits: bool) -> None:
        fingerprint = self._fingerprints[story_id]
        progress = self._progress.get(story_id) or await asyncio.to_thread(self._kept.progress, story_id)
        if progress is None or progress.fingerprint != fingerprint:
            progress = ImageProgress(fingerprint)
        if progress.due is not None and (ignore_waits or not self._is_waiting(progress)):
            progress = await self._attempt(story_id, progress)
        self._progress[story_id] = progress

    async def _follow_changes(self) -> list[int]:
        """Return the stories that have come to be kept."""
        before = set(self._fingerprints)
        self._starred.clear()
        with self._changed.take_ids() as story_ids:
            await self._follow_stars(story_ids)
        return sorted(self._fingerprints.keys() - before - self._older_imports)

    async def _follow_stars(self, story_ids: set[int] | None) -> None:
        # The folders are listed first, or a story that another process has just kept would be released.
        candidates = story_ids
        if candidates is None:
            candidates = self._fingerprints.keys() | await asyncio.to_thread(self._kept.stories)
        kept = await self._services.db.read(kept_stories.fingerprints, story_ids)
        for story_id in candidates - kept.keys():
            await asyncio.to_thread(self._kept.release, story_id)
            self._fingerprints.pop(story_id, None)
            self._progress.pop(story_id, None)
        self._fingerprints |= kept
        if story_ids is None:
            self._older_imports = await self._services.db.read(kept_stories.older_imports, MOST_IMPORTED)
        for story_id in self._older_imports:
            self._progress.pop(story_id, None)  # or its retry would stay due

    def _is_waiting(self, progress: ImageProgress) -> bool:
        return is_pending(from_millis(progress.due or 0), self._services.clock.now(), max(RETRIES))

    async def _attempt(self, story_id: int, progress: ImageProgress) -> ImageProgress:
        complete = True
        for kept in await self._services.db.read(kept_stories.with_texts, [story_id]):
            complete = await self._keep(kept)
        now = self._services.clock.now()
        if complete:
            progress = progress._replace(due=None)
        elif self._fetcher.allowed and not self._is_waiting(progress):  # an early try is not counted
            due = to_millis(now + RETRIES[progress.attempts]) if progress.attempts < len(RETRIES) else None
            progress = ImageProgress(progress.fingerprint, progress.attempts + 1, due)
        await asyncio.to_thread(self._kept.write_progress, story_id, progress)
        return progress

    async def _keep(self, kept: KeptStory) -> bool:
        """Return False if an image failed with a temporary error."""
        complete, size = True, 0
        for story, url in (await self._wanted(kept))[:MOST_IMAGES]:
            try:
                size += await self._images.keep(story, url)
            except TowpathError as error:
                complete = complete and not is_temporary(error)
            if size > MOST_BYTES:
                break
        return complete

    async def _wanted(self, kept: KeptStory) -> list[tuple[Story, str]]:
        story, whole = kept.story, kept.full_text
        attached = [each.url for each in story.enclosures if (each.media_type or "").startswith("image/")]
        texts = [(story, kept.html), *([(whole.as_source(story), whole.html)] if whole else [])]
        wanted = []
        for source, html in texts:
            inside: list[str] = []
            if "<img" in html:
                try:
                    inside = await self._workers.run(jobs.image_urls, html)
                except TowpathError as error:
                    log.info("The images of story %d cannot be listed: %s", story.id, error)
            wanted += [(source, url) for url in (story.image, *attached, *inside) if url]
        return list(dict.fromkeys(wanted))
