"""The stored leases, and which readers want them. One lease serves every reader of a hub and topic."""

import secrets
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, fields
from gettext import gettext as _
from typing import Any
from urllib.parse import urlsplit

from sqlalchemy import Connection, RowMapping, bindparam, delete, exists, func, insert, select, update

from towpath import wire
from towpath.net.manners import host_of
from towpath.relay import log, schema
from towpath.relay.lease import Lease
from towpath.relay.limits import ADDRESS_CHARACTERS
from towpath.wire import Standing, State, Subscription

_leases, _wants = schema.leases, schema.wants
_COLUMNS = [each.name for each in fields(Lease) if each.name != "subscription"]
_KEYS_PER_QUERY = 500

Step = Callable[[Lease], Lease | None]


@dataclass(frozen=True, slots=True)
class Changed:
    lease: Lease | None
    audience: Sequence[int] = ()  # the readers who have news


def register(
    connection: Connection, reader_id: int, wanted: Sequence[Subscription], quota: int, now: float
) -> list[Standing]:
    """Make `wanted` the reader's whole set. Returns a standing for each entry, in order."""
    reader = schema.readers.c.id == reader_id
    registering = update(schema.readers).where(reader, ~schema.readers.c.revoked)
    if not connection.execute(registering.values(registered=wire.fingerprint(wanted))).rowcount:
        return []  # revoked since its token was checked
    held = _held(connection, reader_id)
    refused = {each: fault for each in wanted if (fault := _fault(each.hub) or _fault(each.topic))}
    # What is held comes first, so that going over the quota never costs a working subscription.
    sound = sorted(dict.fromkeys(each for each in wanted if each not in refused), key=lambda s: s not in held)
    over = _("This relay allows each reader {quota} subscriptions.").format(quota=quota)
    refused |= dict.fromkeys(sound[quota:], over)
    _release(connection, reader_id, [held[each]["id"] for each in held.keys() - set(sound[:quota])], now)
    _take(connection, reader_id, [each for each in sound[:quota] if each not in held], now)
    held = _held(connection, reader_id)
    return [
        Standing(each, State.FAILED, refused[each]) if each in refused else log.standing_of(held[each])
        for each in wanted
    ]


def find(connection: Connection, callback: str) -> Lease | None:
    row = connection.execute(select(_leases).where(_leases.c.callback == callback)).mappings().first()
    return _lease(row) if row else None


def change(connection: Connection, callback: str, step: Step) -> Changed:
    """Apply `step` to the lease as it stands now. A step that gives None deletes it."""
    old = find(connection, callback)
    new = step(old) if old else None
    if old is None or new == old:
        return Changed(old)
    if new is None:
        connection.execute(delete(_leases).where(_leases.c.id == old.id))
        return Changed(None)
    news = {}
    if (new.state, new.reason) != (old.state, old.reason):
        news["state_seq"] = log.advance(connection)
    if new.gap != old.gap:  # told at both ends, since more may have been lost in between
        news["missed_seq"] = log.advance(connection)
    changes = {name: getattr(new, name) for name in _COLUMNS if getattr(new, name) != getattr(old, name)}
    connection.execute(update(_leases).where(_leases.c.id == old.id).values(changes | news))
    return Changed(new, log.audience(connection, old.id) if news else ())


def due(
    connection: Connection,
    now: float,
    ids: Collection[int],
    hosts: Collection[str],
    sponsors: Collection[int],
) -> list[Lease]:
    """Some of the leases that are due, longest overdue first, but for those ids, hosts and sponsors."""
    query = select(_leases).where(
        _leases.c.due_at <= now,
        _leases.c.id.not_in(ids),
        _leases.c.host.not_in(hosts),
        _leases.c.sponsor.not_in(sponsors),
    )
    return [_lease(row) for row in connection.execute(query.order_by(_leases.c.due_at).limit(16)).mappings()]


def renew_all(connection: Connection, now: float) -> None:
    """Hubs drop a subscriber whose callback fails, and do not say so."""
    connection.execute(update(_leases).where(_leases.c.wanted).values(due_at=now, awaiting=False))


def counts(connection: Connection) -> dict[State, int]:
    query = select(_leases.c.state, func.count()).where(_leases.c.wanted).group_by(_leases.c.state)
    return dict.fromkeys(State, 0) | {State(state): count for state, count in connection.execute(query)}


def _lease(row: RowMapping) -> Lease:
    values: dict[str, Any] = {name: row[name] for name in _COLUMNS} | {"state": State(row["state"])}
    return Lease(subscription=log.subscription_of(row), **values)


def _fault(address: str) -> str | None:
    if len(address) > ADDRESS_CHARACTERS:
        return _("The address is longer than {limit} characters.").format(limit=ADDRESS_CHARACTERS)
    try:
        parts = urlsplit(address)
        if "@" in parts.netloc:
            return _("A relay does not take addresses that hold a password.")
        if address.isprintable() and parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return None
    except ValueError:
        pass
    return _("That is not an http or https address.")


def _held(connection: Connection, reader_id: int) -> dict[Subscription, RowMapping]:
    rows = connection.execute(select(_leases).join(_wants).where(_wants.c.reader_id == reader_id))
    return {log.subscription_of(row): row for row in rows.mappings()}


def _release(connection: Connection, reader_id: int, lease_ids: Sequence[int], now: float) -> None:
    if not lease_ids:
        return
    each = [{"lease": lease_id} for lease_id in lease_ids]
    connection.execute(
        delete(_wants).where(_wants.c.reader_id == reader_id, _wants.c.lease_id == bindparam("lease")), each
    )
    deserted = (_leases.c.id == bindparam("lease")) & ~exists().where(_wants.c.lease_id == _leases.c.id)
    connection.execute(delete(_leases).where(deserted, _leases.c.asked_at.is_(None)), each)
    connection.execute(update(_leases).where(deserted).values(wanted=False, awaiting=False, due_at=now), each)


def _take(connection: Connection, reader_id: int, subscriptions: Sequence[Subscription], now: float) -> None:
    since = log.head(connection)
    for start in range(0, len(subscriptions), _KEYS_PER_QUERY):
        batch = {wire.fingerprint([each]): each for each in subscriptions[start : start + _KEYS_PER_QUERY]}
        among = _leases.c.key.in_(batch)
        known = set(connection.scalars(select(_leases.c.key).where(among)))
        if new := [_new_row(key, each, reader_id, now) for key, each in batch.items() if key not in known]:
            connection.execute(insert(_leases), new)
        # The hub may already have been told that we are leaving, so these start again.
        connection.execute(
            update(_leases)
            .where(among, ~_leases.c.wanted)
            .values(wanted=True, state=State.PENDING, reason=None, awaiting=False, expires_at=0, due_at=now)
        )
        ids = connection.scalars(select(_leases.c.id).where(among)).all()
        connection.execute(
            insert(_wants), [{"reader_id": reader_id, "lease_id": each, "since_seq": since} for each in ids]
        )


def _new_row(key: str, subscription: Subscription, reader_id: int, now: float) -> dict[str, object]:
    return {
        "key": key,
        "kind": subscription.kind,
        "hub": subscription.hub,
        "topic": subscription.topic,
        "host": host_of(subscription.hub),
        "sponsor": reader_id,
        "callback": secrets.token_hex(20),
        "secret": secrets.token_hex(32),
        "due_at": now,
    }
