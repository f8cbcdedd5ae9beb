import asyncio
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from towpath.intake.polling.host_queues import MOST_EXTRA_TASKS, check_by_host
from towpath.net.rate_limits import REQUESTS_OVERALL, REQUESTS_PER_HOST


def run(urls, *, answered=False, limited=False):
    """The ids that were checked, and how many checks were running at each host whenever one began."""
    checked, busy, moments = [], Counter(), []

    async def check(feed_id, url, slot):
        busy[url] += 1
        moments.append(+busy)
        if answered:
            await slot.aclose()
        await asyncio.sleep(0)
        busy[url] -= 1
        checked.append(feed_id)

    with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
        runner.run(check_by_host(enumerate(urls), check, lambda host: limited))
    return checked, moments


@given(st.lists(st.integers(1, 5), max_size=100))
def test_every_feed_is_checked_once_and_as_many_at_a_time_as_manners_allow(feeds_of_each_host):
    urls = [f"http://{host}.test/" for host, feeds in enumerate(feeds_of_each_host) for _ in range(feeds)]
    checked, moments = run(urls)
    assert sorted(checked) == list(range(len(urls)))
    assert all(max(busy.values()) <= REQUESTS_PER_HOST for busy in moments)
    most = max((busy.total() for busy in moments), default=0)
    assert min(REQUESTS_OVERALL, len(feeds_of_each_host)) <= most <= 2 * REQUESTS_OVERALL


@pytest.mark.parametrize(("answered", "checks"), [(False, REQUESTS_PER_HOST), (True, MOST_EXTRA_TASKS)])
def test_a_host_with_many_of_the_feeds_starts_at_once_and_goes_on_as_it_answers(answered, checks):
    urls = [*(f"http://{host}.test/" for host in range(200)), *["http://big.test/"] * 100]
    at_first = run(urls, answered=answered)[1][checks + REQUESTS_OVERALL - 1]
    assert (at_first["http://big.test/"], at_first.total()) == (checks, checks + REQUESTS_OVERALL)


def test_a_limited_host_has_one_check_at_a_time():
    checked, moments = run(["http://big.test/"] * 20, answered=True, limited=True)
    assert (checked, {busy.total() for busy in moments}) == (list(range(20)), {1})
