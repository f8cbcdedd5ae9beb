"""The full-text index, and the matches that mutes keep from it.

The index holds no copy of the text, so a story leaves it by having its words worked out again.
"""

import json
from collections.abc import Iterable, Iterator
from sqlite3 import Connection

from towpath.river import words
from towpath.river.packing import unpack
from towpath.river.query import Term
from towpath.store.columns import listed

Unindexed = dict[int, words.Indexed]  # by story id

_INSERT = "INSERT INTO search (rowid, title, author, tag, body) VALUES (?, ?, ?, ?, ?)"
_DELETE = "INSERT INTO search (search, rowid, title, author, tag, body) VALUES ('delete', ?, ?, ?, ?, ?)"
_STORED = """
    SELECT id, title, author, categories, bodies.html, full_texts.html FROM stories
    LEFT JOIN bodies USING (id) LEFT JOIN full_texts USING (id)
"""


def expression(term: Term) -> str:
    """The term as an FTS5 string, inside which nothing is syntax."""
    phrase = '"' + " ".join(words.words_of(term.value)) + '"' + "*" * term.prefix
    return f"{term.field} : {phrase}" if term.field else phrase


def add_new(db: Connection, stories: Unindexed) -> None:
    """For stories that have just been given the highest ids."""
    if stories:
        db.executemany(_INSERT, [(story_id, *columns) for story_id, columns in stories.items()])
        _note_hits(db, min(stories), max(stories))


def add(db: Connection, story_id: int) -> None:
    db.executemany(_INSERT, _stored(db, [story_id]))
    _note_hits(db, story_id, story_id)


def remove(db: Connection, story_ids: Iterable[int]) -> None:
    """Call it while the stories still have the text that was indexed."""
    story_ids = list(story_ids)
    db.executemany(_DELETE, _stored(db, story_ids))
    db.execute(
        "DELETE FROM term_hits WHERE story_id IN (SELECT value FROM json_each(?))", (listed(story_ids),)
    )


def rebuild(db: Connection) -> None:
    db.execute("INSERT INTO search (search) VALUES ('delete-all')")
    db.execute("DELETE FROM term_hits")
    db.executemany(_INSERT, _stored(db, None))
    _note_hits(db, 0, 2**62)


def watch(db: Connection, expressions: set[str]) -> None:
    """Keep the matches of exactly these expressions, so that paging past a mute needs no search."""
    watched = dict(db.execute("SELECT expression, id FROM watched_terms").fetchall())
    for gone in watched.keys() - expressions:
        db.execute("DELETE FROM term_hits WHERE term_id = ?", (watched[gone],))
        db.execute("DELETE FROM watched_terms WHERE id = ?", (watched[gone],))
    for new in expressions - watched.keys():
        term_id = db.execute("INSERT INTO watched_terms (expression) VALUES (?)", (new,)).lastrowid
        db.execute("INSERT INTO term_hits SELECT rowid, ? FROM search(?)", (term_id, new))


def _note_hits(db: Connection, first: int, last: int) -> None:
    db.execute(
        """INSERT OR IGNORE INTO term_hits SELECT search.rowid, watched_terms.id
           FROM watched_terms CROSS JOIN search
           WHERE search MATCH expression AND search.rowid BETWEEN ? AND ?""",
        (first, last),
    )


def _stored(db: Connection, story_ids: list[int] | None) -> Iterator[tuple[object, ...]]:
    if story_ids is None:
        rows = db.execute(f"{_STORED} ORDER BY id")
    else:
        rows = db.execute(f"{_STORED} WHERE id IN (SELECT value FROM json_each(?))", (listed(story_ids),))
    for story_id, title, author, categories, *bodies in rows:
        texts = [unpack(body) for body in bodies if body]
        yield (story_id, *words.indexed(title, author, json.loads(categories or "[]"), *texts))
