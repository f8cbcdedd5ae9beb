"""How much each feed publishes."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from sqlite3 import Connection
from typing import NamedTuple

from towpath.logic.polling.schedule import RHYTHM_STORIES
from towpath.model.stories import MILLISECOND, to_millis
from towpath.store.db.columns import listed, moment

SPAN = timedelta(weeks=4)


class Activity(NamedTuple):
    stories_lately: int  # how many it published within SPAN
    oldest: datetime | None  # the time of its oldest story that has a date
    newest: datetime | None
    usual_gap: timedelta  # the mean time between its latest stories


def of_feeds(db: Connection, feed_ids: Iterable[int], now: datetime) -> dict[int, Activity]:
    dated = "FROM stories WHERE feed_id = feed.value AND at > 0"
    latest = f"(SELECT dated {dated} ORDER BY at DESC LIMIT {RHYTHM_STORIES})"
    rows = db.execute(
        f"""SELECT feed.value,
                (SELECT count(*) FROM stories WHERE feed_id = feed.value AND at > ?),
                (SELECT min(at) {dated}),
                (SELECT max(dated) FROM {latest}),
                (SELECT ifnull((max(dated) - min(dated)) / (count(*) - 1), 0) FROM {latest})
            FROM json_each(?) AS feed""",
        (to_millis(now - SPAN), listed(feed_ids)),
    )
    return {
        feed_id: Activity(lately, moment(oldest), moment(newest), gap * MILLISECOND)
        for feed_id, lately, oldest, newest, gap in rows
    }
