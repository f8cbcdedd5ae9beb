"""The one step by which entries become stories, whether polled, pushed or back-filled."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import Enum, auto

from towpath.model.feeds import Feed
from towpath.model.stories import to_millis
from towpath.river import identity, placement
from towpath.river.identity import Known
from towpath.river.prepared import PreparedDocument, PreparedEntry
from towpath.store import entries, marks
from towpath.store.database import Connection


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


def ingest(db: Connection, feed: Feed, document: PreparedDocument, source: Source, now: datetime) -> Ingested:
    """Runs inside the caller's transaction, so that validators and cursors commit with the stories."""
    tombstones = {identity.id_hash(each.raw_id): to_millis(each.when or now) for each in document.tombstones}
    changed = entries.bury(db, feed.id, tombstones)
    arrived = _standing(db, feed.id, document.entries)
    prints = [entry.known.fingerprint for entry in arrived]
    known = entries.resembling(db, feed.id, prints)
    matches = identity.match(prints, {story_id: each.fingerprint for story_id, each in known.items()})
    positions = placement.place(
        [placement.Arrival(entry.date, found is None) for entry, found in zip(arrived, matches, strict=True)],
        now=now,
        newest_shown=marks.newest_shown(db),
        last_fetch=None if source is Source.BACKFILL else feed.fetched_at,
    )
    for entry, story_id in zip(arrived, matches, strict=True):
        if story_id is not None and _supersedes(entry.known, known[story_id], source):
            entries.revise(db, story_id, entry)
            changed += 1
    # Ids break ties, so the last goes in first and the document's order is kept.
    entries.insert(db, feed.id, [(arrived[index], positions[index]) for index in reversed(positions)], now)
    return Ingested(
        added=len(positions),
        news=sum(not position.history for position in positions.values()),
        changed=changed,
        recognised=tuple(story_id for story_id in matches if story_id is not None),
    )


def _standing(db: Connection, feed_id: int, listed: Sequence[PreparedEntry]) -> list[PreparedEntry]:
    """Without repeats, and without the entries that a tombstone outdates."""
    prints = [entry.known.fingerprint for entry in listed]
    buried = entries.buried(db, feed_id, {mark.guid for mark in prints})

    def stands(known: Known) -> bool:
        guid = known.fingerprint.guid
        return guid not in buried or (known.updated or known.fingerprint.date or 0) > buried[guid]

    return [listed[index] for index in identity.distinct(prints) if stands(listed[index].known)]


def _supersedes(new: Known, old: Known, source: Source) -> bool:
    if new.revision == old.revision:
        return False
    if source is Source.POLL:
        return True
    if new.updated is None or old.updated is None:
        return source is Source.PUSH
    return new.updated > old.updated or (source is Source.PUSH and new.updated == old.updated)
