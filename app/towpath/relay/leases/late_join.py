"""A reader joins a lease that is already there, and must not be able to tell.

So it goes through what a first reader does, but for the request: it queues as the request would, stays
pending for as long as the lease's own answer took, and hears nothing until then.
"""

from collections.abc import Collection, Sequence

from sqlalchemy import Connection, bindparam, delete, func, insert, select, update

from towpath.relay.db import host_pauses, schema
from towpath.relay.events import event_log
from towpath.relay.leases.lease import AT_HUBS
from towpath.wire import SubscriptionKind, SubscriptionState

_joins, _leases, _wants = schema.joins, schema.leases, schema.wants
_KEYS = select(_joins.c.reader_id.label("reader"), _joins.c.lease_id.label("lease")).join(
    _leases, _leases.c.id == _joins.c.lease_id
)
_THAT_JOIN = (_joins.c.reader_id == bindparam("reader")) & (_joins.c.lease_id == bindparam("lease"))
_THAT_WANT = (_wants.c.reader_id == bindparam("reader")) & (_wants.c.lease_id == bindparam("lease"))
_END = _joins.c.started_at + _leases.c.took
# The end of a gap is told to the lease's readers, and would tell a newcomer of a push from before its time.
_SETTLED = (_leases.c.state != SubscriptionState.PENDING) & ~_leases.c.gap
_NEXT_END = _KEYS.with_only_columns(func.min(_END)).where(_SETTLED)
_ENDED = _KEYS.add_columns(_leases.c.kind).where(_SETTLED, bindparam("now") >= _END)


def add_wants(
    connection: Connection, reader_id: int, kinds: dict[int, SubscriptionKind], joined: Collection[int]
) -> None:
    """For the leases with these ids. The `joined` ones were there before."""
    now_seq = event_log.advance(connection)
    wants, joins = [], []
    for lease_id, kind in kinds.items():
        want = {"reader_id": reader_id, "lease_id": lease_id}
        waits = lease_id in joined and kind is not SubscriptionKind.COPY
        wants.append(
            want
            | {
                "since_seq": event_log.NOT_YET if waits or kind is SubscriptionKind.SUP else now_seq,
                "state_seq": event_log.NOT_YET if waits else 0,
                # Every new watcher asks for the copy, so it does not show whether the relay had one.
                "missed_seq": now_seq if kind is SubscriptionKind.COPY else 0,
            }
        )
        if waits:
            joins.append(want)
    connection.execute(insert(_wants), wants)
    if joins:
        connection.execute(insert(_joins), joins)


def queued(
    connection: Connection, now: float, hosts: Collection[str], sponsors: Collection[int]
) -> list[dict[str, int]]:
    """Those whose request could be made now, if those hosts and sponsors have no room."""
    # A hub that asks for a pause has refused its first reader at once.
    paused = _leases.c.host.in_(host_pauses.current(host_pauses.Role.HUB, now)) & (
        _leases.c.state != SubscriptionState.FAILED
    )
    query = _KEYS.where(
        _joins.c.started_at.is_(None),
        _leases.c.host.not_in(hosts),
        _joins.c.reader_id.not_in(sponsors),
        ~paused,
    )
    return [dict(row) for row in connection.execute(query).mappings()]


def start(connection: Connection, joins: Sequence[dict[str, int]], now: float) -> None:
    waiting = update(_joins).where(_THAT_JOIN, _joins.c.started_at.is_(None))
    connection.execute(waiting.values(started_at=now), joins)


def next_end(connection: Connection) -> float | None:
    moment: float | None = connection.scalar(_NEXT_END)
    return moment


def finish(connection: Connection, now: float) -> None:
    """Tell those who have waited long enough how their lease stands."""
    if rows := connection.execute(_ENDED, {"now": now}).all():
        seq = event_log.advance(connection)
        joins = [{"reader": reader, "lease": lease} for reader, lease, _kind in rows]
        since = [{"since": seq if kind in AT_HUBS else event_log.NOT_YET} for _reader, _lease, kind in rows]
        told = update(_wants).where(_THAT_WANT).values(state_seq=seq, since_seq=bindparam("since"))
        connection.execute(told, [join | each for join, each in zip(joins, since, strict=True)])
        connection.execute(delete(_joins).where(_THAT_JOIN), joins)


def begin_signals(connection: Connection, document_key: str) -> None:
    """A SUP document has been polled. Its new readers fetch their feeds, and get signals from here on.

    Whether a feed was in that poll would show when the one before it was made, and so for whom.
    """
    new = (
        _wants.c.lease_id.in_(select(_leases.c.id).where(_leases.c.source == document_key))
        & (_wants.c.since_seq == event_log.NOT_YET)
        & (_wants.c.state_seq < event_log.NOT_YET)
    )
    if connection.scalar(select(_wants.c.lease_id).where(new).limit(1)):
        seq = event_log.advance(connection)
        connection.execute(update(_wants).where(new).values(since_seq=seq, missed_seq=seq))
