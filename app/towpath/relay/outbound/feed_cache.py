"""Fetches a cached feed once for all the clients and processes that need it, and runs the watches."""

import asyncio
import random
from dataclasses import replace

from towpath import wire
from towpath.model.errors import TowpathError
from towpath.net.conditional import validators_after
from towpath.net.headers import sup_url_of
from towpath.net.rate_limits import HostLimiter, host_of
from towpath.relay.cache import cache_store
from towpath.relay.cache.cached_feed import CachedFeed, may_be_shared, read_feed, snapshot_of
from towpath.relay.context import RelayContext
from towpath.relay.leases import lease_store
from towpath.relay.leases.lease import DAY, Lease
from towpath.relay.outbound.publishers import Publishers

FETCH_SECONDS = 60.0  # includes the wait for the host, and the parsing
CLAIM_SECONDS = FETCH_SECONDS + 15
CLAIM_POLL_SECONDS = 0.1  # between polls while another process fetches
MARGIN_SECONDS = (0.03, 0.08)  # hides the time that storing a fresh fetch takes


class FeedCache:
    def __init__(self, context: RelayContext, publishers: Publishers) -> None:
        self._context = context
        self._publishers = publishers
        # A slot is held until the feed is parsed, so that downloads cannot pile up ahead of the parsers.
        self._limiter = HostLimiter()
        self._fetching: dict[str, asyncio.Task[None]] = {}

    async def answer(self, wanted: wire.CachedFeedRequest) -> wire.CachedFeedResponse | None:
        key = await self._bring_up_to_date(wanted.url, watched=wanted.watched)
        found = await self._context.database.read(cache_store.find_shareable, key, wanted.digest)
        if found is None:
            return None
        snapshot, packed = found
        if snapshot.private and not self._context.settings.allow_private:  # fetched before a restart
            return None
        return wire.CachedFeedResponse(snapshot.url, snapshot.public_headers, snapshot.private, packed)

    async def watch(self, lease: Lease) -> None:
        context = self._context
        if not context.settings.share_copies:
            await context.change(lease, lambda it: replace(it, due_at=context.now() + DAY))
        else:
            key = await self._bring_up_to_date(lease.subscription.topic, watched=True)
            await context.database.write(cache_store.after_watching, lease, key, context.now())

    async def close(self) -> None:
        for task in self._fetching.values():
            task.cancel()
        await asyncio.gather(*self._fetching.values(), return_exceptions=True)

    async def _bring_up_to_date(self, url: str, *, watched: bool) -> str:
        """Fetch the feed if it is stale, and return its key.

        A cache hit is delayed by the time that the fetch took. A quicker answer would reveal that another
        client follows the feed.
        """
        context, loop = self._context, asyncio.get_running_loop()
        key = lease_store.key_of(wire.Subscription(wire.SubscriptionKind.COPY, url, url))
        started = loop.time()
        cached = await context.database.read(cache_store.find, key)
        checks = cached.checks if cached else 0
        while not (cached and (cached.checks > checks or cached.is_fresh(context.now(), watched=watched))):
            checks = cached.checks if cached else 0
            if key in self._fetching:
                await asyncio.shield(self._fetching[key])  # other clients may be waiting for this fetch
            elif cached and cached.busy_until > context.now():
                await asyncio.sleep(CLAIM_POLL_SECONDS)
            else:
                self._fetching[key] = asyncio.create_task(self._fetch_once(key, url, checks))
                continue
            cached = await context.database.read(cache_store.find, key)
        await asyncio.sleep(started + cached.took + random.uniform(*MARGIN_SECONDS) - loop.time())
        return key

    async def _fetch_once(self, key: str, url: str, checks: int) -> None:
        context, loop = self._context, asyncio.get_running_loop()
        started = loop.time()
        try:
            cached = await context.database.write(
                cache_store.claim, key, checks, context.now(), CLAIM_SECONDS
            )
            if cached:
                outcome = await self._outcome(url, cached)
                await context.database.write(
                    cache_store.record, cached, outcome, loop.time() - started, context.now()
                )
                result = "changed" if outcome.body else "unchanged" if outcome.snapshot else "failed"
                context.fetches[result] += 1
                context.work.set()
        finally:
            del self._fetching[key]

    async def _outcome(self, url: str, cached: CachedFeed) -> cache_store.Outcome:
        try:
            async with asyncio.timeout(FETCH_SECONDS), self._limiter.at(host_of(url)):
                return await self._fetch(url, cached)
        except (TowpathError, TimeoutError):
            return cache_store.Outcome(sup=cached.sup)

    async def _fetch(self, url: str, cached: CachedFeed) -> cache_store.Outcome:
        before, known = cached.snapshot, cached.validators(self._context.now())
        response = await self._publishers.fetch(url, known)
        head, validators = response.head, await asyncio.to_thread(validators_after, response, known)
        if not may_be_shared(head):
            return cache_store.Outcome(withdrawn=True)
        if before and validators.body_hash == known.body_hash:
            contents, body, packed = before.contents, b"", b""
        else:
            body, run = response.body, self._publishers.workers.run
            contents, packed = await run(read_feed, body, head.url, head.content_type)
        snapshot = snapshot_of(head, validators, contents, before, self._context.clock.now())
        sup_url = sup_url_of(replace(head, headers=snapshot.headers), contents.sup_url)
        sup = sup_url and lease_store.key_of(wire.Subscription(wire.SubscriptionKind.SUP, sup_url, head.url))
        return cache_store.Outcome(snapshot, sup=sup, body=body, packed=packed)
