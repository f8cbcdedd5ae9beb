"""Pending moves: permanent redirects that checks have found, and that have not yet changed a feed's URL."""

from datetime import timedelta
from sqlite3 import Connection

from towpath.model.moves import Redirect
from towpath.model.stories import from_millis, to_millis
from towpath.store.feeds import feeds


def redirect_of(db: Connection, feed_id: int) -> Redirect | None:
    row = db.execute("SELECT * FROM redirects WHERE feed_id = ?", (feed_id,)).fetchone()
    if row is None:
        return None
    return Redirect(
        url=row["target"],
        may_reach_private_network=bool(row["trusted"]),
        first_seen=from_millis(row["first_seen"]),
        last_seen=from_millis(row["last_seen"]),
        observed=timedelta(seconds=row["observed_seconds"]),
        merge_declined=bool(row["merge_declined"]),
        target_wanted=bool(row["target_wanted"]),
    )


def save_redirect(db: Connection, feed_id: int, redirect: Redirect) -> None:
    db.execute(
        "REPLACE INTO redirects VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        (
            feed_id,
            redirect.url,
            redirect.may_reach_private_network,
            to_millis(redirect.first_seen),
            to_millis(redirect.last_seen),
            redirect.observed.total_seconds(),
            redirect.merge_declined,
            redirect.target_wanted,
        ),
    )


def delete_redirect(db: Connection, feed_id: int) -> None:
    db.execute("DELETE FROM redirects WHERE feed_id = ?", (feed_id,))


def decline_merge(db: Connection, feed_id: int) -> None:
    db.execute("UPDATE redirects SET merge_declined = 1 WHERE feed_id = ?", (feed_id,))


def arriving_at(db: Connection, url: str) -> int | None:
    """Return the feed that is moving to `url`, if exactly one is and no feed is there already."""
    rows = db.execute(
        "SELECT id FROM redirects JOIN feeds ON id = feed_id WHERE target = ? AND removed_at IS NULL", (url,)
    ).fetchall()
    return rows[0][0] if len(rows) == 1 and feeds.by_url(db, url) is None else None


def want_target(db: Connection, url: str) -> int | None:
    """Like `arriving_at`, but also record that `url` is to be subscribed to if the redirect is withdrawn."""
    feed_id = arriving_at(db, url)
    db.execute("UPDATE redirects SET target_wanted = 1 WHERE feed_id = ?", (feed_id,))
    return feed_id
