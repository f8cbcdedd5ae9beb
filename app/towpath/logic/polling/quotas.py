"""When to send the next request to a host that limits them.

A host that states its quota is obeyed. For one that only answers 429, two things are learnt: how many
requests it accepts in a burst, and how long a rest it needs after one. Retry-After gives the rest. Without
that header it is found by doubling, and then by bisection.
"""

from dataclasses import replace
from datetime import datetime, timedelta

from towpath.model.quotas import HostQuota

# These spans are in seconds.
FIRST_WAIT = 60.0
LONGEST_WAIT = 4 * 3600.0
# A request that comes later than this after the end of a rest says little about the rest's length.
LATE = 1800.0
# Bisection ends when the rest is known to within this share.
PRECISION = 0.1
# A rest that used to be enough, and no longer is, grows by at least this share.
GROWTH = 0.15
# The quota may have risen. After this many requests or this long, a burst goes on until it is refused.
PROBE_AFTER_REQUESTS = 120
PROBE_AFTER = 12 * 3600.0
# The larger of two bursts counts, since another program may have used part of the quota during one.
BURSTS_KEPT = 2


def after_acceptance(quota: HostQuota, now: datetime, stated_wait: timedelta | None) -> HostQuota:
    """Count a request that was not refused. `stated_wait` is None unless the host's quota is known."""
    if now < quota.until:
        return quota  # The request was sent before the rest began.
    idle = (now - quota.until).total_seconds()
    starts_burst = quota.resting > 0 or 0 < quota.enough <= idle
    quota = replace(
        quota,
        sent=1 if starts_burst else quota.sent + 1,
        enough=quota.resting or quota.enough,
        accepted=quota.accepted + 1,
        since_refusal=quota.since_refusal + quota.resting + idle,
    )
    if stated_wait is not None:
        return replace(quota, until=now + stated_wait, resting=0)
    probing = quota.accepted >= PROBE_AFTER_REQUESTS or quota.since_refusal >= PROBE_AFTER
    ends_burst = bool(quota.bursts) and quota.sent >= max(quota.bursts) and not probing
    return _resting(quota, now, 0, _next_rest(quota) if ends_burst else 0)


def after_refusal(quota: HostQuota, now: datetime, stated_wait: timedelta | None) -> HostQuota:
    """Count a 429. `stated_wait` is how long it asks us to stay away, if it says."""
    if now < quota.until:  # The request was sent before the rest began.
        return replace(quota, until=max(quota.until, now + (stated_wait or timedelta(0))))
    quota, rested = replace(quota, accepted=0, since_refusal=0), 0.0
    wait = stated_wait.total_seconds() if stated_wait else 0
    if not quota.resting and 0 < wait < quota.enough * PRECISION:
        # A sliding window frees its places one by one, so the burst began a little early and is not over.
        enough = quota.enough + wait
        return replace(quota, until=now + timedelta(seconds=wait), enough=enough, too_short=enough)
    if quota.resting:
        rested = quota.resting + min((now - quota.until).total_seconds(), LATE)
        quota = replace(quota, too_short=rested)
    elif quota.sent:
        quota = replace(quota, bursts=(*quota.bursts, quota.sent)[-BURSTS_KEPT:])
    if wait:
        return _resting(replace(quota, too_short=rested + wait), now, rested, wait)
    return _resting(quota, now, rested, min(_guessed_wait(quota, rested), LONGEST_WAIT))


def _next_rest(quota: HostQuota) -> float:
    is_precise = quota.too_short >= quota.enough * (1 - PRECISION)
    return quota.enough if is_precise else (quota.enough + quota.too_short) / 2


def _guessed_wait(quota: HostQuota, rested: float) -> float:
    if not quota.enough:
        return max(rested, FIRST_WAIT)
    if not rested:
        return _next_rest(quota)
    if rested < quota.enough:
        return quota.enough - rested
    return max(rested - quota.enough, quota.enough * GROWTH)


def _resting(quota: HostQuota, now: datetime, rested: float, wait: float) -> HostQuota:
    return replace(quota, until=now + timedelta(seconds=wait), resting=rested + wait)
