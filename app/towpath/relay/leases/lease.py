"""The life of one subscription at a hub, as decisions with no I/O. Times are Unix seconds."""

from dataclasses import dataclass, field, replace
from gettext import gettext as _

from towpath.wire import Subscription, SubscriptionKind, SubscriptionState, plain_reason

MINUTE, HOUR, DAY = 60, 3600, 86400

ASKED_SECONDS = 10 * DAY
RENEW_AFTER = 0.8  # of what the hub granted
SHORT_LEASE = 5 * MINUTE  # less than this does not reset the back-off
LONGEST_BACKOFF = 6 * HOUR
FAREWELL_SECONDS = HOUR  # for the hub to verify an unsubscription
NEVER = 1e18
AT_HUBS = (
    SubscriptionKind.WEBSUB,
    SubscriptionKind.RSSCLOUD,
)  # for the other kinds the relay fetches, and nobody calls back


def backoff(failures: int) -> int:
    """Seconds from a request to the next, after that many earlier ones in a row have failed."""
    return min(MINUTE << min(failures, 20), LONGEST_BACKOFF)


@dataclass(frozen=True, slots=True)
class Lease:
    id: int
    subscription: Subscription
    host: str
    sponsor: int
    callback: str = field(repr=False)
    secret: str = field(repr=False)
    due_at: float
    wanted: bool = True
    state: SubscriptionState = SubscriptionState.PENDING
    reason: str | None = None
    takes_unsigned: bool = False  # the hub could not be given the secret, so its calls are only signals
    asked_at: float | None = None
    awaiting: bool = False  # the last request has been neither confirmed nor refused
    attempts: int = 0  # since the last confirmation of a lease that was not short
    expires_at: float = 0
    took: float = 0  # seconds from asking to the answer that gave this state
    gap: bool = False  # a push was turned away, and the hub has not confirmed since

    def asking(self, now: float) -> "Lease | None":
        """About to call the hub. None means that there is nothing left to do but forget it."""
        if not self.wanted:
            if self.awaiting or self.asked_at is None or self.subscription.kind is SubscriptionKind.RSSCLOUD:
                return None
            return replace(self, awaiting=True, due_at=now + FAREWELL_SECONDS)
        lease = self
        if self.awaiting:
            lease = self.failed(_("The hub has not confirmed the subscription."), now)
        elif self.state is SubscriptionState.LIVE and now >= self.expires_at:
            lease = replace(self, state=SubscriptionState.PENDING)
        retry_at = now + backoff(self.attempts)
        # The lapse is an appointment too, so that readers hear of it when it happens.
        due_at = min(retry_at, self.expires_at) if self.expires_at > now else retry_at
        return replace(lease, asked_at=now, awaiting=True, attempts=self.attempts + 1, due_at=due_at)

    def fetching(self, now: float) -> "Lease":
        """The fetch sets the next time. This one counts only if its process dies."""
        return replace(self, due_at=now + 2 * MINUTE)

    def confirmed(self, seconds: int, now: float) -> "Lease":
        """Short leases are renewed no sooner than failures are retried, or a hub could set the pace."""
        if not self.wanted:
            return self
        attempts = self.attempts if seconds < SHORT_LEASE else 0
        soonest = backoff(max(attempts - 1, 0))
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
        """A request came to nothing. What the hub granted earlier still stands."""
        if not (self.wanted and self.awaiting):
            return self
        lease = self if self.expires_at > now else self._failing(reason, now)
        return replace(lease, awaiting=False, gap=False)

    def denied(self, reason: str, now: float) -> "Lease":
        if not self.wanted:
            return self
        return replace(self._failing(reason, now), awaiting=False, gap=False, expires_at=0, due_at=now + DAY)

    def turned_away(self, now: float) -> "Lease":
        """A push was refused. WordPress ends a subscription at the first refusal, so ask again soon."""
        if not self.wanted or self.gap:
            return self
        return replace(self, gap=True, due_at=min(self.due_at, max(now, (self.asked_at or 0) + MINUTE)))

    def _took(self, now: float) -> float:
        """A first reader never waits longer than a minute for some answer."""
        return min(now - self.asked_at, MINUTE) if self.awaiting and self.asked_at else self.took

    def _failing(self, reason: str, now: float) -> "Lease":
        # A hub may quote our request, and a reader who saw these could feed the lease's other readers.
        for hidden in (self.callback, self.secret):
            reason = reason.replace(hidden, "…")
        return replace(
            self, state=SubscriptionState.FAILED, reason=plain_reason(reason), took=self._took(now)
        )
