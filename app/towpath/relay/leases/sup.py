"""The Simple Update Protocol: one document is polled for all the feeds that name it."""

import hashlib
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from gettext import gettext as _
from typing import Any, Self

from sqlalchemy import Connection, delete, exists, insert, select, update

from towpath.formats.feeds.sup import Updates, read_sup
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.polling import Validators
from towpath.net.conditional import validators_after
from towpath.net.rate_limits import HostPaused
from towpath.relay.cache import cache_store
from towpath.relay.context import RelayContext
from towpath.relay.db import schema
from towpath.relay.events import event_log
from towpath.relay.leases import late_join, lease_store
from towpath.relay.leases.lease import HOUR, MINUTE, Lease, backoff
from towpath.relay.publisher_requests import Publishers
from towpath.wire import SubscriptionState, plain_reason

POLL_AFTER = 0.9  # of the period, so that one document overlaps the next
SHORTEST_PERIOD = 30
LATEST_POLL = HOUR
_FEEDS_AT_ONCE = 500

_leases, _sups = schema.leases, schema.sups


@dataclass(frozen=True, slots=True)
class Said:
    """What the last poll found. Times are the publisher's where it gives them."""

    seen: list[str] = field(default_factory=list)  # a digest of each pair
    period: float = MINUTE
    covered_until: float | None = None
    validators: Validators = field(default_factory=Validators)

    def to_json(self) -> dict[str, Any]:
        """The keys, and the order of the validators, are part of the relay's storage format."""
        validators = self.validators
        return {
            "seen": self.seen,
            "period": self.period,
            "covered_until": self.covered_until,
            "validators": [validators.etag, validators.last_modified, validators.body_hash],
        }

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        etag, last_modified, body_hash = stored["validators"]
        return cls(
            seen=stored["seen"],
            period=stored["period"],
            covered_until=stored["covered_until"],
            validators=Validators(etag=etag, last_modified=last_modified, body_hash=body_hash),
        )


def compare(before: Said, updates: Updates, now: float) -> tuple[Said, set[str] | None]:
    """What to remember, and the tokens of the feeds that have changed. After a gap, None stands for all."""
    until = updates.updated.timestamp() if updates.updated else now
    since = updates.since.timestamp() if updates.since else until - updates.period
    tokens = {hashlib.sha256(ascii(pair).encode()).hexdigest()[:16]: pair[0] for pair in updates.pairs}
    said = Said(sorted(tokens), updates.period, until)
    if before.covered_until is not None and since > before.covered_until:
        return said, None
    return said, {tokens[pair] for pair in tokens.keys() - set(before.seen)}


def _read(body: bytes, before: Said, now: float) -> tuple[Said, set[str] | None]:
    return compare(before, read_sup(body), now)


def _check_period(period: float) -> None:
    """Polling a short period slowly is no answer: each poll would find a gap, and signal every feed."""
    if period < SHORTEST_PERIOD:
        words = _("The SUP document covers less than {seconds} seconds, which is too short to follow.")
        raise TowpathError(ErrorKind.REFUSED, words.format(seconds=SHORTEST_PERIOD))


class Sup:
    def __init__(self, context: RelayContext, publishers: Publishers) -> None:
        self._context = context
        self._publishers = publishers

    async def poll(self, lease: Lease) -> None:
        """`lease` is the document's own."""
        context, started = self._context, self._context.now()
        said = await context.database.write(_last_said, lease)
        if said is None:
            return
        known = said.validators
        changed: set[str] | None = set()
        try:
            response = await self._publishers.fetch(lease.subscription.hub, known)
            validators = validators_after(response, known)
            if validators.body_hash != known.body_hash:
                said, changed = await self._publishers.workers.run(_read, response.body, said, context.now())
            _check_period(said.period)
        except TowpathError as error:
            resume = error.until.timestamp() if isinstance(error, HostPaused) else 0
            lease = replace(lease, took=context.now() - started)
            await context.database.write(_record_failure, lease, str(error), resume, context.now())
            context.fetches["failed"] += 1
        else:
            if validators.body_hash != known.body_hash:  # a first reader would not get a 304
                lease = replace(lease, took=context.now() - started)
            said = replace(said, validators=validators)
            await context.database.write(_record, lease, said, changed, context.now())
            context.fetches["unchanged" if validators.body_hash == known.body_hash else "changed"] += 1


def _last_said(connection: Connection, lease: Lease) -> Said | None:
    """None if no feed needs the document any more, and then it is forgotten."""
    if not connection.scalar(
        select(exists().where(_leases.c.source == lease_store.key_of(lease.subscription)))
    ):
        connection.execute(delete(_leases).where(_leases.c.id == lease.id))
        return None
    stored = connection.scalar(select(_sups.c.said).where(_sups.c.lease_id == lease.id))
    return Said.from_json(stored) if stored else Said()


def _record(connection: Connection, lease: Lease, said: Said, changed: set[str] | None, now: float) -> None:
    polled_before = connection.execute(delete(_sups).where(_sups.c.lease_id == lease.id)).rowcount
    connection.execute(insert(_sups).values(lease_id=lease.id, said=said.to_json()))
    wait = min(said.period * POLL_AFTER, LATEST_POLL)
    # By the clock, so that the moment of a signal does not show when the first reader came.
    _stand(connection, lease, SubscriptionState.LIVE, None, attempts=0, due_at=(now // wait + 1) * wait)
    if changed is None or changed:
        _signal(connection, lease, changed, now)
    if polled_before:
        late_join.begin_signals(connection, lease_store.key_of(lease.subscription))


def _record_failure(connection: Connection, lease: Lease, reason: str, resume: float, now: float) -> None:
    """What was last said stays, so that the next good poll can tell whether there was a gap."""
    due_at = max(now + backoff(lease.attempts), resume)
    _stand(
        connection,
        lease,
        SubscriptionState.FAILED,
        plain_reason(reason),
        attempts=lease.attempts + 1,
        due_at=due_at,
    )
    if lease.state is SubscriptionState.LIVE:  # watches that relied on it go back to their ordinary schedule
        for feeds in _feeds(connection, lease, None):
            cache_store.outdate(connection, list(feeds.values()), now)


def _stand(
    connection: Connection, lease: Lease, state: SubscriptionState, reason: str | None, **own: float
) -> None:
    standing = {"state": state, "reason": reason, "took": lease.took}
    connection.execute(update(_leases).where(_leases.c.id == lease.id).values(standing | own))
    if (state, reason) != (lease.state, lease.reason):
        feeds = update(_leases).where(_leases.c.source == lease_store.key_of(lease.subscription))
        connection.execute(feeds.values(standing | {"state_seq": event_log.advance(connection)}))


def _signal(connection: Connection, lease: Lease, tokens: Collection[str] | None, now: float) -> None:
    for feeds in _feeds(connection, lease, tokens):
        cache_store.outdate(connection, list(feeds.values()), now)
        event_log.append(connection, [event_log.Delivery(lease_id) for lease_id in feeds], now)


def _feeds(connection: Connection, lease: Lease, tokens: Collection[str] | None) -> list[dict[int, str]]:
    """The id and key of each feed's lease that has one of these tokens, in batches."""
    under = select(_leases.c.id, _leases.c.key, _leases.c.hub).order_by(_leases.c.id)
    rows = connection.execute(under.where(_leases.c.source == lease_store.key_of(lease.subscription)))
    found = [
        (lease_id, key) for lease_id, key, hub in rows if tokens is None or hub.partition("#")[2] in tokens
    ]
    return [dict(found[start : start + _FEEDS_AT_ONCE]) for start in range(0, len(found), _FEEDS_AT_ONCE)]
