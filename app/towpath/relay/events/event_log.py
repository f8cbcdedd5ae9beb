"""The durable event log. A push is stored once, and each client reads its own events by position."""

import hashlib
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime

from sqlalchemy import Connection, RowMapping, bindparam, exists, insert, or_, select, union, update

from towpath import wire
from towpath.relay.db import schema
from towpath.relay.events import cursors
from towpath.relay.events.cursors import Cursor

PAGE_EVENTS = 200
PAGE_BYTES = 512 * 1024  # or one push, if that is larger
ROW_BYTES = 256  # what a row costs beyond its body
NOT_YET = 2**62  # a position that is never reached
_MISSED_AT_ONCE = 200  # subscriptions in one event; more could exceed the size limit

_log, _leases, _subs = schema.log, schema.leases, schema.subscriptions


@dataclass(frozen=True, slots=True)
class Delivery:
    """A push to append to the log, or a ping if it has no body."""

    lease_id: int
    body: bytes = field(default=b"", repr=False)
    content_type: str | None = None
    base: str | None = None  # where the relay itself fetched the body


@dataclass(frozen=True, slots=True)
class EventBatch:
    """One page of one client's events."""

    events: list[wire.Event]
    end: Cursor  # the position of the last event
    more: bool
    ends_with_a_delivery: bool = False  # the last event's own cursor is `end`


@dataclass(frozen=True, slots=True)
class EncodedEvent:
    seq: int
    data: bytes = field(repr=False)  # one event, encoded


@dataclass(frozen=True, slots=True)
class Broadcast:
    """One page of the events of all listening clients."""

    end: Cursor
    events: Sequence[tuple[EncodedEvent, list[int]]] = ()  # each with the ids of its clients
    notified: Sequence[int] = ()  # clients with a state change or a missed push, which only `read` returns
    more: bool = False


# Built once: building a statement costs more than running it.
_AFTER, _END = bindparam("after", type_=_log.c.seq.type), bindparam("end", type_=_log.c.seq.type)
_MINE = _subs.c.reader_id == bindparam("client")
_IN_RANGE = (_log.c.seq > _AFTER) & (_log.c.seq <= _END)
_VISIBLE = (_subs.c.lease_id == _log.c.lease_id) & (_subs.c.since_seq < _log.c.seq)
_ALREADY_SENT = _subs.c.since_seq < _log.c.repeats
_LEASE_NOTICES, _SUBSCRIPTION_NOTICES = (
    [(seq > _AFTER) & (seq <= _END) for seq in (table.c.state_seq, table.c.missed_seq)]
    for table in (_leases, _subs)
)
_NAMES = (_leases.c.kind, _leases.c.hub, _leases.c.topic)
_ADVANCE = update(schema.relay).values(head=schema.relay.c.head + bindparam("count"))
_ADVANCE_TO = _ADVANCE.returning(schema.relay.c.head)
_WANTED = select(_leases.c.id).where(
    _leases.c.id.in_(bindparam("ids")), exists().where(_subs.c.lease_id == _leases.c.id)
)
_REPEATED = select(_log.c.digest).where(_log.c.digest.in_(bindparam("digests")))
_NEWEST_BODY = (
    select(_log.c.digest, _log.c.seq)
    .where(_log.c.lease_id == bindparam("lease"), _log.c.digest.is_not(None))
    .order_by(_log.c.seq.desc())
    .limit(1)
)
_APPEND = insert(_log)
_SIZES = select(_log.c.seq, _log.c.size).where(_IN_RANGE).limit(bindparam("most"))
_ALL_SIZES = _SIZES.order_by(_log.c.seq)
# "+ 0" keeps the client's subscriptions as the outer loop, so the cost does not grow with other clients.
_MY_SIZES = _SIZES.add_columns(_ALREADY_SENT).join(_subs, _VISIBLE).where(_MINE).order_by(_log.c.seq + 0)
_MY_NOTICES = (
    select(*_NAMES, _leases.c.state, _leases.c.reason, _leases.c.state_seq, _leases.c.missed_seq)
    .add_columns(_subs.c.since_seq, _subs.c.state_seq.label("told"), _subs.c.missed_seq.label("begun"))
    .join_from(_subs, _leases)
    .where(_MINE, or_(*_LEASE_NOTICES, *_SUBSCRIPTION_NOTICES))
    .order_by(_subs.c.lease_id)
)
_AUDIENCES = select(_log.c.seq, _ALREADY_SENT, _subs.c.reader_id).join(_subs, _VISIBLE).where(_IN_RANGE)
_NOTIFIED = union(
    select(_subs.c.reader_id).where(
        _subs.c.lease_id.in_(union(*(select(_leases.c.id).where(notice) for notice in _LEASE_NOTICES)))
    ),
    *(select(_subs.c.reader_id).where(notice) for notice in _SUBSCRIPTION_NOTICES),
)
_EVENTS = select(_log, *_NAMES).join(_leases).where(_log.c.seq.in_(bindparam("seqs")))


def head(connection: Connection) -> int:
    seq: int = connection.execute(select(schema.relay.c.head)).scalar_one()
    return seq


def advance(connection: Connection, count: int = 1) -> int:
    """Take the next `count` positions. Returns the last."""
    seq: int = connection.execute(_ADVANCE_TO, {"count": count}).scalar_one()
    return seq


def append(connection: Connection, deliveries: Sequence[Delivery], now: float) -> list[bool]:
    """Append the deliveries whose leases have subscribers. Returns whether each was stored."""
    wanted = set(connection.scalars(_WANTED, {"ids": [each.lease_id for each in deliveries]}))
    accepted = [(each, _digest(each)) for each in deliveries if each.lease_id in wanted]
    if accepted:
        # A signature never expires, so a replayed body could undo an edit. Repeats become pings and are not
        # dropped, because a hub may send the same body for each real change.
        seen = set(connection.scalars(_REPEATED, {"digests": [digest for _each, digest in accepted]}))
        rows, touched = [], set()
        first_seq = advance(connection, len(accepted)) - len(accepted) + 1
        for seq, (each, digest) in enumerate(accepted, first_seq):
            body, repeats = each.body, 0
            if body and not each.base and digest in seen:
                # Repeating the newest body undoes nothing. A client that subscribed since gets it whole,
                # since a ping would reveal that another client was subscribed earlier.
                newest = connection.execute(_NEWEST_BODY, {"lease": each.lease_id}).first()
                repeats = (
                    newest.seq if newest and newest.digest == digest and each.lease_id not in touched else 0
                )
                body = body if repeats else b""
            seen.add(digest)
            touched.add(each.lease_id)
            rows.append(
                {
                    "seq": seq,
                    "lease_id": each.lease_id,
                    "received_at": now,
                    "size": ROW_BYTES + len(body),
                    "digest": digest if body else None,
                    "repeats": repeats,
                    "content_type": each.content_type,
                    "base": each.base,
                    "body": body or None,
                }
            )
        connection.execute(_APPEND, rows)
    return [each.lease_id in wanted for each in deliveries]


def read(connection: Connection, client_id: int, after: Cursor) -> EventBatch | None:
    """Return the client's next page, or None if a new run has begun and the client has to resume."""
    latest = cursors.latest(connection)
    if latest.tag != after.tag:
        return None
    if latest == after:
        return EventBatch([], after, more=False)
    span = {"client": client_id, "after": after.seq, "end": latest.seq, "most": PAGE_EVENTS + 1}
    mine = connection.execute(_MY_SIZES, span).all()
    seqs, end = _page(mine, latest.seq)
    rows = connection.execute(_MY_NOTICES, span | {"end": end}).mappings().all()
    events, last = _notices(rows, after, end)
    stored = _stored(connection, seqs)
    events += [_event(stored[seq], after, already_sent) for seq, _size, already_sent in mine[: len(seqs)]]
    last = max([last, *seqs])
    return EventBatch(events, after.at(last), end < latest.seq, last in seqs)


def read_broadcast(connection: Connection, after: Cursor, listening: Container[int]) -> Broadcast:
    """Return the next page for all listening clients. If a new run has begun, return only its end."""
    latest = cursors.latest(connection)
    if latest.tag != after.tag or latest.seq <= after.seq:
        return Broadcast(latest)
    span = {"after": after.seq, "end": latest.seq, "most": PAGE_EVENTS + 1}
    span["end"] = end = _page(connection.execute(_ALL_SIZES, span).all(), latest.seq)[1]
    audiences: dict[tuple[int, bool], list[int]] = {}
    for seq, already_sent, client_id in connection.execute(_AUDIENCES, span).all():
        if client_id in listening:
            audiences.setdefault((seq, already_sent), []).append(client_id)
    stored = _stored(connection, [seq for seq, _already_sent in audiences])
    events = [
        (EncodedEvent(seq, wire.encode_event(_event(stored[seq], after, already_sent))), client_ids)
        for (seq, already_sent), client_ids in sorted(audiences.items())
    ]
    return Broadcast(after.at(end), events, connection.scalars(_NOTIFIED, span).all(), end < latest.seq)


def subscription_of(row: RowMapping) -> wire.Subscription:
    return wire.Subscription(wire.SubscriptionKind(row["kind"]), row["hub"], row["topic"])


def status_of(row: RowMapping) -> wire.SubscriptionStatus:
    return wire.SubscriptionStatus(subscription_of(row), wire.SubscriptionState(row["state"]), row["reason"])


def _digest(delivery: Delivery) -> str:
    digest = hashlib.sha256(b"%d " % delivery.lease_id)
    digest.update(delivery.body)
    return digest.hexdigest()


def _page(sizes: Iterable[Sequence[int]], head: int) -> tuple[list[int], int]:
    """Return the positions that fit in one page, and the position that the page reaches."""
    seqs: list[int] = []
    spent = 0
    for seq, size, *_more in sizes:
        spent += size
        if seqs and (spent > PAGE_BYTES or len(seqs) == PAGE_EVENTS):
            return seqs, seq - 1
        seqs.append(seq)
    return seqs, head


def _notices(rows: Sequence[RowMapping], after: Cursor, end: int) -> tuple[list[wire.Event], int]:
    """Return the StateChange and Missed events, and the position of the last.

    They do not move the cursor, so a client that is disconnected among them gets them all again.
    """
    cursor, span, last = str(after), range(after.seq + 1, end + 1), after.seq
    events: list[wire.Event] = []
    missed = []
    for row in rows:
        if (changed := max(row["state_seq"], row["told"])) in span:
            events.append(wire.StateChange(cursor, status_of(row)))
            last = max(last, changed)
        gap = row["missed_seq"] if row["since_seq"] < row["missed_seq"] else 0
        if gaps := [seq for seq in (gap, row["begun"]) if seq in span]:
            missed.append(subscription_of(row))
            last = max(last, *gaps)
    for start in range(0, len(missed), _MISSED_AT_ONCE):
        events.append(wire.Missed(cursor, tuple(missed[start : start + _MISSED_AT_ONCE])))
    return events, last


def _stored(connection: Connection, seqs: list[int]) -> dict[int, RowMapping]:
    rows = connection.execute(_EVENTS, {"seqs": seqs}).mappings().all() if seqs else ()
    return {row["seq"]: row for row in rows}


def _event(row: RowMapping, run: Cursor, already_sent: bool) -> wire.Event:
    cursor = str(run.at(row["seq"]))
    if row["body"] is None or already_sent:
        return wire.Ping(cursor, subscription_of(row))
    received = datetime.fromtimestamp(row["received_at"], UTC)
    return wire.Push(cursor, subscription_of(row), row["content_type"], row["body"], received, row["base"])
