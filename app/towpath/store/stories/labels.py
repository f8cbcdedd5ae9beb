"""The user's labels, and the stories that have them. A label stays until it is deleted, even if unused."""

from collections import defaultdict
from collections.abc import Iterable
from sqlite3 import Connection
from typing import NamedTuple

from towpath.model.labels import Label, label_key, label_name
from towpath.store.db.columns import listed
from towpath.store.stories.kept import kept_condition


class Deleted(NamedTuple):
    id: int
    name: str
    story_ids: list[int]
    no_longer_kept: int  # how many of those stories have no star, note or other label


class Merged(NamedTuple):
    deleted: Deleted
    survivor_id: int
    gained: set[int]  # the stories that did not have the survivor before


def all_labels(db: Connection) -> list[Label]:
    """Return the labels in alphabetical order."""
    rows = db.execute(
        """SELECT id, name, (SELECT count(*) FROM story_labels WHERE label_id = labels.id)
           FROM labels ORDER BY key"""
    )
    return [Label(*row) for row in rows]


def find(db: Connection, name: str) -> int | None:
    row = db.execute("SELECT id FROM labels WHERE key = ?", (label_key(name),)).fetchone()
    return row[0] if row else None


def ensure(db: Connection, name: str) -> int:
    """Return the id of the label with this name in any case, creating it if needed."""
    label_id = find(db, name)
    if label_id is None:
        values = (label_name(name), label_key(name))
        label_id = db.execute("INSERT INTO labels (name, key) VALUES (?, ?)", values).lastrowid
    assert label_id is not None
    return label_id


def of(db: Connection, story_ids: Iterable[int]) -> dict[int, tuple[str, ...]]:
    """Return the names of the labels, in alphabetical order, of each story that has any."""
    names = defaultdict[int, list[str]](list)
    for story_id, name in db.execute(
        """SELECT story_id, name FROM story_labels CROSS JOIN labels ON labels.id = label_id
           WHERE story_id IN (SELECT value FROM json_each(?)) ORDER BY key""",
        (listed(story_ids),),
    ):
        names[story_id].append(name)
    return {story_id: tuple(each) for story_id, each in names.items()}


def add(db: Connection, story_id: int, names: Iterable[str]) -> int:
    """Give a story these labels, skipping blank names. Return how many of them it did not have."""
    return sum(attach(db, ensure(db, name), [story_id]) for name in names if label_name(name))


def attach(db: Connection, label_id: int, story_ids: Iterable[int]) -> int:
    """Give the label to those of the stories that exist. Return how many did not have it."""
    return db.execute(
        """INSERT OR IGNORE INTO story_labels (story_id, label_id)
           SELECT id, ? FROM stories WHERE id IN (SELECT value FROM json_each(?))""",
        (label_id, listed(story_ids)),
    ).rowcount


def remove(db: Connection, story_id: int, name: str) -> None:
    db.execute("DELETE FROM story_labels WHERE story_id = ? AND label_id = ?", (story_id, find(db, name)))


def rename(db: Connection, label_id: int, name: str) -> None:
    """No other label may have the name."""
    db.execute(
        "UPDATE labels SET name = ?, key = ? WHERE id = ?", (label_name(name), label_key(name), label_id)
    )


def merge(db: Connection, label_id: int, survivor_id: int) -> Merged | None:
    """Give a label's stories to the survivor, and delete it. Return None if it was already gone."""
    gained = set(_story_ids(db, label_id)).difference(_story_ids(db, survivor_id))
    attach(db, survivor_id, gained)
    deleted = delete(db, label_id)
    return deleted and Merged(deleted, survivor_id, gained)


def unmerge(db: Connection, merged: Merged) -> None:
    db.execute(
        "DELETE FROM story_labels WHERE label_id = ? AND story_id IN (SELECT value FROM json_each(?))",
        (merged.survivor_id, listed(merged.gained)),
    )
    restore(db, merged.deleted)


def delete(db: Connection, label_id: int) -> Deleted | None:
    """Delete a label and take it off its stories. Return None if it was already gone."""
    story_ids = _story_ids(db, label_id)
    for (name,) in db.execute("DELETE FROM labels WHERE id = ? RETURNING name", (label_id,)).fetchall():
        (no_longer_kept,) = db.execute(
            f"SELECT count(*) FROM json_each(?) AS had WHERE NOT {kept_condition('had.value')}",
            (listed(story_ids),),
        ).fetchone()
        return Deleted(label_id, name, story_ids, no_longer_kept)
    return None


def restore(db: Connection, deleted: Deleted) -> None:
    """Undo `delete`. If a label of that name has been made since, it gets the stories."""
    db.execute(
        "INSERT OR IGNORE INTO labels VALUES (?, ?, ?)", (deleted.id, deleted.name, label_key(deleted.name))
    )
    attach(db, ensure(db, deleted.name), deleted.story_ids)


def _story_ids(db: Connection, label_id: int) -> list[int]:
    return [row[0] for row in db.execute("SELECT story_id FROM story_labels WHERE label_id = ?", (label_id,))]
