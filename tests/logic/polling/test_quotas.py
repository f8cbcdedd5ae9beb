"""Learning a quota that the host does not state, against several kinds of limiter."""

import random
from datetime import timedelta
from math import ceil

import pytest

from tests.support.clock import START
from tests.support.quotas import FixedWindow, SlidingWindow, TokenBucket, least_seconds
from towpath.logic.polling.quotas import LONGEST_WAIT, after_acceptance, after_refusal
from towpath.model.quotas import HostQuota

QUOTAS = [(40, 3600, 400), (1, 60, 400), (10, 600, 400), (25, 2100, 500), (15, 900, 600), (60, 300, 900)]


def simulate(limiter, requests, says_when, rng, quota=None):
    """Return the seconds that the requests took, the share that was refused, and what was learnt."""
    now = start = quota.until if quota else START
    accepted = refused = 0
    while accepted < requests:
        now = max(now, quota.until if quota else now) + timedelta(seconds=rng.uniform(0.05, 0.4))
        is_accepted, _remaining, reset = limiter.take(now.timestamp())
        if is_accepted:
            accepted += 1
            quota = quota and after_acceptance(quota, now, None)
        else:
            refused += 1
            stated = timedelta(seconds=ceil(reset)) if says_when else None
            quota = after_refusal(quota or HostQuota(now), now, stated)
    return (now - start).total_seconds(), refused / (accepted + refused), quota


def figures(kind, limit, seconds, requests, says_when, seed):
    rng = random.Random(seed)
    phase = rng.uniform(0, seconds)
    took, refused, _quota = simulate(kind(limit, seconds, phase), requests, says_when, rng)
    return took / least_seconds(kind(limit, seconds, phase), requests, START.timestamp()), refused


@pytest.mark.parametrize("says_when", [True, False])
@pytest.mark.parametrize(("limit", "seconds", "requests"), QUOTAS)
@pytest.mark.parametrize("kind", [FixedWindow, SlidingWindow, TokenBucket])
def test_an_unstated_quota_is_used_well_and_seldom_exceeded(kind, limit, seconds, requests, says_when):
    for seed in range(12):
        slowdown, refused = figures(kind, limit, seconds, requests, says_when, seed)
        assert slowdown <= 1.2
        assert refused < 0.05


@pytest.mark.parametrize("says_when", [True, False])
def test_a_quota_that_is_lifted_stops_holding_requests_back(says_when):
    rng = random.Random(1)
    *_figures, quota = simulate(SlidingWindow(2, 3600), 20, says_when, rng)
    took, refused, _quota = simulate(SlidingWindow(10_000, 3600), 1000, says_when, rng, quota)
    assert took < 13 * 3600
    assert refused == 0


def test_one_refusal_sets_no_limit():
    quota = after_refusal(HostQuota(START), START, timedelta(hours=1))
    now = quota.until
    for _request in range(50):
        quota = after_acceptance(quota, now, None)
        assert quota.until == now


def test_a_host_that_always_refuses_is_asked_ever_less_often():
    quota, waits = HostQuota(START), []
    for _request in range(12):
        before, quota = quota.until, after_refusal(quota, quota.until, None)
        waits.append((quota.until - before).total_seconds())
    assert waits == sorted(waits)
    assert (waits[0], waits[-1]) == (60, LONGEST_WAIT)
