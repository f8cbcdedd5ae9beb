"""The stored leases, and which readers want them. One lease serves every reader of a hub and topic."""

import secrets
from collections.abc import Callable, Collection, Sequence
from dataclasses import fields
from gettext import gettext as _
from typing import Any
from urllib.parse import urlsplit

from sqlalchemy import (
    ColumnElement,
    Connection,
    RowMapping,
    bindparam,
    delete,
    exists,
    func,
    insert,
    select,
    update,
)

from towpath import wire
from towpath.net.rate_limits import host_of
from towpath.relay.db import host_pauses, schema
from towpath.relay.events import event_log
from towpath.relay.leases import late_join
from towpath.relay.leases.lease import AT_HUBS, NEVER, Lease
from towpath.relay.limits import ADDRESS_CHARACTERS
from towpath.wire import Subscription, SubscriptionKind, SubscriptionState, SubscriptionStatus

_leases, _wants = schema.leases, schema.wants
_COLUMNS = [each.name for each in fields(Lease) if each.name != "subscription"]
_KEYS_PER_QUERY = 500
_BY_CALLBACK = select(_leases).where(_leases.c.callback.in_(bindparam("callbacks")))
_AFRESH = {
    "wanted": True,
    "state": SubscriptionState.PENDING,
    "reason": None,
    "awaiting": False,
    "attempts": 0,
    "expires_at": 0,
    "gap": False,
    "state_seq": 0,
}

Step = Callable[[Lease], Lease | None]


def key_of(subscription: Subscription) -> str:
    return wire.fingerprint([subscription])


def sup_document(address: str) -> Subscription:
    """The relay's own lease, which no reader wants, for polling the document of a SUP address."""
    return Subscription(SubscriptionKind.SUP, address.partition("#")[0], "")


def register(
    connection: Connection,
    reader_id: int,
    wanted: Sequence[Subscription],
    quota: int,
    now: float,
    copies: bool = False,
) -> list[SubscriptionStatus]:
    """Make `wanted` the reader's whole set. Returns a standing for each entry, in order."""
    reader = schema.readers.c.id == reader_id
    registering = update(schema.readers).where(reader, ~schema.readers.c.revoked)
    if not connection.execute(registering.values(registered=wire.fingerprint(wanted))).rowcount:
        return []  # revoked since its token was checked
    held = _held(connection, reader_id)
    refused = {each: fault for each in wanted if (fault := _unsound(each, copies))}
    # What is held comes first, so that going over the quota never costs a working subscription.
    sound = sorted(dict.fromkeys(each for each in wanted if each not in refused), key=lambda s: s not in held)
    over = _("This relay allows each reader {quota} subscriptions.").format(quota=quota)
    refused |= dict.fromkeys(sound[quota:], over)
    _release(connection, reader_id, [held[each]["id"] for each in held.keys() - set(sound[:quota])], now)
    _take(connection, reader_id, [each for each in sound[:quota] if each not in held], now)
    held = _held(connection, reader_id)
    return [
        SubscriptionStatus(each, SubscriptionState.FAILED, refused[each])
        if each in refused
        else _standing(held[each])
        for each in wanted
    ]


def find(connection: Connection, callbacks: list[str]) -> list[Lease | None]:
    rows = connection.execute(_BY_CALLBACK, {"callbacks": callbacks}).mappings().all()
    found = {row["callback"]: _lease(row) for row in rows}
    return [found.get(callback) for callback in callbacks]


def change(connection: Connection, callback: str, step: Step) -> Lease | None:
    """Apply `step` to the lease as it stands now. A step that gives None deletes it."""
    [old] = find(connection, [callback])
    new = step(old) if old else None
    if old is None or new == old:
        return old
    if new is None:
        connection.execute(delete(_leases).where(_leases.c.id == old.id))
        return None
    news = {}
    if (new.state, new.reason) != (old.state, old.reason):
        news["state_seq"] = event_log.advance(connection)
    if new.gap != old.gap:  # told at both ends, since more may have been lost in between
        news["missed_seq"] = event_log.advance(connection)
    changes = {name: getattr(new, name) for name in _COLUMNS if getattr(new, name) != getattr(old, name)}
    connection.execute(update(_leases).where(_leases.c.id == old.id).values(changes | news))
    return new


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
        _leases.c.host.not_in(host_pauses.current(host_pauses.Role.HUB, now)),
        _leases.c.sponsor.not_in(sponsors),
    )
    return [_lease(row) for row in connection.execute(query.order_by(_leases.c.due_at).limit(16)).mappings()]


def renew_all(connection: Connection, now: float) -> None:
    """Hubs drop a subscriber whose callback fails, and do not say so."""
    at_hubs = update(_leases).where(_leases.c.wanted, _leases.c.kind.in_(AT_HUBS))
    connection.execute(at_hubs.values(due_at=now, awaiting=False))


def counts(connection: Connection) -> dict[SubscriptionState, int]:
    query = select(_leases.c.state, func.count()).where(_leases.c.wanted).group_by(_leases.c.state)
    return dict.fromkeys(SubscriptionState, 0) | {
        SubscriptionState(state): count for state, count in connection.execute(query)
    }


def _lease(row: RowMapping) -> Lease:
    values: dict[str, Any] = {name: row[name] for name in _COLUMNS} | {
        "state": SubscriptionState(row["state"])
    }
    return Lease(subscription=event_log.subscription_of(row), **values)


def _unsound(subscription: Subscription, copies: bool) -> str | None:
    if subscription.kind is SubscriptionKind.COPY and not copies:
        return _("This relay does not share copies.")
    if subscription.kind is SubscriptionKind.COPY and subscription.hub != subscription.topic:
        return _("For a copy, both hub and topic are the feed’s address.")
    if subscription.kind is SubscriptionKind.SUP and not subscription.hub.partition("#")[2]:
        return _("A SUP address ends with # and the feed’s token.")
    return fault_in(subscription.hub) or fault_in(subscription.topic)


def fault_in(address: str) -> str | None:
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
    held = select(_leases, (_wants.c.state_seq == event_log.NOT_YET).label("joining")).join(_wants)
    rows = connection.execute(held.where(_wants.c.reader_id == reader_id))
    return {event_log.subscription_of(row): row for row in rows.mappings()}


def _standing(row: RowMapping) -> SubscriptionStatus:
    return (
        SubscriptionStatus(event_log.subscription_of(row), SubscriptionState.PENDING)
        if row["joining"]
        else event_log.standing_of(row)
    )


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
    for start in range(0, len(subscriptions), _KEYS_PER_QUERY):
        batch = {key_of(each): each for each in subscriptions[start : start + _KEYS_PER_QUERY]}
        among = _leases.c.key.in_(batch)
        documents = [sup_document(each.hub) for each in batch.values() if each.kind is SubscriptionKind.SUP]
        known = _add_missing(connection, batch | {key_of(each): each for each in documents}, reader_id, now)
        if documents:
            _stand_with_documents(connection, among)
        taken = select(_leases.c.id, _leases.c.key, _leases.c.source, _leases.c.wanted).where(among)
        rows = connection.execute(taken).all()
        # The hub may already have been told that we are leaving, so these start again.
        again = {"sponsor": reader_id, "due_at": now} | _AFRESH
        connection.execute(update(_leases).where(among, ~_leases.c.wanted).values(again))
        joined = {row.id for row in rows if row.wanted and (row.source or row.key) in known}
        late_join.add_wants(connection, reader_id, {row.id: batch[row.key].kind for row in rows}, joined)


def _add_missing(
    connection: Connection, by_key: dict[str, Subscription], reader_id: int, now: float
) -> set[str]:
    """Returns the keys of the others."""
    known = set(connection.scalars(select(_leases.c.key).where(_leases.c.key.in_(by_key))))
    if new := [_new_row(key, each, reader_id, now) for key, each in by_key.items() if key not in known]:
        connection.execute(insert(_leases), new)
    return known


def _stand_with_documents(connection: Connection, among: ColumnElement[bool]) -> None:
    documents = _leases.alias()
    same = {
        name: select(documents.c[name]).where(documents.c.key == _leases.c.source).scalar_subquery()
        for name in ("state", "reason", "took")
    }
    connection.execute(update(_leases).where(among, _leases.c.kind == SubscriptionKind.SUP).values(same))


def _new_row(key: str, subscription: Subscription, reader_id: int, now: float) -> dict[str, object]:
    under_sup = subscription.kind is SubscriptionKind.SUP and subscription.topic
    return {
        "key": key,
        "kind": subscription.kind,
        "hub": subscription.hub,
        "topic": subscription.topic,
        "host": host_of(subscription.hub),
        "sponsor": reader_id,
        "callback": secrets.token_hex(20),
        "secret": secrets.token_hex(32),
        "due_at": NEVER if under_sup else now,
        "wanted": bool(subscription.topic),
        # A watch is always live, so that its state says nothing of who else has one.
        "state": SubscriptionState.LIVE
        if subscription.kind is SubscriptionKind.COPY
        else SubscriptionState.PENDING,
        "source": key_of(sup_document(subscription.hub)) if under_sup else None,
    }
