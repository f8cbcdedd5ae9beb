"""Each firehose's position in its stream, and its latest gap."""

from dataclasses import dataclass
from datetime import datetime
from sqlite3 import Connection

from towpath.model.health import Gap
from towpath.model.stories import from_millis, to_millis
from towpath.store.db.columns import millis, moment


@dataclass(frozen=True, slots=True)
class StreamCursor:
    marker: int | None = None  # the stream's last time marker, in the server's own unit
    heard_at: datetime | None = None


def subscribed(db: Connection) -> set[tuple[int, str, str, str | None]]:
    """Each firehose's id, with the values that need a new connection when they change."""
    rows = db.execute(
        "SELECT id, url, filter, login FROM feeds WHERE kind = 'firehose' AND removed_at IS NULL"
    )
    return {tuple(row) for row in rows}


def forget_cursor(db: Connection, feed_id: int) -> None:
    db.execute("DELETE FROM firehoses WHERE feed_id = ?", (feed_id,))


def cursor(db: Connection, feed_id: int) -> StreamCursor:
    row = db.execute("SELECT marker, heard_at FROM firehoses WHERE feed_id = ?", (feed_id,)).fetchone()
    return StreamCursor(row[0], moment(row[1])) if row else StreamCursor()


def set_cursor(db: Connection, feed_id: int, cursor: StreamCursor) -> None:
    db.execute(
        """INSERT INTO firehoses (feed_id, marker, heard_at) VALUES (?, ?, ?)
           ON CONFLICT DO UPDATE SET marker = excluded.marker, heard_at = excluded.heard_at""",
        (feed_id, cursor.marker, millis(cursor.heard_at)),
    )


def record_gap(db: Connection, feed_id: int, gap: Gap) -> None:
    db.execute(
        "UPDATE firehoses SET gap_at = ?, gap_entries = ?, gap_seconds = ? WHERE feed_id = ?",
        (to_millis(gap.at), gap.entries, gap.seconds, feed_id),
    )


def last_gap(db: Connection, feed_id: int) -> Gap | None:
    row = db.execute(
        "SELECT gap_at, gap_entries, gap_seconds FROM firehoses WHERE feed_id = ? AND gap_at", (feed_id,)
    ).fetchone()
    return Gap(from_millis(row[0]), row[1], row[2]) if row else None
