"""The feeds that a sync server's items are stored in."""

from datetime import datetime
from sqlite3 import Connection
from typing import NamedTuple

from towpath.model.stories import from_millis
from towpath.store.db.columns import moment


class Destination(NamedTuple):
    """A feed that stories are stored in. It may be unsubscribed."""

    id: int
    url: str
    added_at: datetime
    fetched_at: datetime | None
    only_stars: bool  # it is stopped or unsubscribed


def destination(db: Connection, feed_id: int) -> Destination | None:
    row = db.execute(
        """SELECT url, added_at, fetched_at, next_check IS NULL OR removed_at IS NOT NULL
           FROM feeds WHERE id = ?""",
        (feed_id,),
    ).fetchone()
    return Destination(feed_id, row[0], from_millis(row[1]), moment(row[2]), bool(row[3])) if row else None
