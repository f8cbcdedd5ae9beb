"""A story's pictures, from the disk or else from the web."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from gettext import gettext as _

from towpath.formats.images.pixels import Pixels
from towpath.intake.services import Services
from towpath.library.media import jobs
from towpath.library.media.fetcher import Fetcher, request_for
from towpath.library.media.recent_failures import RecentFailures
from towpath.library.media.worker_pool import MediaWorkers
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.stories import Story
from towpath.profile.image_cache import ImageCache
from towpath.profile.kept_images import KeptImages


class Images:
    def __init__(
        self, services: Services, fetcher: Fetcher, studio: MediaWorkers, cache: ImageCache, shelf: KeptImages
    ) -> None:
        self._services = services
        self._fetcher = fetcher
        self._studio = studio
        self._cache = cache
        self._shelf = shelf
        self._failures = RecentFailures(services.clock)

    async def thumbnail(self, story: Story, url: str, width: int, height: int) -> Pixels:
        """Cropped to fill the size, which is in device pixels."""
        key = _key("thumbnail", story, url)
        with self._remembering_failure(key):
            if kept := await asyncio.to_thread(self._cache.get, key):
                small = kept.body
            else:
                original, _was_kept = await self._original(story, url)
                small = await self._studio.run_in_passing(jobs.thumbnail_file, original)
                await asyncio.to_thread(self._cache.put, key, small)
            return await self._studio.run_in_passing(jobs.filled, small, width, height)

    async def whole(self, story: Story, url: str, width: int) -> Pixels:
        """At most `width` device pixels wide. A tracking pixel fails as Trouble.EMPTY."""
        key = _key("original", story, url)
        with self._remembering_failure(key):
            original, was_kept = await self._original(story, url)
            pixels = await self._studio.run(jobs.fitted, original, width)
            if not was_kept:
                await asyncio.to_thread(self._cache.put, key, original)
            return pixels

    async def keep(self, story: Story, url: str) -> int:
        """Put it where nothing evicts it. Returns its size."""
        key, shelf = _key("original", story, url), self._shelf.of(story.id)
        if kept := await asyncio.to_thread(shelf.get, key):
            return len(kept.body)
        original, was_kept = await self._original(story, url)
        if not was_kept:
            await self._studio.run(jobs.fitted, original, 1)  # it may be no picture at all
        if not await asyncio.to_thread(shelf.put, key, original):
            raise TowpathError(ErrorKind.STORE, _("The picture could not be saved."))
        for kind in ("original", "thumbnail"):
            self._failures.forget(_key(kind, story, url))
        return len(original)

    async def _original(self, story: Story, url: str) -> tuple[bytes, bool]:
        key = _key("original", story, url)
        if kept := await asyncio.to_thread(lambda: self._cache.get(key) or self._shelf.of(story.id).get(key)):
            return kept.body, True
        return await self._fetcher.picture(await request_for(self._services, story, url)), False

    @contextmanager
    def _remembering_failure(self, key: str) -> Iterator[None]:
        if failure := self._failures.recent(key):
            raise failure
        try:
            yield
        except TowpathError as error:
            self._failures.note(key, error)
            raise


def _key(kind: str, story: Story, url: str) -> str:
    # What came from a private address is not there for a public feed to show.
    return f"{kind} {'private' if story.from_private else 'public'} {url}"
