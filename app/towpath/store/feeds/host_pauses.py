"""The hosts that have asked for a pause in requests, and when each pause ends."""

from datetime import datetime
from sqlite3 import Connection

from towpath.model.stories import from_millis, to_millis


def current_pauses(db: Connection, now: datetime) -> dict[str, datetime]:
    rows = db.execute("SELECT host, until FROM host_pauses WHERE until > ?", (to_millis(now),))
    return {host: from_millis(until) for host, until in rows}


def save_pause(db: Connection, host: str, until: datetime, now: datetime) -> None:
    db.execute("DELETE FROM host_pauses WHERE until <= ?", (to_millis(now),))
    db.execute("REPLACE INTO host_pauses VALUES (?, ?)", (host, to_millis(until)))
