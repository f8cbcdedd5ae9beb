"""A feed's icon: its own, else one that its site's page names, else the site's /favicon.ico."""

import asyncio
from datetime import timedelta

from towpath.formats.images.pixels import Pixels
from towpath.intake.services import Services
from towpath.library.media import jobs
from towpath.library.media.fetcher import Fetcher
from towpath.library.media.recent_failures import RecentFailures, is_temporary
from towpath.library.media.worker_pool import MediaWorkers
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.feeds import Feed
from towpath.net.messages import Request
from towpath.net.rate_limits import origin_of
from towpath.profile.image_cache import ImageCache
from towpath.store.feeds import feeds

ICON_LIFETIME = timedelta(days=30)
ABSENCE_LIFETIME = timedelta(days=3)
_MOST_LINKS_TRIED = 3


class Icons:
    def __init__(
        self, services: Services, fetcher: Fetcher, workers: MediaWorkers, cache: ImageCache
    ) -> None:
        self._services = services
        self._fetcher = fetcher
        self._workers = workers
        self._cache = cache
        self._failures = RecentFailures(services.clock)

    async def of_feed(self, feed_id: int, side: int) -> Pixels | None:
        feed = await self._services.db.read(feeds.by_id, feed_id)
        # Before a feed's first check, its site is unknown, as is whether it is on a private network.
        file = await self._file(feed) if feed and feed.fetched_at else b""
        return await self._workers.run_low_priority(jobs.filled, file, side, side) if file else None

    async def _file(self, feed: Feed) -> bytes:
        site = feed.site_url or f"{origin_of(feed.url)}/"
        key = f"icon {feed.on_private_network} {feed.icon_url} {site}"
        cached = await asyncio.to_thread(self._cache.get, key)
        old = cached.body if cached else b""
        if cached and abs(self._services.clock.now() - cached.since) < (
            ICON_LIFETIME if old else ABSENCE_LIFETIME
        ):
            return old
        if self._failures.recent(key):
            return old
        errors: list[TowpathError] = []
        found = await self._search(feed, site, errors)
        if not found and (temporary := next(filter(is_temporary, errors), None)):
            turned_off = (error for error in errors if error.kind is ErrorKind.NOT_POSSIBLE)
            self._failures.record(key, next(turned_off, temporary))
        else:
            await asyncio.to_thread(self._cache.put, key, found or old)
        return found or old

    async def _search(self, feed: Feed, site: str, errors: list[TowpathError]) -> bytes:
        if feed.icon_url and (
            found := await self._try(Request(feed.icon_url, feed.on_private_network), errors)
        ):
            return found
        candidates = []
        try:
            page = await self._fetcher.page(Request(site, feed.on_private_network))
            links = await self._workers.run_low_priority(
                jobs.icon_links, page.body, page.head.url, page.head.content_type
            )
            candidates = [Request(link, page.head.on_private_network) for link in links[:_MOST_LINKS_TRIED]]
        except TowpathError as error:
            errors.append(error)
        candidates.append(Request(f"{origin_of(site)}/favicon.ico", feed.on_private_network))
        for request in {request.url: request for request in candidates}.values():
            if found := await self._try(request, errors):
                return found
        return b""

    async def _try(self, request: Request, errors: list[TowpathError]) -> bytes:
        try:
            return await self._workers.run_low_priority(jobs.icon_file, await self._fetcher.image(request))
        except TowpathError as error:
            errors.append(error)
            return b""
