"""Stores cached feeds. Only the relay's own fetches are written here, never anything from a client."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from sqlalchemy import Connection, RowMapping, bindparam, delete, func, insert, select, update

from towpath.relay.cache import stored_json
from towpath.relay.cache.cached_feed import CachedFeed, Snapshot
from towpath.relay.db import schema
from towpath.relay.events import event_log
from towpath.relay.leases.lease import DAY, Lease
from towpath.wire import SubscriptionState

RETENTION_SECONDS = 2 * DAY  # since the last fetch
ROW_BYTES = 1024  # what a row costs beyond its body

_cache, _leases = schema.cached_feeds, schema.leases
_HAS_KEY = _cache.c.key == bindparam("feed")
# Released column names that CachedFeed's fields share. To rename a field, map it as `edition` is mapped.
_COLUMNS = (
    *("key", "known_since", "busy_until", "checks", "signals", "checked_at"),
    *("fresh_until", "next_check", "took", "failures", "sup"),
)
_FIND = select(*(_cache.c[name] for name in _COLUMNS), _cache.c.edition).where(_HAS_KEY)


@dataclass(frozen=True, slots=True)
class Outcome:
    """The result of one fetch."""

    snapshot: Snapshot | None = None  # None for a failure
    withdrawn: bool = False  # the publisher does not want it shared
    sup: str | None = None
    body: bytes = field(default=b"", repr=False)  # empty unless it has changed
    packed: bytes = field(default=b"", repr=False)


def find(connection: Connection, key: str) -> CachedFeed | None:
    row = connection.execute(_FIND, {"feed": key}).mappings().first()
    return _from_row(row) if row else None


def find_shareable(
    connection: Connection, key: str, digest: str | None
) -> tuple[Snapshot, bytes | None] | None:
    """Return the snapshot and its compressed body. The body is None if the client has that digest."""
    cached = find(connection, key)
    if cached is None or cached.snapshot is None or cached.failures:
        return None
    if cached.snapshot.validators.body_hash == digest:
        return cached.snapshot, None
    return cached.snapshot, connection.scalar(select(_cache.c.body).where(_HAS_KEY), {"feed": key})


def claim(connection: Connection, key: str, checks: int, now: float, seconds: float) -> CachedFeed | None:
    """Claim the next fetch. Returns None if another process has claimed it, or has fetched it meanwhile."""
    cached = find(connection, key)
    if cached is None:
        cached = CachedFeed(key, known_since=now, busy_until=now + seconds, checked_at=now)
        connection.execute(insert(_cache), _to_row(cached) | {"size": ROW_BYTES})
    elif cached.busy_until > now or cached.checks != checks:
        return None
    else:
        connection.execute(update(_cache).where(_cache.c.key == key).values(busy_until=now + seconds))
    return cached


def record(connection: Connection, claimed: CachedFeed, outcome: Outcome, took: float, now: float) -> None:
    """Store a fetch's outcome, the push for the feed's watchers, and the time of the next check."""
    before = find(connection, claimed.key)
    if before is None or before.checks != claimed.checks:
        return  # pruned, or fetched by another process after the claim expired
    snapshot, jitter = outcome.snapshot, random.random()
    if snapshot:
        live = select(_leases.c.id).where(
            _leases.c.key == outcome.sup, _leases.c.state == SubscriptionState.LIVE
        )
        cached = before.fetched(snapshot, now, signalled_by_sup=bool(connection.scalar(live)), jitter=jitter)
    else:
        cached = before.failed(now, withdrawn=outcome.withdrawn, jitter=jitter)
    if snapshot and cached.signals != claimed.signals:  # it may have changed after the publisher answered
        cached = replace(cached, fresh_until=0, next_check=0)
    # Later clients are delayed by the time of a full fetch, so a quicker 304 must not lower it.
    cached = replace(cached, took=took if outcome.body else max(took, before.took), sup=outcome.sup)
    values = _to_row(cached)
    if outcome.body or outcome.withdrawn:
        values |= {"body": outcome.packed or None, "size": ROW_BYTES + len(outcome.packed)}
    connection.execute(update(_cache).where(_cache.c.key == cached.key).values(values))
    watch = connection.execute(select(_leases).where(_leases.c.key == cached.key)).first()
    if watch is None:
        return
    if not snapshot:  # makes the watch fall due, so that it pings its clients
        connection.execute(update(_leases).where(_leases.c.id == watch.id).values(due_at=now))
        return
    _schedule_watch(connection, watch.id, cached)
    # A new watch's clients request the first fetch themselves. Pushing it too would reveal that no other
    # client followed the feed.
    is_first = not (before.checks or watch.attempts)
    if not is_first and snapshot.contents.entries != (before.snapshot and before.snapshot.contents.entries):
        push = event_log.Delivery(watch.id, outcome.body, snapshot.headers.get("content-type"), snapshot.url)
        event_log.append(connection, [push], now)


def after_watching(connection: Connection, watch: Lease, key: str, now: float) -> None:
    """Schedule the watch's next check. After a failure, ping its clients so that they go to the publisher."""
    if cached := find(connection, key):
        _schedule_watch(connection, watch.id, cached)
        if cached.failures and watch.attempts:
            event_log.append(connection, [event_log.Delivery(watch.id)], now)


def mark_stale(connection: Connection, sup_keys: Sequence[str], now: float) -> None:
    """Mark as stale the cached feeds whose own publishers name these SUP leases."""
    named = _cache.c.sup.in_(sup_keys)
    stale = update(_cache).values(fresh_until=0, next_check=0, signals=_cache.c.signals + 1)
    if connection.execute(stale.where(named)).rowcount:
        watches = _leases.c.key.in_(select(_cache.c.key).where(named))
        connection.execute(update(_leases).where(watches).values(due_at=now))


def size(connection: Connection) -> int:
    return int(connection.scalar(select(func.sum(_cache.c.size))) or 0)


def surplus(connection: Connection, limit: int, now: float) -> list[str]:
    """Return the keys to drop: feeds not fetched for days, then the oldest until the rest fit in `limit`."""
    over, keys = size(connection) - limit, []
    oldest = select(_cache.c.key, _cache.c.size, _cache.c.checked_at).order_by(_cache.c.checked_at)
    old = _cache.c.checked_at < now - RETENTION_SECONDS
    for key, freed, checked_at in connection.execute(oldest if over > 0 else oldest.where(old)):
        if over > 0 or checked_at < now - RETENTION_SECONDS:
            keys.append(key)
            over -= freed
    return keys


def drop(connection: Connection, keys: Sequence[str]) -> None:
    connection.execute(delete(_cache).where(_cache.c.key.in_(keys)))


def _schedule_watch(connection: Connection, watch_id: int, cached: CachedFeed) -> None:
    connection.execute(
        update(_leases).where(_leases.c.id == watch_id).values(due_at=cached.next_check, attempts=1)
    )


def _from_row(row: RowMapping) -> CachedFeed:
    snapshot = stored_json.from_json(row["edition"]) if row["edition"] else None
    return CachedFeed(**{name: row[name] for name in _COLUMNS}, snapshot=snapshot)


def _to_row(cached: CachedFeed) -> dict[str, Any]:
    snapshot = cached.snapshot and stored_json.to_json(cached.snapshot)
    return {name: getattr(cached, name) for name in _COLUMNS} | {"edition": snapshot}
