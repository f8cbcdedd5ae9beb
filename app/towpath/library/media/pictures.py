"""A story's pictures, from the disk cache or else from the web."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager

from towpath.formats import pictures_jobs as jobs
from towpath.formats.pictures_values import Pixels
from towpath.intake.services import Services
from towpath.library.media.failures import Failures
from towpath.library.media.fetcher import Fetcher, request_for
from towpath.library.media.studio import Studio
from towpath.model.stories import Story
from towpath.model.trouble import TowpathError
from towpath.store.picture_cache import PictureCache


class Pictures:
    def __init__(self, services: Services, fetcher: Fetcher, studio: Studio, cache: PictureCache) -> None:
        self._services = services
        self._fetcher = fetcher
        self._studio = studio
        self._cache = cache
        self._failures = Failures(services.clock)

    async def thumbnail(self, story: Story, url: str, width: int, height: int) -> Pixels:
        """Cropped to fill the size, which is in device pixels."""
        key = _key("thumbnail", story, url)
        with self._remembering_failure(key):
            if kept := await asyncio.to_thread(self._cache.get, key):
                small = kept.body
            else:
                original, _was_kept = await self._original(story, url)
                small = await self._studio.run(jobs.thumbnail_file, original)
                await asyncio.to_thread(self._cache.put, key, small)
            return await self._studio.run(jobs.filled, small, width, height)

    async def whole(self, story: Story, url: str, width: int) -> Pixels:
        """At most `width` device pixels wide. A tracking pixel fails as Trouble.EMPTY."""
        key = _key("original", story, url)
        with self._remembering_failure(key):
            original, was_kept = await self._original(story, url)
            pixels = await self._studio.run(jobs.fitted, original, width)
            if not was_kept:
                await asyncio.to_thread(self._cache.put, key, original)
            return pixels

    async def _original(self, story: Story, url: str) -> tuple[bytes, bool]:
        if kept := await asyncio.to_thread(self._cache.get, _key("original", story, url)):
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
