import pytest
from hypothesis import given
from hypothesis import strategies as st

from towpath.relay.leases.lease import DAY, HOUR, Lease
from towpath.wire import Subscription, SubscriptionKind, SubscriptionState

STEPS = st.sampled_from(["due", "confirmed", "failed", "denied", "turned away"])


def new_lease(now):
    subscription = Subscription(SubscriptionKind.WEBSUB, "https://hub.test/", "https://site.test/")
    return Lease(1, subscription, "hub.test", 1, "callback", "secret", due_at=now)


@given(st.lists(st.tuples(STEPS, st.integers(1, 4000 * DAY)), max_size=40))
def test_whatever_the_hub_does_a_lease_is_tended_before_it_lapses(steps):
    now = 1e9
    lease = new_lease(now).asking(now)
    for step, seconds in steps:
        now = lease.due_at if step == "due" else min(now + seconds % 100, lease.due_at)
        if step == "due":
            lease = lease.asking(now)
            assert lease.due_at > now
            assert lease.state is not SubscriptionState.LIVE or lease.expires_at > now
        elif step == "confirmed":
            lease = lease.confirmed(seconds, now)
        elif step == "turned away":
            lease = lease.push_rejected(now)
        else:
            lease = getattr(lease, step)("No.", now)
        assert lease.due_at <= now + 10 * DAY
        assert lease.state is not SubscriptionState.LIVE or lease.due_at <= lease.expires_at
        assert (lease.state is SubscriptionState.FAILED) == (lease.reason is not None)


def requests_in_a_day(answer):
    lease, count = new_lease(DAY), 0
    while (now := lease.due_at) < 2 * DAY:
        lease, count = answer(lease.asking(now), now), count + 1
    return count


@pytest.mark.parametrize(
    ("seconds", "requests"), [(1, 12), (59, 12), (60, 12), (299, 12), (300, 360), (HOUR, 30), (10**10, 1)]
)
def test_short_leases_draw_no_more_requests_than_failures_do(seconds, requests):
    assert requests_in_a_day(lambda lease, now: lease.failed("No.", now)) == 12
    assert requests_in_a_day(lambda lease, now: lease.confirmed(seconds, now)) == requests


@given(st.lists(st.tuples(st.sampled_from(["confirmed", "denied", "turned away"]), st.integers(1, 600))))
def test_nothing_that_a_hub_says_brings_the_next_request_within_a_minute_of_the_last(calls):
    asked = now = 1e9
    lease = new_lease(now).asking(now)
    for call, seconds in calls:
        now += seconds % 3
        if call == "confirmed":
            lease = lease.confirmed(seconds, now)
        else:
            lease = lease.denied("No.", now) if call == "denied" else lease.push_rejected(now)
        assert lease.due_at >= asked + 60
