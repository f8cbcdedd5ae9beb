"""Reading, adding, moving and merging rows of the `feeds` table."""

from collections.abc import Iterable
from datetime import datetime
from sqlite3 import Connection, Row
from typing import TYPE_CHECKING

from towpath.logic.privacy.secret_feeds import privacy_after_move
from towpath.model.errors import ErrorKind
from towpath.model.feeds import Feed, FeedKind, Privacy, PushState, ScheduleReason
from towpath.model.stories import to_millis
from towpath.store.db.columns import listed, millis, moment
from towpath.store.feeds import feed_settings, folders, inheritance

if TYPE_CHECKING:
    from towpath.model.documents import ListedFeed

# True for a feed whose push subscription has been live since its last fetch, give or take two minutes.
COVERED_BY_PUSH = """(
    EXISTS (SELECT 1 FROM settings WHERE name = 'relay.connection' AND value = '"connected"')
    AND EXISTS (SELECT 1 FROM push_offers WHERE feed_id = feeds.id AND same_feed
        AND live_since < fetched_at + 120000
        -- The relay refreshes a cached feed on its own schedule, and ignores the user's interval.
        AND (kind != 'copy' OR interval_seconds IS NULL))
)"""
# Computed on each read, so that every feed returns to its ordinary schedule as soon as the relay disconnects.
_SCHEDULED = (
    f"iif(safety_check > next_check AND NOT hub_doubted AND {COVERED_BY_PUSH}, safety_check, next_check)"
)
DUE_AT = f"min({_SCHEDULED}, ifnull(prompt_due, 1e18))"

_SELECT_ANY = f"""
    SELECT *, {DUE_AT} AS due_at, (
        SELECT state FROM push_offers WHERE feed_id = feeds.id
        ORDER BY instr('live pending failed none', state) LIMIT 1
    ) AS push, (SELECT target FROM redirects WHERE feed_id = feeds.id) AS moving_to,
    {inheritance.effective_columns("feeds", "folder_id")}
    FROM feeds
"""
_SELECT = f"{_SELECT_ANY} WHERE removed_at IS NULL"


def all_feeds(db: Connection) -> list[Feed]:
    """Return the subscribed feeds, sorted by title."""
    return sorted(map(_feed, db.execute(_SELECT)), key=lambda feed: (feed.title.casefold(), feed.id))


def with_unsubscribed(db: Connection) -> list[tuple[Feed, datetime | None]]:
    """Return every feed, with the time when it was unsubscribed."""
    return [(_feed(row), moment(row["removed_at"])) for row in db.execute(f"{_SELECT_ANY} ORDER BY id")]


def by_id(db: Connection, feed_id: int) -> Feed | None:
    row = db.execute(f"{_SELECT} AND id = ?", (feed_id,)).fetchone()
    return _feed(row) if row else None


def by_ids(db: Connection, feed_ids: Iterable[int]) -> list[Feed]:
    rows = db.execute(
        f"{_SELECT} AND id IN (SELECT value FROM json_each(?)) ORDER BY id", (listed(feed_ids),)
    )
    return [_feed(row) for row in rows]


def by_url(db: Connection, url: str) -> Feed | None:
    feed_id = id_at(db, url)
    return None if feed_id is None else by_id(db, feed_id)


def id_at(db: Connection, url: str) -> int | None:
    """Return the id of the feed that is or was at `url`, even if it has been unsubscribed."""
    row = db.execute(
        "SELECT id FROM feeds WHERE url = :url UNION ALL SELECT feed_id FROM former_urls WHERE url = :url",
        {"url": url},
    ).fetchone()
    return row[0] if row else None


def in_folder(db: Connection, folder_id: int) -> list[int]:
    rows = db.execute(
        "SELECT id FROM feeds WHERE removed_at IS NULL AND folder_id IN (SELECT value FROM json_each(?))",
        (listed(folders.with_descendants(db, folder_id)),),
    )
    return [row[0] for row in rows]


def favourites(db: Connection) -> set[int]:
    rows = db.execute(
        """WITH RECURSIVE favourites(id) AS (
               SELECT id FROM folders WHERE favourite
               UNION SELECT folders.id FROM folders JOIN favourites ON parent_id = favourites.id
           ) SELECT id FROM feeds WHERE removed_at IS NULL AND (favourite OR folder_id IN favourites)"""
    )
    return {row[0] for row in rows}


def left_out(db: Connection, *, apart_too: bool) -> list[int]:
    """Return the unsubscribed feeds, and with `apart_too` also those left out of the main river."""
    rows = db.execute(
        f"SELECT id FROM feeds WHERE removed_at IS NOT NULL OR (? AND {inheritance.is_apart()})", (apart_too,)
    )
    return [row[0] for row in rows]


def add(
    db: Connection, feed: "ListedFeed", *, may_reach_private_network: bool, now: datetime, due: datetime
) -> tuple[int, bool]:
    """Return the feed's id, and whether it was added. An existing subscription is left unchanged."""
    if existing := by_url(db, feed.url):
        return existing.id, False
    forget_former_url(db, feed.url)
    # An unsubscribed feed gets its row and kept stories back, but its next check counts as its first.
    # One that a sync server dropped also gets its password back, since the user may not have asked for that.
    feed_id = db.execute(
        """INSERT INTO feeds (url, custom_title, site_url, folder_id, trusted, added_at, next_check)
           VALUES (?, ?, ?, ?, ?, ?, ?)
           ON CONFLICT (url) DO UPDATE SET
               custom_title = excluded.custom_title, folder_id = excluded.folder_id,
               trusted = excluded.trusted, next_check = excluded.next_check, reason = 'new',
               list_id = NULL, removed_at = NULL, checked_at = NULL, fetched_at = NULL, safety_check = NULL,
               trouble = NULL, error = NULL, failures = 0, has_older = 0,
               login = CASE WHEN removed_by_sync THEN login END,
               kind = 'feed', filter = NULL, backlog_before = NULL, backlog_batch = NULL, removed_by_sync = 0
           RETURNING id""",
        (
            feed.url,
            feed.title,
            feed.site_url,
            folders.ensure(db, feed.folder),
            may_reach_private_network,
            to_millis(now),
            to_millis(due),
        ),
    ).fetchone()[0]
    for table in ("poll_states", "push_offers", "redirects"):
        db.execute(f"DELETE FROM {table} WHERE feed_id = ?", (feed_id,))
    if feed.privacy is not Privacy.AUTOMATIC:
        feed_settings.change(db, [feed_id], privacy=feed.privacy)
    if feed.filter is not None:
        feed_settings.change(db, [feed_id], filter=feed.filter)
    return feed_id, True


def set_login(db: Connection, feed_id: int, login: str | None) -> None:
    db.execute("UPDATE feeds SET login = ? WHERE id = ?", (login, feed_id))


def set_reading_list(db: Connection, feed_id: int, list_id: int | None) -> None:
    db.execute("UPDATE feeds SET list_id = ? WHERE id = ?", (list_id, feed_id))


def set_removed(
    db: Connection, feed_ids: Iterable[int], at: datetime | None, *, by_sync: bool = False
) -> None:
    """Unsubscribe from the feeds, or undo that with None. With `by_sync`, they are never purged."""
    db.execute(
        "UPDATE feeds SET removed_at = ?, removed_by_sync = ? WHERE id IN (SELECT value FROM json_each(?))",
        (millis(at), by_sync, listed(feed_ids)),
    )


def allow_private_network(db: Connection, feed_id: int) -> None:
    db.execute("UPDATE feeds SET trusted = 1 WHERE id = ?", (feed_id,))


def make_ordinary(db: Connection, feed_id: int, due: datetime) -> None:
    """Make it a feed that is checked on a schedule, even if it was a firehose."""
    db.execute(
        "UPDATE feeds SET kind = ?, filter = NULL, next_check = ? WHERE id = ?",
        (FeedKind.FEED, to_millis(due), feed_id),
    )


def change_url(db: Connection, feed_id: int, url: str, *, may_reach_private_network: bool) -> None:
    old = db.execute("SELECT privacy, url FROM feeds WHERE id = ?", (feed_id,)).fetchone()
    if old is None:
        return
    feed_settings.change(db, [feed_id], privacy=privacy_after_move(Privacy(old["privacy"]), old["url"], url))
    db.execute("REPLACE INTO former_urls VALUES (?, ?)", (old["url"], feed_id))
    forget_former_url(db, url)
    db.execute(
        "UPDATE feeds SET url = ?, trusted = ? WHERE id = ?", (url, may_reach_private_network, feed_id)
    )


def add_former_url(db: Connection, feed_id: int, url: str) -> None:
    if id_at(db, url) is None:
        db.execute("INSERT INTO former_urls VALUES (?, ?)", (url, feed_id))


def forget_former_url(db: Connection, url: str) -> None:
    db.execute("DELETE FROM former_urls WHERE url = ?", (url,))


def other_at(db: Connection, feed_id: int, url: str) -> int | None:
    row = db.execute("SELECT id FROM feeds WHERE url = ? AND id != ?", (url, feed_id)).fetchone()
    return row[0] if row else None


def any_known(db: Connection) -> bool:
    """Return whether there is any feed. Unsubscribed ones count, since they may have kept stories."""
    return db.execute("SELECT 1 FROM feeds LIMIT 1").fetchone() is not None


def _reason(row: Row) -> ScheduleReason:
    if row["due_at"] == row["next_check"]:
        return ScheduleReason(row["reason"])
    return ScheduleReason.ANNOUNCED if row["due_at"] == row["prompt_due"] else ScheduleReason.LIVE


def _feed(row: Row) -> Feed:
    return Feed(
        **feed_settings.values_in(row),
        id=row["id"],
        url=row["url"],
        kind=FeedKind(row["kind"]),
        publisher_title=row["publisher_title"],
        site_url=row["site_url"],
        icon_url=row["icon_url"],
        may_reach_private_network=bool(row["trusted"]),
        on_private_network=bool(row["private"]),
        login=row["login"],
        key_in_links=bool(row["key_in_links"]),
        list_id=row["list_id"],
        has_older=bool(row["has_older"]),
        added_at=moment(row["added_at"]),
        checked_at=moment(row["checked_at"]),
        fetched_at=moment(row["fetched_at"]),
        next_check=moment(row["due_at"]),
        reason=_reason(row),
        error_kind=ErrorKind(row["trouble"]) if row["trouble"] else None,
        error=row["error"],
        failures=row["failures"],
        push=PushState(row["push"] or "none"),
        moving_to=row["moving_to"],
        effective=inheritance.effective_in(row),
    )
