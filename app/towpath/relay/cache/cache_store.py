"""The stored copies. Only the relay's own fetches are ever written here."""

import random
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any

from sqlalchemy import Connection, RowMapping, bindparam, delete, func, insert, select, update

from towpath.relay.cache import stored_json
from towpath.relay.cache.cached_feed import CachedFeed, Snapshot
from towpath.relay.db import schema
from towpath.relay.events import event_log
from towpath.relay.leases.lease import DAY, Lease
from towpath.wire import SubscriptionState

KEPT_SECONDS = 2 * DAY  # since the last fetch
ROW_BYTES = 1024  # what a row costs beyond its body

_copies, _leases = schema.copies, schema.leases
_IS = _copies.c.key == bindparam("copy")
_FIND = select(*(_copies.c[each.name] for each in fields(CachedFeed))).where(_IS)


@dataclass(frozen=True, slots=True)
class Outcome:
    """Of one fetch."""

    edition: Snapshot | None = None  # None for a failure
    withdrawn: bool = False  # the publisher does not want it shared
    sup: str | None = None
    body: bytes = field(default=b"", repr=False)  # if it has changed
    packed: bytes = field(default=b"", repr=False)


def find(connection: Connection, key: str) -> CachedFeed | None:
    row = connection.execute(_FIND, {"copy": key}).mappings().first()
    return _copy(row) if row else None


def to_give(connection: Connection, key: str, digest: str | None) -> tuple[Snapshot, bytes | None] | None:
    """With its packed body, unless that has this digest."""
    copy = find(connection, key)
    if copy is None or copy.edition is None or copy.failures:
        return None
    if copy.edition.validators.body_hash == digest:
        return copy.edition, None
    return copy.edition, connection.scalar(select(_copies.c.body).where(_IS), {"copy": key})


def claim(connection: Connection, key: str, checks: int, now: float, seconds: float) -> CachedFeed | None:
    """None if another has claimed it, or fetched it, since it had this many checks."""
    copy = find(connection, key)
    if copy is None:
        copy = CachedFeed(key, known_since=now, busy_until=now + seconds, checked_at=now)
        connection.execute(insert(_copies), _row(copy) | {"size": ROW_BYTES})
    elif copy.busy_until > now or copy.checks != checks:
        return None
    else:
        connection.execute(update(_copies).where(_copies.c.key == key).values(busy_until=now + seconds))
    return copy


def record(connection: Connection, claimed: CachedFeed, outcome: Outcome, took: float, now: float) -> None:
    """The copy, the news for its watchers and their next check commit together."""
    before = find(connection, claimed.key)
    if before is None or before.checks != claimed.checks:
        return  # dropped, or fetched by another after the claim ran out
    edition, luck = outcome.edition, random.random()
    if edition:
        live = select(_leases.c.id).where(
            _leases.c.key == outcome.sup, _leases.c.state == SubscriptionState.LIVE
        )
        copy = before.fetched(edition, now, signalled_by_sup=bool(connection.scalar(live)), luck=luck)
    else:
        copy = before.failed(now, withdrawn=outcome.withdrawn, luck=luck)
    if copy.signals != claimed.signals and edition:  # the change may have come after the publisher answered
        copy = replace(copy, fresh_until=0, next_check=0)
    # Readers wait as long as a whole fetch takes, which a 304 does not show.
    copy = replace(copy, took=took if outcome.body else max(took, before.took), sup=outcome.sup)
    values = _row(copy)
    if outcome.body or outcome.withdrawn:
        values |= {"body": outcome.packed or None, "size": ROW_BYTES + len(outcome.packed)}
    connection.execute(update(_copies).where(_copies.c.key == copy.key).values(values))
    watch = connection.execute(
        select(_leases.c.id, _leases.c.attempts).where(_leases.c.key == copy.key)
    ).first()
    if watch is None:
        return
    if not edition:  # the watch falls due, to tell its readers
        connection.execute(update(_leases).where(_leases.c.id == watch.id).values(due_at=now))
        return
    _checked(connection, watch.id, copy)
    # A new watch's readers are asking for the first copy. A push of it would show that they were the first.
    is_first = not (before.checks or watch.attempts)
    if not is_first and edition.contents.entries != (before.edition and before.edition.contents.entries):
        news = event_log.Delivery(watch.id, outcome.body, edition.headers.get("content-type"), edition.url)
        event_log.append(connection, [news], now)


def after_watching(connection: Connection, watch: Lease, key: str, now: float) -> None:
    """Readers who are pinged ask for a copy, get none, and go to the publisher. New ones ask anyway."""
    if copy := find(connection, key):
        _checked(connection, watch.id, copy)
        if copy.failures and watch.attempts:
            event_log.append(connection, [event_log.Delivery(watch.id)], now)


def outdate(connection: Connection, sup_keys: Sequence[str], now: float) -> None:
    """Only the SUP address that a feed's own publisher names can do this to it."""
    named = _copies.c.sup.in_(sup_keys)
    stale = update(_copies).values(fresh_until=0, next_check=0, signals=_copies.c.signals + 1)
    if connection.execute(stale.where(named)).rowcount:
        watches = _leases.c.key.in_(select(_copies.c.key).where(named))
        connection.execute(update(_leases).where(watches).values(due_at=now))


def size(connection: Connection) -> int:
    return int(connection.scalar(select(func.sum(_copies.c.size))) or 0)


def surplus(connection: Connection, limit: int, now: float) -> list[str]:
    """Those that nobody has needed for days, and beyond `limit` bytes those fetched longest ago."""
    over, keys = size(connection) - limit, []
    oldest = select(_copies.c.key, _copies.c.size, _copies.c.checked_at).order_by(_copies.c.checked_at)
    old = _copies.c.checked_at < now - KEPT_SECONDS
    for key, freed, checked_at in connection.execute(oldest if over > 0 else oldest.where(old)):
        if over > 0 or checked_at < now - KEPT_SECONDS:
            keys.append(key)
            over -= freed
    return keys


def drop(connection: Connection, keys: Sequence[str]) -> None:
    connection.execute(delete(_copies).where(_copies.c.key.in_(keys)))


def _checked(connection: Connection, watch_id: int, copy: CachedFeed) -> None:
    connection.execute(
        update(_leases).where(_leases.c.id == watch_id).values(due_at=copy.next_check, attempts=1)
    )


def _copy(row: RowMapping) -> CachedFeed:
    values: dict[str, Any] = dict(row)
    if stored := values["edition"]:
        values["edition"] = stored_json.from_json(stored)
    return CachedFeed(**values)


def _row(copy: CachedFeed) -> dict[str, Any]:
    return asdict(copy) | {"edition": copy.edition and stored_json.to_json(copy.edition)}
