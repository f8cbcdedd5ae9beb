"""Stories made from a sync server's or an import's text, which wait for their publisher's entry."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from sqlite3 import Connection

from towpath.logic.identity import pairing
from towpath.logic.placement import Position
from towpath.logic.prepared_entries import PreparedEntry
from towpath.store.db.columns import listed
from towpath.store.stories import duplicates, identities, mutations, story_keys, versions
from towpath.store.stories.kept import is_kept


def insert(
    db: Connection, feed_id: int, placed: Sequence[tuple[PreparedEntry, Position]], now: datetime
) -> list[int]:
    story_ids = mutations.insert(db, feed_id, placed, now)
    db.execute(
        "INSERT INTO provisional_stories (story_id) SELECT value FROM json_each(?)", (listed(story_ids),)
    )
    return story_ids


def set_imported(db: Connection, keys: Mapping[int, pairing.Keys], *, followed: bool) -> None:
    """Record that these new stories were imported. Unless their feed is followed, any feed can claim them."""
    db.executemany(
        "UPDATE provisional_stories SET imported = 1, guid = ?, link = ? WHERE story_id = ?",
        [(each.guid, None if followed else each.stable_link, story_id) for story_id, each in keys.items()],
    )


def revive(db: Connection, story_id: int, entry: PreparedEntry, position: Position, now: datetime) -> int:
    """Store a pruned story again under a new id, which takes over its identity and its pairs."""
    feed_id, raw_id = db.execute(
        "SELECT feed_id, raw_id FROM identities WHERE id = ?", (story_id,)
    ).fetchone()
    entry = replace(entry, known=identities.known_by_id(db, [story_id])[story_id], raw_id=raw_id)
    (new_id,) = mutations.insert(db, feed_id, [(entry, position)], now)
    for table in ("sync_items", "provisional_stories", "imported_stories"):
        db.execute(f"UPDATE {table} SET story_id = ? WHERE story_id = ?", (new_id, story_id))
    mutations.forget(db, [story_id])
    return new_id


def claim(
    db: Connection, feed_id: int, entries: Mapping[int, PreparedEntry], matches: Sequence[int | None]
) -> dict[int, int]:
    """Give provisional stories the text of a document's entries. Returns story ids by entry position.

    `matches` has, for each position, the story that the usual rules have recognised.
    """
    if not (entries and db.execute("SELECT 1 FROM provisional_stories").fetchone()):
        return {}
    keys = {at: pairing.of_entry(entry, entry.known.fingerprint.text) for at, entry in entries.items()}
    paired = {at: story_id for at, story_id in enumerate(matches) if story_id}
    if any(at not in paired for at in entries) and _has_any(db, feed_id):
        paired |= pairing.pair(keys, story_keys.resembling(db, feed_id, keys.values()), paired)
    unpaired = {at: each for at, each in keys.items() if at not in paired}
    for at, story_id in without_followed_feed(db, unpaired).items():
        mutations.move_to_feed(db, story_id, feed_id)
        paired[at] = story_id
    return {
        at: story_id
        for at, story_id in paired.items()
        if at in entries and _claim_one(db, story_id, entries[at])
    }


def without_followed_feed(db: Connection, items: Mapping[int, pairing.Keys]) -> dict[int, int]:
    """Pair items by link with the imported stories whose own feed is unknown or not followed."""
    rows = db.execute(
        """SELECT story_id, feed_id FROM provisional_stories AS p
           CROSS JOIN stories ON stories.id = story_id CROSS JOIN feeds ON feeds.id = feed_id
           WHERE p.link IN (SELECT value FROM json_each(?)) AND removed_at IS NOT NULL ORDER BY story_id""",
        (listed({each.stable_link for each in items.values()}),),
    )
    feed_ids = dict(rows.fetchall())
    return pairing.pair_across_feeds(items, story_keys.by_ids(db, feed_ids), feed_ids) if feed_ids else {}


def _has_any(db: Connection, feed_id: int) -> bool:
    query = "SELECT 1 FROM identities CROSS JOIN provisional_stories ON story_id = id WHERE feed_id = ?"
    return db.execute(query, (feed_id,)).fetchone() is not None


def _claim_one(db: Connection, story_id: int, entry: PreparedEntry) -> bool:
    """Return False if the story is not provisional."""
    rows = db.execute(
        "DELETE FROM provisional_stories WHERE story_id = ? RETURNING imported", (story_id,)
    ).fetchall()
    if not rows:
        return False
    if rows[0]["imported"]:
        identities.update(db, story_id, entry)
        versions.replace_imported(db, story_id, entry)
        duplicates.recheck(db, story_id)
    else:
        # A kept story goes on showing what the user kept, with the publisher's text as an edit.
        mutations.revise(db, story_id, entry, reparsed=not is_kept(db, story_id))
    return True
