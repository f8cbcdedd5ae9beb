"""Adding, editing, merging and deleting stories."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from sqlite3 import Connection

from towpath.logic.compression import compress
from towpath.logic.identity import edits
from towpath.logic.placement import Position
from towpath.logic.prepared_entries import PreparedEntry
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.stories import to_millis
from towpath.model.translation import _
from towpath.model.versions import Version
from towpath.store.db.columns import listed
from towpath.store.search import index
from towpath.store.stories import content, duplicates, full_texts, identities, labels, notes, versions
from towpath.store.stories.kept import is_kept, kept_condition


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
    new = identities.insert(db, feed_id, [entry for entry, _position in placed])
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
    duplicates.link_new(db, feed_id, {story_id: entry.duplicate_keys for story_id, entry in new.items()})
    news = [
        story_id for story_id, (_entry, position) in zip(new, placed, strict=True) if not position.history
    ]
    full_texts.enqueue(db, feed_id, news, now)
    return list(new)


def revise(db: Connection, story_id: int, entry: PreparedEntry, *, reparsed: bool = False) -> None:
    """Apply an edit. The story's place and marks stay, and a pruned story stays pruned."""
    identities.update(db, story_id, entry)
    versions.apply_edit(db, story_id, entry, reparsed=reparsed)
    duplicates.recheck(db, story_id)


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
    """Delete a duplicate, and give its marks, labels, note, versions and full text to the survivor."""
    versions.merge(db, survivor_id, duplicate_id)
    texts = full_texts.of(db, [survivor_id, duplicate_id])
    only_duplicate_is_kept = is_kept(db, duplicate_id) and not is_kept(db, survivor_id)
    if duplicate_id in texts and (survivor_id not in texts or only_duplicate_is_kept):
        save_full_text(
            db, survivor_id, texts[duplicate_id].html, private=texts[duplicate_id].from_private_network
        )
    db.execute(
        """UPDATE stories SET seen = max(stories.seen, duplicate.seen),
               opened = max(stories.opened, duplicate.opened),
               starred = max(stories.starred, duplicate.starred),
               starred_at = ifnull(stories.starred_at, duplicate.starred_at)
           FROM stories AS duplicate WHERE stories.id = ? AND duplicate.id = ?""",
        (survivor_id, duplicate_id),
    )
    labels.add(db, survivor_id, labels.of(db, [duplicate_id]).get(duplicate_id, ()))
    notes.append(db, survivor_id, notes.of(db, [duplicate_id]).get(duplicate_id, ""))
    forget(db, [duplicate_id])


def arrival_time(db: Connection, story_id: int) -> int | None:
    """In milliseconds, or None if the story has been pruned."""
    row = db.execute("SELECT arrived FROM stories WHERE id = ?", (story_id,)).fetchone()
    return row[0] if row else None


def exists(db: Connection, story_id: int) -> bool:
    return arrival_time(db, story_id) is not None
