"""The one durable log: a push is stored once, and each reader reads its own view by position."""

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
_MISSED_BY_NAME = 200  # more could outgrow a message

_log, _leases, _wants = schema.log, schema.leases, schema.wants


@dataclass(frozen=True, slots=True)
class Delivery:
    """With no body, it is a ping."""

    lease_id: int
    body: bytes = field(default=b"", repr=False)
    content_type: str | None = None
    base: str | None = None  # where the relay itself fetched the body


@dataclass(frozen=True, slots=True)
class EventBatch:
    """One reader's events."""

    events: list[wire.Event]
    end: Cursor  # at the last of them
    more: bool
    ends_with_a_delivery: bool = False  # whose cursor is `end`


@dataclass(frozen=True, slots=True)
class Parcel:
    seq: int
    data: bytes = field(repr=False)  # one event, encoded


@dataclass(frozen=True, slots=True)
class Round:
    """The events of all who are listening."""

    end: Cursor
    parcels: Sequence[tuple[Parcel, list[int]]] = ()  # each with its readers
    notified: Sequence[int] = ()  # the readers who have other news, which `read` gives
    more: bool = False


# Built once: building a statement costs more than running it.
_AFTER, _END = bindparam("after", type_=_log.c.seq.type), bindparam("end", type_=_log.c.seq.type)
_MINE = _wants.c.reader_id == bindparam("reader")
_IN_RANGE = (_log.c.seq > _AFTER) & (_log.c.seq <= _END)
_VISIBLE = (_wants.c.lease_id == _log.c.lease_id) & (_wants.c.since_seq < _log.c.seq)
_HAD_IT = _wants.c.since_seq < _log.c.repeats
_LEASE_NEWS, _WANT_NEWS = (
    [(seq > _AFTER) & (seq <= _END) for seq in (table.c.state_seq, table.c.missed_seq)]
    for table in (_leases, _wants)
)
_NAMES = (_leases.c.kind, _leases.c.hub, _leases.c.topic)
_ADVANCE = update(schema.relay).values(head=schema.relay.c.head + bindparam("count"))
_ADVANCE_TO = _ADVANCE.returning(schema.relay.c.head)
_WANTED = select(_leases.c.id).where(
    _leases.c.id.in_(bindparam("ids")), exists().where(_wants.c.lease_id == _leases.c.id)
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
# "+ 0" keeps the reader's subscriptions as the outer loop, so the cost does not grow with other readers.
_MY_SIZES = _SIZES.add_columns(_HAD_IT).join(_wants, _VISIBLE).where(_MINE).order_by(_log.c.seq + 0)
_MY_NOTICES = (
    select(*_NAMES, _leases.c.state, _leases.c.reason, _leases.c.state_seq, _leases.c.missed_seq)
    .add_columns(_wants.c.since_seq, _wants.c.state_seq.label("told"), _wants.c.missed_seq.label("begun"))
    .join_from(_wants, _leases)
    .where(_MINE, or_(*_LEASE_NEWS, *_WANT_NEWS))
    .order_by(_wants.c.lease_id)
)
_AUDIENCES = select(_log.c.seq, _HAD_IT, _wants.c.reader_id).join(_wants, _VISIBLE).where(_IN_RANGE)
_NOTIFIED = union(
    select(_wants.c.reader_id).where(
        _wants.c.lease_id.in_(union(*(select(_leases.c.id).where(news) for news in _LEASE_NEWS)))
    ),
    *(select(_wants.c.reader_id).where(news) for news in _WANT_NEWS),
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
    """Whether each was stored: one that nobody wants is not."""
    wanted = set(connection.scalars(_WANTED, {"ids": [each.lease_id for each in deliveries]}))
    kept = [(each, _digest(each)) for each in deliveries if each.lease_id in wanted]
    if kept:
        # A signature stays valid for ever, so a replay could undo an edit. Yet thin pushes repeat in earnest.
        seen = set(connection.scalars(_REPEATED, {"digests": [digest for _each, digest in kept]}))
        rows, touched = [], set()
        for seq, (each, digest) in enumerate(kept, advance(connection, len(kept)) - len(kept) + 1):
            body, repeats = each.body, 0
            if body and not each.base and digest in seen:
                # The newest undoes nothing. Who joined after it gets it whole, as a first reader would.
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


def read(connection: Connection, reader_id: int, after: Cursor) -> EventBatch | None:
    """None if another run has begun, so that the reader has to resume."""
    latest = cursors.latest(connection)
    if latest.tag != after.tag:
        return None
    if latest == after:
        return EventBatch([], after, more=False)
    span = {"reader": reader_id, "after": after.seq, "end": latest.seq, "most": PAGE_EVENTS + 1}
    mine = connection.execute(_MY_SIZES, span).all()
    seqs, end = _page(mine, latest.seq)
    rows = connection.execute(_MY_NOTICES, span | {"end": end}).mappings().all()
    events, last = _notices(rows, after, end)
    stored = _stored(connection, seqs)
    events += [_event(stored[seq], after, had_it) for seq, _size, had_it in mine[: len(seqs)]]
    last = max([last, *seqs])
    return EventBatch(events, after.at(last), end < latest.seq, last in seqs)


def read_round(connection: Connection, after: Cursor, listening: Container[int]) -> Round:
    """If another run has begun, only says where that stands."""
    latest = cursors.latest(connection)
    if latest.tag != after.tag or latest.seq <= after.seq:
        return Round(latest)
    span = {"after": after.seq, "end": latest.seq, "most": PAGE_EVENTS + 1}
    span["end"] = end = _page(connection.execute(_ALL_SIZES, span).all(), latest.seq)[1]
    audiences: dict[tuple[int, bool], list[int]] = {}
    for seq, had_it, reader_id in connection.execute(_AUDIENCES, span).all():
        if reader_id in listening:
            audiences.setdefault((seq, had_it), []).append(reader_id)
    stored = _stored(connection, [seq for seq, _had_it in audiences])
    parcels = [
        (Parcel(seq, wire.encode_event(_event(stored[seq], after, had_it))), reader_ids)
        for (seq, had_it), reader_ids in sorted(audiences.items())
    ]
    return Round(after.at(end), parcels, connection.scalars(_NOTIFIED, span).all(), end < latest.seq)


def subscription_of(row: RowMapping) -> wire.Subscription:
    return wire.Subscription(wire.SubscriptionKind(row["kind"]), row["hub"], row["topic"])


def standing_of(row: RowMapping) -> wire.SubscriptionStatus:
    return wire.SubscriptionStatus(subscription_of(row), wire.SubscriptionState(row["state"]), row["reason"])


def _digest(delivery: Delivery) -> str:
    digest = hashlib.sha256(b"%d " % delivery.lease_id)
    digest.update(delivery.body)
    return digest.hexdigest()


def _page(sizes: Iterable[Sequence[int]], head: int) -> tuple[list[int], int]:
    """The positions that fit in one page, and the position that the page reaches."""
    seqs: list[int] = []
    spent = 0
    for seq, size, *_more in sizes:
        spent += size
        if seqs and (spent > PAGE_BYTES or len(seqs) == PAGE_EVENTS):
            return seqs, seq - 1
        seqs.append(seq)
    return seqs, head


def _notices(rows: Sequence[RowMapping], after: Cursor, end: int) -> tuple[list[wire.Event], int]:
    """With the position of the last.

    These keep the cursor where it was, so that a reader cut off among them gets them all again.
    """
    cursor, span, last = str(after), range(after.seq + 1, end + 1), after.seq
    events: list[wire.Event] = []
    missed = []
    for row in rows:
        if (changed := max(row["state_seq"], row["told"])) in span:
            events.append(wire.StateChange(cursor, standing_of(row)))
            last = max(last, changed)
        hole = row["missed_seq"] if row["since_seq"] < row["missed_seq"] else 0
        if holes := [seq for seq in (hole, row["begun"]) if seq in span]:
            missed.append(subscription_of(row))
            last = max(last, *holes)
    for start in range(0, len(missed), _MISSED_BY_NAME):
        events.append(wire.Missed(cursor, tuple(missed[start : start + _MISSED_BY_NAME])))
    return events, last


def _stored(connection: Connection, seqs: list[int]) -> dict[int, RowMapping]:
    rows = connection.execute(_EVENTS, {"seqs": seqs}).mappings().all() if seqs else ()
    return {row["seq"]: row for row in rows}


def _event(row: RowMapping, run: Cursor, had_it: bool) -> wire.Event:
    cursor = str(run.at(row["seq"]))
    if row["body"] is None or had_it:
        return wire.Ping(cursor, subscription_of(row))
    received = datetime.fromtimestamp(row["received_at"], UTC)
    return wire.Push(cursor, subscription_of(row), row["content_type"], row["body"], received, row["base"])
