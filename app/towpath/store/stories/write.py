"""Writing stories, and the identities by which they are recognised."""

import json
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from gettext import gettext as _
from sqlite3 import Connection

from towpath.logic.compression import compress
from towpath.logic.identity import edits
from towpath.logic.identity.fingerprints import Fingerprint, Known
from towpath.logic.placement import Position
from towpath.logic.prepared_entries import PreparedEntry
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.stories import to_millis
from towpath.model.versions import Version
from towpath.store.db.columns import listed
from towpath.store.search import index
from towpath.store.stories import content, duplicates, full_texts, versions
from towpath.store.stories.kept import is_kept, kept_condition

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


def insert(
    db: Connection,
    feed_id: int,
    placed: Sequence[tuple[PreparedEntry, Position]],
    now: datetime,
    unindexed: index.Unindexed | None = None,
) -> list[int]:
    """Store new stories, and return their ids in the same order.

    If `unindexed` is given, their words are put there, and the caller indexes them before it commits.
    """
    if not placed:
        return []
    first = db.execute(
        "SELECT ifnull(max(seq), 0) + 1 FROM sqlite_sequence WHERE name = 'identities'"
    ).fetchone()[0]
    new = {first + index: entry for index, (entry, _position) in enumerate(placed)}
    db.executemany(
        f"INSERT INTO identities (id, feed_id, {_WRITTEN}) VALUES (?, ?, {_PLACEHOLDERS})",
        [(story_id, feed_id, *_identity(entry)) for story_id, entry in new.items()],
    )
    db.executemany(
        f"""INSERT INTO stories (id, feed_id, arrived, at, lift, dated, history, {content.COLUMNS})
            VALUES (?, ?, ?, ?, ?, ?, ?, {content.PLACEHOLDERS})""",
        [
            (story_id, feed_id, to_millis(now), *position, *content.values(content.from_entry(entry)))
            for story_id, (entry, position) in zip(new, placed, strict=True)
        ],
    )
    db.executemany(
        "INSERT INTO bodies VALUES (?, ?)", [(story_id, entry.packed) for story_id, entry in new.items()]
    )
    words = {story_id: entry.indexed for story_id, entry in new.items()}
    if unindexed is None:
        index.add_new(db, words)
    else:
        unindexed |= words
    duplicates.link_new(db, feed_id, {story_id: entry.twin_keys for story_id, entry in new.items()})
    news = [
        story_id for story_id, (_entry, position) in zip(new, placed, strict=True) if not position.history
    ]
    full_texts.enqueue(db, feed_id, news, now)
    return list(new)


def revise(db: Connection, story_id: int, entry: PreparedEntry, *, reparsed: bool = False) -> None:
    """Apply an edit. The story's place and marks stay, and a pruned story stays pruned."""
    update_identity(db, story_id, entry)
    versions.apply_edit(db, story_id, entry, reparsed=reparsed)
    duplicates.recheck(db, story_id)


def update_identity(db: Connection, story_id: int, entry: PreparedEntry) -> None:
    db.execute(
        f"UPDATE identities SET ({_WRITTEN}) = ({_PLACEHOLDERS}) WHERE id = ?", (*_identity(entry), story_id)
    )


def save_full_text(db: Connection, story_id: int, html: str, *, private: bool = False) -> None:
    """Store and index a story's full text. For a kept story, raise an error if it has lost much."""
    old = full_texts.of(db, [story_id]).get(story_id) if is_kept(db, story_id) else None
    if old and edits.loses_much(Version(html=old.html), Version(html=html)):
        raise TowpathError(ErrorKind.EMPTY, _("The page has lost much of the article that you kept."))
    index.remove(db, [story_id])
    db.execute(
        "REPLACE INTO full_texts SELECT id, ?, ? FROM stories WHERE id = ?",
        (private, compress(html), story_id),
    )
    db.execute("DELETE FROM full_text_queue WHERE id = ?", (story_id,))
    index.add(db, story_id)


def forget(db: Connection, story_ids: list[int]) -> None:
    """Delete stories together with their identities."""
    index.remove(db, story_ids)
    db.execute("DELETE FROM identities WHERE id IN (SELECT value FROM json_each(?))", (listed(story_ids),))


def apply_tombstones(db: Connection, feed_id: int, tombstones: Mapping[int, int]) -> int:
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
                AND NOT {kept_condition("identities.id")}""",
            values,
        )
        withdrawn += [row[0] for row in rows]
    if withdrawn:
        forget(db, withdrawn)
    return len(withdrawn)


def tombstone_times(db: Connection, feed_id: int, guids: Iterable[int | None]) -> dict[int | None, int]:
    rows = db.execute(
        "SELECT guid, at FROM tombstones WHERE feed_id = ? AND guid IN (SELECT value FROM json_each(?))",
        (feed_id, listed(guids)),
    )
    return {guid: at for guid, at in rows}  # noqa: C416


def move_to_feed(db: Connection, story_id: int, feed_id: int) -> None:
    db.execute("UPDATE identities SET feed_id = ? WHERE id = ?", (feed_id, story_id))
    db.execute("UPDATE stories SET feed_id = ? WHERE id = ?", (feed_id, story_id))


def merge_into(db: Connection, survivor_id: int, duplicate_id: int) -> None:
    """Delete a duplicate, and give its marks, versions and full text to the survivor."""
    versions.merge(db, survivor_id, duplicate_id)
    texts = full_texts.of(db, [survivor_id, duplicate_id])
    only_duplicate_is_kept = is_kept(db, duplicate_id) and not is_kept(db, survivor_id)
    if duplicate_id in texts and (survivor_id not in texts or only_duplicate_is_kept):
        save_full_text(db, survivor_id, texts[duplicate_id].html, private=texts[duplicate_id].from_private)
    db.execute(
        """UPDATE stories SET seen = max(stories.seen, duplicate.seen),
               opened = max(stories.opened, duplicate.opened),
               starred = max(stories.starred, duplicate.starred),
               starred_at = ifnull(stories.starred_at, duplicate.starred_at)
           FROM stories AS duplicate WHERE stories.id = ? AND duplicate.id = ?""",
        (survivor_id, duplicate_id),
    )
    forget(db, [duplicate_id])


def arrival_time(db: Connection, story_id: int) -> int | None:
    """In milliseconds, or None if the story has been pruned."""
    row = db.execute("SELECT arrived FROM stories WHERE id = ?", (story_id,)).fetchone()
    return row[0] if row else None


def exists(db: Connection, story_id: int) -> bool:
    return arrival_time(db, story_id) is not None


def _known_where(db: Connection, condition: str, **values: object) -> dict[int, Known]:
    # The result is one row, because sqlite3 releases the GIL for each row and must wait to get it back.
    query = f"SELECT json_group_array(json_array(id, {', '.join(_KNOWN)})) FROM identities WHERE {condition}"
    (rows,) = db.execute(query, values).fetchone()
    return {row[0]: Known(Fingerprint._make(row[1:-2]), *row[-2:]) for row in json.loads(rows)}


def _identity(entry: PreparedEntry) -> tuple[object, ...]:
    return (*entry.known.fingerprint, entry.known.revision, entry.known.updated, entry.raw_id)
