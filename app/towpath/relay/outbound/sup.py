"""The Simple Update Protocol: one document is polled for all the feeds that name it."""

import hashlib
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Any, Self

from sqlalchemy import Connection, delete, exists, insert, select, update

from towpath.formats.feeds.sup import Updates, read_sup
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.polling import Validators
from towpath.model.translation import _
from towpath.net.conditional import validators_after
from towpath.net.rate_limits import HostPaused
from towpath.relay.cache import cache_store
from towpath.relay.context import RelayContext
from towpath.relay.db import schema
from towpath.relay.events import event_log
from towpath.relay.leases import late_join, lease_store
from towpath.relay.leases.lease import HOUR, MINUTE, Lease, retry_seconds
from towpath.relay.outbound.publishers import Publishers
from towpath.wire import SubscriptionState, plain_reason

POLL_AFTER = 0.9  # of the period, so that one document overlaps the next
SHORTEST_PERIOD = 30
LATEST_POLL = HOUR
_FEEDS_AT_ONCE = 500

_leases, _sups = schema.leases, schema.sups


@dataclass(frozen=True, slots=True)
class SupState:
    """The result of a SUP document's last poll. Times are the publisher's where it gives them."""

    seen: list[str] = field(default_factory=list)  # a digest of each (feed token, update id) pair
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


def compare(before: SupState, updates: Updates, now: float) -> tuple[SupState, set[str] | None]:
    """Return the new state and the tokens of the changed feeds. After a gap, None means every feed."""
    until = updates.updated.timestamp() if updates.updated else now
    since = updates.since.timestamp() if updates.since else until - updates.period
    tokens = {hashlib.sha256(ascii(pair).encode()).hexdigest()[:16]: pair[0] for pair in updates.pairs}
    sup_state = SupState(sorted(tokens), updates.period, until)
    if before.covered_until is not None and since > before.covered_until:
        return sup_state, None
    return sup_state, {tokens[pair] for pair in tokens.keys() - set(before.seen)}


def _read(body: bytes, before: SupState, now: float) -> tuple[SupState, set[str] | None]:
    return compare(before, read_sup(body), now)


def _check_period(period: float) -> None:
    """Reject a short period. Polling it more slowly would find a gap each time, and ping every feed."""
    if period < SHORTEST_PERIOD:
        words = _("The SUP document covers less than {seconds} seconds, which is too short to follow.")
        raise TowpathError(ErrorKind.REFUSED, words.format(seconds=SHORTEST_PERIOD))


class Sup:
    def __init__(self, context: RelayContext, publishers: Publishers) -> None:
        self._context = context
        self._publishers = publishers

    async def poll(self, lease: Lease) -> None:
        """Poll the SUP document that `lease` stands for."""
        context, started = self._context, self._context.now()
        sup_state = await context.database.write(_stored_state, lease)
        if sup_state is None:
            return
        known = sup_state.validators
        changed: set[str] | None = set()
        try:
            response = await self._publishers.fetch(lease.subscription.hub, known)
            validators = validators_after(response, known)
            if modified := validators.body_hash != known.body_hash:
                sup_state, changed = await self._publishers.workers.run(
                    _read, response.body, sup_state, context.now()
                )
            _check_period(sup_state.period)
        except TowpathError as error:
            resume = error.until.timestamp() if isinstance(error, HostPaused) else 0
            lease = replace(lease, took=context.now() - started)
            await context.database.write(_record_failure, lease, str(error), resume, context.now())
            context.fetches["failed"] += 1
        else:
            if modified:  # late joins imitate a full fetch, not a 304
                lease = replace(lease, took=context.now() - started)
            sup_state = replace(sup_state, validators=validators)
            await context.database.write(_record, lease, sup_state, changed, context.now())
            context.fetches["changed" if modified else "unchanged"] += 1


def _stored_state(connection: Connection, lease: Lease) -> SupState | None:
    """Return the stored state. If no feed needs the document any more, delete its lease and return None."""
    feeds = exists().where(_leases.c.source == lease_store.key_of(lease.subscription))
    if not connection.scalar(select(feeds)):
        connection.execute(delete(_leases).where(_leases.c.id == lease.id))
        return None
    stored = connection.scalar(select(_sups.c.said).where(_sups.c.lease_id == lease.id))
    return SupState.from_json(stored) if stored else SupState()


def _record(
    connection: Connection, lease: Lease, sup_state: SupState, changed: set[str] | None, now: float
) -> None:
    polled_before = connection.execute(delete(_sups).where(_sups.c.lease_id == lease.id)).rowcount
    connection.execute(insert(_sups).values(lease_id=lease.id, said=sup_state.to_json()))
    wait = min(sup_state.period * POLL_AFTER, LATEST_POLL)
    # Polls are aligned to the clock, so that their timing does not reveal when another client subscribed.
    _set_status(connection, lease, SubscriptionState.LIVE, None, attempts=0, due_at=(now // wait + 1) * wait)
    if changed is None or changed:
        for feeds in _feeds(connection, lease, changed):
            cache_store.mark_stale(connection, list(feeds.values()), now)
            event_log.append(connection, [event_log.Delivery(lease_id) for lease_id in feeds], now)
    if polled_before:
        late_join.begin_pings(connection, lease_store.key_of(lease.subscription))


def _record_failure(connection: Connection, lease: Lease, reason: str, resume: float, now: float) -> None:
    """Back off, but leave the stored state, so that the next good poll can tell whether there was a gap."""
    due_at = max(now + retry_seconds(lease.attempts), resume)
    reason, attempts = plain_reason(reason), lease.attempts + 1
    _set_status(connection, lease, SubscriptionState.FAILED, reason, attempts=attempts, due_at=due_at)
    if lease.state is SubscriptionState.LIVE:  # watches that relied on it go back to their ordinary schedule
        for feeds in _feeds(connection, lease, None):
            cache_store.mark_stale(connection, list(feeds.values()), now)


def _set_status(
    connection: Connection, lease: Lease, state: SubscriptionState, reason: str | None, **own: float
) -> None:
    status = {"state": state, "reason": reason, "took": lease.took}
    connection.execute(update(_leases).where(_leases.c.id == lease.id).values(status | own))
    if (state, reason) != (lease.state, lease.reason):
        feeds = update(_leases).where(_leases.c.source == lease_store.key_of(lease.subscription))
        connection.execute(feeds.values(status | {"state_seq": event_log.advance(connection)}))


def _feeds(connection: Connection, lease: Lease, tokens: Collection[str] | None) -> list[dict[int, str]]:
    """Return the id and key of each feed's lease that has one of these tokens, in batches."""
    under = select(_leases.c.id, _leases.c.key, _leases.c.hub).order_by(_leases.c.id)
    rows = connection.execute(under.where(_leases.c.source == lease_store.key_of(lease.subscription)))
    found = [
        (lease_id, key) for lease_id, key, hub in rows if tokens is None or hub.partition("#")[2] in tokens
    ]
    return [dict(found[start : start + _FEEDS_AT_ONCE]) for start in range(0, len(found), _FEEDS_AT_ONCE)]
