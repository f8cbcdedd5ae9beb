"""Checking many feeds with a bounded number of tasks, so that a refresh of any size takes the same memory."""

import asyncio
from collections import defaultdict, deque
from collections.abc import Awaitable, Callable, Iterable
from contextlib import AsyncExitStack

from towpath.formats.sites.hosts import quota_host
from towpath.net.rate_limits import REQUESTS_OVERALL, REQUESTS_PER_HOST, host_of
from towpath.profile.locks import FeedBusy

# This many tasks keep a host's requests going while its earlier feeds are parsed and stored.
MOST_EXTRA_TASKS = 16

# Takes a feed's id and URL, and one of its host's slots. Closing the stack early lets the next feed start.
Check = Callable[[int, str, AsyncExitStack], Awaitable[object]]


def queue_of(url: str) -> str:
    """Return the host in whose queue a feed waits."""
    return quota_host(host_of(url))


class _Queue:
    def __init__(self) -> None:
        self.feeds = deque[tuple[int, str]]()
        self._slots = asyncio.Semaphore(REQUESTS_PER_HOST)

    async def work_through(self, check: Check) -> None:
        while self.feeds:
            async with AsyncExitStack() as slot:
                await slot.enter_async_context(self._slots)
                try:
                    if self.feeds:  # Other tasks may have taken the last while this one waited.
                        await check(*self.feeds.popleft(), slot)
                except FeedBusy:
                    self.feeds.clear()


async def check_by_host(
    feeds: Iterable[tuple[int, str]], check: Check, is_limited: Callable[[str], bool] = lambda host: False
) -> None:
    """Call `check` for each feed. A task finishes one host first, to reuse its connection.

    On FeedBusy the host is left, since another process is working through that host's feeds.
    A limited host gets only one task, so that its feeds take their turns in order.
    """
    by_host = defaultdict[str, _Queue](_Queue)
    for feed_id, url in feeds:
        by_host[queue_of(url)].feeds.append((feed_id, url))
    unlimited = [queue for host, queue in by_host.items() if not is_limited(host)]
    # A queue is listed once for each task that it gets. Every host gets one before any gets a second.
    queues = [*by_host.values(), *unlimited * (REQUESTS_PER_HOST - 1)]
    unclaimed = iter(queues)
    # A host with many of the feeds also gets tasks of its own, or it would finish long after the rest.
    total = sum(len(queue.feeds) for queue in by_host.values())
    extra = [
        queue.work_through(check)
        for queue in unlimited
        for _task in range(min(REQUESTS_OVERALL * len(queue.feeds) // total, MOST_EXTRA_TASKS))
    ]

    async def work() -> None:
        for queue in unclaimed:
            await queue.work_through(check)

    await asyncio.gather(*extra, *(work() for _each in queues[:REQUESTS_OVERALL]))
