"""Which feeds the relay may cache, and the status of each in its cache."""

from sqlite3 import Connection
from typing import NamedTuple

from towpath.store.feeds import push

_OFFER = "SELECT 1 FROM push_offers WHERE feed_id = feeds.id"


class CacheStatus(NamedTuple):
    has_hub: bool  # what a hub announces is newer than any cached feed
    watched: bool  # the relay checks it, in place of the app's own schedule
    refused: bool  # the relay had no cached feed when last asked


def watchable(db: Connection, *, to_private_network: bool) -> list[tuple[str, bool]]:
    """Return the URL of each feed that the relay may check, and whether it already does.

    That leaves out feeds with a working WebSub hub, and feeds whose new entries are on later pages.
    """
    rows = db.execute(
        f"""SELECT id, url, EXISTS ({_OFFER} AND kind = 'copy' AND topic = url)
            FROM feeds JOIN poll_states ON feed_id = id
            WHERE next_check IS NOT NULL AND fetched_at IS NOT NULL AND NOT copy_refused
            AND NOT EXISTS ({_OFFER} AND kind = 'websub' AND same_feed AND state != 'failed')
            AND state ->> '$.paging.cursor' IS NULL ORDER BY id"""
    ).fetchall()
    allowed = push.shareable(db, (row["id"] for row in rows), to_private_network=to_private_network)
    return [(url, bool(held)) for feed_id, url, held in rows if feed_id in allowed]


def status_of(db: Connection, feed_id: int) -> CacheStatus:
    row = db.execute(
        f"""SELECT EXISTS ({_OFFER} AND kind IN ('websub', 'rsscloud') AND state != 'none'),
                   EXISTS ({_OFFER} AND kind = 'copy' AND state = 'live')
                       AND NOT hub_doubted AND interval_seconds IS NULL,
                   copy_refused
            FROM feeds WHERE id = ?""",
        (feed_id,),
    ).fetchone()
    return CacheStatus(*map(bool, row or (0, 0, 0)))


def set_refused(db: Connection, feed_id: int, refused: bool) -> None:
    db.execute("UPDATE feeds SET copy_refused = ? WHERE id = ?", (refused, feed_id))


def watched(db: Connection) -> int:
    count: int = db.execute(
        f"""SELECT count(*) FROM feeds
            WHERE removed_at IS NULL AND EXISTS ({_OFFER} AND kind = 'copy' AND state = 'live')"""
    ).fetchone()[0]
    return count
