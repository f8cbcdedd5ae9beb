"""Limits the log's age and size. Rows are chosen in a read transaction, so that no push waits for that."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

from sqlalchemy import Connection, bindparam, delete, func, select, update

from towpath.relay.db import schema

ROWS_AT_ONCE = 500  # a hub may be waiting for the writer

_log, _leases = schema.log, schema.leases


def size(connection: Connection) -> int:
    return int(connection.scalar(select(func.sum(_log.c.size))) or 0)


def older(connection: Connection, moment: float) -> Sequence[int]:
    """Return a batch of the positions that were received before `moment`."""
    old = select(_log.c.seq).where(_log.c.received_at < moment).order_by(_log.c.received_at)
    return connection.scalars(old.limit(ROWS_AT_ONCE)).all()


def excess(connection: Connection, limit: int) -> list[int]:
    """Return the positions to drop for the log to fit in `limit` bytes.

    The busiest feeds of the heaviest clients go first, so that one client cannot evict the others' pushes.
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
    to_free: dict[int, int] = {}
    for theirs in sponsors.values():
        over = theirs.total() - allowed
        for lease_id, weight in theirs.most_common():
            if over > 0:
                to_free[lease_id] = min(weight, over)
                over -= weight
    seqs, trimmed = [], list(to_free)
    for start in range(0, len(trimmed), ROWS_AT_ONCE):
        among = _log.c.lease_id.in_(trimmed[start : start + ROWS_AT_ONCE])
        oldest = select(_log.c.lease_id, _log.c.seq, _log.c.size).where(among)
        for lease_id, seq, freed in connection.execute(oldest.order_by(_log.c.lease_id, _log.c.seq)):
            if to_free[lease_id] > 0:
                seqs.append(seq)
                to_free[lease_id] -= freed
    return seqs


def drop(connection: Connection, seqs: Sequence[int]) -> None:
    """Delete pushes. Clients that have not read them yet will be sent a Missed event."""
    among = _log.c.seq.in_(seqs)
    newest = select(_log.c.lease_id, func.max(_log.c.seq)).where(among).group_by(_log.c.lease_id)
    if gaps := [{"lease": lease_id, "seq": seq} for lease_id, seq in connection.execute(newest)]:
        behind = (_leases.c.id == bindparam("lease")) & (_leases.c.missed_seq < bindparam("seq"))
        connection.execute(update(_leases).where(behind).values(missed_seq=bindparam("seq")), gaps)
        connection.execute(delete(_log).where(among))


def _fair_share(weights: Collection[int], limit: int) -> int:
    """Return the max-min fair share: the most that each may keep, when those below it keep everything."""
    for light, weight in enumerate(sorted(weights)):
        share = limit // (len(weights) - light)
        if weight > share:
            return share
        limit -= weight
    return max(weights)
