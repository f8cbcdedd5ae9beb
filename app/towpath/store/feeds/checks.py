"""What checking a feed records about it: its health, its next check and its publisher's details."""

from collections.abc import Iterable
from datetime import datetime
from sqlite3 import Connection

from towpath.model.errors import TowpathError
from towpath.model.feeds import ScheduleReason
from towpath.model.stories import to_millis
from towpath.store.db.columns import listed, millis


def record_success(db: Connection, feed_id: int, now: datetime) -> None:
    db.execute(
        """UPDATE feeds SET checked_at = :now, fetched_at = :now, trouble = NULL, error = NULL, failures = 0
           WHERE id = :id""",
        {"now": to_millis(now), "id": feed_id},
    )


def record_failure(db: Connection, feed_id: int, error: TowpathError, now: datetime) -> None:
    """Store the error, and add one to the count of consecutive failures."""
    db.execute(
        "UPDATE feeds SET checked_at = ?, trouble = ?, error = ?, failures = failures + 1 WHERE id = ?",
        (to_millis(now), error.kind, str(error), feed_id),
    )


def set_schedule(
    db: Connection, feed_id: int, at: datetime | None, reason: ScheduleReason, safety_check: datetime | None
) -> None:
    """Schedule the next check, or stop checks with None. `safety_check` applies instead while push works."""
    db.execute(
        "UPDATE feeds SET next_check = ?, reason = ?, safety_check = ? WHERE id = ?",
        (millis(at), reason, millis(safety_check), feed_id),
    )


def put_off(db: Connection, feed_ids: Iterable[int], until: datetime, reason: ScheduleReason) -> None:
    """Make feeds due at `until`. They keep their places in the queue, and any check that a hub prompted."""
    db.execute(
        """UPDATE feeds SET next_check = :until, safety_check = :until, reason = :reason,
               prompt_due = iif(prompt_due, :until, NULL)
           WHERE id IN (SELECT value FROM json_each(:ids)) AND reason != :left""",
        {
            "until": to_millis(until),
            "reason": reason,
            "ids": listed(feed_ids),
            "left": ScheduleReason.LEFT_LIST,
        },
    )


def set_checked_at(db: Connection, feed_id: int, now: datetime) -> None:
    db.execute("UPDATE feeds SET checked_at = ? WHERE id = ?", (to_millis(now), feed_id))


def set_next_check(db: Connection, feed_id: int, at: datetime) -> None:
    db.execute("UPDATE feeds SET next_check = ? WHERE id = ?", (to_millis(at), feed_id))


def set_on_private_network(db: Connection, feed_id: int, on_private_network: bool) -> None:
    db.execute("UPDATE feeds SET private = ? WHERE id = ?", (on_private_network, feed_id))


def set_publisher_details(
    db: Connection, feed_id: int, *, title: str | None, site_url: str | None, icon_url: str | None
) -> None:
    db.execute(
        "UPDATE feeds SET publisher_title = ?, site_url = ?, icon_url = ? WHERE id = ?",
        (title, site_url, icon_url, feed_id),
    )


def set_site_url(db: Connection, feed_id: int, site_url: str) -> None:
    db.execute("UPDATE feeds SET site_url = ? WHERE id = ?", (site_url, feed_id))
