"""The items that the sync server has listed, and the stories that they are paired with."""

from collections.abc import Collection, Iterable, Mapping
from datetime import datetime, timedelta
from sqlite3 import Connection
from typing import NamedTuple

from towpath.logic.identity import pairing
from towpath.logic.identity.pairing import Keys
from towpath.model.stories import from_millis, to_millis
from towpath.model.sync_marks import ListedItems
from towpath.store.db import settings
from towpath.store.db.columns import listed, moment
from towpath.store.stories import story_keys

FIRST_SYNC_SPAN = timedelta(days=30)  # older items are read only where they are unread, starred or needed
_MISSING_KEPT = timedelta(days=30)
_DATE_MARGIN = timedelta(days=1)
_STARTED_AT = "sync_marks.started_at"
_KEY_COUNT = Keys._fields.index("guid")  # only imports have the later ones
_KEYS = ", ".join(Keys._fields[:_KEY_COUNT])
_IS_UNPAIRED = "story_id IS NULL AND missing_since IS NULL"
# The marks that are set here count as our own changes again, so the server's state cannot clear them.
_UNAGREE = """seen = iif((SELECT seen FROM stories WHERE id = story_id), 0, seen),
    starred = iif((SELECT starred FROM stories WHERE id = story_id), 0, starred)"""
_IN = "IN (SELECT value FROM json_each(?))"


class Described(NamedTuple):
    """What is remembered of an item's contents."""

    stream: str
    crawled: int | None  # when the server stored it, in milliseconds
    keys: Keys


class Unpaired(NamedTuple):
    keys: Keys
    was_paired: bool  # its story has been deleted since


def forget(db: Connection) -> None:
    """Forget the server's items, so that the next sync is a first one. Stories and their marks stay."""
    db.execute("DELETE FROM sync_items")
    db.execute("DELETE FROM sync_look_backs")
    settings.put(db, _STARTED_AT, None)


def doubt_streams(db: Connection, streams: Iterable[str]) -> None:
    """Let our marks win in feeds that the server has dropped, should their ids come back."""
    db.execute(f"UPDATE sync_items SET {_UNAGREE} WHERE stream {_IN}", (listed(streams),))


def started_at(db: Connection) -> datetime | None:
    return moment(settings.get(db, _STARTED_AT))


def start(db: Connection, skipped: Iterable[str], now: datetime) -> None:
    """Record the first sync, and the items that are too old for it to read."""
    db.execute("INSERT OR IGNORE INTO sync_items (item) SELECT value FROM json_each(?)", (listed(skipped),))
    settings.put(db, _STARTED_AT, to_millis(now))


def note_listed(db: Connection, lists: ListedItems, now: datetime) -> list[str]:
    """Record which items are no longer listed, and return the ids whose contents must be read.

    A missing item keeps its pair for a while, in case the list was wrong. But the server may have been
    rebuilt, so our marks no longer count as agreed, and an item that is back is read again.
    """
    all_ids = listed(lists.all)
    db.execute(
        f"""UPDATE sync_items SET missing_since = ?, {_UNAGREE}
            WHERE missing_since IS NULL AND item NOT {_IN}""",
        (to_millis(now), all_ids),
    )
    db.execute("DELETE FROM sync_items WHERE missing_since < ?", (to_millis(now - _MISSING_KEPT),))
    db.execute(
        f"""UPDATE sync_items SET missing_since = NULL
            WHERE missing_since IS NOT NULL AND stream IS NULL AND item {_IN}""",
        (all_ids,),
    )
    rows = db.execute(
        f"""SELECT value FROM json_each(?) LEFT JOIN sync_items ON item = value
            WHERE item IS NULL OR missing_since IS NOT NULL
            UNION SELECT item FROM sync_items WHERE stream IS NULL AND item {_IN}""",
        (all_ids, listed(lists.unread | lists.starred)),
    )
    return [row[0] for row in rows]


def described(db: Connection, item_ids: Iterable[str]) -> dict[str, Described]:
    rows = db.execute(
        f"SELECT item, stream, crawled, {_KEYS} FROM sync_items WHERE stream IS NOT NULL AND item {_IN}",
        (listed(item_ids),),
    )
    return {item: Described(stream, crawled, Keys(*keys)) for item, stream, crawled, *keys in rows}


def sample(db: Connection, count: int) -> list[str]:
    """Some listed items whose contents have been read before."""
    rows = db.execute(
        """SELECT item FROM sync_items WHERE stream IS NOT NULL AND missing_since IS NULL
           ORDER BY random() LIMIT ?""",
        (count,),
    )
    return [row[0] for row in rows]


def remember(db: Connection, items: Mapping[str, Described]) -> None:
    db.executemany(
        f"""INSERT INTO sync_items (item, stream, crawled, {_KEYS})
            VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9)
            ON CONFLICT DO UPDATE SET (stream, crawled, {_KEYS}) = (?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9),
                missing_since = NULL""",
        [(item, each.stream, each.crawled, *each.keys[:_KEY_COUNT]) for item, each in items.items()],
    )


def delete(db: Connection, item_ids: Iterable[str]) -> None:
    db.execute(f"DELETE FROM sync_items WHERE item {_IN}", (listed(item_ids),))


def skipped_among(db: Connection, item_ids: Iterable[str]) -> list[str]:
    rows = db.execute(f"SELECT item FROM sync_items WHERE stream IS NULL AND item {_IN}", (listed(item_ids),))
    return [row[0] for row in rows]


def streams_with_unpaired(db: Connection, *, unchecked: bool = False) -> set[str]:
    """With `unchecked`, only those whose feed has not been fetched since such an item was found."""
    rows = db.execute(
        f"SELECT DISTINCT +stream FROM sync_items WHERE {_IS_UNPAIRED} AND NOT (? AND feed_checked)",
        (unchecked,),
    )
    return {row[0] for row in rows} - {None}


def unpaired(db: Connection, stream: str) -> dict[str, Unpaired]:
    rows = db.execute(
        f"SELECT item, was_paired, {_KEYS} FROM sync_items WHERE stream = ? AND +{_IS_UNPAIRED}", (stream,)
    )
    return {item: Unpaired(Keys(*keys), was_paired) for item, was_paired, *keys in rows}


def find_pairs(db: Connection, stream: str, feed_id: int) -> dict[str, int]:
    """Return story ids for those of the stream's unpaired items that fit a story of the feed."""
    rows = db.execute(
        f"SELECT item, story_id, {_KEYS} FROM sync_items WHERE stream = ? AND missing_since IS NULL",
        (stream,),
    ).fetchall()
    items = {item: Keys(*keys) for item, _story_id, *keys in rows}
    paired = {item: story_id for item, story_id, *_keys in rows if story_id is not None}
    waiting = [keys for item, keys in items.items() if item not in paired]
    return pairing.pair(items, story_keys.resembling(db, feed_id, waiting), paired)


def add_pairs(db: Connection, pairs: Mapping[str, int]) -> None:
    """Pair items with those of the stories that still exist. Nothing is agreed, so their marks are united."""
    db.executemany(
        """UPDATE sync_items SET story_id = ?2, was_paired = 1, seen = 0, starred = 0
           WHERE item = ?1 AND EXISTS (SELECT 1 FROM identities WHERE id = ?2)""",
        pairs.items(),
    )


def note_feeds_checked(db: Connection, streams: Collection[str]) -> None:
    db.execute(
        f"UPDATE sync_items SET feed_checked = 1 WHERE story_id IS NULL AND stream {_IN}", (listed(streams),)
    )


def look_backs(db: Connection, feeds: Mapping[str, int]) -> dict[str, datetime]:
    """By stream, how far back to read skipped items, so that older unseen and starred stories can pair."""
    started = started_at(db)
    if started is None or not db.execute("SELECT 1 FROM sync_items WHERE stream IS NULL").fetchone():
        return {}
    rows = db.execute(
        """SELECT feed_id, min(dated) FROM (
               SELECT id, feed_id, dated FROM stories WHERE seen = 0
               UNION ALL SELECT id, feed_id, dated FROM stories WHERE starred
           ) WHERE dated < ?
           AND NOT EXISTS (SELECT 1 FROM sync_items WHERE story_id = id AND missing_since IS NULL)
           GROUP BY feed_id""",
        (to_millis(started - FIRST_SYNC_SPAN + _DATE_MARGIN),),
    )
    oldest = {feed_id: from_millis(max(dated, 0)) - _DATE_MARGIN for feed_id, dated in rows}
    done = {stream: from_millis(since) for stream, since in db.execute("SELECT * FROM sync_look_backs")}
    return {
        stream: oldest[feed_id]
        for stream, feed_id in feeds.items()
        if feed_id in oldest and (stream not in done or oldest[feed_id] < done[stream])
    }


def note_looked_back(db: Connection, stream: str, since: datetime) -> None:
    db.execute("REPLACE INTO sync_look_backs VALUES (?, ?)", (stream, to_millis(since)))
