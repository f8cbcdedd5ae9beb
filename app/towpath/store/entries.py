"""Writing stories, and the identities by which they are known again."""

import json
import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import astuple
from datetime import datetime
from sqlite3 import Connection, Row
from typing import NamedTuple

from towpath.model.documents import Entry
from towpath.model.stories import to_millis
from towpath.river.identity import Fingerprint
from towpath.river.placement import Position
from towpath.store.columns import listed, millis


class Known(NamedTuple):
    fingerprint: Fingerprint
    revision: int
    updated: int | None


def resembling(db: Connection, feed_id: int, prints: Sequence[Fingerprint]) -> dict[int, Known]:
    """The feed's stories, pruned ones too, that share an id, a link or their words with any of `prints`."""
    rows = db.execute(
        """SELECT * FROM identities WHERE id IN (
               SELECT id FROM identities
               WHERE feed_id = :feed AND guid IN (SELECT value FROM json_each(:guids))
               UNION ALL
               SELECT id FROM identities
               WHERE feed_id = :feed AND link IN (SELECT value FROM json_each(:links))
               UNION ALL
               SELECT id FROM identities
               WHERE feed_id = :feed AND coalesce(title, body, 0) IN (SELECT value FROM json_each(:words))
           )""",
        {
            "feed": feed_id,
            "guids": listed({mark.guid for mark in prints}),
            "links": listed({mark.link for mark in prints}),
            "words": listed({mark.words for mark in prints}),
        },
    )
    return {row["id"]: _known(row) for row in rows}


def all_known(db: Connection, feed_id: int) -> dict[int, Known]:
    return {
        row["id"]: _known(row) for row in db.execute("SELECT * FROM identities WHERE feed_id = ?", (feed_id,))
    }


def latest_id(db: Connection, feed_id: int, *, skipping: int) -> int | None:
    """The id of the feed's last stored story, leaving out the very last `skipping`."""
    row = db.execute(
        "SELECT id FROM identities WHERE feed_id = ? ORDER BY +id DESC LIMIT 1 OFFSET ?", (feed_id, skipping)
    ).fetchone()
    return row[0] if row else None


def insert(
    db: Connection, feed_id: int, entry: Entry, known: Known, position: Position, now: datetime
) -> int:
    story_id = db.execute(
        """INSERT INTO identities (feed_id, guid, link, title, date, body, revision, updated)
           VALUES (?, ?, ?, ?, ?, ?, ?, ?)""",
        (feed_id, *known.fingerprint, known.revision, known.updated),
    ).lastrowid
    assert story_id is not None
    db.execute(
        """INSERT INTO stories (
               id, feed_id, arrived, at, lift, dated, history, published, updated, title, link, author,
               summary, categories, enclosures, comments_link, picture, place_name
           ) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)""",
        (story_id, feed_id, to_millis(now), *position, *_columns(entry)),
    )
    db.execute("INSERT INTO bodies VALUES (?, ?)", (story_id, zlib.compress(entry.content_html.encode())))
    return story_id


def revise(db: Connection, story_id: int, entry: Entry, known: Known) -> None:
    """Its place and marks stay, and a pruned story stays pruned."""
    db.execute(
        """UPDATE identities SET (guid, link, title, date, body, revision, updated) = (?, ?, ?, ?, ?, ?, ?)
           WHERE id = ?""",
        (*known.fingerprint, known.revision, known.updated, story_id),
    )
    db.execute(
        """UPDATE stories SET (
               published, updated, title, link, author, summary, categories, enclosures, comments_link,
               picture, place_name, previewed
           ) = (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0) WHERE id = ?""",
        (*_columns(entry), story_id),
    )
    # Feeds empty their older entries, and hubs send stubs: neither is a reason to lose the text.
    if entry.content_html:
        db.execute(
            "UPDATE bodies SET html = ? WHERE id = ?", (zlib.compress(entry.content_html.encode()), story_id)
        )


def bury(db: Connection, feed_id: int, tombstones: Mapping[int, int]) -> int:
    """Record tombstones (id hash to time) and withdraw what they outdate. Returns how many stories went."""
    withdrawn = 0
    for guid, at in tombstones.items():
        values = {"feed": feed_id, "guid": guid, "at": at}
        db.execute(
            """INSERT INTO tombstones VALUES (:feed, :guid, :at)
               ON CONFLICT DO UPDATE SET at = max(at, excluded.at)""",
            values,
        )
        withdrawn += db.execute(
            """DELETE FROM identities
               WHERE feed_id = :feed AND guid = :guid AND coalesce(updated, date, 0) <= :at
               AND NOT EXISTS (SELECT 1 FROM stories WHERE stories.id = identities.id AND starred)""",
            values,
        ).rowcount
    return withdrawn


def buried(db: Connection, feed_id: int, guids: Iterable[int | None]) -> dict[int | None, int]:
    rows = db.execute(
        "SELECT guid, at FROM tombstones WHERE feed_id = ? AND guid IN (SELECT value FROM json_each(?))",
        (feed_id, listed(guids)),
    )
    return {guid: at for guid, at in rows}  # noqa: C416


def hand_over(db: Connection, story_id: int, feed_id: int) -> None:
    db.execute("UPDATE identities SET feed_id = ? WHERE id = ?", (feed_id, story_id))
    db.execute("UPDATE stories SET feed_id = ? WHERE id = ?", (feed_id, story_id))


def fold_into(db: Connection, keeper_id: int, twin_id: int) -> None:
    """Delete one of two copies of a story. The other gets its marks."""
    db.execute(
        """UPDATE stories SET seen = max(stories.seen, twin.seen), opened = max(stories.opened, twin.opened),
               starred = max(stories.starred, twin.starred)
           FROM stories AS twin WHERE stories.id = ? AND twin.id = ?""",
        (keeper_id, twin_id),
    )
    db.execute("DELETE FROM identities WHERE id = ?", (twin_id,))


def exists(db: Connection, story_id: int) -> bool:
    return db.execute("SELECT 1 FROM stories WHERE id = ?", (story_id,)).fetchone() is not None


def _known(row: Row) -> Known:
    return Known(Fingerprint(*(row[part] for part in Fingerprint._fields)), row["revision"], row["updated"])


def _columns(entry: Entry) -> tuple[object, ...]:
    return (
        millis(entry.date),
        millis(entry.updated),
        entry.title,
        entry.link,
        entry.author,
        entry.summary,
        json.dumps(entry.categories, ensure_ascii=False) if entry.categories else None,
        json.dumps([astuple(enclosure) for enclosure in entry.enclosures]) if entry.enclosures else None,
        entry.comments_link,
        entry.picture,
        entry.place_name,
    )
