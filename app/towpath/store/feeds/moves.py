"""Pending moves: permanent redirects that checks have found, and that have not yet changed a feed's URL."""

from datetime import datetime, timedelta
from sqlite3 import Connection

from towpath.logic.search import query
from towpath.model.moves import Merge, Redirect
from towpath.model.rules import RuleKind
from towpath.model.stories import from_millis, to_millis
from towpath.store.feeds import feeds
from towpath.store.search import rules
from towpath.store.search.compiler import Compiler


def redirect_of(db: Connection, feed_id: int) -> Redirect | None:
    row = db.execute("SELECT * FROM redirects WHERE feed_id = ?", (feed_id,)).fetchone()
    if row is None:
        return None
    return Redirect(
        url=row["target"],
        trusted=bool(row["trusted"]),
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
            redirect.trusted,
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


def merge_at(db: Connection, feed_id: int, url: str, now: datetime) -> Merge | None:
    """The merge that the user must agree to before the feed moves to `url`, if there is one.

    An unsubscribed feed is taken over without asking, unless it is muted: the mute would hide the other.
    """
    other = db.execute(
        """SELECT other.id, coalesce(other.custom_title, other.publisher_title, other.url) AS title,
               other.removed_at IS NULL AS subscribed, other.apart != own.apart AS apart_differs
           FROM feeds AS other JOIN feeds AS own ON own.id = ? WHERE other.url = ? AND other.id != own.id""",
        (feed_id, url),
    ).fetchone()
    if other is None:
        return None
    on_own, on_other = _mutes_naming(db, feed_id, now), _mutes_naming(db, other["id"], now)
    subscribed = bool(other["subscribed"])
    mutes = tuple(sorted(on_own ^ on_other if subscribed else on_other - on_own))
    if not (subscribed or mutes):
        return None
    return Merge(
        other["id"], other["title"], url, subscribed, mutes, subscribed and bool(other["apart_differs"])
    )


def _mutes_naming(db: Connection, feed_id: int, now: datetime) -> set[str]:
    """The names of the mutes with a term for this feed, or for a folder that holds it."""
    compiler = Compiler(db)

    def names_it(term: query.Term) -> bool:
        if term.field is query.Field.FOLDER:
            return any(feed_id in feeds.in_folder(db, folder_id) for folder_id in compiler.named(term))
        return term.field is query.Field.FEED and feed_id in compiler.named(term)

    return {
        rule.name
        for rule in rules.current(db, now, RuleKind.MUTE)
        if any(names_it(term) for clause in query.parse(rule.query) for term in clause)
    }
