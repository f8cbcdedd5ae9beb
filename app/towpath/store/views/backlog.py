"""Counting the older stories of newly imported feeds as seen, including those that are yet to be fetched."""

from collections.abc import Sequence
from datetime import datetime
from sqlite3 import Connection

from towpath.model.stories import to_millis
from towpath.store.db.columns import listed
from towpath.store.views import marks


def skip(db: Connection, feed_ids: Sequence[int], before: datetime) -> int:
    """Mark the feeds' history from before `before` as seen, now and as it arrives. Returns the batch."""
    batch = marks.new_batch(db)
    db.execute(
        "UPDATE feeds SET backlog_before = ?, backlog_batch = ? WHERE id IN (SELECT value FROM json_each(?))",
        (to_millis(before), batch, listed(feed_ids)),
    )
    _mark(db, "feed_id", feed_ids)
    return batch


def undo_skip(db: Connection, batch: int) -> None:
    db.execute(
        "UPDATE feeds SET backlog_before = NULL, backlog_batch = NULL WHERE backlog_batch = ?", (batch,)
    )
    marks.unsee_all(db, batch)


def mark_new(db: Connection, story_ids: Sequence[int]) -> None:
    """Mark those of the newly stored stories that belong to a skipped backlog."""
    if story_ids:
        _mark(db, "id", story_ids)


def _mark(db: Connection, column: str, values: Sequence[int]) -> None:
    # A story that is still unseen in one of the user's other feeds stays unseen in both.
    db.execute(
        f"""UPDATE stories SET seen = 1, seen_batch = feeds.backlog_batch FROM feeds
            WHERE stories.{column} IN (SELECT value FROM json_each(?)) AND feeds.id = +stories.feed_id
            AND +stories.seen = 0 AND history AND dated < feeds.backlog_before AND NOT EXISTS (
                SELECT 1 FROM stories AS other CROSS JOIN feeds AS its ON its.id = other.feed_id
                WHERE other.twin_of = stories.twin_of AND +other.seen = 0
                AND its.backlog_before IS NULL AND its.removed_at IS NULL
            )""",
        (listed(values),),
    )
