"""One connection to a firehose, which is read, filtered and stored in batches."""

import asyncio
import sys
from collections import deque
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from itertools import pairwise
from urllib.parse import urlsplit

from towpath.formats.feeds.firehose_splitter import Parts, Splitter, seconds_of
from towpath.intake.ingest import Arrival, Ingested, ingest
from towpath.intake.services import Services
from towpath.logic.prepared_entries import PreparedDocument, PreparedEntry, prepare
from towpath.logic.search import query
from towpath.model.documents import Document, Entry
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.feeds import Feed
from towpath.model.health import Gap
from towpath.model.limits import MEGABYTE
from towpath.model.status import Change
from towpath.model.translation import _
from towpath.net.headers import pause_asked
from towpath.net.messages import Head, Request, Response
from towpath.net.rate_limits import host_of
from towpath.net.status_errors import raise_for_status
from towpath.store.db.database import Connection
from towpath.store.feeds import checks, feeds, firehoses
from towpath.store.feeds.firehoses import StreamCursor
from towpath.store.views import firehose_filter
from towpath.workers import WORKERS

REPLAY_SECONDS = 60  # how far back a server's buffer reaches
BATCH_BYTES = 2 * MEGABYTE  # reading pauses when this much is buffered (back-pressure)
BATCH_SECONDS = 0.2  # the wait for a batch to fill, since each is a commit and may redraw the river
FEEDS_A_JOB = 100
BATCHES_AT_ONCE = 2  # the workers parse one while another is stored


class FirehoseConnection:
    def __init__(self, services: Services, feed: Feed) -> None:
        self.received = False
        self._services = services
        self._feed = feed
        self._query = query.parse(feed.filter or "")
        self._splitter = Splitter()
        self._cursor = StreamCursor()
        self._resuming = True
        self._buffer = bytearray()
        self._arrived, self._full, self._taken = asyncio.Event(), asyncio.Event(), asyncio.Event()

    async def run(self) -> None:
        """Read until the server ends the stream. Raises TowpathError."""
        services, feed = self._services, self._feed
        self._cursor = await services.db.read(firehoses.cursor, feed.id)
        request = Request(
            _since(feed.url, self._cursor.marker),
            feed.may_reach_private_network,
            credentials=await services.passwords.credentials(feed.login, feed.url),
            max_bytes=sys.maxsize,
            seconds=None,
            polite=False,  # otherwise it would hold a slot of the per-host limit for ever
        )
        async with services.client.stream(request) as stream:
            if wait := pause_asked(stream.head, services.clock.now()):
                services.client.pauses.pause(host_of(feed.url), services.clock.now() + wait)
            raise_for_status(Response(stream.head, b""))
            await self._drain(stream.chunks, stream.head)
        if not self.received:
            raise TowpathError(ErrorKind.WRONG_FORMAT, _("This address no longer gives a stream of entries."))

    async def _drain(self, chunks: AsyncIterator[bytes], head: Head) -> None:
        """Process the stream. If it breaks, store what has arrived before raising the error."""
        reading = asyncio.create_task(self._read(chunks))
        batches: deque[asyncio.Task[None]] = deque()
        try:
            while self._buffer or not reading.done():
                await self._arrived.wait()
                parts = await self._split_buffer()
                batches.append(asyncio.create_task(self._process(parts, head, after=list(batches))))
                if len(batches) == BATCHES_AT_ONCE:
                    await batches.popleft()
                with suppress(TimeoutError):
                    async with asyncio.timeout(BATCH_SECONDS):
                        await self._full.wait()
            await asyncio.gather(*batches)
            reading.result()
        finally:
            for task in (reading, *batches):
                task.cancel()
            await asyncio.gather(reading, *batches, return_exceptions=True)

    async def _read(self, chunks: AsyncIterator[bytes]) -> None:
        try:
            async for chunk in chunks:
                self._buffer += chunk
                self._arrived.set()
                if len(self._buffer) >= BATCH_BYTES:
                    self._full.set()
                    self._taken.clear()
                    await self._taken.wait()
        finally:
            self._arrived.set()

    async def _split_buffer(self) -> Parts:
        data = bytes(self._buffer)
        self._buffer.clear()
        self._arrived.clear()
        self._full.clear()
        self._taken.set()
        return await asyncio.to_thread(self._splitter.feed, data)

    async def _process(self, parts: Parts, head: Head, after: list[asyncio.Task[None]]) -> None:
        """Filter a batch, and store it after the earlier ones, which a restart would otherwise skip."""
        try:
            entries, unreadable = await self._filtered(parts.feeds, head)
            await asyncio.gather(*after)
            if parts != Parts():
                await self._commit(parts, entries, unreadable, head)
        except Exception:
            self._arrived.set()  # wakes `_drain`, which raises this even if the stream stays silent
            raise

    async def _commit(self, parts: Parts, entries: list[PreparedEntry], unreadable: int, head: Head) -> None:
        services = self._services
        now = services.clock.now()
        gap = Gap(now, parts.missed + unreadable, self._skipped_seconds(parts.markers, now))
        if parts.markers:
            self._cursor, self._resuming = StreamCursor(parts.markers[-1], now), False
        ingested = await services.db.write(self._store, entries, gap, head.on_private_network)
        if ingested.added or ingested.changed:
            services.changes.announce(Change.STORIES)
        if gap.entries or gap.seconds or not self.received:
            services.changes.announce(Change.FEEDS)
        self.received = True

    async def _filtered(self, documents: list[bytes], head: Head) -> tuple[list[PreparedEntry], int]:
        """Return the matching entries, newest first, and the number of unreadable feeds."""
        if not documents:
            return [], 0
        services = self._services
        resolved = await services.db.read(firehose_filter.resolve_feed_terms, self._query, self._feed.id)
        share = max(FEEDS_A_JOB, -(-len(documents) // WORKERS))
        shares = (documents[start : start + share] for start in range(0, len(documents), share))
        common = (self._feed.url, head.content_type, resolved, services.clock.now())
        jobs = (services.workers.run(filter_entries, each, *common) for each in shares)
        results = await asyncio.gather(*jobs)
        # If an entry appears twice, the later version wins.
        latest = {entry.raw_id or id(entry): entry for entries, _failed in results for entry in entries}
        return list(reversed(latest.values())), sum(failed for _entries, failed in results)

    def _skipped_seconds(self, markers: list[int], now: datetime) -> int:
        """Infer from the time markers how much of the stream was skipped. Servers do not report this."""
        before, skipped = self._cursor, 0.0
        times = [seconds_of(each) for each in (before.marker, *markers) if each is not None]
        # After a long absence, a replay that does not begin at our marker has lost its beginning.
        too_late = (
            self._resuming and before.heard_at and (now - before.heard_at).total_seconds() > REPLAY_SECONDS
        )
        for index, (earlier, later) in enumerate(pairwise(times)):
            if later - earlier > (2 if too_late and index == 0 else REPLAY_SECONDS):
                skipped += later - earlier
        return round(skipped)

    def _store(
        self, db: Connection, entries: list[PreparedEntry], gap: Gap, on_private_network: bool
    ) -> Ingested:
        """Write the cursor in the same transaction as the stories that came before it."""
        feed_id = self._feed.id
        checks.record_success(db, feed_id, gap.at)
        checks.set_on_private_network(db, feed_id, on_private_network)
        feed = feeds.by_id(db, feed_id)
        if feed is None:
            return Ingested()
        firehoses.set_cursor(db, feed_id, self._cursor)
        if gap.entries or gap.seconds:
            firehoses.record_gap(db, feed_id, gap)
        return ingest(db, feed, PreparedDocument(entries=tuple(entries)), Arrival.PUSH, gap.at)


def filter_entries(
    documents: list[bytes], url: str, content_type: str | None, resolved: query.Query, now: datetime
) -> tuple[list[PreparedEntry], int]:
    """Return the matching entries, oldest first, and the number of unreadable feeds. Runs in a worker."""
    from towpath.formats.feeds.parse import parse_feed

    if not all(resolved):  # an empty clause matches nothing
        return [], 0
    arrived: list[Entry] = []
    unreadable = 0
    for body in documents:
        try:
            document = parse_feed(body, url, content_type)
        except TowpathError:
            unreadable += 1
            continue
        # The story is shown under the firehose's name, so its own feed's title fills a missing author.
        arrived += (
            entry if entry.author else replace(entry, author=document.title)
            for entry in reversed(document.entries)
        )
    return firehose_filter.matching(
        resolved, prepare(Document(entries=tuple(arrived))).entries, now
    ), unreadable


def _since(url: str, marker: int | None) -> str:
    if marker is None:
        return url
    parts = urlsplit(url)
    others = [each for each in parts.query.split("&") if each and not each.startswith("since=")]
    return parts._replace(query="&".join([*others, f"since={marker}"])).geturl()
