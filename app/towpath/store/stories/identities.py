"""The fingerprints by which stories are recognised. They remain after a story is pruned."""

import json
from collections.abc import Iterable, Sequence
from sqlite3 import Connection

from towpath.logic.identity.fingerprints import Fingerprint, Known
from towpath.logic.prepared_entries import PreparedEntry
from towpath.store.db.columns import listed

_KNOWN = (*Fingerprint._fields, "revision", "updated")  # the columns of a `Known`
_WRITTEN = ", ".join((*_KNOWN, "raw_id"))
_PLACEHOLDERS = ", ".join("?" * (len(_KNOWN) + 1))
# Each condition has an index of its own.
_RESEMBLANCES = (
    "guid IN (SELECT value FROM json_each(:guids))",
    "stable_guid != guid AND stable_guid IN (SELECT value FROM json_each(:guids))",
    "link IN (SELECT value FROM json_each(:links))",
    "stable_link != link AND stable_link IN (SELECT value FROM json_each(:links))",
    "coalesce(title, body, 0) IN (SELECT value FROM json_each(:words))",
    "ifnull(text, media) IN (SELECT value FROM json_each(:texts))",
    "date IN (SELECT value FROM json_each(:dates))",
    "markup IN (SELECT value FROM json_each(:markups))",
)


def resembling(
    db: Connection, feed_id: int, entries: Sequence[Fingerprint], titles: Iterable[int] = ()
) -> dict[int, Known]:
    """The feed's stories, pruned ones too, that share a part with an entry or have one of `titles`."""
    searches = (f"SELECT id FROM identities WHERE feed_id = :feed AND {each}" for each in _RESEMBLANCES)
    return _known_where(
        db,
        f"id IN ({' UNION ALL '.join(searches)})",
        feed=feed_id,
        guids=listed({each for entry in entries for each in (entry.guid, entry.stable_guid)}),
        links=listed({each for entry in entries for each in (entry.link, entry.stable_link)}),
        words=listed({entry.title or entry.body or 0 for entry in entries}.union(titles)),
        texts=listed({entry.text or entry.media for entry in entries}),
        dates=listed({entry.date for entry in entries}),
        markups=listed({entry.markup for entry in entries}),
    )


def known_by_id(db: Connection, story_ids: Iterable[int]) -> dict[int, Known]:
    return _known_where(db, "id IN (SELECT value FROM json_each(:ids))", ids=listed(story_ids))


def all_known(db: Connection, feed_id: int) -> dict[int, Known]:
    return _known_where(db, "feed_id = :feed", feed=feed_id)


def latest_id(db: Connection, feed_id: int, *, skipping: int) -> int | None:
    """The id of the feed's last stored story, leaving out the very last `skipping`."""
    row = db.execute(
        "SELECT id FROM identities WHERE feed_id = ? ORDER BY +id DESC LIMIT 1 OFFSET ?", (feed_id, skipping)
    ).fetchone()
    return row[0] if row else None


def insert(db: Connection, feed_id: int, entries: Sequence[PreparedEntry]) -> dict[int, PreparedEntry]:
    """Give each entry a story id, in this order, and return the entries by id."""
    first = db.execute(
        "SELECT ifnull(max(seq), 0) + 1 FROM sqlite_sequence WHERE name = 'identities'"
    ).fetchone()[0]
    new = dict(enumerate(entries, first))
    db.executemany(
        f"INSERT INTO identities (id, feed_id, {_WRITTEN}) VALUES (?, ?, {_PLACEHOLDERS})",
        [(story_id, feed_id, *_identity(entry)) for story_id, entry in new.items()],
    )
    return new


def update(db: Connection, story_id: int, entry: PreparedEntry) -> None:
    db.execute(
        f"UPDATE identities SET ({_WRITTEN}) = ({_PLACEHOLDERS}) WHERE id = ?", (*_identity(entry), story_id)
    )


def _known_where(db: Connection, condition: str, **values: object) -> dict[int, Known]:
    # The result is one row, because sqlite3 releases the GIL for each row and must wait to get it back.
    query = f"SELECT json_group_array(json_array(id, {', '.join(_KNOWN)})) FROM identities WHERE {condition}"
    (rows,) = db.execute(query, values).fetchone()
    return {row[0]: Known(Fingerprint._make(row[1:-2]), *row[-2:]) for row in json.loads(rows)}


def _identity(entry: PreparedEntry) -> tuple[object, ...]:
    return (*entry.known.fingerprint, entry.known.revision, entry.known.updated, entry.raw_id)
