"""The one step by which entries become stories, whether polled, pushed or back-filled."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import Enum, auto
from functools import cache
from typing import NamedTuple

from towpath.intake import garbled_titles
from towpath.logic import placement
from towpath.logic.compression import decompress
from towpath.logic.identity import matching
from towpath.logic.identity.evidence import StoredStory
from towpath.logic.identity.fingerprints import Fingerprint, Known, id_hash
from towpath.logic.prepared_entries import PreparedDocument, PreparedEntry
from towpath.model.documents import Entry
from towpath.model.feeds import Feed
from towpath.model.stories import to_millis
from towpath.store.db.columns import moment
from towpath.store.db.database import Connection
from towpath.store.search.index import Unindexed
from towpath.store.stories import identities, mutations, provisional, versions
from towpath.store.views import backlog, marks


class Arrival(Enum):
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
    arrival: Arrival,
    now: datetime,
    unparsed: Mapping[int, int] | None = None,
    unindexed: Unindexed | None = None,
) -> Ingested:
    """Store a document's entries in the caller's transaction, so that validators and cursors commit too.

    `unparsed` has the story ids of the entries that the parser was told it could skip.
    """
    tombstones = {id_hash(each.raw_id): to_millis(each.when or now) for each in document.tombstones}
    changed = mutations.apply_tombstones(db, feed.id, tombstones)
    skipped = identities.known_by_id(db, unparsed.values()) if unparsed else {}
    listed = _current_entries(db, feed.id, _in_order(document, unparsed or {}, skipped))
    known, matches = _recognise(db, feed.id, listed, skipped, now)
    parsed = {index: each.entry for index, each in enumerate(listed) if each.entry}
    claimed = provisional.claim(db, feed.id, parsed, matches)
    matches = [claimed.get(index, story_id) for index, story_id in enumerate(matches)]
    changed += len(claimed)
    dates = [each.known.fingerprint.date for each in listed]
    positions = placement.place(
        [
            placement.ListedEntry(moment(date), found is None)
            for date, found in zip(dates, matches, strict=True)
        ],
        now=now,
        newest_shown=marks.newest_shown(db),
        last_fetch=None if arrival is Arrival.BACKFILL else feed.fetched_at,
    )
    recognised = {each.source: story_id for each, story_id in zip(listed, matches, strict=True) if story_id}
    for index in parsed:
        if (story_id := matches[index]) and index not in claimed:
            changed += _update(db, story_id, parsed[index], known[story_id], arrival, now)
    # Ids break ties, so the last goes in first and the document's order is kept.
    new = [(entry, positions[index]) for index in reversed(positions) if (entry := listed[index].entry)]
    new_ids = mutations.insert(db, feed.id, new, now, unindexed)
    backlog.mark_new(db, new_ids)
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
    """All entries in document order. Skipped ones are needed to show how the feed uses ids and links."""
    parsed = [_Listed(entry.source, entry.known, entry) for entry in document.entries]
    if not skipped:
        return parsed
    by_source = {
        source: _Listed(source, skipped[each], None) for source, each in unparsed.items() if each in skipped
    }
    by_source |= {each.source: each for each in parsed}
    return [by_source[source] for source in document.sources if source in by_source]


def _current_entries(db: Connection, feed_id: int, listed: Sequence[_Listed]) -> list[_Listed]:
    """The entries, without repeated ones and those that a tombstone outdates."""
    fingerprints = [each.known.fingerprint for each in listed]
    deleted_at = mutations.tombstone_times(db, feed_id, {each.guid for each in fingerprints})

    def is_current(known: Known) -> bool:
        guid = known.fingerprint.guid
        return guid not in deleted_at or (known.updated or known.fingerprint.date or 0) > deleted_at[guid]

    return [listed[index] for index in matching.distinct(fingerprints) if is_current(listed[index].known)]


def _recognise(
    db: Connection, feed_id: int, listed: Sequence[_Listed], skipped: dict[int, Known], now: datetime
) -> tuple[dict[int, Known], list[int | None]]:
    """The stories that resemble the entries, and for each entry the id of the story that it is."""
    parsed = [each.entry for each in listed if each.entry]
    titles = garbled_titles.title_hashes(entry.title for entry in parsed)
    links = {
        id_hash(each.redirect_link): each.known.fingerprint.link for each in parsed if each.redirect_link
    }
    sought = [entry.known.fingerprint for entry in parsed]
    sought += [Fingerprint(None, link, None, None, None) for link in links]
    known = skipped | identities.resembling(db, feed_id, sought, titles)
    stored = {story_id: _as_read_now(old.fingerprint, titles, links) for story_id, old in known.items()}

    @cache
    def read_entry(position: int) -> Entry | None:
        entry = listed[position].entry
        return entry and replace(entry, content_html=decompress(entry.packed))

    @cache
    def read_story(story_id: int) -> StoredStory | None:
        latest, arrived = versions.latest(db, story_id), mutations.arrival_time(db, story_id)
        if latest is None or arrived is None:
            return None
        return StoredStory(latest.title, latest.html, to_millis(now) - arrived)

    return known, matching.match([each.known.fingerprint for each in listed], stored, read_entry, read_story)


def _as_read_now(old: Fingerprint, titles: Mapping[int, int], links: Mapping[int, int | None]) -> Fingerprint:
    """Mend the hashes of storage format 1, which could be of a garbled title or of FeedBurner's link."""
    if old.title and old.title in titles:
        old = old._replace(title=titles[old.title])
    return old._replace(link=links[old.link]) if not old.parser and old.link and old.link in links else old


def _update(
    db: Connection, story_id: int, entry: PreparedEntry, old: Known, arrival: Arrival, now: datetime
) -> bool:
    """Bring a known story up to date with its entry. Returns whether the story was rewritten."""
    if entry.known.revision == old.revision:
        if entry.known != old:
            identities.update(db, story_id, entry)
        return False
    reparsed = _is_reparsed(db, story_id, entry, old)
    if not _supersedes(db, story_id, entry, old, Arrival.POLL if reparsed else arrival, now):
        return False
    mutations.revise(db, story_id, entry, reparsed=reparsed)
    return True


def _is_reparsed(db: Connection, story_id: int, entry: PreparedEntry, old: Known) -> bool:
    """Whether the difference comes from a newer parser, and not from the publisher."""
    if entry.known.fingerprint.parser == old.fingerprint.parser:
        return False
    if entry.known.fingerprint.markup == old.fingerprint.markup:
        return True
    # The markup is hashed after decoding, so a better decoder changes its hash.
    latest = versions.latest(db, story_id)
    if latest is None:
        return True  # it has been pruned, so only its identity is rewritten
    return garbled_titles.is_same_text(
        f"{entry.title or ''} {decompress(entry.packed)}", f"{latest.title or ''} {latest.html}"
    )


def _supersedes(
    db: Connection, story_id: int, entry: PreparedEntry, old: Known, arrival: Arrival, now: datetime
) -> bool:
    new = entry.known
    if new.updated and old.updated and new.updated != old.updated:
        # A cache can be behind a push. A date in the future is a mistake, and must not block later edits.
        return new.updated > old.updated or old.updated > to_millis(now)
    if arrival is Arrival.PUSH:
        # Hubs send teasers. An edit that really shortens the text waits for the next poll.
        latest = versions.latest(db, story_id)
        return latest is None or len(decompress(entry.packed)) >= len(latest.html)
    return arrival is Arrival.POLL
