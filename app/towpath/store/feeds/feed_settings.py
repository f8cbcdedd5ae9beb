"""Loading, saving and merging a feed's settings. The columns follow from the fields of FeedSettings."""

from collections.abc import Iterable
from dataclasses import fields, replace
from datetime import timedelta
from math import inf
from sqlite3 import Connection, Row
from typing import Any, Unpack

from towpath.model.feeds import FeedKind, FeedSettings, Privacy, ScheduleReason, SettingsChanges
from towpath.store.db import settings
from towpath.store.feeds import inheritance

_DEFAULTS = {field.name: field.default for field in fields(FeedSettings)}
_COLUMNS = [name for name in _DEFAULTS if name != "interval"]
# SQLite returns these as plain integers and strings.
_TYPES: dict[str, Any] = {name: type(default) for name, default in _DEFAULTS.items() if default is not None}


def values_in(row: Row) -> dict[str, Any]:
    """Return the settings in a row of `feeds`, by field name."""
    values = {name: _TYPES[name](row[name]) if name in _TYPES else row[name] for name in _COLUMNS}
    seconds = row["interval_seconds"]
    return values | inheritance.chosen_in(row) | {"interval": timedelta(seconds=seconds) if seconds else None}


def load(db: Connection, feed_id: int) -> FeedSettings | None:
    """Return a feed's settings, even if it has been unsubscribed."""
    row = db.execute("SELECT * FROM feeds WHERE id = ?", (feed_id,)).fetchone()
    return FeedSettings(**values_in(row)) if row else None


def save(db: Connection, feed_id: int, chosen: FeedSettings) -> None:
    """Store all of a feed's settings. A new filter makes it a firehose, which has no scheduled checks."""
    if chosen.filter is not None:
        db.execute(
            """UPDATE feeds SET kind = ?, reason = ?, next_check = NULL, trouble = NULL, error = NULL
               WHERE id = ? AND filter IS NOT ?""",
            (FeedKind.FIREHOSE, ScheduleReason.FIREHOSE, feed_id, chosen.filter),
        )
    values = {name: getattr(chosen, name) for name in _COLUMNS}
    values["interval_seconds"] = chosen.interval.total_seconds() if chosen.interval else None
    assignments = ", ".join(f"{name} = ?" for name in values)
    db.execute(f"UPDATE feeds SET {assignments} WHERE id = ?", (*values.values(), feed_id))


def change(db: Connection, feed_ids: Iterable[int], **changes: Unpack[SettingsChanges]) -> None:
    """Change these settings of each feed, and leave its others as they are."""
    for feed_id in feed_ids:
        if stored := load(db, feed_id):
            save(db, feed_id, replace(stored, **changes))


def merge(db: Connection, own: FeedSettings, other: FeedSettings) -> FeedSettings:
    """Return the settings of a feed that absorbs another. What was chosen for `other` usually wins."""
    usual_days = settings.get(db, "preference.keep_days")

    def retention(keep_days: int | None) -> tuple[float, bool]:
        """Longer ranks higher. In a tie, a feed's own setting ranks above following the preference."""
        return (usual_days if keep_days is None else keep_days) or inf, keep_days is not None

    chosen = {name: value for name in _DEFAULTS if (value := getattr(other, name)) != _DEFAULTS[name]}
    return replace(
        replace(own, **chosen),
        keep_days=max(own.keep_days, other.keep_days, key=retention),
        # "Public" was chosen for the other feed's URL, so only "private" is inherited.
        privacy=Privacy.PRIVATE if other.privacy is Privacy.PRIVATE else own.privacy,
        filter=own.filter,
    )
