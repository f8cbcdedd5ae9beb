"""Checking many feeds with a fixed number of tasks, so that a refresh of any size takes the same memory."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress

from towpath.formats.sites.hosts import quota_host
from towpath.net.rate_limits import REQUESTS_OVERALL, REQUESTS_PER_HOST, host_of
from towpath.profile.locks import FeedBusy


def queue_of(url: str) -> str:
    """Return the host in whose queue a feed waits."""
    return quota_host(host_of(url))


async def check_by_host(
    feeds: Iterable[tuple[int, str]],
    check: Callable[[int, str], Awaitable[object]],
    is_limited: Callable[[str], bool] = lambda host: False,
) -> None:
    """Call `check` with each feed's id and URL. A task finishes one host first, to reuse its connection.

    On FeedBusy the task leaves the host, since another process is working through that host's feeds.
    A limited host gets only one task, so that its feeds take their turns in order.
    """
    by_host = defaultdict(list)
    for feed_id, url in feeds:
        by_host[queue_of(url)].append((feed_id, url))
    # Each host's iterator is repeated, so that every host gets one task before any gets a second.
    iterators = {host: iter(each) for host, each in by_host.items()}
    shared = [each for host, each in iterators.items() if not is_limited(host)]
    queues = [*iterators.values(), *shared * (REQUESTS_PER_HOST - 1)]
    unclaimed = iter(queues)

    async def work() -> None:
        for queue in unclaimed:
            with suppress(FeedBusy):
                for feed in queue:
                    await check(*feed)

    await asyncio.gather(*(work() for _each in queues[:REQUESTS_OVERALL]))
