"""Applies a firehose's filter to arriving entries, with the same SQL that a search uses."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing
from datetime import datetime
from functools import cache
from sqlite3 import Connection

from towpath.logic import placement
from towpath.logic.prepared_entries import PreparedEntry
from towpath.logic.search.query import Field, Query, Term
from towpath.store.db.migrations import migrate
from towpath.store.schema import MIGRATIONS
from towpath.store.search.compiler import Compiler
from towpath.store.stories import mutations


def resolve_feed_terms(db: Connection, query: Query, feed_id: int) -> Query:
    """Evaluate and remove the feed:, folder: and is: terms, which are the same for every arriving entry.

    A clause is left empty if none of its terms can hold.
    """

    def is_shared(term: Term) -> bool:
        return term.field in (Field.FEED, Field.FOLDER, Field.IS)

    def holds(term: Term) -> bool:
        compiler = Compiler(db)
        test = compiler.search(((term,),)).sql.format(s="s")
        story = f"(SELECT {compiler.bind(feed_id)} AS feed_id, 0 AS seen, 0 AS starred) AS s"
        return bool(db.execute(f"SELECT {test} FROM {story}", compiler.parameters).fetchone()[0])

    return tuple(
        tuple(term for term in clause if not is_shared(term))
        for clause in query
        if not any(is_shared(term) and holds(term) for term in clause)
    )


def matching(query: Query, arrived: Sequence[PreparedEntry], now: datetime) -> list[PreparedEntry]:
    """Store the entries in an empty library in memory, and return those that a search there finds.

    `query` comes from `resolve_feed_terms`, and must have no empty clause.
    """
    if not (query and arrived):
        return list(arrived)
    positions = placement.place(
        [placement.ListedEntry(entry.date, new=True) for entry in arrived],
        now=now,
        newest_shown=None,
        last_fetch=now,
    )
    placed = [(entry, positions[index]) for index, entry in enumerate(arrived)]
    with closing(sqlite3.connect(":memory:")) as db:
        db.row_factory = sqlite3.Row
        db.deserialize(_empty_library())
        ids = mutations.insert(db, 0, placed, now)
        compiler = Compiler(db)
        test = compiler.search(query).sql.format(s="s")
        found = {
            row[0] for row in db.execute(f"SELECT id FROM stories AS s WHERE {test}", compiler.parameters)
        }
    return [entry for story_id, entry in zip(ids, arrived, strict=True) if story_id in found]


@cache
def _empty_library() -> bytes:
    with closing(sqlite3.connect(":memory:")) as db:
        db.row_factory = sqlite3.Row
        migrate(db, MIGRATIONS)
        return db.serialize()
