"""Fetching feeds from the relay's cache, and choosing the feeds that the relay may watch."""

import asyncio
import logging
from datetime import datetime, timedelta
from urllib.parse import urlsplit

from towpath import wire
from towpath.intake.push import pairing
from towpath.intake.push.pairing import Paired
from towpath.intake.push.relay_requests import RelayRequests
from towpath.intake.services import Services
from towpath.logic.privacy.secret_feeds import why_secret
from towpath.model.clock import is_pending
from towpath.model.errors import TowpathError
from towpath.model.feeds import Feed
from towpath.model.polling import Validators
from towpath.model.status import Change
from towpath.net.conditional import NOT_MODIFIED
from towpath.net.messages import Head, Response
from towpath.net.ssrf_guard import is_plainly_private
from towpath.store.db import settings
from towpath.store.feeds import cached_feeds

log = logging.getLogger(__name__)

OFFERED = "relay.copies"  # the setting that says whether the relay offers cached feeds
RETRY_AFTER_ERROR = timedelta(minutes=1)  # so that a relay that hangs holds up one batch of feeds, not all


class CachedFeeds:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._loading_pairing: asyncio.Task[Paired | None] | None = None
        self._retry_at: datetime | None = None
        self._semaphore = asyncio.Semaphore(wire.CACHED_FEEDS_AT_ONCE)
        services.changes.listen(self._changed)

    async def fetch(self, feed: Feed, validators: Validators, *, prompted: bool) -> Response | None:
        """Return the cached feed as an HTTP response, or None if the publisher must be asked."""
        # This spares a secret feed the wait. It is tested again after it, as the pairing may have changed.
        if why_secret(feed, to_private_network=True) or not await self._paired():
            return None
        db = self._services.db
        async with self._semaphore:
            paired, status = await self._paired(), await db.read(cached_feeds.status_of, feed.id)
            if not paired or why_secret(feed, to_private_network=paired.on_private_network):
                return None
            if prompted and status.has_hub:
                return None
            if not await _host_allows(self._services, paired, feed.url, fetched=feed.fetched_at is not None):
                return None
            try:
                request = wire.CachedFeedRequest(feed.url, validators.body_hash, status.watched)
                answer = await RelayRequests(self._services.client, paired).cached_feed(request)
            except TowpathError as error:
                log.info("The relay’s cache is unavailable: %s", error)
                self._retry_at = self._services.clock.now() + RETRY_AFTER_ERROR
                return None
        # The SSRF guard also applies to what the relay fetched for us.
        allow_private = paired.on_private_network and feed.may_reach_private_network
        if answer and answer[0].private and not allow_private:
            answer = None
        if status.refused != (answer is None):
            await db.write(cached_feeds.set_refused, feed.id, answer is None)
        if answer is None:
            return None
        cached, body = answer
        head = Head(200 if cached.packed else NOT_MODIFIED, cached.url, cached.headers, cached.private)
        return Response(head, body)

    async def _paired(self) -> Paired | None:
        """Return the pairing, if both sides allow cached feeds and the relay has not just failed."""

        async def load() -> Paired | None:
            paired = await asyncio.to_thread(pairing.load, self._services.profile)
            return paired if paired and await _cache_enabled(self._services, paired) else None

        if self._retry_at and is_pending(self._retry_at, self._services.clock.now(), RETRY_AFTER_ERROR):
            return None
        task = self._loading_pairing
        if task is None or task.cancelled() or (task.done() and task.exception()):
            task = self._loading_pairing = self._services.tasks.start(load())
        return await asyncio.shield(task)

    def _changed(self, change: Change) -> None:
        if change is Change.RELAY:
            self._loading_pairing = None


class Watches:
    """The feeds that the relay is to watch."""

    def __init__(self, services: Services, paired: Paired) -> None:
        self._services = services
        self._paired = paired
        self._allowed: dict[str, bool] = {}

    async def wanted(self) -> list[wire.Subscription]:
        services, paired = self._services, self._paired
        if not await _cache_enabled(services, paired):
            return []
        found = await services.db.read(cached_feeds.watchable, to_private_network=paired.on_private_network)
        for url, held in found:
            if url not in self._allowed:
                self._allowed[url] = held or await _host_allows(services, paired, url, fetched=True)
        return [
            wire.Subscription(wire.SubscriptionKind.COPY, url, url)
            for url, _held in found
            if self._allowed[url]
        ]


async def _cache_enabled(services: Services, paired: Paired) -> bool:
    return paired.share_copies and bool(await services.db.read(settings.get, OFFERED))


async def _host_allows(services: Services, paired: Paired, url: str, *, fetched: bool) -> bool:
    """Whether the relay may hear of this host. If DNS cannot tell, an earlier fetch must have shown it."""
    if paired.on_private_network:
        return True
    if is_plainly_private(urlsplit(url).hostname or ""):
        return False
    public = await services.client.is_public(url)
    return fetched if public is None else public
