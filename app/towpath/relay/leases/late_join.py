"""Hides from a subscribing client that its lease already existed.

An immediate "live" would reveal that another client follows the feed. So a late join imitates a first
subscription, without the request to the hub: it queues as that request would, stays pending for as long as
the hub took to answer, and gets no events until then.
"""

from collections.abc import Collection, Sequence

from sqlalchemy import Connection, bindparam, delete, func, insert, select, update

from towpath.relay.db import host_pauses, schema
from towpath.relay.events import event_log
from towpath.relay.leases.lease import AT_HUBS
from towpath.wire import SubscriptionKind, SubscriptionState

_joins, _leases, _subs = schema.joins, schema.leases, schema.subscriptions
_KEYS = select(_joins.c.reader_id.label("client"), _joins.c.lease_id.label("lease")).join(
    _leases, _leases.c.id == _joins.c.lease_id
)
_THAT_JOIN = (_joins.c.reader_id == bindparam("client")) & (_joins.c.lease_id == bindparam("lease"))
_THAT_SUB = (_subs.c.reader_id == bindparam("client")) & (_subs.c.lease_id == bindparam("lease"))
_END = _joins.c.started_at + _leases.c.took
# A join waits out a gap, whose closing Missed event would reveal a push from before the client subscribed.
_SETTLED = (_leases.c.state != SubscriptionState.PENDING) & ~_leases.c.gap
_NEXT_END = _KEYS.with_only_columns(func.min(_END)).where(_SETTLED)
_ENDED = _KEYS.add_columns(_leases.c.kind).where(_SETTLED, bindparam("now") >= _END)


def add_subscriptions(
    connection: Connection, client_id: int, kinds: dict[int, SubscriptionKind], joined: Collection[int]
) -> None:
    """Subscribe the client to the leases in `kinds`. Those in `joined` already existed."""
    now_seq = event_log.advance(connection)
    rows, joins = [], []
    for lease_id, kind in kinds.items():
        row = {"reader_id": client_id, "lease_id": lease_id}
        waits = lease_id in joined and kind is not SubscriptionKind.COPY
        since_seq = event_log.NOT_YET if waits or kind is SubscriptionKind.SUP else now_seq
        state_seq = event_log.NOT_YET if waits else 0
        # Every new watcher is told to request the feed, which hides whether it was cached.
        missed_seq = now_seq if kind is SubscriptionKind.COPY else 0
        rows.append(row | {"since_seq": since_seq, "state_seq": state_seq, "missed_seq": missed_seq})
        if waits:
            joins.append(row)
    connection.execute(insert(_subs), rows)
    if joins:
        connection.execute(insert(_joins), joins)


def queued(
    connection: Connection, now: float, hosts: Collection[str], sponsors: Collection[int]
) -> list[dict[str, int]]:
    """Return the joins that may start now, leaving out busy hosts and sponsors."""
    # A pause delays a join, unless this lease caused it: its first client was told of the failure at once.
    paused = _leases.c.host.in_(host_pauses.current(host_pauses.Role.HUB, now))
    delayed = paused & (_leases.c.state != SubscriptionState.FAILED)
    busy = _leases.c.host.in_(hosts) | _joins.c.reader_id.in_(sponsors)
    query = _KEYS.where(_joins.c.started_at.is_(None), ~busy, ~delayed)
    return [dict(row) for row in connection.execute(query).mappings()]


def start(connection: Connection, joins: Sequence[dict[str, int]], now: float) -> None:
    waiting = update(_joins).where(_THAT_JOIN, _joins.c.started_at.is_(None))
    connection.execute(waiting.values(started_at=now), joins)


def next_end(connection: Connection) -> float | None:
    moment: float | None = connection.scalar(_NEXT_END)
    return moment


def finish(connection: Connection, now: float) -> None:
    """End the joins that have waited long enough, and send their clients the lease's status."""
    if rows := connection.execute(_ENDED, {"now": now}).all():
        seq = event_log.advance(connection)
        joins = [{"client": client, "lease": lease} for client, lease, _kind in rows]
        since = [{"since": seq if kind in AT_HUBS else event_log.NOT_YET} for _client, _lease, kind in rows]
        told = update(_subs).where(_THAT_SUB).values(state_seq=seq, since_seq=bindparam("since"))
        connection.execute(told, [join | each for join, each in zip(joins, since, strict=True)])
        connection.execute(delete(_joins).where(_THAT_JOIN), joins)


def begin_pings(connection: Connection, document_key: str) -> None:
    """After a poll of a SUP document, tell its new clients to fetch their feeds, and start their pings.

    A ping from this poll would reveal when the previous one was made for another client.
    """
    new = (
        _subs.c.lease_id.in_(select(_leases.c.id).where(_leases.c.source == document_key))
        & (_subs.c.since_seq == event_log.NOT_YET)
        & (_subs.c.state_seq < event_log.NOT_YET)
    )
    if connection.scalar(select(_subs.c.lease_id).where(new).limit(1)):
        seq = event_log.advance(connection)
        connection.execute(update(_subs).where(new).values(since_seq=seq, missed_seq=seq))
