"""Checking many feeds with a fixed number of tasks, so that a refresh of any size takes the same memory."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress

from towpath.net.rate_limits import REQUESTS_OVERALL, REQUESTS_PER_HOST, host_of
from towpath.profile.locks import FeedBusy


async def check_by_host(
    feeds: Iterable[tuple[int, str]], check: Callable[[int, str], Awaitable[object]]
) -> None:
    """Call `check` with each feed's id and URL. A task finishes one host first, to reuse its connection.

    On FeedBusy the task leaves the host, since another process is working through that host's feeds.
    """
    by_host = defaultdict(list)
    for feed_id, url in feeds:
        by_host[host_of(url)].append((feed_id, url))
    # Each host's iterator is repeated, so that every host gets one task before any gets a second.
    queues = [iter(each) for each in by_host.values()] * REQUESTS_PER_HOST
    unclaimed = iter(queues)

    async def work() -> None:
        for queue in unclaimed:
            with suppress(FeedBusy):
                for feed in queue:
                    await check(*feed)

    await asyncio.gather(*(work() for _each in queues[:REQUESTS_OVERALL]))
