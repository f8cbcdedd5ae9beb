"""Size and rate limits for clients and hubs. docs/relay.md lists them for operators."""

from dataclasses import dataclass

from towpath.model.clock import Clock

URL_CHARACTERS = 2048
CHALLENGE_CHARACTERS = 1024
UPLOAD_SECONDS = 60.0
BYTES_PER_CALL = 64 * 1024  # a larger push counts as several calls


@dataclass(frozen=True, slots=True)
class Rate:
    burst: int
    per_second: float


@dataclass(frozen=True, slots=True)
class Limits:
    subscriptions: int = 5000  # for each token
    streams: int = 4  # for each token
    log_days: int = 14
    log_megabytes: int = 2000
    calls: Rate = Rate(5000, 1)  # from the hub, for each subscription
    registrations: Rate = Rate(120, 1)  # for each token
    connections: Rate = Rate(1000, 20)  # for each token; a long poll ends at every push
    cache_requests: Rate = Rate(10_000, 5)  # for each token; a new feed is requested again once it is watched


class Throttle:
    """A token bucket for each key. Keys are database ids, so unauthenticated callers cannot add buckets."""

    def __init__(self, rate: Rate, clock: Clock) -> None:
        self._rate = rate
        self._clock = clock
        self._full_at: dict[int, float] = {}

    def wait(self, key: int, cost: int = 1) -> float:
        """Return the seconds until `cost` can be spent. If that is 0, it has been spent."""
        now = self._clock.now().timestamp()
        full_at = max(now, self._full_at.get(key, now)) + cost / self._rate.per_second
        wait = max(0.0, full_at - now - self._rate.burst / self._rate.per_second)
        if not wait:
            self._full_at[key] = full_at
        return wait

    def forget_idle(self) -> None:
        now = self._clock.now().timestamp()
        self._full_at = {key: full_at for key, full_at in self._full_at.items() if full_at > now}
