"""Which feeds are due, and the state that each check stores for the next."""

import json
import struct
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime, timedelta
from sqlite3 import Connection
from typing import Any

from towpath.model import parser_version
from towpath.model.documents import PollingHints
from towpath.model.feeds import ScheduleReason
from towpath.model.polling import Direction, Pagination, PollState, Validators
from towpath.model.stories import from_millis
from towpath.store.db.columns import listed, millis, moment
from towpath.store.feeds import feeds
from towpath.store.feeds.validators import validators_from_json, validators_to_json

_PAIR = struct.Struct("<qq")


def due(db: Connection, by: datetime | None, waiting_by: datetime | None = None) -> list[tuple[int, str]]:
    """Return the id and URL of each feed due `by` then, longest unread first. None skips only stopped feeds.

    `waiting_by` adds the feeds that wait for their host until then at most.
    """
    rows = db.execute(
        f"""SELECT id, url FROM feeds WHERE removed_at IS NULL AND next_check IS NOT NULL
            AND (:by IS NULL OR {feeds.DUE_AT} <= :by OR (reason = :waiting AND next_check <= :waiting_by))
            ORDER BY checked_at, next_check, id""",
        {"by": millis(by), "waiting": ScheduleReason.HOST_PAUSED, "waiting_by": millis(waiting_by)},
    )
    return [(row[0], row[1]) for row in rows]


def polled_urls(db: Connection, feed_ids: Iterable[int]) -> list[tuple[int, str]]:
    rows = db.execute(
        """SELECT id, url FROM feeds
           WHERE removed_at IS NULL AND kind = 'feed' AND id IN (SELECT value FROM json_each(?))
           ORDER BY checked_at, id""",
        (listed(feed_ids),),
    )
    return [(row[0], row[1]) for row in rows]


def still_due(db: Connection, feed_ids: Iterable[int], now: datetime) -> list[int]:
    rows = db.execute(
        f"SELECT id FROM feeds WHERE id IN (SELECT value FROM json_each(?)) AND {feeds.DUE_AT} <= ?",
        (listed(feed_ids), millis(now)),
    )
    return [row[0] for row in rows]


def skip_hints(db: Connection, feed_ids: Iterable[int]) -> dict[int, PollingHints]:
    """Return the hints of those of the feeds that ask to be skipped at certain hours or on certain days."""
    rows = db.execute(
        """SELECT feed_id, state -> 'hints' FROM poll_states WHERE feed_id IN (SELECT value FROM json_each(?))
           AND json_array_length(state, '$.hints.skip_hours')
               + json_array_length(state, '$.hints.skip_days')""",
        (listed(feed_ids),),
    )
    return {feed_id: _hints_from_json(json.loads(hints)) for feed_id, hints in rows}


def earliest_due(db: Connection, except_ids: Iterable[int]) -> datetime | None:
    row = db.execute(
        f"""SELECT min({feeds.DUE_AT}) FROM feeds
            WHERE removed_at IS NULL AND id NOT IN (SELECT value FROM json_each(?))""",
        (listed(except_ids),),
    ).fetchone()
    return moment(row[0])


def recently_reachable(db: Connection, limit: int) -> list[str]:
    """Return the URLs of the feeds on the public internet that answered most recently."""
    rows = db.execute(
        """SELECT url FROM feeds WHERE removed_at IS NULL AND NOT private AND trouble IS NULL
           AND kind = 'feed' AND fetched_at IS NOT NULL ORDER BY fetched_at DESC LIMIT ?""",
        (limit,),
    )
    return [row[0] for row in rows]


def story_times(db: Connection, feed_id: int, limit: int) -> list[datetime]:
    """Return the dates of the feed's latest stories, newest first."""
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
    loaded = PollState(
        validators=validators_from_json(stored["validators"]),
        hints=_hints_from_json(stored["hints"]),
        fresh_seconds=stored["fresh_seconds"],
        pagination=_pagination_from_json(stored["paging"]),
        refusals=stored.get("refusals", 0),
        outage_checks=stored.get("outage_checks", 0),
        stories=dict(_PAIR.iter_unpack(row[1])),
    )
    if stored.get("parser") == parser_version.PARSER_VERSION:
        return loaded
    # Another parser read the feed, so it must be fetched and parsed even if it has not changed.
    return replace(
        loaded, validators=Validators(), pagination=replace(loaded.pagination, cursor_validators=Validators())
    )


def save_state(db: Connection, feed_id: int, state: PollState) -> None:
    # The keys, here and below, are part of the storage format. Read a new one with a default.
    stored = {
        "validators": validators_to_json(state.validators),
        "hints": _hints_to_json(state.hints),
        "fresh_seconds": state.fresh_seconds,
        "paging": _pagination_to_json(state.pagination),
        "refusals": state.refusals,
        "outage_checks": state.outage_checks,
        "parser": parser_version.PARSER_VERSION,
    }
    pairs = b"".join(_PAIR.pack(*pair) for pair in state.stories.items())
    db.execute("REPLACE INTO poll_states VALUES (?, ?, ?)", (feed_id, json.dumps(stored), pairs))
    db.execute(
        "UPDATE feeds SET has_older = ? WHERE id = ?", (state.pagination.older_url is not None, feed_id)
    )


def _hints_to_json(hints: PollingHints) -> dict[str, Any]:
    return {
        "ttl": _seconds(hints.ttl),
        "update_period": _seconds(hints.update_period),
        "skip_hours": sorted(hints.skip_hours),
        "skip_days": sorted(hints.skip_days),
    }


def _hints_from_json(stored: dict[str, Any]) -> PollingHints:
    return PollingHints(
        ttl=_timedelta(stored["ttl"]),
        update_period=_timedelta(stored["update_period"]),
        skip_hours=frozenset(stored["skip_hours"]),
        skip_days=frozenset(stored["skip_days"]),
    )


def _pagination_to_json(pagination: Pagination) -> dict[str, Any]:
    return {
        "direction": pagination.direction.value,
        "probe_url": pagination.probe_url,
        "probe_after": pagination.probe_after,
        "probes": pagination.probes,
        "head_newest": pagination.head_newest,
        "cursor": pagination.cursor,
        "cursor_validators": validators_to_json(pagination.cursor_validators),
        "head_read_at": pagination.head_read_at,
        "gap_url": pagination.gap_url,
        "gap_floor": pagination.gap_floor,
        "older_url": pagination.older_url,
        "older_ended": pagination.older_ended,
    }


def _pagination_from_json(stored: dict[str, Any]) -> Pagination:
    return Pagination(
        direction=Direction(stored["direction"]),
        probe_url=stored["probe_url"],
        probe_after=stored["probe_after"],
        probes=stored["probes"],
        head_newest=stored["head_newest"],
        cursor=stored["cursor"],
        cursor_validators=validators_from_json(stored["cursor_validators"]),
        head_read_at=stored["head_read_at"],
        gap_url=stored["gap_url"],
        gap_floor=stored["gap_floor"],
        older_url=stored["older_url"],
        older_ended=stored["older_ended"],
    )


def _seconds(span: timedelta | None) -> float | None:
    return None if span is None else span.total_seconds()


def _timedelta(seconds: float | None) -> timedelta | None:
    return None if seconds is None else timedelta(seconds=seconds)
