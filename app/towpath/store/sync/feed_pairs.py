"""Which of the server's feeds is which of ours, and what the two last agreed."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import datetime
from sqlite3 import Connection

from towpath.model.stories import to_millis
from towpath.model.sync_feeds import Agreed, FeedPair, LocalFeed, PendingFeed, PendingReason
from towpath.store.db.columns import millis, moment
from towpath.store.feeds import feeds, folders


def feed_ids(db: Connection) -> dict[str, int]:
    """Map the server's ids to ours. A feed that is unsubscribed here is included while the server has it."""
    return dict(db.execute("SELECT server_id, feed_id FROM sync_feeds").fetchall())


def forget(db: Connection) -> None:
    db.execute("DELETE FROM sync_feeds")
    db.execute("DELETE FROM sync_pending_feeds")


def all_pairs(db: Connection) -> list[FeedPair]:
    return [
        FeedPair(
            row["server_id"],
            row["server_url"],
            row["feed_id"],
            Agreed(row["our_title"], row["their_title"], row["sending_title"]),
            Agreed(row["our_folder"], row["their_folder"], row["sending_folder"]),
        )
        for row in db.execute("SELECT * FROM sync_feeds")
    ]


def save(db: Connection, pair: FeedPair) -> None:
    """Store a pair, unless its feed has been merged into another meanwhile."""
    db.execute(
        "REPLACE INTO sync_feeds SELECT ?, ?, id, ?, ?, ?, ?, ?, ? FROM feeds WHERE id = ?",
        (pair.server_id, pair.server_url, *pair.title, *pair.folder_name, pair.feed_id),
    )


def delete(db: Connection, server_id: str) -> None:
    db.execute("DELETE FROM sync_feeds WHERE server_id = ?", (server_id,))


def replace_all(db: Connection, pairs: Iterable[FeedPair], pending: Mapping[int, PendingFeed]) -> None:
    """Only the rows that differ are written, since most syncs change none."""
    old_pairs, new_pairs, old_pending = set(all_pairs(db)), set(pairs), _all_pending(db)
    for pair in old_pairs - new_pairs:
        delete(db, pair.server_id)
    for pair in new_pairs - old_pairs:
        save(db, pair)
    for feed_id in {*old_pending, *pending}:
        if old_pending.get(feed_id) != pending.get(feed_id):
            set_pending(db, feed_id, pending.get(feed_id))


def set_pending(db: Connection, feed_id: int, pending: PendingFeed | None) -> None:
    db.execute("DELETE FROM sync_pending_feeds WHERE feed_id = ?", (feed_id,))
    if pending:
        db.execute(
            "INSERT INTO sync_pending_feeds SELECT id, ?, ?, ? FROM feeds WHERE id = ?",
            (pending.reason, pending.server_id, millis(pending.retry_at), feed_id),
        )


def unsubscribed_before(db: Connection, before: datetime) -> dict[str, int]:
    """Like `feed_ids`, for the feeds that were unsubscribed here before then."""
    query = "SELECT server_id, feed_id FROM sync_feeds JOIN feeds ON id = feed_id WHERE removed_at < ?"
    return dict(db.execute(query, (to_millis(before),)).fetchall())


def local_feeds(db: Connection) -> dict[int, LocalFeed]:
    """Return every feed by its id, including those that have been unsubscribed."""
    paths: dict[int | None, tuple[str, ...]] = {each.id: each.path for each in folders.all_folders(db)}
    pending, other_urls = _all_pending(db), defaultdict(list)
    for feed_id, url in db.execute(
        "SELECT feed_id, url FROM former_urls UNION SELECT feed_id, target FROM redirects"
    ):
        other_urls[feed_id].append(url)
    return {
        feed.id: LocalFeed(
            feed,
            (feed.url, *other_urls[feed.id]),
            paths.get(feed.folder_id, ()),
            removed_at,
            pending.get(feed.id),
        )
        for feed, removed_at in feeds.with_unsubscribed(db)
    }


def _all_pending(db: Connection) -> dict[int, PendingFeed]:
    return {
        row["feed_id"]: PendingFeed(PendingReason(row["reason"]), row["server_id"], moment(row["retry_at"]))
        for row in db.execute("SELECT * FROM sync_pending_feeds")
    }
