"""Writing stories, and the identities by which they are known again."""

import json
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from sqlite3 import Connection, Row

from towpath.formats.video_pages import is_video_page
from towpath.model.documents import Entry
from towpath.model.enclosures import Enclosure, Medium
from towpath.model.stories import to_millis
from towpath.river.identity import Fingerprint, Known
from towpath.river.packing import pack
from towpath.river.placement import Position
from towpath.river.prepared import PreparedEntry
from towpath.store import full_texts, search, twins
from towpath.store.columns import listed, millis

_UNSTARRED = "NOT EXISTS (SELECT 1 FROM stories WHERE stories.id = identities.id AND starred)"
_CONTENT = """
    published, updated, title, link, author, summary, categories, enclosures, media, comments_link, picture,
    place_name
"""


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


def known_by_id(db: Connection, story_ids: Iterable[int]) -> dict[int, Known]:
    # As one row, because each row read means waiting for Python's lock again.
    (rows,) = db.execute(
        """SELECT json_group_array(json_array(id, guid, link, title, date, body, revision, updated))
           FROM identities WHERE id IN (SELECT value FROM json_each(?))""",
        (listed(story_ids),),
    ).fetchone()
    return {row[0]: Known(Fingerprint._make(row[1:6]), row[6], row[7]) for row in json.loads(rows)}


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
    db: Connection,
    feed_id: int,
    placed: Sequence[tuple[PreparedEntry, Position]],
    now: datetime,
    unindexed: search.Unindexed | None = None,
) -> list[int]:
    """Returns their ids, which are given in this order.

    Given `unindexed`, it leaves their words there, for the caller to index before it commits.
    """
    if not placed:
        return []
    first = db.execute(
        "SELECT ifnull(max(seq), 0) + 1 FROM sqlite_sequence WHERE name = 'identities'"
    ).fetchone()[0]
    new = {first + index: entry for index, (entry, _position) in enumerate(placed)}
    db.executemany(
        "INSERT INTO identities VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        [(story_id, feed_id, *entry.known.fingerprint, *entry.known[1:]) for story_id, entry in new.items()],
    )
    db.executemany(
        f"""INSERT INTO stories (id, feed_id, arrived, at, lift, dated, history, {_CONTENT})
            VALUES ({", ".join("?" * 19)})""",
        [
            (story_id, feed_id, to_millis(now), *position, *_content(entry))
            for story_id, (entry, position) in zip(new, placed, strict=True)
        ],
    )
    db.executemany(
        "INSERT INTO bodies VALUES (?, ?)", [(story_id, entry.packed) for story_id, entry in new.items()]
    )
    words = {story_id: entry.indexed for story_id, entry in new.items()}
    if unindexed is None:
        search.add_new(db, words)
    else:
        unindexed |= words
    twins.link_new(db, feed_id, {story_id: entry.twin_keys for story_id, entry in new.items()})
    news = [
        story_id for story_id, (_entry, position) in zip(new, placed, strict=True) if not position.history
    ]
    full_texts.want(db, feed_id, news, now)
    return list(new)


def revise(db: Connection, story_id: int, entry: PreparedEntry) -> None:
    """Its place and marks stay, and a pruned story stays pruned."""
    db.execute(
        """UPDATE identities SET (guid, link, title, date, body, revision, updated) = (?, ?, ?, ?, ?, ?, ?)
           WHERE id = ?""",
        (*entry.known.fingerprint, *entry.known[1:], story_id),
    )
    search.remove(db, [story_id])
    db.execute(
        f"UPDATE stories SET ({_CONTENT}, previewed) = ({'?, ' * 12}0) WHERE id = ?",
        (*_content(entry), story_id),
    )
    # Feeds empty their older entries, which is no reason to lose the text.
    if entry.packed:
        db.execute("UPDATE bodies SET html = ? WHERE id = ?", (entry.packed, story_id))
    search.add(db, story_id)


def save_full_text(db: Connection, story_id: int, html: str, *, private: bool = False) -> None:
    """Beside the feed's own text, and searched with it."""
    search.remove(db, [story_id])
    db.execute(
        "REPLACE INTO full_texts SELECT id, ?, ? FROM stories WHERE id = ?", (private, pack(html), story_id)
    )
    db.execute("DELETE FROM full_text_queue WHERE id = ?", (story_id,))
    search.add(db, story_id)


def forget(db: Connection, story_ids: list[int]) -> None:
    """Delete stories together with their identities."""
    search.remove(db, story_ids)
    db.execute("DELETE FROM identities WHERE id IN (SELECT value FROM json_each(?))", (listed(story_ids),))


def bury(db: Connection, feed_id: int, tombstones: Mapping[int, int]) -> int:
    """Record tombstones (id hash to time) and withdraw what they outdate. Returns how many stories went."""
    withdrawn = []
    for guid, at in tombstones.items():
        values = {"feed": feed_id, "guid": guid, "at": at}
        db.execute(
            """INSERT INTO tombstones VALUES (:feed, :guid, :at)
               ON CONFLICT DO UPDATE SET at = max(at, excluded.at)""",
            values,
        )
        rows = db.execute(
            f"""SELECT id FROM identities
                WHERE feed_id = :feed AND guid = :guid AND coalesce(updated, date, 0) <= :at
                AND {_UNSTARRED}""",
            values,
        )
        withdrawn += [row[0] for row in rows]
    if withdrawn:
        forget(db, withdrawn)
    return len(withdrawn)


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
    forget(db, [twin_id])


def exists(db: Connection, story_id: int) -> bool:
    return db.execute("SELECT 1 FROM stories WHERE id = ?", (story_id,)).fetchone() is not None


def _known(row: Row) -> Known:
    return Known(Fingerprint(*row[2:7]), row["revision"], row["updated"])


def _media(enclosure: Enclosure) -> int:
    return {Medium.AUDIO: 1, Medium.VIDEO: 2, None: 0}[enclosure.medium]


def _content(entry: Entry) -> tuple[object, ...]:
    return (
        millis(entry.date),
        millis(entry.updated),
        entry.title,
        entry.link,
        entry.author,
        entry.summary,
        json.dumps(entry.categories, ensure_ascii=False) if entry.categories else None,
        json.dumps([(each.url, each.media_type, each.size, each.seconds) for each in entry.enclosures])
        if entry.enclosures
        else None,
        sum({*map(_media, entry.enclosures), 2 * is_video_page(entry.link)}),
        entry.comments_link,
        entry.picture,
        entry.place_name,
    )
