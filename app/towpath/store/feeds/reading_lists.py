"""Reading lists, and the feeds that they have added and dropped.

`feeds.list_id` is the list that added a feed. A feed without one is the user's own, and no list changes it.
`list_addresses` holds every URL that a list has ever had. None is added twice, so a feed that the user
unsubscribed from does not come back.
"""

from collections.abc import Collection, Iterable
from datetime import datetime
from sqlite3 import Connection, Row

from towpath.model.feeds import ReadingList, ScheduleReason
from towpath.model.stories import from_millis, to_millis
from towpath.store.db.columns import listed, moment

_IN_JSON = "IN (SELECT value FROM json_each(:values))"
_FEED_URLS = "(SELECT url, id AS feed_id FROM feeds UNION ALL SELECT url, feed_id FROM former_urls)"
# The feeds that a list has now. `which` is a condition that selects the lists.
_NAMED = """(
    SELECT id FROM list_addresses JOIN feeds USING (url) WHERE named AND {which}
    UNION SELECT feed_id FROM list_addresses JOIN former_urls USING (url) WHERE named AND {which}
)"""
_LEFT = f"(next_check IS NULL AND reason = '{ScheduleReason.LEFT_LIST}')"
_RESUME = f"next_check = :now, reason = '{ScheduleReason.DEFAULT}'"


def followed(db: Connection) -> list[ReadingList]:
    return [_reading_list(row) for row in db.execute("SELECT * FROM reading_lists WHERE folder_id NOT NULL")]


def at(db: Connection, url: str) -> ReadingList | None:
    return next((each for each in followed(db) if each.url == url), None)


def follow(
    db: Connection, url: str, folder_id: int, *, may_reach_private_network: bool, now: datetime
) -> int:
    """Add a list that is due at once. A stopped list with that URL is reset, but still owns its feeds."""
    list_id: int = db.execute(
        """INSERT INTO reading_lists (url, folder_id, trusted, next_check) VALUES (?, ?, ?, ?)
           ON CONFLICT (url) DO UPDATE SET folder_id = excluded.folder_id, trusted = excluded.trusted,
               next_check = excluded.next_check, parts = '{}', error = NULL, failures = 0
           RETURNING id""",
        (url, folder_id, may_reach_private_network, to_millis(now)),
    ).fetchone()[0]
    db.execute("DELETE FROM list_addresses WHERE list_id = ?", (list_id,))
    return list_id


def set_folder(db: Connection, list_id: int, folder_id: int | None) -> None:
    """Attach the list to a folder, unless another list has it. None stops following the list."""
    db.execute("UPDATE OR IGNORE reading_lists SET folder_id = ? WHERE id = ?", (folder_id, list_id))


def set_login(db: Connection, list_id: int, login: str | None) -> None:
    db.execute("UPDATE reading_lists SET login = ? WHERE id = ?", (login, list_id))


def postpone(db: Connection, list_id: int, until: datetime) -> None:
    db.execute("UPDATE reading_lists SET next_check = ? WHERE id = ?", (to_millis(until), list_id))


def record_check(
    db: Connection, list_id: int, error: Exception | None, now: datetime, *, next_check: datetime
) -> None:
    db.execute(
        """UPDATE reading_lists SET checked_at = :now, next_check = :next, error = :error,
               failures = iif(:error IS NULL, 0, failures + 1) WHERE id = :id""",
        {"now": to_millis(now), "next": to_millis(next_check), "error": error and str(error), "id": list_id},
    )


def claim(db: Connection, reading_list: ReadingList, until: datetime) -> bool:
    """Reserve the next check for this process. Return False if another has checked the list meanwhile."""
    update = "UPDATE reading_lists SET next_check = ? WHERE id = ? AND next_check = ?"
    values = (to_millis(until), reading_list.id, to_millis(reading_list.next_check))
    return db.execute(update, values).rowcount > 0


def stopped(db: Connection) -> dict[int, str | None]:
    """Map each stopped list to its keyring entry. Stopped lists are retained for undo."""
    return dict(db.execute("SELECT id, login FROM reading_lists WHERE folder_id IS NULL").fetchall())


def forget(db: Connection, list_id: int) -> None:
    """Delete a stopped list. The feeds that it added, or that no other list has, become the user's own."""
    by_it, by_others = (_NAMED.format(which=f"list_addresses.list_id {test} :id") for test in ("=", "!="))
    db.execute(
        f"UPDATE feeds SET list_id = NULL WHERE id IN {by_it} AND id NOT IN {by_others}", {"id": list_id}
    )
    db.execute("DELETE FROM reading_lists WHERE id = ? AND folder_id IS NULL", (list_id,))


def urls_ever_listed(db: Connection, list_id: int) -> set[str]:
    return {row[0] for row in db.execute("SELECT url FROM list_addresses WHERE list_id = ?", (list_id,))}


def record_urls(db: Connection, list_id: int, urls: Iterable[str], *, complete: bool) -> None:
    """Record that the list has these URLs, and if `complete`, that it has no others."""
    values = {"id": list_id, "values": listed(urls)}
    if complete:
        db.execute(
            f"UPDATE list_addresses SET named = 0 WHERE list_id = :id AND named AND url NOT {_IN_JSON}",
            values,
        )
    db.execute(
        """INSERT INTO list_addresses SELECT :id, value, 1 FROM json_each(:values) WHERE true
           ON CONFLICT DO UPDATE SET named = 1 WHERE NOT named""",
        values,
    )


def declined(db: Connection, list_id: int) -> list[str]:
    """Return the URLs in the list that the user is not subscribed to."""
    rows = db.execute(
        f"""SELECT url FROM list_addresses WHERE list_id = ? AND named AND url NOT IN (
                SELECT url FROM {_FEED_URLS}
                WHERE feed_id IN (SELECT id FROM feeds WHERE removed_at IS NULL))""",
        (list_id,),
    )
    return [row[0] for row in rows]


def block_readding(db: Connection, feed_id: int) -> None:
    """Stop every list from adding an unsubscribed feed again. Call it before the feed is purged."""
    db.execute(
        f"""INSERT OR IGNORE INTO list_addresses
            SELECT id, known.url, 0 FROM reading_lists, {_FEED_URLS} AS known WHERE feed_id = ?""",
        (feed_id,),
    )


def feeds_missing_from(db: Connection, list_id: int, urls: Collection[str]) -> list[int]:
    """Return the feeds that the list added, that are still checked and that are not among `urls`."""
    rows = db.execute(
        f"""SELECT id FROM feeds WHERE list_id = :id AND removed_at IS NULL AND NOT {_LEFT}
            AND id NOT IN (SELECT feed_id FROM {_FEED_URLS} WHERE url {_IN_JSON})""",
        {"id": list_id, "values": listed(urls)},
    )
    return [row[0] for row in rows]


def retire(db: Connection, list_id: int, folder_ids: Iterable[int]) -> int:
    """Stop checking the feeds that it added and no list has now, unless they have left its folders."""
    return db.execute(
        f"""UPDATE feeds SET next_check = NULL, reason = '{ScheduleReason.LEFT_LIST}',
                trouble = NULL, error = NULL, failures = 0
            WHERE list_id = :id AND folder_id {_IN_JSON} AND removed_at IS NULL AND kind = 'feed'
            AND NOT {_LEFT} AND id NOT IN {_NAMED.format(which="true")}""",
        {"id": list_id, "values": listed(folder_ids)},
    ).rowcount


def revive(db: Connection, now: datetime) -> int:
    """Resume checking the feeds that have returned to a list."""
    return db.execute(
        f"""UPDATE feeds SET {_RESUME} WHERE {_LEFT} AND removed_at IS NULL
            AND id IN {_NAMED.format(which="true")}""",
        {"now": to_millis(now)},
    ).rowcount


def has_left(db: Connection, feed_id: int) -> bool:
    return db.execute(f"SELECT 1 FROM feeds WHERE id = ? AND {_LEFT}", (feed_id,)).fetchone() is not None


def make_own(db: Connection, feed_id: int, now: datetime) -> None:
    db.execute("UPDATE feeds SET list_id = NULL WHERE id = ?", (feed_id,))
    db.execute(
        f"UPDATE feeds SET {_RESUME} WHERE id = :id AND {_LEFT}", {"id": feed_id, "now": to_millis(now)}
    )


def before_merging(db: Connection, one_id: int, other_id: int) -> None:
    """Give both feeds the list, folder and name of the user's own one, or else of the older one.

    A list chose these for the feed that it added, so they must not replace what the user chose.
    """
    values = {"values": listed([one_id, other_id])}
    pair = db.execute(
        f"""SELECT id, list_id FROM feeds WHERE id {_IN_JSON} AND removed_at IS NULL
            ORDER BY list_id NOT NULL, id""",
        values,
    ).fetchall()
    if len(pair) == 2 and pair[1]["list_id"] is not None:
        columns = "list_id, folder_id, custom_title"
        db.execute(
            f"UPDATE feeds SET ({columns}) = (SELECT {columns} FROM feeds WHERE id = ?) WHERE id = ?",
            (pair[0]["id"], pair[1]["id"]),
        )
    # The merged feed counts as having left its list only if both feeds have.
    db.execute(
        f"""UPDATE feeds SET (next_check, reason) = (other.next_check, other.reason)
            FROM (SELECT next_check, reason FROM feeds WHERE id {_IN_JSON}
                  AND removed_at IS NULL AND NOT {_LEFT}) AS other
            WHERE id IN (SELECT id FROM feeds WHERE id {_IN_JSON} AND {_LEFT})""",
        values,
    )


def _reading_list(row: Row) -> ReadingList:
    return ReadingList(
        id=row["id"],
        folder_id=row["folder_id"],
        url=row["url"],
        may_reach_private_network=bool(row["trusted"]),
        login=row["login"],
        checked_at=moment(row["checked_at"]),
        next_check=from_millis(row["next_check"]),
        error=row["error"],
        failures=row["failures"],
    )
