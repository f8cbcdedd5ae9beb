"""A lease's state and its transitions, with no I/O. Times are Unix seconds."""

from dataclasses import dataclass, field, replace
from datetime import timedelta

from towpath.model.background import backoff
from towpath.model.translation import _
from towpath.wire import Subscription, SubscriptionKind, SubscriptionState, plain_reason

MINUTE, HOUR, DAY = 60, 3600, 86400

ASKED_SECONDS = 10 * DAY
RENEW_AFTER = 0.8  # of what the hub granted
SHORT_LEASE = 5 * MINUTE  # less than this does not reset the back-off
UNSUBSCRIBE_SECONDS = HOUR  # for the hub to verify an unsubscription
NEVER = 1e18
# For the other kinds the relay fetches, and nobody calls back.
AT_HUBS = (SubscriptionKind.WEBSUB, SubscriptionKind.RSSCLOUD)


def retry_seconds(failures: int) -> float:
    """Return the wait before the next request, after that many failures in a row."""
    return backoff(timedelta(minutes=1), timedelta(hours=6), failures).total_seconds()


@dataclass(frozen=True, slots=True)
class Lease:
    id: int
    subscription: Subscription
    host: str
    sponsor: int  # the client that subscribed first, whose limits the lease counts against
    callback: str = field(repr=False)
    secret: str = field(repr=False)
    due_at: float
    wanted: bool = True  # false once no client subscribes to it
    state: SubscriptionState = SubscriptionState.PENDING
    reason: str | None = None
    takes_unsigned: bool = False  # the hub could not be given the secret, so its pushes count as pings
    asked_at: float | None = None
    awaiting: bool = False  # the last request has been neither confirmed nor refused
    attempts: int = 0  # since the last confirmation of a lease that was not short
    expires_at: float = 0
    took: float = 0  # seconds from the request to the answer that gave this state
    gap: bool = False  # a push was rejected, and the hub has not confirmed the lease since

    def asking(self, now: float) -> "Lease | None":
        """Return the lease as a request to its hub begins, or None if it should be deleted."""
        if not self.wanted:
            if self.awaiting or self.asked_at is None or self.subscription.kind is SubscriptionKind.RSSCLOUD:
                return None
            return replace(self, awaiting=True, due_at=now + UNSUBSCRIBE_SECONDS)
        lease = self
        if self.awaiting:
            lease = self.failed(_("The hub has not confirmed the subscription."), now)
        elif self.state is SubscriptionState.LIVE and now >= self.expires_at:
            lease = replace(self, state=SubscriptionState.PENDING)
        retry_at = now + retry_seconds(self.attempts)
        # The lease also falls due when it expires, so that its clients are told at that moment.
        due_at = min(retry_at, self.expires_at) if self.expires_at > now else retry_at
        return replace(lease, asked_at=now, awaiting=True, attempts=self.attempts + 1, due_at=due_at)

    def fetching(self, now: float) -> "Lease":
        """Return the lease as a fetch begins. The new due time matters only if the process dies."""
        return replace(self, due_at=now + 2 * MINUTE)

    def confirmed(self, seconds: int, now: float) -> "Lease":
        """Apply a confirmation. Short leases are renewed with back-off, so that no hub can force a loop."""
        if not self.wanted:
            return self
        attempts = self.attempts if seconds < SHORT_LEASE else 0
        soonest = retry_seconds(max(attempts - 1, 0))
        if seconds < soonest:
            lease = self._failing(_("The hub’s subscriptions end too soon to be kept up."), now)
            return replace(lease, awaiting=False, gap=False, expires_at=0, due_at=now + soonest)
        return replace(
            self,
            state=SubscriptionState.LIVE,
            reason=None,
            took=self._took(now),
            awaiting=False,
            attempts=attempts,
            gap=False,
            expires_at=now + seconds,
            due_at=now + min(max(seconds * RENEW_AFTER, soonest), ASKED_SECONDS),
        )

    def failed(self, reason: str, now: float) -> "Lease":
        """Apply a failed request. A lease that the hub granted earlier stays live until it expires."""
        if not (self.wanted and self.awaiting):
            return self
        lease = self if self.expires_at > now else self._failing(reason, now)
        return replace(lease, awaiting=False, gap=False)

    def denied(self, reason: str, now: float) -> "Lease":
        if not self.wanted:
            return self
        return replace(self._failing(reason, now), awaiting=False, gap=False, expires_at=0, due_at=now + DAY)

    def push_rejected(self, now: float) -> "Lease":
        """Note a rejected push, and renew soon: WordPress ends a subscription at the first rejection."""
        if not self.wanted or self.gap:
            return self
        return replace(self, gap=True, due_at=min(self.due_at, max(now, (self.asked_at or 0) + MINUTE)))

    def _took(self, now: float) -> float:
        """Return how long the answer took, capped at the minute after which a request counts as failed."""
        return min(now - self.asked_at, MINUTE) if self.awaiting and self.asked_at else self.took

    def _failing(self, reason: str, now: float) -> "Lease":
        # A hub may quote the request. With the callback or secret, a client could forge pushes to others.
        for hidden in (self.callback, self.secret):
            reason = reason.replace(hidden, "…")
        return replace(
            self, state=SubscriptionState.FAILED, reason=plain_reason(reason), took=self._took(now)
        )
