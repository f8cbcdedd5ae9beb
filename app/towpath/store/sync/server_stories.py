"""Stories made from a sync server's text, which wait for their publisher's entry to claim them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from sqlite3 import Connection
from typing import NamedTuple

from towpath.logic.identity import pairing
from towpath.logic.placement import Position
from towpath.logic.prepared_entries import PreparedEntry
from towpath.model.stories import from_millis
from towpath.store.db.columns import listed, moment
from towpath.store.stories import identities, mutations, story_keys
from towpath.store.stories.kept import is_kept


class Destination(NamedTuple):
    """A feed that stories are stored in. It may be unsubscribed."""

    id: int
    url: str
    added_at: datetime
    fetched_at: datetime | None
    only_stars: bool  # it is stopped or unsubscribed


def destination(db: Connection, feed_id: int) -> Destination | None:
    row = db.execute(
        """SELECT url, added_at, fetched_at, next_check IS NULL OR removed_at IS NOT NULL
           FROM feeds WHERE id = ?""",
        (feed_id,),
    ).fetchone()
    return Destination(feed_id, row[0], from_millis(row[1]), moment(row[2]), bool(row[3])) if row else None


def insert(
    db: Connection, feed_id: int, placed: Sequence[tuple[PreparedEntry, Position]], now: datetime
) -> list[int]:
    story_ids = mutations.insert(db, feed_id, placed, now)
    db.execute("INSERT INTO server_stories SELECT value FROM json_each(?)", (listed(story_ids),))
    return story_ids


def revive(db: Connection, story_id: int, entry: PreparedEntry, position: Position, now: datetime) -> int:
    """Store a pruned story again under a new id, which takes over its identity and its pairs."""
    feed_id, raw_id = db.execute(
        "SELECT feed_id, raw_id FROM identities WHERE id = ?", (story_id,)
    ).fetchone()
    entry = replace(entry, known=identities.known_by_id(db, [story_id])[story_id], raw_id=raw_id)
    (new_id,) = mutations.insert(db, feed_id, [(entry, position)], now)
    db.execute("UPDATE sync_items SET story_id = ? WHERE story_id = ?", (new_id, story_id))
    db.execute("UPDATE server_stories SET story_id = ? WHERE story_id = ?", (new_id, story_id))
    mutations.forget(db, [story_id])
    return new_id


def claim(
    db: Connection, feed_id: int, entries: Mapping[int, PreparedEntry], matches: Sequence[int | None]
) -> dict[int, int]:
    """Replace the server's text with that of a document's entries. Returns story ids by entry position.

    `matches` has, for each position, the story that the usual rules have recognised.
    """
    unclaimed = _unclaimed(db, feed_id) if entries else set()
    if not unclaimed:
        return {}
    keys = {at: pairing.keys_of(entry.link, entry.title, entry.date) for at, entry in entries.items()}
    matched = {at: story_id for at, story_id in enumerate(matches) if story_id}
    found = pairing.pair(keys, story_keys.resembling(db, feed_id, keys.values()), matched)
    claims = {}
    for at, story_id in (matched | found).items():
        if at in entries and story_id in unclaimed:
            claims[at] = story_id
            unclaimed.remove(story_id)
            # A kept story goes on showing what the user kept, with the publisher's text as an edit.
            mutations.revise(db, story_id, entries[at], reparsed=not is_kept(db, story_id))
    _note_claimed(db, claims.values())
    return claims


def _unclaimed(db: Connection, feed_id: int) -> set[int]:
    if not db.execute("SELECT 1 FROM server_stories").fetchone():
        return set()
    rows = db.execute(
        "SELECT id FROM identities CROSS JOIN server_stories ON story_id = id WHERE feed_id = ?", (feed_id,)
    )
    return {row[0] for row in rows}


def _note_claimed(db: Connection, story_ids: Iterable[int]) -> None:
    db.execute(
        "DELETE FROM server_stories WHERE story_id IN (SELECT value FROM json_each(?))", (listed(story_ids),)
    )
