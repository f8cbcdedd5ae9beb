"""Storing what the library remembers of the clock."""

from dataclasses import asdict
from sqlite3 import Connection

from towpath.logic.polling.wrong_clock import ClockRecord
from towpath.store.db import settings

_RECORD = "clock.record"


def stored_record(db: Connection) -> ClockRecord | None:
    stored = settings.get(db, _RECORD)
    return ClockRecord(**stored | {"witnesses": tuple(map(tuple, stored["witnesses"]))}) if stored else None


def first_record(db: Connection, now: int) -> ClockRecord | None:
    """A record for a library that has none, taken from its latest check. None if it has no feeds."""
    created, reading = db.execute(
        """SELECT min(added_at), max(max(added_at), ifnull(max(checked_at), 0),
                                     (SELECT ifnull(max(checked_at), 0) FROM reading_lists))
           FROM feeds"""
    ).fetchone()
    return None if created is None else ClockRecord(reading, trusted=min(reading, now), created=created)


def save_record(db: Connection, record: ClockRecord) -> None:
    settings.put(db, _RECORD, asdict(record))
