"""Keeping the log within its age and size. What goes is chosen in a read, so that no hub waits for that."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

from sqlalchemy import Connection, bindparam, delete, func, select, update

from towpath.relay.db import schema

ROWS_AT_ONCE = 500  # a hub may be waiting for the writer

_log, _leases = schema.log, schema.leases


def size(connection: Connection) -> int:
    return int(connection.scalar(select(func.sum(_log.c.size))) or 0)


def older(connection: Connection, moment: float) -> Sequence[int]:
    """Some of the positions that were received before `moment`."""
    old = select(_log.c.seq).where(_log.c.received_at < moment).order_by(_log.c.received_at)
    return connection.scalars(old.limit(ROWS_AT_ONCE)).all()


def excess(connection: Connection, limit: int) -> list[int]:
    """The positions that have to go for the log to fit in `limit` bytes.

    The busiest feeds of the heaviest readers pay, so that one reader's flood cannot flush out the others.
    """
    if size(connection) <= limit:
        return []
    weights = (
        select(_log.c.lease_id, func.sum(_log.c.size).label("weight")).group_by(_log.c.lease_id).subquery()
    )
    sponsors: defaultdict[int, Counter[int]] = defaultdict(Counter)
    for lease_id, weight, sponsor in connection.execute(select(weights, _leases.c.sponsor).join(_leases)):
        sponsors[sponsor][lease_id] = int(weight)
    allowed = _fair_share([theirs.total() for theirs in sponsors.values()], limit)
    owed: dict[int, int] = {}
    for theirs in sponsors.values():
        over = theirs.total() - allowed
        for lease_id, weight in theirs.most_common():
            if over > 0:
                owed[lease_id] = min(weight, over)
                over -= weight
    seqs, paying = [], list(owed)
    for start in range(0, len(paying), ROWS_AT_ONCE):
        among = _log.c.lease_id.in_(paying[start : start + ROWS_AT_ONCE])
        oldest = select(_log.c.lease_id, _log.c.seq, _log.c.size).where(among)
        for lease_id, seq, freed in connection.execute(oldest.order_by(_log.c.lease_id, _log.c.seq)):
            if owed[lease_id] > 0:
                seqs.append(seq)
                owed[lease_id] -= freed
    return seqs


def drop(connection: Connection, seqs: Sequence[int]) -> None:
    """Readers who have not passed these yet will be told that they missed something."""
    among = _log.c.seq.in_(seqs)
    newest = select(_log.c.lease_id, func.max(_log.c.seq)).where(among).group_by(_log.c.lease_id)
    if holes := [{"lease": lease_id, "seq": seq} for lease_id, seq in connection.execute(newest)]:
        behind = (_leases.c.id == bindparam("lease")) & (_leases.c.missed_seq < bindparam("seq"))
        connection.execute(update(_leases).where(behind).values(missed_seq=bindparam("seq")), holes)
        connection.execute(delete(_log).where(among))


def _fair_share(weights: Collection[int], limit: int) -> int:
    """The most that each may keep, when the light keep all of theirs."""
    for light, weight in enumerate(sorted(weights)):
        share = limit // (len(weights) - light)
        if weight > share:
            return share
        limit -= weight
    return max(weights)
