"""Stores leases and clients' subscriptions to them. One lease serves every client of a hub and topic."""

import secrets
from collections.abc import Callable, Collection, Sequence
from typing import Any
from urllib.parse import urlsplit

from sqlalchemy import Connection, RowMapping, bindparam, delete, exists, func, insert, select, update

from towpath import wire
from towpath.model.translation import _
from towpath.net.rate_limits import host_of
from towpath.relay.db import host_pauses, schema
from towpath.relay.events import event_log
from towpath.relay.leases import late_join
from towpath.relay.leases.lease import AT_HUBS, NEVER, Lease
from towpath.relay.limits import URL_CHARACTERS
from towpath.wire import Subscription, SubscriptionKind, SubscriptionState, SubscriptionStatus

_leases, _subs = schema.leases, schema.subscriptions
# Released column names that Lease's fields share. To rename a field, map it in `_lease` and `change`.
_COLUMNS = (
    *("id", "host", "sponsor", "callback", "secret", "due_at", "wanted", "state", "reason"),
    *("takes_unsigned", "asked_at", "awaiting", "attempts", "expires_at", "took", "gap"),
)
_KEYS_PER_QUERY = 500
_BY_CALLBACK = select(_leases).where(_leases.c.callback.in_(bindparam("callbacks")))
_RESET = {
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


def sup_document(url: str) -> Subscription:
    """Return the subscription under which the relay itself polls a SUP URL's document."""
    return Subscription(SubscriptionKind.SUP, url.partition("#")[0], "")


def register(
    connection: Connection,
    client_id: int,
    wanted: Sequence[Subscription],
    quota: int,
    now: float,
    allow_watches: bool = False,
) -> list[SubscriptionStatus]:
    """Replace the client's subscriptions with `wanted`. Returns a status for each, in order."""
    client = schema.clients.c.id == client_id
    registering = update(schema.clients).where(client, ~schema.clients.c.revoked)
    if not connection.execute(registering.values(registered=wire.fingerprint(wanted))).rowcount:
        return []  # revoked since its token was checked
    held = _held(connection, client_id)
    refused = {each: error for each in wanted if (error := _subscription_error(each, allow_watches))}
    # Existing subscriptions come first, so that going over the quota never ends a working one.
    valid = sorted(dict.fromkeys(each for each in wanted if each not in refused), key=lambda s: s not in held)
    over = _("This relay allows each reader {quota} subscriptions.").format(quota=quota)
    refused |= dict.fromkeys(valid[quota:], over)
    _unsubscribe(connection, client_id, [held[each]["id"] for each in held.keys() - set(valid[:quota])], now)
    _subscribe(connection, client_id, [each for each in valid[:quota] if each not in held], now)
    held = _held(connection, client_id)
    return [
        SubscriptionStatus(each, SubscriptionState.FAILED, refused[each])
        if each in refused
        else _status(held[each])
        for each in wanted
    ]


def find(connection: Connection, callbacks: list[str]) -> list[Lease | None]:
    rows = connection.execute(_BY_CALLBACK, {"callbacks": callbacks}).mappings().all()
    found = {row["callback"]: _lease(row) for row in rows}
    return [found.get(callback) for callback in callbacks]


def change(connection: Connection, callback: str, step: Step) -> Lease | None:
    """Apply `step` to the stored lease, and record events for its clients. A result of None deletes it."""
    [old] = find(connection, [callback])
    new = step(old) if old else None
    if old is None or new == old:
        return old
    if new is None:
        connection.execute(delete(_leases).where(_leases.c.id == old.id))
        return None
    positions = {}
    if (new.state, new.reason) != (old.state, old.reason):
        positions["state_seq"] = event_log.advance(connection)
    if new.gap != old.gap:  # reported at both ends of a gap, since more may be lost in between
        positions["missed_seq"] = event_log.advance(connection)
    changes = {name: getattr(new, name) for name in _COLUMNS if getattr(new, name) != getattr(old, name)}
    connection.execute(update(_leases).where(_leases.c.id == old.id).values(changes | positions))
    return new


def due(
    connection: Connection,
    now: float,
    ids: Collection[int],
    hosts: Collection[str],
    sponsors: Collection[int],
) -> list[Lease]:
    """Return a batch of due leases, longest overdue first, leaving out those ids, hosts and sponsors."""
    query = select(_leases).where(
        _leases.c.due_at <= now,
        _leases.c.id.not_in(ids),
        _leases.c.host.not_in(hosts),
        _leases.c.host.not_in(host_pauses.current(host_pauses.Role.HUB, now)),
        _leases.c.sponsor.not_in(sponsors),
    )
    return [_lease(row) for row in connection.execute(query.order_by(_leases.c.due_at).limit(16)).mappings()]


def renew_all(connection: Connection, now: float) -> None:
    """Make every hub's lease due: hubs silently drop a subscriber whose callback has failed."""
    at_hubs = update(_leases).where(_leases.c.wanted, _leases.c.kind.in_(AT_HUBS))
    connection.execute(at_hubs.values(due_at=now, awaiting=False))


def counts(connection: Connection) -> dict[SubscriptionState, int]:
    query = select(_leases.c.state, func.count()).where(_leases.c.wanted).group_by(_leases.c.state)
    return dict.fromkeys(SubscriptionState, 0) | {
        SubscriptionState(state): count for state, count in connection.execute(query)
    }


def _lease(row: RowMapping) -> Lease:
    values: dict[str, Any] = {name: row[name] for name in _COLUMNS}
    values["state"] = SubscriptionState(row["state"])
    return Lease(subscription=event_log.subscription_of(row), **values)


def _subscription_error(subscription: Subscription, allow_watches: bool) -> str | None:
    if subscription.kind is SubscriptionKind.COPY and not allow_watches:
        return _("This relay does not share copies.")
    if subscription.kind is SubscriptionKind.COPY and subscription.hub != subscription.topic:
        return _("For a copy, both hub and topic are the feed’s address.")
    if subscription.kind is SubscriptionKind.SUP and not subscription.hub.partition("#")[2]:
        return _("A SUP address ends with # and the feed’s token.")
    return url_error(subscription.hub) or url_error(subscription.topic)


def url_error(url: str) -> str | None:
    if len(url) > URL_CHARACTERS:
        return _("The address is longer than {limit} characters.").format(limit=URL_CHARACTERS)
    try:
        parts = urlsplit(url)
        if "@" in parts.netloc:
            return _("A relay does not take addresses that hold a password.")
        if url.isprintable() and parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return None
    except ValueError:
        pass
    return _("That is not an http or https address.")


def _held(connection: Connection, client_id: int) -> dict[Subscription, RowMapping]:
    held = select(_leases, (_subs.c.state_seq == event_log.NOT_YET).label("joining")).join(_subs)
    rows = connection.execute(held.where(_subs.c.reader_id == client_id))
    return {event_log.subscription_of(row): row for row in rows.mappings()}


def _status(row: RowMapping) -> SubscriptionStatus:
    status = event_log.status_of(row)
    return SubscriptionStatus(status.subscription, SubscriptionState.PENDING) if row["joining"] else status


def _unsubscribe(connection: Connection, client_id: int, lease_ids: Sequence[int], now: float) -> None:
    if not lease_ids:
        return
    each = [{"lease": lease_id} for lease_id in lease_ids]
    connection.execute(
        delete(_subs).where(_subs.c.reader_id == client_id, _subs.c.lease_id == bindparam("lease")),
        each,
    )
    unused = (_leases.c.id == bindparam("lease")) & ~exists().where(_subs.c.lease_id == _leases.c.id)
    connection.execute(delete(_leases).where(unused, _leases.c.asked_at.is_(None)), each)
    connection.execute(update(_leases).where(unused).values(wanted=False, awaiting=False, due_at=now), each)


def _subscribe(
    connection: Connection, client_id: int, subscriptions: Sequence[Subscription], now: float
) -> None:
    for start in range(0, len(subscriptions), _KEYS_PER_QUERY):
        batch = {key_of(each): each for each in subscriptions[start : start + _KEYS_PER_QUERY]}
        among = _leases.c.key.in_(batch)
        documents = [sup_document(each.hub) for each in batch.values() if each.kind is SubscriptionKind.SUP]
        known = _add_missing(connection, batch | {key_of(each): each for each in documents}, client_id, now)
        if documents:
            _copy_document_status(connection, batch)
        taken = select(_leases.c.id, _leases.c.key, _leases.c.source, _leases.c.wanted).where(among)
        rows = connection.execute(taken).all()
        # The hub may already have been sent an unsubscription, so these start as new leases.
        again = {"sponsor": client_id, "due_at": now} | _RESET
        connection.execute(update(_leases).where(among, ~_leases.c.wanted).values(again))
        joined = {row.id for row in rows if row.wanted and (row.source or row.key) in known}
        late_join.add_subscriptions(
            connection, client_id, {row.id: batch[row.key].kind for row in rows}, joined
        )


def _add_missing(
    connection: Connection, by_key: dict[str, Subscription], client_id: int, now: float
) -> set[str]:
    """Insert the leases that do not exist yet. Returns the keys of those that did."""
    known = set(connection.scalars(select(_leases.c.key).where(_leases.c.key.in_(by_key))))
    if new := [_new_row(key, each, client_id, now) for key, each in by_key.items() if key not in known]:
        connection.execute(insert(_leases), new)
    return known


def _copy_document_status(connection: Connection, keys: Collection[str]) -> None:
    """Give the leases of feeds under SUP the status of their document's lease."""
    documents = _leases.alias()
    same = {
        name: select(documents.c[name]).where(documents.c.key == _leases.c.source).scalar_subquery()
        for name in ("state", "reason", "took")
    }
    feeds = update(_leases).where(_leases.c.key.in_(keys), _leases.c.kind == SubscriptionKind.SUP)
    connection.execute(feeds.values(same))


def _new_row(key: str, subscription: Subscription, client_id: int, now: float) -> dict[str, object]:
    is_watch = subscription.kind is SubscriptionKind.COPY
    under_sup = subscription.kind is SubscriptionKind.SUP and subscription.topic
    return {
        "key": key,
        "kind": subscription.kind,
        "hub": subscription.hub,
        "topic": subscription.topic,
        "host": host_of(subscription.hub),
        "sponsor": client_id,
        "callback": secrets.token_hex(20),
        "secret": secrets.token_hex(32),
        "due_at": NEVER if under_sup else now,
        "wanted": bool(subscription.topic),
        # A watch is always live, so that its state does not reveal another client's watch.
        "state": SubscriptionState.LIVE if is_watch else SubscriptionState.PENDING,
        "source": key_of(sup_document(subscription.hub)) if under_sup else None,
    }
