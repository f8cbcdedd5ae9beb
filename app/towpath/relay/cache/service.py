"""Shared copies: one fetch of a feed for all who ask, in whichever process, and watching it for them."""

import asyncio
import random
from dataclasses import replace

from towpath import wire
from towpath.model.errors import TowpathError
from towpath.model.polling import Validators
from towpath.net.conditional import validators_after
from towpath.net.headers import sup_address
from towpath.net.rate_limits import HostLimiter, host_of
from towpath.relay import jobs
from towpath.relay.cache import cache_store
from towpath.relay.cache.cached_feed import CachedFeed, Snapshot, may_be_shared, snapshot_of
from towpath.relay.context import RelayContext
from towpath.relay.leases import lease_store
from towpath.relay.leases.lease import DAY, Lease
from towpath.relay.publisher_requests import Publishers

FETCH_SECONDS = 60.0  # with the wait for a turn, and the parsing
CLAIM_SECONDS = FETCH_SECONDS + 15
ELSEWHERE_SECONDS = 0.1  # between looks at a fetch that another process has
MARGIN_SECONDS = (0.03, 0.08)  # hides the time that storing a fresh fetch takes


class FeedCache:
    def __init__(self, context: RelayContext, publishers: Publishers) -> None:
        self._context = context
        self._publishers = publishers
        # Held until the document is parsed, so that downloads cannot pile up in memory ahead of the parsers.
        self._turns = HostLimiter()
        self._fetching: dict[str, asyncio.Task[None]] = {}

    async def answer(self, wanted: wire.CachedFeedRequest) -> wire.CachedFeedResponse | None:
        key = await self._bring_up_to_date(wanted.url, watched=wanted.watched)
        given = await self._context.database.read(cache_store.to_give, key, wanted.digest)
        if given is None:
            return None
        edition, packed = given
        if edition.private and not self._context.settings.allow_private:  # fetched before a restart
            return None
        return wire.CachedFeedResponse(edition.url, edition.public_headers, edition.private, packed)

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
        """Returns its key, after as long as the fetch took: speed would show that somebody had asked."""
        context, loop = self._context, asyncio.get_running_loop()
        key, started = (
            lease_store.key_of(wire.Subscription(wire.SubscriptionKind.COPY, url, url)),
            loop.time(),
        )
        copy = await context.database.read(cache_store.find, key)
        checks = copy.checks if copy else 0
        while not (copy and (copy.checks > checks or copy.will_do(context.now(), watched=watched))):
            checks = copy.checks if copy else 0
            if key in self._fetching:
                await asyncio.shield(self._fetching[key])  # one reader's leaving does not end it for the rest
            elif copy and copy.busy_until > context.now():
                await asyncio.sleep(ELSEWHERE_SECONDS)
            else:
                self._fetching[key] = asyncio.create_task(self._fetch_once(key, url, checks))
                continue
            copy = await context.database.read(cache_store.find, key)
        await asyncio.sleep(started + copy.took + random.uniform(*MARGIN_SECONDS) - loop.time())
        return key

    async def _fetch_once(self, key: str, url: str, checks: int) -> None:
        context, loop = self._context, asyncio.get_running_loop()
        started = loop.time()
        try:
            copy = await context.database.write(cache_store.claim, key, checks, context.now(), CLAIM_SECONDS)
            if copy:
                outcome = await self._outcome(url, copy)
                await context.database.write(
                    cache_store.record, copy, outcome, loop.time() - started, context.now()
                )
                context.fetches[
                    "changed" if outcome.body else "unchanged" if outcome.edition else "failed"
                ] += 1
                context.work.set()
        finally:
            del self._fetching[key]

    async def _outcome(self, url: str, copy: CachedFeed) -> cache_store.Outcome:
        try:
            async with asyncio.timeout(FETCH_SECONDS), self._turns.at(host_of(url)):
                return await self._fetch(url, copy.edition)
        except (TowpathError, TimeoutError):
            return cache_store.Outcome(sup=copy.sup)

    async def _fetch(self, url: str, before: Snapshot | None) -> cache_store.Outcome:
        known = before.validators if before else Validators()
        response = await self._publishers.fetch(url, known)
        head, validators = response.head, await asyncio.to_thread(validators_after, response, known)
        if not may_be_shared(head):
            return cache_store.Outcome(withdrawn=True)
        if before and validators.body_hash == known.body_hash:
            contents, body, packed = before.contents, b"", b""
        else:
            body, run = response.body, self._publishers.workers.run
            contents, packed = await run(jobs.read_feed, body, head.url, head.content_type)
        edition = snapshot_of(head, validators, contents, before, self._context.clock.now())
        address = sup_address(replace(head, headers=edition.headers), contents.sup_url)
        sup = address and lease_store.key_of(wire.Subscription(wire.SubscriptionKind.SUP, address, head.url))
        return cache_store.Outcome(edition, sup=sup, body=body, packed=packed)
