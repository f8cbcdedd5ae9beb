"""Correcting times that a wrong clock wrote. Times are in milliseconds."""

from collections.abc import Iterator, Mapping
from sqlite3 import Connection

from towpath.logic.polling.wrong_clock import TOLERANCE, Stamp
from towpath.model.stories import UNDATED, Place
from towpath.store.views import marks

# Times that cannot be in the future.
_PAST_TIMES = {
    "feeds": ("added_at", "removed_at", "checked_at", "fetched_at", "announced_at"),
    "reading_lists": ("checked_at",),
    "push_offers": ("live_since",),
    "firehoses": ("heard_at", "gap_at"),
    "tombstones": ("at",),
    "stories": ("starred_at",),
}
# Times to wait for. Nothing is lost if one comes early.
_DUE_TIMES = {
    "feeds": ("next_check", "safety_check", "prompt_due"),
    "reading_lists": ("next_check",),
    "full_text_queue": ("due",),
}


def stamps_after(db: Connection, story_id: int) -> Iterator[Stamp]:
    rows = db.execute(
        "SELECT id, feed_id, arrived, published FROM stories WHERE id > ? ORDER BY id", (story_id,)
    )
    return map(Stamp._make, rows)


def end_waits(db: Connection, now: int) -> None:
    """Make everything that is scheduled due now, after the clock has been set back."""
    _cap(db, _DUE_TIMES, now)
    for path in ("$.paging.probe_after", "$.paging.head_read_at"):
        db.execute(
            "UPDATE poll_states SET state = json_set(state, ?1, 0) WHERE state ->> ?1 > ?2", (path, now)
        )


def undo_fast_clock(db: Connection, reading: int, now: int) -> None:
    """Correct stored times after the clock has been put back from `reading` to `now`."""
    _cap(db, _PAST_TIMES, now)
    db.execute("UPDATE host_pauses SET until = ?2 WHERE until BETWEEN ?2 AND ?1", (reading, now))
    # Mutes and pauses that were running keep the time that they had left.
    for table in ("rules", "host_pauses"):
        db.execute(f"UPDATE {table} SET until = until - ?1 + ?2 WHERE until > ?1", (reading, now))


def restamp(db: Connection, arrivals: Mapping[int, int]) -> None:
    """Give these stories other arrival times, and the places that follow from them."""
    date = "min(ifnull(published, :arrived), :arrived)"
    # A story that was lifted above the newest one shown stays there, if that is between its date and arrival.
    keeps_lift = f"lift > 0 AND at BETWEEN {date} AND :arrived"
    values = [{"id": story_id, "arrived": arrived} for story_id, arrived in arrivals.items()]
    db.executemany(
        f"""UPDATE stories SET dated = {date},
                at = iif({keeps_lift}, at, {date}), lift = iif({keeps_lift}, lift, 0)
            WHERE id = :id AND at > {UNDATED} AND NOT (history AND published IS NULL AND dated < arrived)""",
        values,
    )
    db.executemany("UPDATE stories SET arrived = :arrived WHERE id = :id", values)


def lower_future_places(db: Connection, now: int) -> None:
    """Bring down the stories that were lifted above one in the future, and the newest place shown."""
    db.execute(
        """UPDATE stories SET at = dated, lift = 0
           WHERE at > :future AND dated <= :future AND lift > 0""",
        {"future": now + TOLERANCE},
    )
    shown = marks.newest_shown(db)
    if shown and shown.at > now + TOLERANCE:
        row = db.execute(
            """SELECT at, lift, dated, id FROM stories WHERE +id <= ?
               ORDER BY at DESC, lift DESC, dated DESC, id DESC LIMIT 1""",
            (shown.story_id,),
        ).fetchone()
        marks.set_newest_shown(db, Place(*row) if row else None)


def raise_buried(db: Connection, after_story_id: int, floor: int) -> int:
    """Move stories that a slow clock placed to their own dates, or to the top. Returns how many moved."""
    (top,) = db.execute("SELECT max(?, ifnull(max(at), 0)) FROM stories", (floor,)).fetchone()
    return db.execute(
        """UPDATE stories SET dated = ifnull(published, :top), at = max(at, ifnull(published, :top))
           WHERE id > :after AND dated = arrived AND arrived < :floor AND published IS NOT arrived""",
        {"after": after_story_id, "top": top, "floor": floor - TOLERANCE},
    ).rowcount


def _cap(db: Connection, columns: Mapping[str, tuple[str, ...]], now: int) -> None:
    for table, names in columns.items():
        for name in names:
            db.execute(f"UPDATE {table} SET {name} = ?1 WHERE {name} > ?1", (now,))
