"""Storing the items that only the sync server has, and the starred ones whose stories have been pruned."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from datetime import datetime

from towpath.intake.services import Services
from towpath.intake.sync import jobs
from towpath.intake.sync.items import ServerItems
from towpath.logic import placement
from towpath.logic.identity import pairing
from towpath.logic.prepared_entries import PreparedEntry
from towpath.model.status import Change
from towpath.model.sync import ServerItem
from towpath.model.sync_marks import Mark
from towpath.store.db.database import Connection
from towpath.store.stories import provisional, retention, story_keys
from towpath.store.sync import agreed_marks, destinations, items
from towpath.store.views import marks

_Cleaned = tuple[ServerItem, PreparedEntry]


async def store_server_only(
    services: Services, server: ServerItems, feed_ids: Mapping[str, int], starred_ids: Collection[str]
) -> int:
    """Return how many stories were stored."""
    db, now = services.db, services.clock.now()
    wanted = await db.read(_wanted, feed_ids, starred_ids, now)
    stored = 0
    async for batch in server.read(wanted):
        by_stream = defaultdict(list)
        for item in batch:
            by_stream[item.feed_id].append(item)
        for stream, its_items in by_stream.items():
            if stream in feed_ids and (feed := await db.read(destinations.destination, feed_ids[stream])):
                entries = await services.workers.run(jobs.read_server_items, its_items, feed.url)
                cleaned = list(zip(its_items, entries, strict=True))
                stored += await db.write(_store, stream, feed.id, cleaned, now)
        services.changes.announce(Change.STORIES, Change.SEEN, Change.STARS)
    return stored


def _wanted(
    db: Connection, feed_ids: Mapping[str, int], starred_ids: Collection[str], now: datetime
) -> list[str]:
    """Stars are always wanted. Other items are not if their story was deleted, or would expire."""
    wanted = list(agreed_marks.starred_but_pruned(db, starred_ids).values())
    cutoffs = retention.cutoffs(db, now, retention.overall_days(db))
    for stream in items.streams_with_unpaired(db) & feed_ids.keys():
        if (feed := destinations.destination(db, feed_ids[stream])) is None:
            continue
        unpaired = items.unpaired(db, stream)
        earliest = cutoffs.get(feed.id, 0) // 1000
        # Of an item and its repeat, the first is stored, so stars go first.
        keys = {item_id: each.keys for item_id, each in unpaired.items() if item_id in starred_ids}
        for item_id, each in () if feed.only_stars else unpaired.items():
            if not each.was_paired and (each.keys.date or earliest) >= earliest:
                keys[item_id] = each.keys
        wanted += _absent(db, feed.id, keys)
    return wanted


def _absent(db: Connection, feed_id: int, keys: Mapping[str, pairing.Keys]) -> list[str]:
    return pairing.absent(keys, story_keys.resembling(db, feed_id, keys.values()).values()) if keys else []


def _store(db: Connection, stream: str, feed_id: int, cleaned: Sequence[_Cleaned], now: datetime) -> int:
    """Store those that are still absent: a check of the feed may have brought some meanwhile."""
    if (feed := destinations.destination(db, feed_id)) is None:
        return 0
    by_id = {item.id: (item, entry) for item, entry in cleaned}
    story_ids = {}
    starred_ids = [item.id for item, _entry in cleaned if item.starred]
    for story_id, item_id in agreed_marks.starred_but_pruned(db, starred_ids).items():
        entry = by_id[item_id][1]
        story_ids[item_id] = provisional.revive(db, story_id, entry, _position(db, entry, None, now), now)
    unpaired = items.unpaired(db, stream)
    new = _absent(db, feed_id, {item_id: each.keys for item_id, each in unpaired.items() if item_id in by_id})
    news_since = max(items.started_at(db) or now, feed.added_at)
    placed = [
        (entry, _position(db, entry, feed if _is_news(item, news_since) else None, now))
        for item, entry in map(by_id.__getitem__, new)
    ]
    story_ids |= zip(new, provisional.insert(db, feed_id, placed, now), strict=True)
    items.add_pairs(db, story_ids)
    seen = [item_id for item_id in story_ids if by_id[item_id][0].read]
    marks.set_seen(db, [story_ids[each] for each in seen], True)
    agreed_marks.record(db, Mark.SEEN, True, seen)
    starred = [item_id for item_id in story_ids if by_id[item_id][0].starred]
    marks.set_starred(db, [story_ids[each] for each in starred], True, now)
    agreed_marks.record(db, Mark.STARRED, True, starred)
    return len(story_ids)


def _is_news(item: ServerItem, since: datetime) -> bool:
    return not item.read and item.published is not None and item.published >= since


def _position(
    db: Connection, entry: PreparedEntry, news_of: destinations.Destination | None, now: datetime
) -> placement.Position:
    """Place the entry as news of that feed, or else as history."""
    last_fetch = news_of.fetched_at if news_of else None
    listed = [placement.ListedEntry(entry.date, new=True)]
    return placement.place(listed, now=now, newest_shown=marks.newest_shown(db), last_fetch=last_fetch)[0]
