"""Keeping the pictures of starred stories. Their text is in the store, where nothing prunes it."""

import asyncio
import logging
from datetime import datetime, timedelta

from towpath.intake.services import Services
from towpath.library.media import jobs
from towpath.library.media.fetcher import Fetcher
from towpath.library.media.images import Images
from towpath.library.media.recent_failures import may_pass
from towpath.library.media.worker_pool import MediaWorkers
from towpath.model.background import repeat
from towpath.model.clock import is_pending
from towpath.model.errors import TowpathError
from towpath.model.limits import MEGABYTE
from towpath.model.status import Change
from towpath.model.stories import Starred, Story, from_millis, to_millis
from towpath.profile.kept_images import KeptImages, Note
from towpath.store.views import starred as stars

log = logging.getLogger(__name__)

MOST_PICTURES = 300  # for one story
MOST_BYTES = 200 * MEGABYTE
RETRIES = tuple(timedelta(hours=hours) for hours in (0.1, 1, 6, 24, 72, 168))
REST_SECONDS = 0.25  # a refresh changes stories by the hundred


class OfflineImages:
    def __init__(
        self, services: Services, fetcher: Fetcher, studio: MediaWorkers, pictures: Images, shelf: KeptImages
    ) -> None:
        self._services = services
        self._fetcher = fetcher
        self._studio = studio
        self._pictures = pictures
        self._shelf = shelf
        self._notes: dict[int, Note] = {}
        self._fingerprints: dict[int, str] = {}
        self._changed = services.changes.watch(Change.STARS, Change.STORIES, Change.PREFERENCES)
        self._hurried = False

    def retry_now(self) -> None:
        self._hurried = True
        self._changed.add()

    async def run_forever(self) -> None:
        await repeat(self.catch_up, self._services.clock, self._changed, rest_seconds=REST_SECONDS)

    async def catch_up(self) -> datetime | None:
        """Store the images that kept stories lack, and release the others'. Returns when to try again."""
        hurried, self._hurried = self._hurried, False
        with self._changed.take_ids() as story_ids:
            await self._follow_stars(story_ids)
        for story_id, fingerprint in sorted(self._fingerprints.items(), reverse=True):
            if not self._fetcher.allowed:
                return None
            note = self._notes.get(story_id) or await asyncio.to_thread(self._shelf.note, story_id)
            if note is None or note.edition != fingerprint:
                note = Note(fingerprint)
            if note.due is not None and (hurried or not self._is_waiting(note)):
                note = await self._attempt(story_id, note)
            self._notes[story_id] = note
        due = min((note.due for note in self._notes.values() if note.due is not None), default=None)
        return from_millis(due) if due is not None and self._fetcher.allowed else None

    async def _follow_stars(self, story_ids: set[int] | None) -> None:
        # The folders are listed first, or a story that another process has just starred would be released.
        candidates = story_ids
        if candidates is None:
            candidates = self._fingerprints.keys() | await asyncio.to_thread(self._shelf.stories)
        kept = await self._services.db.read(stars.fingerprints, story_ids)
        for story_id in candidates - kept.keys():
            await asyncio.to_thread(self._shelf.release, story_id)
            self._fingerprints.pop(story_id, None)
            self._notes.pop(story_id, None)
        self._fingerprints |= kept

    def _is_waiting(self, note: Note) -> bool:
        return is_pending(from_millis(note.due or 0), self._services.clock.now(), max(RETRIES))

    async def _attempt(self, story_id: int, note: Note) -> Note:
        complete = True
        for starred in await self._services.db.read(stars.with_texts, [story_id]):
            complete = await self._keep(starred)
        now = self._services.clock.now()
        if complete:
            note = note._replace(due=None)
        elif self._fetcher.allowed and not self._is_waiting(note):  # an early try is not counted
            due = to_millis(now + RETRIES[note.attempts]) if note.attempts < len(RETRIES) else None
            note = Note(note.edition, note.attempts + 1, due)
        await asyncio.to_thread(self._shelf.write_note, story_id, note)
        return note

    async def _keep(self, starred: Starred) -> bool:
        """False if a picture is missing that may yet come."""
        complete, size = True, 0
        for story, url in (await self._wanted(starred))[:MOST_PICTURES]:
            try:
                size += await self._pictures.keep(story, url)
            except TowpathError as error:
                complete = complete and not may_pass(error)
            if size > MOST_BYTES:
                break
        return complete

    async def _wanted(self, starred: Starred) -> list[tuple[Story, str]]:
        story, whole = starred.story, starred.full_text
        attached = [each.url for each in story.enclosures if (each.media_type or "").startswith("image/")]
        texts = [(story, starred.html), *([(whole.as_source(story), whole.html)] if whole else [])]
        wanted = []
        for source, html in texts:
            inside: list[str] = []
            if "<img" in html:
                try:
                    inside = await self._studio.run(jobs.picture_addresses, html)
                except TowpathError as error:
                    log.info("The pictures of story %d cannot be listed: %s", story.id, error)
            wanted += [(source, url) for url in (story.picture, *attached, *inside) if url]
        return list(dict.fromkeys(wanted))
