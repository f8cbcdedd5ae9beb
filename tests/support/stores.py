"""Filling a library, looking into its file, and spoiling it."""

import sqlite3
from contextlib import closing
from datetime import timedelta
from hashlib import shake_128

from tests.support.clock import START
from tests.support.feeds import item, rss
from tests.support.libraries import follow, stories
from towpath.model.rules import RuleKind
from towpath.store.search import index as search

PAGE = 8192


def daily_items(count, name="Day", words=20):
    """One story a day, the first from START, with text that does not compress."""
    return [
        item(
            f"{name} {day}",
            START - timedelta(days=day),
            text=shake_128(f"{name}{day}".encode()).digest(4 * words).hex(" ", 4),
        )
        for day in range(count)
    ]


async def furnish(library, publisher, count=5):
    """A feed in a folder, a star on "Day 1", a mute that hides "Day 2", and a preference."""
    feed = await follow(
        library, publisher.serve("/days", rss(*daily_items(count))), folder=("Canals", "Locks")
    )
    await library.stories.star((await stories(library))[1].id)
    await library.rules.add(RuleKind.MUTE, 'title:"Day 2"')
    await library.settings.change(compact=True)
    return feed


def look(file, query):
    with closing(sqlite3.connect(file)) as db, db:
        return db.execute(query).fetchall()


def assert_sound(file):
    """SQLite's own checks pass, and the index holds the words of the stories and no others."""
    with closing(sqlite3.connect(file)) as original, closing(sqlite3.connect(":memory:")) as db:
        assert original.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        original.backup(db)
        assert not db.execute("PRAGMA foreign_key_check").fetchall()
        assert not db.execute("SELECT id FROM stories EXCEPT SELECT id FROM bodies").fetchall()
        db.execute("INSERT INTO search (search) VALUES ('integrity-check')")
        db.execute("CREATE VIRTUAL TABLE temp.words USING fts5vocab (main, search, instance)")

        def index():
            return [set(db.execute(f"SELECT * FROM {table}")) for table in ("words", "term_hits")]

        found = index()
        search.rebuild(db)
        assert found == index()


def overwrite(file, at, size=PAGE):
    with file.open("rb+") as opened:
        opened.seek(at)
        opened.write(b"\xa5" * size)


def place_of(file, table, leaf=0):
    """Where in the file one of the table's pages of rows is."""
    pages = look(
        file, f"SELECT pageno FROM dbstat WHERE name = '{table}' AND pagetype = 'leaf' ORDER BY path"
    )
    return (pages[leaf][0] - 1) * PAGE
