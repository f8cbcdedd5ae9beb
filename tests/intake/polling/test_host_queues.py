import asyncio
from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from towpath.intake.polling.host_queues import check_by_host
from towpath.net.rate_limits import REQUESTS_OVERALL, REQUESTS_PER_HOST


@given(st.lists(st.integers(1, 5), max_size=100))
def test_every_feed_is_checked_once_and_as_many_at_a_time_as_manners_allow(feeds_of_each_host):
    urls = [f"http://{host}.test/" for host, feeds in enumerate(feeds_of_each_host) for _ in range(feeds)]
    checked, busy, most = [], Counter(), [0]

    async def check(feed_id, url):
        busy[url] += 1
        most.append(busy.total())
        assert busy[url] <= REQUESTS_PER_HOST
        await asyncio.sleep(0)
        busy[url] -= 1
        checked.append(feed_id)

    with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
        runner.run(check_by_host(enumerate(urls), check))
    assert sorted(checked) == list(range(len(urls)))
    assert max(most) == min(REQUESTS_OVERALL, sum(min(n, REQUESTS_PER_HOST) for n in feeds_of_each_host))
