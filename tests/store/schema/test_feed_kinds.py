import sqlite3
from contextlib import closing

from towpath.model.feeds import FeedKind
from towpath.store.db.migrations import migrate
from towpath.store.feeds import feeds
from towpath.store.schema import MIGRATIONS


def test_the_upgrade_takes_every_feed_with_a_filter_for_a_firehose():
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as db:
        db.row_factory = sqlite3.Row
        migrate(db, MIGRATIONS[:1])
        db.executemany(
            "INSERT INTO feeds (url, filter, trusted, added_at) VALUES (?, ?, 1, 0)",
            [("http://a.test/", None), ("http://b.test/", ""), ("http://c.test/", "weir")],
        )
        migrate(db, MIGRATIONS)
        kinds = [feed.kind for feed in feeds.all_feeds(db)]
    assert kinds == [FeedKind.FEED, FeedKind.FIREHOSE, FeedKind.FIREHOSE]
