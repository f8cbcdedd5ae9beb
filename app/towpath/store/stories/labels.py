"""The user's labels, and the stories that have them. A label stays until it is deleted, even if unused."""

from collections import defaultdict
from collections.abc import Iterable
from sqlite3 import Connection

from towpath.model.labels import Label, label_key, label_name
from towpath.store.db.columns import listed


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
