"""The schedule, and what each poll leaves for the next."""

import json
import struct
from collections.abc import Iterable
from dataclasses import fields
from datetime import datetime, timedelta
from sqlite3 import Connection

from towpath.model.documents import PollingHints
from towpath.model.polling import Direction, Paging, PollState, Validators
from towpath.model.stories import from_millis, to_millis
from towpath.store import feeds
from towpath.store.columns import listed, moment

_PAIR = struct.Struct("<qq")


def due(db: Connection, by: datetime | None) -> list[tuple[int, str]]:
    """The id and address of each feed due by then, longest overdue first. None means all but the stopped."""
    rows = db.execute(
        f"""SELECT id, url FROM feeds WHERE removed_at IS NULL AND next_check IS NOT NULL
            AND (:by IS NULL OR {feeds.DUE_AT} <= :by) ORDER BY next_check, id""",
        {"by": None if by is None else to_millis(by)},
    )
    return [(row[0], row[1]) for row in rows]


def addresses(db: Connection, feed_ids: Iterable[int]) -> list[tuple[int, str]]:
    rows = db.execute(
        """SELECT id, url FROM feeds
           WHERE removed_at IS NULL AND kind = 'feed' AND id IN (SELECT value FROM json_each(?))""",
        (listed(feed_ids),),
    )
    return [(row[0], row[1]) for row in rows]


def earliest_due(db: Connection, except_ids: Iterable[int]) -> datetime | None:
    row = db.execute(
        f"""SELECT min({feeds.DUE_AT}) FROM feeds
            WHERE removed_at IS NULL AND id NOT IN (SELECT value FROM json_each(?))""",
        (listed(except_ids),),
    ).fetchone()
    return moment(row[0])


def lately_well(db: Connection, limit: int) -> list[str]:
    """The addresses of the public feeds that most recently answered."""
    rows = db.execute(
        """SELECT url FROM feeds WHERE removed_at IS NULL AND NOT private AND trouble IS NULL
           AND kind = 'feed' AND fetched_at IS NOT NULL ORDER BY fetched_at DESC LIMIT ?""",
        (limit,),
    )
    return [row[0] for row in rows]


def story_times(db: Connection, feed_id: int, limit: int) -> list[datetime]:
    """When the feed's latest stories came out, newest first."""
    (times,) = db.execute(
        """SELECT json_group_array(dated) FROM (
               SELECT dated FROM stories WHERE feed_id = ? AND at > 0
               ORDER BY at DESC, lift DESC, dated DESC LIMIT ?
           )""",
        (feed_id, limit),
    ).fetchone()
    return sorted(map(from_millis, json.loads(times)), reverse=True)


def state(db: Connection, feed_id: int) -> PollState:
    row = db.execute("SELECT state, stories FROM poll_states WHERE feed_id = ?", (feed_id,)).fetchone()
    if row is None:
        return PollState()
    stored = json.loads(row[0])
    hints, paging = stored["hints"], stored["paging"]
    paging["direction"] = Direction(paging["direction"])
    paging["cursor_validators"] = Validators(**paging["cursor_validators"])
    return PollState(
        Validators(**stored["validators"]),
        PollingHints(
            ttl=_span(hints["ttl"]),
            update_period=_span(hints["update_period"]),
            skip_hours=frozenset(hints["skip_hours"]),
            skip_days=frozenset(hints["skip_days"]),
        ),
        stored["fresh_seconds"],
        Paging(**paging),
        dict(_PAIR.iter_unpack(row[1])),
    )


def save_state(db: Connection, feed_id: int, state: PollState) -> None:
    parts = {name: getattr(state, name) for name in ("validators", "hints", "fresh_seconds", "paging")}
    pairs = b"".join(_PAIR.pack(*pair) for pair in state.stories.items())
    db.execute(
        "REPLACE INTO poll_states VALUES (?, ?, ?)", (feed_id, json.dumps(parts, default=_plain), pairs)
    )
    feeds.update(db, [feed_id], has_older=state.paging.older_url is not None)


def _span(seconds: float | None) -> timedelta | None:
    return None if seconds is None else timedelta(seconds=seconds)


def _plain(value: Validators | PollingHints | Paging | timedelta | frozenset[int]) -> object:
    if isinstance(value, timedelta):
        return value.total_seconds()
    if isinstance(value, frozenset):
        return sorted(value)
    return {field.name: getattr(value, field.name) for field in fields(value)}
