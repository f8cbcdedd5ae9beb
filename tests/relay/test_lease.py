from hypothesis import given
from hypothesis import strategies as st

from towpath.relay.lease import DAY, Lease
from towpath.wire import Kind, State, Subscription

STEPS = st.sampled_from(["due", "confirmed", "failed", "denied", "turned away"])


@given(st.lists(st.tuples(STEPS, st.integers(1, 4000 * DAY)), max_size=40))
def test_whatever_the_hub_does_a_lease_is_tended_before_it_lapses(steps):
    now = 1e9
    subscription = Subscription(Kind.WEBSUB, "https://hub.test/", "https://site.test/")
    lease = Lease(1, subscription, "hub.test", 1, "callback", "secret", due_at=now).asking(now)
    for step, seconds in steps:
        now = lease.due_at if step == "due" else min(now + seconds % 100, lease.due_at)
        if step == "due":
            lease = lease.asking(now)
            assert lease.due_at > now
            assert lease.state is not State.LIVE or lease.expires_at > now
        elif step == "confirmed":
            lease = lease.confirmed(seconds + 2, now)
        elif step == "turned away":
            lease = lease.turned_away(now)
        else:
            lease = getattr(lease, step)("No.", now)
        assert lease.due_at <= now + 10 * DAY
        assert lease.state is not State.LIVE or lease.due_at <= lease.expires_at
        assert (lease.state is State.FAILED) == (lease.reason is not None)
