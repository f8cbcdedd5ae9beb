"""The one durable log: a push is stored once, and each reader reads its own view by position."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from sqlalchemy import ColumnElement, Connection, RowMapping, delete, exists, func, insert, select, update

from towpath import wire
from towpath.relay import schema
from towpath.relay.cursors import Cursor

PAGE_EVENTS = 200
PAGE_BYTES = 512 * 1024  # or one push, if that is larger
ROW_BYTES = 256  # what a row costs beyond its body
_ROWS_PER_PRUNE = 500  # a hub may be waiting for the writer
_MISSED_BY_NAME = 200  # more could outgrow a message

_log, _leases, _wants = schema.log, schema.leases, schema.wants


@dataclass(frozen=True, slots=True)
class Page:
    events: list[wire.Event]
    end: Cursor
    more: bool


def head(connection: Connection) -> int:
    seq: int = connection.execute(select(schema.relay.c.head)).scalar_one()
    return seq


def advance(connection: Connection) -> int:
    """The next position. The row stays locked until commit, so positions become visible in order."""
    connection.execute(update(schema.relay).values(head=schema.relay.c.head + 1))
    return head(connection)


def audience(connection: Connection, lease_id: int) -> Sequence[int]:
    return connection.scalars(select(_wants.c.reader_id).where(_wants.c.lease_id == lease_id)).all()


def append(
    connection: Connection, lease_id: int, content_type: str | None, body: bytes, now: float
) -> Sequence[int]:
    """Store a push, or a ping if there is no body. Returns who it is for; for nobody, nothing is stored."""
    if not (readers := audience(connection, lease_id)):
        return readers
    row: dict[str, object] = {"seq": advance(connection), "lease_id": lease_id, "received_at": now}
    digest = hashlib.sha256(body).hexdigest()
    # A signature stays valid for ever, so a replay could undo an edit. Yet thin pushes repeat in earnest.
    repeated = select(exists().where(_log.c.lease_id == lease_id, _log.c.digest == digest))
    if body and not connection.scalar(repeated):
        row |= {"size": ROW_BYTES + len(body), "digest": digest, "content_type": content_type, "body": body}
    connection.execute(insert(_log), {"size": ROW_BYTES} | row)
    return readers


def read(connection: Connection, reader_id: int, after: Cursor) -> Page:
    end = head(connection)
    mine = _wants.c.reader_id == reader_id
    # EXISTS keeps the log as the outer loop, so the cost does not grow with the reader's feeds.
    visible = exists().where(mine, _wants.c.lease_id == _log.c.lease_id, _wants.c.since_seq < _log.c.seq)
    sizes = select(_log.c.seq, _log.c.size).where(_log.c.seq > after.seq, _log.c.seq <= end, visible)
    seqs: list[int] = []
    spent, more = 0, False
    for seq, size in connection.execute(sizes.order_by(_log.c.seq).limit(PAGE_EVENTS + 1)).all():
        spent += size
        if seqs and (spent > PAGE_BYTES or len(seqs) == PAGE_EVENTS):
            end, more = seq - 1, True
            break
        seqs.append(seq)
    events = _notices(connection, mine, after, end)
    if seqs:
        rows = select(_log, _leases.c.kind, _leases.c.hub, _leases.c.topic).join_from(_log, _leases)
        found = connection.execute(rows.where(_log.c.seq.in_(seqs)).order_by(_log.c.seq))
        events += [_delivery(row, after.at(row["seq"])) for row in found.mappings()]
    return Page(events, after.at(end), more)


def size(connection: Connection) -> int:
    return int(connection.scalar(select(func.sum(_log.c.size))) or 0)


def drop_older(connection: Connection, moment: float) -> bool:
    """Drop some of what was received before `moment`. False once there is none."""
    old = select(_log.c.seq).where(_log.c.received_at < moment).order_by(_log.c.received_at)
    seqs = connection.scalars(old.limit(_ROWS_PER_PRUNE)).all()
    _drop(connection, seqs)
    return bool(seqs)


def drop_excess(connection: Connection, limit: int) -> bool:
    """Drop some of what is over `limit` bytes. False once the log fits.

    The busiest feed of the heaviest reader pays, so that one reader's flood cannot flush out the others.
    """
    excess = size(connection) - limit
    if excess <= 0:
        return False
    weight = func.sum(_log.c.size)
    weighed = select(_log.c.lease_id).join(_leases).group_by(_log.c.lease_id).order_by(weight.desc())
    sponsors = select(_leases.c.sponsor).join(_log).group_by(_leases.c.sponsor).order_by(weight.desc())
    heaviest = connection.scalar(sponsors.limit(1))
    lease_id = connection.scalar(weighed.where(_leases.c.sponsor == heaviest).limit(1))
    oldest = select(_log.c.seq, _log.c.size).where(_log.c.lease_id == lease_id).order_by(_log.c.seq)
    seqs = []
    for seq, freed in connection.execute(oldest.limit(_ROWS_PER_PRUNE)).all():
        if excess > 0:
            seqs.append(seq)
            excess -= freed
    _drop(connection, seqs)
    return True


def subscription_of(row: RowMapping) -> wire.Subscription:
    return wire.Subscription(wire.Kind(row["kind"]), row["hub"], row["topic"])


def standing_of(row: RowMapping) -> wire.Standing:
    return wire.Standing(subscription_of(row), wire.State(row["state"]), row["reason"])


def _notices(connection: Connection, mine: ColumnElement[bool], after: Cursor, end: int) -> list[wire.Event]:
    """These keep the cursor where it was, so that a reader cut off among them gets them all again."""
    wanted = exists().where(mine, _wants.c.lease_id == _leases.c.id)
    changed = select(_leases).where(_leases.c.state_seq.between(after.seq + 1, end), wanted)
    events: list[wire.Event] = [
        wire.StateChange(str(after), standing_of(row)) for row in connection.execute(changed).mappings()
    ]
    holed = select(_leases).where(
        _leases.c.missed_seq.between(after.seq + 1, end),
        wanted.where(_wants.c.since_seq < _leases.c.missed_seq),
    )
    if missed := tuple(map(subscription_of, connection.execute(holed).mappings())):
        events += [
            wire.Missed(str(after), missed[start : start + _MISSED_BY_NAME])
            for start in range(0, len(missed), _MISSED_BY_NAME)
        ]
    return events


def _delivery(row: RowMapping, cursor: Cursor) -> wire.Event:
    if row["body"] is None:
        return wire.Ping(str(cursor), subscription_of(row))
    received = datetime.fromtimestamp(row["received_at"], UTC)
    return wire.Push(str(cursor), subscription_of(row), row["content_type"], row["body"], received)


def _drop(connection: Connection, seqs: Sequence[int]) -> None:
    among = _log.c.seq.in_(seqs)
    newest = select(_log.c.lease_id, func.max(_log.c.seq)).where(among).group_by(_log.c.lease_id)
    for lease_id, seq in connection.execute(newest).all():
        behind = (_leases.c.id == lease_id) & (_leases.c.missed_seq < seq)
        connection.execute(update(_leases).where(behind).values(missed_seq=seq))
    connection.execute(delete(_log).where(among))
