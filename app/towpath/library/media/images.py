"""Loading a story's images, from the disk or else from the web."""

import asyncio
import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from towpath.formats.images.data_urls import data_of, is_data_image
from towpath.formats.images.pixels import Frame, Pixels
from towpath.intake.services import Services
from towpath.library.media import jobs
from towpath.library.media.fetcher import Fetcher, request_for
from towpath.library.media.recent_failures import RecentFailures
from towpath.library.media.worker_pool import MediaWorkers
from towpath.library.output_files import write_file
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.stories import Story
from towpath.model.translation import _
from towpath.profile.image_cache import ImageCache
from towpath.profile.kept_images import KeptImages


class Images:
    def __init__(
        self, services: Services, fetcher: Fetcher, workers: MediaWorkers, cache: ImageCache, kept: KeptImages
    ) -> None:
        self._services = services
        self._fetcher = fetcher
        self._workers = workers
        self._cache = cache
        self._kept = kept
        self._failures = RecentFailures(services.clock)

    async def thumbnail(self, story: Story, url: str, width: int, height: int) -> Pixels:
        """Return the image cropped to fill the size, which is in device pixels."""
        key = _key("thumbnail", story, url)
        with self._remembering_failure(key):
            if stored := await asyncio.to_thread(self._cache.get, key):
                small = stored.body
            else:
                original, _was_stored = await self._original(story, url)
                small = await self._workers.run_low_priority(jobs.thumbnail_file, original)
                await asyncio.to_thread(self._cache.put, key, small)
            return await self._workers.run_low_priority(jobs.filled, small, width, height)

    async def whole(self, story: Story, url: str, width: int) -> Pixels:
        """Return the image at most `width` device pixels wide. A tracking pixel raises ErrorKind.EMPTY."""
        key = _key("original", story, url)
        with self._remembering_failure(key):
            original, was_stored = await self._original(story, url)
            pixels = await self._workers.run(jobs.fitted, original, width)
            if not was_stored:
                await asyncio.to_thread(self._cache.put, key, original)
            return pixels

    async def frames(self, story: Story, url: str, width: int) -> list[Frame]:
        """Return the frames of an animation, at most `width` device pixels wide."""
        original, _was_stored = await self._original(story, url)
        return await self._workers.run(jobs.frames, original, width)

    async def file(self, story: Story, url: str) -> tuple[bytes, str]:
        """Return the image as a file to save, with the ending that its content calls for."""
        original, _was_stored = await self._original(story, url)
        return await self._workers.run(jobs.saved_file, original)

    async def save(self, body: bytes, path: Path) -> None:
        await asyncio.to_thread(write_file, path, body)

    async def keep(self, story: Story, url: str) -> int:
        """Store a kept story's image where it is never evicted. Returns its size."""
        key, folder = _key("original", story, url), self._kept.of(story.id)
        if stored := await asyncio.to_thread(folder.get, key):
            return len(stored.body)
        original, was_stored = await self._original(story, url)
        if not was_stored:
            await self._workers.run(jobs.fitted, original, 1)  # raises if it is not an image
        if not await asyncio.to_thread(folder.put, key, original):
            raise TowpathError(ErrorKind.STORE, _("The picture could not be saved."))
        for kind in ("original", "thumbnail"):
            self._failures.forget(_key(kind, story, url))
        return len(original)

    async def _original(self, story: Story, url: str) -> tuple[bytes, bool]:
        """Return the image's file, and whether it is already stored."""
        if is_data_image(url):
            return await asyncio.to_thread(data_of, url), True
        key = _key("original", story, url)
        if stored := await asyncio.to_thread(
            lambda: self._cache.get(key) or self._kept.of(story.id).get(key)
        ):
            return stored.body, True
        return await self._fetcher.image(await request_for(self._services, story, url)), False

    @contextmanager
    def _remembering_failure(self, key: str) -> Iterator[None]:
        if failure := self._failures.recent(key):
            raise failure
        try:
            yield
        except TowpathError as error:
            self._failures.record(key, error)
            raise


def _key(kind: str, story: Story, url: str) -> str:
    if is_data_image(url):  # it can be megabytes long
        return f"{kind} data {hashlib.sha256(url.encode()).hexdigest()}"
    # A public feed must not get a cached image that came from a private network.
    return f"{kind} {'private' if story.from_private_network else 'public'} {url}"
