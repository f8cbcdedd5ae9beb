"""How much each feed publishes."""

from datetime import datetime, timedelta
from sqlite3 import Connection
from typing import NamedTuple

from towpath.model.stories import to_millis
from towpath.river.schedule import RHYTHM_STORIES
from towpath.store import polling
from towpath.store.columns import moment

SPAN = timedelta(weeks=4)


class Activity(NamedTuple):
    stories_lately: int  # within SPAN
    oldest: datetime | None  # the time of its oldest dated story
    latest: list[datetime]


def of_feed(db: Connection, feed_id: int, now: datetime) -> Activity:
    lately, oldest = db.execute(
        """SELECT (SELECT count(*) FROM stories WHERE feed_id = :feed AND at > :since),
                  (SELECT min(at) FROM stories WHERE feed_id = :feed AND at > 0)""",
        {"feed": feed_id, "since": to_millis(now - SPAN)},
    ).fetchone()
    return Activity(lately, moment(oldest), polling.story_times(db, feed_id, RHYTHM_STORIES))
