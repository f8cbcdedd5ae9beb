"""The one step by which entries become stories, whether polled, pushed or back-filled."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import Enum, auto
from typing import NamedTuple

from towpath.model.feeds import Feed
from towpath.model.stories import to_millis
from towpath.river import identity, placement
from towpath.river.identity import Known
from towpath.river.packing import unpack
from towpath.river.prepared import PreparedDocument, PreparedEntry
from towpath.store import entries, marks, pages
from towpath.store.columns import moment
from towpath.store.database import Connection
from towpath.store.search import Unindexed


class Source(Enum):
    POLL = auto()  # the feed's present state
    PUSH = auto()  # news, but it may be late or replayed
    BACKFILL = auto()  # history, which may be out of date


@dataclass(frozen=True, slots=True)
class Ingested:
    added: int = 0
    news: int = 0  # of the added, those that are not history
    changed: int = 0  # edited or withdrawn
    recognised: tuple[int, ...] = ()  # the ids of the stories that were already there
    stories: Mapping[int, int] = field(default_factory=dict)  # the id for each entry's source hash
    newest: int | None = None  # the latest date of any entry, in milliseconds


class _Listed(NamedTuple):
    source: int
    known: Known
    entry: PreparedEntry | None  # None for one that has not changed, and was not parsed


def ingest(
    db: Connection,
    feed: Feed,
    document: PreparedDocument,
    source: Source,
    now: datetime,
    unparsed: Mapping[int, int] | None = None,
    unindexed: Unindexed | None = None,
) -> Ingested:
    """Runs inside the caller's transaction, so that validators and cursors commit with the stories.

    `unparsed` has the story ids of the entries that the parser was told it could skip.
    """
    tombstones = {identity.id_hash(each.raw_id): to_millis(each.when or now) for each in document.tombstones}
    changed = entries.bury(db, feed.id, tombstones)
    skipped = entries.known_by_id(db, unparsed.values()) if unparsed else {}
    listed = _standing(db, feed.id, _in_order(document, unparsed or {}, skipped))
    parsed = [each.known.fingerprint for each in listed if each.entry]
    known = skipped | entries.resembling(db, feed.id, parsed)
    matches = identity.match(
        [each.known.fingerprint for each in listed],
        {story_id: each.fingerprint for story_id, each in known.items()},
    )
    dates = [each.known.fingerprint.date for each in listed]
    positions = placement.place(
        [placement.Arrival(moment(date), found is None) for date, found in zip(dates, matches, strict=True)],
        now=now,
        newest_shown=marks.newest_shown(db),
        last_fetch=None if source is Source.BACKFILL else feed.fetched_at,
    )
    recognised = {each.source: story_id for each, story_id in zip(listed, matches, strict=True) if story_id}
    for each, story_id in zip(listed, matches, strict=True):
        if story_id and each.entry and _supersedes(db, story_id, each.entry, known[story_id], source, now):
            entries.revise(db, story_id, each.entry)
            changed += 1
    # Ids break ties, so the last goes in first and the document's order is kept.
    new = [(entry, positions[index]) for index in reversed(positions) if (entry := listed[index].entry)]
    new_ids = entries.insert(db, feed.id, new, now, unindexed)
    return Ingested(
        added=len(new),
        news=sum(not position.history for _entry, position in new),
        changed=changed,
        recognised=tuple(filter(None, matches)),
        stories=recognised
        | {entry.source: story_id for (entry, _), story_id in zip(new, new_ids, strict=True)},
        newest=max(filter(None, dates), default=None),
    )


def _in_order(
    document: PreparedDocument, unparsed: Mapping[int, int], skipped: dict[int, Known]
) -> list[_Listed]:
    """Skipped entries take their places again, as they show how the feed uses its ids and links."""
    parsed = [_Listed(entry.source, entry.known, entry) for entry in document.entries]
    if not skipped:
        return parsed
    by_source = {
        source: _Listed(source, skipped[each], None) for source, each in unparsed.items() if each in skipped
    }
    by_source |= {each.source: each for each in parsed}
    return [by_source[source] for source in document.sources if source in by_source]


def _standing(db: Connection, feed_id: int, listed: Sequence[_Listed]) -> list[_Listed]:
    """Without repeats, and without the entries that a tombstone outdates."""
    prints = [each.known.fingerprint for each in listed]
    buried = entries.buried(db, feed_id, {mark.guid for mark in prints})

    def stands(known: Known) -> bool:
        guid = known.fingerprint.guid
        return guid not in buried or (known.updated or known.fingerprint.date or 0) > buried[guid]

    return [listed[index] for index in identity.distinct(prints) if stands(listed[index].known)]


def _supersedes(
    db: Connection, story_id: int, entry: PreparedEntry, old: Known, source: Source, now: datetime
) -> bool:
    new = entry.known
    if new.revision == old.revision:
        return False
    if new.updated and old.updated and new.updated != old.updated:
        # A cache can be behind a push. A date in the future was a slip, and must not freeze the story.
        return new.updated > old.updated or old.updated > to_millis(now)
    if source is Source.PUSH:
        # Hubs send teasers. An edit that really shortens the text waits for the next poll.
        return len(unpack(entry.packed)) >= len(pages.bodies(db, [story_id]).get(story_id, ""))
    return source is Source.POLL
