"""Taking feeds from the relay's shared copies, and choosing which of them it may hear of."""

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
from towpath.store.feeds import cached_feeds, feeds

log = logging.getLogger(__name__)

OFFERED = "relay.copies"  # the relay has said that it shares copies
AFTER_A_FAULT = timedelta(minutes=1)  # so that a relay that hangs holds up one batch of feeds, not all


class CachedFeeds:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._sharer: asyncio.Task[Paired | None] | None = None
        self._away_until: datetime | None = None
        self._turns = asyncio.Semaphore(wire.COPIES_AT_ONCE)
        services.changes.listen(self._changed)

    async def ask(self, feed: Feed, validators: Validators, *, prompted: bool) -> Response | None:
        """The feed as its publisher would answer. None means: ask the publisher."""
        # Asked twice, so that a secret feed waits for no turn, and the pairing may change during the wait.
        if why_secret(feed, to_private_network=True) or not await self._paired():
            return None
        db = self._services.db
        async with self._turns:
            paired, standing = await self._paired(), await db.read(cached_feeds.standing, feed.id)
            if not paired or why_secret(feed, to_private_network=paired.private):
                return None
            if prompted and standing.has_hub:
                return None
            if not await _host_allows(self._services, paired, feed.url, fetched=feed.fetched_at is not None):
                return None
            try:
                request = wire.CachedFeedRequest(feed.url, validators.body_hash, standing.watched)
                given = await RelayRequests(self._services.client, paired).copy(request)
            except TowpathError as error:
                log.info("The relay gives no copies just now: %s", error)
                self._away_until = self._services.clock.now() + AFTER_A_FAULT
                return None
        # The address guard holds through the relay too.
        if given and given[0].private and not (paired.private and feed.trusted):
            given = None
        if standing.refused != (given is None):
            await db.write(feeds.update, [feed.id], copy_refused=given is None)
        if given is None:
            return None
        copy, body = given
        return Response(
            Head(200 if copy.packed else NOT_MODIFIED, copy.url, copy.headers, copy.private), body
        )

    async def _paired(self) -> Paired | None:
        """The relay, if both sides share copies and it is not away."""

        async def load() -> Paired | None:
            paired = await asyncio.to_thread(pairing.load, self._services.profile)
            return paired if paired and await _both_share(self._services, paired) else None

        if self._away_until and is_pending(self._away_until, self._services.clock.now(), AFTER_A_FAULT):
            return None
        if self._sharer is None or (
            self._sharer.done() and (self._sharer.cancelled() or self._sharer.exception())
        ):
            self._sharer = self._services.tasks.start(load())
        return await asyncio.shield(self._sharer)

    def _changed(self, change: Change) -> None:
        if change is Change.RELAY:
            self._sharer = None


class Watches:
    """The feeds that the relay is to watch."""

    def __init__(self, services: Services, paired: Paired) -> None:
        self._services = services
        self._paired = paired
        self._judged: dict[str, bool] = {}

    async def wanted(self) -> list[wire.Subscription]:
        services, paired = self._services, self._paired
        if not await _both_share(services, paired):
            return []
        found = await services.db.read(cached_feeds.watchable, private_too=paired.private)
        for url, held in found:
            if url not in self._judged:
                self._judged[url] = held or await _host_allows(services, paired, url, fetched=True)
        return [
            wire.Subscription(wire.SubscriptionKind.COPY, url, url)
            for url, _held in found
            if self._judged[url]
        ]


async def _both_share(services: Services, paired: Paired) -> bool:
    return paired.share_copies and bool(await services.db.read(settings.get, OFFERED))


async def _host_allows(services: Services, paired: Paired, url: str, *, fetched: bool) -> bool:
    """A name such as nas.lan shows itself only when looked up. Failing that, a fetch has to have shown it."""
    if paired.private:
        return True
    if is_plainly_private(urlsplit(url).hostname or ""):
        return False
    public = await services.client.is_public(url)
    return fetched if public is None else public
