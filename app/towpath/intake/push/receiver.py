"""Acting on the relay's events. Each commits together with its cursor, so none is lost or handled twice."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from datetime import datetime, timedelta

from towpath import wire
from towpath.intake import jobs
from towpath.intake.feed_request import without_foreign_pages
from towpath.intake.ingest import Arrival, Ingested, ingest
from towpath.intake.services import Services
from towpath.logic.polling.pagination import after_head
from towpath.logic.prepared_entries import PreparedDocument, PreparedEntry
from towpath.model.background import backoff
from towpath.model.errors import TowpathError
from towpath.model.status import Change
from towpath.model.stories import to_millis
from towpath.store.backup import write_backups
from towpath.store.db import settings
from towpath.store.db.database import Connection
from towpath.store.feeds import feeds, push, schedule
from towpath.store.stories import identities

CURSOR = "relay.cursor"

# Pings are debounced into one check, with back-off, so that no hub can make us flood a publisher.
FIRST_WAIT = timedelta(milliseconds=400)
LONGEST_WAIT = timedelta(minutes=5)


class Receiver:
    def __init__(
        self, services: Services, wake_poller: Callable[[], None], first_wait: timedelta = FIRST_WAIT
    ) -> None:
        self._first_wait = first_wait
        self._services = services
        self._wake_poller = wake_poller
        self._prompts: dict[int, tuple[datetime, timedelta]] = {}  # by feed id, its last due time and wait

    async def push(self, event: wire.Push) -> None:
        """Store the entries in each feed that is known to be the topic, and prompt a check of the rest."""
        recipients = await self._services.db.read(push.recipients, event.subscription)
        same = await self._services.db.read(feeds.by_ids, [each for each in recipients if recipients[each]])
        urls = {feed.id: feed.url for feed in same}
        documents = {feed_id: await self._parse(event, event.base or url) for feed_id, url in urls.items()}

        def store(db: Connection) -> None:
            push.trust_hubs(db, documents)
            self._announce(db, recipients.keys() - documents.keys())
            # After a restore the relay's log is read again from its start.
            # A restore that is dated in the future was made with a fast clock, and says nothing.
            restored_at = settings.get(db, write_backups.RESTORED_AT) or 0
            is_replay = to_millis(event.received) < restored_at <= to_millis(self._services.clock.now())
            source = Arrival.BACKFILL if is_replay else Arrival.PUSH
            for feed_id, document in documents.items():
                # Only a cached feed has a base URL. It is the whole feed, so a check would add nothing to it.
                whole = tuple(entry for entry in document.entries if event.base or not _is_stub(entry))
                if feed := feeds.by_id(db, feed_id):
                    now = self._services.clock.now()
                    ingested = ingest(db, feed, replace(document, entries=whole), source, now)
                    if event.base and _record_gap(db, feed_id, event.base, document, ingested):
                        self._prompt(db, [feed_id])
                if len(whole) < len(document.entries) or not (whole or document.tombstones):
                    self._announce(db, [feed_id])

        await self._commit(event.cursor, store, Change.STORIES)

    async def ping(self, event: wire.Ping) -> None:
        def store(db: Connection) -> None:
            feed_ids = push.subscribers(db, [event.subscription])
            push.trust_hubs(db, feed_ids)
            self._announce(db, feed_ids)

        await self._commit(event.cursor, store)

    async def missed(self, cursor: str | None, subscriptions: Iterable[wire.Subscription] | None) -> None:
        await self._commit(cursor, lambda db: self._prompt(db, push.subscribers(db, subscriptions)))

    async def state_change(self, event: wire.StateChange) -> None:
        now = self._services.clock.now()
        await self._commit(
            event.cursor, lambda db: push.set_status(db, event.status, now), Change.FEEDS, Change.RELAY
        )

    async def heartbeat(self, event: wire.Heartbeat) -> None:
        if event.cursor != await self._services.db.read(settings.get, CURSOR):
            await self._services.db.write(settings.put, CURSOR, event.cursor)

    async def _parse(self, event: wire.Push, feed_url: str) -> PreparedDocument:
        """Parse a push. One that cannot be parsed counts as empty, which prompts a check."""
        try:
            return await self._services.workers.run(jobs.parse_feed, event.body, feed_url, event.content_type)
        except TowpathError:
            return PreparedDocument()

    async def _commit(
        self, cursor: str | None, store: Callable[[Connection], None], *changes: Change
    ) -> None:
        def transaction(db: Connection) -> None:
            store(db)
            if cursor:
                settings.put(db, CURSOR, cursor)

        await self._services.db.write(transaction)
        self._services.changes.announce(*changes)
        self._wake_poller()

    def _announce(self, db: Connection, feed_ids: Collection[int]) -> None:
        """Prompt a check, and further ones if the feeds are cached and do not have the news yet."""
        push.set_announced(db, feed_ids, self._services.clock.now())
        self._prompt(db, feed_ids)

    def _prompt(self, db: Connection, feed_ids: Iterable[int]) -> None:
        now = self._services.clock.now()
        for feed_id in feed_ids:
            due, wait = self._prompts.get(feed_id, (None, self._first_wait))
            in_burst = due is not None and now - due < max(4 * wait, timedelta(seconds=5))
            wait = backoff(wait, LONGEST_WAIT, 1) if in_burst else self._first_wait
            if push.prompt(db, feed_id, now + wait, now):
                self._prompts[feed_id] = (now + wait, wait)


def _record_gap(db: Connection, feed_id: int, url: str, cached: PreparedDocument, ingested: Ingested) -> bool:
    """Record a gap if a cached feed has no known entry, since the next check could not detect it."""
    if ingested.recognised or not ingested.added or not (cached.older_url or cached.next_url):
        return False
    state, document = schedule.state(db, feed_id), without_foreign_pages(cached, url)
    floor = identities.latest_id(db, feed_id, skipping=ingested.added)
    after = after_head(state.pagination, document, ingested.newest, floor)
    schedule.save_state(db, feed_id, replace(state, pagination=after))
    return after.gap_url is not None


def _is_stub(entry: PreparedEntry) -> bool:
    return not (entry.packed or entry.enclosures)
