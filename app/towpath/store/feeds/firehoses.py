"""Firehoses: where each stream stands, and which of its entries a filter lets through."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, fields
from datetime import datetime
from sqlite3 import Connection

from towpath.logic import placement
from towpath.logic.identity.fingerprints import Fingerprint, Known
from towpath.logic.prepared_entries import PreparedEntry
from towpath.logic.search import search_text
from towpath.logic.search.query import Field, Query, Term
from towpath.model.documents import Entry
from towpath.model.health import Gap
from towpath.model.stories import from_millis, to_millis
from towpath.store.db.columns import millis, moment
from towpath.store.db.migrations import migrate
from towpath.store.schema import MIGRATIONS
from towpath.store.search.compiler import Compiler
from towpath.store.stories import write

_ENTRY_FIELDS = [field.name for field in fields(Entry)]
_UNKNOWN = Known(Fingerprint(None, None, None, None, None), 0, None)


@dataclass(frozen=True, slots=True)
class StreamCursor:
    marker: int | None = None  # the stream's own time, as it wrote it
    heard_at: datetime | None = None


def subscribed(db: Connection) -> set[tuple[int, str, str, str | None]]:
    """The id of each, with what its connection depends on."""
    rows = db.execute(
        "SELECT id, url, filter, login FROM feeds WHERE kind = 'firehose' AND removed_at IS NULL"
    )
    return {tuple(row) for row in rows}


def start_afresh(db: Connection, feed_id: int) -> None:
    db.execute("DELETE FROM firehoses WHERE feed_id = ?", (feed_id,))


def place(db: Connection, feed_id: int) -> StreamCursor:
    row = db.execute("SELECT marker, heard_at FROM firehoses WHERE feed_id = ?", (feed_id,)).fetchone()
    return StreamCursor(row[0], moment(row[1])) if row else StreamCursor()


def save_place(db: Connection, feed_id: int, place: StreamCursor) -> None:
    db.execute(
        """INSERT INTO firehoses (feed_id, marker, heard_at) VALUES (?, ?, ?)
           ON CONFLICT DO UPDATE SET marker = excluded.marker, heard_at = excluded.heard_at""",
        (feed_id, place.marker, millis(place.heard_at)),
    )


def note_gap(db: Connection, feed_id: int, gap: Gap) -> None:
    db.execute(
        "UPDATE firehoses SET gap_at = ?, gap_entries = ?, gap_seconds = ? WHERE feed_id = ?",
        (to_millis(gap.at), gap.entries, gap.seconds, feed_id),
    )


def last_gap(db: Connection, feed_id: int) -> Gap | None:
    row = db.execute(
        "SELECT gap_at, gap_entries, gap_seconds FROM firehoses WHERE feed_id = ? AND gap_at", (feed_id,)
    ).fetchone()
    return Gap(from_millis(row[0]), row[1], row[2]) if row else None


def resolve_feed_terms(db: Connection, query: Query, feed_id: int) -> Query:
    """Without feed:, folder: and is:, which are the same for every entry that arrives in one feed.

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


def matching(query: Query, arrived: Sequence[Entry], now: datetime) -> list[Entry]:
    """`query` is settled, with no empty clause. A library in memory answers it, just as it would a search."""
    if not (query and arrived):
        return list(arrived)
    positions = placement.place(
        [placement.ListedEntry(entry.date, new=True) for entry in arrived],
        now=now,
        newest_shown=None,
        last_fetch=now,
    )
    asked = {term.field for clause in query for term in clause}
    placed = [(_for_trial(entry, asked), positions[index]) for index, entry in enumerate(arrived)]
    with closing(sqlite3.connect(":memory:")) as db:
        db.row_factory = sqlite3.Row
        migrate(db, MIGRATIONS)
        ids = write.insert(db, 0, placed, now)
        compiler = Compiler(db)
        test = compiler.search(query).sql.format(s="s")
        found = {
            row[0] for row in db.execute(f"SELECT id FROM stories AS s WHERE {test}", compiler.parameters)
        }
    return [entry for story_id, entry in zip(ids, arrived, strict=True) if story_id in found]


def _for_trial(entry: Entry, asked: set[Field]) -> PreparedEntry:
    """With only what the search will look at. Hashing, packing and indexing are a third of the cost."""
    body = entry.content_html if Field.TEXT in asked else ""
    return PreparedEntry(
        **{name: getattr(entry, name) for name in _ENTRY_FIELDS},
        known=_UNKNOWN,
        packed=b"",
        indexed=search_text.indexed(entry.title, entry.author, entry.categories, body),
        twin_keys=set(),
    )
