"""Hosts that allow only so many requests, on the injected clock."""

from collections import deque
from math import ceil

from tests.support.feeds import item, rss
from tests.support.publisher import Reply


class FixedWindow:
    """`limit` requests in each window of `seconds`. The windows begin at multiples of it, plus `phase`."""

    def __init__(self, limit, seconds, phase=0):
        self.limit, self.seconds, self._phase = limit, seconds, phase
        self._window, self._used = None, 0

    def take(self, now):
        """Return whether a request is accepted, how many more would be, and the seconds until more are."""
        window, into = divmod(now - self._phase, self.seconds)
        self._used = self._used + 1 if window == self._window else 1
        self._window = window
        return self._used <= self.limit, max(0, self.limit - self._used), self.seconds - into


class SlidingWindow:
    """`limit` requests in any span of `seconds`."""

    def __init__(self, limit, seconds, phase=0):
        self.limit, self.seconds = limit, seconds
        self._times = deque()

    def take(self, now):
        while self._times and self._times[0] <= now - self.seconds:
            self._times.popleft()
        if accepted := len(self._times) < self.limit:
            self._times.append(now)
        return accepted, self.limit - len(self._times), self._times[0] + self.seconds - now


class TokenBucket:
    """A burst of `limit` requests, which refills evenly in `seconds`."""

    def __init__(self, limit, seconds, phase=0):
        self.limit, self.seconds = limit, seconds
        self._tokens, self._at = limit, None

    def take(self, now):
        rate = self.limit / self.seconds
        self._tokens = min(self.limit, self._tokens + (now - (self._at or now)) * rate + 1e-9)
        self._at = now
        if accepted := self._tokens >= 1:
            self._tokens -= 1
        return accepted, int(self._tokens), (1 - self._tokens % 1) / rate


def least_seconds(limiter, requests, start):
    """How long a client that knows everything needs for so many requests. This uses the limiter up."""
    now = start
    while True:
        accepted, _remaining, reset = limiter.take(now)
        if not accepted:
            now += reset + 1e-6
        elif not (requests := requests - 1):
            return now - start


def reddit_headers(accepted, remaining, reset):
    """As captured from Reddit in 2026: the same on a 200 and a 429, and no Retry-After."""
    return {
        "x-ratelimit-used": "1",
        "x-ratelimit-remaining": f"{remaining:.1f}",
        "x-ratelimit-reset": str(ceil(reset)),
    }


def ietf_headers(accepted, remaining, reset):
    return {"RateLimit": f'"default";r={remaining};t={ceil(reset)}'}


def retry_after(accepted, remaining, reset):
    return {} if accepted else {"Retry-After": str(ceil(reset))}


def no_headers(accepted, remaining, reset):
    return {}


class LimitedHost:
    """A Publisher's route that serves a feed within a quota, and records what it was asked."""

    def __init__(self, clock, limiter, headers):
        self._clock, self._limiter, self._headers = clock, limiter, headers
        self.read = []  # the time and path of each accepted request
        self.refused = 0

    def __call__(self, asked):
        now = self._clock.now()
        accepted, *rest = self._limiter.take(now.timestamp())
        headers = self._headers(accepted, *rest)
        if not accepted:
            self.refused += 1
            return Reply("Too Many Requests", 429, headers)
        self.read.append((now, asked.path))
        return Reply(rss(item(asked.path), title=asked.path), headers=headers)

    @property
    def first_reads(self):
        return {path: when for when, path in reversed(self.read)}

    @property
    def refused_share(self):
        return self.refused / (self.refused + len(self.read))
