"""The full-text index.

The index does not store the text, so removing a story means computing its words again. That is safe only
with the code that indexed it, so every write first empties an index that another version made. Stories below
the rebuild's cursor are not in the index, but retain their term hits.
"""

import html
import json
from collections.abc import Iterable
from sqlite3 import Connection

from towpath.logic.compression import decompress
from towpath.logic.search import search_text
from towpath.store.db.columns import listed
from towpath.store.search import term_hits
from towpath.store.search.derived_versions import Derived

Unindexed = dict[int, search_text.Indexed]  # by story id

INDEX = Derived("search", search_text.VERSION)

_INSERT = "INSERT INTO search (rowid, title, author, tag, body) VALUES (?, ?, ?, ?, ?)"
_DELETE = "INSERT INTO search (search, rowid, title, author, tag, body) VALUES ('delete', ?, ?, ?, ?, ?)"


def add_new(db: Connection, stories: Unindexed) -> None:
    """Index stories that have just been given the highest ids."""
    _insert(db, {story_id: stories[story_id] for story_id in _indexable(db, stories)})


def add(db: Connection, story_id: int) -> None:
    _insert(db, _stored(db, _indexable(db, [story_id])))


def remove(db: Connection, story_ids: Iterable[int]) -> None:
    """Call it while the stories still have the text that was indexed."""
    indexed = _indexable(db, story_ids)
    db.executemany(_DELETE, [(story_id, *columns) for story_id, columns in _stored(db, indexed).items()])
    term_hits.forget(db, indexed)


def start_rebuild(db: Connection) -> None:
    db.execute("INSERT INTO search (search) VALUES ('delete-all')")
    INDEX.restart(db)
    term_hits.forget_range(db, INDEX.cursor(db), 2**62)


def rebuild_some(db: Connection) -> bool:
    """Index the next batch of a rebuild. Return False if there was none."""
    if batch := INDEX.take_batch(db):
        term_hits.forget_range(db, *batch)
        rows = db.execute("SELECT id FROM stories WHERE id BETWEEN ? AND ?", batch)
        _insert(db, _stored(db, [row[0] for row in rows]))
    return batch is not None


def rebuild(db: Connection) -> None:
    """Rebuild the whole index in one go, for a library that no other process has open."""
    start_rebuild(db)
    while rebuild_some(db):
        pass


def _indexable(db: Connection, story_ids: Iterable[int]) -> list[int]:
    """Return the stories that belong in the index now, after starting a rebuild if it is outdated."""
    if INDEX.is_outdated(db):
        start_rebuild(db)
    cursor = INDEX.cursor(db)
    return [story_id for story_id in story_ids if story_id >= cursor]


def _insert(db: Connection, stories: Unindexed) -> None:
    if stories:
        db.executemany(_INSERT, [(story_id, *columns) for story_id, columns in stories.items()])
        term_hits.record(db, stories)


def _stored(db: Connection, story_ids: list[int]) -> Unindexed:
    rows = db.execute(
        """SELECT id, title, summary, author, categories, notes.text, bodies.html, full_texts.html
           FROM stories LEFT JOIN bodies USING (id) LEFT JOIN full_texts USING (id)
           LEFT JOIN notes ON story_id = id WHERE id IN (SELECT value FROM json_each(?)) ORDER BY id""",
        (listed(story_ids),),
    )
    return {
        story_id: search_text.indexed(
            title,
            author,
            json.loads(categories or "[]"),
            *(decompress(body) for body in bodies if body),
            *([html.escape(note)] if note else []),
            summary=summary,
        )
        for story_id, title, summary, author, categories, note, *bodies in rows
    }
